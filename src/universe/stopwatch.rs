//! Times stepping alone, although a GPU also steps between the calls that ask it to.

use std::time::Duration;

use crate::gpu::QueueTime;

/// It keeps two measures, neither of which can be much too long, and takes the longer.
#[derive(Clone, Copy, Default)]
pub(super) struct Stopwatch {
    /// The time in the calls, less what a GPU spent on other work. This misses stepping between them.
    in_calls: Duration,
    /// The time that a GPU had stepping to do. This misses the gaps in which it waited for more.
    on_gpu: Duration,
    /// How much of the queue's stepping time is in `on_gpu`.
    counted: Duration,
}

impl Stopwatch {
    /// Adds a call that stepped or waited for stepping, with the queue's time before and after it.
    pub(super) fn add(&mut self, elapsed: Duration, before: QueueTime, after: QueueTime) {
        self.in_calls += elapsed.saturating_sub(after.other_work - before.other_work);
        self.on_gpu += after.main_work - std::mem::replace(&mut self.counted, after.main_work);
    }

    /// The same reading, to go on from where the queue's time is `now`.
    pub(super) fn resumed(self, now: QueueTime) -> Self {
        Self { counted: now.main_work, ..self }
    }

    pub(super) fn total(self) -> Duration {
        self.in_calls.max(self.on_gpu)
    }
}
