//! Runs a world on a thread of its own, for any engine.
//!
//! The window sends `Request`s and never waits. Each frame it says what it is looking at, and the
//! runner answers with a picture once it has one that differs from the last.

mod clock;
mod errands;
mod messages;
mod origin;
mod stroke;
mod time_share;
mod viewing;
mod worker;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

pub use clock::Speed;
pub use messages::{Errand, Event, Queries, Request, Source, Status, Travel};
pub use stroke::Pen;

use crate::engine::Backend;
use crate::universe::History;

/// It outlives a runner, so that the next can go on from it after a lost device.
pub type SharedHistory = Arc<Mutex<History>>;

pub struct Runner {
    requests: Option<Sender<Request>>,
    events: Receiver<Event>,
    thread: Option<JoinHandle<()>>,
}

impl Runner {
    /// It works for at most `duty` of the time, and calls `wake` when it has news.
    pub fn start(history: SharedHistory, backend: Backend, duty: f64, wake: impl Fn() + Send + 'static) -> Self {
        let ((requests, inbox), (outbox, events)) = (channel(), channel());
        let tell = move |event| {
            if outbox.send(event).is_ok() {
                wake();
            }
        };
        let thread = std::thread::spawn(move || {
            let mut history = history.lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(error) = worker::work(&mut history, &backend, duty, &inbox, &tell) {
                tell(Event::Failed(error));
            }
        });
        Self { requests: Some(requests), events, thread: Some(thread) }
    }

    pub fn send(&self, request: Request) {
        // If the thread has stopped, `Event::Failed` says why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request).is_ok());
    }

    pub fn ask(&self, errand: Errand) {
        self.send(Request::Errand(errand));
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
