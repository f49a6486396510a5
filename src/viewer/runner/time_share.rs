//! Keeps what the window asks of a busy engine to a small share of its time.

use std::time::{Duration, Instant};

use crate::gpu::QueueTime;

/// The most of a busy engine's time that goes to anything but stepping.
pub const SHARE_OF_TIME: f64 = 0.15;

pub struct TimeShare {
    /// When all the work so far will be no more than its share.
    paid_at: Instant,
    /// How much of a GPU's time on other work than stepping has been charged.
    charged: Duration,
}

impl TimeShare {
    pub fn new(now: Instant) -> Self {
        Self { paid_at: now, charged: Duration::ZERO }
    }

    /// Charges work that began at `started` and took the host `elapsed`. Time in which the host only
    /// waited is left to `charge_gpu`.
    pub fn charge_host(&mut self, started: Instant, elapsed: Duration, [before, after]: [QueueTime; 2]) {
        let worked = elapsed.saturating_sub(after.waiting - before.waiting);
        self.paid_at = self.paid_at.max(started) + worked.div_f64(SHARE_OF_TIME);
    }

    /// Charges what a GPU has finished since the last call.
    pub fn charge_gpu(&mut self, time: QueueTime) {
        // A new world's queue starts again from 0.
        self.paid_at += time.other_work.saturating_sub(self.charged).div_f64(SHARE_OF_TIME);
        self.charged = time.other_work;
    }

    /// An engine with time to spare owes nothing for what it has done so far.
    pub fn forgive(&mut self, now: Instant) {
        self.paid_at = now;
    }

    pub fn allows_more(&self, now: Instant) -> bool {
        now >= self.paid_at
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hosts_work_and_the_gpus_count_once_each_and_waiting_does_not() {
        let (start, milliseconds) = (Instant::now(), Duration::from_millis);
        let mut share = TimeShare::new(start);
        let waited = QueueTime { waiting: milliseconds(7), ..QueueTime::default() };
        share.charge_host(start, milliseconds(10), [QueueTime::default(), waited]);
        for _ in 0..2 {
            share.charge_gpu(QueueTime { other_work: milliseconds(12), main_work: milliseconds(500), ..waited });
        }
        assert!(!share.allows_more(start + milliseconds(99)) && share.allows_more(start + milliseconds(101)));
    }
}
