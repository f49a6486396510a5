//! The compiled shaders of shaders/step, and their uniform.

use super::config::KernelConfig;
use super::layout::{Slab, SlabLayout};
use super::source::{self, KernelKind};
use super::storage::SlabTextures;
use super::texel::TEXEL_FORMAT;
use crate::gpu::{CommandQueue, Gpu, GpuError, Resource};
use crate::life::Rule;

/// Mirrors `Grid` in shaders/step/grid.wgsl.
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
    /// The uniform for stepping a slab's own rows into its spare texture, from `generation` on.
    pub fn new(layout: &SlabLayout, slab: &Slab, generation: u64, generations: u32) -> Self {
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

/// A compiled shader of shaders/step. Bindings 0 and 1 are textures, 2 is the uniform, and the rest are buffers.
pub struct StepPipeline {
    pub pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroupLayout,
}

impl StepPipeline {
    pub fn step(gpu: &Gpu, config: KernelConfig, rule: &Rule, kind: KernelKind) -> Result<Self, GpuError> {
        Self::new(gpu, &source::step_kernel(config, rule, kind), if kind == KernelKind::Dense { 0..3 } else { 0..5 })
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
                    format: TEXEL_FORMAT,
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
        [from, to]: [&SlabTextures; 2],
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
        let uniforms = (2, queue.dynamic_uniform::<StepUniform>());
        queue.gpu.bind(&self.bindings, &textures.chain([uniforms]).chain(buffers).collect::<Vec<_>>())
    }
}

/// A kernel's bind groups, which are made once and serve every pass.
pub struct SlabBindings(Vec<[wgpu::BindGroup; 2]>);

impl SlabBindings {
    pub fn for_this_pass(&self, slab: usize) -> &wgpu::BindGroup {
        &self.0[slab][0]
    }

    /// Call this whenever the current and the spare textures swap roles.
    pub fn swap(&mut self) {
        self.0.iter_mut().for_each(|pair| pair.reverse());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_wgsl_layout;

    #[test]
    fn the_uniform_is_laid_out_as_in_the_shader() {
        assert_wgsl_layout!(
            &source::step_kernel(KernelConfig::ALL[0], &Rule::life(), KernelKind::Dense),
            "Grid",
            StepUniform {
                width, height, generations, dead_edges, origin, destination_origin, destination_plane_rows, bottom,
                first_parity, skip.tiles_across, skip.full_height, skip.top, skip.first_tile, skip.tiles,
                skip.dispatch, skip.pass_number, skip.wakes_all, skip.padding,
            }
        );
    }
}
