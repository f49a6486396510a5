//! Carries out commands.

use std::error::Error;
use std::path::PathBuf;

use egui::ViewportCommand;

use super::command::{Command, OnSelection};
use super::dialogs::Purpose;
use super::identify::Pinned;
use super::{Explorer, Focus, widgets};
use crate::census::Orbit;
use crate::life::{Edges, Rect, Size, Soup, Symmetry, with_causes};
use crate::render::{Details, Direction, Export, Offscreen, Shot};
use crate::universe::{Change, Clip, Edit, Start, World, fresh_seed};
use crate::viewer::ViewerError;
use crate::viewer::runner::{Errand, Event, Request, Speed, Status, Travel};

/// The middle of an object that the census found is no further than this from one of its cells.
const VISIT_RADIUS: u32 = 16;

impl Explorer {
    pub(super) fn perform(&mut self, command: Command, context: &egui::Context) -> Result<(), ViewerError> {
        let is_fullscreen = context.input(|input| input.viewport().fullscreen) == Some(true);
        match command {
            Command::PlayOrPause | Command::Step if self.is_running() => self.pause(),
            Command::PlayOrPause => self.play(),
            Command::Step => self.travel(Travel::Forward(1)),
            Command::BigStep => self.travel(Travel::Forward(self.fields.big_step)),
            Command::StepBack => self.travel(Travel::Back),
            Command::GoTo(generation) => self.travel(Travel::To(generation)),
            Command::BackToStart => self.travel(Travel::To(0)),
            Command::Undo => self.travel(Travel::Undo),
            Command::Redo => self.travel(Travel::Redo),
            Command::Faster => self.set_speed(Speed::new(self.speed.per_second() * 2.0)),
            Command::Slower => self.set_speed(Speed::new(self.felt_speed() / 2.0)),
            Command::SetSpeed(speed) => self.set_speed(speed),
            Command::Randomize(seed) => self.randomize(seed.unwrap_or_else(fresh_seed)),
            Command::Clear => self.stage.runner.ask(Errand::Clear),
            Command::SetBoard(size, edges) => self.change(Change::Edit(Edit::SetBoard(size, edges))),
            Command::SetRule(rule) => self.change(Change::Edit(Edit::SetRule(rule))),
            Command::Insist => {
                self.questioned.take().into_iter().for_each(|change| self.stage.runner.ask(Errand::Insist(change)))
            }
            Command::Pick(tool) => (self.tool, self.floating, self.pressed) = (tool, None, None),
            Command::SelectAll => {
                self.stage.status.as_ref().map(Status::subject).into_iter().for_each(|all| self.select(all))
            }
            Command::Selection(action) => self.act_on_focus(action, context),
            Command::Census if self.census.is_shown => self.census.close(),
            Command::Census => self.take_census(None),
            Command::CountAgain(part) => self.take_census(part),
            Command::Visit(place) => {
                self.fly_close_to(Rect::of_cell(place));
                self.stage.runner.ask(Errand::Identify(place, VISIT_RADIUS));
            }
            Command::FindOrigin => {
                if let Focus::Object(Pinned { sighting, orbit: Some(orbit), .. }) = &self.focus {
                    self.stage.runner.ask(Errand::FindOrigin(Orbit::clone(orbit), sighting.generation));
                }
            }
            Command::FollowShip => {
                if let Focus::Object(pinned) = &mut self.focus {
                    pinned.is_followed ^= true;
                }
            }
            Command::Unpin => self.focus = Focus::Nothing,
            Command::ZoomIn => self.zoom_by_key(|doublings| (doublings + 0.01).floor() + 1.0),
            Command::ZoomOut => self.zoom_by_key(|doublings| (doublings - 0.01).ceil() - 1.0),
            Command::Fit => self.fit(),
            Command::Follow => self.is_following ^= true,
            Command::NextView => self.style.view = self.style.view.next(),
            Command::SetView(view) => self.style.view = view,
            Command::NextPalette => self.perform(Command::SetPalette(self.style.palette.next()), context)?,
            Command::SetPalette(palette) => {
                self.style.palette = palette;
                widgets::apply_theme(context, palette);
            }
            Command::GridLines => self.style.grid_lines ^= true,
            Command::Graph => self.graph.is_shown ^= true,
            Command::Panel => self.settings.shows_panel ^= true,
            Command::Help => self.shows_help ^= true,
            Command::Fullscreen => context.send_viewport_cmd(ViewportCommand::Fullscreen(!is_fullscreen)),
            Command::Escape => self.escape(context),
            Command::AskToOpen => self.dialogs.ask_for_file(Purpose::Open),
            Command::AskToSave => self.dialogs.ask_for_file(Purpose::Save),
            Command::Open(source) => self.stage.runner.ask(Errand::Open(source)),
            Command::Save(path, part) => self.stage.runner.ask(Errand::Save(path, part)),
            Command::Lift(source) => self.stage.runner.ask(Errand::Lift(source)),
            Command::DropFloating => self.floating = None,
            Command::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::CopyInvocation => match self.world.command("view", &[]) {
                Some(command) => {
                    self.dialogs.show_notice(format!("Copied: {command}"));
                    context.copy_text(command);
                }
                None => self.dialogs.show_notice("No command opens this world again. Save it to a file first.".into()),
            },
            Command::Close => context.send_viewport_cmd(ViewportCommand::Close),
            Command::Screenshot => self.screenshot(context)?,
            Command::Demo => self.start_demo(),
            Command::Quit => {
                self.has_unsaved_drawing = false;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }

    /// Whether it is playing, or far from a generation that it was sent to.
    pub(super) fn is_running(&self) -> bool {
        self.is_playing
            || self.replay.is_some()
            || self
                .stage
                .status
                .as_ref()
                .is_some_and(|status| status.goal.is_some_and(|goal| goal > status.generation.saturating_add(1000)))
    }

    fn pause(&mut self) {
        self.is_playing = false;
        self.stage.runner.send(Request::Pause);
    }

    pub(super) fn travel(&mut self, travel: Travel) {
        self.is_playing = false;
        self.stage.runner.send(Request::Travel(travel));
    }

    fn change(&self, change: Change) {
        self.stage.runner.ask(Errand::Change(change));
    }

    fn act_on_focus(&mut self, action: OnSelection, context: &egui::Context) {
        match (action, &mut self.floating, &self.focus, &self.stage.status) {
            (OnSelection::Turn(next), Some(floating), ..) => floating.orientation = floating.orientation.then(next),
            (OnSelection::Copy, _, Focus::Object(pinned), Some(status)) => {
                let text = Clip::text_of_shape(&pinned.sighting.cells, &status.rule);
                self.receive(
                    text.map_or_else(
                        |error| Event::Refused(error.to_string()),
                        |text| text.map_or(Event::TooLongToCopy, Event::Copied),
                    ),
                    context,
                );
            }
            _ => self.act_on_selection(action),
        }
    }

    /// Ends one thing at a time, the most passing first.
    fn escape(&mut self, context: &egui::Context) {
        if self.replay.is_some() {
            return self.pause();
        }
        let has_ended = self.floating.take().is_some()
            || self.dialogs.dismiss_errors()
            || std::mem::take(&mut self.shows_help)
            || !matches!(std::mem::replace(&mut self.focus, Focus::Nothing), Focus::Nothing);
        if !has_ended {
            context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
        }
    }

    /// The speed that is set, or what the engine manages if that is less, so that slowing down always shows.
    fn felt_speed(&self) -> f64 {
        let measured = self.stage.status.as_ref().map_or(0.0, |status| status.generations_per_second);
        let set = self.speed.per_second().min(2.0 * Speed::FASTEST_LIMIT);
        if measured > 0.0 && measured < set / 2.0 { measured } else { set }
    }

    fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        if self.is_playing {
            self.play();
        }
    }

    /// Keys go by powers of two, at which the picture is sharpest.
    fn zoom_by_key(&mut self, next: fn(f64) -> f64) {
        self.stage.zoom_to(next(self.stage.motion.final_zoom().log2()).exp2(), self.stage.camera().viewport / 2.0);
    }

    pub(super) fn fit(&mut self) {
        let Some(status) = &self.stage.status else { return };
        let fitted = self.fitted(status);
        if status.edges == Edges::Wrap {
            self.stage.motion.camera.centre = self.stage.camera().centre.wrapped(status.extent);
        }
        self.stage.motion.fly_to(fitted);
    }

    fn randomize(&mut self, seed: u64) {
        let (Some(status), last) = (&self.stage.status, &self.world) else { return };
        // The open plane has no size of its own, and a pattern's is too small for a soup.
        let size = match status.edges {
            Edges::Open if last.soup().is_some() => last.size,
            Edges::Open => Size::square(256),
            _ => status.size,
        };
        let symmetry = last.soup().filter(|_| size == last.size).map_or(Symmetry::C1, |soup| soup.symmetry);
        let start = Start::Soup(Soup { seed, density: self.fields.density(), symmetry });
        self.keeps_view = last.soup().is_some() && size == last.size && status.edges != Edges::Open;
        let world =
            World { start, size, origin: size.centred().corner(), edges: status.edges, rule: status.rule.clone() };
        self.change(Change::Start(world));
    }

    /// Draws the view again without the panel. Another thread fetches and writes it.
    fn screenshot(&mut self, context: &egui::Context) -> Result<(), ViewerError> {
        let (camera, gpu) = (self.stage.camera(), self.stage.renderer.gpu.clone());
        let longest = gpu.limits.max_texture_dimension_2d;
        let size = Size::of((camera.viewport.x as u32).min(longest), (camera.viewport.y as u32).min(longest));
        let (offscreen, mut encoder) =
            (Offscreen::new(&gpu, size, wgpu::TextureFormat::Rgba8Unorm)?, gpu.encoder("screenshot"));
        self.stage.renderer.draw(&mut encoder, &offscreen.target, Shot::new(camera, self.style))?;
        gpu.submit(encoder)?;

        let (world, generation) = (&self.world, self.stage.status.as_ref().map_or(0, |status| status.generation));
        let names = (1..).map(|number| PathBuf::from(format!("ashfield-{generation}-{number}.png")));
        let path = names.into_iter().find(|path| !path.exists()).expect("the names never run out");
        let (centre, zoom) = (Some(camera.centre.cell), Some(camera.zoom));
        let direction =
            Direction { size, frames_per_second: 1, style: self.style, centre, zoom, step: None, is_tour: false };
        let command = direction.still_command(world, generation.saturating_sub(world.first_generation()), &path);
        self.dialogs.in_background(context, move || {
            let write = || -> Result<(), Box<dyn Error>> {
                let mut export = Export::create(&path, Details { size, frames_per_second: 1, command })?;
                export.add(offscreen.read()?)?;
                Ok(export.finish()?)
            };
            let shown = std::path::absolute(&path).unwrap_or(path.clone()).display().to_string();
            write().map(|()| format!("Saved {shown}")).map_err(|error| format!("{shown}: {}", with_causes(&*error)))
        });
        Ok(())
    }

    /// The demo is a process of its own, so the world here is kept, paused.
    fn start_demo(&mut self) {
        self.pause();
        let mut arguments = vec![
            "demo".into(),
            format!("--palette={}", self.style.palette.name),
            format!("--engine={}", self.backend.kind()),
        ];
        arguments.extend(self.backend.device().map(|gpu| format!("--adapter={}", gpu.adapter.info.name)));
        match std::env::current_exe().and_then(|program| std::process::Command::new(program).args(arguments).spawn()) {
            Ok(mut demo) => drop(std::thread::spawn(move || demo.wait())),
            Err(error) => self.dialogs.show_error(format!("The demo could not be started: {error}")),
        }
    }
}
