//! Tells an array's rows, numbers and punctuation from the prose and the code around them.

use crate::pattern::shared::text::{is_blank, trimmed};

pub const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

/// The maximum number of brackets in a line that are tried as the start of an array. Each try may scan the whole line.
const MAX_TRIED_BRACKETS: usize = 4;

pub fn is_punctuation(symbol: char) -> bool {
    matches!(symbol, ',' | ';' | '|' | '"' | '\'' | '#' | '`')
        || is_blank(symbol)
        || OPENING.contains(&symbol)
        || CLOSING.contains(&symbol)
}

/// Parses a value, which is a number, `true` or `false`. Words without a digit, such as `inf` and `nan`, are refused.
pub fn number(word: &str) -> Option<f64> {
    if word.eq_ignore_ascii_case("false") {
        Some(0.0)
    } else if word.eq_ignore_ascii_case("true") {
        Some(1.0)
    } else if word.contains(|symbol: char| symbol.is_ascii_digit()) {
        word.parse().ok()
    } else {
        None
    }
}

/// Whether a line is meant as a row, so that a stray character in it is an error and not prose.
pub fn resembles_row(line: &str) -> bool {
    if starts_with_error(trimmed(line)) {
        return true;
    }
    let end = line.char_indices().find(|&(place, symbol)| CLOSING.contains(&symbol) || starts_comment(&line[place..]));
    let line = end.map_or(line, |(place, _)| &line[..place]);
    let words = || line.split(is_punctuation).filter(|word| !word.is_empty());
    // More than half of the characters must be bits, or at least two thirds of the words must be numbers.
    let is_mostly_bits = || 2 * line.matches(['0', '1']).count() > words().map(str::len).sum();
    let is_mostly_numbers = || 3 * words().filter_map(number).count() >= 2 * words().count();
    words().next().is_some() && (is_mostly_bits() || is_mostly_numbers())
}

/// Whether `text` starts with what a spreadsheet writes for a formula that failed, which must not pass for a comment.
pub fn starts_with_error(text: &str) -> bool {
    ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"].iter().any(|error| text.starts_with(error))
}

/// Whether `text` starts with a comment, a code fence or a closing tag such as `[/code]`. Each of these ends a row.
pub fn starts_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#' | b'`', ..] | [b'/' | b'[' | b'<', b'/', ..])
}

/// Whether a line begins with a single bit, or with `width` bits run together. Below an array's first row, that makes
/// the line a row, whatever follows.
pub fn begins_with_bits(line: &str, width: usize) -> bool {
    let word = line.split(is_punctuation).next().unwrap_or(line);
    let bits = word.bytes().take_while(|byte| b"01".contains(byte)).count();
    matches!(word, "0" | "1") || (bits > 1 && bits == width)
}

/// Returns the byte offset at which an array starts in a line, or `None` if none does. The line may begin with code,
/// such as `grid = np.array(`.
pub fn start_in(line: &str) -> Option<usize> {
    let content = trimmed(line);
    if content.starts_with(['#', '!']) && !starts_with_error(content) {
        return None;
    }
    let brackets = line.match_indices(OPENING).map(|(offset, _)| offset);
    for offset in brackets.filter(|&offset| may_precede_list(&line[..offset])).take(MAX_TRIED_BRACKETS) {
        let list = &line[offset..];
        if resembles_row(list) || list.chars().all(|symbol| symbol == '[' || symbol == '{' || is_blank(symbol)) {
            return Some(offset);
        }
    }
    if resembles_row(line) { Some(0) } else { None }
}

/// Whether `text` is blank, or ends as code does before a value.
fn may_precede_list(text: &str) -> bool {
    let text = trimmed(text);
    text.is_empty() || text.ends_with(['=', '(', ':'])
}
