//! One soup's result, and how it is written to and read from a line of CSV.

use std::fmt::Display;
use std::str::FromStr;

use crate::census::{Census, ObjectClass};
use crate::engine::Grid;
use crate::life::{Density, Edges, Rule, Size, Soup, Symmetry};
use crate::world::WorldSpec;

/// The last `CENSUS_COLUMNS` are there only in a sweep with a census.
pub const COLUMNS: [&str; 16] = [
    "size",
    "density",
    "seed",
    "edges",
    "rule",
    "symmetry",
    "settled_at",
    "generation",
    "population",
    "final_density",
    "objects",
    "still_lifes",
    "oscillators",
    "ships",
    "unnamed",
    "census",
];
const CENSUS_COLUMNS: usize = 6;

pub fn columns(with_census: bool) -> &'static [&'static str] {
    &COLUMNS[..COLUMNS.len() - if with_census { 0 } else { CENSUS_COLUMNS }]
}

/// All that decides a soup's result.
#[derive(Clone, Debug)]
pub struct Job {
    pub size: Size,
    pub density: Density,
    pub seed: u64,
    pub edges: Edges,
    pub rule: Rule,
    pub symmetry: Symmetry,
}

/// Tells jobs apart, and puts them in the order of the file.
pub type JobKey = (String, u64, u32, u32, u64);

impl Job {
    pub fn world(&self) -> WorldSpec {
        let Self { size, density, seed, edges, symmetry, .. } = *self;
        WorldSpec::of_soup(Soup { seed, density, symmetry }, Grid { size, edges, rule: self.rule.clone() })
    }

    pub fn key(&self) -> JobKey {
        let setting = format!("{} {} {}", self.rule, self.edges, self.symmetry);
        (setting, self.size.cells(), self.size.width(), self.density.threshold(), self.seed)
    }
}

#[derive(Clone, Debug)]
pub struct SoupRow {
    pub job: Job,
    pub settled_at: Option<u64>,
    pub generation: u64,
    pub population: u64,
    /// In a sweep with a census, only a soup that had no room lacks these.
    pub totals: Option<CensusTotals>,
}

#[derive(Clone, Debug)]
pub struct CensusTotals {
    /// All objects, then still lifes, oscillators, ships and unnamed ones.
    counts: [u64; 5],
    /// Each kind as `apgcode:count`, with spaces between.
    kinds: String,
}

impl CensusTotals {
    /// Each apgcode, with its count.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, u64)> {
        self.kinds
            .split(' ')
            .filter_map(|kind| kind.split_once(':'))
            .filter_map(|(code, count)| Some((code, count.parse().ok()?)))
    }

    pub fn of(census: &Census) -> Self {
        let count = |class| census.kinds.iter().filter(|kind| kind.class() == class).map(|kind| kind.count).sum();
        let [still, oscillating, ships, unnamed] =
            [ObjectClass::StillLife, ObjectClass::Oscillator, ObjectClass::Ship, ObjectClass::Unnamed].map(count);
        let kinds: Vec<String> = census.kinds.iter().map(|kind| format!("{}:{}", kind.code, kind.count)).collect();
        Self { counts: [census.total(), still, oscillating, ships, unnamed], kinds: kinds.join(" ") }
    }
}

impl SoupRow {
    /// In the order of `COLUMNS`.
    pub fn fields(&self, with_census: bool) -> Vec<String> {
        let Job { size, density, seed, edges, rule, symmetry } = &self.job;
        let settled_at = self.settled_at.map_or(String::new(), |generation| generation.to_string());
        let final_density = self.population as f64 / size.cells() as f64;
        let plain: [&dyn Display; 10] = [
            size,
            density,
            seed,
            edges,
            rule,
            symmetry,
            &settled_at,
            &self.generation,
            &self.population,
            &final_density,
        ];
        let mut fields: Vec<String> = plain.iter().map(ToString::to_string).collect();
        if let Some(CensusTotals { counts, kinds }) = &self.totals {
            fields.extend(counts.iter().map(u64::to_string).chain([kinds.clone()]));
        }
        fields.resize(columns(with_census).len(), String::new());
        fields
    }

    /// `field` gives the text in a column. The error names the column and its fault.
    pub fn parse<'a>(field: impl Fn(&str) -> &'a str, with_census: bool) -> Result<Self, String> {
        let whole = |column: &str| {
            // A spreadsheet or a data frame may have added decimals. Past 2^53, it may also have rounded.
            let decimal = field(column).split_once(['.', ',']).filter(|(_, zeros)| matches!(*zeros, "0" | "00"));
            let exact = decimal.and_then(|(whole, _)| whole.parse::<u64>().ok()).filter(|&whole| whole < 1 << 53);
            exact.map_or_else(|| field(column).parse::<u64>(), Ok).map_err(|_| {
                format!(
                    "{column} is {:?}, not a whole number in plain digits (a spreadsheet may have reformatted it)",
                    field(column)
                )
            })
        };
        // A density is at most 1, so a comma in it can only be a decimal one.
        let density = field("density").replace(',', ".");
        let job = Job {
            size: parsed("size", field("size"))?,
            density: parsed("density", &density)?,
            seed: whole("seed")?,
            edges: parsed("edges", field("edges"))?,
            rule: parsed("rule", field("rule"))?,
            symmetry: parsed("symmetry", field("symmetry"))?,
        };
        let totals = || {
            let counts =
                [whole("objects")?, whole("still_lifes")?, whole("oscillators")?, whole("ships")?, whole("unnamed")?];
            let mut listed = field("census").split_whitespace().map(|kind| kind.split_once(':')?.1.parse::<u64>().ok());
            if listed.try_fold(0u64, |sum, count| sum.checked_add(count?)) != Some(counts[0]) {
                return Err(format!("census does not list the {} objects that the row counts", counts[0]));
            }
            // Apgcodes are in lower case, but for the two that stand for what has no name.
            let kinds: Vec<String> = field("census").split_whitespace().map(str::to_ascii_lowercase).collect();
            let kinds = kinds.join(" ").replace("pathological", "PATHOLOGICAL").replace("zz_border", "zz_BORDER");
            Ok(CensusTotals { counts, kinds })
        };
        // It is worked out afresh from the population, but an empty one shows that the row is cut.
        if field("final_density").is_empty() {
            return Err("final_density is empty".into());
        }
        let is_uncounted = field("settled_at").is_empty()
            && COLUMNS[columns(false).len()..].iter().all(|&column| field(column).is_empty());
        Ok(Self {
            job,
            settled_at: (!field("settled_at").is_empty()).then(|| whole("settled_at")).transpose()?,
            generation: whole("generation")?,
            population: whole("population")?,
            totals: (with_census && !is_uncounted).then(totals).transpose()?,
        })
    }
}

fn parsed<T: FromStr<Err: Display>>(column: &str, text: &str) -> Result<T, String> {
    text.parse().map_err(|error| format!("{column} is {text:?}, but {error}"))
}
