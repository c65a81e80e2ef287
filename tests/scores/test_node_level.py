"""Tests the BCubed and overlapping node scores."""

import pytest

import fastonmi as fo
from tests.utils.generators import EXAMPLE_X, EXAMPLE_Y


def test_bcubed_matches_precomputed_values():
    expected = {"bcubed_precision": 2563 / 3360, "bcubed_recall": 109 / 140}
    assert fo.compare(EXAMPLE_X, EXAMPLE_Y).to_dict(expected) == pytest.approx(expected, abs=1e-12)


def test_node_level_scores_match_precomputed_values():
    result = fo.compare([[0, 1, 2, 3], [2, 3, 4, 5]], [[0, 1, 2, 3], [3, 4]])
    expected = {
        "bcubed_precision": 1,
        "bcubed_recall": 5 / 8,
        "overlapping_node_precision": 1,
        "overlapping_node_recall": 1 / 2,
        "overlapping_node_f": 2 / 3,
    }
    actual = result.to_dict(list(expected))
    assert list(actual) == list(expected)
    assert actual == pytest.approx(expected, abs=1e-12)
