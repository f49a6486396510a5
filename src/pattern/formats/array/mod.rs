//! Rows of numbers as text: run together, with separators, or as a nested list from a program.

mod labels;
mod row;
mod words;

use crate::life::{Point, Size};
use crate::pattern::limits::{MAX_DEAD_CELLS, MIN_DEAD_ROW_CELLS};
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
use row::{Nesting, PartialRow, TWO_SEPARATORS};
use words::{begins_with_bits, is_punctuation, starts_comment, starts_with_error};

pub use words::start_in;

/// The maximum length of a row. There is a limit because each row is held in memory whole.
const MAX_ROW_CELLS: usize = 1 << 26;

/// The layout of an array's first row, which all other rows must have too.
#[derive(Clone, Copy)]
struct RowLayout {
    width: usize,
    /// The number of empty columns to the left of the first value.
    indent: usize,
}

struct ArrayReader<'a, S> {
    rows: StateRows<'a, S>,
    limits: Limits,
    /// The number of finished rows.
    height: u64,
    first_row: Option<RowLayout>,
    row: PartialRow,
    /// The number of lists that are open.
    depth: usize,
    /// The highest value that `depth` has had.
    max_depth: usize,
    /// The number of cells in the dead rows since the last row with a live cell.
    dead_cells: usize,
    labels: Labels,
    blocks: RowBlocks,
}

impl<S: CellSink> ArrayReader<'_, S> {
    /// Checks the current row and sends it to the sink. A row without values is ignored.
    fn end_row(&mut self) -> Result<(), S::Error> {
        let row = std::mem::take(&mut self.row);
        let Some(start) = row.start else { return Ok(()) };
        let indent = row.indent;
        let states = row.into_states();
        let first = *self.first_row.get_or_insert(RowLayout { width: states.len(), indent });
        if states.len() != first.width {
            let row = grouped(self.height + 1);
            let length = grouped(states.len());
            let width = grouped(first.width);
            let cause = format!("row {row} has {length} values, but the first has {width}; make all rows equally long");
            return Err(start.error(cause).into());
        }
        if indent != first.indent {
            return Err(start.error("the rows start in different columns; write 0 for a dead cell").into());
        }
        raster::claimed_size(first.width as u64, self.height + 1, self.limits)?;
        self.rows.add(Point { x: 0, y: self.height as i64 }, &states)?;
        if states.iter().all(|&state| state == 0) {
            self.dead_cells += first.width.max(MIN_DEAD_ROW_CELLS);
        } else {
            self.dead_cells = 0;
        }
        self.height += 1;
        self.blocks.add_row(start);
        Ok(())
    }

    fn add_word(&mut self, position: TextPosition, word: &str) -> Result<(), ReadError> {
        if self.labels.has_index && !self.row.has_skipped_index {
            self.row.has_skipped_index = true;
            return Ok(());
        }
        let nesting = if self.depth > 0 { Nesting::InList } else { Nesting::Bare };
        self.row.add(position, word, nesting)
    }

    fn add_punctuation(&mut self, symbol: char, position: TextPosition) -> Result<(), S::Error> {
        match symbol {
            '[' | '(' | '{' => self.open_list(position)?,
            ']' | ')' | '}' => {
                self.depth = self.depth.saturating_sub(1);
                self.end_row()?;
            }
            // MATLAB ends a row with a semicolon.
            ';' if self.depth == 1 => self.end_row()?,
            // A row in a list may be a string of digits.
            '"' | '\'' if self.depth > 0 && self.row.digits.is_some() => self.end_row()?,
            // An inner list goes on past the end of a line, because NumPy breaks a long row into lines.
            '\n' if self.depth < 2 => self.end_row()?,
            ',' | ';' | '|' => self.add_separator(symbol, position)?,
            // In a list, or in a row that has another separator, a tab is only a blank.
            '\t' if self.depth == 0 && self.row.visible_separator().is_none() => {
                self.add_separator(symbol, position)?
            }
            _ => {}
        }
        Ok(())
    }

    fn open_list(&mut self, position: TextPosition) -> Result<(), ReadError> {
        if self.depth == 2 {
            return Err(position.error("this array has three dimensions, and a grid has two; give one layer"));
        }
        if self.row.start.is_some() {
            return Err(position.error("a list starts inside a row"));
        }
        self.depth += 1;
        self.max_depth = self.max_depth.max(self.depth);
        Ok(())
    }

    fn add_separator(&mut self, symbol: char, position: TextPosition) -> Result<(), ReadError> {
        if self.depth == 0 && self.row.visible_separator().is_some_and(|earlier| earlier != symbol) {
            return Err(position.error(TWO_SEPARATORS));
        }
        self.row.separator = Some(symbol);
        self.row.separators_since_value += 1;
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
                    if word.is_empty() {
                        word_start = position;
                    }
                    word.push(symbol);
                } else {
                    if !word.is_empty() {
                        self.add_word(word_start, &word)?;
                        word.clear();
                    }
                    let symbol = if is_comment { '\n' } else { symbol };
                    self.add_punctuation(symbol, position)?;
                    if symbol == '\n' || self.is_closed() {
                        return Ok(text.skip_line()?);
                    }
                }
                position.column += 1;
            }
            // A replacement character is taken to stand for one byte that is not valid UTF-8.
            text.consume(if part == "\u{fffd}" { 1 } else { part.len() });
            if word.len().max(self.row.states.len()) > MAX_ROW_CELLS {
                return Err(position
                    .error(format!("this row is too long: the limit is {} cells", grouped(MAX_ROW_CELLS)))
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
        self.depth == 0 && self.max_depth == 2
    }
}

/// Reads an array. `text` must be at its start, and `title` is the line above that, which may name the columns.
pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    title: Option<&str>,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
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
        first_row: None,
        row: PartialRow::default(),
        depth: 0,
        max_depth: 0,
        dead_cells: 0,
    };
    reader.read_line(text)?;
    // A spreadsheet saves a blank row as separators alone. That is reported if another row follows it.
    let mut empty_row: Option<u64> = None;
    let mut first_inner_empty_row = None;
    loop {
        let position = text.position();
        let Some(line) = text.peek_line()? else { break };
        let line = trimmed(&line);
        let width = reader.first_row.map_or(0, |first| first.width);
        if reader.is_closed() && start_in(line).is_some() {
            preamble.leave_unread(format!("another array starts on line {}; only the first is read", position.line));
            break;
        }
        let is_row =
            reader.depth > 0 || start_in(line) == Some(0) || (!reader.is_closed() && begins_with_bits(line, width));
        if is_row {
            prose.refuse_before_cells()?;
            first_inner_empty_row = first_inner_empty_row.or(empty_row);
            reader.read_line(text)?;
            continue;
        }
        let is_prose =
            !line.starts_with(['#', '!']) && !line.chars().all(|symbol| symbol != '`' && is_punctuation(symbol));
        if prose.is_end(line) || (is_prose && prose.ends_pattern(position, line)) {
            break;
        }
        if !is_prose && line.starts_with([',', ';']) && reader.height > 0 {
            empty_row.get_or_insert(position.line);
        }
        if line.starts_with('#') {
            prose.stray_rows.record_skipped_hash_line(position, line);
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
    let width = reader.first_row.ok_or(ReadError::NoPattern)?.width;
    Ok(reader.rows.finish(Size::of(width as u32, reader.height as u32)))
}
