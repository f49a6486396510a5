//! Skipping passes. The alarms and the list of awake tiles stay on the GPU and drive indirect
//! dispatches; only their lengths come back, to choose between these passes and dense ones.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::GpuEngine;
use super::kernel::{MOST_DISPATCHES, Program, SkipFields, StepUniform, Submission};
use super::layout::{Layout, Slab};
use super::shape::Shape;
use super::source::Tiles;
use super::stepper::Stepper;
use crate::engine::skipping::{SPAN, Skipping};
use crate::gpu::{GpuError, Pacer};

/// A longer indirect dispatch silently does nothing.
const LONGEST_DISPATCH: u32 = 65_535;

/// An indirect dispatch of no workgroups.
const NO_TILES: [u32; 3] = [0, 1, 1];

/// How far a pass has got.
#[derive(Clone, Copy)]
struct Progress {
    slab: usize,
    /// The slab's tiles that are done.
    tiles: u32,
    wakes_all: bool,
}

/// Some tiles of a pass, in a submission.
struct Chunk {
    tiles: u32,
    /// Set on a pass's last chunk, to whether that pass stepped every tile regardless.
    ends_pass: Option<bool>,
}

pub struct Sleeper {
    shape: Shape,
    kernel: Arc<Program>,
    uniforms: wgpu::Buffer,
    /// For each tile, the number of the last pass that it was woken for.
    alarms: wgpu::Buffer,
    awake: wgpu::Buffer,
    dispatches: wgpu::Buffer,
    pass_number: u32,
    progress: Option<Progress>,
    /// The tiles of this pass that were stepped, and those that were looked at.
    counts: [u64; 2],
    /// Whether the last pass let tiles sleep.
    is_proven: bool,
    pacer: Pacer,
}

impl Sleeper {
    /// Whether a grid is large enough to gain, and small enough for its alarms to be bound.
    pub fn suits(engine: &GpuEngine) -> bool {
        // A real GPU steps a smaller grid whole in the time that it takes to gather a list.
        const SMALLEST_FOR_HARDWARE: u64 = 1 << 26;
        let gpu = &engine.context.gpu;
        let is_large = gpu.adapter.is_software()
            || engine.skipper.skipping == Skipping::Always
            || engine.grid.size.cells() >= SMALLEST_FOR_HARDWARE;
        is_large && Self::alarm_bytes(engine) <= gpu.limits.max_storage_buffer_binding_size
    }

    fn alarm_bytes(engine: &GpuEngine) -> u64 {
        let shape = Shape::for_skipping(&engine.context.gpu.adapter, &engine.grid.rule);
        4 * u64::from(engine.layout.texels().div_ceil(shape.tile_texels()))
            * u64::from(engine.grid.size.height().div_ceil(shape.tile_rows()))
    }

    pub fn new(engine: &GpuEngine) -> Result<Self, GpuError> {
        use wgpu::BufferUsages as Usage;
        let (gpu, rule) = (&engine.context.gpu, &engine.grid.rule);
        let shape = Shape::for_skipping(&gpu.adapter, rule);
        let dispatch_bytes = (MOST_DISPATCHES * size_of_val(&NO_TILES)) as u64;
        engine.context.gather()?;
        Ok(Self {
            shape,
            kernel: engine.context.kernel(shape, rule, Tiles::Awake)?,
            uniforms: Submission::uniform_buffer(gpu)?,
            alarms: gpu.buffer("alarms", Self::alarm_bytes(engine), Usage::STORAGE)?,
            awake: gpu.buffer("awake", 4 * u64::from(LONGEST_DISPATCH), Usage::STORAGE)?,
            dispatches: gpu.buffer(
                "dispatches",
                dispatch_bytes,
                Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC | Usage::COPY_DST,
            )?,
            pass_number: 1,
            progress: None,
            counts: [0; 2],
            is_proven: false,
            pacer: engine.context.pacer(),
        })
    }

    pub fn is_mid_pass(&self) -> bool {
        self.progress.is_some()
    }

    /// Forgets a half-done pass.
    pub fn restart(&mut self) {
        (self.progress, self.counts) = (None, [0; 2]);
    }

    fn across(&self, layout: &Layout) -> u32 {
        layout.texels().div_ceil(self.shape.tile_texels())
    }

    /// The numbers of the tiles that touch a slab.
    fn tiles_of(&self, layout: &Layout, slab: &Slab) -> Range<u32> {
        let (across, rows) = (self.across(layout), self.shape.tile_rows());
        slab.rows.start / rows * across..slab.rows.end.div_ceil(rows) * across
    }

    /// Runs one submission towards `goal`, which is at least a pass away. It is sized to take
    /// `budget` even if every tile is awake.
    pub fn advance(
        &mut self,
        engine: &mut GpuEngine,
        stepper: &mut Stepper,
        goal: u64,
        budget: Duration,
    ) -> Result<(), GpuError> {
        let GpuEngine { context, layout, cells, grid, generation, skipper, .. } = engine;
        let (gpu, tile_work) = (&context.gpu, self.shape.tile_work(SPAN));
        let gather = context.gather()?;
        let gather_bindings = gather.bind(gpu, &[], &self.uniforms, &[&self.alarms, &self.awake, &self.dispatches]);
        let mut affordable = (self.pacer.allowance(budget) / tile_work).max(1);
        let (mut submission, mut chunks) = (Submission::new(gpu), Vec::new());
        let wakes_all = !skipper.knows_sleepers();
        // Until a pass has shown that skipping pays, no more are planned behind it.
        let mut passes = if self.is_proven && !wakes_all { 64 } else { 1 };

        while affordable > 0 && passes > 0 && chunks.len() < MOST_DISPATCHES && goal - *generation >= SPAN.into() {
            let progress = self.progress.take().unwrap_or_else(|| {
                submission.refresh_ghosts(layout, cells);
                Progress { slab: 0, tiles: 0, wakes_all }
            });
            let slab = &layout.slabs[progress.slab];
            let all = self.tiles_of(layout, slab);
            let tiles = u64::from((all.len() as u32 - progress.tiles).min(LONGEST_DISPATCH)).min(affordable) as u32;
            let mut uniform = StepUniform::new(layout, slab, *generation, SPAN);
            uniform.skip = SkipFields {
                tiles_across: self.across(layout),
                full_height: grid.size.height(),
                top: slab.rows.start,
                first_tile: all.start + progress.tiles,
                tiles,
                dispatch: chunks.len() as u32,
                pass_number: self.pass_number,
                wakes_all: progress.wakes_all.into(),
                padding: 0,
            };
            let offset = submission.add_uniform(uniform);
            submission.using(gather, &gather_bindings, offset).dispatch_workgroups(tiles.div_ceil(64), 1, 1);
            let textures = [&cells.0[progress.slab], &stepper.spare.0[progress.slab]];
            let bindings = self.kernel.bind(gpu, &textures, &self.uniforms, &[&self.alarms, &self.awake]);
            let arguments = (chunks.len() * size_of_val(&NO_TILES)) as u64;
            submission.using(&self.kernel, &bindings, offset).dispatch_workgroups_indirect(&self.dispatches, arguments);
            affordable -= u64::from(tiles);

            self.progress = match progress.tiles + tiles {
                tiles if tiles < all.len() as u32 => Some(Progress { tiles, ..progress }),
                _ => (progress.slab + 1 < layout.slabs.len()).then_some(Progress {
                    slab: progress.slab + 1,
                    tiles: 0,
                    ..progress
                }),
            };
            chunks.push(Chunk { tiles, ends_pass: self.progress.is_none().then_some(progress.wakes_all) });
            if self.progress.is_none() {
                stepper.swap(cells);
                *generation += u64::from(SPAN);
                (self.pass_number, passes) = (self.pass_number.wrapping_add(1), passes - 1);
            }
        }

        gpu.queue.write_buffer(&self.dispatches, 0, bytemuck::cast_slice(&vec![NO_TILES; chunks.len()]));
        let started = Instant::now();
        submission.submit(gpu, &self.uniforms)?;
        let dispatched: Vec<[u32; 3]> = gpu.read(&self.dispatches)?;
        let stepped: u64 = dispatched[..chunks.len()].iter().map(|dispatch| u64::from(dispatch[0])).sum();
        let planned: u64 = chunks.iter().map(|chunk| u64::from(chunk.tiles)).sum();
        self.pacer.record_alone(stepped * tile_work, started.elapsed(), affordable == 0 && stepped > planned / 2);

        let mut is_all_asleep = false;
        for (chunk, dispatch) in chunks.iter().zip(dispatched) {
            self.counts = [self.counts[0] + u64::from(dispatch[0]), self.counts[1] + u64::from(chunk.tiles)];
            let Some(woke_all) = chunk.ends_pass else { continue };
            let [stepped, seen] = std::mem::take(&mut self.counts);
            skipper.note_pass(stepped as f64 / seen as f64, grid.size.cells());
            if !woke_all {
                skipper.note_awake(stepped as f64 / seen as f64);
            }
            (self.is_proven, is_all_asleep) = (!woke_all, stepped == 0);
        }
        if is_all_asleep {
            self.restart();
            *generation += skipper.sleep_through(goal - *generation, grid.size.cells());
        }
        Ok(())
    }
}
