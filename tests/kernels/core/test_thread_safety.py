"""Tests concurrent calls from Python threads."""

import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.generators import add_noise, generate_cover
from tests.utils.subprocesses import TIMEOUT_SECONDS, run_program
from tests.utils.tuning import override_tuning


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="requires a free-threaded Python")
def test_extension_modules_do_not_enable_gil():
    program = "import sys; print(fo.compare([0, 1], [0, 1]).omega, sys._is_gil_enabled())"
    assert run_program(program) == ["1.0", "False"]


def test_cover_reads_consistent_snapshot_or_raises_under_concurrent_mutation():
    long_members, short_members = range(5000), range(10_000, 10_010)
    communities = [list(long_members)]
    start_event, stop_event = threading.Event(), threading.Event()

    def mutate_community():
        start_event.set()
        while not stop_event.is_set():
            communities[0][:] = short_members
            communities[0][:] = long_members

    success_count = 0
    with ThreadPoolExecutor(1) as executor:
        mutation_future = executor.submit(mutate_community)
        try:
            assert start_event.wait(TIMEOUT_SECONDS)
            for _ in range(200):
                with suppress(ValueError):  # Cover raises ValueError if the list is resized during the read.
                    assert fo.Cover(communities)[0] in (list(long_members), list(short_members))
                    success_count += 1
        finally:
            stop_event.set()
    mutation_future.result()  # Propagate any exception from mutate_community.
    assert success_count > 0


def test_shared_cover_supports_concurrent_scoring():
    rng = np.random.default_rng(0)
    X = generate_cover(rng, 30_000, 600, 100)
    noisy_covers = [add_noise(rng, X, 30_000) for _ in range(4)]
    expected = [fo.NMI_max(X, Y) for Y in noisy_covers]
    with override_tuning(), ThreadPoolExecutor(4) as executor:
        for _ in range(20):
            shared_cover = fo.Cover(X)  # A new Cover has no cached transpose, so the threads race to build it.
            assert list(executor.map(fo.NMI_max, [shared_cover] * 4, noisy_covers)) == expected
