//! A copy of a world, or of a part of one, in host memory.

use super::{Start, Universe, UniverseError, World};
use crate::engine::Backend;
use crate::life::{BitGrid, Edges, Point, Rect, Soup};
use crate::pattern::Notes;

pub struct Capture {
    /// The grid and the rule, with no cells.
    blank: World,
    generation: u64,
    notes: Notes,
    first_soup: Option<Soup>,
    bands: Vec<(Point, BitGrid)>,
}

impl Capture {
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn bytes(&self) -> u64 {
        self.bands.iter().map(|(_, cells)| size_of_val(cells.words()) as u64).sum()
    }

    /// A universe of its own, on any engine.
    pub fn revive(&self, backend: &Backend) -> Result<Universe, UniverseError> {
        let mut universe = Universe::new(&self.blank, backend)?;
        self.pour_into(&mut universe).map(|()| universe)
    }

    pub(super) fn restore(&self, universe: &mut Universe) -> Result<(), UniverseError> {
        universe.replace(&self.blank)?;
        self.pour_into(universe)
    }

    fn pour_into(&self, universe: &mut Universe) -> Result<(), UniverseError> {
        universe.engine.set_generation(self.generation);
        (universe.notes, universe.first_soup) = (self.notes.clone(), self.first_soup);
        self.bands.iter().try_for_each(|(corner, cells)| universe.write(*corner, cells))
    }
}

impl Universe {
    /// A world with this grid and this rule, and no cells.
    pub fn blank(&self) -> World {
        let (start, origin) = (Start::Soup(Soup::EMPTY), self.origin);
        World { start, size: self.size(), origin, edges: self.edges, rule: self.rule().clone() }
    }

    /// The whole world, or a part of it as an open plane. It is nothing if that takes more than `most_bytes`.
    pub fn capture(&mut self, part: Option<Rect>, most_bytes: u64) -> Result<Option<Capture>, UniverseError> {
        let part = part.filter(|&part| !part.contains(self.extent()));
        let bounds = match part {
            Some(part) => self.population_in(part)?.bounds,
            None => self.population()?.bounds,
        };
        let (mut blank, planes) = (self.blank(), self.rule().planes());
        let size = bounds.map(|bounds| bounds.size().expect("it lies on the grid"));
        if size.is_some_and(|size| BitGrid::bytes_needed(size, planes) > most_bytes) {
            return Ok(None);
        }
        if let (Some(_), Some(bounds), Some(size)) = (part, bounds, size) {
            (blank.size, blank.origin, blank.edges) = (size, bounds.corner(), Edges::Open);
        }
        let bands = bounds.into_iter().flat_map(|bounds| BitGrid::bands(bounds, planes));
        let bands = bands.map(|band| Ok((band.corner(), self.read(band)?))).collect::<Result<_, UniverseError>>()?;
        let (generation, notes, first_soup) = (self.generation(), self.notes.clone(), self.first_soup);
        Ok(Some(Capture { blank, generation, notes, first_soup, bands }))
    }
}
