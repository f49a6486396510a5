//! Chooses how a tall strip of rows, each of one word, is stepped under the search's rule.

use std::collections::BTreeSet;

use fearless_simd::prelude::*;

use crate::life::Rule;
use crate::life::circuit::counting::{Exception, step_strip};
use crate::life::circuit::rows::{EMPTY_ROWS, MAX_ROWS, RowCircuit};
use crate::life::circuit::{Basis, Circuit};

/// A rule that differs from Life at more counts than this is stepped faster by its own circuit.
const MAX_EXCEPTIONS: usize = 6;

/// The bit of a 3x3 block that holds its middle cell.
const MIDDLE_BIT: u32 = 4;

pub enum Kernel {
    Life,
    NearLife(Vec<Exception>),
    Circuit(RowCircuit),
}

impl Kernel {
    /// The number of words past the strip that a kernel may read and write.
    pub const SPARE_WORDS: usize = EMPTY_ROWS.len();

    /// The rule must have two states, and no B0.
    pub fn new(rule: &Rule) -> Self {
        let life = Rule::life();
        let differing = (0..512).filter(|&block| rule.is_live_next(block, 0) != life.is_live_next(block, 0));
        let counts_and_states: BTreeSet<(u32, u32)> =
            differing.map(|block| (block.count_ones(), (block >> MIDDLE_BIT) as u32 & 1)).collect();
        match counts_and_states.len() {
            0 => Self::Life,
            1..=MAX_EXCEPTIONS if Basis::of(rule) == Basis::Count => Self::NearLife(
                counts_and_states.into_iter().map(|(count, state)| Exception::new(count, state)).collect(),
            ),
            _ => Self::Circuit(RowCircuit::new(Circuit::phases(rule).remove(0))),
        }
    }

    /// Returns the number of equal parts, lying side by side, that the strip must be cut into.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self) -> usize {
        if let Self::Circuit(_) = self { 1 } else { S::u64s::LEN }
    }

    /// Steps one generation. Each part has `rows` rows, which is an even number. Each row is written where the one
    /// above it was.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, words: &mut [u64], rows: usize) {
        match self {
            // Life has an arm of its own so that its loop is compiled without the exceptions' gates.
            Self::Life => step_strip(simd, words, rows, &[]),
            Self::NearLife(exceptions) => step_strip(simd, words, rows, exceptions),
            Self::Circuit(circuit) => {
                for first in (0..rows).step_by(MAX_ROWS) {
                    let mut part = [*words[first..].first_chunk().expect("there are spare words")];
                    circuit.step(&mut part, rows - first);
                    words[first..][..MAX_ROWS].copy_from_slice(&part[0][..MAX_ROWS]);
                }
            }
        }
    }
}
