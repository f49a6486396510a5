//! Finds the movers: ships, and oscillators whose period does not divide six. They are the only
//! objects that show as activity, so only the active areas of a world are searched.

use std::collections::{BTreeMap, HashSet};

use super::cluster::{self, Marks};
use super::{Orbit, Patch, Shape, Source, Space};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// How long to watch for a repeat. Cost grows with the cube of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Enough for the ships that soups give off.
    Glance,
    Usual,
    Utmost,
}

impl Patience {
    /// The longest span joins the far parts of a slow oscillator. The shorter ones then pick out what
    /// it joined by mistake, such as a ship and whatever it passes.
    fn spans(self) -> &'static [u32] {
        match self {
            Self::Glance => &[8],
            Self::Usual => &[128, 32, 8],
            Self::Utmost => &[1024, 128, 32, 8],
        }
    }

    /// How far round an area its cells are read.
    pub(super) fn margin(self, space: &Space) -> u32 {
        self.spans()[0] + reach(space)
    }
}

#[derive(Debug, Default)]
pub struct Movers {
    pub orbits: Vec<Orbit>,
    /// Whether any activity is left that they do not account for.
    pub has_unexplained: bool,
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
        Self::search(space, source, areas, patience, false)
    }

    /// The movers, provided that they account for all activity in `areas`.
    pub fn explain<S: Source>(
        space: &Space,
        source: &mut S,
        areas: &[Rect],
        patience: Patience,
    ) -> Result<Option<Vec<Orbit>>, S::Error> {
        /// A larger torus is very unlikely to hold anything that goes all the way round.
        const SMALL_TORUS: i64 = 128 * 128;
        let movers = Self::search(space, source, areas, patience, true)?;
        if !movers.has_unexplained {
            return Ok(Some(movers.orbits));
        }
        if patience == Patience::Utmost && space.laps().is_some_and(|laps| laps.x * laps.y <= SMALL_TORUS) {
            let whole = space.read(source, space.extent)?;
            return Ok(whole_torus(space, &whole, patience.spans()[0]).map(|orbit| vec![orbit]));
        }
        Ok(None)
    }

    fn search<S: Source>(
        space: &Space,
        source: &mut S,
        areas: &[Rect],
        patience: Patience,
        stops_at_unexplained: bool,
    ) -> Result<Self, S::Error> {
        let (mut all, mut seen) = (Self::default(), HashSet::new());
        space.in_parallel(
            source,
            (areas, patience.margin(space)),
            &mut vec![(); rayon::current_num_threads()],
            |(), area, patch| Self::within(space, area, patch, patience),
            |found| {
                // A mover that straddles two areas is found in both.
                let is_new = |orbit: &Orbit| seen.insert(space.home(orbit.phases()[0].cells()[0]));
                all.orbits.extend(found.orbits.into_iter().filter(is_new));
                all.has_unexplained |= found.has_unexplained;
                all.ashore = all.ashore.into_iter().chain(found.ashore).reduce(Rect::union);
                !(stops_at_unexplained && all.has_unexplained)
            },
        )?;
        Ok(all)
    }

    fn within(space: &Space, inner: Rect, mut patch: Patch, patience: Patience) -> Self {
        let area = patch.area(inner).expect("a patch holds its own middle");
        let (mut later, mut marked, mut active) = (patch.clone(), patch.cells.clone(), patch.cells.clone());
        let mut marks = Vec::new();
        for age in 1..=patience.spans()[0] {
            later = later.next(space);
            cluster::merge_into(&mut marked, &later.cells, |a, b| a | b);
            if age == ACTIVITY_SPAN {
                cluster::merge_into(&mut active, &later.cells, |a, b| a ^ b);
            }
            if patience.spans().contains(&age) {
                marks.push((age, Marks::new(marked.clone(), space, &patch, inner, reach(space))));
            }
        }
        let mut orbits = Vec::new();
        for (span, marks) in marks.into_iter().rev() {
            marks.drain(area, Some(&active.clone()), |spots, bounds| {
                if bounds.width.max(bounds.height) > space.largest_cluster() {
                    return;
                }
                let cells = cluster::live_cells(&patch, spots);
                if let Some(orbit) = Orbit::trace(space.law, cells, space.generation, span, space.walls()) {
                    spots.iter().for_each(|&[x, y]| active.set_state(x.into(), y.into(), 0));
                    orbits.push(orbit);
                }
            });
        }
        orbits.iter().filter(|orbit| orbit.is_ship()).for_each(|ship| patch.paint(space, ship, space.generation, 0));
        let has_unexplained = active.cropped(area).words().iter().any(|&word| word != 0);
        Self { orbits, has_unexplained, ashore: patch.shape_within(inner).bounds() }
    }
}

/// Far enough to see the whole of a cluster, or that it is too large.
pub(super) fn reach(space: &Space) -> u32 {
    space.largest_cluster() + 4
}

/// All the cells of a torus as one oscillator.
fn whole_torus(space: &Space, start: &Patch, longest: u32) -> Option<Orbit> {
    let (mut phases, mut patch) = (Vec::new(), start.clone());
    for _ in 0..longest {
        phases.push(Shape::of_grid(&patch.cells, patch.rect.corner()));
        patch = patch.next(space);
        if patch.cells == start.cells {
            return Orbit::of_phases(phases, Point::default(), space.generation);
        }
    }
    None
}
