//! `ashfield bench`

mod engines;
mod frames;
mod measure;
mod patterns;
mod report;
mod search;
mod soup;
mod tune;
mod verdict;

use std::cell::LazyCell;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::console::{Status, UsageError, notice, print_results};
use super::flags;
use super::hardware::HardwareFlags;
use crate::engine::{Backend, EngineKind, Grid};
use crate::gpu::{Adapter, Adapters};
use crate::life::{Edges, Rule, Size};

/// Measure the engines against each other
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield bench
  ashfield bench --size 1k,4k --engine cpu --threads 1
  ashfield bench --size 2k --rule HighLife --json
  ashfield bench --soup --size 2k
  ashfield bench --patterns acorn gosper-gun --gens 1000
  ashfield bench --tune
  ashfield bench --report report.md")]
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

/// Unless it is asked for by name, the reference stops here. Its rate hardly depends on the size.
const LARGEST_FOR_REFERENCE: u64 = 4096 * 4096;

/// Beyond this, the reference would take too long on even the smallest torus.
const LONGEST_RANGE_FOR_REFERENCE: u32 = 25;

#[derive(serde::Serialize)]
struct Results {
    version: &'static str,
    rule: String,
    edges: &'static str,
    results: Vec<engines::Row>,
    frames: Vec<frames::FrameTime>,
    search: Vec<search::SearchRate>,
    verdict: String,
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
    let grid = |size: Size| Grid { size, edges: flags.edges, rule: flags.rule.clone() };
    if let Some(generations) = flags.soup {
        let results = soup::Results::measure(&backends, &flags.size, grid, generations)?;
        return print_results(&results, flags.json);
    }
    let mut sizes = flags.size.clone();
    if sizes.is_empty() {
        sizes.extend(backends[0].defaults().bench_sides.iter().map(|&side| Size::square(side)));
        sizes.retain(|&size| backends[0].fits(&grid(size)));
    }
    if let Some(seconds) = flags.tune {
        let (grids, time) = (
            sizes.into_iter().map(grid).collect::<Vec<_>>(),
            Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
        );
        anyhow::ensure!(!grids.is_empty(), measure::NOTHING_FITS);
        return print_results(&tune::Results::measure(&backends[0], &grids, time)?, flags.json);
    }
    let smallest = sizes.iter().map(|size| size.cells()).min().unwrap_or(0);
    let (cost, suits_reference) =
        (measure::reference_cost(&flags.rule), flags.rule.reach() <= LONGEST_RANGE_FOR_REFERENCE);
    if !suits_reference {
        notice("the reference is too slow for so long a range, so the other engines are not checked against it");
    }
    let mut jobs = Vec::new();
    for (&size, backend) in sizes.iter().flat_map(|size| backends.iter().map(move |backend| (size, backend))) {
        grid(size).check()?;
        let is_large = size.cells() > LARGEST_FOR_REFERENCE / cost;
        let is_too_slow =
            backend.kind() == EngineKind::Reference && flags.engine.is_empty() && (is_large || !suits_reference);
        match backend.check(&grid(size)) {
            _ if is_too_slow && suits_reference && size.cells() == smallest => {
                jobs.push((grid(Size::square(1024 / cost.isqrt() as u32)), backend));
            }
            _ if is_too_slow => {}
            Ok(()) => jobs.push((grid(size), backend)),
            Err(error) if flags.size.is_empty() => notice(error),
            Err(error) => return Err(error.into()),
        }
    }
    anyhow::ensure!(!jobs.is_empty(), measure::NOTHING_FITS);

    for backend in backends.iter().filter(|backend| suits_reference && backend.kind() != EngineKind::Reference) {
        measure::check_against_reference(backend, &jobs[0].0)?;
    }
    let rows = engines::measure(&jobs)?;
    let mut frames = Vec::new();
    for backend in
        backends.iter().filter(|backend| backend.kind() != EngineKind::Reference && !adapters.list.is_empty())
    {
        let size = flags.size.first().copied().unwrap_or_else(|| backend.default_size(&flags.rule));
        frames.extend(frames::measure(
            backend,
            &flags.hardware.drawing_device(backend, &adapters)?,
            size,
            &flags.rule,
        )?);
    }

    let searchers = backends.iter().filter(|backend| backend.kind() != EngineKind::Reference);
    let search = searchers.map(search::measure).collect::<Result<_, _>>()?;

    let threads = backends.iter().find_map(Backend::cpu_threads);
    let has_hardware = !adapters.list.iter().all(Adapter::is_software);
    let verdict = verdict::verdict(has_hardware, threads.and_then(|threads| engines::comparison(&rows, threads)));
    let results = Results {
        version: env!("CARGO_PKG_VERSION"),
        rule: flags.rule.to_string(),
        edges: flags.edges.name(),
        results: rows,
        frames,
        search,
        verdict,
    };
    print_results(&results, flags.json)
}

fn backends<'a>(flags: &BenchFlags, adapters: impl Fn() -> &'a Adapters) -> anyhow::Result<Vec<Backend>> {
    if flags.tune.is_some() {
        return Ok(vec![flags.hardware.backend(EngineKind::Gpu, adapters)?]);
    }
    let mut backends = Vec::new();
    for (name, kind) in [
        (BenchEngine::Gpu, EngineKind::Gpu),
        (BenchEngine::Cpu, EngineKind::Cpu),
        (BenchEngine::Reference, EngineKind::Reference),
        (BenchEngine::Hashlife, EngineKind::HashLife),
    ] {
        if kind == EngineKind::HashLife && flags.patterns.is_empty() {
            // It has no grid to time.
        } else if flags.engine.is_empty()
            && (flags.soup.is_some() || !flags.patterns.is_empty())
            && (kind == EngineKind::Reference
                || kind == EngineKind::Gpu && adapters().list.iter().all(Adapter::is_software))
        {
            // These would take hours over a whole run.
        } else if flags.engine.is_empty() && kind == EngineKind::Gpu && adapters().list.is_empty() {
            notice("no graphics adapter was found, so the GPU engine is left out");
        } else if flags.engine.is_empty() || flags.engine.contains(&name) {
            backends.push(flags.hardware.backend(kind, &adapters)?);
        }
    }
    if !flags.patterns.is_empty() && (flags.engine.is_empty() || flags.engine.contains(&BenchEngine::Auto)) {
        backends.push(flags.hardware.options().open(adapters, |_, _| {})?);
    }
    Ok(backends)
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n", engines::table(&self.results, &self.rule, self.edges))?;
        if !self.frames.is_empty() {
            writeln!(out, "{}\n", frames::table(&self.frames))?;
        }
        if !self.search.is_empty() {
            writeln!(out, "{}\n", search::table(&self.search))?;
        }
        out.write_str(&self.verdict)
    }
}
