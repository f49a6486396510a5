//! Decides which ships may be off the open plane's grid until the next look.
//!
//! Everything that cannot be foretold lies in one box, the *core*: all cells that are not ships, and
//! the ships that will meet each other. News from the core spreads at a cell a generation at most.
//! So a ship that is `n` cells from it, and comes no closer, flies undisturbed for about `n` generations.

use super::STRIDE;
use crate::census::{self, Law, Movers, Orbit, Patience, Traffic};
use crate::life::Rect;
use crate::life::summary::FULL_SHARE;
use crate::universe::activity::Tiles;
use crate::universe::{Task, Universe, UniverseError, Watcher};

/// Covers the range at which cells act on each other, and the generations that a summary looks ahead.
const CLEARANCE: u64 = 10;

/// A ship is let go only this much farther out than it need be, so that it is seldom called back.
const SLACK: u64 = 64;

/// A tile fuller than this is taken to be core, unsearched. A gun's stream of gliders fills half as much.
const CROWDED: u32 = FULL_SHARE / 50;

pub(super) struct Release {
    /// How many generations may be stepped before the next look.
    pub(super) stride: u64,
    /// Where ships have come back onto the grid.
    pub(super) recalled: Vec<Rect>,
    /// The box round the cells that are not ships.
    pub(super) core: Option<Rect>,
}

impl Universe {
    /// `stride` is how far the caller would like to step next.
    pub(super) fn release_ships(
        &mut self,
        law: Law,
        tiles: &Tiles,
        stride: u64,
        watcher: &mut Watcher<'_>,
    ) -> Result<Release, UniverseError> {
        let occupied = || tiles.all().filter(|(_, block)| block.occupied > 0);
        let solid =
            occupied().filter(|&(index, block)| u32::from(block.occupied) > CROWDED || !tiles.is_near_activity(index));
        let solid = solid.map(|(index, _)| tiles.rect(index)).reduce(Rect::union);
        let outskirts = occupied().map(|(index, _)| tiles.rect(index));
        let outskirts = census::gather(outskirts.filter(|&tile| !solid.is_some_and(|solid| solid.contains(tile))));
        let (space, now) = (self.space(law), self.generation());
        let found = Movers::find(&space, &mut self.reader(Task::Inspecting, watcher), &outskirts, Patience::Glance)?;
        let ships: Vec<Orbit> = found.orbits.into_iter().filter(Orbit::is_ship).collect();

        let unmoving = solid.into_iter().chain(found.ashore).reduce(Rect::union);
        let mut core = unmoving;
        let traffic = Traffic::new(&space, self.escaped.ships.iter().chain(&ships));
        // Ships that have escaped were tried against each other when they left.
        for late in (self.escaped.ships.len()..).take(ships.len()) {
            for early in traffic.meetings(late).map(|(early, _)| early).chain(traffic.escorts(late)) {
                let both =
                    traffic.mover(late).swept(now, now + stride).union(traffic.mover(early).swept(now, now + stride));
                core = Some(core.map_or(both, |core| core.union(both)));
            }
        }

        let head_start = |ship: &Orbit| core.map_or(u64::MAX, |core| lead(ship, now, core).saturating_sub(CLEARANCE));
        let recalled = self.recall_ships_where(|ship| head_start(ship) < STRIDE)?;
        let leaving: Vec<Orbit> =
            ships.into_iter().filter(|ship| head_start(ship) >= stride.max(STRIDE) + SLACK).collect();
        self.set_movers(&leaving, now, 0)?;
        self.escaped.ships.extend(leaving);
        let least = self.escaped.ships.iter().map(head_start).min().unwrap_or(u64::MAX);
        let stride = stride.min(least / STRIDE * STRIDE);
        self.escaped.apart_until = now + stride;
        Ok(Release { stride, recalled, core: unmoving })
    }
}

/// The distance that a ship will always keep from `core`.
fn lead(ship: &Orbit, now: u64, core: Rect) -> u64 {
    let (place, shift) = (ship.swept(now, now), ship.shift());
    let sides = [
        (shift.x >= 0, place.left - core.right),
        (shift.x <= 0, core.left - place.right),
        (shift.y >= 0, place.top - core.bottom),
        (shift.y <= 0, core.top - place.bottom),
    ];
    sides.into_iter().filter(|&(keeps_away, _)| keeps_away).map(|(_, gap)| gap.max(0).unsigned_abs()).max().unwrap_or(0)
}
