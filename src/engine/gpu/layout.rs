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

use super::shape::Shape;
use crate::engine::Grid;

pub const TEXEL_CELLS: u32 = 128;
pub const TEXEL_BYTES: u64 = 16;

/// Drivers refuse or misplace much larger allocations.
const LARGEST_TEXTURE_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slab {
    /// Its own rows of the grid.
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

    /// Those of `rows` that are its own.
    pub fn overlap(&self, rows: Range<u32>) -> Range<u32> {
        rows.start.max(self.rows.start)..rows.end.min(self.rows.end)
    }
}

/// How far a pass has got through the slabs.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub slab: usize,
    /// The slab's tiles that are done, in reading order.
    pub tiles: u32,
}

impl Progress {
    pub fn is_start(self) -> bool {
        self.slab == 0 && self.tiles == 0
    }

    /// After `more` tiles of a slab that has `total`.
    pub fn after(self, more: u32, total: u32) -> Self {
        match self.tiles + more {
            tiles if tiles < total => Self { tiles, ..self },
            _ => Self { slab: self.slab + 1, tiles: 0 },
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    pub width: u32,
    pub planes: u32,
    pub wraps: bool,
    pub slabs: Vec<Slab>,
}

impl Layout {
    /// `longest_side` is that of a texture. The grid's width must fit it.
    pub fn new(grid: &Grid, shape: Shape, longest_side: u32) -> Self {
        let (width, height, planes) = (grid.size.width(), grid.size.height(), grid.rule.planes());
        let row_bytes = u64::from(width.div_ceil(TEXEL_CELLS)) * TEXEL_BYTES;
        let most_rows = (LARGEST_TEXTURE_BYTES / row_bytes).min(longest_side.into()) as u32 / planes;
        let most_own = most_rows - 2 * shape.halo;
        let count = if height <= most_rows { 1 } else { height.div_ceil(most_own) };

        // Whole tiles waste no work at the seams, so they are used unless they starve the last slab.
        let tiled = height.div_ceil(count).next_multiple_of(shape.tile_rows());
        let is_tiled =
            tiled <= most_own && u64::from(tiled) * u64::from(count - 1) + u64::from(shape.halo) <= height.into();
        let seam = |index: u32| match is_tiled {
            true => index.saturating_mul(tiled).min(height),
            false => (u64::from(height) * u64::from(index) / u64::from(count)) as u32,
        };
        let ghosts = |has_neighbour: bool| if has_neighbour || grid.wraps && count > 1 { shape.halo } else { 0 };
        let slabs = (0..count).map(|index| Slab {
            rows: seam(index)..seam(index + 1),
            ghosts_above: ghosts(index > 0),
            ghosts_below: ghosts(index + 1 < count),
        });
        Self { shape, width, planes, wraps: grid.wraps, slabs: slabs.collect() }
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
    use crate::life::{Rule, Size};

    #[test]
    fn slabs_cover_the_grid_within_the_limits_at_two_bits_a_cell() {
        for (side, longest_side) in [(16_384, 8192), (65_536, 32_768), (131_071, 16_384), (524_288, 32_768)] {
            let grid = Grid { size: Size::square(side), wraps: true, rule: Rule::life() };
            for shape in Shape::ALL {
                let layout = Layout::new(&grid, shape, longest_side);
                assert!(layout.bytes() as f64 <= 1.05 * grid.size.cells() as f64 / 4.0, "{side} {shape:?}");
                let mut next_row = 0;
                for slab in &layout.slabs {
                    assert_eq!(slab.rows.start, next_row);
                    assert!(slab.rows.len() as u32 >= shape.halo && slab.plane_rows() <= longest_side);
                    next_row = slab.rows.end;
                }
                assert_eq!(next_row, side);
            }
        }
    }
}
