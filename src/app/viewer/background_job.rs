//! Runs work on a thread of its own, and wakes the window whenever that work has something to say.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use crate::world::progress::StopSignal;

/// The window's handle on a job. Dropping it asks the job to stop, without waiting for that.
pub struct BackgroundJob<Message> {
    messages: Receiver<Message>,
    stop: Arc<StopSignal>,
    /// The job's thread, until it has been waited for.
    thread: Option<JoinHandle<()>>,
}

/// The job's line to the window.
pub struct JobLink<Message> {
    messages: Sender<Message>,
    stop: Arc<StopSignal>,
    context: egui::Context,
}

impl<Message: Send + 'static> BackgroundJob<Message> {
    /// Starts a job that sends any number of messages.
    pub fn start(context: &egui::Context, work: impl FnOnce(&JobLink<Message>) + Send + 'static) -> Self {
        let (sender, messages) = channel();
        let stop = Arc::new(StopSignal::default());
        let link = JobLink { messages: sender, stop: stop.clone(), context: context.clone() };
        Self { messages, stop, thread: Some(std::thread::spawn(move || work(&link))) }
    }

    /// Starts a job whose only message is its result.
    pub fn for_result(context: &egui::Context, work: impl FnOnce() -> Message + Send + 'static) -> Self {
        Self::start(context, |link| link.send(work()))
    }
}

impl<Message> BackgroundJob<Message> {
    /// Returns the oldest message that has not been taken yet. It never waits.
    pub fn next_message(&self) -> Option<Message> {
        self.messages.try_recv().ok()
    }

    /// Whether the job's thread has ended. Its messages may still be waiting to be taken.
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Asks the job to stop. It can still send messages until it has.
    pub fn stop(&self) {
        self.stop.stop();
    }

    pub fn stop_and_wait(&mut self) {
        self.stop();
        if let Some(thread) = self.thread.take() {
            // A job that has panicked has printed why, and holds nothing any more.
            let _ = thread.join();
        }
    }
}

impl<Message> Drop for BackgroundJob<Message> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<Message> JobLink<Message> {
    /// Sends a message, unless the window has dropped the job.
    pub fn send(&self, message: Message) {
        if self.messages.send(message).is_ok() {
            self.context.request_repaint();
        }
    }

    pub fn stop_signal(&self) -> &StopSignal {
        &self.stop
    }
}
