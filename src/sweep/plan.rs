//! Which soups a sweep runs.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::row::Job;
use crate::life::{Density, Edges, Rule, Size, Symmetry};

/// Each size is run with each density and each seed.
pub struct SweepPlan {
    pub sizes: Vec<Size>,
    pub densities: Vec<Density>,
    pub seeds: RangeInclusive<u64>,
    pub edges: Edges,
    pub rule: Rule,
    pub symmetry: Symmetry,
    /// The most generations to run each soup.
    pub cap: u64,
    pub with_census: bool,
    pub shard: Shard,
}

/// One of several equal parts of a sweep.
#[derive(Clone, Copy)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

impl SweepPlan {
    pub(super) fn job(&self, size: Size, density: Density, seed: u64) -> Job {
        Job { size, density, seed, edges: self.edges, rule: self.rule.clone(), symmetry: self.symmetry }
    }

    /// Each size with each density, once, however often they were given.
    fn settings(&self) -> Vec<(Size, Density)> {
        let mut seen = HashSet::new();
        let pairs = self.sizes.iter().flat_map(|&size| self.densities.iter().map(move |&density| (size, density)));
        pairs.filter(|(size, density)| seen.insert((*size, density.threshold()))).collect()
    }

    /// This shard's soups. They are dealt out in turn, so that each shard gets its part of every size.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Job> {
        let all = self.settings().into_iter().flat_map(|setting| self.seeds.clone().map(move |seed| (setting, seed)));
        let own = all.skip(self.shard.index).step_by(self.shard.count);
        own.map(|((size, density), seed)| self.job(size, density, seed))
    }

    pub fn job_count(&self) -> u64 {
        let all = (u128::from(self.seeds.end() - self.seeds.start()) + 1) * self.settings().len() as u128;
        all.saturating_sub(self.shard.index as u128).div_ceil(self.shard.count as u128).try_into().unwrap_or(u64::MAX)
    }
}
