//! Turns a speed into the generation that is due, and generations into a speed.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::engine::{Algorithm, SKIP_SPAN};

/// Generations a second. Infinity is as fast as the engine goes.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Speed(f64);

impl Speed {
    pub const SLOWEST: f64 = 1.0;
    /// The highest speeds short of unlimited, on a grid and with HashLife.
    const FASTEST_DENSE: f64 = 1e5;
    const FASTEST: f64 = 1e15;

    pub fn new(per_second: f64) -> Self {
        Self::up_to(per_second, Self::FASTEST)
    }

    /// Anything above `fastest` is unlimited.
    pub fn up_to(per_second: f64, fastest: f64) -> Self {
        Self(if per_second > fastest { f64::INFINITY } else { per_second.max(Self::SLOWEST) })
    }

    /// The highest that is worth offering, short of unlimited.
    pub fn fastest(can_use_hashlife: bool) -> f64 {
        if can_use_hashlife { Self::FASTEST } else { Self::FASTEST_DENSE }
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
    /// The speed that stands for an unlimited one under HashLife.
    ceiling: f64,
}

impl Clock {
    /// Generations that fall due closer together than this are stepped in one go.
    const TICK: Duration = Duration::from_millis(6);

    /// From this speed up, steps are whole skipping passes, which let settled tiles sleep.
    const WHOLE_PASSES_FROM: f64 = 720.0;

    /// HashLife could reach the end of the coordinates at once. So an unlimited speed starts at this, and doubles
    /// every second for as long as HashLife keeps up.
    const FIRST_CEILING: f64 = 1e6;

    pub fn new(speed: Speed, generation: u64, now: Instant) -> Self {
        Self { speed, owed: 1.0, generation, time: now, ceiling: Self::FIRST_CEILING }
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        if !speed.is_unlimited() {
            self.ceiling = speed.0.max(Self::FIRST_CEILING);
        }
    }

    /// The generation to work towards, for an engine that is at `generation`.
    pub fn goal(&mut self, generation: u64, algorithm: Algorithm, now: Instant) -> u64 {
        if self.speed.is_unlimited() && algorithm == Algorithm::Dense {
            self.owed = 0.0;
            self.generation = generation;
            self.time = now;
            return generation.saturating_add(u64::from(SKIP_SPAN) << 20);
        }
        let seconds = (now - self.time).as_secs_f64();
        let speed = if self.speed.is_unlimited() { self.ceiling } else { self.speed.0 };
        // An engine that falls behind is forgiven, so that it does not race when it can again.
        let most_owed = (speed / 4.0).max(2.0);
        self.owed = (self.owed - generation.saturating_sub(self.generation) as f64 + speed * seconds).min(most_owed);
        self.generation = generation;
        self.time = now;
        if self.speed.is_unlimited() && self.owed < most_owed {
            self.ceiling = (self.ceiling * seconds.exp2()).min(Speed::FASTEST);
        }
        let due = generation.saturating_add(self.owed as u64);
        match algorithm {
            // HashLife reuses most if its steps are powers of two, and end on their multiples.
            Algorithm::HashLife => (due & u64::MAX << ((speed / 32.0) as u64).max(1).ilog2()).max(generation),
            Algorithm::Dense if speed >= Self::WHOLE_PASSES_FROM => due - (due - generation) % u64::from(SKIP_SPAN),
            Algorithm::Dense => due,
        }
    }

    /// When there will be more to do, once the last goal has been reached.
    pub fn next_due(&self) -> Instant {
        // Only a grid at an unlimited speed never owes anything, and it need not wait.
        if self.speed.is_unlimited() && self.owed == 0.0 {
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
        let mut clock = Clock::new(Speed::new(30.0), 0, start);
        let mut generation = 0;
        for tick in 0..=1000 {
            generation = clock.goal(generation, Algorithm::Dense, start + Duration::from_micros(10_001) * tick);
        }
        assert_eq!(generation, 301);
        assert_eq!(clock.goal(generation, Algorithm::Dense, start + Duration::from_secs(99)), 308);
    }

    #[test]
    fn under_hashlife_an_unlimited_speed_doubles_every_second_in_steps_of_a_power_of_two() {
        let start = Instant::now();
        let mut clock = Clock::new(Speed::new(f64::INFINITY), 0, start);
        let mut generation = 0;
        for tick in 0..=2000 {
            generation = clock.goal(generation, Algorithm::HashLife, start + Duration::from_millis(10) * tick);
        }
        assert!((1 << 40..1 << 41).contains(&generation) && generation.trailing_zeros() >= 30, "{generation}");
    }
}
