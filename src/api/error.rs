//! The library's one error type.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::support::wording::{causes, with_causes};

/// What went wrong. It displays as one sentence for the user, with all its causes.
///
/// Its [`source`](std::error::Error::source) is the original cause, such as a [`std::io::Error`], unless the message
/// says no more than that cause does.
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
    /// The text or the file is not a pattern, a sweep's table or a results file, or it is damaged.
    InvalidPattern,
    /// ashfield does not run that rule, or cannot do that under it, or does not write that format.
    Unsupported,
    /// The work needs more memory than there is, or passes a limit. A world that outgrew its memory is still whole.
    TooLarge,
    /// The system refused to read or to write a file, or to start a thread or a program.
    Io,
    /// There is no GPU, or it has failed. [`Engine::Cpu`](super::Engine::Cpu) needs none.
    Gpu,
    /// A progress callback asked to stop. The world, sweep or search is whole, and can be used again.
    Cancelled,
}

/// A private error that knows its public kind. The implementations are in `error_kinds`.
pub trait HasKind: std::error::Error + Send + Sync + 'static {
    fn kind(&self) -> ErrorKind;
}

impl Error {
    /// Returns what sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, cause: message.clone().into(), message }
    }

    /// Puts the name of the file that the error is about before its message.
    pub(super) fn about(self, name: impl fmt::Display) -> Self {
        Self { message: format!("{name}: {}", self.message), ..self }
    }

    /// Returns the private error that this one wraps, from which the command line works out its advice.
    #[cfg(feature = "app")]
    pub(crate) fn private_cause(&self) -> &(dyn std::error::Error + 'static) {
        &*self.cause
    }

    /// Whether the run merely stopped early, for want of time or memory, so that its world can still be read and saved.
    #[cfg(feature = "app")]
    pub(crate) fn leaves_world_whole(&self) -> bool {
        self.cause.downcast_ref().is_some_and(crate::world::SimulationError::leaves_world_whole)
    }
}

#[doc(hidden)]
impl<E: HasKind> From<E> for Error {
    fn from(error: E) -> Self {
        Self { kind: error.kind(), message: with_causes(&error), cause: Box::new(error) }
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

/// Combines the outcome of some work with that of saving its results. A failure to save counts for more than a
/// cancellation, since the caller would otherwise believe that the results are safe.
pub(super) fn first_failure(work: Result<(), Error>, saving: Result<(), Error>) -> Result<(), Error> {
    match work {
        Err(error) if error.kind() != ErrorKind::Cancelled => Err(error),
        _ => saving.and(work),
    }
}
