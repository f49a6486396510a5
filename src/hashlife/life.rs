//! Steps a block under B3/S23.
//!
//! A vector's lanes hold rows that are far apart: with 4 lanes and 64 rows, vector `i` has rows `i`, `i + 16`, `i + 32`
//! and `i + 48`. So the rows above and below are simply the vectors before and after, except at the two ends.
//!
//! Each generation writes a row where the one above it was. The rows that are still exact then always come first.

use fearless_simd::prelude::*;

use super::block::{BLOCK_SIDE, Block, MARGIN, rows_of};
use crate::hashlife::quadtree::{LEAF_SIDE, LeafPlane};
use crate::life::circuit::{BitSum, Gates, TwoInputs};

/// The last generations need only so many rows.
const LATE_ROWS: usize = 48;
const LATE_GENERATIONS: usize = (LATE_ROWS - LEAF_SIDE) / 2;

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

#[inline(always)]
fn step_rows<S: Simd, const ROWS: usize>(simd: S, rows: &mut [u64; ROWS], generations: usize) {
    let count = ROWS / S::u64s::LEN;
    // There is room for the narrowest vectors, and for two more at the end.
    let mut vectors = [S::u64s::splat(simd, 0); BLOCK_SIDE / 2 + 2];
    for (index, vector) in vectors[..count].iter_mut().enumerate() {
        *vector = S::u64s::from_fn(
            simd,
            #[inline(always)]
            |lane| rows[index + lane * count],
        );
    }
    for _ in 0..generations {
        vectors[count] = vectors[0].rotate_elements_left::<1>();
        vectors[count + 1] = vectors[1].rotate_elements_left::<1>();
        let mut above = row_sum::<S>(vectors[0]);
        let mut first = row_sum::<S>(vectors[1]);
        for pair in 0..count / 2 {
            let second = row_sum::<S>(vectors[2 * pair + 2]);
            let below = row_sum::<S>(vectors[2 * pair + 3]);
            vectors[2 * pair] = TwoInputs::life(first, second, above, vectors[2 * pair + 1]);
            vectors[2 * pair + 1] = TwoInputs::life(first, second, below, vectors[2 * pair + 2]);
            above = second;
            first = below;
        }
    }
    for (index, vector) in vectors[..count].iter().enumerate() {
        for (lane, &row) in vector.as_slice().iter().enumerate() {
            rows[index + lane * count] = row;
        }
    }
}

/// Each cell and its neighbours to the west and east.
#[inline(always)]
fn row_sum<S: Simd>(row: S::u64s) -> BitSum<S::u64s> {
    BitSum::of(row + row, row >> 1, row)
}
