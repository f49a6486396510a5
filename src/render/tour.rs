//! A camera that steers itself to where cells are active.
//!
//! It zooms in from the whole world in several hops. Each hop's target is chosen from what is active in view at
//! that moment, since a place that was chosen from afar may have settled by the time the camera gets there.

use glam::DVec2;

use super::{ActivityMap, Camera, Flight};

/// The cells across the shorter side of the view, when it is close.
const CLOSE_CELLS: f64 = 70.0;

/// The most that one hop magnifies.
const HOP: f64 = 9.0;
const HOP_SECONDS: f64 = 4.5;
const LINGER_SECONDS: f64 = 5.0;

#[derive(Clone, Copy)]
enum TourMove {
    Dive,
    /// With this many more glides to come.
    Linger(u8),
    PullBack,
    /// Drifts over the whole field.
    Overview,
}

pub struct Tour {
    pub camera: Camera,
    flight: Option<Flight>,
    next: TourMove,
    /// That of the rule.
    reach: u32,
}

impl Tour {
    /// Generations a second that are slow enough to follow a glider by.
    pub const CLOSE_SPEED: f64 = 10.0;

    /// A young soup is an even grey from afar, so with `starts_close` the tour begins among its cells.
    pub fn new(whole: Camera, starts_close: bool, reach: u32) -> Self {
        let close = Camera { zoom: close_zoom(whole.viewport, reach).max(whole.zoom), ..whole };
        let (camera, next) = if starts_close { (close, TourMove::Linger(0)) } else { (whole, TourMove::Overview) };
        Self { camera, flight: None, next, reach }
    }

    /// Carries on from wherever the user has left the camera.
    pub fn resume(&mut self, camera: Camera) {
        self.camera = camera;
        self.flight = None;
        self.next = TourMove::Dive;
    }

    /// Whether it is about to choose where to go, and so wants a fresh activity map.
    pub fn is_choosing(&self) -> bool {
        self.flight.is_none()
    }

    /// Generations a second: slow enough to follow close up, and ever faster from afar.
    pub fn speed(&self, camera: Camera, close_speed: f64) -> f64 {
        close_speed * (close_zoom(camera.viewport, self.reach) / camera.zoom).max(1.0).powf(0.9)
    }

    pub fn advance(&mut self, seconds: f64, viewport: DVec2) {
        self.camera.viewport = viewport;
        if let Some(flight) = &mut self.flight {
            self.camera = flight.advance(seconds, viewport);
            self.flight.take_if(|flight| flight.is_over());
        }
    }

    /// Starts the next move, if the last is over.
    pub fn choose(&mut self, activity_map: &ActivityMap) {
        if !self.is_choosing() {
            return;
        }
        let camera = self.camera;
        let close = close_zoom(self.camera.viewport, self.reach);
        let mut whole = Camera::fitted(
            activity_map.subject(),
            camera.viewport,
            if activity_map.topology.wraps() { 1.0 } else { 0.92 },
        );
        whole.centre = camera.centre.moved(activity_map.path(camera.centre, activity_map.subject()));
        whole.zoom = if activity_map.topology.is_endless() { whole.zoom.min(close) } else { whole.zoom };
        let at = |path: DVec2, zoom: f64| Camera { centre: camera.centre.moved(path), zoom, ..camera };

        let (goal, seconds, next) = match (self.next, most_active(activity_map, camera)) {
            (TourMove::Dive, Some(path)) if whole.zoom < close / 1.5 => {
                let hops = ((close / camera.zoom).ln() / HOP.ln()).ceil().max(1.0);
                let zoom = camera.zoom * (close / camera.zoom).powf(1.0 / hops);
                (at(path, zoom), HOP_SECONDS, if hops > 1.0 { TourMove::Dive } else { TourMove::Linger(1) })
            }
            (TourMove::Linger(left), Some(path)) => (
                at(0.7 * path, camera.zoom * 0.93),
                LINGER_SECONDS,
                left.checked_sub(1).map_or(TourMove::PullBack, TourMove::Linger),
            ),
            (TourMove::Overview, _) => (Camera { zoom: whole.zoom * 1.06, ..whole }, LINGER_SECONDS, TourMove::Dive),
            _ => (whole, 4.0 + 1.1 * (camera.zoom / whole.zoom).log2().abs(), TourMove::Overview),
        };
        self.flight = Some(Flight::new(camera, goal, seconds));
        self.next = next;
    }
}

/// The zoom at which single cells can be followed, or the larger objects of a rule with a longer reach.
pub fn close_zoom(viewport: DVec2, reach: u32) -> f64 {
    (viewport.min_element() / CLOSE_CELLS).clamp(4.0, Camera::CLOSEST) / f64::from(reach).powf(0.7)
}

/// The cells from the view's middle to its most active neighbourhood. Nearer ones are favoured.
fn most_active(activity_map: &ActivityMap, camera: Camera) -> Option<DVec2> {
    let span = camera.viewport.min_element() / camera.zoom;
    let active = activity_map.near.iter().filter(|square| square.active > 0.0);
    let squares: Vec<(DVec2, f64)> =
        active.map(|square| (activity_map.path(camera.centre, square.rect), square.active)).collect();
    let score = |path: DVec2| {
        let around: f64 =
            squares.iter().filter(|other| other.0.distance(path) <= span / 10.0).map(|other| other.1).sum();
        around / (1.0 + path.length() / span)
    };
    squares.iter().map(|square| (score(square.0), square.0)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
