//! An engine's grid, placed in world coordinates.

use crate::engine::{Backend, EngineError, Grid, GridEngine, Skipping};
use crate::gpu::Pending;
use crate::hashlife::TreeLimit;
use crate::life::tally::PopulationAndBounds;
use crate::life::{Area, BitGrid, Point, Rect, Rule, Size, Topology};
use crate::world::SimulationError;
use crate::world::store::Population;

/// Wraps an engine, and converts between world coordinates and those of the engine's grid.
pub struct PlacedGrid {
    pub backend: Backend,
    pub engine: Box<dyn GridEngine>,
    /// The world coordinates of the grid's top-left cell.
    origin: Point,
    /// The engine's skipping mode, which is kept so that it can be passed on to a replacement engine.
    skipping: Skipping,
    /// The number of cell updates that a GPU had skipped before the CPU took its place.
    skipped_earlier: f64,
}

impl PlacedGrid {
    /// Creates an empty grid with its top-left cell at `origin`. If the GPU's shader is bad, the CPU may take over.
    pub fn new(backend: &Backend, grid: Grid, origin: Point) -> Result<Self, EngineError> {
        let (backend, engine) = match backend.create(grid.clone()) {
            Ok(engine) => (backend.clone(), engine),
            Err(error) => {
                let cpu = backend.fall_back_to_cpu(error)?;
                let engine = cpu.create(grid)?;
                (cpu, engine)
            }
        };
        Ok(Self { backend, engine, origin, skipping: Skipping::Never, skipped_earlier: 0.0 })
    }

    pub fn set_skipping(&mut self, skipping: Skipping) {
        self.skipping = skipping;
        self.engine.set_skipping(skipping);
    }

    pub fn skipped_updates(&self) -> f64 {
        self.skipped_earlier + self.engine.skipped_updates()
    }

    pub fn rule(&self) -> &Rule {
        &self.engine.grid().rule
    }

    pub fn size(&self) -> Size {
        self.engine.grid().size
    }

    /// Returns the rectangle that the grid covers, in world coordinates.
    pub fn extent(&self) -> Rect {
        self.size().area().at(self.origin)
    }

    pub fn topology(&self) -> Topology {
        Topology::new(self.engine.grid().edges, self.extent())
    }

    pub fn request_population(&mut self) -> Result<Pending<Population>, EngineError> {
        self.request_population_in(self.extent())
    }

    /// Starts counting the cells in `rect`. No cell is counted twice, even if `rect` is larger than a torus.
    pub fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, EngineError> {
        let topology = self.topology();
        let mut parts = Vec::new();
        for (area, offset) in topology.parts_on(self.extent(), topology.distinct_part(rect)) {
            let origin = rect.corner() + offset - area.corner();
            let to_world = move |part: PopulationAndBounds| Population {
                count: part.population.into(),
                bounds: part.bounds.map(|bounds| bounds.at(origin)),
            };
            parts.push(self.engine.request_population(area)?.map(to_world));
        }
        Ok(Pending::all(parts).map(|parts| parts.into_iter().fold(Population::default(), Population::merged)))
    }

    /// Waits for the bounding box of the cells that are not dead. Returns `None` if there are none.
    pub fn live_bounds(&mut self) -> Result<Option<Rect>, EngineError> {
        Ok(self.request_population()?.wait()?.bounds)
    }

    /// Starts reading the cells in `rect`, which may reach past the grid's edges or wrap around them.
    pub fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, EngineError> {
        let size = rect.size().expect("the rectangle fits in memory");
        let planes = self.rule().planes();
        let mut parts = Vec::new();
        for (area, offset) in self.topology().parts_on(self.extent(), rect) {
            let part = self.engine.request_cells(area)?;
            if area.size() == size {
                return Ok(part);
            }
            parts.push(part.map(move |part| (part, offset)));
        }
        Ok(Pending::all(parts).map(move |parts| {
            let mut cells = BitGrid::new(size, planes);
            for (part, offset) in &parts {
                cells.paste(part, *offset);
            }
            cells
        }))
    }

    /// Overwrites a rectangle. Cells that lie outside a grid that does not wrap are dropped.
    pub fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), EngineError> {
        for (area, offset) in self.topology().parts_on(self.extent(), cells.size().area().at(corner)) {
            if area.size() == cells.size() {
                self.engine.write(area, cells)?;
            } else {
                let part = cells.cropped(Area { x: offset.x as u32, y: offset.y as u32, ..area });
                self.engine.write(area, &part)?;
            }
        }
        Ok(())
    }

    /// Changes the grid to `grid`, with its top-left cell at `origin`. The cells move by `shift` in world coordinates.
    pub fn reshape(&mut self, grid: Grid, origin: Point, shift: Point) -> Result<(), EngineError> {
        grid.check()?;
        self.backend.check(&grid)?;
        let shift_on_grid = self.origin - origin + shift;
        // Another size or rule may need another kernel, which may fail where the last one worked.
        if let Err(error) = self.engine.reshape(grid.clone(), shift_on_grid) {
            let cpu = self.backend.fall_back_to_cpu(error)?;
            cpu.check(&grid)?;
            self.move_to(cpu)?;
            self.engine.reshape(grid, shift_on_grid)?;
        }
        self.origin = origin;
        Ok(())
    }

    /// Copies the cells to an engine of another backend, which then takes over.
    fn move_to(&mut self, backend: Backend) -> Result<(), EngineError> {
        let mut engine = backend.create(self.engine.grid().clone())?;
        let rows_per_band = BitGrid::rows_per_band(self.size().width(), self.rule().planes());
        for band in self.size().area().bands(rows_per_band) {
            engine.write(band, &self.engine.read(band)?)?;
        }
        engine.set_generation(self.engine.generation());
        engine.set_skipping(self.skipping);
        self.skipped_earlier = self.skipped_updates();
        self.engine = engine;
        self.backend = backend;
        Ok(())
    }

    /// Resizes the grid to span exactly `wanted` along its endless axes. If that is too large, this fails with
    /// `CannotGrow` and leaves the grid as it is.
    pub fn refit(&mut self, wanted: Rect) -> Result<(), SimulationError> {
        let generation = self.engine.generation();
        let wanted = self.topology().grid_for(wanted);
        if !wanted.is_within_limit() {
            return Err(SimulationError::cannot_grow(generation, TreeLimit::Coordinates));
        }
        let size = wanted.size().map_err(|error| SimulationError::cannot_grow(generation, error))?;
        let grid = Grid { size, ..self.engine.grid().clone() };
        match self.reshape(grid, wanted.corner(), Point::default()) {
            Ok(()) => Ok(()),
            Err(error) if error.is_lack_of_memory() => Err(SimulationError::cannot_grow(generation, error)),
            Err(error) => Err(error.into()),
        }
    }
}
