//! Describes which soups a search runs, and when it ends.

use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::SearchError;
use super::limits::MAX_ROOT_BYTES;
use crate::census::IsotropicRule;
use crate::life::{CatagolueSoup, CatagolueSymmetry, Rule, SoupAddress};
use crate::pattern::Pattern;
use crate::world::WorldSpec;

/// An endless list of soups, numbered from 0, and the rule that they run under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SoupSeries {
    /// The text with which every seed starts. The soup's number follows it.
    pub root: String,
    pub symmetry: CatagolueSymmetry,
    rule: Rule,
    isotropic_rule: IsotropicRule,
}

impl SoupSeries {
    pub fn new(root: String, symmetry: CatagolueSymmetry, rule: Rule) -> Result<Self, SearchError> {
        if root.len() > MAX_ROOT_BYTES {
            return Err(SearchError::LongRoot(root.len()));
        }
        Ok(Self { root, symmetry, isotropic_rule: IsotropicRule::of(&rule)?, rule })
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub fn isotropic_rule(&self) -> IsotropicRule {
        self.isotropic_rule
    }

    /// Replaces the contents of `seed` with the seed of soup `number`.
    pub fn write_seed(&self, number: u64, seed: &mut String) {
        seed.clone_from(&self.root);
        write!(seed, "{number}").expect("a string takes any text");
    }

    pub fn soup(&self, number: u64) -> CatagolueSoup {
        CatagolueSoup { symmetry: self.symmetry, seed: format!("{}{number}", self.root) }
    }

    /// Returns the address of soup `number`, which is the text that `--soup` takes.
    pub fn address(&self, number: u64) -> String {
        SoupAddress::of(self.soup(number), &self.rule).to_string()
    }

    /// Returns the number of the soup at `address`, or `None` if that soup is not in this series. The address may omit
    /// the rule, even if a part of the seed could then be mistaken for a rule.
    pub fn number_of(&self, address: &str) -> Option<u64> {
        let soup: CatagolueSoup = address.parse().ok()?;
        let digits = soup.seed.strip_prefix(&self.root)?.split('/').next()?;
        let number = digits.parse().ok()?;
        if self.soup(number) == soup || self.address(number) == address { Some(number) } else { None }
    }

    pub fn world(&self, number: u64) -> WorldSpec {
        WorldSpec::open(Pattern::from_catagolue_soup(self.soup(number)), &self.rule)
    }

    /// Returns this series with a fixed root, so that the outcome of a trial does not depend on the user's root.
    pub fn for_trials(&self) -> Self {
        Self { root: "trial_".into(), ..self.clone() }
    }
}

/// Returns a random root of the form that apgsearch uses: `k_` and twelve letters or digits.
pub fn fresh_root() -> String {
    const SYMBOLS: &[u8] = b"abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    let random = RandomState::new();
    let symbol = |place: u8| char::from(SYMBOLS[random.hash_one(place) as usize % SYMBOLS.len()]);
    "k_".chars().chain((0..12).map(symbol)).collect()
}

/// The limits at which a search ends by itself.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// The number of soups for all shards together. The search runs those of them that are in its own shard.
    pub soups: Option<u64>,
    /// The approximate time after which the search ends.
    pub time: Option<Duration>,
}

impl SearchLimits {
    /// The maximum number of soups. The GPU holds a soup's number as a 32-bit count of billions and a remainder.
    pub const MAX_SOUPS: u64 = 4_000_000_000_000_000_000;
}
