//! Handles the prose that surrounds a pattern which was copied from a forum or a chat.

use super::fences::is_closing_fence;
use super::preamble::Preamble;
use super::stray_rows::StrayRows;
use super::text::TextPosition;
use crate::pattern::ReadError;

/// Tracks prose between the lines of a format that has no end mark.
///
/// Prose after the last cells is harmless. A line of prose that has more cells after it may be a damaged line of cells.
pub struct ProseTracker {
    /// The first line of prose that came after some cells.
    first_prose: Option<TextPosition>,
    /// Returns whether a line starts another pattern or a rule table. The caller supplies this function, so that no
    /// format needs to know about another.
    is_header: fn(&str) -> bool,
    pub stray_rows: StrayRows,
}

impl ProseTracker {
    pub fn new(is_header: fn(&str) -> bool) -> Self {
        Self { first_prose: None, is_header, stray_rows: StrayRows::default() }
    }

    /// Returns whether a pattern that has already begun ends at this line.
    pub fn is_end(&self, line: &str) -> bool {
        is_closing_fence(line) || (self.is_header)(line)
    }

    /// Records a line that is neither cells nor a comment, and that comes before the first cells.
    pub fn record_prose_before_cells(&mut self, position: TextPosition, line: &str) {
        self.stray_rows.record_skipped_prose(position, line);
    }

    /// Returns `true` if a pattern that has already begun ends at this line, which is neither cells nor a comment.
    /// Otherwise this records the line as prose.
    pub fn ends_pattern(&mut self, position: TextPosition, line: &str) -> bool {
        if self.is_end(line) {
            return true;
        }
        self.first_prose.get_or_insert(position);
        self.stray_rows.record_skipped_prose(position, line);
        false
    }

    /// Records a comment or a line of prose that comes after the first row of a drawing and does not end the drawing.
    pub fn record_line_between_rows(&mut self, position: TextPosition, line: &str, preamble: &mut Preamble) {
        if line.starts_with('!') {
            preamble.note_bang_line(line);
        } else if line.starts_with('#') {
            self.stray_rows.record_skipped_hash_line(position, line);
            preamble.note_hash_line(line);
        } else {
            self.first_prose.get_or_insert(position);
            self.stray_rows.record_skipped_prose(position, line);
        }
    }

    /// Returns an error if there has been prose since the cells began. A parser calls this when it finds more cells.
    pub fn refuse_before_cells(&self) -> Result<(), ReadError> {
        let fault = "this line is neither cells nor a comment, and more cells follow it; correct or remove it, \
                     or if it starts another board, keep only one";
        match self.first_prose {
            Some(position) => Err(position.error(fault)),
            None => Ok(()),
        }
    }
}
