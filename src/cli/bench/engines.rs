//! Times each engine on each grid, with every cell stepped.

use super::measure::{self, PROOF_GENERATIONS};
use super::verdict::Comparison;
use crate::cli::progress;
use crate::cli::table::Align::{Left, Right};
use crate::cli::table::{Table, format_ratio, percent};
use crate::engine::{Backend, EngineKind, Grid};
use crate::life::Size;
use crate::wording::abbreviated;

#[derive(serde::Serialize)]
pub struct Row {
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

pub fn measure(jobs: &[(Grid, &Backend)]) -> anyhow::Result<Vec<Row>> {
    let (bar, cpu) = (progress::bar("measuring", jobs.len() as u64), Backend::cpu(None)?);
    let mut rows = Vec::new();
    for (grid, backend) in bar.wrap_iter(jobs.iter()) {
        bar.set_prefix(format!("{} at {}", backend.kind(), grid.size));
        let timing = measure::time(backend, grid)?;
        if backend.kind() != EngineKind::Cpu && cpu.fits(grid) {
            measure::check([backend, &cpu], grid, timing.generations.min(PROOF_GENERATIONS))?;
        }
        rows.push(Row::new(backend, grid.size, timing));
    }
    compare(&mut rows);
    Ok(rows)
}

impl Row {
    fn new(backend: &Backend, size: Size, timing: measure::RateSamples) -> Self {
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

/// A hardware GPU against the CPU's `threads`, on the largest grid that both ran.
pub fn comparison(rows: &[Row], threads: usize) -> Option<Comparison> {
    let of_hardware = rows.iter().filter(|row| row.engine == EngineKind::Gpu.to_string() && !row.software_adapter);
    let compared = of_hardware.filter_map(|row| {
        let (size, gpu_rate) = (Size::of(row.width, row.height), row.cell_updates_per_second);
        Some(Comparison { size, gpu_rate, cpu_rate: gpu_rate / row.speedup_over_cpu?, threads })
    });
    compared.max_by_key(|comparison| comparison.size.cells())
}

pub fn table(rows: &[Row], rule: &str, edges: &str) -> Table<7> {
    let factor = |factor: Option<f64>| factor.map_or("-".into(), |factor| format_ratio(factor) + "x");
    let cells = |row: &Row| {
        [
            row.engine.clone(),
            Size::of(row.width, row.height).to_string(),
            abbreviated(row.cell_updates_per_second),
            percent((row.fastest - row.slowest) / row.cell_updates_per_second),
            factor(row.speedup_over_cpu),
            factor(row.speedup_over_reference),
            row.hardware.clone(),
        ]
    };
    Table {
        caption: format!(
            "Stepping every cell of a 50% soup, under {rule} with {edges} edges. A rate is the median of {} samples,\n\
             and its spread is from slowest to fastest. The engines' digests agree.",
            measure::SAMPLES
        ),
        headings: [
            ("engine", Left),
            ("size", Left),
            ("cell updates/s", Right),
            ("spread", Right),
            ("vs cpu", Right),
            ("vs reference", Right),
            ("hardware", Left),
        ],
        rows: rows.iter().map(cells).collect(),
    }
}
