//! The `x = 3, y = 3, rule = B3/S23` line.

use crate::life::RuleLine;
use crate::pattern::ReadError;
use crate::pattern::shared::preamble::{Preamble, RuleText};
use crate::pattern::shared::text::{Text, TextPosition, is_blank, trimmed};

fn is_separator(character: char) -> bool {
    is_blank(character) || matches!(character, ',' | ';')
}

/// Splits `key = value ...` into the key, and the text from the value on.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_at(text.find(|next: char| !next.is_ascii_alphabetic())?);
    let value = rest.trim_start_matches(is_blank).strip_prefix('=')?;
    if key.is_empty() {
        return None;
    }
    Some((key, value.trim_start_matches(is_blank)))
}

pub fn is_header(line: &str) -> bool {
    split_key(line).is_some_and(|(key, _)| ["x", "y", "rule"].iter().any(|known| key.eq_ignore_ascii_case(known)))
}

/// The size that a header gives. The cells need not agree with it.
#[derive(Clone, Copy)]
pub struct ClaimedSize {
    pub width: u64,
    pub height: u64,
}

#[derive(Default)]
struct HeaderFields {
    width: Option<u64>,
    height: Option<u64>,
    rule: Option<RuleText>,
}

/// Reads up to the first cells, and returns the width and height that the header claims.
pub fn read(text: &mut Text, preamble: &mut Preamble) -> Result<Option<ClaimedSize>, ReadError> {
    let mut fields = HeaderFields::default();
    while let Some((position, line)) = text.peek_content()? {
        if line.starts_with('#') {
            preamble.parse_hash_line(position, &line)?;
        } else if is_header(&line) {
            let cells = fields.parse_line(position, &line)?;
            // Chat programs join the lines of a pasted pattern, so cells may follow on the same line.
            if !cells.is_empty() {
                let length = line.len() - cells.len();
                text.consume(length);
                break;
            }
        } else if !line.is_empty() {
            break;
        }
        text.skip_line()?;
    }
    if let Some(rule) = fields.rule {
        preamble.set_rule(rule);
    }
    Ok(fields.width.zip(fields.height).map(|(width, height)| ClaimedSize { width, height }))
}

impl HeaderFields {
    /// Parses the header's fields, and returns the rest of the line.
    fn parse_line<'a>(&mut self, position: TextPosition, line: &'a str) -> Result<&'a str, ReadError> {
        let mut rest = line;
        while let Some((key, from_value)) = split_key(rest) {
            let key = key.to_ascii_lowercase();
            let length = if key == "rule" { Some(rule_length(from_value)) } else { from_value.find(is_separator) };
            let (value, later) = from_value.split_at(length.unwrap_or(from_value.len()));
            let side = || {
                let is_number = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit());
                if !is_number {
                    return Err(position.of(value, line).error(format!("{key} is a whole number, as in x = 3, y = 3")));
                }
                Ok(value.parse().unwrap_or(u64::MAX))
            };
            match key.as_str() {
                "x" => self.width = Some(side()?),
                "y" => self.height = Some(side()?),
                "rule" => {
                    let spelling = value.trim_end_matches(is_separator).replace('"', "");
                    self.rule = Some(RuleText { line: position.line, spelling });
                }
                _ => {}
            }
            rest = later.trim_start_matches(is_separator);
        }
        // A bracket after the fields starts a remark, and not cells.
        Ok(if rest.starts_with(['(', '[']) { "" } else { rest })
    }
}

/// Returns the length of the rule at the start of `text`. The rule ends at a comment, at the next key or before the
/// cells. Commas and blanks alone do not end it, because `:T10,10` and `Conway's Life` contain them.
fn rule_length(text: &str) -> usize {
    /// The maximum number of words in the name of a rule, including its suffix.
    const MAX_WORDS: usize = 6;
    let text = before_next_key(before_comment(text));
    let Some(cells_mark) = text.find(['$', '!']) else { return text.len() };
    // Cells follow on the same line. The rule is the longest series of words that parses, or else the first word.
    let word_ends: Vec<usize> =
        text[..cells_mark].match_indices(is_blank).map(|(end, _)| end).take(MAX_WORDS).collect();
    for &end in word_ends.iter().rev() {
        if trimmed(&text[..end]).trim_end_matches(is_separator).parse::<RuleLine>().is_ok() {
            return end;
        }
    }
    word_ends.first().copied().unwrap_or(text.len())
}

/// Returns the text before the first `#` or bracket that starts a comment, or all of it if there is none.
fn before_comment(text: &str) -> &str {
    for (offset, mark) in text.match_indices(['#', '(', '[']) {
        let before = &text[..offset];
        // In Larger than Life, `N#` is a neighbourhood and not the start of a comment.
        let is_neighbourhood = mark == "#" && (before.ends_with(",N") || before.ends_with(",n"));
        if !is_neighbourhood {
            return before;
        }
    }
    text
}

/// Returns the text before the next `key =`, or all of it if there is none.
fn before_next_key(text: &str) -> &str {
    let Some((up_to_equals, _)) = text.split_once('=') else { return text };
    match up_to_equals.trim_end_matches(is_blank).rfind(is_separator) {
        Some(separator) => &text[..separator],
        // Without a separator there is no key. A MAP rule may end in = signs of its own.
        None => text,
    }
}
