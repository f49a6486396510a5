//! Predicts ships' paths from their velocities, to tell whether they will ever hit anything. Stepping would not do: a
//! glider takes 262,144 generations to go once round a 64k torus.

use std::ops::Range;

use super::cell_set::cells_around;
use super::inactive_map::InactiveMap;
use super::trajectory::{INTERACTION_RANGE, Trajectory, steps_to_try};
use super::{CellReader, CellSet, CensusContext, ObjectIndex, PeriodicObject};
use crate::life::divisors::{gcd, lcm};
use crate::life::summary::ACTIVITY_SPAN;
use crate::life::{Point, Rect};

/// A generation near which some ship hits something. Returns `None` if no ship ever will.
///
/// `active_objects` are all those of the world, and `inactive` is the bounding box of its other cells.
pub fn collision<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    active_objects: &[PeriodicObject],
    inactive: Option<Rect>,
) -> Result<Option<u64>, R::Error> {
    if context.topology.dead_border().is_some() {
        return Ok(active_objects.iter().any(PeriodicObject::is_ship).then_some(context.generation));
    }
    let object_index = ObjectIndex::new(context, active_objects);
    let mut inactive_map = InactiveMap::new(context, active_objects.iter().filter(|object| object.is_ship()).count());
    for index in (0..active_objects.len()).filter(|&index| active_objects[index].is_ship()) {
        let group = ShipGroup::of(context, &object_index, index);
        if let Some(generation) = group.first_interaction(context) {
            return Ok(Some(generation));
        }
        if let Some(generation) = inactive.map_or(Ok(None), |inactive| {
            hits_inactive_cells(context, reader, &group, &object_index, inactive, &mut inactive_map)
        })? {
            return Ok(Some(generation));
        }
    }
    for index in 0..active_objects.len() {
        if index % 256 == 0 {
            reader.report(index as f64 / active_objects.len() as f64)?;
        }
        if let Some((_, generation)) = object_index.encounters(index).next() {
            return Ok(Some(generation));
        }
    }
    Ok(None)
}

/// A ship, and those of its velocity that may be within range of it.
struct ShipGroup<'a> {
    ship: &'a PeriodicObject,
    /// Each with the offset of every copy of it on a torus that is near the ship.
    neighbours: Vec<(&'a PeriodicObject, Point)>,
}

impl<'a> ShipGroup<'a> {
    fn of(context: &CensusContext, object_index: &ObjectIndex<'a>, index: usize) -> Self {
        let ship = object_index.object(index);
        let near = Trajectory::of(context, ship).swept.grown(INTERACTION_RANGE);
        let copies = |other: &'a PeriodicObject| {
            context
                .topology
                .copies_meeting(Trajectory::of(context, other).swept, near)
                .map(move |offset| (other, offset))
        };
        Self {
            ship,
            neighbours: object_index
                .nearby_with_same_velocity(index)
                .into_iter()
                .flat_map(|other| copies(object_index.object(other)))
                .collect(),
        }
    }

    fn at(&self, generation: u64) -> CellSet {
        self.neighbours
            .iter()
            .fold(self.ship.at(generation), |cells, (other, offset)| cells.union(&other.at(generation).moved(*offset)))
    }

    /// The first generation at which the neighbours change what happens beside the ship. Returns `None` if they never
    /// do.
    fn first_interaction(&self, context: &CensusContext) -> Option<u64> {
        let common_period = self
            .neighbours
            .iter()
            .map(|(other, _)| lcm(other.period() as i64, self.ship.period() as i64))
            .reduce(lcm)?;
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

/// The generation at which a ship hits inactive cells, if it does. Unlike two active objects, they may pass within
/// interaction range, so long as that changes no cell.
fn hits_inactive_cells<R: CellReader>(
    context: &CensusContext,
    reader: &mut R,
    group: &ShipGroup<'_>,
    object_index: &ObjectIndex<'_>,
    inactive: Rect,
    inactive_map: &mut InactiveMap,
) -> Result<Option<u64>, R::Error> {
    /// The generations of the ship's path that one read covers.
    const GENERATIONS_PER_READ: i64 = 256;
    let ship = group.ship;
    let period = ship.period() as i64;
    let span = i64::from(ACTIVITY_SPAN);
    // An oscillator's other phases may stick out of the box.
    let start = Trajectory::of(context, ship).swept;
    let inactive = inactive.grown(INTERACTION_RANGE + span);
    let Some(periods) = steps_to_try(context, start, ship.shift(), inactive) else {
        return Ok(Some(context.generation));
    };
    // Each time round a torus, the ship may find the oscillators in another phase.
    let phase_step = context.topology.period().map_or(span, |_| gcd(span, periods.end * period));
    let ages = periods.start * period..periods.end * period;
    let generation = |age| context.generation.wrapping_add_signed(age);
    let path = |ages: &Range<i64>| ship.bounds_between(generation(ages.start), generation(ages.end));
    let mut next_age = ages.start;
    let mut stride = GENERATIONS_PER_READ;
    let mut request_next = |reader: &mut R| {
        while next_age < ages.end {
            reader.report((next_age - ages.start) as f64 / (ages.end - ages.start) as f64)?;
            let interval = next_age..ages.end.min(next_age.saturating_add(stride));
            let near = path(&interval).grown(INTERACTION_RANGE + span);
            // Empty space is crossed in strides that double, since there may be 10¹⁸ cells of it.
            if reader.is_known_empty(near) {
                next_age = interval.end;
                stride = (2 * stride).min(1 << 61);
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
        requested = request_next(reader)?;
        let mut patch = patch()?;
        object_index.erase_from(&mut patch);
        if patch.cells.words().iter().all(|&word| word == 0) {
            continue;
        }
        let phases = patch.phases(ACTIVITY_SPAN);
        for age in interval {
            let near = ship.at(generation(age)).bounds().expect("no phase is empty").grown(INTERACTION_RANGE);
            let met = phases.iter().skip((age % phase_step) as usize).step_by(phase_step as usize);
            let mut met = met.map(|phase| phase.cells_within(near)).filter(|cells| !cells.cells().is_empty());
            if met.any(|cells| interfere(context, &group.at(generation(age)), &cells)) {
                return Ok(Some(generation(age)));
            }
        }
    }
    Ok(None)
}

fn interfere(context: &CensusContext, a: &CellSet, b: &CellSet) -> bool {
    let next = |cells: &CellSet| cells.next(context.rule, None);
    next(&a.union(b)) != next(a).union(&next(b))
}
