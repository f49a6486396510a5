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
use crate::pattern::shared::tones::{LiveTone, Pixel, ToneSurvey, WHITE};
use crate::pattern::{Limits, ReadError};

pub use self::png::{MAX_PNG_WIDTH, write};

/// What decoding finds besides the pixels.
struct PictureInfo {
    size: Size,
    /// Whether ashfield wrote the picture, which then has a pixel for each cell and white for live ones.
    is_written_by_ashfield: bool,
    has_more_frames: bool,
    may_be_cut_short: bool,
}

/// What the first pass finds.
pub struct PictureSurvey {
    pub tone: LiveTone,
    pub is_written_by_ashfield: bool,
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
    let mut notices = Vec::new();
    let mut unread = Vec::new();
    let tone = if info.is_written_by_ashfield && tones.is_black_and_white() {
        // The picture itself says that white is live, so the choice needs no notice.
        LiveTone::Only(WHITE)
    } else {
        let (tone, notice) = tones.choose();
        match tone {
            LiveTone::Dithered { .. } => unread.push(notice),
            LiveTone::None | LiveTone::Only(_) => notices.push(notice),
        }
        tone
    };
    if info.has_more_frames {
        unread.push("it holds several frames; only the first is read".into());
    }
    if info.may_be_cut_short {
        notices.push("it may be cut short: it lacks the mark at the end of a JPEG".into());
    }
    Ok(PictureSurvey { tone, is_written_by_ashfield: info.is_written_by_ashfield, notices, unread })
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
