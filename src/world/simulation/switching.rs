//! Moves the open plane between a grid and a tree: to whichever is faster (`chooser`), and to the other one when a
//! store cannot hold the cells. This happens only under the automatic choice of algorithm.

use std::time::{Duration, Instant};

use super::Simulation;
use super::chooser::{Chooser, Slice};
use super::ships::{EscapedShips, add_objects};
use crate::engine::{Algorithm, AlgorithmChoice, Backend, Grid};
use crate::hashlife::quadtree::{self, LEAF_LEVEL, LEAF_SIDE, Tree};
use crate::life::{Edges, Rect, Soup};
use crate::world::store::{CellStore, EDIT_MARGIN, Store, Transfer, TreeStore};
use crate::world::{SimulationError, Start, WorldSpec};

/// A grid of more cells than this takes a noticeable time to make, and is avoided if it would be nearly empty.
const LARGE_GRID_CELLS: f64 = (1 << 25) as f64;
/// A grid of more cells than this takes seconds to make. It is avoided if nearly empty, even where a grid is preferred.
const HUGE_GRID_CELLS: f64 = (1u64 << 31) as f64;
/// A tree counts as sparse if its box has this many times the cells of its occupied leaves.
const SPARSE_RATIO: f64 = 16.0;
/// A place is far from a grid if reaching it would multiply the grid's cells by more than this.
const FAR_RATIO: f64 = 4.0;

/// A tree that takes no more than this keeps its results while the grid has its turn. Under a limit from the user, it
/// may also take no more than one part in `SPARE_TREE_PARTS` of that.
const MAX_SPARE_TREE_BYTES: u64 = 64 << 20;
const SPARE_TREE_PARTS: u64 = 8;

/// A soup is too chaotic for HashLife at first, and a larger soup stays so for longer. So HashLife is not tried until
/// this many generations have passed for each cell of the soup's shorter side, up to the maximum.
const CHAOTIC_GENERATIONS_PER_CELL: u64 = 4;
const MAX_CHAOTIC_GENERATIONS: u64 = 6000;

/// What a simulation remembers in order to choose its store.
#[derive(Default)]
pub(super) struct Switching {
    chooser: Chooser,
    transfer: Option<PendingTransfer>,
    /// The generation at which a store last could not grow. If the other one fails there too, the run ends.
    stuck_at: Option<u64>,
    /// HashLife is not tried before this generation.
    chaotic_until: u64,
    /// An empty tree that still has the results from HashLife's last turn.
    spare_tree: Option<Box<TreeStore>>,
    prefers_dense: bool,
}

struct PendingTransfer {
    transfer: Transfer,
    /// The lack of space that forced the transfer, if one did. It is the error to report should the transfer fail.
    forced_by: Option<SimulationError>,
}

impl Switching {
    pub fn new(world: &WorldSpec) -> Self {
        let is_soup = world.first_soup().is_some_and(|soup| soup != Soup::EMPTY);
        let side = u64::from(world.size.width().min(world.size.height()));
        let chaotic_until =
            if is_soup { (CHAOTIC_GENERATIONS_PER_CELL * side).min(MAX_CHAOTIC_GENERATIONS) } else { 0 };
        Self { chaotic_until, ..Self::default() }
    }

    /// Returns the state with which a copy of the world starts.
    pub fn for_copy(&self) -> Self {
        Self { chaotic_until: self.chaotic_until, ..Self::default() }
    }

    /// Forgets all that was learnt about the last world.
    pub fn restart(&mut self, world: &WorldSpec) {
        *self = Self { prefers_dense: self.prefers_dense, ..Self::new(world) };
    }

    /// Forgets how fast each algorithm has been.
    #[cfg(feature = "app")]
    pub fn forget_speeds(&mut self) {
        self.chooser = Chooser::default();
    }

    /// Drops a transfer that is under way. This must be done before the cells change.
    pub fn abandon_transfer(&mut self) {
        self.transfer = None;
    }

    pub fn free_memory(&mut self) {
        self.transfer = None;
        self.spare_tree = None;
    }

    pub fn spare_bytes(&self) -> u64 {
        self.spare_tree.as_ref().map_or(0, |tree| tree.host_bytes())
    }

    /// Returns the algorithm that `world` starts on.
    pub fn first_algorithm(&self, world: &WorldSpec, backend: &Backend) -> Algorithm {
        match backend.algorithms() {
            AlgorithmChoice::DenseOnly => return Algorithm::Dense,
            AlgorithmChoice::HashLifeOnly => return Algorithm::HashLife,
            AlgorithmChoice::Automatic => {}
        }
        let Start::Pattern { pattern, .. } = &world.start else { return Algorithm::Dense };
        let Some(bounds) = pattern.bounds else { return Algorithm::Dense };
        if !world.can_be_tree() {
            return Algorithm::Dense;
        }
        let max_sparse_cells = if self.prefers_dense { HUGE_GRID_CELLS } else { LARGE_GRID_CELLS };
        let is_wasteful = bounds.cells() > max_sparse_cells && pattern.is_sparse();
        let fits_grid = bounds.size().is_ok() && backend.fits(&world.grid());
        if fits_grid && !is_wasteful { Algorithm::Dense } else { Algorithm::HashLife }
    }
}

impl Simulation {
    /// While this is set, a world that may change its algorithm stays on a grid wherever one can hold it.
    pub fn set_prefers_dense(&mut self, prefers_dense: bool) -> Result<(), SimulationError> {
        self.switching.prefers_dense = prefers_dense;
        self.switching.abandon_transfer();
        if prefers_dense
            && self.can_switch()
            && let Store::Tree(tree) = &mut self.store
            && !is_huge_and_sparse(tree.tree(None))
        {
            self.switch_now()?;
        }
        Ok(())
    }

    pub(super) fn can_switch(&self) -> bool {
        self.backend().algorithms() == AlgorithmChoice::Automatic
            && self.topology().is_plane()
            && self.rule().suits_hashlife()
    }

    /// Does one slice of work towards `goal`: a part of the transfer that is under way, or else some stepping, after
    /// which a transfer may begin.
    pub(super) fn advance_or_switch(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError> {
        if self.switching.transfer.is_some() {
            return self.continue_transfer(budget);
        }
        let started = Instant::now();
        let before = self.generation();
        match self.advance_store(goal, budget) {
            Ok(()) => {}
            Err(error @ SimulationError::CannotGrow { generation, .. })
                if self.switching.stuck_at != Some(generation) =>
            {
                self.switching.stuck_at = Some(generation);
                return self.begin_transfer(Some(error));
            }
            Err(error) => return Err(error),
        }
        let seconds = started.elapsed().as_secs_f64();

        let now = self.generation();
        let extent = self.extent();
        let max_rate = self.backend().hardware().defaults().max_rate;
        let wants_change = self.switching.chooser.wants_change(Slice {
            algorithm: self.algorithm(),
            seconds,
            generations: now - before,
            pending_generations: match &self.store {
                Store::Dense(_) => 0,
                Store::Tree(tree) => tree.pending_generations(),
            },
            goal,
            generations_left: goal - now,
            cells: extent.cells(),
            min_dense_cost: if self.fits_grid(extent) { extent.cells() / max_rate } else { f64::INFINITY },
        });
        let is_too_chaotic = self.algorithm() == Algorithm::Dense && now < self.switching.chaotic_until;
        if wants_change && !is_too_chaotic && !self.switching.prefers_dense {
            self.begin_transfer(None)?;
        }
        Ok(())
    }

    /// Moves to the other kind of store at once, if that is allowed and can hold the cells.
    pub(super) fn switch_now(&mut self) -> Result<(), SimulationError> {
        self.switching.abandon_transfer();
        self.begin_transfer(None)?;
        self.continue_transfer(Duration::MAX)
    }

    /// Does `work`. If that fails because a grid cannot grow, the world moves to a tree and the work is done again.
    pub(super) fn on_tree_if_too_large<T>(
        &mut self,
        mut work: impl FnMut(&mut Self) -> Result<T, SimulationError>,
    ) -> Result<T, SimulationError> {
        match work(self) {
            Err(error) if error.is_lack_of_space() && self.algorithm() == Algorithm::Dense => {
                self.switch_now()?;
                if self.algorithm() == Algorithm::Dense { Err(error) } else { work(self) }
            }
            outcome => outcome,
        }
    }

    /// Moves a grid's cells to a tree if the grid would have to become large and nearly empty to reach the escaped
    /// ships and `rect`.
    pub(super) fn move_to_tree_if_far(&mut self, rect: Option<Rect>) -> Result<(), SimulationError> {
        let places = self.escaped.bounds(self.generation()).into_iter().chain(rect);
        let Some(needed) = places.reduce(Rect::union) else { return Ok(()) };
        if self.algorithm() == Algorithm::Dense {
            let extent = self.extent();
            if extent.union(needed).cells() > LARGE_GRID_CELLS.max(FAR_RATIO * extent.cells()) {
                self.switch_now()?;
            }
        }
        Ok(())
    }

    /// Whether a world that is on a grid now should stay on one when it takes these cells.
    pub(super) fn keeps_on_grid(&self, cells: Tree<'_>) -> bool {
        if self.backend().algorithms() == AlgorithmChoice::DenseOnly {
            return true;
        }
        self.switching.prefers_dense
            && quadtree::bounding_box(cells).is_none_or(|bounds| self.fits_grid(bounds))
            && !is_huge_and_sparse(cells)
    }

    /// Returns the spare tree if it is for the present rule, and otherwise a new one.
    pub(super) fn empty_tree(&mut self) -> Box<TreeStore> {
        match self.switching.spare_tree.take() {
            Some(spare) if spare.rule() == self.rule() => spare,
            _ => Box::new(TreeStore::empty(self.rule(), self.backend())),
        }
    }

    /// Makes `target`, which has all the cells, the world's store.
    pub(super) fn move_to(&mut self, target: Store) {
        log::debug!("{:?} takes over at generation {}", target.algorithm(), target.generation());
        self.switching.chooser.end_turn(self.algorithm());
        self.earlier_work = self.work_done();
        let old_store = std::mem::replace(&mut self.store, target);
        self.set_skipping(self.skipping);
        self.escaped = EscapedShips::default();
        self.ages = None;

        if let Store::Tree(mut tree) = old_store {
            tree.empty_out();
            let user_limit = self.backend().memory().tree_bytes.unwrap_or(u64::MAX);
            let is_small = tree.host_bytes() <= MAX_SPARE_TREE_BYTES.min(user_limit / SPARE_TREE_PARTS);
            self.switching.spare_tree = is_small.then_some(tree);
        }
    }

    /// Whether a grid could hold the cells within `bounds`, with some space to grow.
    fn fits_grid(&self, bounds: Rect) -> bool {
        let Ok(size) = bounds.grown(EDIT_MARGIN).size() else { return false };
        self.backend().fits(&Grid { size, edges: Edges::Open, rule: self.rule().clone() })
    }

    /// Starts a transfer to the other kind of store. If there can be none, it returns `forced_by` as the error.
    pub(super) fn begin_transfer(&mut self, forced_by: Option<SimulationError>) -> Result<(), SimulationError> {
        if !self.can_switch() || self.algorithm() == Algorithm::HashLife && !self.fits_grid(self.extent()) {
            return stay_unless_forced(forced_by);
        }
        let started = Instant::now();
        let empty_tree = (self.algorithm() == Algorithm::Dense).then(|| self.empty_tree());
        let transfer = match &mut self.store {
            Store::Dense(dense) => Transfer::to_tree(dense, empty_tree.expect("it was made for a dense store")),
            Store::Tree(tree) => Transfer::to_dense(tree),
        };
        self.count_transfer_time(started);
        match transfer {
            Ok(transfer) => {
                self.switching.transfer = Some(PendingTransfer { transfer, forced_by });
                Ok(())
            }
            Err(error) => self.give_up_transfer(error, forced_by),
        }
    }

    fn continue_transfer(&mut self, budget: Duration) -> Result<(), SimulationError> {
        let Some(mut pending) = self.switching.transfer.take() else { return Ok(()) };
        let started = Instant::now();
        let copied = self.copy_parts(&mut pending.transfer, budget);
        self.count_transfer_time(started);
        if let Err(error) = copied {
            return self.give_up_transfer(error, pending.forced_by);
        }
        if pending.transfer.is_finished() {
            self.wait_idle()?;
            self.move_to(pending.transfer.target);
        } else {
            self.switching.transfer = Some(pending);
        }
        Ok(())
    }

    /// Copies at least one part, and more for as long as `budget` lasts. The escaped ships follow the last part.
    fn copy_parts(&mut self, transfer: &mut Transfer, budget: Duration) -> Result<(), SimulationError> {
        let started = Instant::now();
        loop {
            transfer.copy_next_part(&mut *self.store)?;
            if transfer.is_finished() {
                return add_objects(&mut *transfer.target, self.escaped_ships());
            }
            if started.elapsed() >= budget {
                return Ok(());
            }
        }
    }

    /// Ends a transfer that has failed. If the other store only lacked space, the world goes on as it was.
    fn give_up_transfer(
        &mut self,
        error: SimulationError,
        forced_by: Option<SimulationError>,
    ) -> Result<(), SimulationError> {
        self.switching.chooser.end_turn(self.algorithm());
        if error.is_lack_of_space() { stay_unless_forced(forced_by) } else { Err(error) }
    }

    fn count_transfer_time(&mut self, started: Instant) {
        let elapsed = started.elapsed();
        self.earlier_work.time += elapsed;
        self.switching.chooser.note_transfer(elapsed.as_secs_f64());
    }
}

/// Staying in the present store is an error only if that store's lack of space called for the transfer.
fn stay_unless_forced(forced_by: Option<SimulationError>) -> Result<(), SimulationError> {
    match forced_by {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// Whether a grid is too wasteful for these cells, even where one is preferred.
fn is_huge_and_sparse(tree: Tree<'_>) -> bool {
    let Some(bounds) = quadtree::bounding_box(tree) else { return false };
    let leaf_cells = || quadtree::occupied_squares(tree, LEAF_LEVEL) as f64 * (LEAF_SIDE * LEAF_SIDE) as f64;
    bounds.cells() > HUGE_GRID_CELLS && bounds.cells() > SPARSE_RATIO * leaf_cells()
}
