//! Catches a driver that computes wrongly. Each step kernel runs a small soup beside the CPU engine
//! before it is trusted with a world.

use std::sync::Arc;

use super::context::KernelKey;
use super::source::KernelKind;
use super::texel::TEXEL_CELLS;
use super::{GpuContext, KernelConfig};
use crate::engine::cpu::{Cpu, CpuEngine};
use crate::engine::skipping::SKIP_SPAN;
use crate::engine::{ADVANCE_BUDGET, EngineError, Grid, GridEngine, Skipping};
use crate::gpu::GpuError;
use crate::life::{BitGrid, Density, Rule, Size, Soup};
use crate::support::threads::Threads;

/// Tests a kernel under the rule and edges of `grid`, unless that has been done before. `create_untested` makes
/// the GPU engine to test. If the kernel fails, the device can still be used with another.
pub fn self_test<E: GridEngine>(
    context: &GpuContext,
    grid: &Grid,
    config: KernelConfig,
    kind: KernelKind,
    create_untested: impl FnOnce(Grid) -> Result<E, GpuError>,
) -> Result<(), EngineError> {
    let rule = grid.rule.clone();
    let key =
        if grid.needs_general_path() { KernelKey::General { rule } } else { KernelKey::Fast { rule, config, kind } };
    if let Some(verdict) = context.verdict(&key) {
        return Ok(verdict?);
    }
    let verdict = match matches_cpu(grid, config, kind, create_untested) {
        Ok(true) => Ok(()),
        Ok(false) => Err(GpuError::WrongCells(context.gpu.adapter.label())),
        Err(EngineError::Gpu(error)) if error.is_bad_shader() => Err(error),
        // Any other error, such as a lack of memory, says nothing about the kernel.
        Err(error) => return Err(error),
    };
    context.set_verdict(key, verdict.clone());
    Ok(verdict?)
}

/// The grid and the length of a self-test's run.
struct TestRun {
    size: Size,
    generations: u32,
    skipping: Skipping,
}

impl TestRun {
    /// Returns a run that covers a little more than one tile each way, and more than one pass.
    fn for_kernel(grid: &Grid, config: KernelConfig, kind: KernelKind) -> Self {
        if grid.needs_general_path() {
            // The general path works on single texels, and steps one generation in a pass.
            return Self { size: Size::square(TEXEL_CELLS + 6), generations: 2, skipping: Skipping::Never };
        }
        let size = Size::of(config.tile_texels() * TEXEL_CELLS + 37, config.tile_rows() + 5);
        match kind {
            KernelKind::Dense => Self { size, generations: config.halo + 1, skipping: Skipping::Never },
            KernelKind::Sparse => Self { size, generations: 2 * SKIP_SPAN, skipping: Skipping::Always },
        }
    }
}

/// Returns cells in which an arbitrary formula mixes all the states of `rule`.
fn mixed_states(size: Size, rule: &Rule) -> BitGrid {
    let mut cells = BitGrid::new(size, rule.planes());
    for y in size.area().rows() {
        for x in 0..size.width() {
            let scrambled = (x * x + 7 * x * y + y * y * y) / 11;
            cells.set_state(x, y, (scrambled % u32::from(rule.states())) as u8);
        }
    }
    cells
}

/// Returns whether the kernel steps a small soup to the same digest as the CPU engine does.
fn matches_cpu<E: GridEngine>(
    grid: &Grid,
    config: KernelConfig,
    kind: KernelKind,
    create_untested: impl FnOnce(Grid) -> Result<E, GpuError>,
) -> Result<bool, EngineError> {
    let TestRun { size, generations, skipping } = TestRun::for_kernel(grid, config, kind);
    let grid = Grid { size, ..grid.clone() };
    // Under a rule table, a soup of state 1 alone may do nothing, so it is overwritten with a mix of all states.
    let mixed_cells = if grid.rule.table().is_some() { Some(mixed_states(size, &grid.rule)) } else { None };
    let digest_on = |engine: &mut dyn GridEngine| {
        engine.fill(Soup::new(1, Density::HALF))?;
        if let Some(cells) = &mixed_cells {
            engine.write(size.area(), cells)?;
        }
        while engine.generation() < generations.into() {
            engine.advance(generations.into(), ADVANCE_BUDGET)?;
        }
        engine.digest(size.area())
    };
    let wanted = digest_on(&mut CpuEngine::new(Arc::new(Cpu::new(Threads::SINGLE)), grid.clone())?)?;
    let mut trial = create_untested(grid)?;
    trial.set_skipping(skipping);
    Ok(digest_on(&mut trial)? == wanted)
}
