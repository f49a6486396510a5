//! BMP, GIF, JPEG, PGM and PPM. The image crate decodes a whole picture into memory, so their size is limited.

use std::io::{Cursor, Read};
use std::ops::Range;

use bytesize::ByteSize;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::PictureInfo;
use crate::life::Size;
use crate::pattern::ReadError;
use crate::pattern::shared::tones::{Pixel, normalise_transparent};
use crate::support::wording::grouped;

const MAX_PIXELS: u64 = 1 << 26;
const MAX_FILE_BYTES: u64 = 512 << 20;

/// The lightnesses that are too far from both black and white to be the noise of JPEG's compression.
const MID_TONES: Range<u8> = 96..160;

fn fault(cause: String) -> ReadError {
    ReadError::Binary { format: "picture", cause }
}

fn damage(error: ImageError) -> ReadError {
    fault(format!("it is cut short or damaged ({}); save or copy it again", error.to_string().trim()))
}

/// Decodes a picture, and calls `on_row` with the number and the pixels of each row.
pub fn decode<E: From<ReadError>>(
    input: &mut dyn Read,
    format: ImageFormat,
    mut on_row: impl FnMut(u32, &[Pixel]) -> Result<(), E>,
) -> Result<PictureInfo, E> {
    if !format.reading_enabled() {
        let kind = "a picture of a kind that ashfield does not read";
        return Err(ReadError::OtherKind { kind, advice: "save it as PNG" }.into());
    }
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(ReadError::from)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(
            fault(format!("it is longer than the limit of {}; save it as PNG", ByteSize(MAX_FILE_BYTES))).into()
        );
    }
    let (mut picture, size) = decode_upright(&bytes, format)?;
    let is_jpeg = format == ImageFormat::Jpeg;
    if is_jpeg {
        remove_compression_noise(&mut picture);
    }
    for y in size.area().rows() {
        let row = picture.crop_imm(0, y, size.width(), 1).into_rgba16();
        let pixels: Vec<Pixel> = row.pixels().map(|pixel| normalise_transparent(pixel.0)).collect();
        on_row(y, &pixels)?;
    }
    let has_more_frames = format == ImageFormat::Gif && has_second_frame(&bytes).map_err(damage)?;
    Ok(PictureInfo {
        size,
        is_written_by_ashfield: false,
        has_more_frames,
        may_be_cut_short: is_jpeg && lacks_end_mark(&bytes),
    })
}

/// Decodes a picture and turns it upright. A camera may store a picture on its side, and record that in the file.
fn decode_upright(bytes: &[u8], format: ImageFormat) -> Result<(DynamicImage, Size), ReadError> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damage)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    if !(1..=MAX_PIXELS).contains(&pixels) {
        let limit = grouped(MAX_PIXELS);
        return Err(fault(format!("it is {width}x{height}, and the limit is 1 to {limit} pixels; save it as PNG")));
    }
    let orientation = decoder.orientation().map_err(damage)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damage)?;
    picture.apply_orientation(orientation);
    let size = Size::of(picture.width(), picture.height());
    Ok((picture, size))
}

/// Restores a black and white picture, which JPEG blurs into many tones near those two. A picture with any tone in
/// `MID_TONES` is left as it is.
fn remove_compression_noise(picture: &mut DynamicImage) {
    let mut grey = picture.to_luma8();
    if grey.iter().all(|lightness| !MID_TONES.contains(lightness)) {
        for lightness in grey.iter_mut() {
            *lightness = if *lightness < 128 { 0 } else { 255 }
        }
        *picture = grey.into();
    }
}

fn has_second_frame(gif: &[u8]) -> Result<bool, ImageError> {
    match GifDecoder::new(Cursor::new(gif))?.into_frames().nth(1) {
        Some(Ok(_)) => Ok(true),
        Some(Err(error)) => Err(error),
        None => Ok(false),
    }
}

/// Whether a JPEG has no end mark after its last scan. The decoder does not report that, but fills in whatever is
/// missing.
fn lacks_end_mark(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: &[u8] = b"\xff\xda";
    const END_OF_IMAGE: &[u8] = b"\xff\xd9";
    let Some(last_scan) = memchr::memmem::rfind(jpeg, START_OF_SCAN) else { return false };
    memchr::memmem::rfind(jpeg, END_OF_IMAGE).is_none_or(|end| end < last_scan)
}
