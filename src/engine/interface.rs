//! The `GridEngine` trait.

use std::sync::Arc;
use std::time::Duration;

use super::{AgeBlocks, EngineError, Grid, Skipping, SummaryBlocks};
use crate::gpu::{Pending, QueueTime};
use crate::life::ages::AgeSample;
use crate::life::summary::{BlockSummary, LodRegion};
use crate::life::tally::{Digest, DigestOffset, PopulationAndBounds};
use crate::life::{Area, BitGrid, Point, Soup};

/// The budget for `GridEngine::advance` when no window is open: long enough to be efficient, short enough to interrupt.
pub const ADVANCE_BUDGET: Duration = Duration::from_millis(25);

/// Holds one bounded grid and steps it.
///
/// An engine steps several generations in one *pass* from one copy of the grid to the other, and a pass may take many
/// calls to `advance`. Reads see the last whole generation. Edits drop a half-done pass.
///
/// A GPU engine only queues its work, in order. The `request_` methods queue a readback in the same way,
/// and consecutive requests share a submission. Other engines return a result that is ready at once.
pub trait GridEngine: Send {
    fn grid(&self) -> &Grid;

    fn generation(&self) -> u64;

    /// Renumbers the present generation.
    fn set_generation(&mut self, generation: u64);

    /// Sets whether settled tiles are skipped, which does not affect the resulting cells. A new engine never skips.
    fn set_skipping(&mut self, skipping: Skipping);

    /// Returns the number of cell updates that were not stepped, because their tiles had settled. Work that is still
    /// queued is not counted yet.
    fn skipped_updates(&self) -> f64;

    /// Works towards generation `goal` for about `budget`, and never passes it.
    ///
    /// Some of the work may still be queued when this returns. If `goal` is the present generation, it
    /// allocates and compiles what stepping needs, and waits until the engine is idle.
    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), EngineError>;

    /// Waits until all queued work is done.
    fn wait_idle(&mut self) -> Result<(), EngineError> {
        Ok(())
    }

    /// Returns how the time of the GPU's queue has been spent. Other engines have no queue, and return the default.
    fn queue_time(&self) -> QueueTime {
        QueueTime::default()
    }

    /// Replaces every cell with those of `soup`.
    fn fill(&mut self, soup: Soup) -> Result<(), EngineError>;

    fn read(&mut self, area: Area) -> Result<BitGrid, EngineError>;

    /// Overwrites `area` with `cells`, which have its size and the rule's planes.
    fn write(&mut self, area: Area, cells: &BitGrid) -> Result<(), EngineError>;

    fn population_and_bounds(&mut self) -> Result<PopulationAndBounds, EngineError>;

    /// Requests what `area` contributes to the digest of a frame in which it lies at `offset`.
    fn request_digest(&mut self, area: Area, offset: DigestOffset) -> Result<Pending<Digest>, EngineError>;

    fn digest(&mut self, area: Area) -> Result<Digest, EngineError> {
        Ok(self.request_digest(area, DigestOffset::default())?.wait()?)
    }

    fn summarise(&mut self, region: LodRegion) -> Result<SummaryBlocks, EngineError>;

    /// Like `read`, but does not wait for the GPU.
    fn request_cells(&mut self, area: Area) -> Result<Pending<BitGrid>, EngineError> {
        self.read(area).map(Pending::ready)
    }

    /// Requests the population of `area` and the bounding box of its occupied cells, in grid coordinates.
    fn request_population(&mut self, area: Area) -> Result<Pending<PopulationAndBounds>, EngineError> {
        if area == self.grid().size.area() {
            return self.population_and_bounds().map(Pending::ready);
        }
        let mut total = PopulationAndBounds::default();
        for band in area.bands(BitGrid::rows_per_band(area.width, self.grid().rule.planes())) {
            let PopulationAndBounds { population, bounds } =
                PopulationAndBounds::of_rows(&self.read(band)?, 0..band.height);
            let bounds = bounds.map(|bounds| Area { x: band.x + bounds.x, y: band.y + bounds.y, ..bounds });
            total = total.merged(PopulationAndBounds { population, bounds });
        }
        Ok(Pending::ready(total))
    }

    /// Like `summarise`, but reads the blocks back to the host.
    fn request_summary(&mut self, region: LodRegion) -> Result<Pending<Vec<BlockSummary>>, EngineError> {
        Ok(Pending::ready(self.summarise(region)?.into_host()?))
    }

    /// Compares the grid with the signatures in an age map's `blocks`, and stamps those that differ.
    fn sample_ages(&mut self, sample: AgeSample, blocks: &mut AgeBlocks) -> Result<(), EngineError> {
        let cells = self.read(self.grid().size.area())?;
        Ok(blocks.change_on_host(|blocks| sample.update_rows(&cells, 0, blocks))?)
    }

    /// Requests an age map's blocks in host memory.
    fn request_ages(&mut self, blocks: &AgeBlocks) -> Result<Pending<Arc<Vec<u32>>>, EngineError> {
        Ok(Pending::ready(blocks.to_host()?))
    }

    /// Changes to another grid, with every cell moved by `shift` and those outside it dropped. If the
    /// number of states changes, only live cells are kept. After an error the old cells remain.
    fn reshape(&mut self, grid: Grid, shift: Point) -> Result<(), EngineError>;
}
