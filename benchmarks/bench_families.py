"""Scores on the cover families of families.py. At scale=1, the baseline would require minutes and many GB."""

from functools import lru_cache

import pytest
from families import GENERATORS, IGRAPH_FAMILIES
from harness import mark_long_case, record_time_per_membership
from scoring import compare_csr, compute_baseline_from_csr, is_similar_score

NODE_COUNTS = {
    "social": 1_000_000,
    "giants": 1_000_000,
    "ontology": 40_000,
    "dendrogram": 20_000,
    "cliques": 200_000,
    "egos": 200_000,
    "copies": 200_000,
    "links": 200_000,
    "near_copies": 200_000,
    "copies_with_hubs": 200_000,
}


@lru_cache(maxsize=2)
def get_family_pair(family, scale):
    if family in IGRAPH_FAMILIES:
        pytest.importorskip("igraph")
    return GENERATORS[family](int(NODE_COUNTS[family] * scale))


def compute_score(score_name, x, y):
    comparison = compare_csr(x, y)
    if score_name == "matches":
        return comparison.matches()["jaccard"].mean()
    if score_name == "cosine":
        return comparison.best_match("cosine")
    return getattr(comparison, score_name)


@pytest.mark.parametrize("score_name", ["nmi_max", "f1", "cosine", "precision", "omega", "matches"])
@pytest.mark.parametrize("scale", [0.1, mark_long_case(1)])
@pytest.mark.parametrize("family", NODE_COUNTS)
def test_measure_score_time_per_family(standalone_benchmark, request, family, scale, score_name):
    x, y = get_family_pair(family, scale)
    score, seconds = standalone_benchmark(lambda: compute_score(score_name, x, y))
    assert -1 < score <= 1
    if scale < 1 and score_name == "nmi_max" and not request.config.getoption("--no-reference"):
        expected = compute_baseline_from_csr(x, y)
        assert compare_csr(x, y, disjoint_pairs=False).nmi_max == pytest.approx(expected, abs=1e-9)
    record_time_per_membership(f"{family}, {int(NODE_COUNTS[family] * scale):,} nodes, {score_name}", seconds, x, y)


@pytest.mark.long
def test_measure_omega_time_on_giant_communities_at_10x_input_size(paired_benchmark):
    small_pair, large_pair = get_family_pair("giants", 0.1), get_family_pair("giants", 1)
    paired_benchmark(
        "giants, omega",
        lambda: compute_score("omega", *large_pair),
        "scale=0.1",
        lambda: compute_score("omega", *small_pair),
        predicate=is_similar_score,
    )
