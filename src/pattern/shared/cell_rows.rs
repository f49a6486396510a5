//! Rows written with one character for each cell, as in plaintext and Life 1.05 files.

use super::fences::is_closing_fence;
use super::text::{Text, TextPosition, is_blank};
use crate::life::Size;
use crate::pattern::limits::MAX_BYTES_WITHOUT_CELLS;
use crate::pattern::{Limits, ReadError};
use crate::support::wording::grouped;

fn is_cell(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'o' | b'*' | b'X')
}

/// Returns whether every character of `line` is a cell.
pub fn is_row(line: &str) -> bool {
    line.bytes().all(is_cell)
}

/// Returns whether `line` is meant as a row, which is the case if over half of its non-blank characters are cells. A
/// stray character in such a line is an error, and does not make the line prose.
pub fn resembles_row(line: &str) -> bool {
    // The line may end in a tag of Markdown, BBCode or HTML.
    let line = line.split(['`', '[', '<']).next().unwrap_or(line);
    let cells = line.bytes().filter(|&byte| is_cell(byte)).count();
    cells == line.len() && cells > 0 || 2 * cells > line.chars().filter(|&next| !is_blank(next)).count()
}

/// Reads the rows of one pattern, and notes anything that makes them ambiguous.
#[derive(Default)]
pub struct RowReader {
    /// The number of cells that have been read, live or dead.
    cell_count: u64,
    max_cells: u64,
    /// The first row that has only stars. It may be a divider in the text and not cells.
    star_row: Option<TextPosition>,
    /// Whether any row has both stars and other cells, which shows that stars are cells in this file.
    has_row_mixing_stars: bool,
    /// Whether any live cell is written as a letter.
    has_letters: bool,
    /// The column at which the first row starts.
    first_row_indent: Option<u64>,
    /// The first row whose indentation differs from that of the first.
    unevenly_indented: Option<TextPosition>,
    has_dots: bool,
    pub has_live_cells: bool,
    /// Whether any row ends in a dead cell, as those of a whole board do.
    pub has_padding: bool,
}

impl RowReader {
    pub fn new(limits: Limits) -> Self {
        Self { max_cells: limits.cells, ..Self::default() }
    }

    /// Reads a row and its line end, and returns the row's length. For each group of up to 64 cells that has a live
    /// one, `on_cells` is called with the column of the first cell and a mask that has this cell in bit 0.
    pub fn read<E: From<ReadError>>(
        &mut self,
        text: &mut Text,
        mut on_cells: impl FnMut(i64, u64) -> Result<(), E>,
    ) -> Result<u64, E> {
        let start = text.position();
        let first_row_indent = *self.first_row_indent.get_or_insert(start.column);
        if start.column != first_row_indent {
            self.unevenly_indented.get_or_insert(start);
        }
        let mut x = 0;
        let mut has_stars = false;
        let mut has_others = false;
        let mut ends_in_dot = false;
        loop {
            let chunk = text.chunk()?;
            let length = chunk.iter().position(|&byte| !is_cell(byte)).unwrap_or(chunk.len());
            if length == 0 {
                self.has_row_mixing_stars |= has_stars && has_others;
                if has_stars && !has_others {
                    self.star_row.get_or_insert(start);
                }
                self.has_padding |= ends_in_dot;
                finish_row(text)?;
                return Ok(x as u64);
            }
            ends_in_dot = chunk[length - 1] == b'.';
            has_stars = has_stars || chunk[..length].contains(&b'*');
            has_others = has_others || chunk[..length].iter().any(|&cell| cell != b'*');
            self.has_letters = self.has_letters || chunk[..length].iter().any(u8::is_ascii_alphabetic);
            for cells in chunk[..length].chunks(64) {
                let live = cells.iter().rev().fold(0, |live: u64, &cell| live << 1 | u64::from(cell != b'.'));
                self.has_dots |= live.count_ones() as usize != cells.len();
                if live != 0 {
                    self.has_live_cells = true;
                    on_cells(x, live)?;
                }
                x += cells.len() as i64;
            }
            text.consume(length);
            // The limit on the bounding box misses empty rows, so all cells that are read count here.
            self.cell_count += length as u64;
            if self.cell_count > self.max_cells {
                return Err(ReadError::TooManyCells(self.max_cells).into());
            }
            if x > Size::MAX_SIDE.into() {
                let fault = format!("this row is too long: the limit is {} cells", grouped(Size::MAX_SIDE));
                return Err(text.position().error(fault).into());
            }
            // The only live cell of a very long row may be its last, so such a row must not count towards the limit on
            // bytes without a cell. The check above already bounds its length.
            if x as u64 > MAX_BYTES_WITHOUT_CELLS / 2 {
                text.reset_idle_count();
            }
        }
    }

    /// Refuses the rows if their blanks may stand for dead cells, or if their stars may be a divider.
    pub fn finish(&self) -> Result<(), ReadError> {
        if let Some(position) = self.star_row
            && self.has_letters
            && !self.has_row_mixing_stars
        {
            return Err(position.error("these stars could be cells or a divider; write them as O, or remove the line"));
        }
        if let Some(position) = self.unevenly_indented
            && !self.has_dots
        {
            let fault = "these blanks could be indentation or dead cells; write each dead cell as a dot";
            return Err(position.error(fault));
        }
        Ok(())
    }
}

/// Moves past the end of the line after a row's last cell, but stops at a closing fence. Any other text is an error.
fn finish_row(text: &mut Text) -> Result<(), ReadError> {
    let position = text.position();
    let Some(next) = text.peek_char()? else { return Ok(()) };
    match text.peek_content()? {
        Some((_, rest)) if is_closing_fence(&rest) => Ok(()),
        Some((_, rest)) if !rest.is_empty() => {
            Err(position.error(format!("{next:?} is not a cell; a row has . for dead cells and O or * for live ones")))
        }
        _ => text.skip_line(),
    }
}
