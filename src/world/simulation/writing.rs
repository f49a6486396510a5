//! Changes a simulation's cells, or replaces them with another world's.

use super::Simulation;
use super::ships::EscapedShips;
use crate::engine::Algorithm;
use crate::hashlife::quadtree::Tree;
use crate::life::{BitGrid, Point, Rect, Rule};
use crate::world::store::{DenseStore, Store, TreeStore, WorkDone};
use crate::world::{SimulationError, WorldSpec};

impl Simulation {
    /// Makes sure that the part of `rect` that lies in the world can be written, so that a change in several parts
    /// does not fail halfway.
    pub fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.prepare_edit(Some(rect))?;
        self.on_tree_if_too_large(|simulation| simulation.store.reserve(rect))
    }

    /// Like `reserve`, but it also fails if a border cuts `rect`, or if `rect` overlaps itself on a torus.
    pub fn reserve_whole(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.reserve(rect)?;
        let world = self.whole_world_from(rect.corner());
        if !self.topology().is_plane()
            && !world.contains(rect)
            && let Ok(size) = world.size()
        {
            return Err(SimulationError::DoesNotFit { width: rect.width(), height: rect.height(), size });
        }
        Ok(())
    }

    /// Returns a rectangle that holds every cell once. On a torus, it is the copy of the grid that starts at `corner`.
    pub fn whole_world_from(&self, corner: Point) -> Rect {
        self.topology().starting_at(corner).bounds().unwrap_or(self.extent())
    }

    /// Overwrites a rectangle. It wraps round a torus, and a dead border cuts it off.
    pub fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError> {
        self.edit(Some(cells.size().area().at(corner)), |store| store.write(corner, cells))
    }

    /// Renumbers the present generation.
    pub fn set_generation(&mut self, generation: u64) {
        self.switching.abandon_transfer();
        self.store.set_generation(generation);
        self.ages = None;
    }

    /// Becomes the start of `world`. If that is too large, nothing changes.
    pub fn replace(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        self.switching.free_memory();
        let algorithm = self.switching.first_algorithm(world, self.backend());
        match &mut self.store {
            Store::Dense(dense) if algorithm == Algorithm::Dense => dense.replace(world)?,
            _ => self.store = Store::new(algorithm, world, self.backend())?,
        }
        self.set_skipping(self.skipping);
        self.escaped = EscapedShips::default();
        self.ages = None;
        self.switching.restart(world);
        self.earlier_work = WorkDone::default();
        Ok(())
    }

    /// Like `replace`, but it frees the old cells first, so that the two worlds are never held together.
    pub fn restart(&mut self, world: &WorldSpec) -> Result<(), SimulationError> {
        match &mut self.store {
            Store::Dense(dense) => dense.free_cells()?,
            Store::Tree(_) => self.store = Store::Tree(Box::new(TreeStore::empty(self.rule(), self.backend()))),
        }
        self.replace(world)
    }

    /// Like `replace`, for an open plane with the cells of a quadtree at this generation.
    pub fn replace_with_tree(&mut self, cells: Tree<'_>, rule: &Rule, generation: u64) -> Result<(), SimulationError> {
        self.switching.abandon_transfer();
        self.ages = None;
        if let Store::Tree(tree) = &mut self.store {
            return tree.import(cells, rule, generation);
        }
        if self.keeps_on_grid(cells) {
            self.store = Store::Dense(Box::new(DenseStore::of_tree(cells, rule, generation, self.backend())?));
            self.set_skipping(self.skipping);
            self.escaped = EscapedShips::default();
        } else {
            let mut tree = self.empty_tree();
            tree.import(cells, rule, generation)?;
            self.move_to(Store::Tree(tree));
        }
        Ok(())
    }

    /// Applies a change to the store. `rect` is where the change may add cells.
    fn edit(
        &mut self,
        rect: Option<Rect>,
        mut change: impl FnMut(&mut Store) -> Result<(), SimulationError>,
    ) -> Result<(), SimulationError> {
        self.prepare_edit(rect)?;
        if let Some(ages) = &mut self.ages {
            ages.note_edit(self.store.generation());
        }
        self.on_tree_if_too_large(|simulation| {
            // The change may put something in a ship's way.
            simulation.return_ships_to_store(|_| true)?;
            change(&mut simulation.store)
        })
    }

    fn prepare_edit(&mut self, rect: Option<Rect>) -> Result<(), SimulationError> {
        self.switching.abandon_transfer();
        self.move_to_tree_if_far(rect)
    }
}

/// The changes that only the window makes.
#[cfg(feature = "app")]
impl Simulation {
    /// Puts the cells of a rectangle in state 0. It must lie within the extent, or on a torus within one copy of it.
    pub fn clear(&mut self, rect: Rect) -> Result<(), SimulationError> {
        self.edit(None, |store| match store {
            Store::Dense(dense) => dense.clear(rect),
            Store::Tree(tree) => tree.clear(rect),
        })
    }

    /// Changes the rule. If the number of states changes, only live cells are kept.
    pub fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError> {
        let set_rule = |store: &mut Store| match store {
            Store::Dense(dense) => dense.set_rule(rule.clone()),
            Store::Tree(tree) => tree.set_rule(rule.clone()),
        };
        if rule.suits_hashlife() {
            self.edit(None, set_rule)?;
        } else {
            self.switching.abandon_transfer();
            if self.algorithm() == Algorithm::HashLife {
                self.switch_now()?;
            }
            self.return_ships_to_store(|_| true)?;
            set_rule(&mut self.store)?;
        }
        self.switching.forget_speeds();
        Ok(())
    }

    /// Moves the cells to another surface, and keeps those that fit. A pattern that has wandered over the plane is
    /// first moved to the middle.
    pub fn set_topology(&mut self, topology: crate::life::Topology) -> Result<(), SimulationError> {
        use crate::world::store::CellStore;

        self.switching.abandon_transfer();
        self.return_ships_to_store(|_| true)?;
        self.ages = None;
        let may_use_grid = self.can_switch();
        let tree = match &mut self.store {
            Store::Dense(dense) => return dense.set_topology(topology),
            Store::Tree(_) if topology.is_plane() => return Ok(()),
            Store::Tree(_) if !may_use_grid => return Err(SimulationError::BoundedHashLife),
            Store::Tree(tree) => tree,
        };
        let grid = topology.grid_for(tree.extent());
        if let Err(too_large) = grid.size() {
            return Err(SimulationError::cannot_grow(tree.generation(), too_large));
        }
        let mut dense = DenseStore::new(&WorldSpec::blank(grid, topology.edges(), tree.rule()), tree.backend())?;
        dense.set_generation(tree.generation());
        let shift = match tree.bounds() {
            Some(live) if !grid.contains(live) => live.middle() - grid.middle(),
            _ => Point::default(),
        };
        for band in BitGrid::bands(grid, tree.rule().planes()) {
            dense.write(band.corner(), &tree.request_cells(band.moved(shift))?.wait()?)?;
        }
        self.move_to(Store::Dense(Box::new(dense)));
        Ok(())
    }
}
