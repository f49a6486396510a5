//! A rule as a file's header holds it, with the grid's suffix: `B3/S23:T100,80`.

use std::fmt;
use std::str::FromStr;

use super::{Family, Rule, RuleError, suffix};
use crate::life::Topology;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleLine {
    pub rule: Rule,
    /// The surface that the suffix describes, or the plane if there is no suffix.
    pub topology: Topology,
    /// Whether the text named a History or a Super rule, such as LifeHistory or LifeSuper. In those, the odd states are
    /// live and the even ones are dead, and `rule` is the underlying rule of two states.
    pub has_history: bool,
}

impl From<Rule> for RuleLine {
    fn from(rule: Rule) -> Self {
        Self { rule, topology: Topology::Plane, has_history: false }
    }
}

impl fmt::Display for RuleLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.rule, suffix::spell(self.topology))
    }
}

impl RuleLine {
    /// Parses a rule and its suffix. `find_rule` turns the text before the suffix into a rule, but is not called for a
    /// History or a Super rule.
    pub fn parse_with(text: &str, find_rule: impl FnOnce(&str) -> Result<Rule, RuleError>) -> Result<Self, RuleError> {
        match Self::flattened(text) {
            Some(rule) => Ok(Self { has_history: true, ..Self::with_suffix_of(text, rule)? }),
            None => Self::with_suffix_of(text, find_rule(Self::name_in(text))?),
        }
    }

    /// Returns the text before the suffix.
    pub fn name_in(text: &str) -> &str {
        text.split(':').next().unwrap_or(text).trim()
    }

    /// Parses only the suffix of `text`, for a caller that already has the rule which `text` names.
    pub fn with_suffix_of(text: &str, rule: Rule) -> Result<Self, RuleError> {
        let text = text.trim();
        let suffix = text.split_once(':').map_or("", |(_, suffix)| suffix);
        let topology = suffix::parse(suffix).map_err(|cause| RuleError::Invalid { rule: text.into(), cause })?;
        Ok(Self { rule, topology, has_history: false })
    }

    /// Returns the rule of two states that a History or a Super rule is read as, or `None` if `text` names no such
    /// rule.
    pub fn flattened(text: &str) -> Option<Rule> {
        let name = Self::name_in(text);
        ["History", "Super"].into_iter().find_map(|ending| {
            let (base, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
            if !end.eq_ignore_ascii_case(ending) {
                return None;
            }
            let rule: Rule = base.parse().ok()?;
            (rule.states() == 2 && matches!(rule.family(), Family::Block(_))).then_some(rule)
        })
    }
}

impl FromStr for RuleLine {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        Self::parse_with(text, str::parse)
    }
}
