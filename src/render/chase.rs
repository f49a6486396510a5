//! A camera that keeps the front of a growing pattern in view, such as a puffer's engine, and slowly pulls back.

use glam::DVec2;

use super::{Camera, WorldPosition};
use crate::life::Rect;

/// The time in which the zoom halves.
const HALVING_SECONDS: f64 = 22.0;

/// The maximum distance by which the front is ahead of the view's middle, as a fraction of the view's size.
const MAX_LEAD: f64 = 0.3;

/// The camera follows the front along an axis only if the front has moved at least this fraction as far along it as
/// along the other axis. Slower growth is taken to be stray ships.
const MIN_PROGRESS: f64 = 0.8;

pub struct Chase {
    /// The bounding box of the cells at the start.
    first_bounds: Rect,
    first_zoom: f64,
}

impl Chase {
    pub fn new(first_bounds: Rect, first_zoom: f64) -> Self {
        Self { first_bounds, first_zoom }
    }

    /// Returns where the camera should be `seconds` after the start, when `subject` is the cells' bounding box.
    pub fn goal(&self, seconds: f64, subject: Rect, viewport: DVec2) -> Camera {
        let zoom = self.first_zoom / (seconds / HALVING_SECONDS).exp2();
        let start = WorldPosition::middle_of(self.first_bounds);
        let to_middle = start.to(WorldPosition::middle_of(subject));
        let half_size = DVec2::new(subject.width() as f64, subject.height() as f64) / 2.0;
        // On each axis, the front is the side of the box that is further from the start.
        let front_distance = to_middle.abs() + half_size;
        let offset = (front_distance - MAX_LEAD * viewport / zoom).max(DVec2::ZERO) * to_middle.signum();
        let is_axis_followed = front_distance.cmpge(DVec2::splat(MIN_PROGRESS * front_distance.max_element()));
        Camera { centre: start.moved(DVec2::select(is_axis_followed, offset, DVec2::ZERO)), zoom, viewport }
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
