//! Runs a search: adds what the pool counts to the results, and tells an observer how it goes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fearless_simd::Level;
use rayon::prelude::*;

use super::SearchError;
use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::exact::fate_of;
use super::growth::Fate;
use super::lifespans::{self, Candidate, LifespanFinder};
use super::plan::{SearchLimits, SoupSeries};
use super::pool::{Controls, SearchPool};
use super::queue::{Reorder, SoupQueue};
use super::rarity;
use super::results::SearchResults;
use super::worker::{Batch, PathCounts};
use crate::census::apgcode;
use crate::engine::Backend;
use crate::support::threads::Threads;

/// The time from one checkpoint to the next doubles from the first of these to the last.
const FIRST_CHECKPOINT: Duration = Duration::from_secs(1);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

/// At the time limit, the soups that are under way get this long to finish. The rest are left for the next run.
const TIME_TO_FINISH: Duration = Duration::from_millis(400);

pub trait SearchObserver {
    type Error: From<SearchError>;

    /// Is called several times a second. `soups` have been run this time, and not all are in the results yet. If it
    /// returns false, the search stops at once.
    fn on_progress(&mut self, results: &SearchResults, soups: u64) -> bool;

    /// A rare kind has turned up for the first time, in the soup of this number.
    fn on_find(&mut self, _series: &SoupSeries, _code: &str, _soup: u64) {}

    /// Whether `on_checkpoint` should be called. Each takes a little work.
    fn wants_checkpoints(&self) -> bool {
        false
    }

    /// The results are whole, and fit to be saved.
    fn on_checkpoint(&mut self, _results: &SearchResults) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// Fails if at least half of a few trial soups explode. A trial that `go_on` breaks off does not count as exploding.
pub fn check_rule(series: &SoupSeries, go_on: &(dyn Fn() -> bool + Sync)) -> Result<(), SearchError> {
    const TRIALS: u64 = 6;
    if series.rule().is_life() {
        return Ok(());
    }
    let trials = series.for_trials();
    // The fast path gives up on a soup long before that would count as exploding.
    let mut runner = SoupRunner::new(&trials, Level::new());
    let mut names = ClusterNames::new(trials.isotropic_rule());
    let suspects: Vec<u64> =
        (0..TRIALS).filter(|&soup| runner.run(soup, &mut names, &mut Vec::new()).is_none()).collect();
    let explodes = |&&soup: &&u64| {
        let fate = fate_of(&trials.soup(soup), trials.rule(), &mut || go_on());
        matches!(fate, Some(Fate::Nonlinear { code: apgcode::EXPLOSIVE, .. }))
    };
    let enough = TRIALS as usize / 2;
    if suspects.len() >= enough && suspects.par_iter().filter(explodes).take_any(enough).count() == enough {
        return Err(SearchError::Explosive(series.rule().to_string()));
    }
    Ok(())
}

/// Goes on with the pool's shard from where `results` end. They are whole afterwards, even after an error.
pub fn run<O: SearchObserver>(
    pool: SearchPool,
    limits: SearchLimits,
    results: &mut SearchResults,
    observer: &mut O,
) -> Result<PathCounts, O::Error> {
    let shard = pool.shard();
    let start = Instant::now();
    let earlier_seconds = results.seconds;
    let first = results.soups_of(shard);
    let controls = Controls {
        queue: SoupQueue::new(
            first..shard.share_of(limits.soups.unwrap_or(u64::MAX).min(SearchLimits::MAX_SOUPS).into()),
        ),
        is_stopped: AtomicBool::new(false),
        threshold: results.longest_lived.threshold().into(),
    };
    let mut finder = LifespanFinder::new(&results.series, Backend::cpu(Threads::SINGLE));
    let mut make_whole = |results: &mut SearchResults, candidates: &mut Vec<Candidate>| {
        let resolved = finder.resolve(std::mem::take(candidates), &mut results.longest_lived);
        results.seconds = earlier_seconds + start.elapsed().as_secs_f64();
        resolved.map_err(|(soup, cause)| SearchError::Soup { soup: results.series.soup(soup), cause: Box::new(cause) })
    };
    let mut reorder = Reorder::new(first);
    let mut candidates = Vec::new();
    let mut paths = PathCounts::default();
    let mut soups = 0;
    let mut next_checkpoint = FIRST_CHECKPOINT;
    let ran = pool.run(&controls, |batch: Option<Batch>| {
        soups += batch.as_ref().map_or(0, |batch| batch.paths.soups());
        if let Some(batch) = batch.and_then(|batch| reorder.add(batch)) {
            let objects_before = results.tally.objects();
            for (code, kind) in &batch.tally.kinds {
                if !results.tally.kinds.contains_key(code) && rarity::is_news(&results.series, code, objects_before) {
                    observer.on_find(&results.series, code, kind.samples[0]);
                }
            }
            results.extend(shard, batch.positions.end, batch.tally);
            paths += batch.paths;
            candidates.extend(batch.candidates);
            let threshold = lifespans::prune(&mut candidates).max(results.longest_lived.threshold());
            controls.threshold.fetch_max(threshold, Ordering::Relaxed);
        }
        if limits.time.is_some_and(|time| start.elapsed() >= time) {
            controls.queue.close();
        }
        let is_overdue = limits.time.is_some_and(|time| start.elapsed().saturating_sub(time) >= TIME_TO_FINISH);
        if !observer.on_progress(results, soups) || is_overdue {
            controls.is_stopped.store(true, Ordering::Relaxed);
        } else if observer.wants_checkpoints() && start.elapsed() >= next_checkpoint {
            make_whole(results, &mut candidates)?;
            observer.on_checkpoint(results)?;
            next_checkpoint = start.elapsed() + next_checkpoint.min(CHECKPOINT_INTERVAL);
        }
        Ok::<(), O::Error>(())
    });
    let made_whole = make_whole(results, &mut candidates);
    ran?;
    made_whole?;
    Ok(paths)
}
