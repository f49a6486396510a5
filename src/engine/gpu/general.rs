//! The GPU's general path, which steps one generation a pass. Each band of rows is first copied to a buffer, with
//! its surroundings on whatever surface, and then stepped from there. The shaders are in shaders/general.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use wgpu::BufferUsages as Usage;

use super::band_runner::BandRunner;
use super::general_source::{GeneralSource, padding};
use super::layout::{PassProgress, Slab};
use super::storage::{GridTextures, SlabTextures};
use super::texel::{TEXEL_BYTES, TEXEL_CELLS};
use crate::gpu::Resource::{self, Buffer, Texture};
use crate::gpu::{Gpu, GpuError, Pacer, Workgroups};
use crate::life::{Rule, Seams};

/// A band's padded copy takes about this much at most.
const PADDED_BYTES: u64 = 16 << 20;

/// A rule's compiled shaders.
pub struct GeneralPipelines {
    pad: wgpu::ComputePipeline,
    count: Option<wgpu::ComputePipeline>,
    finish: wgpu::ComputePipeline,
    table: Option<wgpu::Buffer>,
    segment: u32,
    cost: u64,
}

impl GeneralPipelines {
    pub fn new(gpu: &Gpu, rule: &Rule) -> Result<Self, GpuError> {
        let GeneralSource { pad, count, finish, table, segment, cost } = GeneralSource::new(rule);
        let upload = || gpu.upload("rule", bytemuck::cast_slice(&table), Usage::STORAGE);
        let pipelines = Self {
            pad: gpu.compute_pipeline("pad", &pad, None),
            count: count.map(|count| gpu.compute_pipeline("count", &count, None)),
            finish: gpu.compute_pipeline("step", &finish, None),
            table: (!table.is_empty()).then(upload).transpose()?,
            segment,
            cost,
        };
        gpu.check().map(|()| pipelines)
    }
}

/// Mirrors `Part` in shaders/general/part.wgsl.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PartUniform {
    size: [u32; 2],
    shifts: [i32; 2],
    twists: [u32; 2],
    surface: u32,
    is_odd_generation: u32,
    top: u32,
    rows: u32,
    slab_top: u32,
    slab_bottom: u32,
    texture_top: u32,
    plane_rows: u32,
    texels: u32,
    padded_texels: u32,
}

/// One generation, from one set of a grid's textures to another.
#[derive(Clone, Copy)]
pub struct GeneralStep<'a> {
    pub textures: &'a GridTextures,
    pub from: &'a SlabTextures,
    pub to: &'a SlabTextures,
    pub generation: u64,
}

pub struct GeneralKernel {
    runner: BandRunner,
    pipelines: Arc<GeneralPipelines>,
    padded: wgpu::Buffer,
    padded_texels: u32,
    /// What `count` finds.
    lives: wgpu::Buffer,
    most_rows: u32,
    pacer: Pacer,
}

impl GeneralKernel {
    pub fn new(runner: &BandRunner, GridTextures { grid, layout, .. }: &GridTextures) -> Result<Self, GpuError> {
        let (gpu, pipelines) = (&runner.queue.gpu, runner.context.general_pipelines(&grid.rule)?);
        let has_counts = pipelines.count.is_some();
        // `count` reads a little past the range.
        let padded_texels = layout.texels() + 2 * padding(&grid.rule) + 1;
        let row_bytes = u64::from(padded_texels * if has_counts { 1 } else { layout.planes }) * TEXEL_BYTES;
        let most_rows = ((PADDED_BYTES / row_bytes) as u32).clamp(1, grid.size.height());
        let padded_bytes = u64::from(most_rows + 2 * grid.rule.reach()) * row_bytes;
        if padded_bytes > gpu.limits.max_storage_buffer_binding_size {
            return Err(GpuError::OutOfMemory);
        }
        Ok(Self {
            padded: gpu.buffer("padded cells", padded_bytes, Usage::STORAGE)?,
            lives: gpu.buffer("lives", if has_counts { padded_bytes } else { TEXEL_BYTES }, Usage::STORAGE)?,
            pacer: runner.context.pacer(),
            runner: runner.clone(),
            pipelines,
            padded_texels,
            most_rows,
        })
    }

    /// Records the next rows of a pass, which `progress` counts as its tiles. Returns `None` if the submission has no
    /// room for them within `budget`.
    pub fn record(
        &self,
        step: GeneralStep<'_>,
        progress: PassProgress,
        budget: Duration,
    ) -> Result<Option<PassProgress>, GpuError> {
        let (queue, rows) = (&self.runner.queue, step.textures.layout.slabs[progress.slab].rows.clone());
        let (first, left) = (rows.start + progress.tiles, rows.len() as u32 - progress.tiles);
        let wanted = left.min(self.most_rows);
        let fitting = self.pacer.work_in(budget.saturating_sub(queue.recorded_time())) / self.work(step, 1);
        if fitting < wanted.into() && !queue.is_empty() {
            return Ok(None);
        }
        let count = fitting.max(self.pipelines.segment.into()).min(wanted.into()) as u32;
        self.record_rows(step, progress.slab, first..first + count)?;
        Ok(Some(progress.after(count, rows.len() as u32)))
    }

    /// Steps these rows of the grid, in as many submissions as that takes.
    pub fn step_rows(&self, step: GeneralStep<'_>, rows: Range<u32>, budget: Duration) -> Result<(), GpuError> {
        for (index, slab) in step.textures.layout.slabs.iter().enumerate() {
            let mut rows = slab.overlap(rows.clone());
            while !rows.is_empty() {
                self.runner.submit_if_full()?;
                let fitting = (self.pacer.work_in(budget) / self.work(step, 1)).max(self.pipelines.segment.into());
                let end = rows.start + fitting.min(self.most_rows.min(rows.len() as u32).into()) as u32;
                self.record_rows(step, index, std::mem::replace(&mut rows.start, end)..end)?;
            }
        }
        Ok(())
    }

    fn work(&self, step: GeneralStep<'_>, rows: u32) -> u64 {
        u64::from(rows) * u64::from(step.textures.layout.texels() * TEXEL_CELLS) * self.pipelines.cost
    }

    fn record_rows(&self, step: GeneralStep<'_>, slab: usize, rows: Range<u32>) -> Result<(), GpuError> {
        let (queue, GridTextures { grid, layout, .. }) = (&self.runner.queue, step.textures);
        let GeneralPipelines { pad, count, finish, table, segment, .. } = &*self.pipelines;
        let dispatch = |pipeline: &wgpu::ComputePipeline, slab: usize, resources: &[(u32, Resource<'_>)], groups| {
            let uniform = self.uniform(step, &layout.slabs[slab], rows.clone());
            let resources = [&[(0, queue.uniform(&uniform))], resources].concat();
            let bindings = queue.gpu.bind(&pipeline.get_bind_group_layout(0), &resources);
            queue.dispatch(pipeline, &bindings, &[], Workgroups::Direct(groups));
        };
        let (texels, height) = (layout.texels(), rows.len() as u32);
        let (padded, lives, to) = ((3, Buffer(&self.padded)), (5, Buffer(&self.lives)), (2, Texture(&step.to.0[slab])));
        for (index, from) in step.from.0.iter().enumerate() {
            if index > 0 && queue.is_full() {
                queue.flush()?;
            }
            let groups = [self.padded_texels, height + 2 * grid.rule.reach()].map(|count| count.div_ceil(8));
            dispatch(pad, index, &[(1, Texture(from)), padded], groups);
        }
        let (table, groups) = (table.iter().map(|table| (4, Buffer(table))), [texels.div_ceil(8), height.div_ceil(8)]);
        if let Some(count) = count {
            let resources: Vec<_> = table.chain([padded, lives]).collect();
            dispatch(count, slab, &resources, [texels.div_ceil(8), height.div_ceil(2 * segment)]);
            dispatch(finish, slab, &[(1, Texture(&step.from.0[slab])), to, lives], groups);
        } else {
            dispatch(finish, slab, &table.chain([padded, to]).collect::<Vec<_>>(), groups);
        }
        queue.add_work(&self.pacer, self.work(step, height));
        Ok(())
    }

    fn uniform(&self, step: GeneralStep<'_>, slab: &Slab, rows: Range<u32>) -> PartUniform {
        let GridTextures { grid, layout, .. } = step.textures;
        let (surface, twists, shifts) = match grid.edges.seams() {
            None => (0, [false; 2], [0; 2]),
            Some(Seams::Opposite { twists, shifts }) => (1, twists, shifts),
            Some(Seams::Sphere) => (2, [false; 2], [0; 2]),
        };
        PartUniform {
            size: [grid.size.width(), grid.size.height()],
            shifts,
            twists: twists.map(u32::from),
            surface,
            is_odd_generation: (step.generation % 2) as u32,
            top: rows.start,
            rows: rows.len() as u32,
            slab_top: slab.rows.start,
            slab_bottom: slab.rows.end,
            texture_top: slab.ghosts_above,
            plane_rows: slab.plane_rows(),
            texels: layout.texels(),
            padded_texels: self.padded_texels,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_translates, assert_wgsl_layout};

    #[test]
    fn the_shaders_translate_for_every_platform_and_share_the_uniforms_layout() {
        for rule in ["B03/S23", "345/2/256", "WireWorld", "Langtons-Ant", "Bosco", "R130,C9,S2,5-9,B3,NC"] {
            let GeneralSource { pad, count, finish, .. } = GeneralSource::new(&rule.parse().unwrap());
            [&pad, &finish].into_iter().chain(&count).for_each(|source| assert_translates(rule, source));
            assert_wgsl_layout!(
                &pad,
                "Part",
                PartUniform {
                    size,
                    shifts,
                    twists,
                    surface,
                    is_odd_generation,
                    top,
                    rows,
                    slab_top,
                    slab_bottom,
                    texture_top,
                    plane_rows,
                    texels,
                    padded_texels,
                }
            );
        }
    }
}
