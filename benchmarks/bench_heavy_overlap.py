"""Scores on covers with dozens of memberships per node."""

import pytest
from harness import mark_long_case, record_time_per_membership
from inputs import get_named_pair
from scoring import compare_csr

PAIR_NAMES = [
    "groups(23,000)",
    "groups(230,000)",
    mark_long_case("groups(230,000), noise=0.8"),
    mark_long_case("groups(2,300,000)"),
    mark_long_case("groups(2,300,000), noise=0.8"),
    "crowds(40,000)",
    mark_long_case("crowds(400,000)"),
    "hubs",
]


@pytest.mark.parametrize("score_name", ["nmi_max", "f1", "precision"])
@pytest.mark.parametrize("pair_name", PAIR_NAMES)
def test_measure_score_time_on_heavy_overlap(standalone_benchmark, pair_name, score_name):
    x, y = get_named_pair(pair_name)
    score, seconds = standalone_benchmark(lambda: getattr(compare_csr(x, y), score_name))
    assert 0 < score < 1
    record_time_per_membership(f"{pair_name}, {score_name}", seconds, x, y)
