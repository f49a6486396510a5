//! The file that keeps the fastest kernel configurations that tuning found, for each adapter and driver.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::engine::Tuned;
use crate::gpu::Adapter;
use crate::support::config;
use crate::support::output::OutputError;

type TuningFile = BTreeMap<String, Vec<Tuned>>;

fn key(adapter: &Adapter) -> String {
    format!("{}, {}, {}", adapter.info.name, adapter.info.backend, adapter.driver())
}

/// Returns `None` if the user has no configuration folder.
pub fn path() -> Option<PathBuf> {
    config::path("tuning.json")
}

/// A missing or damaged file gives an empty list.
pub fn load(adapter: &Adapter) -> Vec<Tuned> {
    path().and_then(|path| config::load::<TuningFile>(&path).remove(&key(adapter))).unwrap_or_default()
}

/// Keeps what the file holds for other sizes and other adapters.
pub fn save(path: &Path, adapter: &Adapter, found: &[Tuned]) -> Result<(), OutputError> {
    let mut record: TuningFile = config::load(path);
    let known = record.entry(key(adapter)).or_default();
    known.retain(|old| found.iter().all(|new| new.cells != old.cells));
    known.extend(found);
    config::save(path, &record)
}
