//! Why work on a simulation stopped.

use crate::census::UnsupportedRule;
use crate::engine::{EngineError, TooLarge};
use crate::gpu::GpuError;
use crate::life::Rule;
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
    #[error("stopped at generation {}, because the pattern has no room to grow: {cause}", grouped(*generation))]
    NoRoom {
        generation: u64,
        #[source]
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    #[error("{0}")]
    UnsupportedRule(#[from] UnsupportedRule),
    #[error("HashLife runs only the open plane, and no bounded grid")]
    BoundedHashLife,
    #[error("HashLife cannot run {0}: it runs neither Larger than Life nor a table that fills empty space")]
    HashLifeRule(Rule),
    #[error("the pattern covers too much of the plane to be searched for objects; take a part of it")]
    TooLargeToSearch,
    #[error("the work was cancelled")]
    Cancelled,
}

impl SimulationError {
    pub(super) fn no_room(generation: u64, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::NoRoom { generation, cause: cause.into() }
    }

    /// After such an error the simulation is whole.
    pub(super) fn is_lack_of_room(&self) -> bool {
        matches!(self, Self::NoRoom { .. }) || matches!(self, Self::Engine(error) if error.is_lack_of_room())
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
