"""The time of NMI_max as a function of the membership count, plotted to docs/scaling.png."""

from collections import defaultdict
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
from harness import BENCHMARK_DIRECTORY, time_interleaved_calls
from scoring import build_networkit_call, compute_baseline_from_csr, compute_nmi_from_csr
from workloads import Shape, convert_to_lists, generate_pair

pytestmark = pytest.mark.long

PLOT_PATH = BENCHMARK_DIRECTORY.parent / "docs" / "scaling.png"
MAX_NETWORKIT_MEMBERSHIP_COUNT = 1_000_000
MAX_VALIDATED_MEMBERSHIP_COUNT = 200_000


def save_scaling_plot(timings):
    """Plot timings[implementation][membership_count], in seconds, to PLOT_PATH."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    ax = figure.add_subplot(xlabel="memberships in each cover", ylabel="seconds for one NMI_max")
    for implementation, seconds_by_size in timings.items():
        ax.loglog(list(seconds_by_size), list(seconds_by_size.values()), "o-", label=implementation)
    ax.grid(alpha=0.3)
    ax.legend()
    figure.savefig(PLOT_PATH, dpi=110)


def test_measure_nmi_time_by_membership_count():
    timings = defaultdict(dict)
    for membership_count in np.geomspace(150, 15_000_000, 11).astype(int):
        x, y = generate_pair(Shape(membership_count * 2 // 3, membership_count, 10, min(1_000, membership_count // 8)))
        functions = {
            "fastonmi": partial(compute_nmi_from_csr, x, y),
            "SciPy baseline": partial(compute_baseline_from_csr, x, y),
        }
        if find_spec("networkit") and membership_count <= MAX_NETWORKIT_MEMBERSHIP_COUNT:
            functions["NetworKit"] = build_networkit_call(convert_to_lists(x), convert_to_lists(y))
        for implementation, seconds in zip(functions, time_interleaved_calls(*functions.values()), strict=True):
            timings[implementation][membership_count] = seconds
        if membership_count <= MAX_VALIDATED_MEMBERSHIP_COUNT:
            expected = pytest.approx(compute_nmi_from_csr(x, y), abs=1e-9)
            assert all(function() == expected for function in functions.values())
    save_scaling_plot(timings)
