//! Ctrl+C, and the other ways in which a system asks a program to end.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::console::Status;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// One request to end often arrives twice, as from `timeout` or from a terminal and its shell. Only a Ctrl+C that comes
/// this long after the first is the user's own wish not to wait.
const MIN_TIME_TO_INSIST: Duration = Duration::from_secs(1);

/// From now on Ctrl+C, SIGTERM, SIGHUP and closing a Windows console ask the work to stop. A second Ctrl+C, clearly
/// later than the first, quits at once.
pub fn catch_interrupts() -> anyhow::Result<()> {
    // On Windows the handler that is set last is called first, and that must be the one that holds the process.
    if cfg!(unix) {
        catch_termination()?;
    }
    ctrlc::set_handler(on_ctrl_c)?;
    if cfg!(windows) {
        catch_termination()?;
    }
    Ok(())
}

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

/// ctrlc could catch these signals too, but it does not tell its handler which one came.
#[cfg(unix)]
#[expect(unsafe_code, reason = "a signal's disposition can be read and set only through libc")]
fn catch_termination() -> std::io::Result<()> {
    extern "C" fn on_signal(_: libc::c_int) {
        INTERRUPTED.store(true, Ordering::Relaxed);
    }
    // SAFETY: The only handler that is installed stores to an atomic, which is safe in a signal handler.
    let set = |signal, handler| match unsafe { libc::signal(signal, handler) } {
        libc::SIG_ERR => Err(std::io::Error::last_os_error()),
        earlier => Ok(earlier),
    };
    let handler = on_signal as extern "C" fn(libc::c_int) as libc::sighandler_t;
    set(libc::SIGTERM, handler)?;
    // `nohup` ignores SIGHUP before it starts a program, and that must stay so.
    if set(libc::SIGHUP, libc::SIG_IGN)? != libc::SIG_IGN {
        set(libc::SIGHUP, handler)?;
    }
    Ok(())
}

/// When a console closes, Windows ends the process as soon as the handler returns, and ctrlc's returns at once.
#[cfg(windows)]
#[expect(unsafe_code, reason = "a console's handler can be set only through the system's own call")]
fn catch_termination() -> std::io::Result<()> {
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    /// Logging off and shutting down have higher numbers. Windows allows about five seconds for each.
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
