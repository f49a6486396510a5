//! The reasons why an output file cannot be written.

use std::io;
use std::path::PathBuf;

/// An output file could not be created or finished. The messages leave out its name, which the caller adds.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("it is a folder; name a file inside it")]
    Folder,
    #[error("the folder {} does not exist; create it or choose another", .0.display())]
    MissingFolder(PathBuf),
    #[error("no file can be created in the folder {} ({}); choose another", .0.display(), .1.kind())]
    UnwritableFolder(PathBuf, #[source] io::Error),
    #[error("the file is read-only; make it writable or choose another name")]
    ReadOnly,
    #[error("a {0} cannot go to a pipe or a device; name a file")]
    NotAFile(&'static str),
    #[error("another run is using this {0}; stop it, or choose another")]
    InUse(&'static str),
    #[error("{} cannot be locked; choose another folder", .0.display())]
    CannotLock(PathBuf, #[source] io::Error),
    #[error("writing failed ({})", .0.kind())]
    Io(#[from] io::Error),
}
