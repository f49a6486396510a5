//! Netpbm's bitmap, in which 1 is live. The image crate reads only the header, because it would hold all the pixels in
//! memory.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use image::codecs::pnm::{PnmDecoder, SampleEncoding};

use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::limits::MAX_BYTES_WITHOUT_CELLS;
use crate::pattern::shared::enlargement::EnlargementSurvey;
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::support::wording::grouped;

/// The maximum number of pixels that are read at a time.
const PIXELS_PER_READ: u32 = 1 << 16;

/// A comment that ashfield writes after the pixels of a picture that would otherwise be taken for an enlargement.
const TRUE_SIZE_MARK: &[u8] = b"\n# ashfield: each pixel is a cell\n";

/// Returns the digit after the P, if a file starts like any of Netpbm's formats. A width and a height must follow the
/// digit, because a pattern's title may be "P4 oscillator".
pub fn variant(start: &[u8]) -> Option<u8> {
    let text = String::from_utf8_lossy(start);
    let mut words =
        text.split(['\n', '\r']).flat_map(|line| line.split('#').next()).flat_map(str::split_ascii_whitespace);
    let &[b'P', digit @ b'1'..=b'6'] = words.next()?.as_bytes() else { return None };
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    (start[0] == b'P' && is_number(words.next()?) && is_number(words.next()?)).then_some(digit)
}

fn fault(cause: String) -> ReadError {
    ReadError::Binary { format: "PBM", cause }
}

/// What `read` finds, besides the cells that go to its sink.
pub struct ParsedPbm {
    pub cells: ParsedCells,
    /// Whether the file ends with `TRUE_SIZE_MARK`, which says that ashfield wrote it with one pixel for each cell.
    pub has_true_size_mark: bool,
}

/// Sends a cell for each pixel to `sink`.
pub fn read<S: CellSink>(input: impl Read, sink: &mut S, limits: Limits) -> Result<ParsedPbm, S::Error> {
    let decoder =
        PnmDecoder::new(BufReader::new(input)).map_err(|error| fault(format!("its header is damaged ({error})")))?;
    let (mut input, header) = decoder.into_inner();
    if header.width() == 0 || header.height() == 0 {
        let size = format!("{}x{}", header.width(), header.height());
        return Err(fault(format!("its header says {size}, so it has no pixels; correct that")).into());
    }
    let size = raster::claimed_size(header.width().into(), header.height().into(), limits)?;
    let mut rows = StateRows::new(sink);
    let mut bytes = Vec::new();
    let mut states = Vec::new();
    for y in 0..header.height() {
        for x in (0..header.width()).step_by(PIXELS_PER_READ as usize) {
            let count = PIXELS_PER_READ.min(header.width() - x) as usize;
            let outcome = if header.subtype().sample_encoding() == SampleEncoding::Binary {
                read_binary_pixels(&mut input, count, &mut bytes, &mut states)
            } else {
                read_text_pixels(&mut input, count, &mut states)
            };
            outcome.map_err(|error| error_in_row(error, y, header.height()))?;
            rows.add(Point { x: x.into(), y: y.into() }, &states)?;
            states.clear();
        }
    }
    let mut ending = Vec::new();
    input.by_ref().take(TRUE_SIZE_MARK.len() as u64).read_to_end(&mut ending).map_err(ReadError::from)?;
    // Only blanks and comments may follow the pixels, so the search for another digit must reach the end.
    match next_digit(&mut ending.as_slice().chain(input)) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Ok(ParsedPbm { cells: rows.finish(size), has_true_size_mark: ending == TRUE_SIZE_MARK })
        }
        Err(error) if error.kind() != ErrorKind::InvalidData => Err(ReadError::from(error).into()),
        _ => Err(fault(format!("it has more pixels than the {size} of its header; correct that")).into()),
    }
}

/// Appends `count` pixels of the binary variant to `states`. `bytes` is a scratch buffer.
fn read_binary_pixels(
    input: &mut impl Read,
    count: usize,
    bytes: &mut Vec<u8>,
    states: &mut Vec<u8>,
) -> io::Result<()> {
    bytes.resize(count.div_ceil(8), 0);
    input.read_exact(bytes)?;
    states.extend((0..count).map(|x| bytes[x / 8] >> (7 - x % 8) & 1));
    Ok(())
}

/// Appends `count` pixels of the text variant to `states`.
fn read_text_pixels(input: &mut impl BufRead, count: usize, states: &mut Vec<u8>) -> io::Result<()> {
    for _ in 0..count {
        states.push(next_digit(input)?);
    }
    Ok(())
}

/// Describes an error that occurred while row `y` was being read.
fn error_in_row(error: io::Error, y: u32, height: u32) -> ReadError {
    let place = format!("row {} of {}", grouped(y + 1), grouped(height));
    match error.kind() {
        ErrorKind::UnexpectedEof => fault(format!("it is cut short in {place}; save or copy it again")),
        ErrorKind::InvalidData => fault(format!("{error}, in {place}")),
        _ => error.into(),
    }
}

/// Returns the next pixel of the text variant, and skips any blanks and comments before it.
fn next_digit(input: &mut impl BufRead) -> io::Result<u8> {
    let mut is_comment = false;
    for byte in input.take(MAX_BYTES_WITHOUT_CELLS).bytes() {
        match byte? {
            b'\n' | b'\r' => is_comment = false,
            byte if is_comment || byte.is_ascii_whitespace() => {}
            b'#' => is_comment = true,
            digit @ (b'0' | b'1') => return Ok(digit - b'0'),
            other => {
                return Err(io::Error::new(ErrorKind::InvalidData, format!("{:?} is not 0 or 1", char::from(other))));
            }
        }
    }
    Err(ErrorKind::UnexpectedEof.into())
}

pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Rect,
    read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let mut put = |bytes: &[u8]| out.write_all(bytes).map_err(|error| E::from(error.into()));
    put(format!("P4\n{} {}\n", bounds.width(), bounds.height()).as_bytes())?;
    let mut survey = EnlargementSurvey::default();
    let mut rows_written = 0;
    raster::for_each_row(header, bounds, read, |band, y| {
        for (x, &cells) in (0..).step_by(64).zip(band.row(y, 0)) {
            survey.add_word(Point { x, y: rows_written }, cells);
        }
        rows_written += 1;
        put(&raster::packed_row(band, y))
    })?;
    let size = Size::clamped(bounds.width(), bounds.height());
    if survey.scale(size) > 1 { put(TRUE_SIZE_MARK) } else { Ok(()) }
}
