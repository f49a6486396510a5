//! Notices when a playing world has settled, and decides whether it should pause there.
//!
//! Now and then it counts the active cells, without waiting for the answer. Only when they are few does it hold the
//! engine up for an inspection, which finds out whether ships and slow oscillators account for them all.

use std::time::{Duration, Instant};

use crate::census::PeriodSearch;
use crate::engine::{Algorithm, SKIP_SPAN};
use crate::gpu::Pending;
use crate::world::SimulationError;
use crate::world::history::History;
use crate::world::progress::Reporter;
use crate::world::settling;
use crate::world::simulation::Simulation;

/// The minimum time between two checks that fall due by the clock.
const CHECK_INTERVAL: Duration = Duration::from_millis(400);

/// After a check, the engine is left alone for this many times as long as the check took.
const BACKOFF: u32 = 25;

/// A grid of nothing but ash skips billions of generations a second. So a grid is also checked whenever it has aged by
/// its generation divided by `AGE_DIVISOR`, or by `MIN_CHECK_GENERATIONS` if that is more.
const AGE_DIVISOR: u64 = 8;
const MIN_CHECK_GENERATIONS: u64 = 240;

/// A world with more active cells than this is not inspected. The limit allows for thousands of gliders.
const MAX_ACTIVE_CELLS: u128 = 50_000;

/// The limit that replaces `MAX_ACTIVE_CELLS` on a bounded grid, where ships seldom last, unless the user is waiting.
const BOUNDED_MAX_ACTIVE_CELLS: u128 = 64;

/// A bounded grid may have one more active cell for every this many of its cells, to allow for its slow oscillators.
const CELLS_PER_EXTRA_ACTIVE_CELL: u64 = 100_000;

/// Nearly every pattern and soup has settled by this generation, unless it has a period that only the long search finds.
const MIN_AGE_FOR_LONG_PERIODS: u64 = 60_000;

/// The first inspection is broken off after this long. A later one may then take twice as long.
const FIRST_INSPECTION_TIME: Duration = Duration::from_millis(80);

/// The news that a world has settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settling {
    /// The world had settled by this generation, though perhaps earlier.
    pub generation: u64,
    /// The history's revision when the world was found settled.
    pub revision: u64,
    pub is_empty: bool,
    /// Whether the runner pauses the world.
    pub pauses: bool,
}

/// Why the world is playing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlayIntent {
    /// The user is watching it play.
    Watching,
    /// The user has asked for it to play until it settles.
    WaitingToSettle,
}

#[derive(Default)]
pub struct SettleWatch {
    /// This is `None` before the first check, and once the world has settled.
    checker: Option<SettleChecker>,
    /// The number of changes to the cells when `checker` was started. Another change starts it again.
    changes: Option<u64>,
    /// The number of the last world that was found settled.
    settled_world: Option<u64>,
}

/// The state of the repeated checks of a world that has not been found settled.
struct SettleChecker {
    /// The next check is due at this time.
    due_time: Instant,
    /// On a grid, the next check is also due at this generation.
    due_generation: u64,
    /// The count of active cells that the present check is waiting for.
    active_cells: Option<Pending<u128>>,
    /// The time that the present check has taken from stepping.
    spent: Duration,
    /// Whether any check has ended without finding the world settled.
    was_active: bool,
    /// How long the next inspection may take.
    inspection_time: Duration,
    /// The longest periods that an inspection looks for.
    period_search: PeriodSearch,
}

enum CheckOutcome {
    /// The count of active cells has not arrived yet.
    Waiting,
    Unsettled,
    Settled,
}

impl SettleWatch {
    /// Starts the checks again, even if the world has been found settled.
    pub fn restart(&mut self) {
        self.changes = None;
    }

    /// Returns `goal`, or an earlier generation if stepping a grid to `goal` would pass the next check by far.
    pub fn limit_goal(&self, goal: u64, simulation: &Simulation) -> u64 {
        match &self.checker {
            Some(checker) if simulation.algorithm() == Algorithm::Dense => {
                goal.min(next_check_generation(checker.due_generation.max(simulation.generation())))
            }
            _ => goal,
        }
    }

    /// Checks the world if a check is due, and returns the news if it has settled. Call it between slices of stepping,
    /// with the number of `changes` to the cells so far. It reports at most once, until the cells are changed.
    ///
    /// A soup is paused, since it has nothing more to show, and so is an empty world. A pattern plays on unless the
    /// user is waiting for it to settle, and is not reported if it was settled from the start, as a pulsar is.
    pub fn check(
        &mut self,
        simulation: &mut Simulation,
        history: &History,
        changes: u64,
        intent: PlayIntent,
    ) -> Option<Settling> {
        if self.changes != Some(changes) {
            self.changes = Some(changes);
            // The due time is kept, or a stroke, which changes cells in every frame, would bring a check in each.
            let due_time = match &self.checker {
                Some(checker) => checker.due_time,
                None => Instant::now(),
            };
            self.checker = Some(SettleChecker::new(due_time, next_check_generation(simulation.generation())));
        }
        let checker = self.checker.as_mut()?;
        // A user who waits would wait for ever beside a slow oscillator, so the long search is worth its time then.
        checker.period_search = match intent {
            PlayIntent::WaitingToSettle if simulation.generation() >= MIN_AGE_FOR_LONG_PERIODS => PeriodSearch::Long,
            PlayIntent::WaitingToSettle | PlayIntent::Watching => PeriodSearch::Medium,
        };
        let max_active = max_active_cells(simulation, intent);
        if !checker.finds_settled(simulation, max_active) {
            return None;
        }
        let was_active = checker.was_active;
        self.checker = None;

        let is_first_time = self.settled_world != Some(history.world_number());
        self.settled_world = Some(history.world_number());
        let is_empty = simulation.population().is_ok_and(|population| population.count == 0);
        let is_finished_soup = history.world().is_random() && (was_active || is_first_time);
        let pauses = intent == PlayIntent::WaitingToSettle || is_empty || is_finished_soup;
        if !pauses && !was_active {
            return None;
        }
        Some(Settling { generation: simulation.generation(), revision: history.revision(), is_empty, pauses })
    }
}

impl SettleChecker {
    fn new(due_time: Instant, due_generation: u64) -> Self {
        Self {
            due_time,
            due_generation,
            active_cells: None,
            spent: Duration::ZERO,
            was_active: false,
            inspection_time: FIRST_INSPECTION_TIME,
            period_search: PeriodSearch::Medium,
        }
    }

    /// Works on a check if one is due, and schedules the next when it ends. Returns whether it found the world settled.
    fn finds_settled(&mut self, simulation: &mut Simulation, max_active: u128) -> bool {
        let started = Instant::now();
        let is_due_by_time = started >= self.due_time;
        let is_due_by_age =
            simulation.algorithm() == Algorithm::Dense && simulation.generation() >= self.due_generation;
        if !is_due_by_time && !is_due_by_age {
            return false;
        }
        let outcome = self.count_and_inspect(simulation, max_active);
        if is_due_by_time && matches!(outcome, Err(SimulationError::Cancelled)) {
            self.inspection_time *= 2;
        }
        self.spent += started.elapsed();
        let has_settled = match outcome {
            Ok(CheckOutcome::Waiting) => return false,
            Ok(CheckOutcome::Settled) => true,
            Ok(CheckOutcome::Unsettled) => false,
            // A world that is too large to check just plays on. If the device is lost, the next step reports it.
            Err(_) => false,
        };

        if is_due_by_time {
            self.due_time = Instant::now() + CHECK_INTERVAL.max(BACKOFF * self.spent);
        }
        self.due_generation = next_check_generation(simulation.generation());
        self.spent = Duration::ZERO;
        self.was_active |= !has_settled;
        has_settled
    }

    /// Asks for a count of the active cells. Once that has arrived, it inspects the world if the count is low enough.
    fn count_and_inspect(
        &mut self,
        simulation: &mut Simulation,
        max_active: u128,
    ) -> Result<CheckOutcome, SimulationError> {
        if self.active_cells.is_none() {
            self.active_cells = Some(simulation.request_active_cells()?);
        }
        let Some(count) = self.active_cells.take_if(|count| count.is_ready()) else {
            return Ok(CheckOutcome::Waiting);
        };
        if count.wait()? > max_active {
            return Ok(CheckOutcome::Unsettled);
        }
        let deadline = Instant::now() + self.inspection_time;
        let has_settled =
            settling::has_settled(simulation, self.period_search, &mut Reporter::until(|| Instant::now() >= deadline))?;
        Ok(if has_settled { CheckOutcome::Settled } else { CheckOutcome::Unsettled })
    }
}

/// Returns the maximum number of active cells with which the world is worth inspecting.
fn max_active_cells(simulation: &Simulation, intent: PlayIntent) -> u128 {
    match simulation.topology().size() {
        Some(size) if intent == PlayIntent::Watching => {
            BOUNDED_MAX_ACTIVE_CELLS + u128::from(size.cells() / CELLS_PER_EXTRA_ACTIVE_CELL)
        }
        _ => MAX_ACTIVE_CELLS,
    }
}

/// Returns the generation at which a grid that was checked at `generation` is due again. It is a whole number of
/// skipping passes later, so that stopping there wakes no tile.
fn next_check_generation(generation: u64) -> u64 {
    let distance = (generation / AGE_DIVISOR).max(MIN_CHECK_GENERATIONS);
    generation.saturating_add(distance.next_multiple_of(SKIP_SPAN.into()))
}
