//! A *capture* is a copy of a world, or of a part of one, in host memory.

use std::collections::VecDeque;

use super::Simulation;
use crate::gpu::Pending;
use crate::hashlife::quadtree::Quadtree;
use crate::life::{BitGrid, Edges, Point, Rect, Rule, Size};
use crate::world::store::AgeMap;
use crate::world::{SimulationError, WorldSpec};

pub struct Capture {
    /// The grid and the rule, with no cells.
    blank: WorldSpec,
    generation: u64,
    cells: CapturedCells,
    /// The age map of a whole world that keeps one.
    ages: Option<Box<AgeMap>>,
}

enum CapturedCells {
    /// Bands of rows that cover the live cells, each with its top-left corner.
    Bands(Vec<(Point, BitGrid)>),
    Tree(Quadtree),
}

impl Capture {
    /// Copies the whole world, or a part of it as an open plane. Returns `None` if that takes over `max_bytes`.
    pub fn take(
        simulation: &mut Simulation,
        part: Option<Rect>,
        max_bytes: u64,
    ) -> Result<Option<Self>, SimulationError> {
        let part = part.filter(|&part| !part.contains(simulation.extent()));
        Self::take_exactly(simulation, part, max_bytes)
    }

    /// Copies a rectangle as an open plane, even if it is the whole grid. Returns `None` if that takes over `max_bytes`.
    #[cfg(feature = "app")]
    pub fn take_part(simulation: &mut Simulation, part: Rect, max_bytes: u64) -> Result<Option<Self>, SimulationError> {
        Self::take_exactly(simulation, Some(part), max_bytes)
    }

    fn take_exactly(
        simulation: &mut Simulation,
        part: Option<Rect>,
        max_bytes: u64,
    ) -> Result<Option<Self>, SimulationError> {
        if let Some(capture) = Self::of_tree(simulation, part)? {
            return Ok((capture.bytes() <= max_bytes).then_some(capture));
        }
        let bounds = match part {
            Some(part) => simulation.population_in(part)?.bounds,
            None => simulation.population()?.bounds,
        };
        let mut blank = simulation.blank();
        if let Some(bounds) = bounds {
            let Ok(size) = bounds.size() else { return Ok(None) };
            if BitGrid::bytes_needed(size, simulation.rule().planes()) > max_bytes {
                return Ok(None);
            }
            if part.is_some() {
                blank = WorldSpec::blank(bounds, Edges::Open, simulation.rule());
            }
        }
        let request = if part.is_some() {
            CaptureRequest::of_cells(simulation, bounds)?
        } else {
            CaptureRequest::new(simulation, bounds)?
        };
        Ok(Some(Self { blank, ..request.wait()? }))
    }

    /// Makes a pattern of the open plane from a rectangle of cells.
    #[cfg(feature = "app")]
    pub fn of_cells(cells: BitGrid, corner: Point, rule: &Rule, generation: u64) -> Self {
        let blank = WorldSpec::blank(cells.size().area().at(corner), Edges::Open, rule);
        Self { blank, generation, cells: CapturedCells::Bands(vec![(corner, cells)]), ages: None }
    }

    pub fn rule(&self) -> &Rule {
        &self.blank.rule
    }

    /// Returns `None` if the simulation's cells are not in a tree.
    fn of_tree(simulation: &mut Simulation, part: Option<Rect>) -> Result<Option<Self>, SimulationError> {
        let Some(tree) = simulation.cells_as_tree(part)? else { return Ok(None) };
        let cells = CapturedCells::Tree(Quadtree::copy_of(tree));
        let blank = WorldSpec::blank(Size::ONE.centred(), Edges::Open, simulation.rule());
        Ok(Some(Self { blank, generation: simulation.generation(), cells, ages: None }))
    }

    #[cfg(feature = "app")]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn bytes(&self) -> u64 {
        let cell_bytes = match &self.cells {
            CapturedCells::Bands(bands) => bands.iter().map(|(_, cells)| size_of_val(cells.words()) as u64).sum(),
            CapturedCells::Tree(tree) => tree.store.bytes(),
        };
        cell_bytes + self.ages.as_deref().map_or(0, AgeMap::bytes)
    }

    /// Makes a new simulation of the captured cells, on any backend.
    pub fn to_simulation(&self, backend: &crate::engine::Backend) -> Result<Simulation, SimulationError> {
        let mut simulation = Simulation::new(&self.blank, backend)?;
        self.write_to(&mut simulation)?;
        Ok(simulation)
    }

    /// Replaces a simulation's cells with the captured ones.
    pub fn restore(&self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        if let CapturedCells::Bands(_) = self.cells {
            simulation.replace(&self.blank)?;
        }
        self.write_to(simulation)
    }

    fn write_to(&self, simulation: &mut Simulation) -> Result<(), SimulationError> {
        match &self.cells {
            CapturedCells::Tree(tree) => simulation.replace_with_tree(tree.tree(), &self.blank.rule, self.generation),
            CapturedCells::Bands(bands) => {
                simulation.set_generation(self.generation);
                for (corner, cells) in bands {
                    simulation.write(*corner, cells)?;
                }
                simulation.ages = self.ages.as_deref().cloned();
                Ok(())
            }
        }
    }
}

/// A capture whose last bands may still be on their way from a GPU.
pub struct CaptureRequest {
    capture: Capture,
    awaited_bands: VecDeque<(Point, Pending<BitGrid>)>,
    awaited_ages: Pending<Option<AgeMap>>,
}

impl CaptureRequest {
    /// Begins to copy a whole world, all of whose cells lie within `bounds`.
    pub fn new(simulation: &mut Simulation, bounds: Option<Rect>) -> Result<Self, SimulationError> {
        let awaited_ages = simulation.request_ages()?;
        Ok(Self { awaited_ages, ..Self::of_cells(simulation, bounds)? })
    }

    /// Begins to copy the cells within `bounds`, without the age map.
    fn of_cells(simulation: &mut Simulation, bounds: Option<Rect>) -> Result<Self, SimulationError> {
        let request_for =
            |capture| Self { capture, awaited_bands: VecDeque::new(), awaited_ages: Pending::ready(None) };
        if let Some(capture) = Capture::of_tree(simulation, None)? {
            return Ok(request_for(capture));
        }
        let cells = CapturedCells::Bands(Vec::new());
        let mut request =
            request_for(Capture { blank: simulation.blank(), generation: simulation.generation(), cells, ages: None });
        let Some(bounds) = bounds else { return Ok(request) };
        for band in BitGrid::bands(bounds, simulation.rule().planes()) {
            request.awaited_bands.push_back((band.corner(), simulation.request_cells(band)?));
            // Collecting the bands that have arrived frees their staging buffers for the bands to come.
            request.collect_while(Pending::is_ready)?;
        }
        Ok(request)
    }

    #[cfg(feature = "app")]
    pub fn is_ready(&self) -> bool {
        self.awaited_ages.is_ready() && self.awaited_bands.iter().all(|(_, cells)| cells.is_ready())
    }

    pub fn wait(mut self) -> Result<Capture, SimulationError> {
        self.collect_while(|_| true)?;
        Ok(Capture { ages: self.awaited_ages.wait()?.map(Box::new), ..self.capture })
    }

    fn collect_while(&mut self, is_wanted: fn(&Pending<BitGrid>) -> bool) -> Result<(), SimulationError> {
        if let CapturedCells::Bands(bands) = &mut self.capture.cells {
            while let Some((corner, cells)) = self.awaited_bands.pop_front_if(|(_, cells)| is_wanted(cells)) {
                bands.push((corner, cells.wait()?));
            }
        }
        Ok(())
    }
}
