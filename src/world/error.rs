//! The reasons why work on a simulation can stop.

use super::progress::Cancelled;
use crate::census::UnsupportedRule;
use crate::engine::{EngineError, TooLarge};
use crate::gpu::GpuError;

use crate::life::{Rule, Size};
use crate::pattern::{ReadError, WriteError};
use crate::support::output::OutputError;
use crate::support::wording::grouped;

#[derive(Debug, thiserror::Error)]
pub enum SimulationError {
    #[error("{0}")]
    Engine(#[from] EngineError),
    #[error("{0}")]
    Read(#[from] ReadError),
    #[error("{0}")]
    Write(#[from] WriteError),
    #[error("{0}")]
    Output(#[from] OutputError),
    /// The world is whole after this error, at the last generation that fitted.
    #[error("stopped at generation {}, because the pattern has no room to grow: {cause}", grouped(*generation))]
    CannotGrow {
        generation: u64,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error("{width}x{height} cells do not fit there on the {size} grid; move them, or make the grid larger")]
    DoesNotFit { width: u64, height: u64, size: Size },
    #[error("{0}")]
    UnsupportedRule(#[from] UnsupportedRule),
    #[error("HashLife runs only the open plane, and no bounded grid")]
    BoundedHashLife,
    #[error("HashLife cannot run {0}: it runs neither Larger than Life nor a table that fills empty space")]
    HashLifeRule(Rule),
    #[error("the pattern covers too much of the plane to be searched for objects; take a part of it")]
    TooLargeToSearch,
    #[error("only a pattern on the open plane can be identified, and this world is bounded")]
    NotOnOpenPlane,
    #[error("there is no memory for the copy of the world that settling needs")]
    TooLargeToCopy,
    /// The world is whole after this error too.
    #[error("{}", Cancelled)]
    Cancelled,
}

impl SimulationError {
    pub(super) fn cannot_grow(generation: u64, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::CannotGrow { generation, cause: cause.into() }
    }

    /// Whether the run merely stopped early, so that the world can still be reported and saved.
    pub fn leaves_world_whole(&self) -> bool {
        matches!(self, Self::Cancelled | Self::CannotGrow { .. })
    }

    /// Whether the cells did not fit, in the memory or in the coordinates. The simulation is still whole then.
    pub fn is_lack_of_space(&self) -> bool {
        match self {
            Self::CannotGrow { .. } => true,
            Self::Engine(error) => error.is_lack_of_memory(),
            _ => false,
        }
    }
}

impl From<Cancelled> for SimulationError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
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
