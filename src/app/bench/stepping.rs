//! Compares the engines' rates of stepping, on several grids.

use anyhow::ensure;

use super::checks::{check_against_cpu, check_against_reference, reference_cost};
use super::failure::{Failure, MeasurementKind};
use super::listener::{Listener, Omission};
use super::rate::{self, RateSamples};
use super::{NOTHING_FITS, as_text};
use crate::api::{Device, Engine};
use crate::engine::Grid;
use crate::life::{Rule, Size};

/// The largest grid that the reference runs under Life, unless it is asked for by name. Its rate hardly depends on the
/// size.
const MAX_REFERENCE_CELLS: u64 = 4096 * 4096;

/// The side of the grid that the reference runs under Life if even the smallest grid is too large for it.
const SUBSTITUTE_REFERENCE_SIDE: u32 = 1024;

/// Under a rule with a longer range, the reference would take too long on even the smallest torus.
const MAX_REFERENCE_RANGE: u32 = 25;

/// Whether the rule's range is short enough for the reference to check the other engines.
pub fn reference_can_run(rule: &Rule) -> bool {
    rule.range() <= MAX_REFERENCE_RANGE
}

/// What is to be compared.
pub struct SteppingRequest<'a> {
    pub devices: &'a [Device],
    pub grids: &'a [Grid],
    /// Whether the user named the engines. If so, the reference runs every grid, however long that takes.
    pub are_engines_named: bool,
    /// Whether the user named the sizes. If so, a grid that does not fit is an error instead of being left out.
    pub are_sizes_named: bool,
}

pub struct SteppingResults {
    pub rates: Vec<SteppingRate>,
    pub failures: Vec<Failure>,
}

/// One engine's rate on one grid.
#[derive(serde::Serialize)]
pub struct SteppingRate {
    #[serde(serialize_with = "as_text")]
    pub engine: Engine,
    width: u32,
    height: u32,
    /// The median of the samples.
    pub cell_updates_per_second: f64,
    pub generations_per_second: f64,
    /// The slowest and the fastest sample, in cell updates a second.
    pub slowest: f64,
    pub fastest: f64,
    /// The number of generations in each sample.
    generations: u64,
    pub speedup_over_cpu: Option<f64>,
    pub speedup_over_reference: Option<f64>,
    pub hardware: String,
    software_adapter: bool,
}

/// The rates of the GPU and the CPU on one grid, in cell updates a second.
#[derive(Clone, Copy)]
pub struct GpuAndCpuRates {
    pub size: Size,
    pub gpu_rate: f64,
    pub cpu_rate: f64,
    pub cpu_threads: usize,
}

/// One engine to time on one grid.
struct Job<'a> {
    device: &'a Device,
    grid: Grid,
}

/// Times each engine on each grid. An engine that fails, or computes wrong cells, gets a failure instead of a rate.
pub fn measure(request: &SteppingRequest<'_>, listener: &mut dyn Listener) -> anyhow::Result<SteppingResults> {
    let jobs = plan_jobs(request, listener)?;
    listener.begin(jobs.len());
    let cpu = Device::open(Engine::Cpu)?;
    let mut checked_engines = vec![Engine::Reference];
    let mut rates = Vec::new();
    let mut failures = Vec::new();
    for job in &jobs {
        let size = job.grid.size;
        listener.working_on(format!("{} at {size}", job.device.engine()));
        match measure_job(job, &cpu, &mut checked_engines) {
            Ok(rate) => rates.push(rate),
            Err(error) => failures.push(Failure::new(MeasurementKind::Stepping, job.device, Some(size), &error)),
        }
        listener.part_done();
    }
    fill_in_speedups(&mut rates);
    Ok(SteppingResults { rates, failures })
}

/// Returns a job for each engine on each grid that it can hold. The reference gets one small grid in place of those
/// that would take it too long.
fn plan_jobs<'a>(request: &SteppingRequest<'a>, listener: &mut dyn Listener) -> anyhow::Result<Vec<Job<'a>>> {
    let min_cells = request.grids.iter().map(|grid| grid.size.cells()).min();
    let mut jobs = Vec::new();
    for grid in request.grids {
        grid.check()?;
        let cost = reference_cost(&grid.rule);
        for device in request.devices {
            if device.engine() == Engine::Reference && !request.are_engines_named {
                if !reference_can_run(&grid.rule) {
                    continue;
                }
                if grid.size.cells() > MAX_REFERENCE_CELLS / cost {
                    if Some(grid.size.cells()) == min_cells {
                        let size = Size::square(SUBSTITUTE_REFERENCE_SIDE / cost.isqrt() as u32);
                        jobs.push(Job { device, grid: Grid { size, ..grid.clone() } });
                    }
                    continue;
                }
            }
            match device.backend.check(grid) {
                Ok(()) => jobs.push(Job { device, grid: grid.clone() }),
                Err(error) if request.are_sizes_named => return Err(error.into()),
                Err(error) => listener.left_out(Omission::Grid(error)),
            }
        }
    }
    ensure!(!jobs.is_empty(), NOTHING_FITS);
    Ok(jobs)
}

/// Checks and times one job. `checked_engines` are those that have already matched the reference.
fn measure_job(job: &Job<'_>, cpu: &Device, checked_engines: &mut Vec<Engine>) -> anyhow::Result<SteppingRate> {
    let Job { device, grid } = job;
    if reference_can_run(&grid.rule) && !checked_engines.contains(&device.engine()) {
        check_against_reference(device, grid)?;
        checked_engines.push(device.engine());
    }
    let samples = rate::measure(device, grid)?;
    if device.engine() != Engine::Cpu {
        check_against_cpu(device, cpu, grid, &samples)?;
    }
    Ok(SteppingRate::new(device, grid.size, samples))
}

/// Compares each rate with the CPU's and the reference's on the same grid. On a grid that the reference did not run,
/// its last rate stands in.
fn fill_in_speedups(rates: &mut [SteppingRate]) {
    for index in 0..rates.len() {
        let own = &rates[index];
        let on_same_grid = |engine| rates.iter().find(|rate| rate.engine == engine && rate.size() == own.size());
        let last_of_reference = rates.iter().rfind(|rate| rate.engine == Engine::Reference);
        let speedup_over = |other: &SteppingRate| own.cell_updates_per_second / other.cell_updates_per_second;
        let over_cpu = on_same_grid(Engine::Cpu).map(speedup_over);
        let over_reference = on_same_grid(Engine::Reference).or(last_of_reference).map(speedup_over);
        rates[index].speedup_over_cpu = over_cpu;
        rates[index].speedup_over_reference = over_reference;
    }
}

impl SteppingResults {
    /// Returns the rates of a hardware GPU and the CPU on the largest grid that both ran, if there is one. `devices`
    /// are those that were measured.
    pub fn gpu_and_cpu_rates(&self, devices: &[Device]) -> Option<GpuAndCpuRates> {
        let cpu_threads = devices.iter().find_map(|device| device.backend.hardware().cpu_threads())?;
        let of_hardware_gpu = self.rates.iter().filter(|rate| rate.engine == Engine::Gpu && !rate.software_adapter);
        let pairs = of_hardware_gpu.filter_map(|rate| {
            let gpu_rate = rate.cell_updates_per_second;
            let cpu_rate = gpu_rate / rate.speedup_over_cpu?;
            Some(GpuAndCpuRates { size: rate.size(), gpu_rate, cpu_rate, cpu_threads })
        });
        pairs.max_by_key(|pair| pair.size.cells())
    }
}

impl SteppingRate {
    fn new(device: &Device, size: Size, samples: RateSamples) -> Self {
        Self {
            engine: device.engine(),
            width: size.width(),
            height: size.height(),
            cell_updates_per_second: samples.median,
            generations_per_second: samples.median / size.cells() as f64,
            slowest: samples.slowest,
            fastest: samples.fastest,
            generations: samples.generations,
            speedup_over_cpu: None,
            speedup_over_reference: None,
            hardware: device.name(),
            software_adapter: device.backend.hardware().gpu().is_some_and(|gpu| gpu.adapter.is_software()),
        }
    }

    pub fn size(&self) -> Size {
        Size::of(self.width, self.height)
    }
}
