//! `bench --soup`: the times of a soup's run with and without skipping.

use std::fmt;

use super::BenchFlags;
use super::bars::Bars;
use crate::api::Device;
use crate::app::bench::skipping::{self, SoupTimes};
use crate::app::cli::console::{Status, print_results};
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, percent, seconds};
use crate::life::Size;
use crate::support::wording::grouped;

#[derive(serde::Serialize)]
struct SoupOutput {
    version: &'static str,
    results: Vec<SoupTimes>,
}

pub fn run(flags: &BenchFlags, devices: &[Device], generations: u64) -> anyhow::Result<Status> {
    let mut results = Vec::new();
    for device in devices {
        let sizes = if flags.size.is_empty() { vec![skipping::usual_size(device)] } else { flags.size.clone() };
        for size in sizes {
            results.extend(skipping::measure(device, &flags.grid(size), generations, &mut Bars::new("measuring"))?);
        }
    }
    print_results(&SoupOutput { version: env!("CARGO_PKG_VERSION"), results }, flags.json)
}

impl fmt::Display for SoupOutput {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        table(&self.results).fmt(out)
    }
}

pub fn table(all_times: &[SoupTimes]) -> Table<9> {
    let row = |times: &SoupTimes| {
        [
            times.engine.to_string(),
            Size::of(times.width, times.height).to_string(),
            grouped(times.generations),
            seconds(times.dense_seconds),
            seconds(times.skipping_seconds),
            format!("{:.2}x", times.dense_seconds / times.skipping_seconds),
            percent(times.skipped),
            seconds(times.history_seconds),
            times.hardware.clone(),
        ]
    };
    Table {
        caption: "The time for a 50% soup to reach a generation: stepping every cell, skipping settled tiles, and\n\
                  skipping with the viewer's checkpoints. One run each. The digests agree."
            .into(),
        headings: [
            ("engine", Left),
            ("size", Left),
            ("generations", Right),
            ("no skip", Right),
            ("skipping", Right),
            ("gain", Right),
            ("skipped", Right),
            ("with history", Right),
            ("hardware", Left),
        ],
        rows: all_times.iter().map(row).collect(),
    }
}
