//! A rectangle of the world in host memory.

use std::convert::Infallible;

use super::cluster::merge_into;
use super::{Deferred, Orbit, Shape, Source, Space};
use crate::life::tally::Survey;
use crate::life::{Area, BitGrid, Point, Rect};

/// A rectangle of the world. When it is stepped, what it lacks beyond its sides spoils a cell a generation.
#[derive(Clone)]
pub struct Patch {
    pub rect: Rect,
    pub cells: BitGrid,
}

impl Patch {
    /// For each axis, whether it goes exactly once round a torus. It then wraps, and so loses nothing.
    fn wraps(&self, space: &Space) -> [bool; 2] {
        let sides = [self.rect.width() as i64, self.rect.height() as i64];
        space.laps().map_or([false; 2], |laps| [sides[0] == laps.x, sides[1] == laps.y])
    }

    pub(super) fn next(&self, space: &Space) -> Self {
        Self { rect: self.rect, cells: space.law.step(&self.cells, self.wraps(space)) }
    }

    /// The cells of `rect`. Along an axis that wraps it may lie anywhere, and cells repeat. Along any
    /// other, cells beyond this patch are dead.
    pub(super) fn part(&self, space: &Space, rect: Rect) -> Self {
        let copies = |offset: i64, length: u64, lap: u64, wraps: bool| match wraps {
            true => (-(-offset).rem_euclid(lap as i64)..length as i64).step_by(lap as usize),
            false => (offset..offset + 1).step_by(1),
        };
        let ([across, down], offset) = (self.wraps(space), self.rect.corner() - rect.corner());
        let new_grid = |rect: Rect| BitGrid::new(rect.size().expect("a patch is small"), 1);
        let (mut strip, mut cells) =
            (new_grid(Rect { left: rect.left, right: rect.right, ..self.rect }), new_grid(rect));
        copies(offset.x, rect.width(), self.rect.width(), across)
            .for_each(|x| strip.paste(&self.cells, Point { x, y: 0 }));
        copies(offset.y, rect.height(), self.rect.height(), down).for_each(|y| cells.paste(&strip, Point { x: 0, y }));
        Self { rect, cells }
    }

    pub(super) fn into_part(self, space: &Space, rect: Rect) -> Self {
        if rect == self.rect { self } else { self.part(space, rect) }
    }

    /// For each of `spans`, from the shortest, the cells that live at any time from now until then. That
    /// is exact within `needed`, if the patch reaches the longest span beyond it.
    ///
    /// Only the live cells that can still affect `needed` are stepped, and a cycle ends the work early.
    pub(super) fn ever_live(&self, space: &Space, needed: Rect, spans: &[u32]) -> Vec<Self> {
        /// The generations from one cropping to the next.
        const LEG: u32 = 32;
        let (mut marked, mut window, mut age) = (self.clone(), Some(self.clone()), 0);
        let longest = spans.last().copied().unwrap_or(0);
        let until = |&span: &u32| {
            while let Some(last) = window.take_if(|_| age < span) {
                let (leg, cone) = (LEG.min(span - age), needed.grown((longest - age).into()));
                let Some(rect) = self.window_for(space, &last, leg, cone) else { break };
                let (first, mut marks) = (last.into_part(space, rect), marked.part(space, rect));
                window = (0..leg).try_fold(first.clone(), |patch, _| {
                    let next = patch.next(space);
                    merge_into(&mut marks.cells, &next.cells, |a, b| a | b);
                    (next.cells != first.cells).then_some(next)
                });
                marked.cells.paste(&marks.cells, rect.corner() - self.rect.corner());
                age += leg;
            }
            marked.clone()
        };
        spans.iter().map(until).collect()
    }

    /// The part of this patch, within `cone`, that the cells of `later` can reach in so many generations.
    fn window_for(&self, space: &Space, later: &Self, generations: u32, cone: Rect) -> Option<Rect> {
        let bounds = Survey::of_rows(&later.cells, later.cells.size().area().rows()).bounds?;
        let (reached, [across, down]) = (bounds.at(later.rect.corner()).grown(generations.into()), self.wraps(space));
        let whole_where_it_wraps = |rect: Rect| {
            let (horizontal, vertical) = (if across { self.rect } else { rect }, if down { self.rect } else { rect });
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
        self.area(rect).map_or(0, |area| Survey::of_rows(&self.cells.cropped(area), 0..area.height).population)
    }

    /// This generation and those that follow it, `count` in all.
    pub(super) fn phases(self, space: &Space, count: u32) -> Vec<Self> {
        let mut phases = vec![self];
        for last in 0..count as usize - 1 {
            phases.push(phases[last].next(space));
        }
        phases
    }

    /// Sets the cells that `orbit` has at `generation`, wherever they show.
    pub fn paint(&mut self, space: &Space, orbit: &Orbit, generation: u64, state: u8) {
        if !space.overlap(self.rect, orbit.swept(generation, generation)) {
            return;
        }
        let copies = |offset: i64, length: u64, lap: Option<i64>| match lap {
            Some(lap) => (offset.rem_euclid(lap)..length as i64).step_by(lap as usize),
            None => (offset.max(0)..(offset + 1).min(length as i64)).step_by(1),
        };
        for &cell in orbit.at(generation).cells() {
            for y in copies(cell.y - self.rect.top, self.rect.height(), space.laps().map(|laps| laps.y)) {
                for x in copies(cell.x - self.rect.left, self.rect.width(), space.laps().map(|laps| laps.x)) {
                    self.cells.set_state(x as u32, y as u32, state);
                }
            }
        }
    }

    /// The part of `rect` that lies on this patch, counted from its corner.
    pub(super) fn area(&self, rect: Rect) -> Option<Area> {
        rect.on_grid(self.rect)
    }

    pub(super) fn shape_within(&self, rect: Rect) -> Shape {
        let of_area = |area: Area| Shape::of_grid(&self.cells.cropped(area), self.rect.corner() + area.corner());
        self.area(rect).map(of_area).unwrap_or_default()
    }
}

/// Serves work that looks no farther than the patch.
impl Source for Patch {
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
