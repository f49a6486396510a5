//! One world, from its description to its census.
//!
//! `start` describes how a world begins, `store` holds its cells, and `simulation` makes a running world of those.
//! The other modules each do one job with a simulation, and `run` puts the usual jobs in order: start, settle, count.

pub mod activity_log;
#[cfg(feature = "app")]
pub mod editing;
mod error;
pub mod growth;
#[cfg(feature = "app")]
pub mod history;
pub mod identify;
pub mod objects;
pub mod progress;
pub mod run;
pub mod saving;
pub mod settling;
pub mod simulation;
mod start;
pub mod store;

pub use error::SimulationError;
#[cfg(feature = "app")]
pub use start::fresh_seed;
pub use start::{FindError, Provenance, Start, WorldError, WorldRequest, WorldSpec, find_pattern, reader_limits};
#[cfg(feature = "app")]
pub use start::{is_reusable_pattern_name, named_object};
