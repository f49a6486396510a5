//! Ctrl+C, and the other ways in which a system asks a program to end.

use std::sync::atomic::{AtomicBool, Ordering};

use super::console::Status;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on Ctrl+C, SIGTERM, SIGHUP and closing a Windows console ask the work to stop. A second one
/// quits at once.
pub fn catch_interrupts() -> anyhow::Result<()> {
    let on_interrupt = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Status::Interrupted as i32);
        }
    };
    Ok(set_handler(on_interrupt)?)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// `nohup` ignores SIGHUP before it starts a program, and ctrlc would undo that.
#[cfg(unix)]
#[expect(unsafe_code, reason = "a signal's disposition can be read only through libc")]
fn set_handler(handler: fn()) -> Result<(), ctrlc::Error> {
    // SAFETY: Ignoring a signal installs no code.
    let ignore_hangup = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore_hangup() == libc::SIG_IGN;
    ctrlc::set_handler(handler)?;
    if was_ignored {
        ignore_hangup();
    }
    Ok(())
}

/// When a console closes, Windows ends the process as soon as the handler returns, and ctrlc's returns at once.
#[cfg(windows)]
#[expect(unsafe_code, reason = "a console's handler can be set only through the system's own call")]
fn set_handler(handler: fn()) -> Result<(), ctrlc::Error> {
    use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

    /// Logging off and shutting down have higher numbers. Windows allows about five seconds for each.
    extern "system" fn hold_until_exit(event: u32) -> i32 {
        if event >= CTRL_CLOSE_EVENT {
            INTERRUPTED.store(true, Ordering::Relaxed);
            std::thread::sleep(std::time::Duration::MAX);
        }
        0
    }
    ctrlc::set_handler(handler)?;
    // SAFETY: The handler is a plain function. The last one set is called first, and 0 passes an event on.
    match unsafe { SetConsoleCtrlHandler(Some(hold_until_exit), 1) } {
        0 => Err(ctrlc::Error::System(std::io::Error::last_os_error())),
        _ => Ok(()),
    }
}
