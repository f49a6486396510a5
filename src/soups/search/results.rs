//! `SearchResults`: which soups have been counted, and what they left.

use std::collections::BTreeMap;

use super::lifespans::LongestLived;
use super::plan::SoupSeries;
use super::tally::Tally;
use crate::soups::results_file::{ResultsError, check_equal};
use crate::support::shard::Shard;

/// The maximum number of shards that an error message lists.
const MAX_SHARDS_IN_ERROR: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct SearchResults {
    pub series: SoupSeries,
    /// For each shard, the number of its soups that have been counted, from its first on. No two shards overlap.
    parts: BTreeMap<Shard, u64>,
    pub tally: Tally,
    pub longest_lived: LongestLived,
    /// The running time, summed over all the runs that contributed to these results.
    pub seconds: f64,
}

impl SearchResults {
    /// Returns empty results, which have no soups and no shard.
    pub fn new(series: SoupSeries) -> Self {
        Self {
            series,
            parts: BTreeMap::new(),
            tally: Tally::default(),
            longest_lived: LongestLived::default(),
            seconds: 0.0,
        }
    }

    /// Returns each shard with the number of its soups that have been counted.
    pub fn parts(&self) -> impl Iterator<Item = (Shard, u64)> {
        self.parts.iter().map(|(&shard, &soups)| (shard, soups))
    }

    pub fn soups(&self) -> u64 {
        self.parts.values().fold(0, |all, &soups| all.saturating_add(soups))
    }

    pub fn soups_per_second(&self) -> f64 {
        self.soups() as f64 / self.seconds.max(1e-9)
    }

    pub fn soups_of(&self, shard: Shard) -> u64 {
        self.parts.get(&shard).copied().unwrap_or(0)
    }

    /// Returns whether the soup with this number in the series has been counted.
    pub fn has_soup(&self, number: u64) -> bool {
        self.parts().any(|(shard, soups)| shard.position_of(number).is_some_and(|position| position < soups))
    }

    /// Records that the first `soups` soups of `shard` have been counted. Fails if `shard` overlaps an earlier one.
    pub fn add_part(&mut self, shard: Shard, soups: u64) -> Result<(), ResultsError> {
        if let Some(&other) = self.parts.keys().find(|other| other.overlaps(shard)) {
            return Err(ResultsError::Overlap(shard, other));
        }
        self.parts.insert(shard, soups);
        Ok(())
    }

    /// Checks that a search of this series and shard can resume from these results.
    pub fn check_resumes(&self, series: &SoupSeries, shard: Shard) -> Result<(), ResultsError> {
        self.check_series(series)?;
        if self.parts.contains_key(&shard) {
            return Ok(());
        }
        let found: Vec<String> = self.parts.keys().take(MAX_SHARDS_IN_ERROR).map(Shard::to_string).collect();
        Err(ResultsError::OtherShard { found: found.join(", "), wanted: shard })
    }

    /// Checks that nothing is lost if these results replace `earlier`.
    pub fn check_covers(&self, earlier: &Self) -> Result<(), ResultsError> {
        earlier.check_series(&self.series)?;
        // Each of our parts holds its soups without a gap. So an earlier shard is covered if the last soup that it has
        // in common with each part is covered, and those soups are all among its last `max_shard_count`.
        let max_shard_count = self.parts.keys().map(|part| part.count()).max().unwrap_or(1);
        for (shard, soups) in earlier.parts() {
            let mut last_positions = soups.saturating_sub(max_shard_count)..soups;
            if !last_positions.all(|position| self.has_soup(shard.soup_at(position))) {
                return Err(ResultsError::WouldLose);
            }
        }
        Ok(())
    }

    /// Adds `tally`, which holds the objects of the shard's next soups, up to but not including position `end`.
    pub fn extend(&mut self, shard: Shard, end: u64, tally: Tally) {
        self.parts.insert(shard, end);
        self.tally.add(tally);
    }

    /// Adds the results of other shards of the same series. After an error, `self` may hold a part of `other`.
    pub fn merge(&mut self, other: Self) -> Result<(), ResultsError> {
        other.check_series(&self.series)?;
        for (shard, soups) in other.parts() {
            self.add_part(shard, soups)?;
        }
        for &lifespan in other.longest_lived.list() {
            self.longest_lived.add(lifespan);
        }
        self.tally.add(other.tally);
        self.seconds += other.seconds;
        Ok(())
    }

    /// Replaces the shards with `Shard::WHOLE` if together they hold exactly the first soups of the series, without a
    /// gap. One machine can then resume the search.
    pub fn join_parts(&mut self) {
        let soups = self.soups();
        let count = self.parts.len() as u64;
        let is_complete =
            |(shard, counted): (Shard, u64)| shard.count() == count && counted == shard.count_among(soups.into());
        if self.parts().all(is_complete) {
            self.parts = BTreeMap::from([(Shard::WHOLE, soups)]);
        }
    }

    fn check_series(&self, wanted: &SoupSeries) -> Result<(), ResultsError> {
        let found = &self.series;
        check_equal("root", &found.root, &wanted.root)?;
        check_equal("symmetry", found.symmetry, wanted.symmetry)?;
        check_equal("rule", found.rule(), wanted.rule())
    }
}
