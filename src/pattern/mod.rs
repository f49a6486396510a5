//! Reads pattern files in the untidy forms in which people have them, and writes files that Golly reads the same way.
//!
//! A file is parsed twice by the same parser. The first pass only finds the bounding box, so a small file that claims a
//! vast pattern costs nothing. The second fills bands of rows, or a quadtree. Formats whose cells come in any order are
//! parsed once and kept in memory instead. Snapshots have their own code for the two passes. A picture needs an extra
//! pass at the start, which finds out which of its tones is live.
//!
//! Each format lives in `formats`, and is built from the parts in `shared`. `detection` lists the text formats that are
//! read, and `writer` lists the formats that are written.

mod detection;
mod error;
mod formats;
mod header;
mod input;
mod limits;
mod notes;
mod other_files;
mod passes;
mod presets;
mod reader;
mod rule_finder;
mod shared;
#[cfg(test)]
mod tests;
mod writer;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::hashlife::quadtree::{self, LEAF_LEVEL, Quadtree, TreeBuilder};
use crate::life::{BitGrid, CatagolueSoup, Orientation, Point, Rect, RuleLine, Topology};
use formats::snapshot;
use input::{OpenedInput, Spool, StoredInput};
use passes::Scan;
use shared::parsed::{CellStorage, FilePlacement, Frame, ScannedFile};
use shared::sink::{BandSink, CellSink, LowestBitSink, TreeSink};

pub use error::{ReadError, SnapshotError, WriteError};
pub use formats::apgcode::is_apgcode;
pub use header::Header;
pub use limits::Limits;
pub use notes::Notes;
pub use presets::Preset;
#[cfg(feature = "app")]
pub use presets::{PRESETS, PresetKind};
pub use rule_finder::RuleFinder;
#[cfg(feature = "app")]
pub use rule_finder::installed_golly;
pub use writer::{Encoding, parts, write, write_tree};

/// Returns whether a file's name has the extension of a pattern format. This only decides which files are listed for
/// the user. The format of a file is detected from its contents.
#[cfg(feature = "app")]
pub fn has_pattern_ending(path: &Path) -> bool {
    const ENDINGS: [&str; 16] = [
        "rle", "mc", "cells", "lif", "life", "mcl", "l", "ash", "npy", "npz", "pbm", "png", "bmp", "gif", "jpg", "jpeg",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

/// A pattern that has been checked and measured, and whose cells can be streamed any number of times.
#[derive(Debug)]
pub struct Pattern {
    /// The rule, generation and notes.
    pub header: Header,
    /// The bounding box of the cells that are not in state 0, at the position where Golly would put it. It is `None` if
    /// there are no such cells.
    pub bounds: Option<Rect>,
    /// The highest state that any cell has.
    pub highest_state: u8,
    /// The messages that tell the user how the file was read.
    pub notices: Vec<String>,
    /// The first of the notices about parts of the file that were not read. Such a file must not be replaced.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub unread: Option<String>,
    /// The Catagolue soup that the pattern was made from, if any.
    pub catagolue_soup: Option<CatagolueSoup>,
    /// The whole rectangle of an array, a picture or a drawing, including its dead cells. Other formats have none.
    pub frame: Option<Frame>,
    stored: StoredInput,
    cells: CellStorage,
    /// The same box as `bounds`, in the file's own coordinates.
    extent: Option<Rect>,
    /// An estimate of the number of 64-cell words that it takes to list the cells.
    words: u64,
    /// The position of the file's (0, 0) in the world.
    origin: Point,
    limits: Limits,
}

impl Pattern {
    /// Opens a file, a pipe or a device. The pattern stays usable if the file is replaced afterwards.
    pub fn from_file(path: &Path, limits: Limits, rules: &RuleFinder) -> Result<Self, ReadError> {
        if path.is_dir() {
            return Err(ReadError::Folder);
        }
        let file = File::open(path)
            .map_err(|error| if error.kind() == ErrorKind::NotFound { ReadError::Missing } else { error.into() })?;
        // Windows cannot replace a file that is open, so there the pattern is read from a copy.
        if file.metadata()?.is_file() && !cfg!(windows) {
            Self::from_stored(StoredInput::of_file(file), limits, &rules.with_folder_of(path))
        } else {
            Self::from_reader(file, limits, &rules.with_folder_of(path))
        }
    }

    /// Reads input that can be read only once, such as a pipe, and keeps a copy of it for the later passes.
    pub fn from_reader(input: impl Read, limits: Limits, rules: &RuleFinder) -> Result<Self, ReadError> {
        let mut spool = Spool::new(input);
        let scan = passes::scan(&mut spool, limits, rules)?;
        Self::new(spool.into_stored(), scan, limits)
    }

    /// Reads pasted text or an apgcode.
    pub fn from_text(text: &str, limits: Limits) -> Result<Self, ReadError> {
        Self::from_text_with(text, limits, &RuleFinder::default())
    }

    /// Reads pasted text or an apgcode, and looks up its rule with `rules`.
    pub fn from_text_with(text: &str, limits: Limits, rules: &RuleFinder) -> Result<Self, ReadError> {
        Self::from_stored(StoredInput::Bytes(text.into()), limits, rules)
    }

    /// Returns a built-in pattern, with its title, discoverer and description as its notes.
    pub fn from_preset(preset: &Preset) -> Self {
        let limits = Limits { memory: 0, cells: u64::MAX };
        // A user's own table of the same name must not change a preset.
        let rule = preset.rle.lines().find_map(|line| line.split_once("rule = ")?.1.parse::<RuleLine>().ok());
        let rules = RuleFinder::default().with_known_rule(rule.as_ref().map(|line| &line.rule));
        let mut pattern = Self::from_text_with(preset.rle, limits, &rules).expect("a preset is valid RLE");
        pattern.header.notes = preset.notes();
        pattern
    }

    fn from_cells(cells: &[Point]) -> Self {
        let lines: String = cells.iter().map(|cell| format!("{} {}\n", cell.x, cell.y)).collect();
        let limits = Limits { memory: u64::MAX, cells: u64::MAX };
        Self::from_text(&format!("#Life 1.06\n{lines}"), limits).expect("it is a valid list")
    }

    /// Returns one of Catagolue's soups, with the soup's name as its title.
    pub fn from_catagolue_soup(soup: CatagolueSoup) -> Self {
        let mut pattern = Self::from_cells(&soup.cells());
        pattern.header.notes.name = Some(format!("Soup {soup}"));
        Self { catagolue_soup: Some(soup), ..pattern }
    }

    fn from_stored(stored: StoredInput, limits: Limits, rules: &RuleFinder) -> Result<Self, ReadError> {
        let scan = passes::scan(stored.reader(), limits, rules)?;
        Self::new(stored, scan, limits)
    }

    /// Finishes the first pass, measures the cells, and decides where they go in the world.
    fn new(stored: StoredInput, first_scan: Scan, limits: Limits) -> Result<Self, ReadError> {
        let Scan { file, streamed } = passes::complete(first_scan, &stored, limits)?;
        let ScannedFile { header, mut notices, unread, highest_state, placement, cells, .. } = file;
        notices.extend_from_slice(&unread);
        let (extent, words) = cells.measure(&streamed, limits)?;
        let topology = header.rule.as_ref().map_or(Topology::Plane, |line| line.topology);
        let origin = extent.map_or_else(Point::default, |extent| placement.origin(extent, topology, &mut notices));
        let bounds = extent.map(|extent| extent.moved(origin));
        if bounds.is_some_and(|bounds| !bounds.is_within_limit()) {
            return Err(ReadError::TooFar);
        }
        Ok(Self {
            header,
            bounds,
            highest_state,
            notices,
            unread: unread.into_iter().next(),
            catagolue_soup: None,
            frame: if let FilePlacement::Framed(frame) = placement { Some(frame) } else { None },
            stored,
            cells,
            extent,
            words,
            origin,
            limits,
        })
    }

    /// Returns the bytes of host memory that the pattern holds. A pattern that is streamed from a file holds none.
    #[cfg(feature = "app")]
    pub fn bytes_held(&self) -> u64 {
        let input_bytes = if let StoredInput::Bytes(bytes) = &self.stored { bytes.len() as u64 } else { 0 };
        let cell_bytes = match &self.cells {
            CellStorage::List(list) => list.bytes(),
            CellStorage::Nodes(nodes) => nodes.bytes(),
            CellStorage::Tree(tree) => tree.store.bytes(),
            CellStorage::Streamed
            | CellStorage::Columns
            | CellStorage::Surveyed { .. }
            | CellStorage::Pixels { .. }
            | CellStorage::Tiles { .. } => 0,
        };
        input_bytes + cell_bytes
    }

    /// Returns the highest state that the cells have when they are delivered in `planes` bit planes. If there are fewer
    /// than eight planes, the value 255 of a mask (see `Frame::is_mask`) becomes state 1.
    pub fn highest_state_in(&self, planes: u32) -> u8 {
        if planes < u8::BITS && self.frame.is_some_and(|frame| frame.is_mask) { 1 } else { self.highest_state }
    }

    /// Returns whether the pattern was read from a snapshot.
    #[cfg(feature = "app")]
    pub fn is_snapshot(&self) -> bool {
        matches!(self.cells, CellStorage::Tiles { .. } | CellStorage::Tree(_))
    }

    /// Returns whether a grid that covers the bounding box would be mostly empty, or would mostly repeat itself.
    pub fn is_sparse(&self) -> bool {
        /// A pattern is sparse if a grid of it takes more than this many times the words that list its cells.
        const SPARSE_RATIO: f64 = 16.0;
        const CELLS_PER_WORD: f64 = 64.0;
        self.bounds.is_some_and(|bounds| bounds.cells() > SPARSE_RATIO * CELLS_PER_WORD * self.words as f64)
    }

    /// Calls `on_cells` with each band of rows from the top, and with the position of its top-left cell.
    ///
    /// A band is as wide as `bounds` and has `planes` bit planes. Empty bands are skipped. A snapshot may deliver a
    /// very wide band in several pieces, from left to right. An array in Fortran (column-major) order delivers bands of
    /// columns instead of rows.
    pub fn stream<E: From<ReadError>>(
        &self,
        planes: u32,
        mut on_cells: impl FnMut(Point, &BitGrid) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(extent) = self.extent else { return Ok(()) };
        self.check_readable(planes)?;
        let is_transposed = matches!(self.cells, CellStorage::Columns);
        // This converts a band from the file's coordinates to the world's.
        let mut on_band = |corner: Point, band: &BitGrid| {
            if is_transposed {
                let corner = Point { x: corner.y, y: corner.x };
                let transposition = Orientation { transposes: true, ..Default::default() };
                on_cells(corner + self.origin, &transposition.of_cells(band))
            } else {
                on_cells(corner + self.origin, band)
            }
        };
        if let CellStorage::Tiles { .. } = self.cells {
            let OpenedInput::Snapshot(bytes) = input::open(self.stored.reader())? else {
                return Err(ReadError::Changed.into());
            };
            return snapshot::stream(bytes, extent, self.highest_state, planes, on_band);
        }
        let streamed_extent = if is_transposed { extent.transposed() } else { extent };
        let mut bands = BandSink::new(streamed_extent, planes, &mut on_band)?;
        match &self.cells {
            CellStorage::Streamed
            | CellStorage::Columns
            | CellStorage::Surveyed { .. }
            | CellStorage::Pixels { .. }
            | CellStorage::Tiles { .. } => self.read_again(planes, &mut bands)?,
            CellStorage::List(list) => list.feed(&mut bands)?,
            CellStorage::Nodes(nodes) => {
                for rows in bands.rows() {
                    nodes.feed(rows, &mut bands)?;
                }
            }
            CellStorage::Tree(tree) => {
                for strip in quadtree::strips(tree.tree(), LEAF_LEVEL) {
                    strip.try_for_each_word(&tree.store, |start, word| bands.word(start, word))?;
                }
            }
        }
        bands.finish()
    }

    /// Puts the cells in `target`, an empty quadtree that may use at most `limit` bytes. The cost depends on how much
    /// the file lists, not on the size of the bounding box.
    pub fn load(&self, target: &mut Quadtree, limit: u64) -> Result<(), ReadError> {
        let Some(extent) = self.extent else { return Ok(()) };
        self.check_readable(target.store.planes())?;
        match &self.cells {
            CellStorage::Streamed | CellStorage::Surveyed { .. } | CellStorage::Pixels { .. } => {
                let planes = target.store.planes();
                self.build(target, limit, extent, |sink| self.read_again(planes, sink))?
            }
            CellStorage::Tiles { .. } | CellStorage::Columns => {
                self.stream(target.store.planes(), |corner, cells| {
                    target.root = quadtree::write(&mut target.store, target.root, corner, cells);
                    Ok::<(), ReadError>(target.keep_within(limit)?)
                })?
            }
            CellStorage::Tree(tree) => {
                target.root = quadtree::import(&mut target.store, tree.tree(), quadtree::same_states)
            }
            CellStorage::List(list) => self.build(target, limit, extent, |sink| list.feed(sink))?,
            CellStorage::Nodes(nodes) => match nodes.add_to(&mut target.store) {
                Some(root) => target.root = root,
                None => self.build(target, limit, extent, |sink| nodes.feed(extent.top..extent.bottom, sink))?,
            },
        }
        target.root = target.root.shrunk(&mut target.store);
        Ok(target.keep_within(limit)?)
    }

    /// Fills `target` with the cells that `feed` gives to the sink.
    fn build(
        &self,
        target: &mut Quadtree,
        limit: u64,
        extent: Rect,
        feed: impl FnOnce(&mut TreeSink<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let mut sink = TreeSink { builder: TreeBuilder::new(target, limit), extent, origin: self.origin };
        feed(&mut sink)?;
        Ok(sink.builder.finish()?)
    }

    /// Parses the file again and gives its cells to `sink`. This is for formats whose cells are not kept in memory.
    fn read_again<S: CellSink>(&self, planes: u32, sink: &mut S) -> Result<(), S::Error> {
        let rules = RuleFinder::default().with_known_rule(self.header.rule.as_ref().map(|line| &line.rule));
        if self.highest_state_in(planes) < self.highest_state {
            passes::read_again(&self.stored, &self.cells, &rules, &mut LowestBitSink(sink), self.limits)
        } else {
            passes::read_again(&self.stored, &self.cells, &rules, sink, self.limits)
        }
    }

    /// Returns an error if the states do not fit in `planes` bit planes, or if the file must be read again and has
    /// changed.
    fn check_readable(&self, planes: u32) -> Result<(), ReadError> {
        if u32::from(self.highest_state_in(planes)).unbounded_shr(planes) != 0 {
            return Err(ReadError::TooManyStates(self.highest_state));
        }
        let is_read_again = !matches!(self.cells, CellStorage::List(_) | CellStorage::Nodes(_) | CellStorage::Tree(_));
        if is_read_again && self.stored.has_changed() { Err(ReadError::Changed) } else { Ok(()) }
    }
}
