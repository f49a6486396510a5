//! Netpbm's bitmap, in which 1 is live. The image crate reads the header. It would hold all the pixels, so those are read here.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};

use image::codecs::pnm::{PnmDecoder, SampleEncoding};

use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::limits::MAX_BYTES_WITHOUT_CELLS;
use crate::pattern::shared::enlargement::EnlargementSurvey;
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::support::wording::grouped;

/// The pixels that are read at a time.
const PART: u32 = 1 << 16;

/// This comment follows the pixels of a picture of ours that would otherwise be taken for an enlargement.
const TRUE_SIZE_MARK: &[u8] = b"\n# ashfield: each pixel is a cell\n";

/// The digit after the P of any of Netpbm's formats. The size must follow, since a pattern's title may be "P4 oscillator".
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

/// Gives a cell for each pixel. Also returns whether the file ends with `TRUE_SIZE_MARK`.
pub fn read<S: CellSink>(input: impl Read, sink: &mut S, limits: Limits) -> Result<(ParsedCells, bool), S::Error> {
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
    for (y, x) in (0..header.height()).flat_map(|y| (0..header.width()).step_by(PART as usize).map(move |x| (y, x))) {
        let count = PART.min(header.width() - x) as usize;
        let read = if header.subtype().sample_encoding() == SampleEncoding::Binary {
            bytes.resize(count.div_ceil(8), 0);
            input.read_exact(&mut bytes).map(|()| states.extend((0..count).map(|at| bytes[at / 8] >> (7 - at % 8) & 1)))
        } else {
            (0..count).try_for_each(|_| next_digit(&mut input).map(|state| states.push(state)))
        };
        let place = || format!("row {} of {}", grouped(y + 1), grouped(header.height()));
        read.map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => fault(format!("it is cut short in {}; save or copy it again", place())),
            ErrorKind::InvalidData => fault(format!("{error}, in {}", place())),
            _ => error.into(),
        })?;
        rows.add(Point { x: x.into(), y: y.into() }, &states)?;
        states.clear();
    }
    let mut ending = Vec::new();
    input.by_ref().take(TRUE_SIZE_MARK.len() as u64).read_to_end(&mut ending).map_err(ReadError::from)?;
    match next_digit(&mut ending.as_slice().chain(input)) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok((rows.finish(size), ending == TRUE_SIZE_MARK)),
        Err(error) if error.kind() != ErrorKind::InvalidData => Err(ReadError::from(error).into()),
        _ => Err(fault(format!("it has more pixels than the {size} of its header; correct that")).into()),
    }
}

/// For the variant that is text.
fn next_digit(input: &mut impl BufRead) -> std::io::Result<u8> {
    let mut is_comment = false;
    for byte in input.take(MAX_BYTES_WITHOUT_CELLS).bytes() {
        match byte? {
            b'\n' | b'\r' => is_comment = false,
            byte if is_comment || byte.is_ascii_whitespace() => {}
            b'#' => is_comment = true,
            digit @ (b'0' | b'1') => return Ok(digit - b'0'),
            other => {
                return Err(std::io::Error::new(
                    ErrorKind::InvalidData,
                    format!("{:?} is not 0 or 1", char::from(other)),
                ));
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
