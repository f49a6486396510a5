//! Where each cell of a grid lives on the GPU.
//!
//! A texture has only so many rows and bytes, so the grid is cut into slabs of whole rows. Where a
//! slab has a neighbour, it keeps ghost copies of that neighbour's nearest rows, as deep as the
//! halo. A slab's planes are stacked in one texture:
//!
//! ```text
//! plane 0: ghosts above, own rows, ghosts below
//! plane 1: ghosts above, own rows, ghosts below
//! ```

use std::ops::Range;

use super::config::KernelConfig;
use super::texel::{TEXEL_BYTES, TEXEL_CELLS};
use crate::engine::Grid;

/// The maximum size of one texture. Drivers refuse much larger allocations, or put them in the wrong memory.
const MAX_TEXTURE_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slab {
    /// The rows of the grid that the slab owns. Its ghost rows are not among them.
    pub rows: Range<u32>,
    pub ghosts_above: u32,
    pub ghosts_below: u32,
}

impl Slab {
    /// Returns the number of the texture's rows from one plane to the next.
    pub fn plane_rows(&self) -> u32 {
        self.ghosts_above + self.rows.len() as u32 + self.ghosts_below
    }

    /// Returns the texture's row that holds plane 0 of the grid's row `y`.
    pub fn texture_row(&self, y: u32) -> u32 {
        y - self.rows.start + self.ghosts_above
    }

    /// Returns the part of `rows` that this slab owns.
    pub fn overlap(&self, rows: Range<u32>) -> Range<u32> {
        rows.start.max(self.rows.start)..rows.end.min(self.rows.end)
    }
}

/// How far a pass has got through the slabs.
#[derive(Clone, Copy, Default)]
pub struct PassProgress {
    /// The index of the slab that is being stepped. It equals the number of slabs when the pass is complete.
    pub slab: usize,
    /// The number of the slab's tiles that are done, in reading order.
    pub tiles: u32,
}

impl PassProgress {
    pub fn is_start(self) -> bool {
        self.slab == 0 && self.tiles == 0
    }

    /// Returns the progress after `more` further tiles of a slab that has `total` tiles.
    pub fn after(self, more: u32, total: u32) -> Self {
        let tiles = self.tiles + more;
        if tiles < total { Self { tiles, ..self } } else { Self { slab: self.slab + 1, tiles: 0 } }
    }
}

#[derive(Clone, Debug)]
pub struct SlabLayout {
    pub config: KernelConfig,
    pub width: u32,
    pub planes: u32,
    pub wraps: bool,
    pub slabs: Vec<Slab>,
}

impl SlabLayout {
    /// Cuts `grid` into slabs. `max_texture_side` is the limit on a texture's width and height. The grid's width in
    /// texels must not exceed it.
    pub fn new(grid: &Grid, config: KernelConfig, max_texture_side: u32) -> Self {
        let width = grid.size.width();
        let height = grid.size.height();
        let planes = grid.rule.planes();
        let row_bytes = u64::from(width.div_ceil(TEXEL_CELLS)) * TEXEL_BYTES;
        let max_rows = (MAX_TEXTURE_BYTES / row_bytes).min(max_texture_side.into()) as u32 / planes;
        let max_own_rows = max_rows - 2 * config.halo;
        let count = if height <= max_rows { 1 } else { height.div_ceil(max_own_rows) };

        // Slabs of whole tiles waste no work at the seams. They are used unless the last would be thinner than a halo.
        let tiled_rows = height.div_ceil(count).next_multiple_of(config.tile_rows());
        let rows_above_last_slab = u64::from(tiled_rows) * u64::from(count - 1);
        let is_tiled = tiled_rows <= max_own_rows && rows_above_last_slab + u64::from(config.halo) <= height.into();
        let first_row = |index: u32| {
            if is_tiled {
                index.saturating_mul(tiled_rows).min(height)
            } else {
                (u64::from(height) * u64::from(index) / u64::from(count)) as u32
            }
        };
        // On a grid that wraps, the first and the last slab are neighbours. A single slab wraps without ghosts.
        let ends_are_neighbours = grid.wraps() && count > 1;
        let slabs = (0..count).map(|index| Slab {
            rows: first_row(index)..first_row(index + 1),
            ghosts_above: if index > 0 || ends_are_neighbours { config.halo } else { 0 },
            ghosts_below: if index + 1 < count || ends_are_neighbours { config.halo } else { 0 },
        });
        Self { config, width, planes, wraps: grid.wraps(), slabs: slabs.collect() }
    }

    /// Returns the number of texels in a row.
    pub fn texels(&self) -> u32 {
        self.width.div_ceil(TEXEL_CELLS)
    }

    pub fn texture_size(&self, slab: &Slab) -> [u32; 2] {
        [self.texels(), slab.plane_rows() * self.planes]
    }

    /// Returns the size in bytes of the current and the spare textures together.
    pub fn bytes(&self) -> u64 {
        let rows: u64 = self.slabs.iter().map(|slab| u64::from(slab.plane_rows() * self.planes)).sum();
        2 * rows * u64::from(self.texels()) * TEXEL_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Edges, Rule, Size};

    #[test]
    fn slabs_cover_the_grid_within_the_limits_at_two_bits_a_cell() {
        for (side, max_texture_side) in [(16_384, 8192), (65_536, 32_768), (131_071, 16_384), (524_288, 32_768)] {
            let grid = Grid { size: Size::square(side), edges: Edges::Wrap, rule: Rule::life() };
            for config in KernelConfig::ALL {
                let layout = SlabLayout::new(&grid, config, max_texture_side);
                assert!(layout.bytes() as f64 <= 1.05 * grid.size.cells() as f64 / 4.0, "{side} {config:?}");
                let mut next_row = 0;
                for slab in &layout.slabs {
                    assert_eq!(slab.rows.start, next_row);
                    assert!(slab.rows.len() as u32 >= config.halo && slab.plane_rows() <= max_texture_side);
                    next_row = slab.rows.end;
                }
                assert_eq!(next_row, side);
            }
        }
    }
}
