//! Distributes the batches of a pass among the threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::Cpu;
use super::awake_rows::AwakeRows;
use super::batch::{PassInput, TileBatch};
use super::phase::PhaseKernel;
use super::plan::PassPlan;
use super::tile::TileShape;
use crate::life::{BitGrid, Rule};

pub struct Stepper {
    cpu: Arc<Cpu>,
    /// The kernel for each phase of the rule. The list is empty for Life, which has a kernel of its own.
    phases: Vec<PhaseKernel>,
    /// Working memory that no thread is using.
    idle: Mutex<Vec<TileBatch>>,
}

impl Stepper {
    pub fn new(cpu: Arc<Cpu>, rule: &Rule) -> Self {
        let phases = if rule.is_life() { Vec::new() } else { PhaseKernel::all(rule, cpu.level) };
        Self { cpu, phases, idle: Mutex::default() }
    }

    /// Steps the plan's batches from index `first` on, and returns the index of the first batch that is not done.
    ///
    /// The results go into `target`, which covers the plan's area. At least one batch is stepped, and no more are
    /// started after the deadline. A skipping pass records what changed in `awake_rows`.
    pub fn run(
        &self,
        input: &PassInput<'_>,
        awake_rows: Option<&AwakeRows>,
        plan: &PassPlan,
        first: usize,
        deadline: Option<Instant>,
        target: &mut BitGrid,
    ) -> usize {
        let row_words = target.stride() * target.planes() as usize;
        let planes = target.planes();
        // Tiles side by side share rows, so they take turns to store.
        let bands = target.words_mut().chunks_mut(row_words * plan.shape.height as usize);
        let bands: Vec<Mutex<&mut [u64]>> = bands.map(Mutex::new).collect();
        let next = AtomicUsize::new(first);
        let work = || {
            let idle = self.idle.lock().expect("no worker panics").pop();
            let mut batch = idle.unwrap_or_else(|| TileBatch::new(self.cpu.level, planes));
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let tiles = plan.batch(index);
                // A skipping pass prefetches the batch that this thread is likely to get next. The threads mostly take
                // batches in turn.
                let ahead =
                    if awake_rows.is_some() { plan.batch(index + self.cpu.threads.count()) } else { Vec::new() };
                let Some(height) = tiles.iter().map(|tile| tile.height).max() else { break };
                batch.step(input, &self.phases, TileShape { height, ..plan.shape }, &tiles, &ahead);
                for (slot, &tile) in tiles.iter().enumerate() {
                    let part = match awake_rows {
                        Some(awake_rows) => awake_rows.note_step(tile, batch.changes(slot, tile, input.cells)),
                        None => Some(tile),
                    };
                    let Some(part) = part else { continue };
                    let y = (part.y - plan.area.y) as usize;
                    let band_rows = plan.shape.height as usize;
                    let rows = &mut bands[y / band_rows].lock().expect("no worker panics")[y % band_rows * row_words..];
                    batch.store(slot, part.y - tile.y, part, rows, row_words, (tile.x - plan.area.x) as usize / 8);
                }
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    break;
                }
            }
            self.idle.lock().expect("no worker panics").push(batch);
        };
        self.cpu.threads.run_together(plan.batches() - first, &work);
        next.into_inner().min(plan.batches())
    }
}
