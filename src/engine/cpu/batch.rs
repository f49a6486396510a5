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
//! Every neighbour is then the same bit at a fixed distance in memory. A row's ends touch the rows
//! before and after it, which spoils only the halo.

use fearless_simd::{Level, dispatch};

use super::kernel::{LANES, LAYER, PITCH};
use super::pass::{Pass, Walls};
use super::program::{self, Program};
use crate::life::{Area, BitGrid};

pub const TILES_PER_BATCH: usize = LANES;

/// The most that a tile holds, with its halo.
pub const TILE_BYTES: usize = PITCH - START - 1024;

/// Room in each lane for the generations to drift back into.
pub const START: usize = 17 * 1024;

/// The stride of most tiles that may sleep. Rows this short are copied without a call.
const NARROW: usize = 32;

/// The grid that a pass reads.
pub struct Source<'a> {
    pub cells: &'a BitGrid,
    pub wraps: bool,
    pub generation: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TileShape {
    /// The bytes in a row with its halos, in whole vectors.
    pub stride: usize,
    /// The rows that are stored.
    pub height: u32,
    /// The generations stepped, and so the depth of the halo.
    pub depth: u32,
}

impl TileShape {
    /// The columns that are stored.
    pub fn width(self) -> u32 {
        8 * self.stride as u32 - 2 * self.side_halo()
    }

    pub fn side_halo(self) -> u32 {
        self.depth.next_multiple_of(8)
    }

    pub fn bytes(self) -> usize {
        self.stride * (self.height + 2 * self.depth) as usize
    }
}

/// One thread's working memory.
pub struct Batch {
    level: Level,
    /// Layers of eight lanes: one for each plane, and those that `program` adds.
    words: Vec<u64>,
    planes: usize,
    shape: TileShape,
    /// Where in each lane the first stored row begins.
    result: usize,
}

impl Batch {
    pub fn new(level: Level, planes: u32) -> Self {
        let planes = planes as usize;
        let layers = program::live_layer(planes) + 2;
        Self { level, words: vec![0; (layers * LAYER + 64) / 8], planes, shape: TileShape::default(), result: 0 }
    }

    /// The layers, from the start of a cache line.
    fn layers(&mut self) -> &mut [u8] {
        let (skipped, length) = (self.words.as_ptr().align_offset(64), self.words.len() - 8);
        bytemuck::cast_slice_mut(&mut self.words[skipped..][..length])
    }

    /// Loads the tiles and steps them `shape.depth` generations.
    pub fn step(&mut self, source: &Source<'_>, programs: &[Program], shape: TileShape, tiles: &[Area]) {
        let (level, planes) = (self.level, self.planes);
        let layers = self.layers();
        for (slot, &tile) in tiles.iter().enumerate() {
            for (plane, layer) in layers.chunks_exact_mut(LAYER).take(planes).enumerate() {
                load(source, plane as u32, shape, tile, &mut layer[slot * PITCH + START..][..shape.bytes()]);
            }
        }
        let walls = if source.wraps { Walls::default() } else { Walls::new(source.cells.size().area(), shape, tiles) };
        let pass = Pass { programs, shape, planes, walls, first_generation: source.generation };
        self.result = dispatch!(level, simd => pass.run(simd, layers));
        self.shape = shape;
    }

    /// The box round the cells of a stepped tile that differ from those it was loaded from. The tile
    /// is at most 512 cells wide.
    pub fn changes(&mut self, slot: usize, tile: Area, before: &BitGrid) -> Option<Area> {
        let (shape, first) = (self.shape, slot * PITCH + self.result + self.shape.side_halo() as usize / 8);
        let layers = self.layers();
        let (mut columns, mut top, mut bottom) = ([0u64; 8], u32::MAX, 0);
        let mut masks = [0u64; 8];
        (0..).step_by(64).zip(&mut masks).for_each(|(x, mask)| *mask = BitGrid::low_bits(tile.width.saturating_sub(x)));
        let (all_before, words): (&[u8], _) = (bytemuck::cast_slice(before.words()), tile.width.div_ceil(64) as usize);
        let (row_bytes, planes) = (8 * before.stride(), before.planes() as usize);
        for plane in 0..planes {
            for y in 0..tile.height {
                let now = &layers[plane * LAYER + first + y as usize * shape.stride..][..8 * words];
                let old = &all_before[((tile.y + y) as usize * planes + plane) * row_bytes + tile.x as usize / 8..];
                let mut any = 0;
                for (index, now) in now.as_chunks::<8>().0.iter().enumerate().take(8) {
                    // Only at the very end of the grid are there fewer than eight bytes left.
                    let old = old[8 * index..].first_chunk().map_or_else(
                        || BitGrid::bits_at(before.row(tile.y + y, plane as u32), tile.x + 64 * index as u32),
                        |bytes| u64::from_le_bytes(*bytes),
                    );
                    let changed = (u64::from_le_bytes(*now) ^ old) & masks[index];
                    columns[index] |= changed;
                    any |= changed;
                }
                (top, bottom) = if any == 0 { (top, bottom) } else { (top.min(y), bottom.max(y + 1)) };
            }
        }
        let (first, last) = (columns.iter().position(|&word| word != 0)?, columns.iter().rposition(|&word| word != 0)?);
        let (left, right) = (
            64 * first as u32 + columns[first].trailing_zeros(),
            64 * last as u32 + 64 - columns[last].leading_zeros(),
        );
        Some(Area { x: tile.x + left, y: tile.y + top, width: right - left, height: bottom - top })
    }

    /// Copies a stepped tile into `rows`, which begin with its first, from byte `left` of each.
    pub fn store(&mut self, slot: usize, tile: Area, rows: &mut [u64], row_words: usize, left: usize) {
        let (shape, planes) = (self.shape, self.planes);
        let first = slot * PITCH + self.result + shape.side_halo() as usize / 8;
        let length = tile.width.div_ceil(8) as usize;
        let last_cells = BitGrid::low_bits((tile.width - 1) % 8 + 1) as u8;
        let layers = self.layers();
        for (y, row) in rows.chunks_exact_mut(row_words).take(tile.height as usize).enumerate() {
            for (plane, words) in row.chunks_exact_mut(row_words / planes).enumerate() {
                let bytes = &mut bytemuck::cast_slice_mut::<u64, u8>(words)[left..][..length];
                bytes.copy_from_slice(&layers[plane * LAYER + first + y * shape.stride..][..length]);
                if last_cells != 0xff {
                    bytes[length - 1] &= last_cells;
                }
            }
        }
    }
}

/// Copies a tile and its halo into a lane. Beyond a dead border it leaves whatever was there.
fn load(source: &Source<'_>, plane: u32, shape: TileShape, tile: Area, lane: &mut [u8]) {
    let size = source.cells.size();
    let is_narrow_and_inside = shape.stride == NARROW
        && tile.x >= shape.side_halo()
        && tile.x + shape.width() + shape.side_halo() <= size.width();
    let columns: Vec<Run> = if is_narrow_and_inside {
        Vec::new()
    } else {
        runs(tile.x, tile.width, shape.side_halo(), size.width(), source.wraps).collect()
    };
    for rows in runs(tile.y, tile.height, shape.depth, size.height(), source.wraps) {
        let targets = lane[rows.to as usize * shape.stride..].chunks_exact_mut(shape.stride);
        for (y, target) in (rows.from..rows.from + rows.length).zip(targets) {
            let row = source.cells.row(y, plane);
            if is_narrow_and_inside {
                target[..NARROW]
                    .copy_from_slice(&bytemuck::cast_slice(row)[(tile.x - shape.side_halo()) as usize / 8..][..NARROW]);
            }
            for &Run { from, to, length } in &columns {
                let whole = if (from | to).is_multiple_of(8) { length / 8 * 8 } else { 0 };
                let bytes = &bytemuck::cast_slice(row)[from as usize / 8..][..whole as usize / 8];
                target[to as usize / 8..][..bytes.len()].copy_from_slice(bytes);
                if whole < length {
                    BitGrid::copy_bits(row, from + whole, bytemuck::cast_slice_mut(target), to + whole, length - whole);
                }
            }
        }
    }
}

/// Places of the grid that lie one after another in a tile.
pub struct Run {
    pub from: u32,
    to: u32,
    pub length: u32,
}

/// Where a tile's places along one axis come from, halos included.
pub fn runs(first: u32, count: u32, halo: u32, side: u32, wraps: bool) -> impl Iterator<Item = Run> {
    let (start, side, total) = (i64::from(first) - i64::from(halo), i64::from(side), count + 2 * halo);
    let run_at = move |to: u32| {
        let from = (start + i64::from(to)).rem_euclid(side);
        (to < total).then(|| Run { from: from as u32, to, length: (side - from).min((total - to).into()) as u32 })
    };
    let all = std::iter::successors(run_at(0), move |run| run_at(run.to + run.length));
    all.filter(move |run| wraps || i64::from(run.from) == start + i64::from(run.to))
}
