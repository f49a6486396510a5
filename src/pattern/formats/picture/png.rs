//! PNG, which is read and written a row at a time. The image crate would hold all the pixels, so this uses its decoder.

use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};

use png::{BitDepth, ColorType, DecodingError, EncodingError};

use super::Description;
use crate::life::{BitGrid, Rect};
use crate::pattern::shared::raster;
use crate::pattern::shared::tones::{Pixel, seen};
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::support::wording::grouped;

/// The keyword and the text with which a PNG of ours says that white is live.
const LIVE_TONE: [&str; 2] = ["Live cells", "white"];

/// A row is held whole, and so is an interlaced picture. This limits either, in pixels.
const MAX_HELD: u64 = 1 << 25;
pub const WIDEST: u64 = 1 << 22;

/// The decoder asks for a reader that can seek, but reads straight through.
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
) -> Result<Description, E> {
    let mut decoder = png::Decoder::new(BufReader::new(Unseekable(input)));
    decoder.set_transformations(png::Transformations::EXPAND);
    let info = decoder.read_header_info().map_err(|error| damage(error, "its header"))?;
    let size = raster::claimed_size(info.width.into(), info.height.into(), limits)?;
    let is_interlaced = info.interlaced;
    if u64::from(size.width()) > WIDEST {
        return Err(fault(format!("it is {size}, and the limit is {} pixels across", grouped(WIDEST))).into());
    } else if is_interlaced && size.cells() > MAX_HELD {
        let limit = grouped(MAX_HELD);
        return Err(fault(format!("it is {size}, and the limit is {limit} pixels; save it without interlacing")).into());
    }
    let mut reader = decoder.read_info().map_err(|error| damage(error, "its header"))?;
    let (colours, depth) = reader.output_color_type();
    let row_bytes = reader.output_line_size(size.width()).expect("the width is limited");
    let mut bytes = vec![0; row_bytes * if is_interlaced { size.height() as usize } else { 1 }];
    let mut pixels = Vec::new();
    if is_interlaced {
        reader.next_frame(&mut bytes).map_err(|error| damage(error, "its pixels"))?;
    }
    for y in size.area().rows() {
        if !is_interlaced {
            reader.read_row(&mut bytes).map_err(|error| damage(error, &format!("row {}", grouped(y + 1))))?;
        }
        let row = &bytes[if is_interlaced { y as usize * row_bytes } else { 0 }..][..row_bytes];
        match depth {
            BitDepth::Sixteen => fill_pixels(row.as_chunks().0, u16::from_be_bytes, colours, &mut pixels),
            _ => fill_pixels(row, |sample| 257 * u16::from(sample), colours, &mut pixels),
        }
        on_row(y, &pixels)?;
    }
    reader.finish().map_err(|error| damage(error, "its end"))?;
    let info = reader.info();
    let is_ours = info.uncompressed_latin1_text.iter().any(|chunk| [&chunk.keyword, &chunk.text] == LIVE_TONE);
    let has_more_frames = info.animation_control.is_some_and(|animation| animation.num_frames > 1);
    Ok(Description { size, is_ours, has_more_frames, may_be_cut_short: false })
}

fn fill_pixels<T: Copy>(samples: &[T], widen: impl Fn(T) -> u16, colours: ColorType, pixels: &mut Vec<Pixel>) {
    let opaque = |[red, green, blue]: [T; 3]| [widen(red), widen(green), widen(blue), u16::MAX];
    pixels.clear();
    match colours {
        ColorType::Rgba => pixels.extend(samples.as_chunks().0.iter().map(|pixel| seen(pixel.map(&widen)))),
        ColorType::Rgb => pixels.extend(samples.as_chunks().0.iter().copied().map(opaque)),
        ColorType::GrayscaleAlpha => pixels
            .extend(samples.as_chunks().0.iter().map(|&[grey, alpha]| seen([grey, grey, grey, alpha].map(&widen)))),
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
    encoder.add_text_chunk(LIVE_TONE[0].into(), LIVE_TONE[1].into()).map_err(failure)?;
    let mut writer = encoder.write_header().map_err(failure)?;
    let mut rows = writer.stream_writer_with_size(1 << 16).map_err(failure)?;
    raster::for_each_row(header, bounds, read, |band, y| {
        Ok(rows.write_all(&raster::packed_row(band, y)).map_err(WriteError::from)?)
    })?;
    rows.finish().map_err(failure)?;
    Ok(writer.finish().map_err(failure)?)
}
