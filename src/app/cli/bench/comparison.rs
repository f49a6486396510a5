//! The default benchmark: the engines' rates and the verdict on them, and then drawing and the soup search.

use anyhow::ensure;

use super::engines::{self, Job};
use super::failure::{Failure, Section};
use super::{BenchFlags, chart, frames, measure, search, verdict};
use crate::app::cli::console::{Status, notice, print};
use crate::engine::{Backend, Engine, Grid};
use crate::gpu::{Adapter, Adapters, GpuError};
use crate::life::Size;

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
    failures: Vec<Failure>,
    verdict: String,
}

/// Prints each part as soon as it is known, unless the output is JSON. A measurement that fails gets a row of its own,
/// and makes the status `Failed` at the end.
pub fn run(flags: &BenchFlags, backends: &[Backend], sizes: &[Size], adapters: &Adapters) -> anyhow::Result<Status> {
    let plot = flags.plot.open()?;
    let show = |text: String| if flags.json { Ok(()) } else { print(text) };
    let checks_against_reference = flags.rule.range() <= LONGEST_RANGE_FOR_REFERENCE;
    if !checks_against_reference {
        notice("the reference is too slow for so long a range, so the other engines are not checked against it");
    }
    let jobs = plan_jobs(flags, backends, sizes, checks_against_reference)?;

    let (rows, mut failures) = engines::measure(&jobs)?;
    let threads = backends.iter().find_map(|backend| backend.hardware().cpu_threads());
    let has_hardware = !adapters.list.iter().all(Adapter::is_software);
    let comparison = threads.and_then(|threads| engines::comparison(&rows, threads));
    let verdict = match comparison {
        None if failures.iter().any(|failure| failure.engine == Engine::Gpu.to_string()) => verdict::GPU_FAILED.into(),
        _ => verdict::verdict(has_hardware, comparison),
    };
    let mut table = engines::table(&rows, &flags.rule.to_string(), flags.edges.name());
    table.rows.extend(failures.iter().map(Failure::cells));
    show(format!("{table}\n\n{verdict}"))?;
    let plotted = match plot {
        Some(plot) => plot.write(chart::figure(&rows, &flags.rule, flags.edges)),
        None => Ok(()),
    };

    let fast_backends = || backends.iter().filter(|backend| backend.engine() != Engine::Reference);
    let mut frame_times = Vec::new();
    for backend in fast_backends().filter(|_| !adapters.list.is_empty()) {
        let size = flags.size.first().copied().unwrap_or_else(|| backend.default_size(&flags.rule));
        let device = flags
            .hardware
            .options()
            .engine(Engine::Cpu)
            .open()?
            .with_backend(backend.clone())
            .drawing_gpu()
            .map_err(anyhow::Error::from);
        match device.and_then(|device| frames::measure(backend, &device, size, &flags.rule)) {
            Ok(times) => frame_times.extend(times),
            Err(error) => failures.push(Failure::new(Section::Frames, backend, Some(size), &error)),
        }
    }
    let mut table = frames::table(&frame_times);
    table.rows.extend(failures.iter().filter(|failure| failure.section == Section::Frames).map(Failure::cells));
    if !table.rows.is_empty() {
        show(format!("\n{table}"))?;
    }

    let mut search_rates = Vec::new();
    for backend in fast_backends() {
        if backend.hardware().gpu().is_some_and(|gpu| gpu.profile.uses_fxc) {
            notice(format!("the GPU's search is left out: {}", GpuError::NeedsDxc("search")));
            continue;
        }
        match search::measure(backend) {
            Ok(rate) => search_rates.push(rate),
            Err(error) => failures.push(Failure::new(Section::Search, backend, None, &error)),
        }
    }
    let mut table = search::table(&search_rates);
    table.rows.extend(failures.iter().filter(|failure| failure.section == Section::Search).map(Failure::cells));
    if !table.rows.is_empty() {
        show(format!("\n{table}"))?;
    }

    let results = Results {
        version: env!("CARGO_PKG_VERSION"),
        rule: flags.rule.to_string(),
        edges: flags.edges.name(),
        results: rows,
        frames: frame_times,
        search: search_rates,
        failures,
        verdict,
    };
    if flags.json {
        print(serde_json::to_string(&results)?)?;
    }
    plotted?;
    let Some(first) = results.failures.first() else { return Ok(Status::Done) };
    notice(format!("{} of the measurements failed, the first because {}", results.failures.len(), first.error));
    Ok(Status::Failed)
}

/// Each engine on each grid that it can hold. The reference gets one small grid in place of those that would take it
/// too long.
fn plan_jobs<'a>(
    flags: &BenchFlags,
    backends: &'a [Backend],
    sizes: &[Size],
    checks_against_reference: bool,
) -> anyhow::Result<Vec<Job<'a>>> {
    let smallest = sizes.iter().map(|size| size.cells()).min().unwrap_or(0);
    let cost = measure::reference_cost(&flags.rule);
    let mut jobs = Vec::new();
    for &size in sizes {
        let grid = flags.grid(size);
        grid.check()?;
        for backend in backends {
            let job = |grid: Grid| Job { grid, backend, checks_against_reference };
            let is_large = size.cells() > LARGEST_FOR_REFERENCE / cost;
            let is_unasked_reference = backend.engine() == Engine::Reference && flags.engine.is_empty();
            if is_unasked_reference && (is_large || !checks_against_reference) {
                if checks_against_reference && size.cells() == smallest {
                    jobs.push(job(flags.grid(Size::square(1024 / cost.isqrt() as u32))));
                }
                continue;
            }
            match backend.check(&grid) {
                Ok(()) => jobs.push(job(grid.clone())),
                Err(error) if flags.size.is_empty() => notice(error),
                Err(error) => return Err(error.into()),
            }
        }
    }
    ensure!(!jobs.is_empty(), measure::NOTHING_FITS);
    Ok(jobs)
}
