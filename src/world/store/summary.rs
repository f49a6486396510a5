//! A *summary* is a downsampled part of a world: one value for each square block of cells.

use crate::life::summary::LodRegion;
use crate::life::{Point, Rect, Size, Topology};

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
    /// Makes the summary also measure which cells are active. That costs some stepping ahead.
    pub fn with_activity(self) -> Self {
        Self { region: LodRegion { with_activity: true, ..self.region }, ..self }
    }

    /// Returns how many blocks the extent is cut into, across and down.
    pub fn all_blocks(self) -> Size {
        let block_side = 1 << self.region.level;
        let across = self.extent.width().div_ceil(block_side);
        let down = self.extent.height().div_ceil(block_side);
        Size::new(across, down).expect("a summary's extent has no more blocks than a grid has cells")
    }

    /// Returns the cells of the block at `index`, counted row by row. The last blocks may reach beyond `extent`.
    pub fn block_rect(self, index: usize) -> Rect {
        let LodRegion { level, blocks, .. } = self.region;
        let all = self.all_blocks();
        let index = index as u32;
        let column = (blocks.x + index % blocks.width) % all.width();
        let row = (blocks.y + index / blocks.width) % all.height();
        let corner = self.extent.corner() + Point { x: i64::from(column) << level, y: i64::from(row) << level };
        Rect { left: corner.x, top: corner.y, right: corner.x + (1 << level), bottom: corner.y + (1 << level) }
    }
}

/// All that the renderer knows of a world at one generation.
#[cfg(feature = "render")]
#[derive(Clone)]
pub struct Summary {
    pub layout: SummaryLayout,
    pub blocks: crate::engine::SummaryBlocks,
    pub rule: crate::life::Rule,
}
