//! A census's results as text, as JSON and as CSV.

use std::io::Write;
use std::path::Path;

use anyhow::Context;

use crate::api::{Census, ObjectCount};
use crate::app::cli::console::UsageError;
use crate::app::cli::object_table::{ObjectRow, ObjectTable};
use crate::app::cli::summary::RunSummary;
use crate::app::cli::table::labelled_lines;
use crate::census::ObjectClass;
use crate::life::Point;
use crate::support::output::OutputFile;
use crate::support::wording::grouped;

/// A kind gets a `view` command if there is only one of it, or if it makes up less than this fraction of all objects.
const RARE_FRACTION: f64 = 1e-5;

/// Returns the command that shows the object at a place, or `None` if the world cannot be opened a second time.
type ViewCommand<'a> = &'a dyn Fn(Point) -> Option<String>;

#[derive(serde::Serialize)]
struct KindRow {
    #[serde(flatten)]
    object: ObjectRow,
    cells: u64,
    /// `x` and `y` are the position of the topmost object of this kind.
    x: i64,
    y: i64,
    /// For a rare kind, the command that shows one.
    view: Option<String>,
}

impl KindRow {
    fn new(kind: &ObjectCount, all_objects: u64, view_command: ViewCommand<'_>) -> Self {
        let object = ObjectRow::new(&kind.apgcode, kind.count, all_objects as f64);
        let (x, y) = kind.places[0];
        let is_rare =
            kind.count == 1 || object.share < RARE_FRACTION || ObjectClass::of(&kind.apgcode) == ObjectClass::Unnamed;
        let view = if is_rare { view_command(Point { x, y }) } else { None };
        Self { object, cells: kind.cells, x, y, view }
    }
}

#[derive(serde::Serialize)]
pub struct Results {
    #[serde(flatten)]
    summary: RunSummary,
    /// A map from apgcode to count. Like `kinds`, it is null if the run was stopped before the count.
    objects: Option<serde_json::Map<String, serde_json::Value>>,
    kinds: Option<Vec<KindRow>>,
}

impl Results {
    pub fn new(summary: RunSummary, census: Option<&Census>, view_command: ViewCommand<'_>) -> Self {
        let Some(census) = census else { return Self { summary, objects: None, kinds: None } };
        let all_objects = census.total();
        Self {
            summary,
            objects: Some(census.kinds.iter().map(|kind| (kind.apgcode.clone(), kind.count.into())).collect()),
            kinds: Some(census.kinds.iter().map(|kind| KindRow::new(kind, all_objects, view_command)).collect()),
        }
    }

    pub fn to_text(&self) -> String {
        let Some(rows) = &self.kinds else { return self.summary.to_string() };
        let all_objects: u64 = rows.iter().map(|row| row.object.count).sum();
        let totals = labelled_lines([("objects", Some(grouped(all_objects))), ("kinds", Some(grouped(rows.len())))]);
        let mut text = format!("{}\n{totals}", self.summary);
        let mut table = ObjectTable::new();
        for row in rows {
            table.add(&row.object, None, row.view.as_deref());
        }
        if !table.is_empty() {
            text += &format!("\n\n{table}");
        }
        text
    }

    fn to_csv(&self) -> anyhow::Result<Vec<u8>> {
        // The header is written separately, so that an empty world has one too.
        let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        table.write_record(["apgcode", "name", "count", "share", "cells", "x", "y", "view"])?;
        for row in self.kinds.iter().flatten() {
            table.serialize((&row.object, row.cells, row.x, row.y, &row.view))?;
        }
        Ok(table.into_inner()?)
    }
}

/// The file that `--out` names, known to be writable before any work starts.
pub struct Listing<'a> {
    path: &'a Path,
    is_json: bool,
    file: OutputFile,
}

impl<'a> Listing<'a> {
    pub fn open(path: &'a Path) -> anyhow::Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if !["", "csv", "json"].contains(&extension.as_str()) {
            let fault = format!("--out writes the objects as .csv or .json, not .{extension}; --save keeps the world");
            return Err(UsageError(fault).into());
        }
        let file = OutputFile::create(path).with_context(|| path.display().to_string())?;
        Ok(Self { path, is_json: extension == "json", file })
    }

    /// Writes the file, unless the run was stopped before the count.
    pub fn write(mut self, results: &Results) -> anyhow::Result<()> {
        if results.kinds.is_none() {
            return Ok(());
        }
        let bytes = if self.is_json {
            (serde_json::to_string_pretty(results)? + "\n").into_bytes()
        } else {
            results.to_csv()?
        };
        let name = || self.path.display().to_string();
        self.file.write_all(&bytes).with_context(name)?;
        self.file.finish().with_context(name)
    }
}
