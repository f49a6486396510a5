//! How much of the host's memory is free, and how much of that grids may take.

use std::path::Path;

use sysinfo::System;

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
    let own_groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let left = left_in_cgroups(Path::new("/sys/fs/cgroup"), &own_groups).unwrap_or(u64::MAX);
    // On macOS the available memory includes the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(system.available_memory().min(unused).min(left))
}

/// The least that any of Linux's control groups round this process has left. A batch system limits a job as a whole, so
/// the job's other tasks count too. `own_groups` is the text of /proc/self/cgroup.
fn left_in_cgroups(root: &Path, own_groups: &str) -> Option<u64> {
    let left_in_hierarchy = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        // The figure that a group gives for its use includes cached files, which the system frees on demand.
        let (top, limit_file, use_key) = match controllers {
            "" => (root.to_owned(), "memory.max", "anon "),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes", "total_rss ")
            }
            _ => return None,
        };
        let left_in_group = |group: &Path| {
            let read = |name: &str| std::fs::read_to_string(top.join(group).join(name)).ok();
            let limit: u64 = read(limit_file)?.trim().parse().ok()?;
            let used = read("memory.stat")?.lines().find_map(|line| line.strip_prefix(use_key)?.parse().ok());
            Some(limit.saturating_sub(used.unwrap_or(0)))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(left_in_group).min()
    };
    own_groups.lines().filter_map(left_in_hierarchy).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jobs_other_tasks_count_against_its_limit() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        write("job/memory.max", "1000\n");
        write("job/memory.stat", "anon 700\nfile 200\nanon_thp 5\n");
        write("job/task/memory.max", "max\n");
        write("job/task/memory.stat", "anon 100\n");
        assert_eq!(left_in_cgroups(root.path(), "0::/job/task\n"), Some(300));

        write("memory/job/memory.limit_in_bytes", "1000\n");
        write("memory/job/memory.stat", "rss 0\ntotal_rss 600\n");
        assert_eq!(left_in_cgroups(root.path(), "5:cpu:/job\n4:memory:/job/task\n"), Some(400));
        assert_eq!(left_in_cgroups(root.path(), "0::/other\n"), None);
    }
}
