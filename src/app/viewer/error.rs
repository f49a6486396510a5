//! The errors that keep a window from opening, or make it close.

use crate::gpu::GpuError;
use crate::world::SimulationError;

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
    #[error("{0}")]
    Gpu(#[from] GpuError),
    #[error("{0}")]
    Simulation(#[from] SimulationError),
}
