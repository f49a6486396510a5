//! The compiled step kernel of shaders/step, for one shape and rule.

use super::layout::{Layout, Slab};
use super::shape::Shape;
use super::{source, storage};
use crate::gpu::{Gpu, GpuError};
use crate::life::Rule;

/// The twin of `Grid` in shaders/step/tile.wgsl.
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
    padding: u32,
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
            padding: 0,
        }
    }
}

pub struct Kernel {
    pub shape: Shape,
    pub rule: Rule,
    pub pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroupLayout,
}

impl Kernel {
    pub fn new(gpu: &Gpu, shape: Shape, rule: &Rule) -> Result<Self, GpuError> {
        let view_dimension = wgpu::TextureViewDimension::D2;
        let types = [
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension,
                multisampled: false,
            },
            wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: storage::FORMAT,
                view_dimension,
            },
            wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: None,
            },
        ];
        let entries = (0..).zip(types).map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        });
        let (label, entries) = (Some("step"), &entries.collect::<Vec<_>>());
        let bindings = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&bindings)], immediate_size: 0 };
        let layout = gpu.device.create_pipeline_layout(&layout);
        let pipeline = gpu.compute_pipeline("step", &source::step_kernel(shape, rule), Some(&layout));
        gpu.check().map(|()| Self { shape, rule: rule.clone(), pipeline, bindings })
    }

    /// `uniforms` holds `StepUniform`s, and a dynamic offset picks one.
    pub fn bind(
        &self,
        gpu: &Gpu,
        [source, destination]: [&wgpu::TextureView; 2],
        uniforms: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new(size_of::<StepUniform>() as u64);
        let resources = [
            wgpu::BindingResource::TextureView(source),
            wgpu::BindingResource::TextureView(destination),
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: uniforms, offset: 0, size }),
        ];
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("step"),
            layout: &self.bindings,
            entries: &entries,
        })
    }
}
