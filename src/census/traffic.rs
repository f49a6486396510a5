//! A world's movers, sorted by place and by velocity, so that no question has to visit them all.

use std::collections::{BTreeMap, HashMap};

use super::course::{Course, gcd, may_overlap};
use super::{Orbit, Patch, Space};
use crate::life::{Point, Rect};

/// Movers are listed under each square of this side that they touch.
const SQUARE: i64 = 32;

/// Cells farther apart than this cannot affect each other.
pub(super) const RANGE: i64 = 2;

/// A shift and a period, in lowest terms.
type Velocity = (Point, i64);

/// The movers of one velocity, which keep their distances for ever.
struct Fleet {
    members: Vec<usize>,
    /// Holds them at any time, once it is moved by their velocity times that time.
    bounds: Rect,
}

pub struct Traffic<'a> {
    space: &'a Space,
    courses: Vec<Course<'a>>,
    squares: HashMap<(i64, i64), Vec<usize>>,
    fleets: BTreeMap<Velocity, Fleet>,
}

impl<'a> Traffic<'a> {
    pub fn new(space: &'a Space, movers: impl IntoIterator<Item = &'a Orbit>) -> Self {
        let courses: Vec<Course<'a>> = movers.into_iter().map(|mover| Course::of(space, mover)).collect();
        let (mut squares, mut fleets) = (HashMap::<_, Vec<usize>>::new(), BTreeMap::new());
        for (index, course) in courses.iter().enumerate() {
            squares_of(space, course.swept).for_each(|square| squares.entry(square).or_default().push(index));
            let fleet = fleets
                .entry(velocity(course.orbit))
                .or_insert(Fleet { members: Vec::new(), bounds: loose_bounds(course) });
            fleet.members.push(index);
            fleet.bounds = fleet.bounds.union(loose_bounds(course));
        }
        Self { space, courses, squares, fleets }
    }

    pub fn mover(&self, index: usize) -> &'a Orbit {
        self.courses[index].orbit
    }

    /// The indices of the movers that may touch `rect` within their next period, in order.
    fn near(&self, rect: Rect) -> Vec<usize> {
        let mut found: Vec<usize> = match rect.cells() > (SQUARE * SQUARE) as f64 * self.courses.len() as f64 {
            true => (0..self.courses.len()).collect(),
            false => {
                squares_of(self.space, rect).filter_map(|square| self.squares.get(&square)).flatten().copied().collect()
            }
        };
        found.retain(|&index| self.space.overlap(rect, self.courses[index].swept));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Leaves only the cells that are no mover's.
    pub(super) fn erase_from(&self, patch: &mut Patch) {
        self.near(patch.rect)
            .into_iter()
            .for_each(|index| patch.paint(self.space, self.mover(index), self.space.generation, 0));
    }

    /// The other ships of the same velocity that may come within range of this one.
    pub(super) fn companions(&self, index: usize) -> Vec<usize> {
        let (own, swept) = (velocity(self.mover(index)), self.courses[index].swept);
        let mut near = self.near(swept.grown(RANGE));
        near.retain(|&other| other != index && velocity(self.mover(other)) == own);
        near
    }

    /// The movers of lower index and another velocity that come within range of this one, each with the
    /// generation at which that first happens.
    pub fn meetings(&self, index: usize) -> impl Iterator<Item = (usize, u64)> {
        let course = &self.courses[index];
        let own = velocity(course.orbit);
        let is_in_the_way = move |&(&(shift, period), fleet): &(&Velocity, &Fleet)| {
            let drift = Point { x: own.0.x * period - shift.x * own.1, y: own.0.y * period - shift.y * own.1 };
            let slack = RANGE + drift.x.abs().max(drift.y.abs());
            (shift, period) != own && may_overlap(self.space, loose_bounds(course), drift, fleet.bounds.grown(slack))
        };
        let others = self
            .fleets
            .iter()
            .filter(is_in_the_way)
            .flat_map(move |(_, fleet)| fleet.members.iter().take_while(move |&&other| other < index));
        others.filter_map(move |&other| Some((other, course.meets(self.space, &self.courses[other])?)))
    }

    /// The movers of lower index and the same velocity that are ever within range of this ship.
    pub fn escorts(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_in_range = move |&other: &usize| {
            other < index && self.courses[index].meets(self.space, &self.courses[other]).is_some()
        };
        self.companions(index).into_iter().filter(is_in_range)
    }
}

/// A mover's box jumps once a period, so this has room for one jump.
fn loose_bounds(course: &Course<'_>) -> Rect {
    let Point { x, y } = course.orbit.shift();
    course.swept.grown(x.abs().max(y.abs()))
}

fn velocity(orbit: &Orbit) -> Velocity {
    let (Point { x, y }, period) = (orbit.shift(), orbit.period() as i64);
    let common = gcd(gcd(x, y), period);
    (Point { x: x / common, y: y / common }, period / common)
}

/// The squares that `rect` touches, counted from the grid's corner. Some may come twice.
fn squares_of(space: &Space, rect: Rect) -> impl Iterator<Item = (i64, i64)> + use<> {
    let along = |start: i64, length: u64, lap: Option<i64>| {
        let (start, length) = lap.map_or((start, length as i64), |lap| (start.rem_euclid(lap), lap.min(length as i64)));
        let past_seam = lap.map_or(0, |lap| (start + length - lap).max(0));
        let squares = |start: i64, end: i64| start.div_euclid(SQUARE)..(end + SQUARE - 1).div_euclid(SQUARE);
        squares(start, start + length - past_seam).chain(squares(0, past_seam))
    };
    let (corner, laps) = (rect.corner() - space.extent.corner(), space.laps());
    let columns = along(corner.x, rect.width(), laps.map(|laps| laps.x));
    along(corner.y, rect.height(), laps.map(|laps| laps.y))
        .flat_map(move |row| columns.clone().map(move |column| (column, row)))
}
