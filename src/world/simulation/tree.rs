//! A simulation of the open plane that stores its cells in a quadtree, and steps them with HashLife.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use fearless_simd::Level;

use super::tiles::{FINEST_LEVEL, MAX_TILES};
use super::{
    ActivityTiles, OnProgress, Population, ShipRelease, Simulation, SimulationError, Summary, SummaryLayout, WorkDone,
};
use crate::census::{IsotropicRule, PeriodicObject};
use crate::engine::{Algorithm, Backend, SummaryBlocks};
use crate::gpu::{Pending, QueueTime};
use crate::hashlife::quadtree::{self, BlockGrid, OutOfMemory, Root, Store, Tree};
use crate::hashlife::{HashLife, NoRoom, TreeMemory};
use crate::life::summary::{ACTIVITY_SPAN, BlockSummary, LodRegion, MAX_LEVEL};
use crate::life::tally::Digest;
use crate::life::{BitGrid, Edges, Point, Rect, Rule, Size, Soup, Topology};
use crate::pattern::ReadError;
use crate::world::{Start, WorldSpec};

/// Unless the user gives a limit, garbage is collected at this size. More seldom makes a run faster.
const USUAL_BYTES: u64 = 2 << 30;

/// The dead cells that the extent has round the live ones.
const MARGIN: i64 = 32;

pub struct TreeSimulation {
    backend: Backend,
    life: HashLife,
    /// The live cells' box, once it has been measured.
    bounds: OnceCell<Option<Rect>>,
    /// What the extent includes until the next step, whether or not it has cells.
    reserved: Option<Rect>,
    work: WorkDone,
}

fn check_rule(rule: &Rule) -> Result<(), SimulationError> {
    if rule.suits_hashlife() { Ok(()) } else { Err(SimulationError::HashLifeRule(rule.clone())) }
}

impl TreeSimulation {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        if world.edges != Edges::Open {
            return Err(SimulationError::BoundedHashLife);
        }
        check_rule(&world.rule)?;
        let mut simulation = Self::empty(&world.rule, backend);
        match &world.start {
            Start::Soup(soup) if *soup == Soup::EMPTY => {}
            Start::Soup(soup) => {
                // A soup has no repeats, so it takes at least a bit for each cell.
                if BitGrid::bytes_needed(world.size, 1) > simulation.life.most_bytes() {
                    return Err(ReadError::Tree(OutOfMemory(memory_of(backend).most)).into());
                }
                let whole = world.size.area().at(world.origin);
                for band in BitGrid::bands(whole, world.rule.planes()) {
                    simulation.write(band.corner(), &soup.band(whole, band, world.rule.planes()))?;
                }
            }
            Start::Pattern { pattern, .. } => {
                simulation.life.load(|quadtree, limit| pattern.load(quadtree, limit))?;
                simulation.set_generation(pattern.header.generation);
            }
        }
        Ok(simulation)
    }

    pub fn empty(rule: &Rule, backend: &Backend) -> Self {
        Self {
            backend: backend.clone(),
            life: HashLife::new(rule.clone(), memory_of(backend), Level::new()),
            bounds: OnceCell::new(),
            reserved: None,
            work: WorkDone::default(),
        }
    }

    /// Removes the cells, and the record of work. What HashLife has worked out is kept.
    pub fn empty_out(&mut self) {
        let Ok(()) = self.life.load(|_, _| Ok::<(), std::convert::Infallible>(()));
        self.bounds = OnceCell::new();
        self.reserved = None;
        self.work = WorkDone::default();
    }

    pub fn bounds(&self) -> Option<Rect> {
        *self.bounds.get_or_init(|| quadtree::bounding_box(self.life.tree()))
    }

    /// The generations of the step that is under way.
    pub fn pending_generations(&self) -> u64 {
        self.life.pending_generations()
    }

    /// Sets the cells that `objects` have now to `state`, and leaves those between them as they are.
    pub fn paint(&mut self, objects: &[PeriodicObject], state: u8) -> Result<(), SimulationError> {
        objects.iter().try_for_each(|object| {
            let painted = object.at(self.generation());
            let rect = painted.bounds().expect("no phase is empty");
            let mut cells = self.read(rect)?;
            painted.paint(&mut cells, rect, state);
            self.write(rect.corner(), &cells)
        })
    }

    fn edit(&mut self, change: impl FnOnce(&mut Store, Root) -> Root) -> Result<(), SimulationError> {
        self.bounds.take();
        self.life.edit(change).map_err(|cause| SimulationError::no_room(self.generation(), cause))
    }

    /// The cells `ACTIVITY_SPAN` generations from now, at least those within `rect`.
    fn later(&mut self, rect: Option<Rect>) -> Result<Root, SimulationError> {
        self.life
            .look_ahead(rect, ACTIVITY_SPAN.into())
            .map_err(|cause| SimulationError::no_room(self.generation(), cause))
    }
}

fn memory_of(backend: &Backend) -> TreeMemory {
    let free = || {
        if backend.hardware().gpu().is_some() {
            crate::support::host_memory::budget()
        } else {
            backend.memory().grid_bytes
        }
    };
    let most = backend.memory().tree_bytes.unwrap_or_else(free);
    TreeMemory { usual: backend.memory().tree_bytes.unwrap_or(most.min(USUAL_BYTES)), most }
}

impl Simulation for TreeSimulation {
    fn rule(&self) -> &Rule {
        self.life.rule()
    }

    fn topology(&self) -> Topology {
        Topology::Plane
    }

    fn generation(&self) -> u64 {
        self.life.generation()
    }

    fn extent(&self) -> Rect {
        let parts = self.bounds().map(|bounds| bounds.grown(MARGIN)).into_iter().chain(self.reserved);
        parts.reduce(Rect::union).unwrap_or(Size::ONE.centred().grown(MARGIN))
    }

    fn backend(&self) -> &Backend {
        &self.backend
    }

    fn algorithm(&self) -> Algorithm {
        Algorithm::HashLife
    }

    fn host_bytes(&self) -> u64 {
        self.life.bytes()
    }

    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        let started = Instant::now();
        let before = self.generation();
        if goal <= before {
            return Ok(());
        }
        let stepped = self.life.advance(goal, budget);
        if self.generation() != before {
            self.bounds = OnceCell::new();
            self.reserved = None;
        }
        let hashlife_generations = self.generation() - before;
        self.work = self.work.plus(WorkDone { hashlife_generations, time: started.elapsed(), ..WorkDone::default() });
        stepped.map_err(|cause| SimulationError::no_room(self.generation(), cause))
    }

    fn wait_idle(&mut self) -> Result<(), SimulationError> {
        Ok(())
    }

    fn set_skipping(&mut self, _: bool) {}

    fn work_done(&self) -> WorkDone {
        self.work
    }

    fn queue_time(&self) -> QueueTime {
        QueueTime::default()
    }

    fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, SimulationError> {
        let (store, counter, root) = self.life.inspect();
        let root = quadtree::crop(store, root, rect);
        let bounds = quadtree::bounding_box(Tree { store, root });
        Ok(Pending::ready(Population { count: counter.occupied(store, root.node), bounds }))
    }

    fn request_population(&mut self) -> Result<Pending<Population>, SimulationError> {
        let bounds = self.bounds();
        let (store, counter, root) = self.life.inspect();
        Ok(Pending::ready(Population { count: counter.occupied(store, root.node), bounds }))
    }

    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError> {
        let later = self.later(None)?;
        let (store, counter, now) = self.life.parts();
        let [now, later] = [now, later].map(|root| root.grown_to(store, now.level.max(later.level)));
        Ok(Pending::ready(counter.differences(store, now.node, later.node)))
    }

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError> {
        let later = self.later(None)?;
        let (store, counter, now) = self.life.parts();
        let at_level = |level: u32| quadtree::changed_squares(store, counter, [now, later], level, MAX_TILES as usize);
        let tiles = (FINEST_LEVEL..=MAX_LEVEL).find_map(at_level).ok_or(SimulationError::TooLargeToSearch)?;
        Ok(Pending::ready(ActivityTiles::of_active(tiles)))
    }

    fn occupied_areas(&mut self) -> Result<Vec<Rect>, SimulationError> {
        let (store, counter, root) = self.life.inspect();
        let squares =
            quadtree::changed_squares(store, counter, [root, Root::EMPTY], MAX_LEVEL - 1, 4 * MAX_TILES as usize);
        Ok(squares.ok_or(SimulationError::TooLargeToSearch)?.into_iter().map(|(square, _)| square).collect())
    }

    fn tree(&mut self, part: Option<Rect>) -> Option<Tree<'_>> {
        let (store, _, root) = self.life.inspect();
        let root = part.map_or(root, |part| quadtree::crop(store, root, part));
        Some(Tree { store, root })
    }

    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        Ok(Pending::ready(quadtree::read(self.life.tree(), rect)))
    }

    fn digest(&mut self, frame: Option<Rect>) -> Result<Digest, SimulationError> {
        Ok(frame.map(|frame| quadtree::digest(self.life.tree(), frame)).unwrap_or_default())
    }

    fn plan_summary(&self, cells: Rect, level: u32, with_activity: bool) -> Option<SummaryLayout> {
        let extent = Root::aligned(cells, level);
        let blocks = Size::new(extent.width() >> level, extent.height() >> level).ok()?.area();
        Some(SummaryLayout {
            region: LodRegion { level, blocks, with_activity },
            extent,
            topology: Topology::Plane,
            states: self.rule().states(),
            generation: self.generation(),
        })
    }

    fn summarise(&mut self, layout: SummaryLayout) -> Result<Summary, SimulationError> {
        Ok(Summary::new(layout, SummaryBlocks::Host(self.request_blocks(layout)?.wait()?), self.rule()))
    }

    fn request_blocks(&mut self, layout: SummaryLayout) -> Result<Pending<Vec<BlockSummary>>, SimulationError> {
        // A picture without its activity is better than none, if there is no room to look ahead.
        let later = layout.region.with_activity.then(|| self.later(Some(layout.extent)).ok()).flatten();
        let (store, counter, now) = if later.is_some() { self.life.parts() } else { self.life.inspect() };
        let grid = BlockGrid { rect: layout.extent, level: layout.region.level };
        Ok(Pending::ready(quadtree::summarise(store, counter, [now, later.unwrap_or(now)], grid)))
    }

    fn leave_margin(&mut self) -> Result<(), SimulationError> {
        Ok(())
    }

    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError> {
        if !rect.is_within_limit() {
            return Err(SimulationError::no_room(self.generation(), NoRoom::Coordinates));
        }
        self.reserved = Some(self.reserved.map_or(rect, |reserved| reserved.union(rect)));
        Ok(())
    }

    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.reserve(cells.size().area().at(corner))?;
        self.edit(|store, root| quadtree::write(store, root, corner, cells))
    }

    fn clear(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.edit(|store, root| quadtree::fill(store, root, rect, 0))
    }

    fn set_generation(&mut self, generation: u64) {
        self.life.set_generation(generation);
    }

    fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError> {
        check_rule(&rule)?;
        let convert = if rule.states() == self.rule().states() { quadtree::same_states } else { quadtree::live_only };
        let mut copy = Self { work: self.work, ..Self::empty(&rule, &self.backend) };
        copy.set_generation(self.generation());
        copy.edit(|store, _| quadtree::import(store, self.life.tree(), convert).shrunk(store))?;
        *self = copy;
        Ok(())
    }

    fn set_topology(&mut self, topology: Topology) -> Result<(), SimulationError> {
        if topology.is_plane() { Ok(()) } else { Err(SimulationError::BoundedHashLife) }
    }

    fn replace(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        *self = Self::new(world, &self.backend)?;
        Ok(())
    }

    fn restart(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        self.life = HashLife::new(self.rule().clone(), memory_of(&self.backend), Level::new());
        self.bounds.take();
        self.replace(world)
    }

    fn replace_with_tree(&mut self, tree: Tree<'_>, rule: &Rule, generation: u64) -> Result<(), SimulationError> {
        let import = |store: &mut Store, _| quadtree::import(store, tree, quadtree::same_states);
        // Under the same rule, what HashLife has worked out still holds.
        if rule == self.rule() {
            self.edit(import)?;
        } else {
            let mut copy = Self::empty(rule, &self.backend);
            copy.edit(import)?;
            *self = copy;
        }
        self.set_generation(generation);
        Ok(())
    }

    fn escaped_ships(&self) -> &[PeriodicObject] {
        &[]
    }

    /// A ship costs a quadtree little however far it flies, so none is taken out.
    fn release_ships(
        &mut self,
        _: IsotropicRule,
        _: &ActivityTiles,
        interval: u64,
        _: &mut OnProgress<'_>,
    ) -> Result<ShipRelease, SimulationError> {
        Ok(ShipRelease { interval, recalled: Vec::new(), core: None })
    }

    fn request_cells_without_escaped(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        self.request_cells(rect)
    }

    fn request_population_without_escaped(&mut self) -> Result<Pending<Population>, SimulationError> {
        self.request_population()
    }

    fn declare_settled(&mut self) {}

    fn rewind_settled(&mut self, generation: u64, objects: &[PeriodicObject]) -> Result<(), SimulationError> {
        self.run_to_same_phase_as(generation)?;
        self.paint(objects, 0)?;
        self.set_generation(generation);
        self.paint(objects, 1)
    }
}
