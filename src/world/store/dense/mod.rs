//! Stores every cell of a rectangle in a grid engine. On the open plane, that rectangle follows the pattern (`margin`).

mod blocks;
mod grid;
mod margin;
mod meter;

use std::time::{Duration, Instant};

use super::tiles::TileGrid;
use super::{ActivityTiles, AgeMap, CellStore, Population, SummaryLayout, WorkDone};
use crate::engine::{Backend, EngineError, Grid, Skipping};
use crate::gpu::{Pending, QueueTime};
use crate::hashlife::quadtree::{self, Tree};
use crate::life::summary::{ACTIVITY_SPAN, BlockSummary};
use crate::life::tally::{Digest, DigestOffset};
use crate::life::{BitGrid, Edges, Point, Rect, Rule, Size, Soup, Topology};
use crate::world::{SimulationError, Start, WorldSpec};
use grid::PlacedGrid;
use margin::Margin;
use meter::WorkMeter;

/// When an edit needs a larger grid, the grid gets this many spare cells on each side, so that the next edit nearby
/// does not need another.
pub const EDIT_MARGIN: i64 = 64;

pub struct DenseStore {
    grid: PlacedGrid,
    margin: Margin,
    meter: WorkMeter,
}

impl DenseStore {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        let grid = PlacedGrid::new(backend, world.grid(), world.origin)?;
        let mut store = Self { grid, margin: Margin::default(), meter: WorkMeter::default() };
        store.set_skipping(Skipping::WhereItPays);
        match &world.start {
            Start::Soup(soup) if *soup == Soup::EMPTY => {}
            Start::Soup(soup) => store.grid.engine.fill(*soup)?,
            Start::Pattern { pattern, shift, .. } => {
                store.set_generation(pattern.header.generation);
                pattern.stream(world.rule.planes(), |corner, cells| store.write(corner + *shift, cells))?;
            }
        }
        Ok(store)
    }

    /// Makes an empty open plane whose grid covers `bounds`.
    pub fn blank_plane(
        bounds: Option<Rect>,
        rule: &Rule,
        generation: u64,
        backend: &Backend,
    ) -> Result<Self, SimulationError> {
        let grid = bounds.unwrap_or(Size::ONE.centred());
        if let Err(too_large) = grid.size() {
            return Err(SimulationError::cannot_grow(generation, too_large));
        }
        let mut store = Self::new(&WorldSpec::blank(grid, Edges::Open, rule), backend)?;
        store.set_generation(generation);
        Ok(store)
    }

    /// Makes an open plane with the cells of a quadtree.
    pub fn of_tree(tree: Tree<'_>, rule: &Rule, generation: u64, backend: &Backend) -> Result<Self, SimulationError> {
        let mut store = Self::blank_plane(quadtree::bounding_box(tree), rule, generation, backend)?;
        for run in quadtree::occupied_runs(tree) {
            store.write(run.corner(), &quadtree::read(tree, run))?;
        }
        Ok(store)
    }

    /// Copies the cells to a second grid on the same backend.
    pub fn try_clone(&mut self) -> Result<Self, SimulationError> {
        let blank = WorldSpec::blank(self.extent(), self.topology().edges(), self.rule());
        let mut copy = Self::new(&blank, self.backend())?;
        copy.set_generation(self.generation());
        for band in BitGrid::bands(self.extent(), self.rule().planes()) {
            copy.write(band.corner(), &self.request_cells(band)?.wait()?)?;
        }
        Ok(copy)
    }

    /// Becomes the start of `world`. If that is too large, nothing changes.
    pub fn replace(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        let backend = self.backend().clone();
        world.grid().check().map_err(EngineError::from)?;
        backend.check(&world.grid())?;
        let old_bytes = backend.hardware().bytes_needed(self.grid.engine.grid())?;
        let new_bytes = backend.hardware().bytes_needed(&world.grid())?;
        if old_bytes + new_bytes > backend.memory().grid_bytes {
            self.free_cells()?;
        }
        *self = Self::new(world, &backend)?;
        Ok(())
    }

    /// Gives up the grid's memory, by shrinking it to a single cell.
    pub fn free_cells(&mut self) -> Result<(), SimulationError> {
        let grid = Grid { size: Size::ONE, edges: Edges::Dead, rule: self.rule().clone() };
        self.reshape(grid, Point::default(), Point::default())
    }

    pub fn set_skipping(&mut self, skipping: Skipping) {
        self.grid.set_skipping(skipping);
    }

    /// Waits for all the work that is queued on a GPU.
    pub fn wait_idle(&mut self) -> Result<(), SimulationError> {
        let started = Instant::now();
        let before = self.queue_time();
        self.grid.engine.wait_idle()?;
        let after = self.queue_time();
        let has_stepped = after.stepping > before.stepping;
        self.meter.add_time(if has_stepped { started.elapsed() } else { Duration::ZERO }, before, after);
        Ok(())
    }

    pub fn queue_time(&self) -> QueueTime {
        self.grid.engine.queue_time()
    }

    /// Chooses the blocks, each `2^level` cells a side, that cover `cells`. Returns `None` if those lie off the grid.
    pub fn plan_summary(&self, cells: Rect, level: u32) -> Option<SummaryLayout> {
        Some(SummaryLayout {
            region: blocks::region_covering(&self.grid, cells, level)?,
            extent: self.extent(),
            topology: self.topology(),
            states: self.rule().states(),
            generation: self.generation(),
        })
    }

    /// Reads a summary's blocks back to the host.
    pub fn request_blocks(&mut self, layout: SummaryLayout) -> Result<Pending<Vec<BlockSummary>>, SimulationError> {
        Ok(blocks::request_blocks(&mut self.grid, layout.region)?)
    }

    /// Requests what `rect` contributes to the digest of a frame in which it lies at `offset`. Panics unless the
    /// rectangle lies on the grid.
    pub fn request_digest(&mut self, rect: Rect, offset: DigestOffset) -> Result<Pending<Digest>, SimulationError> {
        let area = rect.on_grid(self.extent()).expect("the rectangle lies on the grid");
        Ok(self.grid.engine.request_digest(area, offset)?)
    }

    /// Brings an age map up to the present generation.
    pub fn sample_ages(&mut self, ages: &mut AgeMap) -> Result<(), SimulationError> {
        // A block that begins outside the grid is not sampled, so no live cell may be in one.
        self.leave_margin_for(ACTIVITY_SPAN.into())?;
        let extent = self.extent();
        let topology = self.topology();
        Ok(ages.sample(&mut *self.grid.engine, extent, topology)?)
    }

    /// Requests a copy of an age map that this store has sampled.
    pub fn request_ages(&mut self, ages: &AgeMap) -> Result<Pending<AgeMap>, SimulationError> {
        Ok(ages.request_copy(&mut *self.grid.engine)?)
    }

    /// Widens an endless grid until the pattern cannot reach its border within so many generations.
    fn ensure_margin(&mut self, generations: u64) -> Result<(), SimulationError> {
        if self.topology().is_endless() {
            self.margin.ensure(&mut self.grid, generations)?;
        }
        Ok(())
    }

    /// Like `ensure_margin`, but it does without the margin if there is no memory for it.
    fn leave_margin_for(&mut self, generations: u64) -> Result<(), SimulationError> {
        match self.ensure_margin(generations) {
            Err(SimulationError::CannotGrow { .. }) => Ok(()),
            outcome => outcome,
        }
    }

    fn step(&mut self, mut goal: u64, budget: Duration) -> Result<(), SimulationError> {
        let before = self.generation();
        if self.topology().is_endless() {
            let Some(limit) = self.margin.stepping_limit(&mut self.grid)? else {
                // An empty plane stays empty, however long it runs.
                self.grid.engine.set_generation(goal);
                return Ok(());
            };
            goal = goal.min(limit);
        }
        let stepped = self.grid.engine.advance(goal, budget);
        self.meter.cell_updates += (self.generation() - before) as f64 * self.grid.size().cells() as f64;
        Ok(stepped?)
    }

    fn reshape(&mut self, grid: Grid, origin: Point, shift: Point) -> Result<(), SimulationError> {
        self.grid.reshape(grid, origin, shift)?;
        self.margin = Margin::default();
        Ok(())
    }
}

#[cfg(feature = "render")]
impl DenseStore {
    /// Makes a summary's blocks for drawing. On a GPU they stay there, unless they are too large for its shaders.
    pub fn summarise(&mut self, layout: SummaryLayout) -> Result<crate::engine::SummaryBlocks, SimulationError> {
        if layout.region.level <= crate::life::summary::MAX_BLOCK_LEVEL {
            Ok(self.grid.engine.summarise(layout.region)?)
        } else {
            Ok(crate::engine::SummaryBlocks::Host(self.request_blocks(layout)?.wait()?))
        }
    }

    /// Widens an endless grid, if there is memory for that, so that a picture of it has dead space all round.
    pub fn leave_margin(&mut self) -> Result<(), SimulationError> {
        self.leave_margin_for(1)
    }
}

#[cfg(feature = "app")]
impl DenseStore {
    /// Puts the cells of a rectangle in state 0.
    pub fn clear(&mut self, rect: Rect) -> Result<(), SimulationError> {
        let planes = self.rule().planes();
        for band in BitGrid::bands(rect, planes) {
            self.write(band.corner(), &BitGrid::new(band.size().expect("a band is small"), planes))?;
        }
        Ok(())
    }

    /// Changes the rule. If the number of states changes, only live cells are kept.
    pub fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError> {
        self.reshape(Grid { rule, ..self.grid.engine.grid().clone() }, self.extent().corner(), Point::default())
    }

    /// Keeps the cells that fit. A pattern that has wandered over the plane is first moved to the middle.
    pub fn set_topology(&mut self, topology: Topology) -> Result<(), SimulationError> {
        let extent = topology.grid_for(self.extent());
        let mut shift = Point::default();
        if self.topology().is_endless()
            && let Some(live) = self.grid.live_bounds()?
            && !extent.contains(live)
        {
            shift = extent.middle() - live.middle();
        }
        let size = extent.size().expect("each side is that of a grid");
        let grid = Grid { size, edges: topology.edges(), rule: self.rule().clone() };
        self.reshape(grid, extent.corner(), shift)
    }
}

impl CellStore for DenseStore {
    fn backend(&self) -> &Backend {
        &self.grid.backend
    }

    fn rule(&self) -> &Rule {
        self.grid.rule()
    }

    fn topology(&self) -> Topology {
        self.grid.topology()
    }

    fn generation(&self) -> u64 {
        self.grid.engine.generation()
    }

    fn extent(&self) -> Rect {
        self.grid.extent()
    }

    fn host_bytes(&self) -> u64 {
        // While the open plane grows, the old grid and the new one are both held.
        let copies = if self.topology().is_endless() { 2 } else { 1 };
        self.backend().hardware().host_bytes(self.grid.engine.grid()).saturating_mul(copies)
    }

    fn work_done(&self) -> WorkDone {
        WorkDone {
            cell_updates: self.meter.cell_updates,
            skipped_updates: self.grid.skipped_updates(),
            dense_time: self.meter.time(),
            hashlife_generations: 0,
            time: self.meter.time(),
        }
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        if goal <= self.generation() {
            // The engine only gets ready to step, and that time is not counted as stepping.
            self.wait_idle()?;
            return Ok(self.grid.engine.advance(goal, budget)?);
        }
        let started = Instant::now();
        let before = self.queue_time();
        let stepped = self.step(goal, budget);
        self.meter.add_time(started.elapsed(), before, self.queue_time());
        stepped
    }

    fn request_population(&mut self, part: Option<Rect>) -> Result<Pending<Population>, SimulationError> {
        Ok(self.grid.request_population_in(part.unwrap_or(self.extent()))?)
    }

    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError> {
        self.ensure_margin(ACTIVITY_SPAN.into())?;
        Ok(blocks::request_active_cells(&mut self.grid)?.map(u128::from))
    }

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError> {
        self.ensure_margin(ACTIVITY_SPAN.into())?;
        let extent = self.extent();
        let layout = self.plan_summary(extent, TileGrid::level_for(extent)).expect("the extent lies on the grid");
        let layout = layout.with_activity();
        Ok(self.request_blocks(layout)?.map(move |blocks| ActivityTiles::All(TileGrid { layout, blocks })))
    }

    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        Ok(self.grid.request_cells(rect)?)
    }

    fn digest(&mut self, frame: Rect) -> Result<Digest, SimulationError> {
        match frame.on_grid(self.extent()) {
            Some(area) => Ok(self.grid.engine.digest(area)?),
            None => Ok(Digest::default()),
        }
    }

    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.margin = Margin::default();
        if !self.extent().contains(self.topology().grid_for(rect)) {
            let wanted = self.grid.live_bounds()?.map_or(rect, |bounds| bounds.union(rect));
            self.grid.refit(wanted.grown(EDIT_MARGIN))?;
        }
        Ok(())
    }

    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.reserve(cells.size().area().at(corner))?;
        Ok(self.grid.write(corner, cells)?)
    }

    fn set_generation(&mut self, generation: u64) {
        self.grid.engine.set_generation(generation);
        self.margin = Margin::default();
    }
}
