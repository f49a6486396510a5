//! Why work on a simulation stopped.

use crate::census::UnsupportedRule;
use crate::engine::{EngineError, TooLarge};
use crate::gpu::GpuError;
use crate::pattern::{ReadError, WriteError};
use crate::wording::grouped;

#[derive(Debug, thiserror::Error)]
pub enum SimulationError {
    #[error("{0}")]
    Engine(#[from] EngineError),
    #[error("{0}")]
    Read(#[from] ReadError),
    #[error("{0}")]
    Write(#[from] WriteError),
    #[error(
        "stopped at generation {}, because the pattern has no room to grow: {cause}. \
         HashLife, in Golly, suits sparse giants", grouped(*generation)
    )]
    NoRoom {
        generation: u64,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error("{0}")]
    UnsupportedRule(#[from] UnsupportedRule),
    #[error("the work was cancelled")]
    Cancelled,
}

impl From<TooLarge> for SimulationError {
    fn from(error: TooLarge) -> Self {
        Self::Engine(error.into())
    }
}

impl From<GpuError> for SimulationError {
    fn from(error: GpuError) -> Self {
        Self::Engine(error.into())
    }
}
