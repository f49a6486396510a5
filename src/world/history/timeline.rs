//! `History`: makes changes to a simulation, and takes it to any state that it has had.

use std::time::{Duration, Instant};

use super::checkpoints::{Checkpointer, Store};
use super::record::{EarliestState, Moment, RecordedEdit, WorldRecord};
use super::records::Records;
use super::{Change, HistoryBudget};
use crate::engine::{Backend, Grid};
use crate::world::SimulationError;
use crate::world::WorldSpec;
use crate::world::editing::{Edit, EditError};
use crate::world::simulation::{Capture, Simulation};

pub struct History {
    pub(super) records: Records,
    /// How many of the present world's edits are not undone, and how many of those the simulation has had.
    active: usize,
    applied: usize,
    /// Generations shortly before a replay's goal, the earliest last. Checkpoints there make the next step back quick.
    waypoints: Vec<u64>,
    /// The simulation's generation when it was last advanced.
    reached: u64,
    revision: u64,
    pub(super) budget: HistoryBudget,
    checkpointer: Checkpointer,
}

impl History {
    pub fn new(world: WorldSpec, budget: HistoryBudget) -> Self {
        Self {
            records: Records::new(WorldRecord::new(world, EarliestState::World, 0)),
            active: 0,
            applied: 0,
            waypoints: Vec::new(),
            reached: 0,
            revision: 0,
            budget,
            checkpointer: Checkpointer::default(),
        }
    }

    /// Builds the simulation: at first from its world, and after a lost device from its last
    /// checkpoint. Also returns the generation by which it will have had its edits again.
    pub fn begin(&mut self, backend: &Backend) -> Result<(Simulation, u64), SimulationError> {
        self.checkpointer.abandon();
        if self.records.present().first_generation().is_none() {
            *self = Self::new(self.world().clone(), self.budget);
        }
        let record = self.records.present();
        let last_edit = record.edits[..self.applied].last().map_or(0, |recorded| recorded.made_at);
        let checkpoint =
            record.nearest_checkpoint(Moment { generation: self.reached.max(last_edit), edits: self.applied });
        let simulation = match (checkpoint, &record.earliest) {
            (Some(checkpoint), _) => checkpoint.capture.to_simulation(backend)?,
            (None, EarliestState::Captured(capture)) => capture.to_simulation(backend)?,
            (None, _) => Simulation::new(&record.world, backend)?,
        };
        self.applied = checkpoint.map_or(0, |checkpoint| checkpoint.edits);
        self.checkpointer.replay_time = Duration::ZERO;
        let goal = last_edit.max(simulation.generation());
        Ok((simulation, goal))
    }

    /// The world that the present one grew from.
    pub fn world(&self) -> &WorldSpec {
        &self.records.present().world
    }

    /// It differs for each world that is started.
    pub fn world_number(&self) -> u64 {
        self.records.present().number
    }

    /// How far back it can go, if it can at all.
    pub fn first_generation(&self) -> Option<u64> {
        self.records.present().first_generation()
    }

    /// While this stays the same, so do the cells of each generation.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn can_undo(&self) -> bool {
        self.active > 0 || self.records.index > 0
    }

    pub fn can_redo(&self) -> bool {
        self.active < self.records.present().edits.len() || self.records.index + 1 < self.records.all.len()
    }

    pub fn budget(&self) -> u64 {
        self.budget.alone
    }

    pub fn bytes(&self) -> u64 {
        self.records.bytes()
    }

    /// Whether making this change would end what can be undone, so that the user should be asked first.
    pub fn is_too_large(&self, change: &Change, simulation: &Simulation) -> bool {
        let more = match change {
            Change::Start(_) => self.records.present().world_bytes(),
            Change::Edit(edit) => edit.bytes(),
            Change::Continue(_) => return false,
        };
        self.first_generation().is_some() && self.records.present().edit_bytes() + more > self.room(simulation)
    }

    /// Makes a change. One that `is_too_large` ends all that could be undone.
    pub fn make(&mut self, change: Change, simulation: &mut Simulation) -> Result<(), EditError> {
        self.continue_checkpoint(simulation, true)?;
        let is_kept = self.first_generation().is_some() && !self.is_too_large(&change, simulation);
        let made_at = simulation.generation();
        if is_kept && !matches!(change, Change::Continue(_)) {
            self.checkpoint_if_worthwhile(simulation)?;
        }
        match &change {
            Change::Start(world) => self.make_room_for(&world.grid(), simulation),
            Change::Edit(Edit::SetTopology(topology)) => {
                let grid = simulation.blank().grid();
                self.make_room_for(&Grid { size: topology.size().unwrap_or(grid.size), ..grid }, simulation)
            }
            Change::Edit(Edit::SetRule(rule)) => {
                self.make_room_for(&Grid { rule: rule.clone(), ..simulation.blank().grid() }, simulation)
            }
            _ => {}
        }
        let started = Instant::now();
        match &change {
            Change::Start(world) => self.replacing(simulation, |_, simulation| Ok(simulation.replace(world)?))?,
            Change::Edit(edit) | Change::Continue(edit) => edit.apply(simulation)?,
        }
        self.checkpointer.replay_time += started.elapsed();
        self.discard_future();
        let joins_previous = matches!(change, Change::Continue(_)) && self.applied > 0;
        match change {
            Change::Start(world) => {
                self.records.present_mut().left_at = made_at;
                self.records.all.retain(|_| is_kept);
                self.records.all.push(WorldRecord::new(world, EarliestState::World, self.revision));
                self.records.index = self.records.all.len() - 1;
                self.applied = 0;
                self.checkpointer = Checkpointer::default();
            }
            Change::Edit(edit) | Change::Continue(edit) if is_kept => {
                self.records.present_mut().edits.push(RecordedEdit { edit, made_at, joins_previous });
                self.applied += 1;
            }
            _ if self.first_generation().is_some() => self.forget_past(simulation)?,
            _ => {}
        }
        self.active = self.applied;
        self.trim(simulation);
        Ok(())
    }

    fn discard_future(&mut self) {
        self.records.all.truncate(self.records.index + 1);
        let record = self.records.present_mut();
        record.edits.truncate(self.applied);
        record.checkpoints.retain(|checkpoint| checkpoint.edits <= self.applied);
        self.waypoints.clear();
        self.revision += 1;
    }

    /// Forgets everything before the present.
    fn forget_past(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let lost = vec![WorldRecord::new(self.world().clone(), EarliestState::Lost, self.world_number())];
        self.records.all = lost;
        self.records.index = 0;
        self.active = 0;
        self.applied = 0;
        // Half is left for the edits to come.
        let max_bytes = self.room(simulation) / 2;
        if let Some(capture) = Capture::take(simulation, None, max_bytes)? {
            self.records.all[0].earliest = EarliestState::Captured(Box::new(capture));
        }
        Ok(())
    }

    /// A grid too large to be held twice is freed before the next is made, so a failure may lose it.
    fn replacing(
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

    /// Takes back the last change. Returns the generation at which it was made, which `advance` is to reach.
    pub fn undo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>, EditError> {
        let edits = &self.records.present().edits[..self.active];
        let (record, active, goal) = match edits.iter().rposition(|recorded| !recorded.joins_previous) {
            Some(first) => (self.records.index, first, edits[first].made_at),
            None if self.records.index == 0 => return Ok(None),
            None => (
                self.records.index - 1,
                self.records.all[self.records.index - 1].edits.len(),
                self.records.all[self.records.index - 1].left_at,
            ),
        };
        self.seek(simulation, (record, active), goal).map(Some)
    }

    /// The opposite of `undo`.
    pub fn redo(&mut self, simulation: &mut Simulation) -> Result<Option<u64>, EditError> {
        let edits = &self.records.present().edits;
        let (record, active, goal) = match edits.get(self.active + 1..) {
            Some(rest) => {
                let last = self.active + rest.iter().take_while(|recorded| recorded.joins_previous).count();
                (self.records.index, last + 1, edits[last].made_at)
            }
            None if self.records.index + 1 == self.records.all.len() => return Ok(None),
            None => (self.records.index + 1, 0, 0),
        };
        self.seek(simulation, (record, active), goal).map(Some)
    }

    /// Prepares to reach any generation. Returns it, or the earliest that there is, as the goal for `advance`.
    pub fn go_to(&mut self, simulation: &mut Simulation, generation: u64) -> Result<u64, EditError> {
        self.seek(simulation, (self.records.index, self.active), generation)
    }

    /// Puts the simulation in the latest known state from which it will come to `goal`.
    fn seek(
        &mut self,
        simulation: &mut Simulation,
        (index, active): (usize, usize),
        goal: u64,
    ) -> Result<u64, EditError> {
        self.continue_checkpoint(simulation, true)?;
        let record = &self.records.all[index];
        let goal = record.moment_at(goal.max(record.first_generation().unwrap_or(0)), active);
        let now = Moment { generation: simulation.generation(), edits: self.applied };
        let nearest = record.nearest_checkpoint(goal).map(|checkpoint| checkpoint.moment());
        if index != self.records.index || !record.leads(now, goal) || nearest > Some(now) {
            self.replacing(simulation, |history, simulation| {
                let record = &history.records.all[index];
                match (record.nearest_checkpoint(goal), &record.earliest) {
                    (Some(checkpoint), _) => Ok(checkpoint.capture.restore(simulation)?),
                    (None, EarliestState::Captured(capture)) => Ok(capture.restore(simulation)?),
                    (None, EarliestState::World) => Ok(simulation.replace(&record.world)?),
                    (None, EarliestState::Lost) => Err(EditError::Forgotten),
                }
            })?;
            self.applied = nearest.map_or(0, |moment| moment.edits);
            self.checkpointer.replay_time = Duration::ZERO;
            let earlier = [48, 768, 12_288].into_iter().filter_map(|distance| goal.generation.checked_sub(distance));
            self.waypoints = earlier.collect();
        }
        self.revision += u64::from((index, active) != (self.records.index, self.active));
        self.records.index = index;
        self.active = active;
        self.trim(simulation);
        self.apply_due_edits(simulation).map(|()| goal.generation)
    }

    /// `Simulation::advance`, with the edits that fall due and a checkpoint now and then.
    pub fn advance(&mut self, simulation: &mut Simulation, goal: u64, budget: Duration) -> Result<(), EditError> {
        self.apply_due_edits(simulation)?;
        let started = Instant::now();
        let generation = simulation.generation();
        let bytes = simulation.host_bytes();
        self.reached = generation;
        self.waypoints.retain(|&waypoint| waypoint > generation);
        let next_edit = self.records.present().edits[..self.active].get(self.applied).map(|recorded| recorded.made_at);
        simulation.advance(next_edit.into_iter().chain(self.waypoints.last().copied()).fold(goal, u64::min), budget)?;
        if goal <= generation {
            return self.continue_checkpoint(simulation, true);
        }
        self.checkpointer.replay_time += started.elapsed();
        if simulation.host_bytes() != bytes {
            self.trim(simulation);
        }
        self.reached = simulation.generation();
        if self.waypoints.last() == Some(&simulation.generation()) {
            self.checkpoint_if_worthwhile(simulation)?;
        }
        if self.checkpointer.is_due(simulation) {
            self.start_checkpoint(simulation)?;
        }
        self.continue_checkpoint(simulation, false)?;
        self.apply_due_edits(simulation)
    }

    fn apply_due_edits(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let started = Instant::now();
        let pending = &self.records.present().edits[self.applied..self.active];
        let generation = simulation.generation();
        for recorded in pending.iter().take_while(|recorded| recorded.made_at <= generation) {
            // One that fails counts as undone, or it would fail again at every turn.
            recorded.edit.apply(simulation).inspect_err(|_| self.active = self.applied)?;
            self.applied += 1;
        }
        self.checkpointer.replay_time += started.elapsed();
        Ok(())
    }

    /// The bytes that history may take beside this simulation.
    fn room(&self, simulation: &Simulation) -> u64 {
        self.budget.beside(simulation.host_bytes())
    }

    fn trim(&mut self, simulation: &Simulation) {
        self.records.trim(self.room(simulation), simulation.generation());
    }

    /// Frees the memory that a new grid will need, unless that grid is going to be refused.
    fn make_room_for(&mut self, grid: &Grid, simulation: &Simulation) {
        let backend = simulation.backend();
        if backend.fits(grid) {
            let both = backend.hardware().host_bytes(grid) + backend.hardware().host_bytes(&simulation.blank().grid());
            self.records.trim(self.budget.beside(both), simulation.generation());
        }
    }

    fn checkpoint_if_worthwhile(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        if self.checkpointer.is_worthwhile(simulation) { self.checkpoint(simulation) } else { Ok(()) }
    }

    /// Takes one of the present generation, and waits for it.
    pub(super) fn checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        self.continue_checkpoint(simulation, true)?;
        simulation.wait_idle()?;
        self.start_checkpoint(simulation)?;
        self.continue_checkpoint(simulation, true)
    }

    fn start_checkpoint(&mut self, simulation: &mut Simulation) -> Result<(), EditError> {
        let store = Store { room: self.room(simulation), edits: self.applied, records: &mut self.records };
        Ok(self.checkpointer.start(simulation, &store)?)
    }

    fn continue_checkpoint(&mut self, simulation: &mut Simulation, waits: bool) -> Result<(), EditError> {
        let mut store = Store { room: self.room(simulation), edits: self.applied, records: &mut self.records };
        Ok(self.checkpointer.proceed(simulation, &mut store, waits)?)
    }
}
