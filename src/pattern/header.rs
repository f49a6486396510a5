//! What a pattern file says besides its cells.

use super::Notes;
use crate::life::rule_table::RuleTable;
use crate::life::{RuleLine, Soup};

/// What a file says besides its cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    /// `None` if the file names no rule. History and Super rules are already flattened, unless there are walls.
    pub rule: Option<RuleLine>,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The name, author and comments.
    pub notes: Notes,
    /// The soup that the cells grew from. Only a snapshot has room for it.
    pub soup: Option<Soup>,
}

impl Header {
    /// The rule's table, if that came out of a pattern file and so must go into the next one.
    pub fn embedded_table(&self) -> Option<&RuleTable> {
        let table = self.rule.as_ref()?.rule.table()?;
        table.is_embedded.then_some(table)
    }

    /// The bits of a state. Without a rule, there are two states.
    pub fn planes(&self) -> u32 {
        self.rule.as_ref().map_or(1, |line| line.rule.planes())
    }
}
