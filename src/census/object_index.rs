//! An index of a world's active objects by position and by velocity, so that no query has to visit them all.

use std::collections::{BTreeMap, HashMap};

use super::trajectory::{INTERACTION_RANGE, Trajectory, may_overlap};
use super::{CensusContext, Patch, PeriodicObject};
use crate::life::divisors::gcd;
use crate::life::{Point, Rect};

/// The side of the squares of the spatial index. An object is listed under each square that it touches.
const SQUARE: i64 = 32;

/// A shift and a period, in lowest terms.
type Velocity = (Point, i64);

/// The objects of one velocity. They keep their distances from each other for ever.
struct VelocityGroup {
    members: Vec<usize>,
    /// Their bounding box now. Moved by their velocity times `t`, it holds them `t` generations later.
    bounds: Rect,
}

pub struct ObjectIndex<'a> {
    context: &'a CensusContext,
    trajectories: Vec<Trajectory<'a>>,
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
                .entry(velocity(trajectory.object))
                .or_insert(VelocityGroup { members: Vec::new(), bounds: loose_bounds(trajectory) });
            group.members.push(index);
            group.bounds = group.bounds.union(loose_bounds(trajectory));
        }
        Self { context, trajectories, squares, groups }
    }

    pub fn object(&self, index: usize) -> &'a PeriodicObject {
        self.trajectories[index].object
    }

    /// The indices of the objects that may touch `rect` within their next period, in order.
    fn near(&self, rect: Rect) -> Vec<usize> {
        let mut found: Vec<usize> = if rect.cells() > (SQUARE * SQUARE) as f64 * self.trajectories.len() as f64 {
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

    /// The other ships of the same velocity that may come within range of this one.
    pub(super) fn nearby_with_same_velocity(&self, index: usize) -> Vec<usize> {
        let own = velocity(self.object(index));
        let swept = self.trajectories[index].swept;
        let mut near = self.near(swept.grown(INTERACTION_RANGE));
        near.retain(|&other| other != index && velocity(self.object(other)) == own);
        near
    }

    /// The objects of lower index and another velocity that come within interaction range of this one, each with the
    /// generation at which that first happens.
    pub fn encounters(&self, index: usize) -> impl Iterator<Item = (usize, u64)> {
        let trajectory = &self.trajectories[index];
        let own = velocity(trajectory.object);
        let is_in_the_way = move |&(&(shift, period), group): &(&Velocity, &VelocityGroup)| {
            let relative_shift = Point { x: own.0.x * period - shift.x * own.1, y: own.0.y * period - shift.y * own.1 };
            let slack = INTERACTION_RANGE + relative_shift.x.abs().max(relative_shift.y.abs());
            (shift, period) != own
                && may_overlap(self.context, loose_bounds(trajectory), relative_shift, group.bounds.grown(slack))
        };
        let others = self
            .groups
            .iter()
            .filter(is_in_the_way)
            .flat_map(move |(_, group)| group.members.iter().take_while(move |&&other| other < index));
        others.filter_map(move |&other| Some((other, trajectory.meets(self.context, &self.trajectories[other])?)))
    }

    /// The objects of lower index and the same velocity that are ever within interaction range of this ship.
    pub fn same_velocity_in_range(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_in_range = move |&other: &usize| {
            other < index && self.trajectories[index].meets(self.context, &self.trajectories[other]).is_some()
        };
        self.nearby_with_same_velocity(index).into_iter().filter(is_in_range)
    }
}

/// An object's swept box moves in one jump each period, so this adds room for one jump.
fn loose_bounds(trajectory: &Trajectory<'_>) -> Rect {
    let Point { x, y } = trajectory.object.shift();
    trajectory.swept.grown(x.abs().max(y.abs()))
}

fn velocity(object: &PeriodicObject) -> Velocity {
    let Point { x, y } = object.shift();
    let period = object.period() as i64;
    let common = gcd(gcd(x, y), period);
    (Point { x: x / common, y: y / common }, period / common)
}

/// The squares that `rect` touches, counted from the grid's corner. Some may come twice.
fn squares_of(context: &CensusContext, rect: Rect) -> impl Iterator<Item = (i64, i64)> + use<> {
    let along = |start: i64, length: u64, side: Option<i64>| {
        let (start, length) =
            side.map_or((start, length as i64), |side| (start.rem_euclid(side), side.min(length as i64)));
        let past_seam = side.map_or(0, |side| (start + length - side).max(0));
        let squares = |start: i64, end: i64| start.div_euclid(SQUARE)..(end + SQUARE - 1).div_euclid(SQUARE);
        squares(start, start + length - past_seam).chain(squares(0, past_seam))
    };
    let corner = rect.corner() - context.extent.corner();
    let torus = context.topology.period();
    let columns = along(corner.x, rect.width(), torus.map(|torus| torus.x));
    along(corner.y, rect.height(), torus.map(|torus| torus.y))
        .flat_map(move |row| columns.clone().map(move |column| (column, row)))
}
