//! Which soups a sweep runs.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::row::{Job, Setting};
use crate::life::{Density, Edges, Rule, Size, Symmetry};
use crate::support::shard::Shard;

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
    pub(super) fn setting(&self, size: Size, density: Density) -> Arc<Setting> {
        Setting::new(size, density, self.edges, self.rule.clone(), self.symmetry)
    }

    /// Each size with each density, once, however often they were given.
    pub(super) fn settings(&self) -> Vec<Arc<Setting>> {
        let mut seen = HashSet::new();
        let pairs = self.sizes.iter().flat_map(|&size| self.densities.iter().map(move |&density| (size, density)));
        let distinct = pairs.filter(|(size, density)| seen.insert((*size, density.threshold())));
        distinct.map(|(size, density)| self.setting(size, density)).collect()
    }

    /// This shard's soups. They are dealt out in turn, so that each shard gets its part of every size.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Job> {
        let jobs_of =
            |setting: Arc<Setting>| self.seeds.clone().map(move |seed| Job { setting: setting.clone(), seed });
        let all = self.settings().into_iter().flat_map(jobs_of);
        all.skip(self.shard.index() as usize).step_by(self.shard.count() as usize)
    }

    pub fn job_count(&self) -> u64 {
        let all = (u128::from(self.seeds.end() - self.seeds.start()) + 1) * self.settings().len() as u128;
        self.shard.count_among(all)
    }
}
