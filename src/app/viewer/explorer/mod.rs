//! The interactive viewer: a world to fly over and play with.
//!
//! Keys, bars, tabs and dialogs all give `Command`s. `Explorer` passes each, and each event from the runner, to the
//! part that it concerns. The parts own their state, and know nothing of `Explorer`.

mod actions;
mod auto_camera;
mod bars;
mod bindings;
mod cards;
mod census;
mod command;
mod controls;
mod dialogs;
mod focus;
mod graph;
mod identify;
mod intro;
mod keyboard;
mod messages;
mod minimap;
mod open_world;
mod overlay;
mod paste;
mod playback;
mod screenshot;
mod selection;
mod settled;
mod soup_search;
mod state;
mod states;
mod tabs;
#[cfg(test)]
mod tests;
mod thumbnails;
mod tools;
mod unsaved;
mod widgets;
mod window_state;

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use egui::ViewportCommand;
use winit::dpi::LogicalSize;
use winit::window::Window;

use super::runner::{
    Event, PatternSource, Queries, Request, Seek, Settling, SharedHistory, Speed, WorldCommand, WorldStatus,
};
use super::shell::{self, Screen, ScreenContext, WindowPlan};
use super::world_view::WorldView;
use super::{Desktop, ViewerError, demo, theme};
use crate::app::usage::{self, with_advice};
use crate::engine::Backend;
use crate::gpu::GpuError;
use crate::life::{Edges, Rect, Rule, Size, Soup};
use crate::pattern::RuleFinder;
use crate::render::{DrawParams, Palette, Style, View};
use crate::support::wording::{counted, grouped};
use crate::world::editing::{Edit, rle_of_cells};
use crate::world::history::{Change, History};
use crate::world::{WorldRequest, WorldSpec, fresh_seed};
use actions::Actions;
use auto_camera::AutoCamera;
use census::WorldCensus;
use command::{Command, KeyTarget, OnSelection, Tab, Tool};
use controls::{Controls, Shown};
use dialogs::{Purpose, Question};
use focus::Focus;
use identify::Pinned;
use keyboard::KeyOwner;
use messages::Messages;
use minimap::Minimap;
use open_world::{Arrival, CLOSE_SPEED, OpenWorld, Opening};
use overlay::Overlay;
use paste::PastePreview;
use playback::Playback;
use settled::SettledCard;
use state::{Target, ViewerState};
use tabs::ObjectsPage;
use tools::Tools;
use window_state::{Settings, WindowState};

pub use open_world::StartOptions;

const SMALL_BOARD: Size = Size::square(50);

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
    settled_card: Option<SettledCard>,
    controls: Controls,
    messages: Messages,
    minimap: Option<Minimap>,
    key_owner: KeyOwner,
    wants_keys: Option<KeyTarget>,
    window: WindowState,
    backend: Backend,
    warn: fn(String),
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
        let context = &screen.context;
        let backend = screen.backend.clone();
        theme::install(context);
        set_theme(context, window.palette());
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let spec = history.lock().unwrap_or_else(PoisonError::into_inner).world().clone();
        let view = WorldView::new(screen, history, 1.0)?;
        view.runner.ask(WorldCommand::FindRulesWith(rules.clone()));
        view.runner.send(Request::WatchForSettling);
        Ok(Self {
            view,
            world: if screen.losses == 0 { OpenWorld::new(spec, start_options) } else { OpenWorld::recovered(spec) },
            playback: Playback::default(),
            auto_camera: AutoCamera::default(),
            style: Style { view: View::Plain, palette: window.palette(), grid_lines: true },
            tools: Tools::default(),
            focus: Focus::Nothing,
            settled_card: None,
            controls: Controls::new(context, &backend, rules),
            messages: Messages::default(),
            minimap: None,
            key_owner: KeyOwner::World,
            wants_keys: None,
            window,
            backend,
            warn: screen.warn,
        })
    }

    fn state(&mut self) -> ViewerState {
        let settings = &self.window.settings;
        ViewerState {
            status: self.view.status.clone(),
            is_running: self.playback.is_running(),
            speed: self.playback.speed,
            style: self.style,
            tool: self.tools.tool,
            follows_cells: self.auto_camera.follows_cells,
            shows_graph: self.controls.graph.is_shown,
            shows_controls: settings.shows_controls,
            tab: settings.shows_side_panel.then_some(self.controls.tab),
            is_searching: self.controls.objects.search.is_running(),
            target: if self.tools.paste.is_some() { Target::Paste } else { self.focus.target() },
            wants_keys: self.wants_keys.take(),
        }
    }

    /// The commands of this frame's keys and dropped files, and of the window's close button.
    fn take_input(&mut self, context: &egui::Context) -> Vec<Command> {
        // A screen reader can move the focus between frames.
        if self.key_owner == KeyOwner::World {
            self.key_owner = KeyOwner::now(context, self.controls.dialogs.is_open());
        }
        if keyboard::has_deliberate_input(context) {
            self.auto_camera.end_intro();
        }
        if context.input(|input| input.viewport().close_requested())
            && let Some(question) = self.world.unsaved.question(self.world.number)
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.controls.dialogs.ask(question);
        }
        let dropped = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        let mut commands = self.key_owner.take_commands(context);
        commands.extend(dropped.map(|path| Command::Open(PatternSource::Named(path))));
        commands
    }

    fn perform(&mut self, command: Command, context: &egui::Context) -> Result<(), ViewerError> {
        let Self { view, playback, world, messages, window: WindowState { settings, .. }, .. } = self;
        let edit = |edit: Edit| WorldCommand::Change(Change::Edit(edit));
        // A pattern that still floats looks placed, so running the world must not leave it out.
        if matches!(command, Command::PlayOrPause | Command::Step | Command::BigStep) && !playback.is_running() {
            self.tools.place_paste(view);
        }
        if command.is_another_try() {
            messages.dismiss_errors();
        }
        match command {
            Command::PlayOrPause | Command::Step if playback.is_running() => playback.pause(view),
            Command::PlayOrPause => playback.play(view),
            Command::Stop => playback.pause(view),
            Command::RunUntilSettled => playback.run_until_settled(view),
            Command::Step => playback.seek(view, Seek::Forward(1)),
            Command::BigStep => playback.seek(view, Seek::Forward(self.controls.world_tab.big_step)),
            Command::StepBack => playback.seek(view, Seek::Back),
            Command::GoTo(generation) => playback.seek(view, Seek::To(generation)),
            Command::BackToStart => playback.seek(view, Seek::To(0)),
            Command::Undo => playback.seek(view, Seek::Undo),
            Command::Redo => playback.seek(view, Seek::Redo),
            Command::Faster => playback.double_speed(view),
            Command::Slower => playback.halve_speed(view),
            Command::SetSpeed(speed) => playback.set_speed(view, speed),

            Command::Randomize(seed) => {
                let plays = playback.is_playing || self.settled_card.as_ref().is_some_and(|card| card.0.pauses);
                let keeps_camera = world.spec.soup().is_some() && !view.topology().is_endless();
                self.start_soup(seed.unwrap_or_else(fresh_seed), Opening::Randomized { keeps_camera, plays });
            }
            Command::AnotherSoup => self.start_soup(fresh_seed(), Opening::WithIntro),
            Command::BigSoup => self.start_requested(WorldRequest::default(), Opening::WithIntro),
            Command::OpenFind { soup, rule, name } => {
                messages.notice(format!("This soup leaves the {name}. It will be marked when the soup settles."));
                self.start_requested(WorldRequest::of_catagolue_soup(soup, Some(rule.into())), Opening::Find);
            }
            Command::SmallBoard => {
                world.start(view, WorldSpec::blank(SMALL_BOARD.centred(), Edges::Dead, &Rule::life()), Opening::Usual);
                playback.pause(view);
                playback.speed = Speed::new(CLOSE_SPEED);
                self.style.view = View::Plain;
                self.auto_camera = AutoCamera::default();
                // It then changes to Draw by itself, and back for the next world.
                self.tools.pick(Tool::Pan);
                view.fly_to_fit();
            }
            Command::Clear => {
                world.unsaved.remove(world.number);
                view.runner.ask(WorldCommand::Clear);
            }
            Command::Open(source) => {
                world.opening = Opening::Usual;
                view.runner.ask(WorldCommand::Open(source));
            }
            Command::SetTopology(topology) => view.runner.ask(edit(Edit::SetTopology(topology))),
            Command::SetRule(rule) => view.runner.ask(edit(Edit::SetRule(rule))),
            Command::ForceChange => world.confirm_change(view),

            Command::Pick(tool) => self.tools.pick(tool),
            Command::MoveCursor(direction) => self.tools.move_cursor(direction, view, &mut self.focus),
            Command::UseTool => self.tools.click_at_cursor(view, &mut self.focus),
            Command::SelectAll => self.focus.select_all(view),
            Command::Selection(action) => self.act_on_focus(action, context),
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::LoadForPaste(source) => view.runner.ask(WorldCommand::LoadForPaste(source)),
            Command::PlacePaste => self.tools.place_paste(view),
            Command::CancelPaste => self.tools.paste = None,

            Command::Count(part) => self.count(part),
            Command::StopCounting => self.controls.objects.census = WorldCensus::NotTaken,
            Command::ShowRarest => {
                self.controls.objects.page = ObjectsPage::Census;
                self.controls.objects.is_rarest_first = true;
                self.show_tab(Tab::Objects);
            }
            Command::DismissSettled => self.settled_card = None,
            Command::StartOrStopSearch => self.start_or_stop_search(context),
            Command::Visit(place) => {
                self.auto_camera.fly_close_to(view, Rect::of_cell(place));
                view.runner.ask(WorldCommand::Identify(place, VISIT_RADIUS));
                playback.set_speed(view, Speed::new(playback.speed.per_second().min(CLOSE_SPEED)));
            }
            Command::FindOrigin => self
                .focus
                .pinned()
                .and_then(Pinned::origin_request)
                .into_iter()
                .for_each(|request| view.runner.send(request)),
            Command::FollowShip => self.focus.pinned_mut().into_iter().for_each(|pinned| pinned.is_followed ^= true),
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
                set_theme(context, palette);
            }
            Command::GridLines => self.style.grid_lines ^= true,

            Command::Graph => self.controls.graph.is_shown ^= true,
            Command::ShowTab(tab) => self.show_tab(tab),
            Command::SidePanel => settings.shows_side_panel ^= true,
            Command::Controls => {
                settings.shows_controls ^= true;
                const WAY_BACK: &str = "U brings the controls back.";
                if settings.shows_controls { messages.withdraw(WAY_BACK) } else { messages.notice(WAY_BACK) }
            }
            Command::ScaleControls(steps) => {
                settings.change_scale(steps, context).unwrap_or_else(|why| messages.notice(why))
            }
            Command::GiveKeys(target) => {
                self.wants_keys = Some(target);
                settings.shows_controls = true;
                match target {
                    KeyTarget::LibrarySearch => self.show_tab(Tab::Library),
                    KeyTarget::SidePanel => self.show_tab(self.controls.tab),
                    KeyTarget::Menus | KeyTarget::Generation => {}
                }
            }
            Command::Help(page) => self.controls.dialogs.show_help(page),
            Command::Fullscreen => {
                let is_fullscreen = context.input(|input| input.viewport().fullscreen) == Some(true);
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_fullscreen));
            }
            Command::Escape => self.escape(context),

            Command::AskToOpen => self.controls.dialogs.ask_for_file(Purpose::Open, "", &world.spec),
            Command::AskToSave | Command::AskToSaveAndQuit => {
                world.unsaved.quits_after_saving = command == Command::AskToSaveAndQuit;
                self.controls.dialogs.ask_for_file(Purpose::Save, &world.description.name, &world.spec);
            }
            Command::AskForLibraryFolder => self.controls.dialogs.ask_for_file(Purpose::ChooseLibrary, "", &world.spec),
            Command::SetLibraryFolder(folder) => match settings.set_library_folder(folder) {
                Ok(()) => self.controls.library.show_folder(),
                Err(cause) => messages.error(cause),
            },
            Command::Save(path, part) => view.runner.ask(WorldCommand::Save(path, part)),
            Command::SaveObject(path) => match self.focus.pinned() {
                Some(pinned) => view.runner.ask(WorldCommand::SaveObject(path, Box::new(pinned.identified.clone()))),
                None => messages.error("Nothing was saved, since the object has gone. Click it again with Identify."),
            },
            Command::CopyCommandLine => match usage::command(&world.spec, "view", &[]) {
                Some(command) => {
                    messages.notice(format!("Copied: {command}"));
                    context.copy_text(command);
                }
                None => messages.notice("No command opens this world again. Save it to a file first."),
            },
            Command::Screenshot => messages.in_background(context, screenshot::take(view, self.style, &world.spec)?),
            Command::Demo => {
                playback.pause(view);
                if let Err(error) = demo::spawn(&self.backend, self.style.palette) {
                    messages.error(format!("The demo could not be started: {error}"));
                }
            }
            Command::ShowError(text) => messages.error(text),
            Command::Close => context.send_viewport_cmd(ViewportCommand::Close),
            Command::Quit => {
                world.unsaved = Default::default();
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }

    fn show_tab(&mut self, tab: Tab) {
        let settings = &mut self.window.settings;
        self.controls.tab = tab;
        settings.shows_controls = true;
        settings.shows_side_panel = true;
    }

    fn start_soup(&mut self, seed: u64, opening: Opening) {
        if let Some(status) = &self.view.status {
            let soup = self.world.next_soup(status, seed, self.controls.world_tab.density());
            self.world.start(&self.view, soup, opening);
        }
    }

    fn start_requested(&mut self, request: WorldRequest, opening: Opening) {
        match request.resolve(&self.backend) {
            Ok((spec, _)) => self.world.start(&self.view, spec, opening),
            Err(error) => self.messages.error(with_advice(&error)),
        }
    }

    fn count(&mut self, part: Option<Rect>) {
        if self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.controls.objects.census = WorldCensus::request(&self.view.runner, part);
        }
        self.controls.objects.page = ObjectsPage::Census;
        self.settled_card = None;
        self.show_tab(Tab::Objects);
    }

    fn start_or_stop_search(&mut self, context: &egui::Context) {
        let (Some(status), search) = (&self.view.status, &mut self.controls.objects.search) else { return };
        if search.is_running() {
            return search.stop();
        }
        if let Err(error) = search.start(&status.rule, &self.backend, context) {
            self.messages.error(with_advice(&error));
        }
        self.controls.objects.page = ObjectsPage::Search;
        self.show_tab(Tab::Objects);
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
            (OnSelection::Save, _, Focus::Object(pinned)) => {
                self.controls.dialogs.ask_for_file(Purpose::SaveObject, pinned.name(), &self.world.spec)
            }
            (OnSelection::Save, _, Focus::Selection(selection)) => {
                self.controls.dialogs.ask_for_file(Purpose::SavePart(selection.rect), "selection", &self.world.spec)
            }
            (OnSelection::Census, _, Focus::Selection(_)) => self.count(self.focus.selected()),
            (OnSelection::Deselect, _, Focus::Selection(_)) => self.focus = Focus::Nothing,
            (_, _, Focus::Selection(selection)) => {
                if action == OnSelection::OpenAsWorld {
                    self.world.opening = Opening::Usual;
                }
                selection.apply(action, &self.view, self.controls.world_tab.density());
            }
            _ => self.messages.notice("Nothing is selected. Drag with the Select tool, or press Ctrl+A."),
        }
    }

    /// Ends one thing at a time, the most short-lived first.
    fn escape(&mut self, context: &egui::Context) {
        if self.playback.is_travelling() || self.view.status.as_ref().is_some_and(|status| status.goal.is_some()) {
            return self.playback.pause(&self.view);
        }
        let has_ended = self.tools.paste.take().is_some()
            || self.messages.dismiss_errors()
            || !matches!(std::mem::replace(&mut self.focus, Focus::Nothing), Focus::Nothing)
            || self.tools.hide_cursor()
            || self.settled_card.take().is_some();
        if !has_ended {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
        }
    }

    fn receive(&mut self, event: Event, context: &egui::Context) {
        let messages = &mut self.messages;
        match event {
            Event::Loaded(spec) => self.change_world(spec, Arrival::New),
            Event::Resumed(spec) => self.change_world(spec, Arrival::Resumed),
            Event::Status(status) => self.take_status(&status),
            Event::Replaying(done) => self.playback.note_replay(done),
            Event::Settled(settling) => self.announce(settling),
            Event::CellState(cell, state) => self.tools.note_cell_state(cell, state),
            Event::Hovered(object) => self.tools.hovered = object,
            Event::Identified(object) => self.focus.pin(object, &self.view),
            Event::Watched(is_there) => {
                self.focus.pinned_mut().into_iter().for_each(|pinned| pinned.is_there = is_there)
            }
            Event::Counted(rect, count) => self.focus.note_population(rect, count),
            Event::Shrunk(rect) => self.focus.select(rect, rect.corner(), self.view.topology()),
            Event::Formed(object, generation) => {
                self.auto_camera.fly_close_to(&mut self.view, object.bounds_at(generation));
                self.playback.speed = Speed::new(WATCHING_SPEED);
                self.settled_card = None;
                messages.notice(format!("It is there from generation {}. Press Play to watch.", grouped(generation)));
            }
            Event::LoadedForPaste(source, clip) => self.tools.paste = Some(PastePreview::new(source, clip, context)),
            Event::Copied(text) => {
                messages.notice("Copied as RLE.");
                context.copy_text(text);
            }
            Event::TooLongToCopy => match self.focus.selected() {
                Some(rect) => {
                    self.controls.dialogs.ask_for_file(Purpose::SaveLongPart(rect), "selection", &self.world.spec)
                }
                None => messages.error("That is too large for the clipboard; save it instead."),
            },
            Event::Captured(capture, revision) => self.controls.objects.census.count(*capture, revision, context),
            Event::TooLargeToUndo(change, budget) => {
                self.world.unconfirmed_change = Some(change);
                self.tools.end_drag();
                self.controls.dialogs.ask(Question::TooLargeToUndo(budget));
            }
            Event::Drawn(world) => self.world.unsaved.add(world),
            Event::Saved(path, world) => self.note_saved(&path, world, context),
            Event::Notice(text) => messages.notice(text),
            Event::Refused(text) => {
                self.controls.objects.census.give_up();
                messages.error(text);
            }
            Event::Detail(_) | Event::Overview(_) | Event::ActivityMap(_) | Event::Failed(_) => {}
        }
    }

    fn note_saved(&mut self, path: &Path, world: Option<u64>, context: &egui::Context) {
        if let Some(world) = world {
            self.world.unsaved.remove(world);
            if std::mem::take(&mut self.world.unsaved.quits_after_saving) {
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        self.messages.notice(format!("Saved {}", path.display()));
        self.window.settings.add_recent_file(path);
        self.controls.note_saved(path);
    }

    fn change_world(&mut self, spec: WorldSpec, arrival: Arrival) {
        self.messages.dismiss_errors();
        self.controls.note_world(&spec);
        self.tools.note_world(spec.soup() == Some(Soup::EMPTY));
        self.tools.paste.take_if(|_| arrival == Arrival::New);
        self.auto_camera.end_intro();
        self.focus = Focus::Nothing;
        self.settled_card = None;
        if self.world.unsaved.has(self.world.number) && arrival == Arrival::New {
            self.messages.notice("Undo brings your drawing back.");
        }
        self.world.replace(spec, arrival);
        if let Some(file) = self.world.file().filter(|_| arrival == Arrival::New) {
            self.window.settings.add_recent_file(file);
        }
    }

    fn take_status(&mut self, status: &WorldStatus) {
        self.controls.note_status(status);
        self.playback.note_status(status);
        self.focus.note_status(status);
        self.tools.note_rule(&status.rule);
        if let Some(lost) = self.world.cells_cut_off(status) {
            self.messages.notice(format!("The new size cut off {}. Undo goes back.", counted(lost, "cell")));
        }
        self.settled_card.take_if(|card| !card.holds(status));
        if self.world.is_recovering() {
            let generation = grouped(status.generation);
            let news = format!(
                "GPU stopped working, so the world has gone back to its last checkpoint, at generation {generation}"
            );
            (self.warn)(format!("the {news}"));
            self.messages.error(format!("The {news}."));
        }
        if let Some(view) = self.world.set_up_view(status, &mut self.view, &mut self.playback, &mut self.auto_camera) {
            self.style.view = view;
        }
    }

    fn announce(&mut self, settling: Settling) {
        if settling.pauses {
            // The intro may have asked it to play again meanwhile.
            self.auto_camera.end_intro();
            self.playback.pause(&self.view);
            // The marks may be anywhere on a grid. On the plane, fitting would show only the gliders that have left.
            if !self.view.topology().is_endless() {
                self.view.fly_to_fit();
            }
        }
        self.controls.objects.is_rarest_first = true;
        if !settling.is_empty && self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.controls.objects.census = WorldCensus::request(&self.view.runner, None);
        }
        self.settled_card = Some(SettledCard(settling));
    }

    /// Takes the pointer's and the keys' moves of the camera and the tools.
    fn use_canvas(&mut self, ui: &egui::Ui, canvas: egui::Rect) {
        let takes_keys = self.key_owner == KeyOwner::World;
        if self.tools.use_canvas(ui, canvas, takes_keys, &mut self.view, &mut self.focus).has_panned {
            self.auto_camera.follows_cells = false;
            if let Some(pinned) = self.focus.pinned_mut() {
                pinned.is_followed = false;
            }
        }
        self.minimap = minimap::show(ui, canvas, &mut self.view, &mut self.auto_camera, self.style);
    }

    /// Gives the camera its place for this frame, and tells the runner what it sees.
    fn move_camera(&mut self, context: &egui::Context) {
        self.auto_camera.advance(context, &mut self.view, &mut self.playback, self.focus.pinned());
        let queries = Queries {
            pointer: self.tools.pointed_cell(),
            identify_within: self.tools.identify_radius(&self.view),
            selection: self.focus.selection_to_count(self.tools.is_dragging()),
            watched: self.focus.pinned().and_then(|pinned| pinned.periodic.clone()),
        };
        self.view.end_frame(context, self.style.view, queries);
    }

    fn show_overlay(&mut self, ui: &mut egui::Ui, canvas: egui::Rect, actions: &mut Actions<'_>) {
        let mut overlay = Overlay::new(ui, canvas, self.minimap.map(|map| map.rect));
        if let Some(card) = &self.settled_card {
            if let WorldCensus::Done(census) = &self.controls.objects.census {
                settled::show_marks(ui, &overlay, &self.view, census, actions);
            }
            card.show(&overlay, &mut self.controls.objects.census, &mut self.controls.thumbnails, actions);
        }
        if self.playback.is_travelling() {
            self.playback.show_travel(&mut overlay, actions);
        } else {
            self.tools.show(&mut overlay, &self.view, &self.focus, actions);
        }
        self.messages.show(&mut overlay);
        if !actions.state.shows_controls {
            bars::show_opener(ui, canvas, actions);
        }
    }

    fn perform_all(&mut self, commands: Vec<Command>, context: &egui::Context) -> Result<(), ViewerError> {
        commands.into_iter().try_for_each(|command| {
            context.request_repaint();
            self.perform(command, context)
        })
    }
}

fn set_theme(context: &egui::Context, palette: &Palette) {
    context.set_theme(if palette.is_light() { egui::Theme::Light } else { egui::Theme::Dark });
}

impl Screen for Explorer {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        if let Some(cause) = self.controls.take_reports() {
            self.messages.error(cause);
        }

        let mut commands = self.take_input(&context);
        let state = self.state();
        let shown = Shown {
            description: &self.world.description,
            settings: &self.window.settings,
            zoom: self.view.camera().zoom,
            pointed: self.tools.pointed,
        };
        self.controls.show(ui, shown, &mut Actions::new(&state, &mut commands));
        let canvas = ui.available_rect_before_wrap();
        self.view.set_viewport(canvas, context.pixels_per_point());
        while let Some(event) = self.view.next_event()? {
            self.receive(event, &context);
            // The controls have been laid out already, with the old figures.
            context.request_repaint();
        }
        self.use_canvas(ui, canvas);
        self.perform_all(std::mem::take(&mut commands), &context)?;

        self.move_camera(&context);
        self.show_overlay(ui, canvas, &mut Actions::new(&state, &mut commands));
        self.perform_all(commands, &context)?;

        keyboard::show_focus_ring(ui);
        self.key_owner = KeyOwner::now(&context, self.controls.dialogs.is_open());
        self.window.update(&context, self.view.status.as_ref(), self.style.palette);
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let field = DrawParams {
            corner: self.view.corner,
            main_copy: self.view.main_copy(),
            is_being_edited: self.tools.tool == Tool::Draw
                || self.tools.paste.is_some()
                || self.world.spec.soup() == Some(Soup::EMPTY),
            ..DrawParams::new(self.view.camera(), self.style)
        };
        std::iter::once(field)
            .chain(self.minimap.map(|map| map.params))
            .try_for_each(|params| self.view.renderer.draw(encoder, target, params))
    }

    fn is_idle(&self) -> bool {
        self.view.runner.is_idle() && !self.messages.has_jobs() && !self.controls.is_busy()
    }
}
