//! Decides when the window gets a new picture, and makes it.

use std::time::{Duration, Instant};

use super::Event;
use crate::life::summary::Window;
use crate::life::{Point, Rect};
use crate::render::{Picture, Sight};
use crate::universe::{Universe, UniverseError};

/// The most of a busy engine's time that goes to pictures and counts.
const SHARE_OF_TIME: f64 = 0.15;

/// While the world runs, these are renewed no more often than this.
const OVERVIEW_INTERVAL: Duration = Duration::from_millis(700);
const COUNT_INTERVAL: Duration = Duration::from_millis(100);

/// Tells one state of the cells from another: the number of edits so far, and the generation.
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

    /// Whether it should be sent again as `now_of`. If so, it counts as sent.
    fn renew(&mut self, now_of: T, interval: Duration) -> bool {
        let is_due = self.of.as_ref().is_none_or(|of| *of != now_of && self.at.elapsed() >= interval);
        if is_due {
            *self = Self { of: Some(now_of), at: Instant::now() };
        }
        is_due
    }
}

pub struct Viewing {
    /// The window's last request, until it is answered.
    wanted: Option<(Sight, Option<Point>)>,
    detail: Sent<(Version, Option<Window>)>,
    overview: Sent<(Version, bool)>,
    probe: Sent<(Version, Point)>,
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
            detail: Sent::never(),
            overview: Sent::never(),
            probe: Sent::never(),
            count: Sent::never(),
            quiet_until: Instant::now(),
        }
    }

    pub fn look(&mut self, sight: Sight, pointer: Option<Point>) {
        self.wanted = Some((sight, pointer));
    }

    /// Sends what is out of date. `recount` is called when the population is due.
    pub fn serve(
        &mut self,
        universe: &mut Universe,
        (version, load): (Version, Load),
        tell: &dyn Fn(Event),
        recount: impl FnOnce(&mut Universe) -> Result<(), UniverseError>,
    ) -> Result<(), UniverseError> {
        if load == Load::Busy && Instant::now() < self.quiet_until {
            return Ok(());
        }
        universe.leave_margin()?;
        universe.synchronise()?;
        let started = Instant::now();
        let interval = |while_running: Duration| if load == Load::Paused { Duration::ZERO } else { while_running };
        if let Some((sight, pointer)) = self.wanted {
            if self.detail.renew((version, sight.window(universe)), Duration::ZERO) {
                tell(Event::Detail(Picture::of_sight(universe, sight)?));
                self.wanted = None;
            }
            if let Some(cell) = pointer.filter(|&cell| self.probe.renew((version, cell), interval(COUNT_INTERVAL))) {
                tell(Event::Probed(cell, universe.read(Rect::of_cell(cell))?.state(0, 0)));
            }
            if self.overview.renew((version, sight.with_activity), interval(OVERVIEW_INTERVAL)) {
                tell(Event::Overview(Picture::overview(universe, sight.with_activity)?));
            }
        }
        if self.count.renew(version, interval(COUNT_INTERVAL)) {
            recount(universe)?;
        }
        self.quiet_until = started + started.elapsed().div_f64(SHARE_OF_TIME);
        Ok(())
    }

    /// Makes the next `serve` count again.
    pub fn forget_count(&mut self) {
        self.count.of = None;
    }
}
