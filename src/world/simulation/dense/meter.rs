//! Counts and times stepping alone, although a GPU also steps between the calls that ask it to.

use std::time::Duration;

use crate::gpu::QueueTime;

/// It keeps two measures of time, each of which misses something, and takes the longer.
#[derive(Clone, Copy, Default)]
pub struct WorkMeter {
    pub cell_updates: f64,
    /// The time in the calls, less what a GPU spent on other work. This misses stepping between them.
    in_calls: Duration,
    /// The time that a GPU had stepping to do. This misses the gaps in which it waited for more.
    on_gpu: Duration,
    /// How much of the queue's stepping time is in `on_gpu`.
    counted: Duration,
}

impl WorkMeter {
    /// Adds a call that stepped or waited for stepping, with the queue's time before and after it.
    pub fn add_time(&mut self, elapsed: Duration, before: QueueTime, after: QueueTime) {
        // The queue's times go back to zero if the CPU takes over from a GPU.
        self.in_calls += elapsed.saturating_sub(after.other_work.saturating_sub(before.other_work));
        self.on_gpu += after.stepping.saturating_sub(self.counted);
        self.counted = after.stepping;
    }

    pub fn time(self) -> Duration {
        self.in_calls.max(self.on_gpu)
    }
}
