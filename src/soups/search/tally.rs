//! What some soups have left, added up.

use std::collections::BTreeMap;

use super::kinds::{KindId, Kinds};

pub const MAX_SAMPLES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KindTally {
    pub count: u64,
    /// The lowest numbers of the soups that have it, in order.
    pub samples: Vec<u64>,
}

/// The sum does not depend on the order or the grouping of its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// By apgcode.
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

    /// Commonest first, then by code.
    pub fn by_count(&self) -> Vec<(&str, &KindTally)> {
        let mut kinds: Vec<(&str, &KindTally)> = self.kinds.iter().map(|(code, kind)| (&code[..], kind)).collect();
        kinds.sort_by_key(|(_, kind)| std::cmp::Reverse(kind.count));
        kinds
    }
}

impl KindTally {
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
    kinds: Vec<KindTally>,
    met: Vec<KindId>,
}

impl BatchTally {
    #[inline(always)]
    pub fn add(&mut self, id: KindId, count: u64, soup: u64) {
        if self.kinds.len() <= id.index() {
            self.kinds.resize(id.index() + 1, KindTally::default());
        }
        let kind = &mut self.kinds[id.index()];
        if kind.count == 0 {
            self.met.push(id);
        }
        kind.count += count;
        kind.add_sample(soup);
    }

    /// Leaves it empty.
    pub fn take(&mut self, kinds: &Kinds) -> Tally {
        let entry = |id: KindId| (kinds.code(id).into(), std::mem::take(&mut self.kinds[id.index()]));
        Tally { kinds: self.met.drain(..).map(entry).collect() }
    }
}
