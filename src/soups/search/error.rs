//! The errors of a search.

use super::limits::{MAX_ROOT_BYTES, MAX_SHARDS};
use crate::census::UnsupportedRule;
use crate::engine::EngineError;
use crate::gpu::GpuError;
use crate::life::CatagolueSoup;
use crate::soups::results_file::ResultsFileError;
use crate::support::threads::ThreadError;
use crate::support::wording::grouped;
use crate::world::SimulationError;
use crate::world::progress::Cancelled;

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("{0}")]
    Rule(#[from] UnsupportedRule),
    #[error("the root is {0} bytes long; choose one of at most {MAX_ROOT_BYTES}")]
    LongRoot(usize),
    #[error("a search can have at most {} shards", grouped(MAX_SHARDS))]
    TooManyShards,
    #[error("soups explode under {0}, so they leave no objects to count; choose a rule whose soups settle")]
    Explosive(String),
    #[error("the soup {soup} could not be counted: {cause}")]
    Soup {
        soup: CatagolueSoup,
        #[source]
        cause: Box<SimulationError>,
    },
    #[error("{0}")]
    Engine(#[from] EngineError),
    #[error("{0}")]
    Gpu(#[from] GpuError),
    #[error("{0}")]
    Threads(#[from] ThreadError),
    #[error("shards add up only if they share a root")]
    ShardWithoutRoot,
    #[error("{0}")]
    File(#[from] ResultsFileError),
    #[error("{0}")]
    Cancelled(#[from] Cancelled),
}

impl SearchError {
    pub fn is_bad_shader(&self) -> bool {
        matches!(self, Self::Gpu(error) if error.is_bad_shader())
    }
}
