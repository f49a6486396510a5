//! A *block* is a square of four leaves, 64 cells on each side. HashLife steps a block directly, without recursion.

use crate::hashlife::quadtree::{LEAF_LEVEL, LEAF_SIDE, LeafPlane};

pub const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;
pub const BLOCK_SIDE: usize = 2 * LEAF_SIDE;

/// The number of cells between a block's edge and the leaf-sized square in its middle. A change spreads by one cell per
/// generation, so this is also the number of generations for which the block determines that square.
pub const MARGIN: usize = LEAF_SIDE / 2;

/// The planes of each quarter: north-west, north-east, south-west and south-east.
pub type Block<'a> = [&'a [LeafPlane]; 4];

/// Returns the rows of one bit plane of a block. Each row has its leftmost cell in bit 0.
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
