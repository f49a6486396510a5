//! One of several equal parts of a list of soups, so that machines can share the work.

use std::fmt;

/// One of `count` parts of a list of soups. The shards take soups in turn, so each shard has every `count`th soup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    count: u64,
    index: u64,
}

impl Shard {
    /// The only shard of a list that is not split.
    pub const WHOLE: Self = Self { count: 1, index: 0 };

    /// Returns shard `number` of `count`, where `number` counts from 1. Returns `None` if `number` is out of range.
    pub fn new(number: u64, count: u64) -> Option<Self> {
        if (1..=count).contains(&number) { Some(Self { count, index: number - 1 }) } else { None }
    }

    /// Returns the index of this shard, counting from 0.
    pub fn index(self) -> u64 {
        self.index
    }

    /// Returns the number of shards into which the list is split.
    pub fn count(self) -> u64 {
        self.count
    }

    /// Returns how many of the list's first `all` soups belong to this shard.
    pub fn count_among(self, all: u128) -> u64 {
        all.saturating_sub(self.index.into()).div_ceil(self.count.into()).try_into().unwrap_or(u64::MAX)
    }

    /// Converts a soup's position within this shard to its number in the whole list.
    pub fn soup_at(self, position: u64) -> u64 {
        self.index + position * self.count
    }

    /// Converts a soup's number in the whole list to its position within this shard, or `None` if it is in another.
    pub fn position_of(self, number: u64) -> Option<u64> {
        if number % self.count == self.index { Some(number / self.count) } else { None }
    }

    /// Returns whether the two shards have any soup in common, given a list that is long enough.
    pub fn overlaps(self, other: Self) -> bool {
        let divisor = greatest_common_divisor(self.count, other.count);
        self.index % divisor == other.index % divisor
    }
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        let remainder = a % b;
        a = b;
        b = remainder;
    }
    a
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index + 1, self.count)
    }
}
