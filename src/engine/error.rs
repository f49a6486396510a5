//! The errors that stop an engine from being created or from continuing.

use bytesize::ByteSize;

use super::{Engine, Mismatch};
use crate::gpu::GpuError;
use crate::life::Size;
use crate::support::threads::ThreadError;
use crate::support::wording::grouped;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("{0}")]
    TooLarge(#[from] TooLarge),
    #[error("{0}")]
    Mismatch(#[from] Mismatch),
    #[error("the system refused the memory for a {0} grid; close other programs")]
    OutOfMemory(Size),
    #[error("{0}")]
    Threads(#[from] ThreadError),
    #[error("{0}")]
    Gpu(#[from] GpuError),
}

impl EngineError {
    pub fn is_lack_of_memory(&self) -> bool {
        matches!(self, Self::TooLarge(_) | Self::OutOfMemory(_) | Self::Gpu(GpuError::OutOfMemory))
    }

    pub fn is_bad_shader(&self) -> bool {
        matches!(self, Self::Gpu(error) if error.is_bad_shader())
    }
}

/// A grid exceeds a limit of the engine that should hold it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum TooLarge {
    /// The grid exceeds the memory budget. `needed` and `budget` are in bytes.
    #[error(
        "a {size} grid needs {} of memory on the {engine} engine, but the budget is {}; the largest that would fit is {}",
        ByteSize(*needed), ByteSize(*budget), largest.map_or("none".into(), |size| size.to_string())
    )]
    Memory { size: Size, engine: Engine, needed: u64, budget: u64, largest: Option<Size> },
    #[error(
        "a {size} grid is too wide for this GPU, whose limit is {} cells",
        grouped(*widest)
    )]
    Width { size: Size, widest: u32 },
}
