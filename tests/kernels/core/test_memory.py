"""Tests allocation failures, input size limits and memory leaks."""

import gc
import sys
from contextlib import suppress

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.subprocesses import requires_default_allocator, requires_linux, run_program

pytestmark = requires_default_allocator

# This program fragment limits the address space to its current size plus 100 MB.
MEMORY_LIMIT_SETUP = """
import re, resource
used_bytes = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (used_bytes + 100_000_000, resource.RLIM_INFINITY))
"""


@requires_linux
def test_allocation_failure_raises_memory_error():
    input_setup = """
    large_labels, small_labels = np.arange(30_000_000), np.arange(300_000)
    cover = fo.Cover(large_labels)
    """
    program = """
    for call_api in (
        lambda: fo.VI(large_labels, large_labels),
        lambda: fo.NMI_max(cover, cover),
        lambda: fo.Cover([range(10**9)]),
    ):
        try:
            call_api()
        except MemoryError:
            print("MemoryError")
    print(fo.VI(small_labels, small_labels, workers=64))
    """
    assert run_program(input_setup, MEMORY_LIMIT_SETUP, program) == ["MemoryError"] * 3 + ["0.0"]


@requires_linux
@pytest.mark.parametrize("score_name", ["nmi_max", "omega", "chance", "bcubed_f", "f1"])
def test_score_succeeds_or_raises_memory_error_under_any_memory_limit(score_name):
    memory_error_status = 10
    program = f"""
    import os, re, resource
    from fastonmi._kernels.overlap.planner import Strategy
    from fastonmi._kernels.core.tuning import override_parameters
    score_name = "{score_name}"
    override_parameters(strategy=Strategy.SIMILARITY_JOIN if score_name == "f1" else -1)
    rng = np.random.default_rng(0)
    x, y = (fo.Cover.from_csr(np.arange(0, 120_001, 30), rng.integers(20_000, size=120_000)) for _ in "xy")
    used_bytes = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
    for available_bytes in [*range(0, 14 << 20, 72 << 10), *range(14 << 20, 600 << 20, 20 << 20)]:
        if os.fork() == 0:
            try:
                resource.setrlimit(resource.RLIMIT_AS, (used_bytes + available_bytes, resource.RLIM_INFINITY))
                comparison = fo.compare(x, y, workers=3)
                if score_name == "chance":
                    comparison.chance(draws=6)
                else:
                    getattr(comparison, score_name)
            except MemoryError:
                os._exit({memory_error_status})
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
    """
    exit_statuses = set(map(int, run_program("import numpy.random", program)))
    assert exit_statuses - {memory_error_status} == {0}


@requires_linux
def test_chance_does_not_preallocate_draws():
    program = """
    import signal
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        fo.compare([0, 0, 1], [0, 1, 1]).chance(draws=10**8)
    except KeyboardInterrupt:
        print("interrupted")
    """
    assert run_program("import numpy.random", MEMORY_LIMIT_SETUP, program) == ["interrupted"]


@requires_linux
def test_oversized_input_is_rejected_before_copying():
    program = """
    oversized_array = np.broadcast_to(np.int8(0), 3 * 10**9)
    for call_api in (
        lambda: fo.Cover([range(10**12)]),
        lambda: fo.Cover([range(10**30)]),
        lambda: fo.Cover([list(range(10**5))] * 10**5),
        lambda: fo.Cover([oversized_array]),
        lambda: fo.Cover(oversized_array),
        lambda: fo.Cover(range(10**12)),
        lambda: fo.Cover(range(10**30)),
        lambda: fo.Cover.from_csr([0, len(oversized_array)], oversized_array),
        lambda: fo.Cover.from_csr(oversized_array, [0]),
        lambda: fo.Cover.from_matrix(oversized_array[:, None], nodes="rows"),
        lambda: fo.NMI_max([[0]], [[0]], universe=range(10**12)),
    ):
        try:
            call_api()
        except ValueError as error:
            print("must be at most 2,000,000,000; got" in str(error))
    """
    assert run_program(MEMORY_LIMIT_SETUP, program) == ["True"] * 11


@requires_linux
def test_oversized_file_is_rejected_before_loading(tmp_path):
    path = tmp_path / "oversized.txt"
    with open(path, "wb") as file:
        file.truncate(4_000_000_001)  # The file is sparse, so it allocates no disk blocks.
    program = f"""
    try:
        fo.read_cover({str(path)!r})
    except ValueError as error:
        print("limit of 4,000,000,000 bytes" in str(error))
    """
    assert run_program(MEMORY_LIMIT_SETUP, program) == ["True"]


def test_repeated_calls_do_not_leak_memory_or_references():
    node_id = "".join(["non-interned", " node ID"])  # An interned string can be immortal, with a constant refcount.
    X, Y = [[node_id, 1, 2], [2, 3]], [[node_id, 1], [2**70, 3]]
    api_calls = [
        lambda: fo.NMI_max(X, Y),
        lambda: fo.NMI_LFK([[0, 1], [10**15]], [[0], [1, 2]], universe="first"),
        lambda: fo.VI([0, 0, 1], np.array([1, 0, 1])),
        lambda: fo.compare(X, Y).omega,
        lambda: fo.compare(X, {node_id: 1, 2: 1}).f1,
        lambda: fo.NMI_max(X, [[node_id, None]]),
        lambda: fo.NMI_max(X, [[node_id, []]]),
        lambda: fo.NMI_max(X, Y, universe=1),
        lambda: fo.Cover.from_csr([0, 5], [1]),
        lambda: fo.VI(X, Y),
        lambda: fo.Cover.from_matrix([[0.5, 1.0]], nodes="rows", threshold=0.7),
    ]

    def measure_memory_usage(repeat_count):
        """Run api_calls repeat_count times, and return the allocated block count and the refcount of node_id."""
        for call_api in api_calls * repeat_count:
            with suppress(TypeError, ValueError):
                call_api()
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(node_id)

    initial_block_count, initial_refcount = measure_memory_usage(repeat_count=500)
    final_block_count, final_refcount = measure_memory_usage(repeat_count=10_000)
    assert final_block_count - initial_block_count < 1000  # A leak of one block in one call would add 10,000.
    assert final_refcount == initial_refcount
