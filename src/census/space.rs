//! The world as a census sees it, and patches of it in host memory.

use std::collections::VecDeque;
use std::convert::Infallible;

use rayon::prelude::*;

use super::{LARGEST_OBJECT, Law, Orbit, Shape};
use crate::life::{Area, BitGrid, Edges, Point, Rect};

/// Gives something that has been asked for, waiting for it if need be.
pub type Deferred<T, E> = Box<dyn FnOnce() -> Result<T, E>>;

/// Where a world's cells come from. An error from either method ends the work, so it can cancel.
pub trait Source {
    type Error: 'static;

    /// Asks for the cells of any rectangle: round the seams of a torus, and dead beyond other edges.
    /// Each wait may be a trip to a GPU, so it pays to ask for all that is needed first.
    fn request(&mut self, rect: Rect) -> Result<Deferred<BitGrid, Self::Error>, Self::Error>;

    /// Hears what share of the present task is done.
    fn report(&mut self, done: f64) -> Result<(), Self::Error>;
}

/// A world at one generation, less its cells.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub law: Law,
    pub edges: Edges,
    /// The grid. On the open plane, a box that holds every cell but those of known ships.
    pub extent: Rect,
    pub generation: u64,
}

impl Space {
    pub(super) fn walls(&self) -> Option<Rect> {
        (self.edges == Edges::Dead).then_some(self.extent)
    }

    /// The width and height, if the world is a torus.
    pub(super) fn laps(&self) -> Option<Point> {
        let sides = Point { x: self.extent.width() as i64, y: self.extent.height() as i64 };
        (self.edges == Edges::Wrap).then_some(sides)
    }

    /// The place on the grid that `cell` stands for.
    pub(super) fn home(&self, cell: Point) -> Point {
        let (corner, Point { x, y }) = (self.extent.corner(), cell - self.extent.corner());
        self.laps().map_or(cell, |laps| corner + Point { x: x.rem_euclid(laps.x), y: y.rem_euclid(laps.y) })
    }

    /// Whether two rectangles share a cell, be it across a seam.
    pub fn overlap(&self, a: Rect, b: Rect) -> bool {
        let Some(laps) = self.laps() else { return a.intersection(b).is_some() };
        let starts_in = |start: i64, from: i64, to: i64, lap: i64| (start - from).rem_euclid(lap) < to - from;
        (starts_in(a.left, b.left, b.right, laps.x) || starts_in(b.left, a.left, a.right, laps.x))
            && (starts_in(a.top, b.top, b.bottom, laps.y) || starts_in(b.top, a.top, a.bottom, laps.y))
    }

    /// The widest cluster that is taken for an object. On a small torus, a wider one meets itself.
    pub(super) fn largest_cluster(&self) -> u32 {
        self.laps().map_or(LARGEST_OBJECT, |laps| laps.x.max(laps.y).min(LARGEST_OBJECT.into()) as u32)
    }

    /// `inner` with a margin, as far as a dead border allows.
    pub(super) fn around(&self, inner: Rect, margin: u32) -> Rect {
        let rect = inner.grown(margin.into());
        self.walls().and_then(|walls| rect.intersection(walls)).unwrap_or(rect)
    }

    pub fn read<S: Source>(&self, source: &mut S, rect: Rect) -> Result<Patch, S::Error> {
        self.request(source, rect)?()
    }

    pub(super) fn request<S: Source>(&self, source: &mut S, rect: Rect) -> Result<Deferred<Patch, S::Error>, S::Error> {
        let (space, part) = (*self, source.request(self.distinct_part(rect))?);
        Ok(Box::new(move || Ok(space.patch_from(rect, part()?))))
    }

    /// The part of `rect` in which no cell comes twice. A small torus is read once, and repeated on the host.
    pub fn distinct_part(&self, rect: Rect) -> Rect {
        let Some(laps) = self.laps() else { return rect };
        Rect { right: rect.right.min(rect.left + laps.x), bottom: rect.bottom.min(rect.top + laps.y), ..rect }
    }

    /// `part` holds the cells of the `distinct_part` of `rect`.
    pub fn patch_from(&self, rect: Rect, part: BitGrid) -> Patch {
        let once = self.distinct_part(rect);
        let Some(laps) = self.laps().filter(|_| once != rect) else { return Patch { rect, cells: part } };
        let mut cells = BitGrid::new(rect.size().expect("a patch is small"), 1);
        (0..rect.width() as i64).step_by(laps.x as usize).for_each(|x| cells.paste(&part, Point { x, y: 0 }));
        let lap = cells.stride() * once.height() as usize;
        let (first, rest) = cells.words_mut().split_at_mut(lap);
        rest.chunks_mut(lap).for_each(|copy| copy.copy_from_slice(&first[..copy.len()]));
        Patch { rect, cells }
    }

    /// Reads each of `areas` with a margin and works on it, as many at once as there are `workers`.
    /// `take` gets the results in order, and says whether to go on.
    pub(super) fn in_parallel<S: Source, Worker: Send, Found: Send>(
        &self,
        source: &mut S,
        (areas, margin): (&[Rect], u32),
        workers: &mut [Worker],
        work: impl Fn(&mut Worker, Rect, Patch) -> Found + Sync,
        mut take: impl FnMut(Found) -> bool,
    ) -> Result<(), S::Error> {
        let at_once = workers.len();
        let mut requested = VecDeque::new();
        let mut unrequested = areas.iter();
        for (index, batch) in areas.chunks(at_once).enumerate() {
            source.report((index * at_once) as f64 / areas.len() as f64)?;
            // The next batch is fetched while this one is worked on.
            for &area in unrequested.by_ref().take(2 * at_once - requested.len()) {
                requested.push_back(self.request(source, self.around(area, margin))?);
            }
            let patches = batch.iter().zip(requested.drain(..batch.len())).map(|(&area, patch)| Ok((area, patch()?)));
            let tasks = patches.collect::<Result<Vec<_>, _>>()?.into_par_iter().zip(&mut *workers);
            let results: Vec<Found> = tasks.map(|((area, patch), worker)| work(worker, area, patch)).collect();
            if !results.into_iter().all(&mut take) {
                break;
            }
        }
        Ok(())
    }
}

/// A rectangle of the world. When it is stepped, what it lacks beyond its sides spoils a cell a generation.
#[derive(Clone)]
pub struct Patch {
    pub rect: Rect,
    pub cells: BitGrid,
}

impl Patch {
    /// The next generation. A patch that is the whole of a torus wraps, and so loses nothing.
    pub(super) fn next(&self, space: &Space) -> Self {
        let wraps = space.edges == Edges::Wrap && self.rect == space.extent;
        Self { rect: self.rect, cells: space.law.step(&self.cells, wraps) }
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
