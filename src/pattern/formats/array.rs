//! Rows of numbers as text: run together, with separators, or as a nested list from a program.

use crate::life::{Point, Size};
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::text::{Text, TextPosition, is_blank, trimmed};
use crate::pattern::{Limits, ReadError};
use crate::wording::grouped;

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// A row is held whole.
const LONGEST_ROW: usize = 1 << 26;

/// After so many dead cells in a row, the limit on text that adds no cell applies again.
const MOST_DEAD_CELLS: usize = 1 << 30;

fn is_punctuation(symbol: char) -> bool {
    matches!(symbol, ',' | ';' | '|' | '"' | '\'' | '#' | '`')
        || is_blank(symbol)
        || OPENING.contains(&symbol)
        || CLOSING.contains(&symbol)
}

fn number(word: &str) -> Option<f64> {
    let truth = ["false", "true"].iter().position(|name| name.eq_ignore_ascii_case(word));
    truth
        .map(|value| value as f64)
        .or_else(|| word.parse().ok().filter(|_| word.contains(|c: char| c.is_ascii_digit())))
}

/// Whether a line is meant as a row, so that a stray character in it is an error and not prose.
fn resembles_row(line: &str) -> bool {
    let is_error = starts_with_error(trimmed(line));
    let end = line.char_indices().find(|&(place, symbol)| CLOSING.contains(&symbol) || starts_comment(&line[place..]));
    let line = end.map_or(line, |(place, _)| &line[..place]);
    let words = || line.split(is_punctuation).filter(|word| !word.is_empty());
    let is_mostly_bits = || 2 * line.matches(['0', '1']).count() > words().map(str::len).sum();
    let is_mostly_numbers = || 3 * words().filter_map(number).count() >= 2 * words().count();
    is_error || words().next().is_some() && (is_mostly_bits() || is_mostly_numbers())
}

/// What a spreadsheet writes for a formula that failed. It must not pass for a comment.
fn starts_with_error(text: &str) -> bool {
    ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"].iter().any(|error| text.starts_with(error))
}

/// A closing tag, such as `[/code]`, ends a row as a comment does.
fn starts_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#' | b'`', ..] | [b'/' | b'[' | b'<', b'/', ..])
}

/// Below the first row, a line is a row if it begins with one bit or with `width` of them, whatever follows.
fn begins_with_bits(line: &str, width: usize) -> bool {
    let word = line.split(is_punctuation).next().unwrap_or(line);
    let bits = word.bytes().take_while(|byte| b"01".contains(byte)).count();
    matches!(word, "0" | "1") || bits > 1 && bits == width
}

/// Where an array starts in a line, which may begin with code such as `grid = np.array(`.
pub fn start_in(line: &str) -> Option<usize> {
    let follows_code =
        |&place: &usize| trimmed(&line[..place]).chars().next_back().is_none_or(|last| "=(:".contains(last));
    let mut lists = line.match_indices(OPENING).map(|(place, _)| place).filter(follows_code).take(4);
    let is_list = |&place: &usize| {
        resembles_row(&line[place..]) || line[place..].chars().all(|c| c == '[' || c == '{' || is_blank(c))
    };
    (!trimmed(line).starts_with(['#', '!']) || starts_with_error(trimmed(line)))
        .then(|| lists.find(is_list).or(resembles_row(line).then_some(0)))?
}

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
}

impl Row {
    fn add(&mut self, position: TextPosition, word: &str, is_in_list: bool) -> Result<(), ReadError> {
        let gaps = std::mem::take(&mut self.gaps);
        if self.start.is_none() {
            (self.start, self.indent) = (Some(position), if is_in_list { 0 } else { gaps });
            if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit()) {
                self.digits = Some((position, word.into()));
                return Ok(());
            }
        } else if gaps > 1 {
            return Err(position.error("a value is missing before this one; write 0 for a dead cell"));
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
}

impl<S: CellSink> ArrayReader<'_, S> {
    fn end_row(&mut self) -> Result<(), S::Error> {
        let Row { start, states, digits, indent, .. } = std::mem::take(&mut self.row);
        let Some(start) = start else { return Ok(()) };
        let states = digits.map_or(states, |(_, digits)| digits.bytes().map(|digit| digit - b'0').collect());
        let (width, first_indent) = *self.first_row.get_or_insert((states.len(), indent));
        if states.len() != width {
            let (row, length, width) = (grouped(self.height + 1), grouped(states.len()), grouped(width));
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
        Ok(())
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
                    return Err(position.error("this row has two kinds of separator; use one").into());
                }
                (self.row.separator, self.row.gaps) = (Some(symbol), self.row.gaps + 1);
            }
            _ => {}
        }
        Ok(())
    }

    /// Reads to the start of the next line.
    fn read_line(&mut self, text: &mut Text) -> Result<(), S::Error> {
        let (mut word, mut word_start, mut position) = (String::new(), text.position(), text.position());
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
                } else if !is_punctuation(symbol) && !is_comment {
                    word_start = if word.is_empty() { position } else { word_start };
                    word.push(symbol);
                } else {
                    if !word.is_empty() {
                        self.row.add(word_start, &word, self.depth > 0)?;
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
            if self.dead_cells < MOST_DEAD_CELLS && part.contains(|symbol: char| symbol.is_ascii_alphanumeric()) {
                text.reset_idle_count();
            }
        }
    }

    /// Whether a list of rows has come to its end.
    fn is_closed(&self) -> bool {
        self.depth == 0 && self.deepest == 2
    }
}

/// The text is at the array's start.
pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    mut prose: ProseTracker,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let (first_row, row, start) = (None, Row::default(), text.position());
    let mut reader = ArrayReader {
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
    while let (position, Some(line)) = (text.position(), text.peek_line()?) {
        let (line, width) = (trimmed(&line), reader.first_row.map_or(0, |(width, _)| width));
        if reader.is_closed() && start_in(line).is_some() {
            preamble.notice(format!("another array starts on line {}; only the first is read", position.line));
            break;
        } else if reader.depth > 0 || start_in(line) == Some(0) || !reader.is_closed() && begins_with_bits(line, width)
        {
            prose.refuse_before_cells()?;
            reader.read_line(text)?;
            continue;
        }
        let is_prose =
            !line.starts_with(['#', '!']) && !line.chars().all(|symbol| symbol != '`' && is_punctuation(symbol));
        if is_prose && prose.ends_pattern(position, line, true) {
            break;
        }
        text.skip_line()?;
    }
    if reader.depth > 0 {
        return Err(start.error("this list is never closed, so the array is cut short; copy all of it").into());
    }
    let (width, _) = reader.first_row.ok_or(ReadError::NoPattern)?;
    Ok(reader.rows.finish(Size::of(width as u32, reader.height as u32)))
}
