//! The ways in which a board's row is written.

use crate::pattern::shared::symbols;
use crate::pattern::shared::text::trimmed;

#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    /// Every cell has a symbol. Blanks, commas, quotes and brackets may stand between them.
    Marked { dead: char, live: char },
    /// A dead cell is an empty field, as a spreadsheet saves it.
    Fields { separator: char, live: char },
    /// A dead cell is a blank.
    Blanks { live: char },
}

impl Spelling {
    /// Returns the states of a line's cells, or `None` if the line holds anything but cells. A blank line has no cells.
    pub fn row(self, line: &str) -> Option<Vec<u8>> {
        let (cells, dead, live) = match self {
            Self::Marked { dead, live } => (marked_cells(line)?, dead, live),
            Self::Fields { separator, live } => (field_cells(line, separator)?, EMPTY, live),
            Self::Blanks { live } => (blank_cells(line)?, EMPTY, live),
        };
        if cells.iter().any(|&cell| cell != live && cell != dead) {
            return None;
        }
        Some(cells.into_iter().map(|cell| u8::from(cell == live)).collect())
    }

    /// Whether a line is a row with a live cell, or would be one but for a few stray characters.
    pub fn resembles_row(self, line: &str) -> bool {
        let (dead, live) = match self {
            Self::Marked { dead, live } => (dead, live),
            Self::Blanks { live } => (EMPTY, live),
            Self::Fields { separator, .. } => {
                // The first field is skipped, because a title would stand there.
                let later_fields = || line.split(separator).skip(1).map(trimmed);
                let has_empty_field = later_fields().any(str::is_empty);
                let has_filled_field = later_fields().any(|field| !field.is_empty());
                return (has_empty_field && has_filled_field)
                    || self.row(line).is_some_and(|states| states.contains(&1));
            }
        };
        let cells: Vec<char> = symbols::words(line).flat_map(str::chars).collect();
        let own_cells = cells.iter().filter(|&&cell| cell == dead || cell == live).count();
        // At least two thirds of the symbols must be the board's own.
        cells.contains(&live) && 3 * own_cells >= 2 * cells.len()
    }
}

/// The symbol that stands for an empty field or a blank.
pub const EMPTY: char = ' ';

/// Splits a line into rows. A line is usually one row, but a program prints a whole list of lists, or a list of
/// strings, on one line.
pub fn rows_in(line: &str) -> Vec<&str> {
    let content = trimmed(line);
    let has_strings = || symbols::words(content).all(|word| word.chars().count() > 1);
    if content.starts_with("[[") || content.starts_with("{{") {
        content.split_inclusive([']', '}']).filter(|row| symbols::words(row).next().is_some()).collect()
    } else if (content.starts_with("[\"") || content.starts_with("['")) && has_strings() {
        symbols::words(content).collect()
    } else {
        vec![line]
    }
}

/// Returns the symbols of a row in the `Marked` spelling, or `None` if the line cannot be such a row. The symbols must
/// either all be run together or all stand apart.
pub fn marked_cells(line: &str) -> Option<Vec<char>> {
    // U+FE0F is the invisible variation selector that follows some emoji.
    let line = line.replace('\u{fe0f}', "");
    let has_empty_field = [",,", ";;", "\t\t"].iter().any(|gap| trimmed(&line).trim_matches([',', ';']).contains(gap));
    let cells: Vec<char> = symbols::words(&line).flat_map(str::chars).collect();
    let words = symbols::words(&line).count();
    // Cells after a closing bracket belong to another row.
    let has_second_list = line.split_once("], ").is_some_and(|(_, rest)| symbols::words(rest).next().is_some());
    let is_evenly_spaced = words == 1 || words == cells.len();
    if has_empty_field || has_second_list || !is_evenly_spaced {
        return None;
    }
    Some(cells)
}

/// Returns the symbols of a row in the `Fields` spelling, or `None` if a field has more than one character.
pub fn field_cells(line: &str, separator: char) -> Option<Vec<char>> {
    if trimmed(line).is_empty() && !line.contains(separator) {
        return Some(Vec::new());
    }
    let cell_of = |field: &str| {
        let mut characters = trimmed(field).trim_matches('"').chars();
        let cell = characters.next().unwrap_or(EMPTY);
        characters.next().is_none().then_some(cell)
    };
    let mut fields = line;
    // A table that is drawn with bars may also have one before its first cell and one after its last.
    if separator == '|'
        && let Some(inner) = trimmed(line).strip_prefix('|').and_then(|rest| rest.strip_suffix('|'))
    {
        fields = inner;
    }
    fields.split(separator).map(cell_of).collect()
}

/// Returns the symbols of a row in the `Blanks` spelling, in which a no-break space counts as a blank. It never returns
/// `None`, but has the same signature as `marked_cells`.
pub fn blank_cells(line: &str) -> Option<Vec<char>> {
    Some(line.chars().map(|symbol| if symbol == '\u{a0}' { EMPTY } else { symbol }).collect())
}
