//! Collects the values of one row of an array, and checks how they are separated.

use super::words::number;
use crate::pattern::ReadError;
use crate::pattern::shared::text::TextPosition;

pub const TWO_SEPARATORS: &str = "this row has two kinds of separator; use one";

/// The maximum number of characters of an invalid value that an error message quotes.
const MAX_QUOTED_CHARS: usize = 20;

/// Where a row stands. The separators of a row in a list are checked less strictly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    Bare,
    InList,
}

/// The part of a row that has been read.
#[derive(Default)]
pub struct PartialRow {
    /// The position of the first value, or `None` if there has been no value yet.
    pub start: Option<TextPosition>,
    pub states: Vec<u8>,
    /// The first value, while it is the only one and consists of several digits. If no other value follows, each digit
    /// is a cell.
    pub digits: Option<String>,
    /// The latest separator other than a space.
    pub separator: Option<char>,
    /// The number of such separators since the last value.
    pub separators_since_value: usize,
    /// The number of empty columns to the left of the first value.
    pub indent: usize,
    /// Whether the value in the index column has been skipped.
    pub has_skipped_index: bool,
    /// Whether two of the values have only blanks between them.
    pub has_blank_separator: bool,
}

impl PartialRow {
    /// Adds the value `word`, which starts at `position`.
    pub fn add(&mut self, position: TextPosition, word: &str, nesting: Nesting) -> Result<(), ReadError> {
        let separators = std::mem::take(&mut self.separators_since_value);
        if let Some(start) = self.start {
            if separators > 1 {
                return Err(position.error("a value is missing before this one; write 0 for a dead cell"));
            }
            self.has_blank_separator |= separators == 0;
            if self.has_blank_separator && self.visible_separator().is_some() && nesting == Nesting::Bare {
                return Err(position.error(TWO_SEPARATORS));
            }
            // The row has a second value, so the digits of its first were one number.
            if let Some(first) = self.digits.take() {
                self.states.push(parse_state(start, &first)?);
            }
        } else {
            self.start = Some(position);
            self.indent = if nesting == Nesting::InList { 0 } else { separators };
            if is_several_digits(word) {
                self.digits = Some(word.into());
                return Ok(());
            }
        }
        self.states.push(parse_state(position, word)?);
        Ok(())
    }

    /// Returns the latest separator, unless that is a tab.
    pub fn visible_separator(&self) -> Option<char> {
        self.separator.filter(|&separator| separator != '\t')
    }

    /// Returns the states of the finished row.
    pub fn into_states(self) -> Vec<u8> {
        match self.digits {
            Some(digits) => digits.bytes().map(|digit| digit - b'0').collect(),
            None => self.states,
        }
    }
}

fn is_several_digits(word: &str) -> bool {
    word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses a value as a cell's state, which is a whole number from 0 to 255 without leading zeros.
fn parse_state(position: TextPosition, word: &str) -> Result<u8, ReadError> {
    if let &[digit @ b'0'..=b'9'] = word.as_bytes() {
        return Ok(digit - b'0');
    }
    if word == "..." {
        return Err(position.error("the ... stands for cells that were left out; save the whole array as .npy"));
    }
    let has_leading_zero = word.starts_with('0') && is_several_digits(word);
    if !has_leading_zero
        && let Some(value) = number(word)
        && f64::from(value as u8) == value
    {
        return Ok(value as u8);
    }
    let quoted = String::from_iter(word.chars().take(MAX_QUOTED_CHARS));
    Err(position.error(format!("{quoted:?} is no state; a row has 0 for dead cells and 1 for live ones")))
}
