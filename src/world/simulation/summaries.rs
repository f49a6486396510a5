//! Downsamples a simulation's cells for drawing. Escaped ships are left out.

use super::Simulation;
use crate::engine::SummaryBlocks;
use crate::gpu::Pending;
use crate::life::Rect;
use crate::life::summary::{BlockSummary, MAX_SUMMARY_LEVEL};
use crate::world::SimulationError;
use crate::world::store::{Store, Summary, SummaryLayout};

impl Simulation {
    /// Chooses the blocks, each `2^level` cells a side, that cover `cells`. The level is at most `MAX_SUMMARY_LEVEL`.
    /// It may return `None` if `cells` lie outside the world's extent.
    pub fn plan_summary(&self, cells: Rect, level: u32) -> Option<SummaryLayout> {
        match &self.store {
            Store::Dense(dense) => dense.plan_summary(cells, level),
            Store::Tree(tree) => tree.plan_summary(cells, level),
        }
    }

    /// Chooses blocks that cover the whole extent, with at most about `max_blocks` along a side.
    pub fn plan_overview(&self, max_blocks: u32) -> SummaryLayout {
        let extent = self.extent();
        let level = extent.width().max(extent.height()).div_ceil(max_blocks.into()).next_power_of_two().ilog2();
        self.plan_summary(extent, level.min(MAX_SUMMARY_LEVEL)).expect("the extent can always be summarised")
    }

    /// Makes a summary for drawing, whose blocks may stay on a GPU. `layout` must have been planned since the cells
    /// last changed.
    pub fn summarise(&mut self, layout: SummaryLayout) -> Result<Summary, SimulationError> {
        let blocks = match &mut self.store {
            Store::Dense(dense) => dense.summarise(layout)?,
            Store::Tree(tree) => SummaryBlocks::Host(tree.summarise(layout)),
        };
        Ok(Summary { layout, blocks, rule: self.rule().clone() })
    }

    /// Makes the same blocks as `summarise`, and reads them back to the host.
    pub fn request_blocks(&mut self, layout: SummaryLayout) -> Result<Pending<Vec<BlockSummary>>, SimulationError> {
        match &mut self.store {
            Store::Dense(dense) => dense.request_blocks(layout),
            Store::Tree(tree) => Ok(Pending::ready(tree.summarise(layout))),
        }
    }

    /// Widens the extent where possible, so that a picture of it has dead space all round. A tree's always has that.
    pub fn leave_margin(&mut self) -> Result<(), SimulationError> {
        if let Store::Dense(dense) = &mut self.store {
            dense.leave_margin()?;
        }
        Ok(())
    }
}
