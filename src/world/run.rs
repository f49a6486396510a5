//! The life of one world: it is started, stepped or settled, and counted. The library, the sweep and the search all
//! go through `Run`, so that this sequence exists once.

use super::objects::take_census;
use super::progress::{Progress, Reporter, Stage};
use super::settling::{OnGrowth, Settled, Settler, StartState, Verdict};
use super::simulation::{Capture, Simulation};
use super::store::WorkDone;
use super::{SimulationError, WorldSpec};
use crate::census::{Census, IsotropicRule};
use crate::engine::{ADVANCE_BUDGET, Algorithm, Backend};
use crate::life::{BitGrid, Point, Rect};
use crate::support::host_memory;

/// The usual limit on the generations that settling may take. A 65536x65536 soup needs about a fifth of it.
pub const DEFAULT_CAP: u64 = 200_000;

/// Settling may have to run a world again from its start. A pattern's file could have changed by then, so a pattern up
/// to this size is copied instead. A larger one is read again, and its reader refuses a file that has changed.
const MAX_COPIED_PATTERN_BYTES: u64 = 64 << 20;

/// What is known of whether a world settles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Settlement {
    /// Settling has not been tried, or it was cancelled, or a cell has been written since.
    Unknown,
    /// Only still lifes, oscillators and ships that will never hit anything remain.
    Settled {
        /// The first generation at which that was so.
        generation: u64,
    },
    /// The world had not settled when the limit on generations was reached.
    NotYet {
        /// The cells gained per generation, if the population was growing linearly, as with a gun or a puffer.
        linear_growth: Option<f64>,
    },
    /// The world was seen to grow for ever, and was stopped before the limit.
    Growing,
}

/// Looks at a world while it runs, as a log or a checkpoint does.
pub trait Recorder {
    /// Is called wherever stepping stops, and returns the next generation at which it must stop.
    fn at_stop(&mut self, simulation: &mut Simulation) -> Result<u64, SimulationError>;

    /// Is called before each slice of stepping, which takes a few hundredths of a second.
    fn before_slice(&mut self, simulation: &mut Simulation);
}

/// A simulation, with what is known of its past. No work is left queued when a method returns.
///
/// After `Cancelled` or `CannotGrow` the world is whole, and can be read, saved or run on.
pub struct Run {
    simulation: Simulation,
    /// The world's description, for as long as its cells are exactly what stepping makes of that.
    unedited_start: Option<WorldSpec>,
    settlement: Settlement,
    /// What settling found, if the world has settled.
    settled: Option<Settled>,
    is_ready_to_step: bool,
    /// See `with_focus`.
    focus: Option<Rect>,
}

impl Run {
    pub fn start(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        Ok(Self { unedited_start: Some(world.clone()), ..Self::of_simulation(Simulation::new(world, backend)?) })
    }

    /// Goes on from a simulation of whose past nothing is known.
    pub fn of_simulation(simulation: Simulation) -> Self {
        Self {
            simulation,
            unedited_start: None,
            settlement: Settlement::Unknown,
            settled: None,
            is_ready_to_step: false,
            focus: None,
        }
    }

    /// Makes `settle` give the generation at which the cells in `focus` settled. The world is then left at a later
    /// generation, by which all of it has settled.
    pub fn with_focus(self, focus: Rect) -> Self {
        Self { focus: Some(focus), ..self }
    }

    /// Ends the run, and returns its simulation with what settling found, if the world has settled.
    pub fn into_parts(self) -> (Simulation, Option<Settled>) {
        (self.simulation, self.settled)
    }

    /// Makes an independent copy on the same backend.
    pub fn try_clone(&mut self) -> Result<Self, SimulationError> {
        Ok(Self {
            simulation: self.simulation.try_clone()?,
            unedited_start: self.unedited_start.clone(),
            settlement: self.settlement,
            settled: self.settled.clone().map(|settled| Settled { work: WorkDone::default(), ..settled }),
            is_ready_to_step: false,
            focus: self.focus,
        })
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Lends the simulation to be read or stepped. Cells must be changed only through `write`.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Whether no cell has been written since the start.
    pub fn is_unedited(&self) -> bool {
        self.unedited_start.is_some()
    }

    pub fn settlement(&self) -> Settlement {
        self.settlement
    }

    /// Returns the stepping so far. For a world that has just settled, it leaves out the replay that found when.
    pub fn work_done(&self) -> WorkDone {
        match &self.settled {
            Some(settled) if settled.generation == self.simulation.generation() || self.focus.is_some() => settled.work,
            _ => self.simulation.work_done(),
        }
    }

    /// Overwrites a rectangle. It fails, and changes nothing, if that does not fit the world.
    pub fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.simulation.reserve_whole(cells.size().area().at(corner))?;
        self.simulation.write(corner, cells)?;
        self.unedited_start = None;
        self.settlement = Settlement::Unknown;
        self.settled = None;
        Ok(())
    }

    pub fn step_to(
        &mut self,
        goal: u64,
        reporter: &mut Reporter<'_>,
        recorder: Option<&mut (dyn Recorder + '_)>,
    ) -> Result<(), SimulationError> {
        self.prepare_to_step()?;
        let first = self.simulation.generation();
        let fraction_done = |generation: u64| Some((generation - first) as f64 / (goal - first) as f64);
        let stepped = step(&mut self.simulation, goal, fraction_done, reporter, recorder);
        self.finish(stepped)
    }

    /// Runs until the world has settled, or until generation `cap`. A world that settles is left at the generation at
    /// which it did. One that is already known to have settled stays where it is.
    pub fn settle(
        &mut self,
        cap: u64,
        on_growth: OnGrowth,
        reporter: &mut Reporter<'_>,
        recorder: Option<&mut (dyn Recorder + '_)>,
    ) -> Result<Settlement, SimulationError> {
        let rule = IsotropicRule::of_world(self.simulation.rule(), self.simulation.topology().edges())?;
        if self.settled.is_some() {
            return Ok(self.settlement);
        }
        self.settlement = Settlement::Unknown;
        self.prepare_to_step()?;
        let mut settler = Settler::new(self.start_state()?, &self.simulation, rule, cap, on_growth);
        if let Some(focus) = self.focus {
            settler = settler.with_focus(focus);
        }

        // HashLife would gain little, since settling stops often and takes escaping ships off the grid.
        self.simulation.set_prefers_dense(true)?;
        let followed = self.follow(settler, reporter, recorder);
        self.simulation.set_prefers_dense(false)?;
        self.finish(followed)?;
        Ok(self.settlement)
    }

    /// Records that the world grows for ever, which the caller has found out by other means than settling.
    pub fn declare_growing(&mut self) {
        self.settlement = Settlement::Growing;
    }

    /// Names and counts the objects of the present generation.
    pub fn census(&mut self, reporter: &mut Reporter<'_>) -> Result<Census, SimulationError> {
        reporter.set_generation(self.simulation.generation());
        take_census(&mut self.simulation, self.settled.as_ref(), reporter)
    }

    /// Compiles and allocates what stepping needs, so that the time for that is not counted as stepping.
    fn prepare_to_step(&mut self) -> Result<(), SimulationError> {
        if !self.is_ready_to_step {
            self.simulation.synchronise()?;
            self.is_ready_to_step = true;
        }
        Ok(())
    }

    /// Returns a state from which the present one can be reached again.
    fn start_state(&mut self) -> Result<StartState, SimulationError> {
        let generation = self.simulation.generation();
        let Some(world) = self.unedited_start.as_ref().filter(|world| world.first_generation() == generation) else {
            let capture = Capture::take(&mut self.simulation, None, host_memory::budget())?;
            return capture.map(StartState::Captured).ok_or(SimulationError::TooLargeToCopy);
        };
        let may_be_in_file = world.soup().is_none() && world.catagolue_soup().is_none();
        if may_be_in_file && let Some(capture) = Capture::take(&mut self.simulation, None, MAX_COPIED_PATTERN_BYTES)? {
            return Ok(StartState::Captured(capture));
        }
        Ok(StartState::World(world.clone()))
    }

    /// Steps wherever the settler asks, until it comes to a result.
    fn follow(
        &mut self,
        mut settler: Settler,
        reporter: &mut Reporter<'_>,
        mut recorder: Option<&mut (dyn Recorder + '_)>,
    ) -> Result<(), SimulationError> {
        reporter.set_generation(self.simulation.generation());
        self.settlement = loop {
            match settler.check(&mut self.simulation, reporter)? {
                Verdict::RunTo(goal) => step(&mut self.simulation, goal, |_| None, reporter, recorder.as_deref_mut())?,
                Verdict::Settled(settled) => {
                    let generation = settled.generation;
                    self.settled = Some(settled);
                    break Settlement::Settled { generation };
                }
                Verdict::Capped { growth } => break Settlement::NotYet { linear_growth: growth },
                Verdict::Growing => break Settlement::Growing,
            }
        };
        Ok(())
    }

    /// Waits for the stepping that is still queued, unless the outcome is an error that leaves the world unusable.
    fn finish(&mut self, outcome: Result<(), SimulationError>) -> Result<(), SimulationError> {
        if outcome.as_ref().err().is_none_or(SimulationError::leaves_world_whole) {
            self.simulation.wait_idle()?;
        }
        outcome
    }
}

/// Steps to `goal` in slices. Some of the stepping may still be queued when this returns.
fn step(
    simulation: &mut Simulation,
    goal: u64,
    fraction_done: impl Fn(u64) -> Option<f64>,
    reporter: &mut Reporter<'_>,
    mut recorder: Option<&mut (dyn Recorder + '_)>,
) -> Result<(), SimulationError> {
    loop {
        let stop = match &mut recorder {
            Some(recorder) => goal.min(recorder.at_stop(simulation)?),
            None => goal,
        };
        if simulation.generation() >= goal {
            return Ok(());
        }
        while simulation.generation() < stop {
            reporter.set_generation(simulation.generation());
            let mut progress =
                Progress { done: fraction_done(simulation.generation()), ..reporter.progress(Stage::Stepping) };
            match simulation.algorithm() {
                Algorithm::Dense => {
                    progress.cell_updates_per_second = Some(simulation.work_done().cell_updates_per_second());
                }
                Algorithm::HashLife => progress.hashlife_bytes = Some(simulation.host_bytes()),
            }
            reporter.send(progress)?;
            if let Some(recorder) = &mut recorder {
                recorder.before_slice(simulation);
            }
            simulation.advance(stop, ADVANCE_BUDGET)?;
        }
    }
}
