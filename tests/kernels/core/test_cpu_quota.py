"""Tests the CPU quota on temporary directory trees with the layout of /proc/self and /sys/fs/cgroup."""

import os
import sys

import pytest

from fastonmi._kernels.core import parallel
from fastonmi._kernels.core.cpu_quota import find_cpu_limit

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="mountinfo contains POSIX paths")

V1_MOUNT = "31 25 0:27 {mount_root} {directory}/v1 rw,nosuid shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
V2_MOUNT = "30 25 0:26 {mount_root} {directory}/v2 rw,nosuid - cgroup2 cgroup2 rw,nsdelegate\n"
CPUSET_MOUNT = "32 25 0:28 / {directory}/cpuset rw - cgroup cgroup rw,cpuset\n"


def write_tree(directory, cgroups, mounts, files, mount_root="/"):
    """Write `files`, and the files cgroup and mountinfo. Return the process directory."""
    mountinfo = mounts.format(directory=str(directory).replace(" ", r"\040"), mount_root=mount_root)
    for name, content in {"proc/cgroup": cgroups, "proc/mountinfo": mountinfo, **files}.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content)
    return str(directory / "proc")


def create_v1_files(cgroup_directory, quota):
    return {f"{cgroup_directory}/cpu.cfs_quota_us": f"{quota}\n", f"{cgroup_directory}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("200000 100000\n", 2),
        ("150000 100000\n", 2),
        ("1000 100000\n", 1),
        ("200000 50000\n", 4),
        ("max 100000\n", None),
        ("100000 0\n", None),
        ("invalid", None),
        ("", None),
    ],
)
def test_cgroup_v2_cpu_quota_is_rounded_up(tmp_path, content, expected):
    assert find_cpu_limit(write_tree(tmp_path, "0::/\n", V2_MOUNT, {"v2/cpu.max": content})) == expected


@pytest.mark.parametrize(("quota", "expected"), [(300_000, 3), (250_000, 3), (50_000, 1), (-1, None)])
def test_cgroup_v1_cpu_quota_is_rounded_up(tmp_path, quota, expected):
    files = create_v1_files("v1/job", quota)
    assert find_cpu_limit(write_tree(tmp_path, "4:cpu,cpuacct:/job\n", V1_MOUNT, files)) == expected


@pytest.mark.parametrize(("parent_quota", "child_quota"), [("300", "max"), ("300", "800"), ("800", "300")])
def test_cpu_limit_is_min_quota_of_cgroup_ancestors(tmp_path, parent_quota, child_quota):
    files = {
        "v2/parent/cpu.max": f"{parent_quota} 100",
        "v2/parent/child/cpu.max": f"{child_quota} 100",
        "v2/parent/sibling/cpu.max": "100 100",
    }
    assert find_cpu_limit(write_tree(tmp_path, "0::/parent/child/leaf\n", V2_MOUNT, files)) == 3


@pytest.mark.parametrize(("cgroup", "expected"), [("/docker/a", 4), ("/docker/a/job", 2), ("/docker/ab", None)])
def test_cgroup_path_is_relative_to_mount_root(tmp_path, cgroup, expected):
    files = create_v1_files("v1", 400_000) | create_v1_files("v1/job", 200_000)
    assert find_cpu_limit(write_tree(tmp_path, f"4:cpu,cpuacct:{cgroup}\n", V1_MOUNT, files, "/docker/a")) == expected


def test_cgroup_outside_namespace_has_no_limit(tmp_path):
    assert find_cpu_limit(write_tree(tmp_path, "0::/../job\n", V2_MOUNT, {"v2/cpu.max": "100 100"})) is None


def test_hybrid_hierarchy_uses_cpu_controller(tmp_path):
    cgroups = "5:cpuset:/job\n4:cpu,cpuacct:/job\n0::/job\n"
    files = create_v1_files("v1/job", 200_000) | create_v1_files("cpuset/job", 100_000)
    assert find_cpu_limit(write_tree(tmp_path, cgroups, CPUSET_MOUNT + V2_MOUNT + V1_MOUNT, files)) == 2


def test_cpu_limit_is_read_from_mount_point_with_space(tmp_path):
    assert find_cpu_limit(write_tree(tmp_path / "a b", "0::/\n", V2_MOUNT, {"v2/cpu.max": "200 100"})) == 2


def test_missing_process_directory_has_no_limit(tmp_path):
    assert find_cpu_limit(str(tmp_path / "missing")) is None


def test_cpu_quota_is_cached_after_first_read(tmp_path):
    process_directory = write_tree(tmp_path, "0::/\n", V2_MOUNT, {"v2/cpu.max": "200 100"})
    assert find_cpu_limit(process_directory) == 2
    (tmp_path / "v2/cpu.max").write_text("500 100")
    assert find_cpu_limit(process_directory) == 2


@pytest.mark.parametrize(
    ("cpu_limit", "omp_num_threads", "expected"), [(None, "", 8), (3, "", 3), (20, "", 8), (3, "2", 2), (3, "6", 3)]
)
def test_default_thread_count_is_min_of_cpu_limits(monkeypatch, cpu_limit, omp_num_threads, expected):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8, raising=False)
    monkeypatch.setattr(parallel, "find_cpu_limit", lambda: cpu_limit)
    monkeypatch.setenv("OMP_NUM_THREADS", omp_num_threads)
    assert parallel.get_default_thread_count() == expected
