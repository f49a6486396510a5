//! Counts clusters that are too large for one patch, such as a maze or a young soup. Each patch reports its parts of
//! them, and parts that share a cell at a seam between patches are merged.

use std::collections::{BTreeSet, HashMap};

use super::cluster::{self, PatchCoord};
use super::sizes::PATCH_SIDE;
use super::{CensusContext, ObjectKind, Patch, apgcode};
use crate::life::{Point, Rect};

/// The periods that divide `ACTIVITY_SPAN`.
const PERIODS: [usize; 4] = [1, 2, 3, 6];

/// The width, in cells, of the strip in which parts are matched. Linked cells are at most two apart, so a link across a
/// seam ends in the next patch's first two rows or columns.
const SEAM_WIDTH: i64 = 2;

/// The part of an oversized cluster that lies in one patch.
pub struct ClusterPart {
    /// The number of live cells that this patch counts, which leaves out those in its margin.
    cells: u64,
    /// One of the cluster's cells.
    place: Point,
    /// For each of `PERIODS`, whether this part repeats with that period.
    repeats: [bool; 4],
    /// The part's cells that a neighbouring patch sees too, wrapped onto the grid.
    seam: Vec<Point>,
}

impl ClusterPart {
    /// Describes the part that has the cells `coords`. `inner` is the patch without its margin, and `phases` holds the
    /// patch at each generation from now to `ACTIVITY_SPAN` later.
    pub fn new(context: &CensusContext, inner: Rect, phases: &[Patch], coords: &[PatchCoord]) -> Self {
        let place = cluster::world_point(&phases[0], coords[0]);
        let mut part = Self { cells: 0, place, repeats: [true; 4], seam: Vec::new() };
        for &coord in coords {
            let cell = cluster::world_point(&phases[0], coord);
            if inner.contains(Rect::of_cell(cell)) {
                let is_live = |age: usize| cluster::is_set(&phases[age].cells, coord);
                part.cells += u64::from(is_live(0));
                for (repeats, period) in part.repeats.iter_mut().zip(PERIODS) {
                    *repeats &= is_live(period) == is_live(0);
                }
            }
            if inner.grown(SEAM_WIDTH).contains(Rect::of_cell(cell)) {
                let wrapped = context.topology.wrap(cell);
                let side = i64::from(PATCH_SIDE);
                let Point { x, y } = wrapped - context.extent.corner();
                if x.rem_euclid(side) < SEAM_WIDTH || y.rem_euclid(side) < SEAM_WIDTH {
                    part.seam.push(wrapped);
                }
            }
        }
        part
    }
}

/// Merges the parts of each cluster with a union-find. Patches must be added in reading order.
#[derive(Default)]
pub struct PartMerger {
    parts: Vec<ClusterPart>,
    /// For each part, the index of an earlier part of the same cluster. A root has its own index.
    parents: Vec<usize>,
    /// Maps each seam cell to the index of the latest part that holds it.
    part_at: HashMap<Point, usize>,
}

impl PartMerger {
    /// Adds the parts of the patch `inner`, and links each to the earlier parts with which it shares a seam cell.
    pub fn add(&mut self, context: &CensusContext, inner: Rect, parts: Vec<ClusterPart>) {
        if inner.left == context.extent.left {
            // A new row of patches starts, so the seam cells above it can be dropped. The top rows are kept because a
            // torus wraps back to them. So are the bottom rows, which the first patches saw above them.
            let is_needed = |y: i64| y >= inner.top - SEAM_WIDTH || y < context.extent.top + SEAM_WIDTH;
            self.part_at.retain(|cell, _| is_needed(cell.y));
        }
        for mut part in parts {
            let index = self.parts.len();
            self.parents.push(index);
            for cell in std::mem::take(&mut part.seam) {
                if let Some(other) = self.part_at.insert(cell, index) {
                    let a = self.root(index);
                    let b = self.root(other);
                    self.parents[a.max(b)] = a.min(b);
                }
            }
            self.parts.push(part);
        }
    }

    /// Returns the index of the earliest part of the same cluster, and shortens the path to it.
    fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    /// Returns a separate `ObjectKind`, with a count of one, for each cluster. Their periods are added to `periods`.
    pub fn into_kinds(mut self, periods: &mut BTreeSet<u64>) -> Vec<ObjectKind> {
        let mut kinds = Vec::new();
        // Parts are taken from the back, so each is added to its root before the root itself is taken.
        while let Some(part) = self.parts.pop() {
            let root = self.root(self.parts.len());
            if let Some(whole) = self.parts.get_mut(root) {
                whole.cells += part.cells;
                whole.repeats = std::array::from_fn(|index| whole.repeats[index] && part.repeats[index]);
                continue;
            }
            let code = match part.repeats.iter().position(|&repeats| repeats) {
                Some(index) => {
                    periods.insert(PERIODS[index] as u64);
                    apgcode::oversized(PERIODS[index] as u64, part.cells)
                }
                None => apgcode::PATHOLOGICAL.into(),
            };
            kinds.push(ObjectKind { code, count: 1, cells: part.cells, places: vec![part.place] });
        }
        kinds
    }
}
