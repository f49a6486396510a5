//! The inner loops, over a layer of eight lanes as `batch` lays them out.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::life::circuit::Bits;

pub const LANES: usize = 8;

/// The bytes from one lane to the next. The odd part spreads the lanes over the cache's sets.
pub const PITCH: usize = 256 * 1024 + 512;

pub const LAYER: usize = LANES * PITCH;

/// What one place of every lane spans, with room for four of the widest vectors.
pub const SPAN: usize = (LANES - 1) * PITCH + 256;

/// A `for` loop that is written out, so that its offsets into the lanes become constants.
macro_rules! written_out {
    (for $name:ident in [$($value:literal),*] $body:block) => {
        $({
            let $name: usize = $value;
            $body
        })*
    };
}
pub(super) use written_out;

/// Bytes of each lane to step, and where their next generation goes.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: usize,
    /// At least a row and a unit of work before `from`, where nothing is needed any more.
    pub to: usize,
    pub length: usize,
    /// The bytes in a row.
    pub stride: usize,
}

pub fn vector_bytes<S: Simd>(_: S) -> usize {
    S::u8s::LEN
}

/// One bounds check then serves all lanes, since every offset within the span is a constant.
#[inline(always)]
fn span_at(layer: &[u8], place: usize) -> Range<usize> {
    assert!(layer.len() == LAYER && place <= LAYER - SPAN, "lanes end with slack");
    place..place + SPAN
}

/// A vector of cells in row 0 to 2 and column 0 to 9, where row 1 and column 1 is lane 0 at `place`.
#[inline(always)]
pub fn cells_near<S: Simd>(simd: S, layer: &[u8], place: usize, stride: usize, row: usize, column: usize) -> S::u8s {
    let span = &layer[span_at(layer, place + row * stride - stride - 1)];
    let x = column + LANES - 1;
    S::u8s::from_slice(simd, &span[x % LANES * PITCH + x / LANES..][..S::u8s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(cells: S::u8s, layer: &mut [u8], place: usize, lane: usize) {
    let span = span_at(layer, place);
    cells.store_slice(&mut layer[span][lane * PITCH..][..S::u8s::LEN]);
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

/// One way to work Life out, for one kind of instruction.
pub trait Gates<T> {
    fn sum(a: T, b: T, c: T) -> Sum<T>;

    /// The four rules, for a cell in one of the columns `p` and `q`, with `outer` on its other side.
    fn life(p: Sum<T>, q: Sum<T>, outer: Sum<T>, centre: T) -> T;
}

pub struct TwoInputs;

impl<T: Bits> Gates<T> for TwoInputs {
    #[inline(always)]
    fn sum(a: T, b: T, c: T) -> Sum<T> {
        Sum::of(a, b, c)
    }

    /// A random search found this circuit of 14 two-input gates. Four depend on the pair alone and so
    /// serve both its cells, which makes 12 a cell.
    #[inline(always)]
    fn life(p: Sum<T>, q: Sum<T>, outer: Sum<T>, centre: T) -> T {
        let (ones, twos) = (p.ones ^ q.ones, p.twos ^ q.twos);
        let odd = ones ^ outer.ones;
        let all_twos = twos ^ outer.twos;
        let enough = ((twos ^ q.ones) | all_twos) ^ (p.twos & q.twos);
        let wrong = (ones | (odd ^ q.ones)) ^ all_twos;
        (centre | odd) & enough & !wrong
    }
}

#[inline(always)]
pub fn column_sum<S: Simd, G: Gates<S::u8s>>(
    simd: S,
    layer: &[u8],
    place: usize,
    stride: usize,
    column: usize,
) -> Sum<S::u8s> {
    G::sum(
        cells_near(simd, layer, place, stride, 0, column),
        cells_near(simd, layer, place, stride, 2, column),
        cells_near(simd, layer, place, stride, 1, column),
    )
}

/// Steps B3/S23.
#[inline(always)]
pub fn step_life<S: Simd>(simd: S, layer: &mut [u8], stretch: Stretch) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return step_with::<_, super::ternary::ThreeInputs>(avx512, layer, stretch);
    }
    step_with::<S, TwoInputs>(simd, layer, stretch);
}

#[inline(always)]
fn step_with<S: Simd, G: Gates<S::u8s>>(simd: S, layer: &mut [u8], stretch: Stretch) {
    let stride = stretch.stride;
    for index in 0..stretch.length / S::u8s::LEN {
        let (from, to) = (stretch.from + index * S::u8s::LEN, stretch.to + index * S::u8s::LEN);
        let mut west = column_sum::<S, G>(simd, layer, from, stride, 0);
        let mut first = column_sum::<S, G>(simd, layer, from, stride, 1);
        written_out!(for lane in [0, 2, 4, 6] {
            let second = column_sum::<S, G>(simd, layer, from, stride, lane + 2);
            let left = G::life(first, second, west, cells_near(simd, layer, from, stride, 1, lane + 1));
            let east = column_sum::<S, G>(simd, layer, from, stride, lane + 3);
            let right = G::life(first, second, east, cells_near(simd, layer, from, stride, 1, lane + 2));
            store::<S>(left, layer, to, lane);
            store::<S>(right, layer, to, lane + 1);
            (west, first) = (second, east);
        });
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
            assert_eq!(TwoInputs::life(own, other, outer, cell(4)), expected, "{block:09b}");
            assert_eq!(TwoInputs::life(other, own, outer, cell(4)), expected, "{block:09b}");
        }
    }
}
