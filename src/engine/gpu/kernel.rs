//! The compiled shaders of shaders/step, and submissions of them.

use super::layout::{Layout, Slab};
use super::shape::Shape;
use super::source::{self, Tiles};
use super::storage;
use crate::gpu::{Gpu, GpuError, Resource};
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

/// More would make a submission slow to encode, and take memory for little gain.
pub const MOST_DISPATCHES: usize = 512;

/// WebGPU's coarsest alignment for a dynamic offset.
const UNIFORM_SPACING: usize = 256;

/// A submission of step kernels as it is put together. Each dispatch has a uniform of its own.
pub struct Submission {
    encoder: wgpu::CommandEncoder,
    compute: Option<wgpu::ComputePass<'static>>,
    uniforms: Vec<u8>,
    /// In cell updates.
    pub work: u64,
}

impl Submission {
    pub fn new(gpu: &Gpu) -> Self {
        Self { encoder: gpu.encoder("step"), compute: None, uniforms: Vec::new(), work: 0 }
    }

    /// A buffer that can hold a full submission's uniforms.
    pub fn uniform_buffer(gpu: &Gpu) -> Result<wgpu::Buffer, GpuError> {
        gpu.buffer(
            "steps",
            (MOST_DISPATCHES * UNIFORM_SPACING) as u64,
            wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
        )
    }

    pub fn uniform_count(&self) -> usize {
        self.uniforms.len() / UNIFORM_SPACING
    }

    /// Returns its dynamic offset.
    pub fn add_uniform(&mut self, uniform: StepUniform) -> u32 {
        let offset = self.uniforms.len();
        self.uniforms.extend(bytemuck::bytes_of(&uniform));
        self.uniforms.resize(offset + UNIFORM_SPACING, 0);
        offset as u32
    }

    /// The compute pass, ready for a dispatch.
    pub fn using(
        &mut self,
        program: &Program,
        bindings: &wgpu::BindGroup,
        offset: u32,
    ) -> &mut wgpu::ComputePass<'static> {
        let compute =
            self.compute.get_or_insert_with(|| self.encoder.begin_compute_pass(&Default::default()).forget_lifetime());
        compute.set_pipeline(&program.pipeline);
        compute.set_bind_group(0, bindings, &[offset]);
        compute
    }

    pub fn refresh_ghosts(&mut self, layout: &Layout, cells: &storage::Textures) {
        if layout.slabs.len() > 1 {
            self.compute = None;
            cells.refresh_ghosts(layout, &mut self.encoder);
        }
    }

    pub fn submit(self, gpu: &Gpu, uniforms: &wgpu::Buffer) -> Result<wgpu::SubmissionIndex, GpuError> {
        drop(self.compute);
        gpu.queue.write_buffer(uniforms, 0, &self.uniforms);
        gpu.submit(self.encoder)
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

    /// A dynamic offset picks one of `uniforms`.
    pub fn bind(
        &self,
        gpu: &Gpu,
        textures: &[&wgpu::TextureView],
        uniforms: &wgpu::Buffer,
        buffers: &[&wgpu::Buffer],
    ) -> wgpu::BindGroup {
        let textures = (0..).zip(textures.iter().map(|view| Resource::Texture(view)));
        let buffers = (3..).zip(buffers.iter().map(|buffer| Resource::Buffer(buffer)));
        let uniforms = (2, Resource::Start(uniforms, size_of::<StepUniform>() as u64));
        gpu.bind(&self.bindings, &textures.chain([uniforms]).chain(buffers).collect::<Vec<_>>())
    }
}
