//! Asks whether a world has settled by now, without stepping it or finding since when.

use super::inspection::{self, Inspection};
use crate::census::{IsotropicRule, PeriodSearch};
use crate::world::simulation::{OnProgress, Simulation, SimulationError};

/// Under a rule that the census does not know, only a world with no activity at all counts.
pub fn has_settled(simulation: &mut dyn Simulation, on_progress: &mut OnProgress<'_>) -> Result<bool, SimulationError> {
    let tiles = simulation.request_activity_tiles()?.wait()?;
    let Ok(rule) = IsotropicRule::of_world(simulation.rule(), simulation.topology().edges()) else {
        return Ok(!tiles.has_activity());
    };
    let population = simulation.request_population_without_escaped()?.wait()?;
    let areas = tiles.active_areas();
    let inspection = inspection::inspect(simulation, rule, areas, population, PeriodSearch::Medium, on_progress)?;
    Ok(matches!(inspection, Inspection::Settled(_)))
}
