//! Which soups a search runs.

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

    /// Replaces the text in `seed`.
    pub fn write_seed(&self, number: u64, seed: &mut String) {
        seed.clone_from(&self.root);
        write!(seed, "{number}").expect("a string takes any text");
    }

    pub fn soup(&self, number: u64) -> CatagolueSoup {
        CatagolueSoup { symmetry: self.symmetry, seed: format!("{}{number}", self.root) }
    }

    /// A soup as `--soup` takes it.
    pub fn address(&self, number: u64) -> String {
        SoupAddress::of(self.soup(number), &self.rule).to_string()
    }

    /// The reverse of `address`. The rule may be left out, even where the seed could be mistaken for one.
    pub fn number_of(&self, address: &str) -> Option<u64> {
        let soup: CatagolueSoup = address.parse().ok()?;
        let digits = soup.seed.strip_prefix(&self.root)?.split('/').next()?;
        digits.parse().ok().filter(|&number| self.soup(number) == soup || self.address(number) == address)
    }

    pub fn world(&self, number: u64) -> WorldSpec {
        WorldSpec::open(Pattern::from_catagolue_soup(self.soup(number)), &self.rule)
    }

    /// The soups of this rule and symmetry that trials use, so that their outcome does not depend on the root.
    pub fn for_trials(&self) -> Self {
        Self { root: "trial_".into(), ..self.clone() }
    }
}

/// `k_` and twelve letters or digits, as apgsearch makes them.
pub fn fresh_root() -> String {
    const SYMBOLS: &[u8] = b"abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    let random = RandomState::new();
    let symbol = |place: u8| char::from(SYMBOLS[random.hash_one(place) as usize % SYMBOLS.len()]);
    "k_".chars().chain((0..12).map(symbol)).collect()
}

/// When a search ends by itself.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// It runs its shard's part of the first so many soups.
    pub soups: Option<u64>,
    /// It ends after about this long.
    pub time: Option<Duration>,
}

impl SearchLimits {
    /// The GPU has a soup's number as a 32-bit count of billions, and the rest.
    pub const MAX_SOUPS: u64 = 4_000_000_000_000_000_000;
}
