//! Describes how a world starts: the user's request, and the full specification that is made from it.

mod error;
mod lookup;
mod placement;
mod request;
mod spec;

pub use error::WorldError;
pub use lookup::{FindError, find_pattern, is_reusable_pattern_name, reader_limits};
pub use request::{WorldRequest, fresh_seed};
pub use spec::{Provenance, Start, WorldSpec};
