//! The `x = 3, y = 3, rule = B3/S23` line.

use crate::life::RuleLine;
use crate::pattern::ReadError;
use crate::pattern::shared::preamble::Preamble;
use crate::pattern::shared::text::{Text, TextPosition, is_blank, trimmed};

fn is_separator(character: char) -> bool {
    is_blank(character) || matches!(character, ',' | ';')
}

/// The `key` of `key = value`, and the text from its value on.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_at(text.find(|next: char| !next.is_ascii_alphabetic())?);
    let value = rest.trim_start_matches(is_blank).strip_prefix('=')?;
    (!key.is_empty()).then(|| (key, value.trim_start_matches(is_blank)))
}

pub fn is_header(line: &str) -> bool {
    split_key(line).is_some_and(|(key, _)| ["x", "y", "rule"].iter().any(|known| key.eq_ignore_ascii_case(known)))
}

#[derive(Default)]
struct HeaderFields {
    width: Option<u64>,
    height: Option<u64>,
    /// The line and spelling of the rule.
    rule: Option<(u64, String)>,
}

/// Reads up to the first cells, and returns the width and height that the header claims.
pub fn read(text: &mut Text, preamble: &mut Preamble) -> Result<Option<(u64, u64)>, ReadError> {
    let mut fields = HeaderFields::default();
    while let Some((position, line)) = text.peek_content()? {
        if line.starts_with('#') {
            preamble.parse_hash_line(position, &line)?;
        } else if is_header(&line) {
            let cells = fields.parse_line(position, &line)?;
            // A chat joins the lines of a pasted pattern, so cells may follow on the same line.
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
    if let Some((line, spelling)) = &fields.rule {
        preamble.set_rule(*line, spelling);
    }
    Ok(fields.width.zip(fields.height))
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
                let fault = || position.of(value, line).error(format!("{key} is a whole number, as in x = 3, y = 3"));
                is_number.then(|| value.parse().unwrap_or(u64::MAX)).ok_or_else(fault)
            };
            match key.as_str() {
                "x" => self.width = Some(side()?),
                "y" => self.height = Some(side()?),
                "rule" => self.rule = Some((position.line, value.trim_end_matches(is_separator).replace('"', ""))),
                _ => {}
            }
            rest = later.trim_start_matches(is_separator);
        }
        Ok(if rest.starts_with(['(', '[']) { "" } else { rest })
    }
}

/// Where the rule ends. Commas and blanks do not end it: `:T10,10` and `Conway's Life` have them.
fn rule_length(text: &str) -> usize {
    /// No name of a rule has more words than this, with its suffix.
    const MAX_WORDS: usize = 6;
    // In Larger than Life, `N#` is a neighbourhood and not the start of a comment.
    let is_neighbourhood = |place: usize| text[..place].ends_with(",N") || text[..place].ends_with(",n");
    let comment = text.match_indices(['#', '(', '[']).find(|&(place, mark)| mark != "#" || !is_neighbourhood(place));
    let text = comment.map_or(text, |(place, _)| &text[..place]);
    let before_key = |(index, _): (usize, &str)| text[..index].trim_end_matches(is_blank).rfind(is_separator);
    // A MAP rule may end in = signs of its own.
    let next_key = text.match_indices('=').next().and_then(before_key);
    let text = &text[..next_key.unwrap_or(text.len())];
    let Some(first_cells) = text.find(['$', '!']) else { return text.len() };
    let breaks: Vec<usize> = text[..first_cells].match_indices(is_blank).map(|(end, _)| end).take(MAX_WORDS).collect();
    let is_rule = |end: &&usize| trimmed(&text[..**end]).trim_end_matches(is_separator).parse::<RuleLine>().is_ok();
    breaks.iter().rfind(is_rule).or(breaks.first()).copied().unwrap_or(text.len())
}
