//! Pictures, whose tones must be turned into cells. A first pass finds out which tone is live, and later passes read
//! the cells.

mod in_memory;
mod png;

use std::io::Read;

use image::ImageFormat;

use crate::life::{Point, Size};
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::raster::StateRows;
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::tones::{LiveTone, Pixel, ToneSurvey};
use crate::pattern::{Limits, ReadError};

pub use self::png::{MAX_PNG_WIDTH, write};

/// What decoding finds besides the pixels.
struct PictureInfo {
    size: Size,
    /// Whether ashfield wrote the picture, which then has a pixel for each cell and white for live ones.
    is_ours: bool,
    has_more_frames: bool,
    may_be_cut_short: bool,
}

/// What the first pass finds.
pub struct PictureSurvey {
    pub tone: LiveTone,
    /// Whether ashfield wrote the picture.
    pub is_ours: bool,
    pub notices: Vec<String>,
    /// Notices about the parts of the picture that the cells do not hold.
    pub unread: Vec<String>,
}

/// Calls `on_row` with each row's pixels.
fn decode<E: From<ReadError>>(
    input: &mut dyn Read,
    format: ImageFormat,
    limits: Limits,
    on_row: impl FnMut(u32, &[Pixel]) -> Result<(), E>,
) -> Result<PictureInfo, E> {
    match format {
        ImageFormat::Png => self::png::decode(input, limits, on_row),
        _ => in_memory::decode(input, format, on_row),
    }
}

/// Makes the first pass over a picture, which chooses the live tone.
pub fn survey(mut input: impl Read, format: ImageFormat, limits: Limits) -> Result<PictureSurvey, ReadError> {
    let mut tones = ToneSurvey::default();
    let info = decode::<ReadError>(&mut input, format, limits, |_, row| {
        tones.add(row);
        Ok(())
    })?;
    let (tone, notice) = tones.choose(info.is_ours);
    let mut survey = PictureSurvey { tone, is_ours: info.is_ours, notices: Vec::new(), unread: Vec::new() };
    if let Some(notice) = notice {
        match tone {
            LiveTone::Dithered { .. } => survey.unread.push(notice),
            LiveTone::None | LiveTone::Only(_) => survey.notices.push(notice),
        }
    }
    if info.has_more_frames {
        survey.unread.push("it holds several frames; only the first is read".into());
    }
    if info.may_be_cut_short {
        survey.notices.push("it may be cut short: it lacks the mark at the end of a JPEG".into());
    }
    Ok(survey)
}

/// Sends a cell for each pixel to `sink`. `tone` is the live tone that `survey` chose.
pub fn read<S: CellSink>(
    mut input: impl Read,
    format: ImageFormat,
    tone: LiveTone,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let mut rows = StateRows::new(sink);
    let mut dither_errors = Vec::new();
    let mut states = Vec::new();
    let info = decode(&mut input, format, limits, |y, row| {
        tone.convert(row, &mut dither_errors, &mut states);
        rows.add(Point { x: 0, y: y.into() }, &states)
    })?;
    Ok(rows.finish(info.size))
}
