//! The compiled shaders of shaders/step, and their uniform.

use super::layout::{Layout, Slab};
use super::shape::Shape;
use super::source::{self, Tiles};
use super::storage::{self, Textures};
use crate::gpu::{CommandQueue, Gpu, GpuError, Resource};
use crate::life::Rule;

/// The twin of `Grid` in shaders/step/grid.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct StepUniform {
    width: u32,
    height: u32,
    generations: u32,
    dead_edges: u32,
    pub origin: [u32; 2],
    pub destination_origin: [u32; 2],
    pub destination_plane_rows: u32,
    pub bottom: u32,
    first_parity: u32,
    pub skip: SkipFields,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SkipFields {
    pub tiles_across: u32,
    pub full_height: u32,
    pub top: u32,
    pub first_tile: u32,
    pub tiles: u32,
    pub dispatch: u32,
    pub pass_number: u32,
    pub wakes_all: u32,
    pub padding: u32,
}

impl StepUniform {
    /// For stepping a slab's own rows into its spare, from `generation` on.
    pub fn new(layout: &Layout, slab: &Slab, generation: u64, generations: u32) -> Self {
        Self {
            width: layout.width,
            height: slab.plane_rows(),
            generations,
            dead_edges: (!layout.wraps).into(),
            origin: [0, slab.ghosts_above],
            destination_origin: [0, 0],
            destination_plane_rows: slab.plane_rows(),
            bottom: slab.texture_row(slab.rows.end),
            first_parity: (generation % 2) as u32,
            skip: SkipFields::default(),
        }
    }
}

/// A shader of shaders/step. Bindings 0 and 1 are the textures, 2 the uniforms, and the rest buffers.
pub struct Program {
    pub pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroupLayout,
}

impl Program {
    pub fn step(gpu: &Gpu, shape: Shape, rule: &Rule, tiles: Tiles) -> Result<Self, GpuError> {
        Self::new(gpu, &source::step_kernel(shape, rule, tiles), if tiles == Tiles::All { 0..3 } else { 0..5 })
    }

    pub fn gather(gpu: &Gpu) -> Result<Self, GpuError> {
        Self::new(gpu, &source::gather(), 2..6)
    }

    fn new(gpu: &Gpu, source: &str, numbers: std::ops::Range<u32>) -> Result<Self, GpuError> {
        use wgpu::{BindingType, BufferBindingType};
        let view_dimension = wgpu::TextureViewDimension::D2;
        let entries = numbers.map(|binding| {
            let ty = match binding {
                0 => BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Uint,
                    view_dimension,
                    multisampled: false,
                },
                1 => BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format: storage::FORMAT,
                    view_dimension,
                },
                2 => BindingType::Buffer {
                    ty: BufferBindingType::Uniform,
                    has_dynamic_offset: true,
                    min_binding_size: None,
                },
                _ => BindingType::Buffer {
                    ty: BufferBindingType::Storage { read_only: false },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
            };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        });
        let (label, entries) = (Some("step"), &entries.collect::<Vec<_>>());
        let bindings = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&bindings)], immediate_size: 0 };
        let pipeline = gpu.compute_pipeline("step", source, Some(&gpu.device.create_pipeline_layout(&layout)));
        gpu.check().map(|()| Self { pipeline, bindings })
    }

    /// For each slab, the bindings that step `from` into `to`, and those that step back.
    pub fn bind_both_ways(
        &self,
        queue: &CommandQueue,
        [from, to]: [&Textures; 2],
        buffers: &[&wgpu::Buffer],
    ) -> SlabBindings {
        let both_ways = |(a, b)| [[a, b], [b, a]].map(|textures| self.bind(queue, &textures, buffers));
        SlabBindings(from.0.iter().zip(&to.0).map(both_ways).collect())
    }

    /// A dynamic offset picks one of the queue's uniforms.
    pub fn bind(
        &self,
        queue: &CommandQueue,
        textures: &[&wgpu::TextureView],
        buffers: &[&wgpu::Buffer],
    ) -> wgpu::BindGroup {
        let textures = (0..).zip(textures.iter().map(|view| Resource::Texture(view)));
        let buffers = (3..).zip(buffers.iter().map(|buffer| Resource::Buffer(buffer)));
        let uniforms = (2, queue.any_uniform::<StepUniform>());
        queue.gpu.bind(&self.bindings, &textures.chain([uniforms]).chain(buffers).collect::<Vec<_>>())
    }
}

/// A kernel's bind groups, which are made once and serve every pass.
pub struct SlabBindings(Vec<[wgpu::BindGroup; 2]>);

impl SlabBindings {
    pub fn for_this_pass(&self, slab: usize) -> &wgpu::BindGroup {
        &self.0[slab][0]
    }

    /// The textures have swapped roles.
    pub fn swap(&mut self) {
        self.0.iter_mut().for_each(|pair| pair.reverse());
    }
}
