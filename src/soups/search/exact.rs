//! The exact path, which defines a soup's census. `census --soup` takes it, and so does every soup that a fast path
//! gives up on.

use super::linear::{self, GrowingSoup};
use crate::census::{CellSet, Census, IsotropicRule, ObjectKind, apgcode};
use crate::engine::Backend;
use crate::life::{CatagolueSoup, Point, Rect, Rule};
use crate::world::growth::{Forecast, ForecastError, Growth, LAST_COUNT_GENERATION};
use crate::world::progress::{Cancelled, Reporter};
use crate::world::run::{DEFAULT_CAP, Run};
use crate::world::settling::OnGrowth;
use crate::world::{SimulationError, WorldSpec};

/// Runs a soup to its end, and counts it as Catagolue does. `world` is `soup` on the open plane, and `run` is that
/// world at its start. The run is left at the generation that was counted.
pub fn count_exactly(
    run: &mut Run,
    soup: &CatagolueSoup,
    world: &WorldSpec,
    reporter: &mut Reporter<'_>,
) -> Result<Census, SimulationError> {
    let rule = IsotropicRule::of(&world.rule)?;
    match growth_of(soup, &world.rule, reporter)? {
        Growth::Bounded => {
            run.settle(DEFAULT_CAP, OnGrowth::RunToCap, reporter, None)?;
            run.census(reporter)
        }
        Growth::Nonlinear { code, at } => {
            restart_on_hashlife(run, world)?;
            run.step_to(at, reporter, None)?;
            run.declare_growing();
            let cells = run.simulation_mut().population()?.count.try_into().unwrap_or(u64::MAX);
            let whole = ObjectKind { code: code.into(), count: 1, cells, places: vec![Point::default()] };
            Ok(Census::of_kinds([whole].into_iter()))
        }
        Growth::Linear { from } => {
            restart_on_hashlife(run, world)?;
            let mut generation = from;
            loop {
                run.step_to(generation, reporter, None)?;
                let unnamed = run.census(reporter)?;
                let start = || forecast(soup, &world.rule);
                let growing = GrowingSoup::new(&world.rule, rule, start, generation, reporter);
                let census = match growing.and_then(|growing| growing.name(unnamed.clone())) {
                    Ok(census) => census,
                    Err(ForecastError::OutOfMemory) => linear::without_code(unnamed),
                    Err(ForecastError::Cancelled) => return Err(SimulationError::Cancelled),
                };
                // What neither repeats nor grows is mostly the rest of the soup, which needs longer to settle.
                let is_all_named = census.kinds.iter().all(|kind| kind.code != apgcode::PATHOLOGICAL);
                if is_all_named || generation >= LAST_COUNT_GENERATION {
                    run.declare_growing();
                    return Ok(census);
                }
                generation *= 2;
            }
        }
    }
}

/// A soup that grows for ever becomes too wide for a grid, so it runs on HashLife whatever the engine.
fn restart_on_hashlife(run: &mut Run, world: &WorldSpec) -> Result<(), SimulationError> {
    let backend = run.simulation().backend();
    let hashlife = Backend::hashlife()
        .with_memory(backend.memory().on_host())
        .with_census_threads(backend.hardware().threads().clone());
    *run = Run::start(world, &hashlife)?;
    Ok(())
}

pub fn growth_of(soup: &CatagolueSoup, rule: &Rule, reporter: &mut Reporter<'_>) -> Result<Growth, Cancelled> {
    forecast(soup, rule).expect("a soup has only a few nodes").growth(reporter)
}

fn forecast(soup: &CatagolueSoup, rule: &Rule) -> Result<Forecast, ForecastError> {
    let cells: CellSet = soup.cells().into_iter().collect();
    let bounds = cells.bounds().unwrap_or(Rect::of_cell(Point::default()));
    Forecast::new(rule, &cells.to_grid(bounds), bounds.corner())
}
