//! Carries out the user's commands, by passing each one to the part of the viewer that it concerns.

use egui::ViewportCommand;

use super::census::WorldCensus;
use super::command::{Command, KeyTarget, Tab};
use super::dialogs::Purpose;
use super::focus::Focus;
use super::open_world::Opening;
use super::recording::Recording;
use super::tabs::ObjectsPage;
use super::unsaved::UnsavedDrawings;
use super::visit::VisitPurpose;
use super::window_state::{WindowState, set_theme};
use super::{Explorer, rule_choice, screenshot, state};
use crate::app::usage::{self, with_advice};
use crate::app::viewer::runner::{Seek, SelectionId, WorldCommand};
use crate::app::viewer::{ViewerError, demo};
use crate::life::{EditableRule, Rect};
use crate::render::{CellShape, Palette};
use crate::world::editing::Edit;
use crate::world::history::Change;
use crate::world::{WorldRequest, fresh_seed};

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
        if command.takes_over() {
            self.visit = None;
            self.exploring = None;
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
            Command::BigStep => playback.seek(view, Seek::Forward(playback.big_step)),
            Command::SetBigStep(generations) => playback.big_step = generations,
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
            Command::BigSoup => self.start_big_soup(Opening::WithIntro),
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
            Command::OpenOrPlace(source) => {
                world.opening = Opening::Usual;
                view.runner.ask(WorldCommand::OpenOrPlace(source, SelectionId::new()));
            }
            Command::SetTopology(topology) => view.runner.ask(edit(Edit::SetTopology(topology))),
            Command::SetRule(rule) => view.runner.ask(edit(Edit::SetRule(rule))),
            Command::TryRule(rule) => self.try_rule(rule),
            Command::ShowRuleGallery => self.controls.dialogs.show_rule_gallery(context),
            Command::MutateRule => match view.status.as_ref().and_then(|status| EditableRule::of(&status.rule)) {
                Some(rule) => self.try_rule(rule_choice::mutated(&rule)),
                None => messages.notice("Only a Life-like, isotropic or Generations rule can be mutated."),
            },
            Command::RandomRule => self.try_rule(rule_choice::random()),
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
            Command::DismissSettled => self.hide_settled_card(),
            Command::StartOrStopSearch => self.start_or_stop_search(context),
            Command::StartOrStopExploring => self.start_or_stop_exploring(),
            Command::ShowCollection => {
                self.controls.objects.page = ObjectsPage::Collection;
                self.show_tab(Tab::Objects);
            }
            Command::ReplayFind(find) => self.replay_find(find, context),
            Command::Visit(sighting) => self.travel_to(sighting, VisitPurpose::Look),
            Command::LookAt(place) => self.look_at(place),
            Command::FindOrigin => self.watch_birth(),
            Command::StopIdentifying => {
                if let Some(analysis) = self.focus.analysis_mut() {
                    analysis.stop();
                }
            }
            Command::IdentifyFurther => {
                if let Some(analysis) = self.focus.analysis_mut() {
                    analysis.go_on(context);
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
            Command::ToggleSoftCells => {
                self.style.cells =
                    if self.style.cells == CellShape::Soft { CellShape::Square } else { CellShape::Soft };
            }
            Command::ToggleGridLines => self.style.grid_lines = !self.style.grid_lines,

            Command::ToggleGraph => self.controls.graph.is_shown = !self.controls.graph.is_shown,
            Command::ToggleLogScale => self.controls.graph.is_logarithmic = !self.controls.graph.is_logarithmic,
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
            Command::SaveObject(path) => self.save_object(path),
            Command::CopyCommandLine => match usage::command(&world.spec, "view", &[]) {
                Some(command) => {
                    messages.notice(format!("Copied: {command}"));
                    context.copy_text(command);
                }
                None => messages.notice("No command opens this world again. Save it to a file first."),
            },
            Command::Screenshot => messages.in_background(context, screenshot::take(view, self.style, &world.spec)?),
            Command::StartRecording(format) if self.recording.is_none() => match Recording::start(view, format) {
                Ok(recording) => self.recording = Some(recording),
                Err(cause) => messages.error(cause),
            },
            // The key that starts a recording also finishes it.
            Command::StartRecording(_) | Command::FinishRecording => self.finish_recording(context),
            Command::DiscardRecording => {
                if let Some(recording) = self.recording.take() {
                    recording.discard();
                }
            }
            Command::CopyRenderLine => match screenshot::command(view, self.style, &world.spec, "view.png".as_ref()) {
                Some(command) => {
                    messages.notice(format!("Copied: {command}"));
                    context.copy_text(command);
                }
                None => messages.notice("No command makes these cells again. Save the world, and open that file."),
            },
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

    fn finish_recording(&mut self, context: &egui::Context) {
        if let Some(recording) = self.recording.take() {
            self.messages.in_background(context, move || recording.finish());
        }
    }

    fn hide_settled_card(&mut self) {
        if let Some(settled) = &mut self.settled {
            settled.shows_card = false;
        }
    }

    fn set_palette(&mut self, palette: Palette, context: &egui::Context) {
        self.style.palette = palette;
        set_theme(context, &palette);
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

    /// Starts a census of `part`, or of the whole world, if the rule allows one, and shows the census page.
    pub(super) fn count(&mut self, part: Option<Rect>) {
        if self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.controls.objects.census = WorldCensus::request(&self.view.runner, part);
        }
        self.controls.objects.page = ObjectsPage::Census;
        self.hide_settled_card();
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

    /// Stops or dismisses one thing for each press of Esc, the most short-lived first. If there is nothing else to end,
    /// it leaves fullscreen.
    fn escape(&mut self, context: &egui::Context) {
        let has_goal = self.view.status.as_ref().is_some_and(|status| status.goal.is_some());
        if self.playback.is_travelling() || has_goal || self.exploring.is_some() {
            self.visit = None;
            self.exploring = None;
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
        } else if self.settled.as_ref().is_some_and(|settled| settled.shows_card) {
            self.hide_settled_card();
        } else {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
        }
    }
}
