//! Cuts a pass into tiles. Deep passes spread the cost of loading a tile but waste more on its
//! halo, and tiles come in whole vectors and batches of eight, so the best cut is searched for.

use super::Cpu;
use super::batch::TILES_PER_BATCH;
use super::tile::{MAX_TILE_BYTES, TileShape};
use crate::life::Area;

/// The maximum number of generations in a pass.
pub const MAX_DEPTH: u32 = 64;

/// The maximum number of bytes in a tile's row. Wider tiles would push a pass's working rows out of the second-level
/// cache.
const MAX_STRIDE: usize = 576;

/// Loading and storing a tile costs as much as this many generations.
const TRANSFER_COST: f64 = 3.0;

/// Each row of a tile also costs a cache miss, which takes as long as stepping this many bytes once.
const ROW_COST: f64 = 400.0;

/// Waking the other threads takes as long as stepping this many bytes once.
const THREAD_WAKE_COST: f64 = 15_000.0;

#[derive(Clone, Debug)]
pub struct PassPlan {
    pub area: Area,
    /// The limit on `shape.depth` under which this plan was chosen.
    pub max_depth: u32,
    pub shape: TileShape,
    /// In a skipping pass, the rows to step of each awake tile. `None` in a dense pass.
    pub awake_parts: Option<Vec<Area>>,
}

impl PassPlan {
    /// Returns the fastest plan for at most `max_depth` generations. `area` must start on a whole byte.
    pub fn fastest(cpu: &Cpu, area: Area, max_depth: u32) -> Self {
        // The side halo is whole bytes, so the depths that fill it exactly are tried, and then the maximum.
        let depths = (8..max_depth).step_by(8).chain([max_depth]);
        let plans = depths.map(|depth| Self { max_depth, ..Self::exactly(cpu, area, depth) });
        Self::cheapest(cpu, plans)
    }

    /// Returns the fastest plan for exactly `depth` generations.
    pub fn exactly(cpu: &Cpu, area: Area, depth: u32) -> Self {
        let vector_bytes = cpu.vector_bits() / 8;
        let halo_bytes = 2 * depth.div_ceil(8) as usize;
        let min_stride = (halo_bytes + 1).next_multiple_of(vector_bytes);
        let max_stride = (area.width.div_ceil(8) as usize + halo_bytes).next_multiple_of(vector_bytes).min(MAX_STRIDE);
        let plans = (min_stride..=max_stride).step_by(vector_bytes).flat_map(|stride| {
            let max_height = ((MAX_TILE_BYTES / stride) as u32 - 2 * depth).min(cpu.max_tile_rows);
            let min_tiles_down = area.height.div_ceil(max_height);
            // Shorter tiles waste more on halos, but their number may fill the batches and the threads more evenly.
            let max_tiles_down = (min_tiles_down + (TILES_PER_BATCH * cpu.threads.count()) as u32).min(area.height);
            (min_tiles_down..=max_tiles_down).map(move |tiles_down| {
                let shape = TileShape { stride, height: area.height.div_ceil(tiles_down), depth };
                Self { area, max_depth: depth, shape, awake_parts: None }
            })
        });
        Self::cheapest(cpu, plans)
    }

    fn cheapest(cpu: &Cpu, plans: impl Iterator<Item = Self>) -> Self {
        let costed = plans.map(|plan| (plan.cost(cpu.threads.count()), plan));
        let (_, plan) = costed.min_by(|(a, _), (b, _)| a.total_cmp(b)).expect("there is always one way to cut");
        plan
    }

    /// Estimates the time for each generation. The unit is the time that stepping one byte once takes.
    fn cost(&self, threads: usize) -> f64 {
        let stride = self.shape.stride as f64;
        let height = f64::from(self.shape.height);
        let depth = f64::from(self.shape.depth);
        // The halo shrinks in each generation, so on average `height + depth` rows are stepped.
        let stepping = stride * (height + depth) * depth;
        let transfer = (stride * TRANSFER_COST + ROW_COST) * (height + 2.0 * depth);
        let batch = stepping + transfer;
        let waking = if threads > 1 && self.batches() > 1 { THREAD_WAKE_COST } else { 0.0 };
        (self.batches().div_ceil(threads) as f64 * batch + waking) / depth
    }

    /// Returns the number of tiles from the area's left side to its right.
    pub fn across(&self) -> usize {
        self.area.width.div_ceil(self.shape.width()) as usize
    }

    /// Returns the number of tiles that the pass steps.
    pub fn tiles(&self) -> usize {
        match &self.awake_parts {
            Some(awake_parts) => awake_parts.len(),
            None => self.across() * self.area.height.div_ceil(self.shape.height) as usize,
        }
    }

    pub fn batches(&self) -> usize {
        self.tiles().div_ceil(TILES_PER_BATCH)
    }

    /// Returns the fraction of the area's cells that are stepped.
    pub fn stepped_fraction(&self) -> f64 {
        let Some(awake_parts) = &self.awake_parts else { return 1.0 };
        let stepped_cells: u64 = awake_parts.iter().map(|part| part.size().cells()).sum();
        stepped_cells as f64 / self.area.size().cells() as f64
    }

    /// Returns the area that a tile writes back to the grid. Tiles are numbered in reading order.
    pub fn tile(&self, index: usize) -> Area {
        let x = self.area.x + (index % self.across()) as u32 * self.shape.width();
        let y = self.area.y + (index / self.across()) as u32 * self.shape.height;
        let width = (self.area.right() - x).min(self.shape.width());
        let height = (self.area.bottom() - y).min(self.shape.height);
        Area { x, y, width, height }
    }

    /// Returns the area that each tile of a batch writes back to the grid. The list is empty past the last batch.
    pub fn batch(&self, index: usize) -> Vec<Area> {
        let tiles = (index * TILES_PER_BATCH..self.tiles()).take(TILES_PER_BATCH);
        match &self.awake_parts {
            Some(awake_parts) => tiles.map(|tile| awake_parts[tile]).collect(),
            None => tiles.map(|tile| self.tile(tile)).collect(),
        }
    }
}
