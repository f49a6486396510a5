//! `History`: makes changes to a simulation, and takes it to any state that it has had.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::checkpoints::{CheckpointContext, Checkpointer};
use super::record::{EarliestState, Moment, RecordedEdit, WorldRecord};
use super::records::Records;
use super::{Change, HistoryBudget, Past};
use crate::engine::{Backend, Grid};
use crate::world::SimulationError;
use crate::world::WorldSpec;
use crate::world::editing::{Edit, EditError};
use crate::world::simulation::{Capture, Simulation};

/// After a rewind has restored an earlier state, the replay stops this many generations before its goal to consider a
/// checkpoint. The nearest one makes the next step back quick. Each of the others is 16 times as far away, and takes
/// over when the user has stepped back past the one before. More waypoints would mean more copies in each rewind.
const WAYPOINT_DISTANCES: [u64; 3] = [48, 768, 12_288];

/// When the past is forgotten, the copy of the present cells may take history's memory divided by this number. The rest
/// is left for the edits to come.
const EARLIEST_STATE_MEMORY_DIVISOR: u64 = 2;

/// The record of every change to a simulation. The caller owns the simulation, and must change and step it only through
/// `make` and `advance`.
///
/// `undo`, `redo` and `go_to` do not step. They restore an earlier state if necessary and return a goal generation,
/// which the caller then reaches by calling `advance`.
pub struct History {
    pub(super) records: Records,
    /// The number of the present world's edits that are not undone.
    active_edits: usize,
    /// The number of the active edits that have been applied to the simulation. After a rewind, the others are applied
    /// when their generations come.
    applied_edits: usize,
    /// The generations from `WAYPOINT_DISTANCES` that the replay has yet to reach, the earliest last.
    waypoints: Vec<u64>,
    /// The simulation's generation when it was last advanced.
    reached_generation: u64,
    revision: u64,
    pub(super) budget: HistoryBudget,
    checkpointer: Checkpointer,
}

/// The place in history that an undo, a redo or a rewind is to reach.
#[derive(Clone, Copy)]
struct SeekTarget {
    /// An index into `Records::all`.
    world_index: usize,
    /// The number of that world's edits that are not undone.
    active_edits: usize,
    generation: u64,
}

impl History {
    pub fn new(world: WorldSpec, budget: HistoryBudget) -> Self {
        Self {
            records: Records::new(WorldRecord::new(world, EarliestState::World, 0)),
            active_edits: 0,
            applied_edits: 0,
            waypoints: Vec::new(),
            reached_generation: 0,
            revision: 0,
            budget,
            checkpointer: Checkpointer::default(),
        }
    }

    /// Builds the simulation: at first from the world's start, and after a lost device from the last checkpoint. Also
    /// returns the generation to which it must be advanced for its edits to be applied again.
    pub fn begin(&mut self, backend: &Backend) -> Result<(Simulation, u64), SimulationError> {
        self.checkpointer.abandon();
        if self.is_past_lost() {
            *self = Self::new(self.world().clone(), self.budget);
        }
        let record = self.records.present();
        let last_edit_at = record.edits[..self.applied_edits].last().map_or(0, |recorded| recorded.made_at);
        let latest =
            Moment { generation: self.reached_generation.max(last_edit_at), applied_edits: self.applied_edits };
        let checkpoint = record.nearest_checkpoint(latest);
        let simulation = match (checkpoint, &record.earliest) {
            (Some(checkpoint), _) => checkpoint.capture.to_simulation(backend)?,
            (None, EarliestState::Captured(capture)) => capture.to_simulation(backend)?,
            (None, _) => Simulation::new(&record.world, backend)?,
        };
        self.applied_edits = checkpoint.map_or(0, |checkpoint| checkpoint.applied_edits);
        self.checkpointer.replay_time = Duration::ZERO;
        let goal = last_edit_at.max(simulation.generation());
        Ok((simulation, goal))
    }

    /// Returns the description from which the present world was started.
    pub fn world(&self) -> &WorldSpec {
        &self.records.present().world
    }

    /// Returns a number that differs for each world that is started.
    pub fn world_number(&self) -> u64 {
        self.records.present().number
    }

    /// Returns the earliest generation that the present world can go back to, or `None` if its past is lost.
    pub fn first_generation(&self) -> Option<u64> {
        self.records.present().first_generation()
    }

    fn is_past_lost(&self) -> bool {
        self.first_generation().is_none()
    }

    /// Returns a number that grows with each change, undo and redo. While it stays the same, so do the cells of each
    /// generation.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns a copy of what has led to the simulation's present cells, or `None` if that is lost.
    pub fn past(&self, simulation: &Simulation) -> Option<Past> {
        self.records.present().past(Moment { generation: simulation.generation(), applied_edits: self.applied_edits })
    }

    /// Returns the last of the present world's edits that is not undone.
    pub fn last_edit(&self) -> Option<&Edit> {
        Some(&self.records.present().edits[..self.active_edits].last()?.edit)
    }

    /// Returns the first of the present world's edits that is undone.
    pub fn first_undone_edit(&self) -> Option<&Edit> {
        Some(&self.records.present().edits.get(self.active_edits)?.edit)
    }

    /// Whether the present world's cells may differ from what its start leads to.
    pub fn is_edited(&self) -> bool {
        self.active_edits > 0 || !matches!(self.records.present().earliest, EarliestState::World)
    }

    pub fn can_undo(&self) -> bool {
        self.active_edits > 0 || self.records.index > 0
    }

    pub fn can_redo(&self) -> bool {
        self.active_edits < self.records.present().edits.len() || self.records.index + 1 < self.records.all.len()
    }

    /// Returns the maximum number of bytes that history may take.
    pub fn budget(&self) -> u64 {
        self.budget.max_bytes
    }

    /// Returns the number of bytes that history takes.
    pub fn bytes(&self) -> u64 {
        self.records.bytes()
    }

    /// Returns whether `change` is too large to record. Making it would forget everything that can be undone, so the
    /// user should be asked first.
    pub fn is_too_large(&self, change: &Change, simulation: &Simulation) -> bool {
        let extra_bytes = match change {
            // Once the present world is replaced, its pattern is held only for history's sake.
            Change::Start(_) => self.records.present().world_bytes(),
            Change::Edit(edit) => edit.bytes(),
            Change::Continue(_) => return false,
        };
        !self.is_past_lost() && self.records.present().edit_bytes() + extra_bytes > self.max_bytes(simulation)
    }

    /// Applies a change to the simulation and records it. If the change `is_too_large`, everything that could be undone
    /// is forgotten.
    pub fn make(&mut self, change: Change, simulation: &mut Simulation) -> Result<(), EditError> {
        self.finish_checkpoint(simulation)?;
        let is_undoable = !self.is_past_lost() && !self.is_too_large(&change, simulation);
        let is_continuation = matches!(change, Change::Continue(_));
        let made_at = simulation.generation();
        if is_undoable && !is_continuation {
            self.checkpoint_if_worthwhile(simulation)?;
        }
        if let Some(grid) = new_grid_for(&change, simulation) {
            self.free_memory_for(&grid, simulation);
        }

        let started = Instant::now();
        match &change {
            Change::Start(world) => self.replace_cells(simulation, |_, simulation| Ok(simulation.replace(world)?))?,
            Change::Edit(edit) | Change::Continue(edit) => edit.apply(simulation)?,
        }
        self.checkpointer.replay_time += started.elapsed();

        self.discard_future();
        match change {
            Change::Start(world) => {
                self.records.present_mut().left_at = made_at;
                if !is_undoable {
                    self.records.all.clear();
                }
                self.records.all.push(WorldRecord::new(world, EarliestState::World, self.revision));
                self.records.index = self.records.all.len() - 1;
                self.applied_edits = 0;
                self.checkpointer = Checkpointer::default();
            }
            Change::Edit(edit) | Change::Continue(edit) => {
                if is_undoable {
                    let joins_previous = is_continuation && self.applied_edits > 0;
                    self.records.present_mut().edits.push(RecordedEdit { edit, made_at, joins_previous });
                    self.applied_edits += 1;
                } else if !self.is_past_lost() {
                    self.forget_past(simulation)?;
                }
            }
        }
        self.active_edits = self.applied_edits;
        self.trim(simulation);
        Ok(())
    }

    /// Drops the undone worlds, the edits that are not applied, and the checkpoints that include those edits.
    fn discard_future(&mut self) {
        self.records.all.truncate(self.records.index + 1);
        let record = self.records.present_mut();
        record.edits.truncate(self.applied_edits);
        record.checkpoints.retain(|checkpoint| checkpoint.applied_edits <= self.applied_edits);
        self.waypoints.clear();
        self.revision += 1;
    }

    /// Forgets everything before the present. A copy of the present cells becomes the earliest state, if it fits.
    fn forget_past(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        self.records = Records::new(WorldRecord::new(self.world().clone(), EarliestState::Lost, self.world_number()));
        self.active_edits = 0;
        self.applied_edits = 0;
        let max_bytes = self.max_bytes(simulation) / EARLIEST_STATE_MEMORY_DIVISOR;
        if let Some(capture) = Capture::take(simulation, None, max_bytes)? {
            self.records.present_mut().earliest = EarliestState::Captured(Arc::new(capture));
        }
        Ok(())
    }

    /// Runs `replace`, which replaces all of the simulation's cells.
    ///
    /// A grid that is too large to be held twice is freed before the next is made, so a failure may lose the old cells.
    /// The extent then differs, and the past is forgotten because it does not lead to what is left.
    fn replace_cells(
        &mut self,
        simulation: &mut Simulation,
        replace: impl FnOnce(&Self, &mut Simulation) -> Result<(), EditError>,
    ) -> Result<(), EditError> {
        let extent = simulation.extent();
        let replaced = replace(self, simulation);
        if replaced.is_err() && simulation.extent() != extent {
            self.forget_past(simulation)?;
        }
        replaced
    }

    /// Takes back the last change. Returns the generation at which it was made, as the goal for `advance`, or `None` if
    /// there is nothing to undo.
    pub fn undo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>, EditError> {
        let Some(target) = self.undo_target() else { return Ok(None) };
        Ok(Some(self.seek(simulation, target)?))
    }

    /// Returns the place just before the last group of joined edits, or else the end of the previous world.
    fn undo_target(&self) -> Option<SeekTarget> {
        let edits = &self.records.present().edits[..self.active_edits];
        if let Some(first) = edits.iter().rposition(|recorded| !recorded.joins_previous) {
            let generation = edits[first].made_at;
            return Some(SeekTarget { world_index: self.records.index, active_edits: first, generation });
        }
        let world_index = self.records.index.checked_sub(1)?;
        let previous = &self.records.all[world_index];
        Some(SeekTarget { world_index, active_edits: previous.edits.len(), generation: previous.left_at })
    }

    /// Makes the last undone change again. Returns the goal for `advance`, or `None` if there is nothing to redo.
    pub fn redo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>, EditError> {
        let Some(target) = self.redo_target() else { return Ok(None) };
        Ok(Some(self.seek(simulation, target)?))
    }

    /// Returns the place just after the next group of joined edits, or else the start of the next world.
    fn redo_target(&self) -> Option<SeekTarget> {
        let edits = &self.records.present().edits;
        if self.active_edits < edits.len() {
            let joined = edits[self.active_edits + 1..].iter().take_while(|recorded| recorded.joins_previous).count();
            let last = self.active_edits + joined;
            let generation = edits[last].made_at;
            return Some(SeekTarget { world_index: self.records.index, active_edits: last + 1, generation });
        }
        let world_index = self.records.index + 1;
        if world_index == self.records.all.len() {
            return None;
        }
        Some(SeekTarget { world_index, active_edits: 0, generation: 0 })
    }

    /// Prepares to reach any generation of the present world. Returns the goal for `advance`, which is `generation`, or
    /// the world's first generation if that is later.
    pub fn go_to(&mut self, simulation: &mut Simulation, generation: u64) -> Result<u64, EditError> {
        let target = SeekTarget { world_index: self.records.index, active_edits: self.active_edits, generation };
        self.seek(simulation, target)
    }

    /// Puts the simulation in the latest known state from which it can reach `target`. Returns the goal for `advance`.
    fn seek(&mut self, simulation: &mut Simulation, target: SeekTarget) -> Result<u64, EditError> {
        self.finish_checkpoint(simulation)?;
        let record = &self.records.all[target.world_index];
        let generation = target.generation.max(record.first_generation().unwrap_or(0));
        let goal = record.moment_at(generation, target.active_edits);
        let now = Moment { generation: simulation.generation(), applied_edits: self.applied_edits };
        let nearest_checkpoint = record.nearest_checkpoint(goal).map(|checkpoint| checkpoint.moment());

        let is_other_world = target.world_index != self.records.index;
        let is_checkpoint_nearer = nearest_checkpoint.is_some_and(|moment| moment > now);
        if is_other_world || !record.can_reach(now, goal) || is_checkpoint_nearer {
            self.replace_cells(simulation, |history, simulation| {
                restore_nearest_state(&history.records.all[target.world_index], goal, simulation)
            })?;
            self.applied_edits = nearest_checkpoint.map_or(0, |moment| moment.applied_edits);
            self.checkpointer.replay_time = Duration::ZERO;
            self.waypoints =
                WAYPOINT_DISTANCES.iter().filter_map(|&distance| generation.checked_sub(distance)).collect();
        }

        if is_other_world || target.active_edits != self.active_edits {
            self.revision += 1;
        }
        self.records.index = target.world_index;
        self.active_edits = target.active_edits;
        self.trim(simulation);
        self.apply_due_edits(simulation)?;
        Ok(generation)
    }

    /// Works towards generation `goal` for about `budget`, as `Simulation::advance` does. It also applies the edits
    /// that fall due, and takes a checkpoint now and then.
    pub fn advance(&mut self, simulation: &mut Simulation, goal: u64, budget: Duration) -> Result<(), EditError> {
        self.apply_due_edits(simulation)?;
        let started = Instant::now();
        let start_generation = simulation.generation();
        let bytes_before = simulation.host_bytes();
        self.reached_generation = start_generation;
        self.waypoints.retain(|&waypoint| waypoint > start_generation);
        simulation.advance(self.next_stop(goal), budget)?;
        if goal <= start_generation {
            // There is nothing to step, so waiting for a checkpoint does not hold the engine up.
            return self.finish_checkpoint(simulation);
        }

        self.checkpointer.replay_time += started.elapsed();
        if simulation.host_bytes() != bytes_before {
            self.trim(simulation);
        }
        self.reached_generation = simulation.generation();
        if self.waypoints.last() == Some(&simulation.generation()) {
            self.checkpoint_if_worthwhile(simulation)?;
        }
        if self.checkpointer.is_due(simulation) {
            self.start_checkpoint(simulation)?;
        }
        self.poll_checkpoint(simulation)?;
        self.apply_due_edits(simulation)
    }

    /// Returns the earliest of `goal`, the next edit's generation and the next waypoint.
    fn next_stop(&self, goal: u64) -> u64 {
        let mut stop = goal;
        if let Some(next_edit) = self.records.present().edits[..self.active_edits].get(self.applied_edits) {
            stop = stop.min(next_edit.made_at);
        }
        if let Some(&waypoint) = self.waypoints.last() {
            stop = stop.min(waypoint);
        }
        stop
    }

    fn apply_due_edits(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let started = Instant::now();
        let pending = &self.records.present().edits[self.applied_edits..self.active_edits];
        let generation = simulation.generation();
        for recorded in pending.iter().take_while(|recorded| recorded.made_at <= generation) {
            if let Err(error) = recorded.edit.apply(simulation) {
                // An edit that fails counts as undone, or it would fail again on every call.
                self.active_edits = self.applied_edits;
                return Err(error);
            }
            self.applied_edits += 1;
        }
        self.checkpointer.replay_time += started.elapsed();
        Ok(())
    }

    /// Returns the number of bytes that history may take beside this simulation.
    fn max_bytes(&self, simulation: &Simulation) -> u64 {
        self.budget.beside(simulation.host_bytes())
    }

    fn trim(&mut self, simulation: &Simulation) {
        self.records.trim(self.max_bytes(simulation), simulation.generation());
    }

    /// Frees the memory that a new grid will need beside the present one, unless the new grid is going to be refused.
    fn free_memory_for(&mut self, new_grid: &Grid, simulation: &Simulation) {
        let backend = simulation.backend();
        if backend.fits(new_grid) {
            let new_bytes = backend.hardware().host_bytes(new_grid);
            let present_bytes = backend.hardware().host_bytes(&simulation.blank().grid());
            self.records.trim(self.budget.beside(new_bytes + present_bytes), simulation.generation());
        }
    }

    fn checkpoint_if_worthwhile(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        if self.checkpointer.is_worthwhile(simulation) {
            self.checkpoint(simulation)?;
        }
        Ok(())
    }

    /// Takes a checkpoint of the present generation, and waits for it.
    pub(in crate::world) fn checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        self.finish_checkpoint(simulation)?;
        simulation.wait_idle()?;
        self.start_checkpoint(simulation)?;
        self.finish_checkpoint(simulation)
    }

    fn start_checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let max_bytes = self.max_bytes(simulation);
        let context = CheckpointContext { records: &mut self.records, max_bytes, applied_edits: self.applied_edits };
        Ok(self.checkpointer.start(simulation, &context)?)
    }

    /// Continues the checkpoint that is under way, if there is one, without waiting for the engine.
    fn poll_checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let max_bytes = self.max_bytes(simulation);
        let mut context =
            CheckpointContext { records: &mut self.records, max_bytes, applied_edits: self.applied_edits };
        Ok(self.checkpointer.poll(simulation, &mut context)?)
    }

    /// Waits for the checkpoint that is under way, if there is one.
    fn finish_checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let max_bytes = self.max_bytes(simulation);
        let mut context =
            CheckpointContext { records: &mut self.records, max_bytes, applied_edits: self.applied_edits };
        Ok(self.checkpointer.finish(simulation, &mut context)?)
    }
}

/// Returns the grid that `change` puts in place of the present one, or `None` if it only changes cells.
fn new_grid_for(change: &Change, simulation: &Simulation) -> Option<Grid> {
    match change {
        Change::Start(world) => Some(world.grid()),
        Change::Edit(Edit::SetTopology(topology)) => {
            let present = simulation.blank().grid();
            Some(Grid { size: topology.size().unwrap_or(present.size), ..present })
        }
        Change::Edit(Edit::SetRule(rule)) => Some(Grid { rule: rule.clone(), ..simulation.blank().grid() }),
        _ => None,
    }
}

/// Restores the latest checkpoint from which `goal` can be reached, or else the world's earliest state.
fn restore_nearest_state(record: &WorldRecord, goal: Moment, simulation: &mut Simulation) -> Result<(), EditError> {
    if let Some(checkpoint) = record.nearest_checkpoint(goal) {
        return Ok(checkpoint.capture.restore(simulation)?);
    }
    match &record.earliest {
        EarliestState::Captured(capture) => Ok(capture.restore(simulation)?),
        EarliestState::World => Ok(simulation.replace(&record.world)?),
        EarliestState::Lost => Err(EditError::Forgotten),
    }
}
