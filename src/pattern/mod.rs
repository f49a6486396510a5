//! Pattern files: reading them as people have them, and writing them so that Golly agrees.
//!
//! A file is parsed twice by the same parser. The first pass feeds a sink that only measures, so a
//! few bytes that claim a vast pattern cost nothing. The second feeds one that fills bands of rows.
//! Formats whose cells come in any order are parsed once and kept in memory instead.
//! Snapshots are not text, and have two passes of their own.

mod apgcode;
pub mod config;
mod detect;
mod document;
mod draft;
mod error;
mod life1;
mod macrocell;
mod mcell;
mod notes;
mod output;
mod picture;
mod plaintext;
mod preamble;
mod presets;
mod rle;
mod sink;
mod snapshot;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod writer;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::life::{BitGrid, Point, Rect, RuleLine, Soup};
use document::{Cells, Document};
use sink::{Bands, Extent};
use source::{Opened, Source, Spool};

pub use apgcode::is_apgcode;
pub use error::{ReadError, WriteError};
pub use notes::Notes;
pub use output::{OutputFile, final_path};
pub use presets::{PRESETS, Preset};
pub use snapshot::SnapshotError;
pub use writer::{Encoding, parts, write};

/// What a file says besides its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// `None` if the file names no rule. History and Super rules are already flattened.
    pub rule: Option<RuleLine>,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The name, author and comments.
    pub notes: Notes,
    /// The soup that the cells grew from. Only a snapshot has room for it.
    pub soup: Option<Soup>,
}

/// What reading a pattern may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The bytes of host memory that may hold macrocell nodes or a list of cells.
    pub memory: u64,
    /// The most cells, live or dead, that a pattern may span. This is what stops an endless stream.
    pub cells: u64,
}

impl Limits {
    /// Refuses a box that no grid could hold.
    fn admit(self, extent: Rect) -> Result<(), ReadError> {
        if sink::size_of(extent)?.cells() > self.cells { Err(ReadError::TooManyCells(self.cells)) } else { Ok(()) }
    }
}

/// A pattern that has been checked and measured, and whose cells can be streamed any number of times.
#[derive(Debug)]
pub struct Pattern {
    /// The rule, generation and notes.
    pub header: Header,
    /// The box around the cells that are not in state 0, where Golly would put it.
    pub bounds: Option<Rect>,
    /// The highest state that any cell has.
    pub highest_state: u8,
    /// What the user should know about how the file was read.
    pub notices: Vec<String>,
    source: Source,
    cells: Cells,
    /// `bounds` in the file's own coordinates.
    extent: Option<Rect>,
    /// Where the file's (0, 0) lies in the world.
    origin: Point,
    limits: Limits,
}

impl Pattern {
    /// Opens a file, a pipe or a device. A file may be replaced afterwards.
    pub fn from_file(path: &Path, limits: Limits) -> Result<Self, ReadError> {
        if path.is_dir() {
            return Err(ReadError::Folder);
        }
        let file = File::open(path)
            .map_err(|error| if error.kind() == ErrorKind::NotFound { ReadError::Missing } else { error.into() })?;
        // Windows cannot replace a file that is open, so there the pattern is read from a copy.
        if file.metadata()?.is_file() && !cfg!(windows) {
            Self::from_source(Source::of_file(file), limits)
        } else {
            Self::from_reader(file, limits)
        }
    }

    /// Reads input that cannot be read twice, keeping a copy of it.
    pub fn from_reader(input: impl Read, limits: Limits) -> Result<Self, ReadError> {
        let mut spool = Spool::new(input);
        let (document, extent) = Self::scan(&mut spool, limits)?;
        Self::new(spool.into_source(), document, &extent, limits)
    }

    /// Reads pasted text or an apgcode.
    pub fn from_text(text: &str, limits: Limits) -> Result<Self, ReadError> {
        Self::from_source(Source::Bytes(text.into()), limits)
    }

    /// A built-in pattern, with its title, discoverer and description as its notes.
    pub fn from_preset(preset: &Preset) -> Self {
        let limits = Limits { memory: 0, cells: u64::MAX };
        let mut pattern = Self::from_text(preset.rle, limits).expect("a preset is valid RLE");
        pattern.header.notes = preset.notes();
        pattern
    }

    fn from_source(source: Source, limits: Limits) -> Result<Self, ReadError> {
        let (document, extent) = Self::scan(source.reader(), limits)?;
        Self::new(source, document, &extent, limits)
    }

    /// The first pass.
    fn scan(input: impl Read, limits: Limits) -> Result<(Document, Extent), ReadError> {
        let mut extent = Extent::new(limits);
        let document = match source::open(input)? {
            Opened::Text(mut text) => document::read(&mut text, &mut extent, limits)?,
            Opened::Snapshot(bytes) => snapshot::scan(bytes, limits)?,
        };
        Ok((document, extent))
    }

    fn new(source: Source, document: Document, streamed: &Extent, limits: Limits) -> Result<Self, ReadError> {
        let Document { header, mut notices, highest_state, placement, cells } = document;
        let extent = cells.extent(streamed, limits)?;
        let board = header.rule.as_ref().and_then(|line| line.board);
        let origin = extent.map_or_else(Point::default, |extent| placement.origin(extent, board, &mut notices));
        let bounds = extent.map(|extent| extent.moved(origin));
        let last_cell = |bounds: Rect| Point { x: bounds.right - 1, y: bounds.bottom - 1 };
        if bounds.is_some_and(|bounds| !bounds.corner().is_within_limit() || !last_cell(bounds).is_within_limit()) {
            return Err(ReadError::TooFar);
        }
        Ok(Self { header, bounds, highest_state, notices, source, cells, extent, origin, limits })
    }

    /// The host memory that it takes. A file that is streamed takes none.
    pub fn bytes_held(&self) -> u64 {
        let text = if let Source::Bytes(bytes) = &self.source { bytes.len() as u64 } else { 0 };
        text + match &self.cells {
            Cells::List(list) => list.bytes(),
            Cells::Tree(tree) => tree.bytes(),
            Cells::Streamed | Cells::Snapshot(_) => 0,
        }
    }

    /// Whether it was read from a snapshot.
    pub fn is_snapshot(&self) -> bool {
        matches!(self.cells, Cells::Snapshot(_))
    }

    /// Hands over the cells in bands from the top, each with the place of its top-left cell.
    ///
    /// A band is as wide as `bounds` and has `planes` planes. Empty bands are skipped. A snapshot
    /// may give a very wide band in several pieces, from the left.
    pub fn stream<E: From<ReadError>>(
        &self,
        planes: u32,
        mut take: impl FnMut(Point, &BitGrid) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(extent) = self.extent else { return Ok(()) };
        if u32::from(self.highest_state).unbounded_shr(planes) != 0 {
            return Err(ReadError::TooManyStates(self.highest_state).into());
        }
        let mut take = |corner: Point, band: &BitGrid| take(corner + self.origin, band);
        let mut bands = Bands::new(extent, planes, &mut take)?;
        match &self.cells {
            Cells::Streamed | Cells::Snapshot(_) if self.source.has_changed() => return Err(ReadError::Changed.into()),
            Cells::Streamed | Cells::Snapshot(_) => match source::open(self.source.reader())? {
                Opened::Text(mut text) => drop(document::read(&mut text, &mut bands, self.limits)?),
                Opened::Snapshot(bytes) => return snapshot::stream(bytes, extent, self.highest_state, planes, take),
            },
            Cells::List(list) => list.feed(&mut bands)?,
            Cells::Tree(tree) => bands.rows().try_for_each(|rows| tree.feed(rows, &mut bands))?,
        }
        bands.finish()
    }
}
