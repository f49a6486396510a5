//! Pictures whose tones must be turned into cells. A first pass finds which tone is live, and later ones give the cells.

mod held;
mod png;

use std::io::Read;

use image::ImageFormat;

use crate::life::{Point, Size};
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::raster::StateRows;
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::tones::{LiveTone, Pixel, ToneSurvey};
use crate::pattern::{Limits, ReadError};

pub use self::png::{WIDEST, write};

/// What decoding finds besides the pixels.
struct Description {
    size: Size,
    /// Whether ashfield wrote the picture, which then has a pixel for each cell and white for live ones.
    is_ours: bool,
    has_more_frames: bool,
    may_be_cut_short: bool,
}

/// What the first pass finds.
pub struct PictureSurvey {
    pub tone: LiveTone,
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
) -> Result<Description, E> {
    match format {
        ImageFormat::Png => self::png::decode(input, limits, on_row),
        _ => held::decode(input, format, on_row),
    }
}

pub fn survey(mut input: impl Read, format: ImageFormat, limits: Limits) -> Result<PictureSurvey, ReadError> {
    let mut tones = ToneSurvey::default();
    let description = decode::<ReadError>(&mut input, format, limits, |_, row| {
        tones.add(row);
        Ok(())
    })?;
    let (tone, notice) = tones.choose(description.is_ours);
    let mut survey = PictureSurvey { tone, is_ours: description.is_ours, notices: Vec::new(), unread: Vec::new() };
    match tone {
        LiveTone::Dithered { .. } => survey.unread.extend(notice),
        LiveTone::None | LiveTone::Only(_) => survey.notices.extend(notice),
    }
    if description.has_more_frames {
        survey.unread.push("it holds several frames; only the first is read".into());
    }
    if description.may_be_cut_short {
        survey.notices.push("it may be cut short: it lacks the mark at the end of a JPEG".into());
    }
    Ok(survey)
}

/// Gives a cell for each pixel.
pub fn read<S: CellSink>(
    mut input: impl Read,
    format: ImageFormat,
    tone: LiveTone,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let mut rows = StateRows::new(sink);
    let mut errors = Vec::new();
    let mut states = Vec::new();
    let description = decode(&mut input, format, limits, |y, row| {
        tone.convert(row, &mut errors, &mut states);
        rows.add(Point { x: 0, y: y.into() }, &states)
    })?;
    Ok(rows.finish(description.size))
}
