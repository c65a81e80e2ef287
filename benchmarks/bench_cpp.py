"""The first NMI_max of a C++ process, which the process times itself so that reading the input is excluded.

To compare with another installation, set FASTONMI_REFERENCE_CXXFLAGS to the output of its `fastonmi --cxxflags`.
"""

import os
import shlex
import shutil
from functools import cache, partial
from statistics import median

import numpy as np
import pytest
from harness import RESULT_ROWS, ResultRow, format_duration, format_scaled_title, format_speedup, run_command, time_call
from inputs import PAIR_FACTORIES, get_csr_pair, get_named_pair
from scoring import compute_nmi_from_csr

from fastonmi import cpp

WORKLOADS = ["tiny", "lfr", "sparse", "dense", "social", "hubs", "groups(230,000)"]
ROUND_COUNT = 5


@pytest.fixture(scope="module")
def executable_factory(request, tmp_path_factory):
    """Return a function that compiles time_first_call.cpp once for each string of flags, and returns the executable."""
    if not shutil.which("g++"):
        pytest.skip("requires g++")
    if request.config.getoption("--no-reference"):
        pytest.skip("these timings are not recorded by pytest-benchmark")

    @cache
    def build_executable(flags):
        executable = tmp_path_factory.mktemp("cpp") / "time_first_call"
        run_command("g++", "-std=c++11", "time_first_call.cpp", *shlex.split(flags), "-o", executable)
        return executable

    return build_executable


@pytest.fixture
def timer_factory(executable_factory, tmp_path_factory):
    """Return a function that returns a timer for a CSR pair. A timer returns the seconds and the score of one call."""

    def create_timer(pair, flags):
        input_path = tmp_path_factory.mktemp("cpp") / "pair.bin"
        write_pair(pair, input_path)
        input_paths.append(input_path)
        executable = executable_factory(flags)
        return lambda: tuple(map(float, run_command(executable, input_path).split()))

    input_paths = []
    yield create_timer
    for input_path in input_paths:
        input_path.unlink()


def get_pair(workload):
    return get_named_pair(workload) if workload in PAIR_FACTORIES else get_csr_pair(workload)


def write_pair(pair, path):
    with path.open("wb") as file:
        for indptr, indices in pair:
            sizes = np.diff(indptr)
            np.concatenate([[len(sizes)], np.insert(indices, indptr[:-1], sizes)]).astype(np.intc).tofile(file)


def record_timings(title, timer, reference_name, reference_timer):
    """Interleave the two timers, check that their scores are equal, and append a result row of their median times."""
    timings, reference_timings = [], []
    for _ in range(ROUND_COUNT):
        (seconds, actual), (reference_seconds, expected) = timer(), reference_timer()
        assert actual == pytest.approx(expected, abs=1e-9)
        timings.append(seconds)
        reference_timings.append(reference_seconds)
    seconds, reference_seconds = median(timings), median(reference_timings)
    speedup = format_speedup(reference_seconds / seconds)
    RESULT_ROWS.append(
        ResultRow(
            f"C++, {title}", format_duration(seconds), reference_name, format_duration(reference_seconds), speedup
        )
    )


@pytest.mark.parametrize("optimization_flag", ["-O2", "-O0"])
@pytest.mark.parametrize("workload", WORKLOADS)
def test_measure_cpp_first_call_vs_python_call(timer_factory, workload, optimization_flag):
    pair = get_pair(workload)
    timer = timer_factory(pair, f"{optimization_flag} {cpp.cxxflags()}")
    python_timer = partial(time_call, partial(compute_nmi_from_csr, *pair))
    record_timings(f"{workload}, {optimization_flag}", timer, "Python from CSR", python_timer)


@pytest.mark.parametrize(("workload", "scale"), [("tiny", 1), ("lfr", 1), ("sparse", 0.05), ("dense", 0.1)])
def test_measure_cpp_first_call_vs_all_pairs_baseline(timer_factory, workload, scale):
    pair = get_csr_pair(workload, scale)
    timer, all_pairs_timer = (timer_factory(pair, f"-O2 {flags}") for flags in (cpp.cxxflags(), "-DALL_PAIRS"))
    record_timings(format_scaled_title(workload, scale), timer, "all pairs", all_pairs_timer)


@pytest.mark.parametrize("id_step", [1, 1000])
def test_measure_cpp_first_call_on_unsorted_vs_sorted_members(timer_factory, id_step):
    """Unsorted members are copied, and IDs with id_step=1000 are also hashed."""
    pair = get_csr_pair("sparse")
    node_ids = id_step * np.random.default_rng(0).permutation(1 + max(indices.max() for _, indices in pair))
    relabeled_pair = [(indptr, node_ids[indices]) for indptr, indices in pair]
    timer, sorted_timer = (timer_factory(covers, f"-O2 {cpp.cxxflags()}") for covers in (relabeled_pair, pair))
    record_timings(f"sparse, unsorted, id_step={id_step}", timer, "sorted, id_step=1", sorted_timer)


@pytest.mark.skipif("FASTONMI_REFERENCE_CXXFLAGS" not in os.environ, reason="set FASTONMI_REFERENCE_CXXFLAGS")
@pytest.mark.parametrize("workload", WORKLOADS)
def test_measure_cpp_first_call_vs_reference_installation(timer_factory, workload):
    pair = get_pair(workload)
    timer = timer_factory(pair, f"-O2 {cpp.cxxflags()}")
    reference_timer = timer_factory(pair, f"-O2 {os.environ['FASTONMI_REFERENCE_CXXFLAGS']}")
    record_timings(workload, timer, "reference installation", reference_timer)
