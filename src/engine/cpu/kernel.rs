//! The inner loops, over a layer of eight lanes as `batch` lays them out.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::life::circuit::{BitSum, Gates, TwoInputs};

pub const LANES: usize = 8;

/// The distance in bytes from one lane to the next. The extra 512 bytes spread the lanes over the cache's sets.
pub const LANE_PITCH: usize = 256 * 1024 + 512;

pub const LAYER_BYTES: usize = LANES * LANE_PITCH;

/// The length of a *span*, the slice whose bounds are checked once for an access to all lanes. It runs from an offset
/// in the first lane to four of the widest vectors past the same offset in the last lane.
pub const SPAN_BYTES: usize = (LANES - 1) * LANE_PITCH + 256;

/// An unrolled `for` loop, so that its offsets into the lanes become constants.
macro_rules! unroll {
    (for $name:ident in [$($value:literal),*] $body:block) => {
        $({
            let $name: usize = $value;
            $body
        })*
    };
}
pub(super) use unroll;

/// A run of bytes to step in each lane, and where their next generation goes.
#[derive(Clone, Copy)]
pub struct LaneSegment {
    /// The offset in each lane of the present generation's bytes.
    pub from: usize,
    /// The offset at which the next generation is written. It is at least a row and a unit of work before `from`, so
    /// writing overwrites only cells that are no longer needed.
    pub to: usize,
    pub length: usize,
    /// The number of bytes in a row.
    pub stride: usize,
}

/// What a rule's kernel does with a segment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SegmentWork {
    /// The cells have just been loaded at the segment's `to`. Only the layer of live cells is filled in there.
    FindLive,
    /// The cells at `from` are stepped one generation, and written at `to`.
    Step,
}

pub fn vector_bytes<S: Simd>(_: S) -> usize {
    S::u8s::LEN
}

/// Returns the span that starts at `place`, and checks its bounds once for all lanes. Every offset within the span is a
/// constant, and needs no further check.
#[inline(always)]
fn span_at(layer: &[u8], place: usize) -> Range<usize> {
    assert!(layer.len() == LAYER_BYTES && place <= LAYER_BYTES - SPAN_BYTES, "lanes end with slack");
    place..place + SPAN_BYTES
}

/// Loads a vector of neighbours. `row` is 0 to 2 and `column` is 0 to 9. Row 1, column 1 is lane 0 at `place`.
#[inline(always)]
pub fn cells_near<S: Simd>(simd: S, layer: &[u8], place: usize, stride: usize, row: usize, column: usize) -> S::u8s {
    let span = &layer[span_at(layer, place + row * stride - stride - 1)];
    let x = column + LANES - 1;
    S::u8s::from_slice(simd, &span[x % LANES * LANE_PITCH + x / LANES..][..S::u8s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(cells: S::u8s, layer: &mut [u8], place: usize, lane: usize) {
    let span = span_at(layer, place);
    cells.store_slice(&mut layer[span][lane * LANE_PITCH..][..S::u8s::LEN]);
}

/// Returns the number of live cells in three rows of a column. `column` is numbered as in `cells_near`.
#[inline(always)]
pub fn column_sum<S: Simd, G: Gates<S::u8s>>(
    simd: S,
    layer: &[u8],
    place: usize,
    stride: usize,
    column: usize,
) -> BitSum<S::u8s> {
    G::sum(
        cells_near(simd, layer, place, stride, 0, column),
        cells_near(simd, layer, place, stride, 2, column),
        cells_near(simd, layer, place, stride, 1, column),
    )
}

/// Steps a segment one generation under Life (B3/S23).
#[inline(always)]
pub fn step_life<S: Simd>(simd: S, layer: &mut [u8], segment: LaneSegment) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return step_with::<_, super::ternary::ThreeInputs>(avx512, layer, segment);
    }
    step_with::<S, TwoInputs>(simd, layer, segment);
}

/// Steps Life with the gates `G`. Lanes are stepped in pairs, because two adjacent cells share two column sums.
#[inline(always)]
fn step_with<S: Simd, G: Gates<S::u8s>>(simd: S, layer: &mut [u8], segment: LaneSegment) {
    let stride = segment.stride;
    for index in 0..segment.length / S::u8s::LEN {
        let from = segment.from + index * S::u8s::LEN;
        let to = segment.to + index * S::u8s::LEN;
        let mut west = column_sum::<S, G>(simd, layer, from, stride, 0);
        let mut first = column_sum::<S, G>(simd, layer, from, stride, 1);
        unroll!(for lane in [0, 2, 4, 6] {
            let second = column_sum::<S, G>(simd, layer, from, stride, lane + 2);
            let left = G::life(first, second, west, cells_near(simd, layer, from, stride, 1, lane + 1));
            let east = column_sum::<S, G>(simd, layer, from, stride, lane + 3);
            let right = G::life(first, second, east, cells_near(simd, layer, from, stride, 1, lane + 2));
            store::<S>(left, layer, to, lane);
            store::<S>(right, layer, to, lane + 1);
            west = second;
            first = east;
        });
    }
}

/// Swaps bit `i` of lane `j` with bit `j` of lane `i`, for each byte in `range`.
#[inline(always)]
pub fn transpose(layer: &mut [u8], range: Range<usize>) {
    let count = range.len() / 8;
    let words: &mut [u64] =
        &mut bytemuck::cast_slice_mut(layer)[range.start / 8..][..(LANES - 1) * LANE_PITCH / 8 + count];
    for index in 0..count.min(LANE_PITCH / 8) {
        let mut rows: [u64; LANES] = std::array::from_fn(|lane| words[lane * LANE_PITCH / 8 + index]);
        for (distance, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            for pair in 0..4 {
                let low = pair / distance * 2 * distance + pair % distance;
                let moved = (rows[low] >> distance ^ rows[low + distance]) & u64::from_ne_bytes([mask; 8]);
                rows[low] ^= moved << distance;
                rows[low + distance] ^= moved;
            }
        }
        for (lane, row) in rows.into_iter().enumerate() {
            words[lane * LANE_PITCH / 8 + index] = row;
        }
    }
}
