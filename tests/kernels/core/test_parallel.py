"""Tests the worker threads of the kernels: cancellation, fork safety, the thread count and progress reports."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._kernels.core.parallel import map_tasks_in_parallel, set_progress_callback
from tests.utils.subprocesses import TIMEOUT_SECONDS, requires_linux, run_program


@requires_linux
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    "long_running_statement",
    [
        "fo.compare(x, y, workers=workers).overlap_table()",
        "fo.compare(dense_cover, dense_cover, workers=workers).omega",
        "fo.compare(dense_cover, dense_cover, workers=workers).bcubed_f",
        "override_parameters(strategy=Strategy.SIMILARITY_JOIN, min_deduplication_cost_ratio=1e9);"
        " fo.NMI_max(x, y, universe=999)",
        "fo.compare(sparse_labels, sparse_labels[::-1], workers=workers).matched_accuracy",
        "fo.compare(labels, labels, workers=workers).chance(draws=10**6)",
        "fo.pairwise([fo.Cover(members[:300].tolist())] * 3000, workers=workers)",
    ],
)
def test_keyboard_interrupt_cancels_computation_and_joins_threads(long_running_statement, workers):
    program = f"""
    import os, signal, time
    from fastonmi._kernels.overlap.planner import Strategy
    from fastonmi._kernels.core.tuning import override_parameters

    def count_threads():
        return len(os.listdir("/proc/self/task"))

    workers = {workers}
    rng = np.random.default_rng(0)
    members = rng.integers(30, size=(500_000, 8))
    x = y = fo.Cover.from_csr(np.arange(0, members.size + 1, 8), members.ravel())
    dense_cover = fo.Cover.from_matrix(rng.random((30, 1_000_000)) < 0.5, nodes="columns")
    labels = np.arange(300_000) % 1000
    sparse_labels = rng.integers(2_000_000, size=6_000_000)
    initial_thread_count = count_threads()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        {long_running_statement}
    except KeyboardInterrupt:
        override_parameters()
        time.sleep(0.2)  # Linux removes a terminated thread from /proc asynchronously.
        print(count_threads() <= initial_thread_count, fo.NMI_max(dense_cover, dense_cover))
    """
    assert run_program(program) == ["True", "1.0"]


@requires_linux
@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_process_pool_returns_same_score_after_multithreaded_call(start_method):
    program = f"""
    import multiprocessing
    x, y = (fo.Cover(np.random.default_rng(seed).integers(5000, size=500_000)) for seed in (0, 1))
    expected = fo.VI(x, y, workers=2)
    with multiprocessing.get_context("{start_method}").Pool(2) as pool:
        print(pool.starmap(fo.VI, [(x, y)] * 3) == [expected] * 3)
    """
    assert run_program(program) == ["True"]


def test_kernels_use_native_threads_if_threading_is_monkeypatched():
    # As under gevent, a Python thread does not run concurrently. The patch must precede the import of fastonmi.
    preamble = """
    import _thread, threading
    _thread.start_new_thread = threading.Thread.start = lambda *args: None
    import numpy as np, fastonmi as fo
    """
    program = """
    labels = np.arange(10**6) % 50_000
    comparison = fo.compare(labels, labels, workers=2)
    print(comparison.nmi_max, *(reducer.used_thread_count for reducer in comparison._pair.cache.values()))
    """
    assert run_program(program, preamble=preamble) == ["1.0", "2"]


@pytest.mark.parametrize(
    ("omp_num_threads", "expected_default_count"), [("1", 1), ("1,4", 1), ("0", 3), ("invalid", 3), ("4096", 3)]
)
def test_omp_num_threads_limits_default_thread_count(monkeypatch, omp_num_threads, expected_default_count):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 3, raising=False)
    monkeypatch.setattr("fastonmi._kernels.core.parallel.find_cpu_limit", lambda: None)
    monkeypatch.setenv("OMP_NUM_THREADS", omp_num_threads)
    labels = np.arange(10**6) % 50_000
    for workers, expected_thread_count in ((None, expected_default_count), (2, 2)):
        comparison = fo.compare(labels, labels, workers=workers)
        assert comparison.vi == 0
        assert [reducer.used_thread_count for reducer in comparison._pair.cache.values()] == [expected_thread_count]


def test_progress_callback_is_local_to_calling_thread():
    has_callback_by_thread = [True, True, False]
    barrier = threading.Barrier(len(has_callback_by_thread), timeout=TIMEOUT_SECONDS)

    def run_job(has_callback):
        """Return the ID of this thread and the (thread ID, completed fraction) pairs that its callback received."""
        reports = []

        def record_progress(completed_fraction):
            reports.append((threading.get_ident(), completed_fraction))

        set_progress_callback(record_progress if has_callback else None)
        barrier.wait()  # Every thread sets its callback before any job starts.
        # Task 0 exceeds the reporting delay of 0.5 seconds, so the job reports its progress before task 1.
        map_tasks_in_parallel(lambda task_index: time.sleep(0.6 if task_index == 0 else 0), 2, 1)
        return threading.get_ident(), reports

    with ThreadPoolExecutor(len(has_callback_by_thread)) as executor:
        results = list(executor.map(run_job, has_callback_by_thread))
    for has_callback, (thread_id, actual) in zip(has_callback_by_thread, results, strict=True):
        expected = [(thread_id, 0.5)] if has_callback else []
        assert actual == expected
