//! Moves the camera while the user does not: through the intro, after the live cells, or after a ship.

use super::identify::Pinned;
use super::intro::Intro;
use super::playback::Playback;
use crate::app::viewer::world_view::{WorldView, frame_seconds};
use crate::census::PeriodicObject;
use crate::life::Rect;
use crate::render::{Camera, WorldPosition};

/// The camera comes this close to an object that it is sent to.
const CLOSE_ZOOM: f64 = 12.0;

#[derive(Default)]
pub struct AutoCamera {
    pub follows_cells: bool,
    intro: Option<Intro>,
}

impl AutoCamera {
    /// It does nothing if the whole world is already seen from close by.
    pub fn start_intro(&mut self, fitted: Camera) {
        self.intro = Intro::suits(fitted.zoom).then(Intro::default);
    }

    pub fn end_intro(&mut self) {
        self.intro = None;
    }

    pub fn fly_close_to(&mut self, view: &mut WorldView, cells: Rect) {
        let camera = view.camera();
        let centre = WorldPosition::middle_of(view.nearest_copy(cells));
        view.motion.fly_to(Camera { centre, zoom: camera.zoom.max(CLOSE_ZOOM), ..camera });
        self.follows_cells = false;
    }

    /// Moves the camera on by one frame. The intro also sets the speed.
    pub fn advance(
        &mut self,
        context: &egui::Context,
        view: &mut WorldView,
        playback: &mut Playback,
        pinned: Option<&Pinned>,
    ) {
        let Some(status) = &view.status else { return };
        let seconds = frame_seconds(context);
        let camera = view.camera();
        if let Some(intro) = &mut self.intro {
            context.request_repaint();
            match intro.advance(seconds, status.generation, view.fitted(status)) {
                Some(step) => (view.motion.camera, playback.speed) = step,
                None => self.intro = None,
            }
            playback.play(view);
        } else if let Some(bounds) = status.population.bounds.filter(|_| self.follows_cells) {
            let goal = Camera::fitted(bounds.grown(12), camera.viewport, 0.8);
            if camera.pixel_of(goal.centre).distance(camera.viewport / 2.0) > 0.5 || goal.zoom < 0.99 * camera.zoom {
                view.motion.camera = camera.following(goal, seconds);
                context.request_repaint();
            }
        } else if let Some(Pinned { periodic: Some(ship), is_there: true, is_followed: true, .. }) = pinned {
            follow_ship(context, view, ship, playback.is_playing);
        }
    }
}

/// Keeps a ship in the middle, at any speed.
fn follow_ship(context: &egui::Context, view: &mut WorldView, ship: &PeriodicObject, is_playing: bool) {
    let generation = view.shown_generation;
    let camera = view.camera();
    let middle = WorldPosition::middle_of(view.nearest_copy(ship.bounds_at(generation)));
    let goal = Camera { centre: middle.moved(ship.smoothing_offset(generation).into()), ..camera };
    let lag = camera.pixel_of(goal.centre).distance(camera.viewport / 2.0);
    if lag > 0.5 && !view.motion.is_moving() {
        let eased = camera.following(goal, frame_seconds(context));
        view.motion.camera = if lag > camera.viewport.min_element() / 3.0 && is_playing { goal } else { eased };
        context.request_repaint();
    }
}
