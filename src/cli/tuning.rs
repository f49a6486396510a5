//! The file in which `bench --tune` keeps its findings, for each adapter and driver.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;

use crate::engine::Tuned;
use crate::gpu::Adapter;
use crate::pattern::config;

const FILE: &str = "tuning.json";

type Record = BTreeMap<String, Vec<Tuned>>;

fn key(adapter: &Adapter) -> String {
    format!("{}, {}, {}", adapter.info.name, adapter.info.backend, adapter.driver())
}

/// A missing or damaged file has none.
pub fn recall(adapter: &Adapter) -> Vec<Tuned> {
    config::path(FILE).and_then(|path| config::load::<Record>(&path).remove(&key(adapter))).unwrap_or_default()
}

/// Keeps what is known of other sizes and other adapters. Returns the file's path.
pub fn remember(adapter: &Adapter, found: &[Tuned]) -> anyhow::Result<PathBuf> {
    let path = config::path(FILE).context("there is no configuration folder for the results; set HOME")?;
    let mut record: Record = config::load(&path);
    let known = record.entry(key(adapter)).or_default();
    known.retain(|old| found.iter().all(|new| new.cells != old.cells));
    known.extend(found);
    config::save(&path, &record).with_context(|| path.display().to_string())?;
    Ok(path)
}
