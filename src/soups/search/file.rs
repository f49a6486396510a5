//! A search's results as JSON, which is both what `--json` prints and the file from which a search resumes.
//!
//! The file holds its counts twice, and reading checks that they agree. This catches damage that leaves valid JSON.

use std::collections::BTreeMap;
use std::io::Read;

use serde::{Deserialize, Serialize};

use super::lifespans::Lifespan;
use super::limits::MAX_SHARDS;
use super::plan::{SearchLimits, SoupSeries};
use super::results::SearchResults;
use super::tally::{KindTally, MAX_SAMPLES};
use crate::census::names;
use crate::soups::results_file::{ResultsError, SavedResults, damaged, parse_versioned};
use crate::support::shard::Shard;

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct ResultsFile {
    format_version: u64,
    root: String,
    symmetry: String,
    rule: String,
    soups: u64,
    seconds: f64,
    soups_per_second: f64,
    shards: Vec<ShardRow>,
    longest_lived: Vec<LifespanRow>,
    /// The count for each apgcode, which `kinds` also holds.
    objects: serde_json::Map<String, serde_json::Value>,
    kinds: Vec<KindRow>,
}

/// Says that the file holds the first `soups` soups of the shard `number/of`.
#[derive(Serialize, Deserialize)]
struct ShardRow {
    number: u64,
    of: u64,
    soups: u64,
}

#[derive(Serialize, Deserialize)]
struct LifespanRow {
    soup: String,
    settled_at: u64,
}

#[derive(Serialize, Deserialize)]
struct KindRow {
    apgcode: String,
    name: Option<String>,
    count: u64,
    /// The fraction of all objects that are of this kind.
    share: f64,
    /// The addresses of the first soups that left this kind.
    samples: Vec<String>,
}

impl ResultsFile {
    pub fn of(results: &SearchResults) -> Self {
        let series = &results.series;
        let kinds = results.tally.by_count();
        let objects = results.tally.objects();
        let soup = |number: u64| series.address(number);
        let kind_row = |&(code, kind): &(&str, &KindTally)| KindRow {
            apgcode: code.into(),
            name: names::of(code).map(String::from),
            count: kind.count,
            share: kind.count as f64 / objects as f64,
            samples: kind.samples.iter().copied().map(soup).collect(),
        };
        let shard_row = |(shard, soups): (Shard, u64)| ShardRow { number: shard.index() + 1, of: shard.count(), soups };
        let lifespan_row = |found: &Lifespan| LifespanRow { soup: soup(found.soup), settled_at: found.settled_at };
        Self {
            format_version: FORMAT_VERSION,
            root: series.root.clone(),
            symmetry: series.symmetry.to_string(),
            rule: series.rule().to_string(),
            soups: results.soups(),
            seconds: results.seconds,
            soups_per_second: results.soups_per_second(),
            shards: results.parts().map(shard_row).collect(),
            longest_lived: results.longest_lived.list().iter().map(lifespan_row).collect(),
            objects: kinds.iter().map(|&(code, kind)| (code.into(), kind.count.into())).collect(),
            kinds: kinds.iter().map(kind_row).collect(),
        }
    }

    fn into_results(self) -> Result<SearchResults, ResultsError> {
        let symmetry = self.symmetry.parse().map_err(damaged)?;
        let rule = self.rule.parse().map_err(damaged)?;
        let mut results = SearchResults::new(SoupSeries::new(self.root, symmetry, rule).map_err(damaged)?);
        for row in &self.shards {
            let shard = row.shard().ok_or_else(|| damaged("a shard is not valid"))?;
            results.add_part(shard, row.soups).map_err(|_| damaged("its shards overlap"))?;
        }
        if results.soups() != self.soups || results.parts().next().is_none() || self.seconds < 0.0 {
            return Err(damaged("its shards do not add up to its soups"));
        }

        let mut kinds = BTreeMap::new();
        for KindRow { apgcode, count, samples, .. } in self.kinds {
            let samples = samples.iter().map(|address| soup_number(&results, address)).collect::<Result<_, _>>()?;
            let kind = KindTally { count, samples };
            let is_code = apgcode.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_');
            let counts_agree = self.objects.get(&apgcode).is_some_and(|other| *other == count);
            let is_duplicate = kinds.contains_key(&apgcode);
            if !is_code || !has_valid_samples(&kind) || !counts_agree || is_duplicate {
                return Err(damaged(format!("its figures for {apgcode:?} disagree")));
            }
            kinds.insert(apgcode, kind);
        }
        if kinds.len() != self.objects.len() {
            return Err(damaged("a kind is missing"));
        }
        results.tally.kinds = kinds;

        for row in &self.longest_lived {
            let soup = soup_number(&results, &row.soup)?;
            results.longest_lived.add(Lifespan { soup, settled_at: row.settled_at });
        }
        results.seconds = self.seconds;
        Ok(results)
    }
}

impl SavedResults for SearchResults {
    fn read(input: impl Read) -> Result<Self, ResultsError> {
        parse_versioned::<ResultsFile>(input, FORMAT_VERSION)?.into_results()
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(&ResultsFile::of(self))
    }
}

impl ShardRow {
    /// Returns the row's shard, or `None` if the row is invalid or exceeds the limits of a search.
    fn shard(&self) -> Option<Shard> {
        let shard = Shard::new(self.number, self.of)?;
        if self.of > MAX_SHARDS || self.soups > SearchLimits::MAX_SOUPS / self.of {
            return None;
        }
        Some(shard)
    }
}

/// Returns the number of the soup at `address`. Fails unless that soup is among those that `results` has counted.
fn soup_number(results: &SearchResults, address: &str) -> Result<u64, ResultsError> {
    match results.series.number_of(address) {
        Some(number) if results.has_soup(number) => Ok(number),
        _ => Err(damaged(format!("{address:?} is not one of its soups"))),
    }
}

/// Returns whether a kind has at least one sample and not too many, in strictly ascending order.
fn has_valid_samples(kind: &KindTally) -> bool {
    let max_samples = kind.count.min(MAX_SAMPLES as u64);
    (1..=max_samples).contains(&(kind.samples.len() as u64)) && kind.samples.is_sorted_by(|a, b| a < b)
}
