//! The queue from which the CPU's threads and the GPU take soups, and the buffer that puts results back in order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::worker::Batch;

/// The range of positions, among a shard's soups, that no worker has taken yet.
pub struct SoupQueue(Mutex<Range<u64>>);

impl SoupQueue {
    pub fn new(positions: Range<u64>) -> Self {
        Self(Mutex::new(positions))
    }

    /// Takes the next `count` positions, or as many as remain. Returns `None` if the queue is empty.
    pub fn take(&self, count: u64) -> Option<Range<u64>> {
        let mut remaining = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let end = remaining.end.min(remaining.start.saturating_add(count));
        let taken = remaining.start..end;
        if taken.is_empty() {
            return None;
        }
        remaining.start = end;
        Some(taken)
    }

    /// Empties the queue, so that no more soups are started.
    pub fn close(&self) {
        self.take(u64::MAX);
    }
}

/// Holds each batch back until all earlier ones have arrived. The results therefore always cover a shard's first soups
/// without a gap, and one number says where to resume.
pub struct Reorder {
    /// The position of the first soup that has not been released yet.
    next: u64,
    /// The batches that are held back, keyed by their first position. Adjacent batches are joined, so there are never
    /// more entries than there are batches still running.
    waiting: BTreeMap<u64, Batch>,
}

impl Reorder {
    pub fn new(next: u64) -> Self {
        Self { next, waiting: BTreeMap::new() }
    }

    /// Adds a finished batch. If it is the next in order, this returns it, joined with the waiting batches that follow
    /// it without a gap. Otherwise this keeps the batch and returns `None`.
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
            _ => {
                self.waiting.insert(start, batch);
            }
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
