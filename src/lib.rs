//! Conway's Game of Life on the GPU: billions of cells, exact to the cell.
//!
//! [`Setup`] describes a world, and [`World`] runs it.
//!
//! ```
#![doc = include_str!("../examples/soup.rs")]
//! ```

mod api;
mod census;
mod cli;
mod engine;
mod gpu;
mod life;
mod pattern;
mod render;
#[cfg(test)]
mod testing;
mod universe;
mod viewer;

pub use api::{Edges, Engine, Error, Setup, World};
pub use cli::main;
