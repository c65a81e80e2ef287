"""Tests the protein complex scores."""

from hypothesis import given
from hypothesis import strategies as st

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import EXAMPLE_X, EXAMPLE_Y, draw_cover_pair
from tests.utils.reference import Reference


def test_complex_scores_match_clusterone():
    scores = fo.compare(EXAMPLE_X, EXAMPLE_Y).complexes()
    assert scores[3:6] == (create_score_matcher(23 / 36), 0.75, create_score_matcher(11 / 15))


def test_mmr_uses_optimal_instead_of_greedy_matching():
    assert fo.compare([range(6), range(4)], [range(5), range(2, 6)]).complex_mmr == create_score_matcher(11 / 15)


def test_complex_recall_excludes_overlap_score_equal_to_threshold():
    assert fo.compare([range(5)], [[0]]).complexes(0.2).recall == 0


def test_complex_precision_averages_over_y_and_recall_over_x():
    result = fo.compare([range(8), range(8, 10)], [range(8), range(20, 22), range(22, 24)])
    assert (result.complex_precision, result.complex_recall) == (1 / 3, 1 / 2)


@given(draw_cover_pair(), st.sampled_from(["0", "0.1", "0.2", "0.25", "0.5"]))
def test_complex_scores_match_reference(pair, threshold):
    X, Y = (list(map(set, cover)) for cover in pair)
    actual = fo.compare(X, Y, universe="union").complexes(float(threshold))
    expected = Reference(X, Y).compute_complex_scores(threshold)
    assert list(actual) == list(map(create_score_matcher, expected))
