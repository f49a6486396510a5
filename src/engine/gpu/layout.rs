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

/// Drivers refuse much larger allocations, or put them in the wrong memory.
const MAX_TEXTURE_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slab {
    /// The rows of the grid that it owns, which leaves out its ghost rows.
    pub rows: Range<u32>,
    pub ghosts_above: u32,
    pub ghosts_below: u32,
}

impl Slab {
    /// The texture's rows from one plane to the next.
    pub fn plane_rows(&self) -> u32 {
        self.ghosts_above + self.rows.len() as u32 + self.ghosts_below
    }

    /// The texture's row for plane 0 of the grid's row `y`.
    pub fn texture_row(&self, y: u32) -> u32 {
        y - self.rows.start + self.ghosts_above
    }

    /// The part of `rows` that this slab owns.
    pub fn overlap(&self, rows: Range<u32>) -> Range<u32> {
        rows.start.max(self.rows.start)..rows.end.min(self.rows.end)
    }
}

/// How far a pass has got through the slabs.
#[derive(Clone, Copy, Default)]
pub struct PassProgress {
    pub slab: usize,
    /// The slab's tiles that are done, in reading order.
    pub tiles: u32,
}

impl PassProgress {
    pub fn is_start(self) -> bool {
        self.slab == 0 && self.tiles == 0
    }

    /// The progress after `more` further tiles of a slab that has `total`.
    pub fn after(self, more: u32, total: u32) -> Self {
        match self.tiles + more {
            tiles if tiles < total => Self { tiles, ..self },
            _ => Self { slab: self.slab + 1, tiles: 0 },
        }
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
    /// `max_texture_side` is the limit on a texture's width and height. The grid's width in texels must not exceed it.
    pub fn new(grid: &Grid, config: KernelConfig, max_texture_side: u32) -> Self {
        let width = grid.size.width();
        let height = grid.size.height();
        let planes = grid.rule.planes();
        let row_bytes = u64::from(width.div_ceil(TEXEL_CELLS)) * TEXEL_BYTES;
        let max_rows = (MAX_TEXTURE_BYTES / row_bytes).min(max_texture_side.into()) as u32 / planes;
        let max_own_rows = max_rows - 2 * config.halo;
        let count = if height <= max_rows { 1 } else { height.div_ceil(max_own_rows) };

        // Slabs of whole tiles waste no work at the seams. They are used unless the last would be thinner than a halo.
        let tiled = height.div_ceil(count).next_multiple_of(config.tile_rows());
        let is_tiled =
            tiled <= max_own_rows && u64::from(tiled) * u64::from(count - 1) + u64::from(config.halo) <= height.into();
        let seam = |index: u32| {
            if is_tiled {
                index.saturating_mul(tiled).min(height)
            } else {
                (u64::from(height) * u64::from(index) / u64::from(count)) as u32
            }
        };
        let ghosts = |has_neighbour: bool| if has_neighbour || grid.wraps() && count > 1 { config.halo } else { 0 };
        let slabs = (0..count).map(|index| Slab {
            rows: seam(index)..seam(index + 1),
            ghosts_above: ghosts(index > 0),
            ghosts_below: ghosts(index + 1 < count),
        });
        Self { config, width, planes, wraps: grid.wraps(), slabs: slabs.collect() }
    }

    /// The texels in a row.
    pub fn texels(&self) -> u32 {
        self.width.div_ceil(TEXEL_CELLS)
    }

    pub fn texture_size(&self, slab: &Slab) -> [u32; 2] {
        [self.texels(), slab.plane_rows() * self.planes]
    }

    /// The bytes of both sets of textures.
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
