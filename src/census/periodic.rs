//! Cells that repeat, in place or with a shift, so that any generation of theirs is known without stepping.

use super::sizes::LARGEST_OBJECT;
use super::{CellSet, IsotropicRule};
use crate::life::{Point, Rect};

/// A still life, an oscillator or a ship, or a cluster of several that repeats as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeriodicObject {
    /// The generation of the first phase.
    epoch: u64,
    /// One period, in the world's coordinates. None is empty.
    phases: Vec<CellSet>,
    /// How far it moves in a period.
    shift: Point,
    /// The box round all phases.
    envelope: Rect,
}

impl PeriodicObject {
    /// Runs `start` alone for up to `longest` generations. Returns `None` if it does not come back, or grows too large.
    pub fn detect(rule: IsotropicRule, start: CellSet, epoch: u64, longest: u32, border: Option<Rect>) -> Option<Self> {
        let mut phases = vec![start];
        for _ in 0..longest {
            let next = phases.last()?.next(rule, border);
            if let Some(shift) = next.offset_from(&phases[0]) {
                return Self::of_phases(phases, shift, epoch);
            }
            // Brent's cycle detection. A cycle found here does not include `start`, which therefore never comes back.
            if next == phases[phases.len().next_power_of_two() / 2] {
                return None;
            }
            next.bounds().filter(|bounds| bounds.width().max(bounds.height()) <= LARGEST_OBJECT.into())?;
            phases.push(next);
        }
        None
    }

    pub(super) fn of_phases(phases: Vec<CellSet>, shift: Point, epoch: u64) -> Option<Self> {
        let envelope = phases.iter().filter_map(CellSet::bounds).reduce(Rect::union)?;
        Some(Self { epoch, phases, shift, envelope })
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    /// How far it moves in a period.
    pub fn shift(&self) -> Point {
        self.shift
    }

    pub fn is_ship(&self) -> bool {
        self.shift != Point::default()
    }

    pub fn phases(&self) -> &[CellSet] {
        &self.phases
    }

    /// The phase at a generation, which may lie before the epoch, and how far it has moved by then.
    fn phase_at(&self, generation: u64) -> (&CellSet, Point) {
        let age = generation.wrapping_sub(self.epoch).cast_signed();
        let period = self.phases.len() as i64;
        (&self.phases[age.rem_euclid(period) as usize], times(self.shift, age.div_euclid(period)))
    }

    pub fn at(&self, generation: u64) -> CellSet {
        let (phase, offset) = self.phase_at(generation);
        phase.moved(offset)
    }

    /// The offset from the middle of `bounds_between`, which jumps once a period, to where a ship at a steady speed would be.
    pub fn smoothing_offset(&self, generation: u64) -> [f64; 2] {
        let phase = generation.wrapping_sub(self.epoch).cast_signed().rem_euclid(self.period() as i64);
        [self.shift.x, self.shift.y].map(|cells| cells as f64 * (phase as f64 / self.period() as f64 - 0.5))
    }

    /// A box that holds it at a generation, whatever its phase.
    pub fn bounds_at(&self, generation: u64) -> Rect {
        self.envelope.moved(self.phase_at(generation).1)
    }

    /// A box that holds it from one generation to another, both included.
    pub fn bounds_between(&self, from: u64, to: u64) -> Rect {
        self.bounds_at(from).union(self.bounds_at(to))
    }

    /// The same object, with its first phase at `generation`.
    pub(super) fn starting_at(&self, generation: u64) -> Self {
        let phases = (0..self.period()).map(|age| self.at(generation.wrapping_add(age))).collect();
        Self::of_phases(phases, self.shift, generation).expect("no phase is empty")
    }
}

pub(super) fn times(step: Point, count: i64) -> Point {
    Point { x: step.x * count, y: step.y * count }
}
