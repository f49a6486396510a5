//! `SearchResults`: which soups have been counted, and what they left.

use std::collections::BTreeMap;

use super::ResultsError;
use super::lifespans::LongestLived;
use super::plan::SoupSeries;
use super::tally::Tally;
use crate::support::shard::Shard;

#[derive(Clone, Debug, PartialEq)]
pub struct SearchResults {
    pub series: SoupSeries,
    /// It holds the first so many soups of each of these shards. No two of them share a soup.
    parts: BTreeMap<Shard, u64>,
    pub tally: Tally,
    pub longest_lived: LongestLived,
    /// Summed over all the runs that it came from.
    pub seconds: f64,
}

impl SearchResults {
    /// With no soups, and no shard.
    pub fn new(series: SoupSeries) -> Self {
        let (tally, longest_lived) = Default::default();
        Self { series, parts: BTreeMap::new(), tally, longest_lived, seconds: 0.0 }
    }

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

    pub fn has_soup(&self, number: u64) -> bool {
        self.parts().any(|(shard, soups)| shard.position_of(number).is_some_and(|position| position < soups))
    }

    /// Says that it holds a shard's first `soups`, unless that shares soups with one that it has.
    pub fn add_part(&mut self, shard: Shard, soups: u64) -> Result<(), ResultsError> {
        if let Some(&other) = self.parts.keys().find(|other| other.overlaps(shard)) {
            return Err(ResultsError::Overlap(shard, other));
        }
        self.parts.insert(shard, soups);
        Ok(())
    }

    /// Checks that a search of this series and shard can go on from here.
    pub fn check_resumes(&self, series: &SoupSeries, shard: Shard) -> Result<(), ResultsError> {
        self.check_series(series)?;
        if self.parts.contains_key(&shard) {
            return Ok(());
        }
        let found: Vec<String> = self.parts.keys().take(8).map(Shard::to_string).collect();
        Err(ResultsError::OtherShard { found: found.join(", "), wanted: shard })
    }

    /// Checks that nothing is lost if these results replace `earlier`.
    pub fn check_covers(&self, earlier: &Self) -> Result<(), ResultsError> {
        earlier.check_series(&self.series)?;
        // A shard's soups are all here if the last of those that it shares with each part is.
        let is_covered = |(shard, soups): (Shard, u64)| {
            let stride = self.parts.keys().map(|part| part.count()).max().unwrap_or(1);
            (soups.saturating_sub(stride)..soups).all(|position| self.has_soup(shard.soup_at(position)))
        };
        if earlier.parts().all(is_covered) { Ok(()) } else { Err(ResultsError::WouldLose) }
    }

    /// Adds the objects of the shard's next soups, up to this position.
    pub fn extend(&mut self, shard: Shard, end: u64, tally: Tally) {
        self.parts.insert(shard, end);
        self.tally.add(tally);
    }

    /// After an error, it may hold only a part of `other`.
    pub fn merge(&mut self, other: Self) -> Result<(), ResultsError> {
        other.check_series(&self.series)?;
        other.parts().try_for_each(|(shard, soups)| self.add_part(shard, soups))?;
        for &lifespan in other.longest_lived.list() {
            self.longest_lived.add(lifespan);
        }
        self.tally.add(other.tally);
        self.seconds += other.seconds;
        Ok(())
    }

    /// If its shards together hold just the first so many soups, it becomes a search with no shards, which one
    /// machine can go on with.
    pub fn join_parts(&mut self) {
        let soups = self.soups();
        let count = self.parts.len() as u64;
        if self.parts().all(|(shard, own)| shard.count() == count && own == shard.count_among(soups.into())) {
            self.parts = BTreeMap::from([(Shard::WHOLE, soups)]);
        }
    }

    fn check_series(&self, wanted: &SoupSeries) -> Result<(), ResultsError> {
        let texts = |series: &SoupSeries| [series.root.clone(), series.symmetry.to_string(), series.rule().to_string()];
        let mut pairs =
            ["root", "symmetry", "rule"].into_iter().zip(texts(&self.series).into_iter().zip(texts(wanted)));
        match pairs.find(|(_, (found, wanted))| found != wanted) {
            Some((what, (found, wanted))) => Err(ResultsError::OtherSeries { what, found, wanted }),
            None => Ok(()),
        }
    }
}
