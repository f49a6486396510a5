//! Finds clusters, which are groups of cells that come near enough, at some time, to affect each other.

use super::patch::merge_into;
use super::small_cluster::{Rows, SquarePlace};
use super::{CellSet, CensusContext, IsotropicRule, Patch};
use crate::life::{Area, BitGrid, Point, Rect};

/// A cell's position from the corner of a patch, as `[x, y]`. Patches are far narrower than 65,536 cells.
pub type PatchCoord = [u16; 2];

#[inline(always)]
pub fn is_set(grid: &BitGrid, [x, y]: PatchCoord) -> bool {
    grid.words()[usize::from(y) * grid.stride() + usize::from(x / 64)] >> (x % 64) & 1 != 0
}

/// Converts a position in `patch` to the world's coordinates.
pub fn world_point(patch: &Patch, [x, y]: PatchCoord) -> Point {
    patch.rect.corner() + Point { x: x.into(), y: y.into() }
}

/// Returns the live cells among `coords`, in the world's coordinates.
pub fn live_cells(patch: &Patch, coords: &[PatchCoord]) -> CellSet {
    coords.iter().filter(|&&coord| is_set(&patch.cells, coord)).map(|&coord| world_point(patch, coord)).collect()
}

/// Returns the cells that are live in any of `phases`, which all cover the same rectangle.
pub fn ever_live(phases: &[Patch]) -> BitGrid {
    let mut cells = phases[0].cells.clone();
    for phase in &phases[1..] {
        merge_into(&mut cells, &phase.cells, |a, b| a | b);
    }
    cells
}

/// Splits into clusters the cells of a patch that are live at any time in a span of generations.
pub struct ClusterFinder {
    /// The cells that have not been assigned to a cluster yet.
    ever_live: BitGrid,
    /// The area in which `ever_live` is correct. Cells outside it are ignored: they may be wrong, because the patch
    /// was stepped without its surroundings.
    exact: Area,
    /// Whether cells are linked that are two apart in both directions.
    links_corners: bool,
}

impl ClusterFinder {
    /// Creates a finder for the clusters that touch `inner`. `ever_live` covers `patch`, and must be correct in `inner`
    /// and its cluster margin.
    pub fn new(ever_live: BitGrid, context: &CensusContext, patch: &Patch, inner: Rect) -> Self {
        let exact = patch.area(context.with_cluster_margin(inner, 0)).expect("a patch holds its own middle");
        Self { ever_live, exact, links_corners: context.rule.interaction_width(2) == 2 }
    }

    /// Creates a finder for a grid that holds a whole world.
    pub fn of_whole(ever_live: BitGrid, rule: IsotropicRule) -> Self {
        Self { exact: ever_live.size().area(), ever_live, links_corners: rule.interaction_width(2) == 2 }
    }

    /// Visits each cluster that has a cell in `area`. If `seeds` is given, that cell must also be among them. `visit`
    /// gets the cluster's cells, starting with that cell, and the cluster's bounding box.
    pub fn for_each_cluster(mut self, area: Area, seeds: Option<&BitGrid>, mut visit: impl FnMut(&[PatchCoord], Area)) {
        let mut coords = Vec::new();
        self.for_each_first_cell(area, seeds, |finder, x, y| {
            let bounds = finder.flood_fill(x, y, &mut coords);
            visit(&coords, bounds);
        });
    }

    /// Calls `take_cluster` with the first cell in `area` of each cluster, which it must remove from this finder.
    #[inline(always)]
    pub(super) fn for_each_first_cell(
        &mut self,
        area: Area,
        seeds: Option<&BitGrid>,
        mut take_cluster: impl FnMut(&mut Self, u32, u32),
    ) {
        let first_word = area.x as usize / 64;
        let last_word = (area.right() - 1) as usize / 64;
        let mut allowed = vec![u64::MAX; last_word + 1 - first_word];
        allowed[0] &= !BitGrid::low_bits(area.x % 64);
        allowed[last_word - first_word] &= BitGrid::low_bits((area.right() - 1) % 64 + 1);
        for y in area.rows() {
            let row_start = y as usize * self.ever_live.stride();
            for (word, &allowed) in (first_word..).zip(&allowed) {
                let allowed = allowed & seeds.map_or(u64::MAX, |seeds| seeds.words()[row_start + word]);
                // Taking a cluster clears its cells, so the word is read again until no allowed cell is left.
                while let found @ 1.. = self.ever_live.words()[row_start + word] & allowed {
                    take_cluster(self, word as u32 * 64 + found.trailing_zeros(), y);
                }
            }
        }
    }

    /// Removes the cluster that starts in the square at `place` if it fits so many of its words, and returns its cells.
    /// The square must lie in the exact area. A cluster that has any of the `excluded` cells is left where it is.
    #[inline(always)]
    pub(super) fn take_small<const WORDS: usize>(
        &mut self,
        place: SquarePlace,
        excluded: Option<&BitGrid>,
    ) -> Option<Rows<WORDS>> {
        let cluster = Rows::read(&self.ever_live, place).first_cluster(self.links_corners)?;
        if excluded.is_some_and(|excluded| !Rows::read(excluded, place).and(cluster).is_empty()) {
            return None;
        }
        cluster.erase_from(&mut self.ever_live, place);
        Some(cluster)
    }

    /// Removes the cluster at `(x, y)` from `ever_live`, lists its cells in `coords`, and returns its bounding box. The
    /// order of the cells does not depend on where the cluster lies, so the list can serve as a cache key.
    pub(super) fn flood_fill(&mut self, x: u32, y: u32, coords: &mut Vec<PatchCoord>) -> Area {
        let stride = self.ever_live.stride();
        let exact = self.exact;
        let words = self.ever_live.words_mut();
        words[y as usize * stride + x as usize / 64] &= !(1 << (x % 64));
        coords.clear();
        coords.push([x as u16, y as u16]);
        let mut left = x;
        let mut top = y;
        let mut right = x;
        let mut bottom = y;
        // `coords` is also the queue of a breadth-first search.
        let mut visited = 0;
        while let Some(&[x, y]) = coords.get(visited) {
            visited += 1;
            let x = u32::from(x);
            let y = u32::from(y);
            left = left.min(x);
            top = top.min(y);
            right = right.max(x);
            bottom = bottom.max(y);
            // Take every remaining cell that can interact with this one. Such cells are at most two rows away.
            for row in y.saturating_sub(2).max(exact.y)..(y + 3).min(exact.bottom()) {
                let half_width = if row.abs_diff(y) < 2 || self.links_corners { 2 } else { 1 };
                let mut from = x.saturating_sub(half_width).max(exact.x);
                let to = (x + half_width + 1).min(exact.right());
                // The columns may straddle two words, so they are taken in runs that each lie within one word.
                while from < to {
                    let run = (to - from).min(64 - from % 64);
                    let word = &mut words[row as usize * stride + from as usize / 64];
                    let mut found = *word & ((1 << run) - 1) << (from % 64);
                    *word ^= found;
                    while found != 0 {
                        coords.push([(from / 64 * 64 + found.trailing_zeros()) as u16, row as u16]);
                        found &= found - 1;
                    }
                    from += run;
                }
            }
        }
        Area { x: left, y: top, width: right - left + 1, height: bottom - top + 1 }
    }
}
