//! Decides whether a world has settled, with the shortest search that can tell.

use crate::census::{self, ActiveObjects, ActivityExplanation, IsotropicRule, PeriodSearch, PeriodicObject};
use crate::life::Rect;
use crate::world::SimulationError;
use crate::world::progress::{Reporter, Stage};
use crate::world::simulation::{CensusReader, Simulation, census_context};
use crate::world::store::Population;

pub(super) enum Inspection {
    /// These are all the world's ships and slow oscillators, and none will ever hit anything.
    Settled(Vec<PeriodicObject>),
    /// Only ships and oscillators are active, but one of them hits something near this generation.
    Collision(u64),
    Unexplained,
}

/// Searches `areas`, which hold all that is active, for ever longer periods up to `longest`. If the population
/// `without_escaped` ships is not given, it is counted when it is needed.
pub(super) fn inspect(
    simulation: &mut Simulation,
    rule: IsotropicRule,
    mut areas: Vec<Rect>,
    without_escaped: Option<Population>,
    longest: PeriodSearch,
    reporter: &mut Reporter<'_>,
) -> Result<Inspection, SimulationError> {
    let context = census_context(simulation, rule);
    let escaped = simulation.escaped_ships().to_vec();
    for period_search in [PeriodSearch::Short, PeriodSearch::Medium, PeriodSearch::Long] {
        if period_search > longest {
            break;
        }
        let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter);
        match ActiveObjects::explain(&context, &mut reader, &areas, period_search)? {
            ActivityExplanation::Complete(mut objects) => {
                let has_ships = !escaped.is_empty() || objects.iter().any(PeriodicObject::is_ship);
                // Only a ship can hit inactive cells, so without one it does not matter where those are.
                let without_escaped = match without_escaped {
                    Some(population) => population,
                    None if has_ships => simulation.request_population_without_escaped()?.wait()?,
                    None => Population::default(),
                };
                let active_cells: usize =
                    objects.iter().map(|object| object.at(context.generation).cells().len()).sum();
                let has_inactive_cells = without_escaped.count > active_cells as u128;
                let inactive_bounds = if has_inactive_cells { without_escaped.bounds } else { None };
                objects.extend(escaped.iter().cloned());
                let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter);
                let Some(generation) = census::collision(&context, &mut reader, &objects, inactive_bounds)? else {
                    return Ok(Inspection::Settled(objects));
                };
                // A collision that comes soon may be a part of a slow oscillator, such as a loop of gliders.
                let is_far_ahead = generation.wrapping_sub(context.generation) > longest.longest_span().into();
                if is_far_ahead || period_search == longest {
                    return Ok(Inspection::Collision(generation));
                }
            }
            ActivityExplanation::Unexplained { is_oversized: true, .. } if period_search == PeriodSearch::Medium => {
                break;
            }
            // A longer search will probably fail in the same area, so that one goes first.
            ActivityExplanation::Unexplained { area, .. } => areas.swap(0, area),
        }
    }
    let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter);
    if longest == PeriodSearch::Long
        && let Some(whole) = ActiveObjects::whole_torus(&context, &mut reader)?
    {
        return Ok(Inspection::Settled(vec![whole]));
    }
    Ok(Inspection::Unexplained)
}

/// Returns a world's ships and slow oscillators if it has settled by now, without stepping it or finding since when.
pub fn objects_if_settled(
    simulation: &mut Simulation,
    rule: IsotropicRule,
    longest: PeriodSearch,
    reporter: &mut Reporter<'_>,
) -> Result<Option<Vec<PeriodicObject>>, SimulationError> {
    let areas = census::merge_nearby_tiles(simulation.request_activity_tiles()?.wait()?.active());
    let population = simulation.request_population_without_escaped()?.wait()?;
    Ok(match inspect(simulation, rule, areas, Some(population), longest, reporter)? {
        Inspection::Settled(objects) => Some(objects),
        Inspection::Collision(_) | Inspection::Unexplained => None,
    })
}

/// Returns whether a world has settled by now. Under a rule that the census does not know, only a world with no
/// activity at all counts.
#[cfg(feature = "app")]
pub fn has_settled(
    simulation: &mut Simulation,
    longest: PeriodSearch,
    reporter: &mut Reporter<'_>,
) -> Result<bool, SimulationError> {
    match IsotropicRule::of_world(simulation.rule(), simulation.topology().edges()) {
        Ok(rule) => Ok(objects_if_settled(simulation, rule, longest, reporter)?.is_some()),
        Err(_) => Ok(!simulation.request_activity_tiles()?.wait()?.has_activity()),
    }
}
