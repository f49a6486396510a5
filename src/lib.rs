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
//! [`Batch`] steps many small boards that lie in one array.
//!
//! # Features
//!
//! `render` adds pictures and films, and needs no window. The default feature, `app`, adds that, the window and the
//! command line. A program that needs neither of the last two depends on ashfield with `default-features = false`.
//! `python` adds the bindings from which `pip install .` makes the Python package.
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
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "render")]
mod render;
mod soups;
mod support;
#[cfg(test)]
mod testing;
mod world;

pub use api::{
    ActivitySample, Batch, Cells, Census, Device, DeviceOptions, Edges, Engine, Error, ErrorKind, Identity,
    ObjectCount, PatternKind, Progress, Rect, Search, SearchKind, SearchSetup, Settlement, Setup, Stage, Statistics,
    Sweep, SweepCounts, SweepRow, SweepSetup, Symmetry, TiledResult, TiledSetup, TiledSoup, Tiles, World,
    available_memory,
};
#[cfg(feature = "render")]
pub use api::{CellShape, Film, Picture, RenderSetup, View};
#[cfg(feature = "app")]
pub use app::cli::{main, main_with};
