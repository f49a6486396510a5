//! Steps a band under Larger than Life.
//!
//! A cell's count is the count of the cell above, plus the neighbourhood's lower edge, minus the edge just above the
//! neighbourhood. An edge is cut into horizontal runs, and a run is summed by doubling. A square has only one run, so
//! its cost hardly grows with the range.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::sliced::{BitsFrom, CHUNK, Counts, RunSums, SLACK};
use crate::life::{Area, BitGrid, LargerThanLife};

/// A wider band is stepped in parts, so that a row's sums stay in the cache.
const MAX_WIDTH: u32 = 4096;

/// The minimum height of a band under a square neighbourhood, as a multiple of the range. Taller bands spend less of
/// their time on the rows above them, but leave fewer bands for the threads.
const MIN_SQUARE_BAND_RANGES: u32 = 8;

/// The minimum height of a band under any other neighbourhood, as a multiple of the range.
const MIN_BAND_RANGES: u32 = 2;

/// Adjacent columns of the neighbourhood that are equally tall.
#[derive(Clone, Copy)]
struct ColumnRun {
    /// The run's first column, counted from the neighbourhood's left side.
    first: u32,
    length: u32,
    /// The number of rows by which the columns extend above and below the neighbourhood's middle row.
    half_height: u32,
}

#[derive(Clone)]
pub struct CountStepper {
    rule: Arc<LargerThanLife>,
    last_state: u8,
    runs: Vec<ColumnRun>,
    count_planes: usize,
    /// The live cells of a part of the band, with a margin of the rule's range on every side. A row of zeros comes
    /// first.
    padded: Vec<u64>,
    counts: Counts,
    /// The sums along the edge that enters the neighbourhood as it moves down a row.
    added_edge: RunSums,
    /// The sums along the edge that leaves the neighbourhood.
    removed_edge: RunSums,
    /// The sums of the edges that were added most recently, in a ring. A square's top edge has the same shape as its
    /// bottom edge, so these are used again when they are removed. The ring is empty for other shapes.
    earlier_edges: Vec<RunSums>,
    spare: RunSums,
    scratch: Vec<u64>,
}

impl CountStepper {
    pub fn new(rule: Arc<LargerThanLife>, states: u16) -> Self {
        let mut runs: Vec<ColumnRun> = Vec::new();
        for first in 0..=2 * rule.range {
            let half_height = rule.half_width(first.abs_diff(rule.range));
            match runs.last_mut() {
                Some(run) if run.half_height == half_height => run.length += 1,
                _ => runs.push(ColumnRun { first, length: 1, half_height }),
            }
        }
        let last_state = (states - 1) as u8;
        let count_planes = rule.cells().ilog2() as usize + 1;
        let earlier_edges = vec![RunSums::default(); if rule.is_square() { 2 * rule.range as usize + 1 } else { 0 }];
        Self {
            rule,
            last_state,
            runs,
            count_planes,
            padded: Vec::new(),
            counts: Counts::default(),
            added_edge: RunSums::default(),
            removed_edge: RunSums::default(),
            earlier_edges,
            spare: RunSums::default(),
            scratch: Vec::new(),
        }
    }

    /// Returns the height for a band, which is at least `wanted`. The counts are built up from zero over twice the
    /// range in rows before a band's first result, so a thin band would spend most of its time on that.
    pub fn band_rows(&self, wanted: u32) -> u32 {
        let min_ranges = if self.rule.is_square() { MIN_SQUARE_BAND_RANGES } else { MIN_BAND_RANGES };
        wanted.max(min_ranges * self.rule.range)
    }

    /// Steps `band` of `cells` one generation, and writes the result to `target`, which holds only the band's words.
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

    /// Fills `padded` with rows of `length` words, and returns whether it has any live cells.
    #[inline(always)]
    fn gather(&mut self, cells: &BitGrid, wraps: bool, part: Area, padding: u32, length: usize) -> bool {
        let range = i64::from(self.rule.range);
        let size = cells.size();
        let width = i64::from(size.width());
        let height = i64::from(size.height());
        let left = i64::from(part.x) - i64::from(padding);
        let right = i64::from(part.right()) + range;
        // A torus repeats sideways, and these are the repeats of the grid that the needed columns overlap.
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

    /// Moves the counts down a row, so that the neighbourhood's last row is row `lowest` of `padded`. The first cell's
    /// neighbourhood starts in column `left` of `padded`, whose rows have `length` words.
    #[inline(always)]
    fn move_down<S: Simd>(&mut self, simd: S, lowest: u32, left: u32, length: usize) {
        let Self { rule, runs, padded, counts, added_edge: added, removed_edge: removed, earlier_edges, spare, .. } =
            self;
        for run in runs.iter() {
            let row = |above: u32| BitsFrom {
                words: &padded[lowest.saturating_sub(above) as usize * length..],
                first_bit: left + run.first,
            };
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

    /// Writes the next states of `row`, which is a part of one row of the grid. `target` holds that whole row's words.
    #[inline(always)]
    fn apply_rule<S: Simd>(&mut self, simd: S, cells: &BitGrid, row: Area, target: &mut [u64]) {
        let first = row.x as usize / 64;
        let words = row.width.div_ceil(64) as usize;
        let stride = cells.stride();
        // `scratch` gets a bit for each cell that the rule lets live. Here a cell counts as live if its state is odd,
        // and the dying cells are masked out below.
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
            target[first..][..words].copy_from_slice(lives);
            return;
        }
        for (word, &lives) in (first..).zip(&*lives) {
            let bits = |plane: u32| cells.row(row.y, plane)[word];
            let dying = (1..cells.planes()).fold(0, |dying, plane| dying | bits(plane));
            let matches_last_state = |plane: u32| bits(plane) ^ u64::from(self.last_state >> plane & 1).wrapping_sub(1);
            let is_last = (0..cells.planes()).fold(u64::MAX, |is_last, plane| is_last & matches_last_state(plane));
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
