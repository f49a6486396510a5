//! Carries out the user's commands, by passing each one to the part of the viewer that it concerns.

use egui::ViewportCommand;

use super::auto_camera::AutoCamera;
use super::census::WorldCensus;
use super::command::{Command, KeyTarget, OnSelection, Tab, Tool};
use super::dialogs::Purpose;
use super::focus::Focus;
use super::identify::Pinned;
use super::open_world::{CLOSE_SPEED, Opening};
use super::tabs::ObjectsPage;
use super::unsaved::UnsavedDrawings;
use super::window_state::{WindowState, set_theme};
use super::{Explorer, screenshot, state};
use crate::app::usage::{self, with_advice};
use crate::app::viewer::runner::{Event, Seek, Speed, WorldCommand};
use crate::app::viewer::{ViewerError, demo};
use crate::life::{Edges, Point, Rect, Rule, Size};
use crate::render::{Palette, View};
use crate::world::editing::{Edit, rle_of_cells};
use crate::world::history::Change;
use crate::world::{WorldRequest, WorldSpec, fresh_seed};

pub(super) const SMALL_BOARD: Size = Size::square(50);

/// The middle of an object that the census found is at most this many cells from one of the object's live cells.
const VISIT_RADIUS: u32 = 16;

/// A zoom whose base-2 logarithm is this close to a whole number counts as that power of two, so that a zoom key
/// does not make a step too small to see.
const ZOOM_TOLERANCE: f64 = 0.01;

impl Explorer {
    pub(super) fn perform_all(&mut self, commands: Vec<Command>, context: &egui::Context) -> Result<(), ViewerError> {
        for command in commands {
            context.request_repaint();
            self.perform(command, context)?;
        }
        Ok(())
    }

    fn perform(&mut self, command: Command, context: &egui::Context) -> Result<(), ViewerError> {
        let Self { view, playback, world, messages, window: WindowState { settings, .. }, .. } = self;
        let edit = |edit: Edit| WorldCommand::Change(Change::Edit(edit));
        // A pattern that is waiting to be pasted looks like part of the world, so it is placed before the world runs.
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

            Command::Randomize(seed) => self.randomize(seed),
            Command::AnotherSoup => self.start_soup(fresh_seed(), Opening::WithIntro),
            Command::BigSoup => self.start_requested(WorldRequest::default(), Opening::WithIntro),
            Command::OpenFind { soup, rule, name } => {
                messages.notice(format!("This soup leaves the {name}. It will be marked when the soup settles."));
                self.start_requested(WorldRequest::of_catagolue_soup(soup, Some(rule.into())), Opening::Find);
            }
            Command::SmallBoard => self.start_small_board(),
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
            Command::Visit(place) => self.visit(place),
            Command::FindOrigin => {
                if let Some(request) = self.focus.pinned().and_then(Pinned::origin_request) {
                    view.runner.send(request);
                }
            }
            Command::ToggleFollowShip => {
                if let Some(pinned) = self.focus.pinned_mut() {
                    pinned.is_followed = !pinned.is_followed;
                }
            }
            Command::Unpin => self.focus = Focus::Nothing,

            Command::ZoomIn => view.zoom_by_key(|exponent| (exponent + ZOOM_TOLERANCE).floor() + 1.0),
            Command::ZoomOut => view.zoom_by_key(|exponent| (exponent - ZOOM_TOLERANCE).ceil() - 1.0),
            Command::Fit => view.fly_to_fit(),
            Command::ToggleFollowCells => self.auto_camera.follows_cells = !self.auto_camera.follows_cells,
            Command::NextView => self.style.view = self.style.view.next(),
            Command::SetView(chosen) => self.style.view = chosen,
            Command::NextPalette => self.set_palette(self.style.palette.next(), context),
            Command::SetPalette(palette) => self.set_palette(palette, context),
            Command::ToggleGridLines => self.style.grid_lines = !self.style.grid_lines,

            Command::ToggleGraph => self.controls.graph.is_shown = !self.controls.graph.is_shown,
            Command::ShowTab(tab) => self.show_tab(tab),
            Command::ToggleSidePanel => settings.shows_side_panel = !settings.shows_side_panel,
            Command::ToggleControls => self.toggle_controls(),
            Command::ScaleControls(steps) => {
                if let Err(reason) = settings.change_scale(steps, context) {
                    messages.notice(reason);
                }
            }
            Command::GiveKeys(target) => self.give_keys(target),
            Command::Help(page) => self.controls.dialogs.show_help(page),
            Command::ToggleFullscreen => {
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
                world.unsaved = UnsavedDrawings::default();
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }

    fn randomize(&mut self, seed: Option<u64>) {
        // A world that paused only because it settled counts as playing.
        let has_paused_itself = self.settled_card.as_ref().is_some_and(|card| card.settling.pauses);
        let plays = self.playback.is_playing || has_paused_itself;
        let keeps_camera = self.world.spec.soup().is_some() && !self.view.topology().is_endless();
        self.start_soup(seed.unwrap_or_else(fresh_seed), Opening::Randomized { keeps_camera, plays });
    }

    fn start_small_board(&mut self) {
        let board = WorldSpec::blank(SMALL_BOARD.centred(), Edges::Dead, &Rule::life());
        self.world.start(&self.view, board, Opening::Usual);
        self.playback.pause(&self.view);
        self.playback.speed = Speed::new(CLOSE_SPEED);
        self.style.view = View::Plain;
        self.auto_camera = AutoCamera::default();
        // `Tools` switches from Pan to Draw when the empty board arrives, and back to Pan for the next world.
        self.tools.pick(Tool::Pan);
        self.view.fly_to_fit();
    }

    /// Flies to the object at `place`, asks the runner to identify it, and slows the world enough to watch it.
    fn visit(&mut self, place: Point) {
        self.auto_camera.fly_close_to(&mut self.view, Rect::of_cell(place));
        self.view.runner.ask(WorldCommand::Identify(place, VISIT_RADIUS));
        let speed = self.playback.speed.per_second().min(CLOSE_SPEED);
        self.playback.set_speed(&self.view, Speed::new(speed));
    }

    fn set_palette(&mut self, palette: &'static Palette, context: &egui::Context) {
        self.style.palette = palette;
        set_theme(context, palette);
    }

    fn toggle_controls(&mut self) {
        const WAY_BACK: &str = "U brings the controls back.";
        let settings = &mut self.window.settings;
        settings.shows_controls = !settings.shows_controls;
        if settings.shows_controls {
            self.messages.withdraw(WAY_BACK);
        } else {
            self.messages.notice(WAY_BACK);
        }
    }

    /// Makes a control visible, so that it can take the keyboard in the next frame.
    fn give_keys(&mut self, target: KeyTarget) {
        self.wants_keys = Some(target);
        self.window.settings.shows_controls = true;
        match target {
            KeyTarget::LibrarySearch => self.show_tab(Tab::Library),
            KeyTarget::SidePanel => self.show_tab(self.controls.tab),
            KeyTarget::Menus | KeyTarget::Generation => {}
        }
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

    /// Starts a census of `part`, or of the whole world, if the rule allows one, and shows the census page.
    fn count(&mut self, part: Option<Rect>) {
        if self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.controls.objects.census = WorldCensus::request(&self.view.runner, part);
        }
        self.controls.objects.page = ObjectsPage::Census;
        self.settled_card = None;
        self.show_tab(Tab::Objects);
    }

    fn start_or_stop_search(&mut self, context: &egui::Context) {
        let Some(status) = &self.view.status else { return };
        let search = &mut self.controls.objects.search;
        if search.is_running() {
            search.stop();
            return;
        }

        if let Err(error) = search.start(&status.rule, &self.backend, context) {
            self.messages.error(with_advice(&error));
        }
        self.controls.objects.page = ObjectsPage::Search;
        self.show_tab(Tab::Objects);
    }

    /// Applies an action to the pattern that is being pasted, the pinned object or the selection.
    fn act_on_focus(&mut self, action: OnSelection, context: &egui::Context) {
        match (action, &mut self.tools.paste, &mut self.focus) {
            (OnSelection::Turn(next), Some(paste), _) => paste.orientation = paste.orientation.then(next),
            (OnSelection::Copy, _, Focus::Object(pinned)) => {
                let event = match rle_of_cells(&pinned.identified.cells, &pinned.rule) {
                    Ok(Some(text)) => Event::Copied(text),
                    Ok(None) => Event::TooLongToCopy,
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

    /// Stops or dismisses one thing for each press of Esc, the most short-lived first. If there is nothing else to end,
    /// it leaves fullscreen.
    fn escape(&mut self, context: &egui::Context) {
        let has_goal = self.view.status.as_ref().is_some_and(|status| status.goal.is_some());
        if self.playback.is_travelling() || has_goal {
            self.playback.pause(&self.view);
            return;
        }
        if self.tools.paste.is_some() {
            self.tools.paste = None;
        } else if self.messages.has_errors() {
            self.messages.dismiss_errors();
        } else if !matches!(self.focus, Focus::Nothing) {
            self.focus = Focus::Nothing;
        } else if self.tools.has_cursor() {
            self.tools.hide_cursor();
        } else if self.settled_card.is_some() {
            self.settled_card = None;
        } else {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
        }
    }
}
