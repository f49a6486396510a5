//! Downsamples a grid to the fractions of occupied and of active cells in each square block. `shaders/summary/`
//! computes the same on the GPU.

use super::{Area, BitGrid, Size};

/// A cell is active if it will differ this many generations later. The cells of still lifes and of the common
/// oscillators will not.
pub const ACTIVITY_SPAN: u32 = 6;

/// The fixed-point value that stands for 100% of a block's cells.
pub const FULL_FRACTION: u32 = 1 << 15;

/// The maximum level of the blocks that an engine summarises. A block is `2^level` cells a side.
pub const MAX_BLOCK_LEVEL: u32 = 11;

/// The maximum level of any summary's blocks. About a hundred such blocks span all the coordinates.
#[cfg(feature = "render")]
pub const MAX_SUMMARY_LEVEL: u32 = 56;

/// The summary of one square block of cells. Its fractions are out of `FULL_FRACTION`, and are rounded up so that a single
/// cell always shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BlockSummary {
    /// The fraction of the cells that are not in state 0. At level 0 it is the cell's state instead.
    pub occupied: u16,
    /// The fraction of the cells that will differ `ACTIVITY_SPAN` generations later.
    pub active: u16,
}

/// Which blocks to summarise, and at what level of detail (LOD).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LodRegion {
    /// A block is `2^level` cells a side, and the first starts at the grid's corner.
    pub level: u32,
    /// The region, measured in blocks. It starts within the grid, and may wrap round the right and bottom edges.
    pub blocks: Area,
    pub with_activity: bool,
}

/// A part of a `LodRegion` that crosses no edge of the grid.
#[derive(Clone, Copy, Debug)]
pub struct RegionPart {
    pub cells: Area,
    /// The index of the part's first block among the region's blocks, which are numbered row by row.
    pub first_block: usize,
}

impl LodRegion {
    /// Returns how many blocks of this level it takes to cover a grid, across and down.
    pub fn blocks_in(size: Size, level: u32) -> Size {
        let blocks = |side: u32| u64::from(side).div_ceil(1 << level) as u32;
        Size::of(blocks(size.width()), blocks(size.height()))
    }

    /// Cuts the region where it wraps round the edges of a grid of this size, which gives one to four parts.
    pub fn pieces(self, size: Size) -> Vec<RegionPart> {
        let Area { x, y, width, height } = self.blocks;
        let mut parts = Vec::new();
        for rows in self.cut_at_edge(y, height, size.height()) {
            for columns in self.cut_at_edge(x, width, size.width()) {
                parts.push(RegionPart {
                    cells: Area { x: columns.first_cell, y: rows.first_cell, width: columns.cells, height: rows.cells },
                    first_block: rows.blocks_before * width as usize + columns.blocks_before,
                });
            }
        }
        parts
    }

    /// Cuts a run of `count` blocks, which starts at block `first`, where it wraps round a grid side of `side` cells.
    fn cut_at_edge(self, first: u32, count: u32, side: u32) -> Vec<AxisPart> {
        let part = |first_block: u32, blocks: u32, blocks_before: u32| {
            let first_cell = first_block << self.level;
            let cells = (blocks << self.level).min(side - first_cell);
            AxisPart { first_cell, cells, blocks_before: blocks_before as usize }
        };
        let blocks_in_side = side.div_ceil(1 << self.level);
        let before_edge = count.min(blocks_in_side - first);
        let after_edge = count - before_edge;
        let mut parts = Vec::new();
        if before_edge > 0 {
            parts.push(part(first, before_edge, 0));
        }
        if after_edge > 0 {
            parts.push(part(0, after_edge, before_edge));
        }
        parts
    }
}

/// The extent of a `RegionPart` along one axis.
struct AxisPart {
    first_cell: u32,
    cells: u32,
    /// The number of the region's blocks that come before the part along this axis.
    blocks_before: usize,
}

/// Cells as they will be `ACTIVITY_SPAN` generations later.
#[derive(Clone, Copy)]
pub struct LaterCells<'a> {
    pub cells: &'a BitGrid,
    /// Where the cells lie on the grid. The area's left edge is a multiple of 64.
    pub area: Area,
}

/// Summarises `strip`, which is one row of blocks, into `blocks`. Activity is computed only if `later` is given.
#[inline(always)]
pub fn summarise_strip(
    now: &BitGrid,
    later: Option<LaterCells<'_>>,
    strip: Area,
    level: u32,
    blocks: &mut [BlockSummary],
) {
    let blocks = &mut blocks[..strip.width.div_ceil(1 << level) as usize];
    // Whole words are counted, so some blocks before the strip may come first.
    let first_word = strip.x as usize / 64;
    let unwanted = ((strip.x % 64) >> level) as usize;
    let occupied = &count_blocks(
        strip,
        level,
        #[inline(always)]
        |y, row| {
            for plane in 0..now.planes() {
                for (word, cells) in row.iter_mut().zip(&now.row(y, plane)[first_word..]) {
                    *word |= cells;
                }
            }
        },
    )[unwanted..];
    for (index, (block, &count)) in blocks.iter_mut().zip(occupied).enumerate() {
        block.occupied = match (level, now.planes()) {
            (0, 1) => count as u16,
            (0, _) => now.state(strip.x + index as u32, strip.y).into(),
            _ => share(count.into(), level),
        };
    }
    let Some(LaterCells { cells, area }) = later else { return };
    let active = &count_blocks(
        strip,
        level,
        #[inline(always)]
        |y, row| {
            for plane in 0..now.planes() {
                let pairs = now.row(y, plane)[first_word..]
                    .iter()
                    .zip(&cells.row(y - area.y, plane)[first_word - area.x as usize / 64..]);
                for (word, (now, later)) in row.iter_mut().zip(pairs) {
                    *word |= now ^ later;
                }
            }
        },
    )[unwanted..];
    for (block, &count) in blocks.iter_mut().zip(active) {
        block.active = share(count.into(), level);
    }
}

/// Returns `count` cells as a fraction of a block of this level, out of `FULL_FRACTION` and rounded up.
#[inline(always)]
pub fn share(count: u128, level: u32) -> u16 {
    match (2 * level).checked_sub(FULL_FRACTION.ilog2()) {
        Some(shift) => ((count + (1 << shift) - 1) >> shift) as u16,
        None => (count as u16) << (FULL_FRACTION.ilog2() - 2 * level),
    }
}

/// Counts the marked cells in each block of the whole words that hold `strip`. For each row, `mark` is given that row's
/// y and zeroed words, in which it sets the bits of the cells to count.
#[inline(always)]
fn count_blocks(strip: Area, level: u32, mark: impl Fn(u32, &mut [u64])) -> Vec<u32> {
    let words = (strip.right().div_ceil(64) - strip.x / 64) as usize;
    let mut counts = vec![0u32; (words * 64).div_ceil(1 << level)];
    let mut row = vec![0u64; words];
    for y in strip.rows() {
        row.fill(0);
        mark(y, &mut row);
        match level {
            0 => add_fields::<1>(&row, &mut counts),
            1 => add_fields::<2>(&row, &mut counts),
            2 => add_fields::<4>(&row, &mut counts),
            3 => add_fields::<8>(&row, &mut counts),
            4 => add_fields::<16>(&row, &mut counts),
            5 => add_fields::<32>(&row, &mut counts),
            6 => {
                for (count, word) in counts.iter_mut().zip(&row) {
                    *count += word.count_ones();
                }
            }
            _ => {
                for (index, word) in row.iter().enumerate() {
                    counts[index >> (level - 6)] += word.count_ones();
                }
            }
        }
    }
    counts
}

/// Adds the number of set bits in each `WIDTH`-bit field of `row` to that field's entry in `counts`.
#[inline(always)]
fn add_fields<const WIDTH: usize>(row: &[u64], counts: &mut [u32]) {
    let halves: &[u32] = bytemuck::cast_slice(row);
    for (&half, counts) in halves.iter().zip(counts.chunks_exact_mut(32 / WIDTH)) {
        // Sums neighbouring fields until they are as wide as a block.
        let mut sums = half;
        for step in 0..WIDTH.ilog2() {
            let mask = u32::MAX / ((1 << (1 << step)) + 1);
            sums = (sums & mask) + (sums >> (1 << step) & mask);
        }
        for (field, count) in counts.iter_mut().enumerate() {
            *count += sums >> (field * WIDTH) & u32::MAX >> (32 - WIDTH);
        }
    }
}
