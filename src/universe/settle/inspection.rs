//! Decides whether a world has settled, with the least search that can tell.

use crate::census::{self, Explanation, Law, Movers, Orbit, Patience};
use crate::life::Rect;
use crate::universe::{Population, Task, Universe, UniverseError, Watcher};

pub(super) enum Finding {
    /// These are all the world's movers, and none will ever hit anything.
    Settled(Vec<Orbit>),
    /// Only movers are active, but one hits something near this generation.
    Collision(u64),
    Unexplained,
}

/// `areas` hold all that is active, and `on_grid` leaves out escaped ships. `most` is the longest search to make.
pub(super) fn inspect(
    universe: &mut Universe,
    law: Law,
    (mut areas, on_grid): (Vec<Rect>, Population),
    most: Patience,
    watcher: &mut Watcher<'_>,
) -> Result<Finding, UniverseError> {
    let (space, escaped) = (universe.space(law), universe.escaped.ships.clone());
    let mut reader = universe.reader(Task::Inspecting, watcher);
    for patience in
        [Patience::Glance, Patience::Usual, Patience::Utmost].into_iter().take_while(|&patience| patience <= most)
    {
        match Movers::explain(&space, &mut reader, &areas, patience)? {
            Explanation::Whole(mut movers) => {
                let moving: usize = movers.iter().map(|mover| mover.at(space.generation).cells().len()).sum();
                let quiet = on_grid.bounds.filter(|_| on_grid.count > moving as u64);
                movers.extend(escaped.iter().cloned());
                let Some(generation) = census::collision(&space, &mut reader, &movers, quiet)? else {
                    return Ok(Finding::Settled(movers));
                };
                // A collision that comes sooner may be a part of a slow oscillator, such as a loop of gliders.
                if patience == most || generation.wrapping_sub(space.generation) > most.longest_span().into() {
                    return Ok(Finding::Collision(generation));
                }
            }
            Explanation::Unexplained { is_oversized: true, .. } if patience == Patience::Usual => break,
            // A longer search is likeliest to fail there too, and then costs one area.
            Explanation::Unexplained { area, .. } => areas.swap(0, area),
        }
    }
    let whole = if most == Patience::Utmost { Movers::whole_torus(&space, &mut reader)? } else { None };
    Ok(whole.map_or(Finding::Unexplained, |orbit| Finding::Settled(vec![orbit])))
}
