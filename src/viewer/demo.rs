//! The demo: scenes that follow one another for as long as nobody stops them.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, PointerButton, ViewportCommand};

use super::Desktop;
use super::ViewerError;
use super::playlist::{Playlist, Showing};
use super::projector::{attributes, keep_fullscreen};
use super::runner::{Errand, Event, Queries, Request, Speed};
use super::shell::{self, Screen, Setting, WindowPlan};
use super::stage::{Stage, frame_seconds};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::life::{abbreviated, grouped};
use crate::render::{Camera, Motion, Shot, Steady, Tour, smoothstep};
use crate::universe::{Allowance, Change, History};

/// The engine's share of the time. With drawing, that leaves a GPU idle for half of it.
const DUTY: f64 = 0.4;
const FADE_SECONDS: f64 = 1.2;

/// A scene ends once it has been dull for this long, but not before it has been seen.
const DULL_SECONDS: f64 = 5.0;
const SHORTEST_SCENE_SECONDS: f64 = 12.0;

/// The camera is a hand's for this long after it last moved it.
const HAND_SECONDS: f64 = 5.0;
const SCOUT_SECONDS: f64 = 2.0;

#[derive(Clone, Copy)]
pub struct DemoOptions {
    pub duration: Option<Duration>,
    /// From 0. Without one, the system chooses.
    pub monitor: Option<usize>,
    pub is_windowed: bool,
    pub has_captions: bool,
    pub frames_per_second: Option<u32>,
    /// No key quits.
    pub is_kiosk: bool,
}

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
    let show = Rc::new(Show { playlist, options, warn: desktop.warn, started: Instant::now(), turn: Cell::new(0) });
    let plan = WindowPlan {
        attributes: &|event_loop| attributes(event_loop, options),
        most_frames_per_second: options.frames_per_second,
        upkeep: &|window| keep_fullscreen(window, options),
        make_screen: &mut |setting| Ok(Box::new(Demo::new(&setting, show.clone())?)),
    };
    shell::show(desktop, backend, plan)
}

/// What outlasts a lost device.
struct Show {
    playlist: Playlist,
    options: DemoOptions,
    warn: fn(String),
    started: Instant,
    turn: Cell<u64>,
}

impl Show {
    fn next(&self) -> Showing {
        self.playlist.showing(self.turn.replace(self.turn.get() + 1))
    }
}

/// Times are seconds on egui's clock.
struct Demo {
    show: Rc<Show>,
    stage: Stage,
    steady: Option<Steady>,
    showing: Showing,
    /// Nothing while a scene's world is being made.
    scene: Option<Scene>,
    is_loaded: bool,
    /// From 0 to 1, before easing.
    brightness: f64,
    frame_seconds: f64,
}

struct Scene {
    tour: Tour,
    started: f64,
    dull_since: Option<f64>,
    steered_at: Option<f64>,
    /// When a lookout was last received. There is none while one is on its way.
    scouted_at: Option<f64>,
    is_ending: bool,
}

impl Demo {
    fn new(setting: &Setting, show: Rc<Show>) -> Result<Self, ViewerError> {
        if setting.losses > 0 {
            (show.warn)("the GPU stopped working, so the demo goes on with its next scene".into());
        }
        let showing = show.next();
        let stage = Stage::new(setting, Arc::new(History::new(showing.world.clone(), Allowance::NONE).into()), DUTY)?;
        Ok(Self {
            show,
            stage,
            steady: None,
            showing,
            scene: None,
            is_loaded: false,
            brightness: 0.0,
            frame_seconds: 0.0,
        })
    }

    fn next_scene(&mut self) {
        (self.showing, self.scene, self.is_loaded) = (self.show.next(), None, false);
        self.stage.runner.ask(Errand::Insist(Change::Start(self.showing.world.clone())));
    }

    fn receive(&mut self, event: Event, context: &egui::Context, now: f64) {
        match (event, &mut self.scene) {
            (Event::Loaded(_) | Event::Resumed(_), _) => {
                self.is_loaded = true;
                context.send_viewport_cmd(ViewportCommand::Title(format!("ashfield - {}", self.showing.title)));
            }
            (Event::Status(status), None) if self.is_loaded => {
                let whole = Camera::fitted(status.subject().grown(16), self.stage.camera().viewport, 1.0);
                let tour = Tour::new(whole, self.showing.world.soup().is_some());
                self.scene = Some(Scene {
                    tour,
                    started: now,
                    dull_since: None,
                    steered_at: None,
                    scouted_at: Some(now),
                    is_ending: false,
                });
            }
            (Event::Scouted(lookout), Some(scene)) => {
                scene.dull_since = lookout.is_dull().then(|| scene.dull_since.unwrap_or(now));
                scene.scouted_at = Some(now);
                scene.tour.choose(&lookout);
            }
            (Event::Refused(cause), scene) => {
                (self.show.warn)(format!("{}: {cause}", self.showing.title));
                match scene {
                    Some(scene) => scene.is_ending = true,
                    None => self.next_scene(),
                }
            }
            _ => {}
        }
    }

    /// Moves the camera, sets the speed, and decides whether the scene is over.
    fn direct(&mut self, now: f64, is_steered: bool) {
        let Some(scene) = &mut self.scene else { return };
        if is_steered {
            scene.steered_at = Some(now);
        }
        if scene.steered_at.is_some_and(|time| now - time < HAND_SECONDS) {
            scene.tour = Tour::resume(self.stage.camera());
        } else {
            scene.tour.advance(self.frame_seconds, self.stage.camera().viewport);
            self.stage.motion = Motion::new(scene.tour.camera);
            if scene.scouted_at.take_if(|time| scene.tour.is_choosing() || now - *time > SCOUT_SECONDS).is_some() {
                self.stage.runner.ask(Errand::Scout(scene.tour.camera));
            }
            let age = now - scene.started;
            let is_dull =
                age > SHORTEST_SCENE_SECONDS && scene.dull_since.is_some_and(|time| now - time > DULL_SECONDS);
            scene.is_ending |= is_dull || age > self.showing.seconds - FADE_SECONDS;
        }
        self.stage.runner.send(Request::Play(Speed::new(
            Tour::speed(self.stage.camera(), self.showing.close_speed).min(self.showing.top_speed),
        )));
    }

    fn caption(&self, ui: &egui::Ui) {
        let Some(status) =
            self.stage.status.as_ref().filter(|_| self.scene.is_some() && self.show.options.has_captions)
        else {
            return;
        };
        let (rect, palette) = (ui.max_rect(), self.showing.style.palette);
        let fade = |[red, green, blue]: [u8; 3], share: f64| {
            egui::Color32::from_rgb(red, green, blue).gamma_multiply((share * smoothstep(self.brightness)) as f32)
        };
        let (subject, unit) = (status.subject(), (rect.height() / 60.0).max(10.0));
        let figures = format!(
            "{} cells   generation {}   {} a second",
            abbreviated(subject.cells()),
            grouped(status.generation),
            grouped(status.generations_per_second.round() as u64),
        );
        let title = ui.painter().layout_no_wrap(
            self.showing.title.clone(),
            egui::FontId::proportional(1.5 * unit),
            fade(palette.live, 0.95),
        );
        let figures =
            ui.painter().layout_no_wrap(figures, egui::FontId::monospace(0.9 * unit), fade(palette.live, 0.7));
        // The plate's width goes in steps, so that it does not twitch with the digits.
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
        let (context, options) = (ui.ctx().clone(), self.show.options);
        let (now, [skips, escapes, is_q]) =
            context.input(|input| (input.time, [Key::N, Key::Escape, Key::Q].map(|key| input.key_pressed(key))));
        let quits = escapes || is_q && context.input(|input| input.modifiers.command);
        self.frame_seconds = frame_seconds(&context);
        self.stage.set_viewport(ui.max_rect(), context.pixels_per_point());
        while let Some(event) = self.stage.next_event()? {
            self.receive(event, &context, now);
        }
        let canvas = ui.interact(ui.max_rect(), ui.scope_id().with("canvas"), egui::Sense::DRAG);
        let steering =
            self.stage.steer(&canvas, &[PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle], true);
        self.direct(now, steering.has_panned || steering.has_zoomed);

        if let Some(scene) = &mut self.scene {
            scene.is_ending |= skips;
            let change = self.frame_seconds / FADE_SECONDS;
            self.brightness = (self.brightness + if scene.is_ending { -change } else { change }).clamp(0.0, 1.0);
            if scene.is_ending && self.brightness == 0.0 {
                self.next_scene();
            }
        }
        if quits && !options.is_kiosk
            || options.duration.is_some_and(|duration| self.show.started.elapsed() >= duration)
        {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        self.stage.look(&context, self.showing.style.view, Queries::default());
        self.caption(ui);
        context.set_cursor_icon(egui::CursorIcon::None);
        context.request_repaint();
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let kept = self.steady.take().filter(|steady| steady.suits(target.texture()));
        let steady =
            self.steady.insert(kept.map_or_else(|| Steady::new(&self.stage.renderer.gpu, target.texture()), Ok)?);
        let shot =
            Shot { opacity: smoothstep(self.brightness) as f32, ..Shot::new(self.stage.camera(), self.showing.style) };
        steady.draw(&mut self.stage.renderer, (encoder, target), shot, self.frame_seconds)
    }
}
