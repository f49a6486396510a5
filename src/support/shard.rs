//! One of several equal parts of a list of soups, so that machines can share the work.

use std::fmt;

/// The soups are dealt out in turn, so a shard has every `count`th one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    count: u64,
    index: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { count: 1, index: 0 };

    /// `number` counts from 1.
    pub fn new(number: u64, count: u64) -> Option<Self> {
        (1..=count).contains(&number).then(|| Self { count, index: number - 1 })
    }

    /// From 0.
    pub fn index(self) -> u64 {
        self.index
    }

    pub fn count(self) -> u64 {
        self.count
    }

    /// How many of the first `all` soups are its own.
    pub fn count_among(self, all: u128) -> u64 {
        all.saturating_sub(self.index.into()).div_ceil(self.count.into()).try_into().unwrap_or(u64::MAX)
    }

    /// The number, among all soups, of the one at `position` among its own.
    pub fn soup_at(self, position: u64) -> u64 {
        self.index + position * self.count
    }

    /// The reverse of `soup_at`.
    pub fn position_of(self, number: u64) -> Option<u64> {
        (number % self.count == self.index).then_some(number / self.count)
    }

    /// Whether they share soups, if the list is long enough.
    pub fn overlaps(self, other: Self) -> bool {
        let mut divisor = self.count;
        let mut rest = other.count;
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        self.index % divisor == other.index % divisor
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index + 1, self.count)
    }
}
