//! How much of the host's memory is free, and how much of that grids may take.

use std::path::{Path, PathBuf};

use sysinfo::System;

/// The number of free bytes that is assumed if the system or a driver gives no figure.
pub const ASSUMED_FREE_BYTES: u64 = 2 << 30;

/// The reserve is the free memory divided by this, but at least `MIN_RESERVE_BYTES`.
const RESERVE_DIVISOR: u64 = 32;
const MIN_RESERVE_BYTES: u64 = 128 << 20;

/// Returns the number of bytes that grids may take.
pub fn budget() -> u64 {
    minus_reserve(free())
}

/// Returns `free` bytes minus a reserve for the program itself, its buffers and its pictures. The reserve never takes
/// more than half.
pub fn minus_reserve(free: u64) -> u64 {
    let reserve = (free / RESERVE_DIVISOR).max(MIN_RESERVE_BYTES).min(free / 2);
    free - reserve
}

/// Returns the bytes of free RAM, or what is left of the container's or the job's limit if that is less.
pub fn free() -> u64 {
    measure_free().unwrap_or(ASSUMED_FREE_BYTES)
}

fn measure_free() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own_groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let left = left_in_cgroups(Path::new("/sys/fs/cgroup"), &own_groups).unwrap_or(u64::MAX);
    // On macOS the available memory includes the pages that other programs are using, so the result is also
    // limited to the memory that is unused.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(system.available_memory().min(unused).min(left))
}

/// Returns the fewest bytes that are left in any Linux control group that contains this process, or `None` if none has
/// a limit. `own_groups` is the text of /proc/self/cgroup.
///
/// The enclosing groups count too, because a batch system limits a job as a whole, including its other tasks.
fn left_in_cgroups(root: &Path, own_groups: &str) -> Option<u64> {
    own_groups.lines().filter_map(|line| left_in_hierarchy(root, line)).min()
}

/// Returns the fewest bytes that are left in the group that `line` names, or in any of its ancestors. The line has the
/// form `id:controllers:group`.
fn left_in_hierarchy(root: &Path, line: &str) -> Option<u64> {
    let (_id, rest) = line.split_once(':')?;
    let (controllers, group) = rest.split_once(':')?;
    let hierarchy = if controllers.is_empty() {
        // Version 2 of control groups has a single hierarchy, whose line names no controllers.
        CgroupHierarchy { folder: root.to_owned(), limit_file: "memory.max", usage_key: "anon " }
    } else if controllers.split(',').any(|name| name == "memory") {
        CgroupHierarchy { folder: root.join("memory"), limit_file: "memory.limit_in_bytes", usage_key: "total_rss " }
    } else {
        return None;
    };
    Path::new(group.trim_start_matches('/')).ancestors().filter_map(|group| hierarchy.left_in_group(group)).min()
}

/// Where a hierarchy of control groups keeps its figures for memory.
struct CgroupHierarchy {
    folder: PathBuf,
    limit_file: &'static str,
    /// The start of the line in `memory.stat` that gives the memory in use. A group's own total is not used, because it
    /// includes cached files, which the system frees on demand.
    usage_key: &'static str,
}

impl CgroupHierarchy {
    /// Returns the bytes that are left of one group's limit, or `None` if it has no limit or cannot be read.
    fn left_in_group(&self, group: &Path) -> Option<u64> {
        let read = |name: &str| std::fs::read_to_string(self.folder.join(group).join(name)).ok();
        let limit: u64 = read(self.limit_file)?.trim().parse().ok()?;
        let used = read("memory.stat")?.lines().find_map(|line| line.strip_prefix(self.usage_key)?.parse().ok());
        Some(limit.saturating_sub(used.unwrap_or(0)))
    }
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
