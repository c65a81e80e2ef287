"""The growth of the CPU time of each distinct computation, when the node count grows tenfold.

The table has one row per input, and one more for each computation whose time grows more than
MAX_RELATIVE_GROWTH times as much as the input.
"""

import math
import signal
import time
from functools import lru_cache
from operator import attrgetter

import numpy as np
import pytest
from families import GENERATORS, IGRAPH_FAMILIES
from harness import RESULT_ROWS, ResultRow, format_duration
from workloads import generate_label_pair

import fastonmi as fo

pytestmark = [pytest.mark.long, pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="requires setitimer")]

MAX_RELATIVE_GROWTH = 1.5
TIMEOUT_SECONDS = 1.5  # The CPU time after which a call is interrupted.
TIME_BUDGET_SECONDS = 0.03  # A faster call is repeated, and its minimum time is used.

# Each function takes a Comparison and returns a number. Scores that share a computation have one representative.
COVER_COMPUTATIONS = {
    **{
        score_name: attrgetter(score_name)
        for score_name in (
            "nmi_max",
            "f1",
            "precision",
            "omega",
            "bcubed_f",
            "overlapping_node_f",
            "complex_f",
            "complex_mmr",
            "complex_accuracy",
        )
    },
    "cosine": lambda result: result.best_match("cosine"),
    "precision of x": lambda result: result.best_match("precision", side="x"),
    "matches": lambda result: result.matches()["f1"].mean(),
    "matched": lambda result: len(result.matched()),
    "overlap_table": lambda result: len(result.overlap_table().overlap),
    "chance": lambda result: result.chance(draws=2).observed,
}
PARTITION_COMPUTATIONS = {
    **COVER_COMPUTATIONS,
    **{score_name: attrgetter(score_name) for score_name in ("vi", "ami", "matched_accuracy", "element_centric")},
    "node_agreement": lambda result: len(result.node_agreement()),
}

# The smaller node count of each pair of families. The first family provides X, and the second provides Y.
NODE_COUNTS = {
    ("social", "social"): 10_000,
    ("giants", "giants"): 10_000,
    ("ontology", "ontology"): 1_000,
    ("dendrogram", "dendrogram"): 500,
    ("cliques", "cliques"): 2_000,
    ("egos", "egos"): 2_000,
    ("links", "links"): 2_000,
    ("copies", "copies"): 5_000,
    ("near_copies", "near_copies"): 5_000,
    ("copies_with_hubs", "copies_with_hubs"): 5_000,
    ("groups", "groups"): 2_000,
    ("crowds", "crowds"): 1_000,
    ("social", "giants"): 10_000,
    ("ontology", "dendrogram"): 500,
    ("egos", "cliques"): 2_000,
    ("cliques", "links"): 2_000,
    ("groups", "egos"): 2_000,
    ("crowds", "social"): 1_000,
    ("copies_with_hubs", "near_copies"): 5_000,
    ("giants", "copies"): 5_000,
}
LABEL_GENERATORS = {
    "30 labels": lambda rng, n: generate_label_pair(30, n),
    "groups of 30": lambda rng, n: generate_label_pair(n // 30, n),
    "unrelated groups of 3": lambda rng, n: (rng.integers(n // 3, size=n), rng.integers(n // 3, size=n)),
    "unrelated groups of 10 and 15": lambda rng, n: (rng.integers(n // 10, size=n), rng.integers(n // 15, size=n)),
}


def raise_timeout(signal_number, frame):
    raise TimeoutError


def measure_computation(computation, compare_inputs):
    """Return the CPU seconds of computation(compare_inputs()), and the strategies of its cached reducers."""
    timings = []
    previous_handler = signal.signal(signal.SIGPROF, raise_timeout)
    try:
        while sum(timings) < TIME_BUDGET_SECONDS:
            signal.setitimer(signal.ITIMER_PROF, TIMEOUT_SECONDS)
            start_time = time.thread_time()
            comparison = compare_inputs()
            assert math.isfinite(computation(comparison))
            timings.append(time.thread_time() - start_time)
    except TimeoutError:
        return math.inf, ""
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous_handler)
    # compare_revisions.py imports this module with older revisions, which lack this private name.
    from fastonmi._kernels.overlap.planner import Strategy

    reducers = [value for value in comparison._pair.cache.values() if hasattr(value, "strategy")]
    return min(timings), " + ".join(Strategy(reducer.strategy).name.lower() for reducer in reducers)


def record_growth(title, computations, compare_small_inputs, compare_large_inputs, input_growth=10):
    max_growth = MAX_RELATIVE_GROWTH * input_growth
    superlinear_rows = []
    for name, computation in computations.items():
        small_seconds, _ = measure_computation(computation, compare_small_inputs)
        large_seconds, strategies = measure_computation(computation, compare_large_inputs)
        is_timeout = math.isinf(large_seconds)
        growth = min(large_seconds, TIMEOUT_SECONDS) / small_seconds
        if is_timeout or growth > max_growth:
            superlinear_rows.append(
                ResultRow(
                    title=f"- {name} ({strategies})" if strategies else f"- {name}",
                    measurement="timeout" if is_timeout else format_duration(large_seconds),
                    reference_name="scale=0.1",
                    reference_measurement=format_duration(small_seconds),
                    ratio=f"{'over ' * is_timeout}{growth:.0f} times as long",
                )
            )
    summary = f"{len(computations) - len(superlinear_rows)} of {len(computations)} within {max_growth:.0f} times"
    RESULT_ROWS.extend([ResultRow(f"growth, {title}", "", ratio=summary), *superlinear_rows])


@lru_cache(maxsize=4)
def get_family_pair(family, node_count):
    if family in IGRAPH_FAMILIES:
        pytest.importorskip("igraph")
    return GENERATORS[family](node_count)


def compare_covers(x, y):
    X, Y = fo.Cover.from_csr(*x, workers=1), fo.Cover.from_csr(*y, workers=1)
    return fo.compare(X, Y, universe="union", workers=1)


@pytest.mark.parametrize(("family_x", "family_y"), NODE_COUNTS)
def test_measure_cover_score_time_growth_vs_input_size(family_x, family_y):
    node_count = NODE_COUNTS[family_x, family_y]
    small_pair, large_pair = (
        (get_family_pair(family_x, n)[0], get_family_pair(family_y, n)[1]) for n in (node_count, 10 * node_count)
    )
    small_size, large_size = (len(x[1]) + len(y[1]) for x, y in (small_pair, large_pair))
    record_growth(
        f"{family_x} against {family_y}, {10 * node_count:,} nodes, {large_size / small_size:.0f}x the memberships",
        COVER_COMPUTATIONS,
        lambda: compare_covers(*small_pair),
        lambda: compare_covers(*large_pair),
        input_growth=max(large_size / small_size, 10),
    )


@pytest.mark.parametrize("shape_name", LABEL_GENERATORS)
def test_measure_partition_score_time_growth_vs_input_size(shape_name):
    small_pair, large_pair = (LABEL_GENERATORS[shape_name](np.random.default_rng(0), n) for n in (20_000, 200_000))
    record_growth(
        f"{shape_name}, 200,000 nodes",
        PARTITION_COMPUTATIONS,
        lambda: fo.compare(*small_pair, workers=1),
        lambda: fo.compare(*large_pair, workers=1),
    )
