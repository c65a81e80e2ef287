"""Tests the deduplication of equal communities."""

import numpy as np

import fastonmi as fo
from tests.kernels.overlap.utils import get_reducers
from tests.utils.assertions import create_score_matcher


def test_duplicate_communities_do_not_increase_step_count():
    rng = np.random.default_rng(0)
    X, Y = ([set(rng.choice(200, 150, replace=False).tolist()) for _ in range(20)] for _ in range(2))
    expected, actual = fo.compare(X, Y), fo.compare(X * 500, Y * 500)
    assert actual.f1 == create_score_matcher(expected.f1)
    assert get_reducers(actual)[0].step_count == get_reducers(expected)[0].step_count
