//! The one rule of all text formats: a line that could be a row of cells is either read or reported.
//!
//! Every line that a reader passes over comes here. One that touches a drawing's rows is refused, since the cells are
//! probably wrong without it. Any other gets a notice.

use super::symbols::{self, is_dead, may_be_dead, may_be_live};
use super::text::TextPosition;
use crate::pattern::ReadError;

/// The first lines that were passed over although they could be rows.
#[derive(Default)]
pub struct StrayRows {
    first_mixed: Option<u64>,
    /// A row of live cells, or one that starts with `#`, is also how people draw a divider. So it counts only in a format
    /// that has rows.
    first_divider: Option<u64>,
}

impl StrayRows {
    pub fn pass_over_prose(&mut self, position: TextPosition, line: &str) {
        if is_mixed_row(line) {
            self.add(position);
        } else if is_solid_row(line) {
            self.first_divider.get_or_insert(position.line);
        }
    }

    /// `#` starts a comment, but it is also a common symbol for a live cell.
    pub fn pass_over_hash_line(&mut self, position: TextPosition, line: &str) {
        let cells: String = symbols::words(line).collect();
        if cells.len() > 1 && cells.chars().all(|cell| cell == '#' || is_dead(cell)) {
            self.first_divider.get_or_insert(position.line);
        }
    }

    /// Records a line that the caller knows to be a row.
    pub fn add(&mut self, position: TextPosition) {
        self.first_mixed.get_or_insert(position.line);
    }

    /// The line to report. `has_rows` says whether the pattern's format has a line for each row.
    pub fn first_line(&self, has_rows: bool) -> Option<u64> {
        self.first_mixed.into_iter().chain(self.first_divider.filter(|_| has_rows)).min()
    }
}

/// Whether a line holds a row with cells of two kinds. Code or a label may stand beside that.
pub fn is_mixed_row(line: &str) -> bool {
    let words: Vec<&str> = symbols::words(line).collect();
    let numbers: Option<Vec<f64>> = words.iter().map(|word| word.parse().ok()).collect();
    match (&words[..], numbers) {
        ([word], Some(_)) => word.contains('1') && word.len() > 1 && word.bytes().all(|digit| b"01".contains(&digit)),
        (_, Some(numbers)) => numbers.contains(&1.0) && numbers.iter().all(|&number| number == 0.0 || number == 1.0),
        (_, None) => {
            let is_drawn_word = |word: &&str| word.len() > 2 && !word.contains(char::is_numeric) && is_mixed(word);
            is_mixed(&words.concat()) || words.iter().any(is_drawn_word) || is_row_after_code(line)
        }
    }
}

/// Such as `grid = ["###",`.
fn is_row_after_code(line: &str) -> bool {
    let Some((_, value)) = line.split_once('=') else { return false };
    let cells: String = symbols::words(value).collect();
    value.contains(['[', '(', '{', '"', '\'']) && (is_mixed(&cells) || is_solid_row(&cells))
}

fn is_mixed(cells: &str) -> bool {
    let found = symbols::distinct(cells.chars());
    let is_border =
        cells.starts_with('+') && cells.ends_with('+') && found.iter().all(|&symbol| "+-=".contains(symbol));
    let are_all_cells = found.iter().all(|&symbol| may_be_dead(symbol) || may_be_live(symbol));
    let has_live_cell = found.iter().any(|&symbol| may_be_live(symbol));
    // Without a dead cell, symbols beyond ASCII are more likely to be a frame or an ornament.
    let has_two_kinds = found.len() > 1 && (cells.is_ascii() || found.iter().any(|&symbol| may_be_dead(symbol)));
    are_all_cells && has_live_cell && has_two_kinds && !is_border
}

fn is_solid_row(line: &str) -> bool {
    let cells: String = symbols::words(line).collect();
    let is_live =
        matches!(symbols::distinct(cells.chars())[..], [symbol] if may_be_live(symbol) && !may_be_dead(symbol));
    is_live && cells.chars().count() > 1
}

/// Refuses a line just above or below a drawing that may be one of its rows, such as `000`, `@.@` or `-X-`.
///
/// A line of dashes passes, since it could only be dead cells. So does a line that gives the drawing's size.
pub fn refuse_beside_rows(position: TextPosition, line: &str) -> Result<(), ReadError> {
    let words: Vec<&str> = symbols::words(line).collect();
    let is_count = |word: &&str| !word.starts_with('0') && word.parse::<u32>().is_ok();
    let is_size = words.len() == 2 && words.iter().all(is_count);
    let others = symbols::distinct(words.concat().chars().filter(|&symbol| !is_dead(symbol)));
    let is_border = others == ['+'] && line.starts_with('+') && line.ends_with('+') && line.contains(['-', '=']);
    if !is_size && !is_border && (others.len() == 1 || is_mixed_row(line)) {
        return Err(refusal(position));
    }
    Ok(())
}

pub fn refusal(position: TextPosition) -> ReadError {
    position.error(
        "this line may be a row of cells, but it is not drawn like the rows beside it; \
         give all rows the same symbols and length, or start it with !",
    )
}
