//! Settles many soups, and keeps a row for each, in memory or in a CSV file.

mod error;
#[cfg(feature = "app")]
mod findings;
mod plan;
mod pool;
mod row;
mod table;
mod table_reader;

pub use error::{SweepError, TableError};

#[cfg(feature = "app")]
pub use findings::{Findings, FoundKind, Group, Mean, Spread};
pub use plan::SweepPlan;
pub use pool::{SweepCounts, WorkerPool};
#[cfg(feature = "app")]
pub use row::Job;
pub use row::SoupRow;
pub use table::SweepTable;
