//! Steps a tall strip of rows, each of one word, by one generation.

use fearless_simd::prelude::*;

use super::plane::SPAN;
use crate::life::Rule;
use crate::life::circuit::rows::{EMPTY_ROWS, MOST_ROWS, RowCircuit};
use crate::life::circuit::{BitSum, Circuit, Gates, TwoInputs};

pub struct Kernel {
    /// Life needs none.
    circuit: Option<RowCircuit>,
}

impl Kernel {
    /// How far past the rows that are asked for it may read and write.
    pub const SPARE_BLOCKS: usize = EMPTY_ROWS.len().div_ceil(SPAN);

    /// The rule has two states, and no B0.
    pub fn new(rule: &Rule) -> Self {
        Self { circuit: (!rule.is_life()).then(|| RowCircuit::new(Circuit::phases(rule).remove(0))) }
    }

    /// Works out at least `count` rows. Each is written where the one above it was.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, rows: &mut [u64], count: usize) {
        let Some(circuit) = &mut self.circuit else { return step_life(simd, rows, count) };
        for first in (0..count).step_by(MOST_ROWS) {
            let mut part = [*rows[first..].first_chunk().expect("there are spare rows")];
            circuit.step(&mut part, count - first);
            rows[first..][..MOST_ROWS].copy_from_slice(&part[0][..MOST_ROWS]);
        }
    }
}

#[inline(always)]
fn step_life<S: Simd>(simd: S, rows: &mut [u64], count: usize) {
    let lanes = S::u64s::LEN;
    for first in (0..count).step_by(lanes) {
        let window = &mut rows[first..first + lanes + 2];
        let above = S::u64s::from_slice(simd, &window[..lanes]);
        let own = S::u64s::from_slice(simd, &window[1..lanes + 1]);
        let column = BitSum::of(above, S::u64s::from_slice(simd, &window[2..]), own);
        let west = BitSum { ones: column.ones + column.ones, twos: column.twos + column.twos };
        let east = BitSum { ones: column.ones >> 1, twos: column.twos >> 1 };
        window[..lanes].copy_from_slice(TwoInputs::life(column, west, east, own).as_slice());
    }
}
