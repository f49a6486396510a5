//! The part that all screens have in common: a runner that steps the world, a renderer that is fed the runner's
//! summaries, and a camera that the user can move.

use egui::{Event as Input, Key, MouseWheelUnit};
use glam::DVec2;

use super::ViewerError;
use super::runner::{Event, Queries, Request, Runner, SharedHistory, WorldStatus};
use super::shell::ScreenContext;
use crate::life::{Point, Rect, Topology};
use crate::render::{Camera, Motion, Renderer, Style, ViewRequest, WorldPosition};

/// How far a tap on a pan key moves the view, as a fraction of the view's shorter side.
const PAN_PER_TAP: f64 = 0.1;

/// How far holding a pan key moves the view each second, as a fraction of the view's shorter side.
const PAN_PER_SECOND: f64 = 0.9;

/// A pan key that has been down for longer than this is being held rather than tapped.
const MAX_TAP_SECONDS: f64 = 0.2;

/// The view coasts after a drag only if the pointer moved within this time before it was released.
const MAX_PAUSE_BEFORE_COASTING_SECONDS: f32 = 0.05;

/// How many times one notch of the mouse wheel doubles the zoom.
const DOUBLINGS_PER_NOTCH: f64 = 1.0 / 3.0;

/// How many points of Ctrl+scroll on a trackpad double the zoom.
const POINTS_PER_DOUBLING: f64 = 150.0;

/// The fraction of the viewport that the world fills when the view is fitted to it.
const FITTED_FRACTION: f64 = 0.94;

/// The margin, in cells, that a fitted view leaves round a pattern in an endless world, for the pattern to move into.
const FITTED_MARGIN: i64 = 12;

/// The user can zoom out until the world fills this fraction of the viewport, and always to one pixel a cell.
const ZOOMED_OUT_FRACTION: f64 = 0.125;

/// In an endless world, the limit on zooming out includes this margin round the pattern, in cells, so that the view can
/// always get well away from the pattern.
const ZOOMED_OUT_MARGIN: i64 = 1 << 17;

/// A summary extends beyond the view by the view's longer side divided by this number.
const MARGIN_DIVISOR: f64 = 28.0;

/// The divisor while the view is zooming out. The margin is wider, because the view would soon outgrow a narrow one.
const ZOOMING_OUT_MARGIN_DIVISOR: f64 = 10.0;

/// `rect_of` clamps its result to this many pixels from the viewport's corner.
const MAX_PIXEL_OFFSET: DVec2 = DVec2::splat(1e7);

/// The longest time that one frame may count for, so that animations do not jump after a stall.
const MAX_FRAME_SECONDS: f32 = 0.25;

/// What the user did to the view in one frame.
#[derive(Clone, Copy)]
pub struct Steering {
    pub has_panned: bool,
    pub has_zoomed: bool,
}

/// The keys that pan the view, and are not needed for anything else at the moment.
#[derive(Clone, Copy)]
pub enum PanKeys {
    None,
    Letters,
    LettersAndArrows,
}

impl PanKeys {
    fn include(self, key: Key) -> bool {
        match self {
            Self::None => false,
            Self::Letters => !matches!(key, Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown),
            Self::LettersAndArrows => true,
        }
    }
}

/// A pan key that is down.
struct HeldKey {
    /// The key's physical position, where that is known, so that WASD does not depend on the keyboard's layout.
    key: Key,
    /// When the key was pressed, in seconds on egui's clock.
    since: f64,
}

/// A running world as it appears in a window.
///
/// egui measures the window in *points*, whereas the camera works in physical *pixels* from the viewport's corner.
pub struct WorldView {
    pub runner: Runner,
    pub renderer: Renderer,
    pub motion: Motion,
    /// The runner's latest status, or `None` until the first world has started.
    pub status: Option<WorldStatus>,
    /// The generation of the summary that is drawn, which is renewed more often than the status.
    pub shown_generation: u64,
    /// The viewport's top-left pixel in the window.
    pub corner: DVec2,
    pub pixels_per_point: f64,
    /// The zoom at the end of the previous frame.
    last_zoom: f64,
    held_keys: Vec<HeldKey>,
}

impl WorldView {
    /// Starts a runner for the world in `history`. `duty` is the fraction of the time for which the runner may work.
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
            held_keys: Vec::new(),
        })
    }

    pub fn camera(&self) -> Camera {
        self.motion.camera
    }

    /// Returns the runner's next event for the screen to handle. Summaries are passed to the renderer instead.
    pub fn next_event(&mut self) -> Result<Option<Event>, ViewerError> {
        while let Some(event) = self.runner.next_event() {
            match event {
                Event::Detail(summary) => {
                    self.shown_generation = summary.layout.generation;
                    self.renderer.set_detail(summary)?;
                }
                Event::Overview(summary) => self.renderer.set_overview(summary)?,
                Event::Ages(ages) => self.renderer.set_ages(ages.as_ref())?,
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

    /// Sets the part of the window, in points, in which the world is drawn.
    pub fn set_viewport(&mut self, rect: egui::Rect, pixels_per_point: f32) {
        self.pixels_per_point = pixels_per_point.into();
        self.corner = self.to_pixels(rect.min.to_vec2()).round();
        self.motion.camera.viewport = (self.to_pixels(rect.max.to_vec2()).round() - self.corner).max(DVec2::ONE);
    }

    pub fn to_pixels(&self, points: egui::Vec2) -> DVec2 {
        DVec2::new(points.x.into(), points.y.into()) * self.pixels_per_point
    }

    pub fn to_points(&self, pixels: DVec2) -> egui::Vec2 {
        let points = (pixels / self.pixels_per_point).as_vec2();
        egui::vec2(points.x, points.y)
    }

    /// Converts a position in the window to pixels from the viewport's corner.
    pub fn pixel_at(&self, position: egui::Pos2) -> DVec2 {
        self.to_pixels(position.to_vec2()) - self.corner
    }

    /// Returns the cell that is drawn in the pixel at a position in the window.
    pub fn cell_at(&self, position: egui::Pos2) -> Point {
        // The small offset keeps a rounding error in the conversion from points from selecting the pixel before.
        let pixel_centre = (self.pixel_at(position) + 1e-3).floor() + 0.5;
        self.camera().position_at(pixel_centre).cell
    }

    /// Returns the rectangle of the window that `cells` cover. Edges that lie far outside the window are clamped.
    pub fn rect_of(&self, cells: Rect) -> egui::Rect {
        let camera = self.camera();
        let position_of = |cell: Point| {
            let pixel = camera.pixel_of(WorldPosition::corner_of(cell)).clamp(-MAX_PIXEL_OFFSET, MAX_PIXEL_OFFSET);
            self.to_points(self.corner + pixel).to_pos2()
        };
        egui::Rect { min: position_of(cells.corner()), max: position_of(Point { x: cells.right, y: cells.bottom }) }
    }

    /// Returns the copy of `cells` that is nearest to the middle of the view. Only a world that wraps has copies.
    pub fn nearest_copy(&self, cells: Rect) -> Rect {
        self.topology().nearest_copy(cells, self.camera().centre.cell)
    }

    /// Returns the copy of a torus that is drawn at full strength, or `None` if the world does not wrap. That copy is
    /// the grid itself while any of it is in view, and otherwise the nearest copy.
    pub fn main_copy(&self) -> Option<Rect> {
        if !self.topology().wraps() {
            return None;
        }
        let grid = self.topology().bounds()?;
        let is_in_view = self.camera().visible().intersection(grid).is_some();
        Some(if is_in_view { grid } else { self.nearest_copy(grid) })
    }

    /// Returns the world's topology, or the plane until the first world has started.
    pub fn topology(&self) -> Topology {
        self.status.as_ref().map_or(Topology::Plane, |status| status.topology)
    }

    /// Returns the camera that shows the whole world.
    pub fn fitted(&self, status: &WorldStatus) -> Camera {
        let subject = subject_with_margin(status, FITTED_MARGIN);
        Camera::fitted(subject, self.camera().viewport, FITTED_FRACTION).limited_to(status.topology)
    }

    /// Starts a flight to the view that shows the whole world.
    pub fn fly_to_fit(&mut self) {
        let Some(status) = &self.status else { return };
        // On a torus the flight starts from the same place on the grid itself, so that it crosses no other copies.
        self.motion.camera.centre = self.camera().centre.wrapped(status.topology);
        self.motion.fly_to(self.fitted(status));
    }

    /// Zooms about the middle of the view to a power of two, at which the picture is sharpest. `next_exponent` is given
    /// the base-2 logarithm of the present zoom, and returns that of the new zoom.
    pub fn zoom_by_key(&mut self, next_exponent: fn(f64) -> f64) {
        let exponent = next_exponent(self.motion.final_zoom().log2());
        self.zoom_to(exponent.exp2(), self.camera().viewport / 2.0);
    }

    /// Starts easing towards `zoom`, limited to the range that is useful for this world. `pixel` stays still meanwhile.
    pub fn zoom_to(&mut self, zoom: f64, pixel: DVec2) {
        // A camera that is already beyond the limit is not forced back in.
        let min_zoom = self.min_useful_zoom().min(self.camera().zoom);
        self.motion.zoom_to(zoom.clamp(min_zoom, Camera::MAX_ZOOM), pixel);
    }

    /// Returns the zoom beyond which the user cannot zoom out.
    fn min_useful_zoom(&self) -> f64 {
        let zoom = match &self.status {
            Some(status) => {
                let subject = subject_with_margin(status, ZOOMED_OUT_MARGIN);
                Camera::fitted(subject, self.camera().viewport, ZOOMED_OUT_FRACTION).zoom.min(1.0)
            }
            None => 1.0,
        };
        zoom.max(Camera::min_zoom_on(self.topology()))
    }

    /// Moves the view according to this frame's input: drags with one of `buttons`, the wheel, gestures and keys.
    pub fn steer(&mut self, canvas: &egui::Response, buttons: &[egui::PointerButton], keys: PanKeys) -> Steering {
        let input = canvas.ctx.input(Clone::clone);
        let pointer = canvas.hover_pos().map(|position| self.pixel_at(position));
        let mut has_panned = self.follow_drag(canvas, buttons, &input);

        // All the zooming in this frame is added up as a number of doublings, which is negative for zooming out.
        let mut doublings = input.multi_touch().map_or(0.0, |touch| f64::from(touch.zoom_delta).log2());
        for event in &input.events {
            match *event {
                Input::Zoom(factor) => doublings += f64::from(factor).log2(),
                // Only a trackpad scrolls by points. Scrolling with two fingers pans the view, as it does in a map.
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
                    let key = physical_key.unwrap_or(key);
                    if pressed && keys.include(key) && modifiers.is_none() {
                        self.press_key(key, input.time);
                    } else {
                        self.held_keys.retain(|held| held.key != key);
                    }
                }
                Input::WindowFocused(false) => self.held_keys.clear(),
                _ => {}
            }
        }
        let has_zoomed = doublings != 0.0;
        if has_zoomed && let Some(pixel) = pointer {
            self.zoom_to(self.motion.final_zoom() * doublings.exp2(), pixel);
        }
        self.pan_with_held_keys(&canvas.ctx, input.time);
        Steering { has_panned: has_panned || self.motion.is_coasting(), has_zoomed }
    }

    /// Moves the view with a drag, or lets it coast when a drag ends in motion. Returns whether a drag is going on.
    fn follow_drag(
        &mut self,
        canvas: &egui::Response,
        buttons: &[egui::PointerButton],
        input: &egui::InputState,
    ) -> bool {
        let is_dragged = buttons.iter().any(|&button| canvas.dragged_by(button));
        if is_dragged && input.focused {
            let delta = match input.multi_touch() {
                Some(touch) => touch.translation_delta,
                None => canvas.drag_delta(),
            };
            self.motion.drag(self.to_pixels(delta));
            return true;
        }
        let is_released = buttons.iter().any(|&button| canvas.drag_stopped_by(button));
        if is_released && input.pointer.time_since_last_movement() < MAX_PAUSE_BEFORE_COASTING_SECONDS {
            self.motion.release(self.to_pixels(input.pointer.velocity()));
        }
        false
    }

    /// Pans by one tap and records `key` as held, if it is a pan key that is not held already.
    fn press_key(&mut self, key: Key, now: f64) {
        let Some(direction) = pan_direction(key) else { return };
        if self.held_keys.iter().any(|held| held.key == key) {
            return;
        }
        self.held_keys.push(HeldKey { key, since: now });
        self.motion.nudge(-(direction * self.camera().viewport.min_element() * PAN_PER_TAP).round());
    }

    /// Pans by one frame's distance for each key that has been down for longer than a tap.
    fn pan_with_held_keys(&mut self, context: &egui::Context, now: f64) {
        if self.held_keys.is_empty() {
            return;
        }
        let direction: DVec2 = self
            .held_keys
            .iter()
            .filter(|held| now - held.since > MAX_TAP_SECONDS)
            .filter_map(|held| pan_direction(held.key))
            .sum();
        let pixels = direction * self.camera().viewport.min_element() * PAN_PER_SECOND * frame_seconds(context);
        self.motion.nudge(-pixels);
        context.request_repaint();
    }

    /// Advances the camera by one frame, and asks the runner for a summary of what the camera then sees. Call this
    /// after all of the frame's input has been handled.
    pub fn end_frame(&mut self, context: &egui::Context, style: Style, queries: Queries) {
        self.motion.advance(frame_seconds(context));
        if self.motion.is_moving() || self.renderer.is_fading(style) {
            context.request_repaint();
        }
        self.renderer.advance(frame_seconds(context));
        let camera = self.camera();
        let is_zooming_out = camera.zoom < self.last_zoom;
        self.last_zoom = camera.zoom;
        let divisor = if is_zooming_out { ZOOMING_OUT_MARGIN_DIVISOR } else { MARGIN_DIVISOR };
        let margin = camera.viewport.max_element() / divisor;
        let view_request = ViewRequest { camera, margin, with_activity: style.view.shows_activity() };
        self.runner.send(Request::Show(view_request, queries));
    }
}

/// Returns the cells that there are to see, with `margin` more on each side if the world is endless.
fn subject_with_margin(status: &WorldStatus, margin: i64) -> Rect {
    if status.topology.is_endless() { status.subject().grown(margin) } else { status.subject() }
}

/// Returns the time since the previous frame, or the usual length of a frame if the window has been idle.
pub fn frame_seconds(context: &egui::Context) -> f64 {
    context.input(|input| input.stable_dt).min(MAX_FRAME_SECONDS).into()
}

/// Returns the direction in which a key moves the view, or `None` if it is not a pan key.
fn pan_direction(key: Key) -> Option<DVec2> {
    match key {
        Key::ArrowLeft | Key::A => Some(DVec2::NEG_X),
        Key::ArrowRight | Key::D => Some(DVec2::X),
        Key::ArrowUp | Key::W => Some(DVec2::NEG_Y),
        Key::ArrowDown | Key::S => Some(DVec2::Y),
        _ => None,
    }
}
