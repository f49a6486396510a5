//! Life 1.05 (blocks of rows, each with its own position) and Life 1.06 (one cell on each line).

use crate::life::Point;
use crate::pattern::shared::cell_list::CellList;
use crate::pattern::shared::cell_rows::{self, RowReader};
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::preamble::{Preamble, RuleText, parse_point, split_tag};
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::text::{Text, TextPosition, trimmed};
use crate::pattern::{Limits, ReadError};

/// Reads Life 1.05, in which each `#P` line gives the position of the rows below it.
pub fn read_blocks(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    limits: Limits,
) -> Result<ParsedCells, ReadError> {
    let mut list = CellList::new(limits);
    let mut rows = RowReader::new(limits);
    let mut start = preamble.corner.unwrap_or_default();
    while let Some((position, line)) = text.peek_content()? {
        if let Some((tag, corner)) = split_tag(&line)
            && tag == "p"
        {
            // As in Golly, a block without a position continues below the one before.
            if !trimmed(corner).is_empty() {
                let fault = || position.of(corner, &line).error("a block's place is two whole numbers, as in #P -3 5");
                start = parse_point(corner)?.ok_or_else(fault)?;
            }
        } else if line.starts_with('#') {
            prose.stray_rows.record_skipped_hash_line(position, &line);
            parse_hash_line(position, &line, preamble)?;
        } else if cell_rows::resembles_row(&line) {
            let mut has_new_cells = false;
            rows.read(text, |x, cells| {
                prose.refuse_before_cells()?;
                has_new_cells |= list.add(start + Point { x, y: 0 }, cells)?;
                Ok::<(), ReadError>(())
            })?;
            start.y += 1;
            if has_new_cells {
                text.reset_idle_count();
            }
            continue;
        } else if !line.is_empty() {
            if !rows.has_live_cells {
                prose.record_prose_before_cells(position, &line);
            } else if prose.ends_pattern(position, &line) {
                break;
            }
        }
        text.skip_line()?;
    }
    rows.finish()?;
    Ok(ParsedCells::of_list(list))
}

/// Reads Life 1.06, in which each line gives the column and row of one live cell.
pub fn read_coordinates(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    limits: Limits,
) -> Result<ParsedCells, ReadError> {
    let mut list = CellList::new(limits);
    while let Some((position, line)) = text.peek_content()? {
        if line.starts_with('#') {
            parse_hash_line(position, &line, preamble)?;
        } else if line.trim_start_matches(['-', '+', '\u{2212}']).starts_with(|first: char| first.is_ascii_digit()) {
            prose.refuse_before_cells()?;
            let numbers = line.split(['#', '`', '[']).next().unwrap_or(&line);
            let fault = || position.error("a Life 1.06 line is two whole numbers, as in -3 5");
            let cell = parse_point(numbers)?.ok_or_else(fault)?;
            let is_new = list.add(cell, 1)?;
            if is_new {
                text.reset_idle_count();
            }
        } else if !line.is_empty() && prose.ends_pattern(position, &line) {
            break;
        }
        text.skip_line()?;
    }
    Ok(ParsedCells::of_list(list))
}

fn parse_hash_line(position: TextPosition, line: &str, preamble: &mut Preamble) -> Result<(), ReadError> {
    // Here a bare #N is not a name: it stands for the normal rule.
    if trimmed(line).eq_ignore_ascii_case("#N") {
        preamble.set_rule(RuleText::new(position.line, "B3/S23"));
    }
    preamble.parse_hash_line(position, line)
}
