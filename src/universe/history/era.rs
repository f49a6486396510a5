//! One world, from when it was started until another took its place.

use super::Edit;
use crate::universe::{Capture, Start, World};

pub struct Era {
    pub world: World,
    pub number: u64,
    pub beginning: Beginning,
    /// In order of their generations.
    pub steps: Vec<Step>,
    pub checkpoints: Vec<Checkpoint>,
    /// The generation at which the next era began.
    pub left_at: u64,
}

/// The earliest state that can be had again.
pub enum Beginning {
    /// The world's own start, which for a soup is a seed.
    World,
    /// What followed a change that was too large to keep.
    Captured(Box<Capture>),
    /// Likewise, and the cells were too many to keep as well.
    Lost,
}

pub struct Step {
    pub edit: Edit,
    pub made_at: u64,
    pub joins_previous: bool,
}

pub struct Checkpoint {
    /// How many of the era's steps it has had.
    pub steps: usize,
    pub capture: Capture,
}

/// A state of an era's cells. Along one course of events, a later one compares greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub generation: u64,
    pub steps: usize,
}

impl Checkpoint {
    pub fn moment(&self) -> Moment {
        Moment { generation: self.capture.generation(), steps: self.steps }
    }
}

impl Era {
    pub fn new(world: World, beginning: Beginning, number: u64) -> Self {
        Self { world, number, beginning, steps: Vec::new(), checkpoints: Vec::new(), left_at: 0 }
    }

    pub fn first_generation(&self) -> Option<u64> {
        match &self.beginning {
            Beginning::World => Some(self.world.first_generation()),
            Beginning::Captured(capture) => Some(capture.generation()),
            Beginning::Lost => None,
        }
    }

    /// A generation, with those of the first `active` steps that were made by then.
    pub fn moment_at(&self, generation: u64, active: usize) -> Moment {
        Moment { generation, steps: self.steps[..active].partition_point(|step| step.made_at <= generation) }
    }

    /// Whether running on from one moment comes to the other. It may have gone past a step without it.
    pub fn leads(&self, from: Moment, to: Moment) -> bool {
        let first_missing = self.steps[..to.steps].get(from.steps);
        from.steps <= to.steps && from.generation <= first_missing.map_or(to.generation, |step| step.made_at)
    }

    pub fn nearest_checkpoint(&self, to: Moment) -> Option<&Checkpoint> {
        let usable = self.checkpoints.iter().filter(|checkpoint| self.leads(checkpoint.moment(), to));
        usable.max_by_key(|checkpoint| checkpoint.moment())
    }

    /// The generations that a checkpoint saves over the one before it.
    pub fn worth(&self, checkpoint: &Checkpoint) -> u64 {
        let own = checkpoint.moment();
        let earlier =
            self.checkpoints.iter().map(Checkpoint::moment).filter(|&other| other < own && self.leads(other, own));
        let before = earlier.map(|moment| moment.generation).max().or(self.first_generation());
        own.generation - before.unwrap_or(own.generation)
    }

    /// What its pattern holds in memory.
    pub fn world_bytes(&self) -> u64 {
        let pattern = if let Start::Pattern { pattern, .. } = &self.world.start { pattern.bytes_held() } else { 0 };
        size_of::<Self>() as u64 + pattern
    }

    /// What cannot be thinned out, apart from the world.
    pub fn record_bytes(&self) -> u64 {
        let beginning = if let Beginning::Captured(capture) = &self.beginning { capture.bytes() } else { 0 };
        beginning + self.steps.iter().map(|step| step.edit.bytes()).sum::<u64>()
    }
}
