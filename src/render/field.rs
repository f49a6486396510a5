//! The shader that draws a view, shaders/render/field.wgsl, and its parameters.

use std::ops::Range;

use glam::DVec2;

use super::ground::GroundPlacement;
use super::layer::{Layer, PlacedLayer, Placement, block_side};
use super::{Camera, CellShape, Colour, Style, View, WorldPosition, smoothstep};
use crate::life::rule_table::StateColours;
use crate::life::{Axis, Point, Rect, Topology};

/// Below this zoom, soft cells look like square ones, and are drawn as those.
const MIN_SOFT_ZOOM: f64 = 2.0;

/// The shader is compiled for each view and shape, so that a frame pays only for what it shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FieldVariant {
    pub view: View,
    pub cells: CellShape,
}

impl FieldVariant {
    pub fn source(self) -> String {
        let constants =
            format!("const VIEW = {}u; const IS_SOFT = {};", self.view as u32, self.cells == CellShape::Soft);
        let parts = [
            &constants,
            include_str!("../../shaders/render/parameters.wgsl"),
            include_str!("../../shaders/render/sampling.wgsl"),
            include_str!("../../shaders/render/colours.wgsl"),
            include_str!("../../shaders/render/field.wgsl"),
        ];
        parts.join("\n")
    }
}

/// Returns the whole source of one variant, for the tests of what all variants share.
#[cfg(test)]
pub fn any_field_source() -> String {
    crate::gpu::fullscreen_source(&FieldVariant { view: View::Activity, cells: CellShape::Soft }.source())
}

/// A ring round a place in the world, within which settled cells are as bright as live ones.
#[derive(Clone, Copy, Debug)]
pub struct Spotlight {
    pub centre: WorldPosition,
    /// The radius, in cells.
    pub radius: f64,
    pub opacity: f32,
}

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
    /// Whether the user is editing cells. They are then square, and grid lines appear at a lower zoom, as a guide.
    pub is_being_edited: bool,
    /// The opacity of the age map, in the views that show it.
    pub ground_opacity: f32,
    pub spotlight: Option<Spotlight>,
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
            ground_opacity: 1.0,
            spotlight: None,
        }
    }

    pub(super) fn variant(self) -> FieldVariant {
        let is_square = self.is_being_edited || self.camera.zoom < MIN_SOFT_ZOOM;
        FieldVariant { view: self.style.view, cells: if is_square { CellShape::Square } else { self.style.cells } }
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

/// Mirrors `Field` in parameters.wgsl, which explains the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct FieldUniform {
    detail: Placement,
    overview: Placement,
    pub ground: GroundPlacement,
    background: [f32; 4],
    live: [f32; 4],
    ash: [f32; 4],
    oscillator: [f32; 4],
    heat: [[f32; 4]; 4],
    ages: [[f32; 4]; 5],
    spotlight: [f32; 4],
    main_copy: [f32; 4],
    viewport_corner: [f32; 2],
    fraction: [f32; 2],
    cells_per_pixel: f32,
    pub fade: f32,
    wraps: u32,
    grid_lines: f32,
    opacity: f32,
    is_srgb_target: u32,
    states: u32,
    is_border_joined: u32,
    has_border: [u32; 2],
    detail_cover: f32,
    padding: u32,
    colours: [u32; 256],
}

/// Where the two layers lie in one view.
pub struct PlacedLayers {
    /// The topology that is drawn. A minimap is drawn as a plane, so that it has no copies and no border.
    pub topology: Topology,
    pub detail: PlacedLayer,
    pub overview: PlacedLayer,
    /// The fraction of the view that the detail covers.
    detail_cover: f32,
}

impl PlacedLayers {
    pub fn new(params: DrawParams, detail: &Layer, overview: &Layer) -> Self {
        let camera = params.camera;
        let topology = match detail.layout {
            Some(layout) if !params.is_map => layout.topology,
            _ => Topology::Plane,
        };
        let detail_cover = match detail.layout {
            Some(layout) if !topology.wraps() => {
                let pixels = layout.region.blocks.cells() as f64 * (block_side(layout) * camera.zoom).powi(2);
                (pixels / camera.viewport.element_product()).min(1.0) as f32
            }
            _ => 1.0,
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
        Self { topology, detail, overview, detail_cover }
    }
}

impl FieldUniform {
    /// Returns the parameters for one view, with no ground and no fade. `rule_colours` are the colours that the rule gives
    /// its states, if any.
    pub fn new(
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
            ground: GroundPlacement::default(),
            background: rgba(style.palette.background),
            live: rgba(style.palette.live),
            ash: rgba(style.palette.ash),
            oscillator: rgba(style.palette.oscillator),
            heat: style.palette.heat.map(rgba),
            ages: style.palette.ages.map(rgba),
            spotlight: spotlight_pixels(params),
            main_copy: main_copy_pixels(params),
            viewport_corner: params.corner.as_vec2().into(),
            fraction: camera.position_at(DVec2::ZERO).fraction.as_vec2().into(),
            cells_per_pixel: (1.0 / camera.zoom) as f32,
            fade: 1.0,
            wraps: topology.wraps().into(),
            grid_lines: grid_line_opacity(params),
            opacity: params.opacity,
            is_srgb_target: format.is_srgb().into(),
            states: 0,
            is_border_joined: topology.edges().seams().is_some().into(),
            has_border: has_border.map(u32::from),
            detail_cover: layers.detail_cover,
            padding: 0,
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
    if !params.style.grid_lines || params.variant().cells == CellShape::Soft {
        return 0.0;
    }
    let zooms = if params.is_being_edited { GRID_LINE_ZOOMS_WHILE_EDITING } else { GRID_LINE_ZOOMS };
    smoothstep((params.camera.zoom - zooms.start) / (zooms.end - zooms.start)) as f32
}

/// Returns the spotlight's centre and radius in pixels, and its opacity.
fn spotlight_pixels(params: DrawParams) -> [f32; 4] {
    let Some(Spotlight { centre, radius, opacity }) = params.spotlight else { return [0.0; 4] };
    let centre = params.camera.pixel_of(centre).as_vec2();
    [centre.x, centre.y, (radius * params.camera.zoom) as f32, opacity]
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
    use crate::testing::{assert_wgsl_layout, wgsl_binding_size};

    #[test]
    fn structs_are_laid_out_as_in_the_shader() {
        assert_wgsl_layout!(
            &any_field_source(),
            "Field",
            FieldUniform {
                detail,
                overview,
                ground,
                background,
                live,
                ash,
                oscillator,
                heat,
                ages,
                spotlight,
                main_copy,
                viewport_corner,
                fraction,
                cells_per_pixel,
                fade,
                wraps,
                grid_lines,
                opacity,
                is_srgb_target,
                states,
                is_border_joined,
                has_border,
                detail_cover,
                padding,
                colours
            }
        );
        assert_eq!(wgsl_binding_size(&any_field_source(), "corners"), size_of::<[[u32; 2]; 2]>());
    }
}
