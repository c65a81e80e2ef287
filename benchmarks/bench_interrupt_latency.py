"""The delay between a signal and its KeyboardInterrupt during a score."""

import signal
import time

import numpy as np
import pytest
from harness import RESULT_ROWS, ResultRow, format_duration, time_call
from inputs import get_csr_pair
from scoring import compare_csr

pytestmark = pytest.mark.long


@pytest.mark.parametrize("score_name", ["nmi_max", "omega"])
def test_measure_max_keyboard_interrupt_latency_per_score(score_name):
    """Record the maximum latency over 12 signals, delivered at 1% to 60% of the duration of the call."""
    x, y = get_csr_pair("big")

    def compute_score():
        return getattr(compare_csr(x, y), score_name)

    call_seconds, _ = time_call(compute_score)
    latencies = []
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    for delay_seconds in call_seconds * np.geomspace(0.01, 0.6, 12):
        start_time = time.perf_counter()
        signal.setitimer(signal.ITIMER_REAL, delay_seconds)
        with pytest.raises(KeyboardInterrupt):
            compute_score()
        latencies.append(time.perf_counter() - start_time - delay_seconds)
    signal.signal(signal.SIGALRM, previous_handler)
    RESULT_ROWS.append(ResultRow(f"Ctrl-C in {score_name}, big", format_duration(max(latencies))))
