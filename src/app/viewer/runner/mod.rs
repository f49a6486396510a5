//! Runs a world on a thread of its own, for any engine.
//!
//! The window sends `Request`s and never waits. Each frame it says what it is looking at, and the
//! runner answers with a summary, which is a downsampled picture of that part, once it has one that differs from the
//! last.

mod clock;
mod commands;
mod messages;
mod origin;
mod rate_meter;
mod settle_watch;
mod stroke;
mod throttle;
mod updater;
mod worker;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

pub use clock::Speed;
pub use messages::{
    Event, PatternSource, PickedCell, Queries, Request, Seek, SelectionChange, SelectionId, WorldCommand, WorldStatus,
};
pub use origin::LEAD_IN;
pub use settle_watch::Settling;
pub use stroke::StrokeKind;

use crate::engine::Backend;
use crate::world::history::History;

/// A history that outlives a runner, so that the next runner can go on from it after a lost device.
pub type SharedHistory = Arc<Mutex<History>>;

/// The window's handle to the thread that runs the world.
pub struct Runner {
    /// This is `None` only while the runner is being dropped. Closing the channel tells the thread to stop.
    requests: Option<Sender<Request>>,
    events: Receiver<Event>,
    thread: Option<JoinHandle<()>>,
    /// The number of requests that were sent since the thread was last paused with nothing to do, plus the number of
    /// events that have not been taken.
    outstanding: Arc<AtomicUsize>,
}

impl Runner {
    /// Starts the thread. `duty` is the maximum fraction of the time that it spends working. It calls `wake` whenever
    /// it has sent an event.
    pub fn start(history: SharedHistory, backend: Backend, duty: f64, wake: impl Fn() + Send + 'static) -> Self {
        let (requests, inbox) = channel();
        let (outbox, events) = channel();
        let outstanding = Arc::new(AtomicUsize::new(0));
        let counter = outstanding.clone();
        let thread = std::thread::spawn(move || {
            let send = |event| {
                counter.fetch_add(1, Ordering::SeqCst);
                if outbox.send(event).is_ok() {
                    wake();
                }
            };
            let on_idle = |finished_requests| {
                counter.fetch_sub(finished_requests, Ordering::SeqCst);
            };
            let mut history = history.lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(error) = worker::work(&mut history, &backend, duty, &inbox, &send, &on_idle) {
                send(Event::Failed(error));
            }
        });
        Self { requests: Some(requests), events, thread: Some(thread), outstanding }
    }

    pub fn send(&self, request: Request) {
        self.outstanding.fetch_add(1, Ordering::SeqCst);
        if let Some(requests) = &self.requests {
            // Sending fails only if the thread has stopped, and then `Event::Failed` says why.
            let _ = requests.send(request);
        }
    }

    /// Asks the runner to carry out a command. Whatever comes of it arrives as an event.
    pub fn ask(&self, command: WorldCommand) {
        self.send(Request::Command(command));
    }

    pub fn next_event(&self) -> Option<Event> {
        let event = self.events.try_recv().ok()?;
        self.outstanding.fetch_sub(1, Ordering::SeqCst);
        Some(event)
    }

    /// Returns whether the runner is paused, has finished every request, and has no event waiting.
    pub fn is_idle(&self) -> bool {
        self.outstanding.load(Ordering::SeqCst) == 0
    }
}

impl Drop for Runner {
    /// Lets the requests already sent finish, since one of them may be a save.
    fn drop(&mut self) {
        self.requests = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
