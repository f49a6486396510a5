//! The library's one error type.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;

use crate::census::UnsupportedRule;
use crate::engine::{EngineError, TooLarge};
use crate::gpu::GpuError;
use crate::life::RuleError;
use crate::pattern::{ReadError, WriteError};
use crate::support::wording::{causes, with_causes};
use crate::world::editing::EditError;
use crate::world::simulation::SimulationError;
use crate::world::{FindError, WorldError};

/// What went wrong. It displays as one sentence for the user, with all its causes.
///
/// Its [`source`](std::error::Error::source) is the original cause, such as a [`std::io::Error`], unless that is all there is
/// to it.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

// Nothing in an error changes once it is made.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A size, density, rule, place or state is not valid, or two of them do not go together.
    InvalidInput,
    /// There is no such file, preset or folder.
    NotFound,
    /// The text or the file is not a pattern, or is damaged.
    InvalidPattern,
    /// ashfield does not run that rule, or cannot do that under it, or does not write that format.
    Unsupported,
    /// It needs more memory than there is, or passes a limit. A world that outgrew its room is still whole.
    TooLarge,
    /// The system refused to read or to write a file, or to start a thread.
    Io,
    /// There is no GPU, or it has failed. [`Engine::Cpu`](super::Engine::Cpu) needs none.
    Gpu,
    /// A progress callback asked to stop. The world is whole, and can be used again.
    Cancelled,
}

impl Error {
    /// What sort of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, cause: message.clone().into(), message }
    }

    /// The outermost cause that has a kind decides it.
    pub(super) fn of(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        let kind = causes(&error).find_map(kind_of).unwrap_or(ErrorKind::InvalidInput);
        Self { kind, message: with_causes(&error), cause: Box::new(error) }
    }

    pub(super) fn about(self, path: &Path) -> Self {
        Self { message: format!("{}: {}", path.display(), self.message), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        causes(&*self.cause).last().filter(|cause| cause.to_string() != self.message)
    }
}

/// Returns `None` for an error that only wraps another, and for most invalid input.
fn kind_of(error: &(dyn std::error::Error + 'static)) -> Option<ErrorKind> {
    if let Some(error) = error.downcast_ref() {
        return Some(kind_of_read(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(kind_of_write(error));
    }
    if let Some(error) = error.downcast_ref() {
        return Some(if matches!(error, &crate::support::output::OutputError::MissingFolder(_)) {
            ErrorKind::NotFound
        } else {
            ErrorKind::Io
        });
    }
    let is_too_large = error.is::<TooLarge>()
        || matches!(error.downcast_ref(), Some(GpuError::OutOfMemory))
        || matches!(error.downcast_ref(), Some(EngineError::OutOfMemory(_)))
        || matches!(error.downcast_ref(), Some(WorldError::TooLarge { .. }))
        || matches!(error.downcast_ref(), Some(EditError::TooLargeToHold { .. }))
        || matches!(error.downcast_ref(), Some(SimulationError::NoRoom { .. } | SimulationError::TooLargeToSearch));
    let is_unsupported = error.is::<UnsupportedRule>()
        || matches!(error.downcast_ref(), Some(WorldError::BoundedHashLife(_)))
        || matches!(error.downcast_ref(), Some(SimulationError::HashLifeRule(_)))
        || matches!(error.downcast_ref(), Some(RuleError::Unsupported { .. }));
    let kinds = [
        (is_too_large, ErrorKind::TooLarge),
        (is_unsupported, ErrorKind::Unsupported),
        (error.is::<GpuError>(), ErrorKind::Gpu),
        (matches!(error.downcast_ref(), Some(EngineError::Threads(_))), ErrorKind::Io),
        (matches!(error.downcast_ref(), Some(FindError::Missing)), ErrorKind::NotFound),
        (matches!(error.downcast_ref(), Some(SimulationError::Cancelled)), ErrorKind::Cancelled),
    ];
    kinds.into_iter().find_map(|(applies, kind)| applies.then_some(kind))
}

fn kind_of_read(error: &ReadError) -> ErrorKind {
    use ReadError::*;
    match error {
        Missing => ErrorKind::NotFound,
        Folder | Io(_) | Spool(_) | Changed => ErrorKind::Io,
        Game(_) | Rule { cause: RuleError::Unsupported { .. } | RuleError::Unknown { .. }, .. } => {
            ErrorKind::Unsupported
        }
        TooLarge { .. }
        | HugeClaim { .. }
        | NoGrid { .. }
        | Tree(_)
        | TooManyCells(_)
        | TooFar
        | Memory(_)
        | RowMemory(_) => ErrorKind::TooLarge,
        _ => ErrorKind::InvalidPattern,
    }
}

fn kind_of_write(error: &WriteError) -> ErrorKind {
    use WriteError::*;
    match error {
        Extension(_) | TooManyStates(..) => ErrorKind::Unsupported,
        TooLarge { .. } | NotesTooLong(_) => ErrorKind::TooLarge,

        Io(_) => ErrorKind::Io,
    }
}
