//! Steps a band under Larger than Life.
//!
//! A cell's count is that of the cell above, plus the neighbourhood's lower edge, less the edge just above it. An edge
//! is cut into level runs, and a run is summed by doubling. A square has one run, so its cost hardly grows with the range.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::sliced::{BitsFrom, CHUNK, Counts, RunSums, SLACK};
use crate::life::{Area, BitGrid, LargerThanLife};

/// A wider band is stepped in parts, so that a row's sums stay in the cache.
const MAX_WIDTH: u32 = 4096;

/// Some columns of the neighbourhood that are equally tall.
#[derive(Clone, Copy)]
struct Run {
    /// From the neighbourhood's left side.
    first: u32,
    length: u32,
    half_height: u32,
}

#[derive(Clone)]
pub struct CountStepper {
    rule: Arc<LargerThanLife>,
    last_state: u8,
    runs: Vec<Run>,
    count_planes: usize,
    /// The live cells of a part of the band, with the range on every side. A row of zeros comes first.
    padded: Vec<u64>,
    counts: Counts,
    /// The sums along the edge that is added, and along the one that is removed.
    edges: [RunSums; 2],
    /// A square's edge is removed as it was added, so its sums are kept until then.
    earlier_edges: Vec<RunSums>,
    spare: RunSums,
    scratch: Vec<u64>,
}

impl CountStepper {
    pub fn new(rule: Arc<LargerThanLife>, states: u16) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for first in 0..=2 * rule.range {
            let half_height = rule.half_width(first.abs_diff(rule.range));
            match runs.last_mut().filter(|run| run.half_height == half_height) {
                Some(run) => run.length += 1,
                None => runs.push(Run { first, length: 1, half_height }),
            }
        }
        let (padded, counts, edges, spare, scratch) = Default::default();
        let last_state = (states - 1) as u8;
        let count_planes = rule.cells().ilog2() as usize + 1;
        let earlier_edges = vec![RunSums::default(); if rule.is_square() { 2 * rule.range as usize + 1 } else { 0 }];
        Self { rule, last_state, runs, count_planes, padded, counts, edges, earlier_edges, spare, scratch }
    }

    /// The counts start from nothing twice the range above a band, so a thin band would be mostly that.
    pub fn band_rows(&self, wanted: u32) -> u32 {
        wanted.max(if self.rule.is_square() { 8 } else { 2 } * self.rule.range)
    }

    /// `target` is the band's words.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, cells: &BitGrid, wraps: bool, band: Area, target: &mut [u64]) {
        let range = self.rule.range;
        let row_words = cells.stride() * cells.planes() as usize;
        // The padding on the left is whole words, so that most cells are copied without a shift.
        let padding = range.next_multiple_of(64);
        for x in (0..band.width).step_by(MAX_WIDTH as usize) {
            let part = Area { x, width: MAX_WIDTH.min(band.width - x), ..band };
            let length = ((padding + part.width + range).div_ceil(64) as usize).next_multiple_of(CHUNK);
            let has_live_cells = self.gather(cells, wraps, part, padding, length);
            self.counts.set_zeros(self.count_planes, (part.width.div_ceil(64) as usize).div_ceil(CHUNK));
            for lowest in 1..=part.height + 2 * range {
                if has_live_cells {
                    self.move_down(simd, lowest, padding - range, length);
                }
                if let Some(y) = lowest.checked_sub(2 * range + 1) {
                    let row = Area { y: part.y + y, height: 1, ..part };
                    self.apply_rule(simd, cells, row, &mut target[y as usize * row_words..][..row_words]);
                }
            }
        }
    }

    /// Fills `padded`, and returns whether it has any live cells.
    #[inline(always)]
    fn gather(&mut self, cells: &BitGrid, wraps: bool, part: Area, padding: u32, length: usize) -> bool {
        let range = i64::from(self.rule.range);
        let size = cells.size();
        let (width, height) = (i64::from(size.width()), i64::from(size.height()));
        let (left, right) = (i64::from(part.x) - i64::from(padding), i64::from(part.right()) + range);
        let copies =
            if wraps { (left + i64::from(padding) - range).div_euclid(width)..=(right - 1) / width } else { 0..=0 };
        let copy = |row: &[u64], target: &mut [u64]| {
            for start in copies.clone().map(|copy| copy * width) {
                let from = left.max(start);
                let to = right.min(start + width);
                BitGrid::copy_bits(row, (from - start) as u32, target, (from - left) as u32, (to - from) as u32);
            }
        };
        self.padded.clear();
        self.padded.resize((part.height as usize + 2 * range as usize + 1) * length + SLACK * CHUNK, 0);
        self.scratch.resize(length, 0);
        let rows = i64::from(part.y) - range..i64::from(part.y + part.height) + range;
        for (y, live) in rows.zip(self.padded.chunks_exact_mut(length).skip(1)) {
            if wraps || (0..height).contains(&y) {
                copy(cells.row(y.rem_euclid(height) as u32, 0), live);
                for plane in 1..cells.planes() {
                    copy(cells.row(y.rem_euclid(height) as u32, plane), &mut self.scratch);
                    for (live, dying) in live.iter_mut().zip(&self.scratch) {
                        *live &= !dying;
                    }
                }
            }
        }
        self.padded.iter().any(|&word| word != 0)
    }

    /// Moves the counts down a row, so that the neighbourhood's last row is `lowest` in `padded`. The first cell's
    /// neighbourhood starts in column `left` of that.
    #[inline(always)]
    fn move_down<S: Simd>(&mut self, simd: S, lowest: u32, left: u32, length: usize) {
        let Self { rule, runs, padded, counts, edges: [added, removed], earlier_edges, spare, .. } = self;
        for run in runs.iter() {
            let row =
                |above: u32| BitsFrom(&padded[lowest.saturating_sub(above) as usize * length..], left + run.first);
            added.set(simd, row(rule.range - run.half_height), run.length, length / CHUNK, spare);
            let earlier = earlier_edges.get_mut((lowest % (2 * rule.range + 1)) as usize);
            match &earlier {
                Some(earlier) if lowest > 2 * rule.range + 1 => counts.add_and_subtract(simd, added, earlier),
                _ => {
                    removed.set(simd, row(rule.range + run.half_height + 1), run.length, length / CHUNK, spare);
                    counts.add_and_subtract(simd, added, removed);
                }
            }
            if let Some(earlier) = earlier {
                std::mem::swap(earlier, added);
            }
        }
    }

    /// Writes the next states of a part of a row. `target` is that whole row's words.
    #[inline(always)]
    fn apply_rule<S: Simd>(&mut self, simd: S, cells: &BitGrid, row: Area, target: &mut [u64]) {
        let first = row.x as usize / 64;
        let words = row.width.div_ceil(64) as usize;
        let stride = cells.stride();
        // For each cell, whether the rule would let it live if it were dead or live.
        self.scratch[..words].copy_from_slice(&cells.row(row.y, 0)[first..][..words]);
        for (chunk, lives) in self.scratch.as_chunks_mut::<CHUNK>().0[..words.div_ceil(CHUNK)].iter_mut().enumerate() {
            let born = self.counts.odd_thresholds_reached(simd, &self.rule.thresholds[0], chunk);
            let survives = self.counts.odd_thresholds_reached(simd, &self.rule.thresholds[1], chunk);
            let odd = u64x8::from_slice(simd, lives);
            *lives = (odd & survives | !odd & born).into();
        }
        let lives = &mut self.scratch[..words];
        lives[words - 1] &= BitGrid::low_bits(row.width - 64 * (words as u32 - 1));
        if cells.planes() == 1 {
            return target[first..][..words].copy_from_slice(lives);
        }
        for (word, &lives) in (first..).zip(&*lives) {
            let bits = |plane: u32| cells.row(row.y, plane)[word];
            let dying = (1..cells.planes()).fold(0, |dying, plane| dying | bits(plane));
            let matches = |plane: u32| bits(plane) ^ u64::from(self.last_state >> plane & 1).wrapping_sub(1);
            let is_last = (0..cells.planes()).fold(u64::MAX, |is_last, plane| is_last & matches(plane));
            // Every other occupied cell goes on to the next state, or from the last one to 0.
            let lives = lives & !dying;
            let ages = (bits(0) | dying) & !lives & !is_last;
            let mut carry = u64::MAX;
            for plane in 0..cells.planes() {
                target[plane as usize * stride + word] =
                    (bits(plane) ^ carry) & ages | if plane == 0 { lives } else { 0 };
                carry &= bits(plane);
            }
        }
    }
}
