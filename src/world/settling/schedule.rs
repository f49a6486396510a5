//! Decides when a world is checked, when it is inspected, and how long a period an inspection searches for.
//!
//! A world's *age* is the number of generations since settling began.

use crate::census::PeriodSearch;
use crate::life::Topology;
use crate::life::summary::ACTIVITY_SPAN;

/// The usual number of generations between checks. Most periods that soups produce divide it.
pub const INTERVAL: u64 = 120;
/// The number of generations between checks while the world is far from settling.
pub const LONG_INTERVAL: u64 = 8 * INTERVAL;
/// On a small torus, checks at equal intervals could always find a ship beside the same object. So a routine check
/// that explains nothing is followed by this odd interval.
const OFFSET_INTERVAL: u64 = 3 * ACTIVITY_SPAN as u64;

/// A larger grid gets no odd interval, because that is no whole number of skipping passes, and so wakes every tile.
const MAX_CELLS_FOR_OFFSET: u64 = 1024 * 1024;

/// At this age, and each time that the age has doubled, a *routine* check inspects the world whatever its population
/// does.
const FIRST_ROUTINE_AGE: u64 = 16 * INTERVAL;

/// After so many inspections in a row that found activity but no period, a long period is suspected. From then on only
/// routine inspections are made, and those search for a long period.
const MAX_UNEXPLAINED: u32 = 4;

/// A population may also repeat now and then by chance. After so many inspections have failed, the age must grow by
/// one part in `BACKOFF_PARTS` before the next.
const FAILURES_BEFORE_BACKOFF: u32 = 12;
const BACKOFF_PARTS: u64 = 16;

/// On a grid of up to this many cells the long search is cheap, and does not wait for a routine inspection.
const SMALL_GRID_CELLS: f64 = 64.0 * 64.0;

/// What a check does, beyond asking for the population and the activity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckKind {
    /// The check does not wait for its answer, which is read at the next check.
    Deferred,
    /// The check inspects the world if that may have settled.
    Ordinary,
    /// The age has doubled, so the check inspects the world unless a collision is known to be coming.
    Routine,
    /// The cap is reached, so the check inspects the world as thoroughly as it can.
    Last,
}

/// How near a world seems to be to settling.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    MaySettleSoon,
    FarFromSettling,
}

pub struct Schedule {
    next_routine_age: u64,
    /// The number of inspections that left activity unexplained since the population began to repeat.
    unexplained: u32,
    /// The number of all inspections that did not find the world settled.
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

    /// Returns the longest search that an inspection at such a check should make.
    pub fn period_search(&self, check: CheckKind, grid_cells: f64) -> PeriodSearch {
        let suspects_long_period = match check {
            CheckKind::Last => true,
            CheckKind::Routine => self.unexplained >= MAX_UNEXPLAINED,
            CheckKind::Ordinary | CheckKind::Deferred => {
                self.unexplained + 1 == MAX_UNEXPLAINED && grid_cells <= SMALL_GRID_CELLS
            }
        };
        if suspects_long_period { PeriodSearch::Long } else { PeriodSearch::Medium }
    }

    /// Takes note that the population does not repeat, so that what the last inspections found no longer holds.
    pub fn note_change(&mut self) {
        self.unexplained = 0;
        self.collision_age = 0;
    }

    /// Takes note of an inspection that has not found the world settled. It may have found a collision so many
    /// generations ahead.
    pub fn note_failure(&mut self, age: u64, collision_in: Option<u64>) {
        match collision_in {
            Some(generations) if generations > INTERVAL => self.collision_age = age.wrapping_add(generations),
            // If the population goes on repeating through a collision, that is a part of a slow oscillator.
            _ => self.unexplained = self.unexplained.saturating_add(1),
        }
        self.failures = self.failures.saturating_add(1);
        if self.failures >= FAILURES_BEFORE_BACKOFF {
            self.backoff_until_age = age.saturating_add(age / BACKOFF_PARTS);
        }
    }

    /// Returns the number of generations from this check to the next.
    pub fn interval(&self, age: u64, check: CheckKind, outlook: Outlook, topology: Topology) -> u64 {
        let allows_offset = topology.size().is_none_or(|size| size.cells() <= MAX_CELLS_FOR_OFFSET);
        if age < INTERVAL {
            // Thin soups are over within a few generations, so the first intervals double from a short one.
            age.max(ACTIVITY_SPAN.into())
        } else if check == CheckKind::Routine && self.unexplained > 0 && allows_offset {
            OFFSET_INTERVAL
        } else if outlook == Outlook::FarFromSettling {
            LONG_INTERVAL.min(age / INTERVAL * INTERVAL)
        } else {
            INTERVAL
        }
    }
}
