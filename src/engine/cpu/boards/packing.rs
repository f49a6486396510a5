//! Converts between boards with a byte for each cell and a group with a board in each bit.
//!
//! Eight boards are first merged into a *plane*, whose bytes are the cells of a narrow group. For a wide group, the bytes of
//! all its planes are then transposed, so that those of one cell lie side by side.

use fearless_simd::prelude::*;

use super::{Layout, MAX_VECTOR_BYTES, NotBinary};

/// Returns the distance from one plane to the next. The extra vector spreads the planes over the cache's sets.
pub fn plane_bytes(layout: Layout) -> usize {
    (layout.width * layout.height).next_multiple_of(MAX_VECTOR_BYTES) + MAX_VECTOR_BYTES
}

#[inline(always)]
pub fn load<S: Simd>(
    simd: S,
    layout: Layout,
    boards: &[u8],
    planes: &mut [u8],
    cells: &mut [u8],
) -> Result<(), NotBinary> {
    let board_bytes = layout.width * layout.height;
    let plane_bytes = plane_bytes(layout);
    let mut all_bits = 0;
    for (plane, boards) in planes.chunks_mut(plane_bytes).zip(boards.chunks(8 * board_bytes)) {
        let plane = &mut plane[..board_bytes];
        plane.fill(0);
        for (bit, board) in boards.chunks_exact(board_bytes).enumerate() {
            for (merged, &cell) in plane.iter_mut().zip(board) {
                *merged |= if cell == 0 { 0 } else { 1 << bit };
                all_bits |= cell;
            }
        }
    }
    if all_bits > 1 {
        return Err(NotBinary);
    }

    if layout.cell_bytes == 1 {
        for (y, row) in planes[..board_bytes].chunks_exact(layout.width).enumerate() {
            copy_row(row, &mut cells[layout.row(y)]);
        }
        return Ok(());
    }
    let mut offsets = cell_offsets(layout);
    let mut square = [S::u8s::splat(simd, 0); MAX_VECTOR_BYTES];
    for first_cell in (0..board_bytes).step_by(S::u8s::LEN) {
        for (vector, plane) in square[..S::u8s::LEN].iter_mut().zip(planes.chunks_exact(plane_bytes)) {
            *vector = super::load(simd, plane, first_cell);
        }
        transpose::<S>(&mut square);
        for (vector, offset) in square[..S::u8s::LEN].iter().zip(offsets.by_ref()) {
            vector.store_slice(&mut cells[offset..][..S::u8s::LEN]);
        }
    }
    Ok(())
}

#[inline(always)]
pub fn store<S: Simd>(simd: S, layout: Layout, cells: &[u8], planes: &mut [u8], boards: &mut [u8], spacing: usize) {
    let board_bytes = layout.width * layout.height;
    let plane_bytes = plane_bytes(layout);
    if layout.cell_bytes == 1 {
        for (y, row) in planes[..board_bytes].chunks_exact_mut(layout.width).enumerate() {
            copy_row(&cells[layout.row(y)], row);
        }
    } else {
        let mut offsets = cell_offsets(layout);
        let mut square = [S::u8s::splat(simd, 0); MAX_VECTOR_BYTES];
        for first_cell in (0..board_bytes).step_by(S::u8s::LEN) {
            for (vector, offset) in square[..S::u8s::LEN].iter_mut().zip(offsets.by_ref()) {
                *vector = super::load(simd, cells, offset);
            }
            transpose::<S>(&mut square);
            for (vector, plane) in square[..S::u8s::LEN].iter().zip(planes.chunks_exact_mut(plane_bytes)) {
                vector.store_slice(&mut plane[first_cell..][..S::u8s::LEN]);
            }
        }
    }
    for (index, board) in boards.chunks_mut(spacing).enumerate() {
        let mask = 1 << (index % 8);
        for (cell, merged) in board[..board_bytes].iter_mut().zip(&planes[index / 8 * plane_bytes..][..board_bytes]) {
            *cell = u8::from(merged & mask != 0);
        }
    }
}

pub fn load_one(layout: Layout, index: usize, board: &[u8], cells: &mut [u8]) -> Result<(), NotBinary> {
    if board.iter().fold(0, |all_bits, cell| all_bits | cell) > 1 {
        return Err(NotBinary);
    }
    let bit = index % 8;
    for (y, row) in board.chunks_exact(layout.width).enumerate() {
        let bytes = cells[layout.row(y)][index / 8..].iter_mut().step_by(layout.cell_bytes);
        for (byte, cell) in bytes.zip(row) {
            *byte = *byte & !(1 << bit) | cell << bit;
        }
    }
    Ok(())
}

/// Copies a short row, for which a call of `memcpy` would cost more than the copying.
#[inline(always)]
fn copy_row(from: &[u8], to: &mut [u8]) {
    const PIECE: usize = 16;
    let (Some(&last), Some(last_target)) = (from.last_chunk::<PIECE>(), to.last_chunk_mut()) else {
        to.copy_from_slice(from);
        return;
    };
    *last_target = last;
    for (target, piece) in to.as_chunks_mut::<PIECE>().0.iter_mut().zip(from.as_chunks().0) {
        // Without this barrier, the compiler turns the loop back into that call.
        *target = *std::hint::black_box(piece);
    }
}

/// Returns the offset of each of a board's cells, in reading order.
#[inline(always)]
fn cell_offsets(layout: Layout) -> impl Iterator<Item = usize> {
    (0..layout.height).flat_map(move |y| layout.row(y).step_by(layout.cell_bytes))
}

/// Transposes a square of bytes, which has as many vectors as a vector has bytes. Each round interleaves its two halves,
/// and so moves one bit of a byte's index from the row to the column.
#[inline(always)]
fn transpose<S: Simd>(square: &mut [S::u8s; MAX_VECTOR_BYTES]) {
    let side = S::u8s::LEN;
    let mut distance = side / 2;
    while distance > 0 {
        for pair in 0..side / 2 {
            // This puts a 0 into the bit of the index that `distance` stands for.
            let upper = pair + (pair & !(distance - 1));
            (square[upper], square[upper + distance]) = square[upper].interleave(square[upper + distance]);
        }
        distance /= 2;
    }
}
