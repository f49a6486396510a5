//! Draws the latest summaries of a world as any camera sees them, using shaders/render/field.wgsl.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;

#[cfg(feature = "app")]
use super::layer::wrapping_axes;
use super::layer::{Layer, LayerPasses, PlacedLayer, Placement, block_side};
use super::{Camera, Colour, Style, View, WorldPosition, smoothstep};
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::rule_table::StateColours;
use crate::life::{Axis, Point, Rect, Topology};
use crate::world::store::Summary;

pub const FIELD_SHADER: &str = include_str!("../../shaders/render/field.wgsl");

/// Describes one view of the world, and where and how it is drawn on a target.
#[derive(Clone, Copy, Debug)]
pub struct DrawParams {
    pub camera: Camera,
    /// The target's pixel at the viewport's top-left corner.
    pub corner: DVec2,
    pub style: Style,
    /// The opacity of the world, from 0 (only the background shows) to 1.
    pub opacity: f32,
    /// Whether this view is a minimap, which shows only the overview and does not repeat a torus.
    pub is_map: bool,
    /// The copy of a torus that is outlined. The others are dimmed.
    pub main_copy: Option<Rect>,
    /// Whether the user is editing cells. Grid lines then appear at a lower zoom, as a guide.
    pub is_being_edited: bool,
}

impl DrawParams {
    /// Returns the parameters for a fully opaque view that starts at the target's top-left corner.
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

/// The overview is not drawn once its blocks are this many pixels wide. One block of a huge world can be larger than
/// the view, and would show only as a haze over it.
const MAX_OVERVIEW_PIXELS: f64 = 4096.0;

/// A pixel that lies outside any viewport.
const FAR_OFF: DVec2 = DVec2::splat(1e6);

/// The range of zooms over which grid lines fade in.
const GRID_LINE_ZOOMS: Range<f64> = 6.0..20.0;
const GRID_LINE_ZOOMS_WHILE_EDITING: Range<f64> = 4.0..9.0;

/// Mirrors `Field` in field.wgsl, which explains the fields.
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

/// Keeps the latest two summaries of a world on the GPU, and draws them.
pub struct Renderer {
    pub gpu: Arc<Gpu>,
    passes: LayerPasses,
    /// The summary of the part of the world that was in view when it was requested.
    detail: Layer,
    /// A coarse summary of the whole world. It is drawn wherever the view has moved off the detail.
    overview: Layer,
    /// The pipeline for each target format. Each is compiled when it is first needed.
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

    #[cfg(feature = "app")]
    pub fn set_overview(&mut self, summary: Summary) -> Result<(), GpuError> {
        self.passes.update(&mut self.overview, summary)
    }

    /// Discards the summaries and their trails. Call this when the world has been replaced.
    #[cfg(feature = "app")]
    pub fn forget(&mut self) {
        self.detail.layout = None;
        self.overview.layout = None;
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
        let uniform = gpu.uniform(&FieldUniform::new(params, &layers, detail.colours.as_deref(), texture.format()))?;
        let corners = gpu.storage_parameters(&[layers.detail.corner_unit, layers.overview.corner_unit])?;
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

/// Where the two layers lie in one view.
struct PlacedLayers {
    /// The topology that is drawn. A minimap is drawn as a plane, so that it has no copies and no border.
    topology: Topology,
    detail: PlacedLayer,
    overview: PlacedLayer,
}

impl PlacedLayers {
    fn new(params: DrawParams, detail: &Layer, overview: &Layer) -> Self {
        let camera = params.camera;
        let topology = match detail.layout {
            Some(layout) if !params.is_map => layout.topology,
            _ => Topology::Plane,
        };
        let detail = match detail.layout {
            Some(layout) => PlacedLayer::new(layout, camera, topology),
            None => PlacedLayer::NOWHERE,
        };
        let overview = match overview.layout {
            Some(layout) if block_side(layout) * camera.zoom < MAX_OVERVIEW_PIXELS => {
                PlacedLayer::new(layout, camera, topology)
            }
            _ => PlacedLayer::NOWHERE,
        };
        Self { topology, detail, overview }
    }
}

impl FieldUniform {
    /// Returns the parameters for one view. `rule_colours` are the colours that the rule gives its states, if any.
    fn new(
        params: DrawParams,
        layers: &PlacedLayers,
        rule_colours: Option<&StateColours>,
        format: wgpu::TextureFormat,
    ) -> Self {
        let DrawParams { camera, style, .. } = params;
        let topology = layers.topology;
        let has_border = match topology {
            Topology::Plane | Topology::Torus(_) => [false; 2],
            Topology::Bordered(_) | Topology::Joined(..) => [true; 2],
            Topology::Band { endless, .. } => [endless != Axis::X, endless != Axis::Y],
        };
        let mut uniform = Self {
            detail: layers.detail.placement,
            overview: layers.overview.placement,
            background: rgba(style.palette.background),
            live: rgba(style.palette.live),
            ash: rgba(style.palette.ash),
            oscillator: rgba(style.palette.oscillator),
            heat: style.palette.heat.map(rgba),
            main_copy: main_copy_pixels(params),
            viewport_corner: params.corner.as_vec2().into(),
            fraction: camera.position_at(DVec2::ZERO).fraction.as_vec2().into(),
            cells_per_pixel: (1.0 / camera.zoom) as f32,
            view: style.view as u32,
            wraps: topology.wraps().into(),
            grid_lines: grid_line_opacity(params),
            opacity: params.opacity,
            is_srgb_target: format.is_srgb().into(),
            states: 0,
            is_border_joined: topology.edges().seams().is_some().into(),
            has_border: has_border.map(u32::from),
            padding: [0; 2],
            colours: [0; 256],
        };
        if let Some(rule_colours) = rule_colours
            && matches!(style.view, View::Plain | View::Trail)
        {
            uniform.use_rule_colours(rule_colours);
        }
        uniform
    }

    /// Makes cells take the colours that the rule gives their states, instead of the palette's.
    fn use_rule_colours(&mut self, rule_colours: &StateColours) {
        if let Some(background) = rule_colours.background {
            self.background = rgba(background);
        }
        // From afar the states cannot be told apart, so cells are drawn in the mean of their colours.
        self.live = rgba(mean_colour(&rule_colours.others));
        self.states = rule_colours.others.len() as u32 + 1;
        // `others` starts at state 1.
        for (packed, &[red, green, blue]) in self.colours[1..].iter_mut().zip(&rule_colours.others) {
            *packed = u32::from_le_bytes([red, green, blue, 0]);
        }
    }
}

/// Converts a colour to an opaque one with channels from 0 to 1.
fn rgba([red, green, blue]: Colour) -> [f32; 4] {
    [red, green, blue, 255].map(|channel| f32::from(channel) / 255.0)
}

fn mean_colour(colours: &[Colour]) -> Colour {
    std::array::from_fn(|channel| {
        let sum: usize = colours.iter().map(|colour| usize::from(colour[channel])).sum();
        (sum / colours.len()) as u8
    })
}

fn grid_line_opacity(params: DrawParams) -> f32 {
    if !params.style.grid_lines {
        return 0.0;
    }
    let zooms = if params.is_being_edited { GRID_LINE_ZOOMS_WHILE_EDITING } else { GRID_LINE_ZOOMS };
    smoothstep((params.camera.zoom - zooms.start) / (zooms.end - zooms.start)) as f32
}

/// Returns the left, top, right and bottom edge, in pixels, of the area that is not dimmed. Without a main copy, that
/// area is larger than any viewport.
fn main_copy_pixels(params: DrawParams) -> [f32; 4] {
    let pixel_of = |cell| params.camera.pixel_of(WorldPosition::corner_of(cell)).clamp(-FAR_OFF, FAR_OFF);
    let (min, max) = match params.main_copy {
        Some(rect) => (pixel_of(rect.corner()), pixel_of(Point { x: rect.right, y: rect.bottom })),
        None => (-FAR_OFF, FAR_OFF),
    };
    [min.x, min.y, max.x, max.y].map(|pixel| pixel as f32)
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
