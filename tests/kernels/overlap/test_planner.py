"""Tests that every strategy, instruction set and thread count gives bitwise identical results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastonmi as fo
from fastonmi._kernels.overlap.planner import Strategy
from tests.kernels.overlap.utils import LABEL_CONFIGURATIONS, assert_strategies_agree, get_reducers
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import (
    add_noise,
    convert_labels_to_cover,
    convert_to_csr,
    draw_cover_pair,
    draw_label_vectors,
    generate_cover,
)
from tests.utils.reference import Reference
from tests.utils.tuning import override_tuning


@given(draw_cover_pair(), st.sampled_from(["union", 130, 400, 10**9]), st.booleans())
def test_strategies_agree_on_small_covers(pair, universe, disjoint_pairs):
    X, Y = (list(map(set, cover)) for cover in pair)
    if universe != "union":
        # With an integer universe, the node ID checks reject covers that have no shared node.
        for community in X[:1] + Y[:1]:
            community.add(0)
    assert_strategies_agree(X, Y, universe=universe, disjoint_pairs=disjoint_pairs)


@given(draw_label_vectors())
def test_strategies_agree_on_label_vectors(vectors):
    x, y = map(np.array, vectors)
    assert_strategies_agree(x, y, LABEL_CONFIGURATIONS)
    assert_strategies_agree(x, fo.Cover.from_communities(convert_labels_to_cover(y)))


@pytest.mark.parametrize("seed", range(12))
def test_strategies_agree_on_high_degree_nodes_ties_and_duplicates(seed):
    rng = np.random.default_rng(seed)
    node_count = int(rng.choice([60, 300, 2000]))
    X = generate_cover(rng, node_count, 80, 3 + 4 * seed)
    X = [community + rng.integers(5, size=rng.integers(5)).tolist() for community in X]
    X += generate_cover(rng, node_count, seed % 3, min(node_count, 400)) + X[:20]
    Y = add_noise(rng, X, node_count, rng.choice([0.1, 0.4, 1]))
    Y += X[:9] * 2 + [community[:-1] for community in X[:30]]
    assert_strategies_agree(X, Y, universe="union")
    result, reference = fo.compare(X, Y, universe="union"), Reference(X, Y)
    assert result.nmi_lfk == create_score_matcher(reference.compute_nmi_lfk())
    assert result.f1 == create_score_matcher(reference.compute_best_match("f1"))


def test_strategies_agree_above_bucket_sort_and_simd_thresholds():
    rng = np.random.default_rng(0)
    node_count = 300_000
    X = [*generate_cover(rng, node_count, 150, 2000), list(range(0, node_count, 3))]
    Y = add_noise(rng, X, node_count)
    assert_strategies_agree(X, Y)
    assert fo.NMI_max(fo.Cover.from_csr(*convert_to_csr(X)), Y) == create_score_matcher(
        Reference(X, Y).compute_nmi("max")
    )


@pytest.mark.parametrize(
    ("node_count", "community_counts", "max_size"),
    [(900, (30, 30), 700), (400, (1500, 100), 5)],
    ids=["rows that touch most columns", "many tiny communities with repeated gains"],
)
def test_strategies_agree_with_reference_on_dense_rows_and_repeated_gains(node_count, community_counts, max_size):
    rng = np.random.default_rng(0)
    X = generate_cover(rng, node_count, community_counts[0], max_size)
    Y = add_noise(rng, X[: community_counts[1]], node_count)
    assert_strategies_agree(X, Y, universe="union")
    result, reference = fo.compare(X, Y, universe="union"), Reference(X, Y)
    assert result.nmi_lfk == create_score_matcher(reference.compute_nmi_lfk())
    assert result.nmi_max == create_score_matcher(reference.compute_nmi("max"))


def test_planner_rejects_inapplicable_strategy_override():
    with override_tuning(strategy=Strategy.DENSE_TABLE), pytest.raises(LookupError, match="DENSE_TABLE"):
        fo.NMI_max([[0, 1], [1, 2]], [[0, 1]])


def test_step_count_is_linear_with_node_in_every_community():
    community_count = 20_000  # Node 0 is shared by 4e8 pairs of communities.
    X = [[0, 3 * k + 1, 3 * k + 2, 3 * k + 3] for k in range(community_count)]
    Y = [community[:3] for community in X]
    result = fo.compare(X, Y)
    single_pair_reference = Reference(X[:1], Y[:1], universe=result.nodes)
    assert result.nmi_max == create_score_matcher(single_pair_reference.compute_nmi("max"))
    assert result.jaccard == create_score_matcher(0.75)
    reducers = get_reducers(result)
    assert len(reducers) == 2
    for reducer in reducers:
        assert 0 < reducer.step_count < 500 * community_count
