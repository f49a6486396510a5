//! The viewer proper: a world to fly over and play with.
//!
//! Keys, the panel and dialogs all give `Command`s, which `actions` carries out. `events` takes in
//! what the runner answers.

mod actions;
mod canvas;
mod census;
mod command;
mod dialogs;
mod events;
mod fields;
mod floating;
mod graph;
mod help;
mod identify;
mod intro;
mod minimap;
mod panel;
mod selection;
mod settings;
#[cfg(test)]
mod tests;
mod widgets;

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use egui::ViewportCommand;
use winit::dpi::LogicalSize;
use winit::window::Window;

use super::Desktop;
use super::ViewerError;
use super::runner::{Queries, Request, SharedHistory, Source, Speed, Status};
use super::shell::{self, Screen, Setting, WindowPlan};
use super::stage::{Stage, frame_seconds};
use crate::census::Sighting;
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::life::{Edges, Point, grouped};
use crate::pattern::config;
use crate::render::{Camera, Palette, Shot, Style, View};
use crate::universe::{Change, History, World};
use command::{Command, Tool};
use intro::Intro;
use settings::Settings;

/// How the viewer opens.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    /// To go to first.
    pub generation: Option<u64>,
    pub centre: Option<Point>,
    pub zoom: Option<f64>,
}

/// Shows the viewer until its window closes.
pub fn explore(desktop: Desktop, backend: Backend, history: History, opening: Opening) -> Result<(), ViewerError> {
    let settings_path = Settings::path();
    let [width, height] = settings_path.as_deref().map(Settings::load).unwrap_or_default().window;
    let history = Arc::new(history.into());
    let plan = WindowPlan {
        attributes: &|_| {
            Ok(Window::default_attributes().with_title("ashfield").with_inner_size(LogicalSize::new(width, height)))
        },
        most_frames_per_second: None,
        upkeep: &|_| {},
        make_screen: &mut |setting| {
            Ok(Box::new(Explorer::new(&setting, Arc::clone(&history), opening, settings_path.clone())?))
        },
    };
    shell::show(desktop, backend, plan)
}

/// What the bar at the foot of the view is about.
enum Focus {
    Nothing,
    Selection(selection::Selection),
    Object(identify::Pinned),
}

struct Explorer {
    stage: Stage,
    backend: Backend,
    warn: fn(String),
    /// What the present world grew from.
    world: World,
    /// It serves the first world only.
    opening: Option<Opening>,
    /// How the world has changed, until its first status comes.
    arrival: Option<events::Arrival>,
    /// The next soup replaces one like it, so the view stays.
    keeps_view: bool,
    intro: Option<Intro>,
    is_playing: bool,
    speed: Speed,
    is_following: bool,
    style: Style,
    tool: Tool,
    /// The cells at which a drag with a tool began, and that it has reached.
    pressed: Option<[Point; 2]>,
    has_unsaved_drawing: bool,
    focus: Focus,
    floating: Option<floating::Floating>,
    /// The object at the pointer.
    noticed: Option<Sighting>,
    /// How far a long replay has got.
    replay: Option<f32>,
    /// A change that waits for the user's answer.
    questioned: Option<Change>,
    census: census::CensusWindow,
    /// The cell under the pointer, and its state once the runner has told it.
    pointed: Option<(Point, Option<u8>)>,
    fields: fields::Fields,
    graph: graph::Graph,
    dialogs: dialogs::Dialogs,
    minimap: Option<Shot>,
    shows_help: bool,
    title: String,
    settings: Settings,
    settings_path: Option<PathBuf>,
    /// Waiting to be carried out at the end of the frame.
    commands: Vec<Command>,
}

impl Explorer {
    fn new(
        setting: &Setting,
        history: SharedHistory,
        opening: Opening,
        settings_path: Option<PathBuf>,
    ) -> Result<Self, ViewerError> {
        let settings = settings_path.as_deref().map(Settings::load).unwrap_or_default();
        let palette = Palette::named(&settings.palette).unwrap_or(&Palette::ALL[0]);
        widgets::apply_theme(&setting.context, palette);
        let world = history.lock().unwrap_or_else(PoisonError::into_inner).world().clone();
        Ok(Self {
            fields: fields::Fields::new(&world, &setting.backend),
            stage: Stage::new(setting, history, 1.0)?,
            backend: setting.backend.clone(),
            warn: setting.warn,
            world,
            opening: Some(opening).filter(|_| setting.losses == 0),
            arrival: (setting.losses > 0).then_some(events::Arrival::Recovered),
            keeps_view: false,
            intro: None,
            is_playing: false,
            speed: Speed::new(30.0),
            is_following: false,
            style: Style { view: View::Plain, palette, grid_lines: true },
            tool: Tool::Pan,
            pressed: None,
            has_unsaved_drawing: false,
            focus: Focus::Nothing,
            floating: None,
            noticed: None,
            replay: None,
            questioned: None,
            census: census::CensusWindow::default(),
            pointed: None,
            graph: graph::Graph::default(),
            dialogs: dialogs::Dialogs::default(),
            minimap: None,
            shows_help: false,
            title: String::new(),
            settings,
            settings_path,
            commands: Vec::new(),
        })
    }

    fn play(&mut self) {
        self.is_playing = true;
        self.stage.runner.send(Request::Play(self.speed));
    }

    /// A small pattern gets room to move in.
    fn fitted(&self, status: &Status) -> Camera {
        let subject = if status.edges == Edges::Open { status.subject().grown(12) } else { status.subject() };
        Camera::fitted(subject, self.stage.camera().viewport, 0.94)
    }

    /// Lets the intro, the live cells or a ship lead the camera.
    fn lead_camera(&mut self, context: &egui::Context) {
        let Some(status) = &self.stage.status else { return };
        let (seconds, camera, fitted) = (frame_seconds(context), self.stage.camera(), self.fitted(status));
        if let Some(intro) = &mut self.intro {
            context.request_repaint();
            match intro.advance(seconds, status.generation, fitted) {
                Some(step) => (self.stage.motion.camera, self.speed) = step,
                None => self.intro = None,
            }
            self.play();
        } else if let Some(bounds) = status.population.bounds.filter(|_| self.is_following) {
            let goal = Camera::fitted(bounds.grown(12), camera.viewport, 0.8);
            if camera.pixel_of(goal.centre).distance(camera.viewport / 2.0) > 0.5 || goal.zoom < 0.99 * camera.zoom {
                self.stage.motion.camera = camera.following(goal, seconds);
                context.request_repaint();
            }
        } else {
            self.follow_ship(context);
        }
    }

    fn gather_input(&mut self, context: &egui::Context) -> bool {
        let takes_keys = !context.text_edit_focused() && !self.dialogs.is_modal() && !context.any_popup_open();
        if takes_keys {
            // Tab, Enter, Space and the arrows are ours, so no button may take the focus.
            context.memory_mut(|memory| {
                memory.move_focus(egui::FocusDirection::None);
                memory.stop_text_input();
            });
        }
        context.input(|input| {
            use egui::Event::{Key, MouseWheel, PointerButton, Touch, Zoom};
            let is_deliberate = |event: &egui::Event| {
                matches!(
                    event,
                    Key { pressed: true, .. } | PointerButton { .. } | MouseWheel { .. } | Zoom(_) | Touch { .. }
                )
            };
            self.intro.take_if(|_| input.events.iter().any(is_deliberate));
            self.commands.extend(input.events.iter().filter(|_| takes_keys).filter_map(Command::of_event));
            let dropped = input.raw.dropped_files.first().map(|file| Source::Named(file.path().into()));
            self.commands.extend(dropped.map(Command::Open));
        });
        if context.input(|input| input.viewport().close_requested()) && self.has_unsaved_drawing {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialogs.ask(dialogs::Question::Quit);
        }
        takes_keys
    }

    fn perform_commands(&mut self, context: &egui::Context) -> Result<(), ViewerError> {
        std::mem::take(&mut self.commands).into_iter().try_for_each(|command| {
            context.request_repaint();
            self.perform(command, context)
        })
    }

    fn queries(&self) -> Queries {
        Queries {
            pointer: self.pointed.map(|pointed| pointed.0),
            identify_within: (self.tool == Tool::Identify).then(|| self.identify_radius()),
            selection: self.selection_to_count(),
            watched: if let Focus::Object(pinned) = &self.focus { pinned.orbit.clone() } else { None },
        }
    }

    fn update_window(&mut self, context: &egui::Context) {
        if let Some(status) = &self.stage.status {
            let title = format!(
                "ashfield - generation {} - population {}",
                grouped(status.generation),
                grouped(status.population.count)
            );
            if title != self.title {
                context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
                self.title = title;
            }
        }
        let size = context.content_rect().size() * context.zoom_factor();
        let is_ordinary =
            context.input(|input| ![input.viewport().fullscreen, input.viewport().maximized].contains(&Some(true)));
        if is_ordinary && size.min_elem() > 0.0 {
            self.settings.window = size.into();
        }
    }
}

impl Screen for Explorer {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        let takes_keys = self.gather_input(&context);
        if self.settings.shows_panel {
            egui::Panel::left("panel").exact_size(panel::WIDTH).resizable(false).show(ui, |ui| self.show_panel(ui));
        }
        let rect = ui.available_rect_before_wrap();
        self.stage.set_viewport(rect, context.pixels_per_point());
        while let Some(event) = self.stage.next_event()? {
            self.receive(event, &context);
            // The panel has been laid out already, with the old figures.
            context.request_repaint();
        }

        self.use_canvas(ui, rect, takes_keys);
        self.minimap = self.show_minimap(ui, rect);
        self.commands.extend(self.graph.show(&context, rect).map(Command::GoTo));
        self.show_census(&context, rect);
        help::show(&context, &mut self.shows_help, self.style.palette);
        self.commands.extend(self.dialogs.show(&context, rect));
        self.perform_commands(&context)?;
        self.lead_camera(&context);
        self.stage.look(&context, self.style.view, self.queries());
        self.show_marks(&ui.painter_at(rect));
        self.perform_commands(&context)?;
        self.update_window(&context);
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let field = Shot { corner: self.stage.corner, ..Shot::new(self.stage.camera(), self.style) };
        std::iter::once(field).chain(self.minimap).try_for_each(|shot| self.stage.renderer.draw(encoder, target, shot))
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        self.settings.palette = self.style.palette.name.into();
        if let Some(Err(error)) = self.settings_path.as_deref().map(|path| config::save(path, &self.settings)) {
            log::warn!("the viewer's settings were not saved: {error}");
        }
    }
}
