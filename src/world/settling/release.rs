//! Decides which ships can be off the open plane's grid for a while.
//!
//! Everything that cannot be predicted lies in one box, the *core*: all cells that are not ships, and the ships that
//! will meet each other. A change in the core spreads no faster than the rule's range. So a ship that is far from the
//! core, and comes no closer, flies undisturbed for a known time.

use super::schedule::INTERVAL;
use crate::census::{self, ActiveObjects, IsotropicRule, ObjectIndex, PeriodSearch, PeriodicObject};
use crate::life::Rect;
use crate::life::summary::FULL_FRACTION;
use crate::world::SimulationError;
use crate::world::progress::{Reporter, Stage};
use crate::world::simulation::{CensusReader, Simulation, census_context};
use crate::world::store::ActivityTiles;

/// A ship counts as safe for this many generations fewer than its distance allows. That covers the range at which
/// cells act on each other, and the generations that a summary steps ahead.
const CLEARANCE: u64 = 10;

/// A ship escapes only if it is safe for this many generations more than it need be, so that it is seldom recalled.
const SLACK: u64 = 64;

/// A tile that is fuller than this is taken to be core without being searched. A gun's stream of gliders fills half as
/// much.
const CROWDED: u32 = FULL_FRACTION / 50;

/// The ships that are in a world's store, and where everything else is.
pub struct ShipSurvey {
    ships: Vec<PeriodicObject>,
    pub non_ship_bounds: Option<Rect>,
}

pub struct Release {
    /// The number of generations that may be stepped before the next release. Going farther recalls every ship.
    pub interval: u64,
    /// The places of the ships that were put back on the grid.
    pub recalled: Vec<Rect>,
}

impl ShipSurvey {
    /// Searches the sparse, active tiles for ships. `tiles` must be of the present generation.
    pub fn take(
        simulation: &mut Simulation,
        rule: IsotropicRule,
        tiles: &ActivityTiles,
        reporter: &mut Reporter<'_>,
    ) -> Result<Self, SimulationError> {
        let Some(occupied) = simulation.occupied_tiles(tiles) else {
            // A world with so many occupied tiles is nearly all core.
            return Ok(Self { ships: Vec::new(), non_ship_bounds: Some(simulation.extent()) });
        };
        let shipless =
            occupied.iter().filter(|tile| u32::from(tile.block.occupied) > CROWDED || !tile.is_near_activity);
        let shipless_bounds = shipless.map(|tile| tile.rect).reduce(Rect::union);
        let is_outside = |tile: &Rect| !shipless_bounds.is_some_and(|bounds| bounds.contains(*tile));
        let areas = census::merge_nearby_tiles(occupied.iter().map(|tile| tile.rect).filter(is_outside));

        let context = census_context(simulation, rule);
        let mut reader = CensusReader::new(simulation, Stage::Inspecting, reporter);
        let found = ActiveObjects::find(&context, &mut reader, &areas, PeriodSearch::Short)?;
        Ok(Self {
            ships: found.objects.into_iter().filter(PeriodicObject::is_ship).collect(),
            non_ship_bounds: shipless_bounds.into_iter().chain(found.non_ship_bounds).reduce(Rect::union),
        })
    }

    /// Lets the ships escape that can hit nothing for a while, and recalls those that now might. `interval` is how far
    /// the caller would like to step next. It is shortened only to a multiple of `INTERVAL`, and never to 0.
    pub fn release(
        mut self,
        simulation: &mut Simulation,
        rule: IsotropicRule,
        interval: u64,
    ) -> Result<Release, SimulationError> {
        let now = simulation.generation();
        let core = self.core(simulation, rule, interval);

        let is_in_danger = |ship: &PeriodicObject| core.safe_generations(ship) < INTERVAL;
        let in_danger = simulation.escaped_ships().iter().filter(|ship| is_in_danger(ship));
        let recalled = in_danger.map(|ship| ship.bounds_at(now)).collect();
        simulation.recall_ships(is_in_danger)?;

        // Recalling ships may have moved the world to a tree.
        if simulation.lets_ships_escape() {
            self.ships.retain(|ship| core.safe_generations(ship) >= interval.max(INTERVAL) + SLACK);
            simulation.let_ships_escape(self.ships)?;
        }
        let safe = simulation.escaped_ships().iter().map(|ship| core.safe_generations(ship)).min().unwrap_or(u64::MAX);
        let interval = interval.min(safe / INTERVAL * INTERVAL);
        simulation.keep_ships_apart_until(now + interval);
        Ok(Release { interval, recalled })
    }

    /// Returns the core for the next `interval` generations.
    fn core(&self, simulation: &Simulation, rule: IsotropicRule, interval: u64) -> Core {
        let now = simulation.generation();
        let escaped = simulation.escaped_ships();
        let context = census_context(simulation, rule);
        let index = ObjectIndex::new(&context, escaped.iter().chain(&self.ships));
        let path = |ship: usize| index.object(ship).bounds_between(now, now + interval);

        let mut bounds = self.non_ship_bounds;
        // The ships that have escaped were tried against each other when they left, so only the others are tried now.
        for ship in escaped.len()..escaped.len() + self.ships.len() {
            let met = index.encounters(ship).map(|(other, _)| other);
            for other in met.chain(index.same_velocity_in_range(ship)) {
                let both = path(ship).union(path(other));
                bounds = Some(bounds.map_or(both, |bounds| bounds.union(both)));
            }
        }
        Core { bounds, generation: now, rule_range: simulation.rule().range() }
    }
}

#[derive(Clone, Copy)]
struct Core {
    bounds: Option<Rect>,
    generation: u64,
    rule_range: u32,
}

impl Core {
    /// Returns the number of generations for which nothing from the core can reach a ship.
    fn safe_generations(self, ship: &PeriodicObject) -> u64 {
        let Some(core) = self.bounds else { return u64::MAX };
        let place = ship.bounds_at(self.generation);
        let shift = ship.shift();
        // A gap counts only on a side towards which the ship moves, or along which it flies.
        let mut gap = 0;
        if shift.x >= 0 {
            gap = gap.max(place.left - core.right);
        }
        if shift.x <= 0 {
            gap = gap.max(core.left - place.right);
        }
        if shift.y >= 0 {
            gap = gap.max(place.top - core.bottom);
        }
        if shift.y <= 0 {
            gap = gap.max(core.top - place.bottom);
        }
        (gap.unsigned_abs() / u64::from(self.rule_range)).saturating_sub(CLEARANCE)
    }
}
