//! Conway's Game of Life on the GPU: billions of cells, exact to the cell.
//!
//! This library is the body of the `ashfield` command. `docs/architecture.md` maps its modules.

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

pub use cli::main;
