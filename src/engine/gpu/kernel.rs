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

/// The last fields of `Grid` in shaders/step/grid.wgsl, which only skipping passes use.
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
    /// Returns the uniform for stepping a slab's own rows into its spare texture, from `generation` on.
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

/// The bindings of the source and the destination texture.
const TEXTURE_BINDINGS: [(u32, Binding); 2] =
    [(0, Binding::ReadOnlyTexture), (1, Binding::WriteOnlyTexture(TEXEL_FORMAT))];

/// The binding of the uniform, and then those that only skipping uses: `wake_pass`, `awake` and `dispatches`.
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
        let buffer_bindings = match kind {
            // A dense kernel has only the uniform.
            KernelKind::Dense => &BUFFER_BINDINGS[..1],
            // A sparse kernel also has `wake_pass` and `awake`.
            KernelKind::Sparse => &BUFFER_BINDINGS[..3],
        };
        let bindings = [&TEXTURE_BINDINGS, buffer_bindings].concat();
        Ok(Self::new(gpu.generated_pipeline("step", &source::step_kernel(config, rule, kind), &bindings)?))
    }

    pub fn gather(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self::new(gpu.generated_pipeline("gather", &source::gather(), &BUFFER_BINDINGS)?))
    }

    fn new(pipeline: wgpu::ComputePipeline) -> Self {
        Self { bindings: pipeline.get_bind_group_layout(0), pipeline }
    }

    /// Creates two bind groups for each slab: one that steps `current` into `spare`, and one that steps back.
    pub fn bind_both_ways(
        &self,
        queue: &CommandQueue,
        current: &SlabTextures,
        spare: &SlabTextures,
        buffers: &[&wgpu::Buffer],
    ) -> SlabBindings {
        let slabs = current.0.iter().zip(&spare.0).map(|(current, spare)| BindGroupPair {
            this_pass: self.bind(queue, &[current, spare], buffers),
            next_pass: self.bind(queue, &[spare, current], buffers),
        });
        SlabBindings(slabs.collect())
    }

    /// Creates a bind group with `textures` from binding 0 on, the uniform at 2, and `buffers` from 3 on. Each dispatch
    /// picks one of the queue's uniforms with a dynamic offset.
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
pub struct SlabBindings(Vec<BindGroupPair>);

/// The bind groups that step one slab in each direction between its two textures.
struct BindGroupPair {
    this_pass: wgpu::BindGroup,
    next_pass: wgpu::BindGroup,
}

impl SlabBindings {
    pub fn for_this_pass(&self, slab: usize) -> &wgpu::BindGroup {
        &self.0[slab].this_pass
    }

    /// Reverses the direction of stepping. Call this whenever the current and the spare textures swap roles.
    pub fn swap(&mut self) {
        for pair in &mut self.0 {
            std::mem::swap(&mut pair.this_pass, &mut pair.next_pass);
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
