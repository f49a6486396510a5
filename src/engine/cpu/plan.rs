//! Cuts a pass into tiles. Deep passes spread the cost of loading a tile but waste more on its
//! halo, and tiles come in whole vectors and batches of eight, so the best cut is searched for.

use super::Cpu;
use super::batch::TILES_PER_BATCH;
use super::tile::{MAX_TILE_BYTES, TileShape};
use crate::life::Area;

/// The most generations in a pass.
pub const MAX_DEPTH: u32 = 64;

/// Wider tiles would push a pass's working rows out of the second-level cache.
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
    /// The best plan for at most `max_depth` generations. `area` starts on a whole byte.
    pub fn fastest(cpu: &Cpu, area: Area, max_depth: u32) -> Self {
        let depths = (8..max_depth).step_by(8).chain([max_depth]);
        let plans = depths.map(|depth| Self { max_depth, ..Self::exactly(cpu, area, depth) });
        Self::cheapest(cpu, plans)
    }

    /// The best plan for `depth` generations.
    pub fn exactly(cpu: &Cpu, area: Area, depth: u32) -> Self {
        let vector = cpu.vector_bits() / 8;
        let halo_bytes = 2 * depth.div_ceil(8) as usize;
        let narrowest = (halo_bytes + 1).next_multiple_of(vector);
        let widest = (area.width.div_ceil(8) as usize + halo_bytes).next_multiple_of(vector).min(MAX_STRIDE);
        let plans = (narrowest..=widest).step_by(vector).flat_map(|stride| {
            let tallest = ((MAX_TILE_BYTES / stride) as u32 - 2 * depth).min(cpu.max_tile_rows);
            let fewest = area.height.div_ceil(tallest);
            let most = (fewest + (TILES_PER_BATCH * cpu.threads.count()) as u32).min(area.height);
            (fewest..=most).map(move |down| {
                let shape = TileShape { stride, height: area.height.div_ceil(down), depth };
                Self { area, max_depth: depth, shape, awake_parts: None }
            })
        });
        Self::cheapest(cpu, plans)
    }

    fn cheapest(cpu: &Cpu, plans: impl Iterator<Item = Self>) -> Self {
        let costed = plans.map(|plan| (plan.cost(cpu.threads.count()), plan));
        costed.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is always one way to cut").1
    }

    /// The time for each generation, in bytes stepped.
    fn cost(&self, threads: usize) -> f64 {
        let stride = self.shape.stride as f64;
        let height = f64::from(self.shape.height);
        let depth = f64::from(self.shape.depth);
        let batch = stride * (height + depth) * depth + (stride * TRANSFER_COST + ROW_COST) * (height + 2.0 * depth);
        let waking = if threads > 1 && self.batches() > 1 { THREAD_WAKE_COST } else { 0.0 };
        (self.batches().div_ceil(threads) as f64 * batch + waking) / depth
    }

    pub fn across(&self) -> usize {
        self.area.width.div_ceil(self.shape.width()) as usize
    }

    pub fn tiles(&self) -> usize {
        self.awake_parts
            .as_ref()
            .map_or_else(|| self.across() * self.area.height.div_ceil(self.shape.height) as usize, Vec::len)
    }

    pub fn batches(&self) -> usize {
        self.tiles().div_ceil(TILES_PER_BATCH)
    }

    /// The share of the area's cells that are stepped.
    pub fn stepped_share(&self) -> f64 {
        let cells = |area: &Area| area.size().cells();
        self.awake_parts
            .as_ref()
            .map_or(1.0, |awake_parts| awake_parts.iter().map(cells).sum::<u64>() as f64 / cells(&self.area) as f64)
    }

    /// The cells that a tile stores. Tiles are numbered in reading order.
    pub fn tile(&self, index: usize) -> Area {
        let x = self.area.x + (index % self.across()) as u32 * self.shape.width();
        let y = self.area.y + (index / self.across()) as u32 * self.shape.height;
        let (width, height) = (self.area.right() - x, self.area.bottom() - y);
        Area { x, y, width: width.min(self.shape.width()), height: height.min(self.shape.height) }
    }

    /// The cells that each tile of a batch stores.
    pub fn batch(&self, index: usize) -> Vec<Area> {
        let tiles = (index * TILES_PER_BATCH..self.tiles()).take(TILES_PER_BATCH);
        tiles
            .map(|tile| self.awake_parts.as_ref().map_or_else(|| self.tile(tile), |awake_parts| awake_parts[tile]))
            .collect()
    }
}
