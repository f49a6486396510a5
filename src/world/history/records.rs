//! The records of all the worlds that undo and redo can reach, and what is dropped when they grow too large.

use super::record::WorldRecord;

const MAX_CHECKPOINTS: usize = 48;

/// Each may keep a file open.
const MAX_WORLDS: usize = 64;

pub struct Records {
    /// The oldest first.
    pub all: Vec<WorldRecord>,
    /// The index of the world that is running. Later ones have been undone.
    pub index: usize,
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

    /// The present world's own pattern is left out, since it is held with or without history.
    pub fn bytes(&self) -> u64 {
        let of_record = |record: &WorldRecord| record.world_bytes() + record.edit_bytes() + record.checkpoint_bytes();
        self.all.iter().map(of_record).sum::<u64>() - self.present().world_bytes()
    }

    /// Drops checkpoints, and then other worlds, until the rest fits in `room`. `generation` is the present one.
    pub fn trim(&mut self, room: u64, generation: u64) {
        let checkpoints = |records: &Self| records.all.iter().map(|record| record.checkpoints.len()).sum::<usize>();
        while (self.bytes() > room || checkpoints(self) > MAX_CHECKPOINTS)
            && let Some((world, checkpoint)) = self.least_useful(generation)
        {
            self.all[world].checkpoints.remove(checkpoint);
        }
        while self.all.len() > 1 && (self.bytes() > room || self.all.len() > MAX_WORLDS) {
            self.all.remove(if self.index > 0 { 0 } else { self.all.len() - 1 });
            self.index = self.index.saturating_sub(1);
        }
    }

    /// The checkpoint that saves the fewest generations for its age, so that old ones are kept farther apart.
    fn least_useful(&self, generation: u64) -> Option<(usize, usize)> {
        let since_start = generation.saturating_sub(self.present().first_generation().unwrap_or(0)) as f64;
        let scored = self.all.iter().enumerate().flat_map(|(number, record)| {
            let worlds_away = number.abs_diff(self.index) as f64;
            let latest = if number == self.index { generation } else { record.left_at };
            record.checkpoints.iter().enumerate().map(move |(index, kept)| {
                let age = latest.abs_diff(kept.capture.generation()) as f64 + worlds_away * since_start;
                ((record.generations_saved(kept) as f64 + 1.0) / (age + 1.0), (number, index))
            })
        });
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
    }
}
