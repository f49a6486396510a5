//! Times the soup search.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, percent};
use crate::engine::BackendOptions;
use crate::engine::{Backend, Engine};
use crate::life::{CatagolueSymmetry, Rule};
use crate::soups::search::{self, RunRecord, SearchError, SearchLimits, SearchPool, SearchResults, SoupSeries};
use crate::support::shard::Shard;
use crate::support::wording::grouped;
use crate::world::progress::Reporter;

/// The first soups are slower, while the common objects are learnt and a GPU's queue fills.
const WARM_UP: Duration = Duration::from_millis(300);
const SAMPLE_TIME: Duration = Duration::from_secs(1);

#[derive(serde::Serialize)]
pub struct SearchRate {
    engine: String,
    hardware: String,
    soups_per_second: f64,
    /// The share of the soups that a GPU left to the CPU.
    handed_back: Option<f64>,
    bytes_read_per_soup: Option<f64>,
    /// The fraction of a GPU's lanes that had a tile to step.
    lanes_used: Option<f64>,
}

/// Times from one batch of soups to another, and then stops the search.
struct Stopwatch {
    start: Instant,
    /// When, and after how many soups. The first is the end of the warm-up.
    first: Option<(Instant, u64)>,
    latest: (Instant, u64),
}

impl Stopwatch {
    fn needs_more(&mut self, soups: u64) -> bool {
        if soups > self.latest.1 {
            self.latest = (Instant::now(), soups);
            self.first = self.first.or((self.start.elapsed() >= WARM_UP).then_some(self.latest));
        }
        self.first.is_none_or(|(first, _)| self.latest.0 - first < SAMPLE_TIME)
    }
}

/// `backend` is the GPU's or the CPU's.
pub fn measure(backend: &Backend) -> anyhow::Result<SearchRate> {
    let series = SoupSeries::new("bench_".into(), CatagolueSymmetry::C1, Rule::life())?;
    let options =
        BackendOptions { engine: Engine::Cpu, threads: backend.hardware().cpu_threads(), ..BackendOptions::default() };
    let mut pool = SearchPool::new(&series, Shard::WHOLE, &options)?;
    pool.add_gpu(backend)?;
    pool.leave_soups_to_gpu();
    let start = Instant::now();
    let mut stopwatch = Stopwatch { start, first: None, latest: (start, 0) };
    let limits = SearchLimits { soups: None, time: None };
    let mut record = RunRecord::of(&pool);
    let has_results = std::cell::Cell::new(false);
    let mut reporter = Reporter::new(|progress| {
        if stopwatch.needs_more(progress.finished) || !has_results.get() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    let on_results = &mut |results: &SearchResults| has_results.set(results.soups() > 0);
    match search::run(pool, limits, &mut SearchResults::new(series), &mut record, None, &mut reporter, on_results) {
        Ok(()) | Err(SearchError::Cancelled(_)) => {}
        Err(error) => return Err(error.into()),
    }
    drop(reporter);
    let paths = record.paths;
    let (from, before) = stopwatch.first.expect("only the stopwatch ends it");
    let (to, after) = stopwatch.latest;
    let per_soup_on_gpu = |count: u64| backend.hardware().gpu().map(|_| count as f64 / paths.soups() as f64);
    Ok(SearchRate {
        engine: backend.engine().to_string(),
        hardware: backend.hardware().name(),
        soups_per_second: (after - before) as f64 / (to - from).as_secs_f64(),
        handed_back: per_soup_on_gpu(paths.cpu + paths.exact),
        bytes_read_per_soup: per_soup_on_gpu(paths.gpu_bytes_read),
        lanes_used: backend.hardware().gpu().map(|_| paths.gpu_tiles_stepped as f64 / paths.gpu_lanes_run as f64),
    })
}

pub fn table(rates: &[SearchRate]) -> Table<6> {
    let cells = |rate: &SearchRate| {
        [
            rate.engine.clone(),
            grouped(rate.soups_per_second.round() as u64),
            rate.handed_back.map_or("-".into(), |fraction| format!("{:.2}%", 100.0 * fraction)),
            rate.bytes_read_per_soup.map_or("-".into(), |bytes| format!("{bytes:.0}")),
            rate.lanes_used.map_or("-".into(), percent),
            rate.hardware.clone(),
        ]
    };
    Table {
        caption: "Searching Catagolue's C1 soups under Life for a second, with a full census of each.".into(),
        headings: [
            ("engine", Left),
            ("soups a second", Right),
            ("left to the CPU", Right),
            ("bytes read a soup", Right),
            ("lanes used", Right),
            ("hardware", Left),
        ],
        rows: rates.iter().map(cells).collect(),
    }
}
