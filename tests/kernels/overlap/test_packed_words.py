"""Tests the counter that scans 32-node bit masks."""

import numpy as np

import fastonmi as fo
from tests.kernels.overlap.utils import get_reducers
from tests.utils.assertions import create_score_matcher


def test_packed_words_reduce_step_count_for_near_duplicates():
    rng = np.random.default_rng(0)
    group_count, group_size, sample_count = 20, 200, 400
    node_groups = rng.permutation(50_000)[: group_count * group_size].reshape(group_count, group_size)
    X, Y = (
        [group[rng.random(group_size) < 0.9] for _ in range(sample_count) for group in node_groups] for _ in range(2)
    )
    result = fo.compare(X, Y)
    group_scores = [fo.compare(X[k::group_count], Y[k::group_count]).f1 for k in range(group_count)]
    assert result.f1 == create_score_matcher(np.mean(group_scores))
    # An inverted index scan takes 160 steps per pair of communities from the same group.
    assert get_reducers(result)[0].step_count < 15 * group_count * sample_count**2
