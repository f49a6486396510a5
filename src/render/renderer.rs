//! Draws the latest summaries of a world, over its age map, as any camera sees them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::DVec2;

use super::fade::Fade;
use super::field::{FieldUniform, FieldVariant, PlacedLayers};
use super::ground::{self, DrawableAges, Ground};
#[cfg(feature = "app")]
use super::layer::wrapping_axes;
use super::layer::{Layer, LayerPasses};
#[cfg(feature = "app")]
use super::{Camera, CellShape, Style};
use super::{DrawParams, View};
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
#[cfg(feature = "app")]
use crate::life::Rect;
use crate::world::store::{AgeMap, Summary};

/// The longest time that a birth or a death takes to fade.
const CELL_FADE_SECONDS: f64 = 0.14;

/// Keeps the latest two summaries of a world and its age map on the GPU, and draws them.
pub struct Renderer {
    pub gpu: Arc<Gpu>,
    passes: LayerPasses,
    /// The summary of the part of the world that was in view when it was requested.
    detail: Layer,
    /// A coarse summary of the whole world. It is drawn wherever the view has moved off the detail.
    overview: Layer,
    cell_fade: Fade,
    ages: Option<DrawableAges>,
    /// The number of age maps that have been set.
    age_maps: u64,
    ground: Ground,
    minimap_ground: Ground,
    ground_pipeline: wgpu::RenderPipeline,
    repeating_sampler: wgpu::Sampler,
    /// The pipeline for each variant and target format. Each is compiled when it is first needed.
    pipelines: HashMap<(FieldVariant, wgpu::TextureFormat), wgpu::RenderPipeline>,
}

impl Renderer {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self, GpuError> {
        let passes = LayerPasses::new(&gpu)?;
        Ok(Self {
            detail: passes.empty_layer()?,
            overview: passes.empty_layer()?,
            passes,
            cell_fade: Fade::new(CELL_FADE_SECONDS),
            ages: None,
            age_maps: 0,
            ground: Ground::new(&gpu)?,
            minimap_ground: Ground::new(&gpu)?,
            ground_pipeline: ground::pipeline(&gpu)?,
            repeating_sampler: gpu.linear_sampler(wgpu::AddressMode::Repeat),
            gpu,
            pipelines: HashMap::new(),
        })
    }

    pub fn set_detail(&mut self, summary: Summary) -> Result<(), GpuError> {
        if self.detail.layout.is_some_and(|shown| shown.generation != summary.layout.generation) {
            self.cell_fade.restart();
        }
        // With more states than two, the previous picture does not say which colour a cell should fade from.
        if summary.layout.states > 2 {
            self.cell_fade.finish();
        }
        self.passes.update(&mut self.detail, summary)
    }

    #[cfg(feature = "app")]
    pub fn set_overview(&mut self, summary: Summary) -> Result<(), GpuError> {
        self.passes.update(&mut self.overview, summary)
    }

    /// Sets the age map, or with `None` removes it.
    pub fn set_ages(&mut self, map: Option<&AgeMap>) -> Result<(), GpuError> {
        let Some(map) = map else {
            self.forget_ages();
            return Ok(());
        };
        self.age_maps += 1;
        self.ages = Some(DrawableAges::new(&self.gpu, map, self.age_maps)?);
        Ok(())
    }

    fn forget_ages(&mut self) {
        self.ages = None;
        self.ground.forget();
        self.minimap_ground.forget();
    }

    /// Discards the summaries, their trails and the age map. Call this when the world has been replaced.
    #[cfg(feature = "app")]
    pub fn forget(&mut self) {
        self.detail.layout = None;
        self.overview.layout = None;
        self.forget_ages();
    }

    /// Moves the fades on by the length of a frame. Call this once between setting what a frame shows and drawing it.
    pub fn advance(&mut self, seconds: f64) {
        self.cell_fade.advance(seconds);
        self.ground.fade.advance(seconds);
    }

    /// Whether the picture will still change with time, although it is given nothing new.
    #[cfg(feature = "app")]
    pub fn is_fading(&self, style: Style) -> bool {
        let is_ground_fading = self.ages.as_ref().is_some_and(|ages| !self.ground.has_settled_on(ages));
        let are_cells_fading = style.cells == CellShape::Soft && self.cell_fade.progress() < 1.0;
        are_cells_fading || (is_ground_fading && self.shows_ages(style.view))
    }

    fn shows_ages(&self, view: View) -> bool {
        self.detail.layout.is_some_and(|layout| view.shows_ages(layout.topology))
    }

    /// Returns whether the detail has all the cells that `camera` sees, so that no part of the view would be drawn from
    /// the blurred overview.
    #[cfg(feature = "app")]
    pub fn has_detail_for(&self, camera: Camera) -> bool {
        let Some(detail) = self.detail.layout else { return false };
        let first_block = detail.block_rect(0);
        let width = i64::from(detail.region.blocks.width) << detail.region.level;
        let height = i64::from(detail.region.blocks.height) << detail.region.level;
        let held = Rect { right: first_block.left + width, bottom: first_block.top + height, ..first_block };
        let held = detail.topology.nearest_copy(held, camera.centre.cell);
        let wanted =
            if detail.topology.wraps() { Some(camera.visible()) } else { camera.visible().intersection(detail.extent) };
        // A view that is wholly outside the world needs no cells.
        let Some(wanted) = wanted else { return true };
        let [wraps_x, wraps_y] = wrapping_axes(detail);
        let covers_x = wraps_x || (held.left <= wanted.left && wanted.right <= held.right);
        let covers_y = wraps_y || (held.top <= wanted.top && wanted.bottom <= held.bottom);
        covers_x && covers_y
    }

    /// Records the pass that draws one view on `target`. The part of the viewport outside the target is cut off.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        params: DrawParams,
    ) -> Result<(), GpuError> {
        let gpu = &self.gpu;
        let texture = target.texture();
        let target_size = DVec2::new(texture.width().into(), texture.height().into());
        let clamp_to_target = |pixel: DVec2| pixel.round().clamp(DVec2::ZERO, target_size).as_uvec2();
        let start = clamp_to_target(params.corner);
        let end = clamp_to_target(params.corner + params.camera.viewport);
        if start.cmpge(end).any() {
            return Ok(());
        }
        let detail = if params.is_map { &self.overview } else { &self.detail };
        let layers = PlacedLayers::new(params, detail, &self.overview);
        let mut uniform = FieldUniform::new(params, &layers, detail.colours.as_deref(), texture.format());
        uniform.fade = self.cell_fade.progress();
        let shows_ages = self.shows_ages(params.style.view);
        let ground = if params.is_map { &mut self.minimap_ground } else { &mut self.ground };
        if shows_ages && let Some(ages) = &self.ages {
            ground.update(gpu, encoder, &self.ground_pipeline, ages, params.camera.zoom)?;
            uniform.ground = ground.placement(ages, params.camera, layers.topology);
            uniform.ground.strength = params.ground_opacity;
        }

        let uniform = gpu.uniform(&uniform)?;
        let corners = gpu.storage_parameters(&[layers.detail.corner_unit, layers.overview.corner_unit])?;
        let resources = [
            (0, Buffer(&uniform)),
            (1, Texture(&detail.sharp)),
            (2, Texture(&detail.glow)),
            (3, Texture(&self.overview.sharp)),
            (4, Texture(&self.overview.glow)),
            (5, Sampler(&self.passes.sampler)),
            (6, Buffer(&corners)),
            (7, Texture(&ground.texture)),
            (8, Sampler(&self.repeating_sampler)),
            (9, Buffer(&detail.densities)),
        ];
        let pipeline = match self.pipelines.entry((params.variant(), texture.format())) {
            Entry::Occupied(compiled) => compiled.into_mut(),
            Entry::Vacant(place) => {
                place.insert(gpu.fullscreen_pipeline("field", &params.variant().source(), texture.format().into())?)
            }
        };
        gpu.fullscreen_pass(
            encoder,
            pipeline,
            &resources,
            target,
            [start.x, start.y, end.x - start.x, end.y - start.y],
        );
        Ok(())
    }
}
