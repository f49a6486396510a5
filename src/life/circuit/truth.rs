//! Truth tables of up to nine inputs.

use std::ops::{BitAnd, BitOr, Not};

/// A boolean function, stored as the set of rows in which it is 1. In row `r`, input `i` is bit `i` of `r`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TruthTable([u64; 8]);

impl TruthTable {
    pub const ROWS: usize = 512;
    pub const NONE: Self = Self([0; 8]);

    /// Returns the rows in which input `index` is 1.
    pub fn input(index: usize) -> Self {
        Self(std::array::from_fn(|word| match index {
            // Dividing all ones by 2^(2^i) + 1 gives alternate runs of 2^i bits.
            0..6 => !(u64::MAX / ((1 << (1 << index)) + 1)),
            // The higher inputs are bits of the word's index, so each word is all ones or all zeros.
            _ => 0u64.wrapping_sub(word as u64 >> (index - 6) & 1),
        }))
    }

    pub fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    /// Returns the lowest and the highest row in the set, or `None` if the set is empty.
    #[inline]
    pub fn first_and_last_row(self) -> Option<[usize; 2]> {
        let first = self.0.iter().position(|&word| word != 0)?;
        let last = self.0.iter().rposition(|&word| word != 0)?;
        Some([64 * first + self.0[first].trailing_zeros() as usize, 64 * last + self.0[last].ilog2() as usize])
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Returns the function with one input held at `value`, so that it no longer depends on that input.
    pub fn given(self, input: usize, value: bool) -> Self {
        let kept = self & if value { Self::input(input) } else { !Self::input(input) };
        // Copies each kept row to the row that differs from it only in this input.
        let mirrored = std::array::from_fn(|word| match (input, value) {
            (0..6, true) => kept.0[word] >> (1 << input),
            (0..6, false) => kept.0[word] << (1 << input),
            _ => kept.0[word ^ 1 << (input - 6)],
        });
        kept | Self(mirrored)
    }

    /// Applies `operation` to each pair of words. It uses a plain loop, because with `array::from_fn` a build without
    /// LTO would make a call for each word.
    #[inline]
    fn combine(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        for word in 0..self.0.len() {
            self.0[word] = operation(self.0[word], other.0[word]);
        }
        self
    }
}

impl FromIterator<usize> for TruthTable {
    fn from_iter<Rows: IntoIterator<Item = usize>>(rows: Rows) -> Self {
        let mut truth = Self::NONE;
        for row in rows {
            truth.0[row / 64] |= 1 << (row % 64);
        }
        truth
    }
}

impl BitAnd for TruthTable {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl BitOr for TruthTable {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl Not for TruthTable {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.combine(self, |word, _| !word)
    }
}
