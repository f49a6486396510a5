//! The runner's thread. It takes turns at handling requests, stepping the world and updating the window.

mod mode;
mod seeking;

use std::collections::VecDeque;
use std::error::Error;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::commands::CommandHandler;
use super::rate_meter::RateMeter;
use super::settle_watch::{PlayIntent, SettleWatch};
use super::updater::{EngineLoad, ViewUpdater};
use super::{Event, Request, Speed, WorldCommand, WorldStatus};
use crate::app::usage::with_advice;
use crate::engine::{AlgorithmChoice, Backend, EngineError};
use crate::gpu::Pending;
use crate::world::SimulationError;
use crate::world::history::History;
use crate::world::simulation::Simulation;
use crate::world::store::Population;
use mode::Mode;

/// The engine steps for this long before the requests are read again. On a GPU, a frame waits behind at most two
/// submissions of this length.
const STEPPING_SLICE: Duration = Duration::from_millis(4);

struct Worker<'a> {
    /// The simulation and its history, with the commands that change them.
    world: CommandHandler<'a>,
    send: &'a dyn Fn(Event),
    mode: Mode,
    /// The generation at which playing is to pause, if there is one.
    hold_at: Option<u64>,
    updater: ViewUpdater,
    rate_meter: RateMeter,
    /// This is `None` until the window asks to be told when a world settles.
    settle_watch: Option<SettleWatch>,
    /// The requests that came during a replay, and are handled when it ends.
    deferred: VecDeque<Request>,
    /// How many of the backend's notices of a fallback the window has been sent.
    fallbacks_shown: usize,
}

/// Runs the world until the window has gone or the device is lost.
///
/// `duty` is the maximum fraction of the time that it spends working. Whenever it has nothing left to do, it tells
/// `on_idle` how many requests it has finished since the last call.
pub fn work(
    history: &mut History,
    backend: &Backend,
    duty: f64,
    requests: &Receiver<Request>,
    send: &dyn Fn(Event),
    on_idle: &dyn Fn(usize),
) -> Result<(), SimulationError> {
    let (mut simulation, goal) = history.begin(backend)?;
    simulation.keep_ages();
    send(Event::Loaded(history.world().clone()));
    let mut worker = Worker {
        world: CommandHandler::new(simulation, history, send),
        send,
        mode: Mode::Paused,
        hold_at: None,
        updater: ViewUpdater::new(),
        rate_meter: RateMeter::default(),
        settle_watch: None,
        deferred: VecDeque::new(),
        fallbacks_shown: 0,
    };
    worker.replay_to(goal, None);
    let mut resume_at = Some(Instant::now());
    let mut received = 0;
    loop {
        let timeout = match resume_at {
            Some(time) => time.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        let first_request = match requests.recv_timeout(timeout) {
            Ok(request) => Some(request),
            Err(RecvTimeoutError::Timeout) => None,
            // The window has gone, but a save that waits for a replay must still be made.
            Err(RecvTimeoutError::Disconnected) if worker.has_deferred_save() => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        let started = Instant::now();
        for request in first_request.into_iter().chain(requests.try_iter()) {
            worker.receive(request)?;
            received += 1;
        }
        resume_at = worker.step_and_show()?;
        worker.show_fallbacks();
        if duty < 1.0 {
            worker.world.simulation.wait_idle()?;
            std::thread::sleep(started.elapsed().mul_f64(1.0 / duty - 1.0));
        }
        if resume_at.is_none() {
            on_idle(received);
            received = 0;
        }
    }
}

impl Worker<'_> {
    fn has_deferred_save(&self) -> bool {
        self.deferred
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

    /// Handles a request, or defers it if it must wait for a replay to end.
    fn receive(&mut self, request: Request) -> Result<(), SimulationError> {
        if self.mode.is_replaying() {
            match request {
                Request::Show(..) | Request::WatchForSettling | Request::StayOnGrid(_) => {}
                Request::Pause => self.cancel_deferred(),
                // A seek redirects the replay, unless it would overtake an earlier request.
                Request::Seek(_) if self.deferred.is_empty() => {}
                _ => {
                    self.deferred.push_back(request);
                    return Ok(());
                }
            }
        }
        self.handle(request)
    }

    fn cancel_deferred(&mut self) {
        if !self.deferred.is_empty() {
            self.deferred.clear();
            (self.send)(Event::Notice("What was to follow the rewind is cancelled with it.".into()));
        }
    }

    fn handle(&mut self, request: Request) -> Result<(), SimulationError> {
        // Answers to the window's queries may still be on their way from the GPU. They describe the world as it is, so
        // they must arrive before any news of a change. Requests that send no such news need not wait for them.
        if !matches!(request, Request::Show(..) | Request::Play(_) | Request::ActivityMap(_)) {
            self.updater.send_all_answers(self.send)?;
        }
        match request {
            Request::Show(view_request, queries) => self.updater.set_view(view_request, queries),
            Request::Play(speed) => match &mut self.mode {
                Mode::Playing(clock) => clock.set_speed(speed),
                _ => self.set_mode(Mode::Playing(self.new_clock(speed))),
            },
            Request::PlayUntil(speed, generation) => {
                self.set_mode(Mode::Playing(self.new_clock(speed)));
                self.hold_at = Some(generation);
            }
            Request::PlayUntilSettled => {
                self.settle_watch.get_or_insert_default().restart();
                let clock = self.new_clock(Speed::new(f64::INFINITY));
                self.set_mode(Mode::PlayingUntilSettled(clock));
            }
            Request::Pause => self.set_mode(Mode::Paused),
            Request::Seek(seek) => {
                if let Err(error) = self.seek(seek) {
                    self.refuse(&error, "")?;
                }
            }
            Request::FindOrigin(object, seen_at) => {
                if let Err(error) = self.find_origin(object, seen_at) {
                    self.refuse(&error, "")?;
                }
            }
            Request::WatchForSettling => self.settle_watch = Some(SettleWatch::default()),
            Request::StayOnGrid(stays) => {
                if let Err(error) = self.world.simulation.set_prefers_dense(stays) {
                    self.refuse(&error, "")?;
                }
            }
            Request::ActivityMap(camera) => self.updater.request_activity_map(camera),
            Request::Command(command) => self.run_command(command)?,
        }
        Ok(())
    }

    fn new_clock(&self, speed: Speed) -> Clock {
        Clock::new(speed, self.world.simulation.generation(), Instant::now())
    }

    fn run_command(&mut self, command: WorldCommand) -> Result<(), SimulationError> {
        let error_prefix = command.error_prefix();
        let world_number = self.world.history.world_number();
        if let Err(error) = self.world.run(command) {
            self.refuse(&*error, &error_prefix)?;
        }
        if self.world.history.world_number() != world_number {
            self.reset_for_new_world();
        }
        Ok(())
    }

    /// Tells the user why something failed, in a message that starts with `prefix`. If the GPU itself has failed,
    /// nothing can work any more, so it returns the GPU's error instead.
    fn refuse(&self, error: &(dyn Error + 'static), prefix: &str) -> Result<(), SimulationError> {
        if let Some(gpu) = self.world.simulation.backend().hardware().gpu() {
            gpu.check().map_err(EngineError::from)?;
        }
        (self.send)(Event::Refused(format!("{prefix}{}", with_advice(error))));
        Ok(())
    }

    /// Steps the world for one slice of time, and updates the window. Returns the time at which there will be more to
    /// do, or `None` if there is nothing to do until the next request.
    fn step_and_show(&mut self) -> Result<Option<Instant>, SimulationError> {
        self.check_settling()?;
        let now = Instant::now();
        let goal = match &mut self.mode {
            Mode::Playing(clock) | Mode::PlayingUntilSettled(clock) => {
                clock.goal(self.world.simulation.generation(), self.world.simulation.algorithm(), now)
            }
            _ => self.intended_generation(),
        };
        let last_generation = self.hold_at.unwrap_or(u64::MAX);
        let goal = goal.min(last_generation);
        self.step_towards(goal)?;
        if self.mode.is_replaying() {
            self.follow_replay()?;
            return Ok(Some(now));
        }

        if !self.mode.is_paused() && self.world.simulation.generation() < goal {
            self.update_window(EngineLoad::Busy)?;
            return Ok(Some(now));
        }
        // The goal has been reached. A playing world waits for its clock, unless it is at its last generation.
        if let Mode::Playing(clock) | Mode::PlayingUntilSettled(clock) = &self.mode
            && goal < last_generation
        {
            let next_due = clock.next_due();
            self.update_window(EngineLoad::KeepingUp)?;
            return Ok(Some(next_due));
        }
        self.set_mode(Mode::Paused);
        self.update_window(EngineLoad::Paused)?;
        Ok(None)
    }

    /// Steps towards `goal` for one slice of time. If stepping fails, it pauses and tells the user why.
    fn step_towards(&mut self, goal: u64) -> Result<(), SimulationError> {
        let stop = match &self.settle_watch {
            Some(watch) if self.mode.is_playing() => watch.limit_goal(goal, &self.world.simulation),
            _ => goal,
        };
        if let Err(error) = self.world.history.advance(&mut self.world.simulation, stop, STEPPING_SLICE) {
            self.set_mode(Mode::Paused);
            self.cancel_deferred();
            self.refuse(&error, "")?;
        }
        Ok(())
    }

    fn update_window(&mut self, load: EngineLoad) -> Result<(), SimulationError> {
        let version = self.world.version();
        let status = |simulation: &mut Simulation| {
            request_status(simulation, self.world.history, &self.mode, &mut self.rate_meter)
        };
        self.updater.serve(&mut self.world.simulation, version, load, status, self.send)
    }

    fn check_settling(&mut self) -> Result<(), SimulationError> {
        let Some(watch) = &mut self.settle_watch else { return Ok(()) };
        let intent = match self.mode {
            // A birth is played to its end, even if the rest of the world has settled.
            Mode::Playing(_) if self.hold_at.is_some() => return Ok(()),
            Mode::Playing(_) => PlayIntent::Watching,
            Mode::PlayingUntilSettled(_) => PlayIntent::WaitingToSettle,
            Mode::Paused | Mode::GoingTo(_) | Mode::Replaying(_) => return Ok(()),
        };
        let world = &mut self.world;
        if let Some(settling) = watch.check(&mut world.simulation, world.history, world.changes, intent) {
            // An older status must not come after this event, or it would look like a rewind.
            self.updater.send_all_answers(self.send)?;
            (self.send)(Event::Settled(settling, world.history.past(&world.simulation).map(Box::new)));
            if settling.pauses {
                self.set_mode(Mode::Paused);
            }
        }
        Ok(())
    }

    /// Pauses, and forgets what the window was sent about the previous world.
    fn reset_for_new_world(&mut self) {
        self.mode = Mode::Paused;
        self.hold_at = None;
        self.updater = ViewUpdater::new();
    }

    fn set_mode(&mut self, mode: Mode) {
        let stays_paused = self.mode.is_paused() && mode.is_paused();
        if !stays_paused {
            self.updater.invalidate_status();
            self.rate_meter = RateMeter::default();
        }
        self.mode = mode;
        self.hold_at = None;
    }
}

/// Gathers the world's status, which is complete once the engine has counted the population.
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
        is_edited: history.is_edited(),
        can_undo: history.can_undo(),
        can_redo: history.can_redo(),
        world_number: history.world_number(),
        revision: history.revision(),
        history_bytes: history.bytes(),
        history_budget: history.budget(),
    };
    Ok(simulation.request_population()?.map(move |population| WorldStatus { population, ..uncounted }))
}
