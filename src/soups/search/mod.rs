//! Runs Catagolue's soups by the million, and counts what they leave.
//!
//! The *exact path* is the census, and defines the answer. Two *fast paths*, in `gpu/` and `cpu/`, give the same answer
//! for nearly every soup, and give up on the others. A soup that the GPU gives up on goes to the CPU's fast path, and
//! from there to the exact one.

mod clusters;
mod cpu;
mod error;
mod exact;
mod file;
mod gpu;
mod kinds;
mod lifespans;
mod limits;
mod linear;
mod plan;
mod pool;
mod queue;
mod results;
mod rule_trial;
mod run;
mod tally;
#[cfg(test)]
mod tests;
mod worker;

pub use error::SearchError;
pub use exact::count_exactly;
pub use file::ResultsFile;
pub use plan::{SearchLimits, SoupSeries, fresh_root};
pub use pool::SearchPool;
pub use results::SearchResults;
pub use rule_trial::check_rule;
pub use run::{RunRecord, run};
