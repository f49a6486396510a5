//! A rectangle of the world in host memory.

use std::convert::Infallible;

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
    /// For each axis, whether it goes exactly once round a torus. It then wraps, and so stays exact along that axis.
    fn wraps(&self) -> [bool; 2] {
        let sides = [self.rect.width() as i64, self.rect.height() as i64];
        self.topology.period().map_or([false; 2], |torus| [sides[0] == torus.x, sides[1] == torus.y])
    }

    pub(super) fn next(&self) -> Self {
        Self { cells: self.rule.step(&self.cells, self.wraps()), ..*self }
    }

    /// The cells of `rect`. Along an axis that wraps it may lie anywhere, and cells repeat. Along any
    /// other, cells beyond this patch are dead.
    pub(super) fn part(&self, rect: Rect) -> Self {
        let copies = |offset: i64, length: u64, side: u64, wraps: bool| {
            if wraps {
                (-(-offset).rem_euclid(side as i64)..length as i64).step_by(side as usize)
            } else {
                (offset..offset + 1).step_by(1)
            }
        };
        let [across, down] = self.wraps();
        let offset = self.rect.corner() - rect.corner();
        let new_grid = |rect: Rect| BitGrid::new(rect.size().expect("a patch is small"), 1);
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

    pub(super) fn into_part(self, rect: Rect) -> Self {
        if rect == self.rect { self } else { self.part(rect) }
    }

    /// For each of `spans`, from the shortest, the cells that are live at any time within that many generations. That
    /// is exact within `needed`, if the patch has a margin of the longest span round it.
    ///
    /// Only the live cells that can still affect `needed` are stepped, and a cycle ends the work early.
    pub(super) fn ever_live(&self, needed: Rect, spans: &[u32]) -> Vec<Self> {
        /// The generations from one cropping to the next.
        const CROP_INTERVAL: u32 = 32;
        let mut ever_live = self.clone();
        let mut current = Some(self.clone());
        let mut age = 0;
        let longest = spans.last().copied().unwrap_or(0);
        let until = |&span: &u32| {
            while let Some(last) = current.take_if(|_| age < span) {
                let steps = CROP_INTERVAL.min(span - age);
                let cone = needed.grown((longest - age).into());
                let Some(rect) = self.rect_to_step(&last, steps, cone) else { break };
                let first = last.into_part(rect);
                let mut part_ever_live = ever_live.part(rect);
                current = (0..steps).try_fold(first.clone(), |patch, _| {
                    let next = patch.next();
                    merge_into(&mut part_ever_live.cells, &next.cells, |a, b| a | b);
                    (next.cells != first.cells).then_some(next)
                });
                ever_live.cells.paste(&part_ever_live.cells, rect.corner() - self.rect.corner());
                age += steps;
            }
            ever_live.clone()
        };
        spans.iter().map(until).collect()
    }

    /// The part of this patch, within `cone`, that the cells of `later` can reach in so many generations.
    fn rect_to_step(&self, later: &Self, generations: u32, cone: Rect) -> Option<Rect> {
        let bounds = PopulationAndBounds::of_rows(&later.cells, later.cells.size().area().rows()).bounds?;
        let reached = bounds.at(later.rect.corner()).grown(generations.into());
        let [across, down] = self.wraps();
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

    /// The 64 cells from `first` rightwards, with those outside the patch dead.
    fn word_at(&self, first: Point) -> u64 {
        let Point { x, y } = first - self.rect.corner();
        if !(0..self.rect.height() as i64).contains(&y) {
            return 0;
        }
        BitGrid::bits_at(self.cells.row(y as u32, 0), x.max(0) as u32).unbounded_shl((-x).max(0) as u32)
    }

    /// The shifts, of up to `reach` each way, under which all of `cells` are live. It tries 64 at once.
    pub(super) fn shifts_holding(&self, cells: &[Point], reach: i64) -> Vec<Point> {
        let mut shifts = Vec::new();
        for y in -reach..=reach {
            for x in (-reach..=reach).step_by(64) {
                let narrow = |fits: u64, &cell: &Point| {
                    Some(fits & self.word_at(cell + Point { x, y })).filter(|&fits| fits != 0)
                };
                let mut fits = cells.iter().try_fold(BitGrid::low_bits((reach + 1 - x) as u32), narrow).unwrap_or(0);
                while fits != 0 {
                    shifts.push(Point { x: x + i64::from(fits.trailing_zeros()), y });
                    fits &= fits - 1;
                }
            }
        }
        shifts
    }

    pub(super) fn population_within(&self, rect: Rect) -> u64 {
        self.area(rect)
            .map_or(0, |area| PopulationAndBounds::of_rows(&self.cells.cropped(area), 0..area.height).population)
    }

    /// This generation and those that follow it, `count` in all.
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
            for offset in self.topology.copies_meeting(Rect::of_cell(cell), self.rect) {
                let Point { x, y } = cell + offset - self.rect.corner();
                self.cells.set_state(x as u32, y as u32, state);
            }
        }
    }

    /// The part of `rect` that lies on this patch, counted from its corner.
    pub(super) fn area(&self, rect: Rect) -> Option<Area> {
        rect.on_grid(self.rect)
    }

    pub(super) fn cells_within(&self, rect: Rect) -> CellSet {
        let of_area = |area: Area| CellSet::of_grid(&self.cells.cropped(area), self.rect.corner() + area.corner());
        self.area(rect).map(of_area).unwrap_or_default()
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

pub fn merge_into(target: &mut BitGrid, other: &BitGrid, merge: impl Fn(u64, u64) -> u64) {
    for (word, &other) in target.words_mut().iter_mut().zip(other.words()) {
        *word = merge(*word, other);
    }
}
