//! How much memory history may use.

use crate::support::host_memory;

/// By default, history may take the free memory divided by this number, up to `MAX_DEFAULT_BYTES`.
const DEFAULT_FREE_MEMORY_DIVISOR: u64 = 4;
const MAX_DEFAULT_BYTES: u64 = 2 << 30;

/// History keeps this many bytes however large the grid is, which is enough for many edits. They come out of the
/// reserve that every memory budget leaves to the program itself.
const MIN_BYTES_BESIDE_GRID: u64 = 16 << 20;

/// The limits on the host memory that history uses.
#[derive(Clone, Copy, Debug)]
pub struct HistoryBudget {
    /// The limit for history by itself.
    pub max_bytes: u64,
    /// The limit for history and a grid in host memory together. History shrinks to make way for the grid.
    pub max_bytes_with_grid: u64,
}

impl HistoryBudget {
    pub const NONE: Self = Self { max_bytes: 0, max_bytes_with_grid: 0 };

    /// Returns the budget for this machine. `max_bytes` defaults to a quarter of the free memory, up to 2 GiB.
    pub fn of_host(max_bytes: Option<u64>) -> Self {
        let free_bytes = host_memory::budget();
        let default_bytes = (free_bytes / DEFAULT_FREE_MEMORY_DIVISOR).min(MAX_DEFAULT_BYTES);
        Self { max_bytes: max_bytes.unwrap_or(default_bytes), max_bytes_with_grid: free_bytes }
    }

    /// Returns the number of bytes that history may take while a grid takes `grid_bytes`.
    pub(super) fn beside(self, grid_bytes: u64) -> u64 {
        let left_by_grid = self.max_bytes_with_grid.saturating_sub(grid_bytes).max(MIN_BYTES_BESIDE_GRID);
        self.max_bytes.min(left_by_grid)
    }
}
