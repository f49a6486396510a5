//! Rows of numbers as text: run together, with separators, or as a nested list from a program.

mod labels;
mod words;

use crate::life::{Point, Size};
use crate::pattern::limits::MAX_DEAD_CELLS;
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::row_blocks::RowBlocks;
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::text::{Text, TextPosition, trimmed};
use crate::pattern::{Limits, ReadError};
use crate::support::wording::grouped;

use labels::Labels;
use words::{begins_with_bits, is_punctuation, number, starts_comment, starts_with_error};

pub use words::start_in;

const TWO_SEPARATORS: &str = "this row has two kinds of separator; use one";

/// A row is held whole.
const LONGEST_ROW: usize = 1 << 26;

/// The part of a row that has been read.
#[derive(Default)]
struct Row {
    start: Option<TextPosition>,
    states: Vec<u8>,
    /// Its first value, while that is its only one and could also be cells that are run together.
    digits: Option<(TextPosition, String)>,
    /// The first separator other than a blank, and how many have come since the last value.
    separator: Option<char>,
    gaps: usize,
    /// The empty columns to its left.
    indent: usize,
    /// Whether its index has been passed over.
    has_index: bool,
    /// Whether two of its values have only blanks between them.
    has_blank_separator: bool,
}

impl Row {
    fn add(&mut self, position: TextPosition, word: &str, is_in_list: bool) -> Result<(), ReadError> {
        let gaps = std::mem::take(&mut self.gaps);
        if self.start.is_none() {
            self.start = Some(position);
            self.indent = if is_in_list { 0 } else { gaps };
            if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit()) {
                self.digits = Some((position, word.into()));
                return Ok(());
            }
        } else if gaps > 1 {
            return Err(position.error("a value is missing before this one; write 0 for a dead cell"));
        } else {
            self.has_blank_separator |= gaps == 0;
            if self.has_blank_separator && self.separator.is_some_and(|separator| separator != '\t') && !is_in_list {
                return Err(position.error(TWO_SEPARATORS));
            }
        }
        if let Some((position, first)) = self.digits.take() {
            self.states.push(state(position, &first)?);
        }
        self.states.push(state(position, word)?);
        Ok(())
    }
}

fn state(position: TextPosition, word: &str) -> Result<u8, ReadError> {
    let is_padded = word.len() > 1 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit());
    match word.as_bytes() {
        &[digit @ b'0'..=b'9'] => Ok(digit - b'0'),
        b"..." => Err(position.error("the ... stands for cells that were left out; save the whole array as .npy")),
        _ => number(word)
            .filter(|&number| f64::from(number as u8) == number && !is_padded)
            .map(|state| state as u8)
            .ok_or_else(|| {
                position.error(format!(
                    "{:?} is no state; a row has 0 for dead cells and 1 for live ones",
                    String::from_iter(word.chars().take(20))
                ))
            }),
    }
}

struct ArrayReader<'a, S> {
    rows: StateRows<'a, S>,
    limits: Limits,
    /// The rows so far, and the first one's length and indent.
    height: u64,
    first_row: Option<(usize, usize)>,
    row: Row,
    /// The lists that are open, and the most that have been.
    depth: usize,
    deepest: usize,
    dead_cells: usize,
    labels: Labels,
    blocks: RowBlocks,
}

impl<S: CellSink> ArrayReader<'_, S> {
    fn end_row(&mut self) -> Result<(), S::Error> {
        let Row { start, states, digits, indent, .. } = std::mem::take(&mut self.row);
        let Some(start) = start else { return Ok(()) };
        let states = digits.map_or(states, |(_, digits)| digits.bytes().map(|digit| digit - b'0').collect());
        let (width, first_indent) = *self.first_row.get_or_insert((states.len(), indent));
        if states.len() != width {
            let row = grouped(self.height + 1);
            let length = grouped(states.len());
            let width = grouped(width);
            return Err(start
                .error(format!("row {row} has {length} values, but the first has {width}; make all rows equally long"))
                .into());
        } else if indent != first_indent {
            return Err(start.error("the rows start in different columns; write 0 for a dead cell").into());
        }
        raster::claimed_size(width as u64, self.height + 1, self.limits)?;
        self.rows.add(Point { x: 0, y: self.height as i64 }, &states)?;
        self.dead_cells = if states.iter().all(|&state| state == 0) { self.dead_cells + width.max(256) } else { 0 };
        self.height += 1;
        self.blocks.add_row(start);
        Ok(())
    }

    fn add_word(&mut self, position: TextPosition, word: &str) -> Result<(), ReadError> {
        if self.labels.has_index && !self.row.has_index {
            self.row.has_index = true;
            return Ok(());
        }
        self.row.add(position, word, self.depth > 0)
    }

    fn punctuation(&mut self, symbol: char, position: TextPosition) -> Result<(), S::Error> {
        match symbol {
            '[' | '(' | '{' if self.depth == 2 => {
                return Err(position
                    .error("this array has three dimensions, and a grid has two; give one layer")
                    .into());
            }
            '[' | '(' | '{' if self.row.start.is_some() => {
                return Err(position.error("a list starts inside a row").into());
            }
            '[' | '(' | '{' => (self.depth, self.deepest) = (self.depth + 1, self.deepest.max(self.depth + 1)),
            ']' | ')' | '}' => {
                self.depth = self.depth.saturating_sub(1);
                self.end_row()?;
            }
            // MATLAB ends a row with a semicolon, and a row may be a string. NumPy breaks a long row into lines.
            ';' if self.depth == 1 => self.end_row()?,
            '"' | '\'' if self.depth > 0 && self.row.digits.is_some() => self.end_row()?,
            '\n' if self.depth < 2 => self.end_row()?,
            ',' | ';' | '|' | '\t'
                if symbol != '\t' || self.depth == 0 && self.row.separator.is_none_or(|first| first == '\t') =>
            {
                if self.row.separator.filter(|&first| first != '\t').is_some_and(|first| first != symbol)
                    && self.depth == 0
                {
                    return Err(position.error(TWO_SEPARATORS).into());
                }
                (self.row.separator, self.row.gaps) = (Some(symbol), self.row.gaps + 1);
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads to the start of the next line.
    fn read_line(&mut self, text: &mut Text) -> Result<(), S::Error> {
        let mut word = String::new();
        let mut word_start = text.position();
        let mut position = text.position();
        loop {
            let chunk = text.chunk()?;
            // Most of a line is ASCII. Any other character is taken by itself.
            let length = chunk.iter().take_while(|&&byte| byte.is_ascii() && byte != b'\n').count();
            let part: String = match length {
                0 => text.peek_char()?.unwrap_or('\n').into(),
                _ => String::from_utf8_lossy(&chunk[..length]).into(),
            };
            for (place, symbol) in part.char_indices() {
                let is_comment = starts_comment(&part[place..]);
                if is_comment && starts_with_error(&part[place..]) {
                    return Err(position.error("a spreadsheet's error stands here; correct that cell").into());
                } else if symbol == ',' && self.labels.has_decimal_commas && !word.is_empty() {
                    word.push('.');
                } else if !is_punctuation(symbol) && !is_comment {
                    word_start = if word.is_empty() { position } else { word_start };
                    word.push(symbol);
                } else {
                    if !word.is_empty() {
                        self.add_word(word_start, &word)?;
                        word.clear();
                    }
                    let symbol = if is_comment { '\n' } else { symbol };
                    self.punctuation(symbol, position)?;
                    if symbol == '\n' || self.is_closed() {
                        return Ok(text.skip_line()?);
                    }
                }
                position.column += 1;
            }
            text.consume(if part == "\u{fffd}" { 1 } else { part.len() });
            if word.len().max(self.row.states.len()) > LONGEST_ROW {
                return Err(position
                    .error(format!("this row is too long: the limit is {} cells", grouped(LONGEST_ROW)))
                    .into());
            }
            // A long row, or many dead ones, must not count as text that adds no cell.
            if self.dead_cells < MAX_DEAD_CELLS && part.contains(|symbol: char| symbol.is_ascii_alphanumeric()) {
                text.reset_idle_count();
            }
        }
    }

    /// Whether a list of rows has come to its end.
    fn is_closed(&self) -> bool {
        self.depth == 0 && self.deepest == 2
    }
}

/// The text is at the array's start. `title` is the line above that.
pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    title: Option<&str>,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let first_row = None;
    let row = Row::default();
    let start = text.position();
    let labels = labels::survey(text.lookahead()?, start, title, preamble)?;
    if labels.has_header {
        text.skip_line()?;
    }
    let mut reader = ArrayReader {
        labels,
        blocks: RowBlocks::default(),
        rows: StateRows::new(sink),
        limits,
        height: 0,
        first_row,
        row,
        depth: 0,
        deepest: 0,
        dead_cells: 0,
    };
    reader.read_line(text)?;
    // A spreadsheet saves a blank row as separators alone. That is reported if another row follows it.
    let mut empty_row: Option<u64> = None;
    let mut first_inner_empty_row = None;
    while let (position, Some(line)) = (text.position(), text.peek_line()?) {
        let line = trimmed(&line);
        let width = reader.first_row.map_or(0, |(width, _)| width);
        if reader.is_closed() && start_in(line).is_some() {
            preamble.leave_unread(format!("another array starts on line {}; only the first is read", position.line));
            break;
        } else if reader.depth > 0 || start_in(line) == Some(0) || !reader.is_closed() && begins_with_bits(line, width)
        {
            prose.refuse_before_cells()?;
            first_inner_empty_row = first_inner_empty_row.or(empty_row);
            reader.read_line(text)?;
            continue;
        }
        let is_prose =
            !line.starts_with(['#', '!']) && !line.chars().all(|symbol| symbol != '`' && is_punctuation(symbol));
        if prose.is_end(line) || is_prose && prose.ends_pattern(position, line, true) {
            break;
        }
        if !is_prose && line.starts_with([',', ';']) && reader.height > 0 {
            empty_row.get_or_insert(position.line);
        }
        if line.starts_with('#') {
            prose.stray_rows.pass_over_hash_line(position, line);
        }
        reader.blocks.add_gap();
        text.skip_line()?;
    }
    reader.blocks.refuse_many_boards()?;
    if let Some(line) = first_inner_empty_row {
        preamble.notice(format!("the empty row on line {line} is passed over; write 0 for a dead cell"));
    }
    if reader.depth > 0 {
        return Err(start.error("this list is never closed, so the array is cut short; copy all of it").into());
    }
    let (width, _) = reader.first_row.ok_or(ReadError::NoPattern)?;
    Ok(reader.rows.finish(Size::of(width as u32, reader.height as u32)))
}
