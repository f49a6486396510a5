//! The world as a census sees it.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::{LARGEST_OBJECT, Law, Patch};
use crate::life::{BitGrid, Edges, Point, Rect};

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

    /// The offsets under which `rect` stands for the same cells and shares one with `target`.
    pub(super) fn copies_meeting(&self, rect: Rect, target: Rect) -> impl Iterator<Item = Point> + use<> {
        let along = |near: i64, far: i64, lap: Option<i64>| match lap {
            Some(lap) => ((near.div_euclid(lap) + 1) * lap..far).step_by(lap as usize),
            None => (0..i64::from(near < 0 && 0 < far)).step_by(1),
        };
        let across = along(target.left - rect.right, target.right - rect.left, self.laps().map(|laps| laps.x));
        let down = along(target.top - rect.bottom, target.bottom - rect.top, self.laps().map(|laps| laps.y));
        down.flat_map(move |y| across.clone().map(move |x| Point { x, y }))
    }

    /// The width and height of the largest cluster that is taken for an object. On a small torus a larger
    /// one meets itself, and round a thin one none winds more than four times.
    pub(super) fn largest_cluster(&self) -> Point {
        let most = self.laps().map_or(LARGEST_OBJECT.into(), |laps| laps.x.max(laps.y).min(LARGEST_OBJECT.into()));
        self.laps()
            .map_or(Point { x: most, y: most }, |laps| Point { x: most.min(4 * laps.x), y: most.min(4 * laps.y) })
    }

    pub(super) fn is_oversized(&self, bounds: Rect) -> bool {
        let largest = self.largest_cluster();
        bounds.width() as i64 > largest.x || bounds.height() as i64 > largest.y
    }

    /// `inner` with room to see the whole of a cluster that touches it, or that it is too large, and
    /// `more` beyond that. It stops at a dead border.
    pub(super) fn with_clusters(&self, inner: Rect, more: u32) -> Rect {
        let Point { x, y } = self.largest_cluster();
        self.around(
            Rect { left: inner.left - x, top: inner.top - y, right: inner.right + x, bottom: inner.bottom + y },
            4 + more,
        )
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
        Patch { rect: self.distinct_part(rect), cells: part }.into_part(self, rect)
    }

    /// Works on each of `areas`, as many at once as there are `workers`. `work` gets the distinct part
    /// of the area with its clusters and a further margin.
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
                requested.push_back(self.request(source, self.distinct_part(self.with_clusters(area, margin)))?);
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
