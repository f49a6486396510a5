//! One soup's result, and how it is written to and read from a line of CSV.

use std::fmt::{Display, Write as _};
use std::io::Write;
use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashMap;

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

/// All that decides a soup's result, except its seed. A million rows may share one.
#[derive(Debug)]
pub struct Setting {
    pub size: Size,
    pub density: Density,
    pub edges: Edges,
    pub rule: Rule,
    pub symmetry: Symmetry,
    pub key: SettingKey,
}

/// Tells settings apart, and puts them in the order of the file.
pub type SettingKey = (String, u64, u32, u32);

impl Setting {
    pub fn new(size: Size, density: Density, edges: Edges, rule: Rule, symmetry: Symmetry) -> Arc<Self> {
        let key = (format!("{rule} {edges} {symmetry}"), size.cells(), size.width(), density.threshold());
        Arc::new(Self { size, density, edges, rule, symmetry, key })
    }
}

/// The settings that a file has had so far, by the text of their fields, so that each is parsed only once.
#[derive(Default)]
pub struct KnownSettings(HashMap<String, Arc<Setting>>);

impl KnownSettings {
    fn parse(&mut self, fields: [&str; 5]) -> Result<Arc<Setting>, String> {
        let text = fields.join("\n");
        if let Some(setting) = self.0.get(&text) {
            return Ok(setting.clone());
        }
        let [size, density, edges, rule, symmetry] = fields;
        let setting = Setting::new(
            parsed("size", size)?,
            // A density is at most 1, so a comma in it can only be a decimal one.
            parsed("density", &density.replace(',', "."))?,
            parsed("edges", edges)?,
            parsed("rule", rule)?,
            parsed("symmetry", symmetry)?,
        );
        self.0.insert(text, setting.clone());
        Ok(setting)
    }
}

/// One soup to run.
#[derive(Clone, Debug)]
pub struct Job {
    pub setting: Arc<Setting>,
    pub seed: u64,
}

impl Job {
    pub fn world(&self) -> WorldSpec {
        let Setting { size, density, edges, symmetry, ref rule, .. } = *self.setting;
        WorldSpec::of_soup(Soup { seed: self.seed, density, symmetry }, Grid { size, edges, rule: rule.clone() })
    }
}

#[derive(Clone, Debug)]
pub struct SoupRow {
    pub job: Job,
    pub settled_at: Option<u64>,
    pub generation: u64,
    pub population: u64,
    /// In a sweep with a census, only a soup that had no room lacks these.
    pub totals: Option<Box<CensusTotals>>,
}

#[derive(Clone, Debug)]
pub struct CensusTotals {
    /// All objects, then still lifes, oscillators, ships and unnamed ones.
    counts: [u64; 5],
    /// Each kind as `apgcode:count`, with spaces between.
    kinds: Box<str>,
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
        Self { counts: [census.total(), still, oscillating, ships, unnamed], kinds: kinds.join(" ").into() }
    }
}

impl SoupRow {
    /// Writes its fields in the order of `COLUMNS`.
    pub fn write(&self, writer: &mut csv::Writer<impl Write>, with_census: bool) -> csv::Result<()> {
        let Setting { size, density, edges, rule, symmetry, .. } = &*self.job.setting;
        let settled_at: &dyn Display = self.settled_at.as_ref().map_or(&"", |generation| generation);
        let final_density = self.population as f64 / size.cells() as f64;
        let mut fields: Vec<&dyn Display> = vec![size, density, &self.job.seed, edges, rule, symmetry, settled_at];
        fields.extend([&self.generation as &dyn Display, &self.population, &final_density]);
        if let Some(totals) = &self.totals {
            fields.extend(totals.counts.iter().map(|count| count as &dyn Display));
            fields.push(&totals.kinds);
        }
        fields.resize(columns(with_census).len(), &"");
        let mut text = String::with_capacity(32);
        for field in fields {
            text.clear();
            write!(text, "{field}").expect("a string takes any text");
            writer.write_field(&text)?;
        }
        writer.write_record(None::<&[u8]>)
    }

    /// `fields` are in the order of `COLUMNS`. The error names the column and its fault.
    pub fn parse(
        fields: &[&str; COLUMNS.len()],
        with_census: bool,
        settings: &mut KnownSettings,
    ) -> Result<Self, String> {
        let field = |column: &str| fields[COLUMNS.iter().position(|&name| name == column).expect("it is a column")];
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
        let setting = settings.parse(["size", "density", "edges", "rule", "symmetry"].map(field))?;
        let job = Job { setting, seed: whole("seed")? };
        let totals = || {
            let counts =
                [whole("objects")?, whole("still_lifes")?, whole("oscillators")?, whole("ships")?, whole("unnamed")?];
            let mut listed = field("census").split_whitespace().map(|kind| kind.split_once(':')?.1.parse::<u64>().ok());
            if listed.try_fold(0u64, |sum, count| sum.checked_add(count?)) != Some(counts[0]) {
                return Err(format!("census does not list the {} objects that the row counts", counts[0]));
            }
            // Apgcodes are in lower case, but for the two that stand for what has no name.
            let kinds: Vec<&str> = field("census").split_whitespace().collect();
            let kinds = kinds
                .join(" ")
                .to_ascii_lowercase()
                .replace("pathological", "PATHOLOGICAL")
                .replace("zz_border", "zz_BORDER");
            Ok(Box::new(CensusTotals { counts, kinds: kinds.into() }))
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
