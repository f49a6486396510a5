//! How much memory history may use.

use crate::support::host_memory;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct HistoryBudget {
    pub alone: u64,
    /// What history and a grid in host memory may take together. The grid comes first.
    pub with_grid: u64,
}

impl HistoryBudget {
    pub const NONE: Self = Self { alone: 0, with_grid: 0 };

    /// The default is a quarter of the free memory, up to 2 GiB.
    pub fn of_host(alone: Option<u64>) -> Self {
        let free = host_memory::budget();
        Self { alone: alone.unwrap_or((free / 4).min(2 << 30)), with_grid: free }
    }

    /// What is left for history while a grid takes `grid_bytes`.
    pub(super) fn beside(self, grid_bytes: u64) -> u64 {
        /// A part of what every memory budget leaves to the program itself. It holds many edits.
        const LEAST: u64 = 16 << 20;
        self.alone.min(self.with_grid.saturating_sub(grid_bytes).max(LEAST))
    }
}
