//! Runs a search: adds what the pool counts to the results, reports progress, and saves checkpoints.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::SearchError;
use super::lifespans::{self, Candidate, LifespanFinder};
use super::plan::SearchLimits;
use super::pool::{Controls, SearchPool};
use super::queue::{Reorder, SoupQueue};
use super::results::SearchResults;
use super::worker::{Batch, PathCounts};
use crate::life::CatagolueSymmetry;
use crate::soups::rarity::{self, SoupShape};
use crate::soups::results_file::ResultsStore;
use crate::support::shard::Shard;
use crate::world::progress::{Notice, Progress, Reporter, Stage, StopSignal};

/// The time from one checkpoint to the next doubles from the first of these to the last.
const FIRST_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);
const MAX_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

/// At the time limit, the soups that are under way get this long to finish. The rest are left for the next run.
const TIME_TO_FINISH: Duration = Duration::from_millis(400);

/// What one run of a search did, beside the results that it added to.
#[derive(serde::Serialize)]
pub struct RunRecord {
    pub threads: usize,
    pub adapter: Option<String>,
    pub paths: PathCounts,
}

impl RunRecord {
    pub fn of(pool: &SearchPool) -> Self {
        Self { threads: pool.threads(), adapter: pool.adapter(), paths: PathCounts::default() }
    }
}

/// Goes on with the pool's shard from where `results` end. They are whole afterwards, even after an error.
///
/// With a `store`, the results are saved there now and then. `on_results` sees them as they grow, before each report.
pub fn run(
    pool: SearchPool,
    limits: SearchLimits,
    results: &mut SearchResults,
    record: &mut RunRecord,
    store: Option<&ResultsStore<SearchResults>>,
    reporter: &mut Reporter<'_>,
    on_results: &mut dyn FnMut(&SearchResults),
) -> Result<(), SearchError> {
    let shard = pool.shard();
    let first = results.soups_of(shard);
    let end = shard.count_among(limits.soups.unwrap_or(u64::MAX).min(SearchLimits::MAX_SOUPS).into());
    let controls = Controls {
        queue: SoupQueue::new(first..end),
        stop: StopSignal::default(),
        threshold: results.longest_lived.threshold().into(),
    };
    on_results(results);
    reporter.send(reporter.progress(Stage::RunningSoups))?;
    let mut collector = Collector::new(results, shard);

    let mut finished = 0;
    let mut next_checkpoint = FIRST_CHECKPOINT_INTERVAL;
    let ran = pool.run(&controls, |batch| {
        if let Some(batch) = batch {
            finished += batch.paths.soups();
            let threshold = collector.add(batch, reporter);
            controls.threshold.fetch_max(threshold, Ordering::Relaxed);
        }
        let elapsed = collector.started.elapsed();
        if let Some(time_limit) = limits.time {
            if elapsed >= time_limit {
                controls.queue.close();
            }
            if elapsed >= time_limit.saturating_add(TIME_TO_FINISH) {
                controls.stop.stop();
            }
        }

        on_results(collector.results);
        let of_soups = limits.soups.map(|_| finished as f64 / end.saturating_sub(first).max(1) as f64);
        let of_time = limits.time.map(|limit| (elapsed.as_secs_f64() / limit.as_secs_f64()).min(1.0));
        let done = of_soups.into_iter().chain(of_time).reduce(f64::max);
        reporter.send(Progress { done, finished, ..reporter.progress(Stage::RunningSoups) })?;

        if let Some(store) = store
            && elapsed >= next_checkpoint
            && !controls.stop.is_stopped()
        {
            collector.complete_results()?;
            store.save(collector.results)?;
            next_checkpoint = collector.started.elapsed() + next_checkpoint.min(MAX_CHECKPOINT_INTERVAL);
        }
        Ok(())
    });
    let completed = collector.complete_results();
    record.paths = collector.paths;
    ran.and(completed)
}

/// Adds batches to the results, in the order of their soups.
struct Collector<'a> {
    results: &'a mut SearchResults,
    shard: Shard,
    reorder: Reorder,
    /// The soups that may be among the longest-lived, and have not been run again yet.
    candidates: Vec<Candidate>,
    lifespans: LifespanFinder,
    paths: PathCounts,
    started: Instant,
    earlier_seconds: f64,
}

impl<'a> Collector<'a> {
    fn new(results: &'a mut SearchResults, shard: Shard) -> Self {
        Self {
            shard,
            reorder: Reorder::new(results.soups_of(shard)),
            candidates: Vec::new(),
            lifespans: LifespanFinder::new(&results.series),
            paths: PathCounts::default(),
            started: Instant::now(),
            earlier_seconds: results.seconds,
            results,
        }
    }

    /// Takes a batch, and reports its rare finds. Returns the generation before which a soup that settles can no longer
    /// be among the longest-lived.
    fn add(&mut self, batch: Batch, reporter: &mut Reporter<'_>) -> u64 {
        let results = &mut *self.results;
        if let Some(batch) = self.reorder.add(batch) {
            let is_c1 = results.series.symmetry == CatagolueSymmetry::C1;
            let shape = if is_c1 { SoupShape::Asymmetric } else { SoupShape::Other };
            let objects_before = results.tally.objects();
            for (code, kind) in &batch.tally.kinds {
                if !results.tally.kinds.contains_key(code)
                    && rarity::is_worth_announcing(results.series.rule(), shape, code, objects_before)
                {
                    let object = rarity::describe(results.series.rule(), code);
                    let soup = results.series.address(kind.samples[0]);
                    reporter.notify(Notice::Find(format!("found {object} in {soup}")));
                }
            }
            results.extend(self.shard, batch.positions.end, batch.tally);
            self.paths += batch.paths;
            self.candidates.extend(batch.candidates);
        }
        lifespans::prune(&mut self.candidates).max(results.longest_lived.threshold())
    }

    /// Brings the longest-lived soups and the time up to date, so that the results are fit to be saved.
    fn complete_results(&mut self) -> Result<(), SearchError> {
        let resolved = self.lifespans.resolve(std::mem::take(&mut self.candidates), &mut self.results.longest_lived);
        self.results.seconds = self.earlier_seconds + self.started.elapsed().as_secs_f64();
        resolved
    }
}
