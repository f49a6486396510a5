//! A camera that eases instead of jumping.

use glam::DVec2;

use super::Camera;

/// Rises from 0 to 1 as `progress` does, starting and ending at rest.
pub fn smoothstep(progress: f64) -> f64 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}

/// A move from one view to another. It pulls back as far as it must to keep both ends in sight.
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

    pub fn is_over(&self) -> bool {
        self.elapsed >= self.seconds
    }

    /// Moves on in time, and returns the view.
    pub fn advance(&mut self, seconds: f64, viewport: DVec2) -> Camera {
        self.elapsed += seconds;
        let Self { from, to, .. } = *self;
        if self.is_over() {
            return Camera { viewport, ..to };
        }
        // The path of van Wijk and Nuij, "Smooth and efficient zooming and panning" (2003), with rho² = 2.
        let progress = smoothstep(self.elapsed / self.seconds);
        let path = from.centre.to(to.centre);
        let side = viewport.max_element();
        let distance = path.length();
        let first = side / from.zoom;
        let last = side / to.zoom;
        if distance < 1e-4 * first.min(last) {
            return Camera { centre: to.centre, zoom: from.zoom * (to.zoom / from.zoom).powf(progress), viewport };
        }
        let angle = |width: f64, sign: f64| {
            -((last * last - first * first + sign * 4.0 * distance * distance) / (4.0 * width * distance)).asinh()
        };
        let start = angle(first, 1.0);
        let end = angle(last, -1.0);
        let now = start + (end - start) * progress;
        let travelled = first / 2.0 * (now - start).sinh() / now.cosh();
        let zoom = from.zoom * now.cosh() / start.cosh();
        Camera { centre: from.centre.moved(path * travelled / distance), zoom: zoom.max(Camera::FURTHEST), viewport }
    }
}

/// A camera that the user moves: zooms are eased, and a drag coasts on a little.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub camera: Camera,
    /// The zoom that is being approached, and the pixel that stays still meanwhile.
    zooming: Option<(f64, DVec2)>,
    /// Pixels of dragging that are still to come.
    coasting: DVec2,
    flight: Option<Flight>,
}

impl Motion {
    const ZOOM_SECONDS: f64 = 0.07;
    const COAST_SECONDS: f64 = 0.12;

    pub fn new(camera: Camera) -> Self {
        Self { camera, zooming: None, coasting: DVec2::ZERO, flight: None }
    }

    pub fn is_moving(&self) -> bool {
        self.zooming.is_some() || self.is_coasting() || self.flight.is_some()
    }

    pub fn is_coasting(&self) -> bool {
        self.coasting != DVec2::ZERO
    }

    /// Where the zoom will come to rest.
    pub fn final_zoom(&self) -> f64 {
        self.zooming.map_or(self.camera.zoom, |(zoom, _)| zoom)
    }

    pub fn zoom_to(&mut self, zoom: f64, pixel: DVec2) {
        self.zooming = Some((zoom, pixel));
        self.flight = None;
    }

    /// Moves the view at once, and ends any coasting or flight.
    pub fn drag(&mut self, pixels: DVec2) {
        self.camera = self.camera.dragged(pixels);
        self.coasting = DVec2::ZERO;
        self.flight = None;
    }

    /// Lets go of a drag that was moving at `velocity` pixels a second.
    pub fn release(&mut self, velocity: DVec2) {
        self.coasting = velocity.clamp_length_max(3000.0) * Self::COAST_SECONDS;
    }

    /// Slides by this many pixels more.
    pub fn nudge(&mut self, pixels: DVec2) {
        self.coasting += pixels;
        self.flight = None;
    }

    pub fn fly_to(&mut self, goal: Camera) {
        *self = Self { flight: Some(Flight::new(self.camera, goal, 0.6)), ..Self::new(self.camera) };
    }

    pub fn advance(&mut self, seconds: f64) {
        let share = |time_constant: f64| 1.0 - (-seconds / time_constant).exp();
        if let Some(flight) = &mut self.flight {
            self.camera = flight.advance(seconds, self.camera.viewport);
            self.flight.take_if(|flight| flight.is_over());
        }
        if let Some((goal, pixel)) = self.zooming {
            let zoom = self.camera.zoom * (goal / self.camera.zoom).powf(share(Self::ZOOM_SECONDS));
            let has_arrived = self.zooming.take_if(|_| (goal / zoom - 1.0).abs() < 1e-3).is_some();
            self.camera = self.camera.zoomed_at(pixel, if has_arrived { goal } else { zoom });
        }
        let step = self.coasting * if self.coasting.length() < 0.5 { 1.0 } else { share(Self::COAST_SECONDS) };
        self.camera = self.camera.dragged(step);
        self.coasting -= step;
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
