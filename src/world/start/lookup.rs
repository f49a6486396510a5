//! Finds the pattern that a user names.

use std::io::ErrorKind;
use std::path::Path;

use crate::pattern::{self, Limits, Pattern, Preset, ReadError, RuleFinder};

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("there is no such file, and no preset of that name")]
    Missing,
    #[error("{0}")]
    Read(#[from] ReadError),
}

/// A reader may hold half of the free memory, which leaves the rest for the grid.
pub fn reader_limits() -> Limits {
    /// Two copies of this many cells take 512 GiB, which is more than any GPU has.
    const BEYOND_ANY_GPU: u64 = 1 << 41;
    let budget = crate::support::host_memory::budget();
    Limits { memory: budget / 2, cells: budget.saturating_mul(8).max(BEYOND_ANY_GPU) }
}

/// Whether `find_pattern` would find the same pattern under this name later, in another process. It would
/// not for standard input, a pipe, or a name that was not valid Unicode and has lost its bytes.
pub fn names_pattern(name: &str) -> bool {
    let is_descriptor = ["/dev/fd/", "/dev/std", "/proc/"].iter().any(|folder| name.starts_with(folder));
    match std::fs::metadata(name) {
        _ if name == "-" || is_descriptor => false,
        Ok(found) if !found.is_dir() => found.is_file(),
        _ => Preset::named(name).is_some() || pattern::is_apgcode(name),
    }
}

/// `source` is a file, `-` for standard input, a preset's name or an apgcode. An existing file wins.
pub fn find_pattern(source: &Path, rules: &RuleFinder) -> Result<Pattern, FindError> {
    let name = source.to_str().unwrap_or_default();
    let found = std::fs::metadata(source);
    let is_file = found.as_ref().is_ok_and(|found| !found.is_dir());
    Ok(match Preset::named(name) {
        _ if name == "-" => Pattern::from_reader(std::io::stdin().lock(), reader_limits(), rules)?,
        Some(preset) if !is_file => Pattern::from_preset(preset),
        _ if !is_file && pattern::is_apgcode(name) => Pattern::from_text(name, reader_limits())?,
        _ if found.is_err_and(|error| error.kind() == ErrorKind::NotFound) => return Err(FindError::Missing),
        _ => Pattern::from_file(source, reader_limits(), rules)?,
    })
}
