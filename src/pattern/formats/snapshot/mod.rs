//! Snapshots (.ash): a whole world, exactly. docs/internals/formats.md defines the format, and every version
//! must stay readable for ever.
//!
//! ```text
//! magic, version 1 | HEAD: JSON | TILE: place, zstd | TILE ... | DONE: highest state
//! magic, version 2 | HEAD: JSON | NODE: zstd        | NODE ... | DONE: highest state
//! ```
//!
//! In version 1, the first pass checks the checksums and the tiles' places, and unpacks nothing. The second
//! unpacks the tiles on all cores. An index would allow seeking, but a pipe cannot use one. Version 2 is a quadtree,
//! which is read once and kept. It is written only for a world that tiles cannot hold.

mod chunk;
mod description;
mod nodes;
mod pipeline;
#[cfg(test)]
mod tests;
mod tile;
mod tile_reader;

use std::io::{Read, Write};

use crate::hashlife::quadtree::{self, Marks, RUN_LEVEL, Tree};
use crate::life::{Area, BitGrid, Point, Rect};
use crate::pattern::shared::parsed::{CellStorage, FilePlacement, ParsedCells, ScannedFile};
use crate::pattern::{Header, Limits, ReadError, WriteError};
use chunk::{ChunkKind, ChunkReader, ChunkWriter, Version, damaged};
use description::Description;
use pipeline::map_in_order;
use tile::Tile;
use tile_reader::TileReader;

pub use chunk::{MAGIC, is_snapshot};

/// A quadtree with at most this many occupied squares of `RUN_LEVEL` is written as tiles, even if the squares repeat
/// one another. Writing that many takes about a second.
const MAX_SQUARES_ALWAYS_TILED: u128 = 1 << 15;

/// Checks a whole snapshot, without decompressing any tile.
pub fn scan(input: impl Read, limits: Limits) -> Result<ScannedFile, ReadError> {
    let (mut chunks, version, description) = open(input)?;
    let (cells, highest_state) = match version {
        Version::Tiles => {
            let mut tiles = TileReader::new(chunks, &description);
            let mut words = 0;
            while let Some((_, tile)) = tiles.next()? {
                words += tile.area.cells().div_ceil(64);
            }
            (CellStorage::Tiles { bounds: description.bounds, words }, tiles.highest_state)
        }
        Version::Nodes => {
            let (quadtree, highest_state) = nodes::read(&mut chunks, &description, limits.memory)?;
            (CellStorage::Tree(Box::new(quadtree)), highest_state)
        }
    };
    let placement = FilePlacement::At(Point::default());
    Ok(ParsedCells { highest_state, placement, cells }.with_header(description.header))
}

/// Reads a snapshot's version and description. The returned reader is at the chunk after the description.
fn open<R: Read>(input: R) -> Result<(ChunkReader<R>, Version, Description), ReadError> {
    let (mut chunks, version) = ChunkReader::start(input)?;
    let head = chunks.next()?;
    if head.kind != ChunkKind::Head {
        return Err(damaged(head.offset, "it does not start with a description"));
    }
    let description = Description::from_json(&head.payload)
        .map_err(|cause| damaged(head.offset, format!("its description is not valid ({cause})")))?;
    Ok((chunks, version, description))
}

/// Calls `on_cells` with each tile. `bounds` and `highest_state` are what `scan` found.
pub fn stream<E: From<ReadError>>(
    input: impl Read,
    bounds: Rect,
    highest_state: u8,
    planes: u32,
    mut on_cells: impl FnMut(Point, &BitGrid) -> Result<(), E>,
) -> Result<(), E> {
    let (chunks, version, description) = open(input)?;
    if version != Version::Tiles || description.bounds != Some(bounds) {
        return Err(ReadError::Changed.into());
    }
    let mut tiles = TileReader::new(chunks, &description);
    let unpack = |(offset, tile): (u64, Tile)| {
        let cells = tile.unpack(description.planes, planes, highest_state).map_err(|cause| damaged(offset, cause))?;
        Ok::<_, ReadError>((bounds.corner() + tile.area.corner(), cells))
    };
    let packed_tiles = std::iter::from_fn(|| tiles.next().map_err(E::from).transpose());
    map_in_order(packed_tiles, unpack, |unpacked| {
        let (corner, cells) = unpacked?;
        on_cells(corner, &cells)
    })
}

/// Returns the tiles that `write` asks for. There are none if `bounds` is too large to write.
pub fn parts(bounds: Rect, header: &Header) -> impl Iterator<Item = Rect> + use<> {
    let planes = header.planes();
    bounds.size().into_iter().flat_map(move |size| tile::cut(size, planes)).map(move |area| area.at(bounds.corner()))
}

/// Writes the cells inside `bounds`, asking `read` for one tile at a time.
pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    write_tiles(out, header, bounds, bounds.into_iter().flat_map(|bounds| parts(bounds, header)), read)
}

/// Writes a quadtree as tiles (version 1). It writes nodes (version 2) instead if `bounds` is too large for tiles, or
/// if there would be many tiles that only repeat one another.
pub fn write_tree(out: &mut dyn Write, header: &Header, tree: Tree<'_>, bounds: Rect) -> Result<(), WriteError> {
    let distinct_nodes = Marks::of(tree).node_counts().total() as u128;
    if bounds.size().is_ok()
        && quadtree::occupied_squares(tree, RUN_LEVEL) <= distinct_nodes.max(MAX_SQUARES_ALWAYS_TILED)
    {
        let tiles = quadtree::occupied_runs(tree);
        return write_tiles(out, header, Some(bounds), tiles, |tile| Ok(quadtree::read(tree, tile)));
    }
    let mut chunks = start(out, Version::Nodes, header, Some(bounds))?;
    let highest_state = nodes::write(&mut chunks, tree)?;
    chunks.write(ChunkKind::Done, &[highest_state])
}

/// Writes a snapshot's version and description.
fn start<'a>(
    out: &'a mut dyn Write,
    version: Version,
    header: &Header,
    bounds: Option<Rect>,
) -> Result<ChunkWriter<'a>, WriteError> {
    let mut chunks = ChunkWriter::start(out, version)?;
    let description = Description { header: header.clone(), bounds, planes: header.planes() };
    chunks.write(ChunkKind::Head, &description.to_json())?;
    Ok(chunks)
}

/// Writes a version 1 snapshot, without its empty tiles. `tiles` must lie within `bounds`, in the format's order.
fn write_tiles<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    tiles: impl Iterator<Item = Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let mut chunks = start(out, Version::Tiles, header, bounds)?;
    let mut highest_state = 0;
    let tiles = tiles.filter_map(|tile| Some((tile.on_grid(bounds?)?, tile)));
    let pack = |(area, cells): (Area, BitGrid)| match tile::highest_state(&cells) {
        0 => None,
        highest => Some((highest, tile::pack(area, &cells))),
    };
    let read_tiles = tiles.map(|(area, tile)| read(tile).map(|cells| (area, cells)));
    map_in_order(read_tiles, pack, |packed| {
        let Some((highest, payload)) = packed else { return Ok(()) };
        highest_state = highest_state.max(highest);
        let payload = payload.map_err(WriteError::from)?;
        chunks.write(ChunkKind::Tile, &payload).map_err(E::from)
    })?;
    Ok(chunks.write(ChunkKind::Done, &[highest_state])?)
}
