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

pub fn is_row(line: &str) -> bool {
    line.bytes().all(is_cell)
}

/// Whether `line` is meant as a row, so that a stray character in it is an error and not prose.
/// It is if over half of its characters, other than blanks, are cells.
pub fn resembles_row(line: &str) -> bool {
    // The line may end in a tag of Markdown, BBCode or HTML.
    let line = line.split(['`', '[', '<']).next().unwrap_or(line);
    let cells = line.bytes().filter(|&byte| is_cell(byte)).count();
    cells == line.len() && cells > 0 || 2 * cells > line.chars().filter(|&next| !is_blank(next)).count()
}

/// Reads the rows of one pattern, and notes anything that makes them ambiguous.
#[derive(Default)]
pub struct RowReader {
    /// The cells so far, live or dead, and how many there may be.
    cell_count: u64,
    cell_limit: u64,
    /// The first row that has only stars. It may be a divider in the text and not cells.
    star_row: Option<TextPosition>,
    has_row_mixing_stars: bool,
    has_letters: bool,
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
        Self { cell_limit: limits.cells, ..Self::default() }
    }

    /// Reads a row and its line end, and returns its length. `on_cells` gets each mask of 64 cells that is not 0, and
    /// the column of its lowest bit.
    pub fn read<E: From<ReadError>>(
        &mut self,
        text: &mut Text,
        mut on_cells: impl FnMut(i64, u64) -> Result<(), E>,
    ) -> Result<u64, E> {
        if *self.first_row_indent.get_or_insert(text.position().column) != text.position().column {
            self.unevenly_indented.get_or_insert(text.position());
        }
        let start = text.position();
        let mut x = 0;
        let mut has_stars = false;
        let mut has_others = false;
        let mut ends_in_dot = false;
        loop {
            let chunk = text.chunk()?;
            let length = chunk.iter().position(|&byte| !is_cell(byte)).unwrap_or(chunk.len());
            if length == 0 {
                self.has_row_mixing_stars |= has_stars && has_others;
                self.star_row = self.star_row.or((has_stars && !has_others).then_some(start));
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
            if self.cell_count > self.cell_limit {
                return Err(ReadError::TooManyCells(self.cell_limit).into());
            }
            if x > Size::MAX_SIDE.into() {
                let fault = format!("this row is too long: the limit is {} cells", grouped(Size::MAX_SIDE));
                return Err(text.position().error(fault).into());
            }
            // A very long row must not hit the limit on bytes without a live cell, since its only live cell may be the last. The check above
            // bounds its length.
            if x as u64 > MAX_BYTES_WITHOUT_CELLS / 2 {
                text.reset_idle_count();
            }
        }
    }

    /// Refuses the rows if their blanks may stand for dead cells, or if their stars may be a divider.
    pub fn finish(&self) -> Result<(), ReadError> {
        if let Some(position) = self.star_row.filter(|_| self.has_letters && !self.has_row_mixing_stars) {
            return Err(position.error("these stars could be cells or a divider; write them as O, or remove the line"));
        }
        let fault = "these blanks could be indentation or dead cells; write each dead cell as a dot";
        self.unevenly_indented.filter(|_| !self.has_dots).map_or(Ok(()), |position| Err(position.error(fault)))
    }
}

fn finish_row(text: &mut Text) -> Result<(), ReadError> {
    let (position, Some(next)) = (text.position(), text.peek_char()?) else { return Ok(()) };
    match text.peek_content()? {
        Some((_, rest)) if is_closing_fence(&rest) => Ok(()),
        Some((_, rest)) if !rest.is_empty() => {
            Err(position.error(format!("{next:?} is not a cell; a row has . for dead cells and O or * for live ones")))
        }
        _ => text.skip_line(),
    }
}
