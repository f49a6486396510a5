//! Times one engine on one grid, and checks its answer against another's.

use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::engine::{ADVANCE_BUDGET, Backend, EngineError, Grid, GridEngine, Skipping};
use crate::life::tally::Digest;
use crate::life::{Density, Rule, Size, Soup};
use crate::world::WorldSpec;

pub const NOTHING_FITS: &str = "none of the usual grids fits the memory budget; give a smaller --size";

pub const SOUP: Soup = Soup::new(1, Density::HALF);

/// More than the deepest pass.
pub const PROOF_GENERATIONS: u64 = 70;

pub const SAMPLES: usize = 5;
const WARM_UP_SECONDS: f64 = 0.1;
const SAMPLE_SECONDS: f64 = 0.25;

/// The fast engines gain from deep passes, so a sample may take this long to hold one.
const LONGEST_SAMPLE_SECONDS: f64 = 1.0;
/// The generations in the deepest pass of any engine.
pub const DEEP_PASS: f64 = 64.0;

/// Cell updates a second.
#[derive(Clone, Copy)]
pub struct RateSamples {
    pub median: f64,
    pub slowest: f64,
    pub fastest: f64,
    /// In each sample.
    pub generations: u64,
    /// The share of the samples' time that a GPU was busy, if it has timestamps.
    pub busy: Option<f64>,
}

/// The world that holds `SOUP` on a grid.
pub fn soup_world(grid: &Grid) -> WorldSpec {
    WorldSpec::of_soup(SOUP, grid.clone())
}

pub fn soup_on(backend: &Backend, grid: &Grid, skipping: Skipping) -> Result<Box<dyn GridEngine>, EngineError> {
    let mut engine = backend.create(grid.clone())?;
    engine.set_skipping(skipping);
    engine.fill(SOUP)?;
    engine.advance(0, Duration::ZERO)?;
    Ok(engine)
}

/// The seconds until the work has finished.
pub fn step(engine: &mut dyn GridEngine, generations: u64) -> Result<f64, EngineError> {
    let goal = engine.generation() + generations;
    let started = Instant::now();
    while engine.generation() < goal {
        engine.advance(goal, ADVANCE_BUDGET)?;
    }
    engine.wait_idle()?;
    Ok(started.elapsed().as_secs_f64())
}

pub fn time(backend: &Backend, grid: &Grid) -> Result<RateSamples, EngineError> {
    let mut engine = soup_on(backend, grid, Skipping::Never)?;
    let mut generations = 1;
    let per_second = loop {
        let seconds = step(&mut *engine, generations)?;
        if seconds >= WARM_UP_SECONDS {
            break generations as f64 / seconds;
        }
        generations *= 2;
    };
    let generations =
        (per_second * SAMPLE_SECONDS).max(DEEP_PASS.min(per_second * LONGEST_SAMPLE_SECONDS)).ceil() as u64;
    let mut rates = [0.0; SAMPLES];
    let started = Instant::now();
    let before = engine.queue_time();
    for rate in &mut rates {
        *rate = grid.size.cells() as f64 * generations as f64 / step(&mut *engine, generations)?;
    }
    let busy = engine.queue_time().busy_fraction_since(before, started.elapsed());
    rates.sort_by(f64::total_cmp);
    Ok(RateSamples { median: rates[SAMPLES / 2], slowest: rates[0], fastest: rates[SAMPLES - 1], generations, busy })
}

pub fn digest_after(backend: &Backend, grid: &Grid, generations: u64) -> Result<Digest, EngineError> {
    let mut engine = soup_on(backend, grid, Skipping::Never)?;
    step(&mut *engine, generations)?;
    engine.digest(grid.size.area())
}

/// How many times as long as under Life the reference takes, since it looks at every neighbour of every cell.
pub fn reference_cost(rule: &Rule) -> u64 {
    u64::from(2 * rule.range() + 1).pow(2) / 9
}

/// Compares a backend with the reference under the rule and edges of `grid`.
pub fn check_against_reference(backend: &Backend, grid: &Grid) -> anyhow::Result<()> {
    /// No multiple of anything.
    const SIZE: Size = Size::of(509, 251);
    let generations = PROOF_GENERATIONS.div_ceil(reference_cost(&grid.rule));
    check([backend, &Backend::reference()], &Grid { size: SIZE, ..grid.clone() }, generations)
}

/// Fails unless both backends reach the same cells.
pub fn check(backends: [&Backend; 2], grid: &Grid, generations: u64) -> anyhow::Result<()> {
    let digests = [digest_after(backends[0], grid, generations)?, digest_after(backends[1], grid, generations)?];
    let [first, second] = backends.map(|backend| format!("{} on {}", backend.engine(), backend.hardware().name()));
    ensure!(
        digests[0] == digests[1],
        "the engines disagree after {generations} generations of a {} soup, so no speed is reported: {first} gave {} and {second} gave {}",
        grid.size,
        digests[0],
        digests[1],
    );
    Ok(())
}
