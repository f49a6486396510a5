//! The result of identifying a pattern.

use std::collections::BTreeMap;

use super::{Census, PatternKind};
use crate::census::names;
use crate::world::identify;

/// What a pattern is. A field that does not apply is `None`.
///
/// Still lifes, oscillators and spaceships are told under every rule. Guns, puffers, codes, objects and the range of
/// rules need a Life-like or isotropic rule without B0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Identity {
    /// What the pattern does in the long run.
    pub kind: PatternKind,
    /// The smallest period, which is 1 for a still life. For a gun or a puffer, it is that of the part that repeats.
    pub period: Option<u64>,
    /// The cells moved to the right in one period.
    pub dx: Option<i64>,
    /// The cells moved downwards in one period.
    pub dy: Option<i64>,
    /// The speed of a spaceship or a puffer in lowest terms, such as `c/12` or `(2,1)c/6`.
    pub speed: Option<String>,
    /// `orthogonal`, `diagonal` or `oblique`.
    pub direction: Option<&'static str>,
    /// The code of a still life, an oscillator or a spaceship as a whole. It starts with `ov_` if that is too large.
    pub apgcode: Option<String>,
    /// The common name that goes with the code.
    pub name: Option<&'static str>,
    /// The mean number of cells that change in a generation of a still life, an oscillator or a spaceship.
    pub heat: Option<f64>,
    /// Of the cells of a still life or an oscillator that are ever live, the fraction that is not always live.
    pub volatility: Option<f64>,
    /// The smallest isotropic rule in which the pattern behaves the same. For a gun or a puffer, it covers one period
    /// of the whole pattern once that runs steadily.
    pub min_rule: Option<String>,
    /// The largest such rule.
    pub max_rule: Option<String>,
    /// The objects that a gun or a puffer gives off in one period, by their apgcodes. It is `None` for a puffer that
    /// draws out one endless object, such as a wick.
    pub emits: Option<BTreeMap<String, u64>>,
    /// The generation at which the pattern settles or dies.
    pub settled_at: Option<u64>,
    /// The objects that are left then.
    pub objects: Option<Census>,
    /// The number of generations for which the pattern was run.
    pub generations_searched: u64,
}

impl Identity {
    pub(super) fn of(found: identify::Identity) -> Self {
        let velocity = found.velocity;
        let rule = |end: usize| found.rule_range.as_ref().map(|range| range[end].to_string());
        Self {
            kind: found.kind,
            period: velocity.map(|velocity| velocity.period),
            dx: velocity.map(|velocity| velocity.shift.x),
            dy: velocity.map(|velocity| velocity.shift.y),
            speed: velocity.and_then(|velocity| velocity.speed()),
            direction: velocity.and_then(|velocity| velocity.direction()),
            name: found.apgcode.as_deref().and_then(names::common_name),
            heat: found.heat,
            volatility: found.volatility,
            min_rule: rule(0),
            max_rule: rule(1),
            apgcode: found.apgcode,
            emits: found.emits,
            settled_at: found.settled_at,
            objects: found.objects.map(Census::of),
            generations_searched: found.generations_searched,
        }
    }
}
