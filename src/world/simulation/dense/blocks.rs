//! Chooses the blocks of a summary, and gets them from an engine at any scale.

use super::grid::PlacedGrid;
use crate::engine::EngineError;
use crate::gpu::Pending;
use crate::life::summary::{BlockSummary, FULL_SHARE, LodRegion, MAX_LEVEL};
use crate::life::{Area, Rect};

/// The blocks that cover `cells`, or `None` if those lie off the grid.
pub fn region_covering(grid: &PlacedGrid, cells: Rect, level: u32, with_activity: bool) -> Option<LodRegion> {
    let extent = grid.extent();
    let topology = grid.topology();
    let area = if topology.wraps() {
        // The grid's last block may be a narrow one, so a span across the seam needs one more.
        let axis = |start: i64, length: u64, side: u64| {
            if length + (2 << level) < side { (start as u32, (length + (1 << level)) as u32) } else { (0, side as u32) }
        };
        let start = topology.wrap(cells.corner()) - extent.corner();
        let (x, width) = axis(start.x, cells.width(), extent.width());
        let (y, height) = axis(start.y, cells.height(), extent.height());
        Area { x, y, width, height }
    } else {
        cells.on_grid(extent)?
    };
    let [x, y] = [area.x, area.y].map(|cell| cell.unbounded_shr(level));
    let all = LodRegion::blocks_in(grid.size(), level);
    let width = ((area.right() - 1).unbounded_shr(level) + 1 - x).min(all.width());
    let height = ((area.bottom() - 1).unbounded_shr(level) + 1 - y).min(all.height());
    Some(LodRegion { level, blocks: Area { x, y, width, height }, with_activity })
}

/// An engine's blocks go up to `MAX_LEVEL`. Larger ones are averaged from those, on the host.
pub fn request_blocks(grid: &mut PlacedGrid, region: LodRegion) -> Result<Pending<Vec<BlockSummary>>, EngineError> {
    if region.level <= MAX_LEVEL {
        return grid.engine.request_summary(region);
    }
    let [small, large] = [MAX_LEVEL, region.level].map(|level| LodRegion::blocks_in(grid.size(), level));
    let parts = grid.engine.request_summary(LodRegion { level: MAX_LEVEL, blocks: small.area(), ..region })?;
    Ok(parts.map(move |parts| {
        let levels = region.level - MAX_LEVEL;
        let mut sums = vec![[0u64; 2]; large.cells() as usize];
        for (index, part) in (0u32..).zip(parts) {
            let [column, row] = [index % small.width(), index / small.width()].map(|part| part.unbounded_shr(levels));
            let [occupied, active] = &mut sums[(row * large.width() + column) as usize];
            *occupied += u64::from(part.occupied);
            *active += u64::from(part.active);
        }
        let block = |column: u32, row: u32| {
            let sum = sums[(row % large.height() * large.width() + column % large.width()) as usize];
            let [occupied, active] = sum.map(|sum| u128::from(sum).div_ceil(1 << (2 * levels)) as u16);
            BlockSummary { occupied, active }
        };
        let blocks = region.blocks;
        blocks.rows().flat_map(|row| (blocks.x..blocks.right()).map(move |column| block(column, row))).collect()
    }))
}

/// The exact number of active cells on the grid.
pub fn request_active_cells(grid: &mut PlacedGrid) -> Result<Pending<u64>, EngineError> {
    /// The largest blocks whose shares are exact counts.
    const LEVEL: u32 = FULL_SHARE.ilog2() / 2;
    const BLOCKS_AT_ONCE: u32 = 1 << 18;
    let count = |blocks: Vec<BlockSummary>| {
        blocks.iter().map(|block| u64::from(block.active)).sum::<u64>() / u64::from(FULL_SHARE >> (2 * LEVEL))
    };
    let all = LodRegion::blocks_in(grid.size(), LEVEL).area();
    let mut counts = Vec::new();
    for blocks in all.bands(BLOCKS_AT_ONCE.div_ceil(all.width)) {
        counts.push(grid.engine.request_summary(LodRegion { level: LEVEL, blocks, with_activity: true })?.map(count));
    }
    Ok(Pending::all(counts).map(|counts| counts.into_iter().sum()))
}
