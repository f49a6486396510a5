//! What a census needs to know of a world, and how it reads patches of it.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::sizes::MAX_OBJECT_SIDE;
use super::{CellReader, Deferred, IsotropicRule, Patch};
use crate::life::{BitGrid, Point, Rect, Topology};

/// The maximum number of times that an object may wind round the short side of a thin torus.
const MAX_WINDINGS: i64 = 4;

/// The number of cells by which the cluster margin exceeds the maximum size of a cluster. A cluster's cells need not
/// touch, so the cell that shows it to be oversized may lie a little beyond that size.
const CLUSTER_MARGIN_SLACK: u32 = 4;

/// Everything about a world at one generation, except its cells.
#[derive(Clone, Copy, Debug)]
pub struct CensusContext {
    pub rule: IsotropicRule,
    pub topology: Topology,
    /// The grid's rectangle. On the open plane it is a box that holds every cell except those of known ships.
    pub extent: Rect,
    pub generation: u64,
}

impl CensusContext {
    /// Returns the maximum width and height of a cluster that counts as an object.
    ///
    /// On a small torus the limit is the longer side, because a larger cluster would touch itself. On a thin torus, an
    /// object may wind round the short side up to `MAX_WINDINGS` times.
    pub(super) fn max_cluster_size(&self) -> Point {
        let max_side = i64::from(MAX_OBJECT_SIDE);
        let Some(torus) = self.topology.period() else { return Point { x: max_side, y: max_side } };
        let max_side = torus.x.max(torus.y).min(max_side);
        Point { x: max_side.min(MAX_WINDINGS * torus.x), y: max_side.min(MAX_WINDINGS * torus.y) }
    }

    /// Returns whether a cluster with this bounding box is too large to count as an object.
    pub(super) fn is_oversized(&self, bounds: Rect) -> bool {
        let max_size = self.max_cluster_size();
        bounds.width() as i64 > max_size.x || bounds.height() as i64 > max_size.y
    }

    /// Returns `inner` grown by the cluster margin and by `extra` more cells, and cut off at a dead border.
    ///
    /// The *cluster margin* holds the whole of any cluster that touches `inner`, or enough of the cluster to show that
    /// it is oversized.
    pub(super) fn with_cluster_margin(&self, inner: Rect, extra: u32) -> Rect {
        let Point { x, y } = self.max_cluster_size();
        let grown = Rect { left: inner.left - x, top: inner.top - y, right: inner.right + x, bottom: inner.bottom + y };
        self.with_margin(grown, CLUSTER_MARGIN_SLACK + extra)
    }

    /// Returns `inner` grown by `margin` cells, and cut off at a dead border.
    pub(super) fn with_margin(&self, inner: Rect, margin: u32) -> Rect {
        let rect = inner.grown(margin.into());
        self.topology.dead_border().and_then(|border| rect.intersection(border)).unwrap_or(rect)
    }

    /// Reads the cells of `rect`, and waits for them.
    pub fn read<R: CellReader>(&self, reader: &mut R, rect: Rect) -> Result<Patch, R::Error> {
        self.request(reader, rect)?()
    }

    /// Requests the cells of `rect` without waiting. On a torus each cell is read only once, even if `rect` goes round
    /// it several times.
    pub(super) fn request<R: CellReader>(
        &self,
        reader: &mut R,
        rect: Rect,
    ) -> Result<Deferred<Patch, R::Error>, R::Error> {
        let context = *self;
        let part = reader.request(self.topology.distinct_part(rect))?;
        Ok(Box::new(move || Ok(context.patch_from(rect, part()?))))
    }

    /// Builds the patch for `rect` from `part`, which holds the cells of `Topology::distinct_part(rect)`.
    pub fn patch_from(&self, rect: Rect, part: BitGrid) -> Patch {
        let distinct_rect = self.topology.distinct_part(rect);
        let distinct = Patch { rect: distinct_rect, cells: part, rule: self.rule, topology: self.topology };
        distinct.into_part(rect)
    }

    /// Reads a patch for each of `areas` and calls `work` on it, in parallel batches of one area per worker.
    ///
    /// Each patch covers its area with the cluster margin and `margin` more cells, except that on a torus it holds no
    /// cell twice. `on_result` gets the results in the order of `areas`, and can stop the work early.
    pub(super) fn process_areas<R: CellReader, Worker: Send, Found: Send>(
        &self,
        reader: &mut R,
        areas: &[Rect],
        margin: u32,
        workers: &mut [Worker],
        work: impl Fn(&mut Worker, Rect, Patch) -> Found + Sync,
        mut on_result: impl FnMut(Found) -> ControlFlow<()>,
    ) -> Result<(), R::Error> {
        let batch_size = workers.len();
        let mut requested = VecDeque::new();
        let mut unrequested = areas.iter();
        for (index, batch) in areas.chunks(batch_size).enumerate() {
            reader.report((index * batch_size) as f64 / areas.len() as f64)?;
            // The next batch is fetched while this one is worked on.
            for &area in unrequested.by_ref().take(2 * batch_size - requested.len()) {
                let rect = self.topology.distinct_part(self.with_cluster_margin(area, margin));
                requested.push_back(self.request(reader, rect)?);
            }
            let mut tasks = Vec::with_capacity(batch.len());
            for (&area, worker) in batch.iter().zip(&mut *workers) {
                let wait_for_patch = requested.pop_front().expect("every area of the batch has been requested");
                tasks.push((worker, area, wait_for_patch()?));
            }
            for result in reader.threads().map(tasks, |(worker, area, patch)| work(worker, area, patch)) {
                if on_result(result).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
