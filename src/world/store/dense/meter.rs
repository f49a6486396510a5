//! Counts and times stepping alone, although a GPU also steps between the calls that ask it to.

use std::time::Duration;

use crate::gpu::QueueTime;

/// Keeps two measures of the stepping time. Each misses a part of it, so the longer one is reported.
#[derive(Clone, Copy, Default)]
pub struct WorkMeter {
    pub cell_updates: f64,
    /// The time spent in calls that step, less what a GPU spent on other work. It misses stepping between the calls.
    in_calls: Duration,
    /// The time during which a GPU had stepping to do. It misses the gaps in which the GPU waited for more.
    on_gpu: Duration,
    /// The part of the queue's own stepping time that has already been added to `on_gpu`.
    counted: Duration,
}

impl WorkMeter {
    /// Adds a call that stepped or waited for stepping, given the queue's time before and after it.
    pub fn add_time(&mut self, elapsed: Duration, before: QueueTime, after: QueueTime) {
        // The subtractions saturate because the queue's times go back to zero if the CPU takes over from a GPU.
        self.in_calls += elapsed.saturating_sub(after.other_work.saturating_sub(before.other_work));
        self.on_gpu += after.stepping.saturating_sub(self.counted);
        self.counted = after.stepping;
    }

    pub fn time(self) -> Duration {
        self.in_calls.max(self.on_gpu)
    }
}
