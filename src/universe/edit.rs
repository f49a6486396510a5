//! Reading and changing a world's cells, at any place and across a torus's seams.

use super::plane::Margin;
use super::{Universe, UniverseError, World};
use crate::engine::{EngineError, Grid};
use crate::gpu::Pending;
use crate::life::{Area, BitGrid, Edges, Point, Rect, Rule, Size};

impl Universe {
    /// The parts of `rect` that the engine holds, each with its corner counted from the rectangle's.
    pub(super) fn parts(&self, rect: Rect) -> Vec<(Area, Point)> {
        let extent = self.extent();
        let (width, height) = (extent.width() as i64, extent.height() as i64);
        // The copies of the grid that the rectangle touches along one axis.
        let copies = |start: i64, end: i64, side: i64| match self.edges {
            Edges::Wrap => start.div_euclid(side)..=(end - 1).div_euclid(side),
            _ => 0..=0,
        };
        let columns = copies(rect.left - extent.left, rect.right - extent.left, width);
        let rows = copies(rect.top - extent.top, rect.bottom - extent.top, height);
        let grids = rows.flat_map(|row| {
            columns.clone().map(move |column| extent.moved(Point { x: column * width, y: row * height }))
        });
        grids
            .filter_map(|grid| rect.on_grid(grid).map(|area| (area, grid.corner() + area.corner() - rect.corner())))
            .collect()
    }

    /// The cells of a rectangle that is small enough to hold in memory.
    pub fn read(&mut self, rect: Rect) -> Result<BitGrid, UniverseError> {
        Ok(self.request_cells(rect)?.wait()?)
    }

    pub fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, UniverseError> {
        let ships = self.escaped.cells_in(self.generation(), rect);
        Ok(self.request_grid(rect)?.map(move |mut cells| {
            ships.paint(&mut cells, rect, 1);
            cells
        }))
    }

    /// Leaves out escaped ships.
    pub(super) fn request_grid(&mut self, rect: Rect) -> Result<Pending<BitGrid>, UniverseError> {
        let (size, planes) = (rect.size().expect("the rectangle fits in memory"), self.rule().planes());
        let mut parts = Vec::new();
        for (area, corner) in self.parts(rect) {
            let part = self.engine.request_cells(area)?;
            if area.size() == size {
                return Ok(part);
            }
            parts.push(part.map(move |part| (part, corner)));
        }
        Ok(Pending::all(parts).map(move |parts| {
            let mut cells = BitGrid::new(size, planes);
            parts.iter().for_each(|(part, corner)| cells.paste(part, *corner));
            cells
        }))
    }

    /// Overwrites a rectangle. The open plane grows to hold it, and a dead border cuts it off.
    pub fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), UniverseError> {
        self.recall_ships()?;
        self.write_grid(corner, cells)
    }

    pub(super) fn grow_to_hold(&mut self, rect: Rect) -> Result<(), UniverseError> {
        self.margin = Margin::UNKNOWN;
        if self.edges == Edges::Open && !self.extent().contains(rect) {
            let wanted = self.grid_population()?.bounds.map_or(rect, |bounds| bounds.union(rect));
            let generation = self.generation();
            self.refit(wanted.grown(64))?.map_err(|cause| UniverseError::NoRoom { generation, cause })?;
        }
        Ok(())
    }

    /// Leaves escaped ships apart.
    pub(super) fn write_grid(&mut self, corner: Point, cells: &BitGrid) -> Result<(), UniverseError> {
        let rect = cells.size().area().at(corner);
        self.grow_to_hold(rect)?;
        for (area, corner) in self.parts(rect) {
            if area.size() == cells.size() {
                self.engine.write(area, cells)?;
            } else {
                self.engine.write(area, &cells.cropped(Area { x: corner.x as u32, y: corner.y as u32, ..area }))?;
            }
        }
        Ok(())
    }

    /// Starts again as `world`. If that is refused, nothing changes.
    pub fn replace(&mut self, world: &World) -> Result<(), UniverseError> {
        self.backend.check(&world.grid())?;
        let grid = self.engine.grid().clone();
        if self.backend.bytes_needed(&grid)? + self.backend.bytes_needed(&world.grid())? > self.backend.budget {
            self.reshape(Grid { size: Size::ONE, ..grid }, Point::default())?;
        }
        let skips = self.skips;
        *self = Self::new(world, &self.backend)?;
        self.set_skipping(skips);
        Ok(())
    }

    /// If the number of states changes, dying cells are dropped.
    pub(super) fn set_rule(&mut self, rule: Rule) -> Result<(), UniverseError> {
        self.recall_ships()?;
        Ok(self.reshape(Grid { rule, ..self.engine.grid().clone() }, self.origin)?)
    }

    /// Changes the grid and keeps the cells that lie within the new one. The open plane keeps all.
    pub fn set_board(&mut self, size: Size, edges: Edges) -> Result<(), UniverseError> {
        self.recall_ships()?;
        let grid = Grid { wraps: edges == Edges::Wrap, ..self.engine.grid().clone() };
        if edges == Edges::Open {
            self.reshape(grid, self.origin)?;
        } else {
            // A bounded grid lies round the origin, so a pattern that has wandered is brought back.
            let home = size.centred().corner();
            let strayed = self
                .population()?
                .bounds
                .filter(|&bounds| self.edges == Edges::Open && !size.centred().contains(bounds));
            self.reshape(Grid { size, ..grid }, strayed.map_or(home, |bounds| home + bounds.middle()))?;
            self.origin = home;
        }
        self.edges = edges;
        Ok(())
    }

    /// Makes the engine hold `grid`, with its top-left cell at `origin`.
    pub(super) fn reshape(&mut self, grid: Grid, origin: Point) -> Result<(), EngineError> {
        self.backend.check(&grid)?;
        self.engine.reshape(grid, self.origin - origin)?;
        (self.origin, self.margin) = (origin, Margin::UNKNOWN);
        Ok(())
    }
}
