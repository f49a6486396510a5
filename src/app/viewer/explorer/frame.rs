//! Runs one frame of the viewer: reads the input, shows the controls, moves the camera, and draws the world.

use egui::ViewportCommand;

use super::actions::Actions;
use super::analysis::Analysis;
use super::census::WorldCensus;
use super::command::{Command, OnSelection, Tool};
use super::controls::DisplayData;
use super::keyboard::{self, KeyOwner};
use super::outlook::Outlook;
use super::overlay::Overlay;
use super::settled::SettledWorld;
use super::state::{Target, ViewerState};
use super::{Explorer, bars, minimap, settled};
use crate::app::viewer::ViewerError;
use crate::app::viewer::runner::{PatternSource, Queries, Request};
use crate::app::viewer::shell::Screen;
use crate::gpu::GpuError;
use crate::life::Soup;
use crate::render::{DrawParams, View};

impl Screen for Explorer {
    fn update(&mut self, ui: &mut egui::Ui) -> Result<(), ViewerError> {
        let context = ui.ctx().clone();
        if let Some(cause) = self.controls.take_reports() {
            self.messages.error(cause);
        }

        self.focus.take_reports();
        self.follow_findings(&context);

        let mut commands = self.take_input(&context);
        let state = self.state();
        let data = DisplayData {
            description: &self.world.description,
            settings: &self.window.settings,
            zoom: self.view.camera().zoom,
            pointed: self.tools.pointed,
        };
        self.controls.show(ui, data, &mut Actions::new(&state, &mut commands));
        let canvas = ui.available_rect_before_wrap();
        self.view.set_viewport(canvas, context.pixels_per_point());
        while let Some(event) = self.view.next_event()? {
            self.receive(event, &context);
            // The controls of this frame were laid out before the event came, so another frame must show its effect.
            context.request_repaint();
        }
        self.use_canvas(ui, canvas);
        self.perform_all(std::mem::take(&mut commands), &context)?;

        self.move_camera(&context);
        self.show_overlay(ui, canvas, &mut Actions::new(&state, &mut commands));
        self.perform_all(commands, &context)?;

        keyboard::show_focus_ring(ui);
        self.key_owner = KeyOwner::now(&context, &self.controls.dialogs);
        self.window.update(&context, self.view.status.as_ref(), self.style);
        Ok(())
    }

    fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> Result<(), GpuError> {
        let world = DrawParams {
            corner: self.view.corner,
            main_copy: self.view.main_copy(),
            is_being_edited: matches!(self.tools.tool, Tool::Draw | Tool::Select)
                || self.tools.paste.is_some()
                || self.world.spec.soup() == Some(Soup::EMPTY),
            ..DrawParams::new(self.view.camera(), self.style)
        };
        // This comes first because it is submitted at once, and so must not rely on a pass of `encoder`.
        if let Some(recording) = &mut self.recording {
            recording.add_frame(&mut self.view, world)?;
        }
        self.view.renderer.draw(encoder, target, world)?;
        if let Some(minimap) = self.minimap {
            self.view.renderer.draw(encoder, target, minimap.params)?;
        }
        Ok(())
    }

    fn is_idle(&self) -> bool {
        let has_jobs = self.messages.has_jobs()
            || self.controls.is_busy()
            || self.focus.analysis().is_some_and(Analysis::is_running)
            || self.outlook.as_ref().is_some_and(Outlook::is_busy)
            || self.settled.as_ref().is_some_and(SettledWorld::is_busy);
        self.view.runner.is_idle() && !has_jobs
    }
}

impl Explorer {
    /// Returns the copy of the state that the controls read in this frame. It clears `wants_keys`, so that a control is
    /// given the keyboard only once.
    pub(super) fn state(&mut self) -> ViewerState {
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
            tab: if settings.shows_side_panel { Some(self.controls.tab) } else { None },
            is_searching: self.controls.objects.search.is_running(),
            is_exploring: self.exploring.is_some(),
            big_step: self.playback.big_step,
            settled_at: self.settled.as_ref().and_then(|settled| settled.exact_generation),
            target: self.target(),
            wants_keys: self.wants_keys.take(),
        }
    }

    fn target(&self) -> Target {
        if self.tools.paste.is_some() { Target::Paste } else { self.focus.target() }
    }

    /// Returns the commands from this frame's keys and dropped files. If the window is being closed with an unsaved
    /// drawing, it keeps the window open and asks the user first.
    fn take_input(&mut self, context: &egui::Context) -> Vec<Command> {
        // A screen reader can move the focus between frames.
        if self.key_owner == KeyOwner::World {
            self.key_owner = KeyOwner::now(context, &self.controls.dialogs);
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
        if !self.target().can_be_moved() {
            // The arrows pan the view instead.
            commands.retain(|command| !matches!(command, Command::Selection(OnSelection::Nudge(_))));
        }
        if let Some(path) = dropped {
            commands.push(Command::Open(PatternSource::Named(path)));
        }
        commands
    }

    /// Lets the pointer and the keys move the camera and use the tools, and shows the minimap.
    fn use_canvas(&mut self, ui: &egui::Ui, canvas: egui::Rect) {
        let steering = self.tools.use_canvas(ui, canvas, self.key_owner, &mut self.view, &mut self.focus);
        if steering.has_panned {
            self.auto_camera.follows_cells = false;
            if let Some(pinned) = self.focus.pinned_mut() {
                pinned.is_followed = false;
            }
        }
        self.minimap = minimap::show(ui, canvas, &mut self.view, &mut self.auto_camera, self.style);
    }

    /// Moves the camera for this frame. Then tells the runner what is in view, and what the tools want to know.
    fn move_camera(&mut self, context: &egui::Context) {
        self.auto_camera.advance(context, &mut self.view, &mut self.playback, self.focus.pinned());
        let queries = Queries {
            pointer: self.tools.pointed_cell(),
            identify_within: self.tools.identify_radius(&self.view),
            selection: if self.tools.is_dragging() {
                self.focus.selection_to_count_live()
            } else {
                self.focus.selected()
            },
            watched: self.focus.pinned().and_then(|pinned| pinned.periodic.clone()),
            surroundings: self.update_outlook(context),
        };
        let stays_on_grid = self.style.view == View::Age;
        if stays_on_grid != self.stays_on_grid {
            self.stays_on_grid = stays_on_grid;
            self.view.runner.send(Request::StayOnGrid(stays_on_grid));
        }
        self.view.end_frame(context, self.style, queries);
    }

    fn show_overlay(&mut self, ui: &mut egui::Ui, canvas: egui::Rect, actions: &mut Actions<'_>) {
        let mut overlay = Overlay::new(ui, canvas, self.minimap.map(|map| map.rect));
        if let Some(settled) = self.settled.as_ref().filter(|settled| settled.shows_card)
            && let WorldCensus::Done(census) = &mut self.controls.objects.census
        {
            settled::show_marks(ui, &overlay, &self.view, census, actions);
            settled.show_card(&overlay, census, &self.controls.collection, &mut self.controls.thumbnails, actions);
        }
        if self.playback.is_travelling() {
            self.playback.show_travel(&mut overlay, actions);
        } else {
            self.tools.show(&mut overlay, &self.view, &mut self.focus, actions);
        }
        if let Some(outlook) = &self.outlook {
            outlook.show(&mut overlay);
        }
        if let Some(recording) = &self.recording {
            recording.show(&mut overlay, actions);
            if recording.has_failed() {
                actions.give(Command::FinishRecording);
            }
        }
        self.messages.show(&mut overlay);
        if !actions.state.shows_controls {
            bars::show_opener(ui, canvas, actions);
        }
    }
}
