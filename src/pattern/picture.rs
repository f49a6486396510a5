//! Rows drawn a character a cell, as plaintext and Life 1.05 files have them.

use super::ReadError;
use super::detect::is_closing;
use super::text::{IDLE_LIMIT, Place, Text, is_blank};
use crate::life::{Size, grouped};

fn is_cell(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'o' | b'*' | b'X')
}

pub fn is_row(line: &str) -> bool {
    line.bytes().all(is_cell)
}

/// Whether `line` is meant as a row, so that a stray character in it is an error and not prose.
pub fn resembles_row(line: &str) -> bool {
    let line = line.split(['`', '[', '<']).next().unwrap_or(line);
    let cells = line.bytes().filter(|&byte| is_cell(byte)).count();
    cells == line.len() && cells > 0 || 2 * cells > line.chars().filter(|&next| !is_blank(next)).count()
}

/// Reads the rows of one picture.
#[derive(Default)]
pub struct Rows {
    first_column: Option<u64>,
    /// The first row whose indentation differs from that of the first.
    uneven: Option<Place>,
    has_dots: bool,
    pub has_live_cells: bool,
}

impl Rows {
    /// Reads a row and its line end. `take` gets each 64 cells that are not all dead, after their column.
    pub fn read<E: From<ReadError>>(
        &mut self,
        text: &mut Text,
        mut take: impl FnMut(i64, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        if *self.first_column.get_or_insert(text.place().column) != text.place().column {
            self.uneven.get_or_insert(text.place());
        }
        let mut x = 0;
        loop {
            let chunk = text.chunk()?;
            let length = chunk.iter().position(|&byte| !is_cell(byte)).unwrap_or(chunk.len());
            if length == 0 {
                return Ok(finish_row(text)?);
            }
            for cells in chunk[..length].chunks(64) {
                let live = cells.iter().rev().fold(0, |live: u64, &cell| live << 1 | u64::from(cell != b'.'));
                self.has_dots |= live.count_ones() as usize != cells.len();
                if live != 0 {
                    self.has_live_cells = true;
                    take(x, live)?;
                }
                x += cells.len() as i64;
            }
            text.consume(length);
            if x > Size::MAX_SIDE.into() {
                let fault = format!("this row is too long: the limit is {} cells", grouped(Size::MAX_SIDE));
                return Err(text.place().error(fault).into());
            }
            // A row this long has its own limit, and may have its only live cell at the end.
            if x as u64 > IDLE_LIMIT / 2 {
                text.note_progress();
            }
        }
    }

    /// Refuses a picture whose blanks may stand for dead cells.
    pub fn finish(&self) -> Result<(), ReadError> {
        let fault = "these blanks could be indentation or dead cells; write each dead cell as a dot";
        self.uneven.filter(|_| !self.has_dots).map_or(Ok(()), |place| Err(place.error(fault)))
    }
}

fn finish_row(text: &mut Text) -> Result<(), ReadError> {
    let (place, Some(next)) = (text.place(), text.peek_char()?) else { return Ok(()) };
    match text.peek_content()? {
        Some((_, rest)) if is_closing(&rest) => Ok(()),
        Some((_, rest)) if !rest.is_empty() => {
            Err(place.error(format!("{next:?} is not a cell; a row has . for dead cells and O or * for live ones")))
        }
        _ => text.skip_line(),
    }
}
