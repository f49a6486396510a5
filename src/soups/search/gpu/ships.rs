//! The ships that the GPU can take off a field. `ShipPhase` mirrors the struct in `shaders/search/tables.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::hash::hash_of;
use crate::census::{CellSet, IsotropicRule, PeriodicObject};
use crate::life::Point;
use crate::life::summary::ACTIVITY_SPAN;
use crate::soups::search::cpu::Ship;
use crate::soups::search::kinds::{KindId, Kinds};

pub const GLIDER_CODE: &str = "xq4_153";

/// The number of places in the hash table of ships' phases.
const SHIP_PLACES: usize = 512;

/// The maximum number of phases in the table. It stays half empty, so that a look-up soon ends at an empty place.
const MAX_PHASES: usize = SHIP_PLACES / 2;

/// The side of the box that every phase must fit.
const SHIP_SIDE: i64 = 8;

/// The `cells` of an empty place in the table.
const NO_CELLS: [u32; 2] = [0; 2];

/// The maximum period of a ship in the table. A ship of a longer period would take up most of the table.
const MAX_PERIOD: u32 = 16;

/// Life's glider and its three common spaceships, row by row. The spaceships are too rare for the trial soups to be
/// sure of showing them. Each is used only under a rule in which it flies.
const LIFE_SHIPS: [&str; 4] = [
    ".o. ..o ooo",
    ".o..o o.... o...o oooo.",
    "...o.. .o...o o..... o....o ooooo.",
    "...oo.. .o....o o...... o.....o oooooo.",
];

/// One phase of a ship that flies in one direction. The shader's `ShipPhase` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ShipPhase {
    cells: [u32; 2],
    generation_shift: [i32; 2],
    step_shift: [i32; 2],
    velocity: [f32; 2],
    hull_start: [f32; 2],
    hull_end: [f32; 2],
    danger_first: [i32; 2],
    danger_last: [i32; 2],
    after_generation: u32,
    after_step: u32,
    period: u32,
    kind: u32,
}

#[derive(Clone, Copy)]
pub struct ShipKind {
    pub id: KindId,
    /// The difference between the highest and the lowest population of the ship's phases.
    pub swing: u64,
}

pub struct ShipTable {
    /// A hash table whose key is a phase's cells. A collision goes on to the next place.
    pub phases: Vec<ShipPhase>,
    /// The kinds of ship, indexed by the shader's numbers for them. The first is the glider, whether or not it flies
    /// under the rule.
    pub kinds: Vec<ShipKind>,
}

impl ShipTable {
    /// Builds a table of Life's common ships, and then of as many of `candidates` as are small enough and fit.
    pub fn new(rule: IsotropicRule, candidates: Vec<CellSet>, kinds: &mut Kinds) -> Self {
        let glider = ShipKind { id: kinds.id(GLIDER_CODE), swing: 0 };
        let mut table = Self { phases: vec![ShipPhase::zeroed(); SHIP_PLACES], kinds: vec![glider] };
        for cells in LIFE_SHIPS.into_iter().map(cells_of_rows).chain(candidates) {
            for image in images(&cells) {
                table.add(rule, image, kinds);
            }
        }
        table
    }

    /// Adds every phase of a ship that flies in one direction. Returns `None`, and adds nothing, if `cells` are not a
    /// single small ship, if the table has that ship already, or if its phases do not fit.
    fn add(&mut self, rule: IsotropicRule, cells: CellSet, kinds: &mut Kinds) -> Option<()> {
        let object = PeriodicObject::detect(rule, cells, 0, MAX_PERIOD, None)?;
        let packed_phases: Vec<[u32; 2]> = object.phases().iter().map(packed).collect::<Option<_>>()?;
        let is_known = self.phases[self.place_of(packed_phases[0])].cells == packed_phases[0];
        let phases_held = self.phases.iter().filter(|phase| phase.cells != NO_CELLS).count();
        if is_known || phases_held + packed_phases.len() > MAX_PHASES {
            return None;
        }
        let from_phase = |cells: &CellSet| {
            let object = PeriodicObject::detect(rule, at_origin(cells)?, 0, MAX_PERIOD, None)?;
            let ship = Ship::of(rule, object, kinds)?;
            if ship.kinds.len() == 1 { Some(ship) } else { None }
        };
        let ships: Vec<Ship> = object.phases().iter().map(from_phase).collect::<Option<_>>()?;

        let kind = self.number_of(ShipKind { id: ships[0].kinds[0], swing: ships[0].swing });
        let mut places = Vec::new();
        for (ship, &cells) in ships.iter().zip(&packed_phases) {
            let place = self.place_of(cells);
            self.phases[place] = ShipPhase::new(ship, cells, kind);
            places.push(place);
        }
        let place_at = |age: usize| places[age % places.len()] as u32;
        for (age, &place) in places.iter().enumerate() {
            self.phases[place].after_generation = place_at(age + 1);
            self.phases[place].after_step = place_at(age + ACTIVITY_SPAN as usize);
        }
        Some(())
    }

    /// Returns the place of the phase that has these cells, or else the empty place where it belongs.
    fn place_of(&self, cells: [u32; 2]) -> usize {
        let mut place = hash_of(&cells) as usize % SHIP_PLACES;
        while ![cells, NO_CELLS].contains(&self.phases[place].cells) {
            place = (place + 1) % SHIP_PLACES;
        }
        place
    }

    /// Returns the shader's number for a kind of ship, and adds the kind if it is new.
    fn number_of(&mut self, kind: ShipKind) -> u32 {
        if let Some(number) = self.kinds.iter().position(|known| known.id == kind.id) {
            return number as u32;
        }
        self.kinds.push(kind);
        (self.kinds.len() - 1) as u32
    }
}

impl ShipPhase {
    /// Describes the ship's first phase. The caller must set `after_generation` and `after_step`.
    fn new(ship: &Ship, cells: [u32; 2], kind: u32) -> Self {
        let span = f64::from(ACTIVITY_SPAN);
        let shift_after = |generations: u32| {
            let bounds = ship.object.at(generations.into()).bounds().expect("a ship has cells");
            [bounds.left as i32, bounds.top as i32]
        };
        // In a step's last generation, other cells have spread by `span - 1`, and must still be two dead cells away.
        let clearance = span + 1.0;
        let danger_first = |axis: usize| ship.hull[axis].start + (ship.velocity[axis] * span).min(0.0) - clearance;
        let danger_end = |axis: usize| ship.hull[axis].end + (ship.velocity[axis] * span).max(0.0) + clearance;
        Self {
            cells,
            generation_shift: shift_after(1),
            step_shift: shift_after(ACTIVITY_SPAN),
            velocity: ship.velocity.map(|speed| speed as f32),
            hull_start: ship.hull.map(|hull| hull.start as f32),
            hull_end: ship.hull.map(|hull| hull.end as f32),
            danger_first: [0, 1].map(|axis| danger_first(axis).floor() as i32),
            danger_last: [0, 1].map(|axis| danger_end(axis).ceil() as i32 - 1),
            after_generation: 0,
            after_step: 0,
            period: ship.object.period() as u32,
            kind,
        }
    }
}

/// Parses a pattern whose rows are separated by spaces, with `o` for a live cell.
fn cells_of_rows(rows: &str) -> CellSet {
    let mut cells = Vec::new();
    for (y, row) in (0..).zip(rows.split(' ')) {
        cells.extend(row.match_indices('o').map(|(x, _)| Point { x: x as i64, y }));
    }
    cells.into_iter().collect()
}

/// Returns the cells in each of their eight rotations and reflections.
fn images(cells: &CellSet) -> Vec<CellSet> {
    let mut images = Vec::new();
    for [across, down] in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
        let mirrored = cells.cells().iter().map(|cell| Point { x: cell.x * across, y: cell.y * down });
        images.push(mirrored.clone().collect());
        images.push(mirrored.map(|cell| Point { x: cell.y, y: cell.x }).collect());
    }
    images
}

/// Returns the cells moved so that their bounding box starts at the origin, or `None` if there are no cells.
fn at_origin(cells: &CellSet) -> Option<CellSet> {
    Some(cells.moved(Point::default() - cells.bounds()?.corner()))
}

/// Packs the cells into a byte for each row, from the corner of their box. Returns `None` if they do not fit.
fn packed(cells: &CellSet) -> Option<[u32; 2]> {
    let mut words = [0; 2];
    for &Point { x, y } in at_origin(cells)?.cells() {
        if x >= SHIP_SIDE || y >= SHIP_SIDE {
            return None;
        }
        words[y as usize / 4] |= 1 << (y % 4 * SHIP_SIDE + x);
    }
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_wgsl_layout;

    fn codes_and_phases(rule: &str) -> (Vec<String>, usize) {
        let mut kinds = Kinds::default();
        let table = ShipTable::new(IsotropicRule::of(&rule.parse().unwrap()).unwrap(), Vec::new(), &mut kinds);
        let codes = table.kinds.iter().map(|kind| kinds.code(kind.id).into()).collect();
        (codes, table.phases.iter().filter(|phase| phase.cells != [0; 2]).count())
    }

    #[test]
    fn lifes_ships_are_known_in_every_phase_and_direction_but_only_where_they_fly() {
        let (codes, phases) = codes_and_phases("B3/S23");
        assert_eq!(codes, ["xq4_153", "xq4_6frc", "xq4_27dee6", "xq4_27deee6"]);
        assert_eq!(phases, 4 * 4 * 4);
        assert_eq!(codes_and_phases("B2-a/S12").1, 0);
    }

    #[test]
    fn a_phase_is_laid_out_as_in_the_shader() {
        assert_wgsl_layout!(
            include_str!("../../../../shaders/search/tables.wgsl"),
            "ShipPhase",
            ShipPhase {
                cells,
                generation_shift,
                step_shift,
                velocity,
                hull_start,
                hull_end,
                danger_first,
                danger_last,
                after_generation,
                after_step,
                period,
                kind,
            }
        );
    }
}
