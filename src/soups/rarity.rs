//! Says how rare an object is, according to Catagolue's census of Life.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use crate::census::names;
use crate::life::Rule;
use crate::support::wording::in_words;

/// For each of the commonest objects in Life's C1 soups, the fraction of all objects that are of that kind.
static FRACTIONS: LazyLock<HashMap<&str, f64>> = LazyLock::new(|| {
    let rows = include_str!("catagolue-shares.tsv").lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(code, fraction)| (code, fraction.parse().expect("the table is well formed"))).collect()
});

/// The fraction of the rarest object in `FRACTIONS`.
static MIN_FRACTION: LazyLock<f64> = LazyLock::new(|| FRACTIONS.values().copied().fold(1.0, f64::min));

/// A still life or an oscillator of period 2 is announced only if it is at most one in this many objects. The threshold
/// is high because these come in so many kinds.
const MIN_RARITY_OF_SIMPLE_NEWS: f64 = 1e8;

/// Any other oscillator or a ship is announced only if it is at most one in this many objects.
const MIN_RARITY_OF_PERIODIC_NEWS: f64 = 1e6;

/// Without Catagolue's figures, a new kind is taken to be one in this many times the number of objects found before it.
const ESTIMATED_RARITY_FACTOR: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rarity {
    /// One in this many objects is of this kind.
    OneIn(f64),
    /// The kind is not in the table, so it is rarer than the table's rarest kind, which is one in this many objects.
    RarerThan(f64),
}

impl Rarity {
    /// Returns how rare an object is in Catagolue's C1 soups. Returns `None` if there are no figures, which exist only
    /// for Life, and only for objects that have a code of their own.
    pub fn of(rule: &Rule, code: &str) -> Option<Self> {
        if !rule.is_life() || !code.starts_with(['x', 'y']) {
            return None;
        }
        Some(match FRACTIONS.get(code) {
            Some(fraction) => Self::OneIn(1.0 / fraction),
            None => Self::RarerThan(1.0 / *MIN_FRACTION),
        })
    }

    /// Returns the `n` of "1 in `n`". For `RarerThan` it is a lower bound.
    pub fn one_in(self) -> f64 {
        let (Self::OneIn(objects) | Self::RarerThan(objects)) = self;
        objects
    }
}

impl fmt::Display for Rarity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OneIn(objects) => write!(out, "1 in {}", in_words(objects)),
            Self::RarerThan(objects) => write!(out, "rarer than 1 in {}", in_words(objects)),
        }
    }
}

/// Returns an object's code, with its name and how rare it is where those are known.
pub fn describe(rule: &Rule, code: &str) -> String {
    let mut notes = Vec::new();
    if let Some(name) = names::of(code) {
        notes.push(name.trim_matches(['(', ')']).to_owned());
    }
    if let Some(rarity) = Rarity::of(rule, code) {
        notes.push(rarity.to_string());
    }
    if notes.is_empty() { code.into() } else { format!("{code} ({})", notes.join("; ")) }
}

/// Returns a sort key that puts the rarest kinds first. Kinds without a figure from Catagolue come before all others.
/// Ties go to the lower `count`, and then to the kind that is not a still life.
#[cfg(feature = "app")]
pub fn rarity_sort_key(rule: &Rule, code: &str, count: u64) -> impl Ord + use<> {
    let one_in = Rarity::of(rule, code).map_or(u64::MAX, |rarity| rarity.one_in() as u64);
    (std::cmp::Reverse(one_in), count, code.starts_with("xs"))
}

/// Whether the soups that are being run are symmetric. Catagolue's figures hold only for those that are not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SoupShape {
    Asymmetric,
    Other,
}

/// Returns whether a kind is rare enough to be announced at once, when it first turns up after `objects_before` others.
pub fn is_worth_announcing(rule: &Rule, shape: SoupShape, code: &str, objects_before: u128) -> bool {
    let min_rarity = if code.starts_with("xs") || code.starts_with("xp2_") {
        MIN_RARITY_OF_SIMPLE_NEWS
    } else if code.starts_with('x') {
        MIN_RARITY_OF_PERIODIC_NEWS
    } else {
        // Everything that does not repeat is announced.
        0.0
    };
    if shape == SoupShape::Asymmetric
        && let Some(rarity) = Rarity::of(rule, code)
    {
        return rarity.one_in() >= min_rarity;
    }
    objects_before as f64 >= min_rarity / ESTIMATED_RARITY_FACTOR
}
