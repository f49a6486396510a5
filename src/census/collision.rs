//! Predicts ships' paths from their velocities, to tell whether they will ever hit anything. Stepping would be too
//! slow: a glider takes 262,144 generations to go once round a 64k torus.

use std::ops::Range;

use super::cell_set::cells_around;
use super::inactive_map::InactiveMap;
use super::trajectory::{INTERACTION_RANGE, Trajectory, steps_to_try};
use super::{CellReader, CellSet, CensusContext, ObjectIndex, PeriodicObject};
use crate::life::divisors::{gcd, lcm};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// The number of objects that are checked between two reports of progress.
const OBJECTS_PER_REPORT: usize = 256;

/// The number of generations of a ship's path that one read covers.
const GENERATIONS_PER_READ: i64 = 256;

/// The maximum number of generations that are skipped at once in empty space. Doubling it does not overflow.
const MAX_STRIDE: i64 = 1 << 61;

/// Returns a generation near which some ship hits something, or `None` if no ship ever will.
///
/// `active_objects` must be all the active objects of the world, and `inactive` is the bounding box of its other cells.
pub fn collision<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    active_objects: &[PeriodicObject],
    inactive: Option<Rect>,
) -> Result<Option<u64>, R::Error> {
    if context.topology.dead_border().is_some() {
        // Every ship reaches the border in the end.
        let has_ship = active_objects.iter().any(PeriodicObject::is_ship);
        return Ok(has_ship.then_some(context.generation));
    }
    let object_index = ObjectIndex::new(context, active_objects);
    let ship_count = active_objects.iter().filter(|object| object.is_ship()).count();
    let mut inactive_map = InactiveMap::new(context, ship_count);
    // Check each ship against the ships that fly beside it, and against the inactive cells.
    for (index, object) in active_objects.iter().enumerate() {
        if !object.is_ship() {
            continue;
        }
        let group = ShipGroup::of(context, &object_index, index);
        if let Some(generation) = group.first_interaction(context) {
            return Ok(Some(generation));
        }
        if let Some(inactive) = inactive {
            let hit = first_hit_on_inactive_cells(context, reader, &group, &object_index, inactive, &mut inactive_map)?;
            if hit.is_some() {
                return Ok(hit);
            }
        }
    }
    // Check the pairs of active objects that have different velocities.
    for index in 0..active_objects.len() {
        if index % OBJECTS_PER_REPORT == 0 {
            reader.report(index as f64 / active_objects.len() as f64)?;
        }
        if let Some((_, generation)) = object_index.encounters(index).next() {
            return Ok(Some(generation));
        }
    }
    Ok(None)
}

/// A ship, and the other ships of the same velocity that may be within interaction range of it.
struct ShipGroup<'a> {
    ship: &'a PeriodicObject,
    /// Each neighbour, with the offset that moves it next to the ship. On a torus, a neighbour is listed once for each
    /// of its copies that is near the ship.
    neighbours: Vec<(&'a PeriodicObject, Point)>,
}

impl<'a> ShipGroup<'a> {
    fn of(context: &CensusContext, object_index: &ObjectIndex<'a>, index: usize) -> Self {
        let ship = object_index.object(index);
        let near = Trajectory::of(context, ship).swept.grown(INTERACTION_RANGE);
        let mut neighbours = Vec::new();
        for other_index in object_index.nearby_with_same_velocity(index) {
            let other = object_index.object(other_index);
            let swept = Trajectory::of(context, other).swept;
            for offset in context.topology.overlapping_copy_offsets(swept, near) {
                neighbours.push((other, offset));
            }
        }
        Self { ship, neighbours }
    }

    /// Returns the cells that the ship and its neighbours have at `generation` if they do not affect each other.
    fn at(&self, generation: u64) -> CellSet {
        let mut cells = self.ship.at(generation);
        for &(other, offset) in &self.neighbours {
            cells = cells.union(&other.at(generation).moved(offset));
        }
        cells
    }

    /// Returns the first generation at which the neighbours change what happens beside the ship, or `None` if they
    /// never do.
    fn first_interaction(&self, context: &CensusContext) -> Option<u64> {
        let ship_period = self.ship.period() as i64;
        let pair_periods = self.neighbours.iter().map(|(other, _)| lcm(other.period() as i64, ship_period));
        let common_period = pair_periods.reduce(lcm)?;
        (0..common_period).map(|age| context.generation.wrapping_add_signed(age)).find(|&generation| {
            let own = self.ship.at(generation);
            let together = self.at(generation).next(context.rule, None);
            let apart = self.at(generation.wrapping_add(1));
            // Only cells beside the ship are compared. Those farther out have neighbours that are not in the group.
            let mut beside = own.cells().iter().flat_map(|&cell| cells_around(cell, 1));
            together != apart && beside.any(|cell| together.index_of(cell).is_some() != apart.index_of(cell).is_some())
        })
    }
}

/// Returns the generation at which the group's ship hits inactive cells, or `None` if it never does.
///
/// Two active objects count as colliding as soon as they come within interaction range. A ship may pass that close to
/// inactive cells, so long as no cell changes as a result.
fn first_hit_on_inactive_cells<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    group: &ShipGroup<'_>,
    object_index: &ObjectIndex<'_>,
    inactive: Rect,
    inactive_map: &mut InactiveMap,
) -> Result<Option<u64>, R::Error> {
    let ship = group.ship;
    let period = ship.period() as i64;
    let span = i64::from(ACTIVITY_SPAN);
    let start = Trajectory::of(context, ship).swept;
    // The box is grown by the span too, because an oscillator's other phases may stick out of it.
    let inactive = inactive.grown(INTERACTION_RANGE + span);
    let Some(periods) = steps_to_try(context, start, ship.shift(), inactive) else {
        return Ok(Some(context.generation));
    };
    // Each time round a torus, the ship may find the oscillators in another phase. The phases that it can meet at one
    // point of its path are `phase_step` generations apart.
    let is_torus = context.topology.period().is_some();
    let phase_step = if is_torus { gcd(span, periods.end * period) } else { span };
    // An age is a number of generations from now.
    let ages = periods.start * period..periods.end * period;
    let generation = |age| context.generation.wrapping_add_signed(age);
    let path = |ages: &Range<i64>| ship.bounds_between(generation(ages.start), generation(ages.end));
    let mut next_age = ages.start;
    let mut stride = GENERATIONS_PER_READ;
    // Finds the next stretch of the path that may have inactive cells near it, and requests those cells. Returns the
    // stretch's ages and the request, or `None` at the end of the path.
    let mut request_next = |reader: &mut R| {
        while next_age < ages.end {
            reader.report((next_age - ages.start) as f64 / (ages.end - ages.start) as f64)?;
            let interval = next_age..ages.end.min(next_age.saturating_add(stride));
            let near = path(&interval).grown(INTERACTION_RANGE + span);
            // Empty space is crossed in strides that double, since there may be 10¹⁸ cells of it.
            if reader.is_known_empty(near) {
                next_age = interval.end;
                stride = (2 * stride).min(MAX_STRIDE);
            } else if stride > GENERATIONS_PER_READ {
                stride /= 2;
            } else {
                next_age = interval.end;
                if context.topology.overlap(path(&interval), inactive)
                    && inactive_map.may_have_cells(context, reader, object_index, near)?
                {
                    return Ok(Some((interval, context.request(reader, near)?)));
                }
            }
        }
        Ok(None)
    };
    let mut requested = request_next(reader)?;
    while let Some((interval, patch)) = requested {
        // The next stretch is fetched while this one is checked.
        requested = request_next(reader)?;
        let mut patch = patch()?;
        object_index.erase_from(&mut patch);
        if patch.cells.words().iter().all(|&word| word == 0) {
            continue;
        }
        let phases = patch.phases(ACTIVITY_SPAN);
        for age in interval {
            let near = ship.at(generation(age)).bounds().expect("no phase is empty").grown(INTERACTION_RANGE);
            let first_phase = (age % phase_step) as usize;
            for phase in phases.iter().skip(first_phase).step_by(phase_step as usize) {
                let obstacle = phase.cells_within(near);
                if !obstacle.cells().is_empty() && interfere(context, &group.at(generation(age)), &obstacle) {
                    return Ok(Some(generation(age)));
                }
            }
        }
    }
    Ok(None)
}

/// Returns whether stepping `a` and `b` together gives other cells than stepping each alone.
fn interfere(context: &CensusContext, a: &CellSet, b: &CellSet) -> bool {
    let next = |cells: &CellSet| cells.next(context.rule, None);
    next(&a.union(b)) != next(a).union(&next(b))
}
