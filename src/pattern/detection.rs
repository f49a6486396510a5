//! Finds where the pattern of a text starts, and which format it has.
//!
//! Lines are skipped as prose until one starts a pattern. A header line decides the format. Cells without a header do
//! not, because `...` and `***` also occur in prose, so a header a little further down takes priority over them.

use super::ReadError;
use super::formats::board::{self, BoardStart, Survey};
use super::formats::plaintext::{self, PlaintextStart};
use super::formats::{apgcode, array, rle};
use super::notes::NoteField;
use super::other_files::{refuse_other_files, rule_table_refusal};
use super::shared::embedded_tables::{EmbeddedTable, table_name};
use super::shared::fences::without_opening_fences;
use super::shared::preamble::Preamble;
use super::shared::prose::ProseTracker;
use super::shared::text::{Text, TextPosition, after, trimmed};
use super::shared::{cell_rows, stray_rows};

/// The text formats that are read. After detection, the text is at the format's header or its first line of cells.
pub enum DetectedFormat {
    Rle,
    Plaintext(PlaintextStart),
    /// A drawing in two symbols.
    Board(BoardStart),
    /// Rows of numbers. `title` is the line above them, which may name the columns.
    Array {
        title: Option<String>,
    },
    Life105,
    Life106,
    Macrocell,
    MCell,
    /// An apgcode and its position. Unlike with the other formats, the text has been read to its end.
    Apgcode(TextPosition, String),
}

fn format_of_header(line: &str) -> Option<DetectedFormat> {
    if let Some(version) = after(line, "#Life").map(trimmed).filter(|version| version.starts_with("1.0")) {
        Some(if version.starts_with("1.06") { DetectedFormat::Life106 } else { DetectedFormat::Life105 })
    } else if after(line, "#MCell").is_some() {
        Some(DetectedFormat::MCell)
    } else if after(line, "[M2]").is_some() {
        Some(DetectedFormat::Macrocell)
    } else if rle::is_header(line) {
        Some(DetectedFormat::Rle)
    } else {
        None
    }
}

/// Returns whether `line` is a `!Name:` line. Plaintext has no header, so this line serves as one.
fn is_name_line(line: &str) -> bool {
    after(line, "!Name:").is_some()
}

/// Returns whether `line` is the header of a pattern in any format.
pub fn is_header(line: &str) -> bool {
    format_of_header(line).is_some() || is_name_line(line)
}

/// Returns whether `is_wanted` accepts any line in the lookahead, after blanks and opening fences are removed from it.
fn any_line_ahead(text: &mut Text, is_wanted: impl Fn(&str) -> bool) -> Result<bool, ReadError> {
    let mut lines = text.lookahead()?.split(|&byte| byte == b'\n').map(String::from_utf8_lossy);
    Ok(lines.any(|line| is_wanted(without_opening_fences(trimmed(&line)))))
}

/// Returns whether the lookahead holds a pattern other than the numbers on the current line. If it does, the numbers
/// are not read as an array, because they may be that pattern's title or notes.
fn has_other_pattern_ahead(text: &mut Text) -> Result<bool, ReadError> {
    let ahead = text.lookahead()?;
    let below = ahead.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
    if matches!(board::survey(below), Survey::Board(_)) {
        return Ok(true);
    }
    let second_line = below.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let has_second_row = array::start_in(&String::from_utf8_lossy(second_line)).is_some();
    any_line_ahead(text, |line| {
        // Dots alone are what NumPy prints for rows that it leaves out, and stars alone may be a divider.
        let is_plain_row = !has_second_row && cell_rows::resembles_row(line) && !matches!(line, "..." | "...,");
        let is_drawn_row = !line.contains(char::is_numeric) && stray_rows::is_mixed_row(line);
        let is_cells = is_plain_row || is_drawn_row || rle::resembles_cells(line) || apgcode::is_apgcode(line);
        let is_comment = line.starts_with('!') || line.starts_with('#') && !(is_drawn_row && line.contains(['.', '_']));
        is_header(line) || is_cells && !is_comment
    })
}

/// Moves to the start of the pattern, and records the comments on the way in `preamble`.
pub fn detect_format(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
) -> Result<DetectedFormat, ReadError> {
    refuse_other_files(text.lookahead()?)?;
    let mut detector = Detector { text, preamble, prose, skipped: SkippedLines::default() };
    while detector.text.peek_line()?.is_some() {
        if let Some(format) = detector.examine_line()? {
            return Ok(format);
        }
    }
    let Detector { preamble, skipped, .. } = detector;
    match skipped.apgcode {
        Some((position, code)) => {
            if skipped.has_more_apgcodes {
                preamble
                    .leave_unread(format!("it holds several apgcodes; only the one on line {} is read", position.line));
            }
            Ok(DetectedFormat::Apgcode(position, code))
        }
        None if !preamble.tables.is_empty() => Err(rule_table_refusal()),
        None if skipped.has_words => Err(ReadError::NoPattern),
        None => Err(ReadError::Empty),
    }
}

/// What was found in the lines that were skipped above the pattern.
#[derive(Default)]
struct SkippedLines {
    /// Whether any of the lines was not blank.
    has_words: bool,
    /// Whether any of the lines was a `!` comment.
    has_bang_comments: bool,
    has_name_line: bool,
    /// The last line that is neither blank nor a `!` comment.
    last_prose: Option<(TextPosition, String)>,
    /// The line number of the drawing's first row, if that row was skipped. Every skipped line from there on is a dead
    /// row, or a blank line below a `!` comment.
    first_row_line: Option<u64>,
    /// The first apgcode. It is used only if no other pattern follows, because it may be that pattern's title.
    apgcode: Option<(TextPosition, String)>,
    has_more_apgcodes: bool,
    /// The last line of prose that contains `rule =`, and so seems to have an RLE header in its middle.
    mid_line_header: Option<TextPosition>,
    /// Whether cells were skipped because a header follows them.
    awaits_header: bool,
    /// Whether numbers were skipped because another pattern follows them.
    has_title_of_numbers: bool,
    /// The first line at which a board may start. The lines above it have been ruled out.
    next_board_line: u64,
}

struct Detector<'a, 'text> {
    text: &'a mut Text<'text>,
    preamble: &'a mut Preamble,
    prose: &'a mut ProseTracker,
    skipped: SkippedLines,
}

impl Detector<'_, '_> {
    /// Returns the format of the pattern that starts at the current line. If none starts there, it moves further into
    /// the text and returns `None`.
    fn examine_line(&mut self) -> Result<Option<DetectedFormat>, ReadError> {
        let indented_line = self.text.peek_line()?.unwrap_or_default().into_owned();
        let content = trimmed(&indented_line);
        let fence_length = content.len() - without_opening_fences(content).len();
        let is_counted_row = self.skipped.has_bang_comments && plaintext::is_counted_row(content);
        // Boards and arrays are tried before the indentation is skipped, because it may stand for empty columns.
        if fence_length == 0 && !is_counted_row && !indented_line.is_empty() && !self.skipped.awaits_header {
            let line_number = self.text.position().line;
            let board = self.board_here()?;
            if board.is_some() || self.text.position().line != line_number {
                return Ok(board);
            }
            if let Some(array) = self.array_here(&indented_line)? {
                return Ok(Some(array));
            }
        }

        let Some((position, line)) = self.text.peek_content()? else { return Ok(None) };
        let line = trimmed(&line).to_owned();
        if fence_length > 0 {
            self.text.consume(fence_length);
            self.skipped.has_words = true;
            return Ok(None);
        }
        if let Some(format) = format_of_header(&line) {
            if !matches!(format, DetectedFormat::Rle) {
                self.text.skip_line()?;
            }
            return Ok(Some(format));
        }
        if let Some(name) = table_name(&line) {
            self.preamble.tables.push(EmbeddedTable::read(self.text, name.into(), is_header)?);
            return Ok(None);
        }
        if is_name_line(&line) {
            self.skipped.awaits_header = false;
        }
        if let Some(format) = self.bare_cells_here(position, &line, is_counted_row)? {
            return Ok(Some(format));
        }
        self.skip(position, &line)?;
        Ok(None)
    }

    /// Returns the format of the board that starts at the current line, if one does. If it can see only dead rows, it
    /// moves past them and returns `None`.
    fn board_here(&mut self) -> Result<Option<DetectedFormat>, ReadError> {
        let position = self.text.position();
        if self.preamble.corner.is_some() || position.line < self.skipped.next_board_line {
            return Ok(None);
        }
        // An unclear board is an error only if no header follows it.
        let spelling = match board::survey(self.text.lookahead()?) {
            Survey::NoBoard { lines } => {
                self.skipped.next_board_line = position.line + lines;
                return Ok(None);
            }
            Survey::DeadRows { bytes } => {
                self.skipped.first_row_line.get_or_insert(position.line);
                self.text.consume(bytes);
                return Ok(None);
            }
            Survey::Board(spelling) => Ok(spelling),
            Survey::Unclear(cause) => Err(position.error(cause)),
        };
        self.skipped.awaits_header = self.is_overridden_by_header()?;
        if self.skipped.awaits_header {
            return Ok(None);
        }
        let spelling = spelling?;
        self.refuse_row_above(position)?;
        if let Some((above, line)) = &self.skipped.last_prose
            && spelling.resembles_row(line)
        {
            if above.line + 1 == position.line {
                return Err(stray_rows::refusal(*above));
            }
            self.prose.stray_rows.add(*above);
        }
        Ok(Some(DetectedFormat::Board(BoardStart { spelling, dead_rows: self.rows_above(position) })))
    }

    /// Returns the format of the array that starts in `line`, the current line, and moves to its start. Returns `None`
    /// if no array starts there.
    fn array_here(&mut self, line: &str) -> Result<Option<DetectedFormat>, ReadError> {
        if self.skipped.has_title_of_numbers || self.skipped.awaits_header || self.skipped.apgcode.is_some() {
            return Ok(None);
        }
        let Some(start) = array::start_in(line) else { return Ok(None) };
        self.skipped.has_title_of_numbers = has_other_pattern_ahead(self.text)?;
        if self.skipped.has_title_of_numbers {
            return Ok(None);
        }
        self.text.consume(start);
        let title = self.skipped.last_prose.take().map(|(_, title)| title);
        Ok(Some(DetectedFormat::Array { title }))
    }

    /// Detects RLE, plaintext or Life 1.05 from its cells alone.
    fn bare_cells_here(
        &mut self,
        position: TextPosition,
        line: &str,
        is_counted_row: bool,
    ) -> Result<Option<DetectedFormat>, ReadError> {
        if self.skipped.awaits_header || line.is_empty() || line.starts_with(['#', '!']) || apgcode::is_apgcode(line) {
            return Ok(None);
        }
        let format = if !is_counted_row && !cell_rows::is_row(line) && rle::resembles_cells(line) {
            DetectedFormat::Rle
        } else if !is_counted_row && !cell_rows::resembles_row(line) {
            return Ok(None);
        } else if self.preamble.corner.is_some() {
            DetectedFormat::Life105
        } else {
            DetectedFormat::Plaintext(PlaintextStart {
                first_row: self.rows_above(position),
                has_comments: self.skipped.has_bang_comments,
            })
        };
        self.skipped.awaits_header = !rle::is_certainly_cells(line) && self.is_overridden_by_header()?;
        if self.skipped.awaits_header {
            return Ok(None);
        }
        if matches!(format, DetectedFormat::Plaintext(_)) {
            self.refuse_row_above(position)?;
        }
        // An RLE header in the middle of a line is an error. Ignoring it would run the wrong rule.
        match self.skipped.mid_line_header {
            Some(header) => Err(header.error("an RLE header must start its line, as in x = 3, y = 3, rule = B3/S23")),
            None => Ok(Some(format)),
        }
    }

    /// Returns whether a header further down takes priority over the cells at the current line. It does not if the
    /// cells have a `!Name:` line as their own header.
    fn is_overridden_by_header(&mut self) -> Result<bool, ReadError> {
        Ok(!self.skipped.has_name_line && any_line_ahead(self.text, is_header)?)
    }

    /// Returns the number of skipped lines above `position` that count as dead rows of the drawing.
    fn rows_above(&self, position: TextPosition) -> u64 {
        self.skipped.first_row_line.map_or(0, |first| position.line - first)
    }

    /// Refuses the line just above a drawing if it may be one of its rows.
    fn refuse_row_above(&self, position: TextPosition) -> Result<(), ReadError> {
        match &self.skipped.last_prose {
            Some((above, line)) if above.line + 1 == position.line && !line.starts_with('#') => {
                stray_rows::refuse_beside_rows(*above, line)
            }
            _ => Ok(()),
        }
    }

    /// Moves past a line that starts no pattern.
    fn skip(&mut self, position: TextPosition, line: &str) -> Result<(), ReadError> {
        self.text.skip_line()?;
        if line.is_empty() {
            return Ok(());
        }
        let skipped = &mut self.skipped;
        skipped.has_words = true;
        if line.starts_with('!') {
            skipped.has_bang_comments = true;
            skipped.has_name_line |= is_name_line(line);
            skipped.first_row_line = Some(position.line + 1);
            self.preamble.note_bang_line(line);
            return Ok(());
        }
        skipped.first_row_line = None;
        skipped.last_prose = Some((position, line.into()));
        if line.starts_with('#') {
            self.prose.stray_rows.record_skipped_hash_line(position, line);
            return self.preamble.parse_hash_line(position, line);
        }
        self.prose.stray_rows.record_skipped_prose(position, line);
        if line.starts_with("[[") {
            self.preamble.note(NoteField::Comment, line);
        } else if apgcode::is_apgcode(line) {
            skipped.has_more_apgcodes = skipped.apgcode.is_some();
            skipped.apgcode.get_or_insert_with(|| (position, line.into()));
        } else if ["golly()", "import golly", "from glife"].iter().any(|call| line.contains(call)) {
            return Err(ReadError::OtherKind { kind: "a Golly script", advice: "run it in Golly and save the result" });
        } else if line.contains('=') && line.to_ascii_lowercase().replace(' ', "").contains("rule=") {
            skipped.mid_line_header = Some(position);
        }
        Ok(())
    }
}
