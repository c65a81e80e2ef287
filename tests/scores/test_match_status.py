"""Tests the columns and statuses of Comparison.matches."""

from hypothesis import given
from hypothesis import strategies as st

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import draw_cover_pair
from tests.utils.reference import Reference
from tests.utils.tuning import override_tuning


def compute_statuses(X, Y):
    return fo.compare(X, Y).matches()["status"].tolist()


@given(draw_cover_pair())
def test_match_columns_equal_reference(pair):
    X, Y = ([set(community) for community in cover if community] for cover in pair)
    result, reference = fo.compare(X, Y, universe="union"), Reference(X, Y)
    for side, source_cover, target_cover in (("x", X, Y), ("y", Y, X)):
        matches = result.matches(side)
        for row_index, x in enumerate(source_cover):
            row = {name: column[row_index] for name, column in matches.items()}
            match = set() if row["match"] is None else target_cover[row["match"]]
            max_jaccard = max((len(x & y) / len(x | y) for y in target_cover), default=0)
            assert row["jaccard"] == len(x & match) / len(x | match) == max_jaccard
            assert row["f1"] == 2 * len(x & match) / (len(x) + len(match))
            assert (row["size"], row["match_size"], row["overlap"]) == (len(x), len(match), len(x & match))
            assert row["unexplained"] == create_score_matcher(reference.compute_unexplained_fraction(x, target_cover))

            entropy_matches = [] if row["explained_by"] is None else [target_cover[row["explained_by"]]]
            actual_entropy = float(reference.compute_conditional_entropy(x, entropy_matches))
            assert actual_entropy == create_score_matcher(reference.compute_conditional_entropy(x, target_cover))


@given(draw_cover_pair(), st.sampled_from([1, 3]))
def test_match_statuses_equal_reference(pair, workers):
    X, Y = (list(map(set, cover)) for cover in pair)
    with override_tuning():
        result = fo.compare(X, Y, universe="union", workers=workers)
        assert result.matches("x")["status"].tolist() == Reference(X, Y).compute_match_statuses()
        assert result.matches("y")["status"].tolist() == Reference(Y, X).compute_match_statuses()


@given(draw_cover_pair())
def test_f1_column_is_last_and_averages_to_f1_of_side(pair):
    result = fo.compare(*(list(map(set, cover)) for cover in pair), universe="union")
    for side, expected in (("x", result.f1_x), ("y", result.f1_y)):
        matches = result.matches(side)
        assert list(matches)[-1] == "f1"
        assert matches["f1"].sum() / max(len(matches["f1"]), 1) == create_score_matcher(expected)


def test_status_distinguishes_found_split_merged_and_missed():
    X = [range(10), range(10, 20), range(20, 25), range(25, 30), range(30, 40)]
    Y = [range(9), range(10, 15), range(15, 20), range(20, 30), [30, 0, 1, 2]]
    assert compute_statuses(X, Y) == ["found", "split", "merged", "merged", "missed"]


def test_split_status_requires_coverage_by_contained_communities():
    assert compute_statuses([range(100)], [[0]]) == ["missed"]
    assert compute_statuses([range(100)], [range(25), range(25, 50)]) == ["split"]


def test_split_status_includes_contained_community_with_another_match():
    assert compute_statuses([range(100), range(25, 50)], [range(25), range(25, 50)]) == ["split", "found"]


def test_split_status_counts_node_in_two_contained_communities_once():
    assert compute_statuses([range(10)], [{0, 1, 2}, {0, 1, 3}]) == ["missed"]
    assert compute_statuses([range(10)], [{0, 1, 2}, {0, 1, 3, 20}]) == ["missed"]
    assert compute_statuses([range(10)], [{0, 1, 2}, {0, 3, 4}]) == ["split"]


def test_containment_threshold_is_two_thirds_inclusive():
    assert compute_statuses([range(3)], [range(2)]) == ["found"]
    assert compute_statuses([range(100)], [range(66)]) == ["shrunk"]
    assert compute_statuses([range(3)], [range(9)]) == ["grown"]
