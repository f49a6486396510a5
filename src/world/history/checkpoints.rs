//! Decides when a checkpoint is worth its cost, and takes it while a GPU steps on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::record::{Checkpoint, Moment};
use super::records::Records;
use crate::engine::Algorithm;
use crate::gpu::Pending;
use crate::life::{BitGrid, Rect};
use crate::world::SimulationError;
use crate::world::simulation::{CaptureRequest, Simulation};
use crate::world::store::{AgeMap, Population};

/// A regular checkpoint is due once stepping has taken this many times as long as a checkpoint takes. Checkpoints
/// therefore cost about a fiftieth of the time.
const REGULAR_REPLAY_TO_COST_RATIO: u32 = 50;

/// No regular checkpoint is taken to save a replay that is shorter than this, since the user would not notice it.
const MIN_REGULAR_REPLAY_TIME: Duration = Duration::from_millis(50);

/// The same two thresholds for a state that is likely to be wanted again, such as the one before an edit. They are
/// lower because such a checkpoint is more likely to be used.
const LIKELY_REPLAY_TO_COST_RATIO: u32 = 2;
const MIN_LIKELY_REPLAY_TIME: Duration = Duration::from_millis(5);

#[derive(Default)]
pub struct Checkpointer {
    /// How long it would take to reach the present from the nearest checkpoint.
    pub replay_time: Duration,
    /// How long the last checkpoint of this world took.
    last_cost: Option<Duration>,
    unfinished: Option<UnfinishedCheckpoint>,
}

struct UnfinishedCheckpoint {
    stage: Stage,
    /// The number of edits that had been applied when the checkpoint was started.
    applied_edits: usize,
    /// The time that the host has spent on the checkpoint so far.
    spent: Duration,
}

/// What a checkpoint is waiting for. It asks the engine for the cells' bounding box first, and then for the cells.
enum Stage {
    Bounds { generation: u64, population: Pending<Population> },
    Cells(Box<CaptureRequest>),
}

impl Stage {
    fn is_ready(&self) -> bool {
        match self {
            Self::Bounds { population, .. } => population.is_ready(),
            Self::Cells(request) => request.is_ready(),
        }
    }
}

/// The parts of a `History` that are needed to take a checkpoint and to store it.
pub struct CheckpointContext<'a> {
    pub records: &'a mut Records,
    /// The memory that all records together may take.
    pub max_bytes: u64,
    /// The number of edits that have been applied to the simulation.
    pub applied_edits: usize,
}

impl CheckpointContext<'_> {
    /// Returns the memory that a checkpoint could have if everything that can be dropped were dropped.
    fn spare_bytes(&self) -> u64 {
        self.max_bytes.saturating_sub(self.records.present().edit_bytes())
    }
}

impl Checkpointer {
    /// Returns how long a checkpoint is expected to take. Until one has been timed, it assumes a nanosecond a byte.
    fn cost(&self, simulation: &Simulation) -> Duration {
        self.last_cost.unwrap_or_else(|| Duration::from_nanos(capture_bytes(simulation, Some(simulation.extent()))))
    }

    /// Returns whether it is time to start a regular checkpoint.
    pub fn is_due(&self, simulation: &Simulation) -> bool {
        self.unfinished.is_none()
            && self.replay_time >= MIN_REGULAR_REPLAY_TIME.max(self.cost(simulation) * REGULAR_REPLAY_TO_COST_RATIO)
    }

    /// Returns whether copying the present state is clearly quicker than reaching it again. This is the test for a
    /// state that is likely to be wanted again.
    pub fn is_worthwhile(&self, simulation: &Simulation) -> bool {
        self.replay_time >= MIN_LIKELY_REPLAY_TIME.max(self.cost(simulation) * LIKELY_REPLAY_TO_COST_RATIO)
    }

    /// Forgets a checkpoint that a lost device will never finish.
    pub fn abandon(&mut self) {
        self.unfinished = None;
    }

    /// Starts a checkpoint of the present state, which `poll` or `finish` completes. It starts none if there is no
    /// memory for one, if the world's past is lost, or if this state has a checkpoint already.
    pub fn start(
        &mut self,
        simulation: &mut Simulation,
        context: &CheckpointContext<'_>,
    ) -> Result<(), SimulationError> {
        self.replay_time = Duration::ZERO;
        let record = context.records.present();
        let generation = simulation.generation();
        let applied_edits = context.applied_edits;
        let now = Moment { generation, applied_edits };
        let is_known = record.checkpoints.iter().any(|checkpoint| checkpoint.moment() == now);
        if context.spare_bytes() > 0 && record.first_generation().is_some() && !is_known {
            let started = Instant::now();
            let stage = Stage::Bounds { generation, population: simulation.request_population()? };
            self.unfinished = Some(UnfinishedCheckpoint { stage, applied_edits, spent: started.elapsed() });
        }
        Ok(())
    }

    /// Takes the checkpoint that is under way as far as it can go without waiting for the engine.
    pub fn poll(
        &mut self,
        simulation: &mut Simulation,
        context: &mut CheckpointContext<'_>,
    ) -> Result<(), SimulationError> {
        while let Some(unfinished) = self.unfinished.take_if(|unfinished| unfinished.stage.is_ready()) {
            self.complete_stage(unfinished, simulation, context)?;
        }
        Ok(())
    }

    /// Completes the checkpoint that is under way, waiting for the engine if necessary.
    pub fn finish(
        &mut self,
        simulation: &mut Simulation,
        context: &mut CheckpointContext<'_>,
    ) -> Result<(), SimulationError> {
        while let Some(unfinished) = self.unfinished.take() {
            self.complete_stage(unfinished, simulation, context)?;
        }
        Ok(())
    }

    /// Waits for the engine's answer to one stage. It then starts the next stage, stores the checkpoint, or gives up.
    fn complete_stage(
        &mut self,
        unfinished: UnfinishedCheckpoint,
        simulation: &mut Simulation,
        context: &mut CheckpointContext<'_>,
    ) -> Result<(), SimulationError> {
        let UnfinishedCheckpoint { stage, applied_edits, spent } = unfinished;
        let started = Instant::now();
        match stage {
            Stage::Bounds { generation, population } => {
                if applied_edits != context.applied_edits {
                    // A later edit may have put cells outside the box, so the box is useless.
                    return Ok(());
                }
                // The cells may have spread since the box was measured.
                let spread = simulation.rule().spread(simulation.generation() - generation);
                let grown = |bounds| simulation.topology().surroundings(bounds, spread, simulation.extent());
                let bounds = population.wait()?.bounds.map(grown);
                let bytes = capture_bytes(simulation, bounds);
                if bytes <= context.spare_bytes() {
                    context.records.trim(context.max_bytes - bytes, simulation.generation());
                    let stage = Stage::Cells(Box::new(CaptureRequest::new(simulation, bounds)?));
                    let spent = spent + started.elapsed();
                    self.unfinished = Some(UnfinishedCheckpoint { stage, applied_edits, spent });
                }
            }
            Stage::Cells(request) => {
                let capture = Arc::new(request.wait()?);
                context.records.present_mut().checkpoints.push(Checkpoint { applied_edits, capture });
                context.records.trim(context.max_bytes, simulation.generation());
                self.last_cost = Some(spent + started.elapsed());
            }
        }
        Ok(())
    }
}

/// Returns the memory that a copy of the cells in `bounds` will take. It returns 0 for a tree, whose size is known only
/// once it has been copied.
fn capture_bytes(simulation: &Simulation, bounds: Option<Rect>) -> u64 {
    if simulation.algorithm() == Algorithm::Dense
        && let Some(bounds) = bounds
        && let Ok(size) = bounds.size()
    {
        BitGrid::bytes_needed(size, simulation.rule().planes()) + simulation.age_map().map_or(0, AgeMap::bytes)
    } else {
        0
    }
}
