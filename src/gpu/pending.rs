//! A result that has been asked for, and may still be on its way from the GPU.

use super::{CommandQueue, GpuError};

/// It describes the moment at which it was asked for, whatever is queued after it.
#[must_use = "the work is wasted unless its result is collected"]
pub struct Pending<T>(State<T>);

type Fetch<T> = Box<dyn FnOnce() -> Result<T, GpuError> + Send>;

enum State<T> {
    Ready(T),
    /// `fetch` can run once the queue has finished the submission of this number.
    Queued {
        queue: CommandQueue,
        submission: u64,
        fetch: Fetch<T>,
    },
}

impl<T: Send + 'static> Pending<T> {
    pub fn ready(value: T) -> Self {
        Self(State::Ready(value))
    }

    pub(super) fn queued(
        queue: &CommandQueue,
        submission: u64,
        fetch: impl FnOnce() -> Result<T, GpuError> + Send + 'static,
    ) -> Self {
        Self(State::Queued { queue: queue.clone(), submission, fetch: Box::new(fetch) })
    }

    /// Whether `wait` would return at once.
    pub fn is_ready(&self) -> bool {
        self.awaited().is_none_or(|(queue, submission)| queue.has_finished(submission))
    }

    /// Submits all that the queue has recorded, and waits for this result alone.
    pub fn wait(self) -> Result<T, GpuError> {
        match self.0 {
            State::Ready(value) => Ok(value),
            State::Queued { queue, submission, fetch } => queue.wait_for(submission).and_then(|()| fetch()),
        }
    }

    pub fn map<U: Send + 'static>(self, change: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        Pending::after(self.awaited(), move || self.wait().map(change))
    }

    /// Both must come from the same queue, if from any.
    pub fn zip<U: Send + 'static>(self, other: Pending<U>) -> Pending<(T, U)> {
        let last = self.awaited().into_iter().chain(other.awaited()).max_by_key(|&(_, submission)| submission);
        Pending::after(last, move || Ok((self.wait()?, other.wait()?)))
    }

    /// All must come from the same queue, if from any.
    pub fn all(parts: Vec<Self>) -> Pending<Vec<T>> {
        let last = parts.iter().filter_map(Self::awaited).max_by_key(|&(_, submission)| submission);
        Pending::after(last, move || parts.into_iter().map(Self::wait).collect())
    }

    fn awaited(&self) -> Option<(CommandQueue, u64)> {
        match &self.0 {
            State::Ready(_) => None,
            State::Queued { queue, submission, .. } => Some((queue.clone(), *submission)),
        }
    }

    fn after(
        awaited: Option<(CommandQueue, u64)>,
        fetch: impl FnOnce() -> Result<T, GpuError> + Send + 'static,
    ) -> Self {
        match awaited {
            Some((queue, submission)) => Self::queued(&queue, submission, fetch),
            None => Self::ready(fetch().expect("waiting for a ready result does not fail")),
        }
    }
}
