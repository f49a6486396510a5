//! The intro, which is a large soup's first half minute. It starts close and slow, and then pulls back and speeds up as
//! the soup cools.

use crate::app::viewer::runner::Speed;
use crate::render::{Camera, smoothstep};

/// The intro starts at this zoom, in pixels a cell, and waits this long before it pulls back.
const CLOSE_ZOOM: f64 = 12.0;
const CLOSE_SECONDS: f64 = 4.0;

const PULL_BACK_SECONDS: f64 = 20.0;

/// The intro is shown only if it would pull back by more than this factor.
const MIN_PULL_BACK: f64 = 4.0;

/// The time constant with which the zoom eases towards its goal. A longer one is smoother, but lags more.
const EASING_SECONDS: f64 = 0.3;

/// The speed starts at this many generations a second. Once the camera pulls back, it doubles at this interval.
const FIRST_SPEED: f64 = 8.0;
const DOUBLING_SECONDS: f64 = 3.0;

/// A large soup settles after some tens of thousands of generations, so at this speed it does within a minute.
const LAST_SPEED: f64 = 2400.0;

/// The intro lasts until the doubling has passed `LAST_SPEED` by this factor, so that `LAST_SPEED` itself is set first.
const SPEED_OVERSHOOT: f64 = 1.1;

/// The eased zoom only approaches the fitted zoom, so it counts as having arrived once it is within this factor of it.
const ZOOM_TOLERANCE: f64 = 1.001;

/// A young soup is an even grey from afar. It has shapes a pixel wide once it has run about this
/// many generations for each cell under that pixel.
const GENERATIONS_PER_CELL: f64 = 60.0;

#[derive(Default)]
pub struct Intro {
    elapsed_seconds: f64,
    /// The zoom of the last frame, or `None` before the first frame.
    zoom: Option<f64>,
}

/// The camera and the speed for one frame of the intro.
pub struct IntroStep {
    pub camera: Camera,
    pub speed: Speed,
}

impl Intro {
    /// Returns whether a grid that fits the view at this zoom is large enough to pull back from.
    pub fn suits(fitted_zoom: f64) -> bool {
        fitted_zoom < CLOSE_ZOOM / MIN_PULL_BACK
    }

    /// Advances the intro by `seconds`, towards the camera that shows the whole world (`fitted`). Returns `None` once
    /// the intro is over.
    pub fn advance(&mut self, seconds: f64, generation: u64, fitted: Camera) -> Option<IntroStep> {
        self.elapsed_seconds += seconds;
        let pulling_seconds = (self.elapsed_seconds - CLOSE_SECONDS).max(0.0);
        let progress = smoothstep(pulling_seconds / PULL_BACK_SECONDS);
        let planned_zoom = CLOSE_ZOOM * (fitted.zoom / CLOSE_ZOOM).powf(progress);

        // On a slow engine, the camera waits until the soup is old enough to show shapes from further away.
        let min_zoom = (GENERATIONS_PER_CELL / generation.max(1) as f64).min(1.0);
        let goal_zoom = planned_zoom.max(min_zoom);

        // The generations come in jumps, and so does the goal. Easing keeps the zoom smooth.
        let last_zoom = self.zoom.unwrap_or(CLOSE_ZOOM);
        let eased_fraction = 1.0 - (-seconds / EASING_SECONDS).exp();
        let zoom = last_zoom * (goal_zoom / last_zoom).powf(eased_fraction);
        self.zoom = Some(zoom);

        let speed = FIRST_SPEED * (pulling_seconds / DOUBLING_SECONDS).exp2();
        let is_speeding_up = speed < SPEED_OVERSHOOT * LAST_SPEED;
        let is_pulling_back = zoom > ZOOM_TOLERANCE * fitted.zoom;
        if is_speeding_up || is_pulling_back {
            Some(IntroStep { camera: Camera { zoom, ..fitted }, speed: Speed::new(speed.min(LAST_SPEED)) })
        } else {
            None
        }
    }
}
