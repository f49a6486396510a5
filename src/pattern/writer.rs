//! Lists the formats that are written, chooses one by the file's extension, and applies gzip.

use std::ffi::OsStr;
use std::io::{BufWriter, IntoInnerError, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::formats::{macrocell, npy, pbm, picture, plaintext, rle, snapshot};
use super::shared::bands::bands;
use super::shared::losses;
use super::{Header, WriteError};
use crate::hashlife::quadtree::{self, Counter, Tree};
use crate::life::{BitGrid, Point, Rect, Rule, Size};

/// A format that ashfield writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Extended RLE.
    Rle,
    /// Plaintext.
    Plaintext,
    /// Golly's quadtree.
    Macrocell,
    /// ashfield's own .ash, which stores everything.
    Snapshot,
    /// NumPy's array of bytes.
    Npy,
    /// A picture with one pixel for each cell.
    Png,
    /// Netpbm's bitmap.
    Pbm,
}

impl Format {
    const ALL: [Self; 7] =
        [Self::Rle, Self::Plaintext, Self::Macrocell, Self::Snapshot, Self::Npy, Self::Png, Self::Pbm];

    fn extension(self) -> &'static str {
        match self {
            Self::Rle => "rle",
            Self::Plaintext => "cells",
            Self::Macrocell => "mc",
            Self::Snapshot => "ash",
            Self::Npy => "npy",
            Self::Png => "png",
            Self::Pbm => "pbm",
        }
    }

    /// Returns whether the format stores every cell of a rectangle, including the dead ones, and nothing else.
    pub fn is_raster(self) -> bool {
        matches!(self, Self::Npy | Self::Png | Self::Pbm)
    }
}

/// How a pattern file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// The format of the contents.
    pub format: Format,
    /// Whether the contents are gzipped.
    pub gzip: bool,
}

impl Encoding {
    /// Plain RLE.
    #[cfg(feature = "app")]
    pub const RLE: Self = Self { format: Format::Rle, gzip: false };
    /// An .ash snapshot.
    #[cfg(feature = "app")]
    pub const SNAPSHOT: Self = Self { format: Format::Snapshot, gzip: false };

    /// Returns the encoding that a file's extension stands for. A file without an extension is written as RLE.
    pub fn of_path(path: &Path) -> Result<Self, WriteError> {
        let gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let inner = if gzip { Path::new(path.file_stem().unwrap_or_default()) } else { path };
        let extension = inner.extension().map(OsStr::to_string_lossy).unwrap_or_default();
        if extension.is_empty() {
            return Ok(Self { format: Format::Rle, gzip });
        }
        match Format::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(&extension)) {
            Some(format) => Ok(Self { format, gzip }),
            None => Err(WriteError::Extension(extension.into())),
        }
    }

    /// Refuses a format that cannot hold the rule's states.
    pub fn check(self, rule: &Rule) -> Result<(), WriteError> {
        if matches!(self.format, Format::Plaintext | Format::Png | Format::Pbm) && rule.states() > 2 {
            return Err(WriteError::TooManyStates(self.format.extension(), rule.clone()));
        }
        Ok(())
    }

    /// Returns whether the format can store a rule's table.
    #[cfg(feature = "app")]
    pub fn holds_tables(self) -> bool {
        matches!(self.format, Format::Rle | Format::Snapshot)
    }

    /// Refuses a rectangle that is too wide for a PNG.
    pub(crate) fn check_frame(self, frame: Rect) -> Result<(), WriteError> {
        if self.format == Format::Png && frame.width() > picture::MAX_PNG_WIDTH {
            return Err(WriteError::TooLarge { bounds: frame, population: None });
        }
        Ok(())
    }
}

/// Writes the cells inside `bounds`, and returns notices about what the format cannot store.
///
/// `read` returns the cells of a part of `bounds`. It is called with each rectangle of `parts` in turn.
pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    encoding: Encoding,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<Vec<String>, E> {
    if let Some(bounds) = bounds
        && bounds.size().is_err()
    {
        return Err(WriteError::TooLarge { bounds, population: None }.into());
    }
    // The raster formats write an empty world as one dead cell.
    let frame = bounds.unwrap_or(Rect::of_cell(Point::default()));
    encoding.check_frame(frame)?;
    let mut read = |part| if bounds.is_some() { read(part) } else { Ok(BitGrid::new(Size::square(1), 1)) };
    encode(out, encoding, header, |out| {
        match encoding.format {
            Format::Npy => npy::write(out, header, frame, &mut read)?,
            Format::Png => picture::write(out, header, frame, &mut read)?,
            Format::Pbm => pbm::write(out, header, frame, &mut read)?,
            Format::Rle => rle::write(out, header, bounds, read)?,
            Format::Macrocell => macrocell::write(out, header, bounds, read)?,
            Format::Snapshot => snapshot::write(out, header, bounds, read)?,
            // The plaintext writer makes its own notices.
            Format::Plaintext => return plaintext::write(out, header, bounds, read),
        }
        Ok(Vec::from_iter(loss_notice(encoding.format, header, bounds)))
    })
}

/// Writes the cells of a quadtree, and returns notices as `write` does. The cost depends on the tree's cells, not on
/// their bounding box. A format that cannot hold the cells is refused before anything is written.
pub fn write_tree(
    out: &mut dyn Write,
    encoding: Encoding,
    header: &Header,
    tree: Tree<'_>,
) -> Result<Vec<String>, WriteError> {
    /// A bounding box of up to this many cells is written as a grid would be, so that the file is the same on every
    /// engine.
    const MAX_SMALL_BOX_CELLS: f64 = (1u64 << 24) as f64;
    /// The largest bounding box for plaintext and the raster formats, which take up to a byte for each cell of it.
    const MAX_BOX_CELLS: f64 = (1u64 << 36) as f64;
    /// The maximum population of an RLE whose box exceeds `MAX_BOX_CELLS`. RLE takes about two bytes for a live cell.
    const MAX_LIVE_CELLS: u128 = 1 << 32;

    let bounding_box = quadtree::bounding_box(tree);
    let write_as_grid = |out| write(out, encoding, header, bounding_box, |band| Ok(quadtree::read(tree, band)));
    let Some(bounds) = bounding_box.filter(|bounds| bounds.cells() > MAX_SMALL_BOX_CELLS) else {
        return write_as_grid(out);
    };
    let is_vast = bounds.cells() > MAX_BOX_CELLS;
    match encoding.format {
        Format::Plaintext | Format::Npy | Format::Png | Format::Pbm => {
            if is_vast {
                return Err(WriteError::TooLarge { bounds, population: None });
            }
            return write_as_grid(out);
        }
        Format::Rle => {
            let population = Counter::default().occupied(tree.store, tree.root.node);
            if is_vast && population > MAX_LIVE_CELLS {
                return Err(WriteError::TooLarge { bounds, population: Some(population) });
            }
            encode(out, encoding, header, |out| rle::write_tree(out, header, tree, bounds).map_err(WriteError::from))?;
        }
        Format::Macrocell => {
            encode(out, encoding, header, |out| macrocell::write_tree(out, header, tree).map_err(WriteError::from))?;
        }
        Format::Snapshot => encode(out, encoding, header, |out| snapshot::write_tree(out, header, tree, bounds))?,
    }
    Ok(Vec::from_iter(loss_notice(encoding.format, header, bounding_box)))
}

/// Returns a notice about the parts of `header` and `bounds` that `format` cannot store, or `None` if it stores all.
fn loss_notice(format: Format, header: &Header, bounds: Option<Rect>) -> Option<String> {
    match format {
        Format::Rle | Format::Snapshot => None,
        Format::Macrocell => {
            // The table is left out because Golly 3 cannot open a macrocell file that has one.
            let name = &header.embedded_table()?.name;
            Some(format!("a .mc file has no room for the table of {name}; .rle and .ash keep it"))
        }
        Format::Plaintext | Format::Npy | Format::Png | Format::Pbm => {
            losses::notice(format.extension(), header, bounds)
        }
    }
}

/// Returns the rectangles that `write` will ask for, which are bands of rows from the top. A snapshot takes a very wide
/// band in several pieces, from left to right.
pub fn parts(format: Format, header: &Header, bounds: Option<Rect>) -> Box<dyn Iterator<Item = Rect>> {
    let Some(bounds) = bounds.filter(|bounds| bounds.size().is_ok()) else { return Box::new(std::iter::empty()) };
    match format {
        Format::Rle | Format::Plaintext | Format::Npy | Format::Png | Format::Pbm => Box::new(bands(bounds, header, 1)),
        Format::Macrocell => Box::new(macrocell::parts(bounds, header)),
        Format::Snapshot => Box::new(snapshot::parts(bounds, header)),
    }
}

/// Checks that the format can hold the rule's states, and then calls `write` with a buffered output, which is gzipped
/// if the encoding says so.
fn encode<T, E: From<WriteError>>(
    out: &mut dyn Write,
    encoding: Encoding,
    header: &Header,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    /// Higher levels take several times as long on a soup, and save little.
    const GZIP_LEVEL: u32 = 2;
    const BUFFER_BYTES: usize = 256 << 10;

    if let Some(line) = &header.rule {
        encoding.check(&line.rule)?;
    }
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let outcome = write(&mut out)?;
        out.into_inner().map_err(IntoInnerError::into_error).map_err(WriteError::from)?;
        Ok::<T, E>(outcome)
    };
    let outcome = if encoding.gzip {
        let mut packed = GzEncoder::new(&mut *out, Compression::new(GZIP_LEVEL));
        let outcome = buffered(&mut packed)?;
        packed.finish().map_err(WriteError::from)?;
        outcome
    } else {
        buffered(out)?
    };
    out.flush().map_err(WriteError::from)?;
    Ok(outcome)
}
