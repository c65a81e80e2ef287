"""Tests F1 and the other best-match scores."""

import itertools

import pytest
from hypothesis import given

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import EXAMPLE_X, EXAMPLE_Y, draw_cover_pair
from tests.utils.reference import MEASURES, Reference


def test_best_match_scores_match_precomputed_values():
    result = fo.compare(EXAMPLE_X, EXAMPLE_Y)
    assert (result.precision, result.recall) == (create_score_matcher(11 / 12), 0.75)
    expected = {"f1_x": 244 / 315, "f1_y": 157 / 210}
    assert result.to_dict(expected) == pytest.approx(expected, abs=1e-12)


def test_weighted_best_match_matches_xmeasures():
    result = fo.compare(EXAMPLE_X, EXAMPLE_Y)
    assert round(result.best_match("f1", weighted=True), 6) == 0.773382
    assert round(result.best_match("cosine", side="harmonic", weighted=True), 6) == 0.795404


@given(draw_cover_pair())
def test_best_match_matches_reference(pair):
    X, Y = (list(map(set, cover)) for cover in pair)
    result, reference = fo.compare(X, Y, universe="union"), Reference(X, Y)
    for measure, side, weighted in itertools.product(MEASURES, ["x", "y", "both", "harmonic"], [False, True]):
        actual = result.best_match(measure, side=side, weighted=weighted)
        assert actual == create_score_matcher(reference.compute_best_match(measure, side, weighted)), (
            measure,
            side,
            weighted,
        )


def test_best_match_defaults_to_mean_f1_of_both_sides():
    result = fo.compare([range(8), range(8, 10)], [range(8), range(20, 22), range(22, 24)])
    assert result.best_match() == result.f1 == create_score_matcher((1 / 2 + 1 / 3) / 2)
