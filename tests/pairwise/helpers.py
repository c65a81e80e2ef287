"""Provides the input covers and the expected values for the tests of pairwise."""

import numpy as np

from tests.utils.generators import add_noise, generate_cover
from tests.utils.scores import SCORE_CASES

_rng = np.random.default_rng(0)
TRUTH = generate_cover(_rng, 200, 12, 30)
NOISY_COVERS = [add_noise(_rng, TRUTH, 200) for _ in range(21)]
LABEL_VECTORS = [_rng.integers(4, size=50) for _ in range(5)]


def compute_expected_matrix(score_name, row_covers, column_covers, **options):
    """Return the score matrix as nested lists, with a separate call for each pair of covers."""
    return [[SCORE_CASES[score_name].compute_actual(X, Y, **options) for Y in column_covers] for X in row_covers]
