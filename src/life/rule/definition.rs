//! The `Rule` type, and the choice of a parser for its text.

use std::fmt;
use std::str::FromStr;

use super::names::{self, NAMED_RULES};
use super::table::{BlockBits, CENTRE, FULL, ParsedRule, TransitionTable};
use super::{counts, map};

/// A rule that ashfield can run.
#[derive(Clone, PartialEq, Eq)]
pub struct Rule {
    table: Box<TransitionTable>,
    states: u16,
    /// As Golly writes it.
    spelling: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    #[error("{rule:?} is not a valid rule: {cause}")]
    Invalid { rule: String, cause: String },
    #[error("the rule {rule:?} is not supported: {kind}; Golly runs it")]
    Unsupported { rule: String, kind: &'static str },
    #[error(
        "the rule {0:?} is not a name that ashfield knows, and rule tables (.rule files) are not \
         supported; spell it like B3/S23"
    )]
    Unknown(String),
}

impl Rule {
    /// Conway's B3/S23.
    pub fn life() -> Self {
        "B3/S23".parse().expect("Life is a valid rule")
    }

    fn new(ParsedRule { table, states, spelling }: ParsedRule) -> Result<Self, String> {
        if table[0] && states > 2 {
            return Err("a Generations rule cannot have B0".into());
        }
        Ok(Self { table: Box::new(table), states, spelling })
    }

    /// 2, or up to 256 for a Generations rule. State 1 is live, and higher states are dying.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// The bits in a cell's state.
    pub fn planes(&self) -> u32 {
        (self.states - 1).ilog2() + 1
    }

    /// How far away a cell's farthest neighbour is. No change spreads faster, in cells a generation.
    pub fn reach(&self) -> u32 {
        1
    }

    /// How far a change can spread in so many generations.
    pub fn spread(&self, generations: u64) -> u64 {
        generations.saturating_mul(self.reach().into())
    }

    /// Whether it acts as B3/S23, however it is spelled.
    pub fn is_life(&self) -> bool {
        let conway = |block: BlockBits| block.count_ones() == 3 || block.count_ones() == 4 && block & CENTRE != 0;
        self.states == 2 && (0..=FULL).all(|block| self.table[block] == conway(block))
    }

    /// Whether cells are born in empty space.
    pub fn has_b0(&self) -> bool {
        self.table[0]
    }

    /// Whether even and odd generations are stepped differently.
    pub fn alternates(&self) -> bool {
        self.has_b0() && !self.table[FULL]
    }

    /// Whether the middle cell of `block` is stored as live after the step from `generation`.
    ///
    /// As in Golly, a live background is never stored. A B0 rule whose background stays alive is
    /// stored inverted, and one whose background blinks is stored inverted on odd generations.
    pub fn is_live_next(&self, block: usize, generation: u64) -> bool {
        match (self.has_b0(), self.alternates(), generation.is_multiple_of(2)) {
            (false, _, _) => self.table[block],
            (true, false, _) => !self.table[FULL - block],
            (true, true, true) => !self.table[block],
            (true, true, false) => self.table[FULL - block],
        }
    }

    /// Its common name, if it has one.
    pub fn name(&self) -> Option<&'static str> {
        NAMED_RULES.iter().find(|named| named.spelling == self.spelling).map(|named| named.name)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.spelling)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Rule({self})")
    }
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let text = text.trim();
        let spelling: String = names::spelling_of(text).unwrap_or(text).split_whitespace().collect();
        let lower = spelling.to_ascii_lowercase();
        let unsupported = |kind| Err(RuleError::Unsupported { rule: text.into(), kind });
        let starts_with_digit = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        let parsed = if lower.is_empty() {
            Err("it is empty; Conway's Life is B3/S23".into())
        } else if map::is_map(&spelling) {
            map::parse(&spelling[3..])
        } else if let Some(number) = lower.strip_prefix('w').filter(|rest| rest.bytes().all(|c| c.is_ascii_digit())) {
            wolfram(number)
        } else if lower.matches(',').count() >= 2 && starts_with_digit(lower.trim_start_matches('r')) {
            return unsupported("it is a Larger than Life rule");
        } else if !counts::looks_like(&lower) {
            return Err(RuleError::Unknown(text.into()));
        } else if lower.trim_end_matches(['e', 'v', 'i', 'o']).ends_with('l') {
            return unsupported("it has a triangular neighbourhood");
        } else if lower.ends_with('h') && lower.contains(['o', 'm', 'p']) {
            return Err(RuleError::Invalid {
                rule: text.into(),
                cause: "non-totalistic hexagonal rules are supported only in their MAP spelling".into(),
            });
        } else {
            counts::parse(&lower)
        };
        parsed.and_then(Self::new).map_err(|cause| RuleError::Invalid { rule: text.into(), cause })
    }
}

/// An elementary (one-dimensional) rule, as a 2D rule that adds each generation's row below the last.
fn wolfram(number: &str) -> Result<ParsedRule, String> {
    let number: u8 = number.parse().map_err(|_| "Wolfram's rules are numbered W0 to W254")?;
    if !number.is_multiple_of(2) {
        return Err("an odd Wolfram rule would fill the endless row at once; use an even one".into());
    }
    let table = std::array::from_fn(|block| block & CENTRE != 0 || number >> (block >> 6) & 1 != 0);
    Ok(ParsedRule { table, states: 2, spelling: format!("W{number}") })
}
