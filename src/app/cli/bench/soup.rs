//! What skipping settled tiles gains over a soup's life, and what the viewer's history costs.
//! These are not rates of stepping.

use std::fmt;
use std::time::Instant;

use anyhow::ensure;

use super::measure::{soup_on, soup_world, step};
use crate::app::cli::progress;
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, percent, seconds};
use crate::engine::{ADVANCE_BUDGET, Backend, Grid, Skipping};
use crate::life::Size;
use crate::life::tally::Digest;
use crate::support::wording::grouped;
use crate::world::history::{History, HistoryBudget};

/// A soup of this age has nothing to skip, so it shows what looking for that costs.
const YOUNG: u64 = 1000;

#[derive(serde::Serialize)]
pub struct Results {
    version: &'static str,
    results: Vec<Row>,
}

#[derive(serde::Serialize)]
struct Row {
    engine: String,
    width: u32,
    height: u32,
    generations: u64,
    /// With every cell stepped.
    cell_updates_per_second: f64,
    dense_seconds: f64,
    skipping_seconds: f64,
    skipped: f64,
    /// Skipping, with checkpoints taken as in the viewer.
    history_seconds: f64,
    hardware: String,
}

impl Results {
    pub fn measure(
        backends: &[Backend],
        sizes: &[Size],
        grid: impl Fn(Size) -> Grid,
        generations: u64,
    ) -> anyhow::Result<Self> {
        let mut results = Vec::new();
        for backend in backends {
            let usual = [Size::square(backend.hardware().defaults().bench_soup_side)];
            for &size in if sizes.is_empty() { &usual } else { sizes } {
                let mut ages = vec![YOUNG.min(generations), generations];
                ages.dedup();
                for age in ages {
                    results.push(Row::measure(backend, &grid(size), age)?);
                }
            }
        }
        Ok(Self { version: env!("CARGO_PKG_VERSION"), results })
    }

    pub fn table(&self) -> Table<9> {
        let cells = |row: &Row| {
            [
                row.engine.clone(),
                Size::of(row.width, row.height).to_string(),
                grouped(row.generations),
                seconds(row.dense_seconds),
                seconds(row.skipping_seconds),
                format!("{:.2}x", row.dense_seconds / row.skipping_seconds),
                percent(row.skipped),
                seconds(row.history_seconds),
                row.hardware.clone(),
            ]
        };
        Table {
            caption:
                "The time for a 50% soup to reach a generation: stepping every cell, skipping settled tiles, and\n\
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
            rows: self.results.iter().map(cells).collect(),
        }
    }
}

impl Row {
    fn measure(backend: &Backend, grid: &Grid, generations: u64) -> anyhow::Result<Self> {
        let bar = progress::bar("measuring", 3).with_prefix(format!(
            "{} at {} to generation {}",
            backend.engine(),
            grid.size,
            grouped(generations)
        ));
        let run = |skipping: Skipping| {
            bar.tick();
            let mut engine = soup_on(backend, grid, skipping)?;
            let seconds = step(&mut *engine, generations)?;
            bar.inc(1);
            anyhow::Ok((seconds, engine.skipped_updates(), engine.digest(grid.size.area())?))
        };
        let (dense_seconds, _, wanted) = run(Skipping::Never)?;
        let (skipping_seconds, skipped, got) = run(Skipping::WhereItPays)?;
        ensure!(
            got == wanted,
            "skipping gave digest {got} instead of {wanted} on {}, so no speed is reported",
            backend.hardware().name()
        );
        let (history_seconds, with_history) = run_with_history(backend, grid, generations)?;
        ensure!(with_history == wanted, "history changed the digest from {wanted} to {with_history}");
        let updates = grid.size.cells() as f64 * generations as f64;
        Ok(Self {
            engine: backend.engine().to_string(),
            width: grid.size.width(),
            height: grid.size.height(),
            generations,
            cell_updates_per_second: updates / dense_seconds,
            dense_seconds,
            skipping_seconds,
            skipped: skipped / updates,
            history_seconds,
            hardware: backend.hardware().name(),
        })
    }
}

fn run_with_history(backend: &Backend, grid: &Grid, generations: u64) -> anyhow::Result<(f64, Digest)> {
    let mut history = History::new(soup_world(grid), HistoryBudget::of_host(None));
    let (mut simulation, _) = history.begin(backend)?;
    simulation.synchronise()?;
    let started = Instant::now();
    while simulation.generation() < generations {
        history.advance(&mut simulation, generations, ADVANCE_BUDGET)?;
    }
    simulation.wait_idle()?;
    Ok((started.elapsed().as_secs_f64(), simulation.digest(simulation.extent())?))
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().fmt(out)
    }
}
