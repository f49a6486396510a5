//! Logs each time that a thread waits or keeps polling for its own latest submission. A real GPU has
//! nothing of that thread's left to do by then, and idles.
//!
//! The log does not depend on how fast the adapter is: a thread is not told that its latest submission has
//! finished until it has asked for just that.

use std::cell::Cell;
use std::io::Write;

use super::{Word, call};

/// A thread that polls fewer times in a row is only checking for a result, and not waiting.
const POLLS_THAT_WAIT: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Thread {
    /// The timeline semaphore's values for its last two submissions.
    previous: u64,
    latest: u64,
    /// Since its last submit or wait, with only the latest submission left to finish.
    polls: u32,
    has_drained: bool,
}

thread_local! {
    static THREAD: Cell<Thread> = Cell::default();
}

/// `VkTimelineSemaphoreSubmitInfo`. Every structure in a chain starts with its first two fields.
#[repr(C)]
struct Signals {
    kind: u32,
    next: *const Signals,
    wait_count: u32,
    wait_values: *const u64,
    count: u32,
    values: *const u64,
}

unsafe extern "C" {
    safe fn gettid() -> u32;
}

pub fn log(event: &str) {
    let Some(path) = std::env::var_os("DRAIN_LOG") else { return };
    let thread = if gettid() == std::process::id() { "main" } else { "other" };
    let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
    file.write_all(format!("{event} {thread}\n").as_bytes()).unwrap();
}

fn note_drain(thread: &mut Thread) {
    if !std::mem::replace(&mut thread.has_drained, true) {
        log("drain");
    }
}

/// A new device counts its submissions from the start.
pub fn forget_submissions() {
    THREAD.take();
}

pub fn note_submit([_, count, submit_info, ..]: [Word; 6]) {
    const TIMELINE_SUBMIT_INFO: u32 = 1_000_207_003;
    let mut link = if count as u32 > 0 { submit_info as *const Signals } else { std::ptr::null() };
    while !link.is_null() && unsafe { (*link).kind } != TIMELINE_SUBMIT_INFO {
        link = unsafe { (*link).next };
    }
    let Some(signals) = (unsafe { link.as_ref() }) else { return };
    let values = unsafe { std::slice::from_raw_parts(signals.values, signals.count as usize) };
    // Binary semaphores are given these two values.
    if let Some(&latest) = values.iter().find(|&&value| value != 0 && value != u64::MAX) {
        THREAD.set(Thread { previous: THREAD.get().latest, latest, ..Thread::default() });
        log("submit");
    }
}

pub fn wait(arguments: [Word; 6]) -> i32 {
    // The values are the fifth word of `VkSemaphoreWaitInfo`.
    let (mut thread, value) = (THREAD.get(), unsafe { **(arguments[1] as *const *const u64).add(4) });
    log("block");
    if value >= thread.latest && thread.latest > 0 {
        note_drain(&mut thread);
    }
    THREAD.set(Thread { polls: 0, ..thread });
    call("vkWaitSemaphores", arguments)
}

pub fn poll(arguments: [Word; 6]) -> i32 {
    let (result, mut thread) = (call("vkGetSemaphoreCounterValue", arguments), THREAD.get());
    let finished = unsafe { &mut *(arguments[2] as *mut u64) };
    if std::env::var_os("DRAIN_LOG").is_some()
        && thread.latest > 0
        && !thread.has_drained
        && *finished >= thread.previous
    {
        thread.polls += 1;
        if thread.polls >= POLLS_THAT_WAIT {
            note_drain(&mut thread);
        } else {
            *finished = (*finished).min(thread.latest - 1);
        }
        THREAD.set(thread);
    }
    result
}
