//! The `Rule` type, and the choice of a parser for its text.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use super::larger::LargerThanLife;
use super::larger_notation::{self, ParsedLarger, Refusal};
#[cfg(feature = "app")]
use super::names::NAMED_RULES;
use super::names::{self};
use super::table::{BlockBits, CENTRE, FULL, Neighbourhood, ParsedRule, TransitionTable};
use super::{counts, hensel, map};
use crate::life::rule_table::{RuleTable, TableError};

/// A rule that ashfield can run.
#[derive(Clone, PartialEq, Eq)]
pub struct Rule {
    family: Family,
    states: u16,
    /// The rule's canonical text, as Golly writes it.
    spelling: String,
}

/// The kinds of rule, which differ in what a cell's next state depends on.
#[derive(Clone, PartialEq, Eq)]
pub enum Family {
    /// The next state depends on which cells of the 3x3 block are live. States above 1 are dying.
    Block(Box<TransitionTable>),
    /// The next state depends on how many cells within the rule's range are live. States above 1 are dying.
    Larger(Arc<LargerThanLife>),
    /// The next state depends on the states of all the cells of the 3x3 block.
    Table(Arc<RuleTable>),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    #[error("{rule:?} is not a valid rule: {cause}")]
    Invalid { rule: String, cause: String },
    #[error("the rule {rule:?} is not supported: {kind}; Golly runs it")]
    Unsupported { rule: String, kind: &'static str },
    #[error("the rule {rule:?} is not a name that ashfield knows{}", searched_folders(rule, folders))]
    Unknown { rule: String, folders: Vec<PathBuf> },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: TableError },
}

/// Returns the end of the message for an unknown rule, which lists the folders that were searched, if any were.
fn searched_folders(rule: &str, folders: &[PathBuf]) -> String {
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
    /// Returns Conway's Life, B3/S23.
    pub fn life() -> Self {
        "B3/S23".parse().expect("Life is a valid rule")
    }

    /// Returns the isotropic rule of two states under which a cell lives next only if its 3x3 block is one of these, in
    /// any orientation.
    pub fn isotropic_with(blocks: impl Iterator<Item = usize>) -> Self {
        Self::isotropic(blocks, true)
    }

    /// Returns the isotropic rule of two states under which a cell lives next unless its 3x3 block is one of these, in
    /// any orientation.
    pub fn isotropic_without(blocks: impl Iterator<Item = usize>) -> Self {
        Self::isotropic(blocks, false)
    }

    fn isotropic(blocks: impl Iterator<Item = BlockBits>, outcome_of_blocks: bool) -> Self {
        let mut birth = [!outcome_of_blocks; 512];
        let mut survival = birth;
        for block in blocks {
            let part = if block & CENTRE == 0 { &mut birth } else { &mut survival };
            for image in hensel::images(block) {
                part[image] = outcome_of_blocks;
            }
        }
        Self::new(counts::of_parts(&birth, &survival, 2, Neighbourhood::Moore)).expect("a rule of two states is valid")
    }

    pub(super) fn new(ParsedRule { table, states, spelling }: ParsedRule) -> Result<Self, String> {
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

    pub fn block_table(&self) -> Option<&TransitionTable> {
        if let Family::Block(table) = &self.family { Some(table) } else { None }
    }

    /// Returns the number of states, which is from 2 to 256.
    pub fn states(&self) -> u16 {
        self.states
    }

    /// Returns the number of bits in a cell's state.
    pub fn planes(&self) -> u32 {
        (self.states - 1).ilog2() + 1
    }

    /// Returns the rule's range: the distance to a cell's farthest neighbour. No change spreads by more cells than this
    /// in a generation.
    pub fn range(&self) -> u32 {
        if let Family::Larger(larger) = &self.family { larger.range } else { 1 }
    }

    /// Returns the maximum distance, in cells, that a change can spread in this number of generations.
    pub fn spread(&self, generations: u64) -> u64 {
        generations.saturating_mul(self.range().into())
    }

    /// Returns whether the rule behaves as B3/S23, however it is spelled.
    pub fn is_life(&self) -> bool {
        let conway = |block: BlockBits| block.count_ones() == 3 || block.count_ones() == 4 && block & CENTRE != 0;
        self.states == 2
            && self.block_table().is_some_and(|table| (0..=FULL).all(|block| table[block] == conway(block)))
    }

    /// Returns whether the rule is of the `Block` family and has cells born in empty space.
    pub fn has_b0(&self) -> bool {
        self.block_table().is_some_and(|table| table[0])
    }

    /// Returns whether stored cells appear in empty space, so that the rule needs a bounded grid. That is not so for a
    /// B0 rule of the `Block` family, whose live background is never stored.
    pub fn fills_empty_space(&self) -> bool {
        match &self.family {
            Family::Block(_) => false,
            Family::Larger(larger) => larger.is_live_next(false, 0),
            Family::Table(table) => table.tree.next_state(&[0; 9]) != 0,
        }
    }

    /// Returns whether a `Circuit` can describe the rule, so that the fast kernels can step it.
    pub fn has_circuit(&self) -> bool {
        self.block_table().is_some() || self.table().is_some_and(|table| table.by_count.is_some())
    }

    pub fn suits_hashlife(&self) -> bool {
        !matches!(self.family, Family::Larger(_)) && !self.fills_empty_space()
    }

    /// Returns whether even and odd generations are stepped differently, as they are for a B0 rule whose background
    /// blinks.
    pub fn alternates(&self) -> bool {
        self.block_table().is_some_and(|table| table[0] && !table[FULL])
    }

    /// Returns whether the middle cell of `block` is stored as live after the step from `generation`. The rule must be
    /// of the `Block` family.
    ///
    /// As in Golly, a live background is never stored. A B0 rule whose background stays alive is
    /// stored inverted, and one whose background blinks is stored inverted on odd generations.
    pub fn is_live_next(&self, block: usize, generation: u64) -> bool {
        let table = self.block_table().expect("the other families are stepped in their own ways");
        if !self.has_b0() {
            table[block]
        } else if !self.alternates() {
            // Both this generation and the next are stored inverted.
            !table[FULL - block]
        } else if generation.is_multiple_of(2) {
            // Only the next generation is stored inverted.
            !table[block]
        } else {
            // Only this generation is stored inverted.
            table[FULL - block]
        }
    }

    /// Returns the rule's common name, if it has one.
    #[cfg(feature = "app")]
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
        let invalid = |cause: String| RuleError::Invalid { rule: text.into(), cause };
        let unsupported = |kind| RuleError::Unsupported { rule: text.into(), kind };

        if lower.is_empty() {
            return Err(invalid("it is empty; Conway's Life is B3/S23".into()));
        }
        if map::is_map(&spelling) {
            return map::parse(&spelling["MAP".len()..]).and_then(Self::new).map_err(invalid);
        }
        if let Some(number) = lower.strip_prefix('w')
            && number.bytes().all(|symbol| symbol.is_ascii_digit())
        {
            return parse_wolfram(number).and_then(Self::new).map_err(invalid);
        }
        if let Some(table) = RuleTable::built_in(&spelling) {
            return Ok(table.into());
        }
        if larger_notation::looks_like(&lower) {
            return match larger_notation::parse(&lower) {
                Ok(ParsedLarger { rule, states, spelling }) => {
                    Ok(Self { family: Family::Larger(Arc::new(rule)), states, spelling })
                }
                Err(Refusal::Unsupported(kind)) => Err(unsupported(kind)),
                Err(Refusal::Invalid(cause)) => Err(invalid(cause)),
            };
        }
        if matches!(&lower[..], "jvn29" | "nobili32" | "hutton32" | "jvn-29" | "jvn-32" | "modjvn-32") {
            return Err(unsupported("it is one of von Neumann's rules, which Golly has built in, and not as tables"));
        }
        if lower.ends_with("investigator") {
            return Err(unsupported("Investigator rules have special states"));
        }
        if !counts::looks_like(&lower) {
            return Err(RuleError::Unknown { rule: text.into(), folders: Vec::new() });
        }
        if lower.trim_end_matches(['e', 'v', 'i', 'o']).ends_with('l') {
            return Err(unsupported("it has a triangular neighbourhood"));
        }
        counts::parse(&lower).and_then(Self::new).map_err(invalid)
    }
}

/// Parses the number of an elementary (one-dimensional) rule. The result is a 2D rule that adds each generation's row
/// below the last.
fn parse_wolfram(number: &str) -> Result<ParsedRule, String> {
    let number: u8 = number.parse().map_err(|_| "Wolfram's rules are numbered W0 to W254")?;
    if !number.is_multiple_of(2) {
        return Err("an odd Wolfram rule would fill the endless row at once; use an even one".into());
    }
    // A live cell stays live. For a dead one, the three cells above it choose a bit of the rule's number.
    let table = std::array::from_fn(|block| block & CENTRE != 0 || number >> (block >> 6) & 1 != 0);
    Ok(ParsedRule { table, states: 2, spelling: format!("W{number}") })
}
