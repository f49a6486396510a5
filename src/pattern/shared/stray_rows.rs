//! Makes sure, for every text format, that a line which could be a row of cells is either read or reported.
//!
//! Every line that a reader skips is checked here. If a line that could be a row is next to a drawing's rows, the file
//! is refused, because the cells are probably wrong without that line. Anywhere else, such a line gets a notice.

use super::symbols::{self, is_dead, may_be_dead, may_be_live};
use super::text::TextPosition;
use crate::pattern::ReadError;

/// How a text format lays out its cells.
#[derive(Clone, Copy)]
pub enum CellLayout {
    /// Each row of cells is a line of the text.
    LinePerRow,
    /// The cells are encoded in another way, such as runs or coordinates.
    Encoded,
}

/// The numbers of the first lines that were skipped although they could be rows.
#[derive(Default)]
pub struct StrayRows {
    /// The first line that has cells of two kinds, or that a caller knew to be a row.
    first_mixed: Option<u64>,
    /// The first line that has only live cells, or that looks like a row and starts with `#`. People also draw dividers
    /// in these ways, so this line is reported only in a format that has a line for each row.
    first_divider: Option<u64>,
}

impl StrayRows {
    /// Records a skipped line of prose if it could be a row.
    pub fn record_skipped_prose(&mut self, position: TextPosition, line: &str) {
        if is_mixed_row(line) {
            self.add(position);
        } else if is_solid_row(line) {
            self.first_divider.get_or_insert(position.line);
        }
    }

    /// Records a skipped `#` line if it could be a row. `#` starts a comment, but it is also a common symbol for a live
    /// cell.
    pub fn record_skipped_hash_line(&mut self, position: TextPosition, line: &str) {
        let cells: String = symbols::words(line).collect();
        if cells.len() > 1 && cells.chars().all(|cell| cell == '#' || is_dead(cell)) {
            self.first_divider.get_or_insert(position.line);
        }
    }

    /// Records a line that the caller knows to be a row.
    pub fn add(&mut self, position: TextPosition) {
        self.first_mixed.get_or_insert(position.line);
    }

    /// Returns the number of the line to report for a pattern with this layout, or `None` if there is none.
    pub fn first_line(&self, layout: CellLayout) -> Option<u64> {
        match layout {
            CellLayout::LinePerRow => [self.first_mixed, self.first_divider].into_iter().flatten().min(),
            CellLayout::Encoded => self.first_mixed,
        }
    }
}

/// Returns whether `line` holds a row with cells of two kinds. Code or a label may stand beside the row. A line of
/// numbers counts if it has a 1 and nothing but 0s and 1s.
pub fn is_mixed_row(line: &str) -> bool {
    let words: Vec<&str> = symbols::words(line).collect();
    let numbers: Option<Vec<f64>> = words.iter().map(|word| word.parse().ok()).collect();
    let Some(numbers) = numbers else {
        return is_mixed(&words.concat()) || words.iter().any(|word| is_drawn_word(word)) || is_row_after_code(line);
    };
    if let [word] = words[..] {
        // A single number is a row if its digits are cells, as in 0110.
        return word.contains('1') && word.len() > 1 && word.bytes().all(|digit| b"01".contains(&digit));
    }
    numbers.contains(&1.0) && numbers.iter().all(|&number| number == 0.0 || number == 1.0)
}

/// Returns whether one word of a line looks like a row by itself, such as `.O.`.
fn is_drawn_word(word: &str) -> bool {
    /// Shorter words do not count as rows when other text stands beside them.
    const MIN_BYTES: usize = 3;
    word.len() >= MIN_BYTES && !word.contains(char::is_numeric) && is_mixed(word)
}

/// Returns whether `line` is code that assigns a row, such as `grid = ["###",`.
fn is_row_after_code(line: &str) -> bool {
    let Some((_, value)) = line.split_once('=') else { return false };
    let cells: String = symbols::words(value).collect();
    value.contains(['[', '(', '{', '"', '\'']) && (is_mixed(&cells) || is_solid_row(&cells))
}

/// Returns whether `text` has the shape of a table's border, such as `+---+` or `+==+==+`. The caller decides which
/// other symbols a border may contain.
fn has_border_shape(text: &str) -> bool {
    text.starts_with('+') && text.ends_with('+') && text.contains(['-', '='])
}

/// Returns whether `cells`, which has no separators, consists of at least two different cell symbols, of which one may
/// be live.
fn is_mixed(cells: &str) -> bool {
    let found = symbols::distinct(cells.chars());
    let is_border = has_border_shape(cells) && found.iter().all(|&symbol| "+-=".contains(symbol));
    let are_all_cells = found.iter().all(|&symbol| may_be_dead(symbol) || may_be_live(symbol));
    let has_live_cell = found.iter().any(|&symbol| may_be_live(symbol));
    // Without a dead cell, symbols beyond ASCII are more likely to be a frame or an ornament.
    let has_two_kinds = found.len() > 1 && (cells.is_ascii() || found.iter().any(|&symbol| may_be_dead(symbol)));
    are_all_cells && has_live_cell && has_two_kinds && !is_border
}

/// Returns whether `line` only repeats one symbol that cannot be dead, such as `***`.
fn is_solid_row(line: &str) -> bool {
    let cells: String = symbols::words(line).collect();
    let is_live =
        matches!(symbols::distinct(cells.chars())[..], [symbol] if may_be_live(symbol) && !may_be_dead(symbol));
    is_live && cells.chars().count() > 1
}

/// Refuses a line just above or below a drawing that may be one of its rows, such as `000`, `@.@` or `-X-`.
///
/// A line of dashes is allowed, because it could only be dead cells. A table's border and a line that gives the
/// drawing's size are allowed too.
pub fn refuse_beside_rows(position: TextPosition, line: &str) -> Result<(), ReadError> {
    let words: Vec<&str> = symbols::words(line).collect();
    let is_count = |word: &&str| !word.starts_with('0') && word.parse::<u32>().is_ok();
    let is_size = words.len() == 2 && words.iter().all(is_count);
    let non_dead_symbols = symbols::distinct(words.concat().chars().filter(|&symbol| !is_dead(symbol)));
    let is_border = has_border_shape(line) && non_dead_symbols == ['+'];
    if !is_size && !is_border && (non_dead_symbols.len() == 1 || is_mixed_row(line)) {
        return Err(refusal(position));
    }
    Ok(())
}

/// Returns the error for a line that may be a row, but differs from the rows beside it.
pub fn refusal(position: TextPosition) -> ReadError {
    position.error(
        "this line may be a row of cells, but it is not drawn like the rows beside it; \
         give all rows the same symbols and length, or start it with !",
    )
}
