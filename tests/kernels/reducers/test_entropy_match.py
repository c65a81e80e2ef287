"""Tests the conditional entropy of a pair of communities."""

import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.reference import compute_binary_entropy, compute_pair_conditional_entropy


@pytest.mark.parametrize("n", [8, 16, 41, 54])
def test_conditional_entropy_matches_reference_for_all_overlaps_including_ties(n):
    for size_x in range(1, n):
        for size_y in range(1, size_x + 1):
            for overlap in range(max(0, size_x + size_y - n), size_y + 1):
                start_y = size_x - overlap
                result = fo.compare([range(size_x)], [range(start_y, start_y + size_y)], universe=n)
                expected = compute_pair_conditional_entropy(size_x, size_y, overlap, n)
                assert result.entropy_x_given_y == create_score_matcher(expected), (size_x, size_y, overlap)


@pytest.mark.parametrize("size_y", [1_700_000, 2_999_998])
@pytest.mark.parametrize("overlap", [0, 1])
def test_conditional_entropy_of_singleton_given_large_community_is_accurate(size_y, overlap):
    n = 3_000_000
    result = fo.compare([[size_y - overlap]], [range(size_y)], universe=n)
    expected = compute_pair_conditional_entropy(1, size_y, overlap, n) / compute_binary_entropy(1, n)
    assert result.matches()["unexplained"][0] == create_score_matcher(expected)
