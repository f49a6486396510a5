//! Decides from the lines ahead whether a board starts at the first of them, and how it is spelled.

use std::borrow::Cow;

use super::spelling::{EMPTY, Spelling, blank_cells, field_cells, marked_cells, rows_in};
use crate::pattern::shared::cell_rows;
use crate::pattern::shared::fences::before_closing_fence;
use crate::pattern::shared::lookahead;
use crate::pattern::shared::symbols::{self, is_dead, may_be_live};
use crate::pattern::shared::text::trimmed;

/// What the lines ahead turned out to be.
pub enum Survey {
    Board(Spelling),
    /// The lines are a board, but its cells could be read in two ways. The field is the error message.
    Unclear(String),
    /// The lookahead holds only dead rows. The caller must skip `bytes` of them and survey again.
    DeadRows {
        bytes: usize,
    },
    /// No board starts on any of the next `lines` lines, counting the first.
    NoBoard {
        lines: u64,
    },
}

/// If a run is not a board and has at least this many lines above its last row, the caller is told to skip those lines.
/// Surveying the run again from each of them would be slow.
const MIN_SKIPPED_LINES: u64 = 8;

/// A single row with fewer cells than this is taken for prose.
const MIN_LONE_ROW_CELLS: usize = 3;

/// The consecutive rows, from the first line on, that are equally long and use at most two symbols between them.
#[derive(Default)]
struct RowRun {
    rows: Vec<Vec<char>>,
    /// The distinct symbols in `rows`.
    symbols: Vec<char>,
    /// The number of lines above the last row.
    lines_above_last: u64,
    /// The number of bytes above the last row.
    bytes_above_last: usize,
    /// Whether any line has other characters than its cells.
    has_separators: bool,
    /// The line that ended the run.
    next_line: Option<String>,
}

impl RowRun {
    /// Finds the run at the start of `ahead`. `cells_of` returns a row's symbols in the spelling that is being tried.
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
            let has_closing_fence = line.len() < whole_line.len();
            if has_closing_fence {
                break;
            }
            bytes += whole_line.len() + 1;
        }
        run
    }

    fn accepts(&self, cells: &[char]) -> bool {
        let has_width = self.rows.first().map_or(cells.len() > 1, |first| first.len() == cells.len());
        let all_symbols = symbols::distinct(self.symbols.iter().chain(cells).copied());
        // Neither `!` nor `$` can be a cell, because the first starts a comment and the second ends a row of RLE.
        has_width && all_symbols.len() <= 2 && !all_symbols.contains(&'!') && !all_symbols.contains(&'$')
    }

    /// Returns the live symbol, if the dead cells are empty and cannot be mere indentation or padding.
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
        self.symbols.iter().all(char::is_ascii_digit) || (!self.has_separators && self.rows.iter().all(is_number))
    }
}

/// Returns the lines ahead, without a last line that was cut short, unless that is the only line.
fn whole_lines(ahead: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    lookahead::without_cut_line(ahead).unwrap_or(ahead).split(|&byte| byte == b'\n').map(String::from_utf8_lossy)
}

/// Tries each spelling on `ahead`, which is the text's lookahead from the start of a line.
pub fn survey(ahead: &[u8]) -> Survey {
    let marked = RowRun::find(ahead, marked_cells);
    if let Some(found) = survey_two_symbols(&marked) {
        return found;
    }
    let mut longest_run = marked.lines_above_last;
    for separator in [',', ';', '\t', '|'] {
        let fields = RowRun::find(ahead, |line| field_cells(line, separator));
        let is_part_of_table = fields.next_line.as_ref().is_some_and(|line| line.contains(separator));
        if !is_part_of_table && let Some(live) = fields.live_beside_empty() {
            return Survey::Board(Spelling::Fields { separator, live });
        }
        longest_run = longest_run.max(fields.lines_above_last);
    }
    let blanks = RowRun::find(ahead, blank_cells);
    if let Some(found) = survey_blanks(&blanks) {
        return found;
    }
    if let Some(found) = survey_one_symbol(&marked, ahead) {
        return found;
    }
    longest_run = longest_run.max(blanks.lines_above_last);
    Survey::NoBoard { lines: if longest_run < MIN_SKIPPED_LINES { 1 } else { longest_run } }
}

/// Judges a run in the `Marked` spelling that has two symbols. Returns `None` if it is no such board.
fn survey_two_symbols(run: &RowRun) -> Option<Survey> {
    let [first, second] = run.symbols[..] else { return None };
    let is_lone_row = run.rows.len() == 1;
    let may_be_prose = is_lone_row && (run.next_line.is_some() || run.rows[0].len() < MIN_LONE_ROW_CELLS);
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

/// Judges a run in the `Blanks` spelling. Returns `None` if it is no such board.
fn survey_blanks(run: &RowRun) -> Option<Survey> {
    let live = run.live_beside_empty()?;
    if run.is_followed_by_plaintext() {
        return None;
    }
    let is_every_second_column_empty =
        |first: usize| run.rows.iter().flat_map(|row| row.iter().skip(first).step_by(2)).all(|&cell| cell == EMPTY);
    if run.rows[0].len() > 2 && (is_every_second_column_empty(0) || is_every_second_column_empty(1)) {
        let cause = "every second column is blank, and could be spacing or dead cells; write each dead cell as a dot";
        return Some(Survey::Unclear(cause.into()));
    }
    Some(Survey::Board(Spelling::Blanks { live }))
}

/// Judges a run in the `Marked` spelling that has only one symbol. Such lines are dividers and not a board, unless
/// nothing else follows them.
fn survey_one_symbol(run: &RowRun, ahead: &[u8]) -> Option<Survey> {
    let [symbol] = run.symbols[..] else { return None };
    if run.rows.len() < 2 || run.next_line.is_some() || run.is_numbers() {
        return None;
    }
    let is_plaintext = !run.has_separators && cell_rows::is_row(&symbol.to_string());
    if is_dead(symbol) && lookahead::may_be_cut(ahead) {
        Some(Survey::DeadRows { bytes: run.bytes_above_last })
    } else if is_plaintext {
        None
    } else if is_dead(symbol) {
        Some(Survey::Board(Spelling::Marked { dead: symbol, live: 'O' }))
    } else if may_be_live(symbol) && !run.has_separators {
        Some(Survey::Board(Spelling::Marked { dead: '.', live: symbol }))
    } else {
        None
    }
}
