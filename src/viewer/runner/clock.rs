//! Turns a speed into the generation that is due, and generations into a speed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::engine::SKIP_SPAN;

/// Generations a second. Infinity is as fast as the engine goes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Speed(f64);

impl Speed {
    pub const SLOWEST: f64 = 1.0;
    /// Anything faster is unlimited.
    pub const FASTEST_LIMIT: f64 = 100_000.0;

    pub fn new(per_second: f64) -> Self {
        Self(if per_second > Self::FASTEST_LIMIT { f64::INFINITY } else { per_second.max(Self::SLOWEST) })
    }

    pub fn per_second(self) -> f64 {
        self.0
    }

    pub fn is_unlimited(self) -> bool {
        self.0.is_infinite()
    }
}

pub struct Clock {
    speed: Speed,
    /// The generations owed beyond `generation`, as of `time`.
    owed: f64,
    generation: u64,
    time: Instant,
}

impl Clock {
    /// Generations that fall due closer together than this are stepped in one go.
    const TICK: Duration = Duration::from_millis(6);

    /// From this speed up, steps are whole skipping passes, which let settled tiles sleep.
    const WHOLE_PASSES_FROM: f64 = 720.0;

    pub fn new(speed: Speed, generation: u64, now: Instant) -> Self {
        Self { speed, owed: 1.0, generation, time: now }
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
    }

    /// The generation to work towards, for an engine that is at `generation`.
    pub fn goal(&mut self, generation: u64, now: Instant) -> u64 {
        if self.speed.is_unlimited() {
            (self.owed, self.generation, self.time) = (0.0, generation, now);
            return generation.saturating_add(u64::from(SKIP_SPAN) << 20);
        }
        let earned = self.speed.0 * (now - self.time).as_secs_f64();
        // An engine that falls behind is forgiven, so that it does not race when it can again.
        let most_owed = (self.speed.0 / 4.0).max(2.0);
        self.owed = (self.owed - generation.saturating_sub(self.generation) as f64 + earned).min(most_owed);
        (self.generation, self.time) = (generation, now);
        let unit = if self.speed.0 >= Self::WHOLE_PASSES_FROM { SKIP_SPAN.into() } else { 1 };
        generation.saturating_add(self.owed as u64 / unit * unit)
    }

    /// When there will be more to do, once the last goal has been reached.
    pub fn next_due(&self) -> Instant {
        if self.speed.is_unlimited() {
            return self.time;
        }
        self.time + Duration::from_secs_f64((1.0 - self.owed.fract().max(0.0)) / self.speed.0).max(Self::TICK)
    }
}

/// Recent generations, and when they were reached.
#[derive(Default)]
pub struct RateMeter(VecDeque<(Instant, u64)>);

impl RateMeter {
    /// Generations a second, over about the last second.
    pub fn read(&mut self, generation: u64, now: Instant) -> f64 {
        while self.0.get(1).is_some_and(|mark| now - mark.0 > Duration::from_secs(1)) {
            self.0.pop_front();
        }
        self.0.push_back((now, generation));
        let (then, earlier) = self.0[0];
        generation.saturating_sub(earlier) as f64 / (now - then).as_secs_f64().max(1e-3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_is_kept_and_a_stall_is_not_made_up_for() {
        let start = Instant::now();
        let (mut clock, mut generation) = (Clock::new(Speed::new(30.0), 0, start), 0);
        for tick in 0..=1000 {
            generation = clock.goal(generation, start + Duration::from_micros(10_001) * tick);
        }
        assert_eq!(generation, 301);
        assert_eq!(clock.goal(generation, start + Duration::from_secs(99)), 308);
    }
}
