//! Plaintext (.cells): `!` comments, then a line for each row.

use std::io::Write;

use super::detect::{Prose, is_closing};
use super::document::{Cells, Contents};
use super::notes::Field;
use super::picture::{self, Rows};
use super::preamble::Preamble;
use super::sink::Sink;
use super::text::{Text, after, is_blank};
use super::writer::bands;
use super::{Header, Limits, ReadError, WriteError};
use crate::life::{BitGrid, Point, Rect, Size, grouped};

pub fn read<S: Sink>(
    text: &mut Text,
    preamble: &mut Preamble,
    first_row: i64,
    sink: &mut S,
    limits: Limits,
) -> Result<Contents, S::Error> {
    let (mut rows, mut prose, mut y) = (Rows::new(limits), Prose::default(), first_row);
    let mut last_was_row = false;
    while let Some((place, line)) = text.peek_content()? {
        if !line.is_empty() && !line.starts_with('!') {
            let is_row = picture::resembles_row(&line);
            // A lone `#` is an empty comment.
            if last_was_row && !is_row && !is_closing(&line) && line != "#" {
                picture::refuse_foreign_row(place, &line)?;
            }
            last_was_row = is_row;
        }
        if line.is_empty() {
            y += 1;
        } else if line.starts_with('!') {
            preamble.bang_note(&line);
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
                text.note_progress();
            }
            continue;
        } else if line.starts_with('#') {
            preamble.hash_note(&line);
        } else if prose.ends_pattern(place, &line, true) {
            break;
        }
        text.skip_line()?;
    }
    rows.finish()?;
    Ok(Contents::two_state(Cells::Streamed, rows.has_live_cells))
}

/// Returns notices about what the format has no room for.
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
            Field::Name => "!Name: ",
            Field::Author => "!Author: ",
            Field::Comment if would_be_misread => "! ",
            Field::Comment => "!",
        };
        put(format!("{mark}{words}\n").as_bytes())?;
    }
    let Some(bounds) = bounds else {
        put(b".\n")?;
        return Ok(losses(header, None));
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
    Ok(losses(header, Some(bounds)))
}

fn losses(header: &Header, bounds: Option<Rect>) -> Vec<String> {
    /// Golly takes the rest of a longer line for another row.
    const WIDEST_IN_GOLLY: u64 = 19_999;
    let rule = header.rule.as_ref();
    let corner = bounds.map(Rect::corner).filter(|&corner| corner != Point::default());
    let lost = [
        rule.filter(|line| !line.rule.is_life()).map(|line| format!("the rule ({})", line.rule)),
        rule.and_then(|line| line.board).map(|board| format!("the grid ({}, {} edges)", board.size, board.edges)),
        corner.map(|Point { x, y }| format!("the position ({x},{y})")),
        (header.generation != 0).then(|| format!("the generation ({})", grouped(header.generation))),
    ];
    let lost: Vec<String> = lost.into_iter().flatten().collect();
    let mut notices = Vec::new();
    if !lost.is_empty() {
        notices.push(format!("a .cells file has no room for {}; .rle and .mc keep everything", lost.join(" or ")));
    }
    if bounds.is_some_and(|bounds| bounds.width() > WIDEST_IN_GOLLY) {
        notices.push(format!("Golly misreads .cells rows of more than {} cells; use .rle", grouped(WIDEST_IN_GOLLY)));
    }
    notices
}
