"""Tests the linear assignment solver against SciPy's dense solver."""

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._kernels.reducers.assignment import solve_assignment
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import add_noise, generate_cover

linear_sum_assignment = pytest.importorskip("scipy.optimize").linear_sum_assignment

WEIGHT_GENERATORS = {
    "ties": lambda rng, shape: rng.integers(1, 3, shape),
    "uniform": lambda rng, shape: rng.integers(1, 2**40, shape),
    "noisy rank one": lambda rng, shape: (
        np.outer(rng.integers(50, 99, shape[0]), rng.integers(50, 99, shape[1])) + rng.integers(30, size=shape)
    ),
}


def compute_max_assignment_weight(weights):
    return weights[linear_sum_assignment(weights, maximize=True)].sum()


@pytest.mark.parametrize("distribution", WEIGHT_GENERATORS)
@pytest.mark.parametrize("density", [0.005, 0.05, 0.6, 1])
@pytest.mark.parametrize("shape", [(1, 1), (7, 9), (60, 25), (300, 450), (500, 350)])
def test_assignment_matches_scipy_on_random_matrices(distribution, density, shape):
    row_count, column_count = shape
    for seed in range(1 + 2000 // (row_count * column_count + 50)):
        rng = np.random.default_rng(seed)
        weights = WEIGHT_GENERATORS[distribution](rng, shape).astype(np.int64) * (rng.random(shape) < density)
        indptr = np.cumsum([0, *np.count_nonzero(weights, axis=1)], dtype=np.int64)
        indices = weights.nonzero()[1].astype(np.int32)
        assigned_weights = solve_assignment(indptr, indices, weights[weights > 0], column_count)
        assert assigned_weights.sum() == compute_max_assignment_weight(weights)


@pytest.mark.parametrize("community_size", [2, 3, 10])
def test_matched_accuracy_matches_scipy_on_shifted_and_permuted_labels(community_size):
    n = 1500
    x = np.arange(n) // community_size
    shifted_labels = (np.arange(n) + community_size // 2) // community_size
    permuted_labels = np.random.default_rng(0).permutation(x)
    for y in (shifted_labels, permuted_labels):
        contingency_table = np.zeros((x.max() + 1, y.max() + 1))
        np.add.at(contingency_table, (x, y), 1)
        assert fo.compare(x, y).matched_accuracy == compute_max_assignment_weight(contingency_table) / n


@pytest.mark.parametrize("seed", range(4))
def test_matched_accuracy_matches_scipy_on_independent_labels(seed):
    rng = np.random.default_rng(seed)
    n = 3000
    x, y = rng.integers(40 + 100 * seed, size=n), rng.integers(200, size=n)
    contingency_table = np.histogram2d(x, y, [np.arange(400), np.arange(400)])[0]
    assert fo.compare(x, y).matched_accuracy == compute_max_assignment_weight(contingency_table) / n


@pytest.mark.parametrize("threshold", [0, 0.1, 0.2, 0.25, 4 / 9, 0.9])
@pytest.mark.parametrize("min_size", [1, 3, 6])
def test_mmr_matches_scipy_for_min_size_and_both_orientations(min_size, threshold):
    rng = np.random.default_rng(min_size)
    X, Y = (
        [set(rng.choice(40, min_size + rng.integers(3), replace=False).tolist()) for _ in range(community_count)]
        for community_count in (150, 90)
    )
    overlap_scores = np.array([[len(x & y) ** 2 / (len(x) * len(y)) for y in Y] for x in X])
    expected_weight = compute_max_assignment_weight(overlap_scores * (overlap_scores > threshold))
    assert fo.compare(X, Y).complexes(threshold).mmr == create_score_matcher(expected_weight / len(X))
    assert fo.compare(Y, X).complexes(threshold).mmr == create_score_matcher(expected_weight / len(Y))


@pytest.mark.parametrize("seed", range(4))
def test_mmr_matches_scipy_on_random_covers(seed):
    rng = np.random.default_rng(seed)
    threshold = 0.05
    X = generate_cover(rng, 150, 200, 12)
    Y = list(map(set, add_noise(rng, X[:150], 150, 0.6)))
    overlap_scores = np.array([[len(y.intersection(x)) ** 2 / len(x) / len(y) for y in Y] for x in X])
    overlap_scores[overlap_scores <= threshold] = 0
    expected = compute_max_assignment_weight(overlap_scores) / len(X)
    assert fo.compare(X, Y, universe="union").complexes(threshold).mmr == create_score_matcher(expected)
