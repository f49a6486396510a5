//! `ashfield bench`

mod frames;
mod measure;
mod soup;
mod tune;

use std::cell::LazyCell;
use std::fmt;
use std::time::Duration;

use super::flags;
use super::hardware::HardwareFlags;
use super::{Status, UsageError, notice, print_results, progress};
use crate::engine::{Backend, EngineKind, Grid};
use crate::gpu::{Adapter, Adapters};
use crate::life::{Edges, Rule, Size, abbreviated};
use measure::PROOF_GENERATIONS;

/// Measure the engines against each other
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ashfield bench
  ashfield bench --size 1k,4k --engine cpu --threads 1
  ashfield bench --size 2k --rule HighLife --json
  ashfield bench --soup --size 2k
  ashfield bench --tune")]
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
    #[arg(long, default_value = "B3/S23")]
    rule: Rule,
    /// Instead, run a soup to this generation with and without skipping what has settled [default: 24000]
    #[arg(long, value_name = "GENS", num_args = 0..=1, default_missing_value = "24000", value_parser = clap::value_parser!(u64).range(1..))]
    soup: Option<u64>,
    /// Instead, find and remember the GPU's fastest settings for Life, taking about this long a grid [default: 120]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "120", value_parser = flags::positive_number)]
    #[arg(conflicts_with_all = ["soup", "engine", "rule"])]
    tune: Option<f64>,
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
}

/// Unless it is asked for by name, the reference stops here. Its rate hardly depends on the size.
const LARGEST_FOR_REFERENCE: u64 = 4096 * 4096;

const NOTHING_FITS: &str = "none of the usual grids fits the memory budget; give a smaller --size";

/// Every engine must first agree with the reference on this grid, which is no multiple of anything.
const PROOF_SIZE: Size = Size::of(509, 251);

#[derive(serde::Serialize)]
struct Results {
    version: &'static str,
    rule: String,
    edges: &'static str,
    results: Vec<Row>,
    frames: Vec<frames::FrameTime>,
}

#[derive(serde::Serialize)]
struct Row {
    engine: String,
    width: u32,
    height: u32,
    /// The median of the samples.
    cell_updates_per_second: f64,
    slowest: f64,
    fastest: f64,
    generations: u64,
    speedup_over_cpu: Option<f64>,
    speedup_over_reference: Option<f64>,
    hardware: String,
    software_adapter: bool,
}

pub fn execute(flags: BenchFlags) -> anyhow::Result<Status> {
    if flags.edges == Edges::Open {
        return Err(UsageError("bench needs a grid of a fixed size; use --edges wrap or --edges dead".into()).into());
    }
    let adapters = LazyCell::new(Adapters::find);
    let backends = backends(&flags, || &adapters)?;
    let grid = |size: Size| Grid { size, wraps: flags.edges == Edges::Wrap, rule: flags.rule.clone() };
    if let Some(generations) = flags.soup {
        let results = soup::Results::measure(&backends, &flags.size, grid, generations)?;
        return print_results(&results, flags.json);
    }
    let mut sizes = flags.size.clone();
    if sizes.is_empty() {
        let is_discrete = backends[0].device().is_some_and(|gpu| gpu.adapter.is_discrete());
        sizes.extend(
            [1024, 4096, 16_384, 65_536][..3 + usize::from(is_discrete)].iter().map(|&side| Size::square(side)),
        );
        sizes.retain(|&size| backends[0].fits(&grid(size)));
    }
    if let Some(seconds) = flags.tune {
        let (grids, time) = (
            sizes.into_iter().map(grid).collect::<Vec<_>>(),
            Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
        );
        anyhow::ensure!(!grids.is_empty(), NOTHING_FITS);
        return print_results(&tune::Results::measure(&backends[0], &grids, time)?, flags.json);
    }
    let smallest = sizes.iter().map(|size| size.cells()).min().unwrap_or(0);
    let mut jobs = Vec::new();
    for (&size, backend) in sizes.iter().flat_map(|size| backends.iter().map(move |backend| (size, backend))) {
        let is_too_slow =
            backend.kind() == EngineKind::Reference && flags.engine.is_empty() && size.cells() > LARGEST_FOR_REFERENCE;
        match backend.check(&grid(size)) {
            _ if is_too_slow && size.cells() == smallest => jobs.push((Size::square(1024), backend)),
            _ if is_too_slow => {}
            Ok(()) => jobs.push((size, backend)),
            Err(error) if flags.size.is_empty() => notice(error),
            Err(error) => return Err(error.into()),
        }
    }
    anyhow::ensure!(!jobs.is_empty(), NOTHING_FITS);

    let bar = progress::bar("measuring", jobs.len() as u64);
    for backend in backends.iter().filter(|backend| backend.kind() != EngineKind::Reference) {
        measure::check([backend, &Backend::reference()], &grid(PROOF_SIZE), PROOF_GENERATIONS)?;
    }
    let witness = Backend::cpu(None)?;
    let mut rows = Vec::new();
    for (size, backend) in jobs {
        bar.set_prefix(format!("{} at {size}", backend.kind()));
        let timing = measure::time(backend, &grid(size))?;
        if backend.kind() != EngineKind::Cpu && witness.fits(&grid(size)) {
            measure::check([backend, &witness], &grid(size), timing.generations.min(PROOF_GENERATIONS))?;
        }
        rows.push(Row::new(backend, size, timing));
        bar.inc(1);
    }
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
    drop(bar);

    compare(&mut rows);
    let results = Results {
        version: env!("CARGO_PKG_VERSION"),
        rule: flags.rule.to_string(),
        edges: flags.edges.name(),
        results: rows,
        frames,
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
    ] {
        if flags.engine.is_empty()
            && flags.soup.is_some()
            && (kind == EngineKind::Reference
                || kind == EngineKind::Gpu && adapters().list.iter().all(Adapter::is_software))
        {
            // These would take hours over a whole soup.
        } else if flags.engine.is_empty() && kind == EngineKind::Gpu && adapters().list.is_empty() {
            notice("no graphics adapter was found, so the GPU engine is left out");
        } else if flags.engine.is_empty() || flags.engine.contains(&name) {
            backends.push(flags.hardware.backend(kind, &adapters)?);
        }
    }
    Ok(backends)
}

impl Row {
    fn new(backend: &Backend, size: Size, timing: measure::Timing) -> Self {
        Self {
            engine: backend.kind().to_string(),
            width: size.width(),
            height: size.height(),
            cell_updates_per_second: timing.median,
            slowest: timing.slowest,
            fastest: timing.fastest,
            generations: timing.generations,
            speedup_over_cpu: None,
            speedup_over_reference: None,
            hardware: backend.hardware_name(),
            software_adapter: backend.device().is_some_and(|gpu| gpu.adapter.is_software()),
        }
    }
}

/// Fills in the speed-ups. Where the reference did not run, its last rate stands in.
fn compare(rows: &mut [Row]) {
    for index in 0..rows.len() {
        let own = &rows[index];
        let of_kind = |kind: EngineKind| rows.iter().filter(move |row| row.engine == kind.to_string());
        let at_this_size = |kind| of_kind(kind).find(|row| (row.width, row.height) == (own.width, own.height));
        let over = |row: &Row| own.cell_updates_per_second / row.cell_updates_per_second;
        let over_cpu = at_this_size(EngineKind::Cpu).map(over);
        let over_reference =
            at_this_size(EngineKind::Reference).or(of_kind(EngineKind::Reference).next_back()).map(over);
        (rows[index].speedup_over_cpu, rows[index].speedup_over_reference) = (over_cpu, over_reference);
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |[engine, size, rate, spread, cpu, reference, hardware]: [&str; 7]| {
            writeln!(out, "{engine:<10} {size:<13} {rate:>14} {spread:>7} {cpu:>9} {reference:>13}  {hardware}")
        };
        line(["engine", "size", "cell updates/s", "spread", "vs cpu", "vs reference", "hardware"])?;
        let times = |factor: Option<f64>| match factor {
            None => "-".into(),
            Some(factor) => format!("{factor:.*}x", (2.0 - factor.log10().floor()).clamp(0.0, 5.0) as usize),
        };
        for row in &self.results {
            let (size, rate) = (format!("{}x{}", row.width, row.height), abbreviated(row.cell_updates_per_second));
            let spread = format!("{:.1}%", 100.0 * (row.fastest - row.slowest) / row.cell_updates_per_second);
            line([
                &row.engine,
                &size,
                &rate,
                &spread,
                &times(row.speedup_over_cpu),
                &times(row.speedup_over_reference),
                &row.hardware,
            ])?;
        }
        write!(
            out,
            "\n{}, {} edges, every cell stepped. The median of {} samples; the spread is from slowest to fastest.\n\
             The engines' digests agree.",
            self.rule,
            self.edges,
            measure::SAMPLES
        )?;
        if self.frames.is_empty() {
            Ok(())
        } else {
            writeln!(out).and_then(|()| frames::write_table(out, &self.frames))
        }
    }
}
