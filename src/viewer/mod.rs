//! The window, and what is shown in it.
//!
//! `shell` owns the window and draws a `Screen`. The world lives on a `runner`'s thread, so a frame
//! never waits for the engine.

mod demo;
mod desktop;
mod explorer;
mod offscreen_run;
mod playlist;
mod projector;
mod runner;
mod shell;
mod stage;
mod surface;
mod windows_input;

pub use demo::{DemoOptions, demonstrate};
pub use desktop::Desktop;
pub use explorer::{Opening, explore};
pub use offscreen_run::time_offscreen;
pub use playlist::{Playlist, Showing};

use crate::gpu::GpuError;
use crate::universe::UniverseError;

#[derive(Debug, thiserror::Error)]
pub enum ViewerError {
    #[error("there is no display to open a window on")]
    NoDisplay,
    #[error("no graphics adapter can draw to this display")]
    NoAdapter,
    #[error("there is no monitor {number}; they are numbered from 0, and this display has {count}")]
    NoMonitor { number: usize, count: usize },
    #[error("could not open a window: {0}")]
    Window(String),
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Universe(#[from] UniverseError),
}
