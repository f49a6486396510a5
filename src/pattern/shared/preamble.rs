//! What the lines around the cells say: the rule, position, generation and notes.

use std::num::IntErrorKind;

use bytesize::ByteSize;

use super::text::{TextPosition, after, is_blank, trimmed};
use crate::life::{Point, RuleLine, Topology};
use crate::pattern::notes::{NoteField, Notes};
use crate::pattern::{Header, ReadError, RuleFinder};
use crate::wording::grouped;

/// How much of a file's comments is kept.
const NOTES_LIMIT: usize = 1 << 20;

/// The boundary state of History and Super rules. It kills its neighbours, which no two-state rule can imitate.
const BOUNDARY_STATE: u8 = 6;

#[derive(Default)]
pub struct Preamble {
    /// The rule and its line. It is parsed late, because a later line may replace it.
    rule: Option<(u64, String)>,
    rules: RuleFinder,
    /// A bounded grid that the file gives separately from the rule.
    pub topology: Option<Topology>,
    /// From `#CXRLE`.
    pub position: Option<Point>,
    /// From `#P` or `#R`. `#CXRLE` takes priority.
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
    pub fn new(rules: &RuleFinder) -> Self {
        Self { rules: rules.clone(), ..Self::default() }
    }

    pub fn set_rule(&mut self, line: u64, spelling: &str) {
        if !trimmed(spelling).is_empty() {
            self.rule = Some((line, trimmed(spelling).into()));
        }
    }

    fn rule(&mut self) -> Result<Option<RuleLine>, ReadError> {
        let Some((line, text)) = &self.rule else { return Ok(None) };
        let found = self.rules.line(text).map_err(|cause| ReadError::Rule { line: *line, cause })?;
        self.rules = self.rules.knowing(Some(&found.rule));
        Ok(Some(found))
    }

    /// A converter for the file's states, under the rule that has been read so far.
    pub fn state_converter(&mut self) -> Result<StateConverter, ReadError> {
        Ok(StateConverter {
            flattens: self.rule()?.is_some_and(|line| line.has_history),
            highest: 0,
            has_boundary_cells: false,
        })
    }

    pub fn set_generation(&mut self, position: TextPosition, digits: &str) -> Result<(), ReadError> {
        let fault = |_| position.error(format!("a generation is a whole number of at most {}", grouped(u64::MAX)));
        self.generation = trimmed(digits).replace(',', "").parse().map_err(fault)?;
        Ok(())
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    pub fn note(&mut self, field: NoteField, words: &str) {
        self.note_bytes += words.len() + size_of::<String>();
        if self.note_bytes <= NOTES_LIMIT {
            self.notes.add(field, words);
        }
    }

    /// Stores the text of a `#` line as a note, whatever its tag.
    pub fn note_hash_line(&mut self, line: &str) {
        let Some((tag, rest)) = split_tag(line) else { return };
        let (field, words) = match tag.as_str() {
            "n" => (NoteField::Name, rest),
            "o" => (NoteField::Author, rest),
            "c" | "d" => (NoteField::Comment, rest),
            _ => (NoteField::Comment, &line[1..]),
        };
        self.note(field, words.strip_prefix(is_blank).unwrap_or(words));
    }

    /// Stores the text of a plaintext file's `!` line as a note.
    pub fn note_bang_line(&mut self, line: &str) {
        let words = line.strip_prefix('!').unwrap_or(line);
        match (after(words, "Name:"), after(words, "Author:")) {
            (Some(name), _) => self.note(NoteField::Name, name),
            (_, Some(author)) => self.note(NoteField::Author, author),
            _ => self.note(NoteField::Comment, words.strip_prefix(is_blank).unwrap_or(words)),
        }
    }

    /// Parses a `#` line that comes before the cells.
    pub fn parse_hash_line(&mut self, position: TextPosition, line: &str) -> Result<(), ReadError> {
        let Some((tag, rest)) = split_tag(line) else { return Ok(()) };
        match (tag.as_str(), if matches!(tag.as_str(), "p" | "r") { parse_point(rest)? } else { None }) {
            (_, Some(corner)) => self.corner = Some(corner),
            ("p", None) if trimmed(rest).is_empty() => self.corner = Some(Point::default()),
            ("cxrle", _) => self.parse_cxrle(position.of(rest, line), rest)?,
            ("r" | "rule", _) => self.set_rule(position.line, trimmed(rest).trim_start_matches(['=', ':'])),
            ("rb" | "rs", _) if rest.contains('/') => self.set_rule(position.line, &line[2..]),
            _ => self.note_hash_line(line),
        }
        Ok(())
    }

    /// The `Pos=x,y Gen=n` of a `#CXRLE` line.
    fn parse_cxrle(&mut self, position: TextPosition, line: &str) -> Result<(), ReadError> {
        let lower = line.to_ascii_lowercase();
        let value_of = |key: &str| {
            let value = trimmed(&lower[lower.find(key)? + key.len()..]).strip_prefix('=')?;
            // A letter starts the next key only at the start of a word. Any other makes the value invalid.
            let is_key = |index: &usize| value[..*index].ends_with(|before| is_blank(before) || before == ',');
            let next_key = value.match_indices(char::is_alphabetic).map(|(index, _)| index).find(is_key);
            Some((position.of(value, &lower), &value[..next_key.unwrap_or(value.len())]))
        };
        if let Some((position, value)) = value_of("pos") {
            let fault = || position.error("a position is two whole numbers, as in Pos=-3,5");
            self.position = Some(parse_point(value)?.ok_or_else(fault)?);
        }
        value_of("gen").map_or(Ok(()), |(position, value)| self.set_generation(position, value))
    }

    /// The header, and the notices for the user.
    pub fn finish(mut self) -> Result<(Header, Vec<String>), ReadError> {
        let rule = self.rule()?.map(|line| {
            let topology = self.topology.filter(|_| line.topology.is_plane()).unwrap_or(line.topology);
            RuleLine { topology, has_history: false, ..line }
        });
        if self.note_bytes > NOTES_LIMIT {
            self.notice(format!("comments past the first {} are left out", ByteSize(NOTES_LIMIT as u64)));
        }
        if self.notes.has_script_with_cells() {
            self.notice("its LifeViewer script adds cells; ashfield, like Golly, does not run scripts");
        }
        Ok((Header { rule, generation: self.generation, notes: self.notes, soup: None }, self.notices))
    }
}

/// Converts the states that a file uses into ashfield's, and records the highest. History and Super states are
/// flattened: odd ones become live, and even ones dead.
pub struct StateConverter {
    flattens: bool,
    highest: u8,
    has_boundary_cells: bool,
}

impl StateConverter {
    pub fn convert(&mut self, state: u8) -> u8 {
        self.has_boundary_cells |= self.flattens && state == BOUNDARY_STATE;
        let state = if self.flattens { state % 2 } else { state };
        self.highest = self.highest.max(state);
        state
    }

    pub fn highest(&self) -> u8 {
        self.highest
    }

    /// Reports what flattening lost, and returns the highest state.
    pub fn finish(self, preamble: &mut Preamble) -> u8 {
        if self.has_boundary_cells {
            preamble.notice("cells in state 6 (walls) are read as dead, so the pattern may run differently in Golly");
        }
        self.highest
    }
}
