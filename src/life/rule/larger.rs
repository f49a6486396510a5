//! Larger than Life: a cell counts the live ones up to 500 cells away.

use std::ops::RangeInclusive;

use super::table::parse_states;

const LONGEST_RANGE: u32 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Moore,
    VonNeumann,
    Circular,
}

/// Its counts include the middle cell, however the rule is spelled.
#[derive(Debug, PartialEq, Eq)]
pub struct LargerThanLife {
    pub range: u32,
    shape: Shape,
    /// For a dead and for a live cell, the rising counts from which it does live next, does not, does, and so on.
    pub thresholds: [Vec<u32>; 2],
}

pub enum Refusal {
    Invalid(String),
    Unsupported(&'static str),
}

impl<Text: Into<String>> From<Text> for Refusal {
    fn from(cause: Text) -> Self {
        Self::Invalid(cause.into())
    }
}

/// A rule as it is written.
#[derive(Default)]
struct Fields {
    range: u32,
    states: Option<u16>,
    /// HROT's spelling has no such field, and never counts the middle.
    counts_middle: Option<bool>,
    /// For birth and for survival.
    lists: [Option<Vec<RangeInclusive<u32>>>; 2],
    shape: Option<Shape>,
}

impl LargerThanLife {
    /// `text` is in lower case and has no blanks.
    pub(super) fn looks_like(text: &str) -> bool {
        let starts_with_range =
            text.strip_prefix('r').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit());
        text.contains(',') && starts_with_range || is_catagolues(text)
    }

    /// Also returns the number of states, and Golly's spelling.
    pub(super) fn parse(text: &str) -> Result<(Self, u16, String), Refusal> {
        let fields = match text.strip_prefix('r') {
            _ if is_catagolues(text) => Fields::of_catagolue(text)?,
            Some(rest) => Fields::of_letters(rest)?,
            None => Fields::of_evans(text)?,
        };
        if !(1..=LONGEST_RANGE).contains(&fields.range) {
            return Err(format!("the range is from 1 to {LONGEST_RANGE}, not {}", fields.range).into());
        }
        let [Some(birth), Some(survival)] = &fields.lists else {
            return Err("it needs both an S and a B, as in R5,C0,M1,S34..58,B34..45,NM".into());
        };
        let shape = fields.shape.unwrap_or(Shape::Moore);
        let rule = Self { range: fields.range, shape, thresholds: Default::default() };
        let most = rule.cells();
        if let Some(counts) = birth.iter().chain(survival).find(|counts| *counts.end() > most) {
            return Err(format!("its neighbourhood has {most} cells, so none can count {}", counts.end()).into());
        }
        let middle = u32::from(fields.counts_middle != Some(true));
        let thresholds = [(birth, 0), (survival, middle)].map(|(list, more)| {
            let ends = merged(list).into_iter().flat_map(|counts| [counts.start() + more, counts.end() + more + 1]);
            ends.filter(|&threshold| threshold <= most).collect()
        });
        let states = fields.states.unwrap_or(2);
        let letter = ['M', 'N', 'C'][shape as usize];
        let spelling = match (fields.counts_middle, &merged(birth)[..], &merged(survival)[..]) {
            (Some(middle), [birth], [survival]) => {
                let states = if states == 2 { 0 } else { states };
                let middle = u8::from(middle);
                let [birth, survival] = [birth, survival].map(|counts| format!("{}..{}", counts.start(), counts.end()));
                format!("R{},C{states},M{middle},S{survival},B{birth},N{letter}", rule.range)
            }
            (middle, birth, survival) => {
                let middle = if middle == Some(true) { "M1," } else { "" };
                let shape = if shape == Shape::Moore { String::new() } else { format!(",N{letter}") };
                format!("R{},C{states},{middle}S{},B{}{shape}", rule.range, spell_list(survival), spell_list(birth))
            }
        };
        Ok((Self { thresholds, ..rule }, states, spelling))
    }

    /// How far the neighbourhood reaches to each side, so many rows from its middle. The same holds for columns.
    pub fn half_width(&self, rows: u32) -> u32 {
        match self.shape {
            Shape::Moore => self.range,
            Shape::VonNeumann => self.range - rows,
            // The cells whose middles are nearer than the range and a half.
            Shape::Circular => (self.range * (self.range + 1) - rows * rows).isqrt(),
        }
    }

    pub fn is_square(&self) -> bool {
        self.shape == Shape::Moore
    }

    /// The cells in the neighbourhood.
    pub fn cells(&self) -> u32 {
        (0..=2 * self.range).map(|row| 2 * self.half_width(row.abs_diff(self.range)) + 1).sum()
    }

    pub fn is_live_next(&self, is_live: bool, count: u32) -> bool {
        self.thresholds[usize::from(is_live)].partition_point(|&threshold| threshold <= count) % 2 == 1
    }
}

impl Fields {
    /// `r,bmin,bmax,smin,smax`
    fn of_evans(text: &str) -> Result<Self, Refusal> {
        let numbers: Vec<&str> = text.split(',').collect();
        let [range, least_birth, most_birth, least_survival, most_survival] = numbers[..] else {
            return Err("Evans's spelling is five numbers: the range, and the limits of birth and of survival".into());
        };
        let lists = [Some(vec![span(least_birth, most_birth)?]), Some(vec![span(least_survival, most_survival)?])];
        Ok(Self { range: number(range)?, counts_middle: Some(true), lists, ..Self::default() })
    }

    /// `r2b4t4s10t19` is Evans's `2,4,4,10,19`. A `g` and the number of states may come first.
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

    /// `text` follows the R. A field without a letter goes on with the list before it.
    fn of_letters(text: &str) -> Result<Self, Refusal> {
        let mut parts = text.split(',');
        let mut fields = Self { range: number(parts.next().unwrap_or(text))?, ..Self::default() };
        let mut open_list = None;
        for part in parts.filter(|part| !part.is_empty()) {
            let value = part.get(1..).unwrap_or("");
            let (list, counts) = match (part.as_bytes()[0], open_list.take()) {
                (b'c', _) if fields.states.is_none() => {
                    fields.states = Some(if number(value)? < 2 { 2 } else { parse_states(value)? });
                    continue;
                }
                (b'm', _) if fields.counts_middle.is_none() && matches!(value, "0" | "1") => {
                    fields.counts_middle = Some(value == "1");
                    continue;
                }
                (b'n', _) if fields.shape.is_none() => {
                    fields.shape = Some(shape(value)?);
                    continue;
                }
                (b'b', _) if fields.lists[0].is_none() => (0, value),
                (b's', _) if fields.lists[1].is_none() => (1, value),
                (b'0'..=b'9', Some(list)) => (list, part),
                _ => return Err(format!("{:?} is not a field, or comes twice", part.to_uppercase()).into()),
            };
            let (least, most) = counts.split_once("..").or(counts.split_once('-')).unwrap_or((counts, counts));
            let counts = (!counts.is_empty()).then(|| span(least, most)).transpose()?;
            fields.lists[list].get_or_insert_default().extend(counts);
            open_list = Some(list);
        }
        Ok(fields)
    }
}

/// Whether the text starts like `r2b` or `g4r2b`, and has no comma.
fn is_catagolues(text: &str) -> bool {
    fn after_field(text: &str, letter: char) -> Option<&str> {
        let digits = text.strip_prefix(letter)?;
        let rest = digits.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
        (rest.len() < digits.len()).then_some(rest)
    }
    let from_range = after_field(text, 'g').unwrap_or(text);
    !text.contains(',') && after_field(from_range, 'r').is_some_and(|rest| after_field(rest, 'b').is_some())
}

fn shape(text: &str) -> Result<Shape, Refusal> {
    Err(Refusal::Unsupported(match text.as_bytes() {
        b"m" => return Ok(Shape::Moore),
        b"n" => return Ok(Shape::VonNeumann),
        b"c" => return Ok(Shape::Circular),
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
    }))
}

fn number(digits: &str) -> Result<u32, String> {
    digits.parse().map_err(|_| format!("{digits:?} stands where a number should"))
}

fn span(least: &str, most: &str) -> Result<RangeInclusive<u32>, String> {
    let counts = number(least)?..=number(most)?;
    if counts.is_empty() { Err(format!("the counts {least}..{most} run backwards")) } else { Ok(counts) }
}

/// In order, with those that touch joined.
fn merged(list: &[RangeInclusive<u32>]) -> Vec<RangeInclusive<u32>> {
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

fn spell_list(list: &[RangeInclusive<u32>]) -> String {
    let spell = |counts: &RangeInclusive<u32>| match (counts.start(), counts.end()) {
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least}-{most}"),
    };
    list.iter().map(spell).collect::<Vec<_>>().join(",")
}
