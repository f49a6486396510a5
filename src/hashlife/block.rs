//! A *block* is the four leaves, 64 cells a side, that HashLife steps directly.

use crate::hashlife::quadtree::{LEAF_LEVEL, LEAF_SIDE, LeafPlane};

pub const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;
pub const BLOCK_SIDE: usize = 2 * LEAF_SIDE;

/// The cells between a block's side and its middle leaf. So that leaf is exact for as many generations.
pub const MARGIN: usize = LEAF_SIDE / 2;

/// The planes of each quarter: north-west, north-east, south-west and south-east.
pub type Block<'a> = [&'a [LeafPlane]; 4];

/// A plane's rows, each with its leftmost cell in bit 0.
#[inline(always)]
pub fn rows_of(block: Block<'_>, plane: usize) -> [u64; BLOCK_SIDE] {
    let mut rows = [0; BLOCK_SIDE];
    for (half, [west, east]) in rows.as_chunks_mut::<LEAF_SIDE>().0.iter_mut().zip(block.as_chunks().0) {
        let west = &west[plane];
        let east = &east[plane];
        for y in 0..LEAF_SIDE {
            half[y] = u64::from(west[y]) | u64::from(east[y]) << LEAF_SIDE;
        }
    }
    rows
}
