//! Shows a measurement that failed as a row among those that did not.

use crate::app::bench::failure::{Failure, MeasurementKind};
use crate::app::cli::table::Table;

/// Adds a row for each failure of this `kind`. The table's first columns must be the engine and any size, and its last
/// column must hold text, since the error goes there.
pub fn add_failures<const COLUMNS: usize>(table: &mut Table<COLUMNS>, failures: &[Failure], kind: MeasurementKind) {
    for failure in failures.iter().filter(|failure| failure.kind == kind) {
        let mut row = vec![failure.engine.to_string()];
        if let Some(size) = failure.size() {
            row.push(size.to_string());
        }
        row.push("failed".into());
        row.resize(COLUMNS - 1, "-".into());
        row.push(failure.error.clone());
        table.rows.push(row.try_into().expect("the row has one cell for each column"));
    }
}
