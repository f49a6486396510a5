//! How much stepping a world has had, and how long that took.

use std::time::Duration;

/// The stepping since the world started.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkDone {
    /// The grid's cells, summed over every generation that was stepped on a grid.
    pub cell_updates: f64,
    /// The part of `cell_updates` that was not stepped, because those cells had settled.
    pub skipped_updates: f64,
    /// The time that stepping on a grid took.
    pub dense_time: Duration,
    pub hashlife_generations: u64,
    /// The time of all stepping, with HashLife's part and the changes of algorithm.
    pub time: Duration,
}

impl WorkDone {
    /// Returns the rate of stepping on a grid, in which skipped cells count as updated.
    pub fn cell_updates_per_second(self) -> f64 {
        self.cell_updates / self.dense_time.as_secs_f64().max(1e-9)
    }

    pub fn skipped_fraction(self) -> f64 {
        (self.skipped_updates / self.cell_updates.max(1.0)).min(1.0)
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            cell_updates: self.cell_updates + other.cell_updates,
            skipped_updates: self.skipped_updates + other.skipped_updates,
            dense_time: self.dense_time + other.dense_time,
            hashlife_generations: self.hashlife_generations.saturating_add(other.hashlife_generations),
            time: self.time + other.time,
        }
    }
}
