//! What a census needs to know of a world, and how it reads patches of it.

use std::collections::VecDeque;

use super::sizes::LARGEST_OBJECT;
use super::{CellReader, Deferred, IsotropicRule, Patch};
use crate::life::{BitGrid, Point, Rect, Topology};

/// Everything about a world at one generation, except its cells.
#[derive(Clone, Copy, Debug)]
pub struct CensusContext {
    pub rule: IsotropicRule,
    pub topology: Topology,
    /// The grid. On the open plane, a box that holds every cell but those of known ships.
    pub extent: Rect,
    pub generation: u64,
}

impl CensusContext {
    /// The width and height of the largest cluster that counts as an object. On a small torus a larger one would touch
    /// itself. On a thin one, an object may wind round the short side up to four times.
    pub(super) fn largest_cluster(&self) -> Point {
        let most = i64::from(LARGEST_OBJECT);
        let Some(torus) = self.topology.period() else { return Point { x: most, y: most } };
        let most = torus.x.max(torus.y).min(most);
        Point { x: most.min(4 * torus.x), y: most.min(4 * torus.y) }
    }

    pub(super) fn is_oversized(&self, bounds: Rect) -> bool {
        let largest = self.largest_cluster();
        bounds.width() as i64 > largest.x || bounds.height() as i64 > largest.y
    }

    /// `inner` with the cluster margin, and `more` cells beyond that, cut off at a dead border. The cluster margin
    /// holds the whole of any cluster that touches `inner`, or enough of it to show that it is oversized.
    pub(super) fn with_cluster_margin(&self, inner: Rect, more: u32) -> Rect {
        let Point { x, y } = self.largest_cluster();
        self.with_margin(
            Rect { left: inner.left - x, top: inner.top - y, right: inner.right + x, bottom: inner.bottom + y },
            4 + more,
        )
    }

    /// `inner` with a margin, as far as a dead border allows.
    pub(super) fn with_margin(&self, inner: Rect, margin: u32) -> Rect {
        let rect = inner.grown(margin.into());
        self.topology.dead_border().and_then(|border| rect.intersection(border)).unwrap_or(rect)
    }

    pub fn read<R: CellReader>(&self, reader: &mut R, rect: Rect) -> Result<Patch, R::Error> {
        self.request(reader, rect)?()
    }

    pub(super) fn request<R: CellReader>(
        &self,
        reader: &mut R,
        rect: Rect,
    ) -> Result<Deferred<Patch, R::Error>, R::Error> {
        let context = *self;
        let part = reader.request(self.topology.distinct_part(rect))?;
        Ok(Box::new(move || Ok(context.patch_from(rect, part()?))))
    }

    /// `part` holds the cells of the `distinct_part` of `rect`.
    pub fn patch_from(&self, rect: Rect, part: BitGrid) -> Patch {
        Patch { rect: self.topology.distinct_part(rect), cells: part, rule: self.rule, topology: self.topology }
            .into_part(rect)
    }

    /// Calls `work` on each of `areas`, as many at once as there are `workers`. Its patch covers the area with the
    /// cluster margin and `margin` more, but on a torus holds no cell twice. `on_result` gets the results in order, and
    /// returns `false` to stop.
    pub(super) fn in_parallel<R: CellReader, Worker: Send, Found: Send>(
        &self,
        reader: &mut R,
        areas: &[Rect],
        margin: u32,
        workers: &mut [Worker],
        work: impl Fn(&mut Worker, Rect, Patch) -> Found + Sync,
        mut on_result: impl FnMut(Found) -> bool,
    ) -> Result<(), R::Error> {
        let at_once = workers.len();
        let mut requested = VecDeque::new();
        let mut unrequested = areas.iter();
        for (index, batch) in areas.chunks(at_once).enumerate() {
            reader.report((index * at_once) as f64 / areas.len() as f64)?;
            // The next batch is fetched while this one is worked on.
            for &area in unrequested.by_ref().take(2 * at_once - requested.len()) {
                requested.push_back(
                    self.request(reader, self.topology.distinct_part(self.with_cluster_margin(area, margin)))?,
                );
            }
            let patches = batch.iter().zip(requested.drain(..batch.len())).map(|(&area, patch)| Ok((area, patch()?)));
            let tasks = patches.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&mut *workers).collect();
            let results = reader.threads().map(tasks, |((area, patch), worker)| work(worker, area, patch));
            if !results.into_iter().all(&mut on_result) {
                break;
            }
        }
        Ok(())
    }
}
