//! The ships that a search has met, by their cells. They are learnt from the soups, so any rule's are found.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashMap;

use super::plane::STRIP_WIDTH;
use crate::census::{CellSet, IsotropicRule, PeriodSearch, PeriodicObject, codes_in_any_phase};
use crate::life::Point;
use crate::soups::search::kinds::{KindId, Kinds};

/// The cache of shapes is emptied before the next soup when it has more entries than this, to bound its memory.
const MAX_SHAPES: usize = 1 << 14;

/// The number of earlier sightings that are kept when a new one is added.
const MAX_SIGHTINGS: usize = 32;

/// Where a ship's hull starts and ends along one axis, in cells.
#[derive(Clone, Copy)]
pub struct HullInterval {
    pub start: f64,
    pub end: f64,
}

impl HullInterval {
    const EMPTY: Self = Self { start: f64::INFINITY, end: f64::NEG_INFINITY };

    /// Widens the interval to include the cells from `start` to `end`, moved back by the distance `flown`.
    fn include(&mut self, start: i64, end: i64, flown: f64) {
        self.start = self.start.min(start as f64 - flown);
        self.end = self.end.max(end as f64 - flown);
    }
}

/// A ship, or a group of ships, that starts in a particular phase. That phase's bounding box has its corner at the
/// origin.
pub struct Ship {
    pub object: PeriodicObject,
    /// The velocity along x and y, in cells a generation.
    pub velocity: [f64; 2],
    /// The *hull* along x and y: a box that contains every phase of the ship if it moves at `velocity`.
    pub hull: [HullInterval; 2],
    /// The kind of each ship in the group.
    pub kinds: Box<[KindId]>,
    /// The difference between the highest and the lowest population of the ship's phases.
    pub swing: u64,
}

/// A record that a shape which is not in the cache was seen at some generation.
struct Sighting {
    hash: u64,
    generation: u64,
}

pub struct KnownShips {
    rule: IsotropicRule,
    /// Maps a shape's rows of cells to its ship, or to `None` if the shape has been run and is not a usable ship.
    shapes: HashMap<Box<[u64]>, Option<Rc<Ship>>>,
    /// The most recent sightings in the present soup, newest first.
    sightings: VecDeque<Sighting>,
}

impl KnownShips {
    pub fn new(rule: IsotropicRule) -> Self {
        Self { rule, shapes: HashMap::default(), sightings: VecDeque::new() }
    }

    pub fn start_soup(&mut self) {
        self.sightings.clear();
        if self.shapes.len() > MAX_SHAPES {
            self.shapes.clear();
        }
    }

    /// Returns the known ships. Each appears once for every phase and direction in which it was met.
    pub fn all(&self) -> impl Iterator<Item = &Ship> {
        self.shapes.values().filter_map(Option::as_deref)
    }

    /// Returns the ship whose cells are `rows`, or `None` if the shape is not known to be a ship.
    ///
    /// Running a new shape by itself is slow, so that is put off until one soup has shown it at two generations.
    pub fn find(&mut self, rows: &[u64], generation: u64, kinds: &mut Kinds) -> Option<Rc<Ship>> {
        if let Some(known) = self.shapes.get(rows) {
            return known.clone();
        }
        let hash = self.shapes.hasher().hash_one(rows);
        if !self.sightings.iter().any(|seen| seen.hash == hash && seen.generation < generation) {
            self.sightings.truncate(MAX_SIGHTINGS);
            self.sightings.push_front(Sighting { hash, generation });
            return None;
        }
        let object = PeriodicObject::detect(self.rule, cells_of(rows), 0, PeriodSearch::Medium.longest_span(), None);
        let ship = object.and_then(|object| Ship::of(self.rule, object, kinds)).map(Rc::new);
        self.shapes.insert(rows.into(), ship.clone());
        ship
    }
}

impl Ship {
    /// Describes `object` as a ship. Returns `None` unless it is a ship, or a group of ships, that is no wider than a
    /// strip and whose kinds are the same in every phase.
    pub fn of(rule: IsotropicRule, object: PeriodicObject, kinds: &mut Kinds) -> Option<Self> {
        if !object.is_ship() || object.bounds_at(0).width() > STRIP_WIDTH as u64 {
            return None;
        }
        let period = object.period() as f64;
        let velocity_x = object.shift().x as f64 / period;
        let velocity_y = object.shift().y as f64 / period;
        let mut hull_x = HullInterval::EMPTY;
        let mut hull_y = HullInterval::EMPTY;
        for (age, bounds) in object.phases().iter().filter_map(CellSet::bounds).enumerate() {
            hull_x.include(bounds.left, bounds.right, velocity_x * age as f64);
            hull_y.include(bounds.top, bounds.bottom, velocity_y * age as f64);
        }
        let kinds = codes_in_any_phase(rule, &object)?.iter().map(|code| kinds.id(code)).collect();
        let populations = || object.phases().iter().map(|phase| phase.cells().len() as u64);
        let swing = populations().max()? - populations().min()?;
        Some(Self { object, velocity: [velocity_x, velocity_y], hull: [hull_x, hull_y], kinds, swing })
    }
}

/// Returns the live cells of `rows`, each of which has its leftmost cell in bit 0.
fn cells_of(rows: &[u64]) -> CellSet {
    let row = |(y, &bits): (i64, &u64)| (0..64).filter(move |x| bits >> x & 1 != 0).map(move |x| Point { x, y });
    (0..).zip(rows).flat_map(row).collect()
}
