//! Decides when the window gets a new picture, and makes it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Event, Queries};
use crate::census::{Law, Orbit};
use crate::life::summary::Window;
use crate::life::{Point, Rect};
use crate::render::{Picture, Sight};
use crate::universe::{MOST_CELLS_HELD, Universe, UniverseError};

/// The most of a busy engine's time that goes to pictures and counts.
const SHARE_OF_TIME: f64 = 0.15;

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

    /// The next wait starts as if the time since `renew` were only a small share of it.
    fn rest(&mut self) {
        self.at += self.at.elapsed().div_f64(SHARE_OF_TIME);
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
    detail: Sent<(Version, Option<Window>)>,
    overview: Sent<(Version, bool)>,
    probe: Sent<(Version, Point)>,
    object: Sent<(Version, Point, u32)>,
    selection: Sent<(Version, Rect)>,
    watched: Sent<(Version, Arc<Orbit>)>,
    count: Sent<Version>,
    /// A busy engine is not disturbed before this.
    quiet_until: Instant,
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
            detail: Sent::never(),
            overview: Sent::never(),
            probe: Sent::never(),
            object: Sent::never(),
            selection: Sent::never(),
            watched: Sent::never(),
            count: Sent::never(),
            quiet_until: Instant::now(),
        }
    }

    pub fn look(&mut self, sight: Sight, queries: Queries) {
        // What is asked again after a break is answered again.
        self.object.of.take_if(|_| queries.pointer.and(queries.identify_within).is_none());
        self.selection.of.take_if(|_| queries.selection.is_none());
        self.watched.of.take_if(|_| queries.watched.is_none());
        (self.wanted, self.queries) = (Some(sight), queries);
    }

    /// Sends what is out of date, and returns whether a status is due as well.
    pub fn serve(
        &mut self,
        universe: &mut Universe,
        (version, load): (Version, Load),
        tell: &dyn Fn(Event),
    ) -> Result<bool, UniverseError> {
        if load == Load::Busy && Instant::now() < self.quiet_until {
            return Ok(false);
        }
        universe.leave_margin()?;
        universe.synchronise()?;
        let started = Instant::now();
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
        self.answer_queries(universe, version, interval(COUNT_INTERVAL), tell)?;
        self.quiet_until = started + started.elapsed().div_f64(SHARE_OF_TIME);
        Ok(self.count.renew(version, interval(COUNT_INTERVAL)))
    }

    fn answer_queries(
        &mut self,
        universe: &mut Universe,
        version: Version,
        interval: Duration,
        tell: &dyn Fn(Event),
    ) -> Result<(), UniverseError> {
        let Queries { pointer, identify_within, selection, ref watched } = self.queries;
        if let Some(cell) = pointer.filter(|&cell| self.probe.renew((version, cell), interval)) {
            tell(Event::Probed(cell, universe.read(Rect::of_cell(cell))?.state(0, 0)));
        }
        if let Some((cell, radius)) = pointer.zip(identify_within)
            && self.object.renew((version, cell, radius), interval)
            && Law::of(universe.rule()).is_ok()
        {
            tell(Event::Noticed(universe.identify(cell, radius)?));
            self.object.rest();
        }
        // Reading a larger one would hold everything up for seconds.
        let is_quick = |rect: &Rect| {
            rect.contains(universe.extent())
                || rect.intersection(universe.extent()).unwrap_or(*rect).cells() <= MOST_CELLS_HELD as f64
        };
        if let Some(rect) = selection.filter(is_quick).filter(|&rect| self.selection.renew((version, rect), interval)) {
            tell(Event::Counted(rect, universe.population_in(rect)?.count));
            self.selection.rest();
        }
        if let Some(orbit) = watched.as_ref().filter(|&orbit| self.watched.renew((version, orbit.clone()), interval)) {
            tell(Event::Watched(universe.holds(orbit)?));
        }
        Ok(())
    }

    /// Makes the next `serve` count again.
    pub fn forget_count(&mut self) {
        self.count.of = None;
    }
}
