//! An output file that is replaced only once the new one is whole.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, IntoInnerError, Write};
use std::path::{Path, PathBuf, is_separator};

use super::WriteError;
use super::draft::{Draft, folder_of};

/// Where a result goes. Dropped without `finish`, it leaves the old file as it was.
pub struct OutputFile(Target);

enum Target {
    /// Standard output, a pipe or a device, which cannot be replaced.
    InPlace(BufWriter<Box<dyn Write + Send>>),
    Replaced(Replacement),
}

struct Replacement {
    /// With its links followed.
    path: PathBuf,
    /// Those of the old file.
    permissions: Option<Permissions>,
    /// The draft's name, if it has a fixed one.
    draft_path: Option<PathBuf>,
    /// Made at the first write, so that the folder holds nothing new until there is a result.
    draft: Option<BufWriter<Draft>>,
}

impl OutputFile {
    /// Checks that `path` can be written, and changes nothing yet. `-` is standard output.
    pub fn create(path: &Path) -> Result<Self, WriteError> {
        Self::open(path, None)
    }

    /// Like `create`, with the draft at a fixed path beside the file, so that writers that are killed
    /// leave one draft at most. The caller makes sure that no other writer is at work.
    pub fn with_draft(path: &Path, draft_path: PathBuf) -> Result<Self, WriteError> {
        Self::open(path, Some(draft_path))
    }

    fn open(path: &Path, draft_path: Option<PathBuf>) -> Result<Self, WriteError> {
        let in_place = |out: Box<dyn Write + Send>| Self(Target::InPlace(BufWriter::new(out)));
        if ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name)) {
            return Ok(in_place(Box::new(io::stdout())));
        }
        let old = match fs::metadata(path) {
            Ok(old) => Some(old),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
            Err(error) => return Err(error.into()),
        };
        let is_named_as_folder = path.file_name().is_none() || path.to_string_lossy().ends_with(is_separator);
        if is_named_as_folder || old.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(WriteError::Folder);
        }
        let Some(path) = final_name(path).filter(|_| old.as_ref().is_none_or(fs::Metadata::is_file)) else {
            return Ok(in_place(Box::new(File::options().append(true).open(path)?)));
        };
        let permissions = old.map(|old| old.permissions());
        // A rename would go through whatever the old file allows, so ask it first.
        if let Some(permissions) = &permissions {
            match File::options().write(true).open(&path) {
                Ok(_) if !permissions.readonly() => {}
                Err(error) if error.kind() != ErrorKind::PermissionDenied => return Err(error.into()),
                _ => return Err(WriteError::ReadOnly),
            }
        }
        let replacement = Replacement { path, permissions, draft_path, draft: None };
        let folder = replacement.folder();
        if !folder.is_dir() {
            return Err(WriteError::MissingFolder(folder.into()));
        }
        replacement.new_draft().map_err(|error| WriteError::UnwritableFolder(folder.into(), error))?;
        Ok(Self(Target::Replaced(replacement)))
    }

    /// The file that will be replaced, with its links followed. A pipe or a device has none.
    pub fn replaced_path(&self) -> Option<&Path> {
        match &self.0 {
            Target::InPlace(_) => None,
            Target::Replaced(replacement) => Some(&replacement.path),
        }
    }

    /// Gets everything onto the disk, and puts the new file in the old one's place.
    pub fn finish(self) -> Result<(), WriteError> {
        match self.0 {
            Target::InPlace(mut out) => out.flush()?,
            Target::Replaced(mut replacement) => {
                replacement
                    .take_draft()?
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
            Target::InPlace(out) => out.write(bytes),
            Target::Replaced(replacement) => {
                let draft = replacement.take_draft()?;
                replacement.draft.insert(draft).write(bytes)
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Target::InPlace(out) => out.flush(),
            Target::Replaced(replacement) => replacement.draft.as_mut().map_or(Ok(()), Write::flush),
        }
    }
}

impl Replacement {
    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    fn take_draft(&mut self) -> io::Result<BufWriter<Draft>> {
        self.draft.take().map_or_else(|| self.new_draft().map(BufWriter::new), Ok)
    }

    fn new_draft(&self) -> io::Result<Draft> {
        let draft = self.draft_path.as_deref().map_or_else(|| Draft::new(&self.path), Draft::at)?;
        if let Some(permissions) = &self.permissions {
            draft.file.set_permissions(permissions.clone())?;
        }
        Ok(draft)
    }
}

/// The one name of the file that writing to `path` would replace or make.
pub fn final_path(path: &Path) -> PathBuf {
    let path = final_name(path).unwrap_or_else(|| path.to_owned());
    folder_of(&path).canonicalize().map(|folder| folder.join(path.file_name().unwrap_or_default())).unwrap_or(path)
}

/// Follows links, even to a file that is not there yet. Gives `None` for the name of an open
/// descriptor, whose holder would never see a replacement.
fn final_name(path: &Path) -> Option<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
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
