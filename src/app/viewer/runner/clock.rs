//! Turns a speed into the generation that is due.

use std::time::{Duration, Instant};

use crate::engine::{Algorithm, SKIP_SPAN};

/// A speed in generations a second. Infinity means as fast as the engine can go.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Speed(f64);

impl Speed {
    pub const MIN_PER_SECOND: f64 = 1.0;
    /// The highest speed short of unlimited on a grid.
    const MAX_DENSE: f64 = 1e5;
    /// The highest speed short of unlimited with HashLife.
    const MAX_HASHLIFE: f64 = 1e15;

    pub fn new(per_second: f64) -> Self {
        Self::up_to(per_second, Self::MAX_HASHLIFE)
    }

    /// Returns the given speed, or an unlimited one if it is above `max_per_second`. It is never below `MIN_PER_SECOND`.
    pub fn up_to(per_second: f64, max_per_second: f64) -> Self {
        Self(if per_second > max_per_second { f64::INFINITY } else { per_second.max(Self::MIN_PER_SECOND) })
    }

    /// Returns the highest speed that is worth offering, short of unlimited.
    pub fn fastest(can_use_hashlife: bool) -> f64 {
        if can_use_hashlife { Self::MAX_HASHLIFE } else { Self::MAX_DENSE }
    }

    pub fn per_second(self) -> f64 {
        self.0
    }

    pub fn is_unlimited(self) -> bool {
        self.0.is_infinite()
    }
}

/// Paces a playing world. Generations fall due as time passes, and are owed until the engine has stepped them.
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

    /// From this speed up, a grid is stepped in whole skipping passes, which let settled tiles sleep.
    const MIN_SPEED_FOR_WHOLE_PASSES: f64 = 720.0;

    /// HashLife could reach the end of the coordinates at once. So an unlimited speed starts at this many generations a
    /// second, and doubles every second for as long as HashLife keeps up.
    const FIRST_CEILING: f64 = 1e6;

    /// At an unlimited speed, a grid's goal is this many generations ahead, so that the time slice rather than the goal
    /// normally ends a step. It is a whole number of skipping passes.
    const UNLIMITED_GOAL_DISTANCE: u64 = (SKIP_SPAN as u64) << 20;

    /// An engine that falls behind owes at most this many seconds' worth of generations, so that it does not race when
    /// it can keep up again.
    const MAX_SECONDS_OWED: f64 = 0.25;

    /// The limit on the generations owed is never lower than this, or at a low speed no whole one could fall due.
    const MIN_OWED_LIMIT: f64 = 2.0;

    /// HashLife's step is the largest power of two that gives at least this many steps a second. A higher number would
    /// make the motion smoother and the steps shorter.
    const MIN_HASHLIFE_STEPS_PER_SECOND: f64 = 32.0;

    /// Starts a clock for a world that is at `generation`. One generation is due at once.
    pub fn new(speed: Speed, generation: u64, now: Instant) -> Self {
        Self { speed, owed: 1.0, generation, time: now, ceiling: Self::FIRST_CEILING }
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        if !speed.is_unlimited() {
            self.ceiling = speed.per_second().max(Self::FIRST_CEILING);
        }
    }

    /// Moves the clock on to `now`, and returns the generation to work towards for an engine that is at `generation`.
    pub fn goal(&mut self, generation: u64, algorithm: Algorithm, now: Instant) -> u64 {
        if self.speed.is_unlimited() && algorithm == Algorithm::Dense {
            self.owed = 0.0;
            self.generation = generation;
            self.time = now;
            return generation.saturating_add(Self::UNLIMITED_GOAL_DISTANCE);
        }
        let seconds = (now - self.time).as_secs_f64();
        let speed = if self.speed.is_unlimited() { self.ceiling } else { self.speed.per_second() };
        let max_owed = (speed * Self::MAX_SECONDS_OWED).max(Self::MIN_OWED_LIMIT);
        let stepped = generation.saturating_sub(self.generation) as f64;
        self.owed = (self.owed - stepped + speed * seconds).min(max_owed);
        self.generation = generation;
        self.time = now;
        let is_keeping_up = self.owed < max_owed;
        if self.speed.is_unlimited() && is_keeping_up {
            self.ceiling = (self.ceiling * seconds.exp2()).min(Speed::MAX_HASHLIFE);
        }

        let due = generation.saturating_add(self.owed as u64);
        match algorithm {
            Algorithm::HashLife => {
                // HashLife reuses the most results if its steps are powers of two, and end on their multiples.
                let max_step = ((speed / Self::MIN_HASHLIFE_STEPS_PER_SECOND) as u64).max(1);
                let step = 1 << max_step.ilog2();
                (due - due % step).max(generation)
            }
            Algorithm::Dense if speed >= Self::MIN_SPEED_FOR_WHOLE_PASSES => {
                due - (due - generation) % u64::from(SKIP_SPAN)
            }
            Algorithm::Dense => due,
        }
    }

    /// Returns the time at which there will be more to do, once the last goal has been reached.
    pub fn next_due(&self) -> Instant {
        // Only a grid at an unlimited speed never owes anything, and it need not wait.
        if self.speed.is_unlimited() && self.owed == 0.0 {
            return self.time;
        }
        let fraction_until_next = 1.0 - self.owed.fract().max(0.0);
        self.time + Duration::from_secs_f64(fraction_until_next / self.speed.per_second()).max(Self::TICK)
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
