//! `ashfield bench`

mod chart;
mod comparison;
mod engines;
mod failure;
mod frames;
mod measure;
mod patterns;
mod report;
mod search;
mod soup;
mod tune;
mod verdict;

use std::cell::LazyCell;
use std::path::PathBuf;
use std::time::Duration;

use super::console::{Status, UsageError, notice, print_results};
use super::flags;
use super::hardware::HardwareFlags;
use super::plot_flags::PlotFlags;
use crate::engine::{Backend, Engine, Grid};
use crate::gpu::{Adapter, Adapters};
use crate::life::{Edges, Rule, Size};

/// Measure the engines against each other
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield bench
  ashfield bench --size 1k,4k --engine cpu --threads 1
  ashfield bench --size 2k --rule HighLife --json
  ashfield bench --plot rates.svg
  ashfield bench --soup --size 2k
  ashfield bench --patterns acorn gosper-gun --gens 1000
  ashfield bench --tune
  ashfield bench --report report.md")]
#[command(mut_arg("plot", |plot| plot.conflicts_with_all(["soup", "patterns", "tune", "report"])))]
pub struct BenchFlags {
    /// The grids, each N or WxH [default: 1k, 4k and 16k, and 64k on a discrete GPU]
    #[arg(long, num_args = 1.., value_delimiter = ',')]
    size: Vec<Size>,
    /// The engines [default: all that this machine has]
    #[arg(long, num_args = 1.., value_delimiter = ',', ignore_case = true)]
    engine: Vec<BenchEngine>,
    /// wrap or dead
    #[arg(long, default_value = "wrap")]
    edges: Edges,
    /// Any rule that `run` takes
    #[arg(long, default_value = "B3/S23", value_parser = flags::rule)]
    rule: Rule,
    /// Instead, run a soup to this generation with and without skipping what has settled [default: 24000]
    #[arg(long, value_name = "GENS", num_args = 0..=1, default_missing_value = "24000", value_parser = flags::count_from_one::<u64>)]
    soup: Option<u64>,
    /// Instead, time these files or presets on each engine that can run them
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["soup", "tune", "report", "size", "rule", "edges"])]
    patterns: Vec<PathBuf>,
    /// The generations that each of --patterns is run for
    #[arg(long, value_name = "N", default_value = "16384", requires = "patterns", allow_negative_numbers = true)]
    #[arg(value_parser = flags::count_from_one::<u64>)]
    gens: u64,
    /// Instead, find and remember the GPU's fastest settings for Life, taking about this long a grid [default: 120]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "120", value_parser = flags::positive_number)]
    #[arg(conflicts_with_all = ["soup", "engine", "rule"])]
    tune: Option<f64>,
    /// Instead, measure all that a GPU does, within five minutes, and write it as Markdown. No grid is larger
    /// than --size [default: standard output]
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    #[arg(conflicts_with_all = ["soup", "tune", "engine", "rule", "edges", "json"])]
    report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    plot: PlotFlags,
    #[command(flatten)]
    hardware: HardwareFlags,
}

impl BenchFlags {
    fn grid(&self, size: Size) -> Grid {
        Grid { size, edges: self.edges, rule: self.rule.clone() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum BenchEngine {
    Gpu,
    Cpu,
    Reference,
    /// With --patterns only
    Hashlife,
    /// With --patterns only
    Auto,
}

pub fn execute(flags: BenchFlags) -> anyhow::Result<Status> {
    if flags.edges == Edges::Open {
        return Err(UsageError("bench needs a grid of a fixed size; use --edges wrap or --edges dead".into()).into());
    }
    let needs_patterns = |engine: &BenchEngine| matches!(engine, BenchEngine::Hashlife | BenchEngine::Auto);
    if flags.patterns.is_empty() && flags.engine.iter().any(needs_patterns) {
        return Err(UsageError(
            "HashLife runs only the open plane, and no bounded grid; time it with --patterns".into(),
        )
        .into());
    }
    let adapters = LazyCell::new(Adapters::find);
    if let Some(path) = &flags.report {
        return report::write(
            path,
            &flags.hardware,
            &adapters,
            flags.size.iter().copied().max_by_key(|size| size.cells()),
        );
    }
    let backends = backends(&flags, || &adapters)?;
    if !flags.patterns.is_empty() {
        return print_results(&patterns::Results::measure(&backends, &flags.patterns, flags.gens)?, flags.json);
    }
    let grid = |size: Size| flags.grid(size);
    if let Some(generations) = flags.soup {
        let results = soup::Results::measure(&backends, &flags.size, grid, generations)?;
        return print_results(&results, flags.json);
    }
    let mut sizes = flags.size.clone();
    if sizes.is_empty() {
        sizes.extend(backends[0].hardware().defaults().bench_sides.iter().map(|&side| Size::square(side)));
        sizes.retain(|&size| backends[0].fits(&grid(size)));
    }
    if let Some(seconds) = flags.tune {
        let grids = sizes.into_iter().map(grid).collect::<Vec<_>>();
        let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        anyhow::ensure!(!grids.is_empty(), measure::NOTHING_FITS);
        return print_results(&tune::Results::measure(&backends[0], &grids, time)?, flags.json);
    }
    comparison::run(&flags, &backends, &sizes, &adapters)
}

fn backends<'a>(flags: &BenchFlags, adapters: impl Fn() -> &'a Adapters) -> anyhow::Result<Vec<Backend>> {
    if flags.tune.is_some() {
        return Ok(vec![flags.hardware.options().engine(Engine::Gpu).0.open(adapters)?]);
    }
    let mut backends = Vec::new();
    for (name, kind) in [
        (BenchEngine::Gpu, Engine::Gpu),
        (BenchEngine::Cpu, Engine::Cpu),
        (BenchEngine::Reference, Engine::Reference),
        (BenchEngine::Hashlife, Engine::HashLife),
    ] {
        if kind == Engine::HashLife && flags.patterns.is_empty() {
            // It has no grid to time.
        } else if flags.engine.is_empty()
            && (flags.soup.is_some() || !flags.patterns.is_empty())
            && (kind == Engine::Reference || kind == Engine::Gpu && adapters().list.iter().all(Adapter::is_software))
        {
            // These would take hours over a whole run.
        } else if flags.engine.is_empty() && kind == Engine::Gpu && adapters().list.is_empty() {
            notice("no graphics adapter was found, so the GPU engine is left out");
        } else if flags.engine.is_empty() || flags.engine.contains(&name) {
            backends.push(flags.hardware.options().engine(kind).0.open(&adapters)?);
        }
    }
    if !flags.patterns.is_empty() && (flags.engine.is_empty() || flags.engine.contains(&BenchEngine::Auto)) {
        let mut options = flags.hardware.options();
        options.0.notifier.on_no_gpu = |_, _| {};
        backends.push(options.0.open(adapters)?);
    }
    Ok(backends)
}
