//! Decides which ships can be off the open plane's grid for a while.
//!
//! Everything that cannot be predicted lies in one box, the *core*: all cells that are not ships, and
//! the ships that will meet each other. A change in the core spreads no faster than the rule's reach.
//! So a ship that is far from the core, and comes no closer, flies undisturbed for a known time.

use crate::census::{self, ActiveObjects, IsotropicRule, ObjectIndex, PeriodSearch, PeriodicObject};
use crate::life::Rect;
use crate::life::summary::FULL_SHARE;
use crate::world::simulation::tiles::TileGrid;
use crate::world::simulation::{CensusReader, OnProgress, Simulation, SimulationError, Task, census_context};

/// In generations. It covers the range at which cells act on each other, and the look ahead of a summary.
const CLEARANCE: u64 = 10;

/// A tile fuller than this is taken to be core, unsearched. A gun's stream of gliders fills half as much.
const CROWDED: u32 = FULL_SHARE / 50;

/// The ships round the core of a world, at one generation.
pub struct FoundShips {
    /// Those that are still on the grid.
    pub ships: Vec<PeriodicObject>,
    /// The box round the cells that are not ships.
    pub non_ship_bounds: Option<Rect>,
    pub core: Core,
}

#[derive(Clone, Copy)]
pub struct Core {
    bounds: Option<Rect>,
    generation: u64,
    /// The rule's.
    reach: u32,
}

impl FoundShips {
    /// `interval` is how many generations will be stepped next.
    pub fn find(
        simulation: &mut dyn Simulation,
        rule: IsotropicRule,
        tiles: &TileGrid,
        interval: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<Self, SimulationError> {
        let occupied = || tiles.all().filter(|(_, block)| block.occupied > 0);
        let shipless =
            occupied().filter(|&(index, block)| u32::from(block.occupied) > CROWDED || !tiles.is_near_activity(index));
        let shipless = shipless.map(|(index, _)| tiles.rect(index)).reduce(Rect::union);
        let areas = occupied().map(|(index, _)| tiles.rect(index));
        let areas =
            census::merge_nearby_tiles(areas.filter(|&tile| !shipless.is_some_and(|shipless| shipless.contains(tile))));
        let context = census_context(simulation, rule);
        let now = simulation.generation();
        let mut reader = CensusReader::new(simulation, Task::Inspecting, on_progress);
        let found = ActiveObjects::find(&context, &mut reader, &areas, PeriodSearch::Short)?;
        let ships: Vec<PeriodicObject> = found.objects.into_iter().filter(PeriodicObject::is_ship).collect();

        let non_ship_bounds = shipless.into_iter().chain(found.non_ship_bounds).reduce(Rect::union);
        let escaped = simulation.escaped_ships();
        let mut bounds = non_ship_bounds;
        let index = ObjectIndex::new(&context, escaped.iter().chain(&ships));
        let path = |ship: usize| index.object(ship).bounds_between(now, now + interval);
        // Ships that have escaped were tried against each other when they left.
        for late in (escaped.len()..).take(ships.len()) {
            for early in index.encounters(late).map(|(early, _)| early).chain(index.same_velocity_in_range(late)) {
                let both = path(late).union(path(early));
                bounds = Some(bounds.map_or(both, |bounds| bounds.union(both)));
            }
        }
        Ok(Self { ships, non_ship_bounds, core: Core { bounds, generation: now, reach: simulation.rule().reach() } })
    }
}

impl Core {
    /// For how many generations nothing from the core can reach a ship.
    pub fn safe_generations(self, ship: &PeriodicObject) -> u64 {
        let Some(core) = self.bounds else { return u64::MAX };
        let place = ship.bounds_at(self.generation);
        let shift = ship.shift();
        let sides = [
            (shift.x >= 0, place.left - core.right),
            (shift.x <= 0, core.left - place.right),
            (shift.y >= 0, place.top - core.bottom),
            (shift.y <= 0, core.top - place.bottom),
        ];
        let gaps = sides.into_iter().filter(|&(keeps_away, _)| keeps_away).map(|(_, gap)| gap.max(0).unsigned_abs());
        (gaps.max().unwrap_or(0) / u64::from(self.reach)).saturating_sub(CLEARANCE)
    }
}
