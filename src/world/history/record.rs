//! What history keeps of one world, from when it was started until another took its place.

use crate::world::editing::Edit;
use crate::world::simulation::Capture;
use crate::world::{Start, WorldSpec};

pub struct WorldRecord {
    pub world: WorldSpec,
    pub number: u64,
    pub earliest: EarliestState,
    /// In order of their generations.
    pub edits: Vec<RecordedEdit>,
    pub checkpoints: Vec<Checkpoint>,
    /// The generation at which the next world began.
    pub left_at: u64,
}

/// The earliest state that can be had again.
pub enum EarliestState {
    /// The world's own start, which for a soup is a seed.
    World,
    /// The cells just after a change that was too large to keep.
    Captured(Box<Capture>),
    /// There is none, since both a change and the cells after it were too large to keep.
    Lost,
}

pub struct RecordedEdit {
    pub edit: Edit,
    pub made_at: u64,
    pub joins_previous: bool,
}

pub struct Checkpoint {
    /// How many of the world's edits it has had.
    pub edits: usize,
    pub capture: Capture,
}

/// A state of a world's cells. If one leads to another, the later one compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub generation: u64,
    pub edits: usize,
}

impl Checkpoint {
    pub fn moment(&self) -> Moment {
        Moment { generation: self.capture.generation(), edits: self.edits }
    }
}

impl WorldRecord {
    pub fn new(world: WorldSpec, earliest: EarliestState, number: u64) -> Self {
        Self { world, number, earliest, edits: Vec::new(), checkpoints: Vec::new(), left_at: 0 }
    }

    pub fn first_generation(&self) -> Option<u64> {
        match &self.earliest {
            EarliestState::World => Some(self.world.first_generation()),
            EarliestState::Captured(capture) => Some(capture.generation()),
            EarliestState::Lost => None,
        }
    }

    /// A generation, with those of the first `active` edits that were made by then.
    pub fn moment_at(&self, generation: u64, active: usize) -> Moment {
        Moment { generation, edits: self.edits[..active].partition_point(|recorded| recorded.made_at <= generation) }
    }

    /// Whether running on from one moment comes to the other. It does not if `from` is past an edit that it lacks.
    pub fn leads(&self, from: Moment, to: Moment) -> bool {
        let first_missing = self.edits[..to.edits].get(from.edits);
        from.edits <= to.edits && from.generation <= first_missing.map_or(to.generation, |recorded| recorded.made_at)
    }

    pub fn nearest_checkpoint(&self, to: Moment) -> Option<&Checkpoint> {
        let usable = self.checkpoints.iter().filter(|checkpoint| self.leads(checkpoint.moment(), to));
        usable.max_by_key(|checkpoint| checkpoint.moment())
    }

    /// The generations that a checkpoint saves over the one before it.
    pub fn generations_saved(&self, checkpoint: &Checkpoint) -> u64 {
        let own = checkpoint.moment();
        let earlier =
            self.checkpoints.iter().map(Checkpoint::moment).filter(|&other| other < own && self.leads(other, own));
        let before = earlier.map(|moment| moment.generation).max().or(self.first_generation());
        own.generation - before.unwrap_or(own.generation)
    }

    /// The memory that its pattern takes.
    pub fn world_bytes(&self) -> u64 {
        let pattern = if let Start::Pattern { pattern, .. } = &self.world.start { pattern.bytes_held() } else { 0 };
        size_of::<Self>() as u64 + pattern
    }

    /// The edits and the earliest state, which cannot be dropped as checkpoints can.
    pub fn edit_bytes(&self) -> u64 {
        let earliest = if let EarliestState::Captured(capture) = &self.earliest { capture.bytes() } else { 0 };
        earliest + self.edits.iter().map(|recorded| recorded.edit.bytes()).sum::<u64>()
    }

    pub fn checkpoint_bytes(&self) -> u64 {
        self.checkpoints.iter().map(|kept| kept.capture.bytes()).sum()
    }
}
