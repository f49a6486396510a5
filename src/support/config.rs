//! Small JSON files in the user's configuration folder.

#[cfg(feature = "app")]
use std::io::Write;
use std::path::{Path, PathBuf};

#[cfg(feature = "app")]
use crate::support::output::{OutputError, OutputFile};

/// Returns the path of the configuration file `name`, or `None` if the user has no configuration folder.
pub fn path(name: &str) -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("ashfield").join(name))
}

/// Reads a value from a JSON file. Returns the default value if the file is missing or damaged.
pub fn load<T: Default + serde::de::DeserializeOwned>(path: &Path) -> T {
    let Ok(text) = std::fs::read(path) else { return T::default() };
    serde_json::from_slice(&text).unwrap_or_default()
}

/// Writes `value` to a JSON file, and creates its folder if necessary.
#[cfg(feature = "app")]
pub fn save(path: &Path, value: &impl serde::Serialize) -> Result<(), OutputError> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut file = OutputFile::create(path)?;
    let json = serde_json::to_string_pretty(value).map_err(std::io::Error::from)?;
    writeln!(file, "{json}")?;
    file.finish()
}
