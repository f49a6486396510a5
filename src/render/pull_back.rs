//! A camera that starts among single cells and pulls back without end, while time runs ever faster.

use glam::DVec2;

use super::{Camera, smoothstep};
use crate::life::Rect;

/// How long the camera stays close to the cells at the start.
const CLOSE_SECONDS: f64 = 4.0;

/// The camera then zooms out to the whole pattern. That takes this long for each doubling of the view's width, but no less
/// than `MIN_OPENING_SECONDS`, and no more than `MAX_OPENING_FRACTION` of the scene.
const SECONDS_PER_DOUBLING: f64 = 4.0;
const MIN_OPENING_SECONDS: f64 = 16.0;
const MAX_OPENING_FRACTION: f64 = 0.7;

/// The fraction of the viewport that the whole pattern fills.
const FITTED_FRACTION: f64 = 0.85;

/// The speed is chosen so that the world catches up with its schedule in this time.
const LEAD_SECONDS: f64 = 0.5;

/// The higher this exponent is, the later the world speeds up. Most of the speed-up should come late, because from far
/// away one doubling of the pattern looks much like the next.
const SPEED_UP_EXPONENT: f64 = 2.5;

pub struct PullBack {
    /// The camera at the start.
    close: Camera,
    first_generation: u64,
    /// The number of generations that pass in `total_seconds`.
    generations: f64,
    /// The speed at the start, in generations a second.
    first_speed: f64,
    total_seconds: f64,
    opening_seconds: f64,
    min_zoom: f64,
}

impl PullBack {
    /// Plans a pull-back from the camera `close`, during which `generations` pass in `seconds`. The world starts at
    /// `first_speed` generations a second.
    pub fn new(close: Camera, first_generation: u64, generations: u64, seconds: f64, first_speed: f64) -> Self {
        let generations = generations as f64;
        Self {
            close,
            first_generation,
            generations,
            first_speed,
            total_seconds: seconds,
            opening_seconds: MIN_OPENING_SECONDS,
            min_zoom: 0.0,
        }
    }

    pub fn widening_by_at_most(self, factor: f64) -> Self {
        Self { min_zoom: self.close.zoom / factor, ..self }
    }

    /// Returns the camera at which the pull-back ends.
    fn widest(&self, subject: Rect, viewport: DVec2) -> Camera {
        let whole = Camera::fitted(subject, viewport, FITTED_FRACTION);
        Camera { zoom: whole.zoom.max(self.min_zoom), ..whole }
    }

    /// Gives the camera more time to zoom out, if the pattern is large from the start. `subject` is its bounding box.
    pub fn paced_for(self, subject: Rect) -> Self {
        let whole = self.widest(subject, self.close.viewport);
        let wanted = SECONDS_PER_DOUBLING * (self.close.zoom / whole.zoom).log2();
        Self { opening_seconds: wanted.min(MAX_OPENING_FRACTION * self.total_seconds).max(MIN_OPENING_SECONDS), ..self }
    }

    /// Returns the speed, in generations a second, that puts a world back on schedule if it is at `generation` when
    /// `seconds` have passed. The speed is negative if the world is ahead.
    pub fn speed(&self, seconds: f64, generation: u64) -> f64 {
        let progress = ((seconds + LEAD_SECONDS) / self.total_seconds).min(1.0);
        // The schedule is that of a constant `first_speed`, times a factor that grows from 1 until the total is met.
        let total_at_first_speed = self.first_speed * self.total_seconds;
        let speed_up = (self.generations / total_at_first_speed).powf(progress.powf(SPEED_UP_EXPONENT));
        let generations_due = total_at_first_speed * progress * speed_up;
        let generations_done = generation.saturating_sub(self.first_generation) as f64;
        (generations_due - generations_done) / LEAD_SECONDS
    }

    /// Returns where the camera should be `seconds` after the start, when `subject` is the cells' bounding box.
    pub fn goal(&self, seconds: f64, subject: Rect, viewport: DVec2) -> Camera {
        let whole = self.widest(subject, viewport);
        let zoom_progress = smoothstep((seconds - CLOSE_SECONDS) / self.opening_seconds);
        let zoom = self.close.zoom * (whole.zoom / self.close.zoom).min(1.0).powf(zoom_progress);
        // The centre moves towards the pattern's middle only as the view widens, so the starting point stays in sight.
        let pan_progress = (zoom_progress * whole.zoom / zoom).min(1.0);
        let centre = self.close.centre.moved(self.close.centre.to(whole.centre) * pan_progress);
        Camera { centre, zoom, viewport }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::WorldPosition;

    #[test]
    fn it_starts_slowly_and_comes_to_its_last_generation() {
        let close = Camera { centre: WorldPosition::default(), zoom: 10.0, viewport: DVec2::ONE };
        let pull_back = PullBack::new(close, 0, 1_000_000_000, 60.0, 10.0);
        assert!((10.0..15.0).contains(&pull_back.speed(0.0, 0)));
        assert!(pull_back.speed(55.0, 1_000_000_000) < 0.0 && pull_back.speed(60.0, 999_999_000) > 1000.0);
        assert!(pull_back.speed(70.0, 1_000_000_000).abs() < 1.0);
    }

    #[test]
    fn a_limit_on_widening_stops_it_short_of_the_whole_pattern() {
        let viewport = DVec2::splat(100.0);
        let close = Camera { centre: WorldPosition::default(), zoom: 10.0, viewport };
        let pull_back = PullBack::new(close, 0, 1000, 60.0, 10.0).widening_by_at_most(4.0);
        let subject = crate::life::Size::square(1000).centred();
        assert_eq!(pull_back.goal(60.0, subject, viewport).zoom, 2.5);
    }
}
