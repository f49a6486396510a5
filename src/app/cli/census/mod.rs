//! `ashfield census`

mod results;

use std::path::{Path, PathBuf};

use super::console::{Status, notice};
use super::ending::Ending;
use super::flags::{self, WorldFlags};
use super::hardware::EngineFlags;
use super::outputs::{self, Destination, OutputFlag, StdoutUse, SummaryStream};
use super::progress::WorldProgress;
use super::signals;
use super::summary::RunSummary;
use super::tiles::{self, TileFlags, TiledEnding};
use crate::api::{Census, Device, Error, TiledSetup, TiledSoup, World};
use crate::app::usage::{close_up_arguments, path_argument, region_view_command, repeatable_arguments, shell_command};
use crate::census::IsotropicRule;
use crate::life::Point;
use crate::soups::tiles::{region_around, rounded_side};
use crate::support::output::is_stdout;
use crate::support::shard::Shard;
use crate::world::is_reusable_pattern_name;
use crate::world::run::DEFAULT_CAP;
use results::{Listing, Results};

/// Run a world until it settles, then name and count every object in it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield census --size 4k --seed 1
  ashfield census r-pentomino --json
  ashfield census --size 16k --out objects.csv --save ash.rle.gz
  ashfield census --size 256k --seed 1 --results soup.json")]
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
    tiles: TileFlags,
    /// Run in tiles, and keep each finished one in this file; the same command goes on from there
    #[arg(long, value_name = "FILE.json", help_heading = "Tiles", conflicts_with_all = ["pattern", "soup", "region"])]
    results: Option<PathBuf>,
    /// Run only every N-th tile, starting with the I-th, for --merge
    #[arg(long, value_name = "I/N", help_heading = "Tiles", requires = "results", allow_hyphen_values = true)]
    #[arg(value_parser = flags::shard)]
    shard: Option<Shard>,
    /// Join the results of shards, rerun the tiles that disagree, and print the census
    #[arg(long, value_name = "FILE.json", help_heading = "Tiles", num_args = 1..)]
    #[arg(conflicts_with_all = ["shard", "tile", "halo", "pattern", "soup", "size", "edges", "rule", "density", "seed", "symmetry", "region"])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    engine: EngineFlags,
}

pub fn execute(flags: CensusFlags) -> anyhow::Result<Status> {
    let out = OutputFlag { name: "--out", path: flags.out.as_deref() };
    let save = OutputFlag { name: "--save", path: flags.save.as_deref() };
    let summary_stream = flags.check_outputs(out, save)?;
    let asks_for_tiles = flags.tiles.are_given() || flags.results.is_some() || !flags.merge.is_empty();
    if asks_for_tiles {
        tiles::refuse_outputs(&[save])?;
    }
    flags.engine.hardware.limit_file_threads()?;
    let request = flags.world.request()?;
    let listing = flags.out.as_deref().map(Listing::open).transpose()?;
    let destination = flags.save.as_deref().map(Destination::open).transpose()?;

    let device = flags.engine.options().workload(request.workload(flags::generations_to_settle(flags.gens))).open()?;
    let spec = flags::resolve(request, &device.backend)?;
    IsotropicRule::of_world(&spec.rule, spec.edges)?;
    if asks_for_tiles || tiles::are_needed(&spec, &device.backend) {
        tiles::refuse_outputs_for(&spec, &device.backend, &[save])?;
        return count_in_tiles(&flags, &flags.engine.options().with_other_devices(device), listing, summary_stream);
    }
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
    let arguments = view_arguments(&world, saved_file);
    let view_command =
        |place| Some(shell_command("view", arguments.as_ref()?.iter().chain(&close_up_arguments(place))));
    let results = Results::new(summary, census.as_ref(), &view_command);
    let listed = listing.map_or(Ok(()), |listing| listing.write(&results));
    let printed = outputs::print_summary(&flags.format(&results)?, summary_stream);
    saved?;
    listed?;
    let status = ending.conclude(&world)?;
    printed?;
    Ok(status)
}

fn count_in_tiles(
    flags: &CensusFlags,
    devices: &[Device],
    listing: Option<Listing<'_>>,
    summary_stream: SummaryStream,
) -> anyhow::Result<Status> {
    let mut soup = flags.start_tiles(devices)?;
    soup.set_max_generations(flags.gens.unwrap_or(DEFAULT_CAP));
    signals::catch_interrupts()?;
    let ending = TiledEnding::of_run(&mut soup)?;

    let result = ending.result();
    let view_command = |place: Point| {
        let region = region_around(&soup.ledger, place);
        Some(region_view_command(&soup.ledger.tiling.world, region, result?.settled_at?, place))
    };
    let census = result.and_then(|result| result.census.as_ref());
    let results = Results::new(RunSummary::of_tiles(&soup, result, devices), census, &view_command);
    let listed = listing.map_or(Ok(()), |listing| listing.write(&results));
    let printed = outputs::print_summary(&flags.format(&results)?, summary_stream);
    listed?;
    let status = ending.conclude(&soup);
    printed?;
    Ok(status)
}

impl CensusFlags {
    /// Checks that no output would overwrite another or an input, and returns the stream for the summary.
    fn check_outputs(&self, out: OutputFlag<'_>, save: OutputFlag<'_>) -> anyhow::Result<SummaryStream> {
        let stdout = if self.json { StdoutUse::ReservedForJson } else { StdoutUse::Available };
        let summary_stream = outputs::check_outputs(stdout, &[out, save])?;
        outputs::check_input(self.world.pattern.as_deref(), out)?;
        let results = OutputFlag { name: "--results", path: self.results.as_deref() };
        outputs::check_outputs(StdoutUse::Available, &[results, out])?;
        for path in &self.merge {
            outputs::check_outputs(StdoutUse::Available, &[OutputFlag { name: "--merge", path: Some(path) }, out])?;
        }
        Ok(summary_stream)
    }

    fn start_tiles(&self, devices: &[Device]) -> Result<TiledSoup, Error> {
        if !self.merge.is_empty() {
            return TiledSoup::merge(&self.merge, self.results.as_deref(), devices);
        }
        let mut setup = self.tiles.apply_to(TiledSetup::census(self.world.setup()));
        if let Some(shard) = self.shard {
            setup = setup.shard(shard.index() + 1, shard.count());
        }
        if let Some(path) = &self.results {
            setup = setup.file(path);
        }
        let soup = setup.start_on(devices)?;
        if self.tiles.tile.is_some_and(|side| rounded_side(side) != soup.tiles().side) {
            notice("--tile has no effect, since the results file fixes the tiling");
        }
        Ok(soup)
    }

    fn format(&self, results: &Results) -> serde_json::Result<String> {
        if self.json { serde_json::to_string(results) } else { Ok(results.to_text()) }
    }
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
