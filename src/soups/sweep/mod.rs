//! Settles many soups, and keeps a row of CSV for each.

mod error;
mod findings;
mod plan;
mod pool;
mod row;
mod table;
mod table_reader;

pub use error::{SweepError, TableError};
pub use findings::{Findings, FoundKind, Group, Mean, Spread};
pub use plan::SweepPlan;
pub use pool::{SoupEnding, SweepProgress, WorkerPool};
pub use row::Job;
pub use table::SweepTable;
