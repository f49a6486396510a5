//! Takes a loaded batch through the generations of a pass.
//!
//! A generation overwrites the one before, a little earlier in the lanes. All generations move
//! through the tile together, each a row behind the last, so that their work stays in the cache.

use std::ops::Range;

use fearless_simd::Simd;

use super::kernel::{self, LANE_PITCH, LANES, LAYER_BYTES, LaneSegment, SegmentWork};
use super::phase::PhaseKernel;
use super::program;
use super::tile::{TILE_START, TileShape};
use crate::life::Area;

/// The number of bytes that one generation steps before the next takes its turn. More would spill out of the cache.
const TURN_BYTES: usize = 4096;

/// A row or a column that lies just beyond a dead border in some tiles of a batch.
struct BorderLine {
    /// The number of the row or column within a tile, counted from the start of the halo.
    index: usize,
    /// A bit for each slot in whose tile this line is just beyond the border.
    slots: u8,
}

/// Returns the border lines along one axis, on which the grid has `grid_side` cells and a tile has `tile_side`.
/// `tile_starts` gives each tile's first coordinate on that axis, in the order of the slots.
fn border_lines(tile_starts: impl Iterator<Item = u32>, grid_side: u32, tile_side: u32, halo: u32) -> Vec<BorderLine> {
    let mut lines: Vec<BorderLine> = Vec::new();
    for (slot, tile_start) in tile_starts.enumerate() {
        for beyond_border in [-1, i64::from(grid_side)] {
            let index = beyond_border - i64::from(tile_start) + i64::from(halo);
            if !(0..i64::from(tile_side + 2 * halo)).contains(&index) {
                continue;
            }
            let index = index as usize;
            match lines.iter_mut().find(|line| line.index == index) {
                Some(line) => line.slots |= 1 << slot,
                None => lines.push(BorderLine { index, slots: 1 << slot }),
            }
        }
    }
    lines
}

/// The cells just beyond a dead border. They are cleared in each generation, so cells further out have no effect.
#[derive(Default)]
pub struct DeadBorder {
    rows: Vec<BorderLine>,
    columns: Vec<BorderLine>,
}

impl DeadBorder {
    pub fn new(grid: Area, shape: TileShape, tiles: &[Area]) -> Self {
        Self {
            rows: border_lines(tiles.iter().map(|tile| tile.y), grid.height, shape.height, shape.depth),
            columns: border_lines(tiles.iter().map(|tile| tile.x), grid.width, shape.width(), shape.side_halo()),
        }
    }

    /// Clears the border's cells within the bytes `range` of the tiles. Those bytes are at `place` in the lanes.
    #[inline(always)]
    fn clear(&self, live: &mut [u8], stride: usize, range: Range<usize>, place: usize) {
        for &BorderLine { index: row, slots } in &self.rows {
            let start = (row * stride).max(range.start);
            let end = (row * stride + stride).min(range.end);
            for lane in 0..if start < end { LANES } else { 0 } {
                for byte in &mut live[lane * LANE_PITCH + place + start - range.start..][..end - start] {
                    *byte &= !slots;
                }
            }
        }
        for &BorderLine { index: column, slots } in &self.columns {
            let first = (column / 8 + stride - range.start % stride) % stride;
            let bytes = &mut live[column % 8 * LANE_PITCH + place..][..range.len()];
            bytes.iter_mut().skip(first).step_by(stride).for_each(|byte| *byte &= !slots);
        }
    }
}

/// Everything that is needed to step one loaded batch. `phases` is empty for Life.
pub struct BatchPass<'a> {
    pub phases: &'a [PhaseKernel],
    pub shape: TileShape,
    pub planes: usize,
    pub border: DeadBorder,
    pub first_generation: u64,
}

impl BatchPass<'_> {
    /// Steps the batch `shape.depth` generations, and returns the offset in each lane at which the stepped tile begins,
    /// below its top halo. It calls `before_segment` before each segment.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], before_segment: &mut dyn FnMut()) -> usize {
        let TileShape { stride, height, depth } = self.shape;
        let depth = depth as usize;
        let total = self.shape.bytes();
        let vector = kernel::vector_bytes(simd);
        let unit = self.phases.first().map_or(1, PhaseKernel::unit) * vector;
        // Each generation is written `drift` bytes before the previous one, and works `lag` bytes behind it.
        let drift = (stride + unit).next_multiple_of(vector);
        let lag = drift.next_multiple_of(unit);

        for turn in (0..total + depth * lag).step_by(TURN_BYTES) {
            // Step 0 transposes the loaded cells and finds the live ones. Each later step is a generation.
            for step in 0..=depth {
                // Each generation is exact for one row less at the top and at the bottom.
                let start = turn.saturating_sub(step * lag).max(step * stride / unit * unit);
                let end =
                    (turn + TURN_BYTES).saturating_sub(step * lag).min((total - step * stride).next_multiple_of(unit));
                if start >= end {
                    continue;
                }
                before_segment();
                let place = TILE_START + start - step * drift;
                let segment = LaneSegment { from: place + drift, to: place, length: end - start, stride };
                if step == 0 {
                    self.transpose(layers, place..place + segment.length);
                }
                let live = program::live_layer(self.planes) * LAYER_BYTES;
                if !self.phases.is_empty() {
                    let phase = (self.first_generation as usize % 2 + step + 1) % self.phases.len();
                    let work = if step == 0 { SegmentWork::FindLive } else { SegmentWork::Step };
                    self.phases[phase].run(simd, layers, segment, work);
                } else if step > 0 {
                    kernel::step_life(simd, &mut layers[..LAYER_BYTES], segment);
                }
                self.border.clear(&mut layers[live..], stride, start..end, place);
            }
        }
        let result = TILE_START + depth * stride - depth * drift;
        self.transpose(layers, result..result + height as usize * stride);
        result
    }

    #[inline(always)]
    fn transpose(&self, layers: &mut [u8], range: Range<usize>) {
        for layer in layers.chunks_exact_mut(LAYER_BYTES).take(self.planes) {
            kernel::transpose(layer, range.clone());
        }
    }
}
