//! A copy of a world, or of a part of one, in host memory.

use std::collections::VecDeque;

use super::{Simulation, SimulationError, create};
use crate::engine::Backend;
use crate::gpu::Pending;
use crate::hashlife::quadtree::Quadtree;
use crate::life::{BitGrid, Edges, Point, Rect, Size};
use crate::world::WorldSpec;

pub struct Capture {
    /// The grid and the rule, with no cells.
    blank: WorldSpec,
    generation: u64,
    bands: Vec<(Point, BitGrid)>,
    /// If the simulation had a tree, a copy of that holds the cells instead.
    tree: Option<Quadtree>,
}

impl Capture {
    /// Copies the whole world, or a part of it as an open plane. Returns `None` if that takes over `most_bytes`.
    pub fn take(
        simulation: &mut dyn Simulation,
        part: Option<Rect>,
        most_bytes: u64,
    ) -> Result<Option<Self>, SimulationError> {
        let part = part.filter(|&part| !part.contains(simulation.extent()));
        if let Some(capture) = Self::of_tree(simulation, part) {
            return Ok(Some(capture).filter(|capture| capture.bytes() <= most_bytes));
        }
        let bounds = match part {
            Some(part) => simulation.population_in(part)?.bounds,
            None => simulation.population()?.bounds,
        };
        let mut blank = simulation.blank();
        let planes = simulation.rule().planes();
        let Ok(size) = bounds.map(Rect::size).transpose() else { return Ok(None) };
        if size.is_some_and(|size| BitGrid::bytes_needed(size, planes) > most_bytes) {
            return Ok(None);
        }
        if let (Some(_), Some(bounds), Some(size)) = (part, bounds, size) {
            blank.size = size;
            blank.origin = bounds.corner();
            blank.edges = Edges::Open;
        }
        Ok(Some(Self { blank, ..CaptureRequest::new(simulation, bounds)?.wait()? }))
    }

    fn of_tree(simulation: &mut dyn Simulation, part: Option<Rect>) -> Option<Self> {
        let tree = Some(Quadtree::copy_of(simulation.tree(part)?));
        let blank = WorldSpec::blank(Size::ONE.centred(), Edges::Open, simulation.rule());
        Some(Self { blank, generation: simulation.generation(), bands: Vec::new(), tree })
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn bytes(&self) -> u64 {
        let bands = self.bands.iter().map(|(_, cells)| size_of_val(cells.words()) as u64);
        bands.chain(self.tree.as_ref().map(|tree| tree.store.bytes())).sum()
    }

    /// Makes a new simulation of it, on any engine.
    pub fn to_simulation(&self, backend: &Backend) -> Result<Box<dyn Simulation>, SimulationError> {
        let mut simulation = create(&self.blank, backend)?;
        self.write_to(&mut *simulation).map(|()| simulation)
    }

    pub fn restore(&self, simulation: &mut dyn Simulation) -> Result<(), SimulationError> {
        if self.tree.is_none() {
            simulation.replace(&self.blank)?;
        }
        self.write_to(simulation)
    }

    fn write_to(&self, simulation: &mut dyn Simulation) -> Result<(), SimulationError> {
        if let Some(tree) = &self.tree {
            return simulation.replace_with_tree(tree.tree(), &self.blank.rule, self.generation);
        }
        simulation.set_generation(self.generation);
        self.bands.iter().try_for_each(|(corner, cells)| simulation.write(*corner, cells))
    }
}

/// A capture whose last bands may still be on their way from a GPU.
pub struct CaptureRequest {
    capture: Capture,
    bands: VecDeque<(Point, Pending<BitGrid>)>,
}

impl CaptureRequest {
    /// `bounds` holds all the cells that are wanted.
    pub fn new(simulation: &mut dyn Simulation, bounds: Option<Rect>) -> Result<Self, SimulationError> {
        if let Some(capture) = Capture::of_tree(simulation, None) {
            return Ok(Self { capture, bands: VecDeque::new() });
        }
        let capture =
            Capture { blank: simulation.blank(), generation: simulation.generation(), bands: Vec::new(), tree: None };
        let mut request = Self { capture, bands: VecDeque::new() };
        let planes = simulation.rule().planes();
        for band in bounds.into_iter().flat_map(|bounds| BitGrid::bands(bounds, planes)) {
            request.bands.push_back((band.corner(), simulation.request_cells(band)?));
            // This frees their staging buffers for the bands to come.
            request.collect_while(Pending::is_ready)?;
        }
        Ok(request)
    }

    pub fn is_ready(&self) -> bool {
        self.bands.iter().all(|(_, cells)| cells.is_ready())
    }

    pub fn wait(mut self) -> Result<Capture, SimulationError> {
        self.collect_while(|_| true).map(|()| self.capture)
    }

    fn collect_while(&mut self, is_wanted: fn(&Pending<BitGrid>) -> bool) -> Result<(), SimulationError> {
        while let Some((corner, cells)) = self.bands.pop_front_if(|(_, cells)| is_wanted(cells)) {
            self.capture.bands.push((corner, cells.wait()?));
        }
        Ok(())
    }
}
