//! The row stepper that HashLife, the soup search and the census share. It steps rows of bits by counting neighbours.
//!
//! Each row is first summed sideways, so that each bit position has the number of live cells among itself and its two
//! neighbours. Three such sums describe a 3x3 block. `next_row` applies Life to them, and a rule that is near Life is
//! Life with a few `Exception`s. `step_strip` runs that down a whole strip of rows with SIMD.

use std::ops::BitXor;

use fearless_simd::prelude::*;

use super::{BitSum, Bits, Gates, TwoInputs};

/// The number of live cells in each 3x3 block, middle cell included, as four bit planes.
#[derive(Clone, Copy)]
pub struct BlockCount<T> {
    pub ones: T,
    pub twos: T,
    pub fours: T,
    pub eights: T,
}

impl<T: Bits> BlockCount<T> {
    /// Adds the sums of the block's three rows, or of its three columns, in any order.
    #[inline(always)]
    pub fn of(a: BitSum<T>, b: BitSum<T>, c: BitSum<T>) -> Self {
        let low = BitSum::of(a.ones, b.ones, c.ones);
        let high = BitSum::of(a.twos, b.twos, c.twos);
        let carry = low.twos & high.ones;
        Self { ones: low.ones, twos: low.twos ^ high.ones, fours: high.twos ^ carry, eights: high.twos & carry }
    }
}

/// One count and state of the middle cell at which a rule differs from Life.
///
/// Each field is a mask: all zeros if that bit must be set, and all ones if it must be clear. So a bit plane XORed
/// with its mask is set exactly where it has the wanted value.
#[derive(Clone, Copy)]
pub struct Exception {
    count: BlockCount<u64>,
    middle: u64,
}

impl Exception {
    /// `count` includes the middle cell, whose `state` is 0 or 1.
    pub fn new(count: u32, state: u32) -> Self {
        let mask = |bit: u32| if bit & 1 == 0 { !0 } else { 0 };
        let count =
            BlockCount { ones: mask(count), twos: mask(count >> 1), fours: mask(count >> 2), eights: mask(count >> 3) };
        Self { count, middle: mask(state) }
    }
}

/// Returns the next generation of the row `middle`. `pair` holds the sums of that row and of one beside it, in either
/// order, and `outer` is the sum of the row on its other side. Two rows that are stepped with the same `pair` share
/// some gates.
#[inline(always)]
pub fn next_row<T: Bits + BitXor<u64, Output = T>>(
    pair: [BitSum<T>; 2],
    outer: BitSum<T>,
    middle: T,
    exceptions: &[Exception],
) -> T {
    let mut next = TwoInputs::life(pair[0], pair[1], outer, middle);
    let count = BlockCount::of(pair[0], pair[1], outer);
    for exception in exceptions {
        let wanted = exception.count;
        let has_count = (count.ones ^ wanted.ones)
            & (count.twos ^ wanted.twos)
            & (count.fours ^ wanted.fours)
            & (count.eights ^ wanted.eights);
        next = next ^ (has_count & (middle ^ exception.middle));
    }
    next
}

/// Steps a tall strip, each of whose rows is one word, by one generation. Each row is written where the one above it
/// was, so the rows that are still exact always come first.
///
/// The strip is cut into as many equal parts as a vector has lanes, and the parts lie side by side: with 4 lanes and 64
/// rows, vector `i` has the rows `i`, `i + 16`, `i + 32` and `i + 48`. The rows above and below those of one vector are
/// then simply the vectors before and after it, except at the two ends.
///
/// Each part has `rows` rows, which is an even number. `words` must have space for two more vectors after the strip.
#[inline(always)]
pub fn step_strip<S: Simd>(simd: S, words: &mut [u64], rows: usize, exceptions: &[Exception]) {
    let lanes = S::u64s::LEN;
    let (strip, spare) = words.split_at_mut(rows * lanes);
    let top = S::u64s::from_slice(simd, &strip[..lanes]);
    let mut own = S::u64s::from_slice(simd, &strip[lanes..][..lanes]);
    // The rows below the end of each part are the first rows of the next part.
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
        written[..lanes].copy_from_slice(next_row([first, second], above, own, exceptions).as_slice());
        written[lanes..].copy_from_slice(next_row([first, second], below, next, exceptions).as_slice());
        above = second;
        first = below;
        own = last;
        written = pair;
    }
}

/// Sums each cell with its neighbours to the west and east. Cells beyond the word count as dead.
#[inline(always)]
fn row_sum<S: Simd>(row: S::u64s) -> BitSum<S::u64s> {
    BitSum::of(row + row, row >> 1, row)
}
