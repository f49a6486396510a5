//! The measurements of `bench --report`, which cover all that a GPU does.

mod plan;
pub mod results;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};

use super::checks::{check_against_cpu, check_against_reference};
use super::durations::Durations;
use super::frames::{self, FrameTime};
use super::listener::Listener;
use super::rate::{self, RateSamples};
use super::search::{self, SearchRate};
use super::skipping::{self, SoupTimes};
use super::stepping::GpuAndCpuRates;
use super::{NOTHING_FITS, soup_world};
use crate::api::Device;
use crate::app::viewer;
use crate::engine::{Grid, Skipping};
use crate::gpu::{Gpu, GpuOptions};
use crate::life::{Edges, Rule, Size};
use crate::world::run::DEFAULT_CAP;
use plan::{MIN_SIDE, Plan, SOUP_GENERATIONS};
use results::{CensusTimes, GridRates, RuleRate, RuleRates, StartTime, ViewingRates};

/// The rules that are timed beside Life: two that count neighbours, one of Generations, and a sparse and a dense one in
/// Hensel's notation.
const RULES: [&str; 5] = ["B36/S23", "B35678/S5678", "345/2/4", "B3/S2-i34q", "B2ce3-ky4aqw5n/S1c2-k3aejr4-cz6k"];

/// One grid is so many cells narrower and lower than the largest, to show the cost of sides that are not round.
const ODD_WIDTH_CUT: u32 = 37;
const ODD_HEIGHT_CUT: u32 = 19;

/// The run with which starting is timed. It is small, so that opening and compiling take most of the time.
const START_SIZE: Size = Size::of(256, 256);
const START_GENERATIONS: u64 = 100;

/// The devices and the grids of a report. Each section is measured by a method of its own, so that the caller can go
/// on after one fails.
pub struct ReportBench {
    gpu: Device,
    cpu: Device,
    plan: Plan,
    /// Life's rate on a grid of medium size, in cell updates a second. The plan is made for this rate.
    life_rate: f64,
    gpu_and_cpu_rates: Option<GpuAndCpuRates>,
}

impl ReportBench {
    /// Opens the adapter of `gpu` again with timestamps, checks it against the reference, and chooses grids that suit
    /// its speed. No grid has more cells than `max_size`.
    pub fn prepare(gpu: &Device, cpu: Device, max_size: Option<Size>) -> anyhow::Result<Self> {
        let adapter = &raw_gpu_of(gpu).adapter;
        let with_timestamps = Gpu::open_with(adapter, GpuOptions { timestamps: true, ..GpuOptions::of(adapter)? })?;
        let gpu = gpu.with_backend(gpu.backend.moved_to(with_timestamps));

        let max_size = checked_max_size(&gpu, max_size)?;
        check_against_reference(&gpu, &life_on(max_size))?;
        let life_rate = rate::measure(&gpu, &life_on(default_size_up_to(&gpu, max_size)))?.median;
        let usual_sides = gpu.backend.hardware().defaults().bench_sides;
        let plan = Plan::new(life_rate, usual_sides, max_size, &Durations::get()?);
        Ok(Self { gpu, cpu, plan, life_rate, gpu_and_cpu_rates: None })
    }

    /// Returns the wgpu device that is measured, with its adapter.
    pub fn raw_gpu(&self) -> &Arc<Gpu> {
        raw_gpu_of(&self.gpu)
    }

    pub fn cpu(&self) -> &Device {
        &self.cpu
    }

    /// Returns the rates on the largest grid that both engines have run so far.
    pub fn gpu_and_cpu_rates(&self) -> Option<GpuAndCpuRates> {
        self.gpu_and_cpu_rates
    }

    /// Times Life on both engines on each planned torus. Then it times the GPU alone with dead edges, and on a torus
    /// whose sides are not round.
    pub fn sizes(&mut self) -> anyhow::Result<Vec<GridRates>> {
        let mut all_rates = Vec::new();
        for &size in &self.plan.sizes {
            let grid = life_on(size);
            let mut rates = self.rates_of_gpu_alone(&grid)?;
            if self.cpu.backend.fits(&grid) {
                let cpu_rate = rate::measure(&self.cpu, &grid)?.median;
                let cpu_threads = self.cpu.backend.hardware().cpu_threads().expect("it is the CPU engine");
                rates.cpu_rate = Some(cpu_rate);
                self.gpu_and_cpu_rates =
                    Some(GpuAndCpuRates { size, gpu_rate: rates.gpu.median, cpu_rate, cpu_threads });
            }
            all_rates.push(rates);
        }

        let largest = self.plan.largest();
        all_rates.push(self.rates_of_gpu_alone(&Grid { edges: Edges::Dead, ..life_on(largest) })?);
        let odd_width = largest.width().saturating_sub(ODD_WIDTH_CUT).max(1);
        let odd_height = largest.height().saturating_sub(ODD_HEIGHT_CUT).max(1);
        all_rates.push(self.rates_of_gpu_alone(&life_on(Size::of(odd_width, odd_height)))?);
        Ok(all_rates)
    }

    pub fn rules(&self) -> anyhow::Result<RuleRates> {
        let life = life_on(self.plan.rules_size);
        let life_rate = self.checked_gpu_rate(&life)?.median;
        let mut rules = Vec::new();
        for rule in RULES {
            let samples = self.checked_gpu_rate(&Grid { rule: rule.parse()?, ..life.clone() })?;
            rules.push(RuleRate { rule, samples });
        }
        Ok(RuleRates { size: life.size, life_rate, rules })
    }

    pub fn skipping(&self, listener: &mut dyn Listener) -> anyhow::Result<Vec<SoupTimes>> {
        skipping::measure(&self.gpu, &life_on(self.plan.soup_size), SOUP_GENERATIONS, listener)
    }

    pub fn census(&self) -> anyhow::Result<CensusTimes> {
        let size = self.plan.soup_size;
        let mut world = soup_world::start(&self.gpu, &life_on(size), Skipping::WhereItPays)?;
        let started = Instant::now();
        let queue_before = world.run.simulation().queue_time();
        let settled_at = world.settle(DEFAULT_CAP)?;
        let settling = started.elapsed();
        let busy_fraction = world.run.simulation().queue_time().busy_fraction_since(queue_before, settling);
        let objects = world.census()?.total();
        let total = started.elapsed();
        Ok(CensusTimes { size, settled_at, objects, total, settling, stepping: world.statistics().time, busy_fraction })
    }

    /// Times the search on the GPU and then on the CPU.
    pub fn search(&self) -> anyhow::Result<Vec<SearchRate>> {
        Ok(vec![search::measure(&self.gpu)?, search::measure(&self.cpu)?])
    }

    pub fn starting(&self) -> anyhow::Result<StartTime> {
        let started = Instant::now();
        let reopened = Gpu::open(&self.raw_gpu().adapter)?;
        let device = self.gpu.with_backend(self.gpu.backend.moved_to(reopened));
        soup_world::digest_after(&device, &life_on(START_SIZE), START_GENERATIONS)?;
        Ok(StartTime { size: START_SIZE, generations: START_GENERATIONS, total: started.elapsed() })
    }

    pub fn frames(&self) -> anyhow::Result<Vec<FrameTime>> {
        frames::measure(&self.gpu, self.viewed_size(), &Rule::life())
    }

    /// Times stepping with and without drawing. It must be the last measurement, since from then on the GPU is waited
    /// for as it is under a window.
    pub fn viewing(&self) -> anyhow::Result<ViewingRates> {
        let grid = life_on(self.viewed_size());
        let cells = grid.size.cells() as f64;
        let planned_generations = self.life_rate * Durations::get()?.report_viewing / cells;
        let generations = (planned_generations as u64).clamp(1, SOUP_GENERATIONS);

        let mut world = soup_world::start(&self.gpu, &grid, Skipping::WhereItPays)?;
        world.step(generations)?;
        let rate_without_drawing = world.statistics().cell_updates_per_second;
        drop(world);

        let spec = soup_world::spec(&grid);
        let drawn = viewer::time_offscreen(&spec, &self.gpu.backend, self.raw_gpu(), frames::RESOLUTION, generations)?;
        let seconds = drawn.elapsed.as_secs_f64();
        Ok(ViewingRates {
            size: grid.size,
            generations: drawn.generations,
            rate_without_drawing,
            rate_while_drawing: cells * drawn.generations as f64 / seconds,
            frames_per_second: f64::from(drawn.frames) / seconds,
            pictures_per_second: f64::from(drawn.pictures) / seconds,
        })
    }

    fn viewed_size(&self) -> Size {
        default_size_up_to(&self.gpu, self.plan.largest())
    }

    fn rates_of_gpu_alone(&self, grid: &Grid) -> anyhow::Result<GridRates> {
        Ok(GridRates {
            size: grid.size,
            edges: grid.edges,
            gpu: self.checked_gpu_rate(grid)?,
            cpu_rate: None,
            kernel: self.gpu.backend.hardware().kernel_config(grid),
        })
    }

    /// Times the GPU, and checks its cells against the CPU's.
    fn checked_gpu_rate(&self, grid: &Grid) -> anyhow::Result<RateSamples> {
        let samples = rate::measure(&self.gpu, grid)?;
        check_against_cpu(&self.gpu, &self.cpu, grid, &samples)?;
        Ok(samples)
    }
}

fn raw_gpu_of(device: &Device) -> &Arc<Gpu> {
    device.backend.hardware().gpu().expect("a report is of a GPU")
}

fn life_on(size: Size) -> Grid {
    Grid { size, edges: Edges::Wrap, rule: Rule::life() }
}

/// Returns the size of the viewer's usual soup on `device`, or `max_size` if that has fewer cells.
fn default_size_up_to(device: &Device, max_size: Size) -> Size {
    std::cmp::min_by_key(device.backend.default_size(&Rule::life()), max_size, |size| size.cells())
}

/// Returns the largest grid that the report may use, which is the `requested` one if there is one.
fn checked_max_size(gpu: &Device, requested: Option<Size>) -> anyhow::Result<Size> {
    let largest_fitting = gpu.backend.largest_square(&Rule::life()).context(NOTHING_FITS)?;
    // Half the side leaves memory for a rule of several planes, and for pictures.
    let half_side = (largest_fitting.width() / 2).max(1);
    let size = requested.unwrap_or(Size::square(1 << half_side.ilog2()));
    gpu.backend.check(&life_on(size))?;
    ensure!(
        size.width().min(size.height()) >= MIN_SIDE,
        "a report needs a grid of {MIN_SIDE}x{MIN_SIDE} or more; give a larger --size or --memory"
    );
    Ok(size)
}
