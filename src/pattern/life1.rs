//! Life 1.05 (blocks of rows, each at its own place) and Life 1.06 (a cell a line).

use std::collections::BTreeMap;

use super::detect::Prose;
use super::document::{Cells, Contents};
use super::picture::{self, Rows};
use super::preamble::{Preamble, parse_point, split_tag};
use super::sink::Sink;
use super::text::{Place, Text, trimmed};
use super::{Limits, ReadError};
use crate::life::Point;

/// Live cells that came in any order, as words of 64 by row and then by column.
#[derive(Debug)]
pub struct CellList {
    words: BTreeMap<(i64, i64), u64>,
    limits: Limits,
}

impl CellList {
    /// A key and a word, in a node of the map that is only half full.
    const BYTES_A_WORD: u64 = 56;

    pub fn new(limits: Limits) -> Self {
        Self { words: BTreeMap::new(), limits }
    }

    /// Adds up to 64 cells of a row, and says whether any of them is new.
    pub fn add(&mut self, start: Point, cells: u64) -> Result<bool, ReadError> {
        let spread = u128::from(cells) << start.x.rem_euclid(64);
        let mut is_new = false;
        for (column, cells) in (start.x.div_euclid(64)..).zip([spread as u64, (spread >> 64) as u64]) {
            if cells != 0 {
                let word = self.words.entry((start.y, column)).or_default();
                is_new |= cells & !*word != 0;
                *word |= cells;
            }
        }
        if self.bytes() > self.limits.memory {
            return Err(ReadError::Memory(self.limits.memory));
        }
        Ok(is_new)
    }

    pub fn bytes(&self) -> u64 {
        self.words.len() as u64 * Self::BYTES_A_WORD
    }

    pub fn feed<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        self.words.iter().try_for_each(|(&(y, column), &cells)| sink.word(Point { x: column * 64, y }, &[cells]))
    }

    pub fn into_contents(self) -> Contents {
        let has_live_cells = !self.words.is_empty();
        Contents::two_state(Cells::List(self), has_live_cells)
    }
}

/// Life 1.05.
pub fn read_blocks(text: &mut Text, preamble: &mut Preamble, limits: Limits) -> Result<Contents, ReadError> {
    let (mut list, mut rows, mut prose) = (CellList::new(limits), Rows::new(limits), Prose::default());
    let mut start = preamble.corner.unwrap_or_default();
    while let Some((place, line)) = text.peek_content()? {
        if let Some((_, corner)) = split_tag(&line).filter(|(tag, _)| tag == "p") {
            // As in Golly, a block without a place carries on below the one before.
            if !trimmed(corner).is_empty() {
                let fault = || place.of(corner, &line).error("a block's place is two whole numbers, as in #P -3 5");
                start = parse_point(corner)?.ok_or_else(fault)?;
            }
        } else if line.starts_with('#') {
            hash_line(place, &line, preamble)?;
        } else if picture::resembles_row(&line) {
            let mut has_new_cells = false;
            rows.read(text, |x, cells| {
                prose.refuse_before_cells()?;
                list.add(start + Point { x, y: 0 }, cells).map(|is_new| has_new_cells |= is_new)
            })?;
            start.y += 1;
            if has_new_cells {
                text.note_progress();
            }
            continue;
        } else if !line.is_empty() && prose.ends_pattern(place, &line, rows.has_live_cells) {
            break;
        }
        text.skip_line()?;
    }
    rows.finish()?;
    Ok(list.into_contents())
}

/// Life 1.06.
pub fn read_coordinates(text: &mut Text, preamble: &mut Preamble, limits: Limits) -> Result<Contents, ReadError> {
    let (mut list, mut prose) = (CellList::new(limits), Prose::default());
    while let Some((place, line)) = text.peek_content()? {
        if line.starts_with('#') {
            hash_line(place, &line, preamble)?;
        } else if line.trim_start_matches(['-', '+', '\u{2212}']).starts_with(|first: char| first.is_ascii_digit()) {
            prose.refuse_before_cells()?;
            let numbers = line.split(['#', '`', '[']).next().unwrap_or(&line);
            let fault = || place.error("a Life 1.06 line is two whole numbers, as in -3 5");
            if list.add(parse_point(numbers)?.ok_or_else(fault)?, 1)? {
                text.note_progress();
            }
        } else if !line.is_empty() && prose.ends_pattern(place, &line, true) {
            break;
        }
        text.skip_line()?;
    }
    Ok(list.into_contents())
}

fn hash_line(place: Place, line: &str, preamble: &mut Preamble) -> Result<(), ReadError> {
    // Here a bare #N is not a name: it stands for the normal rule.
    if trimmed(line).eq_ignore_ascii_case("#N") {
        preamble.set_rule(place.line, "B3/S23");
    }
    preamble.hash_line(place, line)
}
