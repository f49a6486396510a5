//! Chooses the length of HashLife's steps. The length affects speed and memory, but not the resulting cells.
//!
//! A long step shows no progress until it ends, and needs more memory. A short step wastes time on the nodes whose full
//! step is longer than it, because their *partial* results are of no use to the next step.

use std::time::Duration;

use super::recursion::Work;

/// The length of the first step, in generations.
const FIRST_STEP: u64 = 64;

/// The maximum length of a step, in generations. The keys of `PartialResults` need it to be below 2^63.
const MAX_STEP: u64 = 1 << 62;

/// A step's target time is the time spent on the current goal divided by this, so that a long run takes few steps.
const TARGET_TIME_DIVISOR: u32 = 4;

/// The target time stops growing here, because a step shows no progress until it ends.
const MAX_TARGET_TIME: Duration = Duration::from_secs(8);

/// A step is quick if it takes less than the target time divided by this factor, and slow if it takes more than the
/// target time multiplied by it. The gap keeps the length from going up and down on every step.
const TIME_TOLERANCE: u32 = 2;

/// A step with at most this many full results for each partial one wastes much of its work, so it should be longer.
const WASTEFUL_FULL_PER_PARTIAL: u64 = 4;

/// A step with more than this many full results for each partial one wastes so little that it may be shortened.
const EFFICIENT_FULL_PER_PARTIAL: u64 = 16;

/// A quick step is lengthened only if it filled less than this fraction of the memory, so that a step of twice the
/// length is likely to fit too.
const LOW_MEMORY_FRACTION: f64 = 0.25;

/// An efficient step is shortened if it filled more than this fraction of the memory, because it is then close to
/// needing a garbage collection before it ends.
const HIGH_MEMORY_FRACTION: f64 = 0.75;

/// What a step has cost so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepCost {
    pub work: Work,
    pub time: Duration,
    /// The bytes that the step added, as a fraction of the size at which garbage is collected. It can exceed 1 if
    /// garbage was collected during the step.
    pub memory_fraction: f64,
}

/// The preferred length of a step, which is doubled or halved according to what each step cost.
pub struct Pace {
    /// The preferred number of generations in a step. It is a power of two.
    step: u64,
    /// The generation that the last completed step was heading for.
    goal: u64,
    /// The total time of the completed steps towards `goal`.
    time_on_goal: Duration,
}

impl Pace {
    pub fn new() -> Self {
        Self { step: FIRST_STEP, goal: 0, time_on_goal: Duration::ZERO }
    }

    /// Returns the number of generations in the next step from `generation` towards `goal`.
    ///
    /// Except for the last one, a step starts and ends on multiples of its length, so that a periodic pattern meets
    /// the same nodes again.
    pub fn next(&self, generation: u64, goal: u64) -> u64 {
        let remaining = goal - generation;
        if remaining <= self.step {
            return remaining;
        }
        // This is the largest power of two that divides `generation` and is no more than `self.step`.
        1 << (generation | self.step).trailing_zeros()
    }

    /// Adapts the length to the cost of a completed step. The target time for a step is at least `min_target_time`.
    pub fn record(&mut self, generations: u64, goal: u64, cost: StepCost, min_target_time: Duration) {
        if self.goal != goal {
            self.goal = goal;
            self.time_on_goal = Duration::ZERO;
        }
        self.time_on_goal += cost.time;
        if generations < self.step {
            // The cost of a shorter step says little about the cost of one of the preferred length.
            return;
        }

        let target_time = (self.time_on_goal / TARGET_TIME_DIVISOR).min(MAX_TARGET_TIME).max(min_target_time);
        let is_quick = TIME_TOLERANCE * cost.time < target_time;
        let is_slow = cost.time / TIME_TOLERANCE > target_time;
        let Work { full, partial } = cost.work;
        let is_wasteful = full <= WASTEFUL_FULL_PER_PARTIAL * partial;
        let is_efficient = full > EFFICIENT_FULL_PER_PARTIAL * partial;
        let fits_in_memory = cost.memory_fraction < 1.0;
        let uses_little_memory = cost.memory_fraction < LOW_MEMORY_FRACTION;
        let uses_much_memory = cost.memory_fraction > HIGH_MEMORY_FRACTION;

        if (is_wasteful && fits_in_memory) || (is_quick && uses_little_memory) {
            self.step = (2 * self.step).min(MAX_STEP);
        } else if is_efficient && (is_slow || uses_much_memory) {
            self.step = (self.step / 2).max(1);
        }
    }

    /// Reacts to a failed step of `generations`, by halving that length and rounding it down to a power of two.
    pub fn shorten(&mut self, generations: u64) {
        self.step = 1 << (generations / 2).max(1).ilog2();
    }
}
