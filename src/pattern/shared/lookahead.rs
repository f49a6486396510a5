//! Helps the surveys of arrays and boards with a lookahead that ends in the middle of a line. This is not a format.

use crate::pattern::shared::text::LOOKAHEAD;

/// Returns whether the lookahead is full, in which case the text may go on after it.
pub fn may_be_cut(ahead: &[u8]) -> bool {
    ahead.len() == LOOKAHEAD
}

/// Returns the lookahead without its last line, if that line may have been cut short, and otherwise all of it.
/// Returns `None` if the cut line is the only one.
pub fn without_cut_line(ahead: &[u8]) -> Option<&[u8]> {
    if !may_be_cut(ahead) {
        return Some(ahead);
    }
    let last_line_end = memchr::memrchr(b'\n', ahead)?;
    Some(&ahead[..last_line_end])
}
