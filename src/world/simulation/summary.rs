//! A downsampled part of a world, and where its blocks lie.

use crate::engine::SummaryBlocks;
use crate::life::summary::LodRegion;
use crate::life::{Point, Rect, Rule, Size, Topology};

/// Which blocks a summary has, and what is needed to draw them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SummaryLayout {
    pub region: LodRegion,
    /// The cells that are cut into blocks, from the top-left corner. `region` picks some of those blocks.
    pub extent: Rect,
    pub topology: Topology,
    pub states: u16,
    pub generation: u64,
}

impl SummaryLayout {
    /// How many blocks the extent is cut into.
    pub fn all_blocks(self) -> Size {
        let [across, down] =
            [self.extent.width(), self.extent.height()].map(|side| side.div_ceil(1 << self.region.level));
        Size::new(across, down).expect("a summary's extent has no more blocks than a grid has cells")
    }

    /// The cells of the block at `index`, counted row by row. The last blocks may reach beyond `extent`.
    pub fn block_rect(self, index: usize) -> Rect {
        let LodRegion { level, blocks, .. } = self.region;
        let all = self.all_blocks();
        let index = index as u32;
        let (column, row) =
            ((blocks.x + index % blocks.width) % all.width(), (blocks.y + index / blocks.width) % all.height());
        let Point { x: left, y: top } =
            self.extent.corner() + Point { x: i64::from(column) << level, y: i64::from(row) << level };
        Rect { left, top, right: left + (1 << level), bottom: top + (1 << level) }
    }
}

/// All that the renderer knows of a world at one generation.
#[derive(Clone)]
pub struct Summary {
    pub layout: SummaryLayout,
    pub blocks: SummaryBlocks,
    pub rule: Rule,
}

impl Summary {
    pub fn new(layout: SummaryLayout, blocks: SummaryBlocks, rule: &Rule) -> Self {
        Self { layout, blocks, rule: rule.clone() }
    }
}
