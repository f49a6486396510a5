//! What can be undone.

use crate::world::WorldSpec;
use crate::world::editing::Edit;

#[derive(Clone)]
pub enum Change {
    /// Another world takes this one's place.
    Start(WorldSpec),
    Edit(Edit),
    /// An edit that is undone together with the one before it.
    Continue(Edit),
}
