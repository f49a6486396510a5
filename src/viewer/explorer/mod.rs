//! The viewer proper: a world to fly over and play with.
//!
//! Keys, the panel and dialogs all give `Command`s, which `actions` carries out.

mod actions;
mod canvas;
mod command;
mod dialogs;
mod graph;
mod help;
mod intro;
mod minimap;
mod panel;
mod settings;
#[cfg(test)]
mod tests;
mod widgets;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use egui::ViewportCommand;
use winit::dpi::LogicalSize;
use winit::window::Window;

use super::ViewerError;
use super::runner::{Event, Request, Speed, Status};
use super::shell::{Desktop, Screen, Setting, WindowPlan};
use super::stage::{Stage, frame_seconds};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::life::{Edges, Point, Rect, grouped};
use crate::render::{Camera, Motion, Palette, Place, Shot, Style, View};
use crate::universe::World;
use command::{Command, Tool};
use intro::Intro;
use settings::Settings;

/// How the viewer opens.
#[derive(Clone)]
pub struct Opening {
    pub world: World,
    /// To go to first.
    pub generation: Option<u64>,
    pub centre: Option<Point>,
    pub zoom: Option<f64>,
}

/// Shows the viewer until its window closes.
pub fn explore(desktop: Desktop, backend: Backend, opening: Opening) -> Result<(), ViewerError> {
    let settings_path = Settings::path();
    let [width, height] = settings_path.as_deref().map(Settings::load).unwrap_or_default().window;
    let opening = Rc::new(RefCell::new(opening));
    let plan = WindowPlan {
        attributes: &|_| {
            Ok(Window::default_attributes().with_title("ashfield").with_inner_size(LogicalSize::new(width, height)))
        },
        most_frames_per_second: None,
        upkeep: &|_| {},
        make_screen: &mut |setting| Ok(Box::new(Explorer::new(&setting, opening.clone(), settings_path.clone())?)),
    };
    desktop.show(backend, plan)
}

struct Explorer {
    stage: Stage,
    backend: Backend,
    /// The world that is running. After a lost device, the next explorer opens with it.
    opening: Rc<RefCell<Opening>>,
    /// The camera and the speed are still to be set for a world that has just started.
    is_new_world: bool,
    /// The next soup replaces one like it, so the view stays.
    keeps_view: bool,
    intro: Option<Intro>,
    is_playing: bool,
    speed: Speed,
    is_following: bool,
    style: Style,
    tool: Tool,
    /// The cell that a stroke has reached.
    stroke: Option<Point>,
    /// No stroke that is unsaved was drawn after this generation.
    drawn_at: Option<u64>,
    /// The cell under the pointer, and its state once the runner has told it.
    pointed: Option<(Point, Option<u8>)>,
    fields: panel::Fields,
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
        opening: Rc<RefCell<Opening>>,
        settings_path: Option<PathBuf>,
    ) -> Result<Self, ViewerError> {
        let settings = settings_path.as_deref().map(Settings::load).unwrap_or_default();
        let palette = Palette::named(&settings.palette).unwrap_or(&Palette::ALL[0]);
        widgets::apply_theme(&setting.context, palette);
        let world = opening.borrow().world.clone();
        let mut dialogs = dialogs::Dialogs::default();
        if setting.losses > 0 {
            dialogs.show_error("The GPU stopped working, so the world has started again.".into());
        }
        Ok(Self {
            fields: panel::Fields::new(&world, &setting.backend),
            stage: Stage::new(setting, world, 1.0)?,
            backend: setting.backend.clone(),
            opening,
            is_new_world: false,
            keeps_view: false,
            intro: None,
            is_playing: false,
            speed: Speed::new(30.0),
            is_following: false,
            style: Style { view: View::Plain, palette, grid_lines: true },
            tool: Tool::Pan,
            stroke: None,
            drawn_at: None,
            pointed: None,
            graph: graph::Graph::default(),
            dialogs,
            minimap: None,
            shows_help: false,
            title: String::new(),
            settings,
            settings_path,
            commands: Vec::new(),
        })
    }

    fn world(&self) -> World {
        self.opening.borrow().world.clone()
    }

    fn receive(&mut self, event: Event) {
        match event {
            Event::Loaded(world) => {
                self.fields.show_world(&world);
                self.opening.borrow_mut().world = world;
                self.graph.clear();
                (self.is_new_world, self.drawn_at, self.intro) = (true, None, None);
            }
            Event::Status(status) => {
                self.graph.add(status.generation, status.population.count);
                self.fields.show_status(&status);
                self.is_playing = status.is_playing;
                if std::mem::take(&mut self.is_new_world) {
                    self.greet_world(&status);
                }
            }
            Event::Probed(cell, state) => {
                self.pointed.iter_mut().filter(|pointed| pointed.0 == cell).for_each(|pointed| pointed.1 = Some(state))
            }
            Event::Notice(text) => self.dialogs.show_notice(text),
            Event::Refused(text) => {
                self.keeps_view = false;
                self.dialogs.show_error(text);
            }
            Event::Saved => self.drawn_at = None,
            Event::Detail(_) | Event::Overview(_) | Event::Scouted(_) | Event::Failed(_) => {}
        }
    }

    /// A soup starts playing, and a pattern waits, fitted.
    fn greet_world(&mut self, status: &Status) {
        let is_soup = self.world().soup().is_some();
        if std::mem::take(&mut self.keeps_view) {
            return self.play();
        }
        let (generation, centre, zoom) = {
            let mut opening = self.opening.borrow_mut();
            (opening.generation.take(), opening.centre.take(), opening.zoom.take())
        };
        let mut camera = self.fitted(status);
        let is_directed = generation.is_some() || centre.is_some() || zoom.is_some();
        let is_first = self.title.is_empty();
        self.intro = (is_soup && is_first && !is_directed && Intro::suits(camera.zoom)).then(Intro::default);
        self.speed = Speed::new(if camera.zoom > 4.0 { 12.0 } else { 60.0 });
        if let Some(cell) = centre {
            camera = Camera { centre: Place::middle_of(Rect::of_cell(cell)), zoom: camera.zoom.max(8.0), ..camera };
        }
        self.stage.motion = Motion::new(Camera { zoom: zoom.unwrap_or(camera.zoom), ..camera });
        (self.style.view, self.is_following) = (View::default_for(is_soup), false);
        match generation {
            Some(generation) => self.stage.runner.send(Request::GoTo(generation)),
            None if is_soup => self.play(),
            None => {}
        }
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

    /// Lets the intro or the live cells lead the camera.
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
            let dropped = input.raw.dropped_files.first().map(|file| super::runner::Source::Named(file.path().into()));
            self.commands.extend(dropped.map(Command::Open));
        });
        if context.input(|input| input.viewport().close_requested()) && self.drawn_at.is_some() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.commands.push(Command::Quit);
        }
        takes_keys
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
            self.receive(event);
            // The panel has been laid out already, with the old figures.
            context.request_repaint();
        }

        self.use_canvas(ui, rect, takes_keys);
        self.minimap = self.show_minimap(ui, rect);
        self.graph.show(&context, rect);
        help::show(&context, &mut self.shows_help, self.style.palette);
        self.commands.extend(self.dialogs.show(&context, rect));
        for command in std::mem::take(&mut self.commands) {
            self.request(command, &context)?;
            context.request_repaint();
        }
        self.lead_camera(&context);
        self.stage.look(&context, self.style.view, self.pointed.map(|pointed| pointed.0));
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
        if let Some(Err(error)) = self.settings_path.as_deref().map(|path| self.settings.save(path)) {
            log::warn!("the viewer's settings were not saved: {error}");
        }
    }
}
