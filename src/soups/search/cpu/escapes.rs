//! Takes ships off the field as they leave everything else behind, and puts them back if anything catches up.
//!
//! An *escaped* ship is beyond the field's reach on an axis along which it moves outwards, and its path meets no
//! other's. So the field and the escaped ships together are always exactly the world.

use std::rc::Rc;

use super::field::Field;
use super::known_ships::{KnownShips, Ship};
use super::plane::{Plane, SPAN, STRIP_WIDTH};
use crate::census::{CellSet, IsotropicRule};
use crate::life::{Point, Rect};
use crate::soups::search::kinds::Kinds;

/// How a shape is told from its surroundings: the dead cells that must lie round its box, and its largest side.
#[derive(Clone, Copy)]
struct Isolation {
    margin: i64,
    largest: u64,
}

impl Isolation {
    /// For the ships that are common.
    const SMALL: Self = Self { margin: 4, largest: 8 };
    /// For large ships, and for groups of ships that fly close together.
    const LARGE: Self = Self { margin: 8, largest: STRIP_WIDTH as u64 - 16 };
}

#[derive(Clone)]
pub struct Escaped {
    pub ship: Rc<Ship>,
    /// When and where it was taken off.
    pub since: u64,
    pub corner: Point,
}

impl Escaped {
    /// The generation may be before it was taken off.
    pub fn cells_at(&self, generation: u64) -> CellSet {
        self.ship.object.at(generation.wrapping_sub(self.since)).moved(self.corner)
    }

    #[inline(always)]
    fn hull_at(&self, generation: u64, axis: usize) -> [f64; 2] {
        let flown = self.ship.velocity[axis] * (generation - self.since) as f64;
        self.ship.hull[axis].map(|side| side + flown + [self.corner.x, self.corner.y][axis] as f64)
    }

    /// For how many generations no cell in `reach` can affect it, even at the speed of light.
    #[inline(always)]
    fn safe_generations(&self, generation: u64, reach: Rect) -> u64 {
        let gap = |axis: usize, low: i64, high: i64| {
            let [start, end] = self.hull_at(generation, axis);
            match self.ship.velocity[axis] {
                0.0 => 0.0,
                ..0.0 => low as f64 - end,
                _ => start - high as f64,
            }
        };
        (gap(0, reach.left, reach.right).max(gap(1, reach.top, reach.bottom)) as u64).saturating_sub(1)
    }

    /// Whether their hulls will ever have fewer than two cells between them.
    fn may_meet(&self, other: &Self, generation: u64) -> bool {
        const MIN_GAP: f64 = 1.5;
        let mut from = 0.0;
        let mut until = f64::INFINITY;
        for axis in 0..2 {
            let own = self.hull_at(generation, axis);
            let theirs = other.hull_at(generation, axis);
            // They are close while the distance that this one gains on the other lies between these.
            let near = theirs[0] - own[1] - MIN_GAP;
            let far = theirs[1] - own[0] + MIN_GAP;
            let speed = self.ship.velocity[axis] - other.ship.velocity[axis];
            if speed != 0.0 {
                let a = near / speed;
                let b = far / speed;
                from = a.min(b).max(from);
                until = a.max(b).min(until);
            } else if near > 0.0 || far < 0.0 {
                return false;
            }
        }
        from <= until
    }
}

pub struct Escapes {
    known: KnownShips,
    escaped: Vec<Escaped>,
    /// No escaped ship can be affected by stepping up to this generation.
    safe_until: u64,
    /// The field's reach after the last survey, and after the last thorough one.
    surveyed: [Rect; 2],
    rows: Vec<u64>,
}

impl Escapes {
    pub fn new(rule: IsotropicRule) -> Self {
        let known = KnownShips::new(rule);
        let surveyed = [Field::ROOM; 2];
        Self { known, escaped: Vec::new(), safe_until: u64::MAX, surveyed, rows: Vec::new() }
    }

    pub fn escaped(&self) -> &[Escaped] {
        &self.escaped
    }

    pub fn known_ships(&self) -> impl Iterator<Item = &Ship> {
        self.known.all()
    }

    pub fn start_soup(&mut self, reach: Rect) {
        self.known.start_soup();
        self.escaped.clear();
        self.safe_until = u64::MAX;
        self.surveyed = [reach; 2];
    }

    /// Takes off the ships on each side where the reach has grown. Some may be put back at once by `secure`: two
    /// that are level with each other are each clear only when both are gone. Only a thorough survey finds large ships.
    #[inline(always)]
    pub fn survey(&mut self, field: &mut Field, is_thorough: bool, kinds: &mut Kinds) {
        if is_thorough {
            // A large ship's front may have drawn back from where it has been.
            field.tighten();
        }
        let isolation = if is_thorough { Isolation::LARGE } else { Isolation::SMALL };
        let now = field.reach();
        let before = self.surveyed[usize::from(is_thorough)];
        let grown =
            [now.left < before.left, now.top < before.top, now.right > before.right, now.bottom > before.bottom];
        for (side, has_grown) in grown.into_iter().enumerate() {
            while has_grown && self.take_ship(field, side, isolation, kinds).is_some() {
                field.tighten();
                self.safe_until = 0;
            }
        }
        self.surveyed[..=usize::from(is_thorough)].fill(field.reach());
    }

    /// `side` is left, top, right or bottom.
    #[inline(always)]
    fn take_ship(&mut self, field: &mut Field, side: usize, isolation: Isolation, kinds: &mut Kinds) -> Option<()> {
        let reach = field.reach();
        let depth = SPAN as i64;
        let edge = match side {
            0 => Rect { right: reach.left + 2, ..reach },
            1 => Rect { bottom: reach.top + depth, ..reach },
            2 => Rect { left: reach.right - 2, ..reach },
            _ => Rect { top: reach.bottom - depth, ..reach },
        };
        let bounds = isolate(field.cells(), field.cells().find_cell(edge)?, isolation)?;
        self.rows.clear();
        self.rows.extend(field.cells().rows(bounds.corner(), bounds.width(), bounds.height()));
        let since = field.generation();
        let found = Escaped { ship: self.known.find(&self.rows, since, kinds)?, since, corner: bounds.corner() };
        let outwards = found.ship.velocity[side % 2] * if side < 2 { -1.0 } else { 1.0 };
        if outwards <= 0.0 || self.escaped.iter().any(|other| found.may_meet(other, since)) {
            return None;
        }
        field.flip(bounds, &self.rows);
        self.escaped.push(found);
        Some(())
    }

    /// Puts back each ship that the next step could affect. Returns false if one is beyond the field's room.
    #[inline(always)]
    pub fn secure(&mut self, field: &mut Field) -> bool {
        let now = field.generation();
        while now + SPAN as u64 > self.safe_until {
            let safety = self.escaped.iter().map(|ship| ship.safe_generations(now, field.reach()));
            match safety.enumerate().min_by_key(|&(_, generations)| generations) {
                None => self.safe_until = u64::MAX,
                Some((_, generations)) if generations >= SPAN as u64 => self.safe_until = now + generations,
                Some((index, _)) => {
                    if !self.put_back(field, index) {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn put_back(&mut self, field: &mut Field, index: usize) -> bool {
        let cells = self.escaped.swap_remove(index).cells_at(field.generation());
        let Some(bounds) = cells.bounds().filter(|&bounds| Field::ROOM.contains(bounds)) else { return false };
        field.flip(bounds, cells.to_grid(bounds).words());
        true
    }
}

/// The smallest box that holds `seed` and has a dead margin.
#[inline(always)]
fn isolate(cells: &Plane, seed: Point, Isolation { margin, largest }: Isolation) -> Option<Rect> {
    let mut bounds = Rect::of_cell(seed);
    loop {
        let around = bounds.grown(margin);
        let (mut columns, mut rows) = (0u64, 0u64);
        for (y, bits) in cells.rows(around.corner(), around.width(), around.height()).enumerate() {
            (columns, rows) = (columns | bits, rows | u64::from(bits != 0) << y);
        }
        let [(left, right), (top, bottom)] =
            [columns, rows].map(|lines| (i64::from(lines.trailing_zeros()), i64::from(lines.ilog2() + 1)));
        let found = Rect { left, top, right, bottom }.moved(around.corner());
        if found == bounds {
            return Some(bounds);
        }
        bounds = Some(found).filter(|found| found.width().max(found.height()) <= largest)?;
    }
}
