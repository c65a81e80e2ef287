"""Tests the MaxScore scan and branch and bound against the full inverted index scan, and their selection."""

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._kernels.overlap.planner import Strategy
from tests.kernels.overlap.utils import get_reducers
from tests.utils.tuning import override_tuning


def generate_skewed_pair(rng, node_count, community_count, max_size, degree_sigma, noise):
    """Return a cover with power-law sizes and lognormal degrees, and a copy with the fraction `noise` resampled."""
    sizes = np.minimum((2 * rng.random(community_count) ** -0.9).astype(int), max_size)
    weights = rng.lognormal(0, degree_sigma, node_count)
    members = rng.choice(node_count, sizes.sum(), p=weights / weights.sum())
    noisy_members = np.where(rng.random(members.size) < noise, rng.permutation(members), members)
    indptr = np.append(0, sizes.cumsum())
    return fo.Cover.from_csr(indptr, members), fo.Cover.from_csr(indptr, noisy_members)


def compute_outputs(x, y, **overrides):
    with override_tuning(min_deduplication_cost_ratio=1e9, **overrides):
        # Separate comparisons keep the matches of one score from initializing those of the next.
        scores = [
            fo.compare(x, y, universe="union", workers=2).best_match(measure, side=side, weighted=True)
            for measure in ("f1", "cosine", "precision", "recall")
            for side in "xy"
        ]
        result = fo.compare(x, y, universe="union", workers=2)
        matches = [result.matches(side)[key].tolist() for side in "xy" for key in ("match", "explained_by")]
        return scores, matches, result.nmi_lfk, result.complex_f


@pytest.mark.parametrize("noise", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("degree_sigma", [0, 1.2, 3])
def test_search_equals_full_scan_on_skewed_covers(degree_sigma, noise):
    x, y = generate_skewed_pair(np.random.default_rng(0), 3000, 2500, 600, degree_sigma, noise)
    expected = compute_outputs(x, y, strategy=Strategy.INVERTED_INDEX)
    for budget_factor in (0, 1, 1e9):
        assert (
            compute_outputs(x, y, strategy=Strategy.BEST_MATCH_SEARCH, search_budget_factor=budget_factor) == expected
        )


@pytest.mark.parametrize("row_size", [65_533, 65_534, 65_535, 70_000])
def test_search_equals_full_scan_at_limit_of_16_bit_counts(row_size):
    x = fo.Cover([range(row_size), range(5, row_size + 5), range(row_size, 600_000, 9), [1, 2, 3]])
    y = fo.Cover([range(1, row_size + 1), range(3, row_size), range(0, 600_000, 11), [2, 3], range(600_000)])
    expected = compute_outputs(x, y, strategy=Strategy.INVERTED_INDEX)
    assert compute_outputs(x, y, strategy=Strategy.BEST_MATCH_SEARCH) == expected


def test_precision_visits_fraction_of_postings():
    x, y = generate_skewed_pair(np.random.default_rng(0), 10_000, 30_000, 100, 1.2, 0.2)
    step_counts = []
    for strategy in (Strategy.BEST_MATCH_SEARCH, Strategy.INVERTED_INDEX):
        with override_tuning(strategy=strategy):
            result = fo.compare(x, y)
            assert 0.7 < result.precision < 0.9
        step_counts.append(get_reducers(result)[0].step_count)
    assert step_counts[0] < step_counts[1] / 4


@pytest.mark.parametrize(("noise", "expected"), [(0.1, Strategy.SIMILARITY_JOIN), (0.9, Strategy.BEST_MATCH_SEARCH)])
def test_planner_selects_join_for_f1_only_if_communities_have_similar_matches(noise, expected):
    result = fo.compare(*generate_skewed_pair(np.random.default_rng(0), 20_000, 60_000, 100, 1.2, noise))
    assert 0 < result.f1 < 1
    assert get_reducers(result)[0].strategy == expected
