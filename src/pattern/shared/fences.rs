//! Recognises code fences, which are the marks that a forum or a chat puts round a block of code.

use super::text::{after, is_blank};

/// The marks that may come before a block of code, either above it or on its first line.
const OPENING_FENCES: [&str; 7] = ["Code: Select all", "[code]", "<pre>", "<code>", "```rle", "```", "`"];

const CLOSING_FENCES: [&str; 5] = ["`", "~~~", "[/code]", "</pre>", "</code>"];

/// Returns whether `words` starts with a mark that closes a block of code.
pub fn is_closing_fence(words: &str) -> bool {
    CLOSING_FENCES.iter().any(|closing| after(words, closing).is_some())
}

/// Returns the part of a line of cells that comes before any closing fence.
pub fn before_closing_fence(line: &str) -> &str {
    let fence = ["`", "[/", "</"].iter().filter_map(|start| line.find(start)).min();
    &line[..fence.unwrap_or(line.len())]
}

pub fn without_opening_fences(mut line: &str) -> &str {
    while let Some(rest) = OPENING_FENCES.iter().find_map(|opening| after(line, opening)) {
        line = rest.trim_start_matches(is_blank);
    }
    line
}
