//! The passes over a file. The first checks and measures it, and the later ones deliver its cells.

use std::io::Read;

use super::formats::{npy, npz, pbm, picture, snapshot};
use super::input::{self, OpenedInput, StoredInput};
use super::shared::enlargement::{EnlargementSurvey, ShrinkingSink, SurveyingSink};
use super::shared::parsed::{CellStorage, FilePlacement, ParsedCells, ScannedFile};
use super::shared::sink::{CellSink, ExtentSink};
use super::shared::tones::LiveTone;
use super::{Limits, ReadError, RuleFinder, reader};
use crate::life::Size;

/// The result of the first pass.
pub struct Scan {
    pub file: ScannedFile,
    /// The sink that measured the cells which the parser streamed.
    pub streamed: ExtentSink,
}

/// Makes the first pass. It reads `input` only once, so `input` may be a pipe. The caller must give the result to
/// `complete`.
pub fn scan(input: impl Read, limits: Limits, rules: &RuleFinder) -> Result<Scan, ReadError> {
    let mut streamed = ExtentSink::new(limits);
    let file = match input::open(input)? {
        OpenedInput::Text(mut text) => reader::read(&mut text, &mut streamed, limits, rules)?,
        OpenedInput::Snapshot(bytes) => snapshot::scan(bytes, limits)?,
        OpenedInput::Npy(bytes) => npy::read(bytes, &mut streamed, limits)?.without_header(),
        OpenedInput::Npz(bytes) => {
            let (cells, notice) = npz::read_first(bytes, |array| npy::read(array, &mut streamed, limits))?;
            ScannedFile { unread: Vec::from_iter(notice), ..cells.without_header() }
        }
        OpenedInput::Pbm(bytes) => {
            let mut sink = SurveyingSink { inner: &mut streamed, survey: EnlargementSurvey::default() };
            let parsed = pbm::read(bytes, &mut sink, limits)?;
            // A picture that ashfield wrote has one pixel for each cell, whatever it looks like.
            let survey = if parsed.has_true_size_mark { None } else { Some(sink.survey) };
            return Ok(shrunk_to_true_size(
                Scan { file: parsed.cells.without_header(), streamed },
                LiveTone::None,
                survey,
            ));
        }
        OpenedInput::Picture(bytes, format) => {
            let survey = picture::survey(bytes, format, limits)?;
            let cells =
                CellStorage::Surveyed { tone: survey.tone, is_written_by_ashfield: survey.is_written_by_ashfield };
            ScannedFile {
                notices: survey.notices,
                unread: survey.unread,
                ..ParsedCells::two_state(cells, false).without_header()
            }
        }
    };
    Ok(Scan { file, streamed })
}

/// Makes the extra pass that two kinds of file need before they can be measured, and returns any other scan unchanged.
///
/// A text whose states were flattened by mistake is scanned again with its rule table. A picture is decoded again to
/// find its cells, because the first pass only chose the live tone.
pub fn complete(first: Scan, stored: &StoredInput, limits: Limits) -> Result<Scan, ReadError> {
    if let Some(table) = &first.file.table_for_states {
        return scan(stored.reader(), limits, &RuleFinder::default().with_known_rule(Some(table)));
    }
    let Scan { mut file, mut streamed } = first;
    let CellStorage::Surveyed { tone, is_written_by_ashfield } = file.cells else { return Ok(Scan { file, streamed }) };
    let OpenedInput::Picture(bytes, format) = input::open(stored.reader())? else { return Err(ReadError::Changed) };
    let mut sink = SurveyingSink { inner: &mut streamed, survey: EnlargementSurvey::default() };
    let cells = picture::read(bytes, format, tone, &mut sink, limits)?;
    file.highest_state = cells.highest_state;
    file.placement = cells.placement;
    let has_two_tones = matches!(tone, LiveTone::Only(_));
    let survey = if has_two_tones && !is_written_by_ashfield { Some(sink.survey) } else { None };
    Ok(shrunk_to_true_size(Scan { file, streamed }, tone, survey))
}

/// Records the scale at which a picture is read. If the picture draws each cell as a square of pixels, this also
/// shrinks its frame and its bounding box, and adds a notice. `survey` is `None` for a picture that cannot be such an
/// enlargement.
fn shrunk_to_true_size(mut scan: Scan, tone: LiveTone, survey: Option<EnlargementSurvey>) -> Scan {
    let FilePlacement::Framed(frame) = &mut scan.file.placement else { unreachable!("a picture has a frame") };
    let scale = survey.map_or(1, |survey| survey.scale(frame.size));
    scan.file.cells = CellStorage::Pixels { tone, scale };
    if scale > 1 {
        frame.size = Size::of(frame.size.width() / scale, frame.size.height() / scale);
        scan.streamed.shrink(scale);
        let notice = format!("the picture draws each cell as {scale}x{scale} pixels, so it is read as {}", frame.size);
        scan.file.unread.push(notice);
    }
    scan
}

/// Parses a file again and gives its cells to `sink`. This is for formats whose cells are not kept in memory.
pub fn read_again<S: CellSink>(
    stored: &StoredInput,
    cells: &CellStorage,
    rules: &RuleFinder,
    sink: &mut S,
    limits: Limits,
) -> Result<(), S::Error> {
    match (input::open(stored.reader())?, cells) {
        (opened, &CellStorage::Pixels { tone, scale: 1 }) => read_pixels(opened, tone, sink, limits),
        (opened, &CellStorage::Pixels { tone, scale }) => {
            read_pixels(opened, tone, &mut ShrinkingSink { inner: sink, scale: scale.into() }, limits)
        }
        (OpenedInput::Text(mut text), _) => reader::read(&mut text, sink, limits, rules).map(drop),
        (OpenedInput::Npy(bytes), _) => npy::read(bytes, sink, limits).map(drop),
        (OpenedInput::Npz(bytes), _) => npz::read_first(bytes, |array| npy::read(array, sink, limits)).map(drop),
        _ => Err(ReadError::Changed.into()),
    }
}

fn read_pixels<S: CellSink>(opened: OpenedInput, tone: LiveTone, sink: &mut S, limits: Limits) -> Result<(), S::Error> {
    match opened {
        OpenedInput::Pbm(bytes) => pbm::read(bytes, sink, limits).map(drop),
        OpenedInput::Picture(bytes, format) => picture::read(bytes, format, tone, sink, limits).map(drop),
        _ => Err(ReadError::Changed.into()),
    }
}
