//! `bench --tune`: the GPU's fastest kernel configuration for each grid.

use std::fmt;
use std::time::Duration;

use super::BenchFlags;
use super::bars::Bars;
use crate::api::Device;
use crate::app::bench::tuning::{self, TunedGrid, TuningResults};
use crate::app::cli::console::{Status, print_results};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::Table;
use crate::life::Size;
use crate::support::wording::abbreviated;

#[derive(serde::Serialize)]
struct TuningOutput {
    version: &'static str,
    #[serde(flatten)]
    results: TuningResults,
}

pub fn run(flags: &BenchFlags, gpu: &Device, time_per_grid: Duration) -> anyhow::Result<Status> {
    let results = tuning::tune(gpu, &flags.grids(gpu), time_per_grid, &mut Bars::new("tuning"))?;
    print_results(&TuningOutput { version: env!("CARGO_PKG_VERSION"), results }, flags.json)
}

impl fmt::Display for TuningOutput {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |grid: &TunedGrid| {
            [
                Size::of(grid.width, grid.height).to_string(),
                abbreviated(grid.default_cell_updates_per_second),
                abbreviated(grid.cell_updates_per_second),
                format!("{:.2}x", grid.cell_updates_per_second / grid.default_cell_updates_per_second),
                grid.configs_tried.to_string(),
                grid.config.to_string(),
            ]
        };
        let table = Table {
            caption: format!(
                "Cell updates a second on {}, with the default kernel and the best one found.",
                self.results.adapter
            ),
            headings: [
                ("size", Left),
                ("default", Right),
                ("best", Right),
                ("gain", Right),
                ("tried", Right),
                ("best shape", Left),
            ],
            rows: self.results.grids.iter().map(row).collect(),
        };
        write!(out, "{table}\n\nThe shapes are kept in {}; remove it for the defaults.", self.results.saved_in)
    }
}
