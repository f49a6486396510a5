//! Describes how a world starts: the user's request, and the full specification that is made from it.

mod error;
mod lookup;
mod placement;
mod request;
mod spec;

pub use error::WorldError;
pub use lookup::{FindError, find_pattern, reader_limits};
#[cfg(feature = "app")]
pub use lookup::{is_reusable_pattern_name, named_object};
pub use request::WorldRequest;
#[cfg(feature = "app")]
pub use request::fresh_seed;
pub use spec::{Provenance, Start, WorldSpec};
