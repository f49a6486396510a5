//! Moves the camera automatically: it plays the intro, follows the live cells, or follows a ship.

use super::identify::Pinned;
use super::intro::Intro;
use super::playback::Playback;
use crate::app::viewer::world_view::{WorldView, frame_seconds};
use crate::census::PeriodicObject;
use crate::life::Rect;
use crate::render::{Camera, WorldPosition};

/// The minimum zoom, in pixels a cell, at which the camera shows an object that it is sent to.
const MIN_VISIT_ZOOM: f64 = 12.0;

/// A camera that follows the live cells keeps them, with this many cells round them, within this fraction of the view.
const FOLLOW_MARGIN: i64 = 12;
const FOLLOW_VIEW_FRACTION: f64 = 0.8;

/// A following camera rests, and so asks for no more frames, once its goal is within this many pixels of the middle of
/// the view and needs at least this fraction of the present zoom.
const MAX_RESTING_LAG: f64 = 0.5;
const MIN_RESTING_ZOOM_FRACTION: f64 = 0.99;

#[derive(Default)]
pub struct AutoCamera {
    pub follows_cells: bool,
    intro: Option<Intro>,
}

impl AutoCamera {
    /// Starts the intro, unless the camera that shows the whole world (`fitted`) is already close to the cells.
    pub fn start_intro(&mut self, fitted: Camera) {
        self.intro = if Intro::suits(fitted.zoom) { Some(Intro::default()) } else { None };
    }

    pub fn end_intro(&mut self) {
        self.intro = None;
    }

    pub fn fly_close_to(&mut self, view: &mut WorldView, cells: Rect) {
        let camera = view.camera();
        let centre = WorldPosition::middle_of(view.nearest_copy(cells));
        view.motion.fly_to(Camera { centre, zoom: camera.zoom.max(MIN_VISIT_ZOOM), ..camera });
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
                Some(step) => {
                    view.motion.camera = step.camera;
                    playback.speed = step.speed;
                }
                None => self.intro = None,
            }
            playback.play(view);
        } else if self.follows_cells
            && let Some(bounds) = status.population.bounds
        {
            let goal = Camera::fitted(bounds.grown(FOLLOW_MARGIN), camera.viewport, FOLLOW_VIEW_FRACTION);
            if lag_behind(camera, goal) > MAX_RESTING_LAG || goal.zoom < MIN_RESTING_ZOOM_FRACTION * camera.zoom {
                view.motion.camera = camera.following(goal, seconds);
                context.request_repaint();
            }
        } else if let Some(Pinned { periodic: Some(ship), is_there: true, is_followed: true, .. }) = pinned {
            follow_ship(context, view, ship, playback);
        }
    }
}

/// Returns the distance, in pixels, from the middle of the view to the centre of `goal`.
fn lag_behind(camera: Camera, goal: Camera) -> f64 {
    camera.pixel_of(goal.centre).distance(camera.viewport / 2.0)
}

/// Keeps a ship in the middle of the view, at any speed.
fn follow_ship(context: &egui::Context, view: &mut WorldView, ship: &PeriodicObject, playback: &Playback) {
    let generation = view.shown_generation;
    let camera = view.camera();
    let middle = WorldPosition::middle_of(view.nearest_copy(ship.bounds_at(generation)));
    let goal = Camera { centre: middle.moved(ship.smoothing_offset(generation).into()), ..camera };
    let lag = lag_behind(camera, goal);
    if lag > MAX_RESTING_LAG && !view.motion.is_moving() {
        // A fast ship would outrun a camera that eases towards it, so the camera jumps once it is a third of a view
        // behind.
        let is_outrun = playback.is_playing && lag > camera.viewport.min_element() / 3.0;
        view.motion.camera = if is_outrun { goal } else { camera.following(goal, frame_seconds(context)) };
        context.request_repaint();
    }
}
