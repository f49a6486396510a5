//! Decides when a checkpoint is worth its cost, and takes it while a GPU steps on.

use std::time::{Duration, Instant};

use super::record::{Checkpoint, Moment};
use super::records::Records;
use crate::engine::Algorithm;
use crate::gpu::Pending;
use crate::life::{BitGrid, Rect};
use crate::world::SimulationError;
use crate::world::simulation::{CaptureRequest, Simulation};
use crate::world::store::Population;

/// Stepping gets this many times as long as checkpoints take, so they cost about a fiftieth.
const WORK_PER_CHECKPOINT: u32 = 50;

/// A replay this short is not noticed.
const MIN_WORK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Checkpointer {
    /// How long it would take to reach the present from the nearest checkpoint.
    pub replay_time: Duration,
    /// How long the last checkpoint of this world took.
    last_cost: Option<Duration>,
    unfinished: Option<Unfinished>,
}

/// The cells' bounding box is asked for first, and then the cells.
struct Unfinished {
    awaited: Awaited,
    /// How many edits its cells have had.
    edits: usize,
    /// The host's time on it so far.
    spent: Duration,
}

enum Awaited {
    Bounds { generation: u64, population: Pending<Population> },
    Cells(Box<CaptureRequest>),
}

/// Where a checkpoint goes.
pub struct Store<'a> {
    pub records: &'a mut Records,
    /// The bytes that all records may take.
    pub room: u64,
    /// How many edits the simulation has had.
    pub edits: usize,
}

impl Store<'_> {
    fn spare_bytes(&self) -> u64 {
        self.room.saturating_sub(self.records.present().edit_bytes())
    }
}

impl Checkpointer {
    /// Until one has been timed, a nanosecond a byte is assumed.
    fn cost(&self, simulation: &Simulation) -> Duration {
        self.last_cost.unwrap_or_else(|| Duration::from_nanos(bytes_of(simulation, Some(simulation.extent()))))
    }

    pub fn is_due(&self, simulation: &Simulation) -> bool {
        self.unfinished.is_none() && self.replay_time >= MIN_WORK.max(self.cost(simulation) * WORK_PER_CHECKPOINT)
    }

    /// For a state that is likely to be wanted again: whether copying it is quicker than reaching it.
    pub fn is_worthwhile(&self, simulation: &Simulation) -> bool {
        self.replay_time >= (MIN_WORK / 10).max(self.cost(simulation) * 2)
    }

    /// Forgets a checkpoint that a lost device will never finish.
    pub fn abandon(&mut self) {
        self.unfinished = None;
    }

    pub fn start(&mut self, simulation: &mut Simulation, store: &Store<'_>) -> Result<(), SimulationError> {
        self.replay_time = Duration::ZERO;
        let record = store.records.present();
        let generation = simulation.generation();
        let edits = store.edits;
        let is_known = record.checkpoints.iter().any(|kept| kept.moment() == Moment { generation, edits });
        if store.spare_bytes() > 0 && record.first_generation().is_some() && !is_known {
            let started = Instant::now();
            let awaited = Awaited::Bounds { generation, population: simulation.request_population()? };
            self.unfinished = Some(Unfinished { awaited, edits, spent: started.elapsed() });
        }
        Ok(())
    }

    /// Takes the checkpoint that is under way as far as it can go without waiting, or if it `waits`, to its end.
    pub fn proceed(
        &mut self,
        simulation: &mut Simulation,
        store: &mut Store<'_>,
        waits: bool,
    ) -> Result<(), SimulationError> {
        let can_go_on = |unfinished: &mut Unfinished| match &unfinished.awaited {
            Awaited::Bounds { population, .. } => waits || population.is_ready(),
            Awaited::Cells(request) => waits || request.is_ready(),
        };
        while let Some(Unfinished { awaited, edits, spent }) = self.unfinished.take_if(can_go_on) {
            let started = Instant::now();
            match awaited {
                // An edit has made the box useless.
                Awaited::Bounds { .. } if edits != store.edits => {}
                Awaited::Bounds { generation, population } => {
                    // The cells have spread since the box was measured.
                    let spread = simulation.rule().spread(simulation.generation() - generation);
                    let grown = |bounds| simulation.topology().surroundings(bounds, spread, simulation.extent());
                    let bounds = population.wait()?.bounds.map(grown);
                    let bytes = bytes_of(simulation, bounds);
                    if bytes <= store.spare_bytes() {
                        store.records.trim(store.room - bytes, simulation.generation());
                        let awaited = Awaited::Cells(Box::new(CaptureRequest::new(simulation, bounds)?));
                        self.unfinished = Some(Unfinished { awaited, edits, spent: spent + started.elapsed() });
                    }
                }
                Awaited::Cells(request) => {
                    store.records.present_mut().checkpoints.push(Checkpoint { edits, capture: request.wait()? });
                    store.records.trim(store.room, simulation.generation());
                    self.last_cost = Some(spent + started.elapsed());
                }
            }
        }
        Ok(())
    }
}

/// A tree's size is known only once it has been copied, and counts as 0.
fn bytes_of(simulation: &Simulation, bounds: Option<Rect>) -> u64 {
    let size = bounds.filter(|_| simulation.algorithm() == Algorithm::Dense).and_then(|bounds| bounds.size().ok());
    size.map_or(0, |size| BitGrid::bytes_needed(size, simulation.rule().planes()))
}
