//! The `Rule` type, and the choice of a parser for its text.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::larger::{LargerThanLife, Refusal};
use super::names::{self, NAMED_RULES};
use super::table::{BlockBits, CENTRE, FULL, ParsedRule, TransitionTable};
use super::{counts, map};
use crate::life::rule_table::{RuleTable, TableError};

/// A rule that ashfield can run.
#[derive(Clone, PartialEq, Eq)]
pub struct Rule {
    family: Family,
    states: u16,
    /// As Golly writes it.
    spelling: String,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Family {
    /// It goes by which cells of the 3x3 block are live. States above 1 are dying.
    Block(Box<TransitionTable>),
    /// It goes by how many cells within its range are live. States above 1 are dying.
    Larger(Arc<LargerThanLife>),
    /// It goes by the states of the 3x3 block.
    Table(Arc<RuleTable>),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    #[error("{rule:?} is not a valid rule: {cause}")]
    Invalid { rule: String, cause: String },
    #[error("the rule {rule:?} is not supported: {kind}; Golly runs it")]
    Unsupported { rule: String, kind: &'static str },
    #[error("the rule {rule:?} is not a name that ashfield knows{}", searched(rule, folders))]
    Unknown { rule: String, folders: Vec<PathBuf> },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: TableError },
}

fn searched(rule: &str, folders: &[PathBuf]) -> String {
    let folders: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
    if folders.is_empty() {
        String::new()
    } else {
        format!(", and there is no {:?} in {}", format!("{rule}.rule"), folders.join(", "))
    }
}

impl From<Arc<RuleTable>> for Rule {
    fn from(table: Arc<RuleTable>) -> Self {
        Self { states: table.tree.states as u16, spelling: table.name.clone(), family: Family::Table(table) }
    }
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
        Ok(Self { family: Family::Block(Box::new(table)), states, spelling })
    }

    pub fn family(&self) -> &Family {
        &self.family
    }

    pub fn table(&self) -> Option<&Arc<RuleTable>> {
        if let Family::Table(table) = &self.family { Some(table) } else { None }
    }

    fn block_table(&self) -> Option<&TransitionTable> {
        if let Family::Block(table) = &self.family { Some(table) } else { None }
    }

    /// From 2 to 256.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// The bits in a cell's state.
    pub fn planes(&self) -> u32 {
        (self.states - 1).ilog2() + 1
    }

    /// How far away a cell's farthest neighbour is. No change spreads faster, in cells a generation.
    pub fn reach(&self) -> u32 {
        if let Family::Larger(larger) = &self.family { larger.range } else { 1 }
    }

    /// How far a change can spread in so many generations.
    pub fn spread(&self, generations: u64) -> u64 {
        generations.saturating_mul(self.reach().into())
    }

    /// Whether it acts as B3/S23, however it is spelled.
    pub fn is_life(&self) -> bool {
        let conway = |block: BlockBits| block.count_ones() == 3 || block.count_ones() == 4 && block & CENTRE != 0;
        self.states == 2
            && self.block_table().is_some_and(|table| (0..=FULL).all(|block| table[block] == conway(block)))
    }

    /// Whether it is of the `Block` family, and cells are born in empty space.
    pub fn has_b0(&self) -> bool {
        self.block_table().is_some_and(|table| table[0])
    }

    /// Whether stored cells appear in empty space, so that it needs a bounded grid.
    pub fn fills_empty_space(&self) -> bool {
        match &self.family {
            Family::Block(_) => false,
            Family::Larger(larger) => larger.is_live_next(false, 0),
            Family::Table(table) => table.tree.next_state(&[0; 9]) != 0,
        }
    }

    /// Whether `Circuit` can describe it, so that the fast kernels can step it.
    pub fn has_circuit(&self) -> bool {
        self.block_table().is_some() || self.table().is_some_and(|table| table.by_count.is_some())
    }

    pub fn suits_hashlife(&self) -> bool {
        !matches!(self.family, Family::Larger(_)) && !self.fills_empty_space()
    }

    /// Whether even and odd generations are stepped differently.
    pub fn alternates(&self) -> bool {
        self.block_table().is_some_and(|table| table[0] && !table[FULL])
    }

    /// Whether the middle cell of `block` is stored as live after the step from `generation`. The rule must be of
    /// the `Block` family.
    ///
    /// As in Golly, a live background is never stored. A B0 rule whose background stays alive is
    /// stored inverted, and one whose background blinks is stored inverted on odd generations.
    pub fn is_live_next(&self, block: usize, generation: u64) -> bool {
        let table = self.block_table().expect("the other families are stepped in their own ways");
        match (self.has_b0(), self.alternates(), generation.is_multiple_of(2)) {
            (false, _, _) => table[block],
            (true, false, _) => !table[FULL - block],
            (true, true, true) => !table[block],
            (true, true, false) => table[FULL - block],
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
        let parsed = if lower.is_empty() {
            Err("it is empty; Conway's Life is B3/S23".into())
        } else if map::is_map(&spelling) {
            map::parse(&spelling[3..])
        } else if let Some(number) = lower.strip_prefix('w').filter(|rest| rest.bytes().all(|c| c.is_ascii_digit())) {
            wolfram(number)
        } else if let Some(table) = RuleTable::built_in(&spelling) {
            return Ok(table.into());
        } else if LargerThanLife::looks_like(&lower) {
            match LargerThanLife::parse(&lower) {
                Ok((larger, states, spelling)) => {
                    return Ok(Self { family: Family::Larger(Arc::new(larger)), states, spelling });
                }
                Err(Refusal::Unsupported(kind)) => return unsupported(kind),
                Err(Refusal::Invalid(cause)) => Err(cause),
            }
        } else if matches!(&lower[..], "jvn29" | "nobili32" | "hutton32" | "jvn-29" | "jvn-32" | "modjvn-32") {
            return unsupported("it is one of von Neumann's rules, which Golly has built in, and not as tables");
        } else if lower.ends_with("investigator") {
            return unsupported("Investigator rules have special states");
        } else if !counts::looks_like(&lower) {
            return Err(RuleError::Unknown { rule: text.into(), folders: Vec::new() });
        } else if lower.trim_end_matches(['e', 'v', 'i', 'o']).ends_with('l') {
            return unsupported("it has a triangular neighbourhood");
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
