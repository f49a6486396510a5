//! Runs many soups, or one soup in many parts, and adds up what becomes of them.
//!
//! A `sweep` settles soups of any size and keeps a row for each. A `search` runs Catagolue's small soups by the
//! million, and keeps only the totals. `tiles` runs one soup that is too large for memory. All spread their work over
//! `workers`. The last two keep a `results_file`, and announce objects by their `rarity`. A `batch` steps
//! boards that the caller brings in an array.

pub mod batch;
pub mod rarity;
pub mod results_file;
pub mod search;
pub mod sweep;
pub mod tiles;
mod workers;
