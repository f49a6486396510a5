//! Measures how many generations a second a world is running at.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The rate is averaged over at least this long, once the meter has been read for that long.
const AVERAGING_TIME: Duration = Duration::from_secs(1);

/// A floor on the time that is divided by, since no time has passed at the first reading.
const MIN_ELAPSED_SECONDS: f64 = 1e-3;

#[derive(Default)]
pub struct RateMeter {
    /// The recent readings, the oldest first.
    readings: VecDeque<Reading>,
}

#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    generation: u64,
}

impl RateMeter {
    /// Records that the world is at `generation`, and returns the generations a second over about the last second.
    pub fn read(&mut self, generation: u64, now: Instant) -> f64 {
        // One reading from before the averaging time is kept, to measure from.
        while self.readings.get(1).is_some_and(|second| now - second.time > AVERAGING_TIME) {
            self.readings.pop_front();
        }
        self.readings.push_back(Reading { time: now, generation });
        let oldest = self.readings[0];
        let seconds = (now - oldest.time).as_secs_f64().max(MIN_ELAPSED_SECONDS);
        generation.saturating_sub(oldest.generation) as f64 / seconds
    }
}
