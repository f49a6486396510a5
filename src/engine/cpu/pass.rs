//! Takes a loaded batch through the generations of a pass.
//!
//! A generation overwrites the one before, a little earlier in the lanes. All generations move
//! through the tile together, each a row behind the last, so that their work stays in the cache.

use std::ops::Range;

use fearless_simd::Simd;

use super::kernel::{self, LANE_PITCH, LANES, LAYER_BYTES, LaneSegment};
use super::phase::PhaseKernel;
use super::program;
use super::tile::{TILE_START, TileShape};
use crate::life::Area;

/// The bytes that one generation steps before the next takes its turn. More would spill out of the cache.
const TURN_BYTES: usize = 4096;

/// The cells just beyond a dead border. Clearing them in each generation keeps cells further out from mattering.
#[derive(Default)]
pub struct DeadBorder {
    /// Each is a row or column within a tile, and the mask of the slots in which it lies on the border.
    rows: Vec<(usize, u8)>,
    columns: Vec<(usize, u8)>,
}

impl DeadBorder {
    pub fn new(grid: Area, shape: TileShape, tiles: &[Area]) -> Self {
        let along = |first: fn(&Area) -> u32, side: u32, halo: u32, extent: u32| {
            let mut border: Vec<(usize, u8)> = Vec::new();
            for (slot, tile) in tiles.iter().enumerate() {
                let places = [-1, i64::from(side)].map(|line| line - i64::from(first(tile)) + i64::from(halo));
                for place in places.into_iter().filter(|place| (0..i64::from(extent + 2 * halo)).contains(place)) {
                    match border.iter_mut().find(|line| line.0 == place as usize) {
                        Some(line) => line.1 |= 1 << slot,
                        None => border.push((place as usize, 1 << slot)),
                    }
                }
            }
            border
        };
        Self {
            rows: along(|tile| tile.y, grid.height, shape.depth, shape.height),
            columns: along(|tile| tile.x, grid.width, shape.side_halo(), shape.width()),
        }
    }

    /// Clears the border's cells within the bytes `range` of the tiles. Those bytes are at `place` in the lanes.
    #[inline(always)]
    fn clear(&self, live: &mut [u8], stride: usize, range: Range<usize>, place: usize) {
        for &(row, tiles) in &self.rows {
            let start = (row * stride).max(range.start);
            let end = (row * stride + stride).min(range.end);
            for lane in 0..if start < end { LANES } else { 0 } {
                for byte in &mut live[lane * LANE_PITCH + place + start - range.start..][..end - start] {
                    *byte &= !tiles;
                }
            }
        }
        for &(column, tiles) in &self.columns {
            let first = (column / 8 + stride - range.start % stride) % stride;
            let bytes = &mut live[column % 8 * LANE_PITCH + place..][..range.len()];
            bytes.iter_mut().skip(first).step_by(stride).for_each(|byte| *byte &= !tiles);
        }
    }
}

pub struct BatchPass<'a> {
    pub phases: &'a [PhaseKernel],
    pub shape: TileShape,
    pub planes: usize,
    pub border: DeadBorder,
    pub first_generation: u64,
}

impl BatchPass<'_> {
    /// Returns where in each lane the first stored row begins. It calls `before_segment` before each segment.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, layers: &mut [u8], before_segment: &mut dyn FnMut()) -> usize {
        let TileShape { stride, height, depth } = self.shape;
        let depth = depth as usize;
        let total = self.shape.bytes();
        let vector = kernel::vector_bytes(simd);
        let unit = self.phases.first().map_or(1, PhaseKernel::unit) * vector;
        let drift = (stride + unit).next_multiple_of(vector);
        let lag = drift.next_multiple_of(unit);

        for turn in (0..total + depth * lag).step_by(TURN_BYTES) {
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
                    self.phases[phase].run(simd, layers, segment, step == 0);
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
