//! Limits the work for the window, such as summaries and counts, while the engine steps as fast as it can.

use std::time::{Duration, Instant};

use crate::gpu::QueueTime;

/// The maximum fraction of a busy engine's time that goes to anything but stepping.
pub const MAX_NON_STEPPING_FRACTION: f64 = 0.15;

/// Keeps the work for the window within `MAX_NON_STEPPING_FRACTION`, by putting off more of it in proportion to the
/// time that it has taken.
pub struct ViewThrottle {
    /// The earliest time at which more work for the window is allowed.
    resume_at: Instant,
    /// The GPU's time on work other than stepping that has been counted already.
    charged: Duration,
}

impl ViewThrottle {
    pub fn new(now: Instant) -> Self {
        Self { resume_at: now, charged: Duration::ZERO }
    }

    /// Charges work that began at `started` and took the host `elapsed`. Of that time, the host spent `waited` waiting
    /// for the GPU, which is left to `charge_gpu`.
    pub fn charge_host(&mut self, started: Instant, elapsed: Duration, waited: Duration) {
        let worked = elapsed.saturating_sub(waited);
        self.resume_at = self.resume_at.max(started) + worked.div_f64(MAX_NON_STEPPING_FRACTION);
    }

    /// Charges the work other than stepping that a GPU has finished since the last call.
    pub fn charge_gpu(&mut self, time: QueueTime) {
        // The totals start again from 0 with each new world.
        self.resume_at += time.other_work.saturating_sub(self.charged).div_f64(MAX_NON_STEPPING_FRACTION);
        self.charged = time.other_work;
    }

    /// Allows more work at once. Call it while the engine has time to spare.
    pub fn reset(&mut self, now: Instant) {
        self.resume_at = now;
    }

    pub fn allows_more(&self, now: Instant) -> bool {
        now >= self.resume_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hosts_work_and_the_gpus_count_once_each_and_waiting_does_not() {
        let start = Instant::now();
        let milliseconds = Duration::from_millis;
        let mut throttle = ViewThrottle::new(start);
        let waited = QueueTime { waiting: milliseconds(7), ..QueueTime::default() };
        throttle.charge_host(start, milliseconds(10), waited.waiting);
        for _ in 0..2 {
            throttle.charge_gpu(QueueTime { other_work: milliseconds(12), stepping: milliseconds(500), ..waited });
        }
        assert!(!throttle.allows_more(start + milliseconds(99)) && throttle.allows_more(start + milliseconds(101)));
    }
}
