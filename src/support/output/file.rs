//! An output file that is replaced only once the new one is complete.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, IntoInnerError, Write};
use std::path::{Path, PathBuf, is_separator};

use super::OutputError;
use super::temp_file::{TempFile, folder_of};

/// Where a result goes. Dropped without `finish`, it leaves the old file as it was.
pub struct OutputFile(OutputTarget);

enum OutputTarget {
    /// Standard output, a pipe or a device, which cannot be replaced.
    InPlace(BufWriter<Box<dyn Write + Send>>),
    Replaced(Replacement),
}

struct Replacement {
    /// The path after following symbolic links.
    path: PathBuf,
    /// The old file's permissions, which the new one inherits.
    permissions: Option<Permissions>,
    /// The temporary file's path, if the caller chose one.
    temp_path: Option<PathBuf>,
    /// Made at the first write, so that the folder holds nothing new until there is a result.
    temp_file: Option<BufWriter<TempFile>>,
}

impl OutputFile {
    /// Checks that `path` can be written, and changes nothing yet. `-` is standard output.
    pub fn create(path: &Path) -> Result<Self, OutputError> {
        Self::open(path, None)
    }

    /// Like `create`, with the temporary file at a fixed path, so that killed processes leave at most one behind. The
    /// caller makes sure that no other process writes the same file.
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
        let Some(path) = final_name(path).filter(|_| old.as_ref().is_none_or(fs::Metadata::is_file)) else {
            return Ok(in_place(Box::new(File::options().append(true).open(path)?)));
        };
        let permissions = old.map(|old| old.permissions());
        // A rename ignores the old file's permissions, so check that it may be written.
        if let Some(permissions) = &permissions {
            match File::options().write(true).open(&path) {
                Ok(_) if !permissions.readonly() => {}
                Err(error) if error.kind() != ErrorKind::PermissionDenied => return Err(error.into()),
                _ => return Err(OutputError::ReadOnly),
            }
        }
        let replacement = Replacement { path, permissions, temp_path, temp_file: None };
        let folder = replacement.folder();
        if !folder.is_dir() {
            return Err(OutputError::MissingFolder(folder.into()));
        }
        replacement.new_temp_file().map_err(|error| OutputError::UnwritableFolder(folder.into(), error))?;
        Ok(Self(OutputTarget::Replaced(replacement)))
    }

    /// The file that will be replaced, after following links. Returns `None` for a pipe or a device.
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
                replacement
                    .take_temp_file()?
                    .into_inner()
                    .map_err(IntoInnerError::into_error)?
                    .replace(&replacement.path)?;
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
            OutputTarget::Replaced(replacement) => replacement.temp_file.as_mut().map_or(Ok(()), Write::flush),
        }
    }
}

impl Replacement {
    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    fn take_temp_file(&mut self) -> io::Result<BufWriter<TempFile>> {
        self.temp_file.take().map_or_else(|| self.new_temp_file().map(BufWriter::new), Ok)
    }

    fn new_temp_file(&self) -> io::Result<TempFile> {
        let temp_file = self.temp_path.as_deref().map_or_else(|| TempFile::new(&self.path), TempFile::at)?;
        if let Some(permissions) = &self.permissions {
            temp_file.file.set_permissions(permissions.clone())?;
        }
        Ok(temp_file)
    }
}

/// The canonical path of the file that writing to `path` would replace or create.
pub fn final_path(path: &Path) -> PathBuf {
    let path = final_name(path).unwrap_or_else(|| path.to_owned());
    folder_of(&path).canonicalize().map(|folder| folder.join(path.file_name().unwrap_or_default())).unwrap_or(path)
}

/// Follows links, even to a file that does not exist yet. Returns `None` for an open file descriptor such as /dev/fd/3,
/// because the process that holds it would never see a replacement.
fn final_name(path: &Path) -> Option<PathBuf> {
    /// As many as Linux follows.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let is_descriptor =
            |folder: PathBuf| folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd"));
        if folder_of(&path).canonicalize().is_ok_and(is_descriptor) {
            return None;
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    Some(path)
}

/// Whether an `OutputFile` of this name writes to standard output.
pub fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}
