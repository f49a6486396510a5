//! Detects what a spreadsheet, pandas or R adds to an array's values: a header row, an index column, and decimal
//! commas.

use super::words::{OPENING, number, resembles_row, starts_comment};
use crate::pattern::ReadError;
use crate::pattern::shared::lookahead;
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::text::{TextPosition, is_blank, trimmed};

/// The maximum number of rows that are examined.
const SURVEYED_ROWS: usize = 64;

/// The minimum length of a row or column that counts up for it to be a label. A shorter one, such as `0, 1`, is cells.
const MIN_LABEL_LENGTH: usize = 3;

/// The number of states that a cell can have.
const STATE_COUNT: usize = 256;

/// A header with at least this many numbered names, if those are most of its names, labels the cells of whole boards.
const MIN_NUMBERED_NAMES: usize = 4;

#[derive(Default)]
pub struct Labels {
    /// Whether the first line is a header, and so holds no cells.
    pub has_header: bool,
    /// Whether the first value of each row is an index, and not a cell.
    pub has_index: bool,
    /// Whether values are written like `1,0`, so that a comma inside one is not a separator.
    pub has_decimal_commas: bool,
}

/// Finds out which labels an array has. `ahead` is the text's lookahead from the array's first line, which is at
/// `position`. `title` is the line above that, which may name the columns.
pub fn survey(
    ahead: &[u8],
    position: TextPosition,
    title: Option<&str>,
    preamble: &mut Preamble,
) -> Result<Labels, ReadError> {
    let ahead = String::from_utf8_lossy(without_cut_end(ahead));
    let lines: Vec<&str> = ahead.lines().filter(|line| resembles_row(line)).take(SURVEYED_ROWS).collect();
    if lines.is_empty() || ahead.lines().next().is_some_and(|first| first.contains(OPENING)) {
        return Ok(Labels::default());
    }
    // The first line may be a header, so it is ignored unless it is the only one.
    let value_lines = if lines.len() > 1 { &lines[1..] } else { &lines[..] };
    let has_decimal_commas = value_lines.iter().all(|line| has_decimal_commas(line));
    let comma = if has_decimal_commas { Comma::Decimal } else { Comma::Separator };
    let mut rows: Vec<Vec<String>> = lines.iter().map(|line| fields(line, comma)).collect();
    // A table need not start in a spreadsheet's first column.
    let indent = rows[rows.len() - 1].iter().take_while(|field| field.is_empty()).count();
    let mut names = title.map(|title| fields(title, comma)).unwrap_or_default();
    for row in rows.iter_mut().chain([&mut names]) {
        let empty_fields = row.iter().take(indent).take_while(|field| field.is_empty()).count();
        row.drain(..empty_fields);
    }

    let first = &rows[0];
    let others = &rows[1..];
    if has_header_and_index(first, others) {
        return Ok(Labels { has_header: true, has_index: true, has_decimal_commas });
    }
    let has_header = is_size_line(first, others) || is_numbered_header(first, others, preamble);
    let has_index = if has_header {
        has_unnamed_index(others, preamble)
    } else {
        names_an_index(&names, &rows, position, preamble)? || has_unnamed_index(&rows, preamble)
    };
    Ok(Labels { has_header, has_index, has_decimal_commas })
}

/// Drops the line that the end of the lookahead has cut, or only the last value if that line is the only one.
fn without_cut_end(ahead: &[u8]) -> &[u8] {
    if let Some(whole_lines) = lookahead::without_cut_line(ahead) {
        return whole_lines;
    }
    match ahead.iter().rposition(|byte| b",; \t".contains(byte)) {
        Some(last_separator) => &ahead[..last_separator],
        None => ahead,
    }
}

/// What a comma in a line means.
#[derive(Clone, Copy)]
enum Comma {
    Separator,
    Decimal,
}

/// Whether every value of a line is written like `1,0`.
fn has_decimal_commas(line: &str) -> bool {
    let is_decimal = |value: &String| value.contains('.') && number(value).is_some_and(|number| number.fract() == 0.0);
    let values = fields(line, Comma::Decimal);
    // The first value may be an index.
    line.contains(',') && !line.contains('.') && values.len() > 1 && values[1..].iter().all(is_decimal)
}

/// Returns the values of a line, without their quotes and with a point for any decimal comma. Empty values at the end
/// of the line are left out.
fn fields(line: &str, comma: Comma) -> Vec<String> {
    let comment = line.char_indices().find(|&(place, _)| starts_comment(&line[place..]));
    let line = comment.map_or(line, |(place, _)| &line[..place]);
    let comma_separator = match comma {
        Comma::Separator => ",",
        // Values with decimal commas can still be separated by commas if they are quoted.
        Comma::Decimal => "\",\"",
    };
    let parts: Vec<&str> =
        match [comma_separator, ";", "\t", "|"].into_iter().find(|separator| line.contains(separator)) {
            Some(separator) => line.split(separator).collect(),
            None => line.split(is_blank).filter(|part| !part.is_empty()).collect(),
        };
    let clean = |part: &&str| trimmed(part).trim_matches(['"', '\'']).replace(',', ".");
    let used = parts.iter().rposition(|part| !trimmed(part).is_empty()).map_or(0, |last| last + 1);
    parts[..used].iter().map(clean).collect()
}

/// Whether the values are 0, 1, 2 and so on, or 1, 2, 3 and so on.
fn counts_up<'a>(values: impl IntoIterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<f64>> = values.into_iter().map(|value| value.parse().ok()).collect();
    let Some(numbers) = numbers else { return false };
    matches!(numbers.first(), Some(0.0 | 1.0)) && numbers.windows(2).all(|pair| pair[0] + 1.0 == pair[1])
}

fn row_counts_up(row: &[String]) -> bool {
    row.len() > 1 && counts_up(row.iter().map(String::as_str))
}

fn first_column_counts_up(rows: &[Vec<String>]) -> bool {
    counts_up(rows.iter().map(|row| row.first().map_or("", String::as_str)))
}

/// Whether the names form a series, such as `V1`, `V2`, `V3`, or `A`, `B`, `C`.
fn is_series(names: &[String]) -> bool {
    if names.len() < 2 {
        return false;
    }
    let stem = names[0].trim_end_matches(|next: char| next.is_ascii_digit());
    let is_alphabet = names.iter().zip('a'..='z').all(|(name, letter)| name.eq_ignore_ascii_case(&letter.to_string()));
    is_alphabet || counts_up(names.iter().map(|name| name.strip_prefix(stem).unwrap_or("")))
}

/// Whether the table has both a header and an index, as pandas writes them. The header numbers the columns, and the
/// corner above the index is empty, holds a name, or is missing.
fn has_header_and_index(first: &[String], others: &[Vec<String>]) -> bool {
    let Some((corner, numbers)) = first.split_first() else { return false };
    let lacks_corner = others.first().is_some_and(|row| row.len() == first.len() + 1);
    (number(corner).is_none() && row_counts_up(numbers))
        || (lacks_corner && row_counts_up(first) && first_column_counts_up(others))
}

/// Whether the first line gives the array's size: it has two values, one of which is the length of the next row.
fn is_size_line(first: &[String], others: &[Vec<String>]) -> bool {
    let Some(row) = others.first() else { return false };
    let width = if let [run_together] = &row[..] { run_together.len() } else { row.len() };
    first.len() == 2 && width > 2 && first.contains(&width.to_string())
}

/// Whether a row or a column that counts up is a label. One of the minimum length could also be cells, but only if the
/// other values use more than two states. The value 255 counts as a way of writing 1.
fn is_label<'a>(length: usize, mut other_values: impl Iterator<Item = &'a String>) -> bool {
    length > MIN_LABEL_LENGTH
        || other_values.all(|value| number(value).is_none_or(|state| state <= 1.0 || state == 255.0))
}

/// Whether the first row is a header that numbers the columns. If it could be one, a notice says how it is read.
fn is_numbered_header(first: &[String], others: &[Vec<String>], preamble: &mut Preamble) -> bool {
    if first.len() < MIN_LABEL_LENGTH || !row_counts_up(first) {
        return false;
    }
    // A lone row is cells, unless it counts past every state. In that case it is taken for a header that is too long
    // for another row to fit in the lookahead.
    if others.is_empty() && first.len() <= STATE_COUNT {
        return false;
    }
    let is_header = is_label(first.len(), others.iter().flatten());
    preamble.notice(if is_header {
        "its first row counts the columns, so that is taken for a header"
    } else {
        "its first row is read as cells; if that is a header, remove it"
    });
    is_header
}

/// Whether the first column is an index that numbers the rows. If it could be one, a notice says how it is read.
fn has_unnamed_index(rows: &[Vec<String>], preamble: &mut Preamble) -> bool {
    if rows.len() < MIN_LABEL_LENGTH || rows[0].len() < 2 || !first_column_counts_up(rows) {
        return false;
    }
    let is_index = is_label(rows.len(), rows.iter().flat_map(|row| &row[1..]));
    preamble.notice(if is_index {
        "its first column counts the rows, so that is taken for an index"
    } else {
        "its first column is read as cells; if that is an index, remove it"
    });
    is_index
}

/// Whether the column names show that the first column is an index, by leaving it out of their series. Returns an error
/// if they show that the table is not a board.
fn names_an_index(
    names: &[String],
    rows: &[Vec<String>],
    position: TextPosition,
    preamble: &mut Preamble,
) -> Result<bool, ReadError> {
    let width = rows[0].len();
    if names.len() + 1 == width {
        return Ok(is_series(names) && first_column_counts_up(rows));
    }
    if names.len() != width || width < 2 || is_series(names) {
        return Ok(false);
    }
    let is_axis = |name: &String| ["x", "y", "row", "col", "column"].iter().any(|axis| name.eq_ignore_ascii_case(axis));
    if width == 2 && names.iter().all(is_axis) {
        return Err(position.error("these columns are coordinates; replace the header with the line #Life 1.06"));
    }
    if names[0].is_empty() || is_series(&names[1..]) {
        let side = (width - 1).isqrt();
        if names[0].eq_ignore_ascii_case("id") && side > 2 && side * side == width - 1 {
            preamble.notice(format!("it is read as one board, but each row may be a board of {side}x{side}"));
        }
        return Ok(true);
    }
    let numbered = names.iter().filter(|name| name.ends_with(|last: char| last.is_ascii_digit())).count();
    if numbered >= MIN_NUMBERED_NAMES && 2 * numbered > width {
        return Err(position.error(
            "the header names columns of several kinds, so each row may be a board of its own; \
             save one board as a table of its own rows",
        ));
    }
    Ok(false)
}
