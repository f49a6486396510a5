//! Rows drawn a character a cell, as plaintext and Life 1.05 files have them.

use super::detect::is_closing;
use super::text::{IDLE_LIMIT, Place, Text, is_blank};
use super::{Limits, ReadError};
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

/// Refuses a line beside the rows that may be a row drawn in other symbols, such as `000` or `@.@`.
///
/// Words have more than one kind of letter, and a line of dashes could only be dead cells.
pub fn refuse_foreign_row(place: Place, line: &str) -> Result<(), ReadError> {
    let is_neutral = |next: char| is_blank(next) || "-_=".contains(next) || u8::try_from(next).is_ok_and(is_cell);
    let mut foreign = line.chars().filter(|&next| !is_neutral(next));
    let is_binary = |digit: char| matches!(digit, '0' | '1');
    match foreign.next() {
        Some(first) if foreign.all(|next| next == first || is_binary(first) && is_binary(next)) => Err(place.error(
            format!("this line may be a row, but {first:?} is not a cell; write it in . and O, or start it with !"),
        )),
        _ => Ok(()),
    }
}

/// Reads the rows of one picture.
#[derive(Default)]
pub struct Rows {
    /// The cells so far, live or dead, and how many there may be.
    cell_count: u64,
    cell_limit: u64,
    /// The first row of nothing but stars, which is also how people rule off a text.
    starred: Option<Place>,
    has_stars_among_others: bool,
    has_letters: bool,
    first_column: Option<u64>,
    /// The first row whose indentation differs from that of the first.
    uneven: Option<Place>,
    has_dots: bool,
    pub has_live_cells: bool,
}

impl Rows {
    pub fn new(limits: Limits) -> Self {
        Self { cell_limit: limits.cells, ..Self::default() }
    }

    /// Reads a row and its line end. `take` gets each 64 cells that are not all dead, after their column.
    pub fn read<E: From<ReadError>>(
        &mut self,
        text: &mut Text,
        mut take: impl FnMut(i64, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        if *self.first_column.get_or_insert(text.place().column) != text.place().column {
            self.uneven.get_or_insert(text.place());
        }
        let (start, mut x, mut has_stars, mut has_others) = (text.place(), 0, false, false);
        loop {
            let chunk = text.chunk()?;
            let length = chunk.iter().position(|&byte| !is_cell(byte)).unwrap_or(chunk.len());
            if length == 0 {
                self.has_stars_among_others |= has_stars && has_others;
                self.starred = self.starred.or((has_stars && !has_others).then_some(start));
                return Ok(finish_row(text)?);
            }
            has_stars = has_stars || chunk[..length].contains(&b'*');
            has_others = has_others || chunk[..length].iter().any(|&cell| cell != b'*');
            self.has_letters = self.has_letters || chunk[..length].iter().any(u8::is_ascii_alphabetic);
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
            // Dead rows do not add to the extent, so they are counted here.
            self.cell_count += length as u64;
            if self.cell_count > self.cell_limit {
                return Err(ReadError::TooManyCells(self.cell_limit).into());
            }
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

    /// Refuses a picture whose blanks may stand for dead cells, or whose stars may not be cells.
    pub fn finish(&self) -> Result<(), ReadError> {
        if let Some(place) = self.starred.filter(|_| self.has_letters && !self.has_stars_among_others) {
            return Err(place.error("these stars could be cells or a divider; write them as O, or remove the line"));
        }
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
