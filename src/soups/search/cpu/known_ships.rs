//! The ships that a search has met, by their cells. They are learnt from the soups, so any rule's are found.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashMap;

use super::plane::STRIP_WIDTH;
use crate::census::{CellSet, IsotropicRule, PeriodSearch, PeriodicObject, codes_in_any_phase};
use crate::life::Point;
use crate::soups::search::kinds::{KindId, Kinds};

const MAX_SHAPES: usize = 1 << 14;
const MAX_SIGHTINGS: usize = 32;

/// A ship or a group of them, from one phase on. That phase's box has its corner at the origin.
pub struct Ship {
    pub object: PeriodicObject,
    /// In cells a generation, along x and y.
    pub velocity: [f64; 2],
    /// Along each axis, the start and the end of a box that holds all phases as it moves at that velocity.
    pub hull: [[f64; 2]; 2],
    pub kinds: Box<[KindId]>,
    /// Its highest population less its lowest.
    pub swing: u64,
}

/// A shape that is not known to be a ship.
struct Sighting {
    hash: u64,
    generation: u64,
}

pub struct KnownShips {
    rule: IsotropicRule,
    /// From rows of cells to their ship, or to `None` if they have been run and are none.
    shapes: HashMap<Box<[u64]>, Option<Rc<Ship>>>,
    /// The latest in this soup.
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

    /// Each ship comes once for every phase and direction in which it was met.
    pub fn all(&self) -> impl Iterator<Item = &Ship> {
        self.shapes.values().filter_map(Option::as_deref)
    }

    /// Running a shape by itself is slow, so that waits until one soup has shown it twice.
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
    /// Returns `None` unless the object is a ship, or a group of them, whose kinds are sure.
    pub fn of(rule: IsotropicRule, object: PeriodicObject, kinds: &mut Kinds) -> Option<Self> {
        if !object.is_ship() || object.bounds_at(0).width() > STRIP_WIDTH as u64 {
            return None;
        }
        let velocity = [object.shift().x, object.shift().y].map(|cells| cells as f64 / object.period() as f64);
        let mut hull = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
        for (age, bounds) in object.phases().iter().filter_map(CellSet::bounds).enumerate() {
            for (axis, sides) in [[bounds.left, bounds.right], [bounds.top, bounds.bottom]].into_iter().enumerate() {
                let [start, end] = sides.map(|side| side as f64 - velocity[axis] * age as f64);
                hull[axis] = [hull[axis][0].min(start), hull[axis][1].max(end)];
            }
        }
        let kinds = codes_in_any_phase(rule, &object)?.iter().map(|code| kinds.id(code)).collect();
        let populations = || object.phases().iter().map(|phase| phase.cells().len() as u64);
        let swing = populations().max()? - populations().min()?;
        Some(Self { object, velocity, hull, kinds, swing })
    }
}

fn cells_of(rows: &[u64]) -> CellSet {
    let row = |(y, &bits): (i64, &u64)| (0..64).filter(move |x| bits >> x & 1 != 0).map(move |x| Point { x, y });
    (0..).zip(rows).flat_map(row).collect()
}
