//! Catches a driver that computes wrongly. Each step kernel runs a small soup beside the CPU engine
//! before it is trusted with a world.

use std::sync::Arc;

use super::layout::{Layout, TEXEL_CELLS};
use super::source::Tiles;
use super::{GpuContext, GpuEngine, Shape};
use crate::engine::cpu::{Cpu, CpuEngine};
use crate::engine::skipping::SPAN;
use crate::engine::{Engine, EngineError, Grid, SLICE, Skipping};
use crate::gpu::GpuError;
use crate::life::{Density, Size, Soup};

/// Proves the kernel that `engine` has for these tiles, unless that has been done. After a mismatch
/// the device is used no more.
pub fn prove(engine: &GpuEngine, shape: Shape, tiles: Tiles) -> Result<(), EngineError> {
    let context = &engine.context;
    if !context.is_first_use((shape, engine.grid.rule.clone(), tiles)) {
        return Ok(());
    }
    // A little more than one tile each way, and a little more than one pass.
    let size = Size::of(shape.tile_texels() * TEXEL_CELLS + 37, shape.tile_rows() + 5);
    let (generations, skipping) = match tiles {
        Tiles::All => (shape.halo + 1, Skipping::Never),
        Tiles::Awake => (2 * SPAN, Skipping::Always),
    };
    let grid = Grid { size, ..engine.grid.clone() };
    let digest_on = |engine: &mut dyn Engine| {
        engine.fill(Soup::new(1, Density::HALF))?;
        while engine.generation() < generations.into() {
            engine.advance(generations.into(), SLICE)?;
        }
        engine.digest(size.area())
    };
    let wanted = digest_on(&mut CpuEngine::new(Arc::new(Cpu::new(Some(1))?), grid.clone())?)?;
    let mut trial = trial_engine(context, grid, engine.layout.shape)?;
    trial.set_skipping(skipping);
    if digest_on(&mut trial)? != wanted {
        context.gpu.condemn(GpuError::WrongCells(context.gpu.adapter.label()));
    }
    Ok(context.gpu.check()?)
}

fn trial_engine(context: &Arc<GpuContext>, grid: Grid, shape: Shape) -> Result<GpuEngine, EngineError> {
    GpuEngine::with_layout(context.clone(), Layout::new(&grid, shape, context.longest_side), grid)
}
