//! An animated move of the camera from one view to another.

use glam::DVec2;

use super::Camera;

/// Eases `progress`, which is clamped to the range from 0 to 1. The result also rises from 0 to 1, but starts and ends
/// with a slope of zero.
pub fn smoothstep(progress: f64) -> f64 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}

/// An animated move from one view to another. It zooms out on the way, as far as is needed to keep both ends in sight.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    from: Camera,
    to: Camera,
    seconds: f64,
    elapsed: f64,
}

impl Flight {
    pub fn new(from: Camera, to: Camera, seconds: f64) -> Self {
        Self { from, to, seconds, elapsed: 0.0 }
    }

    #[cfg(feature = "app")]
    pub fn goal(&self) -> Camera {
        self.to
    }

    pub fn is_over(&self) -> bool {
        self.elapsed >= self.seconds
    }

    /// Advances the flight by `seconds`, and returns the camera at that time.
    pub fn advance(&mut self, seconds: f64, viewport: DVec2) -> Camera {
        self.elapsed += seconds;
        let Self { from, to, .. } = *self;
        if self.is_over() {
            return Camera { viewport, ..to };
        }
        let progress = smoothstep(self.elapsed / self.seconds);
        let path = from.centre.to(to.centre);
        let distance = path.length();
        // The widths of the first and the last view, in cells.
        let start_width = viewport.max_element() / from.zoom;
        let end_width = viewport.max_element() / to.zoom;
        // The formulas below divide by the distance, so a flight that hardly moves only zooms.
        if distance < 1e-4 * start_width.min(end_width) {
            return Camera { centre: to.centre, zoom: from.zoom * (to.zoom / from.zoom).powf(progress), viewport };
        }

        // This is the path of van Wijk and Nuij, "Smooth and efficient zooming and panning" (2003), with rho² = 2. Its
        // parameter is a hyperbolic angle, which the paper calls r.
        let angle_at = |width: f64, sign: f64| {
            let numerator = end_width * end_width - start_width * start_width + sign * 4.0 * distance * distance;
            -(numerator / (4.0 * width * distance)).asinh()
        };
        let start_angle = angle_at(start_width, 1.0);
        let end_angle = angle_at(end_width, -1.0);
        let angle = start_angle + (end_angle - start_angle) * progress;
        let travelled = start_width / 2.0 * (angle - start_angle).sinh() / angle.cosh();
        let zoom = from.zoom * angle.cosh() / start_angle.cosh();
        Camera { centre: from.centre.moved(path * travelled / distance), zoom: zoom.max(Camera::MIN_ZOOM), viewport }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Point;
    use crate::render::WorldPosition;

    #[test]
    fn a_flight_never_jumps() {
        let viewport = DVec2::new(1280.0, 800.0);
        let at = |x: i64, zoom: f64| Camera { centre: WorldPosition::corner_of(Point { x, y: x / 3 }), zoom, viewport };
        for (from, to) in [(at(0, 0.01), at(30_000, 16.0)), (at(0, 20.0), at(50_000, 20.0)), (at(7, 8.0), at(7, 0.1))] {
            let mut flight = Flight::new(from, to, 6.0);
            let mut last = from;
            while !flight.is_over() {
                let camera = flight.advance(1.0 / 60.0, viewport);
                assert!(
                    camera.pixel_of(last.centre).distance(viewport / 2.0) < 50.0
                        && (camera.zoom / last.zoom - 1.0).abs() < 0.07
                );
                last = camera;
            }
            assert_eq!(last, to);
        }
    }
}
