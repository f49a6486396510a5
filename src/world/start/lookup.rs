//! Finds the pattern that a user names.

use std::io::ErrorKind;
use std::path::Path;

use crate::census::names;
use crate::pattern::{self, Limits, Notes, Pattern, Preset, ReadError, RuleFinder};

#[derive(Debug, thiserror::Error)]
pub enum FindError {
    #[error("there is no such file, and no preset or object of that name")]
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
        _ => Preset::named(name).is_some() || pattern::is_apgcode(name) || names::find(name).is_some(),
    }
}

/// Reads the pattern that `source` names, which is a file, `-` for standard input, a preset, an apgcode or an object's
/// name. Where several of those have the same name, the first one wins.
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
        if let Some((code, name)) = names::find(name) {
            return Ok(named_object(code, name)?);
        }
    }
    if metadata.is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Err(FindError::Missing);
    }
    Ok(Pattern::from_file(source, reader_limits(), rules)?)
}

/// Returns the pattern of an object that has a name.
pub fn named_object(code: &str, name: &str) -> Result<Pattern, ReadError> {
    let mut pattern = Pattern::from_text(names::pattern_text(code, name), reader_limits())?;
    pattern.header.notes = Notes { name: Some(name.into()), author: None, comments: vec![code.into()] };
    Ok(pattern)
}
