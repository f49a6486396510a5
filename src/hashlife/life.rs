//! Steps a block under B3/S23.

use fearless_simd::prelude::*;

use super::block::{BLOCK_SIDE, Block, MARGIN, rows_of};
use super::quadtree::{LEAF_SIDE, LeafPlane};
use crate::life::circuit::counting::step_strip;

/// Fewer rows are still exact with each generation, so the last `LATE_GENERATIONS` are stepped on only this many.
const LATE_ROWS: usize = 48;
const LATE_GENERATIONS: usize = (LATE_ROWS - LEAF_SIDE) / 2;

/// The number of words in the widest vector, which is that of AVX-512.
const MAX_LANES: usize = 8;

/// A block's rows in the order that `step_strip` needs, with its two spare vectors. They are aligned because a vector
/// that lies across two cache lines takes twice as long to load or store.
#[repr(align(64))]
struct Strip([u64; BLOCK_SIDE + 2 * MAX_LANES]);

#[inline(always)]
pub fn step<S: Simd>(simd: S, block: Block<'_>, generations: usize, middle: &mut LeafPlane) {
    let mut rows = rows_of(block, 0);
    let early = generations.saturating_sub(LATE_GENERATIONS);
    if early > 0 {
        step_rows::<S, BLOCK_SIDE>(simd, &mut rows, early);
    }
    let late_rows = rows[MARGIN - generations..].first_chunk_mut().expect("at most the margin is left out");
    step_rows::<S, LATE_ROWS>(simd, late_rows, generations - early);
    for (cells, row) in middle.iter_mut().zip(late_rows) {
        *cells = (*row >> MARGIN) as u32;
    }
}

/// Steps `rows` by so many generations. Each generation moves the rows up by one.
#[inline(always)]
fn step_rows<S: Simd, const ROWS: usize>(simd: S, rows: &mut [u64; ROWS], generations: usize) {
    let lanes = S::u64s::LEN;
    let rows_per_lane = ROWS / lanes;
    let mut strip = Strip([0; _]);
    for index in 0..rows_per_lane {
        let vector = S::u64s::from_fn(
            simd,
            #[inline(always)]
            |lane| rows[index + lane * rows_per_lane],
        );
        strip.0[index * lanes..][..lanes].copy_from_slice(vector.as_slice());
    }
    for _ in 0..generations {
        step_strip(simd, &mut strip.0, rows_per_lane, &[]);
    }
    for index in 0..rows_per_lane {
        for lane in 0..lanes {
            rows[index + lane * rows_per_lane] = strip.0[index * lanes + lane];
        }
    }
}
