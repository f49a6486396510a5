//! Checks an engine's cells against another's, since a rate means nothing if the cells are wrong.

use std::num::NonZeroUsize;

use anyhow::ensure;

use super::rate::RateSamples;
use super::soup_world::digest_after;
use crate::api::{Device, DeviceOptions, Engine};
use crate::engine::Grid;
use crate::life::{Rule, Size};

/// The generations that a check runs for. They are more than the deepest pass of any engine.
pub const CHECK_GENERATIONS: u64 = 70;

/// The grid on which engines are compared with the reference. Its sides are prime, so they are no multiple of any
/// word or tile.
const REFERENCE_CHECK_SIZE: Size = Size::of(509, 251);

/// Returns how many times as long as under Life the reference takes, since it visits every neighbour of every cell.
pub fn reference_cost(rule: &Rule) -> u64 {
    const CELLS_IN_LIFES_NEIGHBOURHOOD: u64 = 9;
    u64::from(2 * rule.range() + 1).pow(2) / CELLS_IN_LIFES_NEIGHBOURHOOD
}

/// Compares a device with the reference on a small grid, under the rule and edges of `grid`.
pub fn check_against_reference(device: &Device, grid: &Grid) -> anyhow::Result<()> {
    let reference = DeviceOptions::new().engine(Engine::Reference).threads(NonZeroUsize::MIN).open()?;
    let small_grid = Grid { size: REFERENCE_CHECK_SIZE, ..grid.clone() };
    let generations = CHECK_GENERATIONS.div_ceil(reference_cost(&grid.rule));
    check_agreement(device, &reference, &small_grid, generations)
}

/// Compares a device with the CPU on the very grid that it was timed on, if the CPU has the memory for that. The check
/// is no longer than one of the `samples`.
pub fn check_against_cpu(device: &Device, cpu: &Device, grid: &Grid, samples: &RateSamples) -> anyhow::Result<()> {
    if !cpu.backend.fits(grid) {
        return Ok(());
    }
    check_agreement(device, cpu, grid, samples.generations.min(CHECK_GENERATIONS))
}

/// Fails unless the soup reaches the same cells on both devices.
fn check_agreement(first: &Device, second: &Device, grid: &Grid, generations: u64) -> anyhow::Result<()> {
    let first_digest = digest_after(first, grid, generations)?;
    let second_digest = digest_after(second, grid, generations)?;
    let describe = |device: &Device| format!("{} on {}", device.engine(), device.name());
    ensure!(
        first_digest == second_digest,
        "the engines disagree after {generations} generations of a {} soup, so no speed is reported: \
         {} gave {first_digest} and {} gave {second_digest}",
        grid.size,
        describe(first),
        describe(second),
    );
    Ok(())
}
