//! Chooses the summary that a camera needs.

use glam::DVec2;

use super::Camera;
use crate::life::Rect;
use crate::life::summary::MAX_SUMMARY_LEVEL;
use crate::world::simulation::Simulation;
use crate::world::store::SummaryLayout;

/// No summary has more blocks along a side than WebGPU's smallest limit on a texture.
const MAX_BLOCKS_A_SIDE: u32 = 8192;

/// Nor more in all than fit its smallest limit on a binding.
const MAX_BLOCKS: u64 = 24 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewRequest {
    pub camera: Camera,
    /// Pixels to include beyond each side, so that the view can move before the next summary comes.
    pub margin: f64,
    pub with_activity: bool,
}

impl ViewRequest {
    /// About one block to a pixel. If no cell is in view, it is a single cell from elsewhere, which draws as nothing.
    pub fn layout(self, simulation: &Simulation) -> SummaryLayout {
        let camera = Camera { viewport: self.camera.viewport + DVec2::splat(2.0 * self.margin), ..self.camera };
        // The filters reach a few blocks beyond the view.
        let at_level = |level: u32| {
            let layout = simulation.plan_summary(camera.visible().grown(6 << level), level)?;
            Some(if self.with_activity { layout.with_activity() } else { layout })
        };
        let fits = |layout: &SummaryLayout| {
            let blocks = layout.region.blocks;
            blocks.width.max(blocks.height) <= MAX_BLOCKS_A_SIDE && blocks.cells() <= MAX_BLOCKS
        };
        let nearest = (-self.camera.zoom.log2()).round().clamp(0.0, MAX_SUMMARY_LEVEL.into()) as u32;
        let one_cell = || simulation.plan_summary(Rect::of_cell(simulation.extent().corner()), 0);
        (nearest..=MAX_SUMMARY_LEVEL)
            .map_while(at_level)
            .find(fits)
            .or_else(one_cell)
            .expect("that cell is in the extent")
    }
}
