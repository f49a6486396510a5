//! One world, from its description to its census.
//!
//! `start` describes how a world begins, and `simulation` holds its cells and steps them. The other modules each do
//! one job with a simulation, and none of them steps cells itself.

pub mod editing;
pub mod history;
pub mod objects;
pub mod running;
pub mod saving;
pub mod settling;
pub mod simulation;
mod start;

pub use start::{
    FindError, Provenance, Start, WorldError, WorldRequest, WorldSpec, find_pattern, fresh_seed, names_pattern,
    reader_limits,
};
