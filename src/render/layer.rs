//! A picture as textures: shaders/render/layer.wgsl and glow.wgsl.

use std::sync::Arc;

use glam::DVec2;

use super::picture::{Frame, Picture};
use super::{Camera, Place};
use crate::engine::Blocks;
use crate::gpu::Resource::{Buffer, Sampler, Texture};
use crate::gpu::{Gpu, GpuError};
use crate::life::Edges;
use crate::life::summary::Window;

pub const LAYER_SHADER: &str = include_str!("../../shaders/render/layer.wgsl");
pub const GLOW_SHADER: &str = include_str!("../../shaders/render/glow.wgsl");

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// What a trail keeps from one generation that is shown to the next.
const PERSISTENCE: f32 = 0.84;

/// The twin of `Layer` in layer.wgsl.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct LayerUniform {
    previous_origin: [f32; 2],
    previous_scale: f32,
    persistence: f32,
    previous_blocks: [u32; 2],
    last_block: [u32; 2],
    last_block_gain: [f32; 2],
    across: u32,
    states: u32,
}

/// The twin of `Placement` in field.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Placement {
    padding: [u32; 2],
    grid_size: [u32; 2],
    first_block: [u32; 2],
    blocks: [u32; 2],
    grid_blocks: [u32; 2],
    level: u32,
    filter_width: f32,
}

pub struct LayerPasses {
    gpu: Arc<Gpu>,
    layer: wgpu::RenderPipeline,
    glow: wgpu::RenderPipeline,
    pub sampler: wgpu::Sampler,
}

/// The textures may be larger than the picture, so that they are seldom made anew.
pub struct Layer {
    pub frame: Option<Frame>,
    pub sharp: wgpu::TextureView,
    pub glow: wgpu::TextureView,
    previous: wgpu::TextureView,
}

impl LayerPasses {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let pipeline = |label, source| gpu.cover_pipeline(label, source, FORMAT.into());
        Self {
            gpu: gpu.clone(),
            layer: pipeline("layer", LAYER_SHADER),
            glow: pipeline("glow", GLOW_SHADER),
            sampler: gpu.linear_sampler(),
        }
    }

    pub fn empty_layer(&self) -> Result<Layer, GpuError> {
        Ok(Layer {
            frame: None,
            sharp: self.texture([1, 1])?,
            glow: self.texture([1, 1])?,
            previous: self.texture([1, 1])?,
        })
    }

    fn texture(&self, size: [u32; 2]) -> Result<wgpu::TextureView, GpuError> {
        self.gpu.texture(
            "layer",
            size,
            FORMAT,
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        )
    }

    fn make_room(&self, view: &mut wgpu::TextureView, [width, height]: [u32; 2]) -> Result<(), GpuError> {
        let present = [view.texture().width(), view.texture().height()];
        if present[0] < width || present[1] < height {
            *view =
                self.texture([width.max(present[0]), height.max(present[1])].map(|side| side.next_multiple_of(128)))?;
        }
        Ok(())
    }

    pub fn update(&self, layer: &mut Layer, Picture { frame, blocks }: Picture) -> Result<(), GpuError> {
        let gpu = &self.gpu;
        let blocks = match blocks {
            Blocks::Device(blocks) if Arc::ptr_eq(&blocks.gpu, gpu) => blocks.buffer,
            other => gpu.upload("blocks", bytemuck::cast_slice(&other.into_host()?), wgpu::BufferUsages::STORAGE)?,
        };
        let (width, height) = (frame.window.blocks.width, frame.window.blocks.height);
        std::mem::swap(&mut layer.sharp, &mut layer.previous);
        self.make_room(&mut layer.sharp, [width, height])?;
        let [glow_width, glow_height] = [width, height].map(|side| side.div_ceil(2) + 2);
        self.make_room(&mut layer.glow, [glow_width, glow_height])?;

        let mut encoder = gpu.encoder("layer");
        let uniform = gpu.parameters(&LayerUniform::new(frame, layer.frame.replace(frame)))?;
        let resources = [(0, Buffer(&uniform)), (1, Buffer(&blocks)), (2, Texture(&layer.previous))];
        gpu.cover(&mut encoder, &self.layer, &resources, &layer.sharp, [0, 0, width, height]);
        let all = Window::blocks_in(frame.size, frame.window.level);
        let wraps = |side: u32, all: u32| f32::from(frame.edges == Edges::Wrap && side == all);
        let uniform =
            gpu.uniform(&[width as f32, height as f32, wraps(width, all.width()), wraps(height, all.height())])?;
        let resources = [(0, Buffer(&uniform)), (1, Texture(&layer.sharp)), (2, Sampler(&self.sampler))];
        gpu.cover(&mut encoder, &self.glow, &resources, &layer.glow, [0, 0, glow_width, glow_height]);
        gpu.submit(encoder).map(drop)
    }
}

impl Frame {
    fn block_side(self) -> f64 {
        f64::from(1 << self.window.level)
    }

    /// The corner of the window's first block.
    fn first_place(self) -> Place {
        let first = DVec2::new(self.window.blocks.x.into(), self.window.blocks.y.into());
        Place::corner_of(self.extent.corner()).moved(first * self.block_side())
    }

    fn grid_size(self) -> [u32; 2] {
        [self.size.width(), self.size.height()]
    }
}

impl LayerUniform {
    fn new(frame: Frame, previous: Option<Frame>) -> Self {
        let Window { level, blocks, .. } = frame.window;
        let mut uniform =
            Self { across: blocks.width, states: if level == 0 { frame.states.into() } else { 0 }, ..Self::default() };
        for (axis, (side, first)) in frame.grid_size().into_iter().zip([blocks.x, blocks.y]).enumerate() {
            let cells_in_last = (side - 1) % (1 << level) + 1;
            uniform.last_block[axis] = ((side - 1) >> level) - first;
            uniform.last_block_gain[axis] =
                if frame.edges == Edges::Wrap { (1 << level) as f32 / cells_in_last as f32 } else { 1.0 };
        }
        if let Some(previous) = previous.filter(|previous| previous.generation <= frame.generation) {
            uniform.previous_origin =
                (previous.first_place().to(frame.first_place()) / previous.block_side()).as_vec2().into();
            uniform.previous_scale = (frame.block_side() / previous.block_side()) as f32;
            uniform.previous_blocks = [previous.window.blocks.width, previous.window.blocks.height];
            uniform.persistence = if previous.generation == frame.generation { 1.0 } else { PERSISTENCE };
        }
        uniform
    }
}

impl Placement {
    /// Places nothing.
    pub const NOWHERE: (Self, [u32; 2]) = (
        Self {
            padding: [0; 2],
            grid_size: [1; 2],
            first_block: [0; 2],
            blocks: [0; 2],
            grid_blocks: [1; 2],
            level: 0,
            filter_width: 1.0,
        },
        [1 << 30; 2],
    );

    /// Also returns the cell at the viewport's corner, counted from the grid's.
    pub fn new(frame: Frame, camera: Camera, repeats: bool) -> (Self, [u32; 2]) {
        if !repeats && camera.visible().grown((4.0 / camera.zoom) as i64 + 1).intersection(frame.extent).is_none() {
            return Self::NOWHERE;
        }
        let corner = camera.place_at(DVec2::ZERO);
        let corner = if repeats { corner.wrapped(frame.extent) } else { corner }.cell - frame.extent.corner();
        let Window { level, blocks, .. } = frame.window;
        let all = Window::blocks_in(frame.size, level);
        let placement = Self {
            padding: [0; 2],
            grid_size: frame.grid_size(),
            first_block: [blocks.x, blocks.y],
            blocks: [blocks.width, blocks.height],
            grid_blocks: [all.width(), all.height()],
            level,
            filter_width: filter_width(1.0 / (camera.zoom * frame.block_side())) as f32,
        };
        (placement, [corner.x as u32, corner.y as u32])
    }
}

/// Pixels that are nearly as large as blocks drift in and out of step with them, which shows as
/// moiré. A filter one and a half blocks wide blurs equally at every offset, so it is used there.
fn filter_width(blocks_per_pixel: f64) -> f64 {
    if blocks_per_pixel == 1.0 {
        return 1.0;
    }
    let widened = blocks_per_pixel + (1.5 - blocks_per_pixel) * super::smoothstep((blocks_per_pixel - 0.5) / 0.3);
    widened.max(blocks_per_pixel).min(2.0)
}
