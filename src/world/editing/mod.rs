//! The changes that a user makes to a simulation's cells.

mod brush;
mod clip;
mod edit;
mod error;
mod lift;
mod selection;

pub use brush::{Brush, Ink};
pub use clip::{Clip, MAX_CLIPBOARD_BYTES, rle_of_rect};
pub use edit::Edit;
pub use error::{EditError, MAX_CELLS_HELD};
pub use lift::Lift;
pub use selection::Selection;
