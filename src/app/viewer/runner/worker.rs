//! The runner's thread, and how it moves the world through time.

use std::collections::VecDeque;
use std::error::Error;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::clock::{Clock, RateMeter};
use super::commands::CommandHandler;
use super::origin::{LEAD_IN, OriginSearch, SearchStep};
use super::settle_watch::SettleWatch;
use super::updater::{EngineLoad, ViewUpdater};
use super::{Event, Request, Seek, Speed, WorldCommand, WorldStatus};
use crate::app::usage::with_advice;
use crate::engine::{AlgorithmChoice, Backend, EngineError};
use crate::gpu::Pending;
use crate::support::wording::grouped;
use crate::world::SimulationError;
use crate::world::editing::EditError;
use crate::world::history::History;
use crate::world::simulation::Simulation;
use crate::world::store::Population;

/// The engine works this long before the requests are read again. On a GPU, a frame waits behind two such
/// submissions at most.
const ADVANCE_BUDGET: Duration = Duration::from_millis(4);

/// A replay shows its progress once it has taken this long, and then this often.
const QUIET_REPLAY: Duration = Duration::from_millis(300);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// While no more steps than this are still to be made, a step back cancels one. Otherwise it rewinds from the present.
const STEPS_TYPED_AHEAD: u64 = 16;

enum Mode {
    Paused,
    Playing(Clock),
    PlayingUntilSettled(Clock),
    GoingTo(u64),
    Replaying(Replay),
}

impl Mode {
    fn is_playing(&self) -> bool {
        matches!(self, Self::Playing(_) | Self::PlayingUntilSettled(_))
    }
}

/// A run from a checkpoint to an earlier state. The generations on the way are not shown.
struct Replay {
    from: u64,
    goal: u64,
    report_at: Instant,
    search: Option<OriginSearch>,
}

struct Worker<'a> {
    world: CommandHandler<'a>,
    send: &'a dyn Fn(Event),
    mode: Mode,
    updater: ViewUpdater,
    rate_meter: RateMeter,
    settle_watch: Option<SettleWatch>,
    /// Requests that came during a replay.
    waiting: VecDeque<Request>,
    /// How many of the backend's notices of a fallback the window has been sent.
    fallbacks_shown: usize,
}

/// Returns when the window has gone, or the device has. It works for at most `duty` of the time. Whenever it has
/// nothing left to do, it tells `on_idle` how many requests it has finished since the last time.
pub fn work(
    history: &mut History,
    backend: &Backend,
    duty: f64,
    requests: &Receiver<Request>,
    send: &dyn Fn(Event),
    on_idle: &dyn Fn(usize),
) -> Result<(), SimulationError> {
    let (simulation, goal) = history.begin(backend)?;
    send(Event::Loaded(history.world().clone()));
    let mut worker = Worker {
        world: CommandHandler::new(simulation, history, send),
        send,
        mode: Mode::Paused,
        updater: ViewUpdater::new(),
        rate_meter: RateMeter::default(),
        settle_watch: None,
        waiting: VecDeque::new(),
        fallbacks_shown: 0,
    };
    worker.replay_to(goal, None);
    let mut resume_at = Some(Instant::now());
    let mut received = 0;
    loop {
        let wait = resume_at.map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
        let first = match requests.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) if !worker.has_save_waiting() => return Ok(()),
            outcome => outcome.ok(),
        };
        let started = Instant::now();
        for request in first.into_iter().chain(requests.try_iter()) {
            worker.receive(request)?;
            received += 1;
        }
        let next_due = worker.step_and_show()?;
        worker.show_fallbacks();
        if duty < 1.0 {
            worker.world.simulation.wait_idle()?;
            std::thread::sleep(started.elapsed().mul_f64(1.0 / duty - 1.0));
        }
        if next_due.is_none() {
            on_idle(std::mem::take(&mut received));
        }
        resume_at = next_due;
    }
}

impl Worker<'_> {
    fn has_save_waiting(&self) -> bool {
        self.waiting
            .iter()
            .any(|request| matches!(request, Request::Command(WorldCommand::Save(..) | WorldCommand::SaveObject(..))))
    }

    fn show_fallbacks(&mut self) {
        let Some(fallback) = self.world.simulation.backend().hardware().fallback() else { return };
        for notice in fallback.notices_after(self.fallbacks_shown) {
            (self.send)(Event::Notice(notice));
            self.fallbacks_shown += 1;
        }
    }

    fn receive(&mut self, request: Request) -> Result<(), SimulationError> {
        match (&request, &self.mode) {
            (Request::Pause, Mode::Replaying(_)) if !std::mem::take(&mut self.waiting).is_empty() => {
                (self.send)(Event::Notice("What was to follow the rewind is cancelled with it.".into()));
            }
            (Request::Show(..) | Request::Pause | Request::WatchForSettling, _) => {}
            (Request::Seek(_), _) if self.waiting.is_empty() => {}
            (_, Mode::Replaying(_)) => {
                self.waiting.push_back(request);
                return Ok(());
            }
            _ => {}
        }
        self.handle(request)
    }

    fn handle(&mut self, request: Request) -> Result<(), SimulationError> {
        if !matches!(request, Request::Show(..) | Request::Play(_) | Request::ActivityMap(_)) {
            self.updater.send_all_answers(self.send)?;
        }
        match (request, &mut self.mode) {
            (Request::Show(view_request, queries), _) => self.updater.set_view(view_request, queries),
            (Request::Play(speed), Mode::Playing(clock)) => clock.set_speed(speed),
            (Request::Play(speed), _) => {
                self.set_mode(Mode::Playing(Clock::new(speed, self.world.simulation.generation(), Instant::now())));
            }
            (Request::PlayUntilSettled, _) => {
                self.settle_watch.get_or_insert_default().forget();
                let clock = Clock::new(Speed::new(f64::INFINITY), self.world.simulation.generation(), Instant::now());
                self.set_mode(Mode::PlayingUntilSettled(clock));
            }
            (Request::Pause, _) => self.set_mode(Mode::Paused),
            (Request::Seek(seek), _) => self.seek(seek).or_else(|error| self.refuse(&error, ""))?,
            (Request::FindOrigin(object, seen_at), _) => {
                let first = self.world.history.first_generation().ok_or(EditError::Forgotten);
                let started = first.and_then(|first| self.search_on(OriginSearch::new(object, first, seen_at)));
                started.or_else(|error| self.refuse(&error, ""))?;
            }
            (Request::WatchForSettling, _) => self.settle_watch = Some(SettleWatch::default()),
            (Request::ActivityMap(camera), _) => self.updater.request_activity_map(camera),
            (Request::Command(command), _) => {
                let subject = command.subject();
                let world = self.world.history.world_number();
                self.world.run(command).or_else(|error| self.refuse(&*error, &subject))?;
                if self.world.history.world_number() != world {
                    self.start_afresh();
                }
            }
        }
        Ok(())
    }

    /// Tells the user why something failed. The error is passed on only if nothing can work any more.
    fn refuse(&self, error: &(dyn Error + 'static), subject: &str) -> Result<(), SimulationError> {
        self.world
            .simulation
            .backend()
            .hardware()
            .gpu()
            .map_or(Ok(()), |gpu| gpu.check())
            .map_err(EngineError::from)?;
        (self.send)(Event::Refused(format!("{subject}{}", with_advice(error))));
        Ok(())
    }

    /// Does a slice of work, and returns when there will be more.
    fn step_and_show(&mut self) -> Result<Option<Instant>, SimulationError> {
        self.check_settling()?;
        let now = Instant::now();
        let goal = match &mut self.mode {
            Mode::Playing(clock) | Mode::PlayingUntilSettled(clock) => {
                clock.goal(self.world.simulation.generation(), self.world.simulation.algorithm(), now)
            }
            _ => self.intended_generation(),
        };
        let watch = self.settle_watch.as_ref().filter(|_| self.mode.is_playing());
        let next_stop = watch.map_or(goal, |watch| watch.limit(goal, &self.world.simulation));
        if let Err(error) = self.world.history.advance(&mut self.world.simulation, next_stop, ADVANCE_BUDGET) {
            self.set_mode(Mode::Paused);
            self.waiting.clear();
            self.refuse(&error, "")?;
        }
        let is_behind = self.world.simulation.generation() < goal;
        let (load, next_due) = match &self.mode {
            Mode::Replaying(_) => return self.follow_replay().map(|()| Some(now)),
            Mode::Playing(clock) | Mode::PlayingUntilSettled(clock) if !is_behind && goal < u64::MAX => {
                (EngineLoad::KeepingUp, Some(clock.next_due()))
            }
            Mode::Playing(_) | Mode::PlayingUntilSettled(_) | Mode::GoingTo(_) if is_behind => {
                (EngineLoad::Busy, Some(now))
            }
            _ => {
                self.set_mode(Mode::Paused);
                (EngineLoad::Paused, None)
            }
        };
        let version = (self.world.changes, self.world.simulation.generation());
        let status = |simulation: &mut Simulation| {
            request_status(simulation, self.world.history, &self.mode, &mut self.rate_meter)
        };
        self.updater.serve(&mut self.world.simulation, version, load, status, self.send)?;
        Ok(next_due)
    }

    fn check_settling(&mut self) -> Result<(), SimulationError> {
        let Some(watch) = self.settle_watch.as_mut().filter(|_| self.mode.is_playing()) else { return Ok(()) };
        let world = &mut self.world;
        let is_waiting = matches!(self.mode, Mode::PlayingUntilSettled(_));
        if let Some(settling) = watch.check(&mut world.simulation, world.history, world.changes, is_waiting) {
            // An older status must not come after this, or it would look like a rewind.
            self.updater.send_all_answers(self.send)?;
            (self.send)(Event::Settled(settling));
            if settling.pauses {
                self.set_mode(Mode::Paused);
            }
        }
        Ok(())
    }

    fn follow_replay(&mut self) -> Result<(), SimulationError> {
        let (Mode::Replaying(replay), generation) = (&mut self.mode, self.world.simulation.generation()) else {
            return Ok(());
        };
        if Instant::now() >= replay.report_at {
            replay.report_at = Instant::now() + PROGRESS_INTERVAL;
            (self.send)(Event::Replaying(
                (generation - replay.from) as f32 / (replay.goal - replay.from).max(1) as f32,
            ));
        }
        if generation < replay.goal {
            return Ok(());
        }
        match replay.search.take() {
            Some(mut search) => {
                let searched = search
                    .check(&mut self.world.simulation)
                    .map_err(EditError::from)
                    .and_then(|()| self.search_on(search));
                searched.or_else(|error| self.refuse(&error, ""))?;
            }
            None => self.set_mode(Mode::Paused),
        }
        while !matches!(self.mode, Mode::Replaying(_))
            && let Some(request) = self.waiting.pop_front()
        {
            self.handle(request)?;
        }
        Ok(())
    }

    /// Where it is, or where it will pause.
    fn intended_generation(&self) -> u64 {
        match self.mode {
            Mode::GoingTo(goal) | Mode::Replaying(Replay { goal, .. }) => goal,
            Mode::Paused | Mode::Playing(_) | Mode::PlayingUntilSettled(_) => self.world.simulation.generation(),
        }
    }

    fn seek(&mut self, seek: Seek) -> Result<(), EditError> {
        let intended = self.intended_generation();
        let world = self.world.history.world_number();
        let goal = match (seek, &mut self.mode) {
            (Seek::Forward(count), Mode::Replaying(_)) => Some(intended.saturating_add(count)),
            (Seek::Forward(count), _) => {
                self.set_mode(Mode::GoingTo(intended.saturating_add(count)));
                return Ok(());
            }
            (Seek::Back, Mode::GoingTo(goal))
                if (1..=STEPS_TYPED_AHEAD).contains(&goal.saturating_sub(self.world.simulation.generation())) =>
            {
                *goal -= 1;
                return Ok(());
            }
            (Seek::Back, Mode::Replaying(_)) => Some(self.go_to(intended.saturating_sub(1))?),
            (Seek::Back, _) => Some(self.go_to(self.world.simulation.generation().saturating_sub(1))?),
            (Seek::To(goal), _) if goal > self.world.simulation.generation() => {
                let goal = self.go_to(goal)?;
                self.set_mode(Mode::GoingTo(goal));
                return Ok(());
            }
            (Seek::To(goal), _) => Some(self.go_to(goal)?),
            (Seek::Undo, _) => self.world.history.undo(&mut self.world.simulation)?,
            (Seek::Redo, _) => self.world.history.redo(&mut self.world.simulation)?,
        };
        if self.world.history.world_number() != world {
            self.start_afresh();
            (self.send)(Event::Resumed(self.world.history.world().clone()));
        }
        match goal {
            Some(goal) => self.replay_to(goal, None),
            None => (self.send)(Event::Notice(format!(
                "There is nothing to {}.",
                if seek == Seek::Undo { "undo" } else { "redo" }
            ))),
        }
        Ok(())
    }

    fn go_to(&mut self, wanted: u64) -> Result<u64, EditError> {
        self.world.changes += 1;
        let goal = self.world.history.go_to(&mut self.world.simulation, wanted)?;
        if wanted != 0 && goal != wanted {
            (self.send)(Event::Notice(format!("This world goes back only to generation {}.", grouped(goal))));
        }
        Ok(goal)
    }

    fn search_on(&mut self, search: OriginSearch) -> Result<(), EditError> {
        let (wanted, search) = match search.next() {
            SearchStep::Check(generation) => (generation, Some(search)),
            SearchStep::FormedAt(generation) => {
                (self.send)(Event::Formed(search.periodic, generation));
                (generation.saturating_sub(LEAD_IN), None)
            }
        };
        let goal = self.world.history.go_to(&mut self.world.simulation, wanted)?;
        self.replay_to(goal, search);
        Ok(())
    }

    fn replay_to(&mut self, goal: u64, search: Option<OriginSearch>) {
        let report_at =
            if let Mode::Replaying(earlier) = &self.mode { earlier.report_at } else { Instant::now() + QUIET_REPLAY };
        self.set_mode(Mode::Replaying(Replay { from: self.world.simulation.generation(), goal, report_at, search }));
        self.world.note_jump();
    }

    /// For when the simulation holds another world.
    fn start_afresh(&mut self) {
        self.mode = Mode::Paused;
        self.updater = ViewUpdater::new();
    }

    fn set_mode(&mut self, mode: Mode) {
        if !matches!((&self.mode, &mode), (Mode::Paused, Mode::Paused)) {
            self.updater.forget_count();
            self.rate_meter = RateMeter::default();
        }
        self.mode = mode;
    }
}

fn request_status(
    simulation: &mut Simulation,
    history: &History,
    mode: &Mode,
    rate_meter: &mut RateMeter,
) -> Result<Pending<WorldStatus>, SimulationError> {
    let rate = rate_meter.read(simulation.generation(), Instant::now());
    let uncounted = WorldStatus {
        generation: simulation.generation(),
        population: Population::default(),
        extent: simulation.extent(),
        topology: simulation.topology(),
        rule: simulation.rule().clone(),
        algorithm: simulation.algorithm(),
        engine: simulation.backend().engine(),
        can_use_hashlife: simulation.topology().is_plane()
            && simulation.rule().suits_hashlife()
            && simulation.backend().algorithms() != AlgorithmChoice::DenseOnly,
        is_playing: mode.is_playing(),
        plays_until_settled: matches!(mode, Mode::PlayingUntilSettled(_)),
        goal: if let Mode::GoingTo(goal) = mode { Some(*goal) } else { None },
        generations_per_second: if matches!(mode, Mode::Paused) { 0.0 } else { rate },
        can_undo: history.can_undo(),
        can_redo: history.can_redo(),
        world_number: history.world_number(),
        revision: history.revision(),
        history_bytes: history.bytes(),
        history_budget: history.budget(),
    };
    Ok(simulation.request_population()?.map(move |population| WorldStatus { population, ..uncounted }))
}
