//! Undo, redo and rewind.
//!
//! Life cannot be run backwards, so history keeps each world's start and the edits made to it. Any
//! earlier state is reached by running again from there, or from a checkpoint on the way. Rewinding
//! keeps the later edits, which happen again when their generations come. A new edit discards them.

mod edit;
mod era;
mod keeping;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub use edit::{Change, Edit};
pub use keeping::Allowance;

use super::{Universe, UniverseError, World};
use crate::engine::{Backend, Grid};
use era::{Beginning, Era, Moment, Step};

pub struct History {
    eras: Vec<Era>,
    /// The era that the universe is in. Later ones have been undone.
    present: usize,
    /// How many of its steps are not undone, and how many of those the universe has had.
    active: usize,
    applied: usize,
    /// Generations shortly before a replay's goal, the earliest last. Checkpoints there make the next step back quick.
    waypoints: Vec<u64>,
    /// The universe's generation when it was last advanced.
    reached: u64,
    /// Changes whenever the course of events does.
    revision: u64,
    allowance: Allowance,
    /// How long it would take to reach the present from the nearest checkpoint.
    work: Duration,
    /// How long the last checkpoint of this world took.
    checkpoint_time: Option<Duration>,
    next_checkpoint: Option<keeping::NextCheckpoint>,
}

impl History {
    pub fn new(world: World, allowance: Allowance) -> Self {
        Self {
            eras: vec![Era::new(world, Beginning::World, 0)],
            present: 0,
            active: 0,
            applied: 0,
            waypoints: Vec::new(),
            reached: 0,
            revision: 0,
            allowance,
            work: Duration::ZERO,
            checkpoint_time: None,
            next_checkpoint: None,
        }
    }

    /// Builds the universe: at first from its world, and after a lost device from its last
    /// checkpoint. Also returns the generation by which it will have had its edits again.
    pub fn begin(&mut self, backend: &Backend) -> Result<(Universe, u64), UniverseError> {
        self.next_checkpoint = None;
        if self.era().first_generation().is_none() {
            *self = Self::new(self.world().clone(), self.allowance);
        }
        let era = &self.eras[self.present];
        let last_edit = era.steps[..self.applied].last().map_or(0, |step| step.made_at);
        let checkpoint =
            era.nearest_checkpoint(Moment { generation: self.reached.max(last_edit), steps: self.applied });
        let universe = match (checkpoint, &era.beginning) {
            (Some(checkpoint), _) => checkpoint.capture.revive(backend)?,
            (None, Beginning::Captured(capture)) => capture.revive(backend)?,
            (None, _) => Universe::new(&era.world, backend)?,
        };
        (self.applied, self.work) = (checkpoint.map_or(0, |checkpoint| checkpoint.steps), Duration::ZERO);
        let goal = last_edit.max(universe.generation());
        Ok((universe, goal))
    }

    fn era(&self) -> &Era {
        &self.eras[self.present]
    }

    /// The world that the present one grew from.
    pub fn world(&self) -> &World {
        &self.era().world
    }

    /// Tells one world from another that was started before or after it.
    pub fn world_number(&self) -> u64 {
        self.era().number
    }

    /// How far back it can go, if it can at all.
    pub fn first_generation(&self) -> Option<u64> {
        self.era().first_generation()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn can_undo(&self) -> bool {
        self.active > 0 || self.present > 0
    }

    pub fn can_redo(&self) -> bool {
        self.active < self.era().steps.len() || self.present + 1 < self.eras.len()
    }

    /// Makes a change. One that `is_too_large` ends all that could be undone.
    pub fn make(&mut self, change: Change, universe: &mut Universe) -> Result<(), UniverseError> {
        self.continue_checkpoint(universe, true)?;
        let (is_kept, made_at) =
            (self.first_generation().is_some() && !self.is_too_large(&change, universe), universe.generation());
        if is_kept && !matches!(change, Change::Continue(_)) {
            self.checkpoint_if_dear(universe)?;
        }
        match &change {
            Change::Start(world) => self.make_room_for(&world.grid(), universe),
            Change::Edit(Edit::SetBoard(size, _)) => {
                self.make_room_for(&Grid { size: *size, ..universe.grid().clone() }, universe)
            }
            Change::Edit(Edit::SetRule(rule)) => {
                self.make_room_for(&Grid { rule: rule.clone(), ..universe.grid().clone() }, universe)
            }
            _ => {}
        }
        let started = Instant::now();
        match &change {
            Change::Start(world) => self.replacing(universe, |_, universe| universe.replace(world))?,
            Change::Edit(edit) | Change::Continue(edit) => edit.apply(universe)?,
        }
        self.work += started.elapsed();
        self.discard_future();
        let joins_previous = matches!(change, Change::Continue(_)) && self.applied > 0;
        match change {
            Change::Start(world) => {
                self.eras[self.present].left_at = made_at;
                self.eras.retain(|_| is_kept);
                self.eras.push(Era::new(world, Beginning::World, self.revision));
                (self.present, self.applied) = (self.eras.len() - 1, 0);
                (self.work, self.checkpoint_time) = (Duration::ZERO, None);
            }
            Change::Edit(edit) | Change::Continue(edit) if is_kept => {
                self.eras[self.present].steps.push(Step { edit, made_at, joins_previous });
                self.applied += 1;
            }
            _ if self.first_generation().is_some() => self.begin_anew(universe)?,
            _ => {}
        }
        self.active = self.applied;
        self.trim(universe, self.room(universe));
        Ok(())
    }

    fn discard_future(&mut self) {
        self.eras.truncate(self.present + 1);
        let era = &mut self.eras[self.present];
        era.steps.truncate(self.applied);
        era.checkpoints.retain(|checkpoint| checkpoint.steps <= self.applied);
        self.waypoints.clear();
        self.revision += 1;
    }

    /// Forgets everything before the present.
    fn begin_anew(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        let lost = vec![Era::new(self.world().clone(), Beginning::Lost, self.world_number())];
        (self.eras, self.present, self.active, self.applied) = (lost, 0, 0, 0);
        // Half is left for the edits to come.
        if let Some(capture) = universe.capture(None, self.room(universe) / 2)? {
            self.eras[0].beginning = Beginning::Captured(Box::new(capture));
        }
        Ok(())
    }

    /// A grid too large to be held twice is freed before the next is made, so a failure may lose it.
    fn replacing(
        &mut self,
        universe: &mut Universe,
        replace: impl FnOnce(&Self, &mut Universe) -> Result<(), UniverseError>,
    ) -> Result<(), UniverseError> {
        let size = universe.size();
        let replaced = replace(self, universe);
        if replaced.is_err() && universe.size() != size {
            self.begin_anew(universe)?;
        }
        replaced
    }

    /// Takes back the last change. Returns the generation at which it was made, which `advance` is to reach.
    pub fn undo(&mut self, universe: &mut Universe) -> Result<Option<u64>, UniverseError> {
        let steps = &self.era().steps[..self.active];
        let (era, active, goal) = match steps.iter().rposition(|step| !step.joins_previous) {
            Some(first) => (self.present, first, steps[first].made_at),
            None if self.present == 0 => return Ok(None),
            None => (self.present - 1, self.eras[self.present - 1].steps.len(), self.eras[self.present - 1].left_at),
        };
        self.set_out(universe, (era, active), goal).map(Some)
    }

    /// The opposite of `undo`.
    pub fn redo(&mut self, universe: &mut Universe) -> Result<Option<u64>, UniverseError> {
        let steps = &self.era().steps;
        let (era, active, goal) = match steps.get(self.active + 1..) {
            Some(rest) => {
                let last = self.active + rest.iter().take_while(|step| step.joins_previous).count();
                (self.present, last + 1, steps[last].made_at)
            }
            None if self.present + 1 == self.eras.len() => return Ok(None),
            None => (self.present + 1, 0, 0),
        };
        self.set_out(universe, (era, active), goal).map(Some)
    }

    /// Sets out for any generation. Returns it, or the first that there is, for `advance` to reach.
    pub fn go_to(&mut self, universe: &mut Universe, generation: u64) -> Result<u64, UniverseError> {
        self.set_out(universe, (self.present, self.active), generation)
    }

    /// Puts the universe in the latest known state from which it will come to `goal`.
    fn set_out(
        &mut self,
        universe: &mut Universe,
        (index, active): (usize, usize),
        goal: u64,
    ) -> Result<u64, UniverseError> {
        self.continue_checkpoint(universe, true)?;
        let era = &self.eras[index];
        let goal = era.moment_at(goal.max(era.first_generation().unwrap_or(0)), active);
        let now = Moment { generation: universe.generation(), steps: self.applied };
        let nearest = era.nearest_checkpoint(goal).map(|checkpoint| checkpoint.moment());
        if index != self.present || !era.leads(now, goal) || nearest > Some(now) {
            self.replacing(universe, |history, universe| {
                let era = &history.eras[index];
                match (era.nearest_checkpoint(goal), &era.beginning) {
                    (Some(checkpoint), _) => checkpoint.capture.restore(universe),
                    (None, Beginning::Captured(capture)) => capture.restore(universe),
                    (None, Beginning::World) => universe.replace(&era.world),
                    (None, Beginning::Lost) => Err(UniverseError::Forgotten),
                }
            })?;
            (self.applied, self.work) = (nearest.map_or(0, |moment| moment.steps), Duration::ZERO);
            let earlier = [48, 768, 12_288].into_iter().filter_map(|distance| goal.generation.checked_sub(distance));
            self.waypoints = earlier.collect();
        }
        self.revision += u64::from((index, active) != (self.present, self.active));
        (self.present, self.active) = (index, active);
        self.trim(universe, self.room(universe));
        self.apply_due_steps(universe).map(|()| goal.generation)
    }

    /// `Universe::advance`, with the edits that fall due and a checkpoint now and then.
    pub fn advance(&mut self, universe: &mut Universe, goal: u64, budget: Duration) -> Result<(), UniverseError> {
        self.apply_due_steps(universe)?;
        let (started, generation, size) = (Instant::now(), universe.generation(), universe.size());
        self.reached = generation;
        self.waypoints.retain(|&waypoint| waypoint > generation);
        let next_step = self.era().steps[..self.active].get(self.applied).map(|step| step.made_at);
        universe.advance(next_step.into_iter().chain(self.waypoints.last().copied()).fold(goal, u64::min), budget)?;
        if goal <= generation {
            return self.continue_checkpoint(universe, true);
        }
        self.work += started.elapsed();
        if universe.size() != size {
            self.trim(universe, self.room(universe));
        }
        self.reached = universe.generation();
        if self.waypoints.last() == Some(&universe.generation()) {
            self.checkpoint_if_dear(universe)?;
        }
        self.checkpoint_if_due(universe)?;
        self.apply_due_steps(universe)
    }

    fn apply_due_steps(&mut self, universe: &mut Universe) -> Result<(), UniverseError> {
        let started = Instant::now();
        let pending = &self.eras[self.present].steps[self.applied..self.active];
        let generation = universe.generation();
        for step in pending.iter().take_while(|step| step.made_at <= generation) {
            // One that fails counts as undone, or it would fail again at every turn.
            step.edit.apply(universe).inspect_err(|_| self.active = self.applied)?;
            self.applied += 1;
        }
        self.work += started.elapsed();
        Ok(())
    }
}
