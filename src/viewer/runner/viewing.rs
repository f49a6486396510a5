//! Decides when the window gets new pictures and counts, and asks the engine for them.
//!
//! A busy engine is never waited for. Its answers are sent on as they arrive, between slices of stepping.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::time_share::{SHARE_OF_TIME, TimeShare};
use super::{Event, Queries, Status};
use crate::census::{Law, Orbit};
use crate::gpu::Pending;
use crate::life::summary::Window;
use crate::life::{Point, Rect};
use crate::render::{Camera, Lookout, Picture, Sight};
use crate::universe::{MOST_CELLS_HELD, Universe, UniverseError};

/// While the world runs, these are renewed no more often than this.
const OVERVIEW_INTERVAL: Duration = Duration::from_millis(700);
const COUNT_INTERVAL: Duration = Duration::from_millis(100);

/// Tells one state of the cells from another: the number of changes so far, and the generation.
pub type Version = (u64, u64);

/// Something that was sent to the window.
struct Sent<T> {
    of: Option<T>,
    at: Instant,
}

impl<T: PartialEq> Sent<T> {
    fn never() -> Self {
        Self { of: None, at: Instant::now() }
    }

    /// Puts the next one off, so that work which took `spent` is only a small share of the time.
    fn postpone(&mut self, spent: Duration) {
        self.at += spent.div_f64(SHARE_OF_TIME);
    }

    /// Whether it should be sent again as `now_of`. If so, it counts as sent.
    fn renew(&mut self, now_of: T, interval: Duration) -> bool {
        let is_due =
            self.of.as_ref().is_none_or(|of| *of != now_of && (interval.is_zero() || self.at.elapsed() >= interval));
        if is_due {
            *self = Self { of: Some(now_of), at: Instant::now() };
        }
        is_due
    }
}

pub struct Viewing {
    /// The window's last request, until it is answered.
    wanted: Option<Sight>,
    queries: Queries,
    /// The camera that wants to know where the world is lively.
    scout: Option<Camera>,
    detail: Sent<(Version, Window)>,
    overview: Sent<(Version, bool)>,
    probe: Sent<(Version, Point)>,
    object: Sent<(Version, Point, u32)>,
    selection: Sent<(Version, Rect)>,
    watched: Sent<(Version, Arc<Orbit>)>,
    count: Sent<Version>,
    /// What the engine has been asked for, oldest first.
    answers: VecDeque<Pending<Event>>,
    share: TimeShare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    /// Everything is kept current.
    Paused,
    /// The engine is keeping up with its speed, and has time to spare.
    Easy,
    Busy,
}

impl Viewing {
    pub fn new() -> Self {
        Self {
            wanted: None,
            queries: Queries::default(),
            scout: None,
            detail: Sent::never(),
            overview: Sent::never(),
            probe: Sent::never(),
            object: Sent::never(),
            selection: Sent::never(),
            watched: Sent::never(),
            count: Sent::never(),
            answers: VecDeque::new(),
            share: TimeShare::new(Instant::now()),
        }
    }

    pub fn look(&mut self, sight: Sight, queries: Queries) {
        // What is asked again after a break is answered again.
        self.object.of.take_if(|_| queries.pointer.and(queries.identify_within).is_none());
        self.selection.of.take_if(|_| queries.selection.is_none());
        self.watched.of.take_if(|_| queries.watched.is_none());
        (self.wanted, self.queries) = (Some(sight), queries);
    }

    pub fn scout(&mut self, camera: Camera) {
        self.scout = Some(camera);
    }

    /// Sends the answers that have come, and asks for what is out of date.
    pub fn serve(
        &mut self,
        universe: &mut Universe,
        (version, load): (Version, Load),
        request_status: impl FnOnce(&mut Universe) -> Result<Pending<Status>, UniverseError>,
        tell: &dyn Fn(Event),
    ) -> Result<(), UniverseError> {
        let (started, before) = (Instant::now(), universe.queue_time());
        self.share.charge_gpu(before);
        if load != Load::Busy {
            self.share.forgive(started);
        }
        if self.share.allows_more(started) {
            self.request(universe, (version, load), request_status, tell)?;
        }
        self.send_answers(tell, |answer| load != Load::Busy || answer.is_ready())?;
        self.share.charge_host(started, started.elapsed(), [before, universe.queue_time()]);
        Ok(())
    }

    /// Waits for every answer, so that none arrives after news of a later change.
    pub fn send_all_answers(&mut self, tell: &dyn Fn(Event)) -> Result<(), UniverseError> {
        self.send_answers(tell, |_| true)
    }

    fn send_answers(
        &mut self,
        tell: &dyn Fn(Event),
        is_due: impl Fn(&Pending<Event>) -> bool,
    ) -> Result<(), UniverseError> {
        while let Some(answer) = self.answers.pop_front_if(|answer| is_due(answer)) {
            let started = Instant::now();
            let event = answer.wait()?;
            if matches!(event, Event::Noticed(_)) {
                self.object.postpone(started.elapsed());
            }
            tell(event);
        }
        Ok(())
    }

    fn request(
        &mut self,
        universe: &mut Universe,
        (version, load): (Version, Load),
        request_status: impl FnOnce(&mut Universe) -> Result<Pending<Status>, UniverseError>,
        tell: &dyn Fn(Event),
    ) -> Result<(), UniverseError> {
        universe.leave_margin()?;
        let interval = |while_running: Duration| if load == Load::Paused { Duration::ZERO } else { while_running };
        if let Some(sight) = self.wanted {
            if self.detail.renew((version, sight.window(universe)), Duration::ZERO) {
                tell(Event::Detail(Picture::of_sight(universe, sight)?));
                self.wanted = None;
            }
            if self.overview.renew((version, sight.with_activity), interval(OVERVIEW_INTERVAL)) {
                tell(Event::Overview(Picture::overview(universe, sight.with_activity)?));
            }
        }
        if let Some(camera) = self.scout.take() {
            self.answers.push_back(Lookout::request(universe, camera)?.map(Event::Scouted));
        }
        self.request_queries(universe, version, interval(COUNT_INTERVAL))?;
        if self.count.renew(version, interval(COUNT_INTERVAL)) {
            self.answers.push_back(request_status(universe)?.map(Event::Status));
        }
        Ok(())
    }

    fn request_queries(
        &mut self,
        universe: &mut Universe,
        version: Version,
        interval: Duration,
    ) -> Result<(), UniverseError> {
        let Queries { pointer, identify_within, selection, ref watched } = self.queries;
        if let Some(cell) = pointer.filter(|&cell| self.probe.renew((version, cell), interval)) {
            let cells = universe.request_cells(Rect::of_cell(cell))?;
            self.answers.push_back(cells.map(move |cells| Event::Probed(cell, cells.state(0, 0))));
        }
        if let Some((cell, radius)) = pointer.zip(identify_within)
            && self.object.renew((version, cell, radius), interval)
            && Law::of(universe.rule()).is_ok()
        {
            self.answers.push_back(universe.identify(cell, radius)?.map(Event::Noticed));
            self.object.postpone(self.object.at.elapsed());
        }
        // On the CPU, counting a larger one would hold everything up for seconds.
        let is_quick = |rect: &Rect| {
            rect.contains(universe.extent())
                || rect.intersection(universe.extent()).unwrap_or(*rect).cells() <= MOST_CELLS_HELD as f64
        };
        if let Some(rect) = selection.filter(is_quick).filter(|&rect| self.selection.renew((version, rect), interval)) {
            let population = universe.request_population_in(rect)?;
            self.answers.push_back(population.map(move |population| Event::Counted(rect, population.count)));
            self.selection.postpone(self.selection.at.elapsed());
        }
        if let Some(orbit) = watched.as_ref().filter(|&orbit| self.watched.renew((version, orbit.clone()), interval)) {
            self.answers.push_back(universe.holds(orbit)?.map(Event::Watched));
        }
        Ok(())
    }

    /// Makes the next `serve` count again.
    pub fn forget_count(&mut self) {
        self.count.of = None;
    }
}
