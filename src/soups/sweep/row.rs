//! One soup's result, and how it is written to and read from a line of CSV.

use std::fmt::{Display, Write as _};
use std::io::Write;
use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashMap;

use crate::census::{Census, ObjectClass};
#[cfg(feature = "app")]
use crate::engine::Grid;
#[cfg(feature = "app")]
use crate::life::Soup;
use crate::life::{Density, Edges, Rule, Size, Symmetry};
#[cfg(feature = "app")]
use crate::world::WorldSpec;

/// The names of the file's columns. The last `CENSUS_COLUMN_COUNT` are present only in a sweep with a census.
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
const CENSUS_COLUMN_COUNT: usize = 6;

/// The columns that every sweep has.
pub const BASIC_COLUMNS: &[&str] = COLUMNS.split_at(COLUMNS.len() - CENSUS_COLUMN_COUNT).0;

/// The columns that only a sweep with a census has.
pub const CENSUS_COLUMNS: &[&str] = COLUMNS.split_at(BASIC_COLUMNS.len()).1;

/// An `f64` holds every whole number below this limit exactly.
const EXACT_FLOAT_LIMIT: u64 = 1 << 53;

pub fn columns(with_census: bool) -> &'static [&'static str] {
    if with_census { &COLUMNS } else { BASIC_COLUMNS }
}

/// Everything that decides a soup's result, except its seed. It is kept in an `Arc`, since a million rows may share it.
#[derive(Debug)]
pub struct Setting {
    pub size: Size,
    pub density: Density,
    pub edges: Edges,
    pub rule: Rule,
    pub symmetry: Symmetry,
    pub key: SettingKey,
}

/// Identifies a setting. The rows of the file are sorted by this key, so the order of its fields matters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SettingKey {
    rule_edges_and_symmetry: String,
    cells: u64,
    width: u32,
    density_threshold: u32,
}

impl Setting {
    pub fn new(size: Size, density: Density, edges: Edges, rule: Rule, symmetry: Symmetry) -> Arc<Self> {
        let key = SettingKey {
            rule_edges_and_symmetry: format!("{rule} {edges} {symmetry}"),
            cells: size.cells(),
            width: size.width(),
            density_threshold: density.threshold(),
        };
        Arc::new(Self { size, density, edges, rule, symmetry, key })
    }
}

/// A cache of the settings in a file, keyed by the text of their fields, so that each is parsed only once.
#[derive(Default)]
pub struct KnownSettings(HashMap<String, Arc<Setting>>);

impl KnownSettings {
    /// Returns the setting of a row.
    fn parse(&mut self, fields: RowFields<'_>) -> Result<Arc<Setting>, String> {
        let size = fields.text("size");
        let density = fields.text("density");
        let edges = fields.text("edges");
        let rule = fields.text("rule");
        let symmetry = fields.text("symmetry");
        let text = [size, density, edges, rule, symmetry].join("\n");
        if let Some(setting) = self.0.get(&text) {
            return Ok(setting.clone());
        }
        let setting = Setting::new(
            parse_field("size", size)?,
            // A density is at most 1, so a comma in it can only be a decimal comma.
            parse_field("density", &density.replace(',', "."))?,
            parse_field("edges", edges)?,
            parse_field("rule", rule)?,
            parse_field("symmetry", symmetry)?,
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
    #[cfg(feature = "app")]
    pub fn world(&self) -> WorldSpec {
        let Setting { size, density, edges, symmetry, ref rule, .. } = *self.setting;
        WorldSpec::of_soup(
            Soup { seed: self.seed, density, symmetry, region: None },
            Grid { size, edges, rule: rule.clone() },
        )
    }
}

#[derive(Clone, Debug)]
pub struct SoupRow {
    pub job: Job,
    pub settled_at: Option<u64>,
    pub generation: u64,
    pub population: u64,
    /// The soup's census. In a sweep with a census, this is `None` only if the soup's world could not grow any larger.
    pub totals: Option<Box<CensusTotals>>,
}

#[derive(Clone, Debug)]
pub struct CensusTotals {
    objects: u64,
    still_lifes: u64,
    oscillators: u64,
    ships: u64,
    unnamed: u64,
    /// The kinds of object, each written as `apgcode:count`, with spaces between them.
    kinds: Box<str>,
}

impl CensusTotals {
    /// Returns each apgcode with its count.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, u64)> {
        self.kinds
            .split(' ')
            .filter_map(|kind| kind.split_once(':'))
            .filter_map(|(code, count)| Some((code, count.parse().ok()?)))
    }

    pub fn of(census: &Census) -> Self {
        let count = |class| census.kinds.iter().filter(|kind| kind.class() == class).map(|kind| kind.count).sum();
        let kinds: Vec<String> = census.kinds.iter().map(|kind| format!("{}:{}", kind.code, kind.count)).collect();
        Self {
            objects: census.total(),
            still_lifes: count(ObjectClass::StillLife),
            oscillators: count(ObjectClass::Oscillator),
            ships: count(ObjectClass::Ship),
            unnamed: count(ObjectClass::Unnamed),
            kinds: kinds.join(" ").into(),
        }
    }

    /// Parses the census columns of a row, and checks that the listed kinds add up to the number of objects.
    fn parse(fields: RowFields<'_>) -> Result<Self, String> {
        let objects = fields.whole_number("objects")?;
        let still_lifes = fields.whole_number("still_lifes")?;
        let oscillators = fields.whole_number("oscillators")?;
        let ships = fields.whole_number("ships")?;
        let unnamed = fields.whole_number("unnamed")?;
        let entries: Vec<&str> = fields.text("census").split_whitespace().collect();
        if sum_of_counts(&entries) != Some(objects) {
            return Err(format!("census does not list the {objects} objects that the row counts"));
        }
        // Apgcodes are in lower case, except for the two codes that stand for objects without a name.
        let kinds = entries
            .join(" ")
            .to_ascii_lowercase()
            .replace("pathological", "PATHOLOGICAL")
            .replace("zz_border", "zz_BORDER");
        Ok(Self { objects, still_lifes, oscillators, ships, unnamed, kinds: kinds.into() })
    }
}

/// Adds up the counts of `apgcode:count` entries. Returns `None` if an entry is malformed or the sum overflows.
fn sum_of_counts(entries: &[&str]) -> Option<u64> {
    let mut sum: u64 = 0;
    for entry in entries {
        let (_, count) = entry.split_once(':')?;
        sum = sum.checked_add(count.parse().ok()?)?;
    }
    Some(sum)
}

impl SoupRow {
    /// Writes this row as one record, with its fields in the order of `COLUMNS`.
    pub fn write(&self, writer: &mut csv::Writer<impl Write>, with_census: bool) -> csv::Result<()> {
        let Setting { size, density, edges, rule, symmetry, .. } = &*self.job.setting;
        let settled_at: &dyn Display = match &self.settled_at {
            Some(generation) => generation,
            None => &"",
        };
        let final_density = self.population as f64 / size.cells() as f64;
        let mut fields: Vec<&dyn Display> = vec![size, density, &self.job.seed, edges, rule, symmetry, settled_at];
        fields.extend([&self.generation as &dyn Display, &self.population, &final_density]);
        if let Some(totals) = &self.totals {
            let counts = [&totals.objects, &totals.still_lifes, &totals.oscillators, &totals.ships, &totals.unnamed];
            fields.extend(counts.map(|count| count as &dyn Display));
            fields.push(&totals.kinds);
        }
        fields.resize(columns(with_census).len(), &"");
        let mut text = String::with_capacity(32);
        for field in fields {
            text.clear();
            write!(text, "{field}").expect("a string takes any text");
            writer.write_field(&text)?;
        }
        // Writing an empty record ends the one whose fields have just been written.
        writer.write_record(None::<&[u8]>)
    }

    /// Parses a row whose `fields` are in the order of `COLUMNS`. An error names the column and its fault.
    pub fn parse(
        fields: &[&str; COLUMNS.len()],
        with_census: bool,
        settings: &mut KnownSettings,
    ) -> Result<Self, String> {
        let fields = RowFields(fields);
        let setting = settings.parse(fields)?;
        let seed = fields.whole_number("seed")?;
        // The final density is not read, because it follows from the population. But if that field is empty, the row
        // has been cut short.
        if fields.is_blank("final_density") {
            return Err("final_density is empty".into());
        }
        let settled_at = if fields.is_blank("settled_at") { None } else { Some(fields.whole_number("settled_at")?) };
        let generation = fields.whole_number("generation")?;
        let population = fields.whole_number("population")?;

        // A soup that did not settle may have no census, even in a sweep with one.
        let is_uncounted = settled_at.is_none() && CENSUS_COLUMNS.iter().all(|column| fields.is_blank(column));
        let totals = if with_census && !is_uncounted { Some(Box::new(CensusTotals::parse(fields)?)) } else { None };
        Ok(Self { job: Job { setting, seed }, settled_at, generation, population, totals })
    }
}

/// The text of a row's fields, in the order of `COLUMNS`.
#[derive(Clone, Copy)]
struct RowFields<'a>(&'a [&'a str; COLUMNS.len()]);

impl<'a> RowFields<'a> {
    /// Returns the field in the column of this name.
    fn text(self, column: &str) -> &'a str {
        self.0[COLUMNS.iter().position(|&name| name == column).expect("it is a column")]
    }

    fn is_blank(self, column: &str) -> bool {
        self.text(column).is_empty()
    }

    fn whole_number(self, column: &str) -> Result<u64, String> {
        let text = self.text(column);
        // A spreadsheet or a data frame may have added zeros as decimals. If so, it may also have rounded a number that
        // is too large for a float, so such a number is refused.
        if let Some((digits, "0" | "00")) = text.split_once(['.', ','])
            && let Ok(number) = digits.parse::<u64>()
            && number < EXACT_FLOAT_LIMIT
        {
            return Ok(number);
        }
        text.parse().map_err(|_| {
            format!("{column} is {text:?}, not a whole number in plain digits (a spreadsheet may have reformatted it)")
        })
    }
}

/// Parses a field. An error names the field's column.
fn parse_field<T: FromStr<Err: Display>>(column: &str, text: &str) -> Result<T, String> {
    text.parse().map_err(|error| format!("{column} is {text:?}, but {error}"))
}
