"""Timing functions, pytest marks and the result table."""

import subprocess
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pytest

BENCHMARK_DIRECTORY = Path(__file__).parent
TIME_BUDGET_SECONDS = 0.8  # A case exceeds this if MIN_ROUND_COUNT rounds take longer.
MIN_ROUND_COUNT = 3
MAX_ROUND_COUNT = 5000
MAX_REPEATED_ROUND_SECONDS = 8  # A slower round runs only once.


class ResultRow(NamedTuple):
    title: str
    measurement: str
    reference_name: str = ""
    reference_measurement: str = ""
    ratio: str = ""


RESULT_ROWS = []


def time_call(function):
    """Return the elapsed seconds and the return value of function()."""
    start_time = time.perf_counter()
    value = function()
    return time.perf_counter() - start_time, value


def choose_round_count(round_seconds, budget_seconds=TIME_BUDGET_SECONDS):
    if round_seconds > MAX_REPEATED_ROUND_SECONDS:
        return 1
    return min(max(MIN_ROUND_COUNT, int(budget_seconds / round_seconds)), MAX_ROUND_COUNT)


def time_interleaved_calls(*functions):
    """Return the median seconds of each function, over rounds that call every function once."""

    def time_round():
        return [time_call(function)[0] for function in functions]

    rounds = [time_round()]
    rounds += [time_round() for _ in range(choose_round_count(sum(rounds[0])) - 1)]
    return list(map(median, zip(*rounds, strict=True)))


def run_command(*command):
    """Run `command` in BENCHMARK_DIRECTORY, and return its standard output."""
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd=BENCHMARK_DIRECTORY).stdout


def mark_long_case(*values):
    """Return a parameter set that runs only with --long."""
    return pytest.param(*values, marks=pytest.mark.long)


def parametrize_scale(reduced_scale=0.3):
    """Run a case with scale=reduced_scale and scale=1, because CPU cache effects can bias the ratio at one size."""
    return pytest.mark.parametrize("scale", [reduced_scale, 1])


def format_scaled_title(title, scale):
    return title if scale == 1 else f"{title}, scale={scale:g}"


def format_duration(seconds):
    if seconds >= 1:
        return f"{seconds:.3g} s"
    if seconds >= 1e-3:
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds * 1e6:.3g} us"


def format_ratio(ratio):
    if ratio >= 20:
        return f"{ratio:,.0f}"
    return f"{ratio:.1f}" if ratio >= 3 else f"{ratio:.2f}"


def format_speedup(speedup):
    return f"{format_ratio(speedup)}x faster" if speedup >= 1 else f"{format_ratio(1 / speedup)} times as long"


def record_time_per_membership(title, seconds, x, y):
    """Append a result row for a call that took `seconds` on the CSR covers x and y."""
    membership_count = len(x[1]) + len(y[1])
    ratio = f"{1e9 * seconds / membership_count:.0f} ns per membership"
    RESULT_ROWS.append(ResultRow(title, format_duration(seconds), ratio=ratio))
