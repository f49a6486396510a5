//! Sizes submissions from measured time. Windows resets a driver whose submission takes two
//! seconds, and a window stutters behind one that takes two frames.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// A shorter time is mostly the latency of submitting, and says little about the rate.
const MIN_MEASURABLE_TIME: Duration = Duration::from_millis(2);

/// Shorter times are rounded up to this, so that a rate is never divided by zero.
const MIN_SECONDS: f64 = 1e-6;

/// The maximum factor by which one submission raises the rate, going by `Timing::since_submission`. That time never
/// overstates the rate, so a low first estimate may rise quickly.
const MAX_CERTAIN_RISE: f64 = 32.0;

/// The maximum factor by which one submission raises the rate, going by `Timing::running`. That time may be too short,
/// so it is trusted less.
const MAX_UNCERTAIN_RISE: f64 = 2.0;

/// The maximum factor by which one submission lowers the rate. The fall is limited so that one delay, such as a slow
/// frame between two submissions, does not ruin the estimate.
const MAX_FALL: f64 = 8.0;

/// The rate never falls below this many units a second, so that any work takes a finite time.
const MIN_RATE: f64 = 1.0;

/// How long a submission took, as the host saw it.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The time from submitting to the end. It includes the wait in the queue, so it is never shorter than the work
    /// took.
    pub since_submission: Duration,
    /// The time from when the GPU seems to have started the submission to its end. It is too short if the host was late
    /// to notice the start.
    pub running: Duration,
    /// Whether the host saw both the submission's start and its end happen.
    pub is_exact: bool,
}

/// Estimates the rate of one kind of work, in any unit, from the times of submissions. Clones share the estimate.
#[derive(Clone, Debug)]
pub struct Pacer {
    /// The estimated units of work per second, stored as the bits of an `f64`.
    per_second: Arc<AtomicU64>,
}

impl Pacer {
    /// Creates a pacer with a first estimate of the rate. `per_second` should be too low for any adapter, so that the
    /// first submissions are short.
    pub fn new(per_second: f64) -> Self {
        Self { per_second: Arc::new(per_second.to_bits().into()) }
    }

    fn per_second(&self) -> f64 {
        f64::from_bits(self.per_second.load(Ordering::Relaxed))
    }

    /// Whether `other` is a clone of this pacer.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.per_second, &other.per_second)
    }

    /// Returns how much work is expected to fit in `time`.
    pub fn work_in(&self, time: Duration) -> u64 {
        (self.per_second() * time.as_secs_f64()) as u64
    }

    /// Returns how long `work` is expected to take.
    pub fn time_for(&self, work: u64) -> Duration {
        Duration::from_secs_f64(work as f64 / self.per_second())
    }

    /// Updates the rate from a finished submission, in which `work` was expected to take `time_fraction` of the time.
    pub fn record(&self, work: u64, time_fraction: f64, timing: Timing) {
        let rate = self.per_second();
        let rate_over = |time: Duration| work as f64 / time.as_secs_f64().max(MIN_SECONDS);
        let measured_rate = rate_over(timing.running) / time_fraction;
        let is_reliable = timing.is_exact && timing.running > MIN_MEASURABLE_TIME;
        let new_rate = if is_reliable && measured_rate < rate {
            measured_rate.max(rate / MAX_FALL).max(MIN_RATE)
        } else {
            // The true rate is at least `work` over the submission's whole time, whatever other work was in it.
            let certain_rate = rate_over(timing.since_submission).min(MAX_CERTAIN_RISE * rate);
            let uncertain_rate = rate_over(timing.running).min(MAX_UNCERTAIN_RISE * rate);
            certain_rate.max(uncertain_rate).max(rate)
        };
        self.per_second.store(new_rate.to_bits(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Duration = Duration::from_millis(25);

    /// Simulates one submission that is queued behind another of the same length, and returns its running time.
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
