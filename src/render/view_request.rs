//! Chooses the summary that a camera needs.

use glam::DVec2;

use super::Camera;
use crate::life::Rect;
use crate::life::summary::MAX_SUMMARY_LEVEL;
use crate::world::simulation::Simulation;
use crate::world::store::SummaryLayout;

/// The maximum number of blocks along a side of a summary. It is WebGPU's smallest limit on the side of a texture.
const MAX_BLOCKS_A_SIDE: u32 = 8192;

/// The maximum number of blocks in a summary, which keeps it within WebGPU's smallest limit on the size of a binding.
const MAX_BLOCKS: u64 = 24 << 20;

/// A summary extends this many blocks beyond each side of the view, because the renderer's filters read past the edge.
const FILTER_MARGIN_BLOCKS: i64 = 6;

/// Describes the part of the world that a view needs a summary of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewRequest {
    pub camera: Camera,
    /// Pixels to include beyond each side, so that the view can move before the next summary comes.
    pub margin: f64,
    /// Whether the summary should also say which cells are active.
    pub with_activity: bool,
}

impl ViewRequest {
    /// Returns the layout of a summary with about one block to a pixel, or a coarser one if that would be too large.
    /// If no cell is in view, the layout is a single cell from elsewhere, which draws as nothing.
    pub fn layout(self, simulation: &Simulation) -> SummaryLayout {
        let camera = Camera { viewport: self.camera.viewport + DVec2::splat(2.0 * self.margin), ..self.camera };
        let nearest_level = (-self.camera.zoom.log2()).round().clamp(0.0, MAX_SUMMARY_LEVEL.into()) as u32;
        for level in nearest_level..=MAX_SUMMARY_LEVEL {
            let cells = camera.visible().grown(FILTER_MARGIN_BLOCKS << level);
            let Some(mut layout) = simulation.plan_summary(cells, level) else { break };
            if self.with_activity {
                layout = layout.with_activity();
            }
            let blocks = layout.region.blocks;
            if blocks.width.max(blocks.height) <= MAX_BLOCKS_A_SIDE && blocks.cells() <= MAX_BLOCKS {
                return layout;
            }
        }
        let one_cell = Rect::of_cell(simulation.extent().corner());
        simulation.plan_summary(one_cell, 0).expect("that cell is in the extent")
    }
}
