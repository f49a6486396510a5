//! The table in which `census`, `sweep` and `search` all list the objects that they have counted.

use std::fmt;

use super::table::Align::{Left, Right};
use super::table::{Align, align_columns};
use crate::census::names;
use crate::support::wording::grouped;

/// A fraction below this is printed with more decimals, so that it does not show as zero.
const TINY_FRACTION: f64 = 1e-5;

/// The digits of a share are padded to this width, so that the column is as wide with tiny fractions as without.
const MIN_SHARE_WIDTH: usize = 9;

/// A longer code gets a line of its own above its row, so that it does not push the other columns aside.
const MAX_CODE_WIDTH: usize = 28;

/// The fields that every list of objects has, in the table and in JSON.
#[derive(serde::Serialize)]
pub struct ObjectRow {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    /// The fraction of all objects that are of this kind.
    pub share: f64,
}

impl ObjectRow {
    pub fn new(apgcode: &str, count: u64, all_objects: f64) -> Self {
        Self { apgcode: apgcode.into(), name: names::of(apgcode), count, share: count as f64 / all_objects }
    }
}

/// Lists objects with their code, name, count and share. It has no line break at its end.
pub struct ObjectTable {
    /// The heading of a last column that says where to find each kind. It is empty if there is no such column.
    example_heading: &'static str,
    lines: Vec<[String; 5]>,
    /// For each row, a line to print under it.
    notes: Vec<Option<String>>,
}

impl ObjectTable {
    pub fn new() -> Self {
        Self::with_examples("")
    }

    pub fn with_examples(example_heading: &'static str) -> Self {
        Self { example_heading, lines: Vec::new(), notes: Vec::new() }
    }

    pub fn add(&mut self, row: &ObjectRow, example: Option<&str>, note: Option<&str>) {
        let decimals = if row.share < TINY_FRACTION { 7 } else { 3 };
        self.lines.push([
            row.apgcode.clone(),
            row.name.unwrap_or_default().into(),
            grouped(row.count),
            format!("{:>MIN_SHARE_WIDTH$.decimals$}%", 100.0 * row.share),
            example.unwrap_or_default().into(),
        ]);
        self.notes.push(note.map(String::from));
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }
}

impl fmt::Display for ObjectTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings: [(&str, Align); 5] =
            [("apgcode", Left), ("name", Left), ("count", Right), ("share", Right), (self.example_heading, Left)];
        let is_long = |code: &str| code.len() > MAX_CODE_WIDTH;
        let mut rows = self.lines.clone();
        for [code, ..] in rows.iter_mut().filter(|[code, ..]| is_long(code)) {
            code.clear();
        }
        let lines = align_columns(headings, &rows);
        out.write_str(&lines[0])?;
        for ((line, [code, ..]), note) in lines[1..].iter().zip(&self.lines).zip(&self.notes) {
            if is_long(code) {
                write!(out, "\n{code}")?;
            }
            write!(out, "\n{line}")?;
            if let Some(note) = note {
                write!(out, "\n    {note}")?;
            }
        }
        Ok(())
    }
}
