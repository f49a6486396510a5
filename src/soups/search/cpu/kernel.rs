//! Steps a tall strip of rows, each of one word, by one generation.
//!
//! The strip is cut into as many equal parts as a vector has lanes, and the parts lie side by side. So the rows above
//! and below those of one vector are simply the vectors before and after, except at the two ends.

use fearless_simd::prelude::*;

use crate::life::Rule;
use crate::life::circuit::rows::{EMPTY_ROWS, MAX_ROWS, RowCircuit};
use crate::life::circuit::{Basis, BitSum, Circuit, Gates, TwoInputs};

/// A rule that differs from Life at more counts than this is stepped faster by its own circuit.
const MAX_EXCEPTIONS: usize = 6;

/// A count of live cells in a 3x3 block at which a rule differs from Life. Its four bits, lowest first, and then the
/// middle cell's state, are each given as a word of zeros if it must be set, and of ones if it must be clear.
pub type Exception = [u64; 5];

pub enum Kernel {
    Life,
    NearLife(Vec<Exception>),
    Circuit(RowCircuit),
}

impl Kernel {
    /// How far past the strip it may read and write.
    pub const SPARE_WORDS: usize = EMPTY_ROWS.len();

    /// The rule has two states, and no B0.
    pub fn new(rule: &Rule) -> Self {
        let life = Rule::life();
        let mut exceptions = Vec::new();
        for block in (0..512).filter(|&block| rule.is_live_next(block, 0) != life.is_live_next(block, 0)) {
            let inputs = block.count_ones() as usize | block & 16;
            exceptions.push(std::array::from_fn(|bit| if inputs >> bit & 1 == 0 { !0 } else { 0 }));
        }
        exceptions.sort_unstable();
        exceptions.dedup();
        match exceptions.len() {
            0 => Self::Life,
            1..=MAX_EXCEPTIONS if Basis::of(rule) == Basis::Count => Self::NearLife(exceptions),
            _ => Self::Circuit(RowCircuit::new(Circuit::phases(rule).remove(0))),
        }
    }

    /// The parts that the strip is cut into.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self) -> usize {
        if let Self::Circuit(_) = self { 1 } else { S::u64s::LEN }
    }

    /// Each part has `rows` rows, an even number. Each row is written where the one above it was.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, words: &mut [u64], rows: usize) {
        match self {
            Self::Life => step_near_life(simd, words, rows, &[]),
            Self::NearLife(exceptions) => step_near_life(simd, words, rows, exceptions),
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

#[inline(always)]
fn step_near_life<S: Simd>(simd: S, words: &mut [u64], rows: usize, exceptions: &[Exception]) {
    let lanes = S::u64s::LEN;
    let (strip, spare) = words.split_at_mut(rows * lanes);
    let top = S::u64s::from_slice(simd, &strip[..lanes]);
    let mut own = S::u64s::from_slice(simd, &strip[lanes..][..lanes]);
    spare[..lanes].copy_from_slice(top.rotate_elements_left::<1>().as_slice());
    spare[lanes..][..lanes].copy_from_slice(own.rotate_elements_left::<1>().as_slice());

    let mut above = row_sum::<S>(top);
    let mut first = row_sum::<S>(own);
    let mut pairs = words[..(rows + 2) * lanes].chunks_exact_mut(2 * lanes);
    let mut written = pairs.next().expect("there are at least two rows");
    for pair in pairs {
        let next = S::u64s::from_slice(simd, &pair[..lanes]);
        let last = S::u64s::from_slice(simd, &pair[lanes..]);
        let second = row_sum::<S>(next);
        let below = row_sum::<S>(last);
        written[..lanes].copy_from_slice(next_row::<S>([first, second, above], own, exceptions).as_slice());
        written[lanes..].copy_from_slice(next_row::<S>([first, second, below], next, exceptions).as_slice());
        above = second;
        first = below;
        own = last;
        written = pair;
    }
}

/// Each cell and its neighbours to the west and east.
#[inline(always)]
fn row_sum<S: Simd>(row: S::u64s) -> BitSum<S::u64s> {
    BitSum::of(row + row, row >> 1, row)
}

/// `centre` is the row of `p` or of `q`, and `outer` is on its other side.
#[inline(always)]
fn next_row<S: Simd>([p, q, outer]: [BitSum<S::u64s>; 3], centre: S::u64s, exceptions: &[Exception]) -> S::u64s {
    let mut next = TwoInputs::life(p, q, outer, centre);
    let low = BitSum::of(p.ones, q.ones, outer.ones);
    let high = BitSum::of(p.twos, q.twos, outer.twos);
    let carry = low.twos & high.ones;
    let twos = low.twos ^ high.ones;
    let fours = high.twos ^ carry;
    let eights = high.twos & carry;
    for &[one, two, four, eight, middle] in exceptions {
        next ^= (low.ones ^ one) & (twos ^ two) & (fours ^ four) & (eights ^ eight) & (centre ^ middle);
    }
    next
}
