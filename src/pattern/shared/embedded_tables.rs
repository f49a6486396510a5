//! Reads the rule tables that are embedded in a pattern file. Each starts at a line `@RULE name`.

use std::sync::Arc;

use super::fences::is_closing_fence;
use super::text::{Text, after, is_blank, trimmed};
use crate::life::Rule;
use crate::life::rule_table::{RuleTable, TableError};
use crate::pattern::ReadError;

/// The unparsed text of a table. It is parsed only if the pattern uses it.
pub struct EmbeddedTable {
    pub name: String,
    pub first_line: u64,
    pub text: String,
}

/// Returns the name in a line `@RULE name`, or `None` for any other line.
pub fn table_name(line: &str) -> Option<&str> {
    after(line, "@RULE").filter(|rest| rest.starts_with(is_blank))?.split_whitespace().next()
}

impl EmbeddedTable {
    /// Reads from the `@RULE` line up to the next table, a closing code fence, or a line for which `is_header` holds.
    pub fn read(text: &mut Text, name: String, is_header: fn(&str) -> bool) -> Result<Self, ReadError> {
        let mut table = Self { name, first_line: text.position().line, text: String::new() };
        // The description above the transitions may show a pattern, which is part of the table.
        let mut has_transitions = false;
        while let Some(line) = text.peek_line()? {
            let content = trimmed(&line);
            let starts_other_table = !table.text.is_empty() && table_name(content).is_some();
            if starts_other_table || has_transitions && (is_header(content) || is_closing_fence(content)) {
                break;
            }
            has_transitions |= after(content, "@TABLE").or(after(content, "@TREE")).is_some();
            // The line needs no limit of its own, because `MAX_BYTES_WITHOUT_CELLS` bounds the whole table.
            table.text += &text.read_line(usize::MAX)?;
            table.text.push('\n');
        }
        Ok(table)
    }

    /// Parses the table. Returns `None` if it has only colours or icons, and so defines no rule.
    pub fn parse(&self) -> Result<Option<Rule>, ReadError> {
        let (line, cause) = match RuleTable::parse(&self.name, &self.text) {
            Ok(table) => return Ok(Some(Arc::new(RuleTable { is_embedded: true, ..table }).into())),
            Err(TableError::NoRule) => return Ok(None),
            Err(TableError::Line { line, cause }) => (self.first_line + line as u64 - 1, cause),
            Err(TableError::Whole(cause)) => (self.first_line, cause),
        };
        Err(ReadError::Syntax { line, column: 1, cause })
    }
}
