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

/// Returns the limits for reading a pattern. A reader may use half of the free memory, which leaves the rest for the
/// grid.
pub fn reader_limits() -> Limits {
    /// Two copies of this many cells take 512 GiB, which is more than any GPU has.
    const CELLS_BEYOND_ANY_GPU: u64 = 1 << 41;
    let budget = crate::support::host_memory::budget();
    let cells_in_host_memory = budget.saturating_mul(8);
    Limits { memory: budget / 2, cells: cells_in_host_memory.max(CELLS_BEYOND_ANY_GPU) }
}

/// Returns whether `find_pattern` would find the same pattern under this name later, in another process. It would
/// not for standard input, a pipe, or a name that was not valid Unicode and has lost its bytes.
#[cfg(feature = "app")]
pub fn is_reusable_pattern_name(name: &str) -> bool {
    let is_descriptor = ["/dev/fd/", "/dev/std", "/proc/"].iter().any(|folder| name.starts_with(folder));
    if name == "-" || is_descriptor {
        return false;
    }
    match std::fs::metadata(name) {
        Ok(metadata) if !metadata.is_dir() => metadata.is_file(),
        _ => Preset::named(name).is_some() || pattern::is_apgcode(name),
    }
}

/// Reads the pattern that `source` names, which is a file, `-` for standard input, a preset's name or an apgcode. An
/// existing file takes priority over a preset or an apgcode of the same name.
pub fn find_pattern(source: &Path, rules: &RuleFinder) -> Result<Pattern, FindError> {
    let name = source.to_str().unwrap_or_default();
    if name == "-" {
        return Ok(Pattern::from_reader(std::io::stdin().lock(), reader_limits(), rules)?);
    }
    let metadata = std::fs::metadata(source);
    let is_file = metadata.as_ref().is_ok_and(|metadata| !metadata.is_dir());
    if !is_file {
        if let Some(preset) = Preset::named(name) {
            return Ok(Pattern::from_preset(preset));
        }
        if pattern::is_apgcode(name) {
            return Ok(Pattern::from_text(name, reader_limits())?);
        }
    }
    if metadata.is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Err(FindError::Missing);
    }
    Ok(Pattern::from_file(source, reader_limits(), rules)?)
}
