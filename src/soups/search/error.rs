//! The errors of a search and of its results file.

use std::path::PathBuf;

use super::limits::{MAX_ROOT_BYTES, MAX_SHARDS};
use crate::census::UnsupportedRule;
use crate::engine::EngineError;
use crate::gpu::GpuError;
use crate::life::CatagolueSoup;
use crate::support::output::OutputError;
use crate::support::shard::Shard;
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
    #[error("{}", .0.display())]
    File(PathBuf, #[source] ResultsError),
    #[error("{0}")]
    Cancelled(#[from] Cancelled),
}

impl SearchError {
    pub fn is_bad_shader(&self) -> bool {
        matches!(self, Self::Gpu(error) if error.is_bad_shader())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    #[error("it is damaged, or holds no search's results ({0}); restore it, or name another file")]
    Damaged(String),
    #[error("it is in version {0} of the format, which needs a later release of ashfield")]
    Version(u64),
    #[error("its {what} is {found:?}, not {wanted:?}; results add up only if those are the same")]
    OtherSeries { what: &'static str, found: String, wanted: String },
    #[error("its shard {0} shares soups with shard {1}, and they would be counted twice; leave one out")]
    Overlap(Shard, Shard),
    #[error("it holds shard {found}, not {wanted}; go on with a shard that it holds, or name another file")]
    OtherShard { found: String, wanted: Shard },
    #[error("it holds soups that the merged files do not, and they would be lost; merge it too, or name another file")]
    WouldLose,
    #[error("{0}")]
    Unreadable(#[source] std::io::Error),
    #[error("{0}")]
    Output(#[from] OutputError),
}
