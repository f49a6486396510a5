//! Sizes submissions from measured time. Windows resets a driver whose submission takes two
//! seconds, and a window stutters behind one that takes two frames.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// How long a submission took, as the host saw it.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// This includes its time in the queue, so it can only be too long.
    pub since_submission: Duration,
    /// From when the GPU seems to have started it. This is too short if the host was late to notice that.
    pub running: Duration,
    /// Whether the host saw both its start and its end happen.
    pub is_exact: bool,
}

/// Estimates the rate of one kind of work, in any unit, from the times of submissions. Clones share the estimate.
#[derive(Clone, Debug)]
pub struct Pacer {
    /// The bits of an `f64`.
    per_second: Arc<AtomicU64>,
}

impl Pacer {
    /// `per_second` should be too low for any adapter, so that the first submissions are short.
    pub fn new(per_second: f64) -> Self {
        Self { per_second: Arc::new(per_second.to_bits().into()) }
    }

    fn per_second(&self) -> f64 {
        f64::from_bits(self.per_second.load(Ordering::Relaxed))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.per_second, &other.per_second)
    }

    /// How much work fits in `time`.
    pub fn work_in(&self, time: Duration) -> u64 {
        (self.per_second() * time.as_secs_f64()) as u64
    }

    pub fn time_for(&self, work: u64) -> Duration {
        Duration::from_secs_f64(work as f64 / self.per_second())
    }

    /// Updates the rate from a finished submission, in which `work` was expected to take `share` of the time.
    pub fn record(&self, work: u64, share: f64, timing: Timing) {
        /// A shorter time is mostly the latency of submitting, and says little of the rate.
        const MIN_MEASURABLE_TIME: Duration = Duration::from_millis(2);
        let rate = self.per_second();
        let rate_over = |time: Duration| work as f64 / time.as_secs_f64().max(1e-6);
        // The true rate is at least `work` over the submission's whole time, whatever other work was in it.
        let faster = rate_over(timing.since_submission).min(32.0 * rate).max(rate_over(timing.running).min(2.0 * rate));
        let slower = rate_over(timing.running) / share;
        let new_rate = if timing.is_exact && timing.running > MIN_MEASURABLE_TIME && slower < rate {
            // The fall is limited, so that one delay, such as a slow frame in between, does not ruin the estimate.
            slower.max(rate / 8.0).max(1.0)
        } else {
            faster.max(rate)
        };
        self.per_second.store(new_rate.to_bits(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Duration = Duration::from_millis(25);

    /// Runs one submission behind another of its length, and returns its time.
    fn submit(pacer: &Pacer, true_rate: f64) -> Duration {
        let work = pacer.work_in(BUDGET);
        let running = Duration::from_secs_f64(work as f64 / true_rate + 1e-4);
        pacer.record(work, 1.0, Timing { since_submission: 2 * running, running, is_exact: true });
        running
    }

    #[test]
    fn submissions_approach_their_time_from_below_on_any_adapter() {
        for true_rate in [1e8, 1e10, 4e13] {
            let pacer = Pacer::new(1e8);
            let times: Vec<Duration> = (0..10).map(|_| submit(&pacer, true_rate)).collect();
            assert!(times.iter().all(|&time| time < 2 * BUDGET), "{true_rate}: {times:?}");
            assert!(times[9] > BUDGET.mul_f64(0.9), "{true_rate}: {times:?}");
        }
    }

    #[test]
    fn submissions_shrink_at_once_when_the_adapter_slows_down() {
        let pacer = Pacer::new(1e10);
        submit(&pacer, 2e9);
        assert!(submit(&pacer, 2e9) < BUDGET.mul_f64(1.1));
    }

    #[test]
    fn a_start_that_was_noticed_late_at_most_doubles_the_rate() {
        let pacer = Pacer::new(1e10);
        let timing = Timing { since_submission: 2 * BUDGET, running: Duration::ZERO, is_exact: true };
        pacer.record(pacer.work_in(BUDGET), 1.0, timing);
        assert_eq!(pacer.work_in(Duration::from_secs(1)), 20_000_000_000);
    }
}
