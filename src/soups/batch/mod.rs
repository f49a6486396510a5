//! Steps a *batch*: boards of one size that lie one after another in memory, with a byte for each cell.
//!
//! Small boards under a rule of two states share the `BoardKernel`. Any other board is a world of its own, on the usual
//! engines.

mod crew;
mod lifespans;
mod stepping;
#[cfg(test)]
mod tests;
mod worlds;

use crate::engine::{Backend, BoardKernel, Grid, GroupWidth};
use crate::world::SimulationError;
use crate::world::progress::Cancelled;

pub use stepping::Frames;

/// The usual engines are faster than the kernel on a board of more cells than this.
const MAX_KERNEL_CELLS: u64 = 256 * 256;

/// A wide group of larger boards than this would not stay in the processor's second-level cache.
const MAX_WIDE_CELLS: u64 = 64 * 64;

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    /// The caller can find the cell, by looking for the first that is past the rule's states.
    #[error("a cell is in a state that the rule does not have")]
    BadState,
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

impl From<Cancelled> for BatchError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Simulation(cancelled.into())
    }
}

impl From<crate::engine::NotBinary> for BatchError {
    fn from(_: crate::engine::NotBinary) -> Self {
        Self::BadState
    }
}

/// All that is needed to run any number of boards of one kind.
#[derive(Clone)]
pub struct BatchPlan {
    pub grid: Grid,
    backend: Backend,
    kernel: Option<BoardKernel>,
}

impl BatchPlan {
    /// The grid must be a plain torus or have a dead border.
    pub fn new(grid: Grid, backend: &Backend) -> Self {
        // The engines store the cells of a rule with B0 inverted, so its boards need the kernel whatever their size.
        let wants_kernel = grid.size.cells() <= MAX_KERNEL_CELLS || grid.rule.has_b0();
        let kernel = if wants_kernel { BoardKernel::new(grid.size, grid.edges, &grid.rule) } else { None };
        Self { grid, backend: backend.clone(), kernel }
    }

    pub fn board_bytes(&self) -> usize {
        self.grid.size.cells() as usize
    }

    /// Returns the width of group that is faster for so many boards. A wide group is about twice as fast when it is full,
    /// and every thread should have one.
    fn group_width(&self, kernel: &BoardKernel, boards: usize) -> GroupWidth {
        let boards_per_thread = boards / self.backend.hardware().threads().count();
        let is_wide =
            self.grid.size.cells() <= MAX_WIDE_CELLS && boards_per_thread >= kernel.capacity(GroupWidth::Wide) / 2;
        if is_wide { GroupWidth::Wide } else { GroupWidth::Narrow }
    }
}
