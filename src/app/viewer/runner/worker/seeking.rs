//! Takes the world to another generation: stepping, rewinding, undo, redo, and the search for an object's origin.

use std::time::{Duration, Instant};

use super::Worker;
use super::mode::{HistoryReplay, Mode};
use crate::app::viewer::runner::origin::{LEAD_IN, OriginSearch, SearchStep};
use crate::app::viewer::runner::{Event, Seek};
use crate::census::PeriodicObject;
use crate::support::wording::grouped;
use crate::world::SimulationError;
use crate::world::editing::{Edit, EditError};

/// A replay first reports its progress after this long, so that a short replay reports none.
const FIRST_PROGRESS_DELAY: Duration = Duration::from_millis(300);

/// The time between a replay's later reports of its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// While no more than this many steps forwards are still to be made, a step back cancels one of them. With more to be
/// made, it rewinds from the present generation.
const MAX_STEPS_TYPED_AHEAD: u64 = 16;

impl Worker<'_> {
    /// Returns the generation at which the world will pause, or the present one if it is paused or playing.
    pub(super) fn intended_generation(&self) -> u64 {
        match self.mode {
            Mode::GoingTo(goal) | Mode::Replaying(HistoryReplay { goal, .. }) => goal,
            Mode::Paused | Mode::Playing(_) | Mode::PlayingUntilSettled(_) => self.world.simulation.generation(),
        }
    }

    pub(super) fn seek(&mut self, seek: Seek) -> Result<(), EditError> {
        let world_number = self.world.history.world_number();
        match seek {
            Seek::Forward(count) => self.step_forward(count),
            Seek::Back => self.step_back()?,
            Seek::To(generation) => self.go_to(generation)?,
            Seek::Undo => match self.world.history.undo(&mut self.world.simulation)? {
                Some(goal) => {
                    self.replay_undo_or_redo(goal, world_number);
                    if let Some(&Edit::Move { from, .. }) = self.world.history.first_undone_edit() {
                        (self.send)(Event::Selected(from));
                    }
                }
                None => (self.send)(Event::Notice("There is nothing to undo.".into())),
            },
            Seek::Redo => match self.world.history.redo(&mut self.world.simulation)? {
                Some(goal) => {
                    self.replay_undo_or_redo(goal, world_number);
                    if let Some(&Edit::Move { to, .. }) = self.world.history.last_edit() {
                        (self.send)(Event::Selected(to));
                    }
                }
                None => (self.send)(Event::Notice("There is nothing to redo.".into())),
            },
        }
        Ok(())
    }

    fn step_forward(&mut self, count: u64) {
        let goal = self.intended_generation().saturating_add(count);
        if self.mode.is_replaying() {
            self.replay_to(goal, None);
        } else {
            self.set_mode(Mode::GoingTo(goal));
        }
    }

    fn step_back(&mut self) -> Result<(), EditError> {
        let present = self.world.simulation.generation();
        if let Mode::GoingTo(goal) = &mut self.mode
            && (1..=MAX_STEPS_TYPED_AHEAD).contains(&goal.saturating_sub(present))
        {
            *goal -= 1;
            return Ok(());
        }
        let from = if let Mode::Replaying(replay) = &self.mode { replay.goal } else { present };
        let goal = self.prepare_to_reach(from.saturating_sub(1))?;
        self.replay_to(goal, None);
        Ok(())
    }

    fn go_to(&mut self, wanted: u64) -> Result<(), EditError> {
        let is_forwards = wanted > self.world.simulation.generation();
        let goal = self.prepare_to_reach(wanted)?;
        if is_forwards {
            self.set_mode(Mode::GoingTo(goal));
        } else {
            self.replay_to(goal, None);
        }
        Ok(())
    }

    /// Has history restore the best state from which to reach generation `wanted`. Returns the generation to step to,
    /// which is later than `wanted` if the world does not go back that far.
    fn prepare_to_reach(&mut self, wanted: u64) -> Result<u64, EditError> {
        self.world.changes += 1;
        let goal = self.world.history.go_to(&mut self.world.simulation, wanted)?;
        // Generation 0 stands for the world's start, wherever that is, so it needs no notice.
        if wanted != 0 && goal != wanted {
            (self.send)(Event::Notice(format!("This world goes back only to generation {}.", grouped(goal))));
        }
        Ok(goal)
    }

    /// Starts the replay that completes an undo or a redo. If that has changed to another world, it tells the window.
    fn replay_undo_or_redo(&mut self, goal: u64, previous_world_number: u64) {
        if self.world.history.world_number() != previous_world_number {
            self.reset_for_new_world();
            (self.send)(Event::Resumed(self.world.history.world().clone()));
        }
        self.replay_to(goal, None);
    }

    /// Starts to search for the generation at which an object formed. It was present at generation `seen_at`.
    pub(super) fn find_origin(&mut self, object: PeriodicObject, seen_at: u64) -> Result<(), EditError> {
        let first_generation = self.world.history.first_generation().ok_or(EditError::Forgotten)?;
        self.replay_for_search(OriginSearch::new(object, first_generation, seen_at))
    }

    /// Checks for the object in the present generation, and goes on to the search's next step.
    fn continue_search(&mut self, mut search: OriginSearch) -> Result<(), EditError> {
        search.check(&mut self.world.simulation)?;
        self.replay_for_search(search)
    }

    /// Starts a replay to the generation that the search wants to check next. If the search has its answer, the replay
    /// goes to just before the object formed.
    fn replay_for_search(&mut self, search: OriginSearch) -> Result<(), EditError> {
        match search.next() {
            SearchStep::Check(generation) => {
                let goal = self.world.history.go_to(&mut self.world.simulation, generation)?;
                self.replay_to(goal, Some(search));
            }
            SearchStep::FormedAt(generation) => {
                (self.send)(Event::Formed(search.periodic, generation));
                let goal = self.world.history.go_to(&mut self.world.simulation, generation.saturating_sub(LEAD_IN))?;
                self.replay_to(goal, None);
            }
        }
        Ok(())
    }

    /// Starts a replay from the present generation to `goal`.
    pub(super) fn replay_to(&mut self, goal: u64, search: Option<OriginSearch>) {
        let report_at = match &self.mode {
            // Replays that follow each other without a break report their progress on one schedule.
            Mode::Replaying(earlier) => earlier.report_at,
            _ => Instant::now() + FIRST_PROGRESS_DELAY,
        };
        let from = self.world.simulation.generation();
        self.set_mode(Mode::Replaying(HistoryReplay { from, goal, report_at, search }));
        self.world.note_jump();
    }

    /// Reports the replay's progress. Once the replay has reached its goal, this pauses or continues the search, and
    /// then handles the requests that were deferred.
    pub(super) fn follow_replay(&mut self) -> Result<(), SimulationError> {
        let Mode::Replaying(replay) = &mut self.mode else { return Ok(()) };
        let generation = self.world.simulation.generation();
        if Instant::now() >= replay.report_at {
            replay.report_at = Instant::now() + PROGRESS_INTERVAL;
            (self.send)(Event::Replaying(replay.fraction_done(generation)));
        }
        if generation < replay.goal {
            return Ok(());
        }
        match replay.search.take() {
            Some(search) => {
                if let Err(error) = self.continue_search(search) {
                    self.refuse(&error, "")?;
                }
            }
            None => self.set_mode(Mode::Paused),
        }
        // A deferred request may start another replay, and the rest must then wait for that one.
        while !self.mode.is_replaying()
            && let Some(request) = self.deferred.pop_front()
        {
            self.handle(request)?;
        }
        Ok(())
    }
}
