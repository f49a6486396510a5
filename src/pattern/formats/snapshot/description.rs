//! What a snapshot says besides its cells, and the JSON that holds it.

use std::error::Error;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::life::rule_table::RuleTable;
use crate::life::{Rect, RuleError, RuleLine, Soup};
use crate::pattern::{Header, Notes};

pub struct Description {
    pub header: Header,
    /// The box around the cells that are not in state 0.
    pub bounds: Option<Rect>,
    /// How many bits of each cell's state the file holds.
    pub planes: u32,
}

/// The description as it is stored in JSON. The names of these fields are part of the format, so they are kept apart
/// from the program's types.
#[derive(Serialize, Deserialize)]
struct Fields {
    rule: Option<String>,
    /// The `.rule` file, if the rule is a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule_table: Option<String>,
    generation: u64,
    bounds: Option<BoundsFields>,
    planes: u32,
    soup: Option<SoupFields>,
    name: Option<String>,
    author: Option<String>,
    comments: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct BoundsFields {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

/// A soup's settings, stored as text in the form that people type. Text also keeps the density exact to its last digit.
#[derive(Serialize, Deserialize)]
struct SoupFields {
    seed: String,
    density: String,
    symmetry: String,
}

impl Description {
    pub fn to_json(&self) -> Vec<u8> {
        let Header { rule, generation, notes: Notes { name, author, comments }, soup } = self.header.clone();
        let bounds = self.bounds.map(|bounds| BoundsFields {
            x: bounds.left,
            y: bounds.top,
            width: bounds.width(),
            height: bounds.height(),
        });
        let soup = soup.map(|Soup { seed, density, symmetry, .. }| SoupFields {
            seed: seed.to_string(),
            density: density.to_string(),
            symmetry: symmetry.to_string(),
        });
        let rule_table = rule.as_ref().and_then(|line| Some(line.rule.table()?.text.clone()));
        let rule = rule.map(|line| line.to_string());
        let fields = Fields { rule, rule_table, generation, bounds, planes: self.planes, soup, name, author, comments };
        serde_json::to_vec(&fields).expect("strings and whole numbers are valid JSON")
    }

    pub fn from_json(json: &[u8]) -> Result<Self, Box<dyn Error>> {
        let Fields { rule, rule_table, generation, bounds, planes, soup, name, author, comments } =
            serde_json::from_slice(json)?;
        if !(1..=u8::BITS).contains(&planes) {
            return Err("a state has 1 to 8 bits".into());
        }
        let rule = match rule {
            Some(text) => Some(parse_rule(&text, rule_table.as_deref())?),
            None => None,
        };
        let soup = match soup {
            Some(fields) => Some(fields.checked()?),
            None => None,
        };
        let bounds = match bounds {
            Some(fields) => Some(fields.checked()?),
            None => None,
        };
        let header = Header { rule, generation, notes: Notes { name, author, comments }, soup };
        Ok(Self { header, bounds, planes })
    }
}

/// Parses a rule line. `table_text` is the `.rule` file that the line names, if the rule is a table.
fn parse_rule(text: &str, table_text: Option<&str>) -> Result<RuleLine, RuleError> {
    let Some(table_text) = table_text else { return text.parse() };
    let name = RuleLine::name_in(text);
    match RuleTable::parse(name, table_text) {
        Ok(table) => RuleLine::with_suffix_of(text, Arc::new(table).into()),
        Err(error) => Err(RuleError::Invalid { rule: name.into(), cause: error.to_string() }),
    }
}

impl BoundsFields {
    fn checked(self) -> Result<Rect, Box<dyn Error>> {
        let Self { x: left, y: top, width, height } = self;
        if width == 0 || height == 0 {
            return Err("its bounds hold no cell".into());
        }
        let bounds =
            Rect { left, top, right: left.saturating_add_unsigned(width), bottom: top.saturating_add_unsigned(height) };
        if !bounds.is_within_limit() {
            return Err("its cells lie too far from the origin".into());
        }
        Ok(bounds)
    }
}

impl SoupFields {
    fn checked(self) -> Result<Soup, Box<dyn Error>> {
        Ok(Soup {
            seed: self.seed.parse()?,
            density: self.density.parse()?,
            symmetry: self.symmetry.parse()?,
            region: None,
        })
    }
}
