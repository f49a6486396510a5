//! wgpu reports faults by callback or by panic. Both become an error here, and the first one is kept.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use super::GpuError;

/// The first error on a device. No result that follows the error can be trusted. Clones share the same error.
#[derive(Clone, Default)]
pub(super) struct FatalError(Arc<OnceLock<GpuError>>);

impl FatalError {
    pub(super) fn set(&self, error: GpuError) {
        self.0.get_or_init(|| error);
    }

    pub(super) fn check(&self) -> Result<(), GpuError> {
        match self.0.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    /// Runs `call` unless the device has failed. A panic in it means that the device is lost.
    pub(super) fn catch_device_loss<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.check()?;
        let result = catch_panic(call)
            .ok_or_else(|| self.0.get_or_init(|| GpuError::Lost("the device was lost".into())).clone());
        // The call may have reported an error by callback even though it returned.
        self.check()?;
        result
    }
}

thread_local! {
    /// Whether this thread is inside `catch_panic`.
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Installs a panic hook that logs, instead of printing, the panics that are caught here and become errors.
#[cfg(feature = "app")]
pub fn silence_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| if IS_CATCHING.get() { log::warn!("{panic}") } else { report(panic) }));
}

/// Returns the result of `call`, or `None` if it panics.
pub(super) fn catch_panic<T>(call: impl FnOnce() -> T) -> Option<T> {
    IS_CATCHING.set(true);
    let result = catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(false);
    result.ok()
}
