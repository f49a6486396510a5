//! `bench --report`: all that a GPU does, as Markdown that its owner can send in.

mod plan;
mod sections;

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::measure::{self, NOTHING_FITS};
use super::verdict::verdict;
use crate::app::cli::console::{Status, notice};
use crate::app::cli::hardware::HardwareFlags;
use crate::app::cli::progress;
use crate::app::cli::table::Align::Left;
use crate::app::cli::table::Table;
use crate::app::usage::with_advice;
use crate::engine::{Backend, Engine};
use crate::gpu::{Adapter, Adapters, Gpu, GpuOptions};
use crate::life::{Rule, Size};
use crate::support::output::{OutputFile, is_stdout};
use plan::Plan;
use sections::{Sections, life_on};

/// No section starts later. None is planned to take more than a minute.
const LATEST_START: Duration = Duration::from_secs(240);

type Section<'a> = fn(&mut Sections<'a>) -> anyhow::Result<String>;

/// No grid has more cells than `limit`.
pub fn write(
    path: &Path,
    hardware: &HardwareFlags,
    adapters: &Adapters,
    limit: Option<Size>,
) -> anyhow::Result<Status> {
    let started = Instant::now();
    let name = || path.display().to_string();
    let mut file = OutputFile::create(path).with_context(name)?;
    let usual = hardware.options().engine(Engine::Gpu).0.open(|| adapters)?;
    let adapter = &usual.hardware().gpu().expect("it is a GPU's").adapter;
    let device = Gpu::open_with(adapter, GpuOptions { timestamps: true, ..GpuOptions::of(adapter)? })?;
    let gpu = usual.moved_to(device.clone());
    let cpu = hardware.options().engine(Engine::Cpu).0.open(|| adapters)?;

    let bar = progress::bar("measuring", 8);
    let (plan, rate) = plan(&gpu, limit)?;
    let mut text = format!("# ashfield on a GPU\n\n{}", machine(&device, &cpu).to_markdown());
    let mut sections = Sections { gpu: &gpu, cpu: &cpu, device: &device, plan, rate, comparison: None };
    let all: [(&str, Section<'_>); 8] = [
        ("Sizes and edges", Sections::sizes),
        ("Rules", Sections::rules),
        ("Skipping", Sections::skipping),
        ("Census", Sections::census),
        ("Search", Sections::search),
        ("Starting", Sections::starting),
        ("Frames", Sections::frames),
        ("Stepping while drawing", Sections::viewing),
    ];
    // A fault is worth reporting too, and so is what was measured before it.
    let mut outcome = Ok(Status::Done);
    for (title, measure) in bar.wrap_iter(all.into_iter()) {
        bar.set_prefix(title.to_lowercase());
        let body = match (started.elapsed() < LATEST_START).then(|| measure(&mut sections)) {
            Some(Ok(table)) => table,
            Some(Err(error)) => {
                let cause = crate::app::cli::table::escape_markdown(&with_advice(error.as_ref()));
                outcome = outcome.and(Err(error));
                format!("This failed: {cause}.\n")
            }
            None => "This was not measured, since the time ran out.\n".into(),
        };
        text += &format!("\n## {title}\n\n{body}");
    }
    drop(bar);

    let has_hardware = !adapters.list.iter().all(Adapter::is_software);
    let verdict = verdict(has_hardware, sections.comparison.filter(|_| !adapter.is_software()));
    writeln!(file, "{text}\n{verdict}").with_context(name)?;
    file.finish().with_context(name)?;
    if !is_stdout(path) {
        notice(format!("the report is in {}. {verdict}", name()));
    }
    outcome
}

/// Also returns the rate that the plan is made for.
fn plan(gpu: &Backend, limit: Option<Size>) -> anyhow::Result<(Plan, f64)> {
    let fitting = gpu.largest_square(&Rule::life()).context(NOTHING_FITS)?;
    // Half the side leaves room for a rule of several planes, and for pictures.
    let largest = limit.unwrap_or(Size::square(1 << (fitting.width() / 2).max(1).ilog2()));
    gpu.check(&life_on(largest))?;
    ensure!(
        largest.width().min(largest.height()) >= 64,
        "a report needs a grid of 64x64 or more; give a larger --size or --memory"
    );
    measure::check_against_reference(gpu, &life_on(largest))?;
    let middling = std::cmp::min_by_key(gpu.default_size(&Rule::life()), largest, |size| size.cells());
    let rate = measure::time(gpu, &life_on(middling))?.median;
    Ok((Plan::new(rate, gpu.hardware().defaults().bench_sides, largest), rate))
}

fn machine(device: &Gpu, cpu: &Backend) -> Table<2> {
    let adapter = &device.adapter;
    let profile = device.profile;
    let busy = if device.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        "The GPU's busy share is the time in its compute passes, by its own timestamps."
    } else {
        "This adapter has no timestamp queries, so its busy share is not given."
    };
    let software =
        if adapter.is_software() { " This adapter runs on the CPU, so its figures say nothing of a GPU." } else { "" };
    let rows = [
        ("ashfield", env!("CARGO_PKG_VERSION").into()),
        ("adapter", format!("{}, {}", adapter.info.name, adapter.kind())),
        ("driver", format!("{}, through {}", adapter.driver(), adapter.info.backend)),
        ("profile", format!("{:?} maker, {:?}", profile.vendor, profile.class).to_lowercase()),
        ("CPU", cpu.hardware().name()),
        ("system", format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH)),
    ];
    Table {
        caption: format!("Made by `ashfield bench --report`. Times are by the wall clock. {busy}{software}"),
        headings: [("part", Left), ("name and version", Left)],
        rows: rows.map(|(part, name)| [part.into(), name]).into(),
    }
}
