//! The one soup that the benchmark steps on every grid.

use std::time::Instant;

use crate::api::{Device, Error, World};
use crate::engine::{Grid, Skipping};
use crate::life::{Density, Soup};
use crate::world::WorldSpec;

const SOUP: Soup = Soup::new(1, Density::HALF);

/// Describes the world in which the soup fills `grid`.
pub fn spec(grid: &Grid) -> WorldSpec {
    WorldSpec::of_soup(SOUP, grid.clone())
}

/// Starts the soup. All that stepping needs is allocated and compiled when this returns, so a timer can start.
pub fn start(device: &Device, grid: &Grid, skipping: Skipping) -> Result<World, Error> {
    let mut world = World::start(spec(grid), device)?;
    world.set_skipping(skipping != Skipping::Never);
    world.step(0)?;
    Ok(world)
}

/// Steps a world, and returns the seconds until that work had finished.
pub fn timed_step(world: &mut World, generations: u64) -> Result<f64, Error> {
    let started = Instant::now();
    world.step(generations)?;
    Ok(started.elapsed().as_secs_f64())
}

/// Returns the soup's digest after so many generations, with every cell stepped.
pub fn digest_after(device: &Device, grid: &Grid, generations: u64) -> Result<String, Error> {
    let mut world = start(device, grid, Skipping::Never)?;
    world.step(generations)?;
    world.digest()
}
