//! The library's public types, which the commands use too. Most of them wrap private ones, so that those are free to
//! change.

mod batch;
mod cells;
mod census;
mod device;
mod error;
mod error_kinds;
mod identity;
#[cfg(feature = "render")]
mod render;
mod search;
mod settings;
mod setup;
mod statistics;
mod sweep;
mod tiles;
mod world;

pub use batch::Batch;
pub use cells::{Cells, Rect};
pub use census::{Census, ObjectCount};
pub use device::{Device, DeviceOptions, available_memory};
pub use error::{Error, ErrorKind};
pub use identity::Identity;
#[cfg(feature = "render")]
pub use render::{Film, Picture, RenderSetup};
pub use search::{Search, SearchKind, SearchSetup};
pub use settings::Edges;
pub use setup::Setup;
pub use statistics::Statistics;
pub use sweep::{Sweep, SweepRow, SweepSetup};
pub use tiles::{TiledResult, TiledSetup, TiledSoup, Tiles};
pub use world::World;

pub use crate::engine::Engine;
pub use crate::life::Symmetry;
#[cfg(feature = "render")]
pub use crate::render::{CellShape, View};
pub use crate::soups::sweep::SweepCounts;
pub use crate::world::activity_log::ActivitySample;
pub use crate::world::identify::PatternKind;
pub use crate::world::progress::{Progress, Stage};
pub use crate::world::run::Settlement;
