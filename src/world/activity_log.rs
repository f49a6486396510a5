//! Samples the population and the activity of a world at intervals while it runs.
//!
//! A sample is requested when it is due and collected when it is ready, so that the run need not wait for a GPU.

use std::collections::VecDeque;

use super::SimulationError;
use super::simulation::Simulation;
use crate::engine::SKIP_SPAN;
use crate::gpu::Pending;
use crate::life::Rect;

/// A growing interval is the number of generations since the first sample, divided by this. A larger number gives more
/// samples, and stops the run more often.
const GROWING_INTERVAL_DIVISOR: u64 = 100;

/// The population and the activity of a world at one generation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActivitySample {
    /// The generation that was sampled.
    pub generation: u64,
    /// The number of cells that are in any state but 0.
    pub population: u128,
    /// The number of cells that will differ six generations later.
    pub active_cells: u128,
    /// `active_cells` as a fraction of the grid's cells, or of the bounding box's cells if the world is endless.
    pub active_fraction: f64,
}

/// The number of generations from one sample to the next.
#[derive(Clone, Copy)]
pub enum SampleInterval {
    Every(u64),
    /// The interval is a small fraction of the generations that have passed. This suits a run of unknown length.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the command line logs a run that settles"))]
    Growing,
}

/// Whether a run can end at an earlier generation than the furthest that it has reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rewind {
    Never,
    /// A run that settles is taken back to an earlier generation, so no sample is final until the run has ended.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the command line logs a run that settles"))]
    Possible,
}

/// Takes the samples of one run, and hands each over once it is final.
pub struct ActivityLog {
    interval: SampleInterval,
    rewind: Rewind,
    /// The generation of the first sample that was requested.
    first_generation: Option<u64>,
    /// The generation of the latest sample that was requested.
    latest_generation: Option<u64>,
    /// The samples that a GPU may still be measuring, oldest first.
    requested: VecDeque<Pending<ActivitySample>>,
    /// The samples that have been measured but not yet handed over, oldest first.
    measured: Vec<ActivitySample>,
}

impl ActivityLog {
    pub fn new(interval: SampleInterval, rewind: Rewind) -> Self {
        Self {
            interval,
            rewind,
            first_generation: None,
            latest_generation: None,
            requested: VecDeque::new(),
            measured: Vec::new(),
        }
    }

    /// Returns the generation at which the next sample is due. That is 0 before the first sample, which is due at once.
    pub fn next_due(&self) -> u64 {
        let (Some(first), Some(latest)) = (self.first_generation, self.latest_generation) else { return 0 };
        let interval = match self.interval {
            SampleInterval::Every(generations) => generations,
            SampleInterval::Growing => rounded_interval((latest - first) / GROWING_INTERVAL_DIVISOR),
        };
        latest.saturating_add(interval)
    }

    pub fn is_due(&self, generation: u64) -> bool {
        generation >= self.next_due() && self.latest_generation != Some(generation)
    }

    /// Requests a sample of the present generation, and returns the samples that have become final, oldest first.
    pub fn sample(&mut self, simulation: &mut Simulation) -> Result<Vec<ActivitySample>, SimulationError> {
        self.request_sample(simulation)?;
        while let Some(sample) = self.requested.pop_front_if(|sample| sample.is_ready()) {
            self.measured.push(sample.wait()?);
        }
        match self.rewind {
            Rewind::Never => Ok(std::mem::take(&mut self.measured)),
            Rewind::Possible => Ok(Vec::new()),
        }
    }

    /// Ends the log with a sample of the present generation, and returns all the samples that have not been handed
    /// over. Samples of later generations, from before a rewind, are dropped.
    pub fn finish(mut self, simulation: &mut Simulation) -> Result<Vec<ActivitySample>, SimulationError> {
        let now = simulation.generation();
        self.wait_for_requested()?;
        self.measured.retain(|sample| sample.generation <= now);
        let latest_sampled = match self.measured.last() {
            Some(sample) => Some(sample.generation),
            None => self.latest_generation,
        };
        if latest_sampled != Some(now) {
            match self.request_sample(simulation) {
                Ok(()) => {}
                // Counting active cells means stepping ahead, which a world that has run out of memory cannot do. The
                // earlier samples are still good.
                Err(SimulationError::CannotGrow { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        self.wait_for_requested()?;
        Ok(self.measured)
    }

    fn request_sample(&mut self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        let generation = simulation.generation();
        let grid = simulation.topology().bounds();
        let active_cells = simulation.request_active_cells()?;
        let population = simulation.request_population()?;
        let sample = active_cells.zip(population).map(move |(active_cells, population)| {
            let area = grid.or(population.bounds).map_or(1.0, Rect::cells);
            // On the open plane cells can be born outside the bounding box, so the ratio can exceed 1.
            let active_fraction = (active_cells as f64 / area).min(1.0);
            ActivitySample { generation, population: population.count, active_cells, active_fraction }
        });
        self.requested.push_back(sample);
        if self.first_generation.is_none() {
            self.first_generation = Some(generation);
        }
        self.latest_generation = Some(generation);
        Ok(())
    }

    fn wait_for_requested(&mut self) -> Result<(), SimulationError> {
        let samples = Pending::all(self.requested.drain(..).collect()).wait()?;
        self.measured.extend(samples);
        Ok(())
    }
}

/// Rounds an interval down to a whole number of skipping passes, because stopping between passes wakes no settled tile.
/// An interval shorter than one pass is kept as it is, except that 0 becomes 1.
pub fn rounded_interval(generations: u64) -> u64 {
    let pass = u64::from(SKIP_SPAN);
    if generations < pass { generations.max(1) } else { generations / pass * pass }
}
