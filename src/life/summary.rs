//! A downsampled grid: the shares of occupied and of active cells in each square block. `shaders/summary/` computes the
//! same on the GPU.

use super::{Area, BitGrid, Size};

/// A cell is active if it will differ this many generations later, which still lifes and the
/// common oscillators do not.
pub const ACTIVITY_SPAN: u32 = 6;

/// The value of a share of 100%.
pub const FULL_SHARE: u32 = 1 << 15;

/// The largest blocks that an engine makes are 2^11 cells a side.
pub const MAX_LEVEL: u32 = 11;

/// The level of any summary's largest blocks. About a hundred of them span all the coordinates.
pub const COARSEST_LEVEL: u32 = 56;

/// The summary of one square block of cells. Shares are rounded up, so that a single cell always shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct BlockSummary {
    /// The share of cells that are not in state 0. At level 0 it is the cell's state instead.
    pub occupied: u16,
    pub active: u16,
}

/// Which blocks to summarise, and at what level of detail (LOD).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LodRegion {
    /// A block is `2^level` cells a side, and the first starts at the grid's corner.
    pub level: u32,
    /// In blocks. It starts within the grid, and may wrap round its right and bottom edges.
    pub blocks: Area,
    pub with_activity: bool,
}

/// A part of a `LodRegion` that crosses no edge of the grid.
#[derive(Clone, Copy, Debug)]
pub struct RegionPart {
    pub cells: Area,
    /// The index of its first block among the region's blocks, row by row.
    pub first_block: usize,
}

impl LodRegion {
    /// How many blocks cover a grid.
    pub fn blocks_in(size: Size, level: u32) -> Size {
        let blocks = |side: u32| u64::from(side).div_ceil(1 << level) as u32;
        Size::of(blocks(size.width()), blocks(size.height()))
    }

    pub fn pieces(self, size: Size) -> Vec<RegionPart> {
        // Each span is its first cell, its length in cells, and its first block within the region.
        let spans = |first: u32, count: u32, side: u32| {
            let all = side.div_ceil(1 << self.level);
            let before_edge = count.min(all - first);
            let parts = [(first, before_edge, 0), (0, count - before_edge, before_edge)];
            parts.into_iter().filter(|part| part.1 > 0).map(move |(first, count, offset)| {
                let start = first << self.level;
                (start, (count << self.level).min(side - start), offset as usize)
            })
        };
        let Area { x, y, width, height } = self.blocks;
        let parts = spans(y, height, size.height()).flat_map(|(top, rows, down)| {
            spans(x, width, size.width()).map(move |(left, columns, across)| RegionPart {
                cells: Area { x: left, y: top, width: columns, height: rows },
                first_block: down * width as usize + across,
            })
        });
        parts.collect()
    }
}

/// Cells as they will be `ACTIVITY_SPAN` generations later.
#[derive(Clone, Copy)]
pub struct LaterCells<'a> {
    pub cells: &'a BitGrid,
    /// Where they lie on the grid. It starts on a whole word.
    pub area: Area,
}

/// Summarises `strip`, which is one row of blocks.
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
    let occupied = &count_blocks(strip, level, |y, row| {
        for plane in 0..now.planes() {
            for (word, cells) in row.iter_mut().zip(&now.row(y, plane)[first_word..]) {
                *word |= cells;
            }
        }
    })[unwanted..];
    for (index, (block, &count)) in blocks.iter_mut().zip(occupied).enumerate() {
        block.occupied = match (level, now.planes()) {
            (0, 1) => count as u16,
            (0, _) => now.state(strip.x + index as u32, strip.y).into(),
            _ => share(count.into(), level),
        };
    }
    let Some(LaterCells { cells, area }) = later else { return };
    let active = &count_blocks(strip, level, |y, row| {
        for plane in 0..now.planes() {
            let pairs = now.row(y, plane)[first_word..]
                .iter()
                .zip(&cells.row(y - area.y, plane)[first_word - area.x as usize / 64..]);
            for (word, (now, later)) in row.iter_mut().zip(pairs) {
                *word |= now ^ later;
            }
        }
    })[unwanted..];
    for (block, &count) in blocks.iter_mut().zip(active) {
        block.active = share(count.into(), level);
    }
}

/// The share that `count` cells have of a block of this level.
#[inline(always)]
pub fn share(count: u128, level: u32) -> u16 {
    match (2 * level).checked_sub(FULL_SHARE.ilog2()) {
        Some(shift) => ((count + (1 << shift) - 1) >> shift) as u16,
        None => (count as u16) << (FULL_SHARE.ilog2() - 2 * level),
    }
}

/// The set bits in each block of the words that hold a strip. `mark` sets them in a row of zeros.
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
            6 => counts.iter_mut().zip(&row).for_each(|(count, word)| *count += word.count_ones()),
            _ => row.iter().enumerate().for_each(|(index, word)| counts[index >> (level - 6)] += word.count_ones()),
        }
    }
    counts
}

/// Adds the set bits of each `WIDTH`-bit field to a count of its own.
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
