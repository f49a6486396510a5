//! Times each engine on each grid, with every cell stepped.

use super::failure::{Failure, Section};
use super::measure::{self, PROOF_GENERATIONS};
use super::verdict::Comparison;
use crate::app::cli::progress;
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::{Table, percent};
use crate::engine::{Backend, Engine, Grid};
use crate::life::Size;
use crate::support::threads::Threads;
use crate::support::wording::{abbreviated, grouped};

/// One engine on one grid.
pub struct Job<'a> {
    pub grid: Grid,
    pub backend: &'a Backend,
    /// Whether the rule's range is short enough for the reference to check the engine.
    pub checks_against_reference: bool,
}

#[derive(serde::Serialize)]
pub struct Row {
    pub engine: String,
    pub width: u32,
    pub height: u32,
    /// The median of the samples.
    pub cell_updates_per_second: f64,
    generations_per_second: f64,
    pub slowest: f64,
    pub fastest: f64,
    generations: u64,
    speedup_over_cpu: Option<f64>,
    speedup_over_reference: Option<f64>,
    pub hardware: String,
    software_adapter: bool,
}

/// Returns a row for each job that succeeded, and a failure for each other one.
pub fn measure(jobs: &[Job<'_>]) -> anyhow::Result<(Vec<Row>, Vec<Failure>)> {
    let bar = progress::bar("measuring", jobs.len() as u64);
    let cpu = Backend::cpu(Threads::start(None)?);
    let mut checked_engines = vec![Engine::Reference];
    let mut rows = Vec::new();
    let mut failures = Vec::new();
    for job in bar.wrap_iter(jobs.iter()) {
        bar.set_prefix(format!("{} at {}", job.backend.engine(), job.grid.size));
        match measure_job(job, &cpu, &mut checked_engines) {
            Ok(row) => rows.push(row),
            Err(error) => failures.push(Failure::new(Section::Results, job.backend, Some(job.grid.size), &error)),
        }
    }
    compare(&mut rows);
    Ok((rows, failures))
}

/// `checked_engines` are those that have already matched the reference.
fn measure_job(job: &Job<'_>, cpu: &Backend, checked_engines: &mut Vec<Engine>) -> anyhow::Result<Row> {
    let Job { grid, backend, .. } = job;
    if job.checks_against_reference && !checked_engines.contains(&backend.engine()) {
        measure::check_against_reference(backend, grid)?;
        checked_engines.push(backend.engine());
    }
    let timing = measure::time(backend, grid)?;
    if backend.engine() != Engine::Cpu && cpu.fits(grid) {
        measure::check([backend, cpu], grid, timing.generations.min(PROOF_GENERATIONS))?;
    }
    Ok(Row::new(backend, grid.size, timing))
}

impl Row {
    pub fn cells(&self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }

    fn new(backend: &Backend, size: Size, timing: measure::RateSamples) -> Self {
        Self {
            engine: backend.engine().to_string(),
            width: size.width(),
            height: size.height(),
            cell_updates_per_second: timing.median,
            generations_per_second: timing.median / size.cells() as f64,
            slowest: timing.slowest,
            fastest: timing.fastest,
            generations: timing.generations,
            speedup_over_cpu: None,
            speedup_over_reference: None,
            hardware: backend.hardware().name(),
            software_adapter: backend.hardware().gpu().is_some_and(|gpu| gpu.adapter.is_software()),
        }
    }
}

/// Fills in the speed-ups. Where the reference did not run, its last rate stands in.
fn compare(rows: &mut [Row]) {
    for index in 0..rows.len() {
        let own = &rows[index];
        let of_kind = |kind: Engine| rows.iter().filter(move |row| row.engine == kind.to_string());
        let at_this_size = |kind| of_kind(kind).find(|row| (row.width, row.height) == (own.width, own.height));
        let over = |row: &Row| own.cell_updates_per_second / row.cell_updates_per_second;
        let over_cpu = at_this_size(Engine::Cpu).map(over);
        let over_reference = at_this_size(Engine::Reference).or(of_kind(Engine::Reference).next_back()).map(over);
        rows[index].speedup_over_cpu = over_cpu;
        rows[index].speedup_over_reference = over_reference;
    }
}

/// A hardware GPU against the CPU's `threads`, on the largest grid that both ran.
pub fn comparison(rows: &[Row], threads: usize) -> Option<Comparison> {
    let of_hardware = rows.iter().filter(|row| row.engine == Engine::Gpu.to_string() && !row.software_adapter);
    let compared = of_hardware.filter_map(|row| {
        let size = Size::of(row.width, row.height);
        let gpu_rate = row.cell_updates_per_second;
        Some(Comparison { size, gpu_rate, cpu_rate: gpu_rate / row.speedup_over_cpu?, threads })
    });
    compared.max_by_key(|comparison| comparison.size.cells())
}

/// A row's rate over another's, such as "57 times slower". A row that is compared with itself says nothing.
fn in_words(speedup: Option<f64>) -> String {
    let Some(speedup) = speedup.filter(|&speedup| speedup != 1.0) else { return "-".into() };
    let (factor, direction) = if speedup > 1.0 { (speedup, "faster") } else { (1.0 / speedup, "slower") };
    let number = if factor >= 10.0 { grouped(factor.round() as u64) } else { format!("{factor:.1}") };
    if number == "1.0" { "about the same".into() } else { format!("{number} times {direction}") }
}

pub fn table(rows: &[Row], rule: &str, edges: &str) -> Table<8> {
    let cells = |row: &Row| {
        [
            row.engine.clone(),
            Size::of(row.width, row.height).to_string(),
            abbreviated(row.cell_updates_per_second),
            abbreviated(row.generations_per_second),
            percent((row.fastest - row.slowest) / row.cell_updates_per_second),
            in_words(row.speedup_over_cpu),
            in_words(row.speedup_over_reference),
            row.hardware.clone(),
        ]
    };
    Table {
        caption: format!(
            "Stepping every cell of a 50% soup, under {rule} with {edges} edges. A rate is the median of {} samples,\n\
             and its spread is from slowest to fastest. An engine gets a rate only if its cells are right.",
            measure::SAMPLES
        ),
        headings: [
            ("engine", Left),
            ("size", Left),
            ("cell updates/s", Right),
            ("generations/s", Right),
            ("spread", Right),
            ("vs cpu", Right),
            ("vs reference", Right),
            ("hardware", Left),
        ],
        rows: rows.iter().map(cells).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_reads_as_words() {
        let speedups = [Some(0.0176), Some(2.54), Some(123_456.0), Some(0.98), Some(1.0), None];
        let wanted = ["57 times slower", "2.5 times faster", "123,456 times faster", "about the same", "-", "-"];
        assert_eq!(speedups.map(in_words), wanted);
    }
}
