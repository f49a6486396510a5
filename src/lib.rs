//! Conway's Game of Life on the GPU: billions of cells, exact to the cell.
//!
//! [`Setup`] describes a world, and [`World`] runs it. To run many, open a [`Device`] once.
//!
//! ```
#![doc = include_str!("../examples/soup.rs")]
//! ```
//!
//! The default feature, `app`, adds the window, the renderer and the command line. A program that needs none of
//! them depends on ashfield with `default-features = false`.
//!
//! Remarks on a pattern that was read, such as that it had to be moved to fit, go to the `log` crate as warnings.

#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports, reason = "the app uses more than the library does"))]

mod api;
#[cfg(feature = "app")]
mod app;
mod census;
mod engine;
mod gpu;
mod hashlife;
mod life;
mod pattern;
#[cfg(feature = "app")]
mod render;
mod soups;
mod support;
#[cfg(test)]
mod testing;
mod world;

pub use api::{
    Cells, Census, Device, Edges, Engine, Error, ErrorKind, ObjectCount, Progress, Rect, Setup, Stage, World,
};
#[cfg(feature = "app")]
pub use app::cli::main;
