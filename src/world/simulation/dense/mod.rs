//! A simulation that stores every cell of a rectangle, in an engine. On the open plane that rectangle follows
//! the pattern (`margin`), and ships that have left it are computed instead of stepped (`escaped`).

mod blocks;
mod escaped;
mod grid;
mod margin;
mod meter;
mod release;

use std::time::{Duration, Instant};

use super::tiles::TileGrid;
use super::{
    ActivityTiles, OnProgress, Population, RELEASE_INTERVAL, ShipRelease, Simulation, SimulationError, Summary,
    SummaryLayout, WorkDone,
};
use crate::census::{IsotropicRule, PeriodicObject};
use crate::engine::{Algorithm, Backend, EngineError, Grid, Skipping, SummaryBlocks};
use crate::gpu::{Pending, QueueTime};
use crate::hashlife::quadtree::{self, Tree};
use crate::life::summary::{ACTIVITY_SPAN, BlockSummary, MAX_LEVEL};
use crate::life::tally::Digest;
use crate::life::{BitGrid, Edges, Point, Rect, Rule, Size, Soup, Topology};
use crate::world::{Start, WorldSpec};
use escaped::{EscapedShips, digest_with_ships, paint_objects};
use grid::PlacedGrid;
use margin::Margin;
use meter::WorkMeter;
use release::FoundShips;

pub struct DenseSimulation {
    grid: PlacedGrid,
    margin: Margin,
    escaped: EscapedShips,
    meter: WorkMeter,
}

impl DenseSimulation {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        let mut simulation = Self {
            grid: PlacedGrid::new(backend, world.grid(), world.origin)?,
            margin: Margin::default(),
            escaped: EscapedShips::default(),
            meter: WorkMeter::default(),
        };
        simulation.set_skipping(true);
        match &world.start {
            Start::Soup(soup) if *soup == Soup::EMPTY => {}
            Start::Soup(soup) => simulation.grid.engine.fill(*soup)?,
            Start::Pattern { pattern, shift, .. } => {
                simulation.set_generation(pattern.header.generation);
                pattern.stream(world.rule.planes(), |corner, cells| simulation.write(corner + *shift, cells))?;
            }
        }
        Ok(simulation)
    }

    /// An open plane with room for the cells within `bounds`.
    pub fn blank_plane(
        bounds: Option<Rect>,
        rule: &Rule,
        generation: u64,
        backend: &Backend,
    ) -> Result<Self, SimulationError> {
        let grid = bounds.unwrap_or(Size::ONE.centred());
        grid.size().map_err(|error| SimulationError::no_room(generation, error))?;
        let mut simulation = Self::new(&WorldSpec::blank(grid, Edges::Open, rule), backend)?;
        simulation.set_generation(generation);
        Ok(simulation)
    }

    /// Widens the extent so that it holds all that becomes active, or fails for lack of room.
    fn reserve_for_activity(&mut self) -> Result<(), SimulationError> {
        if self.topology().is_endless() { self.margin.ensure(&mut self.grid, ACTIVITY_SPAN.into()) } else { Ok(()) }
    }

    fn step(&mut self, mut goal: u64, budget: Duration) -> Result<(), SimulationError> {
        let before = self.generation();
        if self.topology().is_endless() {
            if goal > self.escaped.apart_until {
                self.recall_ships(|_| true)?;
            }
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

    /// Puts escaped ships back on the grid, and returns where they are. If there is no room, they stay off it.
    fn recall_ships(&mut self, is_wanted: impl Fn(&PeriodicObject) -> bool) -> Result<Vec<Rect>, SimulationError> {
        let now = self.generation();
        let wanted = self.escaped.ships.iter().filter(|ship| is_wanted(ship));
        let places: Vec<Rect> = wanted.map(|ship| ship.bounds_at(now)).collect();
        if let Some(all) = places.iter().copied().reduce(Rect::union) {
            self.reserve(all)?;
            let recalled: Vec<PeriodicObject> = self.escaped.ships.extract_if(.., |ship| is_wanted(ship)).collect();
            paint_objects(&mut self.grid, &recalled, now, 1)?;
        }
        Ok(places)
    }

    fn erase(&mut self, objects: &[PeriodicObject]) -> Result<(), SimulationError> {
        if !objects.is_empty() {
            self.margin = Margin::default();
        }
        let now = self.generation();
        paint_objects(&mut self.grid, objects, now, 0)
    }

    fn reshape(&mut self, grid: Grid, origin: Point, shift: Point) -> Result<(), SimulationError> {
        self.grid.reshape(grid, origin, shift)?;
        self.margin = Margin::default();
        Ok(())
    }

    fn free_cells(&mut self) -> Result<(), SimulationError> {
        let grid = Grid { size: Size::ONE, edges: Edges::Dead, rule: self.rule().clone() };
        self.reshape(grid, Point::default(), Point::default())
    }
}

impl Simulation for DenseSimulation {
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

    fn backend(&self) -> &Backend {
        &self.grid.backend
    }

    fn algorithm(&self) -> Algorithm {
        Algorithm::Dense
    }

    fn host_bytes(&self) -> u64 {
        // While the open plane grows, the old grid and the new one are both held.
        let copies = if self.topology().is_endless() { 2 } else { 1 };
        self.backend().hardware().host_bytes(self.grid.engine.grid()).saturating_mul(copies)
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        if goal <= self.generation() {
            self.wait_idle()?;
            return Ok(self.grid.engine.advance(goal, budget)?);
        }
        let started = Instant::now();
        let before = self.queue_time();
        let stepped = self.step(goal, budget);
        self.meter.add_time(started.elapsed(), before, self.grid.engine.queue_time());
        stepped
    }

    fn wait_idle(&mut self) -> Result<(), SimulationError> {
        let started = Instant::now();
        let before = self.queue_time();
        self.grid.engine.wait_idle()?;
        let after = self.queue_time();
        let has_stepped = after.stepping > before.stepping;
        self.meter.add_time(if has_stepped { started.elapsed() } else { Duration::ZERO }, before, after);
        Ok(())
    }

    fn set_skipping(&mut self, skips: bool) {
        self.grid.set_skipping(if skips { Skipping::WhereItPays } else { Skipping::Never });
    }

    fn work_done(&self) -> WorkDone {
        let cell_updates = self.meter.cell_updates;
        let time = self.meter.time();
        let skipped_updates = self.grid.skipped_updates();
        WorkDone { cell_updates, skipped_updates, dense_time: time, hashlife_generations: 0, time }
    }

    fn queue_time(&self) -> QueueTime {
        self.grid.engine.queue_time()
    }

    fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, SimulationError> {
        let escaped = Population::of_cells(&self.escaped.cells_in(self.generation(), rect));
        Ok(self.grid.request_population_in(rect)?.map(move |on_grid| on_grid.merged(escaped)))
    }

    fn request_population(&mut self) -> Result<Pending<Population>, SimulationError> {
        let escaped = self.escaped.population(self.generation());
        Ok(self.grid.request_population()?.map(move |on_grid| on_grid.merged(escaped)))
    }

    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError> {
        self.reserve_for_activity()?;
        let escaped = self.escaped.active_cells(self.generation());
        Ok(blocks::request_active_cells(&mut self.grid)?.map(move |on_grid| (on_grid + escaped).into()))
    }

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError> {
        self.reserve_for_activity()?;
        let extent = self.extent();
        let layout = self.plan_summary(extent, TileGrid::level_for(extent), true).expect("it is the extent");
        Ok(self.request_blocks(layout)?.map(move |blocks| ActivityTiles::All(TileGrid { layout, blocks })))
    }

    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        let escaped = self.escaped.cells_in(self.generation(), rect);
        Ok(self.grid.request_cells(rect)?.map(move |mut cells| {
            escaped.paint(&mut cells, rect, 1);
            cells
        }))
    }

    fn digest(&mut self, frame: Option<Rect>) -> Result<Digest, SimulationError> {
        if let Some(frame) = frame.filter(|_| !self.escaped.ships.is_empty()) {
            return digest_with_ships(self, frame);
        }
        let area = frame.and_then(|frame| frame.on_grid(self.extent()));
        Ok(area.map_or(Ok(Digest::default()), |area| self.grid.engine.digest(area))?)
    }

    fn plan_summary(&self, cells: Rect, level: u32, with_activity: bool) -> Option<SummaryLayout> {
        Some(SummaryLayout {
            region: blocks::region_covering(&self.grid, cells, level, with_activity)?,
            extent: self.extent(),
            topology: self.topology(),
            states: self.rule().states(),
            generation: self.generation(),
        })
    }

    fn summarise(&mut self, layout: SummaryLayout) -> Result<Summary, SimulationError> {
        let blocks = match layout.region.level {
            ..=MAX_LEVEL => self.grid.engine.summarise(layout.region)?,
            _ => SummaryBlocks::Host(self.request_blocks(layout)?.wait()?),
        };
        Ok(Summary::new(layout, blocks, self.rule()))
    }

    fn request_blocks(&mut self, layout: SummaryLayout) -> Result<Pending<Vec<BlockSummary>>, SimulationError> {
        Ok(blocks::request_blocks(&mut self.grid, layout.region)?)
    }

    fn leave_margin(&mut self) -> Result<(), SimulationError> {
        match self.topology().is_endless().then(|| self.margin.ensure(&mut self.grid, 1)) {
            None | Some(Err(SimulationError::NoRoom { .. })) => Ok(()),
            Some(outcome) => outcome,
        }
    }

    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.margin = Margin::default();
        if !self.extent().contains(self.topology().grid_for(rect)) {
            let wanted = self.grid.live_bounds()?.map_or(rect, |bounds| bounds.union(rect));
            self.grid.refit(wanted.grown(64))?;
        }
        Ok(())
    }

    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.recall_ships(|_| true)?;
        self.reserve(cells.size().area().at(corner))?;
        Ok(self.grid.write(corner, cells)?)
    }

    fn clear(&mut self, rect: Rect) -> Result<(), SimulationError> {
        let planes = self.rule().planes();
        let blank = |band: Rect| BitGrid::new(band.size().expect("a band is small"), planes);
        BitGrid::bands(rect, planes).try_for_each(|band| self.write(band.corner(), &blank(band)))
    }

    fn set_generation(&mut self, generation: u64) {
        self.grid.engine.set_generation(generation);
        self.margin = Margin::default();
    }

    fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError> {
        self.recall_ships(|_| true)?;
        self.reshape(Grid { rule, ..self.grid.engine.grid().clone() }, self.extent().corner(), Point::default())
    }

    fn set_topology(&mut self, topology: Topology) -> Result<(), SimulationError> {
        self.recall_ships(|_| true)?;
        let extent = topology.grid_for(self.extent());
        let live = if self.topology().is_endless() { self.grid.live_bounds()? } else { None };
        let shift = live.filter(|&live| !extent.contains(live)).map(|live| extent.middle() - live.middle());
        let size = extent.size().expect("each side is that of a grid");
        let grid = Grid { size, edges: topology.edges(), rule: self.rule().clone() };
        self.reshape(grid, extent.corner(), shift.unwrap_or_default())
    }

    fn replace(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        let backend = self.backend().clone();
        let skipping = self.grid.skipping();
        world.grid().check().map_err(EngineError::from)?;
        backend.check(&world.grid())?;
        if backend.hardware().bytes_needed(self.grid.engine.grid())? + backend.hardware().bytes_needed(&world.grid())?
            > backend.memory().grid_bytes
        {
            self.free_cells()?;
        }
        *self = Self::new(world, &backend)?;
        self.grid.set_skipping(skipping);
        Ok(())
    }

    fn restart(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        self.free_cells()?;
        self.replace(world)
    }

    fn replace_with_tree(&mut self, tree: Tree<'_>, rule: &Rule, generation: u64) -> Result<(), SimulationError> {
        let mut copy = Self::blank_plane(quadtree::bounding_box(tree), rule, generation, self.backend())?;
        quadtree::occupied_runs(tree).try_for_each(|run| copy.write(run.corner(), &quadtree::read(tree, run)))?;
        copy.grid.set_skipping(self.grid.skipping());
        *self = copy;
        Ok(())
    }

    fn escaped_ships(&self) -> &[PeriodicObject] {
        &self.escaped.ships
    }

    fn release_ships(
        &mut self,
        rule: IsotropicRule,
        tiles: &ActivityTiles,
        interval: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<ShipRelease, SimulationError> {
        /// A ship must be safe for this many generations more than it need be, so that it is seldom recalled.
        const SLACK: u64 = 64;
        let ActivityTiles::All(tiles) = tiles else { unreachable!("they are this simulation's own") };
        let FoundShips { mut ships, non_ship_bounds, core } =
            FoundShips::find(self, rule, tiles, interval, on_progress)?;
        let recalled = self.recall_ships(|ship| core.safe_generations(ship) < RELEASE_INTERVAL)?;
        ships.retain(|ship| core.safe_generations(ship) >= interval.max(RELEASE_INTERVAL) + SLACK);
        self.erase(&ships)?;
        self.escaped.ships.extend(ships);
        let safe = self.escaped.ships.iter().map(|ship| core.safe_generations(ship)).min().unwrap_or(u64::MAX);
        let interval = interval.min(safe / RELEASE_INTERVAL * RELEASE_INTERVAL);
        self.escaped.apart_until = self.generation() + interval;
        Ok(ShipRelease { interval, recalled, core: non_ship_bounds })
    }

    fn request_cells_without_escaped(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        Ok(self.grid.request_cells(rect)?)
    }

    fn request_population_without_escaped(&mut self) -> Result<Pending<Population>, SimulationError> {
        Ok(self.grid.request_population()?)
    }

    fn declare_settled(&mut self) {
        self.escaped.apart_until = u64::MAX;
    }

    fn rewind_settled(&mut self, generation: u64, objects: &[PeriodicObject]) -> Result<(), SimulationError> {
        self.run_to_same_phase_as(generation)?;
        self.escaped.ships.clear();
        self.erase(objects)?;
        self.set_generation(generation);
        let is_escaped = |object: &PeriodicObject| self.topology().is_plane() && object.is_ship();
        let (ships, on_grid): (Vec<_>, Vec<_>) = objects.iter().cloned().partition(is_escaped);
        if let Some(all) = on_grid.iter().map(|object| object.bounds_at(generation)).reduce(Rect::union) {
            self.reserve(all)?;
        }
        paint_objects(&mut self.grid, &on_grid, generation, 1)?;
        self.escaped = EscapedShips::of_settled_world(ships, generation, self.rule().reach());
        self.wait_idle()
    }
}
