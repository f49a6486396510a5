//! Questions about the objects in a simulation: all of them, the one at a place, or a known one.

use super::SimulationError;
use super::progress::{Reporter, Stage};
use super::settling::{Settled, objects_if_settled};
use super::simulation::{CensusReader, Simulation, census_context};
#[cfg(feature = "app")]
use crate::census::IdentifiedObject;
use crate::census::{self, ActiveObjects, Census, IsotropicRule, PeriodSearch, PeriodicObject};
#[cfg(feature = "app")]
use crate::{gpu::Pending, life::Point};

/// Names and counts the objects of the present generation. If the world is known to have `settled`, its ships and slow
/// oscillators need not be searched for again.
pub fn take_census(
    simulation: &mut Simulation,
    settled: Option<&Settled>,
    reporter: &mut Reporter<'_>,
) -> Result<Census, SimulationError> {
    let rule = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges())?;
    if let Some(settled) = settled {
        return count(simulation, rule, &settled.active_objects, reporter);
    }
    let areas = census::merge_nearby_tiles(simulation.request_activity_tiles()?.wait()?.active());
    let context = census_context(simulation, rule);
    let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter);
    let not_escaped = ActiveObjects::find(&context, &mut reader, &areas, PeriodSearch::Medium)?;
    let active_objects = [&not_escaped.objects, simulation.escaped_ships()].concat();
    count(simulation, rule, &active_objects, reporter)
}

/// Like `take_census`, for a world that may have settled without anyone having checked. Such a world gets the census
/// that settling would give it, with its large ships and its long periods.
pub fn take_thorough_census(
    simulation: &mut Simulation,
    reporter: &mut Reporter<'_>,
) -> Result<Census, SimulationError> {
    let rule = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges())?;
    match objects_if_settled(simulation, rule, PeriodSearch::Long, reporter)? {
        Some(active_objects) => count(simulation, rule, &active_objects, reporter),
        None => take_census(simulation, None, reporter),
    }
}

fn count(
    simulation: &mut Simulation,
    rule: IsotropicRule,
    active_objects: &[PeriodicObject],
    reporter: &mut Reporter<'_>,
) -> Result<Census, SimulationError> {
    let context = census_context(simulation, rule);
    let occupied = simulation.occupied_areas()?;
    Census::take(&context, &mut CensusReader::new(simulation, Stage::Counting, reporter), &occupied, active_objects)
}

/// Identifies the object that is nearest to a cell, if one lies within `radius`.
#[cfg(feature = "app")]
pub fn identify(
    simulation: &mut Simulation,
    cell: Point,
    radius: u32,
) -> Result<Pending<Option<IdentifiedObject>>, SimulationError> {
    let rule = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges())?;
    let context = census_context(simulation, rule);
    let rect = IdentifiedObject::surroundings(&context, cell, radius);
    Ok(simulation.request_cells(context.topology.distinct_part(rect))?.map(move |cells| {
        let Ok(identified) = IdentifiedObject::near(&context, &mut context.patch_from(rect, cells), cell, radius);
        identified
    }))
}

/// Tells whether an object is where its period and velocity put it now, with no other cell touching it.
#[cfg(feature = "app")]
pub fn is_present(simulation: &mut Simulation, object: &PeriodicObject) -> Result<Pending<bool>, SimulationError> {
    let expected = object.at(simulation.generation());
    let rect = expected.bounds().expect("no phase is empty").grown(1);
    Ok(simulation.request_cells(rect)?.map(move |found| {
        let wanted = expected.to_grid(rect);
        let is_as_wanted = |x: u32, y: u32| found.state(x, y) == wanted.state(x, y);
        wanted.cells().all(|(x, y, _)| (y - 1..=y + 1).all(|y| (x - 1..=x + 1).all(|x| is_as_wanted(x, y))))
    }))
}
