//! `bench --report`: all that a GPU does, as Markdown that its owner can send in.

mod sections;

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::best_adapter::BestAdapter;
use super::verdict;
use crate::api::Engine;
use crate::app::bench::report::ReportBench;
use crate::app::cli::console::{Status, notice};
use crate::app::cli::hardware::HardwareFlags;
use crate::app::cli::progress;
use crate::app::cli::table::escape_markdown;
use crate::app::usage::with_advice;
use crate::life::Size;
use crate::support::output::{OutputFile, is_stdout};
use sections::SECTIONS;

/// No section starts later than this. Since none is planned to take more than a minute, the report ends within five.
const MAX_TIME_BEFORE_SECTION: Duration = Duration::from_secs(240);

/// Measures the GPU and writes the report to `path`. No grid has more cells than `max_size`.
///
/// A section that fails does not end the report, since a fault is worth reporting too. The first such error is returned
/// once the report is written.
pub fn write(path: &Path, hardware: &HardwareFlags, max_size: Option<Size>) -> anyhow::Result<Status> {
    let started = Instant::now();
    let name = || path.display().to_string();
    let mut file = OutputFile::create(path).with_context(name)?;
    let best_adapter = BestAdapter::find();
    let gpu = hardware.options().engine(Engine::Gpu).open()?;
    let cpu = hardware.options().engine(Engine::Cpu).open()?;
    let mut bench = ReportBench::prepare(&gpu, cpu, max_size)?;

    let mut text = format!("# ashfield on a GPU\n\n{}", sections::machine(&bench));
    let mut first_error = None;
    let bar = progress::bar("measuring", SECTIONS.len() as u64);
    for section in bar.wrap_iter(SECTIONS.iter()) {
        bar.set_prefix(section.title.to_lowercase());
        text += &format!("\n## {}\n\n", section.title);
        if started.elapsed() >= MAX_TIME_BEFORE_SECTION {
            text += "This was not measured, since the time ran out.\n";
            continue;
        }
        match (section.measure)(&mut bench) {
            Ok(markdown) => text += &markdown,
            Err(error) => {
                text += &format!("This failed: {}.\n", escape_markdown(&with_advice(error.as_ref())));
                first_error.get_or_insert(error);
            }
        }
    }
    drop(bar);

    let verdict = match bench.gpu_and_cpu_rates() {
        Some(rates) if !bench.raw_gpu().adapter.is_software() => verdict::of_rates(rates),
        _ => verdict::without_rates(best_adapter).into(),
    };
    writeln!(file, "{text}\n{verdict}").with_context(name)?;
    file.finish().with_context(name)?;
    if !is_stdout(path) {
        notice(format!("the report is in {}. {verdict}", name()));
    }
    match first_error {
        Some(error) => Err(error),
        None => Ok(Status::Done),
    }
}
