//! A pattern file's metadata.

use super::Notes;
use crate::life::rule_table::RuleTable;
use crate::life::{RuleLine, Soup};

/// Everything that a pattern file states apart from its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// The rule and the grid, or `None` if the file names no rule. A History or Super rule has already been replaced by
    /// its two-state rule, unless the pattern has walls.
    pub rule: Option<RuleLine>,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The name, author and comments.
    pub notes: Notes,
    /// The soup that the cells grew from. Only a snapshot can store it.
    pub soup: Option<Soup>,
}

impl Header {
    /// Returns the rule's table if it was embedded in a pattern file. Such a table must also be written into any file
    /// that the pattern is saved to.
    pub fn embedded_table(&self) -> Option<&RuleTable> {
        let table = self.rule.as_ref()?.rule.table()?;
        table.is_embedded.then_some(table)
    }

    /// Returns the number of bit planes that a state needs. Without a rule there are two states, and so one plane.
    pub fn planes(&self) -> u32 {
        self.rule.as_ref().map_or(1, |line| line.rule.planes())
    }
}
