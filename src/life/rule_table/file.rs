//! `RuleTable`: all that a `.rule` file says.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::appearance::{StateColours, state_names};
use super::sections::{self, TableError};
use super::tree::RuleTree;
use super::{table_section, tree_section};

const BUILT_IN: [(&str, &str); 2] =
    [("WireWorld", include_str!("WireWorld.rule")), ("Langtons-Ant", include_str!("Langtons-Ant.rule"))];

pub struct RuleTable {
    /// It is fit for a pattern file's header.
    pub name: String,
    /// What its `@RULE` line calls it, which differs if the file has been renamed.
    pub declared_name: Option<String>,
    pub tree: Arc<RuleTree>,
    /// See `RuleTree::by_count`.
    pub by_count: Option<Vec<[u8; 9]>>,
    pub colours: Arc<StateColours>,
    /// For each state.
    pub state_names: Vec<Option<String>>,
    /// The file itself, for snapshots to carry.
    pub text: String,
    /// Where it was read from.
    pub path: Option<PathBuf>,
    /// Whether it stood in a pattern file. RLE then carries it on, since it may be nowhere else.
    pub is_embedded: bool,
}

impl PartialEq for RuleTable {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.text == other.text
    }
}

impl Eq for RuleTable {}

impl RuleTable {
    /// It is called `name`, unless no pattern could refer to that: then its `@RULE` line names it.
    pub fn parse(name: &str, text: &str) -> Result<Self, TableError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let sections = sections::split(&text);
        let find = |name: &str| sections.iter().find(|section| section.is(name));
        let tree = match sections.iter().find(|section| section.is("@TABLE") || section.is("@TREE")) {
            Some(section) if section.is("@TABLE") => table_section::read(section)?,
            Some(section) => tree_section::read(section)?,
            None => return Err(TableError::NoRule),
        };
        let own_name = find("@RULE").and_then(|section| section.heading.text.split_whitespace().nth(1));
        let is_plain = |name: &&str| {
            name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_+.".contains(c))
        };
        let name = [name].into_iter().chain(own_name).find(is_plain).ok_or_else(|| {
            TableError::Whole("a rule's name has only letters, digits, - and _; rename the file".into())
        })?;
        Ok(Self {
            name: name.into(),
            declared_name: own_name.map(Into::into),
            colours: Arc::new(StateColours::read(find("@COLORS"), tree.states)),
            state_names: state_names(find("@NAMES"), tree.states),
            by_count: tree.by_count(),
            tree: Arc::new(tree),
            text: text.clone(),
            path: None,
            is_embedded: false,
        })
    }

    /// Whether a pattern that names its rule so means this table.
    pub fn has_name(&self, name: &str) -> bool {
        self.declared_name.iter().chain([&self.name]).any(|own| own.eq_ignore_ascii_case(name))
    }

    pub fn built_in(name: &str) -> Option<Arc<Self>> {
        static TABLES: [OnceLock<Arc<RuleTable>>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
        let ((name, text), table) = BUILT_IN.iter().zip(&TABLES).find(|((known, _), _)| *known == name)?;
        Some(table.get_or_init(|| Arc::new(Self::parse(name, text).expect("a built-in table is valid"))).clone())
    }
}
