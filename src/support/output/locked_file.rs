//! A file that one process alone replaces from time to time.
//!
//! Each save is a new file that takes the old one's place, so a lock on the file itself would be lost with it. The lock
//! is therefore on an empty file beside it. That file is never removed, since a process that had just opened it could
//! then lock a file that the next process does not see.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::{OutputError, OutputFile};

pub struct LockedFile {
    /// The file's path with its links followed, so that every name of a file leads to one lock.
    path: PathBuf,
    /// The system releases the lock when the process ends, however that happens.
    _lock: File,
}

impl LockedFile {
    /// Locks the file at `name`, which need not exist yet. `role` is what errors call the file.
    pub fn lock(name: &Path, role: &'static str) -> Result<Self, OutputError> {
        // A pipe is refused before it is opened, since opening it would wait for its reader.
        if fs::metadata(name).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return Err(OutputError::NotAFile(role));
        }
        let path = OutputFile::create(name)?.replaced_path().ok_or(OutputError::NotAFile(role))?.to_owned();
        let lock_path = path.with_added_extension("lock");
        let cannot_lock = |error| OutputError::CannotLock(lock_path.clone(), error);
        let lock = File::options().write(true).create(true).truncate(false).open(&lock_path).map_err(cannot_lock)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(OutputError::InUse(role)),
            Err(TryLockError::Error(error)) => Err(cannot_lock(error)),
        }
    }

    /// Like `lock`, but it returns `None` for a pipe or a device, and on a network file system that has no locks.
    pub fn lock_if_possible(name: &Path, role: &'static str) -> Result<Option<Self>, OutputError> {
        match Self::lock(name, role) {
            Ok(file) => Ok(Some(file)),
            Err(OutputError::NotAFile(_)) => Ok(None),
            Err(OutputError::CannotLock(_, cause)) if cause.kind() == io::ErrorKind::Unsupported => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the file that takes this one's place when it is finished.
    pub fn replacement(&self) -> Result<OutputFile, OutputError> {
        OutputFile::with_temp_path(&self.path, self.path.with_added_extension("part"))
    }
}
