//! A simulation that moves the open plane between a grid and HashLife: to whichever is faster (`chooser`), and to
//! the other when one has no room. A bounded world stays on its grid.

mod active;
mod chooser;
#[cfg(test)]
mod tests;
mod transfer;

use std::time::{Duration, Instant};

use super::dense::DenseSimulation;
use super::tree::TreeSimulation;
use super::{
    ActivityTiles, OnProgress, Population, ShipRelease, Simulation, SimulationError, Summary, SummaryLayout, WorkDone,
};
use crate::census::{IsotropicRule, PeriodicObject};
use crate::engine::{Algorithm, Backend, Grid};
use crate::gpu::{Pending, QueueTime};
use crate::hashlife::quadtree::{self, Tree};
use crate::life::summary::BlockSummary;
use crate::life::tally::Digest;
use crate::life::{BitGrid, Edges, Point, Rect, Rule, Soup, Topology};
use crate::world::WorldSpec;
use active::{Active, LARGE_GRID, is_huge_and_sparse};
use chooser::{Chooser, Slice};
use transfer::Transfer;

/// A tree that is no larger than this keeps its results while the grid has its turn.
const MAX_SPARE_BYTES: u64 = 64 << 20;

pub struct SwitchingSimulation {
    active: Active,
    chooser: Chooser,
    /// A transfer that is under way. If a lack of room forced it, that error is returned should it fail.
    change: Option<(Transfer, Option<SimulationError>)>,
    /// The generation at which one algorithm last ran out of room.
    out_of_room_at: Option<u64>,
    /// A soup is too young for HashLife before this generation.
    young_until: u64,
    spare_tree: Option<Box<TreeSimulation>>,
    earlier_work: WorkDone,
    prefers_dense: bool,
    skips: bool,
}

impl SwitchingSimulation {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        Ok(Self {
            active: Active::new(Active::first_algorithm(world, backend, false), world, backend)?,
            chooser: Chooser::default(),
            change: None,
            out_of_room_at: None,
            young_until: young_until(world),
            spare_tree: None,
            earlier_work: WorkDone::default(),
            prefers_dense: false,
            skips: true,
        })
    }

    /// Becomes the start of `world`. `replace` does that if the algorithm stays the same.
    fn start(
        &mut self,
        world: &WorldSpec,
        replace: impl FnOnce(&mut dyn Simulation) -> Result<(), SimulationError>,
    ) -> Result<(), SimulationError> {
        self.change = None;
        self.spare_tree = None;
        match Active::first_algorithm(world, self.backend(), self.prefers_dense) {
            same if same == self.algorithm() => replace(&mut *self.active)?,
            other => self.active = Active::new(other, world, self.backend())?,
        }
        self.active.set_skipping(self.skips);
        self.chooser = Chooser::default();
        self.out_of_room_at = None;
        self.young_until = young_until(world);
        self.earlier_work = WorkDone::default();
        Ok(())
    }

    fn step(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        let started = Instant::now();
        let before = self.generation();
        match self.active.advance(goal, budget) {
            Err(error @ SimulationError::NoRoom { generation, .. }) if self.out_of_room_at != Some(generation) => {
                self.out_of_room_at = Some(generation);
                return self.begin_change(Some(error));
            }
            stepped => stepped?,
        }
        let time = started.elapsed().as_secs_f64();
        let now = self.generation();
        let (extent, pending) = match &self.active {
            Active::Dense(dense) => (dense.extent(), 0),
            Active::Tree(tree) => (tree.extent(), tree.pending_generations()),
        };
        let cells = extent.cells();
        let fits_grid = self.fits_grid(Some(extent));
        let slice = Slice {
            algorithm: self.algorithm(),
            time,
            generations: now - before,
            pending,
            goal,
            generations_left: goal - now,
            cells,
            least_dense_cost: if fits_grid {
                cells / self.backend().hardware().defaults().max_rate
            } else {
                f64::INFINITY
            },
        };
        let must_stay = self.prefers_dense || self.algorithm() == Algorithm::Dense && now < self.young_until;
        if self.chooser.wants_change(slice) && !must_stay { self.begin_change(None) } else { Ok(()) }
    }

    /// Whether a grid could hold these cells, with room to grow.
    fn fits_grid(&self, bounds: Option<Rect>) -> bool {
        let grid = |size| Grid { size, edges: Edges::Open, rule: self.rule().clone() };
        bounds.is_none_or(|bounds| bounds.grown(64).size().is_ok_and(|size| self.backend().fits(&grid(size))))
    }

    /// Whether the grid would have to become much larger to reach `rect`, and nearly all of that would be empty.
    fn is_far(&self, rect: Rect) -> bool {
        let cells = self.extent().union(rect).cells();
        self.algorithm() == Algorithm::Dense
            && self.topology().is_plane()
            && cells > LARGE_GRID.max(4.0 * self.extent().cells())
    }

    fn empty_tree(&mut self) -> Box<TreeSimulation> {
        let spare = self.spare_tree.take().filter(|tree| tree.rule() == self.rule());
        spare.unwrap_or_else(|| Box::new(TreeSimulation::empty(self.rule(), self.backend())))
    }

    /// `forced_by` is the lack of room that calls for it, if there is one.
    fn begin_change(&mut self, forced_by: Option<SimulationError>) -> Result<(), SimulationError> {
        if !self.rule().suits_hashlife() || !self.topology().is_plane() {
            return forced_by.map_or(Ok(()), Err);
        }
        let started = Instant::now();
        let has_room = self.algorithm() == Algorithm::Dense || self.fits_grid(Some(self.extent()));
        let empty_tree = (self.algorithm() == Algorithm::Dense).then(|| self.empty_tree());
        let transfer = match (&mut self.active, empty_tree) {
            (Active::Dense(dense), Some(tree)) => Transfer::to_tree(dense, tree),
            (Active::Tree(tree), _) if has_room => Transfer::to_dense(tree),
            _ => return forced_by.map_or(Ok(()), Err),
        };
        self.count_transfer_time(started);
        match transfer {
            Ok(transfer) => self.change = Some((transfer, forced_by)),
            Err(error) => return self.give_up_change(error, forced_by),
        }
        Ok(())
    }

    fn continue_change(&mut self, budget: Duration) -> Result<(), SimulationError> {
        let (started, Some((mut transfer, forced_by))) = (Instant::now(), self.change.take()) else { return Ok(()) };
        let mut copied = transfer.copy_part(&mut *self.active);
        while matches!(copied, Ok(false)) && started.elapsed() < budget {
            copied = transfer.copy_part(&mut *self.active);
        }
        self.count_transfer_time(started);
        match copied {
            Ok(false) => self.change = Some((transfer, forced_by)),
            Ok(true) => self.active.wait_idle().map(|()| self.activate(transfer.target))?,
            Err(error) => self.give_up_change(error, forced_by)?,
        }
        Ok(())
    }

    /// The world goes on as it was, if the other algorithm only lacks room.
    fn give_up_change(
        &mut self,
        error: SimulationError,
        forced_by: Option<SimulationError>,
    ) -> Result<(), SimulationError> {
        self.chooser.end_turn(self.algorithm());
        if error.is_lack_of_room() { forced_by.map_or(Ok(()), Err) } else { Err(error) }
    }

    fn count_transfer_time(&mut self, started: Instant) {
        self.earlier_work.time += started.elapsed();
        self.chooser.note_transfer(started.elapsed().as_secs_f64());
    }

    /// Changes to the other algorithm at once, if that has room.
    fn try_change(&mut self) -> Result<(), SimulationError> {
        self.begin_change(None)?;
        self.continue_change(Duration::MAX)
    }

    fn activate(&mut self, mut target: Active) {
        log::debug!("{:?} takes over at generation {}", target.algorithm(), target.generation());
        target.set_skipping(self.skips);
        self.chooser.end_turn(self.algorithm());
        self.earlier_work = self.work_done();
        let most_bytes = MAX_SPARE_BYTES.min(self.backend().memory().tree_bytes.map_or(u64::MAX, |bytes| bytes / 8));
        if let Active::Tree(mut tree) = std::mem::replace(&mut self.active, target) {
            tree.empty_out();
            self.spare_tree = Some(tree).filter(|tree| tree.host_bytes() <= most_bytes);
        }
    }

    fn apply_preference(&mut self) -> Result<(), SimulationError> {
        self.change = None;
        let suits_grid = self.prefers_dense && self.active.tree(None).is_some_and(|tree| !is_huge_and_sparse(tree));
        if suits_grid { self.try_change() } else { Ok(()) }
    }

    /// If the grid has no room for `work`, it is done on a tree.
    fn with_room<T>(
        &mut self,
        mut work: impl FnMut(&mut dyn Simulation) -> Result<T, SimulationError>,
    ) -> Result<T, SimulationError> {
        match work(&mut *self.active) {
            Err(error)
                if error.is_lack_of_room() && self.algorithm() == Algorithm::Dense && self.topology().is_plane() =>
            {
                self.try_change()?;
                if self.algorithm() == Algorithm::Dense { Err(error) } else { work(&mut *self.active) }
            }
            outcome => outcome,
        }
    }

    /// `rect` is where cells may be added.
    fn edit(
        &mut self,
        rect: Option<Rect>,
        edit: impl FnMut(&mut dyn Simulation) -> Result<(), SimulationError>,
    ) -> Result<(), SimulationError> {
        self.change = None;
        let ships = self.escaped_ships().iter().map(|ship| ship.bounds_at(self.generation()));
        if ships.chain(rect).reduce(Rect::union).is_some_and(|needed| self.is_far(needed)) {
            self.try_change()?;
        }
        self.with_room(edit)
    }
}

/// The generation before which a soup has no trial of HashLife. A larger soup stays chaotic for longer.
fn young_until(world: &WorldSpec) -> u64 {
    let is_soup = world.first_soup().is_some_and(|soup| soup != Soup::EMPTY);
    if is_soup { (4 * u64::from(world.size.width().min(world.size.height()))).min(6000) } else { 0 }
}

impl Simulation for SwitchingSimulation {
    fn rule(&self) -> &Rule {
        self.active.rule()
    }

    fn topology(&self) -> Topology {
        self.active.topology()
    }

    fn generation(&self) -> u64 {
        self.active.generation()
    }

    fn extent(&self) -> Rect {
        self.active.extent()
    }

    fn backend(&self) -> &Backend {
        self.active.backend()
    }

    fn algorithm(&self) -> Algorithm {
        self.active.algorithm()
    }

    fn prefer_dense(&mut self, is_preferred: bool) -> Result<(), SimulationError> {
        self.prefers_dense = is_preferred;
        self.apply_preference()
    }

    fn host_bytes(&self) -> u64 {
        self.active.host_bytes() + self.spare_tree.as_ref().map_or(0, |tree| tree.host_bytes())
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        if goal <= self.generation() || !self.topology().is_plane() || !self.rule().suits_hashlife() {
            return self.active.advance(goal, budget);
        }
        if self.change.is_some() { self.continue_change(budget) } else { self.step(goal, budget) }
    }

    fn wait_idle(&mut self) -> Result<(), SimulationError> {
        self.active.wait_idle()
    }

    fn set_skipping(&mut self, skips: bool) {
        self.skips = skips;
        self.active.set_skipping(skips);
    }

    fn work_done(&self) -> WorkDone {
        self.earlier_work.plus(self.active.work_done())
    }

    fn queue_time(&self) -> QueueTime {
        self.active.queue_time()
    }

    fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, SimulationError> {
        self.active.request_population_in(rect)
    }

    fn request_population(&mut self) -> Result<Pending<Population>, SimulationError> {
        self.active.request_population()
    }

    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError> {
        self.with_room(|active| active.request_active_cells())
    }

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError> {
        self.with_room(|active| active.request_activity_tiles())
    }

    fn occupied_areas(&mut self) -> Result<Vec<Rect>, SimulationError> {
        self.active.occupied_areas()
    }

    fn tree(&mut self, part: Option<Rect>) -> Option<Tree<'_>> {
        // Ships that are far apart make a box that only a tree can be saved or copied from.
        let ships = self.escaped_ships().iter().map(|ship| ship.bounds_at(self.generation()));
        if ships.reduce(Rect::union).is_some_and(|ships| self.is_far(ships)) {
            self.try_change().ok()?;
        }
        self.active.tree(part)
    }

    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        self.active.request_cells(rect)
    }

    fn digest(&mut self, frame: Option<Rect>) -> Result<Digest, SimulationError> {
        self.active.digest(frame)
    }

    fn plan_summary(&self, cells: Rect, level: u32, with_activity: bool) -> Option<SummaryLayout> {
        self.active.plan_summary(cells, level, with_activity)
    }

    fn summarise(&mut self, layout: SummaryLayout) -> Result<Summary, SimulationError> {
        self.active.summarise(layout)
    }

    fn request_blocks(&mut self, layout: SummaryLayout) -> Result<Pending<Vec<BlockSummary>>, SimulationError> {
        self.active.request_blocks(layout)
    }

    fn leave_margin(&mut self) -> Result<(), SimulationError> {
        self.active.leave_margin()
    }

    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.edit(Some(rect), |active| active.reserve(rect))
    }

    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.edit(Some(cells.size().area().at(corner)), |active| active.write(corner, cells))
    }

    fn clear(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.edit(None, |active| active.clear(rect))
    }

    fn set_generation(&mut self, generation: u64) {
        self.change = None;
        self.active.set_generation(generation);
    }

    fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError> {
        if rule.suits_hashlife() {
            self.edit(None, |active| active.set_rule(rule.clone()))?;
        } else {
            self.change = None;
            if self.algorithm() == Algorithm::HashLife {
                self.try_change()?;
            }
            self.active.set_rule(rule)?;
        }
        self.chooser = Chooser::default();
        Ok(())
    }

    fn set_topology(&mut self, topology: Topology) -> Result<(), SimulationError> {
        self.change = None;
        let (Active::Tree(tree), false) = (&mut self.active, topology.is_plane()) else {
            return self.active.set_topology(topology);
        };
        let grid = topology.grid_for(tree.extent());
        grid.size().map_err(|error| SimulationError::no_room(tree.generation(), error))?;
        let mut dense = DenseSimulation::new(&WorldSpec::blank(grid, topology.edges(), tree.rule()), tree.backend())?;
        dense.set_generation(tree.generation());
        let shift = tree.bounds().filter(|&live| !grid.contains(live)).map(|live| live.middle() - grid.middle());
        for band in BitGrid::bands(grid, tree.rule().planes()) {
            dense.write(band.corner(), &tree.read(band.moved(shift.unwrap_or_default()))?)?;
        }
        self.activate(Active::Dense(Box::new(dense)));
        Ok(())
    }

    fn replace(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        self.start(world, |active| active.replace(world))
    }

    fn restart(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        self.start(world, |active| active.restart(world))
    }

    fn replace_with_tree(&mut self, tree: Tree<'_>, rule: &Rule, generation: u64) -> Result<(), SimulationError> {
        self.change = None;
        let suits_grid = || self.fits_grid(quadtree::bounding_box(tree)) && !is_huge_and_sparse(tree);
        if self.algorithm() == Algorithm::HashLife || self.prefers_dense && suits_grid() {
            return self.active.replace_with_tree(tree, rule, generation);
        }
        let mut target = self.empty_tree();
        target.replace_with_tree(tree, rule, generation)?;
        self.activate(Active::Tree(target));
        Ok(())
    }

    fn escaped_ships(&self) -> &[PeriodicObject] {
        self.active.escaped_ships()
    }

    fn release_ships(
        &mut self,
        rule: IsotropicRule,
        tiles: &ActivityTiles,
        interval: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<ShipRelease, SimulationError> {
        self.change = None;
        self.with_room(|active| active.release_ships(rule, tiles, interval, on_progress))
    }

    fn request_cells_without_escaped(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        self.active.request_cells_without_escaped(rect)
    }

    fn request_population_without_escaped(&mut self) -> Result<Pending<Population>, SimulationError> {
        self.active.request_population_without_escaped()
    }

    fn declare_settled(&mut self) {
        self.active.declare_settled();
    }

    fn rewind_settled(&mut self, generation: u64, objects: &[PeriodicObject]) -> Result<(), SimulationError> {
        self.change = None;
        self.active.rewind_settled(generation, objects)
    }
}
