//! The demo, a screen that plays the scenes of a playlist one after another and fades between them.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use egui::{Key, PointerButton, ViewportCommand};

use super::Desktop;
use super::ViewerError;
use super::demo_window::{DemoOptions, attributes, keep_fullscreen};
use super::runner::{Event, Queries, Request, Seek, Speed, WorldCommand, WorldStatus};
use super::shell::{self, Screen, ScreenContext, WindowPlan};
use super::world_view::{PanKeys, WorldView, frame_seconds};
use crate::app::invocation::Invocation;
use crate::app::show::{Director, Playlist, Scene, TitleCard, WorldFacts};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::life::Size;
use crate::render::{Camera, DrawParams, FlashLimiter, Motion, Palette};
use crate::world::history::{Change, History, HistoryBudget};

/// The fraction of the time for which the engine may work. Together with drawing, that leaves a GPU idle for half of
/// the time.
const ENGINE_DUTY: f64 = 0.4;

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
pub fn spawn(backend: &Backend, palette: Palette) -> std::io::Result<()> {
    let mut command = Invocation::relaunch()?;
    command.args(["demo".into(), format!("--palette={palette}")]);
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
    backend: Backend,
    view: WorldView,
    /// The limiter is made for the first frame, and again whenever the window's size changes.
    flash_limiter: Option<FlashLimiter>,
    scene: Scene,
    stage: Stage,
    /// The latest of the director's cameras for which the renderer had every cell. Drawing from a later one would show
    /// the edge of the summary.
    shown_camera: Option<Camera>,
    title_card: TitleCard,
    title_texture: Option<egui::TextureHandle>,
    /// The time since the previous frame.
    frame_seconds: f64,
}

enum Stage {
    /// The runner is making the scene's world. Until it has, a status may describe the previous world.
    Loading,
    /// The runner is stepping to the scene's first generation.
    RunningAhead,
    Playing(Box<Director>),
}

fn facts_of(status: &WorldStatus) -> WorldFacts {
    WorldFacts { generation: status.generation, population: status.population.count, subject: status.subject() }
}

impl Demo {
    fn new(screen_context: &ScreenContext, run: Rc<DemoRun>) -> Result<Self, ViewerError> {
        if screen_context.losses > 0 {
            (run.warn)("the GPU stopped working, so the demo goes on with its next scene".into());
        }
        let scene = run.next_scene();
        let history = History::new(scene.world.clone(), HistoryBudget::NONE);
        let view = WorldView::new(screen_context, Arc::new(history.into()), ENGINE_DUTY)?;
        Ok(Self {
            run,
            backend: screen_context.backend.clone(),
            view,
            flash_limiter: None,
            scene,
            stage: Stage::Loading,
            shown_camera: None,
            title_card: TitleCard::default(),
            title_texture: None,
            frame_seconds: 0.0,
        })
    }

    /// Asks the runner for the next scene's world.
    fn load_next_scene(&mut self) {
        self.scene = self.run.next_scene();
        self.stage = Stage::Loading;
        self.shown_camera = None;
        self.view.runner.ask(WorldCommand::ForceChange(Change::Start(self.scene.world.clone())));
    }

    /// Handles an event from the runner.
    fn receive(&mut self, event: Event, context: &egui::Context) {
        match (event, &mut self.stage) {
            (Event::Loaded(_) | Event::Resumed(_), _) => {
                self.stage = Stage::RunningAhead;
                self.view.runner.send(Request::StayOnGrid(self.scene.needs_grid()));
                self.view.runner.send(Request::Seek(Seek::Forward(self.scene.generations_ahead)));
                context.send_viewport_cmd(ViewportCommand::Title(format!("ashfield - {}", self.scene.title)));
            }
            (Event::Status(status), Stage::RunningAhead) if status.generation >= self.scene.first_generation() => {
                let viewport = self.view.camera().viewport;
                let director = Director::new(self.scene.clone(), facts_of(&status), viewport, &self.backend);
                self.stage = Stage::Playing(Box::new(director));
            }
            (Event::ActivityMap(map), Stage::Playing(director)) => director.receive_map(&map),
            (Event::Refused(cause), _) => {
                (self.run.warn)(format!("{}: {cause}", self.scene.title));
                self.end_scene();
            }
            _ => {}
        }
    }

    fn end_scene(&mut self) {
        match &mut self.stage {
            Stage::Playing(director) => director.end(),
            Stage::Loading | Stage::RunningAhead => self.load_next_scene(),
        }
    }

    /// Moves the scene on by one frame, and passes the director's wishes to the runner.
    fn direct(&mut self, context: &egui::Context, has_user_steered: bool) -> Result<(), GpuError> {
        let Stage::Playing(director) = &mut self.stage else { return Ok(()) };
        let view = &mut self.view;
        let Some(status) = &view.status else { return Ok(()) };
        if has_user_steered || (director.is_steered_by_user() && view.motion.is_moving()) {
            director.steer(view.camera());
        }

        // On a slow engine the scene waits for the next summary, because its camera would outrun the last one.
        let is_ready =
            |director: &Director| director.is_steered_by_user() || view.renderer.has_detail_for(director.camera());
        let mut seconds = 0.0;
        if director.has_begun() && is_ready(director) {
            self.shown_camera = Some(director.camera());
            seconds = self.frame_seconds;
        }
        director.advance(seconds, facts_of(status), view.camera().viewport);
        if director.has_begun() && is_ready(director) {
            self.shown_camera = Some(director.camera());
        }
        if self.shown_camera.is_some() {
            director.fade(self.frame_seconds);
        }
        if !director.is_steered_by_user() {
            view.motion = Motion::new(director.camera());
        }

        if let Some(camera) = director.take_map_request() {
            view.runner.send(Request::ActivityMap(camera));
        }
        let speed = director.speed();
        view.runner.send(if speed > 0.0 { Request::Play(Speed::new(speed)) } else { Request::Pause });
        if let Some(summary) = director.replayed_summary() {
            view.renderer.set_detail(summary.clone())?;
            view.renderer.advance(self.frame_seconds);
        } else if director.has_begun() {
            view.end_frame(context, self.scene.style, Queries::default());
        }
        if director.is_over() {
            self.load_next_scene();
        }
        Ok(())
    }

    fn paint_title(&mut self, ui: &egui::Ui) {
        let Stage::Playing(director) = &self.stage else { return };
        let speed = self.view.status.as_ref().map_or(0.0, |status| status.generations_per_second);
        let Some(text) = director.title(self.run.options.captions, speed) else { return };
        let viewport = self.view.camera().viewport;
        let card = &mut self.title_card;
        if card.update(&text, Size::of(viewport.x as u32, viewport.y as u32), self.scene.style.palette) {
            let size = [card.width, card.pixels.len() / card.width];
            let image = egui::ColorImage::from_rgba_unmultiplied(size, card.pixels.as_flattened());
            self.title_texture = Some(ui.ctx().load_texture("title", image, egui::TextureOptions::NEAREST));
        }
        let Some(texture) = &self.title_texture else { return };
        let size = texture.resolution_vec2() / ui.ctx().pixels_per_point();
        let rect = egui::Align2::LEFT_BOTTOM.align_size_within_rect(size, ui.max_rect());
        let whole_texture = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(texture.id(), rect, whole_texture, egui::Color32::WHITE.gamma_multiply(text.opacity));
    }
}

fn is_quit_pressed(input: &egui::InputState) -> bool {
    input.key_pressed(Key::Escape) || (input.key_pressed(Key::Q) && input.modifiers.command)
}

impl Screen for Demo {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        let options = self.run.options;
        let wants_next_scene = context.input(|input| input.key_pressed(Key::N));
        let wants_to_quit = context.input(is_quit_pressed);
        self.frame_seconds = frame_seconds(&context);
        self.view.set_viewport(ui.max_rect(), context.pixels_per_point());
        while let Some(event) = self.view.next_event()? {
            self.receive(event, &context);
        }

        let canvas = ui.interact(ui.max_rect(), ui.scope_id().with("canvas"), egui::Sense::DRAG);
        let pan_buttons = [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle];
        let steering = self.view.steer(&canvas, &pan_buttons, PanKeys::LettersAndArrows);
        self.direct(&context, steering.has_panned || steering.has_zoomed)?;
        if wants_next_scene {
            self.end_scene();
        }

        let is_time_up = options.duration.is_some_and(|duration| self.run.started.elapsed() >= duration);
        if is_time_up || (wants_to_quit && !options.is_kiosk) {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        self.paint_title(ui);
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
        let params = match (&self.stage, self.shown_camera) {
            (Stage::Playing(director), Some(camera)) => DrawParams {
                camera: Camera { viewport: self.view.camera().viewport, ..camera },
                ..director.draw_params()
            },
            _ => DrawParams { opacity: 0.0, ..DrawParams::new(self.view.camera(), self.scene.style) },
        };
        flash_limiter.draw(&mut self.view.renderer, encoder, target, params, self.frame_seconds)
    }
}
