//! Conway's Game of Life on the GPU: billions of cells, exact to the cell.
//!
//! [`Setup`] describes a world, and [`World`] runs it. To run many, open a [`Device`] once.
//!
//! ```
#![doc = include_str!("../examples/soup.rs")]
//! ```
//!
//! | to do what this command does | use |
//! |---|---|
//! | `run`, `census`, `identify` | [`Setup`] and [`World`] |
//! | the same in tiles | [`TiledSetup`] |
//! | `sweep` | [`SweepSetup`] |
//! | `search` | [`SearchSetup`] |
//! | `render` | `RenderSetup` |
//! | `--engine`, `--adapter`, `--threads`, `--memory` | [`DeviceOptions`] |
//!
//! # Features
//!
//! `render` adds pictures and films, and needs no window. The default feature, `app`, adds that, the window and the
//! command line. A program that needs neither of the last two depends on ashfield with `default-features = false`.
//!
//! # Notices
//!
//! Remarks that are no errors, such as that a pattern had to be moved to fit, go to the `log` crate as warnings.

mod api;
#[cfg(feature = "app")]
mod app;
mod census;
mod engine;
mod gpu;
mod hashlife;
mod life;
mod pattern;
#[cfg(feature = "render")]
mod render;
mod soups;
mod support;
#[cfg(test)]
mod testing;
mod world;

#[cfg(feature = "render")]
pub use api::{CellShape, Film, Picture, RenderSetup, View};
pub use api::{
    Cells, Census, Device, DeviceOptions, Edges, Engine, Error, ErrorKind, Identity, ObjectCount, PatternKind,
    Progress, Rect, Search, SearchKind, SearchSetup, Settlement, Setup, Stage, Statistics, Sweep, SweepCounts,
    SweepRow, SweepSetup, Symmetry, TiledResult, TiledSetup, TiledSoup, Tiles, World,
};
#[cfg(feature = "app")]
pub use app::cli::main;
