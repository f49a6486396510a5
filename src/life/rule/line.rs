//! A rule as a file's header holds it, with the grid's suffix: `B3/S23:T100,80`.

use std::fmt;
use std::str::FromStr;

use super::{Rule, RuleError};
use crate::life::{Edges, Size, SizeError, Topology};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleLine {
    pub rule: Rule,
    /// It is the plane if there is no suffix.
    pub topology: Topology,
    /// It was named like LifeHistory or LifeSuper, whose odd states are live and even ones dead.
    pub has_history: bool,
}

impl From<Rule> for RuleLine {
    fn from(rule: Rule) -> Self {
        Self { rule, topology: Topology::Plane, has_history: false }
    }
}

impl fmt::Display for RuleLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.rule)?;
        let Some(size) = self.topology.size() else { return Ok(()) };
        write!(out, ":{}{},{}", if self.topology.wraps() { 'T' } else { 'P' }, size.width(), size.height())
    }
}

impl FromStr for RuleLine {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let text = text.trim();
        let (name, suffix) = text.split_once(':').unwrap_or((text, ""));
        let without = |ending: &str| {
            let (base, end) = name.split_at_checked(name.trim_end().len().checked_sub(ending.len())?)?;
            let rule: Rule = end.trim_end().eq_ignore_ascii_case(ending).then(|| base.parse().ok())??;
            (rule.states() == 2).then_some(rule)
        };
        if without("Investigator").is_some() {
            return Err(RuleError::Unsupported { rule: text.into(), kind: "Investigator rules have special states" });
        }
        let flattened = without("History").or_else(|| without("Super"));
        let has_history = flattened.is_some();
        let rule = flattened.map_or_else(|| name.parse(), Ok)?;
        Ok(Self { rule, topology: parse_suffix(suffix, text)?, has_history })
    }
}

fn parse_suffix(suffix: &str, line: &str) -> Result<Topology, RuleError> {
    let unsupported = |kind| Err(RuleError::Unsupported { rule: line.into(), kind });
    let invalid = |cause: String| RuleError::Invalid { rule: line.into(), cause };
    let misspelled = || invalid("after the colon comes Tw,h for a torus or Pw,h for a dead border".into());
    let suffix: String = suffix.split_whitespace().collect();
    let edges = match suffix.chars().next().map(|letter| letter.to_ascii_uppercase()) {
        None => return Ok(Topology::Plane),
        Some('T') => Edges::Wrap,
        Some('P') => Edges::Dead,
        Some('K') => return unsupported("its grid is a Klein bottle"),
        Some('C') => return unsupported("its grid is a cross-surface"),
        Some('S') => return unsupported("its grid is a sphere"),
        Some(_) => return Err(misspelled()),
    };
    let sides = &suffix[1..];
    if edges == Edges::Wrap && sides.contains(['+', '-']) && !sides.starts_with(['+', '-']) {
        return unsupported("its grid is a shifted torus");
    }
    let side = |digits: &str| match digits {
        "" => Ok(0),
        _ if digits.bytes().all(|c| c.is_ascii_digit()) => Ok(digits.parse().unwrap_or(u64::MAX)),
        _ => Err(misspelled()),
    };
    let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
    let (width, height) = (side(width)?, side(height)?);
    match Size::new(width, height) {
        Ok(size) => Ok(Topology::centred(edges, size)),
        Err(SizeError::Zero) if width == height => Ok(Topology::Plane),
        Err(SizeError::Zero) => unsupported("its grid is an infinite tube or strip"),
        Err(error) => Err(invalid(error.to_string())),
    }
}
