//! When a world is checked, when it is inspected, and how long a period an inspection searches for.

use crate::census::PeriodSearch;
use crate::life::summary::ACTIVITY_SPAN;
use crate::world::simulation::RELEASE_INTERVAL;

/// The generations between checks. Most periods that soups produce divide it.
pub const INTERVAL: u64 = RELEASE_INTERVAL;

/// The same, while the world is far from settling.
pub const LONG_INTERVAL: u64 = 8 * INTERVAL;

/// At this age, and each time that the age has doubled, the world is inspected whatever its population does.
const FIRST_ROUTINE_AGE: u64 = 16 * INTERVAL;

/// After so many inspections in a row that found activity but no period, a long period is suspected.
/// From then on only routine inspections are made, and those search for one.
const MAX_UNEXPLAINED: u32 = 4;

/// A population may also repeat now and then by chance. After so many inspections have failed, the age
/// must grow by a sixteenth before the next.
const FAILURES_BEFORE_BACKOFF: u32 = 12;

/// On a grid of up to this many cells the long search is cheap, and does not wait for a routine inspection.
const SMALL_GRID: f64 = 64.0 * 64.0;

/// An age is counted in generations from the start of settling.
pub struct Schedule {
    next_routine_age: u64,
    /// The inspections that left activity unexplained since the population began to repeat.
    unexplained: u32,
    /// All inspections that did not find the world settled.
    failures: u32,
    backoff_until_age: u64,
    /// A ship is known to hit something at about this age.
    collision_age: u64,
}

impl Schedule {
    pub fn new() -> Self {
        Self {
            next_routine_age: FIRST_ROUTINE_AGE,
            unexplained: 0,
            failures: 0,
            backoff_until_age: 0,
            collision_age: 0,
        }
    }

    /// Returns whether the check at `age` is a routine one, and if so plans the next.
    pub fn take_routine(&mut self, age: u64) -> bool {
        let is_routine = age >= self.next_routine_age;
        if is_routine {
            self.next_routine_age = age.saturating_mul(2);
        }
        is_routine
    }

    pub fn awaits_collision(&self, age: u64) -> bool {
        age < self.collision_age
    }

    /// Whether a population that repeats is reason enough for an inspection.
    pub fn allows_inspection(&self, age: u64) -> bool {
        !self.awaits_collision(age) && age >= self.backoff_until_age && self.unexplained < MAX_UNEXPLAINED
    }

    pub fn period_search(&self, is_routine: bool, grid_cells: f64) -> PeriodSearch {
        let suspects_long_period = if is_routine {
            self.unexplained >= MAX_UNEXPLAINED
        } else {
            self.unexplained + 1 == MAX_UNEXPLAINED && grid_cells <= SMALL_GRID
        };
        if suspects_long_period { PeriodSearch::Long } else { PeriodSearch::Medium }
    }

    /// The population does not repeat, so what the last inspections found no longer holds.
    pub fn note_change(&mut self) {
        self.unexplained = 0;
        self.collision_age = 0;
    }

    /// An inspection has not found the world settled. It may have found a collision so many generations ahead.
    pub fn note_failure(&mut self, age: u64, collision_in: Option<u64>) {
        match collision_in {
            Some(generations) if generations > INTERVAL => self.collision_age = age.wrapping_add(generations),
            // If the population goes on repeating through a collision, that is a part of a slow oscillator.
            _ => self.unexplained = self.unexplained.saturating_add(1),
        }
        self.failures = self.failures.saturating_add(1);
        if self.failures >= FAILURES_BEFORE_BACKOFF {
            self.backoff_until_age = age.saturating_add(age / 16);
        }
    }

    /// The generations until the next check.
    pub fn interval(&self, age: u64, is_routine: bool, is_far_from_settling: bool) -> u64 {
        match age {
            // Thin soups are over within a few generations.
            0..INTERVAL => age.max(ACTIVITY_SPAN.into()),
            // On a small torus, checks at equal intervals could always find a ship beside the same object.
            _ if is_routine && self.unexplained > 0 => 3 * u64::from(ACTIVITY_SPAN),
            _ if is_far_from_settling => LONG_INTERVAL.min(age / INTERVAL * INTERVAL),
            _ => INTERVAL,
        }
    }
}
