//! Why a change was refused.

use crate::life::{Rect, Size};
use crate::pattern::ReadError;
use crate::support::wording::grouped;
use crate::world::SimulationError;
use crate::world::WorldError;

/// The maximum number of cells that can be pasted or turned. They are all held in memory at once, a few times over.
pub const MAX_CELLS_HELD: u64 = 1 << 32;

/// The maximum number of cells that can be moved. History keeps the cells of every move, so a larger selection would
/// fill it within one drag.
pub const MAX_LIFTED_CELLS: u64 = 1 << 24;

/// The maximum length of a stroke, in cells. A longer stroke would take many seconds.
pub const MAX_STROKE_CELLS: u32 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{0}")]
    Simulation(#[from] SimulationError),
    #[error("{0}")]
    Read(#[from] ReadError),
    #[error("{0}")]
    World(#[from] WorldError),
    #[error("there are no live cells in it")]
    NoCells,
    #[error(
        "{width}x{height} cells are too many to paste or turn, where the limit is {}; take a part, or open it as a world",
        grouped(MAX_CELLS_HELD)
    )]
    TooLargeToHold { width: u64, height: u64 },
    #[error("a soup of {width}x{height} cells does not fit in the memory; fill a smaller part")]
    TooLargeToFill { width: u64, height: u64 },
    #[error("a selection of over {} cells cannot be moved or advanced; cut and paste it", grouped(MAX_LIFTED_CELLS))]
    TooLargeToMove,
    #[error("under a rule that changes empty space, a part of the world cannot be advanced alone")]
    CannotAdvanceAlone,
    #[error("the next generation of this pattern has no cells")]
    WouldDie,
    #[error("a stroke covers at most {} cells at a time; zoom in to draw", grouped(MAX_STROKE_CELLS))]
    StrokeTooLong,
    #[error("the earlier generations of this world were too large to keep, and are gone")]
    Forgotten,
}

/// Returns the size of `rect`, or an error if it has more than `MAX_CELLS_HELD` cells.
pub(super) fn check_holdable(rect: Rect) -> Result<Size, EditError> {
    match rect.size() {
        Ok(size) if size.cells() <= MAX_CELLS_HELD => Ok(size),
        _ => Err(EditError::TooLargeToHold { width: rect.width(), height: rect.height() }),
    }
}
