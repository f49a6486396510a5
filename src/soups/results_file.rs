//! The JSON file in which a search or a tiled census keeps its results from one run to the next.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Write};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::support::output::{LockedFile, OutputError};
use crate::support::shard::Shard;

/// Results that can be kept in a file.
pub trait SavedResults: Sized {
    /// Reads and checks the contents of a file.
    fn read(input: impl Read) -> Result<Self, ResultsError>;

    fn to_json(&self) -> serde_json::Result<String>;
}

/// What is wrong with a results file.
#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    #[error("it is damaged, or holds no results of this kind ({0}); restore it, or name another file")]
    Damaged(String),
    #[error("it is in version {0} of the format, which needs a later release of ashfield")]
    Version(u64),
    #[error("its {what} is {found:?}, not {wanted:?}; results add up only if those are the same")]
    OtherSeries { what: &'static str, found: String, wanted: String },
    #[error("its shard {0} shares soups with shard {1}, and they would be counted twice; leave one out")]
    Overlap(Shard, Shard),
    #[error("it holds shard {found}, not {wanted}; go on with a shard that it holds, or name another file")]
    OtherShard { found: String, wanted: Shard },
    #[error("it holds soups that the merged files do not, and they would be lost; merge it too, or name another file")]
    WouldLose,
    #[error("{0}")]
    Unreadable(#[source] std::io::Error),
    #[error("{0}")]
    Output(#[from] OutputError),
}

impl ResultsError {
    pub fn in_file(self, path: &Path) -> ResultsFileError {
        ResultsFileError { path: path.into(), cause: self }
    }
}

/// An error, with the name of the file that is at fault.
#[derive(Debug, thiserror::Error)]
#[error("{}", path.display())]
pub struct ResultsFileError {
    path: PathBuf,
    #[source]
    pub cause: ResultsError,
}

/// A results file that this process has locked.
pub struct ResultsStore<Results> {
    /// The path as the user gave it, for errors.
    name: PathBuf,
    file: LockedFile,
    results: PhantomData<fn() -> Results>,
}

impl<Results: SavedResults> ResultsStore<Results> {
    pub fn open(name: &Path) -> Result<Self, ResultsFileError> {
        let file = LockedFile::lock(name, "results file").map_err(|error| ResultsError::from(error).in_file(name))?;
        Ok(Self { name: name.into(), file, results: PhantomData })
    }

    /// Reads the saved results. There are none if the file is missing or empty.
    pub fn load(&self) -> Result<Option<Results>, ResultsFileError> {
        match std::fs::metadata(self.file.path()) {
            Ok(found) if found.len() == 0 => Ok(None),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            _ => Ok(Some(read_results(&self.name)?)),
        }
    }

    pub fn save(&self, results: &Results) -> Result<(), ResultsFileError> {
        self.write(results).map_err(|error| self.error(error.into()))
    }

    /// Says that this file is at fault.
    pub fn error(&self, error: ResultsError) -> ResultsFileError {
        error.in_file(&self.name)
    }

    fn write(&self, results: &Results) -> Result<(), OutputError> {
        let text = results.to_json().map_err(std::io::Error::from)?;
        let mut file = self.file.replacement()?;
        writeln!(file, "{text}")?;
        file.finish()
    }
}

pub fn read_results<Results: SavedResults>(path: &Path) -> Result<Results, ResultsFileError> {
    let file = File::open(path).map_err(|error| ResultsError::Unreadable(error).in_file(path))?;
    Results::read(file).map_err(|error| error.in_file(path))
}

/// Parses a file whose `format_version` must be `version`. It may start with a byte order mark, which some editors and
/// shells add.
pub fn parse_versioned<Fields: DeserializeOwned>(input: impl Read, version: u64) -> Result<Fields, ResultsError> {
    let text = BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(input));
    let json: serde_json::Value = serde_json::from_reader(text).map_err(damaged)?;
    match json["format_version"].as_u64() {
        Some(found) if found == version => serde_json::from_value(json).map_err(damaged),
        Some(found) if found > version => Err(ResultsError::Version(found)),
        _ => Err(damaged("it has no format_version")),
    }
}

pub fn damaged(cause: impl ToString) -> ResultsError {
    ResultsError::Damaged(cause.to_string())
}

/// Checks that two sets of results agree in the property that is named `what`.
pub fn check_equal(what: &'static str, found: impl ToString, wanted: impl ToString) -> Result<(), ResultsError> {
    let found = found.to_string();
    let wanted = wanted.to_string();
    if found == wanted { Ok(()) } else { Err(ResultsError::OtherSeries { what, found, wanted }) }
}
