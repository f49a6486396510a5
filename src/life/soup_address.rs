//! Parses the name of a Catagolue soup as people type or paste it: alone, with its rule, or as a whole web address.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

use super::catagolue_soup::CatagolueSoupError;
use super::{CatagolueSoup, Rule, RuleError, is_common_name};

/// A soup and perhaps its rule. It is parsed from `C1/k_abc`, from `C1/k_abc/b36s23`, or from Catagolue's web address,
/// which ends in `/hashsoup/C1/k_abc/b36s23`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SoupAddress {
    pub soup: CatagolueSoup,
    pub rule: Option<Rule>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SoupAddressError {
    #[error(transparent)]
    Soup(#[from] CatagolueSoupError),
    #[error("it ends in a rule, but {0}")]
    Rule(#[from] RuleError),
}

impl SoupAddress {
    /// Returns an address whose text parses back to this soup. The address includes a rule only if the end of the seed
    /// would otherwise be mistaken for one.
    pub fn of(soup: CatagolueSoup, rule: &Rule) -> Self {
        let plain = Self { soup, rule: None };
        if plain.to_string().parse::<Self>().as_ref() == Ok(&plain) {
            return plain;
        }
        // If Catagolue cannot spell the rule, Life stands in for it, and the true rule has to be given separately.
        let rule = if is_spelled_as_rule(&catagolue_spelling(rule)) { rule.clone() } else { Rule::life() };
        Self { rule: Some(rule), ..plain }
    }
}

fn catagolue_spelling(rule: &Rule) -> String {
    rule.to_string().replace('/', "").to_lowercase()
}

/// Returns whether `text` has the form of `b36s23`, `B36/S23` or `g4b2s345`. It need not be a valid rule.
fn is_spelled_as_rule(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let after_states = match lower.strip_prefix('g') {
        Some(rest) => rest.trim_start_matches(char::is_numeric),
        None => &lower[..],
    };
    let Some((birth, survival)) = after_states.strip_prefix('b').and_then(|rest| rest.split_once('s')) else {
        return false;
    };
    let is_list = |list: &str| !list.contains('/') && list.chars().next().is_none_or(|first| first.is_ascii_digit());
    is_list(birth.strip_suffix('/').unwrap_or(birth)) && is_list(survival)
}

/// Splits what follows the symmetry into the seed and a rule, or returns `None` if it does not end in text that
/// `is_rule` accepts. The seed may contain slashes, and the rule may contain one, so the last two slashes are tried.
fn split_rule(path: &str, is_rule: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    for (slash, _) in path.rmatch_indices('/').take(2) {
        let seed = &path[..slash];
        let rule = &path[slash + 1..];
        if !seed.is_empty() && is_rule(rule) {
            return Some((seed, rule));
        }
    }
    None
}

/// Returns the percent-decoded path that follows `hashsoup/`, or `None` if `text` is not a web address.
fn web_path(text: &str) -> Option<Cow<'_, str>> {
    let (_, path) = text.split_once("hashsoup/")?;
    // A seed may contain that word too, but then the text starts with a symmetry and is a valid soup.
    if text.parse::<CatagolueSoup>().is_ok() {
        return None;
    }
    let path = path.split(['?', '#']).next().unwrap_or(path);
    Some(percent_decode_str(path.trim_end().trim_end_matches('/')).decode_utf8_lossy())
}

impl FromStr for SoupAddress {
    type Err = SoupAddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let web_path = web_path(text);
        let mut soup: CatagolueSoup = web_path.as_deref().unwrap_or(text).parse()?;
        // The last part of a web address is taken as the rule, whatever it looks like.
        let is_rule = |ending: &str| web_path.is_some() || is_spelled_as_rule(ending) || is_common_name(ending);
        let Some((seed, rule)) = split_rule(&soup.seed, is_rule) else {
            return Ok(Self { soup, rule: None });
        };
        let rule = Some(rule.parse()?);
        soup.seed = seed.into();
        Ok(Self { soup, rule })
    }
}

impl fmt::Display for SoupAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.soup)?;
        if let Some(rule) = &self.rule {
            write!(out, "/{}", catagolue_spelling(rule))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::CatagolueSymmetry;

    #[test]
    fn a_rule_at_the_end_is_no_part_of_the_seed() {
        for (typed, soup, rule) in [
            ("C1/k_abc", "C1/k_abc", None),
            ("C1/k_abc/b36s23", "C1/k_abc", Some("B36/S23")),
            ("C1/k_abc/B36/S23", "C1/k_abc", Some("B36/S23")),
            ("C1/k_abc/tlife", "C1/k_abc", Some("B3/S2-i34q")),
            ("C1/b3s23", "C1/b3s23", None),
            ("C1/runs/best12", "C1/runs/best12", None),
            ("C1/my/hashsoup/7", "C1/my/hashsoup/7", None),
            ("https://catagolue.hatsya.com/hashsoup/D2_%2B1/k_a/b3s23", "D2_+1/k_a", Some("B3/S23")),
            ("catagolue.hatsya.com/hashsoup/G1/k_a/b3s2-i34q/?x=1", "C1/k_a", Some("B3/S2-i34q")),
        ] {
            let address: SoupAddress = typed.parse().unwrap();
            assert_eq!(address.soup.to_string(), soup, "{typed}");
            assert_eq!(address.rule.map(|rule| rule.to_string()).as_deref(), rule, "{typed}");
        }
        assert!("C1/k_abc/b39s23".parse::<SoupAddress>().unwrap_err().to_string().contains("not a valid rule"));
    }

    #[test]
    fn any_seed_has_an_address_that_gives_it_back() {
        for seed in ["k_1", "a/b", "a/b3s231", "a/B3/S239", "a/Life", "a/b3s23/", "/b3s23"] {
            for rule in ["B36/S23", "MAPARYXfg"] {
                let soup = CatagolueSoup { symmetry: CatagolueSymmetry::C1, seed: seed.into() };
                let address = SoupAddress::of(soup.clone(), &rule.parse().unwrap());
                assert_eq!(address.to_string().parse::<SoupAddress>().unwrap().soup, soup, "{address}");
            }
        }
    }
}
