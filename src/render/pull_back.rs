//! A camera that starts among single cells and pulls back without end, while time runs ever faster.

use glam::DVec2;

use super::{Camera, smoothstep};
use crate::life::Rect;

/// It stays close for so long, and then takes so long to come to the whole pattern.
const CLOSE_SECONDS: f64 = 4.0;
const OPENING_SECONDS: f64 = 16.0;

pub struct PullBack {
    close: Camera,
    first_generation: u64,
    generations: f64,
    first_speed: f64,
    seconds: f64,
}

impl PullBack {
    /// So many `generations` pass in `seconds`, from a speed of `first_speed`.
    pub fn new(close: Camera, first_generation: u64, generations: u64, seconds: f64, first_speed: f64) -> Self {
        Self { close, first_generation, generations: generations as f64, first_speed, seconds }
    }

    /// The speed that takes a world from `generation` to where it is due shortly after `seconds`.
    pub fn speed(&self, seconds: f64, generation: u64) -> f64 {
        const LEAD_SECONDS: f64 = 0.5;
        let progress = ((seconds + LEAD_SECONDS) / self.seconds).min(1.0);
        let steady = self.first_speed * self.seconds;
        // Most of the gain comes late, since from far away one doubling looks much like the next.
        let due = steady * progress * (self.generations / steady).powf(progress.powf(2.5));
        (due - generation.saturating_sub(self.first_generation) as f64) / LEAD_SECONDS
    }

    /// Where the camera should be, if the cells lie in `subject`.
    pub fn goal(&self, seconds: f64, subject: Rect, viewport: DVec2) -> Camera {
        let whole = Camera::fitted(subject, viewport, 0.85);
        let opened = smoothstep((seconds - CLOSE_SECONDS) / OPENING_SECONDS);
        let zoom = self.close.zoom * (whole.zoom / self.close.zoom).min(1.0).powf(opened);
        // It moves over as the view widens, so the first place stays in sight.
        let share = (opened * whole.zoom / zoom).min(1.0);
        let centre = self.close.centre.moved(self.close.centre.to(whole.centre) * share);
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
}
