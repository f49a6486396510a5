//! The measurements of `ashfield bench`. They return plain results and print nothing; `cli::bench` words them.
//!
//! They drive the library's public types, so that they time what a user of the library gets. They go beneath those only
//! for what has no public form, such as a GPU's queue times and kernel configurations. The fields of the results that
//! derive `Serialize` are the JSON that the command prints.

pub mod checks;
pub mod durations;
pub mod failure;
pub mod frames;
pub mod listener;
pub mod patterns;
pub mod rate;
pub mod report;
pub mod search;
pub mod skipping;
mod soup_world;
pub mod stepping;
pub mod tuning;

/// The error for a benchmark that has no grid to run on.
const NOTHING_FITS: &str = "none of the usual grids fits the memory budget; give a smaller --size";

/// Serialises a field as the text that it displays.
fn as_text<S: serde::Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}
