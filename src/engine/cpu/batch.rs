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

use super::changes::{self, Changes};
use super::kernel::{LANES, LAYER, PITCH};
use super::pass::{Pass, Walls};
use super::phase::Phase;
use super::prefetch;
use super::program;
use crate::life::{Area, BitGrid};

pub const TILES_PER_BATCH: usize = LANES;

/// The most that a tile holds, with its halo.
pub const TILE_BYTES: usize = PITCH - START - 1024;

/// Room in each lane for the generations to drift back into.
pub const START: usize = 17 * 1024;

/// The stride of the tiles that may sleep. Rows this short are copied without a call.
pub const NARROW: usize = 32;

/// The grid that a pass reads.
pub struct Source<'a> {
    pub cells: &'a BitGrid,
    pub wraps: bool,
    pub generation: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TileShape {
    /// The bytes in a row with its halos. Steps are fastest if they are whole vectors.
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

    /// Loads the tiles and steps them `shape.depth` generations. The narrow tiles `ahead` are likely to come next.
    pub fn step(&mut self, source: &Source<'_>, phases: &[Phase], shape: TileShape, tiles: &[Area], ahead: &[Area]) {
        let (level, planes) = (self.level, self.planes);
        let layers = self.layers();
        for (slot, &tile) in tiles.iter().enumerate() {
            for (plane, layer) in layers.chunks_exact_mut(LAYER).take(planes).enumerate() {
                load(source, plane as u32, shape, tile, &mut layer[slot * PITCH + START..][..shape.bytes()]);
            }
        }
        let walls = if source.wraps { Walls::default() } else { Walls::new(source.cells.size().area(), shape, tiles) };
        let pass = Pass { phases, shape, planes, walls, first_generation: source.generation };
        // One tile at a time, so that memory works while the cells are stepped.
        let mut ahead = ahead.iter();
        let mut prefetch =
            || ahead.next().into_iter().for_each(|&tile| prefetch::tile(level, source.cells, shape, tile));
        self.result = dispatch!(level, simd => pass.run(simd, layers, &mut prefetch));
        self.shape = shape;
    }

    /// Where in the layers a stepped tile's first stored cell is.
    fn corner(&self, slot: usize) -> usize {
        slot * PITCH + self.result + self.shape.side_halo() as usize / 8
    }

    /// Where a stepped narrow tile differs from the grid that it was loaded from.
    pub fn changes(&mut self, slot: usize, tile: Area, before: &BitGrid) -> Changes {
        let (level, corner) = (self.level, self.corner(slot));
        let lanes = &self.layers()[corner..];
        dispatch!(level, simd => changes::find(simd, lanes, tile, before))
    }

    /// Copies `part` of a stepped tile, which starts at its row `top`, into `rows`, from byte `left` of each.
    pub fn store(&mut self, slot: usize, top: u32, part: Area, rows: &mut [u64], row_words: usize, left: usize) {
        let (shape, planes) = (self.shape, self.planes);
        let first = self.corner(slot) + top as usize * shape.stride;
        let length = part.width.div_ceil(8) as usize;
        let last_cells = BitGrid::low_bits((part.width - 1) % 8 + 1) as u8;
        let layers = self.layers();
        let (rows, row_bytes): (&mut [u8], _) = (bytemuck::cast_slice_mut(rows), 8 * row_words);
        for plane in 0..planes {
            let target = &mut rows[plane * row_bytes / planes + left..];
            let lane = &layers[plane * LAYER + first..];
            copy_rows(lane, shape.stride, target, row_bytes, part.height as usize, length);
            for y in 0..if last_cells == 0xff { 0 } else { part.height as usize } {
                target[y * row_bytes + length - 1] &= last_cells;
            }
        }
    }
}

/// Copies a tile and its halo into a lane. Beyond a dead border it leaves whatever was there.
fn load(source: &Source<'_>, plane: u32, shape: TileShape, tile: Area, lane: &mut [u8]) {
    let (cells, size) = (source.cells, source.cells.size());
    let plane_bytes = 8 * cells.stride();
    let row_bytes = plane_bytes * cells.planes() as usize;
    for rows in runs(tile.y, tile.height, shape.depth, size.height(), source.wraps) {
        let first = rows.from as usize * row_bytes + plane as usize * plane_bytes;
        let (bytes, lane) =
            (&bytemuck::cast_slice(cells.words())[first..], &mut lane[rows.to as usize * shape.stride..]);
        for Run { from, to, length } in runs(tile.x, tile.width, shape.side_halo(), size.width(), source.wraps) {
            let whole = if (from | to).is_multiple_of(8) { length / 8 * 8 } else { 0 };
            if whole > 0 {
                let (bytes, lane) = (&bytes[from as usize / 8..], &mut lane[to as usize / 8..]);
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
/// Most of a narrow tile's time goes in waiting for its rows. The fewer instructions each takes, the more of
/// them the processor fetches at once.
fn copy_rows(
    source: &[u8],
    source_stride: usize,
    target: &mut [u8],
    target_stride: usize,
    count: usize,
    length: usize,
) {
    const HALF: usize = NARROW / 2;
    let (sources, last_source) = source.split_at((count - 1) * source_stride);
    let (targets, last_target) = target.split_at_mut((count - 1) * target_stride);
    assert!(length <= source_stride && length <= target_stride, "one check serves all rows");
    let rows = sources.chunks_exact(source_stride).zip(targets.chunks_exact_mut(target_stride));
    if (HALF..=NARROW).contains(&length) {
        for (source, target) in rows {
            target[..HALF].copy_from_slice(&source[..HALF]);
            target[length - HALF..length].copy_from_slice(&source[length - HALF..length]);
        }
    } else {
        rows.for_each(|(source, target)| target[..length].copy_from_slice(&source[..length]));
    }
    last_target[..length].copy_from_slice(&last_source[..length]);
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
        (to < total).then(|| {
            // Few runs start off the grid, and dividing is slow.
            let place = start + i64::from(to);
            let from = if (0..side).contains(&place) { place } else { place.rem_euclid(side) };
            Run { from: from as u32, to, length: (side - from).min((total - to).into()) as u32 }
        })
    };
    let all = std::iter::successors(run_at(0), move |run| run_at(run.to + run.length));
    all.filter(move |run| wraps || i64::from(run.from) == start + i64::from(run.to))
}
