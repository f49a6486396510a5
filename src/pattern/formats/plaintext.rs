//! Plaintext (.cells): `!` comments, then a line for each row. dblife is the same, with counts in its rows.

use std::io::Write;

use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::notes::NoteField;
use crate::pattern::shared::bands::bands;
use crate::pattern::shared::cell_rows::{self, RowReader};
use crate::pattern::shared::losses;
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::row_blocks::RowBlocks;
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::stray_rows;
use crate::pattern::shared::text::{LOOKAHEAD, Text, after, is_blank, trimmed};
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::support::wording::grouped;

/// Whether a line is a row in David Bell's dblife format, where a count may stand before a cell, as in `3.2O`.
pub fn is_counted_row(line: &str) -> bool {
    let is_cell = |symbol: char| matches!(symbol, '.' | 'O' | 'o' | '*');
    let is_count = |digits: &str| !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    line.contains(char::is_numeric) && line.ends_with(is_cell) && line.split(is_cell).all(is_count)
}

/// What format detection has found out about the lines above the first drawn row.
pub struct PlaintextStart {
    /// The number of the first drawn row. Blank lines between the comments and that row count as rows.
    pub first_row: u64,
    /// Whether a `!` comment came before that row, which makes the file plaintext or dblife for certain.
    pub has_comments: bool,
}

/// Reads the rows of a pattern. `text` must be at the first drawn row.
pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    start: PlaintextStart,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let mut rows = RowReader::new(limits);
    let mut blocks = RowBlocks::default();
    let mut y = start.first_row as i64;
    let mut min_width = u64::MAX;
    let mut max_width = 0;
    let mut height = 0;
    let mut last_was_row = false;
    while let Some((position, line)) = text.peek_content()? {
        let line = trimmed(&line);
        let is_counted = start.has_comments && is_counted_row(line);
        let is_row = is_counted || (!line.starts_with('!') && cell_rows::resembles_row(line));
        if !is_row {
            if prose.is_end(line) {
                break;
            }
            if line.is_empty() {
                y += 1;
            } else {
                // A lone `#` is an empty comment.
                if last_was_row && !line.starts_with('!') && line != "#" {
                    stray_rows::refuse_beside_rows(position, line)?;
                }
                if !line.starts_with('!') {
                    last_was_row = false;
                }
                prose.record_line_between_rows(position, line, preamble);
            }
            if !line.is_empty() || !start.has_comments {
                blocks.add_gap();
            }
            text.skip_line()?;
            continue;
        }

        let width = if is_counted {
            prose.refuse_before_cells()?;
            let (width, has_live_cells) = read_counted_row(text, y, sink)?;
            rows.has_live_cells |= has_live_cells;
            width
        } else {
            rows.read(text, |x, cells| {
                prose.refuse_before_cells()?;
                sink.word(Point { x, y }, &[cells])
            })?
        };
        blocks.add_row(position);
        last_was_row = true;
        y += 1;
        if y > Size::MAX_SIDE.into() {
            return Err(ReadError::TooLarge { width: 1, height: y.into() }.into());
        }
        min_width = min_width.min(width);
        max_width = max_width.max(width);
        height = y as u64;
        // The empty rows between two distant objects are part of the pattern.
        if rows.has_live_cells && !is_counted {
            text.reset_idle_count();
        }
    }
    rows.finish()?;
    // A blank line is a dead row, unless the rows are those of whole boards, whose dead rows have dots.
    if min_width == max_width && rows.has_padding {
        blocks.refuse_many_boards()?;
    }
    Ok(ParsedCells::of_drawing(Size::clamped(max_width, height), rows.has_live_cells))
}

/// Reads a row for which `is_counted_row` holds. Returns its length, and whether it has a live cell.
fn read_counted_row<S: CellSink>(text: &mut Text, y: i64, sink: &mut S) -> Result<(u64, bool), S::Error> {
    let position = text.position();
    let line = text.read_line(LOOKAHEAD - 1)?;
    let mut x = 0;
    let mut has_live_cells = false;
    for run in trimmed(&line).split_inclusive(|symbol: char| !symbol.is_ascii_digit()) {
        let (count, symbol) = run.split_at(run.len() - 1);
        let too_long =
            || position.error(format!("this row is too long: the limit is {} cells", grouped(Size::MAX_SIDE)));
        let length = if count.is_empty() { 1 } else { i64::from(count.parse::<u32>().map_err(|_| too_long())?) };
        if x + length > Size::MAX_SIDE.into() {
            return Err(too_long().into());
        }
        if symbol != "." {
            sink.run(Point { x, y }, length, 1)?;
            has_live_cells = true;
            text.reset_idle_count();
        }
        x += length;
    }
    Ok((x as u64, has_live_cells))
}

/// Writes the cells inside `bounds`, and returns notices about what the format cannot store.
pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<Vec<String>, E> {
    let mut put = |bytes: &[u8]| out.write_all(bytes).map_err(WriteError::from);
    for (field, words) in header.notes.lines() {
        let would_be_misread =
            words.starts_with(is_blank) || after(&words, "Name:").is_some() || after(&words, "Author:").is_some();
        let mark = match field {
            NoteField::Name => "!Name: ",
            NoteField::Author => "!Author: ",
            NoteField::Comment if would_be_misread => "! ",
            NoteField::Comment => "!",
        };
        put(format!("{mark}{words}\n").as_bytes())?;
    }
    let Some(bounds) = bounds else {
        put(b".\n")?;
        return Ok(notices(header, None));
    };
    for part in bands(bounds, header, 1) {
        let band = read(part)?;
        for y in band.size().area().rows() {
            let row = band.row(y, 0);
            let last_used = row.iter().rposition(|&word| word != 0).unwrap_or(0);
            let used = &row[..=last_used];
            for (index, word) in used.iter().enumerate() {
                let cells: [u8; 64] = std::array::from_fn(|bit| if word >> bit & 1 == 0 { b'.' } else { b'O' });
                // An empty row keeps one dot, so that it survives tools that drop blank lines.
                let count = if index == last_used { (word | 1).ilog2() as usize + 1 } else { cells.len() };
                put(&cells[..count])?;
            }
            put(b"\n")?;
        }
    }
    Ok(notices(header, Some(bounds)))
}

fn notices(header: &Header, bounds: Option<Rect>) -> Vec<String> {
    /// The longest row that Golly reads correctly. It takes the rest of a longer line for another row.
    const MAX_WIDTH_IN_GOLLY: u64 = 19_999;
    let mut notices = Vec::from_iter(losses::notice("cells", header, bounds));
    if bounds.is_some_and(|bounds| bounds.width() > MAX_WIDTH_IN_GOLLY) {
        notices
            .push(format!("Golly misreads .cells rows of more than {} cells; use .rle", grouped(MAX_WIDTH_IN_GOLLY)));
    }
    notices
}
