//! The file that keeps the fastest kernel configurations that tuning found, for each adapter and driver.

use std::collections::BTreeMap;
#[cfg(feature = "app")]
use std::path::Path;
use std::path::PathBuf;

use crate::engine::Tuned;
use crate::gpu::Adapter;
use crate::support::config;
#[cfg(feature = "app")]
use crate::support::output::OutputError;

/// The tuned configurations of each adapter, keyed by `adapter_key`.
type TuningFile = BTreeMap<String, Vec<Tuned>>;

fn adapter_key(adapter: &Adapter) -> String {
    format!("{}, {}, {}", adapter.info.name, adapter.info.backend, adapter.driver())
}

/// Returns the path of the file, or `None` if the user has no configuration folder.
pub fn path() -> Option<PathBuf> {
    config::path("tuning.json")
}

/// Returns the configurations that are saved for `adapter`. A missing or damaged file gives an empty list.
pub fn load(adapter: &Adapter) -> Vec<Tuned> {
    let Some(path) = path() else { return Vec::new() };
    let mut file: TuningFile = config::load(&path);
    file.remove(&adapter_key(adapter)).unwrap_or_default()
}

/// Saves `found` for `adapter`. The file keeps its entries for other grid sizes and other adapters.
#[cfg(feature = "app")]
pub fn save(path: &Path, adapter: &Adapter, found: &[Tuned]) -> Result<(), OutputError> {
    let mut file: TuningFile = config::load(path);
    let known = file.entry(adapter_key(adapter)).or_default();
    known.retain(|old| found.iter().all(|new| new.cells != old.cells));
    known.extend(found);
    config::save(path, &file)
}
