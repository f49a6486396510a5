//! The runner's thread.

use std::collections::VecDeque;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::clock::Clock;
use super::edit::Editor;
use super::viewing::{Load, Viewing};
use super::{Event, Request, Source, Status};
use crate::engine::{Backend, EngineError};
use crate::life::{Soup, grouped, with_causes};
use crate::pattern::{Encoding, OutputFile, Pattern, Preset};
use crate::render::Lookout;
use crate::universe::{Start, Universe, UniverseError, World, WorldRequest, find_pattern, reader_limits};

/// The engine works this long between looks at the requests. On a GPU, a frame waits behind two such
/// submissions at most.
const SLICE: Duration = Duration::from_millis(4);

/// The readouts' rate is taken over about this long.
const RATE_SPAN: Duration = Duration::from_secs(1);

enum Drive {
    Paused,
    Playing(Clock),
    GoingTo(u64),
}

struct Worker<'a> {
    universe: Universe,
    world: World,
    drive: Drive,
    editor: Editor,
    viewing: Viewing,
    edits: u64,
    /// Recent generations, and when they were reached.
    marks: VecDeque<(Instant, u64)>,
    tell: &'a dyn Fn(Event),
}

/// Returns when the window has gone, or the device has.
pub fn work(
    world: World,
    backend: &Backend,
    duty: f64,
    requests: &Receiver<Request>,
    tell: &dyn Fn(Event),
) -> Result<(), UniverseError> {
    let universe = Universe::new(&world, backend)?;
    tell(Event::Loaded(world.clone()));
    let (editor, viewing, marks) = (Editor::default(), Viewing::new(), VecDeque::new());
    let mut worker = Worker { universe, world, drive: Drive::Paused, editor, viewing, edits: 0, marks, tell };
    let mut resume_at = Some(Instant::now());
    loop {
        let wait = resume_at.map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
        let first = match requests.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            received => received.ok(),
        };
        let started = Instant::now();
        first.into_iter().chain(requests.try_iter()).try_for_each(|request| worker.handle(request))?;
        let next_due = worker.step_and_show()?;
        if duty < 1.0 {
            worker.universe.synchronise()?;
            std::thread::sleep(started.elapsed().mul_f64(1.0 / duty - 1.0));
        }
        resume_at = next_due;
    }
}

impl Worker<'_> {
    /// Does a slice of work, and returns when there will be more.
    fn step_and_show(&mut self) -> Result<Option<Instant>, UniverseError> {
        let (now, generation) = (Instant::now(), self.universe.generation());
        let goal = match &mut self.drive {
            Drive::Paused => generation,
            Drive::Playing(clock) => clock.goal(generation, now),
            Drive::GoingTo(goal) => *goal,
        };
        if let Err(error) = self.advance(goal) {
            self.set_drive(Drive::Paused);
            self.refuse(&error, "")?;
        }
        let is_behind = self.universe.generation() < goal;
        let (load, next_due) = match &self.drive {
            Drive::Playing(clock) if !is_behind && goal < u64::MAX => (Load::Easy, Some(clock.next_due())),
            Drive::Playing(_) | Drive::GoingTo(_) if is_behind => (Load::Busy, Some(now)),
            _ => {
                self.set_drive(Drive::Paused);
                (Load::Paused, None)
            }
        };

        let Self { universe, viewing, drive, marks, tell, .. } = self;
        let version = (self.edits, universe.generation());
        viewing.serve(universe, (version, load), tell, |universe| {
            status(universe, drive, marks).map(Event::Status).map(*tell)
        })?;
        Ok(next_due)
    }

    fn advance(&mut self, goal: u64) -> Result<(), UniverseError> {
        let next_edit = self.editor.replay(&mut self.universe)?;
        self.universe.advance(goal.min(next_edit.unwrap_or(goal)), SLICE)?;
        self.editor.replay(&mut self.universe).map(drop)
    }

    fn clear(&mut self) -> Result<(), UniverseError> {
        let (universe, start) = (&mut self.universe, Start::Soup(Soup::EMPTY));
        let (size, origin, edges, rule) =
            (universe.size(), universe.extent().corner(), universe.edges(), universe.rule().clone());
        (self.world, self.editor) = (World { start, size, origin, edges, rule }, Editor::default());
        self.edits += 1;
        universe.clear()
    }

    fn set_drive(&mut self, drive: Drive) {
        if !matches!((&self.drive, &drive), (Drive::Paused, Drive::Paused)) {
            self.viewing.forget_count();
            self.marks.clear();
        }
        self.drive = drive;
    }

    /// Tells the user why something failed. The error is passed on only if nothing can work any more.
    fn refuse(&self, error: &dyn Error, subject: &str) -> Result<(), UniverseError> {
        self.universe.backend().device().map_or(Ok(()), |gpu| gpu.check()).map_err(EngineError::from)?;
        (self.tell)(Event::Refused(format!("{subject}{}", with_causes(error))));
        Ok(())
    }

    fn handle(&mut self, request: Request) -> Result<(), UniverseError> {
        let subject = match &request {
            Request::Open(Source::Named(path)) | Request::Save(path) => format!("{}: ", path.display()),
            Request::Open(Source::Clipboard(_)) => "The clipboard: ".into(),
            _ => String::new(),
        };
        self.try_to_handle(request).or_else(|error| self.refuse(&*error, &subject))
    }

    fn try_to_handle(&mut self, request: Request) -> Result<(), Box<dyn Error>> {
        let generation = self.universe.generation();
        match (request, &mut self.drive) {
            (Request::Look(sight, pointer), _) => self.viewing.look(sight, pointer),
            (Request::Play(speed), Drive::Playing(clock)) => clock.set_speed(speed),
            (Request::Play(speed), _) => self.set_drive(Drive::Playing(Clock::new(speed, generation, Instant::now()))),
            (Request::Scout(camera), _) => (self.tell)(Event::Scouted(Lookout::take(&mut self.universe, camera)?)),
            (Request::Pause, _) => self.set_drive(Drive::Paused),
            (Request::Step(count), Drive::GoingTo(goal)) => *goal = goal.saturating_add(count),
            (Request::Step(count), _) => self.set_drive(Drive::GoingTo(generation.saturating_add(count))),
            (Request::GoTo(goal), _) => self.go_to(goal)?,
            (Request::Load(world), _) => self.load(world)?,
            (Request::Open(source), _) => self.open(source)?,
            (Request::Save(path), _) => self.save(&path)?,
            (Request::Clear, _) => self.clear()?,
            (Request::Edit(edit), _) => {
                self.edits += 1;
                self.editor.make(edit, &mut self.universe)?;
            }
        }
        Ok(())
    }

    fn go_to(&mut self, goal: u64) -> Result<(), UniverseError> {
        if goal < self.universe.generation() || goal == 0 {
            self.edits += 1;
            self.universe.replace(&self.world)?;
            self.editor.rewind(goal.max(self.universe.generation()));
        }
        if goal != 0 && goal < self.universe.generation() {
            (self.tell)(Event::Notice(format!(
                "This world starts at generation {}.",
                grouped(self.universe.generation())
            )));
        }
        self.set_drive(Drive::GoingTo(goal));
        Ok(())
    }

    fn load(&mut self, world: World) -> Result<(), UniverseError> {
        self.edits += 1;
        self.universe.replace(&world)?;
        (self.drive, self.viewing, self.world) = (Drive::Paused, Viewing::new(), world.clone());
        self.editor = Editor::default();
        (self.tell)(Event::Loaded(world));
        Ok(())
    }

    fn open(&mut self, source: Source) -> Result<(), Box<dyn Error>> {
        let (pattern, name) = match source {
            Source::Named(path) => (find_pattern(&path)?, path.display().to_string()),
            Source::Preset(name) => {
                (Pattern::from_preset(Preset::named(name).ok_or("there is no such preset")?), name.into())
            }
            Source::Clipboard(text) => (Pattern::from_text(&text, reader_limits())?, "-".into()),
        };
        let request = WorldRequest { pattern: Some((Arc::new(pattern), name)), ..WorldRequest::default() };
        let (world, notices) = request.resolve(self.universe.backend())?;
        self.load(world)?;
        notices.into_iter().map(Event::Notice).for_each(self.tell);
        Ok(())
    }

    fn save(&mut self, path: &Path) -> Result<(), UniverseError> {
        let (encoding, mut file) = (Encoding::of_path(path)?, OutputFile::create(path)?);
        let notices = self.universe.save(&mut file, encoding)?;
        file.finish()?;
        (self.tell)(Event::Saved);
        notices.into_iter().chain([format!("Saved {}", path.display())]).map(Event::Notice).for_each(self.tell);
        Ok(())
    }
}

fn status(
    universe: &mut Universe,
    drive: &Drive,
    marks: &mut VecDeque<(Instant, u64)>,
) -> Result<Status, UniverseError> {
    let (now, generation) = (Instant::now(), universe.generation());
    while marks.get(1).is_some_and(|mark| now - mark.0 > RATE_SPAN) {
        marks.pop_front();
    }
    let rate = marks
        .front()
        .map(|&(then, earlier)| generation.saturating_sub(earlier) as f64 / (now - then).as_secs_f64().max(1e-3));
    marks.push_back((now, generation));
    Ok(Status {
        generation,
        population: universe.population()?,
        extent: universe.extent(),
        size: universe.size(),
        edges: universe.edges(),
        rule: universe.rule().clone(),
        is_playing: matches!(drive, Drive::Playing(_)),
        goal: if let Drive::GoingTo(goal) = drive { Some(*goal) } else { None },
        generations_per_second: rate.filter(|_| !matches!(drive, Drive::Paused)).unwrap_or(0.0),
    })
}
