//! Turns generations into submissions. A submission holds many passes over a small grid, or a part
//! of one pass over a large grid, and the next is encoded while it runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::context::GpuContext;
use super::kernel::{Kernel, StepUniform};
use super::layout::Layout;
use super::storage::Textures;
use crate::gpu::{Gpu, GpuError, Pacer};
use crate::life::Rule;

/// More would make a submission slow to encode, and take memory for little gain.
const MOST_DISPATCHES: usize = 512;

/// WebGPU's coarsest alignment for a dynamic offset.
const UNIFORM_SPACING: usize = 256;

/// How far a pass has got.
#[derive(Clone, Copy)]
struct Progress {
    generations: u32,
    slab: usize,
    /// The slab's tiles that are done, in reading order.
    tiles: u32,
}

struct InFlight {
    index: wgpu::SubmissionIndex,
    work: u64,
    /// When the GPU was free to start it.
    started: Instant,
}

/// All that stepping needs beside the cells themselves.
pub struct Stepper {
    gpu: Arc<Gpu>,
    pub kernel: Arc<Kernel>,
    pub spare: Textures,
    uniforms: wgpu::Buffer,
    /// For each slab: the bindings for this pass, and those for the next.
    bindings: Vec<[wgpu::BindGroup; 2]>,
    progress: Option<Progress>,
    in_flight: Option<InFlight>,
    pacer: Pacer,
}

/// A submission as it is put together.
struct Submission {
    encoder: wgpu::CommandEncoder,
    compute: Option<wgpu::ComputePass<'static>>,
    uniforms: Vec<u8>,
    work: u64,
}

impl Stepper {
    pub fn new(context: &GpuContext, layout: &Layout, rule: &Rule, cells: &Textures) -> Result<Self, GpuError> {
        let gpu = context.gpu.clone();
        let (kernel, spare) = (context.kernel(layout.shape, rule)?, Textures::new(&gpu, layout)?);
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniforms = gpu.buffer("steps", (MOST_DISPATCHES * UNIFORM_SPACING) as u64, usage)?;
        let both_ways = |(a, b)| [[a, b], [b, a]].map(|textures| kernel.bind(&gpu, textures, &uniforms));
        let bindings = cells.0.iter().zip(&spare.0).map(both_ways).collect();
        let stepper =
            Self { gpu, kernel, spare, uniforms, bindings, progress: None, in_flight: None, pacer: context.pacer() };

        // Drivers finish compiling, and wgpu clears a texture, only on first use. Neither is stepping.
        for (index, slab) in layout.slabs.iter().enumerate() {
            let mut submission = stepper.begin();
            stepper.dispatch(&mut submission, index, StepUniform::new(layout, slab, 0, 0), [1, 1]);
            stepper.gpu.wait(stepper.submit(submission)?)?;
        }
        Ok(stepper)
    }

    /// Forgets a half-done pass, whose source has changed.
    pub fn restart(&mut self) {
        self.progress = None;
    }

    /// Submits about `budget` of the work from `generation` to `goal`, and returns the generation
    /// that `cells` will then hold.
    pub fn advance(
        &mut self,
        (layout, cells): (&Layout, &mut Textures),
        mut generation: u64,
        goal: u64,
        budget: Duration,
    ) -> Result<u64, GpuError> {
        let allowance = self.pacer.allowance(budget).max(1);
        let mut submission = self.begin();
        while generation < goal
            && submission.work < allowance
            && submission.uniforms.len() < MOST_DISPATCHES * UNIFORM_SPACING
        {
            let most = (goal - generation).min(layout.shape.halo.into()) as u32;
            let progress = self.progress.filter(|progress| progress.generations <= most).unwrap_or_else(|| {
                if layout.slabs.len() > 1 {
                    submission.compute = None;
                    cells.refresh_ghosts(layout, &mut submission.encoder);
                }
                Progress { generations: most, slab: 0, tiles: 0 }
            });
            let Some(progress) = self.continue_pass(&mut submission, layout, generation, progress, allowance) else {
                break;
            };
            self.progress = Some(progress).filter(|progress| progress.slab < layout.slabs.len());
            if self.progress.is_none() {
                std::mem::swap(cells, &mut self.spare);
                self.bindings.iter_mut().for_each(|pair| pair.reverse());
                generation += u64::from(progress.generations);
            }
        }
        if submission.work > 0 {
            let (work, index) = (submission.work, self.submit(submission)?);
            self.wait()?;
            self.in_flight = Some(InFlight { index, work, started: Instant::now() });
        }
        if generation >= goal {
            self.wait()?;
        }
        Ok(generation)
    }

    /// Dispatches the next rectangle of tiles, unless that is better left to the next submission.
    fn continue_pass(
        &self,
        submission: &mut Submission,
        layout: &Layout,
        generation: u64,
        progress: Progress,
        allowance: u64,
    ) -> Option<Progress> {
        let (shape, slab) = (layout.shape, &layout.slabs[progress.slab]);
        let across = layout.texels().div_ceil(shape.tile_texels());
        let total = across * (slab.rows.len() as u32).div_ceil(shape.tile_rows());
        let tile_work = shape.tile_work(progress.generations);
        let left = total - progress.tiles;
        let affordable = ((allowance - submission.work) / tile_work).clamp(1, left.into()) as u32;
        // A slab cut in two leaves the chip idle twice, so only one that is too long alone is cut.
        if affordable < left && submission.work > 0 && u64::from(total) * tile_work <= allowance {
            return None;
        }
        let (column, row) = (progress.tiles % across, progress.tiles / across);
        let count = if column > 0 || affordable < across {
            [affordable.min(across - column), 1]
        } else {
            [across, affordable / across]
        };

        let mut uniform = StepUniform::new(layout, slab, generation, progress.generations);
        uniform.origin = [column * shape.tile_texels(), uniform.origin[1] + row * shape.tile_rows()];
        self.dispatch(submission, progress.slab, uniform, count);
        submission.work += u64::from(count[0] * count[1]) * tile_work;
        Some(match progress.tiles + count[0] * count[1] {
            tiles if tiles < total => Progress { tiles, ..progress },
            _ => Progress { slab: progress.slab + 1, tiles: 0, ..progress },
        })
    }

    fn begin(&self) -> Submission {
        Submission { encoder: self.gpu.encoder("step"), compute: None, uniforms: Vec::new(), work: 0 }
    }

    fn dispatch(&self, submission: &mut Submission, slab: usize, uniform: StepUniform, [across, down]: [u32; 2]) {
        let offset = submission.uniforms.len();
        submission.uniforms.extend(bytemuck::bytes_of(&uniform));
        submission.uniforms.resize(offset + UNIFORM_SPACING, 0);
        let compute = submission.compute.get_or_insert_with(|| {
            let mut compute = submission.encoder.begin_compute_pass(&Default::default()).forget_lifetime();
            compute.set_pipeline(&self.kernel.pipeline);
            compute
        });
        compute.set_bind_group(0, &self.bindings[slab][0], &[offset as u32]);
        compute.dispatch_workgroups(across, down, 1);
    }

    fn submit(&self, submission: Submission) -> Result<wgpu::SubmissionIndex, GpuError> {
        drop(submission.compute);
        self.gpu.queue.write_buffer(&self.uniforms, 0, &submission.uniforms);
        self.gpu.submit(submission.encoder)
    }

    /// Waits for the submission in flight, and learns from its time.
    pub fn wait(&mut self) -> Result<(), GpuError> {
        let Some(InFlight { index, work, started }) = self.in_flight.take() else { return Ok(()) };
        let asked = Instant::now();
        self.gpu.wait(index)?;
        // If there was little to wait for, it may have ended long ago.
        let is_exact = asked.elapsed() > started.elapsed() / 8;
        self.pacer.record(work, started.elapsed(), is_exact);
        Ok(())
    }
}
