//! Finds the soups that took longest to settle.
//!
//! A fast path gives only an upper bound on the generation at which a soup settled. The few soups whose bound is high
//! enough for a record are run again to find the exact generation.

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

/// The number of longest-lived soups that the results keep.
const MAX_LISTED: usize = 5;

/// The maximum number of candidates that are kept to be run again. More soups than this could be record holders only
/// under a rule whose soups all settle at about the same generation.
const MAX_CANDIDATES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifespan {
    pub soup: u64,
    pub settled_at: u64,
}

/// A soup that may be a record holder.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub soup: u64,
    /// An upper bound on the generation at which the soup settled.
    pub settled_by: u64,
    /// Whether `settled_by` is the exact generation at which the soup settled.
    pub is_exact: bool,
}

/// The longest-lived soups so far, longest first. Ties are in the order of the soups' numbers.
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

    /// Returns the generation below which a soup that settles cannot enter the list.
    pub fn threshold(&self) -> u64 {
        self.0.get(MAX_LISTED - 1).map_or(0, |last| last.settled_at)
    }
}

/// Sorts the candidates by their bounds, highest first, and keeps only the first `MAX_CANDIDATES`. Returns the minimum
/// `settled_by` that another candidate needs in order to join them.
pub fn prune(candidates: &mut Vec<Candidate>) -> u64 {
    candidates.sort_unstable_by_key(|candidate| (Reverse(candidate.settled_by), candidate.soup));
    candidates.truncate(MAX_CANDIDATES);
    candidates.get(MAX_CANDIDATES - 1).map_or(0, |last| last.settled_by)
}

/// Runs candidates again to find the exact generation at which they settled.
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

    /// Finds the exact lifespans of the candidates that could enter `longest`, and adds those that do.
    pub fn resolve(&mut self, mut candidates: Vec<Candidate>, longest: &mut LongestLived) -> Result<(), SearchError> {
        prune(&mut candidates);
        for Candidate { soup, settled_by, is_exact } in candidates {
            if settled_by < longest.threshold() {
                continue;
            }
            if is_exact {
                longest.add(Lifespan { soup, settled_at: settled_by });
                continue;
            }
            match self.settled_at(soup) {
                Ok(Some(settled_at)) => longest.add(Lifespan { soup, settled_at }),
                Ok(None) => {}
                Err(cause) => return Err(SearchError::Soup { soup: self.series.soup(soup), cause: Box::new(cause) }),
            }
        }
        Ok(())
    }

    /// Runs a soup again. Returns the exact generation at which it settles, or `None` if it does not settle.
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
