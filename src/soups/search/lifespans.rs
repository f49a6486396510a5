//! Finds the soups that took longest to settle.
//!
//! A fast path knows only a generation by which a soup had settled. The few soups that this could make record
//! holders are run again, to find the very one.

use std::cmp::Reverse;

use fearless_simd::Level;

use super::SearchError;
use super::clusters::ClusterNames;
use super::cpu::SoupRunner;
use super::plan::SoupSeries;
use crate::engine::Backend;
use crate::support::threads::Threads;
use crate::world::SimulationError;
use crate::world::progress::Reporter;
use crate::world::run::{DEFAULT_CAP, Run, Settlement};
use crate::world::settling::OnGrowth;

const MAX_LISTED: usize = 5;

/// The soups that are run again at one time. Only under a rule whose soups all end at about the same
/// generation are there more that could be record holders.
const MAX_RUN_AGAIN: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifespan {
    pub soup: u64,
    pub settled_at: u64,
}

/// A soup that may be a record holder.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub soup: u64,
    pub settled_by: u64,
    /// Whether that is the very generation at which it settled.
    pub is_exact: bool,
}

/// Longest first, then by number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LongestLived(Vec<Lifespan>);

impl LongestLived {
    pub fn list(&self) -> &[Lifespan] {
        &self.0
    }

    pub fn add(&mut self, lifespan: Lifespan) {
        self.0.push(lifespan);
        self.0.sort_by_key(|lifespan| (Reverse(lifespan.settled_at), lifespan.soup));
        self.0.truncate(MAX_LISTED);
    }

    /// A soup that settles before this generation cannot be listed.
    pub fn threshold(&self) -> u64 {
        self.0.get(MAX_LISTED - 1).map_or(0, |last| last.settled_at)
    }
}

/// Drops all but the candidates that `LifespanFinder::resolve` could get to, and returns the least bound
/// that another must have to join them.
pub fn prune(candidates: &mut Vec<Candidate>) -> u64 {
    candidates.sort_unstable_by_key(|candidate| (Reverse(candidate.settled_by), candidate.soup));
    candidates.truncate(MAX_RUN_AGAIN);
    candidates.get(MAX_RUN_AGAIN - 1).map_or(0, |last| last.settled_by)
}

pub struct LifespanFinder {
    series: SoupSeries,
    runner: SoupRunner,
    names: ClusterNames,
    backend: Backend,
}

impl LifespanFinder {
    pub fn new(series: &SoupSeries) -> Self {
        Self {
            series: series.clone(),
            runner: SoupRunner::new(series, Level::new()),
            names: ClusterNames::new(series.isotropic_rule()),
            backend: Backend::cpu(Threads::SINGLE),
        }
    }

    /// Adds to `longest` those of the candidates that belong there.
    pub fn resolve(&mut self, mut candidates: Vec<Candidate>, longest: &mut LongestLived) -> Result<(), SearchError> {
        prune(&mut candidates);
        for Candidate { soup, settled_by, is_exact } in candidates {
            if settled_by < longest.threshold() {
                continue;
            }
            let found = if is_exact { Ok(Some(settled_by)) } else { self.settled_at(soup) };
            let found =
                found.map_err(|cause| SearchError::Soup { soup: self.series.soup(soup), cause: Box::new(cause) })?;
            if let Some(settled_at) = found {
                longest.add(Lifespan { soup, settled_at });
            }
        }
        Ok(())
    }

    fn settled_at(&mut self, soup: u64) -> Result<Option<u64>, SimulationError> {
        if let Some(generation) = self.runner.settled_at(soup, &mut self.names) {
            return Ok(Some(generation));
        }
        let mut run = Run::start(&self.series.world(soup), &self.backend)?;
        match run.settle(DEFAULT_CAP, OnGrowth::RunToCap, &mut Reporter::silent(), None) {
            Ok(Settlement::Settled { generation }) => Ok(Some(generation)),
            Ok(_) | Err(SimulationError::CannotGrow { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
