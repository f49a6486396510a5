//! Cells that repeat, in place or with a shift, so that any generation of theirs is known without stepping.

use super::sizes::MAX_OBJECT_SIDE;
use super::{CellSet, IsotropicRule, Velocity};
use crate::life::{Point, Rect};

/// A still life, an oscillator or a ship, or a cluster of several that repeats as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeriodicObject {
    /// The generation of the first phase.
    epoch: u64,
    /// The cells at each generation of one period, in the world's coordinates. No phase is empty.
    phases: Vec<CellSet>,
    /// How far the object moves in a period.
    shift: Point,
    /// The bounding box of all phases.
    envelope: Rect,
}

impl PeriodicObject {
    /// Runs `start` alone for up to `max_period` generations, and returns it as an object if it comes back, in place or
    /// moved. Returns `None` if it does not come back, or grows too large.
    ///
    /// `epoch` is the generation of `start`. No cell is born outside `border`.
    pub fn detect(
        rule: IsotropicRule,
        start: CellSet,
        epoch: u64,
        max_period: u32,
        border: Option<Rect>,
    ) -> Option<Self> {
        let mut phases = vec![start];
        for _ in 0..max_period {
            let next = phases.last()?.next(rule, border);
            if let Some(shift) = next.offset_from(&phases[0]) {
                return Self::of_phases(phases, shift, epoch);
            }
            // Brent's cycle detection. A cycle found here does not include `start`, which therefore never comes back.
            if next == phases[phases.len().next_power_of_two() / 2] {
                return None;
            }
            let bounds = next.bounds()?;
            if bounds.width().max(bounds.height()) > MAX_OBJECT_SIDE.into() {
                return None;
            }
            phases.push(next);
        }
        None
    }

    /// Builds an object from the phases of one period. Returns `None` if they have no cells.
    pub(super) fn of_phases(phases: Vec<CellSet>, shift: Point, epoch: u64) -> Option<Self> {
        let envelope = phases.iter().filter_map(CellSet::bounds).reduce(Rect::union)?;
        Some(Self { epoch, phases, shift, envelope })
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    /// Returns how far the object moves in a period.
    pub fn shift(&self) -> Point {
        self.shift
    }

    pub fn velocity(&self) -> Velocity {
        Velocity { shift: self.shift, period: self.period() }
    }

    pub fn is_ship(&self) -> bool {
        self.shift != Point::default()
    }

    pub fn phases(&self) -> &[CellSet] {
        &self.phases
    }

    /// Returns the phase at `generation`, and how far that phase has moved by then. The generation may lie before the
    /// epoch.
    fn phase_at(&self, generation: u64) -> (&CellSet, Point) {
        let age = generation.wrapping_sub(self.epoch).cast_signed();
        let period = self.phases.len() as i64;
        (&self.phases[age.rem_euclid(period) as usize], times(self.shift, age.div_euclid(period)))
    }

    /// Returns the object's cells at `generation`.
    pub fn at(&self, generation: u64) -> CellSet {
        let (phase, offset) = self.phase_at(generation);
        phase.moved(offset)
    }

    /// Returns the offset, as x and y in cells, from the middle of `bounds_between` to where the ship would be if it
    /// moved at a steady speed. The box itself jumps once a period.
    #[cfg(feature = "app")]
    pub fn smoothing_offset(&self, generation: u64) -> [f64; 2] {
        let phase = generation.wrapping_sub(self.epoch).cast_signed().rem_euclid(self.period() as i64);
        let periods_from_middle = phase as f64 / self.period() as f64 - 0.5;
        [self.shift.x as f64 * periods_from_middle, self.shift.y as f64 * periods_from_middle]
    }

    /// Returns a box that holds the object at `generation`, and in every other phase of the same period.
    pub fn bounds_at(&self, generation: u64) -> Rect {
        let (_, offset) = self.phase_at(generation);
        self.envelope.moved(offset)
    }

    /// Returns a box that holds the object from one generation to another, both included.
    pub fn bounds_between(&self, from: u64, to: u64) -> Rect {
        self.bounds_at(from).union(self.bounds_at(to))
    }

    /// Returns the same object, with its first phase at `generation`.
    pub(super) fn starting_at(&self, generation: u64) -> Self {
        let phases = (0..self.period()).map(|age| self.at(generation.wrapping_add(age))).collect();
        Self::of_phases(phases, self.shift, generation).expect("no phase is empty")
    }
}

/// Returns `step` multiplied by `count`.
pub(super) fn times(step: Point, count: i64) -> Point {
    Point { x: step.x * count, y: step.y * count }
}
