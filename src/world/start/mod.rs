//! What a world starts as: what the user asked for, and the full description that is made of that.

mod lookup;
mod request;
mod spec;

pub use lookup::{FindError, find_pattern, names_pattern, reader_limits};
pub use request::{WorldError, WorldRequest, fresh_seed};
pub use spec::{Provenance, Start, WorldSpec};
