//! Converts between bit planes and cells that have a byte each.

use super::{BitGrid, Rule, Size};

/// The lowest bit of each of a word's bytes.
const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);

/// Returns bit `plane` of each of eight states, the first in the lowest bit. The product moves them all to the top byte.
fn gather(states: [u8; 8], plane: u32) -> u8 {
    ((u64::from_le_bytes(states) >> plane & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// For each byte, a word that has each of its bits as a byte of its own.
const SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits = 1;
    while bits < table.len() {
        table[bits] = table[bits / 2] << 8 | (bits % 2) as u64;
        bits += 1;
    }
    table
};

impl BitGrid {
    /// Packs `states`, which has a byte for each cell, row by row. Returns `None` if the rule lacks any of them.
    pub fn of_states(size: Size, rule: &Rule, states: &[u8]) -> Option<Self> {
        let mut grid = Self::new(size, rule.planes());
        for (y, row) in (0..).zip(states.chunks_exact(size.width() as usize)) {
            let highest = row.iter().fold(0, |highest, &state| state.max(highest));
            if u16::from(highest) >= rule.states() {
                return None;
            }
            let (whole, rest) = row.as_chunks();
            let mut last = [0; 8];
            last[..rest.len()].copy_from_slice(rest);
            for plane in 0..rule.planes() {
                let bytes: &mut [u8] = bytemuck::cast_slice_mut(grid.row_mut(y, plane));
                for (byte, &states) in bytes.iter_mut().zip(whole) {
                    *byte = gather(states, plane);
                }
                if !rest.is_empty() {
                    bytes[whole.len()] = gather(last, plane);
                }
            }
        }
        Some(grid)
    }

    /// Writes each cell's state to `states`, whose rows are `stride` bytes apart.
    pub fn write_states(&self, states: &mut [u8], stride: usize) {
        for (y, row) in self.size().area().rows().zip(states.chunks_mut(stride)) {
            let (whole, rest) = row[..self.size().width() as usize].as_chunks_mut::<8>();
            let mut last = 0;
            for plane in 0..self.planes() {
                let bytes: &[u8] = bytemuck::cast_slice(self.row(y, plane));
                for (states, &bits) in whole.iter_mut().zip(bytes) {
                    let lower_planes = if plane == 0 { 0 } else { u64::from_le_bytes(*states) };
                    *states = (lower_planes | SPREAD[usize::from(bits)] << plane).to_le_bytes();
                }
                last |= bytes.get(whole.len()).map_or(0, |&bits| SPREAD[usize::from(bits)] << plane);
            }
            rest.copy_from_slice(&last.to_le_bytes()[..rest.len()]);
        }
    }
}
