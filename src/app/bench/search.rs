//! Times the soup search.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Instant;

use super::as_text;
use super::durations::Durations;
use crate::api::{Device, DeviceOptions, Engine, ErrorKind, SearchSetup};
use crate::engine::BackendOptions;
use crate::life::{CatagolueSymmetry, Rule};
use crate::soups::search::{self, RunRecord, SearchError, SearchLimits, SearchPool, SearchResults, SoupSeries};
use crate::support::shard::Shard;
use crate::world::progress::Reporter;

/// Every run searches the soups of this root, so that all runs do the same work.
const ROOT: &str = "bench_";

#[derive(serde::Serialize)]
pub struct SearchRate {
    #[serde(serialize_with = "as_text")]
    pub engine: Engine,
    pub hardware: String,
    pub soups_per_second: f64,
    /// The fraction of the soups that a GPU left to the CPU.
    pub handed_back: Option<f64>,
    /// The bytes that were read back from a GPU for each soup.
    pub bytes_read_per_soup: Option<f64>,
    /// The fraction of a GPU's lanes that had a tile to step.
    pub lanes_used: Option<f64>,
}

/// Times a search of Life's asymmetric soups on `device`, which must be a GPU or the CPU.
pub fn measure(device: &Device) -> anyhow::Result<SearchRate> {
    if device.engine() == Engine::Gpu { measure_gpu(device) } else { measure_cpu(device) }
}

fn measure_cpu(device: &Device) -> anyhow::Result<SearchRate> {
    let mut options = DeviceOptions::new().engine(Engine::Cpu);
    if let Some(threads) = device.backend.hardware().cpu_threads().and_then(NonZeroUsize::new) {
        options = options.threads(threads);
    }
    let mut search = SearchSetup::new().root(ROOT).start_on(&options)?;
    let mut stopwatch = Stopwatch::start(Durations::get()?);
    let outcome = search.run_with(None, None, |progress| {
        stopwatch.record(progress.finished);
        if stopwatch.has_sample() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if let Err(error) = outcome
        && error.kind() != ErrorKind::Cancelled
    {
        return Err(error.into());
    }
    Ok(SearchRate {
        engine: device.engine(),
        hardware: device.name(),
        soups_per_second: stopwatch.soups_per_second(),
        handed_back: None,
        bytes_read_per_soup: None,
        lanes_used: None,
    })
}

/// Runs the search's pool directly, because a `Search` would open the GPU a second time.
fn measure_gpu(device: &Device) -> anyhow::Result<SearchRate> {
    let series = SoupSeries::new(ROOT.into(), CatagolueSymmetry::C1, Rule::life())?;
    let host_options = BackendOptions { engine: Engine::Cpu, ..BackendOptions::default() };
    let mut pool = SearchPool::new(&series, Shard::WHOLE, &host_options)?;
    pool.add_gpu(&device.backend)?;
    pool.leave_soups_to_gpu();
    let mut record = RunRecord::of(&pool);
    let mut results = SearchResults::new(series);
    let no_limits = SearchLimits { soups: None, time: None };

    // Batches finish in any order, but reach the results and the record only in the order of their soups. The search
    // must therefore go on until its first batch is in, or the record would have no soups to divide by.
    let has_first_batch = std::cell::Cell::new(false);
    let mut on_results = |results: &SearchResults| has_first_batch.set(results.soups() > 0);
    let mut stopwatch = Stopwatch::start(Durations::get()?);
    let mut reporter = Reporter::new(|progress| {
        stopwatch.record(progress.finished);
        if stopwatch.has_sample() && has_first_batch.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    match search::run(pool, no_limits, &mut results, &mut record, None, &mut reporter, &mut on_results) {
        Ok(()) | Err(SearchError::Cancelled(_)) => {}
        Err(error) => return Err(error.into()),
    }
    drop(reporter);

    let paths = record.paths;
    let soups = paths.soups() as f64;
    Ok(SearchRate {
        engine: device.engine(),
        hardware: device.name(),
        soups_per_second: stopwatch.soups_per_second(),
        handed_back: Some((paths.cpu + paths.exact) as f64 / soups),
        bytes_read_per_soup: Some(paths.gpu_bytes_read as f64 / soups),
        lanes_used: Some(paths.gpu_tiles_stepped as f64 / paths.gpu_lanes_run as f64),
    })
}

/// The moment at which a batch of soups finished, and the number of soups that had finished by then.
#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    soups: u64,
}

/// Times a search from the end of one batch to the end of another, so that no batch is counted in part.
struct Stopwatch {
    durations: Durations,
    started: Instant,
    /// The first reading after the warm-up.
    first: Option<Reading>,
    latest: Reading,
}

impl Stopwatch {
    fn start(durations: Durations) -> Self {
        let started = Instant::now();
        Self { durations, started, first: None, latest: Reading { time: started, soups: 0 } }
    }

    /// Takes a reading, if more soups have finished since the latest one.
    fn record(&mut self, soups: u64) {
        if soups <= self.latest.soups {
            return;
        }
        self.latest = Reading { time: Instant::now(), soups };
        if self.first.is_none() && self.started.elapsed().as_secs_f64() >= self.durations.search_warm_up {
            self.first = Some(self.latest);
        }
    }

    /// Whether the readings after the warm-up span a whole sample.
    fn has_sample(&self) -> bool {
        self.first.is_some_and(|first| (self.latest.time - first.time).as_secs_f64() >= self.durations.search_sample)
    }

    fn soups_per_second(&self) -> f64 {
        let first = self.first.expect("the search is stopped only once there is a sample");
        (self.latest.soups - first.soups) as f64 / (self.latest.time - first.time).as_secs_f64()
    }
}
