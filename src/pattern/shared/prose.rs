//! The words and code fences that surround a pattern which was copied from a forum or a chat.

use super::text::{TextPosition, after, is_blank};
use crate::pattern::ReadError;

/// What a forum or a chat puts in front of a block of code, perhaps on the same line.
const OPENING_FENCES: [&str; 7] = ["Code: Select all", "[code]", "<pre>", "<code>", "```rle", "```", "`"];

const CLOSING_FENCES: [&str; 5] = ["`", "~~~", "[/code]", "</pre>", "</code>"];

/// Whether `words` starts with a mark that closes a block of code.
pub fn is_closing_fence(words: &str) -> bool {
    CLOSING_FENCES.iter().any(|closing| after(words, closing).is_some())
}

pub fn without_opening_fences(mut line: &str) -> &str {
    while let Some(rest) = OPENING_FENCES.iter().find_map(|opening| after(line, opening)) {
        line = rest.trim_start_matches(is_blank);
    }
    line
}

/// Tracks prose between the lines of a format that has no end mark.
///
/// Prose after the last cells is harmless. With more cells after it, it may be a damaged line.
pub struct ProseTracker {
    first_prose: Option<TextPosition>,
    /// Whether a line is the header of any format. The caller supplies it, so that no format needs to know another.
    is_header: fn(&str) -> bool,
}

impl ProseTracker {
    pub fn new(is_header: fn(&str) -> bool) -> Self {
        Self { first_prose: None, is_header }
    }

    /// Records a line that is neither cells nor a comment. Returns `true` if the pattern ends at it.
    pub fn ends_pattern(&mut self, position: TextPosition, line: &str, has_cells: bool) -> bool {
        if has_cells {
            self.first_prose.get_or_insert(position);
        }
        has_cells && (is_closing_fence(line) || (self.is_header)(line))
    }

    pub fn refuse_before_cells(&self) -> Result<(), ReadError> {
        let fault = "this line is neither cells nor a comment, and more cells follow it; correct or remove it";
        self.first_prose.map_or(Ok(()), |position| Err(position.error(fault)))
    }
}
