//! Gives each private error its public kind. No `match` here has a catch-all arm, so a new variant does not compile
//! until it has been given a kind.

#![deny(clippy::wildcard_enum_match_arm)]

use super::error::{ErrorKind, HasKind};
use crate::census::UnsupportedRule;
use crate::engine::{EngineError, TooLarge};
use crate::gpu::GpuError;
use crate::life::{CatagolueSoupError, DensityError, RuleError, SizeError, SoupAddressError};
use crate::pattern::{ReadError, WriteError};
use crate::soups::results_file::{ResultsError, ResultsFileError};
use crate::soups::search::SearchError;
use crate::soups::sweep::{SweepError, TableError};
use crate::soups::tiles::TileError;
use crate::support::output::OutputError;
use crate::world::{FindError, SimulationError, WorldError};

impl HasKind for SizeError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::InvalidInput
    }
}

impl HasKind for DensityError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::InvalidInput
    }
}

impl HasKind for CatagolueSoupError {
    fn kind(&self) -> ErrorKind {
        ErrorKind::InvalidInput
    }
}

impl HasKind for SoupAddressError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Soup(error) => error.kind(),
            Self::Rule(error) => error.kind(),
        }
    }
}

impl HasKind for RuleError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Unsupported { .. } => ErrorKind::Unsupported,
            Self::Invalid { .. } | Self::Unknown { .. } | Self::File { .. } => ErrorKind::InvalidInput,
        }
    }
}

impl HasKind for UnsupportedRule {
    fn kind(&self) -> ErrorKind {
        ErrorKind::Unsupported
    }
}

impl HasKind for ReadError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Missing => ErrorKind::NotFound,
            Self::Folder | Self::Io(_) | Self::Spool(_) | Self::Changed => ErrorKind::Io,
            Self::Game(_) | Self::Rule { cause: RuleError::Unsupported { .. } | RuleError::Unknown { .. }, .. } => {
                ErrorKind::Unsupported
            }
            Self::TooLarge { .. }
            | Self::HugeClaim { .. }
            | Self::NoGrid { .. }
            | Self::Tree(_)
            | Self::TooManyCells(_)
            | Self::TooFar
            | Self::Memory(_)
            | Self::RowMemory(_) => ErrorKind::TooLarge,
            Self::Rule { cause: RuleError::Invalid { .. } | RuleError::File { .. }, .. }
            | Self::Gzip(_)
            | Self::IdleGzip
            | Self::Snapshot(_)
            | Self::Empty
            | Self::OtherKind { .. }
            | Self::NoPattern
            | Self::Binary { .. }
            | Self::Syntax { .. }
            | Self::Walls(_)
            | Self::CodeWithoutCells(_)
            | Self::Idle(_)
            | Self::TooManyStates(_) => ErrorKind::InvalidPattern,
        }
    }
}

impl HasKind for WriteError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Extension(_) | Self::TooManyStates(..) => ErrorKind::Unsupported,
            Self::TooLarge { .. } | Self::NotesTooLong(_) => ErrorKind::TooLarge,
            Self::Io(_) => ErrorKind::Io,
        }
    }
}

impl HasKind for OutputError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::MissingFolder(_) => ErrorKind::NotFound,
            Self::NotAFile(_) => ErrorKind::InvalidInput,
            Self::Folder
            | Self::UnwritableFolder(..)
            | Self::ReadOnly
            | Self::InUse(_)
            | Self::CannotLock(..)
            | Self::Io(_) => ErrorKind::Io,
        }
    }
}

impl HasKind for GpuError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::OutOfMemory => ErrorKind::TooLarge,
            Self::NoAdapter
            | Self::NoHardware
            | Self::UnknownAdapter { .. }
            | Self::UnknownProfile(_)
            | Self::Open { .. }
            | Self::Lost(_)
            | Self::WrongCells(_)
            | Self::Compile { .. }
            | Self::NeedsDxc(_)
            | Self::Rejected(_) => ErrorKind::Gpu,
        }
    }
}

impl HasKind for TooLarge {
    fn kind(&self) -> ErrorKind {
        ErrorKind::TooLarge
    }
}

impl HasKind for EngineError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::TooLarge(_) | Self::OutOfMemory(_) => ErrorKind::TooLarge,
            Self::Mismatch(_) => ErrorKind::InvalidInput,
            Self::Threads(_) => ErrorKind::Io,
            Self::Gpu(error) => error.kind(),
        }
    }
}

impl HasKind for FindError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Missing => ErrorKind::NotFound,
            Self::Read(error) => error.kind(),
        }
    }
}

impl HasKind for WorldError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::TooLarge { .. } => ErrorKind::TooLarge,
            Self::BoundedHashLife(_) => ErrorKind::Unsupported,
            Self::DoesNotFit { .. }
            | Self::Mismatch(_)
            | Self::NeedsSize(_)
            | Self::NeedsSquare(..)
            | Self::RegionWithoutSize
            | Self::RegionTooLarge(_)
            | Self::RegionOutside(_)
            | Self::RegionOfSurface
            | Self::TooManyStates { .. } => ErrorKind::InvalidInput,
        }
    }
}

impl HasKind for SimulationError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Engine(error) => error.kind(),
            Self::Read(error) => error.kind(),
            Self::Write(error) => error.kind(),
            Self::Output(error) => error.kind(),
            Self::CannotGrow { .. } | Self::TooLargeToSearch | Self::TooLargeToCopy => ErrorKind::TooLarge,
            Self::DoesNotFit { .. } => ErrorKind::InvalidInput,
            Self::UnsupportedRule(_) | Self::NotOnOpenPlane | Self::BoundedHashLife | Self::HashLifeRule(_) => {
                ErrorKind::Unsupported
            }
            Self::Cancelled => ErrorKind::Cancelled,
        }
    }
}

impl HasKind for SweepError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::World(error) => error.kind(),
            Self::TooLarge(error) => error.kind(),
            Self::Engine(error) => error.kind(),
            Self::Soup(_, error) => error.kind(),
            Self::Table(_, error) => error.kind(),
            Self::Threads(_) => ErrorKind::Io,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }
}

impl HasKind for TableError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::NotText(_) | Self::NotAHeader(_) | Self::ExtraColumn(_) | Self::BadRow { .. } => {
                ErrorKind::InvalidPattern
            }
            Self::LacksCensus(_) | Self::HasCensus => ErrorKind::InvalidInput,
            Self::Write(error) => error.kind(),
            Self::Io(_) | Self::Csv(_) => ErrorKind::Io,
        }
    }
}

impl HasKind for SearchError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Rule(_) | Self::Explosive(_) => ErrorKind::Unsupported,
            Self::LongRoot(_) | Self::TooManyShards | Self::ShardWithoutRoot => ErrorKind::InvalidInput,
            Self::Soup { cause, .. } => cause.kind(),
            Self::Engine(error) => error.kind(),
            Self::Gpu(error) => error.kind(),
            Self::File(error) => error.kind(),
            Self::Threads(_) => ErrorKind::Io,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }
}

impl HasKind for TileError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::NotASoup | Self::ShardOfUnknownSoup | Self::Missing { .. } => ErrorKind::InvalidInput,
            Self::Rule(_) | Self::EndlessShip | Self::OversizedObject(_) => ErrorKind::Unsupported,
            Self::SideTooLong { .. }
            | Self::TooManyTiles { .. }
            | Self::NoMemoryForHalo { .. }
            | Self::WindowTooLarge(_)
            | Self::NoHaloFits { .. }
            | Self::NotSettled { .. }
            | Self::NoCommonPeriod => ErrorKind::TooLarge,
            Self::Contradiction => ErrorKind::InvalidPattern,
            Self::Simulation(error) => error.kind(),
            Self::File(error) => error.kind(),
            Self::Threads(_) => ErrorKind::Io,
            Self::Cancelled(_) => ErrorKind::Cancelled,
        }
    }
}

impl HasKind for ResultsFileError {
    fn kind(&self) -> ErrorKind {
        self.cause.kind()
    }
}

impl HasKind for ResultsError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::Damaged(_) => ErrorKind::InvalidPattern,
            Self::Version(_) => ErrorKind::Unsupported,
            Self::OtherSeries { .. } | Self::Overlap(..) | Self::OtherShard { .. } | Self::WouldLose => {
                ErrorKind::InvalidInput
            }
            Self::Unreadable(cause) if cause.kind() == std::io::ErrorKind::NotFound => ErrorKind::NotFound,
            Self::Unreadable(_) => ErrorKind::Io,
            Self::Output(error) => error.kind(),
        }
    }
}

#[cfg(feature = "render")]
impl HasKind for crate::render::RenderError {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::UnknownFormat => ErrorKind::Unsupported,
            Self::SeveralFramesInPng | Self::GifTooFast | Self::OddMp4(_) | Self::TooManyGenerations => {
                ErrorKind::InvalidInput
            }
            Self::TooManyPixels { .. } => ErrorKind::TooLarge,
            Self::NoAdapter => ErrorKind::Gpu,
            Self::NoFfmpeg(_) | Self::Ffmpeg(_) | Self::Io(_) | Self::Png(_) | Self::Gif(_) => ErrorKind::Io,
            Self::File(error) => error.kind(),
            Self::Gpu(error) => error.kind(),
            Self::Simulation(error) => error.kind(),
        }
    }
}
