"""Reads the CPU quota that Linux control groups (cgroups) impose on this process, as in a container."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache


def _read_file(path: str) -> str:
    """Return the content of path, or "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _unescape_mount_path(path: str) -> str:
    """Replace the octal escapes that mountinfo uses for white space and backslashes."""
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), path)


def _read_cgroup_paths(process_directory: str) -> dict[str, str]:
    """Return the cgroup of the process in each hierarchy that can limit CPU time, by file system type."""
    cgroup_paths = {}
    for controllers, path in re.findall(r"(?m)^\d+:([^:\n]*):(.*)$", _read_file(f"{process_directory}/cgroup")):
        if not controllers:
            cgroup_paths["cgroup2"] = path
        elif "cpu" in controllers.split(","):
            cgroup_paths["cgroup"] = path
    return cgroup_paths


def _iterate_cgroup_directories(process_directory: str) -> Iterator[str]:
    """Yield the directories of the cgroups of the process and of their ancestors, as far as they are mounted."""
    cgroup_paths = _read_cgroup_paths(process_directory)
    mount_pattern = r"(?m)^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S* (\S+)$"
    mounts = re.findall(mount_pattern, _read_file(f"{process_directory}/mountinfo"))
    for mount_root, mount_point, file_system_type, options in mounts:
        if file_system_type not in cgroup_paths or (file_system_type == "cgroup" and "cpu" not in options.split(",")):
            continue
        # A container may mount only its own subtree, whose path in the hierarchy is mount_root.
        root_components = [name for name in _unescape_mount_path(mount_root).split("/") if name]
        components = [name for name in cgroup_paths[file_system_type].split("/") if name]
        relative_components = components[len(root_components) :]
        if components[: len(root_components)] == root_components and ".." not in relative_components:
            for depth in range(len(relative_components) + 1):
                yield os.path.join(_unescape_mount_path(mount_point), *relative_components[:depth])


def _read_cpu_limit(cgroup_directory: str) -> int | None:
    """Return the quota of one cgroup as a number of CPUs, rounded up, or None if it has no quota."""
    fields = _read_file(f"{cgroup_directory}/cpu.max").split() or [
        _read_file(f"{cgroup_directory}/{filename}").strip() for filename in ("cpu.cfs_quota_us", "cpu.cfs_period_us")
    ]
    # Without a quota, the first field is "max" in version 2, and "-1" in version 1.
    if len(fields) != 2 or not all(field.isdecimal() and int(field) for field in fields):
        return None
    quota_microseconds, period_microseconds = map(int, fields)
    return -(-quota_microseconds // period_microseconds)


@cache
def find_cpu_limit(process_directory: str = "/proc/self") -> int | None:
    """Return the lowest quota of the cgroups of the process and their ancestors in CPUs, rounded up, or None."""
    cpu_limits = map(_read_cpu_limit, _iterate_cgroup_directories(process_directory))
    return min(filter(None, cpu_limits), default=None)
