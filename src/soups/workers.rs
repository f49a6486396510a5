//! Runs workers on threads of their own, while the calling thread collects what they send and reports progress.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::support::threads::ThreadError;
use crate::world::progress::StopSignal;

/// The longest time for which the calling thread waits for a message before it reports progress anyway.
const REPORT_INTERVAL: Duration = Duration::from_millis(25);

/// The work of one thread. It should return soon after the stop signal is set.
pub type Worker<'a, Message, Error> = Box<dyn FnOnce(&Outbox<Message, Error>) -> Result<(), Error> + Send + 'a>;

/// A worker's line to the calling thread.
pub struct Outbox<Message, Error>(Sender<Result<Message, Error>>);

impl<Message, Error> Outbox<Message, Error> {
    pub fn send(&self, message: Message) {
        self.post(Ok(message));
    }

    fn post(&self, outcome: Result<Message, Error>) {
        // Sending fails only if the calling thread has panicked, and then nobody wants the message.
        let _ = self.0.send(outcome);
    }
}

/// Runs the workers until all have returned. `on_message` is called on this thread with each message, and with `None`
/// whenever there has been none for a while.
///
/// The first error, whether a worker's or that of `on_message`, sets `stop` and is the result. Messages that arrive
/// after it are still delivered, so that no finished work is lost.
pub fn run_workers<Message: Send, Error: Send + From<ThreadError>>(
    workers: Vec<Worker<'_, Message, Error>>,
    stop: &StopSignal,
    mut on_message: impl FnMut(Option<Message>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        for worker in workers {
            let outbox = Outbox(sender.clone());
            let work = move || {
                if let Err(error) = worker(&outbox) {
                    outbox.post(Err(error));
                }
            };
            if let Err(error) = std::thread::Builder::new().spawn_scoped(scope, work) {
                stop.stop();
                return Err(ThreadError(error.to_string()).into());
            }
        }
        drop(sender);

        let mut outcome = Ok(());
        loop {
            let handled = match receiver.recv_timeout(REPORT_INTERVAL) {
                Ok(Ok(message)) => on_message(Some(message)),
                Ok(Err(error)) => Err(error),
                Err(RecvTimeoutError::Timeout) => on_message(None),
                Err(RecvTimeoutError::Disconnected) => return outcome,
            };
            if handled.is_err() && outcome.is_ok() {
                stop.stop();
                outcome = handled;
            }
        }
    })
}
