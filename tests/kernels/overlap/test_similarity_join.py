"""Tests the similarity join."""

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._kernels.overlap.planner import Strategy
from tests.kernels.overlap.utils import COVER_CONFIGURATIONS, assert_strategies_agree, get_reducers
from tests.utils.assertions import create_score_matcher
from tests.utils.reference import Reference
from tests.utils.tuning import override_tuning


def generate_pairs_near_threshold(rng):
    """Return covers whose corresponding communities are subsets, supersets or partial duplicates of each other.

    The shared nodes have the highest degrees, so they are last in the node order of the prefix filter.
    """
    X, Y = [], []
    for size_x in [*range(1, 40), *rng.integers(40, 130, 12), *rng.integers(130, 500, 4)]:
        overlap = max(round(size_x * rng.uniform(0.35, 0.8)), 1)
        size_y = round(size_x * rng.uniform(0.3, 2.4))
        high_degree_nodes = rng.choice(600, overlap, replace=False)
        low_degree_nodes = 600 + rng.choice(3000, 2 * size_x + size_y, replace=False)
        X.append({*high_degree_nodes, *low_degree_nodes[: size_x - overlap]})
        Y.append({*high_degree_nodes, *low_degree_nodes[size_x : size_x + max(size_y - overlap, 0)]})
    return X, Y


@pytest.mark.parametrize("universe", ["union", 9000, 10**9])
@pytest.mark.parametrize("seed", range(4))
def test_join_is_exact_near_similarity_threshold(seed, universe):
    X, Y = generate_pairs_near_threshold(np.random.default_rng(seed))
    configurations = [
        (strategy, overrides) for strategy, overrides in COVER_CONFIGURATIONS if strategy == Strategy.SIMILARITY_JOIN
    ]
    assert_strategies_agree(X, Y, configurations, universe=universe)
    reference = Reference(X, Y, universe)
    with override_tuning(strategy=Strategy.SIMILARITY_JOIN):
        result = fo.compare(X, Y, universe=universe)
        assert result.nmi_max == create_score_matcher(reference.compute_nmi("max"))
        assert result.f1 == create_score_matcher(reference.compute_best_match("f1"))


def test_join_is_selected_and_reduces_step_count_for_high_degree_nodes():
    rng = np.random.default_rng(0)
    members_x = rng.integers(10_000, size=(60_000, 10))
    members_y = np.where(rng.random(members_x.shape) < 0.1, rng.integers(10_000, size=members_x.shape), members_x)
    indptr = np.arange(0, members_x.size + 1, 10)
    result = fo.compare(fo.Cover.from_csr(indptr, members_x.ravel()), fo.Cover.from_csr(indptr, members_y.ravel()))
    assert result.f1 == pytest.approx(0.9, abs=0.01)
    [reducer] = get_reducers(result)
    assert reducer.strategy == Strategy.SIMILARITY_JOIN
    # An inverted index scan takes 60 steps per membership.
    assert reducer.step_count < 40 * members_x.size
