//! Finds the step kernel's fastest configuration for an adapter, by changing one parameter at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::checks::CHECK_GENERATIONS;
use super::listener::{Listener, Omission};
use super::soup_world::digest_after;
use super::{NOTHING_FITS, as_text, rate};
use crate::api::{Device, Engine};
use crate::engine::{Backend, Grid, KernelConfig, Tuned, tuning};
use crate::gpu::Gpu;

/// A configuration wins only if it is this many times as fast as the best so far. A smaller gain may be noise.
const MIN_GAIN: f64 = 1.02;

#[derive(serde::Serialize)]
pub struct TuningResults {
    pub adapter: String,
    /// The path of the file that the best configurations are saved in.
    #[serde(rename = "record")]
    pub saved_in: String,
    #[serde(rename = "results")]
    pub grids: Vec<TunedGrid>,
}

/// The best configuration that was found for one grid, beside the default one.
#[derive(serde::Serialize)]
pub struct TunedGrid {
    #[serde(serialize_with = "as_text")]
    engine: Engine,
    pub width: u32,
    pub height: u32,
    #[serde(rename = "shape")]
    pub config: KernelConfig,
    pub cell_updates_per_second: f64,
    #[serde(rename = "default_shape")]
    default_config: KernelConfig,
    pub default_cell_updates_per_second: f64,
    #[serde(rename = "shapes_tried")]
    pub configs_tried: usize,
}

/// Tunes the GPU `device` for each grid, and saves each result as soon as it is known. After `time_per_grid`, no
/// further configuration is started on a grid.
pub fn tune(
    device: &Device,
    grids: &[Grid],
    time_per_grid: Duration,
    listener: &mut dyn Listener,
) -> anyhow::Result<TuningResults> {
    ensure!(!grids.is_empty(), NOTHING_FITS);
    let gpu = device.backend.hardware().gpu().expect("only a GPU is tuned");
    let cpu = Device::open(Engine::Cpu)?;
    let path = tuning::path().context("there is no configuration folder for the results; set HOME")?;
    let save = |found: &[Tuned]| tuning::save(&path, &gpu.adapter, found).with_context(|| path.display().to_string());
    // Saving first finds out before the work whether the results can be kept.
    save(&[])?;

    let mut tuned_grids = Vec::new();
    for grid in grids {
        device.backend.check(grid)?;
        let cpu_digest = digest_after(&cpu, grid, CHECK_GENERATIONS)?;
        let tuned = Tuner { device, gpu, grid, cpu_digest }.find_best(time_per_grid, listener)?;
        save(&[Tuned { cells: grid.size.cells(), config: tuned.config }])?;
        tuned_grids.push(tuned);
    }
    Ok(TuningResults { adapter: gpu.adapter.label(), saved_in: path.display().to_string(), grids: tuned_grids })
}

/// Times configurations on one grid.
struct Tuner<'a> {
    device: &'a Device,
    gpu: &'a Gpu,
    grid: &'a Grid,
    /// The digest that the CPU engine gives, and that every configuration must give too.
    cpu_digest: String,
}

#[derive(Clone, Copy)]
struct TimedConfig {
    config: KernelConfig,
    /// The rate in cell updates a second.
    rate: f64,
}

impl TimedConfig {
    fn clearly_beats(self, other: Self) -> bool {
        self.rate > MIN_GAIN * other.rate
    }
}

impl Tuner<'_> {
    fn find_best(&self, time_limit: Duration, listener: &mut dyn Listener) -> anyhow::Result<TunedGrid> {
        let started = Instant::now();
        let size = self.grid.size;
        listener.begin(KernelConfig::VARIATIONS.len());
        listener.working_on(size.to_string());
        let mut default = self.time(KernelConfig::choose(self.gpu.profile, &self.gpu.limits, size, &self.grid.rule))?;
        let mut best = default;
        let mut tried = vec![default.config];
        for vary in KernelConfig::VARIATIONS {
            for config in vary(best.config) {
                // One configuration beside the default is tried, however short the time limit is.
                let is_out_of_time = tried.len() > 1 && started.elapsed() >= time_limit;
                if is_out_of_time || tried.contains(&config) || !self.is_worth_trying(config) {
                    continue;
                }
                tried.push(config);
                match self.time(config) {
                    Ok(timed) if timed.clearly_beats(best) => best = timed,
                    Ok(_) => {}
                    Err(error) => listener.left_out(Omission::Kernel { config, error }),
                }
            }
            listener.part_done();
        }

        // The best of many noisy figures is too high, so the winner must win again.
        if best.config != default.config {
            default = self.time(default.config)?;
            best = self.time(best.config)?;
            if !best.clearly_beats(default) {
                best = default;
            }
        }
        Ok(TunedGrid {
            engine: Engine::Gpu,
            width: size.width(),
            height: size.height(),
            config: best.config,
            cell_updates_per_second: best.rate,
            default_config: default.config,
            default_cell_updates_per_second: default.rate,
            configs_tried: tried.len(),
        })
    }

    fn is_worth_trying(&self, config: KernelConfig) -> bool {
        config.is_valid(&self.gpu.limits)
            && config.compiles_quickly(self.gpu.profile, &self.grid.rule)
            && config.suits_width(self.grid.size.width())
    }

    /// Checks and times one configuration. It opens the adapter anew for that, since a configuration that hangs or
    /// crashes takes its device with it.
    fn time(&self, config: KernelConfig) -> anyhow::Result<TimedConfig> {
        let tuned = vec![Tuned { cells: self.grid.size.cells(), config }];
        let backend = Backend::tuned_gpu(Gpu::open(&self.gpu.adapter)?, tuned);
        let device = self.device.with_backend(backend.with_memory(self.device.backend.memory()));
        let digest = digest_after(&device, self.grid, CHECK_GENERATIONS)?;
        ensure!(
            digest == self.cpu_digest,
            "{} gave digest {digest}, and the CPU {}",
            self.gpu.adapter.label(),
            self.cpu_digest
        );
        Ok(TimedConfig { config, rate: rate::measure(&device, self.grid)?.median })
    }
}
