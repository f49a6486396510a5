//! Reads a text in any format: finds where the pattern starts, detects the format, and calls its parser.
//!
//! Lines are skipped as prose until one starts a pattern. A header line settles the format. Cells without a header do
//! not, because `...` and `***` also occur in prose, so a header a little further down takes priority over them.

use super::formats::{apgcode, array, life1, macrocell, mcell, plaintext, rle};
use super::notes::NoteField;
use super::other_files::refuse_other_files;
use super::shared::cell_rows;
use super::shared::parsed::{ParsedCells, ScannedFile};
use super::shared::preamble::Preamble;
use super::shared::prose::{ProseTracker, is_closing_fence, without_opening_fences};
use super::shared::sink::CellSink;
use super::shared::text::{Text, TextPosition, after, trimmed};
use super::{Limits, ReadError, RuleFinder};

/// Reads the whole text, so that a damaged end is noticed too.
pub fn read<S: CellSink>(
    text: &mut Text,
    sink: &mut S,
    limits: Limits,
    rules: &RuleFinder,
) -> Result<ScannedFile, S::Error> {
    let mut preamble = Preamble::new(rules);
    let prose = ProseTracker::new(|line| format_of_header(line).is_some());
    let contents = match detect_format(text, &mut preamble)? {
        DetectedFormat::Rle => rle::read(text, &mut preamble, sink)?,
        DetectedFormat::MCell => mcell::read(text, &mut preamble, prose, sink)?,
        DetectedFormat::Plaintext { first_row } => {
            plaintext::read(text, &mut preamble, prose, first_row, sink, limits)?
        }
        DetectedFormat::Array => array::read(text, &mut preamble, prose, sink, limits)?,
        DetectedFormat::Life105 => life1::read_blocks(text, &mut preamble, prose, limits)?,
        DetectedFormat::Life106 => life1::read_coordinates(text, &mut preamble, prose, limits)?,
        DetectedFormat::Macrocell => macrocell::read(text, &mut preamble, prose, limits)?,
        DetectedFormat::Apgcode(position, code) => apgcode::read(&code, position, limits)?,
    };
    read_trailer(text, &mut preamble)?;
    let (header, notices) = preamble.finish()?;
    let ParsedCells { highest_state, placement, cells } = contents;
    Ok(ScannedFile { header, notices, highest_state, placement, cells })
}

/// The text formats that are read. After detection, the text is at the format's header or its first line of cells.
enum DetectedFormat {
    Rle,
    /// Blank lines between the comments and the first row are rows too.
    Plaintext {
        first_row: i64,
    },
    Array,
    Life105,
    Life106,
    Macrocell,
    MCell,
    /// The text has been read to its end.
    Apgcode(TextPosition, String),
}

fn format_of_header(line: &str) -> Option<DetectedFormat> {
    if let Some(version) = after(line, "#Life").map(trimmed).filter(|version| version.starts_with("1.0")) {
        Some(if version.starts_with("1.06") { DetectedFormat::Life106 } else { DetectedFormat::Life105 })
    } else if after(line, "#MCell").is_some() {
        Some(DetectedFormat::MCell)
    } else if after(line, "[M2]").is_some() {
        Some(DetectedFormat::Macrocell)
    } else {
        rle::is_header(line).then_some(DetectedFormat::Rle)
    }
}

/// Plaintext has no header, so its `!Name:` line serves as one.
fn is_name_line(line: &str) -> bool {
    after(line, "!Name:").is_some()
}

fn has_header_ahead(text: &mut Text) -> Result<bool, ReadError> {
    Ok(text.lookahead()?.split(|&byte| byte == b'\n').map(String::from_utf8_lossy).any(|line| {
        let line = without_opening_fences(trimmed(&line));
        format_of_header(line).is_some() || is_name_line(line)
    }))
}

/// Numbers are read as an array only if no other pattern is near, since they may be its title or its notes.
fn has_other_pattern_ahead(text: &mut Text) -> Result<bool, ReadError> {
    let is_cells = |line: &str| {
        // NumPy prints a line of dots for the rows that it leaves out.
        let is_row = cell_rows::resembles_row(line) && !matches!(line, "..." | "...,");
        !line.starts_with(['#', '!']) && (is_row || rle::resembles_cells(line) || apgcode::is_apgcode(line))
    };
    let mut lines = text.lookahead()?.split(|&byte| byte == b'\n').map(String::from_utf8_lossy);
    Ok(lines.any(|line| is_cells(without_opening_fences(trimmed(&line)))) || has_header_ahead(text)?)
}

/// Moves to the start of the pattern, and records the comments on the way in `preamble`.
fn detect_format(text: &mut Text, preamble: &mut Preamble) -> Result<DetectedFormat, ReadError> {
    refuse_other_files(text.lookahead()?)?;
    let mut skipped = SkippedLines::default();
    let (mut awaits_header, mut may_be_array) = (false, true);
    loop {
        // An array keeps its indentation, which may be empty columns.
        let array_start = text.peek_line()?.and_then(|line| {
            array::start_in(&line).filter(|_| without_opening_fences(trimmed(&line)) == trimmed(&line))
        });
        if let Some(start) = array_start.filter(|_| may_be_array && !awaits_header && skipped.apgcode.is_none()) {
            may_be_array = !has_other_pattern_ahead(text)?;
            if may_be_array {
                text.consume(start);
                return Ok(DetectedFormat::Array);
            }
        }
        let Some((position, line)) = text.peek_content()? else { break };
        let opening_length = line.len() - without_opening_fences(&line).len();
        if opening_length > 0 {
            text.consume(opening_length);
            skipped.has_words = true;
            continue;
        }
        let line = trimmed(&line);
        if let Some(format) = format_of_header(line) {
            if !matches!(format, DetectedFormat::Rle) {
                text.skip_line()?;
            }
            return Ok(format);
        }
        awaits_header &= !is_name_line(line);
        match skipped.format_of_bare_cells(position, line, preamble).filter(|_| !awaits_header) {
            None => skipped.parse_line(position, line, preamble)?,
            Some(format) => {
                let is_certain = line.contains('$') && rle::is_all_cells(line);
                awaits_header = !is_certain && has_header_ahead(text)?;
                if !awaits_header {
                    if let (DetectedFormat::Plaintext { .. }, Some(fault)) = (&format, skipped.suspect_row) {
                        return Err(fault);
                    }
                    // An RLE header in the middle of a line is an error. Ignoring it would run the wrong rule.
                    let fault = "an RLE header must start its line, as in x = 3, y = 3, rule = B3/S23";
                    return skipped.mid_line_header.map_or(Ok(format), |position| Err(position.error(fault)));
                }
            }
        }
        text.skip_line()?;
    }
    match skipped.apgcode {
        Some((position, code)) => {
            if skipped.has_more_apgcodes {
                preamble.notice(format!("it holds several apgcodes; only the one on line {} is read", position.line));
            }
            Ok(DetectedFormat::Apgcode(position, code))
        }
        None if skipped.has_words => Err(ReadError::NoPattern),
        None => Err(ReadError::Empty),
    }
}

/// What was found in the lines that were skipped above the pattern.
#[derive(Default)]
struct SkippedLines {
    has_words: bool,
    /// The line of the last `!` comment, if only blank lines have followed it.
    last_bang_line: Option<u64>,
    /// A code counts only if no other pattern follows, since it may be that pattern's title.
    apgcode: Option<(TextPosition, String)>,
    has_more_apgcodes: bool,
    mid_line_header: Option<TextPosition>,
    /// The error to return if rows follow: the line just above may be a row drawn in other symbols.
    suspect_row: Option<ReadError>,
}

impl SkippedLines {
    fn format_of_bare_cells(&self, position: TextPosition, line: &str, preamble: &Preamble) -> Option<DetectedFormat> {
        if line.is_empty() || line.starts_with(['#', '!']) || apgcode::is_apgcode(line) {
            None
        } else if !cell_rows::is_row(line) && rle::resembles_cells(line) {
            Some(DetectedFormat::Rle)
        } else if !cell_rows::resembles_row(line) {
            None
        } else if preamble.corner.is_some() {
            Some(DetectedFormat::Life105)
        } else {
            Some(DetectedFormat::Plaintext {
                first_row: self.last_bang_line.map_or(0, |bang| (position.line - bang - 1) as i64),
            })
        }
    }

    fn parse_line(&mut self, position: TextPosition, line: &str, preamble: &mut Preamble) -> Result<(), ReadError> {
        self.suspect_row =
            cell_rows::refuse_row_in_other_symbols(position, line).err().filter(|_| !line.starts_with(['#', '!']));
        if line.is_empty() {
            return Ok(());
        }
        self.has_words = true;
        self.last_bang_line = line.starts_with('!').then_some(position.line);
        if line.starts_with('#') {
            preamble.parse_hash_line(position, line)?;
        } else if line.starts_with('!') {
            preamble.note_bang_line(line);
        } else if line.starts_with("[[") {
            preamble.note(NoteField::Comment, line);
        } else if apgcode::is_apgcode(line) {
            self.has_more_apgcodes = self.apgcode.is_some();
            self.apgcode.get_or_insert_with(|| (position, line.into()));
        } else if ["golly()", "import golly", "from glife"].iter().any(|call| line.contains(call)) {
            return Err(ReadError::OtherKind { kind: "a Golly script", advice: "run it in Golly and save the result" });
        } else if line.contains('=') && line.to_ascii_lowercase().replace(' ', "").contains("rule=") {
            self.mid_line_header = Some(position);
        }
        Ok(())
    }
}

/// Reads the text after the cells, and keeps it as comments up to the closing code fence.
fn read_trailer(text: &mut Text, preamble: &mut Preamble) -> Result<(), ReadError> {
    let (mut keeps_notes, mut has_second_pattern) = (true, false);
    while let Some((position, line)) = text.peek_content()? {
        let line = trimmed(&line);
        if !has_second_pattern && format_of_header(line).is_some() {
            has_second_pattern = true;
            preamble.notice(format!("another pattern starts on line {}; only the first is read", position.line));
        }
        keeps_notes &= !has_second_pattern && !is_closing_fence(line) && !line.starts_with("@RULE");
        if keeps_notes && line.starts_with('#') {
            preamble.note_hash_line(line);
        } else if keeps_notes && !line.is_empty() {
            preamble.note(NoteField::Comment, line);
        }
        text.skip_line()?;
    }
    Ok(())
}
