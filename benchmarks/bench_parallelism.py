"""The serial fraction of large scores, which limits their speedup on many cores."""

import os
import time

import pytest
from harness import RESULT_ROWS, ResultRow, format_duration
from inputs import get_named_pair

import fastonmi as fo

THREAD_COUNT = 2
ROUND_COUNT = 7
PAIR_NAMES = ["sparse", "social", "hubs", "groups(230,000)", "crowds(400,000)", "cliques(200,000)"]


def measure_serial_fraction(function):
    """Return the serial fraction and the wall time of one call.

    Amdahl's law gives wall = serial + (cpu - serial) / THREAD_COUNT. Load imbalance counts as serial time.
    """
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    function()
    wall_seconds, cpu_seconds = time.perf_counter() - wall_start, time.process_time() - cpu_start
    return (THREAD_COUNT * wall_seconds - cpu_seconds) / ((THREAD_COUNT - 1) * cpu_seconds), wall_seconds


@pytest.mark.long
@pytest.mark.skipif((os.cpu_count() or 1) < THREAD_COUNT, reason=f"requires {THREAD_COUNT} cores")
@pytest.mark.parametrize("score_name", ["nmi_max", "f1"])
@pytest.mark.parametrize("pair_name", PAIR_NAMES)
def test_measure_serial_fraction_of_score(pair_name, score_name):
    if pair_name.startswith("cliques"):
        pytest.importorskip("igraph")
    pair = get_named_pair(pair_name)

    def compute_score():
        covers = [fo.Cover.from_csr(*cover, workers=THREAD_COUNT) for cover in pair]
        assert 0 < getattr(fo.compare(*covers, workers=THREAD_COUNT), score_name) < 1

    measurements = sorted(measure_serial_fraction(compute_score) for _ in range(ROUND_COUNT))
    serial_fraction, seconds = measurements[ROUND_COUNT // 2]
    title = f"serial fraction, {pair_name}, {score_name}"
    RESULT_ROWS.append(ResultRow(title, format_duration(seconds), ratio=f"{serial_fraction:.1%} serial"))
