//! Snapshots (.ash): a whole world, exactly. docs/snapshots.md defines the format, and version 1
//! must stay readable for ever.
//!
//! ```text
//! magic, version | HEAD: JSON | TILE: place, zstd | TILE ... | DONE: highest state
//! ```
//!
//! The first pass checks the checksums and the tiles' places, and unpacks nothing. The second
//! unpacks the tiles on all cores. An index would allow seeking, but a pipe cannot use one.

mod chunk;
mod description;
mod pipeline;
#[cfg(test)]
mod tests;
mod tile;

use std::io::{Read, Write};

use crate::life::{Area, BitGrid, Point, Rect, Size};
use crate::pattern::shared::parsed::{CellStorage, FilePlacement, ScannedFile};
use crate::pattern::shared::sink::check_extent;
use crate::pattern::{Header, Limits, ReadError, WriteError};
use chunk::{ChunkKind, ChunkReader, ChunkWriter, damaged};
use description::Description;
use pipeline::map_in_order;
use tile::Tile;

pub use chunk::{MAGIC, is_snapshot};

/// Checks a whole snapshot without decompressing its cells.
pub fn scan(input: impl Read, limits: Limits) -> Result<ScannedFile, ReadError> {
    let mut tiles = TileReader::open(input)?;
    tiles.description.bounds.map_or(Ok(()), |bounds| check_extent(bounds, limits))?;
    while tiles.next()?.is_some() {}
    let Description { header, bounds, .. } = tiles.description;
    Ok(ScannedFile {
        header,
        notices: Vec::new(),
        highest_state: tiles.highest_state,
        placement: FilePlacement::At(Point::default()),
        cells: CellStorage::Snapshot(bounds),
    })
}

/// Calls `on_cells` with each tile. `bounds` and `highest_state` are what `scan` found.
pub fn stream<E: From<ReadError>>(
    input: impl Read,
    bounds: Rect,
    highest_state: u8,
    planes: u32,
    mut on_cells: impl FnMut(Point, &BitGrid) -> Result<(), E>,
) -> Result<(), E> {
    let mut tiles = TileReader::open(input)?;
    if tiles.description.bounds != Some(bounds) {
        return Err(ReadError::Changed.into());
    }
    let stored_planes = tiles.description.planes;
    let unpack = |(offset, tile): (u64, Tile)| {
        let cells = tile.unpack(stored_planes, planes, highest_state).map_err(|cause| damaged(offset, cause))?;
        Ok::<_, ReadError>((bounds.corner() + tile.area.corner(), cells))
    };
    map_in_order(std::iter::from_fn(|| tiles.next().map_err(E::from).transpose()), unpack, |unpacked| {
        let (corner, cells) = unpacked?;
        on_cells(corner, &cells)
    })
}

/// The tiles that `write` asks for, if `bounds` is not too large to write.
pub fn parts(bounds: Rect, header: &Header) -> impl Iterator<Item = Rect> + use<> {
    let planes = header.rule.as_ref().map_or(1, |line| line.rule.planes());
    bounds.size().into_iter().flat_map(move |size| tile::cut(size, planes)).map(move |area| area.at(bounds.corner()))
}

/// Writes the cells inside `bounds`, asking `read` for one tile at a time.
pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let planes = header.rule.as_ref().map_or(1, |line| line.rule.planes());
    let mut chunks = ChunkWriter::start(out)?;
    chunks.write(ChunkKind::Head, &Description { header: header.clone(), bounds, planes }.to_json())?;
    let mut highest_state = 0;
    if let Some(bounds) = bounds {
        let size = bounds.size().map_err(|_| WriteError::TooLarge)?;
        let tiles = tile::cut(size, planes).map(|area| read(area.at(bounds.corner())).map(|cells| (area, cells)));
        let pack = |(area, cells): (Area, BitGrid)| match tile::highest_state(&cells) {
            0 => None,
            highest => Some((highest, tile::pack(area, &cells))),
        };
        map_in_order(tiles, pack, |packed| {
            let Some((highest, payload)) = packed else { return Ok(()) };
            highest_state = highest_state.max(highest);
            Ok(chunks.write(ChunkKind::Tile, &payload.map_err(WriteError::from)?)?)
        })?;
    }
    Ok(chunks.write(ChunkKind::Done, &[highest_state])?)
}

/// Reads the chunks in their order, and checks that they agree with one another.
struct TileReader<R> {
    chunks: ChunkReader<R>,
    description: Description,
    previous: Option<Area>,
    has_ended: bool,
    /// Known once the tiles have ended.
    highest_state: u8,
}

impl<R: Read> TileReader<R> {
    fn open(input: R) -> Result<Self, ReadError> {
        let mut chunks = ChunkReader::start(input)?;
        let head = chunks.next()?;
        if head.kind != ChunkKind::Head {
            return Err(damaged(head.offset, "it does not start with a description"));
        }
        let description = Description::from_json(&head.payload)
            .map_err(|cause| damaged(head.offset, format!("its description is not valid ({cause})")))?;
        Ok(Self { chunks, description, previous: None, has_ended: false, highest_state: 0 })
    }

    /// The next tile's offset in the file, and the tile. Returns `None` after the last.
    fn next(&mut self) -> Result<Option<(u64, Tile)>, ReadError> {
        if self.has_ended {
            return Ok(None);
        }
        let chunk = self.chunks.next()?;
        let fault = |cause: &str| damaged(chunk.offset, cause);
        match (chunk.kind, &chunk.payload[..]) {
            (ChunkKind::Tile, _) => {
                let bounds_size: Option<Size> = self.description.bounds.and_then(|bounds| bounds.size().ok());
                let bounds_size = bounds_size.ok_or_else(|| fault("an empty world has a tile"))?;
                let tile = Tile::parse(chunk.payload, bounds_size, self.description.planes).map_err(fault)?;
                if self.previous.replace(tile.area).is_some_and(|previous| !tile::follows(previous, tile.area)) {
                    return Err(fault("its tiles overlap or are out of order"));
                }
                Ok(Some((chunk.offset, tile)))
            }
            (ChunkKind::Done, &[highest_state]) => {
                let has_cells = self.description.bounds.is_some();
                if has_cells != (highest_state != 0) || has_cells != self.previous.is_some() {
                    return Err(fault("its description and its tiles disagree on whether it has cells"));
                }
                self.chunks.expect_end()?;
                (self.highest_state, self.has_ended) = (highest_state, true);
                Ok(None)
            }
            _ => Err(fault("this chunk is neither a tile nor the end")),
        }
    }
}
