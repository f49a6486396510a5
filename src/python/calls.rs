//! Calls the library from Python: without the GIL, with Ctrl+C and progress, and with errors as exceptions.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyFileNotFoundError, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::{Error, ErrorKind, Progress};

/// Taking the GIL can mean waiting for another thread, so long work does that only at this interval.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// A Python function that takes the fields of a `Progress`.
pub type Callback = Option<Py<PyAny>>;

/// What the library's `_with` methods are given as their progress callback.
pub type OnProgress<'a> = &'a mut dyn FnMut(Progress) -> ControlFlow<()>;

thread_local! {
    /// The warnings that the library has logged on this thread since the last call ended.
    static NOTICES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct NoticeCollector;

impl log::Log for NoticeCollector {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("ashfield")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            add_notice(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

/// Makes the call that is under way on this thread end with a warning.
pub fn add_notice(notice: String) {
    NOTICES.with_borrow_mut(|notices| notices.push(notice));
}

/// Like `call_with`, for work that reports no progress.
pub fn call<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    call_with(py, None, |_| work())
}

/// Runs `work` without the GIL. It is cancelled if a signal's handler or the `callback` raises an exception.
pub fn call_with<T: Send>(
    py: Python<'_>,
    callback: Callback,
    work: impl FnOnce(OnProgress<'_>) -> Result<T, Error> + Send,
) -> PyResult<T> {
    static START_LOGGING: Once = Once::new();
    START_LOGGING.call_once(|| {
        if log::set_logger(&NoticeCollector).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
    });

    let mut raised = None;
    // A callback hears of the first report at once.
    let mut due = if callback.is_some() { Instant::now() } else { Instant::now() + CHECK_INTERVAL };
    let mut on_progress = |progress: Progress| {
        if Instant::now() < due {
            return ControlFlow::Continue(());
        }
        raised = Python::attach(|py| check_in(py, &callback, progress)).err();
        due = Instant::now() + CHECK_INTERVAL;
        if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| work(&mut on_progress))));

    let notices = NOTICES.take();
    let result = match (outcome, raised) {
        (Ok(Err(error)), _) if error.kind() != ErrorKind::Cancelled => Err(exception(&error)),
        (_, Some(raised)) => Err(raised),
        (Ok(result), None) => result.map_err(|error| exception(&error)),
        (Err(_), None) => Err(PyRuntimeError::new_err("ashfield has a bug, which it has described on standard error")),
    };
    for notice in notices {
        py.import("ashfield._notices")?.call_method1("warn", (notice,))?;
    }
    result
}

fn check_in(py: Python<'_>, callback: &Callback, progress: Progress) -> PyResult<()> {
    py.check_signals()?;
    if let Some(callback) = callback {
        callback.call1(py, (progress.stage.to_string(), progress.generation, progress.done, progress.finished))?;
    }
    Ok(())
}

fn exception(error: &Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::InvalidPattern | ErrorKind::Unsupported => PyValueError::new_err(message),
        ErrorKind::NotFound => PyFileNotFoundError::new_err(message),
        ErrorKind::TooLarge => PyMemoryError::new_err(message),
        ErrorKind::Io => PyOSError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// Returns the choice that is called `name`, in any letter case. `what` names the choices in an error.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let found = choices.iter().find(|(own_name, _)| own_name.eq_ignore_ascii_case(name.trim()));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        PyValueError::new_err(format!("{what} must be one of {}, not {name:?}", names.join(", ")))
    })
}

pub fn parse_edges(name: &str) -> PyResult<crate::Edges> {
    choose("edges", name, &[("wrap", crate::Edges::Wrap), ("dead", crate::Edges::Dead), ("open", crate::Edges::Open)])
}

/// Parses the name of a symmetry, a view or the like.
pub fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(name: &str) -> PyResult<T> {
    name.parse().map_err(|error| PyValueError::new_err(format!("{name:?}: {error}")))
}
