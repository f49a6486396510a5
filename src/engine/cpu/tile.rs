//! The dimensions of a tile, and where it lies in its lane.

use super::kernel::LANE_PITCH;

/// The most bytes in a tile, with its halo.
pub const MAX_TILE_BYTES: usize = LANE_PITCH - TILE_START - 1024;

/// Where a tile is loaded in its lane. Each generation is written a little before the last, and needs this room.
pub const TILE_START: usize = 17 * 1024;

/// The stride of the *sparse tiles*, which skipping passes use. Rows this short are copied without calling `memcpy`.
pub const SPARSE_STRIDE: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct TileShape {
    /// The bytes in a row with its halos. Steps are fastest if they are whole vectors.
    pub stride: usize,
    /// The rows that are written back to the grid: all but the halo.
    pub height: u32,
    /// The generations stepped, and so the depth of the halo.
    pub depth: u32,
}

impl TileShape {
    /// The columns that are written back to the grid: all but the halo.
    pub fn width(self) -> u32 {
        8 * self.stride as u32 - 2 * self.side_halo()
    }

    pub fn side_halo(self) -> u32 {
        self.depth.next_multiple_of(8)
    }

    pub fn bytes(self) -> usize {
        self.stride * (self.height + 2 * self.depth) as usize
    }
}
