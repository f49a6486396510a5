//! The window, and what is shown in it.
//!
//! `shell` owns the window and draws a `Screen`. The world lives on a `runner`'s thread, so a frame
//! never waits for the engine.

mod explorer;
mod runner;
mod shell;
mod stage;
mod surface;

pub use explorer::{Opening, explore};
pub use shell::Desktop;

use crate::gpu::GpuError;
use crate::universe::UniverseError;

#[derive(Debug, thiserror::Error)]
pub enum ViewerError {
    #[error("there is no display to open a window on")]
    NoDisplay,
    #[error("no graphics adapter can draw to this display")]
    NoAdapter,
    #[error("could not open a window: {0}")]
    Window(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Universe(#[from] UniverseError),
}
