//! A camera that steers itself to where cells are active.
//!
//! It zooms in from the whole world in several hops. Each hop's target is chosen from what is active in view at
//! that moment, since a place that was chosen from afar may have settled by the time the camera gets there.

use glam::DVec2;

use super::{ActivityMap, Camera, Flight};

/// The number of cells across the shorter side of a close view.
const CLOSE_CELLS: f64 = 70.0;

/// A close view has at least this many pixels a cell however small the viewport is, if the rule's range is 1.
const MIN_CLOSE_ZOOM: f64 = 4.0;

/// A close view is wider by the rule's range to this power, because rules with a longer range have larger objects.
const RANGE_EXPONENT: f64 = 0.7;

/// When the view is wider than a close view by some factor, the world runs faster by that factor to this power.
const SPEED_EXPONENT: f64 = 0.9;

/// The tour dives only if a close view magnifies the view of the whole world by more than this factor.
const MIN_DIVE_MAGNIFICATION: f64 = 1.5;

/// The maximum factor by which one hop of a dive magnifies the view.
const MAX_HOP_MAGNIFICATION: f64 = 9.0;
const HOP_SECONDS: f64 = 4.5;

/// The duration of one glide while lingering, and of the drift over the whole world.
const LINGER_SECONDS: f64 = 5.0;

/// Each glide covers this fraction of the way to the most active place, and multiplies the zoom by `GLIDE_ZOOM_FACTOR`.
const GLIDE_FRACTION: f64 = 0.7;
const GLIDE_ZOOM_FACTOR: f64 = 0.93;

/// Pulling back takes a fixed time, and some more for each doubling of the view's width.
const PULL_BACK_SECONDS: f64 = 4.0;
const PULL_BACK_SECONDS_PER_DOUBLING: f64 = 1.1;

/// The fraction of the viewport that the whole world fills, unless the world wraps and so fills all of it.
const FITTED_FRACTION: f64 = 0.92;

/// The factor by which the view of the whole world slowly zooms in, so that the camera keeps moving.
const OVERVIEW_ZOOM_FACTOR: f64 = 1.06;

/// The moves of a tour, in the order in which they repeat.
#[derive(Clone, Copy)]
enum TourMove {
    /// Zooms in by one hop towards the most active place.
    Dive,
    /// Glides towards the most active place while staying close. `glides_left` more glides follow this one.
    Linger { glides_left: u8 },
    /// Zooms out to the whole world.
    PullBack,
    /// Drifts over the whole world.
    Overview,
}

pub struct Tour {
    pub camera: Camera,
    /// The move that is under way, or `None` while the tour waits for an activity map to choose the next one from.
    flight: Option<Flight>,
    next: TourMove,
    /// The zoom at which a dive ends.
    close_zoom: f64,
}

impl Tour {
    /// A speed, in generations a second, that is slow enough for the eye to follow a glider.
    pub const CLOSE_SPEED: f64 = 10.0;

    /// Starts a tour at the camera that shows the whole world.
    pub fn from_afar(whole: Camera, close_zoom: f64) -> Self {
        Self { camera: whole, flight: None, next: TourMove::Overview, close_zoom }
    }

    /// Starts a tour among the cells, at the zoom to which it will dive again.
    pub fn from_close(close: Camera) -> Self {
        Self { camera: close, flight: None, next: TourMove::Linger { glides_left: 0 }, close_zoom: close.zoom }
    }

    /// Continues the tour from wherever the user has left the camera.
    #[cfg(feature = "app")]
    pub fn resume(&mut self, camera: Camera) {
        self.camera = camera;
        self.flight = None;
        self.next = TourMove::Dive;
    }

    /// Returns whether the tour is about to choose where to go, and so needs a fresh activity map.
    pub fn is_choosing(&self) -> bool {
        self.flight.is_none()
    }

    /// Returns the speed at which the world should run, in generations a second. That is `close_speed` in a close view,
    /// and ever more the further out `camera` is.
    pub fn speed(&self, camera: Camera, close_speed: f64) -> f64 {
        let widening = (self.close_zoom / camera.zoom).max(1.0);
        close_speed * widening.powf(SPEED_EXPONENT)
    }

    /// Advances the move that is under way by `seconds`.
    pub fn advance(&mut self, seconds: f64, viewport: DVec2) {
        self.camera.viewport = viewport;
        if let Some(flight) = &mut self.flight {
            self.camera = flight.advance(seconds, viewport);
            if flight.is_over() {
                self.flight = None;
            }
        }
    }

    /// Starts the next move, if the previous one is over.
    pub fn choose(&mut self, activity_map: &ActivityMap) {
        if !self.is_choosing() {
            return;
        }
        let camera = self.camera;
        let close_zoom = self.close_zoom;
        let whole = whole_view(activity_map, camera, close_zoom);
        let is_worth_diving = whole.zoom < close_zoom / MIN_DIVE_MAGNIFICATION;

        match (self.next, activity_map.path_to_most_active(camera)) {
            (TourMove::Dive, Some(path)) if is_worth_diving => {
                // The remaining magnification is divided evenly among as few hops as possible.
                let magnification = close_zoom / camera.zoom;
                let hops = (magnification.ln() / MAX_HOP_MAGNIFICATION.ln()).ceil().max(1.0);
                let zoom = camera.zoom * magnification.powf(1.0 / hops);
                self.fly_to(Camera { centre: camera.centre.moved(path), zoom, ..camera }, HOP_SECONDS);
                self.next = if hops > 1.0 { TourMove::Dive } else { TourMove::Linger { glides_left: 1 } };
            }
            (TourMove::Linger { glides_left }, Some(path)) => {
                let centre = camera.centre.moved(GLIDE_FRACTION * path);
                self.fly_to(Camera { centre, zoom: camera.zoom * GLIDE_ZOOM_FACTOR, ..camera }, LINGER_SECONDS);
                self.next = if glides_left > 0 {
                    TourMove::Linger { glides_left: glides_left - 1 }
                } else {
                    TourMove::PullBack
                };
            }
            (TourMove::Overview, _) => {
                self.fly_to(Camera { zoom: whole.zoom * OVERVIEW_ZOOM_FACTOR, ..whole }, LINGER_SECONDS);
                self.next = TourMove::Dive;
            }
            // The tour also pulls back if nothing in view is active, or if the world is too small for a dive.
            (TourMove::PullBack | TourMove::Dive | TourMove::Linger { .. }, _) => {
                let doublings = (camera.zoom / whole.zoom).log2().abs();
                self.fly_to(whole, PULL_BACK_SECONDS + PULL_BACK_SECONDS_PER_DOUBLING * doublings);
                self.next = TourMove::Overview;
            }
        }
    }

    fn fly_to(&mut self, goal: Camera, seconds: f64) {
        self.flight = Some(Flight::new(self.camera, goal, seconds));
    }
}

/// Returns the zoom of a close view, in which the eye can follow single cells, or the larger objects of a rule with a
/// longer range.
pub fn close_zoom(viewport: DVec2, rule_range: u32) -> f64 {
    let zoom = (viewport.min_element() / CLOSE_CELLS).clamp(MIN_CLOSE_ZOOM, Camera::MAX_ZOOM);
    zoom / f64::from(rule_range).powf(RANGE_EXPONENT)
}

/// Returns the camera that shows the whole world. On a torus it shows the copy that is nearest to `camera`, and in an
/// endless world it is no closer than `close_zoom`.
fn whole_view(activity_map: &ActivityMap, camera: Camera, close_zoom: f64) -> Camera {
    let subject = activity_map.subject();
    let fraction = if activity_map.topology.wraps() { 1.0 } else { FITTED_FRACTION };
    let mut whole = Camera::fitted(subject, camera.viewport, fraction);
    whole.centre = camera.centre.moved(activity_map.path(camera.centre, subject));
    if activity_map.topology.is_endless() {
        whole.zoom = whole.zoom.min(close_zoom);
    }
    whole
}
