//! How much stepping a simulation has done, and how long that took.

use std::time::Duration;

/// The stepping since the world started.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkDone {
    /// The grid's cells, summed over every generation that was dense.
    pub cell_updates: f64,
    /// Those of them that had settled, and so were not stepped.
    pub skipped_updates: f64,
    pub dense_time: Duration,
    pub hashlife_generations: u64,
    /// All of it, with HashLife's part and the changes of algorithm.
    pub time: Duration,
}

impl WorkDone {
    /// Cell updates a second.
    pub fn rate(self) -> f64 {
        self.cell_updates / self.dense_time.as_secs_f64().max(1e-9)
    }

    /// The share of the cell updates that were skipped.
    pub fn skipped(self) -> f64 {
        (self.skipped_updates / self.cell_updates.max(1.0)).min(1.0)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            cell_updates: self.cell_updates + other.cell_updates,
            skipped_updates: self.skipped_updates + other.skipped_updates,
            dense_time: self.dense_time + other.dense_time,
            hashlife_generations: self.hashlife_generations.saturating_add(other.hashlife_generations),
            time: self.time + other.time,
        }
    }
}
