//! The future path of an active object, and when two such paths come close.

use std::ops::Range;

use super::periodic::times;
use super::{CellSet, CensusContext, PeriodicObject};
use crate::life::divisors::{gcd, lcm};
use crate::life::{Point, Rect};

/// Cells farther apart than this cannot affect each other.
pub(super) const INTERACTION_RANGE: i64 = 2;

/// A ship that needs more periods than this to return to its start on a torus is assumed to hit something. It passes
/// nearly every cell, unless the torus is vast.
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

    /// The generation at which the two first come within interaction range. Returns `None` if they never do.
    pub(super) fn meets(&self, context: &CensusContext, other: &Self) -> Option<u64> {
        let own = self.object.period() as i64;
        let theirs = other.object.period() as i64;
        let common_period = if own == theirs { own } else { lcm(own, theirs) };
        let over_common_period = |trajectory: &Self, period: i64| {
            let periods = if period == common_period { 1 } else { common_period / period };
            let shift = trajectory.object.shift();
            (trajectory.swept.union(trajectory.swept.moved(times(shift, periods - 1))), times(shift, periods))
        };
        let (mine, my_shift) = over_common_period(self, own);
        let (target, their_shift) = over_common_period(other, theirs);
        let relative_shift = my_shift - their_shift;
        let target = target.grown(INTERACTION_RANGE);
        let Some(cycles) = steps_to_try(context, mine, relative_shift, target) else { return Some(context.generation) };
        cycles
            .filter(|&cycles| context.topology.overlap(mine.moved(times(relative_shift, cycles)), target))
            .flat_map(|cycles| cycles * common_period..(cycles + 1) * common_period)
            .map(|age| context.generation.wrapping_add_signed(age))
            .find(|&generation| are_in_range(context, &self.object.at(generation), &other.object.at(generation)))
    }
}

fn are_in_range(context: &CensusContext, a: &CellSet, b: &CellSet) -> bool {
    let is_in_range = |a: Point, b: Point| {
        let Point { x: across, y: down } = context.topology.distance(a, b);
        down <= INTERACTION_RANGE && across <= context.rule.interaction_width(down as u32).into()
    };
    a.cells().iter().any(|&a| b.cells().iter().any(|&b| is_in_range(a, b)))
}

/// Whether `moving` can come to overlap `target`, in whole steps.
pub(super) fn may_overlap(context: &CensusContext, moving: Rect, step: Point, target: Rect) -> bool {
    steps_to_try(context, moving, step, target).is_none_or(|steps| !steps.is_empty())
}

/// The numbers of steps after which `moving` may overlap `target`. On a torus they are the steps until it is back at
/// its start. Returns `None` if those are too many to try.
pub(super) fn steps_to_try(context: &CensusContext, moving: Rect, step: Point, target: Rect) -> Option<Range<i64>> {
    if let Some(torus) = context.topology.period() {
        let steps = lcm(torus.x / gcd(torus.x, step.x), torus.y / gcd(torus.y, step.y));
        return (steps <= MAX_STEPS_ROUND_TORUS).then_some(0..steps);
    }
    if step == Point::default() {
        return Some(0..1);
    }
    // Along one axis they overlap while the distance moved lies strictly between `near` and `far`.
    let along = |near: i64, far: i64, step: i64| {
        let (near, far) = if step < 0 { (-far, -near) } else { (near, far) };
        match step.abs() {
            0 if near < 0 && 0 < far => 0..i64::MAX,
            0 => 0..0,
            step => near.div_euclid(step) + 1..(far - 1).div_euclid(step) + 1,
        }
    };
    let across = along(target.left - moving.right, target.right - moving.left, step.x);
    let down = along(target.top - moving.bottom, target.bottom - moving.top, step.y);
    Some(across.start.max(down.start).max(0)..across.end.min(down.end))
}
