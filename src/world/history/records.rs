//! The records of all the worlds that undo and redo can reach, and what is dropped when they grow too large.

use super::record::WorldRecord;

/// The maximum number of checkpoints, over all worlds together.
const MAX_CHECKPOINTS: usize = 48;

/// The maximum number of worlds that are kept. It is limited because each world may hold its pattern's file open.
const MAX_WORLDS: usize = 64;

pub struct Records {
    /// One record for each world, the oldest first.
    pub all: Vec<WorldRecord>,
    /// The index of the world that is running. Later worlds have been undone.
    pub index: usize,
}

/// A checkpoint that `trim` might drop.
struct DropCandidate {
    world_index: usize,
    checkpoint_index: usize,
    usefulness: f64,
}

impl Records {
    pub fn new(first: WorldRecord) -> Self {
        Self { all: vec![first], index: 0 }
    }

    pub fn present(&self) -> &WorldRecord {
        &self.all[self.index]
    }

    pub fn present_mut(&mut self) -> &mut WorldRecord {
        &mut self.all[self.index]
    }

    /// Returns the memory that the records take. The present world's own pattern is left out, since it is held with or
    /// without history.
    pub fn bytes(&self) -> u64 {
        let of_record = |record: &WorldRecord| record.world_bytes() + record.edit_bytes() + record.checkpoint_bytes();
        self.all.iter().map(of_record).sum::<u64>() - self.present().world_bytes()
    }

    fn checkpoint_count(&self) -> usize {
        self.all.iter().map(|record| record.checkpoints.len()).sum()
    }

    /// Drops checkpoints, and then worlds other than the present one, until the rest fits in `max_bytes`.
    pub fn trim(&mut self, max_bytes: u64, present_generation: u64) {
        while self.bytes() > max_bytes || self.checkpoint_count() > MAX_CHECKPOINTS {
            let Some(dropped) = self.least_useful_checkpoint(present_generation) else { break };
            self.all[dropped.world_index].checkpoints.remove(dropped.checkpoint_index);
        }
        while self.all.len() > 1 && (self.bytes() > max_bytes || self.all.len() > MAX_WORLDS) {
            // The oldest worlds go first. Undone worlds go only when no earlier one is left.
            if self.index > 0 {
                self.all.remove(0);
                self.index -= 1;
            } else {
                self.all.pop();
            }
        }
    }

    /// Returns the checkpoint that saves the fewest generations for its age, so that old ones are kept farther apart.
    fn least_useful_checkpoint(&self, present_generation: u64) -> Option<DropCandidate> {
        let present_world_age = present_generation.saturating_sub(self.present().first_generation().unwrap_or(0));
        let mut least_useful: Option<DropCandidate> = None;
        for (world_index, record) in self.all.iter().enumerate() {
            // A checkpoint of another world counts as older by the present world's age, once for each world away.
            let extra_age = world_index.abs_diff(self.index) as f64 * present_world_age as f64;
            let latest_generation = if world_index == self.index { present_generation } else { record.left_at };
            for (checkpoint_index, checkpoint) in record.checkpoints.iter().enumerate() {
                let age = latest_generation.abs_diff(checkpoint.capture.generation()) as f64 + extra_age;
                let usefulness = (record.generations_saved(checkpoint) as f64 + 1.0) / (age + 1.0);
                if least_useful.as_ref().is_none_or(|least| usefulness < least.usefulness) {
                    least_useful = Some(DropCandidate { world_index, checkpoint_index, usefulness });
                }
            }
        }
        least_useful
    }
}
