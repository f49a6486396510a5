//! The demo, a screen that plays the scenes of a playlist one after another and fades between them.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use egui::{Key, PointerButton, ViewportCommand};
use glam::DVec2;

use super::Desktop;
use super::ViewerError;
use super::demo_window::{DemoOptions, attributes, keep_fullscreen};
use super::playlist::{Playlist, Scene, SceneCamera};
use super::runner::{Event, Queries, Request, Speed, WorldCommand, WorldStatus};
use super::shell::{self, Screen, ScreenContext, WindowPlan};
use super::theme;
use super::world_view::{PanKeys, Steering, WorldView, frame_seconds};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::render::{
    Camera, Chase, DrawParams, FlashLimiter, Motion, Palette, PullBack, Tour, WorldPosition, close_zoom, smoothstep,
};
use crate::support::wording::{grouped, shortened};
use crate::world::history::{Change, History, HistoryBudget};

/// The fraction of the time for which the engine may work. Together with drawing, that leaves a GPU idle for half of
/// the time.
const ENGINE_DUTY: f64 = 0.4;

/// How long a scene takes to fade in or out.
const FADE_SECONDS: f64 = 1.2;

/// A toured scene ends early once it has been dull (only ash and a few ships) for this long.
const MAX_DULL_SECONDS: f64 = 5.0;

/// A dull scene is still shown for at least this long, so that it can be seen.
const MIN_SCENE_SECONDS: f64 = 12.0;

/// A scene that pulls back stays at its last generation for about this long.
const PULLED_BACK_SECONDS: f64 = 4.0;

/// The camera steers itself again this long after the user last moved it.
const MANUAL_SECONDS: f64 = 5.0;

/// The age at which an activity map is replaced, if the tour has not needed a new one sooner.
const MAP_INTERVAL_SECONDS: f64 = 2.0;

/// An estimate of the largest factor by which the view widens from one frame to the next. A summary's margin must
/// cover it.
const NEXT_FRAME_GROWTH: f64 = 1.03;

/// The margin, in cells, that a scene's first view of the whole world leaves on each side.
const WHOLE_VIEW_MARGIN: i64 = 16;

/// Shows the playlist until its time is up or the user quits.
pub fn demonstrate(
    desktop: Desktop,
    backend: Backend,
    playlist: Playlist,
    options: DemoOptions,
) -> Result<(), ViewerError> {
    // The display stays awake until this value is dropped.
    let awake = keepawake::Builder::default()
        .display(true)
        .app_name("ashfield")
        .app_reverse_domain("ashfield")
        .reason("A demo is running")
        .create();
    if let Err(error) = &awake {
        (desktop.warn)(format!("the display may go to sleep, since the system would not keep it awake: {error}"));
    }
    let run = Rc::new(DemoRun { playlist, options, warn: desktop.warn, started: Instant::now(), turn: Cell::new(0) });
    let plan = WindowPlan {
        attributes: &|event_loop| attributes(event_loop, options),
        max_frames_per_second: options.frames_per_second,
        upkeep: &|window| keep_fullscreen(window, options),
        make_screen: &mut |screen_context| Ok(Box::new(Demo::new(&screen_context, run.clone())?)),
    };
    shell::show(desktop, backend, plan)
}

/// Starts the demo as a process of its own, so that the caller's world is kept.
pub fn spawn(backend: &Backend, palette: &Palette) -> std::io::Result<()> {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    command.args(["demo".into(), format!("--palette={}", palette.name)]);
    command.arg(format!("--engine={}", backend.requested_engine()));
    if let Some(gpu) = backend.hardware().gpu() {
        command.arg(format!("--adapter={}", gpu.adapter.info.name));
    }
    let mut demo = command.spawn()?;
    // Waiting for the child keeps it from becoming a zombie when it exits.
    std::thread::spawn(move || demo.wait());
    Ok(())
}

/// The part of the demo's state that survives the loss of the GPU device, after which a new `Demo` is made.
struct DemoRun {
    playlist: Playlist,
    options: DemoOptions,
    warn: fn(String),
    started: Instant,
    /// The number of scenes that have been started so far.
    turn: Cell<u64>,
}

impl DemoRun {
    fn next_scene(&self) -> Scene {
        let turn = self.turn.get();
        self.turn.set(turn + 1);
        self.playlist.scene(turn)
    }
}

/// The screen that shows the demo.
struct Demo {
    run: Rc<DemoRun>,
    view: WorldView,
    /// The limiter is made for the first frame, and again whenever the window's size changes.
    flash_limiter: Option<FlashLimiter>,
    scene: Scene,
    /// The state of the scene that is playing, or `None` while its world is being made.
    state: Option<SceneState>,
    /// Whether the runner has loaded this scene's world. Until then, a status may describe the previous world.
    is_loaded: bool,
    /// How far the scene has faded in, from 0 to 1, before easing.
    brightness: f64,
    /// The time since the previous frame.
    frame_seconds: f64,
}

/// The state of a scene that is playing. All times are in seconds on egui's clock.
struct SceneState {
    /// The tour moves the camera only if `path` is `CameraPath::Tour`, but it also sets the world's speed in a chase.
    tour: Tour,
    path: CameraPath,
    started: f64,
    dull_since: Option<f64>,
    /// When the user last moved the camera.
    steered_at: Option<f64>,
    /// When an activity map was last received, or `None` while a request for one is unanswered.
    map_received_at: Option<f64>,
    /// Whether the scene is fading out.
    is_ending: bool,
}

/// What moves the camera while the user does not.
enum CameraPath {
    Tour,
    Chase(Chase),
    PullBack(PullBack),
}

impl SceneState {
    /// Returns the state of a scene that starts at `now`, and the camera that it starts with.
    fn start(scene: &Scene, status: &WorldStatus, viewport: DVec2, now: f64) -> (Self, Camera) {
        let whole = Camera::fitted(status.subject().grown(WHOLE_VIEW_MARGIN), viewport, 1.0);
        let is_soup = scene.world.soup().is_some();
        let tour = Tour::new(whole, is_soup, status.rule.range());
        let mut close = Camera { zoom: close_zoom(whole.viewport, status.rule.range()), ..whole };
        let (first_camera, path) = match scene.camera {
            SceneCamera::Tour => (tour.camera, CameraPath::Tour),
            SceneCamera::Chase => (close, CameraPath::Chase(Chase::new(status.subject(), close.zoom))),
            SceneCamera::PullBack(generations, start_cell) => {
                if let Some(cell) = start_cell {
                    close.centre = WorldPosition::corner_of(cell);
                }
                let seconds = (scene.seconds - PULLED_BACK_SECONDS).max(1.0);
                let pull_back = PullBack::new(close, status.generation, generations, seconds, scene.close_speed);
                (close, CameraPath::PullBack(pull_back))
            }
        };
        let state = Self {
            tour,
            path,
            started: now,
            dull_since: None,
            steered_at: None,
            map_received_at: Some(now),
            is_ending: false,
        };
        (state, first_camera)
    }

    /// Moves the view along the tour by one frame, and asks for a new activity map if one is due.
    fn advance_tour(&mut self, view: &mut WorldView, now: f64, frame_seconds: f64) {
        // On a slow engine the camera waits for the next summary, because it would pass the edges of the last one.
        let camera = view.camera();
        let wider = Camera { zoom: camera.zoom / NEXT_FRAME_GROWTH, ..camera };
        let seconds = if view.renderer.has_detail_for(wider) { frame_seconds } else { 0.0 };
        self.tour.advance(seconds, camera.viewport);
        view.motion = Motion::new(self.tour.camera);

        if let Some(received_at) = self.map_received_at
            && (self.tour.is_choosing() || now - received_at > MAP_INTERVAL_SECONDS)
        {
            self.map_received_at = None;
            view.runner.send(Request::ActivityMap(self.tour.camera));
        }
    }

    fn has_been_dull_too_long(&self, now: f64) -> bool {
        now - self.started > MIN_SCENE_SECONDS && self.dull_since.is_some_and(|since| now - since > MAX_DULL_SECONDS)
    }
}

impl Demo {
    fn new(screen_context: &ScreenContext, run: Rc<DemoRun>) -> Result<Self, ViewerError> {
        if screen_context.losses > 0 {
            (run.warn)("the GPU stopped working, so the demo goes on with its next scene".into());
        }
        theme::install_fonts(&screen_context.context);
        let scene = run.next_scene();
        let history = History::new(scene.world.clone(), HistoryBudget::NONE);
        let view = WorldView::new(screen_context, Arc::new(history.into()), ENGINE_DUTY)?;
        Ok(Self {
            run,
            view,
            flash_limiter: None,
            scene,
            state: None,
            is_loaded: false,
            brightness: 0.0,
            frame_seconds: 0.0,
        })
    }

    /// Asks the runner for the next scene's world. The scene starts when that world's first status arrives.
    fn load_next_scene(&mut self) {
        self.scene = self.run.next_scene();
        self.state = None;
        self.is_loaded = false;
        self.view.runner.ask(WorldCommand::ForceChange(Change::Start(self.scene.world.clone())));
    }

    /// Handles an event from the runner.
    fn receive(&mut self, event: Event, context: &egui::Context, now: f64) {
        match event {
            Event::Loaded(_) | Event::Resumed(_) => {
                self.is_loaded = true;
                context.send_viewport_cmd(ViewportCommand::Title(format!("ashfield - {}", self.scene.title)));
            }
            Event::Status(status) if self.is_loaded && self.state.is_none() => {
                let (state, first_camera) = SceneState::start(&self.scene, &status, self.view.camera().viewport, now);
                self.view.motion = Motion::new(first_camera);
                self.state = Some(state);
            }
            Event::ActivityMap(activity_map) => {
                let Some(state) = &mut self.state else { return };
                if !activity_map.is_dull() {
                    state.dull_since = None;
                } else if state.dull_since.is_none() {
                    state.dull_since = Some(now);
                }
                state.map_received_at = Some(now);
                state.tour.choose(&activity_map);
            }
            Event::Refused(cause) => {
                (self.run.warn)(format!("{}: {cause}", self.scene.title));
                match &mut self.state {
                    Some(state) => state.is_ending = true,
                    None => self.load_next_scene(),
                }
            }
            _ => {}
        }
    }

    /// Moves the camera, sets the world's speed, and decides whether the scene is over. A scene does not run out of
    /// time while the user is steering.
    fn update_scene(&mut self, now: f64, steering: Steering) {
        let Some(state) = &mut self.state else { return };
        if steering.has_panned || steering.has_zoomed {
            state.steered_at = Some(now);
        }
        let Some(status) = &self.view.status else { return };
        let is_manual = state.steered_at.is_some_and(|time| now - time < MANUAL_SECONDS);
        let age = now - state.started;
        let is_out_of_time = age > self.scene.seconds - FADE_SECONDS;
        let camera = self.view.camera();

        // A pull-back sets the speed by its own schedule, whereas in other scenes the speed follows the zoom.
        if let CameraPath::PullBack(pull_back) = &state.path {
            self.view.runner.send(Request::Play(Speed::new(pull_back.speed(age, status.generation))));
            if !is_manual {
                let goal = pull_back.goal(age, status.subject(), camera.viewport);
                self.view.motion = Motion::new(camera.following(goal, self.frame_seconds));
                state.is_ending |= is_out_of_time;
            }
            return;
        }

        if is_manual {
            state.tour.resume(camera);
        } else if let CameraPath::Chase(chase) = &state.path {
            let goal = chase.goal(age, status.subject(), camera.viewport);
            self.view.motion = Motion::new(camera.following(goal, self.frame_seconds));
            state.is_ending |= is_out_of_time;
        } else {
            state.advance_tour(&mut self.view, now, self.frame_seconds);
            state.is_ending |= state.has_been_dull_too_long(now) || is_out_of_time;
        }
        let speed = state.tour.speed(self.view.camera(), self.scene.close_speed).min(self.scene.top_speed);
        self.view.runner.send(Request::Play(Speed::new(speed)));
    }

    /// Fades the scene in or out by one frame, and loads the next scene once this one has faded out.
    fn advance_fade(&mut self) {
        let Some(state) = &self.state else { return };
        let step = self.frame_seconds / FADE_SECONDS;
        let change = if state.is_ending { -step } else { step };
        self.brightness = (self.brightness + change).clamp(0.0, 1.0);
        if state.is_ending && self.brightness == 0.0 {
            self.load_next_scene();
        }
    }

    /// Paints the scene's title and figures in the bottom-left corner, if captions are on and a scene is playing.
    fn paint_caption(&self, ui: &egui::Ui) {
        if self.state.is_none() || !self.run.options.has_captions {
            return;
        }
        let Some(status) = &self.view.status else { return };
        let rect = ui.max_rect();
        let palette = self.scene.style.palette;
        let fade = |[red, green, blue]: [u8; 3], opacity: f64| {
            egui::Color32::from_rgb(red, green, blue).gamma_multiply((opacity * smoothstep(self.brightness)) as f32)
        };
        // Every size below is a multiple of this length, so the caption grows with the window.
        let unit = (rect.height() / 60.0).max(10.0);
        let figures = format!(
            "population {}   generation {}   {} a second",
            shortened(status.population.count),
            grouped(status.generation),
            grouped(status.generations_per_second.round() as u64),
        );
        let title = ui.painter().layout_no_wrap(
            self.scene.title.clone(),
            egui::FontId::proportional(1.5 * unit),
            fade(palette.live, 0.95),
        );
        let figures =
            ui.painter().layout_no_wrap(figures, egui::FontId::monospace(0.9 * unit), fade(palette.live, 0.7));
        // The background's width is rounded up to four units, so that it does not twitch as the digits change.
        let width = (title.size().x.max(figures.size().x) / (4.0 * unit)).ceil() * 4.0 * unit;
        let text_rect = egui::Rect::from_min_size(
            rect.left_bottom() + egui::vec2(2.5 * unit, -5.5 * unit),
            egui::vec2(width, 3.3 * unit),
        );
        ui.painter().rect_filled(text_rect.expand(0.8 * unit), 0.5 * unit, fade(palette.background, 0.8));
        ui.painter().galley(text_rect.min, title, egui::Color32::PLACEHOLDER);
        ui.painter().galley(text_rect.min + egui::vec2(0.0, 2.2 * unit), figures, egui::Color32::PLACEHOLDER);
    }
}

fn is_quit_pressed(input: &egui::InputState) -> bool {
    input.key_pressed(Key::Escape) || (input.key_pressed(Key::Q) && input.modifiers.command)
}

impl Screen for Demo {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        let options = self.run.options;
        let now = context.input(|input| input.time);
        let wants_next_scene = context.input(|input| input.key_pressed(Key::N));
        let wants_to_quit = context.input(is_quit_pressed);
        self.frame_seconds = frame_seconds(&context);
        self.view.set_viewport(ui.max_rect(), context.pixels_per_point());
        while let Some(event) = self.view.next_event()? {
            self.receive(event, &context, now);
        }

        let canvas = ui.interact(ui.max_rect(), ui.scope_id().with("canvas"), egui::Sense::DRAG);
        let pan_buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
        let steering = self.view.steer(&canvas, &pan_buttons, PanKeys::LettersAndArrows);
        self.update_scene(now, steering);
        if wants_next_scene && let Some(state) = &mut self.state {
            state.is_ending = true;
        }
        self.advance_fade();

        let is_time_up = options.duration.is_some_and(|duration| self.run.started.elapsed() >= duration);
        if is_time_up || (wants_to_quit && !options.is_kiosk) {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        self.view.end_frame(&context, self.scene.style.view, Queries::default());
        self.paint_caption(ui);
        context.set_cursor_icon(egui::CursorIcon::None);
        context.request_repaint();
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let reusable = self.flash_limiter.take().filter(|flash_limiter| flash_limiter.suits(target.texture()));
        let flash_limiter = match reusable {
            Some(flash_limiter) => flash_limiter,
            None => FlashLimiter::new(&self.view.renderer.gpu, target.texture())?,
        };
        let flash_limiter = self.flash_limiter.insert(flash_limiter);
        let params = DrawParams {
            opacity: smoothstep(self.brightness) as f32,
            ..DrawParams::new(self.view.camera(), self.scene.style)
        };
        flash_limiter.draw(&mut self.view.renderer, encoder, target, params, self.frame_seconds)
    }
}
