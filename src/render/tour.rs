//! A camera that finds the action.
//!
//! It dives from the whole field to single cells in hops, and picks each from what is lively in
//! view at that moment, since a spot chosen from afar may have burnt out by the time it gets there.

use glam::DVec2;

use super::{Camera, Flight, Lookout};
use crate::life::Edges;

/// The cells across the shorter side of the view, when it is close.
const CLOSE_CELLS: f64 = 70.0;

/// The most that one hop magnifies.
const HOP: f64 = 9.0;
const HOP_SECONDS: f64 = 4.5;
const LINGER_SECONDS: f64 = 5.0;

#[derive(Clone, Copy)]
enum Leg {
    Dive,
    /// With this many more glides to come.
    Linger(u8),
    PullBack,
    /// Drifts over the whole field.
    Survey,
}

pub struct Tour {
    pub camera: Camera,
    flight: Option<Flight>,
    next: Leg,
}

impl Tour {
    /// Generations a second that are slow enough to follow a glider by.
    pub const CLOSE_SPEED: f64 = 10.0;

    /// A young soup is an even grey from afar, so with `starts_close` the tour begins among its cells.
    pub fn new(whole: Camera, starts_close: bool) -> Self {
        let close = Camera { zoom: close_zoom(whole.viewport).max(whole.zoom), ..whole };
        let (camera, next) = if starts_close { (close, Leg::Linger(0)) } else { (whole, Leg::Survey) };
        Self { camera, flight: None, next }
    }

    /// Carries on from wherever a hand has left the camera.
    pub fn resume(camera: Camera) -> Self {
        Self { camera, flight: None, next: Leg::Dive }
    }

    /// Whether it is about to choose where to go, and so wants a fresh lookout.
    pub fn is_choosing(&self) -> bool {
        self.flight.is_none()
    }

    /// Generations a second: readable close up, and geological from afar.
    pub fn speed(camera: Camera, close_speed: f64) -> f64 {
        close_speed * (close_zoom(camera.viewport) / camera.zoom).max(1.0).powf(0.9)
    }

    pub fn advance(&mut self, seconds: f64, viewport: DVec2) {
        self.camera.viewport = viewport;
        if let Some(flight) = &mut self.flight {
            self.camera = flight.advance(seconds, viewport);
            self.flight.take_if(|flight| flight.is_over());
        }
    }

    /// Sets off on the next leg, if the last is over.
    pub fn choose(&mut self, lookout: &Lookout) {
        if !self.is_choosing() {
            return;
        }
        let (camera, close) = (self.camera, close_zoom(self.camera.viewport));
        let mut whole =
            Camera::fitted(lookout.subject(), camera.viewport, if lookout.edges == Edges::Wrap { 1.0 } else { 0.92 });
        whole.centre = camera.centre.moved(lookout.path(camera.centre, lookout.subject()));
        whole.zoom = if lookout.edges == Edges::Open { whole.zoom.min(close) } else { whole.zoom };
        let at = |path: DVec2, zoom: f64| Camera { centre: camera.centre.moved(path), zoom, ..camera };

        let (goal, seconds, next) = match (self.next, liveliest(lookout, camera)) {
            (Leg::Dive, Some(path)) if whole.zoom < close / 1.5 => {
                let hops = ((close / camera.zoom).ln() / HOP.ln()).ceil().max(1.0);
                let zoom = camera.zoom * (close / camera.zoom).powf(1.0 / hops);
                (at(path, zoom), HOP_SECONDS, if hops > 1.0 { Leg::Dive } else { Leg::Linger(1) })
            }
            (Leg::Linger(left), Some(path)) => (
                at(0.7 * path, camera.zoom * 0.93),
                LINGER_SECONDS,
                left.checked_sub(1).map_or(Leg::PullBack, Leg::Linger),
            ),
            (Leg::Survey, _) => (Camera { zoom: whole.zoom * 1.06, ..whole }, LINGER_SECONDS, Leg::Dive),
            _ => (whole, 4.0 + 1.1 * (camera.zoom / whole.zoom).log2().abs(), Leg::Survey),
        };
        (self.flight, self.next) = (Some(Flight::new(camera, goal, seconds)), next);
    }
}

fn close_zoom(viewport: DVec2) -> f64 {
    (viewport.min_element() / CLOSE_CELLS).clamp(4.0, Camera::CLOSEST)
}

/// The cells from the view's middle to its liveliest neighbourhood. Nearer ones are favoured.
fn liveliest(lookout: &Lookout, camera: Camera) -> Option<DVec2> {
    let span = camera.viewport.min_element() / camera.zoom;
    let lively = lookout.near.iter().filter(|spot| spot.active > 0.0);
    let spots: Vec<(DVec2, f64)> = lively.map(|spot| (lookout.path(camera.centre, spot.rect), spot.active)).collect();
    let score = |path: DVec2| {
        let around: f64 = spots.iter().filter(|other| other.0.distance(path) <= span / 10.0).map(|other| other.1).sum();
        around / (1.0 + path.length() / span)
    };
    spots.iter().map(|spot| (score(spot.0), spot.0)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
