//! A temporary file that is written beside its target, and replaces the target once it is complete.
//!
//! On Linux it has no name until then, so a process that is killed leaves nothing behind. Elsewhere it has a hidden
//! name, and the next writer of the same target removes any that was left.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{Builder, TempPath};

pub(super) struct TempFile {
    pub(super) file: File,
    /// The file's path, or `None` if it has no name yet. Dropping the path removes the file.
    name: Option<TempPath>,
}

impl TempFile {
    /// Creates a temporary file in the folder of `target`, because a rename cannot cross file systems.
    pub(super) fn new(target: &Path) -> io::Result<Self> {
        if let Ok(file) = unnamed::create(folder_of(target)) {
            return Ok(Self { file, name: None });
        }
        Self::with_hidden_name(target)
    }

    /// Creates a hidden file beside `target`, after removing any that earlier writers of the same target left behind.
    pub(super) fn with_hidden_name(target: &Path) -> io::Result<Self> {
        let prefix = hidden_prefix(target);
        if let Ok(entries) = fs::read_dir(folder_of(target)) {
            for entry in entries.flatten() {
                if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
                    // A file that cannot be removed is either in use or harmless.
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
        Self::named(Builder::new().prefix(&prefix), folder_of(target))
    }

    /// Creates a temporary file at exactly `path`, after removing any file that is there. The caller must make sure
    /// that no other writer uses `path`.
    pub(super) fn at(path: &Path) -> io::Result<Self> {
        if path.symlink_metadata().is_ok() {
            fs::remove_file(path)?;
        }
        Self::named(Builder::new().prefix(path.file_name().unwrap_or_default()).rand_bytes(0), folder_of(path))
    }

    fn named(builder: &Builder<'_, '_>, folder: &Path) -> io::Result<Self> {
        // `create_new` applies the umask. A file that `tempfile` opened would be private to its owner.
        let (file, name) = builder.make_in(folder, |path| File::create_new(path))?.into_parts();
        Ok(Self { file, name: Some(name) })
    }

    /// Syncs the file to the disk, and renames it to `target`.
    pub(super) fn replace(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        let name = match self.name {
            Some(name) => name,
            None => {
                // A link cannot replace an existing file, so an unnamed file first gets a hidden name to rename.
                let link = |path: &Path| unnamed::link(&self.file, path);
                Builder::new().prefix(&hidden_prefix(target)).make_in(folder_of(target), link)?.into_temp_path()
            }
        };
        drop(self.file);
        Ok(name.persist(target)?)
    }
}

impl io::Write for TempFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Returns the folder that holds `path`, which is `.` for a bare file name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns the start of the names of the temporary files for `target`. It uses a checksum of the target's name, since
/// the name itself may already have the maximum length.
fn hidden_prefix(target: &Path) -> String {
    format!(".ashfield-{:08x}-", crc32fast::hash(target.file_name().unwrap_or_default().as_encoded_bytes()))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    fn path_of(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }

    /// Creates a file without a name in `folder`. Fails if the file system has no `O_TMPFILE`, or if /proc, which
    /// `link` needs, is not mounted.
    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666))?);
        std::fs::metadata(path_of(&file))?;
        Ok(file)
    }

    /// Gives the name `path` to a file that `create` made.
    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, path_of(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_temp_file_removes_the_one_that_a_killed_writer_left_for_the_same_target() {
        let folder = tempfile::tempdir().unwrap();
        let [own, other] = ["own.csv", "other.csv"].map(|name| folder.path().join(name));
        for target in [&own, &other] {
            TempFile::with_hidden_name(target).unwrap().name.unwrap().keep().unwrap();
        }
        TempFile::with_hidden_name(&own).unwrap().replace(&own).unwrap();
        let names = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let hidden: Vec<String> = names.filter(|name| name != "own.csv").collect();
        assert!(own.exists() && hidden.len() == 1 && hidden[0].starts_with(&hidden_prefix(&other)), "{hidden:?}");
    }
}
