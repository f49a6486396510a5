//! Draws the latest summaries from any camera: shaders/render/field.wgsl.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::DVec2;

use super::layer::{Layer, LayerPasses, Placement, goes_round};
use super::{Camera, Colour, Style, View, WorldPosition, smoothstep};
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::{Axis, Point, Rect, Topology};
use crate::world::store::{Summary, SummaryLayout};

pub const FIELD_SHADER: &str = include_str!("../../shaders/render/field.wgsl");

/// One view of the world on a target.
#[derive(Clone, Copy, Debug)]
pub struct DrawParams {
    pub camera: Camera,
    /// The target's pixel at the viewport's top-left corner.
    pub corner: DVec2,
    pub style: Style,
    /// At 0 only the background is left.
    pub opacity: f32,
    /// A map shows the overview alone, and a torus only once.
    pub is_map: bool,
    /// The copy of a torus that is outlined. The others are dimmed.
    pub main_copy: Option<Rect>,
    /// Grid lines then show from further out, as a guide.
    pub is_being_edited: bool,
}

impl DrawParams {
    /// From the target's corner, with nothing faded.
    pub fn new(camera: Camera, style: Style) -> Self {
        Self {
            camera,
            corner: DVec2::ZERO,
            style,
            opacity: 1.0,
            is_map: false,
            main_copy: None,
            is_being_edited: false,
        }
    }
}

/// The widest that a block of the overview is drawn.
const MAX_OVERVIEW_PIXELS: f64 = 4096.0;

/// A pixel that lies outside any viewport.
const FAR_OFF: DVec2 = DVec2::splat(1e6);

/// Mirrors `Field` in field.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct FieldUniform {
    detail: Placement,
    overview: Placement,
    background: [f32; 4],
    live: [f32; 4],
    ash: [f32; 4],
    oscillator: [f32; 4],
    heat: [[f32; 4]; 4],
    main_copy: [f32; 4],
    viewport_corner: [f32; 2],
    fraction: [f32; 2],
    cells_per_pixel: f32,
    view: u32,
    wraps: u32,
    grid_lines: f32,
    opacity: f32,
    is_srgb_target: u32,
    states: u32,
    is_border_joined: u32,
    has_border: [u32; 2],
    padding: [u32; 2],
    colours: [u32; 256],
}

pub struct Renderer {
    pub gpu: Arc<Gpu>,
    passes: LayerPasses,
    detail: Layer,
    /// It is drawn wherever the view has moved off the detail.
    overview: Layer,
    pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

impl Renderer {
    pub fn new(gpu: Arc<Gpu>) -> Result<Self, GpuError> {
        let passes = LayerPasses::new(&gpu)?;
        Ok(Self {
            detail: passes.empty_layer()?,
            overview: passes.empty_layer()?,
            passes,
            gpu,
            pipelines: HashMap::new(),
        })
    }

    pub fn set_detail(&mut self, summary: Summary) -> Result<(), GpuError> {
        self.passes.update(&mut self.detail, summary)
    }

    pub fn set_overview(&mut self, summary: Summary) -> Result<(), GpuError> {
        self.passes.update(&mut self.overview, summary)
    }

    /// Drops the summaries, and with them the trails, of a world that is gone.
    pub fn forget(&mut self) {
        self.detail.layout = None;
        self.overview.layout = None;
    }

    /// Whether the detail has all the cells that a camera sees, so that no part is drawn from the blurred overview.
    pub fn has_detail_for(&self, camera: Camera) -> bool {
        let Some(detail) = self.detail.layout else { return false };
        let first = detail.block_rect(0);
        let blocks = detail.region.blocks;
        let [width, height] = [blocks.width, blocks.height].map(|side| i64::from(side) << detail.region.level);
        let held = Rect { right: first.left + width, bottom: first.top + height, ..first };
        let held = detail.topology.nearest_copy(held, camera.centre.cell);
        let wanted =
            if detail.topology.wraps() { Some(camera.visible()) } else { camera.visible().intersection(detail.extent) };
        let [round_x, round_y] = goes_round(detail);
        wanted.is_none_or(|wanted| {
            (round_x || held.left <= wanted.left && wanted.right <= held.right)
                && (round_y || held.top <= wanted.top && wanted.bottom <= held.bottom)
        })
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        params: DrawParams,
    ) -> Result<(), GpuError> {
        let gpu = &self.gpu;
        let texture = target.texture();
        let target_size = DVec2::new(texture.width().into(), texture.height().into());
        let [start, end] = [params.corner, params.corner + params.camera.viewport]
            .map(|pixel| pixel.round().clamp(DVec2::ZERO, target_size).as_uvec2());
        if start.cmpge(end).any() {
            return Ok(());
        }
        let detail = if params.is_map { &self.overview } else { &self.detail };
        let (uniform, corners) = FieldUniform::new(params, [detail, &self.overview], texture.format());
        let uniform = gpu.uniform(&uniform)?;
        let corners = gpu.storage_parameters(&corners)?;
        let resources = [
            (0, Buffer(&uniform)),
            (1, Texture(&detail.sharp)),
            (2, Texture(&detail.glow)),
            (3, Texture(&self.overview.sharp)),
            (4, Texture(&self.overview.glow)),
            (5, Sampler(&self.passes.sampler)),
            (6, Buffer(&corners)),
        ];
        let pipeline = match self.pipelines.entry(texture.format()) {
            Entry::Occupied(compiled) => compiled.into_mut(),
            Entry::Vacant(place) => {
                place.insert(gpu.fullscreen_pipeline("field", FIELD_SHADER, texture.format().into())?)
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

impl FieldUniform {
    fn new(params: DrawParams, layers: [&Layer; 2], format: wgpu::TextureFormat) -> (Self, [[u32; 2]; 2]) {
        let DrawParams { camera, style, .. } = params;
        let topology = layers[0].layout.filter(|_| !params.is_map).map_or(Topology::Plane, |layout| layout.topology);
        // One block of a giant's overview can be larger than the view, and would only be a haze over it.
        let has_detail =
            |layout: &SummaryLayout| (1u64 << layout.region.level) as f64 * camera.zoom < MAX_OVERVIEW_PIXELS;
        let [detail, overview] = [layers[0].layout, layers[1].layout.filter(has_detail)]
            .map(|layout| layout.map_or(Placement::NOWHERE, |layout| Placement::new(layout, camera, topology.wraps())));
        let rgba = |[red, green, blue]: Colour| [red, green, blue, 255].map(|channel| f32::from(channel) / 255.0);
        let colours = layers[0].colours.as_deref().filter(|_| matches!(style.view, View::Plain | View::Trail));
        let states = colours.map_or(&[][..], |colours| &colours.others);
        // From afar the states cannot be told apart.
        let mean =
            |channel: usize| states.iter().map(|colour| usize::from(colour[channel])).sum::<usize>() / states.len();
        let live = colours.map_or(style.palette.live, |_| [0, 1, 2].map(|channel| mean(channel) as u8));
        let packed =
            |state: usize| states.get(state.wrapping_sub(1)).map_or(0, |&[r, g, b]| u32::from_le_bytes([r, g, b, 0]));
        let has_border = match topology {
            Topology::Plane | Topology::Torus(_) => [false; 2],
            Topology::Bordered(_) | Topology::Joined(..) => [true; 2],
            Topology::Band { endless, .. } => [endless != Axis::X, endless != Axis::Y],
        };
        let (first_lines, full_lines) = if params.is_being_edited { (4.0, 9.0) } else { (6.0, 20.0) };
        let pixel_of = |cell| camera.pixel_of(WorldPosition::corner_of(cell)).clamp(-FAR_OFF, FAR_OFF);
        let corners = |rect: Rect| [rect.corner(), Point { x: rect.right, y: rect.bottom }].map(pixel_of);
        let [first, last] = params.main_copy.map_or([-FAR_OFF, FAR_OFF], corners);
        let uniform = Self {
            detail: detail.0,
            overview: overview.0,
            background: rgba(colours.and_then(|colours| colours.background).unwrap_or(style.palette.background)),
            live: rgba(live),
            ash: rgba(style.palette.ash),
            oscillator: rgba(style.palette.oscillator),
            heat: style.palette.heat.map(rgba),
            main_copy: [first.x, first.y, last.x, last.y].map(|pixel| pixel as f32),
            viewport_corner: params.corner.as_vec2().into(),
            fraction: camera.position_at(DVec2::ZERO).fraction.as_vec2().into(),
            cells_per_pixel: (1.0 / camera.zoom) as f32,
            view: style.view as u32,
            wraps: topology.wraps().into(),
            grid_lines: if style.grid_lines {
                smoothstep((camera.zoom - first_lines) / (full_lines - first_lines)) as f32
            } else {
                0.0
            },
            opacity: params.opacity,
            is_srgb_target: format.is_srgb().into(),
            states: colours.map_or(0, |_| states.len() as u32 + 1),
            is_border_joined: topology.edges().seams().is_some().into(),
            has_border: has_border.map(u32::from),
            padding: [0; 2],
            colours: std::array::from_fn(packed),
        };
        (uniform, [detail.1, overview.1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::fullscreen_source;
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn structs_are_laid_out_as_in_the_shader() {
        assert_wgsl_layout!(
            &fullscreen_source(FIELD_SHADER),
            "Field",
            FieldUniform {
                detail,
                overview,
                background,
                live,
                ash,
                oscillator,
                heat,
                main_copy,
                viewport_corner,
                fraction,
                cells_per_pixel,
                view,
                wraps,
                grid_lines,
                opacity,
                is_srgb_target,
                states,
                is_border_joined,
                has_border,
                padding,
                colours
            }
        );
        assert_eq!(wgsl_binding_size(&fullscreen_source(FIELD_SHADER), "corners"), size_of::<[[u32; 2]; 2]>());
    }
}
