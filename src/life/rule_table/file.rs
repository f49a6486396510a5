//! `RuleTable`, the parsed contents of a `.rule` file.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::appearance::{StateColours, state_names};
use super::sections::{self, TableError};
use super::tree::RuleTree;
use super::{table_section, tree_section};

/// The name and the text of each table that is compiled into the program.
const BUILT_IN: [(&str, &str); 2] =
    [("WireWorld", include_str!("WireWorld.rule")), ("Langtons-Ant", include_str!("Langtons-Ant.rule"))];

pub struct RuleTable {
    /// The name by which patterns refer to the rule. It has only characters that a pattern file's header can hold.
    pub name: String,
    /// The name on the `@RULE` line. It differs from `name` if the file has been renamed.
    pub declared_name: Option<String>,
    pub tree: Arc<RuleTree>,
    /// See `RuleTree::by_count`.
    pub by_count: Option<Vec<[u8; 9]>>,
    #[cfg_attr(not(feature = "render"), expect(dead_code, reason = "Only pictures use it."))]
    pub colours: Arc<StateColours>,
    /// The name of each state, where `@NAMES` gives one.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub state_names: Vec<Option<String>>,
    /// The whole text of the file, which snapshots store.
    pub text: String,
    /// The `.rule` file that the table was read from, if there is one.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "Only the window and the commands use it."))]
    pub path: Option<PathBuf>,
    /// Whether the table was embedded in a pattern file. If so, a saved RLE file embeds it too, since it may exist
    /// nowhere else.
    pub is_embedded: bool,
}

impl PartialEq for RuleTable {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.text == other.text
    }
}

impl Eq for RuleTable {}

impl RuleTable {
    /// Parses the text of a `.rule` file. The table is called `name`, unless that has characters which a pattern could
    /// not use to refer to it. In that case it takes the name on its `@RULE` line.
    pub fn parse(name: &str, text: &str) -> Result<Self, TableError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let sections = sections::split(&text);
        let find = |name: &str| sections.iter().find(|section| section.is(name));
        let tree = match sections.iter().find(|section| section.is("@TABLE") || section.is("@TREE")) {
            Some(section) if section.is("@TABLE") => table_section::read(section)?,
            Some(section) => tree_section::read(section)?,
            None => return Err(TableError::NoRule),
        };
        let declared_name = find("@RULE").and_then(|section| section.heading.text.split_whitespace().nth(1));
        let name = if is_valid_name(name) {
            name
        } else if let Some(declared) = declared_name
            && is_valid_name(declared)
        {
            declared
        } else {
            return Err(TableError::Whole(
                "a rule's name starts with a letter or a digit, and has only those and - _ + .; rename the file".into(),
            ));
        };
        Ok(Self {
            name: name.into(),
            declared_name: declared_name.map(Into::into),
            colours: Arc::new(StateColours::read(find("@COLORS"), tree.states)),
            state_names: state_names(find("@NAMES"), tree.states),
            by_count: tree.by_count(),
            tree: Arc::new(tree),
            text: text.clone(),
            path: None,
            is_embedded: false,
        })
    }

    /// Returns whether a pattern that gives `name` as its rule means this table.
    pub fn has_name(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
            || self.declared_name.as_ref().is_some_and(|declared| declared.eq_ignore_ascii_case(name))
    }

    /// Returns the built-in table with exactly this name, if there is one. Each is parsed when it is first needed.
    pub fn built_in(name: &str) -> Option<Arc<Self>> {
        static TABLES: [OnceLock<Arc<RuleTable>>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
        let index = BUILT_IN.iter().position(|&(known, _)| known == name)?;
        let (_, text) = BUILT_IN[index];
        let parse = || Arc::new(Self::parse(name, text).expect("a built-in table is valid"));
        Some(TABLES[index].get_or_init(parse).clone())
    }
}

/// Returns whether a pattern file's header could use `name` to refer to a table.
fn is_valid_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_+.".contains(c))
}
