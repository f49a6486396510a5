//! The GPU's general path, which steps one generation a pass. Each band of rows is first copied to a buffer, with
//! its surroundings on whatever surface, and then stepped from there. The shaders are in shaders/general.

mod pipelines;
pub mod source;
mod uniform;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use wgpu::BufferUsages as Usage;

pub use pipelines::GeneralPipelines;

use super::band_runner::BandRunner;
use super::layout::PassProgress;
use super::storage::{GridTextures, SlabTextures};
use super::texel::{TEXEL_BYTES, TEXEL_CELLS};
use crate::gpu::Resource::{self, Buffer, Texture};
use crate::gpu::{GpuError, Pacer, Workgroups};
use crate::life::Edges;
use pipelines::{DESTINATION, LIVES, PADDED, SOURCES, TABLE, UNIFORM};
use source::padding;
use uniform::{PartUniform, SOURCE_SLABS};

/// A band's padded copy takes about this much at most.
const PADDED_BYTES: u64 = 16 << 20;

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
    /// The bind groups for each slab's source and destination textures. They are made once, when first needed.
    bindings: HashMap<[wgpu::TextureView; 2], SlabBindings>,
}

/// The bind groups that step one slab from one texture to another.
#[derive(Clone)]
struct SlabBindings {
    /// One for each dispatch of the padding pass, with the indices of the slabs that it reads.
    pad: Arc<[(Vec<usize>, wgpu::BindGroup)]>,
    count: Option<wgpu::BindGroup>,
    finish: wgpu::BindGroup,
}

impl GeneralKernel {
    pub fn new(runner: &BandRunner, GridTextures { grid, layout, .. }: &GridTextures) -> Result<Self, GpuError> {
        let gpu = &runner.queue.gpu;
        let pipelines = runner.context.general_pipelines(&grid.rule)?;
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
            bindings: HashMap::new(),
        })
    }

    /// Records the next rows of a pass, which `progress` counts as its tiles. Returns `None` if the submission has no
    /// room for them within `budget`.
    pub fn record(
        &mut self,
        step: GeneralStep<'_>,
        progress: PassProgress,
        budget: Duration,
    ) -> Result<Option<PassProgress>, GpuError> {
        let queue = &self.runner.queue;
        let rows = step.textures.layout.slabs[progress.slab].rows.clone();
        let first = rows.start + progress.tiles;
        let left = rows.len() as u32 - progress.tiles;
        let wanted = left.min(self.most_rows);
        let fitting = self.pacer.work_in(budget.saturating_sub(queue.recorded_time())) / self.work(step, 1);
        if fitting < wanted.into() && !queue.is_empty() {
            return Ok(None);
        }
        let count = fitting.max(self.pipelines.min_rows.into()).min(wanted.into()) as u32;
        self.record_rows(step, progress.slab, first..first + count)?;
        Ok(Some(progress.after(count, rows.len() as u32)))
    }

    /// Steps these rows of the grid, in as many submissions as that takes.
    pub fn step_rows(&mut self, step: GeneralStep<'_>, rows: Range<u32>, budget: Duration) -> Result<(), GpuError> {
        for (index, slab) in step.textures.layout.slabs.iter().enumerate() {
            let mut rows = slab.overlap(rows.clone());
            while !rows.is_empty() {
                self.runner.submit_if_full()?;
                let fitting = (self.pacer.work_in(budget) / self.work(step, 1)).max(self.pipelines.min_rows.into());
                let end = rows.start + fitting.min(self.most_rows.min(rows.len() as u32).into()) as u32;
                self.record_rows(step, index, std::mem::replace(&mut rows.start, end)..end)?;
            }
        }
        Ok(())
    }

    fn work(&self, step: GeneralStep<'_>, rows: u32) -> u64 {
        u64::from(rows) * u64::from(step.textures.layout.texels() * TEXEL_CELLS) * self.pipelines.cost
    }

    fn record_rows(&mut self, step: GeneralStep<'_>, slab: usize, rows: Range<u32>) -> Result<(), GpuError> {
        let bindings = self.bindings_for(step, slab);
        let queue = &self.runner.queue;
        let texels = step.textures.layout.texels();
        let height = rows.len() as u32;
        let padded_height = height + 2 * step.textures.grid.rule.reach();
        let mut uniform = PartUniform::new(step.textures, step.generation, slab, rows, self.padded_texels);

        let mut offset = 0;
        for (index, (sources, pad_bindings)) in bindings.pad.iter().enumerate() {
            if index > 0 && queue.is_full() {
                queue.flush()?;
            }
            uniform.set_sources(step.textures, sources);
            uniform.adds_to_padded = (index > 0).into();
            offset = queue.uniform_offset(&uniform);
            let workgroups = Workgroups::Direct([self.padded_texels.div_ceil(8), padded_height.div_ceil(8)]);
            queue.dispatch(&self.pipelines.pad, pad_bindings, &[offset], workgroups);
        }
        // The other passes share the last uniform, since they ignore its source slabs.
        if let (Some((count, shape)), Some(count_bindings)) = (&self.pipelines.count, &bindings.count) {
            queue.dispatch(count, count_bindings, &[offset], Workgroups::Direct(shape.workgroups(texels, height)));
        }
        let workgroups = Workgroups::Direct([texels.div_ceil(8), height.div_ceil(8)]);
        queue.dispatch(&self.pipelines.finish, &bindings.finish, &[offset], workgroups);
        queue.add_work(&self.pacer, self.work(step, height));
        Ok(())
    }

    fn bindings_for(&mut self, step: GeneralStep<'_>, slab: usize) -> SlabBindings {
        let key = [step.from.0[slab].clone(), step.to.0[slab].clone()];
        if let Some(bindings) = self.bindings.get(&key) {
            return bindings.clone();
        }
        let bindings = self.create_bindings(step, slab);
        self.bindings.insert(key, bindings.clone());
        bindings
    }

    fn create_bindings(&self, step: GeneralStep<'_>, slab: usize) -> SlabBindings {
        let queue = &self.runner.queue;
        let bind = |pipeline: &wgpu::ComputePipeline, own: &[(u32, Resource<'_>)]| {
            let shared = [(UNIFORM, queue.dynamic_uniform::<PartUniform>()), (PADDED, Buffer(&self.padded))];
            queue.gpu.bind(&pipeline.get_bind_group_layout(0), &[&shared, own].concat())
        };
        let bind_pad = |sources: &[usize]| {
            // Every binding needs a texture, so where there are too few, they repeat.
            let textures = sources.iter().cycle().map(|&source| Texture(&step.from.0[source]));
            let resources: Vec<_> = SOURCES.into_iter().zip(textures).collect();
            (sources.to_vec(), bind(&self.pipelines.pad, &resources))
        };
        let table = (TABLE, Buffer(&self.pipelines.table));
        let lives = (LIVES, Buffer(&self.lives));
        let source = (SOURCES[0], Texture(&step.from.0[slab]));
        let destination = (DESTINATION, Texture(&step.to.0[slab]));
        SlabBindings {
            pad: slabs_within_reach(step.textures, slab).chunks(SOURCE_SLABS).map(bind_pad).collect(),
            count: self.pipelines.count.as_ref().map(|(count, _)| bind(count, &[table, lives])),
            finish: bind(&self.pipelines.finish, &[source, destination, table, lives]),
        }
    }
}

/// The indices of the slabs whose cells can affect those of `slab` in one generation, which include its own.
fn slabs_within_reach(GridTextures { grid, layout, .. }: &GridTextures, slab: usize) -> Vec<usize> {
    let all = 0..layout.slabs.len();
    // Across a twisted or shifted seam, a cell's neighbour may lie in any row.
    if matches!(grid.edges, Edges::Joined(_)) {
        return all.collect();
    }
    let reach = i64::from(grid.rule.reach());
    let top = i64::from(layout.slabs[slab].rows.start) - reach;
    let bottom = i64::from(layout.slabs[slab].rows.end) + reach;
    let height = i64::from(grid.size.height());
    let copy_offsets: &[i64] = if grid.wraps() { &[-height, 0, height] } else { &[0] };
    let is_within_reach = |&other: &usize| {
        let rows = &layout.slabs[other].rows;
        copy_offsets.iter().any(|offset| i64::from(rows.start) + offset < bottom && top < i64::from(rows.end) + offset)
    };
    all.filter(is_within_reach).collect()
}
