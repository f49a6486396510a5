//! Keeps the last summary of the whole grid, so that the next one need only redo the blocks that may have changed.
//! Settling asks for the same summary again and again, while nearly all of the grid is asleep.

use std::collections::BTreeSet;

use crate::life::summary::{BlockSummary, LodRegion};
use crate::life::{Area, Size};

/// Summarising an area on its own costs as much as this many more cells would in a summary of the whole grid.
const CELLS_PER_SEPARATE_AREA: u64 = 1 << 17;

pub struct KnownSummary {
    /// The region, which covers the whole grid.
    pub region: LodRegion,
    pub blocks: Vec<BlockSummary>,
}

impl KnownSummary {
    /// Returns runs of blocks, each within one row, that hold all the `changed` cells. Returns `None` if it is cheaper
    /// to summarise the whole grid again.
    pub fn runs_to_redo(&self, changed: &[Area], grid: Size) -> Option<Vec<Area>> {
        let level = self.region.level;
        let cost_of_whole = grid.cells();
        if changed.len() as u64 * CELLS_PER_SEPARATE_AREA > 2 * cost_of_whole {
            return None;
        }
        let mut blocks = BTreeSet::new();
        for area in changed {
            for row in area.y >> level..=(area.bottom() - 1) >> level {
                for column in area.x >> level..=(area.right() - 1) >> level {
                    blocks.insert((row, column));
                }
            }
        }

        let mut runs: Vec<Area> = Vec::new();
        for &(row, column) in &blocks {
            match runs.last_mut() {
                Some(run) if run.y == row && run.right() == column => run.width += 1,
                _ => runs.push(Area { x: column, y: row, width: 1, height: 1 }),
            }
        }
        let cost = ((blocks.len() as u64) << (2 * level)) + runs.len() as u64 * CELLS_PER_SEPARATE_AREA;
        (cost < cost_of_whole).then_some(runs)
    }

    pub fn replace_run(&mut self, run: Area, blocks: &[BlockSummary]) {
        let first = run.y as usize * self.region.blocks.width as usize + run.x as usize;
        self.blocks[first..][..blocks.len()].copy_from_slice(blocks);
    }
}
