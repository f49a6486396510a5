//! Questions about the objects in a simulation: all of them, the one at a place, or a known one.

use crate::census::{ActiveObjects, Census, IdentifiedObject, IsotropicRule, PeriodSearch, PeriodicObject};
use crate::gpu::Pending;
use crate::life::Point;
use crate::world::settling::Settled;
use crate::world::simulation::{CensusReader, OnProgress, Simulation, SimulationError, Task, census_context};

/// Names and counts the objects of the present generation. If the world is known to have `settled`, its
/// ships and slow oscillators need not be searched for again.
pub fn take_census(
    simulation: &mut dyn Simulation,
    settled: Option<&Settled>,
    on_progress: &mut OnProgress<'_>,
) -> Result<Census, SimulationError> {
    let rule = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges())?;
    let found;
    let active_objects = match settled {
        Some(settled) => &settled.active_objects,
        None => {
            let areas = simulation.request_activity_tiles()?.wait()?.active_areas();
            let context = census_context(simulation, rule);
            let mut reader = CensusReader::new(simulation, Task::Inspecting, on_progress);
            let not_escaped = ActiveObjects::find(&context, &mut reader, &areas, PeriodSearch::Medium)?;
            found = [&not_escaped.objects, simulation.escaped_ships()].concat();
            &found
        }
    };
    let context = census_context(simulation, rule);
    let occupied = simulation.occupied_areas()?;
    Census::take(&context, &mut CensusReader::new(simulation, Task::Counting, on_progress), &occupied, active_objects)
}

/// The object nearest to a cell, if one lies within `radius`.
pub fn identify(
    simulation: &mut dyn Simulation,
    cell: Point,
    radius: u32,
) -> Result<Pending<Option<IdentifiedObject>>, SimulationError> {
    let context =
        census_context(simulation, IsotropicRule::of_world(simulation.rule(), simulation.topology().edges())?);
    let rect = IdentifiedObject::surroundings(&context, cell, radius);
    Ok(simulation.request_cells(context.topology.distinct_part(rect))?.map(move |cells| {
        let Ok(identified) = IdentifiedObject::near(&context, &mut context.patch_from(rect, cells), cell, radius);
        identified
    }))
}

/// Whether an object is where its period and velocity put it now, with no other cell touching it.
pub fn is_present(simulation: &mut dyn Simulation, object: &PeriodicObject) -> Result<Pending<bool>, SimulationError> {
    let expected = object.at(simulation.generation());
    let rect = expected.bounds().expect("no phase is empty").grown(1);
    Ok(simulation.request_cells(rect)?.map(move |found| {
        let wanted = expected.to_grid(rect);
        let is_as_wanted = |x: u32, y: u32| found.state(x, y) == wanted.state(x, y);
        wanted.cells().all(|(x, y, _)| (y - 1..=y + 1).all(|y| (x - 1..=x + 1).all(|x| is_as_wanted(x, y))))
    }))
}
