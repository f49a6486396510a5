//! Finds the movers: ships, and oscillators whose period does not divide six. They are the only
//! objects that show as activity, so only the active areas of a world are searched.

use std::collections::{BTreeMap, HashSet};

use super::area_search::{self, Findings, Goal};
use super::{Orbit, Patch, Shape, Source, Space};
use crate::life::{Point, Rect};

/// How long to watch for a repeat. Cost grows with the cube of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    /// Enough for the ships that soups give off.
    Glance,
    Usual,
    Utmost,
}

impl Patience {
    /// The longest span joins the far parts of a slow oscillator. The shorter ones then pick out what
    /// it joined by mistake, such as a ship and whatever it passes.
    pub(super) fn spans(self) -> &'static [u32] {
        match self {
            Self::Glance => &[8],
            Self::Usual => &[8, 32, 128],
            Self::Utmost => &[8, 32, 128, 1024],
        }
    }

    /// The longest period that is found.
    pub fn longest_span(self) -> u32 {
        self.spans()[self.spans().len() - 1]
    }
}

pub enum Explanation {
    /// These movers account for all activity.
    Whole(Vec<Orbit>),
    /// The area of this index has other activity.
    Unexplained {
        area: usize,
        /// Whether that is in a cluster which is too large already, and which more patience only enlarges.
        is_oversized: bool,
    },
}

#[derive(Debug, Default)]
pub struct Movers {
    pub orbits: Vec<Orbit>,
    /// The box round the cells, in the areas searched, that belong to no ship.
    pub ashore: Option<Rect>,
}

/// Joins tiles that lie close together, since each area is read and stepped with a wide margin.
pub fn gather(tiles: impl Iterator<Item = Rect>) -> Vec<Rect> {
    const SIDE: i64 = 512;
    let mut areas = BTreeMap::new();
    for tile in tiles {
        // The origin is the middle of a square, because small patterns lie round it.
        let square = [tile.top, tile.left].map(|place| (place + SIDE / 2).div_euclid(SIDE));
        areas.entry(square).and_modify(|area: &mut Rect| *area = area.union(tile)).or_insert(tile);
    }
    areas.into_values().collect()
}

impl Movers {
    /// Every mover with an active cell in `areas`.
    pub fn find<S: Source>(
        space: &Space,
        source: &mut S,
        areas: &[Rect],
        patience: Patience,
    ) -> Result<Self, S::Error> {
        Ok(search(space, source, areas, patience, Goal::FindAll)?.0)
    }

    /// The movers, provided that they account for all activity in `areas`.
    pub fn explain<S: Source>(
        space: &Space,
        source: &mut S,
        areas: &[Rect],
        patience: Patience,
    ) -> Result<Explanation, S::Error> {
        let (movers, failure) = search(space, source, areas, patience, Goal::ExplainAll)?;
        Ok(failure.unwrap_or(Explanation::Whole(movers.orbits)))
    }

    /// All the cells of a small torus as one oscillator, for what goes all the way round it.
    pub fn whole_torus<S: Source>(space: &Space, source: &mut S) -> Result<Option<Orbit>, S::Error> {
        /// A larger torus is very unlikely to hold such a thing.
        const SMALL_TORUS: i64 = 128 * 128;
        if space.laps().is_none_or(|laps| laps.x * laps.y > SMALL_TORUS) {
            return Ok(None);
        }
        Ok(cycle_of(space, space.read(source, space.extent)?))
    }
}

/// Also returns the first activity that is left unexplained, if the goal is to explain all.
fn search<S: Source>(
    space: &Space,
    source: &mut S,
    areas: &[Rect],
    patience: Patience,
    goal: Goal,
) -> Result<(Movers, Option<Explanation>), S::Error> {
    let (mut clusters, mut ships, mut ashore) = (Vec::new(), Vec::new(), None::<Rect>);
    let (mut area, mut failure) = (0, None);
    space.in_parallel(
        source,
        (areas, patience.longest_span()),
        &mut vec![(); rayon::current_num_threads()],
        |(), area, patch| area_search::search(space, area, patch, patience, goal),
        |found: Findings| {
            clusters.extend(found.clusters);
            ships.extend(found.ships);
            ashore = ashore.into_iter().chain(found.ashore).reduce(Rect::union);
            if goal == Goal::ExplainAll && found.has_unexplained {
                failure = Some(Explanation::Unexplained { area, is_oversized: found.is_oversized });
            }
            area += 1;
            failure.is_none()
        },
    )?;
    let (orbits, has_overlap) = without_repeats(space, clusters, ships);
    let overlap = has_overlap.then_some(Explanation::Unexplained { area: 0, is_oversized: false });
    Ok((Movers { orbits, ashore }, failure.or(overlap)))
}

/// A mover that straddles two areas is found in both, and a large ship may hold smaller ones, such as the
/// gliders that it sends between its parts. Also returns whether any was dropped that only overlaps another.
fn without_repeats(space: &Space, clusters: Vec<Orbit>, mut ships: Vec<Orbit>) -> (Vec<Orbit>, bool) {
    ships.sort_by_key(|ship| std::cmp::Reverse(ship.phases()[0].cells().len()));
    let (mut taken, mut has_overlap) = (HashSet::new(), false);
    let has_ships = !ships.is_empty();
    let is_new = |orbit: &Orbit| {
        // Clusters are the same or share no cell, so one cell each tells them apart.
        let all = orbit.phases()[0].cells();
        let cells = || all[..if has_ships { all.len() } else { 1 }].iter().map(|&cell| space.home(cell));
        if cells().any(|cell| taken.contains(&cell)) {
            has_overlap |= !cells().all(|cell| taken.contains(&cell));
            return false;
        }
        taken.extend(cells());
        true
    };
    (ships.into_iter().chain(clusters).filter(is_new).collect(), has_overlap)
}

fn cycle_of(space: &Space, start: Patch) -> Option<Orbit> {
    let later = std::iter::successors(Some(start.next(space)), |patch| Some(patch.next(space)));
    let period = later.take(Patience::Utmost.longest_span() as usize).position(|patch| patch.cells == start.cells)? + 1;
    let phases = start.phases(space, period as u32);
    let shapes = phases.iter().map(|patch| Shape::of_grid(&patch.cells, patch.rect.corner()));
    Orbit::of_phases(shapes.collect(), Point::default(), space.generation)
}
