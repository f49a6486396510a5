//! Catches a driver that computes wrongly. Each step kernel runs a small soup beside the CPU engine
//! before it is trusted with a world.

use std::sync::Arc;

use super::source::KernelKind;
use super::texel::TEXEL_CELLS;
use super::{GpuContext, KernelConfig};
use crate::engine::cpu::{Cpu, CpuEngine};
use crate::engine::skipping::SKIP_SPAN;
use crate::engine::{ADVANCE_BUDGET, EngineError, Grid, GridEngine, Skipping};
use crate::gpu::GpuError;
use crate::life::{BitGrid, Density, Size, Soup};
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
    let key = (grid.rule.clone(), (!grid.needs_general_path()).then_some((config, kind)));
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

fn matches_cpu<E: GridEngine>(
    grid: &Grid,
    config: KernelConfig,
    kind: KernelKind,
    create_untested: impl FnOnce(Grid) -> Result<E, GpuError>,
) -> Result<bool, EngineError> {
    let is_general = grid.needs_general_path();
    // A little more than one tile each way, and a little more than one pass.
    let size = Size::of(config.tile_texels() * TEXEL_CELLS + 37, config.tile_rows() + 5);
    let size = if is_general { Size::square(TEXEL_CELLS + 6) } else { size };
    let (generations, skipping) = match kind {
        _ if is_general => (2, Skipping::Never),
        KernelKind::Dense => (config.halo + 1, Skipping::Never),
        KernelKind::Sparse => (2 * SKIP_SPAN, Skipping::Always),
    };
    let grid = Grid { size, ..grid.clone() };
    // Under a table, a soup of state 1 alone may do nothing.
    let mixed_states = grid.rule.table().map(|_| {
        let mut cells = BitGrid::new(size, grid.rule.planes());
        for (x, y) in size.area().rows().flat_map(|y| (0..size.width()).map(move |x| (x, y))) {
            cells.set_state(x, y, ((x * x + 7 * x * y + y * y * y) / 11 % u32::from(grid.rule.states())) as u8);
        }
        cells
    });
    let digest_on = |engine: &mut dyn GridEngine| {
        engine.fill(Soup::new(1, Density::HALF))?;
        if let Some(states) = &mixed_states {
            engine.write(size.area(), states)?;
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
