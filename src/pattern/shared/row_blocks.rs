//! Detects a file that holds many boards one below the other, such as the generations of a run.

use super::text::TextPosition;
use crate::pattern::ReadError;
use crate::support::wording::grouped;

/// Tracks the blocks of rows that lie between blank lines or comments. If the blocks have equal heights, they are taken
/// to be separate boards.
#[derive(Default)]
pub struct RowBlocks {
    finished_blocks: u64,
    /// The number of rows in the first block, once it is finished.
    first_height: u64,
    /// Whether the height of any finished block differs from `first_height`.
    has_other_heights: bool,
    rows_in_block: u64,
    is_after_gap: bool,
    /// The position of the first row of the second block.
    second_block: Option<TextPosition>,
}

impl RowBlocks {
    /// Records a blank line or a comment.
    pub fn add_gap(&mut self) {
        self.is_after_gap = self.rows_in_block > 0;
    }

    pub fn add_row(&mut self, position: TextPosition) {
        if self.is_after_gap {
            if self.finished_blocks == 0 {
                self.first_height = self.rows_in_block;
                self.second_block = Some(position);
            }
            self.has_other_heights |= self.rows_in_block != self.first_height;
            self.finished_blocks += 1;
            self.rows_in_block = 0;
            self.is_after_gap = false;
        }
        self.rows_in_block += 1;
    }

    /// Returns an error if the rows seem to be several boards. Call it after the last row.
    pub fn refuse_many_boards(&self) -> Result<(), ReadError> {
        // A log that was stopped may end in the middle of a board.
        let ends_early = self.finished_blocks > 1 && self.rows_in_block < self.first_height;
        let are_equal = !self.has_other_heights && (self.rows_in_block == self.first_height || ends_early);
        match self.second_block {
            Some(position) if are_equal && self.first_height > 1 => Err(position.error(format!(
                "the file holds {} boards of {} rows, and the second starts here; keep one of them, or if they are \
                 one board, remove the blank lines and comments between its rows",
                grouped(self.finished_blocks + 1),
                grouped(self.first_height)
            ))),
            _ => Ok(()),
        }
    }
}
