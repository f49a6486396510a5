//! Sizes submissions from measured time. Windows resets a driver whose submission takes two
//! seconds, and a window stutters behind one that takes two frames.

use std::time::Duration;

/// No submission is planned to take longer. Even at twice this, it stays well under 100 ms.
const LONGEST: Duration = Duration::from_millis(25);

/// Learns how fast one kind of work goes, in any unit.
#[derive(Clone, Copy, Debug)]
pub struct Pacer {
    per_second: f64,
}

impl Pacer {
    /// The first guess should be too low for any adapter.
    pub fn new(per_second: f64) -> Self {
        Self { per_second }
    }

    /// How much work fits in `time`.
    pub fn allowance(self, time: Duration) -> u64 {
        (self.per_second * time.min(LONGEST).as_secs_f64()) as u64
    }

    /// Notes that `work`, which waited behind other work, was finished after about `elapsed`.
    /// Unless `is_exact`, it may have finished sooner.
    pub fn record(&mut self, work: u64, elapsed: Duration, is_exact: bool) {
        self.learn(work, elapsed, is_exact, 2.0);
    }

    /// Notes work that was timed from its own submission, which can only overstate its time.
    /// Unless `is_full`, it was too little to show that the rate is lower.
    pub fn record_alone(&mut self, work: u64, elapsed: Duration, is_full: bool) {
        self.learn(work, elapsed, is_full, 32.0);
    }

    fn learn(&mut self, work: u64, elapsed: Duration, may_lower: bool, most_growth: f64) {
        // A shorter time is mostly the latency of submitting, and says little of the rate.
        const TELLING: Duration = Duration::from_millis(2);
        let measured = work as f64 / elapsed.as_secs_f64().max(1e-6);
        if measured > self.per_second || may_lower && elapsed > TELLING {
            self.per_second = measured.min(most_growth * self.per_second);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_approach_their_time_from_below_on_any_adapter() {
        for true_rate in [1e8, 1e10, 4e13] {
            let mut pacer = Pacer::new(1e8);
            let mut elapsed = Duration::ZERO;
            for _ in 0..30 {
                let work = pacer.allowance(Duration::from_secs(9));
                elapsed = Duration::from_secs_f64(work as f64 / true_rate + 1e-4);
                assert!(elapsed < 2 * LONGEST, "{true_rate}: {elapsed:?}");
                pacer.record(work, elapsed, true);
            }
            assert!(elapsed > LONGEST.mul_f64(0.9), "{true_rate}: {elapsed:?}");
        }
    }
}
