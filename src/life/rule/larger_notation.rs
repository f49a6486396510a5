//! Parses the notations of Larger than Life rules, and gives each rule its canonical spelling.
//!
//! | notation | example |
//! |---|---|
//! | Golly's | `R5,C0,M1,S34..58,B34..45,NM` |
//! | HROT | `R2,C2,S6-9,B7-8` |
//! | Evans's | `5,34,45,34,58` |
//! | Catagolue's | `r5b34t45s34t58` |

use std::ops::RangeInclusive;

use super::larger::{LargerThanLife, NeighbourhoodShape};
use super::table::parse_states;

const MAX_RANGE: u32 = 500;

/// The reason why a text was not accepted as a rule.
pub enum Refusal {
    Invalid(String),
    Unsupported(&'static str),
}

impl<Text: Into<String>> From<Text> for Refusal {
    fn from(cause: Text) -> Self {
        Self::Invalid(cause.into())
    }
}

pub struct ParsedLarger {
    pub rule: LargerThanLife,
    pub states: u16,
    /// The rule's canonical text, as Golly writes it.
    pub spelling: String,
}

/// A run of consecutive counts of live cells.
type Interval = RangeInclusive<u32>;

/// The fields of a rule as they were written, before they are checked. A field that was left out is `None`.
#[derive(Default)]
struct WrittenRule {
    range: u32,
    states: Option<u16>,
    /// Whether the counts include the middle cell. HROT notation has no such field, and never counts the middle.
    counts_middle: Option<bool>,
    birth: Option<Vec<Interval>>,
    survival: Option<Vec<Interval>>,
    shape: Option<NeighbourhoodShape>,
}

#[derive(Clone, Copy)]
enum CountList {
    Birth,
    Survival,
}

/// Returns whether `text` is meant as a Larger than Life rule. `text` is in lower case and has no blanks.
pub fn looks_like(text: &str) -> bool {
    let starts_with_range = text.strip_prefix('r').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit());
    text.contains(',') && starts_with_range || is_catagolue_notation(text)
}

/// Parses a rule in any of the notations. `text` is in lower case and has no blanks.
pub fn parse(text: &str) -> Result<ParsedLarger, Refusal> {
    let written = if is_catagolue_notation(text) {
        WrittenRule::of_catagolue(text)?
    } else if let Some(rest) = text.strip_prefix('r') {
        WrittenRule::of_letters(rest)?
    } else {
        WrittenRule::of_evans(text)?
    };
    let range = written.range;
    if !(1..=MAX_RANGE).contains(&range) {
        return Err(format!("the range is from 1 to {MAX_RANGE}, not {range}").into());
    }
    let (Some(birth), Some(survival)) = (&written.birth, &written.survival) else {
        return Err("it needs both an S and a B, as in R5,C0,M1,S34..58,B34..45,NM".into());
    };
    let shape = written.shape.unwrap_or(NeighbourhoodShape::Moore);
    let mut rule = LargerThanLife { range, shape, thresholds: Default::default() };
    let max_count = rule.cells();
    if let Some(counts) = birth.iter().chain(survival).find(|counts| *counts.end() > max_count) {
        return Err(format!("its neighbourhood has {max_count} cells, so none can count {}", counts.end()).into());
    }

    let birth = merged(birth);
    let survival = merged(survival);
    // Thresholds always count the middle cell. If the written counts do not, that adds one for a live cell.
    let counts_middle = written.counts_middle == Some(true);
    let survival_offset = if counts_middle { 0 } else { 1 };
    rule.thresholds = [thresholds(&birth, 0, max_count), thresholds(&survival, survival_offset, max_count)];

    let states = written.states.unwrap_or(2);
    let letter = match shape {
        NeighbourhoodShape::Moore => 'M',
        NeighbourhoodShape::VonNeumann => 'N',
        NeighbourhoodShape::Circular => 'C',
    };
    // Golly's notation has an M field, and only one interval each for birth and survival. Other rules use HROT's.
    let spelling = if written.counts_middle.is_some()
        && let [birth] = &birth[..]
        && let [survival] = &survival[..]
    {
        let states = if states == 2 { 0 } else { states };
        let middle = u8::from(counts_middle);
        let birth = format!("{}..{}", birth.start(), birth.end());
        let survival = format!("{}..{}", survival.start(), survival.end());
        format!("R{range},C{states},M{middle},S{survival},B{birth},N{letter}")
    } else {
        let middle = if counts_middle { "M1," } else { "" };
        let shape = if shape == NeighbourhoodShape::Moore { String::new() } else { format!(",N{letter}") };
        format!("R{range},C{states},{middle}S{},B{}{shape}", spell_list(&survival), spell_list(&birth))
    };
    Ok(ParsedLarger { rule, states, spelling })
}

/// Returns the count at which each interval starts and the count just past its end, both raised by `offset`. Thresholds
/// above `max_count` are left out, since no cell can reach them.
fn thresholds(intervals: &[Interval], offset: u32, max_count: u32) -> Vec<u32> {
    let ends = intervals.iter().flat_map(|counts| [counts.start() + offset, counts.end() + offset + 1]);
    ends.filter(|&threshold| threshold <= max_count).collect()
}

impl WrittenRule {
    /// Parses Evans's notation, which is `range,min_birth,max_birth,min_survival,max_survival`.
    fn of_evans(text: &str) -> Result<Self, Refusal> {
        let numbers: Vec<&str> = text.split(',').collect();
        let [range, min_birth, max_birth, min_survival, max_survival] = numbers[..] else {
            return Err("Evans's spelling is five numbers: the range, and the limits of birth and of survival".into());
        };
        let birth = Some(vec![parse_interval(min_birth, max_birth)?]);
        let survival = Some(vec![parse_interval(min_survival, max_survival)?]);
        Ok(Self { range: parse_number(range)?, counts_middle: Some(true), birth, survival, ..Self::default() })
    }

    /// Parses Catagolue's notation, in which `r2b4t4s10t19` is Evans's `2,4,4,10,19`. A `g` and the number of states
    /// may come first.
    fn of_catagolue(text: &str) -> Result<Self, Refusal> {
        let letters: String = text.chars().filter(|symbol| !symbol.is_ascii_digit()).collect();
        let numbers: Vec<&str> = text.split(|symbol: char| !symbol.is_ascii_digit()).skip(1).collect();
        match &letters[..] {
            "rbtst" => Self::of_evans(&numbers.join(",")),
            "grbtst" => {
                Ok(Self { states: Some(parse_states(numbers[0])?), ..Self::of_evans(&numbers[1..].join(","))? })
            }
            _ => Err("of Catagolue's spellings with a range, only that like r5b34t45s34t58 is read; \
                      write it as Golly does, as in R2,C2,S6-9,B7-8"
                .into()),
        }
    }

    /// Parses Golly's or HROT notation, from just after the R. A field that starts with a digit instead of a letter
    /// continues the list of counts before it.
    fn of_letters(text: &str) -> Result<Self, Refusal> {
        let mut parts = text.split(',');
        let mut rule = Self { range: parse_number(parts.next().unwrap_or(text))?, ..Self::default() };
        // The list that the previous field added to, if it added to one.
        let mut open_list = None;
        for part in parts.filter(|part| !part.is_empty()) {
            let value = part.get(1..).unwrap_or("");
            match (part.as_bytes()[0], open_list.take()) {
                (b'c', _) if rule.states.is_none() => {
                    rule.states = Some(if parse_number(value)? < 2 { 2 } else { parse_states(value)? });
                }
                (b'm', _) if rule.counts_middle.is_none() && matches!(value, "0" | "1") => {
                    rule.counts_middle = Some(value == "1");
                }
                (b'n', _) if rule.shape.is_none() => rule.shape = Some(parse_shape(value)?),
                (b'b', _) if rule.birth.is_none() => {
                    rule.add_counts(CountList::Birth, value)?;
                    open_list = Some(CountList::Birth);
                }
                (b's', _) if rule.survival.is_none() => {
                    rule.add_counts(CountList::Survival, value)?;
                    open_list = Some(CountList::Survival);
                }
                (b'0'..=b'9', Some(list)) => {
                    rule.add_counts(list, part)?;
                    open_list = Some(list);
                }
                _ => return Err(format!("{:?} is not a field, or comes twice", part.to_uppercase()).into()),
            }
        }
        Ok(rule)
    }

    /// Adds counts such as `7`, `7-9` or `7..9` to a list. Empty text adds none, but still marks the list as given.
    fn add_counts(&mut self, list: CountList, text: &str) -> Result<(), String> {
        let intervals = match list {
            CountList::Birth => self.birth.get_or_insert_default(),
            CountList::Survival => self.survival.get_or_insert_default(),
        };
        if !text.is_empty() {
            let (min, max) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
            intervals.push(parse_interval(min, max)?);
        }
        Ok(())
    }
}

/// Returns whether `text` starts like `r2b4` or `g4r2b4`, and has no comma.
fn is_catagolue_notation(text: &str) -> bool {
    /// Returns what follows `letter` and at least one digit, or `None` if `text` does not start with those.
    fn after_field(text: &str, letter: char) -> Option<&str> {
        let digits = text.strip_prefix(letter)?;
        let rest = digits.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
        (rest.len() < digits.len()).then_some(rest)
    }
    let from_range = after_field(text, 'g').unwrap_or(text);
    !text.contains(',') && after_field(from_range, 'r').is_some_and(|rest| after_field(rest, 'b').is_some())
}

/// Parses what follows the N of a rule.
fn parse_shape(text: &str) -> Result<NeighbourhoodShape, Refusal> {
    let unsupported = match text.as_bytes() {
        b"m" => return Ok(NeighbourhoodShape::Moore),
        b"n" => return Ok(NeighbourhoodShape::VonNeumann),
        b"c" => return Ok(NeighbourhoodShape::Circular),
        b"+" => "it has the cross neighbourhood",
        b"x" => "it has the saltire neighbourhood",
        b"*" => "it has the star neighbourhood",
        b"#" => "it has the hash neighbourhood",
        b"2" => "it has the L2 neighbourhood",
        b"3" => "it has the tripod neighbourhood",
        b"a" => "it has the asterisk neighbourhood",
        b"b" | b"d" => "it has a checkerboard neighbourhood",
        b"g" => "it has the Gaussian neighbourhood",
        b"h" => "it has the hexagonal neighbourhood",
        b"l" => "it has the triangular neighbourhood",
        [b'@', ..] => "it has a custom neighbourhood",
        [b'w', ..] => "it has a weighted neighbourhood",
        _ => return Err("the neighbourhood is NM (Moore), NN (von Neumann) or NC (circular)".into()),
    };
    Err(Refusal::Unsupported(unsupported))
}

fn parse_number(digits: &str) -> Result<u32, String> {
    digits.parse().map_err(|_| format!("{digits:?} stands where a number should"))
}

fn parse_interval(min: &str, max: &str) -> Result<Interval, String> {
    let counts = parse_number(min)?..=parse_number(max)?;
    if counts.is_empty() { Err(format!("the counts {min}..{max} run backwards")) } else { Ok(counts) }
}

/// Returns the intervals in rising order, with any that overlap or touch joined into one.
fn merged(list: &[Interval]) -> Vec<Interval> {
    let mut list = list.to_vec();
    list.sort_by_key(|counts| *counts.start());
    list.dedup_by(|next, kept| {
        let touches = *next.start() <= kept.end() + 1;
        if touches {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        touches
    });
    list
}

fn spell_list(list: &[Interval]) -> String {
    let spell = |counts: &Interval| {
        if counts.start() == counts.end() {
            counts.start().to_string()
        } else {
            format!("{}-{}", counts.start(), counts.end())
        }
    };
    list.iter().map(spell).collect::<Vec<_>>().join(",")
}
