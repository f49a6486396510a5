//! Tells an array's rows, numbers and punctuation from the prose and the code around them.

use crate::pattern::shared::text::{is_blank, trimmed};

pub const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

pub fn is_punctuation(symbol: char) -> bool {
    matches!(symbol, ',' | ';' | '|' | '"' | '\'' | '#' | '`')
        || is_blank(symbol)
        || OPENING.contains(&symbol)
        || CLOSING.contains(&symbol)
}

pub fn number(word: &str) -> Option<f64> {
    let truth = ["false", "true"].iter().position(|name| name.eq_ignore_ascii_case(word));
    truth
        .map(|value| value as f64)
        .or_else(|| word.parse().ok().filter(|_| word.contains(|c: char| c.is_ascii_digit())))
}

/// Whether a line is meant as a row, so that a stray character in it is an error and not prose.
pub fn resembles_row(line: &str) -> bool {
    let is_error = starts_with_error(trimmed(line));
    let end = line.char_indices().find(|&(place, symbol)| CLOSING.contains(&symbol) || starts_comment(&line[place..]));
    let line = end.map_or(line, |(place, _)| &line[..place]);
    let words = || line.split(is_punctuation).filter(|word| !word.is_empty());
    let is_mostly_bits = || 2 * line.matches(['0', '1']).count() > words().map(str::len).sum();
    let is_mostly_numbers = || 3 * words().filter_map(number).count() >= 2 * words().count();
    is_error || words().next().is_some() && (is_mostly_bits() || is_mostly_numbers())
}

/// What a spreadsheet writes for a formula that failed. It must not pass for a comment.
pub fn starts_with_error(text: &str) -> bool {
    ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"].iter().any(|error| text.starts_with(error))
}

/// A closing tag, such as `[/code]`, ends a row as a comment does.
pub fn starts_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#' | b'`', ..] | [b'/' | b'[' | b'<', b'/', ..])
}

/// Below the first row, a line is a row if it begins with one bit or with `width` of them, whatever follows.
pub fn begins_with_bits(line: &str, width: usize) -> bool {
    let word = line.split(is_punctuation).next().unwrap_or(line);
    let bits = word.bytes().take_while(|byte| b"01".contains(byte)).count();
    matches!(word, "0" | "1") || bits > 1 && bits == width
}

/// Where an array starts in a line, which may begin with code such as `grid = np.array(`.
pub fn start_in(line: &str) -> Option<usize> {
    let follows_code =
        |&place: &usize| trimmed(&line[..place]).chars().next_back().is_none_or(|last| "=(:".contains(last));
    let mut lists = line.match_indices(OPENING).map(|(place, _)| place).filter(follows_code).take(4);
    let is_list = |&place: &usize| {
        resembles_row(&line[place..]) || line[place..].chars().all(|c| c == '[' || c == '{' || is_blank(c))
    };
    (!trimmed(line).starts_with(['#', '!']) || starts_with_error(trimmed(line)))
        .then(|| lists.find(is_list).or(resembles_row(line).then_some(0)))?
}
