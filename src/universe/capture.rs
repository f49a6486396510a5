//! A copy of a world, or of a part of one, in host memory.

use std::collections::VecDeque;

use super::{Start, Universe, UniverseError, World};
use crate::engine::Backend;
use crate::gpu::Pending;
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

/// A capture whose last bands may still be on their way from a GPU.
pub(super) struct CaptureRequest {
    capture: Capture,
    bands: VecDeque<(Point, Pending<BitGrid>)>,
}

impl CaptureRequest {
    pub(super) fn is_ready(&self) -> bool {
        self.bands.iter().all(|(_, cells)| cells.is_ready())
    }

    pub(super) fn wait(mut self) -> Result<Capture, UniverseError> {
        self.collect_while(|_| true).map(|()| self.capture)
    }

    fn collect_while(&mut self, is_wanted: fn(&Pending<BitGrid>) -> bool) -> Result<(), UniverseError> {
        while let Some((corner, cells)) = self.bands.pop_front_if(|(_, cells)| is_wanted(cells)) {
            self.capture.bands.push((corner, cells.wait()?));
        }
        Ok(())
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
        self.request_capture(blank, bounds)?.wait().map(Some)
    }

    /// `bounds` holds all the cells that are wanted, and `blank` is the world to put them in.
    pub(super) fn request_capture(
        &mut self,
        blank: World,
        bounds: Option<Rect>,
    ) -> Result<CaptureRequest, UniverseError> {
        let (generation, notes, first_soup) = (self.generation(), self.notes.clone(), self.first_soup);
        let capture = Capture { blank, generation, notes, first_soup, bands: Vec::new() };
        let (mut request, planes) = (CaptureRequest { capture, bands: VecDeque::new() }, self.rule().planes());
        for band in bounds.into_iter().flat_map(|bounds| BitGrid::bands(bounds, planes)) {
            request.bands.push_back((band.corner(), self.request_cells(band)?));
            // This frees their staging buffers for the bands to come.
            request.collect_while(Pending::is_ready)?;
        }
        Ok(request)
    }

    /// A box that holds all the cells which lay within `bounds` so many generations ago.
    pub(super) fn light_cone(&self, bounds: Rect, generations: u64) -> Rect {
        let (cone, extent) = (bounds.grown(generations.min(u32::MAX.into()) as i64), self.extent());
        match self.edges {
            Edges::Wrap if !extent.contains(cone) => extent,
            _ => cone.intersection(extent.union(bounds)).unwrap_or(bounds),
        }
    }
}
