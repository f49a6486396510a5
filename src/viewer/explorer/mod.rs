//! The interactive viewer: a world to fly over and play with.
//!
//! Keys, the panel and dialogs all give `Command`s. `Explorer` passes each, and each event from the runner, to
//! the part that it concerns. The parts own their state, and know nothing of `Explorer`.

mod auto_camera;
mod census;
mod command;
mod dialogs;
mod fields;
mod focus;
mod graph;
mod help;
mod identify;
mod intro;
mod minimap;
mod open_world;
mod panel;
mod paste;
mod playback;
mod screenshot;
mod selection;
mod states;
#[cfg(test)]
mod tests;
mod tools;
mod widgets;
mod window_state;

use std::path::PathBuf;
use std::sync::{Arc, PoisonError};

use egui::ViewportCommand;
use winit::dpi::LogicalSize;
use winit::window::Window;

use super::runner::{Event, PatternSource, Queries, Seek, SharedHistory, Speed, WorldCommand, WorldStatus};
use super::shell::{self, Screen, ScreenContext, WindowPlan};
use super::world_view::WorldView;
use super::{Desktop, ViewerError, demo};
use crate::editing::{Edit, rle_of_cells};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::history::{Change, History};
use crate::life::Rect;
use crate::pattern::RuleFinder;
use crate::render::{DrawParams, Style, View};
use crate::usage;
use crate::wording::grouped;
use crate::world::{WorldSpec, fresh_seed};
use auto_camera::AutoCamera;
use census::CensusWindow;
use command::{Command, OnSelection};
use dialogs::{Dialogs, Purpose, Question};
use focus::Focus;
use graph::Graph;
use identify::Pinned;
use open_world::{Arrival, OpenWorld};
use panel::{Panel, PanelState};
use paste::PastePreview;
use playback::Playback;
use tools::Tools;
use window_state::{Settings, WindowState};

pub use open_world::StartOptions;

/// The middle of an object that the census found is no further than this from one of its cells.
const VISIT_RADIUS: u32 = 16;

/// Slow enough to watch an object form.
const WATCHING_SPEED: f64 = 8.0;

/// Shows the viewer until its window closes.
pub fn explore(
    desktop: Desktop,
    backend: Backend,
    history: History,
    start_options: StartOptions,
    rules: &RuleFinder,
) -> Result<(), ViewerError> {
    let settings_path = Settings::path();
    let [width, height] = settings_path.as_deref().map(Settings::load).unwrap_or_default().window;
    let history = Arc::new(history.into());
    let plan = WindowPlan {
        attributes: &|_| {
            Ok(Window::default_attributes().with_title("ashfield").with_inner_size(LogicalSize::new(width, height)))
        },
        most_frames_per_second: None,
        upkeep: &|_| {},
        make_screen: &mut |screen_context| {
            Ok(Box::new(Explorer::new(
                &screen_context,
                Arc::clone(&history),
                start_options,
                settings_path.clone(),
                rules,
            )?))
        },
    };
    shell::show(desktop, backend, plan)
}

struct Explorer {
    view: WorldView,
    world: OpenWorld,
    playback: Playback,
    auto_camera: AutoCamera,
    style: Style,
    tools: Tools,
    focus: Focus,
    panel: Panel,
    census: CensusWindow,
    graph: Graph,
    dialogs: Dialogs,
    minimap: Option<DrawParams>,
    shows_help: bool,
    window: WindowState,
    backend: Backend,
    warn: fn(String),
    /// They are carried out at the end of the frame.
    commands: Vec<Command>,
}

impl Explorer {
    fn new(
        screen: &ScreenContext,
        history: SharedHistory,
        start_options: StartOptions,
        settings_path: Option<PathBuf>,
        rules: &RuleFinder,
    ) -> Result<Self, ViewerError> {
        let window = WindowState::load(settings_path);
        widgets::apply_theme(&screen.context, window.palette());
        let spec = history.lock().unwrap_or_else(PoisonError::into_inner).world().clone();
        let view = WorldView::new(screen, history, 1.0)?;
        view.runner.ask(WorldCommand::FindRulesWith(rules.clone()));
        Ok(Self {
            panel: Panel::new(&spec, &screen.backend, rules),
            view,
            world: if screen.losses == 0 { OpenWorld::new(spec, start_options) } else { OpenWorld::recovered(spec) },
            playback: Playback::default(),
            auto_camera: AutoCamera::default(),
            style: Style { view: View::Plain, palette: window.palette(), grid_lines: true },
            tools: Tools::default(),
            focus: Focus::Nothing,
            census: CensusWindow::default(),
            graph: Graph::default(),
            dialogs: Dialogs::default(),
            minimap: None,
            shows_help: false,
            window,
            backend: screen.backend.clone(),
            warn: screen.warn,
            commands: Vec::new(),
        })
    }

    /// Returns whether keys are commands now, and not text.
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
            if input.events.iter().any(is_deliberate) {
                self.auto_camera.end_intro();
            }
            self.commands.extend(input.events.iter().filter(|_| takes_keys).filter_map(Command::of_event));
            let dropped = input.raw.dropped_files.first().map(|file| PatternSource::Named(file.path().into()));
            self.commands.extend(dropped.map(Command::Open));
        });
        if context.input(|input| input.viewport().close_requested()) && self.world.has_unsaved_drawing {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialogs.ask(Question::Quit);
        }
        takes_keys
    }

    fn perform_commands(&mut self, context: &egui::Context) -> Result<(), ViewerError> {
        std::mem::take(&mut self.commands).into_iter().try_for_each(|command| {
            context.request_repaint();
            self.perform(command, context)
        })
    }

    fn perform(&mut self, command: Command, context: &egui::Context) -> Result<(), ViewerError> {
        let Self { view, playback, world, dialogs, .. } = self;
        let edit = |edit: Edit| WorldCommand::Change(Change::Edit(edit));
        match command {
            Command::PlayOrPause | Command::Step if playback.is_running(view) => playback.pause(view),
            Command::PlayOrPause => playback.play(view),
            Command::Step => playback.seek(view, Seek::Forward(1)),
            Command::BigStep => playback.seek(view, Seek::Forward(self.panel.fields.big_step)),
            Command::StepBack => playback.seek(view, Seek::Back),
            Command::GoTo(generation) => playback.seek(view, Seek::To(generation)),
            Command::BackToStart => playback.seek(view, Seek::To(0)),
            Command::Undo => playback.seek(view, Seek::Undo),
            Command::Redo => playback.seek(view, Seek::Redo),
            Command::Faster => playback.double_speed(view),
            Command::Slower => playback.halve_speed(view),
            Command::SetSpeed(speed) => playback.set_speed(view, speed),
            Command::Randomize(seed) => {
                world.start_soup(view, seed.unwrap_or_else(fresh_seed), self.panel.fields.density())
            }
            Command::Clear => view.runner.ask(WorldCommand::Clear),
            Command::SetTopology(topology) => view.runner.ask(edit(Edit::SetTopology(topology))),
            Command::SetRule(rule) => view.runner.ask(edit(Edit::SetRule(rule))),
            Command::ForceChange => world.confirm_change(view),
            Command::Pick(tool) => self.tools.pick(tool),
            Command::SelectAll => self.focus.select_all(view),
            Command::Selection(action) => self.act_on_focus(action, context),
            Command::Census if self.census.is_shown => self.census.close(),
            Command::Census => self.census.open(view, None, dialogs),
            Command::CountAgain(part) => self.census.open(view, part, dialogs),
            Command::Visit(place) => {
                self.auto_camera.fly_close_to(view, Rect::of_cell(place));
                view.runner.ask(WorldCommand::Identify(place, VISIT_RADIUS));
            }
            Command::FindOrigin => {
                if let Some(request) = self.focus.pinned().and_then(Pinned::origin_request) {
                    view.runner.send(request);
                }
            }
            Command::FollowShip => {
                if let Some(pinned) = self.focus.pinned_mut() {
                    pinned.is_followed ^= true;
                }
            }
            Command::Unpin => self.focus = Focus::Nothing,
            Command::ZoomIn => view.zoom_by_key(|exponent| (exponent + 0.01).floor() + 1.0),
            Command::ZoomOut => view.zoom_by_key(|exponent| (exponent - 0.01).ceil() - 1.0),
            Command::Fit => view.fly_to_fit(),
            Command::Follow => self.auto_camera.follows_cells ^= true,
            Command::NextView => self.style.view = self.style.view.next(),
            Command::SetView(chosen) => self.style.view = chosen,
            Command::NextPalette => self.perform(Command::SetPalette(self.style.palette.next()), context)?,
            Command::SetPalette(palette) => {
                self.style.palette = palette;
                widgets::apply_theme(context, palette);
            }
            Command::GridLines => self.style.grid_lines ^= true,
            Command::Graph => self.graph.is_shown ^= true,
            Command::Panel => self.window.settings.shows_panel ^= true,
            Command::Help => self.shows_help ^= true,
            Command::Fullscreen => {
                let is_fullscreen = context.input(|input| input.viewport().fullscreen) == Some(true);
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_fullscreen));
            }
            Command::Escape => self.escape(context),
            Command::AskToOpen => dialogs.ask_for_file(Purpose::Open),
            Command::AskToSave => dialogs.ask_for_file(Purpose::Save),
            Command::Open(source) => view.runner.ask(WorldCommand::Open(source)),
            Command::Save(path, part) => view.runner.ask(WorldCommand::Save(path, part)),
            Command::LoadForPaste(source) => view.runner.ask(WorldCommand::LoadForPaste(source)),
            Command::CancelPaste => self.tools.paste = None,
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::CopyCommandLine => match usage::command(&world.spec, "view", &[]) {
                Some(command) => {
                    dialogs.show_notice(format!("Copied: {command}"));
                    context.copy_text(command);
                }
                None => dialogs.show_notice("No command opens this world again. Save it to a file first.".into()),
            },
            Command::Screenshot => dialogs.in_background(context, screenshot::take(view, self.style, &world.spec)?),
            Command::Demo => {
                playback.pause(view);
                if let Err(error) = demo::spawn(&self.backend, self.style.palette) {
                    dialogs.show_error(format!("The demo could not be started: {error}"));
                }
            }
            Command::ShowError(text) => dialogs.show_error(text),
            Command::Close => context.send_viewport_cmd(ViewportCommand::Close),
            Command::Quit => {
                world.has_unsaved_drawing = false;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }

    fn act_on_focus(&mut self, action: OnSelection, context: &egui::Context) {
        match (action, &mut self.tools.paste, &mut self.focus) {
            (OnSelection::Turn(next), Some(paste), _) => paste.orientation = paste.orientation.then(next),
            (OnSelection::Copy, _, Focus::Object(pinned)) => {
                let event = match rle_of_cells(&pinned.identified.cells, &pinned.rule) {
                    Ok(text) => text.map_or(Event::TooLongToCopy, Event::Copied),
                    Err(error) => Event::Refused(error.to_string()),
                };
                self.receive(event, context);
            }
            (OnSelection::Save, _, Focus::Selection(selection)) => {
                self.dialogs.ask_for_file(Purpose::SavePart(selection.rect))
            }
            (OnSelection::Census, _, Focus::Selection(selection)) => {
                self.census.open(&self.view, Some(selection.rect), &mut self.dialogs)
            }
            (OnSelection::Deselect, _, Focus::Selection(_)) => self.focus = Focus::Nothing,
            (_, _, Focus::Selection(selection)) => selection.apply(action, &self.view, self.panel.fields.density()),
            _ => {
                self.dialogs.show_notice("Nothing is selected. Drag with the Select tool (F4), or press Ctrl+A.".into())
            }
        }
    }

    /// Ends one thing at a time, the most short-lived first.
    fn escape(&mut self, context: &egui::Context) {
        if self.playback.is_replaying() {
            return self.playback.pause(&self.view);
        }
        let has_ended = self.tools.paste.take().is_some()
            || self.dialogs.dismiss_errors()
            || std::mem::take(&mut self.shows_help)
            || !matches!(std::mem::replace(&mut self.focus, Focus::Nothing), Focus::Nothing);
        if !has_ended {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
        }
    }

    fn receive(&mut self, event: Event, context: &egui::Context) {
        let dialogs = &mut self.dialogs;
        match event {
            Event::Loaded(spec) => self.change_world(spec, Arrival::New),
            Event::Resumed(spec) => self.change_world(spec, Arrival::Resumed(self.view.topology())),
            Event::Status(status) => self.take_status(&status),
            Event::Replaying(done) => self.playback.note_replay(done),
            Event::CellState(cell, state) => self.tools.note_cell_state(cell, state),
            Event::Hovered(object) => self.tools.hovered = object,
            Event::Identified(object) => self.focus.pin(object, &self.view),
            Event::Watched(is_there) => {
                if let Some(pinned) = self.focus.pinned_mut() {
                    pinned.is_there = is_there;
                }
            }
            Event::Counted(rect, count) => self.focus.note_population(rect, count),
            Event::Shrunk(rect) => self.focus.select(rect, rect.corner(), self.view.topology()),
            Event::Formed(object, generation) => {
                self.auto_camera.fly_close_to(&mut self.view, object.bounds_at(generation));
                self.playback.speed = Speed::new(WATCHING_SPEED);
                dialogs
                    .show_notice(format!("It is there from generation {}. Press Enter to watch.", grouped(generation)));
            }
            Event::LoadedForPaste(source, clip) => self.tools.paste = Some(PastePreview::new(source, clip, context)),
            Event::Copied(text) => {
                dialogs.show_notice("Copied as RLE.".into());
                context.copy_text(text);
            }
            Event::TooLongToCopy => match self.focus.selected() {
                Some(rect) => dialogs.ask_for_file(Purpose::SaveLongPart(rect)),
                None => dialogs.show_error("That is too large for the clipboard; select it and save it.".into()),
            },
            Event::Captured(capture, revision) => self.census.count(*capture, revision, context),
            Event::TooLargeToUndo(change, budget) => {
                self.world.unconfirmed_change = Some(change);
                self.tools.end_drag();
                dialogs.ask(Question::TooLargeToUndo(budget));
            }
            Event::Drawn => self.world.has_unsaved_drawing = true,
            Event::Saved => self.world.has_unsaved_drawing = false,
            Event::Notice(text) => dialogs.show_notice(text),
            Event::Refused(text) => {
                self.world.note_refusal();
                self.census.give_up();
                dialogs.show_error(text);
            }
            Event::Detail(_) | Event::Overview(_) | Event::ActivityMap(_) | Event::Failed(_) => {}
        }
    }

    fn change_world(&mut self, spec: WorldSpec, arrival: Arrival) {
        self.panel.fields.show_world(&spec);
        self.graph.clear();
        self.census.close();
        self.auto_camera.end_intro();
        (self.focus, self.tools.hovered) = (Focus::Nothing, None);
        self.tools.paste.take_if(|_| arrival == Arrival::New);
        self.world.replace(spec, arrival);
    }

    fn take_status(&mut self, status: &WorldStatus) {
        self.graph.add(status.generation, status.population.count, status.revision);
        self.panel.fields.show_status(status);
        self.playback.note_status(status);
        self.focus.note_status(status);
        if self.world.is_recovering() {
            let generation = grouped(status.generation);
            let news = format!(
                "GPU stopped working, so the world has gone back to its last checkpoint, at generation {generation}"
            );
            (self.warn)(format!("the {news}"));
            self.dialogs.show_error(format!("The {news}."));
        }
        if let Some(view) = self.world.set_up_view(status, &mut self.view, &mut self.playback, &mut self.auto_camera) {
            self.style.view = view;
        }
    }

    /// Draws the tools' marks, once the camera has its place for this frame.
    fn show_marks(&mut self, painter: &egui::Painter) {
        let Self { view, tools, commands, style: Style { palette, .. }, .. } = self;
        if self.playback.is_replaying() {
            return self.playback.show_replay(painter, commands);
        }
        if tools.paste.is_none() {
            self.focus.show(painter, view, palette, tools.is_dragging(), commands);
        }
        tools.show(painter, view, palette, commands);
    }
}

impl Screen for Explorer {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        let takes_keys = self.gather_input(&context);
        if self.window.settings.shows_panel {
            let state = PanelState {
                status: self.view.status.as_ref(),
                is_running: self.playback.is_running(&self.view),
                speed: self.playback.speed,
                style: self.style,
                follows_cells: self.auto_camera.follows_cells,
                shows_graph: self.graph.is_shown,
                shows_census: self.census.is_shown,
            };
            self.commands.extend(self.panel.show(ui, state, &mut self.tools));
        }
        let rect = ui.available_rect_before_wrap();
        self.view.set_viewport(rect, context.pixels_per_point());
        while let Some(event) = self.view.next_event()? {
            self.receive(event, &context);
            // The panel has been laid out already, with the old figures.
            context.request_repaint();
        }

        if self.tools.use_canvas(ui, rect, takes_keys, &mut self.view, &mut self.focus).has_panned {
            self.auto_camera.follows_cells = false;
            if let Some(pinned) = self.focus.pinned_mut() {
                pinned.is_followed = false;
            }
        }
        if !self.window.settings.shows_panel {
            panel::show_opener(ui, rect, &mut self.commands);
        }
        self.minimap = minimap::show(ui, rect, &mut self.view, &mut self.auto_camera, self.style);
        self.commands.extend(self.graph.show(&context, rect).map(Command::GoTo));
        self.census.show(&context, rect, self.view.status.as_ref(), &mut self.commands);
        help::show(&context, &mut self.shows_help, self.style.palette);
        self.commands.extend(self.dialogs.show(&context, rect));
        self.perform_commands(&context)?;
        self.auto_camera.advance(&context, &mut self.view, &mut self.playback, self.focus.pinned());
        let queries = Queries {
            pointer: self.tools.pointed_cell(),
            identify_within: self.tools.identify_radius(&self.view),
            selection: self.focus.selection_to_count(self.tools.is_dragging()),
            watched: self.focus.pinned().and_then(|pinned| pinned.periodic.clone()),
        };
        self.view.end_frame(&context, self.style.view, queries);
        self.show_marks(&ui.painter_at(rect));
        self.perform_commands(&context)?;
        self.window.update(&context, self.view.status.as_ref(), self.style.palette);
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let field = DrawParams { corner: self.view.corner, ..DrawParams::new(self.view.camera(), self.style) };
        std::iter::once(field)
            .chain(self.minimap)
            .try_for_each(|params| self.view.renderer.draw(encoder, target, params))
    }

    fn is_idle(&self) -> bool {
        self.view.runner.is_idle() && !self.dialogs.has_jobs() && !self.census.is_counting()
    }
}
