//! A search's results as JSON, which is both what `--json` prints and the file that a search goes on from.
//!
//! Counts are in it twice, and reading checks that they agree. That is what shows damage which leaves it valid JSON.

use std::collections::BTreeMap;
use std::io::Read;

use serde::{Deserialize, Serialize};

use super::ResultsError;
use super::lifespans::Lifespan;
use super::limits::MAX_SHARDS;
use super::plan::{SearchLimits, SoupSeries};
use super::results::SearchResults;
use super::tally::{KindTally, MAX_SAMPLES};
use crate::census::names;
use crate::support::shard::Shard;

const VERSION: u64 = 1;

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
    objects: serde_json::Map<String, serde_json::Value>,
    kinds: Vec<KindRow>,
}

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
    share: f64,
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
            format_version: VERSION,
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

    /// It may have been through an editor, or a shell that adds a byte order mark.
    pub fn read(input: impl Read) -> Result<SearchResults, ResultsError> {
        let text =
            std::io::BufReader::new(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(input));
        let json: serde_json::Value = serde_json::from_reader(text).map_err(damaged)?;
        match json["format_version"].as_u64() {
            Some(VERSION) => serde_json::from_value::<Self>(json).map_err(damaged)?.into_results(),
            Some(later @ 2..) => Err(ResultsError::Version(later)),
            _ => Err(damaged("it has no format_version")),
        }
    }

    fn into_results(self) -> Result<SearchResults, ResultsError> {
        let symmetry = self.symmetry.parse().map_err(damaged)?;
        let rule = self.rule.parse().map_err(damaged)?;
        let mut results = SearchResults::new(SoupSeries::new(self.root, symmetry, rule).map_err(damaged)?);
        for ShardRow { number, of, soups } in self.shards {
            let shard = Shard::new(number, of)
                .filter(|_| of <= MAX_SHARDS && soups <= SearchLimits::MAX_SOUPS / of)
                .ok_or(damaged("a shard is not valid"))?;
            results.add_part(shard, soups).map_err(|_| damaged("its shards overlap"))?;
        }
        if results.soups() != self.soups || results.parts().next().is_none() || self.seconds < 0.0 {
            return Err(damaged("its shards do not add up to its soups"));
        }
        let number_of = |text: &String| {
            let number = results.series.number_of(text);
            number
                .filter(|&number| results.has_soup(number))
                .ok_or_else(|| damaged(format!("{text:?} is not one of its soups")))
        };
        let mut kinds = BTreeMap::new();
        for KindRow { apgcode, count, samples, .. } in self.kinds {
            let samples: Vec<u64> = samples.iter().map(number_of).collect::<Result<_, _>>()?;
            let is_code = apgcode.chars().all(|symbol| symbol.is_ascii_alphanumeric() || symbol == '_');
            let has_samples = (1..=count.min(MAX_SAMPLES as u64)).contains(&(samples.len() as u64));
            let is_consistent = self.objects.get(&apgcode).is_some_and(|other| *other == count);
            if !(is_code && has_samples && samples.is_sorted_by(|a, b| a < b) && is_consistent)
                || kinds.contains_key(&apgcode)
            {
                return Err(damaged(format!("its figures for {apgcode:?} disagree")));
            }
            kinds.insert(apgcode, KindTally { count, samples });
        }
        if kinds.len() != self.objects.len() {
            return Err(damaged("a kind is missing"));
        }
        let lifespan = |row: &LifespanRow| Ok(Lifespan { soup: number_of(&row.soup)?, settled_at: row.settled_at });
        let lifespans: Vec<Lifespan> = self.longest_lived.iter().map(lifespan).collect::<Result<_, ResultsError>>()?;
        for lifespan in lifespans {
            results.longest_lived.add(lifespan);
        }
        results.tally.kinds = kinds;
        results.seconds = self.seconds;
        Ok(results)
    }
}

fn damaged(cause: impl ToString) -> ResultsError {
    ResultsError::Damaged(cause.to_string())
}
