//! Notices when a playing world has settled, and decides whether it should pause there.
//!
//! Now and then it counts the active cells, without waiting for the answer. Only when they are few does it hold
//! the engine up, to see whether ships and slow oscillators account for them all.

use std::time::{Duration, Instant};

use crate::engine::{Algorithm, SKIP_SPAN};
use crate::gpu::Pending;
use crate::world::SimulationError;
use crate::world::history::History;
use crate::world::progress::Reporter;
use crate::world::settling;
use crate::world::simulation::Simulation;

const CHECK_INTERVAL: Duration = Duration::from_millis(400);

/// After a check, the engine is left alone for this many times as long as the check took.
const BACKOFF: u32 = 25;

/// A grid of nothing but ash skips billions of generations a second. So a grid is also checked whenever it has
/// aged by an eighth, or by this many generations if that is more.
const MIN_GENERATIONS: u64 = 240;

/// With more active cells, a world is not inspected. This allows for thousands of gliders.
const MAX_ACTIVE_CELLS: u128 = 50_000;

/// Ships seldom last on a bounded grid. So unless the user is waiting, one is inspected only with this many active
/// cells, and one more for each so many of its cells. That allows for its share of slow oscillators.
const FEW_ACTIVE_CELLS: u128 = 64;
const CELLS_FOR_ONE_MORE: u64 = 100_000;

/// An inspection is broken off after this long, and a later one may then take twice as long.
const FIRST_INSPECTION_TIME: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settling {
    /// It had settled by this generation.
    pub generation: u64,
    /// The history's.
    pub revision: u64,
    pub is_empty: bool,
    pub pauses: bool,
}

#[derive(Default)]
pub struct SettleWatch {
    /// It is `None` once the world has settled.
    progress: Option<Progress>,
    /// The number of changes to the cells that `progress` holds for.
    changes: Option<u64>,
    /// The number of the last world that was found settled.
    settled_world: Option<u64>,
}

struct Progress {
    /// The next check is due at this time, and on a grid at this generation.
    due: (Instant, u64),
    active_cells: Option<Pending<u128>>,
    /// The time that the present check has taken from stepping.
    spent: Duration,
    was_active: bool,
    inspection_time: Duration,
}

impl SettleWatch {
    /// Makes it check a world again that it has found settled.
    pub fn forget(&mut self) {
        self.changes = None;
    }

    /// Shortens a step that would pass the next check by far.
    pub fn limit(&self, goal: u64, simulation: &Simulation) -> u64 {
        let watched = self.progress.as_ref().filter(|_| simulation.algorithm() == Algorithm::Dense);
        watched.map_or(goal, |progress| goal.min(somewhat_after(progress.due.1.max(simulation.generation()))))
    }

    /// Call it between slices of stepping. It answers at most once, until the cells are changed.
    ///
    /// A soup is paused, since it has nothing more to show. A pattern plays on unless the user `is_waiting`, and one
    /// that was settled from the start, as a pulsar is, is no news.
    pub fn check(
        &mut self,
        simulation: &mut Simulation,
        history: &History,
        changes: u64,
        is_waiting: bool,
    ) -> Option<Settling> {
        if self.changes.replace(changes) != Some(changes) {
            // A stroke changes cells in every frame, which must not bring a check in every frame.
            let time = self.progress.as_ref().map_or_else(Instant::now, |progress| progress.due.0);
            self.progress = Some(Progress::new((time, somewhat_after(simulation.generation()))));
        }
        let bounded = simulation.topology().size().filter(|_| !is_waiting);
        let max_active =
            bounded.map_or(MAX_ACTIVE_CELLS, |size| FEW_ACTIVE_CELLS + u128::from(size.cells() / CELLS_FOR_ONE_MORE));
        let progress = self.progress.take_if(|progress| progress.finds_settled(simulation, max_active))?;
        let is_first_time = self.settled_world.replace(history.world_number()) != Some(history.world_number());
        let is_empty = simulation.population().is_ok_and(|population| population.count == 0);
        let pauses = is_waiting || is_empty || history.world().is_random() && (progress.was_active || is_first_time);
        let settling = Settling { generation: simulation.generation(), revision: history.revision(), is_empty, pauses };
        (pauses || progress.was_active).then_some(settling)
    }
}

impl Progress {
    fn new(due: (Instant, u64)) -> Self {
        Self {
            due,
            active_cells: None,
            spent: Duration::ZERO,
            was_active: false,
            inspection_time: FIRST_INSPECTION_TIME,
        }
    }

    fn finds_settled(&mut self, simulation: &mut Simulation, max_active: u128) -> bool {
        let started = Instant::now();
        let has_aged = simulation.algorithm() == Algorithm::Dense && simulation.generation() >= self.due.1;
        if started < self.due.0 && !has_aged {
            return false;
        }
        let answer = self.ask(simulation, max_active);
        if matches!(answer, Err(SimulationError::Cancelled)) && started >= self.due.0 {
            self.inspection_time *= 2;
        }
        self.spent += started.elapsed();
        // A world that is too large to check just plays on. The next step reports a lost device.
        let Some(has_settled) = answer.unwrap_or(Some(false)) else { return false };
        let interval = CHECK_INTERVAL.max(BACKOFF * std::mem::take(&mut self.spent));
        let time = if started < self.due.0 { self.due.0 } else { Instant::now() + interval };
        self.due = (time, somewhat_after(simulation.generation()));
        self.was_active |= !has_settled;
        has_settled
    }

    /// Returns `None` while the count is on its way.
    fn ask(&mut self, simulation: &mut Simulation, max_active: u128) -> Result<Option<bool>, SimulationError> {
        if self.active_cells.is_none() {
            self.active_cells = Some(simulation.request_active_cells()?);
        }
        let Some(count) = self.active_cells.take_if(|count| count.is_ready()) else { return Ok(None) };
        if count.wait()? > max_active {
            return Ok(Some(false));
        }
        let deadline = Instant::now() + self.inspection_time;
        settling::has_settled(simulation, &mut Reporter::until(|| Instant::now() >= deadline)).map(Some)
    }
}

/// It is a whole number of skipping passes later, so that stopping there wakes no tile.
fn somewhat_after(generation: u64) -> u64 {
    generation.saturating_add((generation / 8).max(MIN_GENERATIONS).next_multiple_of(SKIP_SPAN.into()))
}
