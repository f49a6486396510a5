//! Runs a world on a thread of its own, for any engine.
//!
//! The window sends `Request`s and never waits. Each frame it says what it is looking at, and the
//! runner answers with a picture once it has one that differs from the last.

mod clock;
mod edit;
mod viewing;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

pub use clock::Speed;
pub use edit::{Edit, Pen};

use crate::engine::Backend;
use crate::life::{Edges, Point, Rect, Rule, Size};
use crate::render::{Camera, Lookout, Picture, Sight};
use crate::universe::{Population, UniverseError, World};

pub enum Request {
    Play(Speed),
    Pause,
    /// Pauses, after this many generations more.
    Step(u64),
    /// Pauses at this generation. An earlier one is reached from the start, with the edits made by then.
    GoTo(u64),
    /// Starts another world.
    Load(World),
    /// Reads a pattern and starts it.
    Open(Source),
    Edit(Edit),
    /// Starts again from an empty grid of the same kind.
    Clear,
    Save(PathBuf),
    /// Asks for the next picture, and for the state of the cell under the pointer.
    Look(Sight, Option<Point>),
    /// Asks where the world is lively.
    Scout(Camera),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A file, or anything else that the command line takes for a pattern.
    Named(PathBuf),
    Preset(&'static str),
    Clipboard(String),
}

pub enum Event {
    /// A new world has started. Its first status and pictures follow.
    Loaded(World),
    Status(Status),
    Detail(Picture),
    Overview(Picture),
    Scouted(Lookout),
    /// A cell and its state.
    Probed(Point, u8),
    Notice(String),
    /// A request could not be done, and the world goes on as it was.
    Refused(String),
    Saved,
    /// The runner has stopped for good.
    Failed(UniverseError),
}

/// The world at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub generation: u64,
    pub population: Population,
    pub extent: Rect,
    pub size: Size,
    pub edges: Edges,
    pub rule: Rule,
    pub is_playing: bool,
    /// The generation that it is on its way to.
    pub goal: Option<u64>,
    pub generations_per_second: f64,
}

impl Status {
    /// What there is to see: the grid, or on the open plane the live cells.
    pub fn subject(&self) -> Rect {
        match self.edges {
            Edges::Open => self.population.bounds.unwrap_or(Size::square(32).centred()),
            _ => self.extent,
        }
    }
}

pub struct Runner {
    requests: Option<Sender<Request>>,
    events: Receiver<Event>,
    thread: Option<JoinHandle<()>>,
}

impl Runner {
    /// It works for at most `duty` of the time, and calls `wake` when it has news.
    pub fn start(world: World, backend: Backend, duty: f64, wake: impl Fn() + Send + 'static) -> Self {
        let ((requests, inbox), (outbox, events)) = (channel(), channel());
        let tell = move |event| {
            if outbox.send(event).is_ok() {
                wake();
            }
        };
        let thread = std::thread::spawn(move || {
            if let Err(error) = worker::work(world, &backend, duty, &inbox, &tell) {
                tell(Event::Failed(error));
            }
        });
        Self { requests: Some(requests), events, thread: Some(thread) }
    }

    pub fn send(&self, request: Request) {
        // If the thread has stopped, `Event::Failed` says why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
    }

    pub fn next_event(&self) -> Option<Event> {
        self.events.try_recv().ok()
    }
}

impl Drop for Runner {
    /// Lets the requests already sent finish, since one of them may be a save.
    fn drop(&mut self) {
        self.requests = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
