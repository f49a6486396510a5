//! Steps a band under Larger than Life.
//!
//! A cell's count is that of the cell above, plus the neighbourhood's lower edge, less the edge just above it. An edge
//! is cut into level runs, and a run is summed by doubling. A square has one run, so its cost hardly grows with the range.

use std::sync::Arc;

use fearless_simd::Simd;

use super::sliced::{CHUNK, SlicedRow};
use crate::life::{Area, BitGrid, LargerThanLife};

/// A wider band is stepped in parts, so that a row's sums stay in the cache.
const MOST_WIDTH: u32 = 4096;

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
    counts: SlicedRow,
    differences: SlicedRow,
    run_sums: SlicedRow,
    spare: SlicedRow,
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
        let (padded, counts, differences, run_sums, spare, scratch) = Default::default();
        let (last_state, count_planes) = ((states - 1) as u8, rule.cells().ilog2() as usize + 1);
        Self { rule, last_state, runs, count_planes, padded, counts, differences, run_sums, spare, scratch }
    }

    /// The counts start from nothing twice the range above a band, so a thin band would be mostly that.
    pub fn band_rows(&self, wanted: u32) -> u32 {
        wanted.max(if self.rule.is_square() { 8 } else { 2 } * self.rule.range)
    }

    /// `target` is the band's words.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, cells: &BitGrid, wraps: bool, band: Area, target: &mut [u64]) {
        let (range, row_words) = (self.rule.range, cells.stride() * cells.planes() as usize);
        // The padding on the left is whole words, so that most cells are copied without a shift.
        let padding = range.next_multiple_of(64);
        for x in (0..band.width).step_by(MOST_WIDTH as usize) {
            let part = Area { x, width: MOST_WIDTH.min(band.width - x), ..band };
            let length = ((padding + part.width + range).div_ceil(64) as usize).next_multiple_of(CHUNK);
            let has_live_cells = self.gather(cells, wraps, part, padding, length);
            self.counts.resize(self.count_planes, (part.width.div_ceil(64) as usize).next_multiple_of(CHUNK));
            self.counts.clear();
            for lowest in 1..=part.height + 2 * range {
                if has_live_cells {
                    self.move_down(simd, lowest, padding - range, length);
                }
                if let Some(y) = lowest.checked_sub(2 * range + 1) {
                    let row = Area { y: part.y + y, height: 1, ..part };
                    self.apply_rule(cells, row, &mut target[y as usize * row_words..][..row_words]);
                }
            }
        }
    }

    /// Fills `padded`, and returns whether it has any live cells.
    #[inline(always)]
    fn gather(&mut self, cells: &BitGrid, wraps: bool, part: Area, padding: u32, length: usize) -> bool {
        let (range, size) = (i64::from(self.rule.range), cells.size());
        let (width, height) = (i64::from(size.width()), i64::from(size.height()));
        let (left, right) = (i64::from(part.x) - i64::from(padding), i64::from(part.right()) + range);
        let copies =
            if wraps { (left + i64::from(padding) - range).div_euclid(width)..=(right - 1) / width } else { 0..=0 };
        let copy = |row: &[u64], target: &mut [u64]| {
            for start in copies.clone().map(|copy| copy * width) {
                let (from, to) = (left.max(start), right.min(start + width));
                BitGrid::copy_bits(row, (from - start) as u32, target, (from - left) as u32, (to - from) as u32);
            }
        };
        self.padded.clear();
        self.padded.resize((part.height as usize + 2 * range as usize + 1) * length, 0);
        self.scratch.resize(length, 0);
        for (y, live) in (i64::from(part.y) - range..).zip(self.padded.chunks_exact_mut(length).skip(1)) {
            if wraps || (0..height).contains(&y) {
                copy(cells.row(y.rem_euclid(height) as u32, 0), live);
                for plane in 1..cells.planes() {
                    copy(cells.row(y.rem_euclid(height) as u32, plane), &mut self.scratch);
                    live.iter_mut().zip(&self.scratch).for_each(|(live, dying)| *live &= !dying);
                }
            }
        }
        self.padded.iter().any(|&word| word != 0)
    }

    /// Moves the counts down a row, so that the neighbourhood's last row is `lowest` in `padded`. The first cell's
    /// neighbourhood starts in column `left` of that.
    #[inline(always)]
    fn move_down<S: Simd>(&mut self, simd: S, lowest: u32, left: u32, length: usize) {
        let Self { rule, runs, count_planes, padded, counts, differences, run_sums, spare, scratch, .. } = self;
        let row = |above: u32| &padded[lowest.saturating_sub(above) as usize * length..][..length];
        for run in runs.iter() {
            differences.set_difference(row(rule.range - run.half_height), row(rule.range + run.half_height + 1));
            // Each further bit of the run's length doubles the cells that are summed, and may add one more.
            let mut summed = 1;
            for bit in (0..run.length.ilog2()).rev() {
                for adds_one in [false, true].into_iter().take(1 + (run.length >> bit & 1) as usize) {
                    let so_far = if summed == 1 { &*differences } else { &*run_sums };
                    let (more, total) = if adds_one { (&*differences, summed + 1) } else { (so_far, 2 * summed) };
                    spare.set_sum(simd, so_far, more, summed, total.ilog2() as usize + 2, scratch);
                    std::mem::swap(spare, run_sums);
                    summed = total;
                }
            }
            let sums = if summed == 1 { &*differences } else { &*run_sums };
            spare.set_sum(simd, counts, sums, left + run.first, *count_planes, scratch);
            std::mem::swap(spare, counts);
        }
    }

    /// Writes the next states of a part of a row. `target` is that whole row's words.
    #[inline(always)]
    fn apply_rule(&mut self, cells: &BitGrid, row: Area, target: &mut [u64]) {
        let (first, words, stride) = (row.x as usize / 64, row.width.div_ceil(64) as usize, cells.stride());
        let plane = |plane: u32| &cells.row(row.y, plane)[first..][..words];
        // For each cell, whether the rule would let it live if it were dead or live.
        for (start, lives) in (0..words).step_by(CHUNK).zip(self.scratch.as_chunks_mut::<CHUNK>().0) {
            let born = self.counts.odd_thresholds_reached(&self.rule.thresholds[0], start);
            let survives = self.counts.odd_thresholds_reached(&self.rule.thresholds[1], start);
            let mut odd = [0; CHUNK];
            odd.iter_mut().zip(&plane(0)[start..]).for_each(|(odd, &cells)| *odd = cells);
            *lives = std::array::from_fn(|at| odd[at] & survives[at] | !odd[at] & born[at]);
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
