//! Reads and measures a simulation's cells. Escaped ships are included, unless a method says otherwise.

use super::Simulation;
use crate::engine::{Algorithm, AlgorithmChoice, Grid};
use crate::gpu::Pending;
use crate::hashlife::quadtree::Tree;
use crate::life::tally::{Digest, DigestOffset};
use crate::life::{BitGrid, Rect};
use crate::world::SimulationError;
use crate::world::store::{ActivityTiles, OccupiedTile, Population, Store};

/// A digest visits every cell, and a tree can hold far too many for that. So a world that no grid could hold has a
/// digest only up to this population.
const MAX_TREE_CELLS_FOR_DIGEST: u128 = 1_000_000;

impl Simulation {
    pub fn request_population(&mut self) -> Result<Pending<Population>, SimulationError> {
        let escaped = self.escaped.population(self.generation());
        Ok(self.store.request_population(None)?.map(move |stored| stored.merged(escaped)))
    }

    /// Counts the cells in `rect`. Their bounding box lies within `rect`, even where that crosses a torus's seam.
    pub fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, SimulationError> {
        let escaped = self.escaped.population_in(self.generation(), rect);
        Ok(self.store.request_population(Some(rect))?.map(move |stored| stored.merged(escaped)))
    }

    pub fn population(&mut self) -> Result<Population, SimulationError> {
        Ok(self.request_population()?.wait()?)
    }

    pub fn population_in(&mut self, rect: Rect) -> Result<Population, SimulationError> {
        Ok(self.request_population_in(rect)?.wait()?)
    }

    /// Reads a rectangle that is small enough to hold in memory. It may cross a seam, or lie beyond a border.
    pub fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError> {
        let escaped = self.escaped.cells_in(self.generation(), rect);
        Ok(self.store.request_cells(rect)?.map(move |mut cells| {
            escaped.paint(&mut cells, rect, 1);
            cells
        }))
    }

    pub fn read(&mut self, rect: Rect) -> Result<BitGrid, SimulationError> {
        Ok(self.request_cells(rect)?.wait()?)
    }

    /// Counts the cells that will differ `ACTIVITY_SPAN` generations from now.
    pub fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError> {
        let stored = self.on_tree_if_too_large(|simulation| simulation.store.request_active_cells())?;
        let escaped = u128::from(self.escaped.active_cells(self.generation()));
        Ok(stored.map(move |stored| stored + escaped))
    }

    /// Maps where the cells are changing. Escaped ships are left out.
    pub fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError> {
        self.on_tree_if_too_large(|simulation| simulation.store.request_activity_tiles())
    }

    /// Returns the tiles that have cells, given the `activity` of the present generation. Escaped ships are left out.
    /// Returns `None` if a tree has too many such tiles to list.
    pub fn occupied_tiles(&mut self, activity: &ActivityTiles) -> Option<Vec<OccupiedTile>> {
        match (activity, &mut self.store) {
            (ActivityTiles::All(grid), _) => Some(grid.occupied()),
            (ActivityTiles::Active(_), Store::Tree(tree)) => tree.occupied_tiles(activity),
            (ActivityTiles::Active(_), Store::Dense(_)) => None,
        }
    }

    /// Returns rectangles that between them hold every cell but those of escaped ships.
    pub fn occupied_areas(&mut self) -> Result<Vec<Rect>, SimulationError> {
        match &mut self.store {
            Store::Dense(_) => Ok(vec![self.extent()]),
            Store::Tree(tree) => tree.occupied_areas(),
        }
    }

    /// Returns the cells within `part`, or all cells, as a quadtree if they are best copied that way. Their box may
    /// then be far too large to read in bands.
    ///
    /// Ships that have escaped far from a grid make such a box too, so this moves that world to a tree if it can.
    pub fn cells_as_tree(&mut self, part: Option<Rect>) -> Result<Option<Tree<'_>>, SimulationError> {
        self.move_to_tree_if_far(None)?;
        Ok(match &mut self.store {
            Store::Dense(_) => None,
            Store::Tree(tree) => Some(tree.tree(part)),
        })
    }

    /// Whether `rect`, of any size, is known to be empty without reading it. Only a tree can know that.
    pub fn is_known_empty(&mut self, rect: Rect) -> bool {
        match &mut self.store {
            Store::Dense(_) => false,
            Store::Tree(tree) => tree.tree(Some(rect)).root.node.is_empty(),
        }
    }

    /// Returns the *frame*, which is the rectangle that results describe: the grid, or on the open plane the live
    /// cells' box. An empty plane has no frame.
    pub fn frame(&self, population: Population) -> Option<Rect> {
        self.topology().bounds().or(population.bounds)
    }

    /// Returns the digest of the frame, or `None` if the world is too large to have one.
    pub fn frame_digest(&mut self, population: Population) -> Result<Option<Digest>, SimulationError> {
        let Some(frame) = self.frame(population) else { return Ok(Some(Digest::default())) };
        let Ok(size) = frame.size() else { return Ok(None) };
        let grid = Grid { size, edges: self.topology().edges(), rule: self.rule().clone() };
        // The automatic choice of algorithm depends on timing, and whether there is a digest must not.
        let could_be_dense = self.algorithm() == Algorithm::Dense
            || self.backend().algorithms() == AlgorithmChoice::Automatic && self.backend().fits(&grid);
        if population.count > MAX_TREE_CELLS_FOR_DIGEST && !could_be_dense {
            return Ok(None);
        }
        Ok(Some(self.digest(frame)?))
    }

    /// Requests what `rect` contributes to the digest of a frame in which it lies at `offset`. Panics unless the world
    /// is bounded, and the rectangle lies on its grid.
    pub fn request_digest(&mut self, rect: Rect, offset: DigestOffset) -> Result<Pending<Digest>, SimulationError> {
        match &mut self.store {
            Store::Dense(dense) => dense.request_digest(rect, offset),
            Store::Tree(_) => unreachable!("a bounded world is always on a grid"),
        }
    }

    /// Returns the digest of `frame`, which holds every cell and is no larger than a grid can be.
    pub fn digest(&mut self, frame: Rect) -> Result<Digest, SimulationError> {
        if self.escaped_ships().is_empty() { self.store.digest(frame) } else { self.digest_with_ships(frame) }
    }
}
