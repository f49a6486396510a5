//! The compiled shaders of shaders/step, and their uniform.

use super::config::KernelConfig;
use super::layout::{Slab, SlabLayout};
use super::source::{self, KernelKind};
use super::storage::SlabTextures;
use super::texel::TEXEL_FORMAT;
use crate::gpu::{Binding, CommandQueue, Gpu, GpuError, Resource};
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

const TEXTURE_BINDINGS: [(u32, Binding); 2] =
    [(0, Binding::ReadOnlyTexture), (1, Binding::WriteOnlyTexture(TEXEL_FORMAT))];

/// The uniform, and then the buffers that only skipping uses.
const BUFFER_BINDINGS: [(u32, Binding); 4] = [
    (2, Binding::DynamicUniform),
    (3, Binding::WritableBuffer),
    (4, Binding::WritableBuffer),
    (5, Binding::WritableBuffer),
];

/// A compiled shader of shaders/step.
pub struct StepPipeline {
    pub pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroupLayout,
}

impl StepPipeline {
    pub fn step(gpu: &Gpu, config: KernelConfig, rule: &Rule, kind: KernelKind) -> Result<Self, GpuError> {
        if !config.compiles_in_time(gpu.profile, rule) {
            return Err(GpuError::NeedsDxc("step"));
        }
        let buffers = if kind == KernelKind::Dense { 0 } else { 2 };
        let bindings = [&TEXTURE_BINDINGS, &BUFFER_BINDINGS[..=buffers]].concat();
        Ok(Self::new(gpu.generated_pipeline("step", &source::step_kernel(config, rule, kind), &bindings)?))
    }

    pub fn gather(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self::new(gpu.generated_pipeline("gather", &source::gather(), &BUFFER_BINDINGS)?))
    }

    fn new(pipeline: wgpu::ComputePipeline) -> Self {
        Self { bindings: pipeline.get_bind_group_layout(0), pipeline }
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
        for pair in &mut self.0 {
            pair.reverse();
        }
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
