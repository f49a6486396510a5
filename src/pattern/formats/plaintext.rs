//! Plaintext (.cells): `!` comments, then a line for each row.

use std::io::Write;

use crate::life::{BitGrid, Point, Rect, Size};
use crate::pattern::notes::NoteField;
use crate::pattern::shared::bands::bands;
use crate::pattern::shared::cell_rows::{self, RowReader};
use crate::pattern::shared::losses;
use crate::pattern::shared::parsed::{CellStorage, ParsedCells};
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::prose::{ProseTracker, is_closing_fence};
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::text::{Text, after, is_blank};
use crate::pattern::{Header, Limits, ReadError, WriteError};
use crate::wording::grouped;

pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    mut prose: ProseTracker,
    first_row: i64,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let (mut rows, mut y) = (RowReader::new(limits), first_row);
    let mut last_was_row = false;
    while let Some((position, line)) = text.peek_content()? {
        if !line.is_empty() && !line.starts_with('!') {
            let is_row = cell_rows::resembles_row(&line);
            // A lone `#` is an empty comment.
            if last_was_row && !is_row && !is_closing_fence(&line) && line != "#" {
                cell_rows::refuse_row_in_other_symbols(position, &line)?;
            }
            last_was_row = is_row;
        }
        if line.is_empty() {
            y += 1;
        } else if line.starts_with('!') {
            preamble.note_bang_line(&line);
        } else if last_was_row {
            rows.read(text, |x, cells| {
                prose.refuse_before_cells()?;
                sink.word(Point { x, y }, &[cells])
            })?;
            y += 1;
            if y > Size::MAX_SIDE.into() {
                return Err(ReadError::TooLarge { width: 1, height: y.into() }.into());
            }
            // The empty rows between two distant objects are part of the pattern.
            if rows.has_live_cells {
                text.reset_idle_count();
            }
            continue;
        } else if line.starts_with('#') {
            preamble.note_hash_line(&line);
        } else if prose.ends_pattern(position, &line, true) {
            break;
        }
        text.skip_line()?;
    }
    rows.finish()?;
    Ok(ParsedCells::two_state(CellStorage::Streamed, rows.has_live_cells))
}

/// Returns notices about what the format cannot store.
pub fn write<E: From<WriteError>>(
    out: &mut dyn Write,
    header: &Header,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<BitGrid, E>,
) -> Result<Vec<String>, E> {
    let mut put = |bytes: &[u8]| out.write_all(bytes).map_err(WriteError::from);
    for (field, words) in header.notes.lines() {
        let would_be_misread =
            words.starts_with(is_blank) || after(&words, "Name:").or(after(&words, "Author:")).is_some();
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
            let used = &row[..row.iter().rposition(|&word| word != 0).map_or(1, |last| last + 1)];
            for (index, word) in used.iter().enumerate() {
                let cells: [u8; 64] = std::array::from_fn(|bit| if word >> bit & 1 == 0 { b'.' } else { b'O' });
                // An empty row keeps one dot, so that it survives tools that drop blank lines.
                let count = if index + 1 == used.len() { (word | 1).ilog2() as usize + 1 } else { cells.len() };
                put(&cells[..count])?;
            }
            put(b"\n")?;
        }
    }
    Ok(notices(header, Some(bounds)))
}

fn notices(header: &Header, bounds: Option<Rect>) -> Vec<String> {
    /// Golly takes the rest of a longer line for another row.
    const WIDEST_IN_GOLLY: u64 = 19_999;
    let mut notices = Vec::from_iter(losses::notice("cells", header, bounds));
    if bounds.is_some_and(|bounds| bounds.width() > WIDEST_IN_GOLLY) {
        notices.push(format!("Golly misreads .cells rows of more than {} cells; use .rle", grouped(WIDEST_IN_GOLLY)));
    }
    notices
}
