//! Tracks which rows of the sparse tiles are awake. `engine::skipping` says when a tile is asleep.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Cpu;
use super::batch::axis_runs;
use super::changes::{ChangedBoxes, extent};
use super::plan::PassPlan;
use super::tile::{SPARSE_STRIDE, TileShape};
use crate::engine::skipping::SKIP_SPAN;
use crate::life::{Area, BitGrid, Size};

/// The height of a sparse tile, which is one row for each bit of its mask. A tall tile wastes no work, because only its
/// awake rows are stepped.
const TILE_ROWS: u32 = u64::BITS;

/// The number of tiles that are sorted by height together. Sorting helps because a batch is as tall as its tallest
/// tile, but sorting all tiles would separate neighbours, which share cache lines.
const SORTED_TILES: usize = 128;

pub struct AwakeRows {
    /// A pass over every tile.
    full_plan: PassPlan,
    /// For each tile, the mask of the rows to step in the next pass.
    to_step: Vec<AtomicU64>,
    /// For each tile, the mask of the rows in which the two copies of the grid may differ.
    differing: Vec<AtomicU64>,
    /// For each tile, the mask of the rows that have been awake since the last call to `take_stirred`.
    stirred: Vec<u64>,
}

impl AwakeRows {
    pub fn new(cpu: &Cpu, size: Size) -> Self {
        let shape = TileShape { stride: SPARSE_STRIDE, height: TILE_ROWS.min(cpu.max_tile_rows), depth: SKIP_SPAN };
        let full_plan = PassPlan { area: size.area(), max_depth: SKIP_SPAN, shape, awake_parts: None };
        let empty_masks = || (0..full_plan.tiles()).map(|_| AtomicU64::new(0)).collect();
        let to_step = empty_masks();
        let differing = empty_masks();
        let stirred = vec![0; full_plan.tiles()];
        Self { full_plan, to_step, differing, stirred }
    }

    /// Marks every row as awake, and as possibly different in the two copies of the grid.
    pub fn wake_all(&mut self) {
        for (index, (to_step, differing)) in self.to_step.iter_mut().zip(&mut self.differing).enumerate() {
            let rows = BitGrid::low_bits(self.full_plan.tile(index).height);
            *to_step.get_mut() = rows;
            *differing.get_mut() = rows;
        }
    }

    /// Returns a pass over the awake rows, and marks every row asleep.
    pub fn take_plan(&mut self) -> PassPlan {
        let mut awake_parts = Vec::new();
        for (index, to_step) in self.to_step.iter_mut().enumerate() {
            let rows = std::mem::take(to_step.get_mut());
            if let Some(part) = part_of_tile(&self.full_plan, index, rows) {
                self.stirred[index] |= rows;
                awake_parts.push(part);
            }
        }
        for tiles in awake_parts.chunks_mut(SORTED_TILES) {
            tiles.sort_by_key(|tile| tile.height);
        }
        PassPlan { awake_parts: Some(awake_parts), ..self.full_plan.clone() }
    }

    /// Returns parts of tiles that hold every cell within `SKIP_SPAN` of one that a skipping pass has changed since the
    /// last call.
    pub fn take_stirred(&mut self) -> Vec<Area> {
        let masks = self.stirred.iter_mut().zip(&mut self.to_step);
        let rows = masks.map(|(stirred, to_step)| std::mem::take(stirred) | *to_step.get_mut());
        rows.enumerate().filter_map(|(index, rows)| part_of_tile(&self.full_plan, index, rows)).collect()
    }

    /// Wakes the rows near the changes in a stepped part of a tile, and returns the rows to store. The
    /// other copy of the grid already holds any row that changed neither in this pass nor in the last.
    pub fn note_step(&self, part: Area, changes: ChangedBoxes) -> Option<Area> {
        let shape = self.full_plan.shape;
        let top = part.y / shape.height * shape.height;
        let mut rows = 0;
        for changed in changes.into_iter().flatten() {
            self.wake_near(changed);
            rows |= BitGrid::low_bits(changed.height) << (changed.y - top);
        }
        let index = (part.y / shape.height) as usize * self.full_plan.across() + (part.x / shape.width()) as usize;
        let (first, height) = extent(self.differing[index].swap(rows, Ordering::Relaxed) | rows)?;
        Some(Area { y: top + first, height, ..part })
    }

    /// Wakes the rows that `changed` can affect within a pass. This wraps round even at a dead border, which is
    /// harmless because it only wakes extra rows.
    fn wake_near(&self, changed: Area) {
        let PassPlan { area, shape, .. } = self.full_plan;
        for rows in axis_runs(changed.y, changed.height, SKIP_SPAN, area.height, true) {
            for columns in axis_runs(changed.x, changed.width, SKIP_SPAN, area.width, true) {
                for row in rows.from / shape.height..(rows.from + rows.length).div_ceil(shape.height) {
                    // `above(y)` is the mask of this tile's rows that lie above row `y` of the grid.
                    let above = |y: u32| BitGrid::low_bits(y.saturating_sub(row * shape.height).min(shape.height));
                    let woken = above(rows.from + rows.length) & !above(rows.from);
                    for column in columns.from / shape.width()..(columns.from + columns.length).div_ceil(shape.width())
                    {
                        self.to_step[row as usize * self.full_plan.across() + column as usize]
                            .fetch_or(woken, Ordering::Relaxed);
                    }
                }
            }
        }
    }
}

/// Returns the part of a tile from the first to the last row in the mask `rows`, or `None` if that is empty.
#[inline]
fn part_of_tile(plan: &PassPlan, index: usize, rows: u64) -> Option<Area> {
    let (top, height) = extent(rows)?;
    let tile = plan.tile(index);
    Some(Area { y: tile.y + top, height, ..tile })
}
