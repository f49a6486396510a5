//! What skipping settled tiles gains over a soup's life, and what the viewer's history costs.
//! These are not rates of stepping.

use std::fmt;
use std::time::Instant;

use anyhow::ensure;

use super::measure::{SOUP, soup_on, step};
use crate::cli::progress;
use crate::engine::{Backend, Grid, SLICE, Skipping};
use crate::life::tally::Digest;
use crate::life::{Edges, Size, grouped};
use crate::universe::{Allowance, History, Start, World};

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
            let is_discrete = backend.device().is_some_and(|gpu| gpu.adapter.is_discrete());
            let usual = [Size::square(if is_discrete { 65_536 } else { 8192 })];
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
}

impl Row {
    fn measure(backend: &Backend, grid: &Grid, generations: u64) -> anyhow::Result<Self> {
        let bar = progress::bar("measuring", 3).with_prefix(format!(
            "{} at {} to generation {}",
            backend.kind(),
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
        let ((dense_seconds, _, wanted), (skipping_seconds, skipped, got)) =
            (run(Skipping::Never)?, run(Skipping::WhereItPays)?);
        ensure!(
            got == wanted,
            "skipping gave digest {got} instead of {wanted} on {}, so no speed is reported",
            backend.hardware_name()
        );
        let (history_seconds, with_history) = run_with_history(backend, grid, generations)?;
        ensure!(with_history == wanted, "history changed the digest from {wanted} to {with_history}");
        let updates = grid.size.cells() as f64 * generations as f64;
        Ok(Self {
            engine: backend.kind().to_string(),
            width: grid.size.width(),
            height: grid.size.height(),
            generations,
            cell_updates_per_second: updates / dense_seconds,
            dense_seconds,
            skipping_seconds,
            skipped: skipped / updates,
            history_seconds,
            hardware: backend.hardware_name(),
        })
    }
}

fn run_with_history(backend: &Backend, grid: &Grid, generations: u64) -> anyhow::Result<(f64, Digest)> {
    let (size, edges) = (grid.size, if grid.wraps { Edges::Wrap } else { Edges::Dead });
    let world =
        World { start: Start::Soup(SOUP), size, origin: size.centred().corner(), edges, rule: grid.rule.clone() };
    let mut history = History::new(world, Allowance::of_host(None));
    let (mut universe, _) = history.begin(backend)?;
    universe.synchronise()?;
    let started = Instant::now();
    while universe.generation() < generations {
        history.advance(&mut universe, generations, SLICE)?;
    }
    Ok((started.elapsed().as_secs_f64(), universe.digest(Some(universe.extent()))?))
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |[engine, size, generations, dense, skipping, gain, skipped, history, hardware]: [&str; 9]| {
            writeln!(
                out,
                "{engine:<10} {size:<13} {generations:>11} {dense:>10} {skipping:>10} {gain:>7} {skipped:>8} {history:>13}  {hardware}"
            )
        };
        line(["engine", "size", "generations", "no skip", "skipping", "gain", "skipped", "with history", "hardware"])?;
        for row in &self.results {
            let [dense, skipping, history] =
                [row.dense_seconds, row.skipping_seconds, row.history_seconds].map(|seconds| format!("{seconds:.3} s"));
            let (gain, skipped) =
                (format!("{:.2}x", row.dense_seconds / row.skipping_seconds), format!("{:.1}%", 100.0 * row.skipped));
            line([
                &row.engine,
                &format!("{}x{}", row.width, row.height),
                &grouped(row.generations),
                &dense,
                &skipping,
                &gain,
                &skipped,
                &history,
                &row.hardware,
            ])?;
        }
        write!(out, "\nOne run each of the same 50% soup. The digests agree.")
    }
}
