//! `ashfield bench`: its flags, and the tables, charts and sentences that it prints. `app::bench` does the measuring.

mod bars;
mod best_adapter;
mod chart;
mod comparison;
mod failure;
mod frames;
mod patterns;
mod report;
mod search;
mod soup;
mod stepping;
mod tune;
mod verdict;

use std::path::PathBuf;
use std::time::Duration;

use super::console::{Status, UsageError, notice};
use super::flags;
use super::hardware::HardwareFlags;
use super::plot_flags::PlotFlags;
use crate::api::{Device, Engine};
use crate::app::bench::durations::Durations;
use crate::engine::Grid;
use crate::life::{Edges, Rule, Size};
use best_adapter::BestAdapter;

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
    flags.check()?;
    // A bad setting in the environment is refused at once, so that it does not fail each measurement in turn.
    Durations::get().map_err(|error| UsageError(error.to_string()))?;

    if let Some(path) = &flags.report {
        let max_size = flags.size.iter().copied().max_by_key(|size| size.cells());
        return report::write(path, &flags.hardware, max_size);
    }
    if let Some(seconds) = flags.tune {
        let gpu = flags.open(Engine::Gpu)?;
        let time_per_grid = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        return tune::run(&flags, &gpu, time_per_grid);
    }
    let devices = flags.open_devices()?;
    if flags.times_patterns() {
        patterns::run(&flags, &devices)
    } else if let Some(generations) = flags.soup {
        soup::run(&flags, &devices, generations)
    } else {
        comparison::run(&flags, &devices)
    }
}

impl BenchFlags {
    /// Refuses the combinations of flags that clap cannot.
    fn check(&self) -> Result<(), UsageError> {
        if self.edges == Edges::Open {
            return Err(UsageError("bench needs a grid of a fixed size; use --edges wrap or --edges dead".into()));
        }
        let names_hashlife = self.engine.contains(&BenchEngine::Hashlife) || self.engine.contains(&BenchEngine::Auto);
        if names_hashlife && !self.times_patterns() {
            let message = "HashLife runs only the open plane, and no bounded grid; time it with --patterns";
            return Err(UsageError(message.into()));
        }
        Ok(())
    }

    fn times_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    fn grid(&self, size: Size) -> Grid {
        Grid { size, edges: self.edges, rule: self.rule.clone() }
    }

    /// Returns the grids of `--size`, or without that flag those of the usual grids that fit on `device`.
    fn grids(&self, device: &Device) -> Vec<Grid> {
        if !self.size.is_empty() {
            return self.size.iter().map(|&size| self.grid(size)).collect();
        }
        let usual_sides = device.backend.hardware().defaults().bench_sides;
        let usual_grids = usual_sides.iter().map(|&side| self.grid(Size::square(side)));
        usual_grids.filter(|grid| device.backend.fits(grid)).collect()
    }

    /// Opens a device for each engine that is to be measured. Their order does not depend on that of `--engine`.
    fn open_devices(&self) -> anyhow::Result<Vec<Device>> {
        let chosen = if self.engine.is_empty() { self.default_engines() } else { self.engine.clone() };
        let mut devices = Vec::new();
        for (name, engine) in [
            (BenchEngine::Gpu, Engine::Gpu),
            (BenchEngine::Cpu, Engine::Cpu),
            (BenchEngine::Reference, Engine::Reference),
            (BenchEngine::Hashlife, Engine::HashLife),
            (BenchEngine::Auto, Engine::Auto),
        ] {
            if chosen.contains(&name) {
                devices.push(self.open(engine)?);
            }
        }
        Ok(devices)
    }

    /// Returns the engines that are measured without `--engine`.
    fn default_engines(&self) -> Vec<BenchEngine> {
        let mut engines = vec![BenchEngine::Cpu];
        if self.times_patterns() || self.soup.is_some() {
            // The reference and a software adapter are left out, since they would take hours over a whole run.
            if BestAdapter::find() == BestAdapter::Hardware {
                engines.push(BenchEngine::Gpu);
            }
        } else {
            engines.push(BenchEngine::Reference);
            if BestAdapter::find() == BestAdapter::Missing {
                notice("no graphics adapter was found, so the GPU engine is left out");
            } else {
                engines.push(BenchEngine::Gpu);
            }
        }
        // HashLife has no bounded grid to time, so it runs only patterns.
        if self.times_patterns() {
            engines.extend([BenchEngine::Hashlife, BenchEngine::Auto]);
        }
        engines
    }

    fn open(&self, engine: Engine) -> anyhow::Result<Device> {
        let mut options = self.hardware.options().engine(engine);
        // The automatic engine is only one of those that are measured, so it gives no notice if it finds no GPU.
        options.backend.notifier.on_no_gpu = |_, _| {};
        Ok(options.open()?)
    }
}
