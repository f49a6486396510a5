//! A camera that eases instead of jumping.

use glam::DVec2;

use super::{Camera, Flight};

/// A zoom that is under way.
#[derive(Clone, Copy, Debug)]
struct Zooming {
    goal: f64,
    /// The pixel under which the world stays still.
    anchor: DVec2,
}

/// A camera that the user moves. Its zooms are eased, and it coasts on a little after a drag.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub camera: Camera,
    zooming: Option<Zooming>,
    /// The distance that the view still has to coast, in pixels.
    coasting: DVec2,
    flight: Option<Flight>,
}

impl Motion {
    /// The time constant with which a zoom approaches its goal.
    const ZOOM_SECONDS: f64 = 0.07;
    /// A zoom ends when its relative difference from the goal is less than this.
    const ZOOM_TOLERANCE: f64 = 1e-3;
    /// The time constant with which coasting slows down.
    const COAST_SECONDS: f64 = 0.12;
    /// The maximum speed at which coasting starts, in pixels a second.
    const MAX_COAST_SPEED: f64 = 3000.0;
    /// When fewer pixels than this are left to coast, they are covered in one step, so that coasting ends.
    const MIN_COAST_PIXELS: f64 = 0.5;
    /// The duration of `fly_to`.
    const FLIGHT_SECONDS: f64 = 0.6;

    pub fn new(camera: Camera) -> Self {
        Self { camera, zooming: None, coasting: DVec2::ZERO, flight: None }
    }

    pub fn is_moving(&self) -> bool {
        self.zooming.is_some() || self.is_coasting() || self.flight.is_some()
    }

    pub fn is_coasting(&self) -> bool {
        self.coasting != DVec2::ZERO
    }

    /// Returns the goal of the zoom that is under way, or else the present zoom.
    pub fn final_zoom(&self) -> f64 {
        self.zooming.map_or(self.camera.zoom, |zooming| zooming.goal)
    }

    /// Starts easing towards `zoom`, while the world stays still under `pixel`. This ends any flight.
    pub fn zoom_to(&mut self, zoom: f64, pixel: DVec2) {
        self.zooming = Some(Zooming { goal: zoom, anchor: pixel });
        self.flight = None;
    }

    /// Moves the view at once, and ends any coasting or flight.
    pub fn drag(&mut self, pixels: DVec2) {
        self.camera = self.camera.dragged(pixels);
        self.coasting = DVec2::ZERO;
        self.flight = None;
    }

    /// Starts coasting at the end of a drag that was moving at `velocity` pixels a second.
    pub fn release(&mut self, velocity: DVec2) {
        self.coasting = velocity.clamp_length_max(Self::MAX_COAST_SPEED) * Self::COAST_SECONDS;
    }

    /// Adds `pixels` to the distance that the view has to coast, and ends any flight.
    pub fn nudge(&mut self, pixels: DVec2) {
        self.coasting += pixels;
        self.flight = None;
    }

    /// Starts a flight to `goal`, and ends any zooming or coasting.
    pub fn fly_to(&mut self, goal: Camera) {
        self.zooming = None;
        self.coasting = DVec2::ZERO;
        self.flight = Some(Flight::new(self.camera, goal, Self::FLIGHT_SECONDS));
    }

    /// Advances the flight, the zoom and the coasting by `seconds`.
    pub fn advance(&mut self, seconds: f64) {
        // This gives the fraction of the remaining way that an exponential approach covers in `seconds`.
        let fraction_covered = |time_constant: f64| 1.0 - (-seconds / time_constant).exp();
        if let Some(flight) = &mut self.flight {
            self.camera = flight.advance(seconds, self.camera.viewport);
            if flight.is_over() {
                self.flight = None;
            }
        }
        if let Some(Zooming { goal, anchor }) = self.zooming {
            let mut zoom = self.camera.zoom * (goal / self.camera.zoom).powf(fraction_covered(Self::ZOOM_SECONDS));
            if (goal / zoom - 1.0).abs() < Self::ZOOM_TOLERANCE {
                zoom = goal;
                self.zooming = None;
            }
            self.camera = self.camera.zoomed_at(anchor, zoom);
        }
        let step = if self.coasting.length() < Self::MIN_COAST_PIXELS {
            self.coasting
        } else {
            self.coasting * fraction_covered(Self::COAST_SECONDS)
        };
        self.camera = self.camera.dragged(step);
        self.coasting -= step;
    }
}
