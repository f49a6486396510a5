//! The errors that stop a sweep from starting or continuing.

use std::io;
use std::path::PathBuf;

use crate::engine::{EngineError, TooLarge};
use crate::support::output::OutputError;
use crate::support::threads::ThreadError;
use crate::world::SimulationError;
use crate::world::WorldError;
use crate::world::progress::Cancelled;

#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    #[error("{0}")]
    World(#[from] WorldError),
    #[error("{0}")]
    TooLarge(#[from] TooLarge),
    #[error("{0}")]
    Engine(#[from] EngineError),
    #[error("{0}")]
    Threads(#[from] ThreadError),
    #[error("{0}")]
    Cancelled(#[from] Cancelled),
    /// Running one soup failed. The string describes that soup.
    #[error("{0}")]
    Soup(String, #[source] SimulationError),
    #[error("{}", .0.display())]
    Table(PathBuf, #[source] TableError),
}

/// A problem with a sweep's CSV file.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("it is not a sweep's CSV text: {0}")]
    NotText(#[source] io::Error),
    #[error("its first row is not a sweep's header, since it has no {0} column")]
    NotAHeader(&'static str),
    #[error("it has an extra column, {0:?}, which a sweep would lose")]
    ExtraColumn(String),
    #[error("it has no {0} column")]
    LacksCensus(&'static str),
    #[error("it has the columns of a census")]
    HasCensus,
    #[error("line {line}: {fault}; mend the row, or delete it to run that soup again")]
    BadRow { line: u64, fault: String },
    #[error("{0}")]
    Write(#[from] OutputError),
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Csv(#[from] csv::Error),
}
