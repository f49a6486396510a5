//! Chooses the length of HashLife's steps.
//!
//! A long step shows no progress until it ends, and needs more memory. A short one wastes time on the nodes that are
//! too large for it, whose *partial* results are of no use to the next step. The cells are the same either way.

use std::time::Duration;

use super::recursion::Work;

const FIRST_STEP: u64 = 64;
const LONGEST_STEP: u64 = 1 << 62;

/// Steps aim to take this share of the time that has gone into their goal, so a long run takes few of them.
const SHARE_OF_RUN: u32 = 4;
const LONGEST_TIME: Duration = Duration::from_secs(8);

/// What a step has cost so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepCost {
    pub work: Work,
    pub time: Duration,
    /// The share of the memory that it filled. It passes 1 if garbage was collected meanwhile.
    pub memory: f64,
}

pub struct Pace {
    /// A power of two.
    step: u64,
    goal: u64,
    time_on_goal: Duration,
}

impl Pace {
    pub fn new() -> Self {
        Self { step: FIRST_STEP, goal: 0, time_on_goal: Duration::ZERO }
    }

    /// Steps end on multiples of their length. A periodic pattern then meets the same nodes again.
    pub fn next(&self, generation: u64, goal: u64) -> u64 {
        match goal - generation {
            left if left <= self.step => left,
            _ => 1 << (generation | self.step).trailing_zeros(),
        }
    }

    /// Adapts to a step that has ended. `least_time` is how long a step may always take.
    pub fn note(&mut self, generations: u64, goal: u64, cost: StepCost, least_time: Duration) {
        if std::mem::replace(&mut self.goal, goal) != goal {
            self.time_on_goal = Duration::ZERO;
        }
        self.time_on_goal += cost.time;
        let Work { full, partial } = cost.work;
        let time = (self.time_on_goal / SHARE_OF_RUN).min(LONGEST_TIME);
        let time = time.max(least_time);
        if generations < self.step {
            // It says little about a whole one.
        } else if cost.memory < 1.0 && 4 * partial >= full || cost.memory < 0.25 && 2 * cost.time < time {
            self.step = (2 * self.step).min(LONGEST_STEP);
        } else if 16 * partial < full && (cost.time / 2 > time || cost.memory > 0.75) {
            self.step = (self.step / 2).max(1);
        }
    }

    /// After a step that could not be taken.
    pub fn shorten(&mut self, generations: u64) {
        self.step = 1 << (generations / 2).max(1).ilog2();
    }
}
