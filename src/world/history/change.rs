//! The changes to a world that history records, and that can therefore be undone.

use crate::world::WorldSpec;
use crate::world::editing::Edit;

#[derive(Clone)]
pub enum Change {
    /// Starts another world in place of the present one.
    Start(WorldSpec),
    Edit(Edit),
    /// An edit that is undone together with the one before it, such as the next part of a stroke.
    Continue(Edit),
}
