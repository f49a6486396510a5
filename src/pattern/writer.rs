//! The list of formats that are written. Chooses one by the file's extension, and applies gzip.

use std::ffi::OsStr;
use std::io::{BufWriter, IntoInnerError, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::formats::{macrocell, plaintext, rle, snapshot};
use super::shared::bands::bands;
use super::{Header, WriteError};
use crate::life::{BitGrid, Rect, Rule};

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
        let format = match extension.to_ascii_lowercase().as_str() {
            "" | "rle" => Format::Rle,
            "cells" => Format::Plaintext,
            "ash" => Format::Snapshot,
            "mc" => Format::Macrocell,
            _ => return Err(WriteError::Extension(extension.into())),
        };
        Ok(Self { format, gzip })
    }

    /// Refuses a format that cannot hold the rule's states.
    pub fn check(self, rule: &Rule) -> Result<(), WriteError> {
        if self.format == Format::Plaintext && rule.states() > 2 {
            return Err(WriteError::TooManyStates(rule.clone()));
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
    read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<Vec<String>, E> {
    /// Higher levels take several times as long on a soup, and save little.
    const GZIP_LEVEL: u32 = 2;
    if let Some(line) = &header.rule {
        encoding.check(&line.rule)?;
    }
    if bounds.is_some_and(|bounds| bounds.size().is_err()) {
        return Err(WriteError::TooLarge.into());
    }
    let notices = if encoding.gzip {
        let mut packed = GzEncoder::new(&mut *out, Compression::new(GZIP_LEVEL));
        let notices = write_format(&mut packed, encoding.format, header, bounds, read)?;
        packed.finish().map_err(WriteError::from)?;
        notices
    } else {
        write_format(out, encoding.format, header, bounds, read)?
    };
    out.flush().map_err(WriteError::from)?;
    Ok(notices)
}

/// The rectangles that `write` asks for: bands from the top. A snapshot takes a very wide band in several
/// pieces, from the left.
pub fn parts(format: Format, header: &Header, bounds: Option<Rect>) -> Box<dyn Iterator<Item = Rect>> {
    let Some(bounds) = bounds.filter(|bounds| bounds.size().is_ok()) else { return Box::new(std::iter::empty()) };
    match format {
        Format::Rle | Format::Plaintext => Box::new(bands(bounds, header, 1)),
        Format::Macrocell => Box::new(macrocell::parts(bounds, header)),
        Format::Snapshot => Box::new(snapshot::parts(bounds, header)),
    }
}

fn write_format<E: From<WriteError>>(
    out: &mut dyn Write,
    format: Format,
    header: &Header,
    bounds: Option<Rect>,
    read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<Vec<String>, E> {
    let mut out = BufWriter::with_capacity(256 << 10, out);
    let mut notices = Vec::new();
    match format {
        Format::Rle => rle::write(&mut out, header, bounds, read)?,
        Format::Macrocell => macrocell::write(&mut out, header, bounds, read)?,
        Format::Snapshot => snapshot::write(&mut out, header, bounds, read)?,
        Format::Plaintext => notices = plaintext::write(&mut out, header, bounds, read)?,
    }
    out.into_inner().map_err(IntoInnerError::into_error).map_err(WriteError::from)?;
    Ok(notices)
}
