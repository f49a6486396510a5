//! `bench --patterns`: the times of whole runs of patterns on each engine.

use std::fmt;

use super::BenchFlags;
use super::bars::Bars;
use crate::api::Device;
use crate::app::bench::patterns::{self, MAX_RUN_TIME, PatternRun};
use crate::app::cli::console::{Status, print_results};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, seconds};
use crate::support::wording::{abbreviated, grouped};

#[derive(serde::Serialize)]
struct PatternsOutput {
    version: &'static str,
    results: Vec<PatternRun>,
}

pub fn run(flags: &BenchFlags, devices: &[Device]) -> anyhow::Result<Status> {
    let results = patterns::measure(devices, &flags.patterns, flags.gens, &mut Bars::new("measuring"))?;
    print_results(&PatternsOutput { version: env!("CARGO_PKG_VERSION"), results }, flags.json)
}

impl fmt::Display for PatternsOutput {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |run: &PatternRun| {
            [
                run.pattern.clone(),
                run.engine.to_string(),
                run.algorithm.to_string(),
                grouped(run.generations) + if run.finished { "" } else { " (stopped)" },
                seconds(run.seconds),
                abbreviated(run.generations_per_second),
                grouped(run.population),
            ]
        };
        let table = Table {
            caption: format!(
                "The time to load a pattern and run it, once. A run is stopped after {} s, or if it has no room.\n\
                 Those that finished gave the same cells.",
                MAX_RUN_TIME.as_secs()
            ),
            headings: [
                ("pattern", Left),
                ("engine", Left),
                ("algorithm", Left),
                ("generations", Right),
                ("time", Right),
                ("a second", Right),
                ("population", Right),
            ],
            rows: self.results.iter().map(row).collect(),
        };
        table.fmt(out)
    }
}
