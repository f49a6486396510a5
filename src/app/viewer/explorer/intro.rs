//! A large soup's first half minute: close and slow, then ever wider and faster as it cools.

use crate::app::viewer::runner::Speed;
use crate::render::{Camera, smoothstep};

const CLOSE_ZOOM: f64 = 12.0;
const CLOSE_SECONDS: f64 = 4.0;
const PULL_BACK_SECONDS: f64 = 20.0;
const FIRST_SPEED: f64 = 8.0;
const DOUBLING_SECONDS: f64 = 3.0;
/// A large soup settles after some tens of thousands of generations, so at this speed it does within a minute.
const LAST_SPEED: f64 = 2400.0;

/// A young soup is an even grey from afar. It has shapes a pixel wide once it has run about this
/// many generations for each cell under that pixel.
const GENERATIONS_PER_CELL: f64 = 60.0;

#[derive(Default)]
pub struct Intro {
    seconds: f64,
    zoom: Option<f64>,
}

impl Intro {
    /// Whether a grid that fits the view at this zoom is large enough to pull back from.
    pub fn suits(fitted_zoom: f64) -> bool {
        fitted_zoom < CLOSE_ZOOM / 4.0
    }

    /// Moves on in time. Returns the view and the speed, or `None` once it is over.
    pub fn advance(&mut self, seconds: f64, generation: u64, fitted: Camera) -> Option<(Camera, Speed)> {
        self.seconds += seconds;
        let pulling = (self.seconds - CLOSE_SECONDS).max(0.0);
        let planned = CLOSE_ZOOM * (fitted.zoom / CLOSE_ZOOM).powf(smoothstep(pulling / PULL_BACK_SECONDS));
        // On a slow engine the camera waits for the soup, whose generations come in jumps.
        let allowed = planned.max((GENERATIONS_PER_CELL / generation.max(1) as f64).min(1.0));
        let last = self.zoom.unwrap_or(CLOSE_ZOOM);
        let zoom = *self.zoom.insert(last * (allowed / last).powf(1.0 - (-seconds / 0.3).exp()));
        let speed = FIRST_SPEED * (pulling / DOUBLING_SECONDS).exp2();
        (speed < 1.1 * LAST_SPEED || zoom > 1.001 * fitted.zoom)
            .then(|| (Camera { zoom, ..fitted }, Speed::new(speed.min(LAST_SPEED))))
    }
}
