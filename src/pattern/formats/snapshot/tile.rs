//! One compressed rectangle of cells.
//!
//! A byte holds eight cells of a column, and the bytes run along a strip of eight rows. A small object is then a few
//! neighbouring bytes, which zstd can match with earlier copies of the object. In plain rows, its parts would lie a
//! whole row apart.

use std::io;

use super::chunk::little_endian_u32;
use crate::life::{Area, BitGrid, Size};

const STRIP_ROWS: u32 = 8;

/// The bytes of the tile's position and size, which come before the zstd data.
const AREA_BYTES: usize = 16;

/// The format's limit on `unpacked_bytes`.
const MAX_UNPACKED_BYTES: u64 = 4 << 20;

/// The unpacked size of the tiles that the writer cuts. Smaller tiles spread better over the cores and stay in their
/// caches, but each tile costs a transfer if the cells are on a GPU.
const TARGET_TILE_BYTES: u64 = 1 << 20;

/// The maximum width of a tile that the writer cuts. One strip of this width in eight planes is `TARGET_TILE_BYTES`.
const MAX_WRITTEN_WIDTH: u32 = 1 << 17;

const ZSTD_LEVEL: i32 = 1;

/// A compressed tile, whose position and size have been checked.
pub struct Tile {
    /// The tile's size, and its position relative to the corner of the snapshot's bounds.
    pub area: Area,
    payload: Vec<u8>,
}

impl Tile {
    /// Reads and checks a tile's position and size, without unpacking its cells. `bounds_size` is the size of the
    /// snapshot's bounding box.
    pub fn parse(payload: Vec<u8>, bounds_size: Size, planes: u32) -> Result<Self, &'static str> {
        let area_bytes = payload.get(..AREA_BYTES).ok_or("a tile has no place")?;
        let [x, y, width, height] = [0, 4, 8, 12].map(|start| little_endian_u32(&area_bytes[start..start + 4]));
        let fits = |start: u32, length: u32, side: u32| length > 0 && start < side && length <= side - start;
        if !fits(x, width, bounds_size.width()) || !fits(y, height, bounds_size.height()) {
            return Err("a tile lies outside the bounds");
        }
        let area = Area { x, y, width, height };
        if unpacked_bytes(area.size(), planes) > MAX_UNPACKED_BYTES {
            return Err("a tile is larger than the format allows");
        }
        Ok(Self { area, payload })
    }

    /// Decompresses the tile, which has `stored_planes` planes, into a grid with `planes` planes. That must be enough
    /// for the states up to `highest_allowed`, and a higher state is an error.
    pub fn unpack(&self, stored_planes: u32, planes: u32, highest_allowed: u8) -> Result<BitGrid, &'static str> {
        let size = self.area.size();
        let length = (size.width() * size.height().div_ceil(STRIP_ROWS) * stored_planes) as usize;
        let bytes = zstd::bulk::decompress(&self.payload[AREA_BYTES..], length).ok();
        let bytes = bytes.filter(|bytes| bytes.len() == length).ok_or("a tile does not unpack to its size")?;
        let mut cells = BitGrid::new(size, planes);
        let too_high = "a cell's state is higher than the snapshot says";
        for ((plane, strip), columns) in strips(size, stored_planes).zip(bytes.chunks(size.width() as usize)) {
            if plane < planes {
                fill_strip(&mut cells, plane, strip, columns);
            } else if columns.iter().any(|&column| column != 0) {
                return Err(too_high);
            }
        }
        if highest_state(&cells) > highest_allowed { Err(too_high) } else { Ok(cells) }
    }
}

/// Returns the tiles that the writer cuts a rectangle into, in the order of the file.
pub fn cut(size: Size, planes: u32) -> impl Iterator<Item = Area> {
    let width = size.width().min(MAX_WRITTEN_WIDTH);
    let strips_per_tile = TARGET_TILE_BYTES / unpacked_bytes(Size::of(width, STRIP_ROWS), planes);
    size.area().bands(strips_per_tile as u32 * STRIP_ROWS).flat_map(move |band| {
        (0..band.width).step_by(width as usize).map(move |x| Area { x, width: width.min(band.width - x), ..band })
    })
}

/// Whether `next` lies to the right of `previous` on the same rows, or wholly below it.
pub fn follows(previous: Area, next: Area) -> bool {
    (next.rows() == previous.rows() && next.x >= previous.right()) || next.y >= previous.bottom()
}

/// Returns the payload of the chunk that holds `cells` at `area`.
pub fn pack(area: Area, cells: &BitGrid) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(unpacked_bytes(cells.size(), cells.planes()) as usize);
    for (plane, strip) in strips(cells.size(), cells.planes()) {
        let end = bytes.len() + area.width as usize;
        let rows: Vec<&[u64]> = strip.rows().map(|y| cells.row(y, plane)).collect();
        for index in 0..cells.stride() {
            let words = std::array::from_fn(|y| rows.get(y).map_or(0, |row| row[index]));
            bytes.extend_from_slice(bytemuck::bytes_of(&rows_to_columns(words)));
        }
        bytes.truncate(end);
    }
    let area_bytes = [area.x, area.y, area.width, area.height].map(u32::to_le_bytes);
    Ok([area_bytes.as_flattened(), &zstd::bulk::compress(&bytes, ZSTD_LEVEL)?].concat())
}

pub fn highest_state(cells: &BitGrid) -> u8 {
    if cells.planes() == 1 {
        return cells.words().iter().any(|&word| word != 0).into();
    }
    let in_word = |y: u32, index: usize| highest_state_in(cells.planes(), |plane| cells.row(y, plane)[index]);
    let states = cells.size().area().rows().flat_map(|y| (0..cells.stride()).map(move |x| in_word(y, x)));
    states.max().unwrap_or(0)
}

/// Returns the highest state among up to 64 cells. `word_of` returns their bits in one plane.
pub fn highest_state_in(planes: u32, word_of: impl Fn(u32) -> u64) -> u8 {
    let mut state = 0;
    let mut candidates = u64::MAX;
    // From the top bit down, the candidates are narrowed to the cells that have that bit, if any of them do.
    for plane in (0..planes).rev() {
        let with_bit = candidates & word_of(plane);
        if with_bit != 0 {
            state |= 1 << plane;
            candidates = with_bit;
        }
    }
    state
}

/// Returns the size of an unpacked tile, with its width rounded up to whole words and its height to whole strips.
fn unpacked_bytes(size: Size, planes: u32) -> u64 {
    u64::from(size.width().next_multiple_of(64)) * u64::from(size.height().div_ceil(STRIP_ROWS)) * u64::from(planes)
}

/// Returns each strip with its plane, in the order of the file.
fn strips(size: Size, planes: u32) -> impl Iterator<Item = (u32, Area)> {
    (0..planes).flat_map(move |plane| size.area().bands(STRIP_ROWS).map(move |strip| (plane, strip)))
}

/// Writes one strip of one plane to `cells`. `columns` has a byte for each column of the strip.
fn fill_strip(cells: &mut BitGrid, plane: u32, strip: Area, columns: &[u8]) {
    let (whole, rest) = columns.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let row_step = cells.stride() * cells.planes() as usize;
    let stride = cells.stride();
    let first = strip.y as usize * row_step + plane as usize * cells.stride();
    let words = &mut cells.words_mut()[first..];
    for (index, block) in whole.iter().chain([&last]).take(stride).enumerate() {
        let rows = columns_to_rows(bytemuck::cast(*block));
        for (y, &row) in rows.iter().enumerate().take(strip.height as usize) {
            words[y * row_step + index] = row;
        }
    }
}

/// Turns eight rows of 64 cells into 64 bytes, one for each column.
#[inline(always)]
fn rows_to_columns(mut words: [u64; 8]) -> [u64; 8] {
    transpose_bytes(&mut words);
    for word in &mut words {
        *word = transpose_bits(*word);
    }
    words
}

#[inline(always)]
fn columns_to_rows(mut words: [u64; 8]) -> [u64; 8] {
    for word in &mut words {
        *word = transpose_bits(*word);
    }
    transpose_bytes(&mut words);
    words
}

/// Transposes an 8x8 matrix of bytes, so that byte `i` of word `j` becomes byte `j` of word `i`. It swaps the two
/// off-diagonal corners of ever smaller squares.
#[inline(always)]
fn transpose_bytes(words: &mut [u64; 8]) {
    swap_byte_corners(words, 4, 0x0000_0000_ffff_ffff, [0, 1, 2, 3]);
    swap_byte_corners(words, 2, 0x0000_ffff_0000_ffff, [0, 1, 4, 5]);
    swap_byte_corners(words, 1, 0x00ff_00ff_00ff_00ff, [0, 2, 4, 6]);
}

#[inline(always)]
fn swap_byte_corners(words: &mut [u64; 8], span: usize, mask: u64, uppers: [usize; 4]) {
    for upper in uppers {
        let difference = (words[upper] >> (8 * span) ^ words[upper + span]) & mask;
        words[upper] ^= difference << (8 * span);
        words[upper + span] ^= difference;
    }
}

/// Transposes an 8x8 matrix of bits in the same way, so that bit `i` of byte `j` becomes bit `j` of byte `i`.
#[inline]
fn transpose_bits(word: u64) -> u64 {
    let swap_corners = |word: u64, distance: u32, mask: u64| {
        let difference = (word ^ word >> distance) & mask;
        word ^ difference ^ difference << distance
    };
    let word = swap_corners(word, 28, 0x0000_0000_f0f0_f0f0);
    let word = swap_corners(word, 14, 0x0000_cccc_0000_cccc);
    swap_corners(word, 7, 0x00aa_00aa_00aa_00aa)
}
