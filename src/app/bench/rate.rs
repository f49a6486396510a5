//! Times one device on one grid, with every cell stepped.

use std::time::Instant;

use super::durations::Durations;
use super::soup_world::{self, timed_step};
use crate::api::{Device, Error, World};
use crate::engine::{Grid, Skipping};

/// The number of samples that a rate is the median of.
pub const SAMPLES: usize = 5;

/// The generations in the deepest pass of any engine.
pub const DEEP_PASS_GENERATIONS: f64 = 64.0;

/// The rates of the samples, in cell updates a second.
#[derive(Clone, Copy)]
pub struct RateSamples {
    pub median: f64,
    pub slowest: f64,
    pub fastest: f64,
    /// The number of generations in each sample.
    pub generations: u64,
    /// The fraction of the samples' time in which a GPU was busy, if it has timestamps.
    pub busy_fraction: Option<f64>,
}

pub fn measure(device: &Device, grid: &Grid) -> anyhow::Result<RateSamples> {
    let durations = Durations::get()?;
    let mut world = soup_world::start(device, grid, Skipping::Never)?;
    let generations_per_second = warm_up(&mut world, durations.warm_up)?;
    let generations = generations_per_sample(generations_per_second, &durations);
    let cell_updates = grid.size.cells() as f64 * generations as f64;

    let mut rates = [0.0; SAMPLES];
    let started = Instant::now();
    let queue_before = world.run.simulation().queue_time();
    for rate in &mut rates {
        *rate = cell_updates / timed_step(&mut world, generations)?;
    }
    let busy_fraction = world.run.simulation().queue_time().busy_fraction_since(queue_before, started.elapsed());

    rates.sort_by(f64::total_cmp);
    Ok(RateSamples {
        median: rates[SAMPLES / 2],
        slowest: rates[0],
        fastest: rates[SAMPLES - 1],
        generations,
        busy_fraction,
    })
}

/// Steps twice as many generations each time, until one run takes `min_seconds`. Returns that run's generations a
/// second.
fn warm_up(world: &mut World, min_seconds: f64) -> Result<f64, Error> {
    let mut generations = 1;
    loop {
        let seconds = timed_step(world, generations)?;
        if seconds >= min_seconds {
            return Ok(generations as f64 / seconds);
        }
        generations *= 2;
    }
}

/// Returns the generations that fill a sample of the usual length. If those are fewer than a deep pass, the sample is
/// made longer, up to its maximum length.
fn generations_per_sample(generations_per_second: f64, durations: &Durations) -> u64 {
    let usual = generations_per_second * durations.sample;
    let for_deep_pass = DEEP_PASS_GENERATIONS.min(generations_per_second * durations.max_sample);
    usual.max(for_deep_pass).ceil() as u64
}
