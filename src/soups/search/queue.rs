//! The queue from which the CPU's threads and the GPU take their soups, and the order in which results are put back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::worker::Batch;

/// The positions, among a shard's soups, that nobody has taken.
pub struct SoupQueue(Mutex<Range<u64>>);

impl SoupQueue {
    pub fn new(positions: Range<u64>) -> Self {
        Self(Mutex::new(positions))
    }

    /// Only the last batch has fewer than `count`.
    pub fn take(&self, count: u64) -> Option<Range<u64>> {
        let mut left = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = left.start..left.end.min(left.start.saturating_add(count));
        left.start = left.start.max(taken.end);
        (!taken.is_empty()).then_some(taken)
    }

    pub fn close(&self) {
        self.take(u64::MAX);
    }
}

/// Holds batches back until all earlier ones have come. So the results are always those of a shard's first so many
/// soups, and one number says where to go on.
pub struct Reorder {
    next: u64,
    /// By first position. Neighbours are joined, so there are no more of them than batches under way.
    waiting: BTreeMap<u64, Batch>,
}

impl Reorder {
    pub fn new(next: u64) -> Self {
        Self { next, waiting: BTreeMap::new() }
    }

    /// Returns all that now follows on from what it returned before.
    pub fn add(&mut self, mut batch: Batch) -> Option<Batch> {
        if let Some(after) = self.waiting.remove(&batch.positions.end) {
            batch.append(after);
        }
        let start = batch.positions.start;
        if start == self.next {
            self.next = batch.positions.end;
            return Some(batch);
        }
        match self.waiting.range_mut(..start).next_back() {
            Some((_, before)) if before.positions.end == start => before.append(batch),
            _ => drop(self.waiting.insert(start, batch)),
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_come_out_in_order_and_joined() {
        let mut reorder = Reorder::new(10);
        let mut add = |positions| reorder.add(Batch { positions, ..Batch::default() }).map(|batch| batch.positions);
        let returned = [20..30, 40..50, 30..40, 60..70, 10..15, 15..20, 50..60].map(&mut add);
        assert_eq!(returned, [None, None, None, None, Some(10..15), Some(15..50), Some(50..70)]);
    }
}
