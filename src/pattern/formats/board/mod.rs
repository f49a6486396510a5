//! A rectangular board in any two symbols, such as `#` and `.`, or `X` and `-`, as people's own programs print one.

mod spelling;
mod survey;

use crate::life::{Point, Size};
use crate::pattern::limits::{MAX_DEAD_CELLS, MIN_DEAD_ROW_CELLS};
use crate::pattern::shared::fences::before_closing_fence;
use crate::pattern::shared::parsed::ParsedCells;
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::prose::ProseTracker;
use crate::pattern::shared::raster::{self, StateRows};
use crate::pattern::shared::row_blocks::RowBlocks;
use crate::pattern::shared::sink::CellSink;
use crate::pattern::shared::stray_rows;
use crate::pattern::shared::text::{Text, TextPosition, trimmed};
use crate::pattern::{Limits, ReadError};
use crate::support::wording::grouped;

use spelling::rows_in;

pub use spelling::Spelling;
pub use survey::{Survey, survey};

/// The maximum length of a line. There is a limit because each line is held in memory whole.
const MAX_ROW_BYTES: usize = 2 << 20;

/// The minimum width at which a notice says that each cell may have been printed twice. A narrower board may consist of
/// equal pairs by chance, as a block does.
const MIN_WIDTH_TO_BE_DOUBLED: u32 = 8;

/// What format detection has found out about a board.
pub struct BoardStart {
    pub spelling: Spelling,
    /// The number of dead rows at the top of the board that detection has already moved past.
    pub dead_rows: u64,
}

/// Reads a board. `text` must be at the start of a row.
pub fn read<S: CellSink>(
    text: &mut Text,
    preamble: &mut Preamble,
    prose: &mut ProseTracker,
    start: BoardStart,
    sink: &mut S,
    limits: Limits,
) -> Result<ParsedCells, S::Error> {
    let mut reader = BoardReader {
        spelling: start.spelling,
        limits,
        rows: StateRows::new(sink),
        blocks: RowBlocks::default(),
        size: None,
        next_row: start.dead_rows,
        dead_cells: 0,
        last_was_row: false,
        has_only_pairs: true,
    };
    while let Some(next_line) = text.peek_line()? {
        if reader.size.is_some() && prose.is_end(trimmed(&next_line)) {
            break;
        }
        let position = text.position();
        let whole_line = text.read_line(MAX_ROW_BYTES)?;
        let line = before_closing_fence(&whole_line);
        for row in rows_in(line) {
            reader.read_row(position, row, preamble, prose)?;
        }
        if reader.last_was_row && reader.dead_cells < MAX_DEAD_CELLS {
            text.reset_idle_count();
        }
        let has_closing_fence = line.len() < whole_line.len();
        if has_closing_fence {
            break;
        }
    }
    reader.blocks.refuse_many_boards()?;
    let size = reader.size.ok_or(ReadError::NoPattern)?;
    let has_live_cells = reader.rows.finish(size).highest_state > 0;
    if has_live_cells && reader.has_only_pairs && size.width() >= MIN_WIDTH_TO_BE_DOUBLED {
        preamble.notice("its symbols come in pairs, and each is read as a cell; if a pair is one cell, write it once");
    }
    Ok(ParsedCells::of_drawing(size, has_live_cells))
}

struct BoardReader<'a, S> {
    spelling: Spelling,
    limits: Limits,
    rows: StateRows<'a, S>,
    blocks: RowBlocks,
    /// The size of the board so far, or `None` before its first row.
    size: Option<Size>,
    next_row: u64,
    /// The number of cells in the dead rows since the last row with a live cell.
    dead_cells: usize,
    last_was_row: bool,
    /// Whether every row so far consists of pairs of equal cells. A terminal's characters are narrow, so programs often
    /// print each cell twice.
    has_only_pairs: bool,
}

impl<S: CellSink> BoardReader<'_, S> {
    /// Reads what may be a row, a comment or prose.
    fn read_row(
        &mut self,
        position: TextPosition,
        row: &str,
        preamble: &mut Preamble,
        prose: &mut ProseTracker,
    ) -> Result<(), S::Error> {
        let width = self.size.map(|size| size.width() as usize);
        match self.spelling.row(row) {
            Some(states) if !states.is_empty() && width.is_none_or(|width| states.len() == width) => {
                prose.refuse_before_cells()?;
                return self.add_row(position, &states);
            }
            Some(states) if states.contains(&1) => {
                let length = grouped(states.len());
                let width = grouped(width.unwrap_or(0));
                let cause =
                    format!("this row has {length} cells, but the first has {width}; make all rows equally long");
                return Err(position.error(cause).into());
            }
            // An editor strips trailing blanks, so a dead row of this spelling may be shorter than the others.
            Some(_) if matches!(self.spelling, Spelling::Blanks { .. }) => self.next_row += 1,
            Some(states) if states.is_empty() => self.blocks.add_gap(),
            _ => {
                let line = trimmed(row);
                if self.last_was_row && !line.starts_with('!') {
                    stray_rows::refuse_beside_rows(position, line)?;
                }
                if self.spelling.resembles_row(row) && !line.starts_with('!') {
                    return Err(stray_rows::refusal(position).into());
                }
                prose.record_line_between_rows(position, line, preamble);
                self.blocks.add_gap();
            }
        }
        self.last_was_row = false;
        Ok(())
    }

    fn add_row(&mut self, position: TextPosition, states: &[u8]) -> Result<(), S::Error> {
        self.size = Some(raster::claimed_size(states.len() as u64, self.next_row + 1, self.limits)?);
        self.rows.add(Point { x: 0, y: self.next_row as i64 }, states)?;
        self.blocks.add_row(position);
        self.next_row += 1;
        if states.contains(&1) {
            self.dead_cells = 0;
        } else {
            self.dead_cells += states.len().max(MIN_DEAD_ROW_CELLS);
        }
        self.has_only_pairs &= states.chunks(2).all(|pair| matches!(pair, [0, 0] | [1, 1]));
        self.last_was_row = true;
        Ok(())
    }
}
