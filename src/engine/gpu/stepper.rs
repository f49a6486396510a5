//! Turns generations into submissions. A submission holds many passes over a small grid, or a part
//! of one pass over a large grid, and the next is encoded while it runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::context::GpuContext;
use super::kernel::{MOST_DISPATCHES, Program, StepUniform, Submission};
use super::layout::Layout;
use super::source::Tiles;
use super::storage::Textures;
use crate::engine::skipping::Skipper;
use crate::gpu::{Gpu, GpuError, Pacer};
use crate::life::Rule;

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
    kernel: Arc<Program>,
    pub spare: Textures,
    uniforms: wgpu::Buffer,
    /// For each slab: the bindings for this pass, and those for the next.
    bindings: Vec<[wgpu::BindGroup; 2]>,
    progress: Option<Progress>,
    in_flight: Option<InFlight>,
    pacer: Pacer,
}

impl Stepper {
    pub fn new(context: &GpuContext, layout: &Layout, rule: &Rule, cells: &Textures) -> Result<Self, GpuError> {
        let gpu = context.gpu.clone();
        let (kernel, spare) = (context.kernel(layout.shape, rule, Tiles::All)?, Textures::new(&gpu, layout)?);
        let uniforms = Submission::uniform_buffer(&gpu)?;
        let both_ways = |(a, b)| [[a, b], [b, a]].map(|textures| kernel.bind(&gpu, &textures, &uniforms, &[]));
        let bindings = cells.0.iter().zip(&spare.0).map(both_ways).collect();
        let stepper =
            Self { gpu, kernel, spare, uniforms, bindings, progress: None, in_flight: None, pacer: context.pacer() };

        // Drivers finish compiling, and wgpu clears a texture, only on first use. Neither is stepping.
        for (index, slab) in layout.slabs.iter().enumerate() {
            let mut submission = Submission::new(&stepper.gpu);
            stepper.dispatch(&mut submission, index, StepUniform::new(layout, slab, 0, 0), [1, 1]);
            stepper.gpu.wait(submission.submit(&stepper.gpu, &stepper.uniforms)?)?;
        }
        Ok(stepper)
    }

    /// Forgets a half-done pass, whose source has changed.
    pub fn restart(&mut self) {
        self.progress = None;
    }

    /// Submits about `budget` of the work from `generation` to `goal`, and returns the generation
    /// that `cells` will then hold. It stops early where the skipper wants to take over.
    pub fn advance(
        &mut self,
        (layout, cells): (&Layout, &mut Textures),
        mut generation: u64,
        goal: u64,
        budget: Duration,
        skipper: &mut Skipper,
    ) -> Result<u64, GpuError> {
        let allowance = self.pacer.allowance(budget).max(1);
        let mut submission = Submission::new(&self.gpu);
        while generation < goal && submission.work < allowance && submission.uniform_count() < MOST_DISPATCHES {
            let most = (goal - generation).min(layout.shape.halo.into()) as u32;
            let progress = self.progress.filter(|progress| progress.generations <= most).unwrap_or_else(|| {
                submission.refresh_ghosts(layout, cells);
                Progress { generations: most, slab: 0, tiles: 0 }
            });
            let Some(progress) = self.continue_pass(&mut submission, layout, generation, progress, allowance) else {
                break;
            };
            self.progress = Some(progress).filter(|progress| progress.slab < layout.slabs.len());
            if self.progress.is_none() {
                self.swap(cells);
                generation += u64::from(progress.generations);
                skipper.note_dense(progress.generations.into());
                if skipper.wants_to_skip(goal - generation) {
                    break;
                }
            }
        }
        if submission.work > 0 {
            let (work, index) = (submission.work, submission.submit(&self.gpu, &self.uniforms)?);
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

    fn dispatch(&self, submission: &mut Submission, slab: usize, uniform: StepUniform, [across, down]: [u32; 2]) {
        let offset = submission.add_uniform(uniform);
        submission.using(&self.kernel, &self.bindings[slab][0], offset).dispatch_workgroups(across, down, 1);
    }

    /// Makes the spare textures the present ones.
    pub fn swap(&mut self, cells: &mut Textures) {
        std::mem::swap(cells, &mut self.spare);
        self.bindings.iter_mut().for_each(|pair| pair.reverse());
    }

    pub fn is_mid_pass(&self) -> bool {
        self.progress.is_some()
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
