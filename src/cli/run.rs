//! `ashfield run`

use std::cell::LazyCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;

use super::flags::{self, EngineFlags, WorldFlags};
use super::report::Report;
use super::{Status, UsageError, notice, print, progress};
use crate::gpu::Adapters;
use crate::life::grouped;
use crate::pattern::{Encoding, OutputFile};
use crate::universe::{Universe, UniverseError};

/// Run a soup or a pattern without a window, and print a summary
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield run --size 4k --seed 1 --gens 1000
  ashfield run --size 50 --edges dead --density 37% --out board.rle
  ashfield run r-pentomino --gens 1103 --json")]
pub struct RunFlags {
    /// Generations to run, on from the one that a file holds
    #[arg(long, value_name = "N", default_value = "1000", allow_negative_numbers = true, value_parser = flags::whole_number)]
    gens: u64,
    /// Save the result as .rle, .cells or .mc, each also with .gz; - is RLE on standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Step every cell, settled or not
    #[arg(long)]
    no_skip: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    engine: EngineFlags,
}

/// A file to save to, known to be writable before any work starts.
struct Destination<'a> {
    path: &'a Path,
    encoding: Encoding,
    file: OutputFile,
}

impl<'a> Destination<'a> {
    fn open(path: &'a Path) -> anyhow::Result<Self> {
        let open = || anyhow::Ok(Self { path, encoding: Encoding::of_path(path)?, file: OutputFile::create(path)? });
        open().with_context(|| path.display().to_string())
    }

    fn save(mut self, universe: &mut Universe) -> anyhow::Result<()> {
        let context = || self.path.display().to_string();
        universe.save(&mut self.file, self.encoding).with_context(context)?.iter().for_each(notice);
        self.file.finish().with_context(context)
    }
}

pub fn execute(flags: RunFlags) -> anyhow::Result<Status> {
    let pattern_takes_stdout = flags.out.as_deref().is_some_and(|path| path == "-" || path == "/dev/stdout");
    if pattern_takes_stdout && flags.json {
        return Err(UsageError("--json and --out - both need standard output; give --out a file".into()).into());
    }
    let request = flags.world.request()?;
    let destination = flags.out.as_deref().map(Destination::open).transpose()?;
    let adapters = LazyCell::new(Adapters::find);
    let backend = flags.engine.backend(|| &adapters)?;
    let world = flags::resolve(request, &backend)?;
    if let Some(Destination { path, encoding, .. }) = &destination {
        encoding.check(&world.rule).with_context(|| path.display().to_string())?;
    }

    progress::catch_interrupts()?;
    let mut universe = Universe::new(&world, &backend)?;
    universe.set_skipping(!flags.no_skip);
    let goal = flags::goal_after(universe.generation(), flags.gens)?;
    universe.synchronise()?;
    let started = Instant::now();
    let no_room = match progress::advance(&mut universe, goal, || true) {
        Err(error @ UniverseError::NoRoom { .. }) => Some(error),
        other => other.map(|()| None)?,
    };
    let report = Report::new(&world, &mut universe, started.elapsed())?;
    let is_interrupted = no_room.is_none() && universe.generation() < goal;
    if is_interrupted {
        notice(format!("interrupted at generation {}", grouped(universe.generation())));
    }

    // The summary holds the seed, so it is printed even if saving fails.
    let saved = destination.map_or(Ok(()), |destination| destination.save(&mut universe));
    let summary = if flags.json { serde_json::to_string(&report)? } else { report.to_string() };
    let printed = if pattern_takes_stdout { writeln!(std::io::stderr(), "{summary}") } else { print(summary) };
    saved?;
    no_room.map_or(Ok(()), Err)?;
    printed?;
    Ok(if is_interrupted { Status::Interrupted } else { Status::Done })
}
