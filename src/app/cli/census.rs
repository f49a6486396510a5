//! `ashfield census`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::console::{Status, UsageError};
use super::ending::Ending;
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::object_table::{ObjectRow, ObjectTable};
use super::outputs::{self, Destination, OutputFlag, StdoutUse};
use super::progress::WorldProgress;
use super::signals;
use super::summary::RunSummary;
use super::table::labelled_lines;
use crate::api::{Census, Error, ObjectCount, World};
use crate::app::usage::{path_argument, repeatable_arguments, shell_command};
use crate::census::{IsotropicRule, ObjectClass};
use crate::support::output::{OutputFile, is_stdout};
use crate::support::wording::grouped;
use crate::world::is_reusable_pattern_name;
use crate::world::run::DEFAULT_CAP;

/// A kind gets a `view` command if there is only one of it, or if it makes up less than this fraction of all objects.
const RARE_FRACTION: f64 = 1e-5;

/// The zoom with which a rare kind's `view` command opens, in pixels per cell.
const VIEW_ZOOM: u32 = 16;

/// Run a world until it settles, then name and count every object in it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield census --size 4k --seed 1
  ashfield census r-pentomino --json
  ashfield census --size 16k --out objects.csv --save ash.rle.gz")]
pub struct CensusFlags {
    /// The most generations to run; a world that has not settled by then is counted as it is [default: 200000, but a
    /// --soup that grows for ever stops where `search` stops it]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = flags::count)]
    gens: Option<u64>,
    /// Write the objects as .csv or .json; - is CSV on standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Save the settled world, in any format that `run --out` writes
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: CensusFlags) -> anyhow::Result<Status> {
    let out = OutputFlag { name: "--out", path: flags.out.as_deref() };
    let save = OutputFlag { name: "--save", path: flags.save.as_deref() };
    let stdout = if flags.json { StdoutUse::ReservedForJson } else { StdoutUse::Available };
    let summary_stream = outputs::check_outputs(stdout, &[out, save])?;
    outputs::check_input(flags.world.pattern.as_deref(), out)?;
    flags.engine.hardware.limit_file_threads()?;
    let request = flags.world.request()?;
    let listing = flags.out.as_deref().map(Listing::open).transpose()?;
    let destination = flags.save.as_deref().map(Destination::open).transpose()?;

    let device = flags.engine.options().open()?;
    let spec = flags::resolve(request, &device.backend)?;
    IsotropicRule::of_world(&spec.rule, spec.edges)?;
    if let Some(destination) = &destination {
        destination.check(&spec, flags.world.pattern.as_deref())?;
    }
    flags::goal_after(spec.first_generation(), flags.gens.unwrap_or(DEFAULT_CAP))?;

    signals::catch_interrupts()?;
    let mut world = World::start(spec, &device)?;
    let (census, ending) = match settle_and_count(&mut world, flags.gens) {
        Ok(census) => (Some(census), Ending::Finished),
        Err(error) => (None, Ending::of(Err(error))?),
    };
    let summary = RunSummary::of_settling(&mut world)?;

    // The results are printed even if a file cannot be written.
    let saved = match destination {
        Some(destination) => destination.save(&mut world),
        None => Ok(()),
    };
    let saved_file = flags.save.as_deref().filter(|&path| saved.is_ok() && !is_stdout(path));
    let results = Results::new(summary, census.as_ref(), view_arguments(&world, saved_file).as_deref());
    let listed = match listing {
        Some(listing) if census.is_some() => listing.write(&results),
        _ => Ok(()),
    };
    let text = if flags.json { serde_json::to_string(&results)? } else { results.to_text() };
    let printed = outputs::print_summary(&text, summary_stream);

    saved?;
    listed?;
    let status = ending.conclude(&world)?;
    printed?;
    Ok(status)
}

fn settle_and_count(world: &mut World, max_generations: Option<u64>) -> Result<Census, Error> {
    let line = WorldProgress::until_settled();
    let show = |progress| line.show(progress);
    if max_generations.is_none() && world.spec.catagolue_soup().is_some() && world.spec.topology().is_plane() {
        return world.catagolue_census_with(show);
    }
    world.settle_with(max_generations.unwrap_or(DEFAULT_CAP), show)?;
    world.census_with(show)
}

/// Returns the arguments with which `view` opens the counted world, or `None` if it cannot be opened a second time.
fn view_arguments(world: &World, saved_file: Option<&Path>) -> Option<Vec<String>> {
    if let Some(name) = saved_file.and_then(Path::to_str).filter(|name| is_reusable_pattern_name(name)) {
        return Some(vec![path_argument(name)]);
    }
    let mut arguments = repeatable_arguments(&world.spec)?;
    arguments.push("--gens".into());
    arguments.push((world.generation() - world.spec.first_generation()).to_string());
    Some(arguments)
}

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
    fn new(kind: &ObjectCount, all_objects: u64, view_arguments: Option<&[String]>) -> Self {
        let object = ObjectRow::new(&kind.apgcode, kind.count, all_objects as f64);
        let (x, y) = kind.places[0];
        let is_rare =
            kind.count == 1 || object.share < RARE_FRACTION || ObjectClass::of(&kind.apgcode) == ObjectClass::Unnamed;
        let mut view = None;
        if is_rare && let Some(world) = view_arguments {
            let camera = ["--center".into(), format!("{x},{y}"), "--zoom".into(), VIEW_ZOOM.to_string()];
            view = Some(shell_command("view", world.iter().chain(&camera)));
        }
        Self { object, cells: kind.cells, x, y, view }
    }
}

#[derive(serde::Serialize)]
struct Results {
    #[serde(flatten)]
    summary: RunSummary,
    /// A map from apgcode to count. Like `kinds`, it is null if the run was stopped before the count.
    objects: Option<serde_json::Map<String, serde_json::Value>>,
    kinds: Option<Vec<KindRow>>,
}

impl Results {
    fn new(summary: RunSummary, census: Option<&Census>, view_arguments: Option<&[String]>) -> Self {
        let Some(census) = census else { return Self { summary, objects: None, kinds: None } };
        let all_objects = census.total();
        Self {
            summary,
            objects: Some(census.kinds.iter().map(|kind| (kind.apgcode.clone(), kind.count.into())).collect()),
            kinds: Some(census.kinds.iter().map(|kind| KindRow::new(kind, all_objects, view_arguments)).collect()),
        }
    }

    fn to_text(&self) -> String {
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
struct Listing<'a> {
    path: &'a Path,
    is_json: bool,
    file: OutputFile,
}

impl<'a> Listing<'a> {
    fn open(path: &'a Path) -> anyhow::Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        if !["", "csv", "json"].contains(&extension.as_str()) {
            let fault = format!("--out writes the objects as .csv or .json, not .{extension}; --save keeps the world");
            return Err(UsageError(fault).into());
        }
        let file = OutputFile::create(path).with_context(|| path.display().to_string())?;
        Ok(Self { path, is_json: extension == "json", file })
    }

    fn write(mut self, results: &Results) -> anyhow::Result<()> {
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
