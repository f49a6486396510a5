//! How much of the host's memory is free, and how much of that grids may take.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The free bytes that are assumed where the system or a driver gives no figure.
pub const UNKNOWN: u64 = 2 << 30;

/// The bytes that grids may take.
pub fn budget() -> u64 {
    less_reserve(free())
}

/// Keeps some of `free` back for the program itself, its buffers and its pictures.
pub fn less_reserve(free: u64) -> u64 {
    free - (free / 32).max(128 << 20).min(free / 2)
}

/// Free RAM, or what is left of the container's or the job's limit.
pub fn free() -> u64 {
    measure_free().unwrap_or(UNKNOWN)
}

fn measure_free() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let limits = system.process(own).and_then(sysinfo::Process::cgroup_limits);
    // The group's own figure for free memory counts cached files as taken.
    let left = limits.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // On macOS the available memory includes the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(system.available_memory().min(unused).min(left))
}
