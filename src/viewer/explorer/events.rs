//! Takes in the runner's news.

use super::dialogs::{Purpose, Question};
use super::floating::Floating;
use super::identify::Pinned;
use super::intro::Intro;
use super::{Explorer, Focus, Opening};
use crate::life::{Edges, Rect, grouped};
use crate::render::{Camera, Motion, Place, View};
use crate::universe::World;
use crate::viewer::runner::{Event, Speed, Status, Travel};

/// Slow enough to watch an object form.
const WATCHING_SPEED: f64 = 8.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    New,
    /// By undo, redo or clearing, from a world whose grid this was.
    Resumed(Option<Rect>),
    /// After a lost device.
    Recovered,
}

impl Explorer {
    pub(super) fn receive(&mut self, event: Event, context: &egui::Context) {
        match (event, &mut self.focus) {
            (Event::Loaded(world), _) => self.change_world(world, Arrival::New),
            (Event::Resumed(world), _) => {
                self.change_world(world, Arrival::Resumed(self.stage.status.as_ref().map(|status| status.extent)))
            }
            (Event::Status(status), _) => self.take_status(&status),
            (Event::Replaying(done), _) => self.replay = Some(done),
            (Event::Probed(cell, state), _) => {
                self.pointed.iter_mut().filter(|pointed| pointed.0 == cell).for_each(|pointed| pointed.1 = Some(state))
            }
            (Event::Noticed(sighting), _) => self.noticed = sighting,
            (Event::Identified(sighting), focus) => {
                let pinned = sighting
                    .zip(self.stage.status.as_ref())
                    .map(|(sighting, status)| Pinned::new(sighting, status.rule.clone()));
                *focus = pinned.map_or(Focus::Nothing, Focus::Object)
            }
            (Event::Watched(is_there), Focus::Object(pinned)) => pinned.is_there = is_there,
            (Event::Formed(orbit, generation), _) => {
                self.fly_close_to(orbit.swept(generation, generation));
                self.speed = Speed::new(WATCHING_SPEED);
                self.dialogs
                    .show_notice(format!("It is there from generation {}. Press Enter to watch.", grouped(generation)));
            }
            (Event::Counted(rect, count), Focus::Selection(selection)) if selection.rect == rect => {
                selection.population = Some(count)
            }
            (Event::Shrunk(rect), _) => self.select(rect),
            (Event::Lifted(source, clip), _) => self.floating = Some(Floating::new(source, clip, context)),
            (Event::Copied(text), _) => {
                self.dialogs.show_notice("Copied as RLE.".into());
                context.copy_text(text);
            }
            (Event::TooLongToCopy, Focus::Selection(selection)) => {
                self.dialogs.ask_for_file(Purpose::SaveLongPart(selection.rect))
            }
            (Event::TooLongToCopy, _) => {
                self.dialogs.show_error("That is too large for the clipboard; select it and save it.".into())
            }
            (Event::Captured(capture, revision), _) => self.census.count(*capture, revision, context),
            (Event::TooLargeToUndo(change, budget), _) => {
                (self.questioned, self.pressed) = (Some(change), None);
                self.dialogs.ask(Question::TooLargeToUndo(budget));
            }
            (Event::Drawn, _) => self.has_unsaved_drawing = true,
            (Event::Saved, _) => self.has_unsaved_drawing = false,
            (Event::Notice(text), _) => self.dialogs.show_notice(text),
            (Event::Refused(text), _) => {
                self.keeps_view = false;
                self.census.give_up();
                self.dialogs.show_error(text);
            }
            (
                Event::Watched(_)
                | Event::Counted(..)
                | Event::Detail(_)
                | Event::Overview(_)
                | Event::Scouted(_)
                | Event::Failed(_),
                _,
            ) => {}
        }
    }

    fn change_world(&mut self, world: World, arrival: Arrival) {
        self.fields.show_world(&world);
        self.graph.clear();
        self.census.close();
        (self.world, self.focus, self.noticed, self.intro) = (world, Focus::Nothing, None, None);
        self.floating.take_if(|_| arrival == Arrival::New);
        self.arrival = self.arrival.filter(|&earlier| earlier == Arrival::Recovered).or(Some(arrival));
    }

    fn take_status(&mut self, status: &Status) {
        self.graph.add(status.generation, status.population.count, status.revision);
        self.fields.show_status(status);
        (self.is_playing, self.replay) = (status.is_playing, None);
        if matches!(&self.focus, Focus::Object(pinned) if pinned.rule != status.rule) {
            self.focus = Focus::Nothing;
        }
        // The grid may have shrunk under the selection.
        self.selected().into_iter().for_each(|rect| self.select(rect));
        match self.arrival.take() {
            Some(Arrival::New) => self.greet_world(status),
            Some(Arrival::Resumed(extent)) => {
                let is_in_view = |bounds| self.stage.camera().visible().intersection(bounds).is_some();
                let stays = if status.edges == Edges::Open {
                    status.population.bounds.is_none_or(is_in_view)
                } else {
                    extent == Some(status.extent)
                };
                if !stays {
                    self.fit();
                }
            }
            Some(Arrival::Recovered) => {
                (self.stage.motion, self.has_unsaved_drawing) = (Motion::new(self.fitted(status)), status.can_undo);
                self.style.view = View::default_for(self.world.soup().is_some());
                let news = format!(
                    "GPU stopped working, so the world has gone back to its last checkpoint, at generation {}",
                    grouped(status.generation)
                );
                (self.warn)(format!("the {news}"));
                self.dialogs.show_error(format!("The {news}."));
            }
            None => {}
        }
    }

    /// A soup starts playing, and a pattern waits, fitted.
    fn greet_world(&mut self, status: &Status) {
        let (is_soup, is_first) = (self.world.soup().is_some(), self.opening.is_some());
        if std::mem::take(&mut self.keeps_view) && is_soup {
            return self.play();
        }
        let Opening { generation, centre, zoom } = self.opening.take().unwrap_or_default();
        let mut camera = self.fitted(status);
        let is_directed = generation.is_some() || centre.is_some() || zoom.is_some();
        self.intro = (is_soup && is_first && !is_directed && Intro::suits(camera.zoom)).then(Intro::default);
        self.speed = Speed::new(if camera.zoom > 4.0 { 12.0 } else { 60.0 });
        if let Some(cell) = centre {
            camera = Camera { centre: Place::middle_of(Rect::of_cell(cell)), zoom: camera.zoom.max(8.0), ..camera };
        }
        self.stage.motion = Motion::new(Camera { zoom: zoom.unwrap_or(camera.zoom), ..camera });
        (self.style.view, self.is_following) = (View::default_for(is_soup), false);
        match generation {
            Some(generation) => self.travel(Travel::To(generation)),
            None if is_soup => self.play(),
            None => {}
        }
    }
}
