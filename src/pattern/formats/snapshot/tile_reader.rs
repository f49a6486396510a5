//! Reads the chunks of a version 1 snapshot in their order, and checks that they agree with one another.

use std::io::Read;

use super::chunk::{ChunkKind, ChunkReader, damaged};
use super::description::Description;
use super::tile::{self, Tile};
use crate::life::Area;
use crate::pattern::ReadError;

pub struct TileReader<'a, R> {
    chunks: ChunkReader<R>,
    description: &'a Description,
    previous: Option<Area>,
    has_ended: bool,
    /// The highest state of any cell. It is valid only after `next` has returned `None`.
    pub highest_state: u8,
}

impl<'a, R: Read> TileReader<'a, R> {
    /// Creates a reader. `chunks` must be at the chunk after the description.
    pub fn new(chunks: ChunkReader<R>, description: &'a Description) -> Self {
        Self { chunks, description, previous: None, has_ended: false, highest_state: 0 }
    }

    /// Returns the next tile's offset in the file and the tile itself, or `None` after the last tile.
    pub fn next(&mut self) -> Result<Option<(u64, Tile)>, ReadError> {
        if self.has_ended {
            return Ok(None);
        }
        let chunk = self.chunks.next()?;
        let fault = |cause: &str| damaged(chunk.offset, cause);
        match (chunk.kind, &chunk.payload[..]) {
            (ChunkKind::Tile, _) => {
                let bounds = self.description.bounds.ok_or_else(|| fault("an empty world has a tile"))?;
                let bounds_size = bounds.size().map_err(|_| fault("its bounds are too large for tiles"))?;
                let tile = Tile::parse(chunk.payload, bounds_size, self.description.planes).map_err(fault)?;
                if let Some(previous) = self.previous
                    && !tile::follows(previous, tile.area)
                {
                    return Err(fault("its tiles overlap or are out of order"));
                }
                self.previous = Some(tile.area);
                Ok(Some((chunk.offset, tile)))
            }
            (ChunkKind::Done, &[highest_state]) => {
                let has_cells = self.description.bounds.is_some();
                if has_cells != (highest_state != 0) || has_cells != self.previous.is_some() {
                    return Err(fault("its description and its tiles disagree on whether it has cells"));
                }
                self.chunks.expect_end()?;
                self.highest_state = highest_state;
                self.has_ended = true;
                Ok(None)
            }
            _ => Err(fault("this chunk is neither a tile nor the end")),
        }
    }
}
