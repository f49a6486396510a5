//! Runs many soups, and adds up what becomes of them.
//!
//! A `sweep` settles soups of any size and keeps a row for each. A `search` runs Catagolue's small soups by the
//! million, and keeps only the totals. Both spread their soups over `workers`.

pub mod search;
pub mod sweep;
mod workers;
