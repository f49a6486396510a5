//! An output file that is replaced only once the new one is complete.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, IntoInnerError, Write};
use std::path::{Path, PathBuf, is_separator};

use super::OutputError;
use super::temp_file::{TempFile, folder_of};

/// A file, pipe or device to which a result is written. If it is dropped without a call to `finish`, an old file at the
/// same path is left as it was.
pub struct OutputFile(OutputTarget);

enum OutputTarget {
    /// Standard output, a pipe or a device, which cannot be replaced.
    InPlace(BufWriter<Box<dyn Write + Send>>),
    /// A regular file, which is written as a temporary file and then renamed.
    Replaced(Replacement),
}

struct Replacement {
    /// The path after following symbolic links.
    path: PathBuf,
    /// The old file's permissions, which the new one inherits.
    permissions: Option<Permissions>,
    /// The temporary file's path, if the caller chose one.
    temp_path: Option<PathBuf>,
    /// The temporary file. It is created at the first write, so that the folder holds nothing new until there is a
    /// result.
    temp_file: Option<BufWriter<TempFile>>,
}

impl OutputFile {
    /// Prepares to write to `path`, and checks that this is possible without changing anything yet. The path `-` means
    /// standard output.
    pub fn create(path: &Path) -> Result<Self, OutputError> {
        Self::open(path, None)
    }

    /// Does the same as `create`, but puts the temporary file at a fixed path, so that killed processes leave at most
    /// one behind. The caller must make sure that no other process writes the same file.
    pub fn with_temp_path(path: &Path, temp_path: PathBuf) -> Result<Self, OutputError> {
        Self::open(path, Some(temp_path))
    }

    fn open(path: &Path, temp_path: Option<PathBuf>) -> Result<Self, OutputError> {
        let in_place = |out: Box<dyn Write + Send>| Self(OutputTarget::InPlace(BufWriter::new(out)));
        if is_stdout(path) {
            return Ok(in_place(Box::new(io::stdout())));
        }
        let old = match fs::metadata(path) {
            Ok(old) => Some(old),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => return Err(error.into()),
        };
        let is_named_as_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(is_separator);
        if is_named_as_folder || old.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(OutputError::Folder);
        }
        let is_regular_or_new = old.as_ref().is_none_or(fs::Metadata::is_file);
        let path = match follow_links(path) {
            Some(target) if is_regular_or_new => target,
            // A pipe, a device or an open file descriptor cannot be replaced.
            _ => {
                let file = File::options().append(true).open(path)?;
                return Ok(in_place(Box::new(file)));
            }
        };
        let permissions = old.map(|old| old.permissions());
        // A rename ignores the old file's permissions, so check that it may be written.
        if let Some(permissions) = &permissions {
            check_writable(&path, permissions)?;
        }
        let replacement = Replacement { path, permissions, temp_path, temp_file: None };
        let folder = replacement.folder();
        if !folder.is_dir() {
            return Err(OutputError::MissingFolder(folder.into()));
        }
        // Creating a temporary file and dropping it again shows whether the folder can be written.
        replacement.new_temp_file().map_err(|error| OutputError::UnwritableFolder(folder.into(), error))?;
        Ok(Self(OutputTarget::Replaced(replacement)))
    }

    /// Returns the path of the file that will be replaced, after following links, or `None` for a pipe or a device.
    pub fn replaced_path(&self) -> Option<&Path> {
        match &self.0 {
            OutputTarget::InPlace(_) => None,
            OutputTarget::Replaced(replacement) => Some(&replacement.path),
        }
    }

    /// Syncs everything to the disk, and replaces the old file with the new one.
    pub fn finish(self) -> Result<(), OutputError> {
        match self.0 {
            OutputTarget::InPlace(mut out) => out.flush()?,
            OutputTarget::Replaced(mut replacement) => {
                let writer = replacement.take_temp_file()?;
                let temp_file = writer.into_inner().map_err(IntoInnerError::into_error)?;
                temp_file.replace(&replacement.path)?;
            }
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            OutputTarget::InPlace(out) => out.write(bytes),
            OutputTarget::Replaced(replacement) => {
                let temp_file = replacement.take_temp_file()?;
                replacement.temp_file.insert(temp_file).write(bytes)
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            OutputTarget::InPlace(out) => out.flush(),
            OutputTarget::Replaced(replacement) => match &mut replacement.temp_file {
                Some(temp_file) => temp_file.flush(),
                None => Ok(()),
            },
        }
    }
}

impl Replacement {
    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// Takes the temporary file out of `self`, or creates it if nothing has been written yet.
    fn take_temp_file(&mut self) -> io::Result<BufWriter<TempFile>> {
        match self.temp_file.take() {
            Some(temp_file) => Ok(temp_file),
            None => Ok(BufWriter::new(self.new_temp_file()?)),
        }
    }

    fn new_temp_file(&self) -> io::Result<TempFile> {
        let temp_file = match &self.temp_path {
            Some(temp_path) => TempFile::at(temp_path)?,
            None => TempFile::new(&self.path)?,
        };
        if let Some(permissions) = &self.permissions {
            temp_file.file.set_permissions(permissions.clone())?;
        }
        Ok(temp_file)
    }
}

/// Fails if the existing file at `path` is marked read-only, or if this process cannot open it for writing.
fn check_writable(path: &Path, permissions: &Permissions) -> Result<(), OutputError> {
    match File::options().write(true).open(path) {
        Ok(_) if permissions.readonly() => Err(OutputError::ReadOnly),
        Ok(_) => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(OutputError::ReadOnly),
        Err(error) => Err(error.into()),
    }
}

/// Returns the canonical path of the file that writing to `path` would replace or create.
#[cfg(feature = "app")]
pub fn final_path(path: &Path) -> PathBuf {
    let path = follow_links(path).unwrap_or_else(|| path.to_owned());
    match folder_of(&path).canonicalize() {
        Ok(folder) => folder.join(path.file_name().unwrap_or_default()),
        Err(_) => path,
    }
}

/// Follows links, even to a file that does not exist yet. Returns `None` for an open file descriptor such as /dev/fd/3,
/// because the process that holds it would never see a replacement.
fn follow_links(path: &Path) -> Option<PathBuf> {
    /// The maximum number of links that are followed, which is the same as in Linux.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let holds_descriptors =
            |folder: PathBuf| folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd"));
        if folder_of(&path).canonicalize().is_ok_and(holds_descriptors) {
            return None;
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    Some(path)
}

/// Returns whether an `OutputFile` of this name writes to standard output.
pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}
