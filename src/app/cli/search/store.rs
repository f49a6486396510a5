//! The file that `--out` names.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::app::cli::locked_file::LockedFile;
use crate::soups::search::{ResultsFile, SearchResults};

pub struct ResultsStore {
    name: PathBuf,
    file: LockedFile,
}

impl ResultsStore {
    pub fn open(name: &Path) -> anyhow::Result<Self> {
        let file = LockedFile::lock(name, "results file").with_context(|| name.display().to_string())?;
        Ok(Self { name: name.into(), file })
    }

    pub fn name(&self) -> String {
        self.name.display().to_string()
    }

    /// There are none if the file is missing or empty.
    pub fn load(&self) -> anyhow::Result<Option<SearchResults>> {
        match std::fs::metadata(self.file.path()) {
            Ok(found) if found.len() == 0 => Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            _ => read(self.file.path()).map(Some).with_context(|| self.name()),
        }
    }

    pub fn save(&self, results: &SearchResults) -> anyhow::Result<()> {
        let write = || {
            let mut file = self.file.replacement()?;
            writeln!(file, "{}", serde_json::to_string_pretty(&ResultsFile::of(results))?)?;
            anyhow::Ok(file.finish()?)
        };
        write().with_context(|| self.name())
    }
}

pub fn read(path: &Path) -> anyhow::Result<SearchResults> {
    Ok(ResultsFile::read(File::open(path)?)?)
}
