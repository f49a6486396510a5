//! Steps a group of boards under Life.

use fearless_simd::prelude::*;

use super::Layout;
use crate::life::circuit::{BitSum, Gates, TwoInputs};

#[inline(always)]
pub fn step<S: Simd>(simd: S, layout: Layout, present: &[u8], next: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return step_with::<_, crate::engine::cpu::ternary::ThreeInputs>(avx512, layout, present, next);
    }
    step_with::<S, TwoInputs>(simd, layout, present, next);
}

#[inline(always)]
fn step_with<S: Simd, G: Gates<S::u8s>>(simd: S, layout: Layout, present: &[u8], next: &mut [u8]) {
    if layout.cell_bytes == 1 {
        step_narrow::<S, G>(simd, layout, present, next);
    } else {
        for y in 0..layout.height {
            step_wide_row::<S, G>(simd, layout, &present[y * layout.row_bytes()..], &mut next[layout.row(y)]);
        }
    }
}

/// Steps all the rows as one run of bytes. What that leaves in the border is overwritten before it is read.
#[inline(always)]
fn step_narrow<S: Simd, G: Gates<S::u8s>>(simd: S, layout: Layout, present: &[u8], next: &mut [u8]) {
    let vector_bytes = S::u8s::LEN;
    let span = layout.span();
    let row_bytes = layout.row_bytes();
    // A window has a vector's cells, and the one on either side of them.
    let windows = |row: usize| present[row * row_bytes..].windows(vector_bytes + 2).step_by(vector_bytes);
    let results = next[span.start..][..span.len().next_multiple_of(vector_bytes)].chunks_exact_mut(vector_bytes);
    for (((result, above), own), below) in results.zip(windows(0)).zip(windows(1)).zip(windows(2)) {
        let [above, own_sum, below] =
            [row_sum::<S, G>(simd, above), row_sum::<S, G>(simd, own), row_sum::<S, G>(simd, below)];
        G::life(own_sum, above, below, super::load(simd, own, 1)).store_slice(result);
    }
}

#[inline(always)]
fn row_sum<S: Simd, G: Gates<S::u8s>>(simd: S, window: &[u8]) -> BitSum<S::u8s> {
    G::sum(super::load(simd, window, 0), super::load(simd, window, 2), super::load(simd, window, 1))
}

/// Steps one row, two cells at a time, because those share two of their columns. `rows` starts with the row above.
#[inline(always)]
fn step_wide_row<S: Simd, G: Gates<S::u8s>>(simd: S, layout: Layout, rows: &[u8], next: &mut [u8]) {
    let cell = S::u8s::LEN;
    let row_bytes = layout.row_bytes();
    // These are a row's cells in pairs. In a row of odd length, the last pair ends with the next row's first cell.
    let pairs = |row: usize| rows[row * row_bytes..].chunks_exact(2 * cell);
    let mut columns = pairs(0).zip(pairs(1)).zip(pairs(2));
    let Some(first_columns) = columns.next() else { return };
    let (mut west, _) = column_of::<S, G>(simd, first_columns, 0);
    let (mut left, mut left_cell) = column_of::<S, G>(simd, first_columns, cell);

    let mut results = next.chunks_exact_mut(2 * cell);
    for (results, next_columns) in results.by_ref().zip(columns.by_ref()) {
        let (right, right_cell) = column_of::<S, G>(simd, next_columns, 0);
        let (east, east_cell) = column_of::<S, G>(simd, next_columns, cell);
        G::life(left, right, west, left_cell).store_slice(&mut results[..cell]);
        G::life(left, right, east, right_cell).store_slice(&mut results[cell..]);
        west = right;
        left = east;
        left_cell = east_cell;
    }
    let last_result = results.into_remainder();
    if !last_result.is_empty()
        && let Some(last_columns) = columns.next()
    {
        let (right, _) = column_of::<S, G>(simd, last_columns, 0);
        G::life(left, right, west, left_cell).store_slice(last_result);
    }
}

/// Returns the sum of a column of three cells, and the middle one of them.
#[inline(always)]
fn column_of<S: Simd, G: Gates<S::u8s>>(
    simd: S,
    ((above, own), below): ((&[u8], &[u8]), &[u8]),
    offset: usize,
) -> (BitSum<S::u8s>, S::u8s) {
    let middle = super::load(simd, own, offset);
    (G::sum(super::load(simd, above, offset), super::load(simd, below, offset), middle), middle)
}
