//! Catches Ctrl+C and the other ways in which a system asks a program to end, so that the work can stop cleanly.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::console::Status;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The minimum time from the first Ctrl+C to another that quits at once. A single request to end often arrives twice,
/// as it does from `timeout` or from a terminal and its shell, so a quick repeat does not mean that the user insists.
const MIN_TIME_TO_INSIST: Duration = Duration::from_secs(1);

/// Installs handlers so that Ctrl+C, SIGTERM, SIGHUP and closing a Windows console make `is_interrupted` return true.
/// A second Ctrl+C that comes at least `MIN_TIME_TO_INSIST` after the first quits at once.
pub fn catch_interrupts() -> anyhow::Result<()> {
    // The order matters. Windows calls the handler that was set last first, and that must be `hold_until_exit`, which
    // keeps the process alive.
    if cfg!(unix) {
        catch_termination()?;
    }
    ctrlc::set_handler(on_ctrl_c)?;
    if cfg!(windows) {
        catch_termination()?;
    }
    Ok(())
}

/// Returns whether the process has been asked to end.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

fn on_ctrl_c() {
    static FIRST_CTRL_C: OnceLock<Instant> = OnceLock::new();
    INTERRUPTED.store(true, Ordering::Relaxed);
    if FIRST_CTRL_C.get_or_init(Instant::now).elapsed() >= MIN_TIME_TO_INSIST {
        std::process::exit(Status::Interrupted as i32);
    }
}

/// Catches SIGTERM and SIGHUP. The ctrlc crate could catch them too, but it does not tell its handler which signal
/// came, and only a repeated Ctrl+C should quit at once.
#[cfg(unix)]
#[expect(unsafe_code, reason = "a signal's disposition can be read and set only through libc")]
fn catch_termination() -> std::io::Result<()> {
    extern "C" fn on_signal(_: libc::c_int) {
        INTERRUPTED.store(true, Ordering::Relaxed);
    }
    // SAFETY: The only handler that is installed stores to an atomic, which is safe in a signal handler.
    let replace_handler = |signal, handler| match unsafe { libc::signal(signal, handler) } {
        libc::SIG_ERR => Err(std::io::Error::last_os_error()),
        previous => Ok(previous),
    };
    let handler = on_signal as extern "C" fn(libc::c_int) as libc::sighandler_t;
    replace_handler(libc::SIGTERM, handler)?;
    // `nohup` makes a program ignore SIGHUP, and then the signal must stay ignored. `signal` tells the previous handler
    // only by replacing it, so SIGHUP is first ignored, and then caught if it was not ignored before.
    let previous = replace_handler(libc::SIGHUP, libc::SIG_IGN)?;
    if previous != libc::SIG_IGN {
        replace_handler(libc::SIGHUP, handler)?;
    }
    Ok(())
}

/// Catches the closing of the console. Windows ends the process as soon as the handler for that returns, and the ctrlc
/// crate's handler returns at once, which would leave the work no time to stop.
#[cfg(windows)]
#[expect(unsafe_code, reason = "a console's handler can be set only through the system's own call")]
fn catch_termination() -> std::io::Result<()> {
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    /// Asks the work to stop and never returns, if the console is closing, the user is logging off or the system is
    /// shutting down. The last two events have higher numbers than the first. Windows allows about five seconds for
    /// each.
    extern "system" fn hold_until_exit(event: u32) -> i32 {
        if event >= CTRL_CLOSE_EVENT {
            INTERRUPTED.store(true, Ordering::Relaxed);
            std::thread::sleep(Duration::MAX);
        }
        0
    }
    // SAFETY: The handler is a plain function, and its result of 0 passes an event on.
    match unsafe { SetConsoleCtrlHandler(Some(hold_until_exit), 1) } {
        0 => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    }
}
