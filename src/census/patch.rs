//! A rectangle of the world in host memory.

use std::convert::Infallible;

use super::totalistic::Wrapping;
use super::{CellReader, CellSet, Deferred, IsotropicRule, PeriodicObject};
use crate::life::tally::PopulationAndBounds;
use crate::life::{Area, BitGrid, Point, Rect, Topology};

/// A rectangle of the world. It is stepped without its surroundings, so with each generation one more cell along its
/// sides may be wrong.
#[derive(Clone)]
pub struct Patch {
    pub rect: Rect,
    pub cells: BitGrid,
    pub(super) rule: IsotropicRule,
    pub(super) topology: Topology,
}

impl Patch {
    /// Returns, for x and for y, whether the patch goes exactly once round a torus. Along such an axis it wraps when it
    /// is stepped, and so stays correct.
    fn wrapping(&self) -> Wrapping {
        let Some(torus) = self.topology.period() else { return Wrapping::NONE };
        Wrapping { across: self.rect.width() as i64 == torus.x, down: self.rect.height() as i64 == torus.y }
    }

    /// Returns the patch one generation later.
    pub(super) fn next(&self) -> Self {
        Self { cells: self.rule.step(&self.cells, self.wrapping()), ..*self }
    }

    /// Returns a new patch with the cells of `rect`. Along an axis on which this patch wraps, `rect` may lie anywhere
    /// and the cells repeat. Along any other axis, the cells beyond this patch are dead.
    pub(super) fn part(&self, rect: Rect) -> Self {
        // Returns the offsets along one axis at which this patch, which is `side` cells long, is pasted into the new
        // one, which is `length` cells long.
        let copies = |offset: i64, length: u64, side: u64, wraps: bool| {
            if wraps {
                // The first copy starts at or just before the new patch's edge.
                let first = -(-offset).rem_euclid(side as i64);
                (first..length as i64).step_by(side as usize)
            } else {
                (offset..offset + 1).step_by(1)
            }
        };
        let Wrapping { across, down } = self.wrapping();
        let offset = self.rect.corner() - rect.corner();
        let new_grid = |rect: Rect| BitGrid::new(rect.size().expect("a patch is small"), 1);
        // The copies are first laid side by side in a strip, and then the strip is repeated downwards.
        let mut strip = new_grid(Rect { left: rect.left, right: rect.right, ..self.rect });
        let mut cells = new_grid(rect);
        for x in copies(offset.x, rect.width(), self.rect.width(), across) {
            strip.paste(&self.cells, Point { x, y: 0 });
        }
        for y in copies(offset.y, rect.height(), self.rect.height(), down) {
            cells.paste(&strip, Point { x: 0, y });
        }
        Self { rect, cells, ..*self }
    }

    /// Returns the same as `part`, but avoids the copy if the patch already covers exactly `rect`.
    pub(super) fn into_part(self, rect: Rect) -> Self {
        if rect == self.rect { self } else { self.part(rect) }
    }

    /// Returns, for each of `spans`, the cells that are live at any time within that many generations. The spans must
    /// be in ascending order. The result is correct within `needed` if the patch has a margin of the longest span round
    /// that rectangle.
    ///
    /// Only the live cells that can still affect `needed` are stepped, and a cycle ends the work early.
    pub(super) fn ever_live(&self, needed: Rect, spans: &[u32]) -> Vec<Self> {
        /// The number of generations after which the rectangle that is stepped is chosen again.
        const CROP_INTERVAL: u32 = 32;
        let longest_span = spans.last().copied().unwrap_or(0);
        let mut ever_live = self.clone();
        // The cells after `age` generations, or `None` once further steps can add nothing to the result.
        let mut current = Some(self.clone());
        let mut age = 0;
        let mut results = Vec::with_capacity(spans.len());
        for &span in spans {
            while age < span {
                let Some(latest) = current.take() else { break };
                let steps = CROP_INTERVAL.min(span - age);
                let cone = needed.grown((longest_span - age).into());
                let Some(rect) = self.rect_to_step(&latest, steps, cone) else { break };
                let cropped = latest.into_part(rect);
                let mut cropped_ever_live = ever_live.part(rect);
                current = cropped.step_and_mark(steps, &mut cropped_ever_live.cells);
                ever_live.cells.paste(&cropped_ever_live.cells, rect.corner() - self.rect.corner());
                age += steps;
            }
            results.push(ever_live.clone());
        }
        results
    }

    /// Steps the patch by `generations`, and sets in `ever_live` every cell that is live on the way. Returns the last
    /// generation, or `None` as soon as the patch comes back to its starting cells.
    fn step_and_mark(&self, generations: u32, ever_live: &mut BitGrid) -> Option<Self> {
        let mut patch = self.clone();
        for _ in 0..generations {
            patch = patch.next();
            merge_into(ever_live, &patch.cells, |a, b| a | b);
            if patch.cells == self.cells {
                return None;
            }
        }
        Some(patch)
    }

    /// Returns the part of this patch, within `cone`, to which the live cells of `later` can spread in `generations`.
    /// The part spans the whole patch along an axis that wraps. Returns `None` if the part is empty.
    fn rect_to_step(&self, later: &Self, generations: u32, cone: Rect) -> Option<Rect> {
        let bounds = PopulationAndBounds::of_rows(&later.cells, later.cells.size().area().rows()).bounds?;
        let reached = bounds.at(later.rect.corner()).grown(generations.into());
        let Wrapping { across, down } = self.wrapping();
        let whole_where_it_wraps = |rect: Rect| {
            let horizontal = if across { self.rect } else { rect };
            let vertical = if down { self.rect } else { rect };
            Rect { left: horizontal.left, right: horizontal.right, ..vertical }
        };
        whole_where_it_wraps(reached).intersection(whole_where_it_wraps(cone))?.intersection(self.rect)
    }

    pub(super) fn is_live(&self, cell: Point) -> bool {
        let Point { x, y } = cell - self.rect.corner();
        self.rect.contains(Rect::of_cell(cell)) && self.cells.row(y as u32, 0)[x as usize / 64] >> (x % 64) & 1 != 0
    }

    /// Returns the 64 cells from `first` rightwards. Cells outside the patch are dead.
    fn word_at(&self, first: Point) -> u64 {
        let Point { x, y } = first - self.rect.corner();
        if !(0..self.rect.height() as i64).contains(&y) {
            return 0;
        }
        BitGrid::bits_at(self.cells.row(y as u32, 0), x.max(0) as u32).unbounded_shl((-x).max(0) as u32)
    }

    /// Returns every shift, of up to `max_shift` along each axis, that moves all of `cells` onto live cells.
    pub(super) fn shifts_holding(&self, cells: &[Point], max_shift: i64) -> Vec<Point> {
        let mut shifts = Vec::new();
        for y in -max_shift..=max_shift {
            for x in (-max_shift..=max_shift).step_by(64) {
                // This tries 64 shifts at once. Bit `n` of `fits` stands for the shift `(x + n, y)`.
                let mut fits = BitGrid::low_bits((max_shift + 1 - x) as u32);
                for &cell in cells {
                    fits &= self.word_at(cell + Point { x, y });
                    if fits == 0 {
                        break;
                    }
                }
                while fits != 0 {
                    shifts.push(Point { x: x + i64::from(fits.trailing_zeros()), y });
                    fits &= fits - 1;
                }
            }
        }
        shifts
    }

    pub(super) fn population_within(&self, rect: Rect) -> u64 {
        let Some(area) = self.area(rect) else { return 0 };
        PopulationAndBounds::of_rows(&self.cells.cropped(area), 0..area.height).population
    }

    /// Returns this generation and those that follow it, `count` in all.
    pub(super) fn phases(self, count: u32) -> Vec<Self> {
        let mut phases = vec![self];
        for last in 0..count as usize - 1 {
            phases.push(phases[last].next());
        }
        phases
    }

    /// Sets to `state` the cells that `object` has at `generation`. On a torus that includes every copy of them.
    pub fn paint(&mut self, object: &PeriodicObject, generation: u64, state: u8) {
        if !self.topology.overlap(self.rect, object.bounds_at(generation)) {
            return;
        }
        for &cell in object.at(generation).cells() {
            for offset in self.topology.overlapping_copy_offsets(Rect::of_cell(cell), self.rect) {
                let Point { x, y } = cell + offset - self.rect.corner();
                self.cells.set_state(x as u32, y as u32, state);
            }
        }
    }

    /// Returns the part of `rect` that lies on this patch, relative to the patch's corner.
    pub(super) fn area(&self, rect: Rect) -> Option<Area> {
        rect.on_grid(self.rect)
    }

    pub(super) fn cells_within(&self, rect: Rect) -> CellSet {
        let Some(area) = self.area(rect) else { return CellSet::default() };
        CellSet::of_grid(&self.cells.cropped(area), self.rect.corner() + area.corner())
    }
}

/// Lets a patch stand in for the world, for work that reads nothing outside it.
impl CellReader for Patch {
    type Error = Infallible;

    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, Infallible>, Infallible> {
        assert!(self.rect.contains(rect), "{rect:?} lies outside the patch");
        let cells = self.cells.cropped(self.area(rect).expect("it lies inside"));
        Ok(Box::new(|| Ok(cells)))
    }

    fn report(&mut self, _: f64) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Replaces each word of `target` with `merge` of it and the same word of `other`. The grids must have the same size.
pub fn merge_into(target: &mut BitGrid, other: &BitGrid, merge: impl Fn(u64, u64) -> u64) {
    for (word, &other) in target.words_mut().iter_mut().zip(other.words()) {
        *word = merge(*word, other);
    }
}
