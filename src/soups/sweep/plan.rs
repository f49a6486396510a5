//! Describes which soups a sweep runs.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::row::{Job, Setting};
use crate::life::{Density, Edges, Rule, Size, Symmetry};
use crate::support::shard::Shard;

/// The soups of a sweep: one for each combination of a size, a density and a seed.
pub struct SweepPlan {
    pub sizes: Vec<Size>,
    pub densities: Vec<Density>,
    pub seeds: RangeInclusive<u64>,
    pub edges: Edges,
    pub rule: Rule,
    pub symmetry: Symmetry,
    /// The maximum number of generations for which each soup runs.
    pub cap: u64,
    pub with_census: bool,
    pub shard: Shard,
}

impl SweepPlan {
    pub(super) fn setting(&self, size: Size, density: Density) -> Arc<Setting> {
        Setting::new(size, density, self.edges, self.rule.clone(), self.symmetry)
    }

    /// Returns a setting for each combination of a size and a density. A repeated combination is listed only once.
    pub(super) fn settings(&self) -> Vec<Arc<Setting>> {
        let mut seen = HashSet::new();
        let mut settings = Vec::new();
        for &size in &self.sizes {
            for &density in &self.densities {
                if seen.insert((size, density.threshold())) {
                    settings.push(self.setting(size, density));
                }
            }
        }
        settings
    }

    /// Returns this shard's soups. The shards take soups in turn, so that each shard gets its part of every size.
    pub(super) fn jobs(&self) -> impl Iterator<Item = Job> {
        let jobs_of =
            |setting: Arc<Setting>| self.seeds.clone().map(move |seed| Job { setting: setting.clone(), seed });
        let all_jobs = self.settings().into_iter().flat_map(jobs_of);
        all_jobs.skip(self.shard.index() as usize).step_by(self.shard.count() as usize)
    }

    /// Returns the number of soups in this shard.
    pub fn job_count(&self) -> u64 {
        let seed_count = u128::from(self.seeds.end() - self.seeds.start()) + 1;
        self.shard.count_among(seed_count * self.settings().len() as u128)
    }
}
