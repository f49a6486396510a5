//! Finds the blocks of a grid that have changed since it was last sampled. `shaders/ages.wgsl` does the same on the GPU.
//!
//! A block of an age map is one word, whatever its size. The low half is a *signature* of up to 32 of its cells: the
//! first eight of each of four evenly spaced rows. The high half is the *stamp* of the last sample at which that
//! signature changed, or 0 if it never has.

use super::{BitGrid, Point, Size};

/// The level of the smallest blocks, whose signature holds all of their 4x4 cells.
pub const MIN_LEVEL: u32 = 2;

const SIGNATURE_BITS: u32 = 16;
const SIGNATURE_MASK: u32 = (1 << SIGNATURE_BITS) - 1;
const PROBED_ROWS: usize = 4;

/// One look at a grid.
#[derive(Clone, Copy, Debug)]
pub struct AgeSample {
    /// The corner of the first block, in the grid's coordinates. The map covers the grid, so neither is positive.
    pub origin: Point,
    /// A block is `2^level` cells a side.
    pub level: u32,
    /// The number of blocks across and down.
    pub blocks: Size,
    /// The stamp for the blocks that have changed. A stamp of 0 only takes their signatures.
    pub stamp: u16,
}

impl AgeSample {
    /// Updates whole rows of blocks, from row `first_row` on. A row that begins outside the grid is left as it is.
    #[inline(always)]
    pub fn update_rows(self, cells: &BitGrid, first_row: usize, blocks: &mut [u32]) {
        let across = self.blocks.width() as usize;
        let words = (across << self.level).div_ceil(64);
        let mut lines = [(); PROBED_ROWS].map(|()| vec![0u64; words]);
        let row_spacing = (1 << self.level) / PROBED_ROWS as u32;
        for (row, blocks) in (first_row..).zip(blocks.chunks_mut(across)) {
            let Ok(top) = u32::try_from(self.origin.y + ((row as i64) << self.level)) else { continue };
            if top >= cells.size().height() {
                return;
            }
            for (index, line) in (0..).zip(&mut lines) {
                self.read_line(cells, top + index * row_spacing, line);
            }
            let bytes = lines.each_ref().map(|line| bytemuck::cast_slice(line));
            // A constant spacing lets the compiler vectorise the levels that have the most blocks for their cells.
            match self.level {
                MIN_LEVEL => self.update_half_bytes(bytes, blocks),
                3 => self.update_bytes(bytes, 1, blocks),
                4 => self.update_bytes(bytes, 2, blocks),
                level => self.update_bytes(bytes, 1 << (level - 3), blocks),
            }
        }
    }

    /// Fills `line` with row `y` of the grid, counted from the map's left edge. The planes are combined by XOR.
    #[inline(always)]
    fn read_line(self, cells: &BitGrid, y: u32, line: &mut [u64]) {
        if y >= cells.size().height() {
            line.fill(0);
            return;
        }
        let offset = self.origin.x.unsigned_abs() as u32;
        let width = cells.size().width();
        if cells.planes() == 1 {
            BitGrid::copy_bits(cells.row(y, 0), 0, line, offset, width);
            return;
        }
        let mut combined = cells.row(y, 0).to_vec();
        for plane in 1..cells.planes() {
            for (word, other) in combined.iter_mut().zip(cells.row(y, plane)) {
                *word ^= other;
            }
        }
        BitGrid::copy_bits(&combined, 0, line, offset, width);
    }

    /// Updates a row of blocks that are `spacing` bytes wide.
    #[inline(always)]
    fn update_bytes(self, lines: [&[u8]; PROBED_ROWS], spacing: usize, blocks: &mut [u32]) {
        let [first, second, third, fourth] = lines.map(|line| line.chunks_exact(spacing));
        for (block, (((first, second), third), fourth)) in
            blocks.iter_mut().zip(first.zip(second).zip(third).zip(fourth))
        {
            *block = self.updated(*block, packed([first[0], second[0], third[0], fourth[0]]));
        }
    }

    /// Updates a row of blocks that are four cells wide.
    #[inline(always)]
    fn update_half_bytes(self, lines: [&[u8]; PROBED_ROWS], blocks: &mut [u32]) {
        const LOW_HALVES: u32 = 0x0f0f_0f0f;
        let [first, second, third, fourth] = lines;
        let (pairs, rest) = blocks.as_chunks_mut::<2>();
        for last in rest {
            *last = self.updated(*last, packed(lines.map(|line| line[pairs.len()])) & LOW_HALVES);
        }
        let bytes = first.iter().zip(second).zip(third).zip(fourth);
        for ([left, right], (((&first, &second), &third), &fourth)) in pairs.iter_mut().zip(bytes) {
            let probes = packed([first, second, third, fourth]);
            *left = self.updated(*left, probes & LOW_HALVES);
            *right = self.updated(*right, probes >> 4 & LOW_HALVES);
        }
    }

    /// Returns a block after this sample. `probe` has a byte for each of its probed rows.
    #[inline(always)]
    fn updated(self, block: u32, probe: u32) -> u32 {
        let signature = (probe ^ probe >> 12 ^ probe >> 24) & SIGNATURE_MASK;
        let has_changed = signature != block & SIGNATURE_MASK;
        let new_stamp = if has_changed { u32::from(self.stamp) << SIGNATURE_BITS } else { 0 };
        new_stamp.max(block & !SIGNATURE_MASK) | signature
    }
}

/// Joins four bytes. It is spelt with shifts, which vectorise where `u32::from_le_bytes` does not.
#[inline(always)]
fn packed([first, second, third, fourth]: [u8; PROBED_ROWS]) -> u32 {
    u32::from(first) | u32::from(second) << 8 | u32::from(third) << 16 | u32::from(fourth) << 24
}
