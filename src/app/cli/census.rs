//! `ashfield census`

use std::cell::LazyCell;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::console::{Status, UsageError};
use super::ending::conclude;
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{self, Destination};
use super::progress::RunProgress;
use super::signals;
use super::summary::RunSummary;
use crate::app::usage::{path_argument, repeatable_arguments, shell_command};
use crate::census::{Census, IsotropicRule, ObjectClass, ObjectKind};
use crate::gpu::Adapters;
use crate::soups::search::{CountedWorld, ExactPath};
use crate::support::output::{OutputFile, is_stdout};
use crate::support::wording::grouped;
use crate::world::running::DEFAULT_CAP;
use crate::world::simulation;
use crate::world::{WorldSpec, names_pattern};

/// A kind is rare if there is only one, or if it makes up less than this share.
const RARE_SHARE: f64 = 1e-5;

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
    let outputs = [("--out", flags.out.as_deref()), ("--save", flags.save.as_deref())];
    let is_stdout_taken = outputs::check_outputs(flags.json, &outputs)?;
    outputs::check_input(flags.world.pattern.as_deref(), outputs[0])?;
    let input = flags.world.pattern.clone();
    let request = flags.world.request()?;
    let listing = flags.out.as_deref().map(Listing::open).transpose()?;
    let destination = flags.save.as_deref().map(Destination::open).transpose()?;
    let adapters = LazyCell::new(Adapters::find);
    let backend = flags.engine.backend(|| &adapters)?;
    let world = flags::resolve(request, &backend)?;
    IsotropicRule::of_world(&world.rule, world.edges)?;
    if let Some(destination) = &destination {
        destination.check(&world, input.as_deref())?;
    }

    signals::catch_interrupts()?;
    flags.engine.hardware.limit_host_threads()?;
    let mut progress = RunProgress::until_settled();
    let CountedWorld { mut simulation, ending, census } = match world.catagolue_soup() {
        Some(soup) if flags.gens.is_none() && world.topology().is_plane() => {
            ExactPath::new(backend).count(soup, &world, &mut progress)?
        }
        _ => {
            let mut simulation = simulation::create(&world, &backend)?;
            let cap = flags::goal_after(simulation.generation(), flags.gens.unwrap_or(DEFAULT_CAP))?;
            simulation.synchronise()?;
            CountedWorld::settled(&world, simulation, cap, &mut progress)?
        }
    };
    simulation.wait_idle()?;
    drop(progress);
    let report = RunSummary::of_settling(&world, &mut *simulation, &ending)?;

    // The results are printed even if a file cannot be written.
    let saved = destination.map_or(Ok(()), |destination| destination.save(&mut *simulation, &world));
    let saved_file = flags.save.as_deref().filter(|&path| saved.is_ok() && !is_stdout(path));
    let views = ViewCommands { world: &world, gens: simulation.generation() - world.first_generation(), saved_file };
    let results = Results::new(report, census.as_ref(), &views);
    let listed = listing.filter(|_| census.is_some()).map_or(Ok(()), |listing| listing.write(&results));
    let text = if flags.json { serde_json::to_string(&results)? } else { results.to_text() };
    let printed = outputs::print_summary(&text, is_stdout_taken);
    saved.and(listed)?;
    let status = conclude(ending, simulation.generation())?;
    printed?;
    Ok(status)
}

/// How the counted world can be opened in a window.
struct ViewCommands<'a> {
    world: &'a WorldSpec,
    gens: u64,
    saved_file: Option<&'a Path>,
}

impl ViewCommands<'_> {
    /// There is none if the world cannot be opened a second time.
    fn command(&self, kind: &ObjectKind) -> Option<String> {
        let world = match self.saved_file.and_then(Path::to_str).filter(|name| names_pattern(name)) {
            Some(name) => vec![path_argument(name)],
            None => [repeatable_arguments(self.world)?, vec!["--gens".into(), self.gens.to_string()]].concat(),
        };
        let camera =
            ["--center".into(), format!("{},{}", kind.places[0].x, kind.places[0].y), "--zoom".into(), "16".into()];
        Some(shell_command("view", world.iter().chain(&camera)))
    }
}

#[derive(serde::Serialize)]
struct Row {
    apgcode: String,
    name: Option<&'static str>,
    count: u64,
    share: f64,
    cells: u64,
    x: i64,
    y: i64,
    /// For a rare kind, the command that shows one.
    view: Option<String>,
}

#[derive(serde::Serialize)]
struct Results {
    #[serde(flatten)]
    report: RunSummary,
    /// From apgcode to count. Like `kinds`, it is null if the run was stopped before the count.
    objects: Option<serde_json::Map<String, serde_json::Value>>,
    kinds: Option<Vec<Row>>,
}

impl Results {
    fn new(report: RunSummary, census: Option<&Census>, views: &ViewCommands<'_>) -> Self {
        let total = census.map_or(0, Census::total);
        let row = |kind: &ObjectKind| {
            let share = kind.count as f64 / total as f64;
            let is_rare = kind.count == 1 || share < RARE_SHARE || kind.class() == ObjectClass::Unnamed;
            Row {
                apgcode: kind.code.clone(),
                name: kind.common_name(),
                count: kind.count,
                share,
                cells: kind.cells,
                x: kind.places[0].x,
                y: kind.places[0].y,
                view: is_rare.then(|| views.command(kind)).flatten(),
            }
        };
        let count = |kind: &ObjectKind| (kind.code.clone(), kind.count.into());
        Self {
            report,
            objects: census.map(|census| census.kinds.iter().map(count).collect()),
            kinds: census.map(|census| census.kinds.iter().map(row).collect()),
        }
    }

    fn to_text(&self) -> String {
        /// A few long codes should not push the whole table aside.
        const WIDEST_CODE: usize = 28;
        let Some(rows) = &self.kinds else { return self.report.to_string() };
        let total: u64 = rows.iter().map(|row| row.count).sum();
        let mut text =
            format!("{}\nobjects     {}\nkinds       {}", self.report, grouped(total), grouped(rows.len() as u64));
        let widest = |length: fn(&Row) -> usize, heading: &str| rows.iter().map(length).fold(heading.len(), usize::max);
        let codes = widest(|row| row.apgcode.len(), "apgcode").min(WIDEST_CODE);
        let names = widest(|row| row.name.map_or(0, str::len), "name");
        let counts = widest(|row| grouped(row.count).len(), "count");
        let line = |code: &str, name: &str, count: &str, share: &str| {
            format!("\n{code:<codes$}  {name:<names$}  {count:>counts$}  {share:>10}")
        };
        if !rows.is_empty() {
            text = text + "\n" + &line("apgcode", "name", "count", "share");
        }
        for row in rows {
            let decimals = if row.share < RARE_SHARE { 7 } else { 3 };
            let share = format!("{:.decimals$}%", 100.0 * row.share);
            text += &line(&row.apgcode, row.name.unwrap_or(""), &grouped(row.count), &share);
            text.extend(row.view.iter().map(|command| format!("\n    {command}")));
        }
        text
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
        let write = || {
            let mut text = Vec::new();
            if self.is_json {
                writeln!(text, "{}", serde_json::to_string_pretty(results)?)?;
            } else {
                // The header is written apart, so that an empty world has one too.
                let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(&mut text);
                table.write_record(["apgcode", "name", "count", "share", "cells", "x", "y", "view"])?;
                results.kinds.iter().flatten().try_for_each(|row| table.serialize(row))?;
            }
            self.file.write_all(&text)?;
            anyhow::Ok(self.file.finish()?)
        };
        write().with_context(|| self.path.display().to_string())
    }
}
