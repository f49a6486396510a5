//! What the lines around the cells say: the rule, position, generation and notes.

use std::num::IntErrorKind;

use bytesize::ByteSize;

use super::embedded_tables::EmbeddedTable;
use super::history_states::{FlattenedStates, StateConverter};
use super::parsed::{ParsedCells, ScannedFile};
use super::text::{TextPosition, after, is_blank, trimmed};
use crate::life::{Point, Rule, RuleLine, Topology, with_walls};
use crate::pattern::notes::{NoteField, Notes};
use crate::pattern::{Header, ReadError, RuleFinder};
use crate::support::wording::grouped;

/// How much of a file's comments is kept.
const NOTES_LIMIT: usize = 1 << 20;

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
    unread: Vec<String>,
    /// The rule tables that the file carries.
    pub tables: Vec<EmbeddedTable>,
    /// The parser sets this from its `StateConverter`.
    pub flattened: FlattenedStates,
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

    /// A converter for the file's states, under the rule that has been named so far.
    pub fn state_converter(&self) -> StateConverter {
        let flattens = |(_, text): &(u64, String)| {
            RuleLine::flattened(text).is_some() && self.rules.known_table(RuleLine::name_in(text)).is_none()
        };
        StateConverter::new(self.rule.as_ref().is_some_and(flattens))
    }

    pub fn set_generation(&mut self, position: TextPosition, digits: &str) -> Result<(), ReadError> {
        let fault = |_| position.error(format!("a generation is a whole number of at most {}", grouped(u64::MAX)));
        self.generation = trimmed(digits).replace(',', "").parse().map_err(fault)?;
        Ok(())
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    /// Gives a notice about a part of the file that the pattern does not hold.
    pub fn leave_unread(&mut self, notice: impl Into<String>) {
        self.unread.push(notice.into());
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

    /// The rule of the table that the file carries under this name. It gives notices about any other tables.
    fn embedded_rule(&mut self, name: &str) -> Result<Option<Rule>, ReadError> {
        let mut rule = None;
        let mut first_unused = None;
        for table in std::mem::take(&mut self.tables) {
            if rule.is_none() && table.name.eq_ignore_ascii_case(name) {
                // A later pass has the table at hand.
                let known = self.rules.known_table(name).filter(|known| known.is_embedded && known.text == table.text);
                rule = match known {
                    Some(known) => Some(known.clone().into()),
                    None => table.parse()?,
                };
                if rule.is_some() {
                    continue;
                }
            }
            first_unused.get_or_insert(table.first_line);
        }
        if let Some(line) = first_unused {
            self.leave_unread(format!(
                "the @RULE on line {line} does not define the pattern's rule, so it is not read"
            ));
        }
        Ok(rule)
    }

    fn rule_line(&mut self) -> Result<Option<RuleLine>, ReadError> {
        let Some((line, text)) = self.rule.clone() else { return self.embedded_rule("").map(|_| None) };
        let found = match self.embedded_rule(RuleLine::name_in(&text))? {
            Some(rule) => RuleLine::with_suffix_of(&text, rule),
            None => self.rules.line(&text),
        };
        let mut found = found.map_err(|cause| ReadError::Rule { line, cause })?;
        if found.has_history && self.flattened.has_walls {
            let name = RuleLine::name_in(&text);
            let is_history = name.to_ascii_lowercase().ends_with("history");
            let table = with_walls(&found.rule).filter(|_| is_history);
            found.rule = table.ok_or_else(|| ReadError::Walls(name.into()))?;
        }
        let topology = self.topology.filter(|_| found.topology.is_plane()).unwrap_or(found.topology);
        Ok(Some(RuleLine { topology, has_history: false, ..found }))
    }

    /// Adds the header and the notices to what the format's parser found.
    pub fn finish(mut self, cells: ParsedCells) -> Result<ScannedFile, ReadError> {
        let rule = self.rule_line()?;
        let table = rule.as_ref().map(|line| line.rule.clone()).filter(|rule| rule.table().is_some());
        let table_for_states = table.filter(|_| self.flattened.has_marks);
        if self.flattened.has_marks {
            self.leave_unread("its history and marks are left out: odd states are read as live, and even ones as dead");
        }
        if self.note_bytes > NOTES_LIMIT {
            self.leave_unread(format!("comments past the first {} are left out", ByteSize(NOTES_LIMIT as u64)));
        }
        if self.notes.has_script_with_cells() {
            self.notice("its LifeViewer script adds cells; ashfield, like Golly, does not run scripts");
        }
        let header = Header { rule, generation: self.generation, notes: self.notes, soup: None };
        Ok(ScannedFile { notices: self.notices, unread: self.unread, table_for_states, ..cells.with_header(header) })
    }
}
