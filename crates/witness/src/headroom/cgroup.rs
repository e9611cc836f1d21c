//! The memory limits of Linux's control groups, which containers and systemd set.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A group with a limit, which this process is in.
struct Group {
    folder: PathBuf,
    limit: u64,
    /// The line of `memory.stat` that counts what the kernel cannot reclaim without swap.
    usage_key: &'static str,
}

/// Whether every group of this process has so many bytes free.
pub fn has_free(bytes: u64) -> bool {
    static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
        let memberships = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        limited_groups(Path::new("/sys/fs/cgroup"), &memberships)
    });
    !cfg!(target_os = "linux") || GROUPS.iter().all(|group| group.free() >= bytes)
}

/// The groups of `memberships` that have a limit, and their ancestors that do.
fn limited_groups(mount: &Path, memberships: &str) -> Vec<Group> {
    /// Version 1 writes "no limit" as a number near 2^63.
    const UNLIMITED: u64 = 1 << 62;
    let mut groups = Vec::new();
    for line in memberships.lines() {
        let (root, path, limit_file, usage_key) = match Vec::from_iter(line.splitn(3, ':'))[..] {
            [_, "", path] => (mount.to_owned(), path, "memory.max", "anon "),
            [_, "memory", path] => {
                (mount.join("memory"), path, "memory.limit_in_bytes", "total_rss ")
            }
            _ => continue,
        };
        groups.extend(Path::new(path.trim_start_matches('/')).ancestors().filter_map(|path| {
            let folder = root.join(path);
            let limit = fs::read_to_string(folder.join(limit_file)).ok()?.trim().parse().ok()?;
            (limit < UNLIMITED).then_some(Group { folder, limit, usage_key })
        }));
    }
    groups
}

impl Group {
    fn free(&self) -> u64 {
        let stat = fs::read_to_string(self.folder.join("memory.stat")).unwrap_or_default();
        let used = stat.lines().find_map(|line| line.strip_prefix(self.usage_key)?.parse().ok());
        self.limit.saturating_sub(used.unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_of_both_versions_are_found_in_any_ancestor() {
        let mount = tempfile::tempdir().unwrap();
        for (path, content) in [
            ("a/b/memory.max", "max\n"),
            ("a/memory.max", "1000\n"),
            ("a/memory.stat", "anon_thp 7\nanon 300\nfile 600\n"),
            ("memory/c/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/memory.limit_in_bytes", "500\n"),
            ("memory/memory.stat", "rss 1\ntotal_rss 100\n"),
        ] {
            let path = mount.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let groups = limited_groups(mount.path(), "5:cpu:/a\n4:memory:/c\n0::/a/b\n");
        assert_eq!(Vec::from_iter(groups.iter().map(Group::free)), [400, 700]);
    }
}
