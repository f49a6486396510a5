//! The file that keeps a search's results from one run to the next.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{ResultsError, ResultsFile, SearchError, SearchResults};
use crate::support::output::{LockedFile, OutputError};

/// A results file that this process has locked.
pub struct ResultsStore {
    /// The path as the user gave it, for errors.
    name: PathBuf,
    file: LockedFile,
}

impl ResultsStore {
    pub fn open(name: &Path) -> Result<Self, SearchError> {
        let file = LockedFile::lock(name, "results file").map_err(|error| in_file(name, error.into()))?;
        Ok(Self { name: name.into(), file })
    }

    /// Reads the saved results. There are none if the file is missing or empty.
    pub fn load(&self) -> Result<Option<SearchResults>, SearchError> {
        match std::fs::metadata(self.file.path()) {
            Ok(found) if found.len() == 0 => Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            _ => Ok(Some(read_results(&self.name)?)),
        }
    }

    pub fn save(&self, results: &SearchResults) -> Result<(), SearchError> {
        self.write(results).map_err(|error| self.error(error.into()))
    }

    /// Says that this file is at fault.
    pub fn error(&self, error: ResultsError) -> SearchError {
        in_file(&self.name, error)
    }

    fn write(&self, results: &SearchResults) -> Result<(), OutputError> {
        let text = serde_json::to_string_pretty(&ResultsFile::of(results)).map_err(std::io::Error::from)?;
        let mut file = self.file.replacement()?;
        writeln!(file, "{text}")?;
        file.finish()
    }
}

pub fn read_results(path: &Path) -> Result<SearchResults, SearchError> {
    let file = File::open(path).map_err(|error| in_file(path, ResultsError::Unreadable(error)))?;
    ResultsFile::read(file).map_err(|error| in_file(path, error))
}

fn in_file(path: &Path, error: ResultsError) -> SearchError {
    SearchError::File(path.into(), error)
}
