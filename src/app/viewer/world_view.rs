//! What every screen has: a runner, a renderer that is fed its summaries, and a camera that the user can move.

use egui::{Event as Input, Key, MouseWheelUnit};
use glam::DVec2;

use super::ViewerError;
use super::runner::{Event, Queries, Request, Runner, SharedHistory, WorldStatus};
use super::shell::ScreenContext;
use crate::life::{Point, Rect, Topology};
use crate::render::{Camera, Motion, Renderer, View, ViewRequest, WorldPosition};

/// A tap on an arrow key pans this share of the view, and holding it this much a second.
const PAN_STEP: f64 = 0.1;
const PAN_RATE: f64 = 0.9;

/// A wheel's notch doubles the zoom this many times, and so do this many points of Ctrl+scroll.
const DOUBLINGS_PER_NOTCH: f64 = 1.0 / 3.0;
const POINTS_PER_DOUBLING: f64 = 150.0;

/// What the user did to the view in one frame.
#[derive(Clone, Copy)]
pub struct Steering {
    pub has_panned: bool,
    pub has_zoomed: bool,
}

pub struct WorldView {
    pub runner: Runner,
    pub renderer: Renderer,
    pub motion: Motion,
    /// It is `None` until the first world has started.
    pub status: Option<WorldStatus>,
    /// The generation of the summary that is drawn, which is renewed more often than the status.
    pub shown_generation: u64,
    /// The viewport's top-left pixel in the window.
    pub corner: DVec2,
    pub pixels_per_point: f64,
    last_zoom: f64,
    /// The pan keys that are down, by position, and since when.
    held: Vec<(Key, f64)>,
}

impl WorldView {
    pub fn new(screen_context: &ScreenContext, history: SharedHistory, duty: f64) -> Result<Self, ViewerError> {
        let context = screen_context.context.clone();
        Ok(Self {
            runner: Runner::start(history, screen_context.backend.clone(), duty, move || context.request_repaint()),
            renderer: Renderer::new(screen_context.display.clone())?,
            motion: Motion::new(Camera { centre: WorldPosition::default(), zoom: 1.0, viewport: DVec2::ONE }),
            status: None,
            shown_generation: 0,
            corner: DVec2::ZERO,
            pixels_per_point: 1.0,
            last_zoom: 0.0,
            held: Vec::new(),
        })
    }

    pub fn camera(&self) -> Camera {
        self.motion.camera
    }

    /// The next event that the screen should know of. Summaries go straight to the renderer.
    pub fn next_event(&mut self) -> Result<Option<Event>, ViewerError> {
        while let Some(event) = self.runner.next_event() {
            match event {
                Event::Detail(summary) => {
                    self.shown_generation = summary.layout.generation;
                    self.renderer.set_detail(summary)?;
                }
                Event::Overview(summary) => self.renderer.set_overview(summary)?,
                Event::Failed(error) => return Err(error.into()),
                other => {
                    match &other {
                        Event::Loaded(_) | Event::Resumed(_) => self.renderer.forget(),
                        Event::Status(status) => self.status = Some(status.clone()),
                        _ => {}
                    }
                    return Ok(Some(other));
                }
            }
        }
        Ok(None)
    }

    pub fn set_viewport(&mut self, rect: egui::Rect, pixels_per_point: f32) {
        self.pixels_per_point = pixels_per_point.into();
        self.corner = self.to_pixels(rect.min.to_vec2()).round();
        self.motion.camera.viewport = (self.to_pixels(rect.max.to_vec2()).round() - self.corner).max(DVec2::ONE);
    }

    pub fn to_pixels(&self, points: egui::Vec2) -> DVec2 {
        DVec2::new(points.x.into(), points.y.into()) * self.pixels_per_point
    }

    pub fn to_points(&self, pixels: DVec2) -> egui::Vec2 {
        <[f32; 2]>::from((pixels / self.pixels_per_point).as_vec2()).into()
    }

    /// The viewport's pixel at a place in the window.
    pub fn pixel_at(&self, position: egui::Pos2) -> DVec2 {
        self.to_pixels(position.to_vec2()) - self.corner
    }

    /// The cell that is drawn in the pixel at a place in the window.
    pub fn cell_at(&self, position: egui::Pos2) -> Point {
        self.camera().position_at((self.pixel_at(position) + 1e-3).floor() + 0.5).cell
    }

    /// Where some cells are in the window. Far outside it, that is cut short.
    pub fn rect_of(&self, cells: Rect) -> egui::Rect {
        let camera = self.camera();
        let last = Point { x: cells.right, y: cells.bottom };
        let [min, max] = [cells.corner(), last].map(|cell| {
            let pixel = camera.pixel_of(WorldPosition::corner_of(cell)).clamp(DVec2::splat(-1e7), DVec2::splat(1e7));
            self.to_points(self.corner + pixel).to_pos2()
        });
        egui::Rect { min, max }
    }

    /// On a torus, the copy of some cells that is nearest to the middle of the view.
    pub fn nearest_copy(&self, cells: Rect) -> Rect {
        self.topology().nearest_copy(cells, self.camera().centre.cell)
    }

    /// The copy of a torus that is drawn at full strength: the grid itself, or the nearest once that is out of view.
    pub fn main_copy(&self) -> Option<Rect> {
        let grid = self.topology().bounds().filter(|_| self.topology().wraps())?;
        Some(if self.camera().visible().intersection(grid).is_some() { grid } else { self.nearest_copy(grid) })
    }

    /// The plane, until the first world has started.
    pub fn topology(&self) -> Topology {
        self.status.as_ref().map_or(Topology::Plane, |status| status.topology)
    }

    /// The camera that shows the whole world. A pattern on the plane gets room to move in.
    pub fn fitted(&self, status: &WorldStatus) -> Camera {
        let subject = if status.topology.is_endless() { status.subject().grown(12) } else { status.subject() };
        Camera::fitted(subject, self.camera().viewport, 0.94).limited_to(status.topology)
    }

    pub fn fly_to_fit(&mut self) {
        let Some(status) = &self.status else { return };
        self.motion.camera.centre = self.camera().centre.wrapped(status.topology);
        self.motion.fly_to(self.fitted(status));
    }

    /// Zooms to a power of two, at which the picture is sharpest. `next` maps one exponent to the next.
    pub fn zoom_by_key(&mut self, next: fn(f64) -> f64) {
        self.zoom_to(next(self.motion.final_zoom().log2()).exp2(), self.camera().viewport / 2.0);
    }

    /// Sets the zoom's goal, within what is useful for this world.
    pub fn zoom_to(&mut self, zoom: f64, pixel: DVec2) {
        let with_surroundings = |grid| Camera::fitted(grid, self.camera().viewport, 0.125).zoom.min(1.0);
        // On the plane there is always room to go well away from the cells.
        let subject = self.status.as_ref().map(|status| {
            if status.topology.is_endless() { status.subject().grown(1 << 17) } else { status.subject() }
        });
        let furthest = subject.map_or(1.0, with_surroundings).max(Camera::furthest_on(self.topology()));
        self.motion.zoom_to(zoom.clamp(furthest.min(self.camera().zoom), Camera::CLOSEST), pixel);
    }

    /// Moves the view by drags with `buttons`, the wheel, gestures and the pan keys.
    pub fn steer(&mut self, canvas: &egui::Response, buttons: &[egui::PointerButton], takes_keys: bool) -> Steering {
        let input = canvas.ctx.input(Clone::clone);
        let pointer = canvas.hover_pos().map(|position| self.pixel_at(position));
        let mut has_panned = false;
        if buttons.iter().any(|&button| canvas.dragged_by(button)) && input.focused {
            self.motion
                .drag(self.to_pixels(input.multi_touch().map_or(canvas.drag_delta(), |touch| touch.translation_delta)));
            has_panned = true;
        } else if buttons.iter().any(|&button| canvas.drag_stopped_by(button))
            && input.pointer.time_since_last_movement() < 0.05
        {
            self.motion.release(self.to_pixels(input.pointer.velocity()));
        }

        let mut doublings = input.multi_touch().map_or(0.0, |touch| f64::from(touch.zoom_delta).log2());
        for event in &input.events {
            match *event {
                Input::Zoom(factor) => doublings += f64::from(factor).log2(),
                // Only a trackpad scrolls by points. Two fingers pan, as in a map.
                Input::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers, .. } => {
                    if modifiers.ctrl || modifiers.command {
                        doublings += f64::from(delta.y) / POINTS_PER_DOUBLING;
                    } else if pointer.is_some() {
                        self.motion.drag(self.to_pixels(delta));
                        has_panned = true;
                    }
                }
                Input::MouseWheel { delta, .. } => doublings += f64::from(delta.y) * DOUBLINGS_PER_NOTCH,
                Input::Key { key, physical_key, pressed, modifiers, .. } => {
                    self.note_key(
                        physical_key.unwrap_or(key),
                        pressed && takes_keys && modifiers.is_none(),
                        input.time,
                    );
                }
                Input::WindowFocused(false) => self.held.clear(),
                _ => {}
            }
        }
        if let Some(pixel) = pointer.filter(|_| doublings != 0.0) {
            self.zoom_to(self.motion.final_zoom() * doublings.exp2(), pixel);
        }
        // A key glides once it has been down for longer than a tap.
        let gliding =
            self.held.iter().filter(|(_, since)| input.time - since > 0.2).filter_map(|&(key, _)| pan_direction(key));
        let glide =
            gliding.sum::<DVec2>() * self.camera().viewport.min_element() * PAN_RATE * frame_seconds(&canvas.ctx);
        if !self.held.is_empty() {
            self.motion.nudge(-glide);
            canvas.ctx.request_repaint();
        }
        Steering { has_panned: has_panned || self.motion.is_coasting(), has_zoomed: doublings != 0.0 }
    }

    fn note_key(&mut self, key: Key, is_down: bool, time: f64) {
        let Some(direction) = pan_direction(key) else { return };
        if !is_down {
            self.held.retain(|held| held.0 != key);
        } else if self.held.iter().all(|held| held.0 != key) {
            self.held.push((key, time));
            self.motion.nudge(-(direction * self.camera().viewport.min_element() * PAN_STEP).round());
        }
    }

    /// Ends a frame's input: moves the camera on, and asks for a summary of what it now sees.
    pub fn end_frame(&mut self, context: &egui::Context, view: View, queries: Queries) {
        self.motion.advance(frame_seconds(context));
        if self.motion.is_moving() {
            context.request_repaint();
        }
        let camera = self.camera();
        // A view that is pulling back would soon pass the edges of a narrow margin.
        let is_pulling_back = camera.zoom < std::mem::replace(&mut self.last_zoom, camera.zoom);
        let margin = camera.viewport.max_element() / if is_pulling_back { 10.0 } else { 28.0 };
        let view_request = ViewRequest { camera, margin, with_activity: view == View::Activity };
        self.runner.send(Request::Show(view_request, queries));
    }
}

/// The time since the last frame, or a frame's worth if the window was idle.
pub fn frame_seconds(context: &egui::Context) -> f64 {
    context.input(|input| input.stable_dt).min(0.25).into()
}

fn pan_direction(key: Key) -> Option<DVec2> {
    match key {
        Key::ArrowLeft | Key::A => Some(DVec2::NEG_X),
        Key::ArrowRight | Key::D => Some(DVec2::X),
        Key::ArrowUp | Key::W => Some(DVec2::NEG_Y),
        Key::ArrowDown | Key::S => Some(DVec2::Y),
        _ => None,
    }
}
