//! The GPU's general path, which handles the rules and surfaces that the fast kernels cannot. It steps one generation
//! in a pass. Each band of rows is first copied to a buffer, together with the cells that surround it on the grid's
//! surface, and is then stepped from there. The shaders are in shaders/general.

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
use source::padding_texels;
use uniform::{PartUniform, SOURCE_SLABS};

/// The approximate limit on the size of a band's padded copy. The rows of padding above and below come on top.
const MAX_PADDED_BYTES: u64 = 16 << 20;

/// The width and the height of a workgroup in the padding and finishing passes, in invocations.
const WORKGROUP_SIDE: u32 = 8;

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
    /// The copy of the current band, with the cells that surround it.
    padded: wgpu::Buffer,
    /// The number of texels in a row of `padded`.
    padded_texels: u32,
    /// The result of the counting pass: for each cell, whether it would live if it were not dying.
    lives: wgpu::Buffer,
    /// The maximum number of rows in a band.
    max_rows: u32,
    pacer: Pacer,
    /// The bind groups for each slab's source and destination textures. They are made once, when first needed.
    bindings: HashMap<[wgpu::TextureView; 2], GeneralBindings>,
}

/// The bind groups that step one slab from one texture to another.
#[derive(Clone)]
struct GeneralBindings {
    /// The bindings of each dispatch of the padding pass.
    pad: Arc<[PadBindings]>,
    count: Option<wgpu::BindGroup>,
    finish: wgpu::BindGroup,
}

/// The bind group of one dispatch of the padding pass.
struct PadBindings {
    /// The indices of the slabs that the dispatch reads.
    source_slabs: Vec<usize>,
    bind_group: wgpu::BindGroup,
}

impl GeneralKernel {
    pub fn new(runner: &BandRunner, GridTextures { grid, layout, .. }: &GridTextures) -> Result<Self, GpuError> {
        let gpu = &runner.queue.gpu;
        let pipelines = runner.context.general_pipelines(&grid.rule)?;
        let has_counts = pipelines.count.is_some();
        // The extra texel is there because the counting pass reads a little past the rule's range.
        let padded_texels = layout.texels() + 2 * padding_texels(&grid.rule) + 1;
        // For counting, the padded copy holds only the live cells, which take one plane.
        let padded_planes = if has_counts { 1 } else { layout.planes };
        let row_bytes = u64::from(padded_texels * padded_planes) * TEXEL_BYTES;
        let max_rows = ((MAX_PADDED_BYTES / row_bytes) as u32).clamp(1, grid.size.height());
        let padded_bytes = u64::from(max_rows + 2 * grid.rule.range()) * row_bytes;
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
            max_rows,
            bindings: HashMap::new(),
        })
    }

    /// Records the next rows of a pass, and returns how far the pass has then got. On this path `PassProgress::tiles`
    /// counts rows. Returns `None` if the rows do not fit in the submission within `budget`.
    pub fn record(
        &mut self,
        step: GeneralStep<'_>,
        progress: PassProgress,
        budget: Duration,
    ) -> Result<Option<PassProgress>, GpuError> {
        let queue = &self.runner.queue;
        let rows = step.textures.layout.slabs[progress.slab].rows.clone();
        let first = rows.start + progress.tiles;
        let remaining = rows.len() as u32 - progress.tiles;
        let wanted = remaining.min(self.max_rows);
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
                let wanted = self.max_rows.min(rows.len() as u32);
                let end = rows.start + fitting.min(wanted.into()) as u32;
                self.record_rows(step, index, rows.start..end)?;
                rows.start = end;
            }
        }
        Ok(())
    }

    /// Returns the work of stepping this many rows, in units of one cell update of Life.
    fn work(&self, step: GeneralStep<'_>, rows: u32) -> u64 {
        u64::from(rows) * u64::from(step.textures.layout.texels() * TEXEL_CELLS) * self.pipelines.cost
    }

    /// Records the passes that step one band: padding, counting if the rule needs that, and finishing.
    fn record_rows(&mut self, step: GeneralStep<'_>, slab: usize, rows: Range<u32>) -> Result<(), GpuError> {
        let bindings = self.bindings_for(step, slab);
        let queue = &self.runner.queue;
        let texels = step.textures.layout.texels();
        let height = rows.len() as u32;
        let padded_height = height + 2 * step.textures.grid.rule.range();
        let mut uniform = PartUniform::new(step.textures, step.generation, slab, rows, self.padded_texels);

        let mut offset = 0;
        for (index, PadBindings { source_slabs, bind_group }) in bindings.pad.iter().enumerate() {
            if index > 0 && queue.is_full() {
                queue.flush()?;
            }
            uniform.set_sources(step.textures, source_slabs);
            uniform.adds_to_padded = (index > 0).into();
            offset = queue.uniform_offset(&uniform);
            let workgroups = Workgroups::Direct([
                self.padded_texels.div_ceil(WORKGROUP_SIDE),
                padded_height.div_ceil(WORKGROUP_SIDE),
            ]);
            queue.dispatch(&self.pipelines.pad, bind_group, &[offset], workgroups);
        }
        // The other passes share the last uniform, since they ignore its source slabs.
        if let (Some((count, shape)), Some(count_bindings)) = (&self.pipelines.count, &bindings.count) {
            queue.dispatch(count, count_bindings, &[offset], Workgroups::Direct(shape.workgroups(texels, height)));
        }
        let workgroups = Workgroups::Direct([texels.div_ceil(WORKGROUP_SIDE), height.div_ceil(WORKGROUP_SIDE)]);
        queue.dispatch(&self.pipelines.finish, &bindings.finish, &[offset], workgroups);
        queue.add_work(&self.pacer, self.work(step, height));
        Ok(())
    }

    fn bindings_for(&mut self, step: GeneralStep<'_>, slab: usize) -> GeneralBindings {
        let key = [step.from.0[slab].clone(), step.to.0[slab].clone()];
        if let Some(bindings) = self.bindings.get(&key) {
            return bindings.clone();
        }
        let bindings = self.create_bindings(step, slab);
        self.bindings.insert(key, bindings.clone());
        bindings
    }

    fn create_bindings(&self, step: GeneralStep<'_>, slab: usize) -> GeneralBindings {
        let queue = &self.runner.queue;
        let bind = |pipeline: &wgpu::ComputePipeline, own: &[(u32, Resource<'_>)]| {
            let shared = [(UNIFORM, queue.dynamic_uniform::<PartUniform>()), (PADDED, Buffer(&self.padded))];
            queue.gpu.bind(&pipeline.get_bind_group_layout(0), &[&shared, own].concat())
        };
        let bind_pad = |sources: &[usize]| {
            // Every binding needs a texture, so if there are too few source slabs, their textures are repeated.
            let textures = sources.iter().cycle().map(|&source| Texture(&step.from.0[source]));
            let resources: Vec<_> = SOURCES.into_iter().zip(textures).collect();
            PadBindings { source_slabs: sources.to_vec(), bind_group: bind(&self.pipelines.pad, &resources) }
        };
        let table = (TABLE, Buffer(&self.pipelines.table));
        let lives = (LIVES, Buffer(&self.lives));
        let source = (SOURCES[0], Texture(&step.from.0[slab]));
        let destination = (DESTINATION, Texture(&step.to.0[slab]));
        GeneralBindings {
            pad: slabs_within_range(step.textures, slab).chunks(SOURCE_SLABS).map(bind_pad).collect(),
            count: self.pipelines.count.as_ref().map(|(count, _)| bind(count, &[table, lives])),
            finish: bind(&self.pipelines.finish, &[source, destination, table, lives]),
        }
    }
}

/// Returns the indices of the slabs whose cells can affect those of `slab` in one generation, including `slab` itself.
fn slabs_within_range(GridTextures { grid, layout, .. }: &GridTextures, slab: usize) -> Vec<usize> {
    let all = 0..layout.slabs.len();
    // Across a twisted or shifted seam, a cell's neighbour may lie in any row.
    if matches!(grid.edges, Edges::Joined(_)) {
        return all.collect();
    }
    let range = i64::from(grid.rule.range());
    let top = i64::from(layout.slabs[slab].rows.start) - range;
    let bottom = i64::from(layout.slabs[slab].rows.end) + range;
    let height = i64::from(grid.size.height());
    // A grid that wraps acts as if there were copies of it above and below.
    let copy_offsets: &[i64] = if grid.wraps() { &[-height, 0, height] } else { &[0] };
    let is_within_range = |&other: &usize| {
        let rows = &layout.slabs[other].rows;
        copy_offsets.iter().any(|offset| i64::from(rows.start) + offset < bottom && top < i64::from(rows.end) + offset)
    };
    all.filter(is_within_range).collect()
}
