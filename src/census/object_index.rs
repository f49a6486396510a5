//! An index of a world's active objects by position and by velocity, so that no query has to visit them all.

use std::collections::{BTreeMap, HashMap};

use super::periodic::times;
use super::trajectory::{INTERACTION_RANGE, Trajectory, may_overlap};
use super::{CensusContext, Patch, PeriodicObject};
use crate::life::divisors::gcd;
use crate::life::{Point, Rect};

/// The side, in cells, of the squares of the spatial index. An object is listed under each square that it touches.
const SQUARE_SIDE: i64 = 32;

/// A velocity of `shift` cells in `period` generations, in lowest terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Velocity {
    shift: Point,
    period: i64,
}

impl Velocity {
    fn of(object: &PeriodicObject) -> Self {
        let Point { x, y } = object.shift();
        let period = object.period() as i64;
        let divisor = gcd(gcd(x, y), period);
        Self { shift: Point { x: x / divisor, y: y / divisor }, period: period / divisor }
    }

    /// Returns how far an object of this velocity moves relative to one of velocity `other`, in
    /// `self.period * other.period` generations.
    fn shift_relative_to(self, other: Self) -> Point {
        times(self.shift, other.period) - times(other.shift, self.period)
    }
}

/// The objects of one velocity. They keep their distances from each other for ever.
struct VelocityGroup {
    /// The indices of the objects, in ascending order.
    members: Vec<usize>,
    /// The members' present bounding box. Moved by their velocity times `t`, it holds them `t` generations later.
    bounds: Rect,
}

/// Finds active objects by position and by velocity. An object's index is its position in the list given to `new`.
pub struct ObjectIndex<'a> {
    context: &'a CensusContext,
    trajectories: Vec<Trajectory<'a>>,
    /// Maps the column and row of a square to the indices of the objects that touch it.
    squares: HashMap<(i64, i64), Vec<usize>>,
    groups: BTreeMap<Velocity, VelocityGroup>,
}

impl<'a> ObjectIndex<'a> {
    pub fn new(context: &'a CensusContext, active_objects: impl IntoIterator<Item = &'a PeriodicObject>) -> Self {
        let trajectories: Vec<Trajectory<'a>> =
            active_objects.into_iter().map(|object| Trajectory::of(context, object)).collect();
        let mut squares = HashMap::<_, Vec<usize>>::new();
        let mut groups = BTreeMap::new();
        for (index, trajectory) in trajectories.iter().enumerate() {
            for square in squares_of(context, trajectory.swept) {
                squares.entry(square).or_default().push(index);
            }
            let group = groups
                .entry(Velocity::of(trajectory.object))
                .or_insert(VelocityGroup { members: Vec::new(), bounds: loose_bounds(trajectory) });
            group.members.push(index);
            group.bounds = group.bounds.union(loose_bounds(trajectory));
        }
        Self { context, trajectories, squares, groups }
    }

    pub fn object(&self, index: usize) -> &'a PeriodicObject {
        self.trajectories[index].object
    }

    /// Returns the indices of the objects that may touch `rect` within their next period, in ascending order.
    fn near(&self, rect: Rect) -> Vec<usize> {
        // It is cheaper to test every object than to look up more squares than there are objects.
        let has_more_squares_than_objects =
            rect.cells() > (SQUARE_SIDE * SQUARE_SIDE) as f64 * self.trajectories.len() as f64;
        let mut found: Vec<usize> = if has_more_squares_than_objects {
            (0..self.trajectories.len()).collect()
        } else {
            squares_of(self.context, rect).filter_map(|square| self.squares.get(&square)).flatten().copied().collect()
        };
        found.retain(|&index| self.context.topology.overlap(rect, self.trajectories[index].swept));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Erases the cells of every indexed object from `patch`.
    pub(super) fn erase_from(&self, patch: &mut Patch) {
        for index in self.near(patch.rect) {
            patch.paint(self.object(index), self.context.generation, 0);
        }
    }

    /// Returns the indices of the other objects that have the same velocity as the one at `index`, and may come within
    /// interaction range of it.
    pub(super) fn nearby_with_same_velocity(&self, index: usize) -> Vec<usize> {
        let own = Velocity::of(self.object(index));
        let swept = self.trajectories[index].swept;
        let mut near = self.near(swept.grown(INTERACTION_RANGE));
        near.retain(|&other| other != index && Velocity::of(self.object(other)) == own);
        near
    }

    /// Returns the objects of lower index and another velocity that come within interaction range of the one at
    /// `index`. Each item is the other object's index, and the generation at which that first happens.
    pub fn encounters(&self, index: usize) -> impl Iterator<Item = (usize, u64)> {
        let trajectory = &self.trajectories[index];
        let own = Velocity::of(trajectory.object);
        // One test of a group's bounding box can rule out all of its members.
        let is_in_the_way = move |&(&velocity, group): &(&Velocity, &VelocityGroup)| {
            let relative_shift = own.shift_relative_to(velocity);
            let slack = INTERACTION_RANGE + relative_shift.x.abs().max(relative_shift.y.abs());
            velocity != own
                && may_overlap(self.context, loose_bounds(trajectory), relative_shift, group.bounds.grown(slack))
        };
        let groups = self.groups.iter().filter(is_in_the_way);
        let others = groups.flat_map(move |(_, group)| group.members.iter().take_while(move |&&other| other < index));
        others.filter_map(move |&other| {
            let generation = trajectory.first_meeting(self.context, &self.trajectories[other])?;
            Some((other, generation))
        })
    }

    /// Returns the objects of lower index and the same velocity that are ever within interaction range of the ship at
    /// `index`.
    pub fn same_velocity_in_range(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_in_range = move |&other: &usize| {
            other < index && self.trajectories[index].first_meeting(self.context, &self.trajectories[other]).is_some()
        };
        self.nearby_with_same_velocity(index).into_iter().filter(is_in_range)
    }
}

/// Returns an object's swept box with a margin of one period's movement. The swept box moves in one jump each period,
/// and the margin allows it to be treated as moving steadily.
fn loose_bounds(trajectory: &Trajectory<'_>) -> Rect {
    let Point { x, y } = trajectory.object.shift();
    trajectory.swept.grown(x.abs().max(y.abs()))
}

/// Returns the column and row of each square that `rect` touches, counted from the grid's corner. On a torus a square
/// may be returned twice.
fn squares_of(context: &CensusContext, rect: Rect) -> impl Iterator<Item = (i64, i64)> + use<> {
    let corner = rect.corner() - context.extent.corner();
    let torus = context.topology.period();
    let columns = squares_along_axis(corner.x, rect.width() as i64, torus.map(|torus| torus.x));
    let rows = squares_along_axis(corner.y, rect.height() as i64, torus.map(|torus| torus.y));
    rows.flat_map(move |row| columns.clone().map(move |column| (column, row)))
}

/// Returns the numbers of the squares that `length` cells from `start` touch along one axis. On a torus, the cells past
/// the seam continue from zero.
fn squares_along_axis(mut start: i64, mut length: i64, torus_side: Option<i64>) -> impl Iterator<Item = i64> + Clone {
    let mut past_seam = 0;
    if let Some(side) = torus_side {
        start = start.rem_euclid(side);
        length = length.min(side);
        past_seam = (start + length - side).max(0);
    }
    let squares = |start: i64, end: i64| start.div_euclid(SQUARE_SIDE)..(end + SQUARE_SIDE - 1).div_euclid(SQUARE_SIDE);
    squares(start, start + length - past_seam).chain(squares(0, past_seam))
}
