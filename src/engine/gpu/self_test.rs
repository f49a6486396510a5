//! Catches a driver that computes wrongly. Each step kernel runs a small soup beside the CPU engine
//! before it is trusted with a world.

use std::sync::Arc;

use super::layout::{Layout, TEXEL_CELLS};
use super::source::Tiles;
use super::storage::Board;
use super::{GpuContext, GpuEngine, Shape};
use crate::engine::cpu::{Cpu, CpuEngine};
use crate::engine::skipping::SPAN;
use crate::engine::{Engine, EngineError, Grid, SLICE, Skipping};
use crate::gpu::GpuError;
use crate::life::{Density, Size, Soup};

/// Tests the kernel that `board` needs for these tiles, unless it has passed before. After a mismatch
/// the device is used no more.
pub fn self_test(context: &Arc<GpuContext>, board: &Board, shape: Shape, tiles: Tiles) -> Result<(), EngineError> {
    let variant = (shape, board.grid.rule.clone(), tiles);
    if context.is_tested(&variant) {
        return Ok(());
    }
    // A little more than one tile each way, and a little more than one pass.
    let size = Size::of(shape.tile_texels() * TEXEL_CELLS + 37, shape.tile_rows() + 5);
    let (generations, skipping) = match tiles {
        Tiles::All => (shape.halo + 1, Skipping::Never),
        Tiles::Awake => (2 * SPAN, Skipping::Always),
    };
    let grid = Grid { size, ..board.grid.clone() };
    let digest_on = |engine: &mut dyn Engine| {
        engine.fill(Soup::new(1, Density::HALF))?;
        while engine.generation() < generations.into() {
            engine.advance(generations.into(), SLICE)?;
        }
        engine.digest(size.area())
    };
    let wanted = digest_on(&mut CpuEngine::new(Arc::new(Cpu::new(Some(1))?), grid.clone())?)?;
    let layout = Layout::new(&grid, board.layout.shape, context.longest_side);
    let mut trial = GpuEngine::untested(context.clone(), layout, grid)?;
    trial.set_skipping(skipping);
    if digest_on(&mut trial)? != wanted {
        context.gpu.set_fatal_error(GpuError::WrongCells(context.gpu.adapter.label()));
    }
    context.gpu.check()?;
    context.mark_tested(variant);
    Ok(())
}
