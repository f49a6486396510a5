//! Tries a rule on a few soups before a search, to refuse one under which soups explode.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use fearless_simd::Level;

use super::SearchError;
use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::exact::growth_of;
use super::plan::SoupSeries;
use crate::census::apgcode;
use crate::soups::workers::{Worker, run_workers};
use crate::world::growth::Growth;
use crate::world::progress::{Reporter, Stage, StopSignal};

const TRIAL_SOUPS: u64 = 6;
/// A rule is refused if so many of the trial soups explode.
const MIN_EXPLOSIONS: usize = 3;

/// Fails if too many trial soups explode. Under a rule that grows slowly the trials can take a minute. Those that are
/// not over by `time_limit` are broken off, and do not count as exploding.
pub fn check_rule(
    series: &SoupSeries,
    threads: usize,
    time_limit: Duration,
    reporter: &mut Reporter<'_>,
) -> Result<(), SearchError> {
    if series.rule().is_life() {
        return Ok(());
    }
    let started = Instant::now();
    let trials = series.for_trials();
    // The fast path gives up on a soup long before that would count as exploding.
    let mut runner = SoupRunner::new(&trials, Level::new());
    let mut names = ClusterNames::new(trials.isotropic_rule());
    let suspects: Vec<u64> =
        (0..TRIAL_SOUPS).filter(|&soup| runner.run(soup, &mut names, &mut Vec::new()).is_none()).collect();
    if suspects.len() < MIN_EXPLOSIONS {
        return Ok(());
    }

    let worker_count = threads.min(suspects.len());
    let suspects = Mutex::new(suspects.into_iter());
    let next_suspect = || suspects.lock().ok()?.next();
    let stop = StopSignal::default();
    let mut workers: Vec<Worker<'_, Growth, SearchError>> = Vec::new();
    for _ in 0..worker_count {
        workers.push(Box::new(|outbox| {
            while let Some(soup) = next_suspect()
                && let Ok(growth) = growth_of(&trials.soup(soup), trials.rule(), &mut stop.reporter())
            {
                outbox.send(growth);
            }
            Ok(())
        }));
    }

    let mut explosions = 0;
    run_workers(workers, &stop, |growth| {
        if let Some(Growth::Nonlinear { code: apgcode::EXPLOSIVE, .. }) = growth {
            explosions += 1;
        }
        if explosions >= MIN_EXPLOSIONS {
            return Err(SearchError::Explosive(series.rule().to_string()));
        }
        if started.elapsed() >= time_limit {
            stop.stop();
        }
        Ok(reporter.send(reporter.progress(Stage::Inspecting))?)
    })
}
