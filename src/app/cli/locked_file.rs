//! A file that one process alone replaces from time to time.
//!
//! Each save is a new file that takes the old one's place, so a lock on the file itself would be
//! lost with it. The lock is on an empty file beside it. That file is never removed, since a process that
//! had just opened it could then lock a file that the next one does not see.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};

use super::console::UsageError;
use crate::support::output::{OutputError, OutputFile};

pub struct LockedFile {
    /// With its links followed, so that every name of a file leads to one lock.
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl LockedFile {
    /// `role` is what errors call the file.
    pub fn lock(name: &Path, role: &str) -> anyhow::Result<Self> {
        let not_a_file = || UsageError(format!("a {role} cannot go to a pipe or a device; name a file"));
        // Opening a pipe would wait for its reader.
        if fs::metadata(name).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            bail!(not_a_file());
        }
        let path = OutputFile::create(name)?.replaced_path().ok_or_else(not_a_file)?.to_owned();
        let lock_path = path.with_added_extension("lock");
        let cannot_lock = || format!("{} cannot be locked; choose another folder", lock_path.display());
        let lock =
            File::options().write(true).create(true).truncate(false).open(&lock_path).with_context(cannot_lock)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!("another run is using this {role}; stop it, or choose another"),
            Err(TryLockError::Error(error)) => Err(anyhow!(error).context(cannot_lock())),
        }
    }

    /// Like `lock`, but it returns `None` for a pipe or a device, and on a network file system that has no locks.
    pub fn lock_if_possible(name: &Path, role: &str) -> anyhow::Result<Option<Self>> {
        let lacks_locks = |error: &anyhow::Error| {
            error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::Unsupported)
        };
        match Self::lock(name, role) {
            Err(error) if error.is::<UsageError>() || lacks_locks(&error) => Ok(None),
            locked => locked.map(Some),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that takes its place when it is finished.
    pub fn replacement(&self) -> Result<OutputFile, OutputError> {
        OutputFile::with_temp_path(&self.path, self.path.with_added_extension("part"))
    }
}
