//! How fast a world has been stepped.

use std::time::Duration;

use crate::world::store::WorkDone;

/// The stepping that a world has had since it was created. Loading, counting and saving are not included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The time that all the stepping took.
    pub time: Duration,
    /// The grid's area times the generations that were stepped on it. Skipped cells count, and HashLife's work does not.
    pub cell_updates: f64,
    /// The cell updates divided by the time that was spent on a grid, or 0 if there were none.
    pub cell_updates_per_second: f64,
    /// The fraction of the cell updates that were skipped, because those cells had settled.
    pub skipped_fraction: f64,
    /// The number of generations that HashLife stepped.
    pub hashlife_generations: u64,
}

impl Statistics {
    pub(super) fn of(work: WorkDone) -> Self {
        Self {
            time: work.time,
            cell_updates: work.cell_updates,
            cell_updates_per_second: work.cell_updates_per_second(),
            skipped_fraction: work.skipped_fraction(),
            hashlife_generations: work.hashlife_generations,
        }
    }
}
