//! What `--engine auto` may do when a GPU cannot compile a step kernel, or computes wrong cells with it.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Records and reports the fallbacks that a backend has made.
///
/// A backend that has a `Fallback` tries the plainest kernel after a bad one, and then goes on with the CPU. All worlds
/// of the backend share one `Fallback`, so that each notice is given only once.
pub struct Fallback {
    notify: fn(&str),
    notices: Mutex<Vec<String>>,
}

impl Fallback {
    pub fn new(notify: fn(&str)) -> Self {
        Self { notify, notices: Mutex::default() }
    }

    /// Tells the user of a fallback, unless the same notice has been given before.
    pub fn report(&self, notice: String) {
        let mut notices = self.lock_notices();
        if !notices.contains(&notice) {
            (self.notify)(&notice);
            notices.push(notice);
        }
    }

    /// Returns the notices that were given after the first `count`, so that a window can show them itself.
    #[cfg(feature = "app")]
    pub fn notices_after(&self, count: usize) -> Vec<String> {
        self.lock_notices().iter().skip(count).cloned().collect()
    }

    fn lock_notices(&self) -> MutexGuard<'_, Vec<String>> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
