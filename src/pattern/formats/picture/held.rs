//! BMP, GIF, JPEG, PGM and PPM. The image crate decodes them whole.

use std::io::{Cursor, Read};

use bytesize::ByteSize;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::Description;
use crate::life::Size;
use crate::pattern::ReadError;
use crate::pattern::shared::tones::{Pixel, seen};
use crate::support::wording::grouped;

const MAX_PIXELS: u64 = 1 << 26;
const LONGEST_FILE: u64 = 512 << 20;

fn fault(cause: String) -> ReadError {
    ReadError::Binary { format: "picture", cause }
}

fn damage(error: ImageError) -> ReadError {
    fault(format!("it is cut short or damaged ({}); save or copy it again", error.to_string().trim()))
}

pub fn decode<E: From<ReadError>>(
    input: &mut dyn Read,
    format: ImageFormat,
    mut on_row: impl FnMut(u32, &[Pixel]) -> Result<(), E>,
) -> Result<Description, E> {
    if !format.reading_enabled() {
        let kind = "a picture of a kind that ashfield does not read";
        return Err(ReadError::OtherKind { kind, advice: "save it as PNG" }.into());
    }
    let mut bytes = Vec::new();
    input.take(LONGEST_FILE + 1).read_to_end(&mut bytes).map_err(ReadError::from)?;
    if bytes.len() as u64 > LONGEST_FILE {
        return Err(fault(format!("it is longer than the limit of {}; save it as PNG", ByteSize(LONGEST_FILE))).into());
    }
    let (mut picture, size) = decode_upright(&bytes, format)?;
    let is_jpeg = format == ImageFormat::Jpeg;
    if is_jpeg {
        remove_compression_noise(&mut picture);
    }
    for y in size.area().rows() {
        let row = picture.crop_imm(0, y, size.width(), 1).into_rgba16();
        let pixels: Vec<Pixel> = row.pixels().map(|pixel| seen(pixel.0)).collect();
        on_row(y, &pixels)?;
    }
    let has_more_frames = format == ImageFormat::Gif && has_second_frame(&bytes).map_err(damage)?;
    Ok(Description { size, is_ours: false, has_more_frames, may_be_cut_short: is_jpeg && lacks_end_mark(&bytes) })
}

/// A camera stores its pictures on their side, and says so.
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

/// JPEG blurs black and white into many tones near them. A picture that has no others gets its two tones back.
fn remove_compression_noise(picture: &mut DynamicImage) {
    let mut grey = picture.to_luma8();
    if grey.iter().all(|lightness| !(96..160).contains(lightness)) {
        for lightness in grey.iter_mut() {
            *lightness = if *lightness < 128 { 0 } else { 255 }
        }
        *picture = grey.into();
    }
}

fn has_second_frame(gif: &[u8]) -> Result<bool, ImageError> {
    Ok(GifDecoder::new(Cursor::new(gif))?.into_frames().nth(1).transpose()?.is_some())
}

/// The decoder fills in whatever is missing from a JPEG's last scan.
fn lacks_end_mark(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: &[u8] = b"\xff\xda";
    const END_OF_IMAGE: &[u8] = b"\xff\xd9";
    memchr::memmem::rfind(jpeg, END_OF_IMAGE) < memchr::memmem::rfind(jpeg, START_OF_SCAN)
}
