//! What the lines around the cells say: the rule, position, generation and notes.

use std::num::IntErrorKind;

use bytesize::ByteSize;

use super::notes::{Field, Notes};
use super::text::{Place, after, is_blank, trimmed};
use super::{Header, ReadError};
use crate::life::{Board, Point, RuleLine, grouped};

/// How much of a file's comments is kept.
const NOTES_LIMIT: usize = 1 << 20;

/// The History and Super state that kills its neighbours, which no two-state rule can imitate.
const WALL: u8 = 6;

#[derive(Default)]
pub struct Preamble {
    /// The rule and its line. It is parsed late, because a later line may replace it.
    rule: Option<(u64, String)>,
    /// A board that is given apart from the rule.
    pub board: Option<Board>,
    /// From `#CXRLE`.
    pub position: Option<Point>,
    /// From `#P` or `#R`, which give way to `#CXRLE`.
    pub corner: Option<Point>,
    generation: u64,
    notes: Notes,
    note_bytes: usize,
    notices: Vec<String>,
}

/// The word after a line's `#`, in lower case, and what follows it.
pub fn split_tag(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix('#')?;
    let (tag, rest) = line.split_at(line.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(line.len()));
    Some((tag.to_ascii_lowercase(), rest))
}

/// Two whole numbers with blanks or a comma between them, or `None` if `words` is something else.
pub fn parse_point(words: &str) -> Result<Option<Point>, ReadError> {
    let mut numbers = words.split(|next| is_blank(next) || next == ',').filter(|word| !word.is_empty());
    let (Some(x), Some(y), None) = (numbers.next(), numbers.next(), numbers.next()) else { return Ok(None) };
    let coordinate = |word: &str| match word.parse::<i64>() {
        Ok(number) => Some(number),
        Err(error) => matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow).then_some(i64::MAX),
    };
    match coordinate(x).zip(coordinate(y)).map(|(x, y)| Point { x, y }) {
        Some(point) if !point.is_within_limit() => Err(ReadError::TooFar),
        point => Ok(point),
    }
}

impl Preamble {
    pub fn set_rule(&mut self, line: u64, spelling: &str) {
        if !trimmed(spelling).is_empty() {
            self.rule = Some((line, trimmed(spelling).into()));
        }
    }

    pub fn rule(&self) -> Result<Option<RuleLine>, ReadError> {
        let parse = |(line, rule): &(u64, String)| rule.parse().map_err(|cause| ReadError::Rule { line: *line, cause });
        self.rule.as_ref().map(parse).transpose()
    }

    /// How the rule so far turns the file's states into ashfield's.
    pub fn states(&self) -> Result<States, ReadError> {
        Ok(States { flattens: self.rule()?.is_some_and(|line| line.has_history), highest: 0, has_wall: false })
    }

    pub fn set_generation(&mut self, place: Place, digits: &str) -> Result<(), ReadError> {
        let fault = |_| place.error(format!("a generation is a whole number of at most {}", grouped(u64::MAX)));
        self.generation = trimmed(digits).replace(',', "").parse().map_err(fault)?;
        Ok(())
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    pub fn note(&mut self, field: Field, words: &str) {
        self.note_bytes += words.len() + size_of::<String>();
        if self.note_bytes <= NOTES_LIMIT {
            self.notes.add(field, words);
        }
    }

    /// Keeps the words of a `#` line, whatever its tag.
    pub fn hash_note(&mut self, line: &str) {
        let Some((tag, rest)) = split_tag(line) else { return };
        let (field, words) = match tag.as_str() {
            "n" => (Field::Name, rest),
            "o" => (Field::Author, rest),
            "c" | "d" => (Field::Comment, rest),
            _ => (Field::Comment, &line[1..]),
        };
        self.note(field, words.strip_prefix(is_blank).unwrap_or(words));
    }

    /// Keeps the words of a plaintext file's `!` line.
    pub fn bang_note(&mut self, line: &str) {
        let words = line.strip_prefix('!').unwrap_or(line);
        match (after(words, "Name:"), after(words, "Author:")) {
            (Some(name), _) => self.note(Field::Name, name),
            (_, Some(author)) => self.note(Field::Author, author),
            _ => self.note(Field::Comment, words.strip_prefix(is_blank).unwrap_or(words)),
        }
    }

    /// Takes in a `#` line that stands above the cells.
    pub fn hash_line(&mut self, place: Place, line: &str) -> Result<(), ReadError> {
        let Some((tag, rest)) = split_tag(line) else { return Ok(()) };
        match (tag.as_str(), if matches!(tag.as_str(), "p" | "r") { parse_point(rest)? } else { None }) {
            (_, Some(corner)) => self.corner = Some(corner),
            ("p", None) if trimmed(rest).is_empty() => self.corner = Some(Point::default()),
            ("cxrle", _) => self.extended_line(place.of(rest, line), rest)?,
            ("r" | "rule", _) => self.set_rule(place.line, trimmed(rest).trim_start_matches(['=', ':'])),
            ("rb" | "rs", _) if rest.contains('/') => self.set_rule(place.line, &line[2..]),
            _ => self.hash_note(line),
        }
        Ok(())
    }

    /// The `Pos=x,y Gen=n` of a `#CXRLE` line.
    fn extended_line(&mut self, place: Place, line: &str) -> Result<(), ReadError> {
        let lower = line.to_ascii_lowercase();
        let value_of = |key: &str| {
            let value = trimmed(&lower[lower.find(key)? + key.len()..]).strip_prefix('=')?;
            // The next key starts a word. A letter inside one belongs to the value, and spoils it.
            let is_key = |index: &usize| value[..*index].ends_with(|before| is_blank(before) || before == ',');
            let next_key = value.match_indices(char::is_alphabetic).map(|(index, _)| index).find(is_key);
            Some((place.of(value, &lower), &value[..next_key.unwrap_or(value.len())]))
        };
        if let Some((place, value)) = value_of("pos") {
            let fault = || place.error("a position is two whole numbers, as in Pos=-3,5");
            self.position = Some(parse_point(value)?.ok_or_else(fault)?);
        }
        value_of("gen").map_or(Ok(()), |(place, value)| self.set_generation(place, value))
    }

    /// The header, and the notices for the user.
    pub fn finish(mut self) -> Result<(Header, Vec<String>), ReadError> {
        let rule = self.rule()?.map(|line| RuleLine { board: line.board.or(self.board), has_history: false, ..line });
        if self.note_bytes > NOTES_LIMIT {
            self.notice(format!("comments past the first {} are left out", ByteSize(NOTES_LIMIT as u64)));
        }
        if self.notes.has_script_with_cells() {
            self.notice("its LifeViewer script adds cells; ashfield, like Golly, does not run scripts");
        }
        Ok((Header { rule, generation: self.generation, notes: self.notes, soup: None }, self.notices))
    }
}

/// Turns the states that a file uses into ashfield's, and remembers what it has seen.
pub struct States {
    flattens: bool,
    highest: u8,
    has_wall: bool,
}

impl States {
    pub fn admit(&mut self, state: u8) -> u8 {
        self.has_wall |= self.flattens && state == WALL;
        let state = if self.flattens { state % 2 } else { state };
        self.highest = self.highest.max(state);
        state
    }

    pub fn highest(&self) -> u8 {
        self.highest
    }

    /// Reports what flattening lost, and returns the highest state.
    pub fn finish(self, preamble: &mut Preamble) -> u8 {
        if self.has_wall {
            preamble.notice("cells in state 6 (walls) are read as dead, so the pattern may run differently in Golly");
        }
        self.highest
    }
}
