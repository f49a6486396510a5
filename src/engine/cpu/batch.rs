//! Steps eight tiles at once, for many generations, with no shifts.
//!
//! With a row's cells side by side in a word, a third of the work is shifting neighbours into place.
//! So a batch copies eight tiles into eight lanes and transposes each column of eight bytes:
//!
//! ```text
//! loaded:      lane = tile     bit = x % 8    byte = y * stride + x / 8
//! transposed:  lane = x % 8    bit = tile     byte = y * stride + x / 8
//! ```
//!
//! Every neighbour is then the same bit at a fixed distance in memory. A row's ends touch the rows before
//! and after it, which spoils only the halo. A *layer* is the eight lanes of one bit plane, a *slot* is a
//! tile's index in its batch, and a *place* is a byte offset.

use fearless_simd::{Level, dispatch};

use super::changes::{self, ChangedBoxes};
use super::kernel::{LANE_PITCH, LANES, LAYER_BYTES};
use super::pass::{BatchPass, DeadBorder};
use super::phase::PhaseKernel;
use super::prefetch;
use super::program;
use super::tile::{SPARSE_STRIDE, TILE_START, TileShape};
use crate::life::{Area, BitGrid};

pub const TILES_PER_BATCH: usize = LANES;

const CACHE_LINE_BYTES: usize = 64;

/// The grid that a pass reads.
pub struct PassInput<'a> {
    pub cells: &'a BitGrid,
    pub wraps: bool,
    pub generation: u64,
}

/// One thread's working memory, in which it steps a batch of up to eight tiles.
pub struct TileBatch {
    level: Level,
    /// The layers: one for each plane, and the extra ones that `program` needs. There is one spare cache line, so that
    /// they can be aligned.
    words: Vec<u64>,
    planes: usize,
    shape: TileShape,
    /// The offset in each lane at which the stepped tile begins, below its top halo.
    result_offset: usize,
}

impl TileBatch {
    pub fn new(level: Level, planes: u32) -> Self {
        let planes = planes as usize;
        // The last two layers hold the live cells and the program's registers.
        let layers = program::live_layer(planes) + 2;
        Self {
            level,
            words: vec![0; (layers * LAYER_BYTES + CACHE_LINE_BYTES) / 8],
            planes,
            shape: TileShape::default(),
            result_offset: 0,
        }
    }

    /// Returns the layers, aligned to a cache line.
    fn layers(&mut self) -> &mut [u8] {
        let skipped = self.words.as_ptr().align_offset(CACHE_LINE_BYTES);
        let length = self.words.len() - CACHE_LINE_BYTES / 8;
        bytemuck::cast_slice_mut(&mut self.words[skipped..][..length])
    }

    /// Loads the tiles and steps them `shape.depth` generations. Meanwhile it prefetches the sparse tiles in `ahead`.
    pub fn step(
        &mut self,
        input: &PassInput<'_>,
        phases: &[PhaseKernel],
        shape: TileShape,
        tiles: &[Area],
        ahead: &[Area],
    ) {
        let level = self.level;
        let planes = self.planes;
        let layers = self.layers();
        for (slot, &tile) in tiles.iter().enumerate() {
            for (plane, layer) in layers.chunks_exact_mut(LAYER_BYTES).take(planes).enumerate() {
                load(input, plane as u32, shape, tile, &mut layer[slot * LANE_PITCH + TILE_START..][..shape.bytes()]);
            }
        }
        let border =
            if input.wraps { DeadBorder::default() } else { DeadBorder::new(input.cells.size().area(), shape, tiles) };
        let pass = BatchPass { phases, shape, planes, border, first_generation: input.generation };
        // Prefetching one tile at a time overlaps the memory traffic with the stepping.
        let mut ahead = ahead.iter();
        let mut prefetch = || {
            if let Some(&tile) = ahead.next() {
                prefetch::tile(level, input.cells, shape, tile);
            }
        };
        self.result_offset = dispatch!(level, simd => pass.run(simd, layers, &mut prefetch));
        self.shape = shape;
    }

    /// Returns the offset in the layers of a stepped tile's top-left cell, not counting its halo.
    fn corner(&self, slot: usize) -> usize {
        slot * LANE_PITCH + self.result_offset + self.shape.side_halo() as usize / 8
    }

    /// Returns where a stepped sparse tile differs from the grid that it was loaded from.
    pub fn changes(&mut self, slot: usize, tile: Area, before: &BitGrid) -> ChangedBoxes {
        let level = self.level;
        let corner = self.corner(slot);
        let lanes = &self.layers()[corner..];
        dispatch!(level, simd => changes::find(simd, lanes, tile, before))
    }

    /// Copies `part` of the stepped tile in `slot` into the grid.
    ///
    /// `part` starts at row `top` of the tile. `rows` holds the grid's words from the first row of `part` on, with
    /// `row_words` words for each row, and the cells are written from byte `left` of each row.
    pub fn store(&mut self, slot: usize, top: u32, part: Area, rows: &mut [u64], row_words: usize, left: usize) {
        let shape = self.shape;
        let planes = self.planes;
        let first = self.corner(slot) + top as usize * shape.stride;
        let length = part.width.div_ceil(8) as usize;
        let last_byte_mask = BitGrid::low_bits((part.width - 1) % 8 + 1) as u8;
        let layers = self.layers();
        let rows: &mut [u8] = bytemuck::cast_slice_mut(rows);
        let row_bytes = 8 * row_words;
        for plane in 0..planes {
            let target = &mut rows[plane * row_bytes / planes + left..];
            let lane = &layers[plane * LAYER_BYTES + first..];
            copy_rows(lane, shape.stride, target, row_bytes, part.height as usize, length);
            if last_byte_mask != 0xff {
                for y in 0..part.height as usize {
                    target[y * row_bytes + length - 1] &= last_byte_mask;
                }
            }
        }
    }
}

/// Copies a tile and its halo into a lane. Beyond a dead border it leaves whatever was there.
fn load(input: &PassInput<'_>, plane: u32, shape: TileShape, tile: Area, lane: &mut [u8]) {
    let cells = input.cells;
    let size = input.cells.size();
    let plane_bytes = 8 * cells.stride();
    let row_bytes = plane_bytes * cells.planes() as usize;
    for rows in axis_runs(tile.y, tile.height, shape.depth, size.height(), input.wraps) {
        let first = rows.from as usize * row_bytes + plane as usize * plane_bytes;
        let bytes = &bytemuck::cast_slice(cells.words())[first..];
        let lane = &mut lane[rows.to as usize * shape.stride..];
        for AxisRun { from, to, length } in axis_runs(tile.x, tile.width, shape.side_halo(), size.width(), input.wraps)
        {
            // Cells are copied as whole bytes if both ends are aligned to a byte. The rest are copied as bits.
            let whole = if (from | to).is_multiple_of(8) { length / 8 * 8 } else { 0 };
            if whole > 0 {
                let bytes = &bytes[from as usize / 8..];
                let lane = &mut lane[to as usize / 8..];
                copy_rows(bytes, row_bytes, lane, shape.stride, rows.length as usize, whole as usize / 8);
            }
            if whole < length {
                for (y, target) in (rows.from..rows.from + rows.length).zip(lane.chunks_exact_mut(shape.stride)) {
                    let target = bytemuck::cast_slice_mut(target);
                    BitGrid::copy_bits(cells.row(y, plane), from + whole, target, to + whole, length - whole);
                }
            }
        }
    }
}

/// Copies `length` bytes from each of `count` rows.
///
/// Most of a sparse tile's time goes in waiting for memory. The fewer instructions each row takes, the more
/// rows the processor fetches at once.
fn copy_rows(
    source: &[u8],
    source_stride: usize,
    target: &mut [u8],
    target_stride: usize,
    count: usize,
    length: usize,
) {
    const HALF: usize = SPARSE_STRIDE / 2;
    let (sources, last_source) = source.split_at((count - 1) * source_stride);
    let (targets, last_target) = target.split_at_mut((count - 1) * target_stride);
    assert!(length <= source_stride && length <= target_stride, "one check serves all rows");
    let rows = sources.chunks_exact(source_stride).zip(targets.chunks_exact_mut(target_stride));
    // A short row is copied as two overlapping halves of constant length, which needs no call to `memcpy`.
    if (HALF..=SPARSE_STRIDE).contains(&length) {
        for (source, target) in rows {
            target[..HALF].copy_from_slice(&source[..HALF]);
            target[length - HALF..length].copy_from_slice(&source[length - HALF..length]);
        }
    } else {
        for (source, target) in rows {
            target[..length].copy_from_slice(&source[..length]);
        }
    }
    last_target[..length].copy_from_slice(&last_source[..length]);
}

/// Consecutive rows or columns, which start at `from` in the grid and at `to` in a tile.
pub struct AxisRun {
    pub from: u32,
    to: u32,
    pub length: u32,
}

/// Splits one axis of a tile and its halo into runs, at the grid's edges.
///
/// The tile has `count` cells from `first` on, and the grid has `side` cells. Runs beyond an edge are left out unless
/// the grid `wraps`.
pub fn axis_runs(first: u32, count: u32, halo: u32, side: u32, wraps: bool) -> impl Iterator<Item = AxisRun> {
    let start = i64::from(first) - i64::from(halo);
    let side = i64::from(side);
    let total = count + 2 * halo;
    let run_at = move |to: u32| {
        if to >= total {
            return None;
        }
        // Few runs start off the grid, and dividing is slow.
        let place = start + i64::from(to);
        let from = if (0..side).contains(&place) { place } else { place.rem_euclid(side) };
        Some(AxisRun { from: from as u32, to, length: (side - from).min((total - to).into()) as u32 })
    };
    let all = std::iter::successors(run_at(0), move |run| run_at(run.to + run.length));
    all.filter(move |run| wraps || i64::from(run.from) == start + i64::from(run.to))
}
