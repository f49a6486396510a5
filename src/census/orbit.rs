//! Cells that repeat themselves, in place or on the move, so that any generation of theirs is known.

use super::{LARGEST_OBJECT, Law, Shape};
use crate::life::{Point, Rect};

/// A still life, an oscillator or a ship, or several that keep company.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Orbit {
    /// The generation of the first phase.
    epoch: u64,
    /// One period, in the world's coordinates. None is empty.
    phases: Vec<Shape>,
    /// How far it moves in a period.
    shift: Point,
    /// The box round all phases.
    envelope: Rect,
}

impl Orbit {
    /// Runs `start` alone for up to `longest` generations, to see whether it comes back.
    pub(super) fn trace(law: Law, start: Shape, epoch: u64, longest: u32, walls: Option<Rect>) -> Option<Self> {
        let mut phases = vec![start];
        for _ in 0..longest {
            let next = phases.last()?.next(law, walls);
            if let Some(shift) = next.offset_from(&phases[0]) {
                return Self::of_phases(phases, shift, epoch);
            }
            next.bounds().filter(|bounds| bounds.width().max(bounds.height()) <= LARGEST_OBJECT.into())?;
            phases.push(next);
        }
        None
    }

    pub(super) fn of_phases(phases: Vec<Shape>, shift: Point, epoch: u64) -> Option<Self> {
        let envelope = phases.iter().filter_map(Shape::bounds).reduce(Rect::union)?;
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

    pub(super) fn phases(&self) -> &[Shape] {
        &self.phases
    }

    /// The phase at a generation, which may lie before the epoch, and how far it has moved by then.
    fn phase_at(&self, generation: u64) -> (&Shape, Point) {
        let (age, period) = (generation.wrapping_sub(self.epoch).cast_signed(), self.phases.len() as i64);
        (&self.phases[age.rem_euclid(period) as usize], times(self.shift, age.div_euclid(period)))
    }

    pub fn at(&self, generation: u64) -> Shape {
        let (phase, offset) = self.phase_at(generation);
        phase.moved(offset)
    }

    /// How far a ship that moved evenly would be from the middle of `swept`, which moves once a period.
    pub fn drift(&self, generation: u64) -> [f64; 2] {
        let phase = generation.wrapping_sub(self.epoch).cast_signed().rem_euclid(self.period() as i64);
        [self.shift.x, self.shift.y].map(|cells| cells as f64 * (phase as f64 / self.period() as f64 - 0.5))
    }

    /// A box that holds it from one generation to another, both included.
    pub fn swept(&self, from: u64, to: u64) -> Rect {
        self.envelope.moved(self.phase_at(from).1).union(self.envelope.moved(self.phase_at(to).1))
    }

    /// The same orbit, with its first phase at `generation`.
    pub(super) fn starting_at(&self, generation: u64) -> Self {
        let phases = (0..self.period()).map(|age| self.at(generation.wrapping_add(age))).collect();
        Self::of_phases(phases, self.shift, generation).expect("no phase is empty")
    }
}

pub(super) fn times(step: Point, count: i64) -> Point {
    Point { x: step.x * count, y: step.y * count }
}
