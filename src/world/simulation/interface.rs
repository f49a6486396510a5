//! The `Simulation` trait.

use std::time::Duration;

use super::{ActivityTiles, OnProgress, Population, SimulationError, Summary, SummaryLayout, Task, WorkDone};
use crate::census::{IsotropicRule, PeriodicObject};
use crate::engine::{ADVANCE_BUDGET, Algorithm, AlgorithmChoice, Backend, Grid};
use crate::gpu::{Pending, QueueTime};
use crate::hashlife::quadtree::Tree;
use crate::life::summary::{ACTIVITY_SPAN, BlockSummary, COARSEST_LEVEL};
use crate::life::tally::Digest;
use crate::life::{BitGrid, Point, Rect, Rule, Size, Topology};
use crate::world::WorldSpec;

/// `release_ships` shortens an interval only to a multiple of this many generations, and never to 0.
pub const RELEASE_INTERVAL: u64 = 120;

/// A world that can be stepped, read and changed. Every place is in world coordinates.
///
/// A GPU only queues its work. So the `request_` methods return an answer that can be collected later, and
/// that describes the generation at which it was asked for.
pub trait Simulation: Send {
    fn rule(&self) -> &Rule;

    fn topology(&self) -> Topology;

    fn generation(&self) -> u64;

    /// A box round every cell but those of escaped ships, known without counting. It may be much too large.
    fn extent(&self) -> Rect;

    fn backend(&self) -> &Backend;

    /// The one that holds the cells now. The cells themselves never depend on it.
    fn algorithm(&self) -> Algorithm;

    /// While this is set, a world that can change its algorithm is dense wherever a grid can hold it.
    fn prefer_dense(&mut self, _is_preferred: bool) -> Result<(), SimulationError> {
        Ok(())
    }

    /// What the cells take of the host's memory, or may soon take as they grow.
    fn host_bytes(&self) -> u64;

    /// Works towards generation `goal` for about `budget`, and never passes it. Some of the work may still be
    /// queued when it returns. With the present generation as its goal, it is `synchronise`.
    fn advance(&mut self, goal: u64, budget: Duration) -> Result<(), SimulationError>;

    /// Waits for all that is queued.
    fn wait_idle(&mut self) -> Result<(), SimulationError>;

    /// Whether cells that have settled may be left unstepped, as they are at first. The result is the same.
    fn set_skipping(&mut self, skips: bool);

    /// It includes queued work only after `wait_idle`.
    fn work_done(&self) -> WorkDone;

    fn queue_time(&self) -> QueueTime;

    /// The bounding box is given within `rect`, even where that crosses a torus's seam.
    fn request_population_in(&mut self, rect: Rect) -> Result<Pending<Population>, SimulationError>;

    fn request_population(&mut self) -> Result<Pending<Population>, SimulationError>;

    /// How many cells will differ `ACTIVITY_SPAN` generations from now.
    fn request_active_cells(&mut self) -> Result<Pending<u128>, SimulationError>;

    fn request_activity_tiles(&mut self) -> Result<Pending<ActivityTiles>, SimulationError>;

    /// Rectangles that between them hold every cell but those of escaped ships.
    fn occupied_areas(&mut self) -> Result<Vec<Rect>, SimulationError> {
        Ok(vec![self.extent()])
    }

    /// The cells, or those in `part`, if they are stored as a quadtree. Their box may then be too large to read.
    fn tree(&mut self, _part: Option<Rect>) -> Option<Tree<'_>> {
        None
    }

    /// `rect` must be small enough to hold in memory. It may cross a seam, or lie beyond a border.
    fn request_cells(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError>;

    /// The digest of the cells in `frame`, which holds them all, and is no larger than a grid.
    fn digest(&mut self, frame: Option<Rect>) -> Result<Digest, SimulationError>;

    /// The blocks, each `2^level` cells a side, that cover `cells`. A level is at most `COARSEST_LEVEL`.
    /// It may return `None` if `cells` lie outside the world's extent.
    fn plan_summary(&self, cells: Rect, level: u32, with_activity: bool) -> Option<SummaryLayout>;

    /// For drawing, so the blocks may stay on a GPU. `layout` must have been planned since the last change.
    fn summarise(&mut self, layout: SummaryLayout) -> Result<Summary, SimulationError>;

    /// The same blocks, for the host.
    fn request_blocks(&mut self, layout: SummaryLayout) -> Result<Pending<Vec<BlockSummary>>, SimulationError>;

    /// Widens the extent, where there is room, so that a picture of it has dead space all round.
    fn leave_margin(&mut self) -> Result<(), SimulationError>;

    /// Makes sure that `rect` can be written, so that a change in several parts does not fail halfway.
    fn reserve(&mut self, rect: Rect) -> Result<(), SimulationError>;

    /// Overwrites a rectangle. It goes round a torus, and a dead border cuts it off.
    fn write(&mut self, corner: Point, cells: &BitGrid) -> Result<(), SimulationError>;

    /// Puts the cells of a rectangle in state 0. It lies within the extent, or on a torus within one copy of it.
    fn clear(&mut self, rect: Rect) -> Result<(), SimulationError>;

    /// Renumbers the present generation.
    fn set_generation(&mut self, generation: u64);

    /// If the number of states changes, dying cells are dropped.
    fn set_rule(&mut self, rule: Rule) -> Result<(), SimulationError>;

    /// Keeps the cells that fit. A pattern that has wandered over the plane is first moved to the middle.
    fn set_topology(&mut self, topology: Topology) -> Result<(), SimulationError>;

    /// Becomes the start of `world`. If that is too large, nothing changes.
    fn replace(&mut self, world: &WorldSpec) -> Result<(), SimulationError>;

    /// Like `replace`, but it frees the old cells first, so that the two are never held together.
    fn restart(&mut self, world: &WorldSpec) -> Result<(), SimulationError>;

    /// Like `replace`, for a plane with these cells at this generation.
    fn replace_with_tree(&mut self, tree: Tree<'_>, rule: &Rule, generation: u64) -> Result<(), SimulationError>;

    /// Ships that have left everything else behind, and whose paths are computed instead of stepped. Counts,
    /// reads and digests include them. Summaries do not.
    fn escaped_ships(&self) -> &[PeriodicObject];

    /// Lets the ships escape that can hit nothing for a while, and takes back those that now might.
    /// `tiles` are of the present generation, and `interval` is how far the caller would like to step next.
    fn release_ships(
        &mut self,
        rule: IsotropicRule,
        tiles: &ActivityTiles,
        interval: u64,
        on_progress: &mut OnProgress<'_>,
    ) -> Result<ShipRelease, SimulationError>;

    fn request_cells_without_escaped(&mut self, rect: Rect) -> Result<Pending<BitGrid>, SimulationError>;

    fn request_population_without_escaped(&mut self) -> Result<Pending<Population>, SimulationError>;

    /// Says that no ship will ever hit anything.
    fn declare_settled(&mut self);

    /// Goes back to an earlier generation at which the world had already settled. `objects` are all its ships,
    /// and all its oscillators whose periods do not divide `ACTIVITY_SPAN`.
    fn rewind_settled(&mut self, generation: u64, objects: &[PeriodicObject]) -> Result<(), SimulationError>;

    /// Gets ready to step, and waits for all that is queued. A timer should start after this.
    fn synchronise(&mut self) -> Result<(), SimulationError> {
        self.advance(self.generation(), Duration::ZERO)
    }

    /// Steps all the way to `goal`, with no way to cancel.
    fn run_to(&mut self, goal: u64) -> Result<(), SimulationError> {
        self.replay_to(goal, &mut |_, _| true)
    }

    /// Steps a settled world until all but its ships and slow oscillators are as they were at an earlier generation.
    fn run_to_same_phase_as(&mut self, earlier: u64) -> Result<(), SimulationError> {
        self.run_to(earlier + (self.generation() - earlier).next_multiple_of(ACTIVITY_SPAN.into()))
    }

    /// Steps all the way to `goal`, as a `Task::Replaying`.
    fn replay_to(&mut self, goal: u64, on_progress: &mut OnProgress<'_>) -> Result<(), SimulationError> {
        let first = self.generation();
        while self.generation() < goal {
            if !on_progress(Task::Replaying, (self.generation() - first) as f64 / (goal - first) as f64) {
                return Err(SimulationError::Cancelled);
            }
            self.advance(goal, ADVANCE_BUDGET)?;
        }
        Ok(())
    }

    fn population(&mut self) -> Result<Population, SimulationError> {
        Ok(self.request_population()?.wait()?)
    }

    fn population_in(&mut self, rect: Rect) -> Result<Population, SimulationError> {
        Ok(self.request_population_in(rect)?.wait()?)
    }

    fn read(&mut self, rect: Rect) -> Result<BitGrid, SimulationError> {
        Ok(self.request_cells(rect)?.wait()?)
    }

    /// The rectangle that results describe: the grid, or on the open plane the live cells' box.
    fn frame(&self, population: Population) -> Option<Rect> {
        self.topology().bounds().or(population.bounds)
    }

    /// The digest of the `frame`. There is none if that is too large for a grid. Nor is there one for many cells,
    /// unless a grid could have held them, since it costs every one of them.
    fn frame_digest(&mut self, population: Population) -> Result<Option<Digest>, SimulationError> {
        const MAX_CELLS: u128 = 1_000_000;
        let frame = self.frame(population);
        let backend = self.backend();
        let Ok(size) = frame.map(Rect::size).transpose() else { return Ok(None) };
        let grid = size.map(|size| Grid { size, edges: self.topology().edges(), rule: self.rule().clone() });
        let could_be_dense = self.algorithm() == Algorithm::Dense
            || backend.algorithms() == AlgorithmChoice::Automatic && grid.is_some_and(|grid| backend.fits(&grid));
        (population.count <= MAX_CELLS || could_be_dense).then(|| self.digest(frame)).transpose()
    }

    /// The extent in about `most` blocks a side.
    fn plan_overview(&self, most: u32, with_activity: bool) -> SummaryLayout {
        let extent = self.extent();
        let level = extent.width().max(extent.height()).div_ceil(most.into()).next_power_of_two().ilog2();
        self.plan_summary(extent, level.min(COARSEST_LEVEL), with_activity).expect("it is the extent")
    }

    /// A world with this extent, topology and rule, and no cells. The extent is cut to the largest size of a grid.
    fn blank(&self) -> WorldSpec {
        let extent = self.extent();
        let edges = self.topology().edges();
        let size = Size::clamped(extent.width(), extent.height());
        WorldSpec::blank(size.area().at(extent.corner()), edges, self.rule())
    }
}

pub struct ShipRelease {
    /// How many generations may be stepped before the next call. Going farther takes every ship back.
    pub interval: u64,
    /// Where the ships are that were taken back.
    pub recalled: Vec<Rect>,
    /// The box round the cells that are not ships.
    pub core: Option<Rect>,
}
