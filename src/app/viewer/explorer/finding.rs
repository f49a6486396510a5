//! What the viewer does about rare objects: it announces a settled world, collects its finds, goes on to the next soup,
//! and visits an object or replays its birth.

use std::time::{Duration, Instant};

use super::Explorer;
use super::census::WorldCensus;
use super::collection::{Find, Origin, Sighting};
use super::focus::Focus;
use super::open_world::{CLOSE_SPEED, Opening};
use super::settled::SettledWorld;
use super::state;
use super::visit::{Visit, VisitPurpose};
use crate::app::usage::with_advice;
use crate::app::viewer::runner::{LEAD_IN, Request, Seek, Settling, Speed, WorldCommand};
use crate::census::PeriodicObject;
use crate::life::{Point, Rect};
use crate::support::wording::counted;
use crate::world::fresh_seed;
use crate::world::history::Past;

/// The middle of an object that the census found is at most this many cells from one of the object's live cells.
const VISIT_RADIUS: u32 = 16;

/// A speed, in generations a second, that is slow enough to watch an object form.
const WATCHING_SPEED: f64 = 8.0;

/// While exploring, a soup that has added to the collection stays on show for this long. Any other is left at once.
const PAUSE_ON_NEW_FIND: Duration = Duration::from_secs(3);

/// While exploring, a soup that has not settled by this generation is given up.
const MAX_EXPLORED_GENERATIONS: u64 = 100_000;

/// A smaller soup hardly ever leaves anything rare, so exploring starts a big one instead.
const MIN_EXPLORED_CELLS: u64 = 256 * 256;

/// The state of running soup after soup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exploring {
    /// The next soup has been asked for, and has not arrived yet.
    Starting,
    Running,
    /// The soup has settled, and the next one starts at this time.
    Pausing(Instant),
}

impl Explorer {
    /// Takes in the news that the world has settled, and starts its census and the search for the exact generation.
    pub(super) fn note_settling(&mut self, settling: Settling, past: Option<Box<Past>>, context: &egui::Context) {
        if settling.pauses {
            // The runner has paused already, but the intro may have asked it to play again since then.
            self.auto_camera.end_intro();
            self.playback.pause(&self.view);
        }
        // Exploring has no time to run each soup's end twice.
        let past = past.filter(|_| self.exploring.is_none());
        self.settled = Some(SettledWorld::new(settling, past, &self.backend, context));
        self.controls.objects.is_rarest_first = true;
        if !settling.is_empty && self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.controls.objects.census = WorldCensus::request(&self.view.runner, None);
        }
    }

    /// Follows up whatever other threads have finished. Call this once in each frame.
    pub(super) fn follow_findings(&mut self, context: &egui::Context) {
        let found = self.controls.objects.search.take_finds();
        self.controls.collection.add(found);
        self.follow_settled_world();
        self.follow_exploring(context);
        self.follow_visit();
        if let Some(fault) = self.controls.collection.take_fault() {
            self.messages.error(fault);
        }
    }

    fn follow_settled_world(&mut self) {
        let Some(settled) = &mut self.settled else { return };
        let census = &self.controls.objects.census;
        let is_unedited = self.view.status.as_ref().is_some_and(|status| !status.is_edited);
        let mut new_finds = 0;
        if !census.is_busy() && !settled.is_counted {
            settled.is_counted = true;
            if let WorldCensus::Done(census) = census
                && census.part.is_none()
            {
                settled.shows_card = census.rare_kinds().next().is_some();
                let finds = census.rare_kinds().map(|index| &census.kinds[index].kind).filter_map(|kind| {
                    let sighting = Sighting { generation: census.generation, place: kind.places[0] };
                    let origin = Origin::in_world(&self.world.spec, sighting).filter(|_| is_unedited)?;
                    Some(Find { code: kind.code.clone(), rule: self.world.spec.rule.clone(), origin })
                });
                new_finds = self.controls.collection.add(finds);
            }
            // The objects that are about to be marked may be anywhere on a grid, so all of it is shown. On the open
            // plane, fitting the view would show only the gliders that have escaped.
            if settled.shows_card && settled.settling.pauses && !self.view.topology().is_endless() {
                self.view.fly_to_fit();
            }
            if self.exploring.is_some() {
                let pause = if new_finds > 0 { PAUSE_ON_NEW_FIND } else { Duration::ZERO };
                self.exploring = Some(Exploring::Pausing(Instant::now() + pause));
            }
        }
        if new_finds > 0 {
            self.messages.notice(format!("Your collection has {}.", counted(new_finds as u64, "new find")));
        }
        if let Some(news) = settled.take_news()
            && self.exploring.is_none()
        {
            self.messages.notice(news);
        }
    }

    pub(super) fn start_or_stop_exploring(&mut self) {
        if self.exploring.take().is_some() {
            self.playback.pause(&self.view);
        } else if self.view.status.as_ref().is_some_and(state::can_name_objects) {
            self.explore_next_soup();
        }
    }

    fn explore_next_soup(&mut self) {
        let size = self.view.topology().size().filter(|_| self.world.spec.is_random());
        if size.is_some_and(|size| size.cells() >= MIN_EXPLORED_CELLS) {
            self.start_soup(fresh_seed(), Opening::Explored);
        } else {
            self.start_big_soup(Opening::Explored);
        }
        self.exploring = Some(Exploring::Starting);
    }

    fn follow_exploring(&mut self, context: &egui::Context) {
        let generation = self.view.status.as_ref().map_or(0, |status| status.generation);
        match self.exploring {
            Some(Exploring::Pausing(until)) if Instant::now() < until => {
                context.request_repaint_after(until.saturating_duration_since(Instant::now()));
            }
            Some(Exploring::Pausing(_)) => self.explore_next_soup(),
            Some(Exploring::Running) if generation > MAX_EXPLORED_GENERATIONS => self.explore_next_soup(),
            Some(Exploring::Running | Exploring::Starting) | None => {}
        }
    }

    /// Goes on with a visit or with exploring, now that the first status of a new world has come.
    pub(super) fn note_new_world_for_findings(&mut self) {
        if self.exploring == Some(Exploring::Starting) {
            self.exploring = Some(Exploring::Running);
        }
        match self.visit {
            Some(Visit::Opening(sighting)) => self.travel_to(sighting, VisitPurpose::WatchBirth),
            _ => self.visit = None,
        }
    }

    /// Opens the soup that made a find, and replays the find's birth.
    pub(super) fn replay_find(&mut self, find: Find, context: &egui::Context) {
        match find.origin.world(&find.rule, &self.backend) {
            Ok(world) => self.visit = Some(Visit::to_find(find, world, context)),
            Err(error) => self.messages.error(with_advice(&error)),
        }
    }

    pub(super) fn travel_to(&mut self, sighting: Sighting, purpose: VisitPurpose) {
        self.visit = Some(Visit::Travelling(sighting, purpose));
        self.playback.seek(&self.view, Seek::To(sighting.generation));
    }

    fn follow_visit(&mut self) {
        let generation = self.view.status.as_ref().map(|status| status.generation);
        match self.visit.take() {
            Some(Visit::Locating(world, job)) => match job.next_message() {
                Some(Some(sighting)) => {
                    self.world.start(&self.view, world, Opening::Replayed);
                    self.visit = Some(Visit::Opening(sighting));
                }
                Some(None) => self.messages.error("That soup does not leave this object."),
                None => self.visit = Some(Visit::Locating(world, job)),
            },
            Some(Visit::Travelling(sighting, purpose)) if generation == Some(sighting.generation) => {
                self.look_at(sighting.place);
                if purpose == VisitPurpose::WatchBirth {
                    self.focus = Focus::Nothing;
                    self.visit = Some(Visit::Identifying);
                }
            }
            Some(Visit::Identifying) if self.focus.pinned().is_some_and(|pinned| pinned.periodic.is_some()) => {
                self.watch_birth();
            }
            unfinished => self.visit = unfinished,
        }
    }

    /// Flies to an object that is there now, has the runner identify it, and slows the world enough to watch it.
    pub(super) fn look_at(&mut self, place: Point) {
        self.auto_camera.fly_close_to(&mut self.view, Rect::of_cell(place));
        self.view.runner.ask(WorldCommand::Identify(place, VISIT_RADIUS));
        let speed = self.playback.speed.per_second().min(CLOSE_SPEED);
        self.playback.set_speed(&self.view, Speed::new(speed));
    }

    /// Plays the last generations before the pinned object is there, after searching for those if need be.
    pub(super) fn watch_birth(&mut self) {
        let Some(pinned) = self.focus.pinned() else { return };
        if let (Some(birth), Some(object)) = (pinned.birth, pinned.periodic.clone()) {
            self.playback.seek(&self.view, Seek::To(birth.saturating_sub(LEAD_IN)));
            self.play_birth(&object, birth);
        } else if let Some(request) = pinned.origin_request() {
            self.view.runner.send(request);
        }
    }

    /// Plays up to an object's birth and holds there. The runner must be on its way to a little before that.
    pub(super) fn play_birth(&mut self, object: &PeriodicObject, birth: u64) {
        if let Some(pinned) = self.focus.pinned_mut() {
            pinned.birth = Some(birth);
        }
        self.auto_camera.fly_close_to(&mut self.view, object.bounds_at(birth));
        self.playback.speed = Speed::new(WATCHING_SPEED);
        self.view.runner.send(Request::PlayUntil(self.playback.speed, birth));
    }
}
