//! How rare an object is, by Catagolue's census of Life.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use super::plan::SoupSeries;
use crate::census::names;
use crate::life::{CatagolueSymmetry, Rule};
use crate::support::wording::in_words;

/// For the commonest objects in Life's C1 soups, their shares of all objects.
static SHARES: LazyLock<HashMap<&str, f64>> = LazyLock::new(|| {
    let rows = include_str!("catagolue-shares.tsv").lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(code, share)| (code, share.parse().expect("the table is well formed"))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rarity {
    /// One of so many objects is of this kind.
    OneIn(f64),
    /// It is rarer than the last in the table, which is one in so many.
    RarerThan(f64),
}

impl Rarity {
    /// In Catagolue's C1 soups. There are figures only for Life, and only for objects with a code of their own.
    pub fn of(rule: &Rule, code: &str) -> Option<Self> {
        static MIN_SHARE: LazyLock<f64> = LazyLock::new(|| SHARES.values().copied().fold(1.0, f64::min));
        let has_figures = rule.is_life() && code.starts_with(['x', 'y']);
        has_figures
            .then(|| SHARES.get(code).map_or(Self::RarerThan(1.0 / *MIN_SHARE), |share| Self::OneIn(1.0 / share)))
    }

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
    let name = names::of(code).map(|name| name.trim_matches(['(', ')']).to_owned());
    let rarity = Rarity::of(rule, code).map(|rarity| rarity.to_string());
    let notes: Vec<String> = name.into_iter().chain(rarity).collect();
    if notes.is_empty() { code.into() } else { format!("{code} ({})", notes.join("; ")) }
}

/// Sorts the rarest kinds first: by Catagolue's figures where there are any, and else by their `count`.
pub fn rarest_first(rule: &Rule, code: &str, count: u64) -> impl Ord + use<> {
    let one_in = Rarity::of(rule, code).map_or(u64::MAX, |rarity| rarity.one_in() as u64);
    (std::cmp::Reverse(one_in), count, code.starts_with("xs"))
}

/// Whether a kind is worth telling of at once, when it first turns up after so many objects.
pub fn is_news(series: &SoupSeries, code: &str, objects_before: u128) -> bool {
    // Still lifes and oscillators of period 2 come in so many kinds that few of them are news.
    let least = match code {
        _ if code.starts_with("xs") || code.starts_with("xp2_") => 1e8,
        _ if code.starts_with('x') => 1e6,
        _ => 0.0,
    };
    match Rarity::of(series.rule(), code).filter(|_| series.symmetry == CatagolueSymmetry::C1) {
        Some(rarity) => rarity.one_in() >= least,
        None => objects_before as f64 >= least / 10.0,
    }
}
