//! What history keeps of one world, from when it was started until another took its place.

use std::sync::Arc;

use super::Past;
use crate::world::editing::Edit;
use crate::world::simulation::Capture;
use crate::world::{Start, WorldSpec};

pub struct WorldRecord {
    pub world: WorldSpec,
    /// A number that differs for each world that is started.
    pub number: u64,
    pub earliest: EarliestState,
    /// The world's edits in order of their generations, including those that have been undone.
    pub edits: Vec<RecordedEdit>,
    pub checkpoints: Vec<Checkpoint>,
    /// The generation that this world had reached when the next world replaced it.
    pub left_at: u64,
}

/// The earliest state of a world that can be restored.
pub enum EarliestState {
    /// The world's own start, which for a soup is a seed.
    World,
    /// The cells just after a change that was too large to keep.
    Captured(Arc<Capture>),
    /// No state can be restored, since both a change and the cells after it were too large to keep.
    Lost,
}

pub struct RecordedEdit {
    pub edit: Edit,
    /// The generation at which the edit was made.
    pub made_at: u64,
    /// Whether the edit is undone and redone together with the one before it.
    pub joins_previous: bool,
}

/// A copy of the cells, from which a replay can start instead of from the world's earliest state.
pub struct Checkpoint {
    /// The number of the world's edits that had been applied to the cells.
    pub applied_edits: usize,
    pub capture: Arc<Capture>,
}

/// Identifies one state of a world's cells. If one moment leads to another, the later one compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub generation: u64,
    /// The number of the world's edits that have been applied to the cells.
    pub applied_edits: usize,
}

impl Checkpoint {
    pub fn moment(&self) -> Moment {
        Moment { generation: self.capture.generation(), applied_edits: self.applied_edits }
    }
}

impl WorldRecord {
    pub fn new(world: WorldSpec, earliest: EarliestState, number: u64) -> Self {
        Self { world, number, earliest, edits: Vec::new(), checkpoints: Vec::new(), left_at: 0 }
    }

    /// Returns the earliest generation that can be restored, or `None` if the world's past is lost.
    pub fn first_generation(&self) -> Option<u64> {
        match &self.earliest {
            EarliestState::World => Some(self.world.first_generation()),
            EarliestState::Captured(capture) => Some(capture.generation()),
            EarliestState::Lost => None,
        }
    }

    /// Returns the moment at `generation`, once every edit that is due by then has been applied. Only the first
    /// `active_edits` edits count, since the others are undone.
    pub fn moment_at(&self, generation: u64, active_edits: usize) -> Moment {
        let applied_edits = self.edits[..active_edits].partition_point(|recorded| recorded.made_at <= generation);
        Moment { generation, applied_edits }
    }

    /// Returns whether stepping on from `from`, with each edit applied at its generation, reaches `to`.
    pub fn can_reach(&self, from: Moment, to: Moment) -> bool {
        if from.applied_edits > to.applied_edits {
            return false;
        }
        match self.edits[from.applied_edits..to.applied_edits].first() {
            // An edit cannot be applied to cells that are already past its generation.
            Some(first_missing) => from.generation <= first_missing.made_at,
            None => from.generation <= to.generation,
        }
    }

    /// Returns the latest checkpoint from which `to` can be reached.
    pub fn nearest_checkpoint(&self, to: Moment) -> Option<&Checkpoint> {
        let usable = self.checkpoints.iter().filter(|checkpoint| self.can_reach(checkpoint.moment(), to));
        usable.max_by_key(|checkpoint| checkpoint.moment())
    }

    /// Returns what leads up to the moment `now`, or `None` if the world's past is lost.
    pub fn past(&self, now: Moment) -> Option<Past> {
        let earliest = match &self.earliest {
            EarliestState::World => None,
            EarliestState::Captured(capture) => Some((0, capture.clone())),
            EarliestState::Lost => return None,
        };
        let mut usable: Vec<&Checkpoint> =
            self.checkpoints.iter().filter(|checkpoint| self.can_reach(checkpoint.moment(), now)).collect();
        usable.sort_by_key(|checkpoint| std::cmp::Reverse(checkpoint.moment()));
        let (after, before): (Vec<&Checkpoint>, Vec<&Checkpoint>) =
            usable.into_iter().partition(|checkpoint| checkpoint.applied_edits == now.applied_edits);
        let latest_before = before.first().map(|checkpoint| (checkpoint.applied_edits, checkpoint.capture.clone()));
        Some(Past {
            world: self.world.clone(),
            before_last_edit: latest_before.or(earliest),
            edits: self.edits[..now.applied_edits]
                .iter()
                .map(|recorded| (recorded.made_at, recorded.edit.clone()))
                .collect(),
            after_last_edit: after.into_iter().map(|checkpoint| checkpoint.capture.clone()).collect(),
        })
    }

    /// Returns the number of generations that a replay saves by starting from `checkpoint`, rather than from the
    /// checkpoint before it or from the earliest state.
    pub fn generations_saved(&self, checkpoint: &Checkpoint) -> u64 {
        let own = checkpoint.moment();
        let moments = self.checkpoints.iter().map(Checkpoint::moment);
        let earlier = moments.filter(|&other| other < own && self.can_reach(other, own));
        let previous_generation = earlier.map(|moment| moment.generation).max().or(self.first_generation());
        previous_generation.map_or(0, |previous| own.generation - previous)
    }

    /// Returns the memory that the record itself and the world's pattern take.
    pub fn world_bytes(&self) -> u64 {
        let pattern = if let Start::Pattern { pattern, .. } = &self.world.start { pattern.bytes_held() } else { 0 };
        size_of::<Self>() as u64 + pattern
    }

    /// Returns the memory that the edits and the earliest state take. Unlike checkpoints, these cannot be dropped.
    pub fn edit_bytes(&self) -> u64 {
        let earliest = if let EarliestState::Captured(capture) = &self.earliest { capture.bytes() } else { 0 };
        earliest + self.edits.iter().map(|recorded| recorded.edit.bytes()).sum::<u64>()
    }

    pub fn checkpoint_bytes(&self) -> u64 {
        self.checkpoints.iter().map(|checkpoint| checkpoint.capture.bytes()).sum()
    }
}
