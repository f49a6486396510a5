//! Stores the open plane in a quadtree, and steps it with HashLife.

use std::cell::OnceCell;
use std::convert::Infallible;
use std::time::{Duration, Instant};

use fearless_simd::Level;

use super::tiles::{FINEST_LEVEL, MAX_TILES};
use super::{ActivityTiles, CellStore, OccupiedTile, Population, WorkDone};
use crate::engine::Backend;
use crate::gpu::Pending;
use crate::hashlife::quadtree::{self, OutOfMemory, Root, Tree};
use crate::hashlife::{HashLife, TreeLimit, TreeMemory};
use crate::life::summary::{ACTIVITY_SPAN, MAX_BLOCK_LEVEL};
use crate::life::tally::Digest;
use crate::life::{BitGrid, Edges, Point, Rect, Rule, Size, Soup, Topology};
use crate::pattern::ReadError;
use crate::support::host_memory;
use crate::world::{SimulationError, Start, WorldSpec};

/// Unless the user gives a limit, garbage is collected when the tree reaches this size. Collecting less often makes a
/// run faster.
const USUAL_BYTES: u64 = 2 << 30;

/// The extent has this many dead cells round the live ones.
const MARGIN: i64 = 32;

pub struct TreeStore {
    backend: Backend,
    life: HashLife,
    /// The live cells' box, once it has been measured.
    bounds: OnceCell<Option<Rect>>,
    /// A rectangle that the extent includes until the next step, whether or not it has cells.
    reserved: Option<Rect>,
    work: WorkDone,
}

impl TreeStore {
    pub fn new(world: &WorldSpec, backend: &Backend) -> Result<Self, SimulationError> {
        if world.edges != Edges::Open {
            return Err(SimulationError::BoundedHashLife);
        }
        check_rule(&world.rule)?;
        let mut store = Self::empty(&world.rule, backend);
        match &world.start {
            Start::Soup(soup) if *soup == Soup::EMPTY => {}
            Start::Soup(soup) => {
                // A soup has no repeats, so it takes at least a bit for each cell.
                if BitGrid::bytes_needed(world.size, 1) > store.life.max_bytes() {
                    return Err(ReadError::Tree(OutOfMemory(memory_of(backend).max)).into());
                }
                let whole = world.size.area().at(world.origin);
                for band in BitGrid::bands(whole, world.rule.planes()) {
                    store.write(band.corner(), &soup.band(whole, band, world.rule.planes()))?;
                }
            }
            Start::Pattern { pattern, .. } => {
                store.life.load(|quadtree, limit| pattern.load(quadtree, limit))?;
                store.set_generation(pattern.header.generation);
            }
        }
        Ok(store)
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

    /// Removes the cells and the record of work, but keeps the results that HashLife has worked out.
    pub fn empty_out(&mut self) {
        let Ok(()) = self.life.load(|_, _| Ok::<(), Infallible>(()));
        self.bounds = OnceCell::new();
        self.reserved = None;
        self.work = WorkDone::default();
    }

    /// Replaces the cells with those of another tree, at this rule and generation.
    pub fn import(&mut self, tree: Tree<'_>, rule: &Rule, generation: u64) -> Result<(), SimulationError> {
        let import = |nodes: &mut quadtree::Store, _| quadtree::import(nodes, tree, quadtree::same_states);
        if rule == self.rule() {
            // Under the same rule, the results that HashLife has worked out still hold.
            self.edit(import)?;
        } else {
            let mut copy = Self::empty(rule, &self.backend);
            copy.edit(import)?;
            *self = copy;
        }
        self.set_generation(generation);
        Ok(())
    }

    /// Returns the box round the live cells.
    pub fn bounds(&self) -> Option<Rect> {
        *self.bounds.get_or_init(|| quadtree::bounding_box(self.life.tree()))
    }

    /// Returns the length of the step that HashLife has begun and not finished.
    pub fn pending_generations(&self) -> u64 {
        self.life.pending_generations()
    }

    /// Returns the cells within `part`, or all cells, as a quadtree.
    pub fn tree(&mut self, part: Option<Rect>) -> Tree<'_> {
        let (store, _, mut root) = self.life.inspect();
        if let Some(part) = part {
            root = quadtree::crop(store, root, part);
        }
        Tree { store, root }
    }

    /// Returns large squares that between them hold every cell.
    pub fn occupied_areas(&mut self) -> Result<Vec<Rect>, SimulationError> {
        let (nodes, counter, root) = self.life.inspect();
        let squares =
            quadtree::changed_squares(nodes, counter, [root, Root::EMPTY], MAX_BLOCK_LEVEL - 1, 4 * MAX_TILES as usize);
        let squares = squares.ok_or(SimulationError::TooLargeToSearch)?;
        Ok(squares.into_iter().map(|(square, _)| square).collect())
    }

    /// Returns the tiles that have cells, at the size of those in `activity`. Returns `None` if there are too many.
    pub fn occupied_tiles(&mut self, activity: &ActivityTiles) -> Option<Vec<OccupiedTile>> {
        let level = activity.active().next().map_or(FINEST_LEVEL, |tile| tile.width().ilog2());
        let (nodes, counter, root) = self.life.inspect();
        let tiles = quadtree::changed_squares(nodes, counter, [root, Root::EMPTY], level, MAX_TILES as usize)?;
        let describe = |(rect, block)| OccupiedTile { rect, block, is_near_activity: activity.is_near_activity(rect) };
        Some(tiles.into_iter().map(describe).collect())
    }

    fn edit(&mut self, change: impl FnOnce(&mut quadtree::Store, Root) -> Root) -> Result<(), SimulationError> {
        self.bounds = OnceCell::new();
        self.life.edit(change).map_err(|cause| SimulationError::cannot_grow(self.generation(), cause))
    }

    /// Returns the cells as they will be `ACTIVITY_SPAN` generations from now, at least those within `rect`.
    fn look_ahead(&mut self, rect: Option<Rect>) -> Result<Root, SimulationError> {
        let later = self.life.look_ahead(rect, ACTIVITY_SPAN.into());
        later.map_err(|cause| SimulationError::cannot_grow(self.generation(), cause))
    }
}

#[cfg(feature = "render")]
impl TreeStore {
    /// Chooses the blocks, each `2^level` cells a side, that cover `cells`. Returns `None` if they are too many.
    pub fn plan_summary(&self, cells: Rect, level: u32) -> Option<super::SummaryLayout> {
        let extent = Root::aligned(cells, level);
        let blocks = Size::new(extent.width() >> level, extent.height() >> level).ok()?.area();
        Some(super::SummaryLayout {
            region: crate::life::summary::LodRegion { level, blocks, with_activity: false },
            extent,
            topology: Topology::Plane,
            states: self.rule().states(),
            generation: self.generation(),
        })
    }

    pub fn summarise(&mut self, layout: super::SummaryLayout) -> Vec<crate::life::summary::BlockSummary> {
        // If there is no memory to look ahead, a picture without its activity is better than none.
        let later = if layout.region.with_activity { self.look_ahead(Some(layout.extent)).ok() } else { None };
        let (nodes, counter, now) = if later.is_some() { self.life.parts() } else { self.life.inspect() };
        let grid = quadtree::BlockGrid { rect: layout.extent, level: layout.region.level };
        quadtree::summarise(nodes, counter, [now, later.unwrap_or(now)], grid)
    }
}

#[cfg(feature = "app")]
impl TreeStore {
    /// Puts the cells of a rectangle in state 0.
    pub fn clear(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.edit(|nodes, root| quadtree::fill(nodes, root, rect, 0))
    }

    /// Changes the rule. If the number of states changes, only live cells are kept.
    pub fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError> {
        check_rule(&rule)?;
        let convert = if rule.states() == self.rule().states() { quadtree::same_states } else { quadtree::live_only };
        let mut copy = Self { work: self.work, ..Self::empty(&rule, &self.backend) };
        copy.set_generation(self.generation());
        copy.edit(|nodes, _| quadtree::import(nodes, self.life.tree(), convert).shrunk(nodes))?;
        *self = copy;
        Ok(())
    }
}

impl CellStore for TreeStore {
    fn backend(&self) -> &Backend {
        &self.backend
    }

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
        let live = self.bounds().map(|bounds| bounds.grown(MARGIN));
        live.into_iter().chain(self.reserved).reduce(Rect::union).unwrap_or(Size::ONE.centred().grown(MARGIN))
    }

    fn host_bytes(&self) -> u64 {
        self.life.bytes()
    }

    fn work_done(&self) -> WorkDone {
        self.work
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
        stepped.map_err(|cause| SimulationError::cannot_grow(self.generation(), cause))
    }

    fn request_population(&mut self, part: Option<Rect>) -> Result<Pending<Population>, SimulationError> {
        let population = if let Some(part) = part {
            let (store, counter, root) = self.life.inspect();
            let root = quadtree::crop(store, root, part);
            let bounds = quadtree::bounding_box(Tree { store, root });
            Population { count: counter.occupied(store, root.node), bounds }
        } else {
            let bounds = self.bounds();
            let (store, counter, root) = self.life.inspect();
            Population { count: counter.occupied(store, root.node), bounds }
        };
        Ok(Pending::ready(population))
    }

    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError> {
        let later = self.look_ahead(None)?;
        let (nodes, counter, now) = self.life.parts();
        let level = now.level.max(later.level);
        let now = now.grown_to(nodes, level);
        let later = later.grown_to(nodes, level);
        Ok(Pending::ready(counter.differences(nodes, now.node, later.node)))
    }

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError> {
        let later = self.look_ahead(None)?;
        let (nodes, counter, now) = self.life.parts();
        let at_level = |level: u32| quadtree::changed_squares(nodes, counter, [now, later], level, MAX_TILES as usize);
        let tiles = (FINEST_LEVEL..=MAX_BLOCK_LEVEL).find_map(at_level).ok_or(SimulationError::TooLargeToSearch)?;
        Ok(Pending::ready(ActivityTiles::of_active(tiles)))
    }

    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        Ok(Pending::ready(quadtree::read(self.life.tree(), rect)))
    }

    fn digest(&mut self, frame: Rect) -> Result<Digest, SimulationError> {
        Ok(quadtree::digest(self.life.tree(), frame))
    }

    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError> {
        if !rect.is_within_limit() {
            return Err(SimulationError::cannot_grow(self.generation(), TreeLimit::Coordinates));
        }
        self.reserved = Some(self.reserved.map_or(rect, |reserved| reserved.union(rect)));
        Ok(())
    }

    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.reserve(cells.size().area().at(corner))?;
        self.edit(|nodes, root| quadtree::write(nodes, root, corner, cells))
    }

    fn set_generation(&mut self, generation: u64) {
        self.life.set_generation(generation);
    }
}

fn check_rule(rule: &Rule) -> Result<(), SimulationError> {
    if rule.suits_hashlife() { Ok(()) } else { Err(SimulationError::HashLifeRule(rule.clone())) }
}

fn memory_of(backend: &Backend) -> TreeMemory {
    let limits = backend.memory();
    if let Some(bytes) = limits.tree_bytes {
        return TreeMemory { usual: bytes, max: bytes };
    }
    // A tree is always in the host's memory, about which a GPU's limit says nothing.
    let free = if backend.hardware().gpu().is_some() { host_memory::budget() } else { limits.grid_bytes };
    TreeMemory { usual: free.min(USUAL_BYTES), max: free }
}
