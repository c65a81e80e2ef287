"""Tests the adapter for node-to-community maps, with and without weights."""

import numpy as np
import pytest

import fastonmi as fo

WEIGHTS_BY_NODE = {7: {"a": 0.9, "b": 0.1}, 8: {"a": 0.5, "b": 0.5}, 9: {"b": 0.2}}


def test_from_memberships_merges_entries_of_same_node():
    cover = fo.Cover.from_memberships([("ann", ["a", "b"]), ("bo", "b"), ("ann", "c")])
    assert dict(zip(cover.names, cover, strict=True)) == {"a": ["ann"], "b": ["ann", "bo"], "c": ["ann"]}


@pytest.mark.parametrize(
    "convert_weights",
    [dict, lambda weights: list(weights.items()), lambda weights: set(weights.items())],
    ids=["dict", "list", "set"],
)
def test_from_memberships_requires_threshold_for_weights(convert_weights):
    memberships = {node: convert_weights(weights) for node, weights in WEIGHTS_BY_NODE.items()}
    cover = fo.Cover.from_memberships(memberships, threshold=0.5)
    assert dict(zip(cover.names, cover, strict=True)) == {"a": [7, 8], "b": [8]}
    assert sorted(cover.nodes) == [7, 8, 9]
    with pytest.raises(ValueError, match="threshold="):
        fo.Cover.from_memberships(memberships)


def test_from_memberships_parses_single_tuple_as_community_and_weight():
    memberships = {7: ("a", 0.9), 8: ("a", 0.2)}
    assert list(fo.Cover.from_memberships(memberships, threshold=0.5)) == [[7]]
    with pytest.raises(ValueError, match="threshold="):
        fo.Cover.from_memberships(memberships)


def test_from_memberships_treats_nan_as_missing_value():
    assert list(fo.Cover.from_memberships({2: ("a", np.nan), 1: ("a", "b")})) == [[2, 1], [1]]
    assert list(fo.Cover.from_memberships({1: {"a": 0.9}, 2: np.nan}, threshold=0.5)) == [[1]]


def test_from_memberships_parses_integer_tuples_as_community_names():
    assert fo.Cover.from_memberships({7: [(0, 1)], 8: [(0, 2)]}).names == [(0, 1), (0, 2)]


def test_from_memberships_rejects_threshold_without_weights():
    with pytest.raises(TypeError, match="weights of a node must be a dict"):
        fo.Cover.from_memberships({7: ["a", "b"]}, threshold=0.5)


def test_from_memberships_rejects_one_hot_rows():
    one_hot_rows = np.eye(3, dtype=int)[[0, 0, 1, 1, 2, 2, 2, 0, 1, 1]].tolist()
    with pytest.raises(ValueError, match="from_matrix"):
        fo.Cover.from_memberships(enumerate(one_hot_rows))


@pytest.mark.parametrize("source", [[(1, 2, 3)], [[1, 2]]])
def test_from_memberships_rejects_entries_other_than_two_tuples(source):
    with pytest.raises(TypeError, match="memberships must be a dict"):
        fo.Cover.from_memberships(source)


@pytest.mark.parametrize("threshold", [None, 0.5])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0.9, 0.1)], [[7]]),
        ([(0.9, 0.1), (0.2, 0.8)], [[7], [8]]),
        ([[0.9, 0.1], [0.2, 0.8]], [[7], [8]]),
        ([(1.0, 0.0), (0.0, 1.0)], [[7], [8]]),
        ([(2.5, 0.1), (0.0, 1.5)], [[7], [8]]),
        ([(0.9, 0.1), (0.6, 0.7), (0.2, 0.8)], [[7, 8], [8, 9]]),
        ([(0.9, 0.1, 0.0), (0.1, 0.0, 0.9)], [[7], [8]]),
    ],
)
def test_weight_tuple_error_suggests_from_matrix(rows, expected, threshold):
    memberships = dict(enumerate(rows, 7))
    with pytest.raises((TypeError, ValueError), match="from_matrix"):
        fo.Cover.from_memberships(memberships, threshold=threshold)
    assert list(fo.Cover.from_matrix(rows, nodes="rows", ids=list(memberships), threshold=0.5)) == expected


@pytest.mark.parametrize("rows", [[[0.9, 0.1], [0.5]], [0.9, 0.2, 0.7]], ids=["ragged", "scalars"])
def test_fractional_label_error_suggests_sets(rows):
    with pytest.raises(ValueError, match="if the values are labels, pass sets"):
        fo.Cover.from_memberships(enumerate(rows))
    label_sets = [set(np.ravel(row).tolist()) for row in rows]
    assert set(fo.Cover.from_memberships(enumerate(label_sets)).names) == set().union(*label_sets)


def test_fractional_pair_error_suggests_dicts():
    with pytest.raises(ValueError, match=r"pass a dict \{community: weight\} for each node"):
        fo.Cover.from_memberships({7: (1.1, 0.9), 8: (1.2, 0.1)}, threshold=0.5)
    assert fo.Cover.from_memberships({7: {1.1: 0.9}, 8: {1.2: 0.1}}, threshold=0.5).names == [1.1]


@pytest.mark.parametrize(
    ("memberships", "threshold", "expected"),
    [
        ({7: (0.0, 0.9), 8: (1.0, 0.8), 9: (1.0, 0.1)}, 0.5, [[7], [8]]),
        ({7: {0: 0.9, 1: 0.6}, 8: {0: 0.5, 1: 0.7}, 9: {0: 0.8, 1: 0.9}}, 0.5, [[7, 8, 9], [7, 8, 9]]),
        ({7: {"a": 0.9, "b": 0.1}, 8: {"b": 1.0}}, 0, [[7], [7, 8]]),
        ({7: [0.0], 8: [0.0, 1.0]}, None, [[7, 8], [8]]),
        ({7: [1.1], 8: [1.1, 1.2]}, None, [[7, 8], [8]]),
        ({7: 0.5, 8: 0.5, 9: 1.0}, None, [[7, 8], [9]]),
    ],
)
def test_from_memberships_accepts_unambiguous_numeric_input(memberships, threshold, expected):
    assert list(fo.Cover.from_memberships(memberships, threshold=threshold)) == expected


def test_from_memberships_rejects_zero_threshold_that_selects_zero_weight():
    with pytest.raises(ValueError, match="selects the zero weights"):
        fo.Cover.from_memberships({7: {"a": 0.9, "b": 0.0}, 8: {"b": 1.0}}, threshold=0)


def test_list_row_error_suggests_enumerate():
    rows = [[5, 6], [6, 7]]
    with pytest.raises(TypeError, match=r"enumerate\(rows\)"):
        fo.Cover.from_memberships(rows)
    assert list(fo.Cover.from_memberships(enumerate(rows))) == [[0], [0, 1], [1]]


def test_one_hot_row_error_suggests_from_matrix():
    rows = [[1, 0], [1, 1], [0, 1]]
    with pytest.raises(ValueError, match="from_matrix"):
        fo.Cover.from_memberships(enumerate(rows))
    assert list(fo.Cover.from_matrix(rows, nodes="rows")) == [[0, 1], [1, 2]]
