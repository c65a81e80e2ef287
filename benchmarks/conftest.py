"""Options and fixtures that time fastonmi against a reference call, validate the values, and print the result table."""

import os
import signal
from pathlib import Path
from statistics import median

import pytest
from harness import (
    RESULT_ROWS,
    TIME_BUDGET_SECONDS,
    ResultRow,
    choose_round_count,
    format_duration,
    format_speedup,
    time_call,
)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="add the largest workloads, peak memory and the scaling plot")
    parser.addoption("--no-reference", action="store_true", help="skip the reference calls, to compare two revisions")
    parser.addoption("--case-timeout", type=int, default=0, help="fail each case that takes more seconds than this")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long"):
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture(autouse=True)
def case_timeout(request):
    timeout_seconds = request.config.getoption("--case-timeout")
    if not (timeout_seconds and hasattr(signal, "alarm")):
        yield
        return
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"the case exceeded --case-timeout={timeout_seconds}"))
    signal.alarm(timeout_seconds)
    yield
    signal.alarm(0)


@pytest.fixture
def standalone_benchmark(benchmark):
    """Return a function that times one call without a reference, and returns its value and its median seconds."""

    def run_benchmark(function):
        warmup_seconds, _ = time_call(function)
        value = benchmark.pedantic(function, rounds=choose_round_count(warmup_seconds, TIME_BUDGET_SECONDS / 4))
        return value, benchmark.stats["median"]

    return run_benchmark


@pytest.fixture
def paired_benchmark(benchmark, standalone_benchmark, request):
    """Return a function that times `function` against `reference_function`, and records their median times.

    The calls are interleaved, because a real program runs other code between two scores. The two return values must be
    equal within 1e-9. For a reference of a different quantity, predicate(actual, reference) must be true instead.
    """

    def run_benchmark(title, function, reference_name, reference_function, *, predicate=None):
        if request.config.getoption("--no-reference"):
            standalone_benchmark(function)
            return
        reference_warmup_seconds, reference = time_call(reference_function)
        warmup_seconds, _ = time_call(function)
        round_count = choose_round_count(reference_warmup_seconds + warmup_seconds)
        reference_timings = [reference_warmup_seconds] if round_count == 1 else []

        def time_reference():
            if round_count > 1:
                reference_timings.append(time_call(reference_function)[0])

        actual = benchmark.pedantic(function, setup=time_reference, rounds=round_count)
        if predicate is None:
            assert actual == pytest.approx(reference, abs=1e-9)
        else:
            assert predicate(actual, reference)
        seconds, reference_seconds = benchmark.stats["median"], median(reference_timings)
        benchmark.extra_info.update(reference=reference_name, reference_seconds=reference_seconds)
        speedup = format_speedup(reference_seconds / seconds)
        RESULT_ROWS.append(
            ResultRow(title, format_duration(seconds), reference_name, format_duration(reference_seconds), speedup)
        )

    return run_benchmark


@pytest.fixture
def data_directory():
    if "FASTONMI_DATA" not in os.environ:
        pytest.skip("set FASTONMI_DATA to the directory of real covers")
    return Path(os.environ["FASTONMI_DATA"])


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line("\n| Case | fastonmi | Reference | Reference cost | Ratio |\n|---|--:|---|--:|--:|")
    for row in RESULT_ROWS:
        terminalreporter.write_line(f"| {' | '.join(row)} |")
