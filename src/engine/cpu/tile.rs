//! The dimensions of a tile, and where it lies in its lane.

use super::kernel::LANE_PITCH;

/// The maximum number of bytes in a tile, with its halo.
pub const MAX_TILE_BYTES: usize = LANE_PITCH - TILE_START - 1024;

/// The offset in its lane at which a tile is loaded. Each generation is written a little before the previous one, so
/// the bytes before this offset must be free.
pub const TILE_START: usize = 17 * 1024;

/// The stride of the *sparse tiles*, which skipping passes use. Rows this short are copied without calling `memcpy`.
pub const SPARSE_STRIDE: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub struct TileShape {
    /// The number of bytes in a row, with the halo at both ends. Stepping is fastest if a row is whole vectors.
    pub stride: usize,
    /// The number of rows that are written back to the grid, which excludes the halo.
    pub height: u32,
    /// The number of generations that a pass steps, which is also the number of halo rows above and below the tile.
    pub depth: u32,
}

impl TileShape {
    /// Returns the number of columns that are written back to the grid, which excludes the halo.
    pub fn width(self) -> u32 {
        8 * self.stride as u32 - 2 * self.side_halo()
    }

    /// Returns the number of halo columns on each side, which is rounded up to whole bytes.
    pub fn side_halo(self) -> u32 {
        self.depth.next_multiple_of(8)
    }

    /// Returns the number of bytes in one plane of the tile, with its halo.
    pub fn bytes(self) -> usize {
        self.stride * (self.height + 2 * self.depth) as usize
    }
}
