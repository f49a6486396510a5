//! A camera that keeps the front of a growing pattern in view, such as a puffer's engine, and slowly pulls back.

use glam::DVec2;

use super::{Camera, WorldPosition};
use crate::life::Rect;

const HALVING_SECONDS: f64 = 22.0;

/// The front stays at most this share of the view ahead of its middle.
const MAX_LEAD: f64 = 0.3;

/// A side that has moved less than this share as far as the fastest is only stray ships.
const MIN_PROGRESS: f64 = 0.8;

pub struct Chase {
    /// The box round the cells at the start.
    first: Rect,
    first_zoom: f64,
}

impl Chase {
    pub fn new(first: Rect, first_zoom: f64) -> Self {
        Self { first, first_zoom }
    }

    /// Where the camera should be, if the cells lie in `subject`.
    pub fn goal(&self, seconds: f64, subject: Rect, viewport: DVec2) -> Camera {
        let zoom = self.first_zoom / (seconds / HALVING_SECONDS).exp2();
        let start = WorldPosition::middle_of(self.first);
        let middle = start.to(WorldPosition::middle_of(subject));
        let half = DVec2::new(subject.width() as f64, subject.height() as f64) / 2.0;
        let front = middle.abs() + half;
        let reach = (front - MAX_LEAD * viewport / zoom).max(DVec2::ZERO) * middle.signum();
        let is_front = front.cmpge(DVec2::splat(MIN_PROGRESS * front.max_element()));
        Camera { centre: start.moved(DVec2::select(is_front, reach, DVec2::ZERO)), zoom, viewport }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Point;

    #[test]
    fn the_front_stays_in_view_and_stray_ships_are_ignored() {
        let chase = Chase::new(Rect { left: 0, top: 0, right: 5, bottom: 18 }, 10.0);
        let grown = Rect { left: -1000, top: -400, right: 300, bottom: 18 };
        let visible = chase.goal(30.0, grown, DVec2::new(1280.0, 720.0)).visible();
        assert!(visible.contains(Rect::of_cell(Point { x: -1000, y: 9 }).grown(20)), "{visible:?}");
    }
}
