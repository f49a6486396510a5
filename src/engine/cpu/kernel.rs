//! The inner loops, over a layer of eight lanes as `batch` lays them out.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::life::circuit::Bits;

pub const LANES: usize = 8;

/// The bytes from one lane to the next. The odd part spreads the lanes over the cache's sets.
pub const PITCH: usize = 256 * 1024 + 512;

/// What one place of every lane spans, with a byte before it and the widest vector and a byte after.
const SPAN: usize = (LANES - 1) * PITCH + 66;

/// Bytes of each lane to step, and where their next generation goes.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: usize,
    /// At least a row and a vector before `from`, where nothing is needed any more.
    pub to: usize,
    pub length: usize,
    /// The bytes in a row.
    pub stride: usize,
}

pub fn vector_bytes<S: Simd>(_: S) -> usize {
    S::u8s::LEN
}

/// A vector of cells in row 0 to 2 and column 0 to 9, where row 1 and column 1 is lane 0 at `place`.
#[inline(always)]
pub fn cells_near<S: Simd>(simd: S, layer: &[u8], place: usize, stride: usize, row: usize, column: usize) -> S::u8s {
    // One bounds check serves a whole row, since every offset within it is a constant.
    let span: &[u8; SPAN] = layer[place + row * stride - stride - 1..].first_chunk().expect("lanes end with slack");
    let x = column + LANES - 1;
    S::u8s::from_slice(simd, &span[x % LANES * PITCH + x / LANES..][..S::u8s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(cells: S::u8s, layer: &mut [u8], place: usize, lane: usize) {
    let span: &mut [u8; SPAN] = layer[place..].first_chunk_mut().expect("lanes end with slack");
    cells.store_slice(&mut span[lane * PITCH..][..S::u8s::LEN]);
}

/// The live cells among three, as two bits.
#[derive(Clone, Copy)]
pub struct Sum<T> {
    pub ones: T,
    pub twos: T,
}

impl<T: Bits> Sum<T> {
    #[inline(always)]
    pub fn of(a: T, b: T, c: T) -> Self {
        Self { ones: a ^ b ^ c, twos: (a & b) | ((a ^ b) & c) }
    }
}

#[inline(always)]
pub fn column_sum<S: Simd>(simd: S, layer: &[u8], place: usize, stride: usize, column: usize) -> Sum<S::u8s> {
    Sum::of(
        cells_near(simd, layer, place, stride, 0, column),
        cells_near(simd, layer, place, stride, 2, column),
        cells_near(simd, layer, place, stride, 1, column),
    )
}

/// The four rules, for a cell in one of the columns `p` and `q`, with `outer` on its other side.
///
/// A random search found this circuit of 14 two-input gates. Four depend on the pair alone and so
/// serve both its cells, which makes 12 a cell.
#[inline(always)]
pub fn life<T: Bits>(p: Sum<T>, q: Sum<T>, outer: Sum<T>, centre: T) -> T {
    let (ones, twos) = (p.ones ^ q.ones, p.twos ^ q.twos);
    let odd = ones ^ outer.ones;
    let all_twos = twos ^ outer.twos;
    let enough = ((twos ^ q.ones) | all_twos) ^ (p.twos & q.twos);
    let wrong = (ones | (odd ^ q.ones)) ^ all_twos;
    (centre | odd) & enough & !wrong
}

/// Steps B3/S23.
#[inline(always)]
pub fn step_life<S: Simd>(simd: S, layer: &mut [u8], stretch: Stretch) {
    let stride = stretch.stride;
    for offset in (0..stretch.length).step_by(S::u8s::LEN) {
        let (from, to) = (stretch.from + offset, stretch.to + offset);
        let mut west = column_sum(simd, layer, from, stride, 0);
        let mut first = column_sum(simd, layer, from, stride, 1);
        for lane in [0, 2, 4, 6] {
            let second = column_sum(simd, layer, from, stride, lane + 2);
            let left = life(first, second, west, cells_near(simd, layer, from, stride, 1, lane + 1));
            store::<S>(left, layer, to, lane);
            let east = column_sum(simd, layer, from, stride, lane + 3);
            let right = life(first, second, east, cells_near(simd, layer, from, stride, 1, lane + 2));
            store::<S>(right, layer, to, lane + 1);
            (west, first) = (second, east);
        }
    }
}

/// Marks the cells in state 1.
#[inline(always)]
pub fn find_live<S: Simd>(simd: S, states: &[u8], live: &mut [u8], range: Range<usize>) {
    for lane in 0..LANES {
        let (start, length) = (lane * PITCH + range.start, range.len());
        let live = &mut live[start..][..length];
        live.copy_from_slice(&states[start..][..length]);
        for layer in states.chunks_exact(LANES * PITCH).skip(1) {
            for (live, dying) in
                live.chunks_exact_mut(S::u8s::LEN).zip(layer[start..][..length].chunks_exact(S::u8s::LEN))
            {
                (S::u8s::from_slice(simd, live) & !S::u8s::from_slice(simd, dying)).store_slice(live);
            }
        }
    }
}

/// Swaps bit `i` of lane `j` with bit `j` of lane `i`, for each byte in `range`.
#[inline(always)]
pub fn transpose(layer: &mut [u8], range: Range<usize>) {
    let count = range.len() / 8;
    let words: &mut [u64] = &mut bytemuck::cast_slice_mut(layer)[range.start / 8..][..(LANES - 1) * PITCH / 8 + count];
    for index in 0..count.min(PITCH / 8) {
        let mut rows: [u64; LANES] = std::array::from_fn(|lane| words[lane * PITCH / 8 + index]);
        for (distance, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            for pair in 0..4 {
                let low = pair / distance * 2 * distance + pair % distance;
                let moved = (rows[low] >> distance ^ rows[low + distance]) & u64::from_ne_bytes([mask; 8]);
                rows[low] ^= moved << distance;
                rows[low + distance] ^= moved;
            }
        }
        for (lane, row) in rows.into_iter().enumerate() {
            words[lane * PITCH / 8 + index] = row;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_circuit_is_life_for_either_cell_of_the_pair() {
        for block in 0..512u32 {
            let cell = |index: u32| block >> index & 1 == 1;
            let [outer, own, other] = [0, 3, 6].map(|top| Sum::of(cell(top), cell(top + 1), cell(top + 2)));
            let expected = block.count_ones() == 3 || block.count_ones() == 4 && cell(4);
            assert_eq!(life(own, other, outer, cell(4)), expected, "{block:09b}");
            assert_eq!(life(other, own, outer, cell(4)), expected, "{block:09b}");
        }
    }
}
