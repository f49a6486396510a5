//! Reads a text in any format: calls the parser of the format that is detected, and reads what follows the cells.

use super::detection::{DetectedFormat, detect_format, is_header};
use super::formats::{apgcode, array, board, life1, macrocell, mcell, plaintext, rle};
use super::notes::NoteField;
use super::shared::embedded_tables::{EmbeddedTable, table_name};
use super::shared::fences::{is_closing_fence, without_opening_fences};
use super::shared::parsed::ScannedFile;
use super::shared::preamble::Preamble;
use super::shared::prose::ProseTracker;
use super::shared::sink::CellSink;
use super::shared::stray_rows::{CellLayout, StrayRows, is_mixed_row};
use super::shared::text::{Text, trimmed};
use super::{Limits, ReadError, RuleFinder};

/// Parses a text in any format, and gives its cells to `sink` if the format is streamed. The text is read to its end,
/// so that damage after the cells is noticed too.
pub fn read<S: CellSink>(
    text: &mut Text,
    sink: &mut S,
    limits: Limits,
    rules: &RuleFinder,
) -> Result<ScannedFile, S::Error> {
    let mut preamble = Preamble::new(rules);
    let mut prose = ProseTracker::new(|line| is_header(line) || table_name(line).is_some());
    let format = detect_format(text, &mut preamble, &mut prose)?;
    let layout = match format {
        DetectedFormat::Plaintext(_)
        | DetectedFormat::Board(_)
        | DetectedFormat::Array { .. }
        | DetectedFormat::Life105 => CellLayout::LinePerRow,
        DetectedFormat::Rle
        | DetectedFormat::MCell
        | DetectedFormat::Life106
        | DetectedFormat::Macrocell
        | DetectedFormat::Apgcode(..) => CellLayout::Encoded,
    };
    let cells = match format {
        DetectedFormat::Rle => rle::read(text, &mut preamble, sink)?,
        DetectedFormat::MCell => mcell::read(text, &mut preamble, &mut prose, sink)?,
        DetectedFormat::Plaintext(start) => plaintext::read(text, &mut preamble, &mut prose, start, sink, limits)?,
        DetectedFormat::Board(start) => board::read(text, &mut preamble, &mut prose, start, sink, limits)?,
        DetectedFormat::Array { title } => {
            array::read(text, &mut preamble, &mut prose, title.as_deref(), sink, limits)?
        }
        DetectedFormat::Life105 => life1::read_blocks(text, &mut preamble, &mut prose, limits)?,
        DetectedFormat::Life106 => life1::read_coordinates(text, &mut preamble, &mut prose, limits)?,
        DetectedFormat::Macrocell => macrocell::read(text, &mut preamble, &mut prose, limits)?,
        DetectedFormat::Apgcode(position, code) => apgcode::read(&code, position, limits)?,
    };
    read_trailer(text, &mut preamble, &mut prose.stray_rows)?;
    if let Some(line) = prose.stray_rows.first_line(layout) {
        preamble.leave_unread(format!("line {line} could be a row of cells, but it is not read as one"));
    }
    Ok(preamble.finish(cells)?)
}

/// Reads the text after the cells, and keeps it as comments up to a closing code fence or a second pattern. It also
/// collects the rule tables in that text, and records the lines that could be cells.
fn read_trailer(text: &mut Text, preamble: &mut Preamble, stray_rows: &mut StrayRows) -> Result<(), ReadError> {
    let mut keeps_notes = true;
    let mut has_second_pattern = false;
    while let Some((position, line)) = text.peek_content()? {
        let line = trimmed(&line);
        let unfenced = without_opening_fences(line);
        if let Some(name) = table_name(unfenced).map(String::from) {
            let fence_length = line.len() - unfenced.len();
            text.consume(fence_length);
            preamble.tables.push(EmbeddedTable::read(text, name, is_header)?);
            continue;
        }
        if !has_second_pattern && (is_header(unfenced) || rle::is_certainly_cells(unfenced)) {
            has_second_pattern = true;
            preamble.leave_unread(format!("another pattern starts on line {}; only the first is read", position.line));
        }
        if !has_second_pattern && !line.starts_with(['#', '!']) && is_mixed_row(unfenced) {
            stray_rows.add(position);
        }
        if has_second_pattern || is_closing_fence(line) {
            keeps_notes = false;
        }
        if keeps_notes && line.starts_with('#') {
            preamble.note_hash_line(line);
        } else if keeps_notes && !line.is_empty() {
            preamble.note(NoteField::Comment, line);
        }
        text.skip_line()?;
    }
    Ok(())
}
