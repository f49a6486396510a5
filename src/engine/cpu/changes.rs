//! Finds where a stepped sparse tile differs from the grid that it was loaded from.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u64x4};

use super::kernel::LAYER_BYTES;
use super::tile::SPARSE_STRIDE;
use crate::life::{Area, BitGrid};

/// For each 64 columns of a tile, the box round the cells that changed.
pub type ChangedBoxes = [Option<Area>; SPARSE_STRIDE / 8];

/// Compares the stepped `tile` in `lanes` with the same cells of `before`, and returns the boxes round the changes.
///
/// `lanes` must begin with the tile's first cell, and the tile must have at most 64 rows.
#[inline(always)]
pub fn find<S: Simd>(simd: S, lanes: &[u8], tile: Area, before: &BitGrid) -> ChangedBoxes {
    // The mask leaves out the columns that lie past the tile's right edge.
    let word_mask = |x: u32| BitGrid::low_bits(tile.width.saturating_sub(x));
    let mask = u64x4::from_slice(simd, &[word_mask(0), word_mask(64), word_mask(128), word_mask(192)]);
    let none = u64x4::splat(simd, 0);
    // Each of a vector's four words covers 64 columns, and gathers a bit for each row or column that has changed.
    let mut rows = none;
    let mut columns = none;
    let plane_bytes = 8 * before.stride();
    let planes = before.planes() as usize;
    let bytes: &[u8] = bytemuck::cast_slice(before.words());
    for plane in 0..planes {
        let mut place = (tile.y as usize * planes + plane) * plane_bytes + tile.x as usize / 8;
        let mut row_bit = u64x4::splat(simd, 1);
        for new in &lanes[plane * LAYER_BYTES..].as_chunks::<SPARSE_STRIDE>().0[..tile.height as usize] {
            let old = match bytes.get(place..place + SPARSE_STRIDE) {
                Some(old) => u8x32::from_slice(simd, old),
                None => u8x32::from_slice(simd, &padded(&bytes[place..])),
            };
            let changed = (old ^ u8x32::from_slice(simd, new)).bitcast::<u64x4<S>>() & mask;
            columns |= changed;
            rows |= changed.simd_eq(none).select(none, row_bit);
            row_bit = row_bit + row_bit;
            place += planes * plane_bytes;
        }
    }
    boxes(tile, rows.into(), columns.into())
}

/// Returns the last few bytes of a grid, padded with zeros to a tile's stride.
#[cold]
fn padded(bytes: &[u8]) -> [u8; SPARSE_STRIDE] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// Turns the masks of the changed rows and columns into boxes, in grid coordinates.
fn boxes(tile: Area, rows: [u64; SPARSE_STRIDE / 8], columns: [u64; SPARSE_STRIDE / 8]) -> ChangedBoxes {
    std::array::from_fn(|word| {
        let (top, height) = extent(rows[word])?;
        let (left, width) = extent(columns[word])?;
        Some(Area { x: tile.x + 64 * word as u32 + left, y: tile.y + top, width, height })
    })
}

/// Returns the lowest set bit and the number of bits from it to the highest, or `None` if no bit is set.
pub fn extent(bits: u64) -> Option<(u32, u32)> {
    Some((bits.trailing_zeros(), bits.checked_ilog2()? + 1 - bits.trailing_zeros()))
}
