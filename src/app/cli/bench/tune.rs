//! Finds the step kernel's fastest configuration for an adapter, by changing one parameter at a time.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::measure::{self, PROOF_GENERATIONS};
use crate::app::cli::console::notice;
use crate::app::cli::progress;
use crate::app::cli::table::Align::{Left, Right};
use crate::app::cli::table::Table;
use crate::app::usage::with_advice;
use crate::engine::tuning;
use crate::engine::{Backend, Grid, KernelConfig, Tuned};
use crate::gpu::Gpu;
use crate::life::Size;
use crate::life::tally::Digest;
use crate::support::threads::Threads;
use crate::support::wording::abbreviated;

/// A smaller gain may be noise.
const MIN_GAIN: f64 = 1.02;

#[derive(serde::Serialize)]
pub struct Results {
    version: &'static str,
    adapter: String,
    /// The file that they are saved in.
    record: String,
    results: Vec<Row>,
}

#[derive(serde::Serialize)]
struct Row {
    engine: &'static str,
    width: u32,
    height: u32,
    #[serde(rename = "shape")]
    config: KernelConfig,
    cell_updates_per_second: f64,
    #[serde(rename = "default_shape")]
    default_config: KernelConfig,
    default_cell_updates_per_second: f64,
    #[serde(rename = "shapes_tried")]
    configs_tried: usize,
}

/// Times configurations on one grid.
struct Tuner<'a> {
    backend: &'a Backend,
    gpu: &'a Gpu,
    grid: &'a Grid,
    /// The CPU engine's.
    digest: Digest,
}

impl Tuner<'_> {
    /// Each configuration gets a device of its own, since one that hangs or crashes takes its device with it.
    fn rate(&self, config: KernelConfig) -> anyhow::Result<f64> {
        let backend =
            Backend::tuned_gpu(Gpu::open(&self.gpu.adapter)?, vec![Tuned { cells: self.grid.size.cells(), config }])
                .with_memory(self.backend.memory());
        let digest = measure::digest_after(&backend, self.grid, PROOF_GENERATIONS)?;
        anyhow::ensure!(
            digest == self.digest,
            "{} gave digest {digest}, and the CPU {}",
            self.gpu.adapter.label(),
            self.digest
        );
        Ok(measure::time(&backend, self.grid)?.median)
    }

    fn search(&self, time: Duration) -> anyhow::Result<Row> {
        let started = Instant::now();
        let size = self.grid.size;
        let bar = progress::bar("tuning", KernelConfig::VARIATIONS.len() as u64).with_prefix(size.to_string());
        let default_config = KernelConfig::choose(self.gpu.profile, &self.gpu.limits, size, &self.grid.rule);
        let mut default_rate = self.rate(default_config)?;
        let mut tried = vec![default_config];
        let mut best = (default_config, default_rate);
        for vary in KernelConfig::VARIATIONS {
            for config in vary(best.0) {
                let is_in_time = tried.len() == 1 || started.elapsed() < time;
                if !is_in_time
                    || tried.contains(&config)
                    || !config.is_valid(&self.gpu.limits)
                    || !config.compiles_quickly(self.gpu.profile, &self.grid.rule)
                    || !config.suits_width(size.width())
                {
                    continue;
                }
                tried.push(config);
                match self.rate(config) {
                    Ok(rate) if rate > MIN_GAIN * best.1 => best = (config, rate),
                    Ok(_) => {}
                    Err(error) => bar
                        .suspend(|| notice(format!("the shape {config} is left out: {}", with_advice(error.as_ref())))),
                }
            }
            bar.inc(1);
        }
        // The best of many noisy figures is too high, so the winner must win again.
        if best.0 != default_config {
            default_rate = self.rate(default_config)?;
            let again = self.rate(best.0)?;
            best = if again > MIN_GAIN * default_rate { (best.0, again) } else { (default_config, default_rate) };
        }
        Ok(Row {
            engine: "gpu",
            width: size.width(),
            height: size.height(),
            config: best.0,
            cell_updates_per_second: best.1,
            default_config,
            default_cell_updates_per_second: default_rate,
            configs_tried: tried.len(),
        })
    }
}

impl Results {
    /// `backend` is a GPU's. It starts no new configuration on a grid after `time`.
    pub fn measure(backend: &Backend, grids: &[Grid], time: Duration) -> anyhow::Result<Self> {
        let gpu = backend.hardware().gpu().expect("only a GPU is tuned");
        let cpu = Backend::cpu(Threads::start(None)?);
        // Finds out before the work whether the results can be kept.
        let path = tuning::path().context("there is no configuration folder for the results; set HOME")?;
        let save =
            |found: &[Tuned]| tuning::save(&path, &gpu.adapter, found).with_context(|| path.display().to_string());
        save(&[])?;
        let mut results = Vec::new();
        for grid in grids {
            backend.check(grid)?;
            let row = Tuner { backend, gpu, grid, digest: measure::digest_after(&cpu, grid, PROOF_GENERATIONS)? }
                .search(time)?;
            save(&[Tuned { cells: grid.size.cells(), config: row.config }])?;
            results.push(row);
        }
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            adapter: gpu.adapter.label(),
            record: path.display().to_string(),
            results,
        })
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = |row: &Row| {
            let default = row.default_cell_updates_per_second;
            let best = row.cell_updates_per_second;
            let size = Size::of(row.width, row.height).to_string();
            let gain = format!("{:.2}x", best / default);
            [size, abbreviated(default), abbreviated(best), gain, row.configs_tried.to_string(), row.config.to_string()]
        };
        let table = Table {
            caption: format!(
                "Cell updates a second on {}, with the default kernel and the best one found.",
                self.adapter
            ),
            headings: [
                ("size", Left),
                ("default", Right),
                ("best", Right),
                ("gain", Right),
                ("tried", Right),
                ("best shape", Left),
            ],
            rows: self.results.iter().map(cells).collect(),
        };
        write!(out, "{table}\n\nThe shapes are kept in {}; remove it for the defaults.", self.record)
    }
}
