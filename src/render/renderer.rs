//! Draws the latest pictures from any camera: shaders/render/field.wgsl.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;

use super::layer::{Layer, LayerPasses, Placement};
use super::{Camera, Colour, Picture, Style, smoothstep};
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::Edges;

pub const FIELD_SHADER: &str = include_str!("../../shaders/render/field.wgsl");

/// One view of the world on a target.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub camera: Camera,
    /// The target's pixel at the viewport's top-left corner.
    pub corner: DVec2,
    pub style: Style,
    /// At 0 only the background is left.
    pub opacity: f32,
    /// A map shows the overview alone, and a torus only once.
    pub is_map: bool,
}

impl Shot {
    /// From the target's corner, with nothing faded.
    pub fn new(camera: Camera, style: Style) -> Self {
        Self { camera, corner: DVec2::ZERO, style, opacity: 1.0, is_map: false }
    }
}

/// The twin of `Field` in field.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FieldUniform {
    detail: Placement,
    overview: Placement,
    colours: [[f32; 4]; 7],
    viewport_corner: [f32; 2],
    fraction: [f32; 2],
    cells_per_pixel: f32,
    view: u32,
    edges: u32,
    grid_lines: f32,
    opacity: f32,
    is_srgb_target: u32,
    padding: [u32; 2],
}

pub struct Renderer {
    pub gpu: Arc<Gpu>,
    passes: LayerPasses,
    detail: Layer,
    /// It stands in wherever the view has moved off the detail.
    overview: Layer,
    pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

impl Renderer {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self, GpuError> {
        let passes = LayerPasses::new(&gpu);
        Ok(Self {
            detail: passes.empty_layer()?,
            overview: passes.empty_layer()?,
            passes,
            gpu,
            pipelines: HashMap::new(),
        })
    }

    pub fn set_detail(&mut self, picture: Picture) -> Result<(), GpuError> {
        self.passes.update(&mut self.detail, picture)
    }

    pub fn set_overview(&mut self, picture: Picture) -> Result<(), GpuError> {
        self.passes.update(&mut self.overview, picture)
    }

    /// Drops the pictures, and with them the trails, of a world that is gone.
    pub fn forget(&mut self) {
        (self.detail.frame, self.overview.frame) = (None, None);
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        shot: Shot,
    ) -> Result<(), GpuError> {
        let (gpu, texture) = (&self.gpu, target.texture());
        let target_size = DVec2::new(texture.width().into(), texture.height().into());
        let [start, end] = [shot.corner, shot.corner + shot.camera.viewport]
            .map(|pixel| pixel.round().clamp(DVec2::ZERO, target_size).as_uvec2());
        if start.cmpge(end).any() {
            return Ok(());
        }
        let detail = if shot.is_map { &self.overview } else { &self.detail };
        let (uniform, corners) = FieldUniform::new(shot, [detail, &self.overview], texture.format());
        let (uniform, corners) = (gpu.uniform(&uniform)?, gpu.parameters(&corners)?);
        let resources = [
            (0, Buffer(&uniform)),
            (1, Texture(&detail.sharp)),
            (2, Texture(&detail.glow)),
            (3, Texture(&self.overview.sharp)),
            (4, Texture(&self.overview.glow)),
            (5, Sampler(&self.passes.sampler)),
            (6, Buffer(&corners)),
        ];
        let pipeline = self
            .pipelines
            .entry(texture.format())
            .or_insert_with(|| gpu.cover_pipeline("field", FIELD_SHADER, texture.format().into()));
        gpu.cover(encoder, pipeline, &resources, target, [start.x, start.y, end.x - start.x, end.y - start.y]);
        Ok(())
    }
}

impl FieldUniform {
    fn new(shot: Shot, layers: [&Layer; 2], format: wgpu::TextureFormat) -> (Self, [[u32; 2]; 2]) {
        let Shot { camera, style, .. } = shot;
        let edges = layers[0].frame.filter(|_| !shot.is_map).map_or(Edges::Open, |frame| frame.edges);
        let [detail, overview] = layers.map(|layer| {
            layer.frame.map_or(Placement::NOWHERE, |frame| Placement::new(frame, camera, edges == Edges::Wrap))
        });
        let [faint, warm, hot, intense] = style.palette.heat;
        let colours = [style.palette.background, style.palette.live, style.palette.ash, faint, warm, hot, intense];
        let uniform = Self {
            detail: detail.0,
            overview: overview.0,
            colours: colours
                .map(|[red, green, blue]: Colour| [red, green, blue, 255].map(|channel| f32::from(channel) / 255.0)),
            viewport_corner: shot.corner.as_vec2().into(),
            fraction: camera.place_at(DVec2::ZERO).fraction.as_vec2().into(),
            cells_per_pixel: (1.0 / camera.zoom) as f32,
            view: style.view as u32,
            edges: edges as u32,
            grid_lines: if style.grid_lines { smoothstep((camera.zoom - 6.0) / 14.0) as f32 } else { 0.0 },
            opacity: shot.opacity,
            is_srgb_target: format.is_srgb().into(),
            padding: [0; 2],
        };
        (uniform, [detail.1, overview.1])
    }
}
