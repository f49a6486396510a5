//! Catches a driver that computes wrongly. Each step kernel runs a small soup beside the CPU engine
//! before it is trusted with a world.

use std::sync::Arc;

use super::layout::SlabLayout;
use super::source::KernelKind;
use super::storage::GridTextures;
use super::texel::TEXEL_CELLS;
use super::{GpuContext, KernelConfig};
use crate::engine::cpu::{Cpu, CpuEngine};
use crate::engine::skipping::SKIP_SPAN;
use crate::engine::{ADVANCE_BUDGET, Engine, EngineError, Grid, Skipping};
use crate::gpu::GpuError;
use crate::life::{Density, Size, Soup};

/// Tests a kernel under the rule and edges of `textures`, unless it has passed before. `create_untested` makes
/// the GPU engine to test. A mismatch is fatal to the device.
pub fn self_test<E: Engine>(
    context: &GpuContext,
    textures: &GridTextures,
    config: KernelConfig,
    kind: KernelKind,
    create_untested: impl FnOnce(SlabLayout, Grid) -> Result<E, GpuError>,
) -> Result<(), EngineError> {
    let key = (config, textures.grid.rule.clone(), kind);
    if context.is_tested(&key) {
        return Ok(());
    }
    // A little more than one tile each way, and a little more than one pass.
    let size = Size::of(config.tile_texels() * TEXEL_CELLS + 37, config.tile_rows() + 5);
    let (generations, skipping) = match kind {
        KernelKind::Dense => (config.halo + 1, Skipping::Never),
        KernelKind::Sparse => (2 * SKIP_SPAN, Skipping::Always),
    };
    let grid = Grid { size, ..textures.grid.clone() };
    let digest_on = |engine: &mut dyn Engine| {
        engine.fill(Soup::new(1, Density::HALF))?;
        while engine.generation() < generations.into() {
            engine.advance(generations.into(), ADVANCE_BUDGET)?;
        }
        engine.digest(size.area())
    };
    let wanted = digest_on(&mut CpuEngine::new(Arc::new(Cpu::new(Some(1))?), grid.clone())?)?;
    let layout = SlabLayout::new(&grid, textures.layout.config, context.max_texture_side);
    let mut trial = create_untested(layout, grid)?;
    trial.set_skipping(skipping);
    if digest_on(&mut trial)? != wanted {
        context.gpu.set_fatal_error(GpuError::WrongCells(context.gpu.adapter.label()));
    }
    context.gpu.check()?;
    context.mark_tested(key);
    Ok(())
}
