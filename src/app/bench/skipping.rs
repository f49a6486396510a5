//! Measures what skipping settled tiles gains over a soup's life, and what the viewer's history costs. The results are
//! the times of whole runs, and not rates of stepping.

use std::time::Instant;

use anyhow::ensure;

use super::listener::Listener;
use super::{as_text, soup_world};
use crate::api::{Device, Engine};
use crate::engine::{ADVANCE_BUDGET, Grid, Skipping};
use crate::life::Size;
use crate::support::wording::grouped;
use crate::world::history::{History, HistoryBudget};

/// A soup of this age has nothing to skip, so it shows what checking for settled tiles costs.
const YOUNG_SOUP_GENERATIONS: u64 = 1000;

/// A soup is run without skipping, with skipping, and with skipping and history.
const RUNS_PER_SOUP: usize = 3;

/// The times that one soup took to reach one generation.
#[derive(serde::Serialize)]
pub struct SoupTimes {
    #[serde(serialize_with = "as_text")]
    pub engine: Engine,
    pub width: u32,
    pub height: u32,
    pub generations: u64,
    /// The rate with every cell stepped.
    cell_updates_per_second: f64,
    /// The time with every cell stepped.
    pub dense_seconds: f64,
    pub skipping_seconds: f64,
    /// The fraction of the cell updates that were skipped.
    pub skipped: f64,
    /// The time with skipping, and with checkpoints taken as in the viewer.
    pub history_seconds: f64,
    pub hardware: String,
}

/// Returns the size of the soup that suits a device.
pub fn usual_size(device: &Device) -> Size {
    Size::square(device.backend.hardware().defaults().bench_soup_side)
}

/// Times the soup's runs to `generations`. If that is past its youth, its youth alone is timed first.
pub fn measure(
    device: &Device,
    grid: &Grid,
    generations: u64,
    listener: &mut dyn Listener,
) -> anyhow::Result<Vec<SoupTimes>> {
    let mut times = Vec::new();
    if generations > YOUNG_SOUP_GENERATIONS {
        times.push(time_all_runs(device, grid, YOUNG_SOUP_GENERATIONS, listener)?);
    }
    times.push(time_all_runs(device, grid, generations, listener)?);
    Ok(times)
}

/// Runs the soup in each of the three ways, and fails unless all of them give the same cells.
fn time_all_runs(
    device: &Device,
    grid: &Grid,
    generations: u64,
    listener: &mut dyn Listener,
) -> anyhow::Result<SoupTimes> {
    listener.begin(RUNS_PER_SOUP);
    listener.working_on(format!("{} at {} to generation {}", device.engine(), grid.size, grouped(generations)));
    let dense = run_without_history(device, grid, generations, Skipping::Never)?;
    listener.part_done();

    let skipping = run_without_history(device, grid, generations, Skipping::WhereItPays)?;
    listener.part_done();
    ensure!(
        skipping.digest == dense.digest,
        "skipping gave digest {} instead of {} on {}, so no speed is reported",
        skipping.digest,
        dense.digest,
        device.name()
    );

    let history = run_with_history(device, grid, generations)?;
    ensure!(history.digest == dense.digest, "history changed the digest from {} to {}", dense.digest, history.digest);

    Ok(SoupTimes {
        engine: device.engine(),
        width: grid.size.width(),
        height: grid.size.height(),
        generations,
        cell_updates_per_second: grid.size.cells() as f64 * generations as f64 / dense.seconds,
        dense_seconds: dense.seconds,
        skipping_seconds: skipping.seconds,
        skipped: skipping.skipped_fraction,
        history_seconds: history.seconds,
        hardware: device.name(),
    })
}

struct TimedRun {
    seconds: f64,
    skipped_fraction: f64,
    digest: String,
}

fn run_without_history(device: &Device, grid: &Grid, generations: u64, skipping: Skipping) -> anyhow::Result<TimedRun> {
    let mut world = soup_world::start(device, grid, skipping)?;
    let seconds = soup_world::timed_step(&mut world, generations)?;
    Ok(TimedRun { seconds, skipped_fraction: world.statistics().skipped_fraction, digest: world.digest()? })
}

/// Steps the soup through a `History`, as the viewer does. A `World` keeps no history.
fn run_with_history(device: &Device, grid: &Grid, generations: u64) -> anyhow::Result<TimedRun> {
    let mut history = History::new(soup_world::spec(grid), HistoryBudget::of_host(None));
    let (mut simulation, _) = history.begin(&device.backend)?;
    simulation.synchronise()?;
    let started = Instant::now();
    while simulation.generation() < generations {
        history.advance(&mut simulation, generations, ADVANCE_BUDGET)?;
    }
    simulation.wait_idle()?;
    let seconds = started.elapsed().as_secs_f64();
    let digest = simulation.digest(simulation.extent())?.to_string();
    Ok(TimedRun { seconds, skipped_fraction: simulation.work_done().skipped_fraction(), digest })
}
