//! Logs a world's population and activity while it is stepped.

use std::ops::ControlFlow;

use super::World;
use crate::api::{Error, ErrorKind};
use crate::world::SimulationError;
use crate::world::activity_log::{ActivityLog, ActivitySample, Rewind, SampleInterval};
use crate::world::progress::{Progress, Reporter};
use crate::world::run::Recorder;
use crate::world::simulation::Simulation;

struct SampleRecorder {
    log: ActivityLog,
    samples: Vec<ActivitySample>,
}

impl Recorder for SampleRecorder {
    fn at_stop(&mut self, simulation: &mut Simulation) -> Result<u64, SimulationError> {
        if self.log.is_due(simulation.generation()) {
            self.samples.extend(self.log.sample(simulation)?);
        }
        Ok(self.log.next_due())
    }

    fn before_slice(&mut self, _: &mut Simulation) {}
}

impl World {
    /// Runs so many generations, and returns a sample of the present one, of `every`th after it, and of the last, as
    /// `ashfield run --stats` does. Settled cells are left unstepped only if `every` is a multiple of 12.
    pub fn log(&mut self, generations: u64, every: u64) -> Result<Vec<ActivitySample>, Error> {
        self.log_with(generations, every, |_| ControlFlow::Continue(()))
    }

    /// Like [`log`](Self::log), with progress.
    pub fn log_with(
        &mut self,
        generations: u64,
        every: u64,
        progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Vec<ActivitySample>, Error> {
        if every == 0 {
            return Err(Error::new(ErrorKind::InvalidInput, "`every` must be at least 1"));
        }
        let mut recorder =
            SampleRecorder { log: ActivityLog::new(SampleInterval::Every(every), Rewind::Never), samples: Vec::new() };
        self.step_recorded(generations, &mut Reporter::new(progress), Some(&mut recorder))?;
        recorder.samples.extend(recorder.log.finish(self.run.simulation_mut())?);
        Ok(recorder.samples)
    }
}
