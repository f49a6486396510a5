//! Decides from the lines ahead whether a board starts at the first of them, and how it is spelled.

use std::borrow::Cow;

use super::spelling::{EMPTY, Spelling, blank_cells, field_cells, marked_cells, rows_in};
use crate::pattern::shared::cell_rows;
use crate::pattern::shared::fences::before_closing_fence;
use crate::pattern::shared::symbols::{self, is_dead, may_be_live};
use crate::pattern::shared::text::{LOOKAHEAD, trimmed};

pub enum Survey {
    Board(Spelling),
    /// It is a board, but its cells could be read in two ways. This is the cause.
    Unclear(String),
    /// All that can be seen is dead rows. The question must be asked again after so many bytes of them.
    DeadRows {
        bytes: usize,
    },
    /// No board starts here, nor on the following lines up to this number of them.
    NoBoard {
        lines: u64,
    },
}

/// A run of so many lines that is no board is not surveyed again from its second row on, which would be slow.
const LONG_RUN: usize = 8;

/// The equally long rows of at most two symbols that start at the first line.
#[derive(Default)]
struct Run {
    rows: Vec<Vec<char>>,
    symbols: Vec<char>,
    /// The lines and the bytes above the last row.
    lines_above_last: u64,
    bytes_above_last: usize,
    has_separators: bool,
    /// The line that ended the run.
    next_line: Option<String>,
}

impl Run {
    fn find(ahead: &[u8], cells_of: impl Fn(&str) -> Option<Vec<char>>) -> Self {
        let mut run = Self::default();
        let mut bytes = 0;
        for (index, whole_line) in (0..).zip(whole_lines(ahead)) {
            let line = before_closing_fence(&whole_line);
            for row in rows_in(line) {
                match cells_of(row) {
                    Some(cells) if cells.is_empty() && index > 0 => {}
                    Some(cells) if run.accepts(&cells) => {
                        run.has_separators |= trimmed(line).chars().count() != cells.len();
                        run.symbols = symbols::distinct(run.symbols.iter().chain(&cells).copied());
                        run.rows.push(cells);
                        run.lines_above_last = index;
                        run.bytes_above_last = bytes;
                    }
                    _ => {
                        run.next_line = Some(line.into());
                        return run;
                    }
                }
            }
            if line.len() < whole_line.len() {
                break;
            }
            bytes += whole_line.len() + 1;
        }
        run
    }

    fn accepts(&self, cells: &[char]) -> bool {
        let has_width = self.rows.first().map_or(cells.len() > 1, |first| first.len() == cells.len());
        let all_symbols = symbols::distinct(self.symbols.iter().chain(cells).copied());
        // These two mark a comment, and the end of a row of RLE.
        has_width && all_symbols.len() <= 2 && !all_symbols.contains(&'!') && !all_symbols.contains(&'$')
    }

    /// The live symbol, if the dead cells are empty and cannot be mere indentation or padding.
    fn live_beside_empty(&self) -> Option<char> {
        let ([EMPTY, live] | [live, EMPTY]) = self.symbols[..] else { return None };
        let varies = self.rows.iter().any(|row| *row != self.rows[0]);
        (varies && may_be_live(live) && live != '0').then_some(live)
    }

    fn is_followed_by_plaintext(&self) -> bool {
        self.next_line.as_deref().is_some_and(|line| cell_rows::is_row(trimmed(line)))
    }

    fn is_numbers(&self) -> bool {
        let is_number = |row: &Vec<char>| String::from_iter(row).parse::<f64>().is_ok();
        self.symbols.iter().all(char::is_ascii_digit) || !self.has_separators && self.rows.iter().all(is_number)
    }
}

/// The last line ahead may be cut, so it is left out unless it is the only one.
fn whole_lines(ahead: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    let last_end = memchr::memrchr(b'\n', ahead).filter(|_| ahead.len() == LOOKAHEAD);
    ahead[..last_end.unwrap_or(ahead.len())].split(|&byte| byte == b'\n').map(String::from_utf8_lossy)
}

/// `ahead` is the text's lookahead, from the start of a line.
pub fn survey(ahead: &[u8]) -> Survey {
    let marked = Run::find(ahead, marked_cells);
    if let Some(found) = survey_two_symbols(&marked) {
        return found;
    }
    let mut longest_run = marked.lines_above_last;
    for separator in [',', ';', '\t', '|'] {
        let fields = Run::find(ahead, |line| field_cells(line, separator));
        let is_part_of_table = fields.next_line.as_ref().is_some_and(|line| line.contains(separator));
        if let Some(live) = fields.live_beside_empty().filter(|_| !is_part_of_table) {
            return Survey::Board(Spelling::Fields { separator, live });
        }
        longest_run = longest_run.max(fields.lines_above_last);
    }
    let blanks = Run::find(ahead, blank_cells);
    if let Some(found) = survey_blanks(&blanks) {
        return found;
    }
    if let Some(found) = survey_one_symbol(&marked, ahead.len() == LOOKAHEAD) {
        return found;
    }
    longest_run = longest_run.max(blanks.lines_above_last);
    Survey::NoBoard { lines: if longest_run < LONG_RUN as u64 { 1 } else { longest_run } }
}

fn survey_two_symbols(run: &Run) -> Option<Survey> {
    let [first, second] = run.symbols[..] else { return None };
    let is_lone_row = run.rows.len() == 1;
    let may_be_prose = is_lone_row && (run.next_line.is_some() || run.rows[0].len() < 3);
    let is_plaintext =
        !run.has_separators && run.symbols.contains(&'.') && cell_rows::is_row(&format!("{first}{second}"));
    if may_be_prose || is_plaintext || run.is_numbers() {
        return None;
    }
    match symbols::dead_and_live(first, second) {
        Some([dead, live]) => Some(Survey::Board(Spelling::Marked { dead, live })),
        None if is_lone_row || is_dead(first) || run.is_followed_by_plaintext() => None,
        None => Some(Survey::Unclear(format!(
            "this board is drawn in {first:?} and {second:?}, and it is not clear which symbol is live; \
             replace the dead one with a dot"
        ))),
    }
}

fn survey_blanks(run: &Run) -> Option<Survey> {
    let live = run.live_beside_empty().filter(|_| !run.is_followed_by_plaintext())?;
    let is_empty_from =
        |first: usize| run.rows.iter().flat_map(|row| row.iter().skip(first).step_by(2)).all(|&cell| cell == EMPTY);
    if run.rows[0].len() > 2 && (is_empty_from(0) || is_empty_from(1)) {
        let cause = "every second column is blank, and could be spacing or dead cells; write each dead cell as a dot";
        return Some(Survey::Unclear(cause.into()));
    }
    Some(Survey::Board(Spelling::Blanks { live }))
}

/// Lines of one symbol are dividers, unless the file has nothing else.
fn survey_one_symbol(run: &Run, is_text_longer: bool) -> Option<Survey> {
    let [symbol] = run.symbols[..] else { return None };
    if run.rows.len() < 2 || run.next_line.is_some() || run.is_numbers() {
        return None;
    }
    let is_plaintext = !run.has_separators && cell_rows::is_row(&symbol.to_string());
    if is_dead(symbol) && is_text_longer {
        Some(Survey::DeadRows { bytes: run.bytes_above_last })
    } else if is_plaintext {
        None
    } else if is_dead(symbol) {
        Some(Survey::Board(Spelling::Marked { dead: symbol, live: 'O' }))
    } else {
        let is_solid = may_be_live(symbol) && !run.has_separators;
        is_solid.then_some(Survey::Board(Spelling::Marked { dead: '.', live: symbol }))
    }
}
