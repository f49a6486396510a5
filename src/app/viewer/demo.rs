//! The demo: scenes that follow one another for as long as nobody stops them.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use egui::{Key, PointerButton, ViewportCommand};

use super::Desktop;
use super::ViewerError;
use super::demo_window::{DemoOptions, attributes, keep_fullscreen};
use super::playlist::{Playlist, Scene, SceneCamera};
use super::runner::{Event, Queries, Request, Speed, WorldCommand};
use super::shell::{self, Screen, ScreenContext, WindowPlan};
use super::theme;
use super::world_view::{WorldView, frame_seconds};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::render::{
    Camera, Chase, DrawParams, FlashLimiter, Motion, Palette, PullBack, Tour, WorldPosition, close_zoom, smoothstep,
};
use crate::support::wording::{grouped, shortened};
use crate::world::history::{Change, History, HistoryBudget};

/// The engine's share of the time. With drawing, that leaves a GPU idle for half of it.
const DUTY: f64 = 0.4;
const FADE_SECONDS: f64 = 1.2;

/// A scene ends once it has been dull for this long, but not before it has been seen.
const DULL_SECONDS: f64 = 5.0;
const SHORTEST_SCENE_SECONDS: f64 = 12.0;

/// A scene that pulls back stays at its last generation for about this long.
const PULLED_BACK_SECONDS: f64 = 4.0;

/// The tour resumes this long after the user last moved the camera.
const MANUAL_SECONDS: f64 = 5.0;
const MAP_SECONDS: f64 = 2.0;

/// About the most that the view widens from one frame to the next. A summary's margin must cover it.
const NEXT_FRAME_GROWTH: f64 = 1.03;

/// Shows the playlist until its time is up or the user quits.
pub fn demonstrate(
    desktop: Desktop,
    backend: Backend,
    playlist: Playlist,
    options: DemoOptions,
) -> Result<(), ViewerError> {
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
        most_frames_per_second: options.frames_per_second,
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
    command.args(backend.hardware().gpu().map(|gpu| format!("--adapter={}", gpu.adapter.info.name)));
    let mut demo = command.spawn()?;
    std::thread::spawn(move || demo.wait());
    Ok(())
}

/// What outlasts a lost device.
struct DemoRun {
    playlist: Playlist,
    options: DemoOptions,
    warn: fn(String),
    started: Instant,
    turn: Cell<u64>,
}

impl DemoRun {
    fn next(&self) -> Scene {
        self.playlist.scene(self.turn.replace(self.turn.get() + 1))
    }
}

/// Times are seconds on egui's clock.
struct Demo {
    run: Rc<DemoRun>,
    view: WorldView,
    flash_limiter: Option<FlashLimiter>,
    scene: Scene,
    /// It is `None` while a scene's world is being made.
    state: Option<SceneState>,
    is_loaded: bool,
    /// From 0 to 1, before easing.
    brightness: f64,
    frame_seconds: f64,
}

struct SceneState {
    /// It sets the speed of a chase too.
    tour: Tour,
    path: CameraPath,
    started: f64,
    dull_since: Option<f64>,
    steered_at: Option<f64>,
    /// When an activity map was last received. It is `None` while one is on its way.
    mapped_at: Option<f64>,
    is_ending: bool,
}

enum CameraPath {
    Tour,
    Chase(Chase),
    PullBack(PullBack),
}

impl Demo {
    fn new(screen_context: &ScreenContext, run: Rc<DemoRun>) -> Result<Self, ViewerError> {
        if screen_context.losses > 0 {
            (run.warn)("the GPU stopped working, so the demo goes on with its next scene".into());
        }
        theme::install_fonts(&screen_context.context);
        let scene = run.next();
        let view = WorldView::new(
            screen_context,
            Arc::new(History::new(scene.world.clone(), HistoryBudget::NONE).into()),
            DUTY,
        )?;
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

    fn next_scene(&mut self) {
        self.scene = self.run.next();
        self.state = None;
        self.is_loaded = false;
        self.view.runner.ask(WorldCommand::ForceChange(Change::Start(self.scene.world.clone())));
    }

    fn receive(&mut self, event: Event, context: &egui::Context, now: f64) {
        match (event, &mut self.state) {
            (Event::Loaded(_) | Event::Resumed(_), _) => {
                self.is_loaded = true;
                context.send_viewport_cmd(ViewportCommand::Title(format!("ashfield - {}", self.scene.title)));
            }
            (Event::Status(status), None) if self.is_loaded => {
                let whole = Camera::fitted(status.subject().grown(16), self.view.camera().viewport, 1.0);
                let tour = Tour::new(whole, self.scene.world.soup().is_some(), status.rule.reach());
                let close = Camera { zoom: close_zoom(whole.viewport, status.rule.reach()), ..whole };
                let (first, path) = match self.scene.camera {
                    SceneCamera::Tour => (tour.camera, CameraPath::Tour),
                    SceneCamera::Chase => (close, CameraPath::Chase(Chase::new(status.subject(), close.zoom))),
                    SceneCamera::PullBack(generations, cell) => {
                        let close = Camera { centre: cell.map_or(close.centre, WorldPosition::corner_of), ..close };
                        let seconds = (self.scene.seconds - PULLED_BACK_SECONDS).max(1.0);
                        let pull_back =
                            PullBack::new(close, status.generation, generations, seconds, self.scene.close_speed);
                        (close, CameraPath::PullBack(pull_back))
                    }
                };
                self.view.motion = Motion::new(first);
                self.state = Some(SceneState {
                    tour,
                    path,
                    started: now,
                    dull_since: None,
                    steered_at: None,
                    mapped_at: Some(now),
                    is_ending: false,
                });
            }
            (Event::ActivityMap(activity_map), Some(state)) => {
                state.dull_since = activity_map.is_dull().then(|| state.dull_since.unwrap_or(now));
                state.mapped_at = Some(now);
                state.tour.choose(&activity_map);
            }
            (Event::Refused(cause), state) => {
                (self.run.warn)(format!("{}: {cause}", self.scene.title));
                match state {
                    Some(state) => state.is_ending = true,
                    None => self.next_scene(),
                }
            }
            _ => {}
        }
    }

    /// Moves the camera, sets the speed, and decides whether the scene is over.
    fn update_scene(&mut self, now: f64, is_steered: bool) {
        let Some(state) = &mut self.state else { return };
        if is_steered {
            state.steered_at = Some(now);
        }
        let is_manual = state.steered_at.is_some_and(|time| now - time < MANUAL_SECONDS);
        let (Some(status), age, camera) = (&self.view.status, now - state.started, self.view.camera()) else { return };
        if let CameraPath::PullBack(pull_back) = &state.path {
            self.view.runner.send(Request::Play(Speed::new(pull_back.speed(age, status.generation))));
            if !is_manual {
                let goal = pull_back.goal(age, status.subject(), camera.viewport);
                self.view.motion = Motion::new(camera.following(goal, self.frame_seconds));
                state.is_ending |= age > self.scene.seconds - FADE_SECONDS;
            }
            return;
        }
        if is_manual {
            state.tour.resume(self.view.camera());
        } else if let CameraPath::Chase(chase) = &state.path {
            let goal = chase.goal(age, status.subject(), camera.viewport);
            self.view.motion = Motion::new(camera.following(goal, self.frame_seconds));
            state.is_ending |= age > self.scene.seconds - FADE_SECONDS;
        } else {
            // On a slow engine the camera waits for the next summary, or it would pass the edges of the last.
            let wider = Camera { zoom: camera.zoom / NEXT_FRAME_GROWTH, ..camera };
            let seconds = if self.view.renderer.has_detail_for(wider) { self.frame_seconds } else { 0.0 };
            state.tour.advance(seconds, self.view.camera().viewport);
            self.view.motion = Motion::new(state.tour.camera);
            if state.mapped_at.take_if(|time| state.tour.is_choosing() || now - *time > MAP_SECONDS).is_some() {
                self.view.runner.send(Request::ActivityMap(state.tour.camera));
            }
            let is_dull =
                age > SHORTEST_SCENE_SECONDS && state.dull_since.is_some_and(|time| now - time > DULL_SECONDS);
            state.is_ending |= is_dull || age > self.scene.seconds - FADE_SECONDS;
        }
        self.view.runner.send(Request::Play(Speed::new(
            state.tour.speed(self.view.camera(), self.scene.close_speed).min(self.scene.top_speed),
        )));
    }

    fn caption(&self, ui: &egui::Ui) {
        let Some(status) = self.view.status.as_ref().filter(|_| self.state.is_some() && self.run.options.has_captions)
        else {
            return;
        };
        let rect = ui.max_rect();
        let palette = self.scene.style.palette;
        let fade = |[red, green, blue]: [u8; 3], share: f64| {
            egui::Color32::from_rgb(red, green, blue).gamma_multiply((share * smoothstep(self.brightness)) as f32)
        };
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
        // The background's width goes in steps, so that it does not twitch with the digits.
        let width = (title.size().x.max(figures.size().x) / (4.0 * unit)).ceil() * 4.0 * unit;
        let text = egui::Rect::from_min_size(
            rect.left_bottom() + egui::vec2(2.5 * unit, -5.5 * unit),
            egui::vec2(width, 3.3 * unit),
        );
        ui.painter().rect_filled(text.expand(0.8 * unit), 0.5 * unit, fade(palette.background, 0.8));
        ui.painter().galley(text.min, title, egui::Color32::PLACEHOLDER);
        ui.painter().galley(text.min + egui::vec2(0.0, 2.2 * unit), figures, egui::Color32::PLACEHOLDER);
    }
}

impl Screen for Demo {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        let options = self.run.options;
        let (now, [skips, escapes, is_q]) =
            context.input(|input| (input.time, [Key::N, Key::Escape, Key::Q].map(|key| input.key_pressed(key))));
        let quits = escapes || is_q && context.input(|input| input.modifiers.command);
        self.frame_seconds = frame_seconds(&context);
        self.view.set_viewport(ui.max_rect(), context.pixels_per_point());
        while let Some(event) = self.view.next_event()? {
            self.receive(event, &context, now);
        }
        let canvas = ui.interact(ui.max_rect(), ui.scope_id().with("canvas"), egui::Sense::DRAG);
        let steering =
            self.view.steer(&canvas, &[PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle], true);
        self.update_scene(now, steering.has_panned || steering.has_zoomed);

        if let Some(state) = &mut self.state {
            state.is_ending |= skips;
            let change = self.frame_seconds / FADE_SECONDS;
            self.brightness = (self.brightness + if state.is_ending { -change } else { change }).clamp(0.0, 1.0);
            if state.is_ending && self.brightness == 0.0 {
                self.next_scene();
            }
        }
        if quits && !options.is_kiosk || options.duration.is_some_and(|duration| self.run.started.elapsed() >= duration)
        {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        self.view.end_frame(&context, self.scene.style.view, Queries::default());
        self.caption(ui);
        context.set_cursor_icon(egui::CursorIcon::None);
        context.request_repaint();
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let kept = self.flash_limiter.take().filter(|flash_limiter| flash_limiter.suits(target.texture()));
        let flash_limiter = self
            .flash_limiter
            .insert(kept.map_or_else(|| FlashLimiter::new(&self.view.renderer.gpu, target.texture()), Ok)?);
        let params = DrawParams {
            opacity: smoothstep(self.brightness) as f32,
            ..DrawParams::new(self.view.camera(), self.scene.style)
        };
        flash_limiter.draw(&mut self.view.renderer, encoder, target, params, self.frame_seconds)
    }
}
