//! The library's public types. They wrap the private ones, so that those are free to change.

mod cells;
mod census;
mod device;
mod error;
mod progress;
mod setup;
mod world;

pub use crate::engine::Engine;
pub use cells::{Cells, Rect};
pub use census::{Census, ObjectCount};
pub use device::Device;
pub use error::{Error, ErrorKind};
pub use progress::{Progress, Stage};
pub use setup::{Edges, Setup};
pub use world::World;
