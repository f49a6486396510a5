//! The future path of an active object, and when two such paths come close.

use std::ops::Range;

use super::periodic::times;
use super::{CellSet, CensusContext, PeriodicObject};
use crate::life::divisors::{gcd, lcm};
use crate::life::{Point, Rect};

/// Cells farther apart than this cannot affect each other.
pub(super) const INTERACTION_RANGE: i64 = 2;

/// The maximum number of periods for which a ship is followed round a torus. A ship that needs more to return to its
/// start is assumed to hit something, because it passes nearly every cell unless the torus is vast.
const MAX_STEPS_ROUND_TORUS: i64 = 1 << 22;

/// An active object's path from the present generation on.
pub(super) struct Trajectory<'a> {
    pub(super) object: &'a PeriodicObject,
    /// A box that holds the object for the next period.
    pub(super) swept: Rect,
}

impl<'a> Trajectory<'a> {
    pub(super) fn of(context: &CensusContext, object: &'a PeriodicObject) -> Self {
        Self {
            object,
            swept: object.bounds_between(context.generation, context.generation.wrapping_add(object.period())),
        }
    }

    /// Returns the generation at which the two objects first come within interaction range, or `None` if they never
    /// do. If that would take too long to find out, it returns the present generation.
    pub(super) fn first_meeting(&self, context: &CensusContext, other: &Self) -> Option<u64> {
        let own_period = self.object.period() as i64;
        let other_period = other.object.period() as i64;
        let common_period = if own_period == other_period { own_period } else { lcm(own_period, other_period) };
        // Returns the box that an object sweeps in one common period, and how far the object moves in that time.
        let over_common_period = |trajectory: &Self, period: i64| {
            let periods = if period == common_period { 1 } else { common_period / period };
            let shift = trajectory.object.shift();
            let last_swept = trajectory.swept.moved(times(shift, periods - 1));
            (trajectory.swept.union(last_swept), times(shift, periods))
        };
        let (own_box, own_shift) = over_common_period(self, own_period);
        let (other_box, other_shift) = over_common_period(other, other_period);

        // Seen from the other object, this one moves by `relative_shift` in each *cycle* of one common period. Cells
        // are compared only during the cycles in which the boxes overlap.
        let relative_shift = own_shift - other_shift;
        let target = other_box.grown(INTERACTION_RANGE);
        let Some(cycles) = steps_to_try(context, own_box, relative_shift, target) else {
            return Some(context.generation);
        };
        cycles
            .filter(|&cycle| context.topology.overlap(own_box.moved(times(relative_shift, cycle)), target))
            .flat_map(|cycle| cycle * common_period..(cycle + 1) * common_period)
            .map(|age| context.generation.wrapping_add_signed(age))
            .find(|&generation| are_in_range(context, &self.object.at(generation), &other.object.at(generation)))
    }
}

/// Returns whether any cell of `a` is near enough to a cell of `b` to interact with it.
fn are_in_range(context: &CensusContext, a: &CellSet, b: &CellSet) -> bool {
    let is_in_range = |a: Point, b: Point| {
        let Point { x: across, y: down } = context.topology.distance(a, b);
        down <= INTERACTION_RANGE && across <= context.rule.interaction_width(down as u32).into()
    };
    a.cells().iter().any(|&a| b.cells().iter().any(|&b| is_in_range(a, b)))
}

/// Returns whether `moving` may come to overlap `target` when it is moved repeatedly by `step`.
pub(super) fn may_overlap(context: &CensusContext, moving: Rect, step: Point, target: Rect) -> bool {
    steps_to_try(context, moving, step, target).is_none_or(|steps| !steps.is_empty())
}

/// Returns the range of the numbers of moves by `step` after which `moving` may overlap `target`.
///
/// On a torus the range covers every step until `moving` is back at its start. Returns `None` if those are too many to
/// try.
pub(super) fn steps_to_try(context: &CensusContext, moving: Rect, step: Point, target: Rect) -> Option<Range<i64>> {
    if let Some(torus) = context.topology.period() {
        let steps = lcm(torus.x / gcd(torus.x, step.x), torus.y / gcd(torus.y, step.y));
        return (steps <= MAX_STEPS_ROUND_TORUS).then_some(0..steps);
    }
    if step == Point::default() {
        return Some(0..1);
    }
    // Returns the numbers of steps after which the boxes overlap along one axis. They do so while the distance moved
    // lies strictly between `near` and `far`.
    let along = |near: i64, far: i64, step: i64| {
        let (near, far) = if step < 0 { (-far, -near) } else { (near, far) };
        let speed = step.abs();
        if speed != 0 {
            near.div_euclid(speed) + 1..(far - 1).div_euclid(speed) + 1
        } else if near < 0 && 0 < far {
            0..i64::MAX
        } else {
            0..0
        }
    };
    let across = along(target.left - moving.right, target.right - moving.left, step.x);
    let down = along(target.top - moving.bottom, target.bottom - moving.top, step.y);
    Some(across.start.max(down.start).max(0)..across.end.min(down.end))
}
