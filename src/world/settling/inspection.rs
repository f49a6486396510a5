//! Decides whether a world has settled, with the least search that can tell.

use crate::census::{self, ActiveObjects, ActivityExplanation, IsotropicRule, PeriodSearch, PeriodicObject};
use crate::life::Rect;
use crate::world::simulation::{
    CensusReader, OnProgress, Population, Simulation, SimulationError, Task, census_context,
};

pub(super) enum Inspection {
    /// These are all the world's ships and slow oscillators, and none will ever hit anything.
    Settled(Vec<PeriodicObject>),
    /// Only such objects are active, but one hits something near this generation.
    Collision(u64),
    Unexplained,
}

/// `areas` hold all that is active. It tries each search up to the `longest`.
pub(super) fn inspect(
    simulation: &mut dyn Simulation,
    rule: IsotropicRule,
    mut areas: Vec<Rect>,
    without_escaped: Population,
    longest: PeriodSearch,
    on_progress: &mut OnProgress<'_>,
) -> Result<Inspection, SimulationError> {
    let context = census_context(simulation, rule);
    let escaped = simulation.escaped_ships().to_vec();
    let mut reader = CensusReader::new(simulation, Task::Inspecting, on_progress);
    for period_search in [PeriodSearch::Short, PeriodSearch::Medium, PeriodSearch::Long]
        .into_iter()
        .take_while(|&period_search| period_search <= longest)
    {
        match ActiveObjects::explain(&context, &mut reader, &areas, period_search)? {
            ActivityExplanation::Complete(mut objects) => {
                let moving: usize = objects.iter().map(|object| object.at(context.generation).cells().len()).sum();
                let quiet = without_escaped.bounds.filter(|_| without_escaped.count > moving as u128);
                objects.extend(escaped.iter().cloned());
                let Some(generation) = census::collision(&context, &mut reader, &objects, quiet)? else {
                    return Ok(Inspection::Settled(objects));
                };
                // A collision that comes sooner may be a part of a slow oscillator, such as a loop of gliders.
                if period_search == longest
                    || generation.wrapping_sub(context.generation) > longest.longest_span().into()
                {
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
    let whole = if longest == PeriodSearch::Long { ActiveObjects::whole_torus(&context, &mut reader)? } else { None };
    Ok(whole.map_or(Inspection::Unexplained, |periodic| Inspection::Settled(vec![periodic])))
}
