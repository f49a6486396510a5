//! Takes ships off the field as they leave everything else behind, and puts them back if anything catches up.
//!
//! An *escaped* ship is beyond the field's extent on an axis along which it moves outwards, and its path meets no other
//! escaped ship's path. So the field and the escaped ships together are always exactly the world.

use std::rc::Rc;

use super::field::Field;
use super::known_ships::{HullInterval, KnownShips, Ship};
use super::plane::{Plane, SPAN, STRIP_WIDTH};
use crate::census::{CellSet, IsotropicRule};
use crate::life::{Point, Rect};
use crate::soups::search::kinds::Kinds;

/// A ship is looked for from a live cell within this many columns of the extent's left or right side.
const EDGE_COLUMNS: i64 = 2;

/// A ship is looked for from a live cell within this many rows of the extent's top or bottom. That is a block's
/// height, because the extent grows by whole blocks in those directions.
const EDGE_ROWS: i64 = SPAN as i64;

/// Which ships a survey looks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShipSurvey {
    /// Finds only the small ships, which are the common ones.
    Quick,
    /// Also finds large ships, and groups of ships that fly close together.
    Thorough,
}

/// The conditions under which some cells count as a shape that is separate from its surroundings.
#[derive(Clone, Copy)]
struct Isolation {
    /// The width of the border of dead cells that must lie round the shape's bounding box.
    margin: i64,
    /// The maximum width and height of that box.
    max_side: u64,
}

impl Isolation {
    const SMALL: Self = Self { margin: 4, max_side: 8 };
    /// The box and both margins together are at most as wide as a strip.
    const LARGE: Self = Self { margin: 8, max_side: STRIP_WIDTH as u64 - 16 };
}

/// A side of the field's extent.
#[derive(Clone, Copy)]
enum ExtentSide {
    Left,
    Top,
    Right,
    Bottom,
}

impl ExtentSide {
    /// Returns the band of `extent` along this side in which a ship is looked for.
    #[inline(always)]
    fn edge_of(self, extent: Rect) -> Rect {
        match self {
            Self::Left => Rect { right: extent.left + EDGE_COLUMNS, ..extent },
            Self::Top => Rect { bottom: extent.top + EDGE_ROWS, ..extent },
            Self::Right => Rect { left: extent.right - EDGE_COLUMNS, ..extent },
            Self::Bottom => Rect { top: extent.bottom - EDGE_ROWS, ..extent },
        }
    }

    /// Returns the component of a velocity that points outwards through this side.
    #[inline(always)]
    fn outward_speed(self, [x, y]: [f64; 2]) -> f64 {
        match self {
            Self::Left => -x,
            Self::Top => -y,
            Self::Right => x,
            Self::Bottom => y,
        }
    }
}

/// A ship that has been taken off the field. Its cells are computed instead of stepped.
#[derive(Clone)]
pub struct Escaped {
    pub ship: Rc<Ship>,
    /// The generation at which the ship was taken off.
    pub since: u64,
    /// The top-left corner of the ship's cells at that generation.
    pub corner: Point,
}

impl Escaped {
    /// Returns the ship's cells at `generation`, which may be before it was taken off.
    pub fn cells_at(&self, generation: u64) -> CellSet {
        self.ship.object.at(generation.wrapping_sub(self.since)).moved(self.corner)
    }

    /// Returns where the ship's hull lies along one axis at `generation`. Axis 0 is x, and axis 1 is y.
    #[inline(always)]
    fn hull_at(&self, generation: u64, axis: usize) -> HullInterval {
        let flown = self.ship.velocity[axis] * (generation - self.since) as f64;
        let corner = [self.corner.x, self.corner.y][axis] as f64;
        let hull = self.ship.hull[axis];
        HullInterval { start: hull.start + flown + corner, end: hull.end + flown + corner }
    }

    /// Returns the number of generations for which no cell in `extent` can affect the ship, even at the speed of light.
    #[inline(always)]
    fn safe_generations(&self, generation: u64, extent: Rect) -> u64 {
        let gap = |axis: usize, low: i64, high: i64| {
            let HullInterval { start, end } = self.hull_at(generation, axis);
            match self.ship.velocity[axis] {
                0.0 => 0.0,
                ..0.0 => low as f64 - end,
                _ => start - high as f64,
            }
        };
        let gap_x = gap(0, extent.left, extent.right);
        let gap_y = gap(1, extent.top, extent.bottom);
        (gap_x.max(gap_y) as u64).saturating_sub(1)
    }

    /// Returns whether the hulls of the two ships will ever have fewer than two cells between them.
    fn may_meet(&self, other: &Self, generation: u64) -> bool {
        // Two dead cells must lie between the ships. The gap is a little less, to allow for rounding.
        const MIN_GAP: f64 = 1.5;
        // The hulls are close along every axis so far from `from` until `until` generations after `generation`.
        let mut from = 0.0;
        let mut until = f64::INFINITY;
        for axis in 0..2 {
            let own = self.hull_at(generation, axis);
            let theirs = other.hull_at(generation, axis);
            // The hulls are close while the distance that this ship has gained on the other is between `near` and
            // `far`.
            let near = theirs.start - own.end - MIN_GAP;
            let far = theirs.end - own.start + MIN_GAP;
            let speed = self.ship.velocity[axis] - other.ship.velocity[axis];
            if speed != 0.0 {
                let at_near = near / speed;
                let at_far = far / speed;
                from = at_near.min(at_far).max(from);
                until = at_near.max(at_far).min(until);
            } else if near > 0.0 || far < 0.0 {
                return false;
            }
        }
        from <= until
    }
}

/// The escaped ships of the present soup, and what is needed to find more.
pub struct Escapes {
    known: KnownShips,
    escaped: Vec<Escaped>,
    /// No escaped ship can be affected by stepping up to this generation.
    safe_until: u64,
    /// The field's extent after the last survey of either kind.
    extent_at_survey: Rect,
    /// The field's extent after the last thorough survey.
    extent_at_thorough_survey: Rect,
    /// Working memory for the rows of the shape that is being looked up.
    rows: Vec<u64>,
}

impl Escapes {
    pub fn new(rule: IsotropicRule) -> Self {
        Self {
            known: KnownShips::new(rule),
            escaped: Vec::new(),
            safe_until: u64::MAX,
            extent_at_survey: Field::USABLE_AREA,
            extent_at_thorough_survey: Field::USABLE_AREA,
            rows: Vec::new(),
        }
    }

    pub fn escaped(&self) -> &[Escaped] {
        &self.escaped
    }

    pub fn known_ships(&self) -> impl Iterator<Item = &Ship> {
        self.known.all()
    }

    pub fn start_soup(&mut self, extent: Rect) {
        self.known.start_soup();
        self.escaped.clear();
        self.safe_until = u64::MAX;
        self.extent_at_survey = extent;
        self.extent_at_thorough_survey = extent;
    }

    /// Takes off the ships on each side where the field's extent has grown.
    ///
    /// `secure` may put some of them back at once. They cannot be checked here, because two ships that are level with
    /// each other are each clear of the extent only when both are gone.
    #[inline(always)]
    pub fn survey(&mut self, field: &mut Field, survey: ShipSurvey, kinds: &mut Kinds) {
        let is_thorough = survey == ShipSurvey::Thorough;
        if is_thorough {
            // A large ship's front may have drawn back from the edge of the extent, where the survey looks for it.
            field.tighten();
        }
        let isolation = if is_thorough { Isolation::LARGE } else { Isolation::SMALL };
        let now = field.extent();
        let before = if is_thorough { self.extent_at_thorough_survey } else { self.extent_at_survey };
        let sides = [
            (ExtentSide::Left, now.left < before.left),
            (ExtentSide::Top, now.top < before.top),
            (ExtentSide::Right, now.right > before.right),
            (ExtentSide::Bottom, now.bottom > before.bottom),
        ];
        for (side, has_grown) in sides {
            while has_grown && self.take_ship(field, side, isolation, kinds) {
                field.tighten();
                self.safe_until = 0;
            }
        }
        self.extent_at_survey = field.extent();
        if is_thorough {
            self.extent_at_thorough_survey = field.extent();
        }
    }

    /// Takes one ship that is leaving through `side` off the field. Returns whether it found one that could be taken.
    #[inline(always)]
    fn take_ship(&mut self, field: &mut Field, side: ExtentSide, isolation: Isolation, kinds: &mut Kinds) -> bool {
        let Some(seed) = field.cells().find_cell(side.edge_of(field.extent())) else { return false };
        let Some(bounds) = isolate(field.cells(), seed, isolation) else { return false };
        self.rows.clear();
        self.rows.extend(field.cells().rows(bounds.corner(), bounds.width(), bounds.height()));
        let since = field.generation();
        let Some(ship) = self.known.find(&self.rows, since, kinds) else { return false };
        let found = Escaped { ship, since, corner: bounds.corner() };
        let outward_speed = side.outward_speed(found.ship.velocity);
        if outward_speed <= 0.0 || self.escaped.iter().any(|other| found.may_meet(other, since)) {
            return false;
        }
        field.flip(bounds, &self.rows);
        self.escaped.push(found);
        true
    }

    /// Puts back each ship that the next step could affect. Returns false if such a ship is outside
    /// `Field::USABLE_AREA`, so that the soup must be given up.
    #[inline(always)]
    pub fn secure(&mut self, field: &mut Field) -> bool {
        let now = field.generation();
        while now + SPAN as u64 > self.safe_until {
            let safety = self.escaped.iter().map(|ship| ship.safe_generations(now, field.extent()));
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

    /// Puts an escaped ship back on the field. Returns false, and loses the ship, if it is outside the usable area.
    fn put_back(&mut self, field: &mut Field, index: usize) -> bool {
        let cells = self.escaped.swap_remove(index).cells_at(field.generation());
        let Some(bounds) = cells.bounds() else { return false };
        if !Field::USABLE_AREA.contains(bounds) {
            return false;
        }
        field.flip(bounds, cells.to_grid(bounds).words());
        true
    }
}

/// Returns the smallest box that contains the live cell `seed` and has a dead margin, or `None` if that box would be
/// larger than `max_side`.
#[inline(always)]
fn isolate(cells: &Plane, seed: Point, Isolation { margin, max_side }: Isolation) -> Option<Rect> {
    let mut bounds = Rect::of_cell(seed);
    loop {
        let around = bounds.grown(margin);
        // These masks have a bit for each column and each row of `around` that has a live cell.
        let mut columns = 0u64;
        let mut rows = 0u64;
        for (y, bits) in cells.rows(around.corner(), around.width(), around.height()).enumerate() {
            columns |= bits;
            rows |= u64::from(bits != 0) << y;
        }
        let left = i64::from(columns.trailing_zeros());
        let right = i64::from(columns.ilog2() + 1);
        let top = i64::from(rows.trailing_zeros());
        let bottom = i64::from(rows.ilog2() + 1);
        let found = Rect { left, top, right, bottom }.moved(around.corner());
        if found == bounds {
            return Some(bounds);
        }
        if found.width().max(found.height()) > max_side {
            return None;
        }
        bounds = found;
    }
}
