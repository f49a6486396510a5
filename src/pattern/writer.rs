//! The list of formats that are written. Chooses one by the file's extension, and applies gzip.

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
    /// A picture at one pixel a cell.
    Png,
    /// Netpbm's bitmap.
    Pbm,
}

impl Format {
    const ALL: [Self; 7] =
        [Self::Rle, Self::Plaintext, Self::Macrocell, Self::Snapshot, Self::Npy, Self::Png, Self::Pbm];

    fn extension(self) -> &'static str {
        ["rle", "cells", "mc", "ash", "npy", "png", "pbm"][self as usize]
    }

    /// Whether it holds a whole rectangle, dead cells too, and nothing else.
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
    pub const RLE: Self = Self { format: Format::Rle, gzip: false };
    /// An .ash snapshot.
    pub const SNAPSHOT: Self = Self { format: Format::Snapshot, gzip: false };

    /// The encoding that a file's extension stands for. Without one it is RLE.
    pub fn of_path(path: &Path) -> Result<Self, WriteError> {
        let gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let inner = if gzip { Path::new(path.file_stem().unwrap_or_default()) } else { path };
        let extension = inner.extension().map(OsStr::to_string_lossy).unwrap_or_default();
        let named = Format::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(&extension));
        let format =
            named.or(extension.is_empty().then_some(Format::Rle)).ok_or(WriteError::Extension(extension.into()))?;
        Ok(Self { format, gzip })
    }

    /// Refuses a format that cannot hold the rule's states.
    pub fn check(self, rule: &Rule) -> Result<(), WriteError> {
        if matches!(self.format, Format::Plaintext | Format::Png | Format::Pbm) && rule.states() > 2 {
            return Err(WriteError::TooManyStates(self.format.extension(), rule.clone()));
        }
        Ok(())
    }

    /// Whether it can carry a rule's table.
    pub fn holds_tables(self) -> bool {
        matches!(self.format, Format::Rle | Format::Snapshot)
    }

    /// Refuses a rectangle that is too wide for a PNG.
    pub(crate) fn check_frame(self, frame: Rect) -> Result<(), WriteError> {
        if self.format == Format::Png && frame.width() > picture::WIDEST {
            return Err(WriteError::TooLarge { bounds: frame, population: None });
        }
        Ok(())
    }
}

/// Writes the cells inside `bounds`, and returns notices about what the format cannot store.
///
/// `read` gives the cells of a part of `bounds`. It is asked for each of `parts` in turn.
pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    encoding: Encoding,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<Vec<String>, E> {
    if let Some(bounds) = bounds.filter(|bounds| bounds.size().is_err()) {
        return Err(WriteError::TooLarge { bounds, population: None }.into());
    }
    // An empty world is one dead cell.
    let frame = bounds.unwrap_or(Rect::of_cell(Point::default()));
    encoding.check_frame(frame)?;
    let mut read = |part| if bounds.is_some() { read(part) } else { Ok(BitGrid::new(Size::square(1), 1)) };
    let losses = |()| Vec::from_iter(losses::notice(encoding.format.extension(), header, bounds));
    encode(out, encoding, header, |out| match encoding.format {
        Format::Npy => npy::write(out, header, frame, &mut read).map(losses),
        Format::Png => picture::write(out, header, frame, &mut read).map(losses),
        Format::Pbm => pbm::write(out, header, frame, &mut read).map(losses),
        Format::Rle => rle::write(out, header, bounds, read).map(|()| Vec::new()),
        Format::Macrocell => macrocell::write(out, header, bounds, read).map(|()| macrocell_notices(header)),
        Format::Snapshot => snapshot::write(out, header, bounds, read).map(|()| Vec::new()),
        Format::Plaintext => plaintext::write(out, header, bounds, read),
    })
}

/// Like `write`, but it costs the tree's cells and not their box. A format that cannot hold them is refused at once.
pub fn write_tree(
    out: &mut dyn Write,
    encoding: Encoding,
    header: &Header,
    tree: Tree<'_>,
) -> Result<Vec<String>, WriteError> {
    /// A box of so many cells is written as a grid would be, so that the file is the same on every engine.
    const SMALL_BOX: f64 = (1u64 << 24) as f64;
    /// Plaintext takes up to a byte for each cell of the box, and RLE about two for each live cell.
    const LARGEST_BOX: f64 = (1u64 << 36) as f64;
    const MAX_LIVE_CELLS: u128 = 1 << 32;

    let found = quadtree::bounding_box(tree);
    let by_bands = |out| write(out, encoding, header, found, |band| Ok(quadtree::read(tree, band)));
    let Some(bounds) = found.filter(|bounds| bounds.cells() > SMALL_BOX) else { return by_bands(out) };
    let is_vast = bounds.cells() > LARGEST_BOX;
    let written = match encoding.format {
        Format::Plaintext | Format::Npy | Format::Png | Format::Pbm => {
            return if is_vast { Err(WriteError::TooLarge { bounds, population: None }) } else { by_bands(out) };
        }
        Format::Rle => match Counter::default().occupied(tree.store, tree.root.node) {
            count if is_vast && count > MAX_LIVE_CELLS => Err(WriteError::TooLarge { bounds, population: Some(count) }),
            _ => encode(out, encoding, header, |out| Ok(rle::write_tree(out, header, tree, bounds)?)),
        },
        Format::Macrocell => encode(out, encoding, header, |out| Ok(macrocell::write_tree(out, header, tree)?)),
        Format::Snapshot => encode(out, encoding, header, |out| snapshot::write_tree(out, header, tree, bounds)),
    };
    written.map(|()| if encoding.format == Format::Macrocell { macrocell_notices(header) } else { Vec::new() })
}

/// Golly 3 cannot open a macrocell file that has a table in it.
fn macrocell_notices(header: &Header) -> Vec<String> {
    let notice = |name: &String| format!("a .mc file has no room for the table of {name}; .rle and .ash keep it");
    Vec::from_iter(header.embedded_table().map(|table| notice(&table.name)))
}

/// The rectangles that `write` asks for: bands from the top. A snapshot takes a very wide band in several
/// pieces, from the left.
pub fn parts(format: Format, header: &Header, bounds: Option<Rect>) -> Box<dyn Iterator<Item = Rect>> {
    let Some(bounds) = bounds.filter(|bounds| bounds.size().is_ok()) else { return Box::new(std::iter::empty()) };
    match format {
        Format::Rle | Format::Plaintext | Format::Npy | Format::Png | Format::Pbm => Box::new(bands(bounds, header, 1)),
        Format::Macrocell => Box::new(macrocell::parts(bounds, header)),
        Format::Snapshot => Box::new(snapshot::parts(bounds, header)),
    }
}

/// Gives `write` a buffered output, which is gzipped if the encoding says so.
fn encode<T, E: From<WriteError>>(
    out: &mut dyn Write,
    encoding: Encoding,
    header: &Header,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    /// Higher levels take several times as long on a soup, and save little.
    const GZIP_LEVEL: u32 = 2;
    if let Some(line) = &header.rule {
        encoding.check(&line.rule)?;
    }
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(256 << 10, out);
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
