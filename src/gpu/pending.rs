//! A result that has been asked for, and may still be on its way from the GPU.

use std::sync::Arc;

use super::GpuError;

/// A queue's submissions, numbered from 0. They finish in order.
pub(super) trait Timeline: Send + Sync {
    fn has_finished(&self, submission: u64) -> bool;

    /// Submits what is recorded, and waits for this submission.
    fn wait_for(&self, submission: u64) -> Result<(), GpuError>;
}

/// A result that may still be on its way from the GPU. It describes the moment at which it was requested, whatever is
/// queued after it.
#[must_use = "the work is wasted unless its result is collected"]
pub struct Pending<T>(PendingState<T>);

type Fetch<T> = Box<dyn FnOnce() -> Result<T, GpuError> + Send>;

enum PendingState<T> {
    Ready(T),
    /// `fetch` can run once the queue has finished the submission of this number.
    Queued {
        queue: Arc<dyn Timeline>,
        submission: u64,
        fetch: Fetch<T>,
    },
}

impl<T: Send + 'static> Pending<T> {
    pub fn ready(value: T) -> Self {
        Self(PendingState::Ready(value))
    }

    pub(super) fn queued(
        queue: Arc<dyn Timeline>,
        submission: u64,
        fetch: impl FnOnce() -> Result<T, GpuError> + Send + 'static,
    ) -> Self {
        Self(PendingState::Queued { queue, submission, fetch: Box::new(fetch) })
    }

    /// Whether `wait` would return at once.
    pub fn is_ready(&self) -> bool {
        self.awaited().is_none_or(|(queue, submission)| queue.has_finished(submission))
    }

    /// Submits everything that the queue has recorded, and waits only until this result is ready.
    pub fn wait(self) -> Result<T, GpuError> {
        match self.0 {
            PendingState::Ready(value) => Ok(value),
            PendingState::Queued { queue, submission, fetch } => {
                queue.wait_for(submission)?;
                fetch()
            }
        }
    }

    pub fn map<U: Send + 'static>(self, change: impl FnOnce(T) -> U + Send + 'static) -> Pending<U> {
        Pending::after(self.awaited(), move || self.wait().map(change))
    }

    /// Combines two results into a pair. If both are queued, they must be on the same queue.
    pub fn zip<U: Send + 'static>(self, other: Pending<U>) -> Pending<(T, U)> {
        let last = self.awaited().into_iter().chain(other.awaited()).max_by_key(|&(_, submission)| submission);
        Pending::after(last, move || Ok((self.wait()?, other.wait()?)))
    }

    /// Combines results into a list. All of the queued ones must be on the same queue.
    pub fn all(parts: Vec<Self>) -> Pending<Vec<T>> {
        let last = parts.iter().filter_map(Self::awaited).max_by_key(|&(_, submission)| submission);
        Pending::after(last, move || parts.into_iter().map(Self::wait).collect())
    }

    /// Returns the queue and the number of the submission that this result waits for, or `None` if the result is
    /// already on the host.
    fn awaited(&self) -> Option<(Arc<dyn Timeline>, u64)> {
        match &self.0 {
            PendingState::Ready(_) => None,
            PendingState::Queued { queue, submission, .. } => Some((queue.clone(), *submission)),
        }
    }

    /// Returns a result that runs `fetch` after the `awaited` submission. With nothing to wait for, `fetch` runs at
    /// once.
    fn after(
        awaited: Option<(Arc<dyn Timeline>, u64)>,
        fetch: impl FnOnce() -> Result<T, GpuError> + Send + 'static,
    ) -> Self {
        match awaited {
            Some((queue, submission)) => Self::queued(queue, submission, fetch),
            None => Self::ready(fetch().expect("waiting for a ready result does not fail")),
        }
    }
}
