//! Which soups a sweep runs.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::row::Job;
use crate::life::{Density, Edges, Rule, Size, Symmetry};
use crate::shard::Shard;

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

impl SweepPlan {
    pub(super) fn job(&self, size: Size, density: Density, seed: u64) -> Job {
        Job { size, density, seed, edges: self.edges, rule: self.rule.clone(), symmetry: self.symmetry }
    }

    /// Whether a soup is the sweep's, in any shard, if its size and density are.
    pub(super) fn covers(&self, job: &Job) -> bool {
        (job.edges, &job.rule, job.symmetry) == (self.edges, &self.rule, self.symmetry)
            && self.seeds.contains(&job.seed)
    }

    /// Each size with each density, once, however often they were given.
    pub(super) fn settings(&self) -> Vec<(Size, Density)> {
        let mut seen = HashSet::new();
        let pairs = self.sizes.iter().flat_map(|&size| self.densities.iter().map(move |&density| (size, density)));
        pairs.filter(|(size, density)| seen.insert((*size, density.threshold()))).collect()
    }

    /// This shard's soups. They are dealt out in turn, so that each shard gets its part of every size.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Job> {
        let all = self.settings().into_iter().flat_map(|setting| self.seeds.clone().map(move |seed| (setting, seed)));
        let own = all.skip(self.shard.index() as usize).step_by(self.shard.count() as usize);
        own.map(|((size, density), seed)| self.job(size, density, seed))
    }

    pub fn job_count(&self) -> u64 {
        let all = (u128::from(self.seeds.end() - self.seeds.start()) + 1) * self.settings().len() as u128;
        self.shard.share_of(all)
    }
}
