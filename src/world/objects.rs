//! Questions about the objects in a simulation: all of them, the one at a place, or a known one.

use super::SimulationError;
use super::progress::{Reporter, Stage};
use super::settling::Settled;
use super::simulation::{CensusReader, Simulation, census_context};
use crate::census::{self, ActiveObjects, Census, IsotropicRule, PeriodSearch};
#[cfg(feature = "app")]
use crate::census::{IdentifiedObject, PeriodicObject};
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
    let found;
    let active_objects = match settled {
        Some(settled) => &settled.active_objects,
        None => {
            let areas = census::merge_nearby_tiles(simulation.request_activity_tiles()?.wait()?.active());
            let context = census_context(simulation, rule);
            let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter);
            let not_escaped = ActiveObjects::find(&context, &mut reader, &areas, PeriodSearch::Medium)?;
            found = [&not_escaped.objects, simulation.escaped_ships()].concat();
            &found
        }
    };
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
