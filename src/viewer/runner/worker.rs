//! The runner's thread, and how it moves the world through time.

use std::collections::VecDeque;
use std::error::Error;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::clock::{Clock, Speedometer};
use super::origin::{Finding, RUN_UP, Search};
use super::stroke::Stroke;
use super::viewing::{Load, Viewing};
use super::{Event, Request, Status, Travel};
use crate::engine::{Backend, EngineError};
use crate::gpu::Pending;
use crate::life::{grouped, with_causes};
use crate::universe::{History, Population, Universe, UniverseError};

/// The engine works this long between looks at the requests. On a GPU, a frame waits behind two such
/// submissions at most.
const SLICE: Duration = Duration::from_millis(4);

/// A replay shows its progress once it has taken this long, and then this often.
const QUIET_REPLAY: Duration = Duration::from_millis(300);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// A step back undoes one of this many steps that are still to come. It breaks off a longer journey.
const STEPS_TYPED_AHEAD: u64 = 16;

enum Drive {
    Paused,
    Playing(Clock),
    GoingTo(u64),
    Replaying(Replay),
}

/// A run from a checkpoint to an earlier state. The generations on the way are not shown.
struct Replay {
    from: u64,
    goal: u64,
    report_at: Instant,
    search: Option<Search>,
}

pub(super) struct Worker<'a> {
    pub universe: Universe,
    pub history: &'a mut History,
    pub stroke: Option<Stroke>,
    /// Counts whatever changes the cells, other than stepping.
    pub changes: u64,
    pub tell: &'a dyn Fn(Event),
    drive: Drive,
    pub viewing: Viewing,
    speedometer: Speedometer,
    /// Requests that came during a replay.
    waiting: VecDeque<Request>,
}

/// Returns when the window has gone, or the device has.
pub fn work(
    history: &mut History,
    backend: &Backend,
    duty: f64,
    requests: &Receiver<Request>,
    tell: &dyn Fn(Event),
) -> Result<(), UniverseError> {
    let (universe, goal) = history.begin(backend)?;
    tell(Event::Loaded(history.world().clone()));
    let (viewing, speedometer, waiting) = (Viewing::new(), Speedometer::default(), VecDeque::new());
    let mut worker = Worker {
        universe,
        history,
        stroke: None,
        changes: 0,
        tell,
        drive: Drive::Paused,
        viewing,
        speedometer,
        waiting,
    };
    worker.replay_to(goal, None);
    let mut resume_at = Some(Instant::now());
    loop {
        let wait = resume_at.map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
        let first = match requests.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) if !worker.has_save_waiting() => return Ok(()),
            received => received.ok(),
        };
        let started = Instant::now();
        first.into_iter().chain(requests.try_iter()).try_for_each(|request| worker.receive(request))?;
        let next_due = worker.step_and_show()?;
        if duty < 1.0 {
            worker.universe.wait_idle()?;
            std::thread::sleep(started.elapsed().mul_f64(1.0 / duty - 1.0));
        }
        resume_at = next_due;
    }
}

impl Worker<'_> {
    fn has_save_waiting(&self) -> bool {
        self.waiting.iter().any(|request| matches!(request, Request::Errand(super::Errand::Save(..))))
    }

    fn receive(&mut self, request: Request) -> Result<(), UniverseError> {
        match (&request, &self.drive) {
            (Request::Pause, Drive::Replaying(_)) if !std::mem::take(&mut self.waiting).is_empty() => {
                (self.tell)(Event::Notice("What was to follow the rewind is cancelled with it.".into()));
            }
            (Request::Look(..) | Request::Pause, _) => {}
            (Request::Travel(_), _) if self.waiting.is_empty() => {}
            (_, Drive::Replaying(_)) => {
                self.waiting.push_back(request);
                return Ok(());
            }
            _ => {}
        }
        self.handle(request)
    }

    fn handle(&mut self, request: Request) -> Result<(), UniverseError> {
        if !matches!(request, Request::Look(..) | Request::Play(_) | Request::Errand(super::Errand::Scout(_))) {
            self.viewing.send_all_answers(self.tell)?;
        }
        match (request, &mut self.drive) {
            (Request::Look(sight, queries), _) => self.viewing.look(sight, queries),
            (Request::Play(speed), Drive::Playing(clock)) => clock.set_speed(speed),
            (Request::Play(speed), _) => {
                self.set_drive(Drive::Playing(Clock::new(speed, self.universe.generation(), Instant::now())));
            }
            (Request::Pause, _) => self.set_drive(Drive::Paused),
            (Request::Travel(travel), _) => self.travel(travel).or_else(|error| self.refuse(&error, ""))?,
            (Request::Errand(errand), _) => {
                let subject = errand.subject();
                self.run_errand(errand).or_else(|error| self.refuse(&*error, &subject))?;
            }
        }
        Ok(())
    }

    /// Tells the user why something failed. The error is passed on only if nothing can work any more.
    fn refuse(&self, error: &dyn Error, subject: &str) -> Result<(), UniverseError> {
        self.universe.backend().device().map_or(Ok(()), |gpu| gpu.check()).map_err(EngineError::from)?;
        (self.tell)(Event::Refused(format!("{subject}{}", with_causes(error))));
        Ok(())
    }

    /// Does a slice of work, and returns when there will be more.
    fn step_and_show(&mut self) -> Result<Option<Instant>, UniverseError> {
        let now = Instant::now();
        let goal = match &mut self.drive {
            Drive::Playing(clock) => clock.goal(self.universe.generation(), now),
            _ => self.intended_generation(),
        };
        if let Err(error) = self.history.advance(&mut self.universe, goal, SLICE) {
            self.set_drive(Drive::Paused);
            self.waiting.clear();
            self.refuse(&error, "")?;
        }
        let is_behind = self.universe.generation() < goal;
        let (load, next_due) = match &self.drive {
            Drive::Replaying(_) => return self.follow_replay().map(|()| Some(now)),
            Drive::Playing(clock) if !is_behind && goal < u64::MAX => (Load::Easy, Some(clock.next_due())),
            Drive::Playing(_) | Drive::GoingTo(_) if is_behind => (Load::Busy, Some(now)),
            _ => {
                self.set_drive(Drive::Paused);
                (Load::Paused, None)
            }
        };
        let version = (self.changes, self.universe.generation());
        let status =
            |universe: &mut Universe| request_status(universe, self.history, &self.drive, &mut self.speedometer);
        self.viewing.serve(&mut self.universe, (version, load), status, self.tell)?;
        Ok(next_due)
    }

    fn follow_replay(&mut self) -> Result<(), UniverseError> {
        let (Drive::Replaying(replay), generation) = (&mut self.drive, self.universe.generation()) else {
            return Ok(());
        };
        if Instant::now() >= replay.report_at {
            replay.report_at = Instant::now() + PROGRESS_INTERVAL;
            (self.tell)(Event::Replaying(
                (generation - replay.from) as f32 / (replay.goal - replay.from).max(1) as f32,
            ));
        }
        if generation < replay.goal {
            return Ok(());
        }
        match replay.search.take() {
            Some(mut search) => {
                let searched = search.look(&mut self.universe).and_then(|()| self.search_on(search));
                searched.or_else(|error| self.refuse(&error, ""))?;
            }
            None => self.set_drive(Drive::Paused),
        }
        while !matches!(self.drive, Drive::Replaying(_))
            && let Some(request) = self.waiting.pop_front()
        {
            self.handle(request)?;
        }
        Ok(())
    }

    /// Where it is, or where it will pause.
    fn intended_generation(&self) -> u64 {
        match self.drive {
            Drive::GoingTo(goal) | Drive::Replaying(Replay { goal, .. }) => goal,
            Drive::Paused | Drive::Playing(_) => self.universe.generation(),
        }
    }

    fn travel(&mut self, travel: Travel) -> Result<(), UniverseError> {
        let (intended, world) = (self.intended_generation(), self.history.world_number());
        let goal = match (travel, &mut self.drive) {
            (Travel::Forward(count), Drive::Replaying(_)) => Some(intended.saturating_add(count)),
            (Travel::Forward(count), _) => {
                self.set_drive(Drive::GoingTo(intended.saturating_add(count)));
                return Ok(());
            }
            (Travel::Back, Drive::GoingTo(goal))
                if (1..=STEPS_TYPED_AHEAD).contains(&goal.saturating_sub(self.universe.generation())) =>
            {
                *goal -= 1;
                return Ok(());
            }
            (Travel::Back, Drive::Replaying(_)) => Some(self.go_to(intended.saturating_sub(1))?),
            (Travel::Back, _) => Some(self.go_to(self.universe.generation().saturating_sub(1))?),
            (Travel::To(goal), _) if goal > self.universe.generation() => {
                let goal = self.go_to(goal)?;
                self.set_drive(Drive::GoingTo(goal));
                return Ok(());
            }
            (Travel::To(goal), _) => Some(self.go_to(goal)?),
            (Travel::Undo, _) => self.history.undo(&mut self.universe)?,
            (Travel::Redo, _) => self.history.redo(&mut self.universe)?,
        };
        if self.history.world_number() != world {
            self.start_afresh();
            (self.tell)(Event::Resumed(self.history.world().clone()));
        }
        match goal {
            Some(goal) => self.replay_to(goal, None),
            None => (self.tell)(Event::Notice(format!(
                "There is nothing to {}.",
                if travel == Travel::Undo { "undo" } else { "redo" }
            ))),
        }
        Ok(())
    }

    fn go_to(&mut self, wanted: u64) -> Result<u64, UniverseError> {
        self.changes += 1;
        let goal = self.history.go_to(&mut self.universe, wanted)?;
        if wanted != 0 && goal != wanted {
            (self.tell)(Event::Notice(format!("This world goes back only to generation {}.", grouped(goal))));
        }
        Ok(goal)
    }

    pub(super) fn search_on(&mut self, search: Search) -> Result<(), UniverseError> {
        let (wanted, search) = match search.next() {
            Finding::LookAt(generation) => (generation, Some(search)),
            Finding::FormedAt(generation) => {
                (self.tell)(Event::Formed(search.orbit, generation));
                (generation.saturating_sub(RUN_UP), None)
            }
        };
        let goal = self.history.go_to(&mut self.universe, wanted)?;
        self.replay_to(goal, search);
        Ok(())
    }

    fn replay_to(&mut self, goal: u64, search: Option<Search>) {
        let report_at =
            if let Drive::Replaying(earlier) = &self.drive { earlier.report_at } else { Instant::now() + QUIET_REPLAY };
        self.set_drive(Drive::Replaying(Replay { from: self.universe.generation(), goal, report_at, search }));
        (self.stroke, self.changes) = (None, self.changes + 1);
    }

    /// For when the universe holds another world.
    pub(super) fn start_afresh(&mut self) {
        (self.drive, self.viewing, self.stroke) = (Drive::Paused, Viewing::new(), None);
    }

    fn set_drive(&mut self, drive: Drive) {
        if !matches!((&self.drive, &drive), (Drive::Paused, Drive::Paused)) {
            self.viewing.forget_count();
            self.speedometer = Speedometer::default();
        }
        self.drive = drive;
    }
}

fn request_status(
    universe: &mut Universe,
    history: &History,
    drive: &Drive,
    speedometer: &mut Speedometer,
) -> Result<Pending<Status>, UniverseError> {
    let rate = speedometer.read(universe.generation(), Instant::now());
    let uncounted = Status {
        generation: universe.generation(),
        population: Population::default(),
        extent: universe.extent(),
        size: universe.size(),
        edges: universe.edges(),
        rule: universe.rule().clone(),
        is_playing: matches!(drive, Drive::Playing(_)),
        goal: if let Drive::GoingTo(goal) = drive { Some(*goal) } else { None },
        generations_per_second: if matches!(drive, Drive::Paused) { 0.0 } else { rate },
        can_undo: history.can_undo(),
        can_redo: history.can_redo(),
        revision: history.revision(),
        history_bytes: [history.bytes(), history.budget()],
    };
    Ok(universe.request_population()?.map(move |population| Status { population, ..uncounted }))
}
