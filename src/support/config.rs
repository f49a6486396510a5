//! Small JSON files in the user's configuration folder.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::support::output::{OutputError, OutputFile};

pub fn path(name: &str) -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("ashfield").join(name))
}

/// A missing or damaged file means the defaults.
pub fn load<T: Default + serde::de::DeserializeOwned>(path: &Path) -> T {
    std::fs::read(path).ok().and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default()
}

pub fn save(path: &Path, value: &impl serde::Serialize) -> Result<(), OutputError> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = OutputFile::create(path)?;
    writeln!(file, "{}", serde_json::to_string_pretty(value).map_err(std::io::Error::from)?)?;
    file.finish()
}
