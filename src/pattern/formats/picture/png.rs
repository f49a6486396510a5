//! PNG, which is read and written a row at a time. This uses the png crate directly, because the image crate would hold
//! all the pixels in memory.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};

use png::{BitDepth, ColorType, DecodingError, EncodingError};

use super::PictureInfo;
use crate::life::{BitGrid, Rect};
use crate::pattern::shared::raster;
use crate::pattern::shared::tones::{Pixel, normalise_transparent};
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::support::wording::grouped;

/// The keyword and the text of the chunk with which a PNG that ashfield wrote says that white is live.
const LIVE_TONE_KEYWORD: &str = "Live cells";
const LIVE_TONE_TEXT: &str = "white";

/// The maximum size of an interlaced picture, which has to be held in memory whole.
const MAX_INTERLACED_PIXELS: u64 = 1 << 25;

/// The maximum width of a picture in pixels. There is a limit because each row is held in memory whole.
pub const MAX_PNG_WIDTH: u64 = 1 << 22;

/// Multiplying by this widens an 8-bit sample to 16 bits, so that 255 becomes 65,535.
const WIDENING_FACTOR: u16 = 257;

/// Gives a stream a `Seek` that always fails. The decoder requires that trait, but reads straight through.
struct Unseekable<R>(R);

impl<R: Read> Read for Unseekable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R> Seek for Unseekable<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(ErrorKind::Unsupported.into())
    }
}

fn fault(cause: String) -> ReadError {
    ReadError::Binary { format: "PNG", cause }
}

fn damage(error: DecodingError, place: &str) -> ReadError {
    match error {
        DecodingError::IoError(error) if error.kind() != ErrorKind::UnexpectedEof => error.into(),
        DecodingError::IoError(_) => fault(format!("it is cut short in {place}; save or copy it again")),
        _ => fault(format!("it is damaged in {place} ({error}); save or copy it again")),
    }
}

/// Calls `on_row` with each row's pixels.
pub fn decode<E: From<ReadError>>(
    input: &mut dyn Read,
    limits: Limits,
    mut on_row: impl FnMut(u32, &[Pixel]) -> Result<(), E>,
) -> Result<PictureInfo, E> {
    let mut decoder = png::Decoder::new(BufReader::new(Unseekable(input)));
    decoder.set_transformations(png::Transformations::EXPAND);
    let info = decoder.read_header_info().map_err(|error| damage(error, "its header"))?;
    let size = raster::claimed_size(info.width.into(), info.height.into(), limits)?;
    let is_interlaced = info.interlaced;
    if u64::from(size.width()) > MAX_PNG_WIDTH {
        return Err(fault(format!("it is {size}, and the limit is {} pixels across", grouped(MAX_PNG_WIDTH))).into());
    } else if is_interlaced && size.cells() > MAX_INTERLACED_PIXELS {
        let limit = grouped(MAX_INTERLACED_PIXELS);
        return Err(fault(format!("it is {size}, and the limit is {limit} pixels; save it without interlacing")).into());
    }
    let mut reader = decoder.read_info().map_err(|error| damage(error, "its header"))?;
    let (colours, depth) = reader.output_color_type();
    let row_bytes = reader.output_line_size(size.width()).expect("the width is limited");
    let buffered_rows = if is_interlaced { size.height() as usize } else { 1 };
    let mut bytes = vec![0; row_bytes * buffered_rows];
    let mut pixels = Vec::new();
    if is_interlaced {
        reader.next_frame(&mut bytes).map_err(|error| damage(error, "its pixels"))?;
    }
    for y in size.area().rows() {
        if !is_interlaced {
            reader.read_row(&mut bytes).map_err(|error| damage(error, &format!("row {}", grouped(y + 1))))?;
        }
        let row_start = if is_interlaced { y as usize * row_bytes } else { 0 };
        let row = &bytes[row_start..][..row_bytes];
        match depth {
            BitDepth::Sixteen => fill_pixels(row.as_chunks().0, u16::from_be_bytes, colours, &mut pixels),
            _ => fill_pixels(row, |sample| WIDENING_FACTOR * u16::from(sample), colours, &mut pixels),
        }
        on_row(y, &pixels)?;
    }
    reader.finish().map_err(|error| damage(error, "its end"))?;
    let info = reader.info();
    let is_written_by_ashfield = info
        .uncompressed_latin1_text
        .iter()
        .any(|chunk| chunk.keyword == LIVE_TONE_KEYWORD && chunk.text == LIVE_TONE_TEXT);
    let has_more_frames = info.animation_control.is_some_and(|animation| animation.num_frames > 1);
    Ok(PictureInfo { size, is_written_by_ashfield, has_more_frames, may_be_cut_short: false })
}

/// Replaces `pixels` with those of one row. `widen` converts a sample to 16 bits.
fn fill_pixels<T: Copy>(samples: &[T], widen: impl Fn(T) -> u16, colours: ColorType, pixels: &mut Vec<Pixel>) {
    let opaque = |[red, green, blue]: [T; 3]| [widen(red), widen(green), widen(blue), u16::MAX];
    pixels.clear();
    match colours {
        ColorType::Rgba => {
            pixels.extend(samples.as_chunks().0.iter().map(|pixel| normalise_transparent(pixel.map(&widen))))
        }
        ColorType::Rgb => pixels.extend(samples.as_chunks().0.iter().copied().map(opaque)),
        ColorType::GrayscaleAlpha => pixels.extend(
            samples
                .as_chunks()
                .0
                .iter()
                .map(|&[grey, alpha]| normalise_transparent([grey, grey, grey, alpha].map(&widen))),
        ),
        ColorType::Grayscale | ColorType::Indexed => pixels.extend(samples.iter().map(|&grey| opaque([grey; 3]))),
    }
}

pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Rect,
    read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<(), E> {
    let failure = |error: EncodingError| match error {
        EncodingError::IoError(error) => WriteError::Io(error),
        other => WriteError::Io(other.into()),
    };
    let mut encoder = png::Encoder::new(out, bounds.width() as u32, bounds.height() as u32);
    encoder.set_color(ColorType::Grayscale);
    encoder.set_depth(BitDepth::One);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::NoFilter);
    encoder.add_text_chunk(LIVE_TONE_KEYWORD.into(), LIVE_TONE_TEXT.into()).map_err(failure)?;
    let mut writer = encoder.write_header().map_err(failure)?;
    let mut rows = writer.stream_writer_with_size(1 << 16).map_err(failure)?;
    raster::for_each_row(header, bounds, read, |band, y| {
        Ok(rows.write_all(&raster::packed_row(band, y)).map_err(WriteError::from)?)
    })?;
    rows.finish().map_err(failure)?;
    Ok(writer.finish().map_err(failure)?)
}
