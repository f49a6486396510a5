//! Collects what the lines around the cells say: the rule, position, generation and notes.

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

/// The maximum memory for a file's notes, in bytes. Later notes are dropped.
const MAX_NOTE_BYTES: usize = 1 << 20;

/// A rule as the file spells it.
#[derive(Clone)]
pub struct RuleText {
    /// The number of the line that names the rule.
    pub line: u64,
    pub spelling: String,
}

impl RuleText {
    pub fn new(line: u64, spelling: &str) -> Self {
        Self { line, spelling: spelling.into() }
    }
}

/// The metadata that has been found in a text so far, above or below its cells.
#[derive(Default)]
pub struct Preamble {
    /// The rule. It is parsed only at the end, because a later line may replace it.
    rule: Option<RuleText>,
    rules: RuleFinder,
    /// A bounded grid that the file gives separately from the rule.
    pub topology: Option<Topology>,
    /// The position that a `#CXRLE` line gives.
    pub position: Option<Point>,
    /// The position that a `#P` or `#R` line gives. `position` takes priority over it.
    pub corner: Option<Point>,
    generation: u64,
    notes: Notes,
    /// The memory that all notes so far would take, including those that were dropped.
    note_bytes: usize,
    notices: Vec<String>,
    /// The notices about parts of the file that the pattern does not hold.
    unread: Vec<String>,
    /// The rule tables that the file carries.
    pub tables: Vec<EmbeddedTable>,
    /// What was lost by flattening the states. The format's parser copies this from its `StateConverter`.
    pub flattened: FlattenedStates,
}

/// Returns the letters after the `#` at the start of `line`, in lower case, and the text that follows them. Returns
/// `None` if `line` does not start with `#`.
pub fn split_tag(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix('#')?;
    let (tag, rest) = line.split_at(line.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(line.len()));
    Some((tag.to_ascii_lowercase(), rest))
}

/// Parses two whole numbers with blanks or a comma between them. Returns `None` if `words` is something else, and an
/// error if the point lies beyond `Point::LIMIT`.
pub fn parse_point(words: &str) -> Result<Option<Point>, ReadError> {
    let mut numbers = words.split(|next| is_blank(next) || next == ',').filter(|word| !word.is_empty());
    let (Some(x), Some(y), None) = (numbers.next(), numbers.next(), numbers.next()) else { return Ok(None) };
    let Some(x) = parse_coordinate(x) else { return Ok(None) };
    let Some(y) = parse_coordinate(y) else { return Ok(None) };
    let point = Point { x, y };
    if !point.is_within_limit() {
        return Err(ReadError::TooFar);
    }
    Ok(Some(point))
}

/// Parses a whole number. One that overflows becomes `i64::MAX`, so that it is reported as too far out.
fn parse_coordinate(word: &str) -> Option<i64> {
    match word.parse::<i64>() {
        Ok(number) => Some(number),
        Err(error) if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => Some(i64::MAX),
        Err(_) => None,
    }
}

/// Returns the slice of a `#CXRLE` line that lies between `key=` and the next key.
fn cxrle_value<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let after_key = &line[line.find(key)? + key.len()..];
    let value = trimmed(after_key).strip_prefix('=')?;
    // Only a letter at the start of a word starts the next key. Any other letter stays in the value, which makes the
    // value invalid.
    let starts_word = |index: &usize| value[..*index].ends_with(|before| is_blank(before) || before == ',');
    let next_key = value.match_indices(char::is_alphabetic).map(|(index, _)| index).find(starts_word);
    Some(&value[..next_key.unwrap_or(value.len())])
}

impl Preamble {
    pub fn new(rules: &RuleFinder) -> Self {
        Self { rules: rules.clone(), ..Self::default() }
    }

    /// Records a rule that the file names, without the blanks around it. A blank spelling is ignored.
    pub fn set_rule(&mut self, rule: RuleText) {
        let spelling = trimmed(&rule.spelling);
        if !spelling.is_empty() {
            self.rule = Some(RuleText::new(rule.line, spelling));
        }
    }

    /// Returns a converter for the file's states, under the rule that has been named so far. It flattens the states of
    /// a History or Super rule, unless that rule's table is already loaded.
    pub fn state_converter(&self) -> StateConverter {
        if let Some(rule) = &self.rule
            && RuleLine::flattened(&rule.spelling).is_some()
            && self.rules.known_table(RuleLine::name_in(&rule.spelling)).is_none()
        {
            return StateConverter::flattening();
        }
        StateConverter::unchanged()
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
        if self.note_bytes <= MAX_NOTE_BYTES {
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
        if let Some(name) = after(words, "Name:") {
            self.note(NoteField::Name, name);
        } else if let Some(author) = after(words, "Author:") {
            self.note(NoteField::Author, author);
        } else {
            self.note(NoteField::Comment, words.strip_prefix(is_blank).unwrap_or(words));
        }
    }

    /// Parses a `#` line that comes before the cells.
    pub fn parse_hash_line(&mut self, position: TextPosition, line: &str) -> Result<(), ReadError> {
        let Some((tag, rest)) = split_tag(line) else { return Ok(()) };
        // `#R` gives a position if two numbers follow it, and otherwise a rule.
        if matches!(tag.as_str(), "p" | "r")
            && let Some(corner) = parse_point(rest)?
        {
            self.corner = Some(corner);
            return Ok(());
        }
        match tag.as_str() {
            "p" if trimmed(rest).is_empty() => self.corner = Some(Point::default()),
            "cxrle" => self.parse_cxrle(position.of(rest, line), rest)?,
            "r" | "rule" => self.set_rule(RuleText::new(position.line, trimmed(rest).trim_start_matches(['=', ':']))),
            // In `#rB3/S23` the rule follows `#r` without a blank, so its first letter has become part of the tag.
            "rb" | "rs" if rest.contains('/') => self.set_rule(RuleText::new(position.line, &line[2..])),
            _ => self.note_hash_line(line),
        }
        Ok(())
    }

    /// Parses the `Pos=x,y Gen=n` of a `#CXRLE` line.
    fn parse_cxrle(&mut self, position: TextPosition, line: &str) -> Result<(), ReadError> {
        let lower = line.to_ascii_lowercase();
        if let Some(value) = cxrle_value(&lower, "pos") {
            let fault = || position.of(value, &lower).error("a position is two whole numbers, as in Pos=-3,5");
            self.position = Some(parse_point(value)?.ok_or_else(fault)?);
        }
        if let Some(value) = cxrle_value(&lower, "gen") {
            self.set_generation(position.of(value, &lower), value)?;
        }
        Ok(())
    }

    /// Returns the rule that the file defines in a table with this name, if it does. If the file has any other tables,
    /// this adds a notice about the first of them.
    fn embedded_rule(&mut self, name: &str) -> Result<Option<Rule>, ReadError> {
        let mut rule = None;
        let mut first_unused = None;
        for table in std::mem::take(&mut self.tables) {
            if rule.is_none() && table.name.eq_ignore_ascii_case(name) {
                // In a later pass the table is already loaded, and need not be parsed again.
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

    /// Resolves the rule and the grid that the file names. Returns `None` if it names no rule.
    fn rule_line(&mut self) -> Result<Option<RuleLine>, ReadError> {
        let Some(RuleText { line, spelling }) = self.rule.clone() else {
            // No table has an empty name, so this only adds the notice about unused tables.
            self.embedded_rule("")?;
            return Ok(None);
        };
        let found = match self.embedded_rule(RuleLine::name_in(&spelling))? {
            Some(rule) => RuleLine::with_suffix_of(&spelling, rule),
            None => self.rules.line(&spelling),
        };
        let mut found = found.map_err(|cause| ReadError::Rule { line, cause })?;
        if found.has_history && self.flattened.has_walls {
            let name = RuleLine::name_in(&spelling);
            let is_history = name.to_ascii_lowercase().ends_with("history");
            let table = if is_history { with_walls(&found.rule) } else { None };
            found.rule = table.ok_or_else(|| ReadError::Walls(name.into()))?;
        }
        // A grid in the rule's suffix takes priority over one that the file gives separately.
        let topology = match self.topology {
            Some(separate) if found.topology.is_plane() => separate,
            _ => found.topology,
        };
        Ok(Some(RuleLine { topology, has_history: false, ..found }))
    }

    /// Adds the header and the notices to what the format's parser found.
    pub fn finish(mut self, cells: ParsedCells) -> Result<ScannedFile, ReadError> {
        let rule = self.rule_line()?;
        let table_for_states = match &rule {
            Some(line) if self.flattened.has_marks && line.rule.table().is_some() => Some(line.rule.clone()),
            _ => None,
        };
        if self.flattened.has_marks {
            self.leave_unread("its history and marks are left out: odd states are read as live, and even ones as dead");
        }
        if self.note_bytes > MAX_NOTE_BYTES {
            self.leave_unread(format!("comments past the first {} are left out", ByteSize(MAX_NOTE_BYTES as u64)));
        }
        if self.notes.has_script_with_cells() {
            self.notice("its LifeViewer script adds cells; ashfield, like Golly, does not run scripts");
        }
        let header = Header { rule, generation: self.generation, notes: self.notes, soup: None };
        Ok(ScannedFile { notices: self.notices, unread: self.unread, table_for_states, ..cells.with_header(header) })
    }
}
