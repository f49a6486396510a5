//! Adds up the objects that soups have left.

use std::collections::BTreeMap;

use super::kinds::{KindId, Kinds};

/// The maximum number of sample soups that are kept for each kind of object.
pub const MAX_SAMPLES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KindTally {
    pub count: u64,
    /// The lowest numbers of the soups that left this kind, in ascending order.
    pub samples: Vec<u64>,
}

/// The objects of some soups. A sum of tallies does not depend on the order or the grouping in which they are added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The count and samples of each kind, keyed by apgcode.
    pub kinds: BTreeMap<String, KindTally>,
}

impl Tally {
    pub fn objects(&self) -> u128 {
        self.kinds.values().map(|kind| u128::from(kind.count)).sum()
    }

    pub fn add(&mut self, other: Self) {
        for (code, KindTally { count, samples }) in other.kinds {
            let kind = self.kinds.entry(code).or_default();
            kind.count = kind.count.saturating_add(count);
            for soup in samples {
                kind.add_sample(soup);
            }
        }
    }

    /// Returns the kinds, commonest first. Ties are in the order of their codes.
    pub fn by_count(&self) -> Vec<(&str, &KindTally)> {
        let mut kinds: Vec<(&str, &KindTally)> = self.kinds.iter().map(|(code, kind)| (&code[..], kind)).collect();
        kinds.sort_by_key(|(_, kind)| std::cmp::Reverse(kind.count));
        kinds
    }
}

impl KindTally {
    /// Records `soup` as a sample if it is among the `MAX_SAMPLES` lowest numbers so far.
    #[inline(always)]
    fn add_sample(&mut self, soup: u64) {
        if self.samples.get(MAX_SAMPLES - 1).is_none_or(|&last| soup < last)
            && let Err(place) = self.samples.binary_search(&soup)
        {
            self.samples.insert(place, soup);
            self.samples.truncate(MAX_SAMPLES);
        }
    }
}

/// A tally by `KindId`, for one worker's batch.
#[derive(Default)]
pub struct BatchTally {
    /// The tally of each kind, indexed by its `KindId`.
    kinds: Vec<KindTally>,
    /// The kinds that this batch has found, so that `take` need not visit the others.
    found: Vec<KindId>,
}

impl BatchTally {
    #[inline(always)]
    pub fn add(&mut self, id: KindId, count: u64, soup: u64) {
        if self.kinds.len() <= id.index() {
            self.kinds.resize(id.index() + 1, KindTally::default());
        }
        let kind = &mut self.kinds[id.index()];
        if kind.count == 0 {
            self.found.push(id);
        }
        kind.count += count;
        kind.add_sample(soup);
    }

    /// Returns the counts as a `Tally`, and leaves this tally empty for the next batch.
    pub fn take(&mut self, kinds: &Kinds) -> Tally {
        let take_entry = |id: KindId| (kinds.code(id).into(), std::mem::take(&mut self.kinds[id.index()]));
        Tally { kinds: self.found.drain(..).map(take_entry).collect() }
    }
}
