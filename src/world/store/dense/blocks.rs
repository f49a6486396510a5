//! Chooses the blocks of a summary, and gets them from an engine at any scale.

use std::ops::Range;

use super::grid::PlacedGrid;
use crate::engine::EngineError;
use crate::gpu::Pending;
use crate::life::summary::FULL_FRACTION;
use crate::life::summary::{BlockSummary, LodRegion, MAX_BLOCK_LEVEL};
use crate::life::{Area, Rect};

/// Returns the blocks that cover `cells`, or `None` if those lie off the grid.
pub fn region_covering(grid: &PlacedGrid, cells: Rect, level: u32) -> Option<LodRegion> {
    let extent = grid.extent();
    let topology = grid.topology();
    let area = if topology.wraps() {
        let start = topology.wrap(cells.corner()) - extent.corner();
        let across = span_on_torus(start.x, cells.width(), extent.width(), level);
        let down = span_on_torus(start.y, cells.height(), extent.height(), level);
        Area { x: across.start, y: down.start, width: across.len() as u32, height: down.len() as u32 }
    } else {
        cells.on_grid(extent)?
    };
    let x = area.x.unbounded_shr(level);
    let y = area.y.unbounded_shr(level);
    let all = LodRegion::blocks_in(grid.size(), level);
    let width = ((area.right() - 1).unbounded_shr(level) + 1 - x).min(all.width());
    let height = ((area.bottom() - 1).unbounded_shr(level) + 1 - y).min(all.height());
    Some(LodRegion { level, blocks: Area { x, y, width, height }, with_activity: false })
}

/// Returns the cells to cover along one axis of a torus. The range may run past `side`, and then wraps.
fn span_on_torus(start: i64, length: u64, side: u64, level: u32) -> Range<u32> {
    // The grid's last block may be a narrow one, so a span across the seam needs one block more.
    let block_side = 1 << level;
    if length + 2 * block_side < side {
        start as u32..start as u32 + (length + block_side) as u32
    } else {
        0..side as u32
    }
}

/// Reads a region's blocks back. An engine makes blocks only up to `MAX_BLOCK_LEVEL`, so larger ones are averaged from those
/// on the host.
pub fn request_blocks(grid: &mut PlacedGrid, region: LodRegion) -> Result<Pending<Vec<BlockSummary>>, EngineError> {
    if region.level <= MAX_BLOCK_LEVEL {
        return grid.engine.request_summary(region);
    }
    let small = LodRegion::blocks_in(grid.size(), MAX_BLOCK_LEVEL);
    let large = LodRegion::blocks_in(grid.size(), region.level);
    let parts = grid.engine.request_summary(LodRegion { level: MAX_BLOCK_LEVEL, blocks: small.area(), ..region })?;
    Ok(parts.map(move |parts| {
        let levels = region.level - MAX_BLOCK_LEVEL;
        let mut sums = vec![BlockSum::default(); large.cells() as usize];
        for (index, part) in (0u32..).zip(parts) {
            let column = (index % small.width()).unbounded_shr(levels);
            let row = (index / small.width()).unbounded_shr(levels);
            let sum = &mut sums[(row * large.width() + column) as usize];
            sum.occupied += u128::from(part.occupied);
            sum.active += u128::from(part.active);
        }
        let parts_per_block = 1 << (2 * levels);
        let mut blocks = Vec::new();
        for row in region.blocks.rows() {
            for column in region.blocks.x..region.blocks.right() {
                let sum = sums[(row % large.height() * large.width() + column % large.width()) as usize];
                blocks.push(BlockSummary {
                    occupied: sum.occupied.div_ceil(parts_per_block) as u16,
                    active: sum.active.div_ceil(parts_per_block) as u16,
                });
            }
        }
        blocks
    }))
}

/// The fractions of several blocks, added up.
#[derive(Clone, Copy, Default)]
struct BlockSum {
    occupied: u128,
    active: u128,
}

/// Counts the active cells on the grid exactly.
pub fn request_active_cells(grid: &mut PlacedGrid) -> Result<Pending<u64>, EngineError> {
    /// The level of the largest blocks whose fractions are still exact counts.
    const LEVEL: u32 = FULL_FRACTION.ilog2() / 2;
    const BLOCKS_PER_REQUEST: u32 = 1 << 18;

    let count = |blocks: Vec<BlockSummary>| {
        blocks.iter().map(|block| u64::from(block.active)).sum::<u64>() / u64::from(FULL_FRACTION >> (2 * LEVEL))
    };
    let all = LodRegion::blocks_in(grid.size(), LEVEL).area();
    let mut counts = Vec::new();
    for blocks in all.bands(BLOCKS_PER_REQUEST.div_ceil(all.width)) {
        counts.push(grid.engine.request_summary(LodRegion { level: LEVEL, blocks, with_activity: true })?.map(count));
    }
    Ok(Pending::all(counts).map(|counts| counts.into_iter().sum()))
}
