"""Tests Cover.from_communities with membership weights."""

import numpy as np
import pytest

import fastonmi as fo

WEIGHTS_BY_COMMUNITY = {"a": {7: 0.9, 8: 0.5}, "empty": {9: 0.2}, "b": {7: 0.1, 8: 0.5}}


@pytest.mark.parametrize(
    "convert_weights",
    [dict, lambda weights: list(weights.items()), lambda weights: pytest.importorskip("pandas").Series(weights)],
    ids=["dict", "pairs", "Series"],
)
def test_from_communities_applies_threshold_and_keeps_all_nodes(convert_weights):
    communities = {name: convert_weights(weights) for name, weights in WEIGHTS_BY_COMMUNITY.items()}
    cover = fo.Cover.from_communities(communities, threshold=0.5)
    assert (list(cover), cover.names, cover.nodes) == ([[7, 8], [8]], ["a", "b"], [7, 8, 9])


@pytest.mark.parametrize("seed", range(5))
def test_from_communities_matches_from_matrix(seed):
    weights, ids = np.random.default_rng(seed).random((30, 6)), [f"node{i}" for i in range(30)]
    actual = fo.Cover.from_communities((dict(zip(ids, column, strict=True)) for column in weights.T), threshold=0.9)
    expected = fo.Cover.from_matrix(weights, nodes="rows", ids=ids, threshold=0.9)
    assert (list(actual), actual.names) == (list(expected), expected.names)
    assert sorted(actual.nodes) == sorted(ids)


@pytest.mark.parametrize(
    "read_without_threshold",
    [
        lambda: fo.Cover.from_communities(WEIGHTS_BY_COMMUNITY),
        lambda: fo.Cover.from_communities(iter(WEIGHTS_BY_COMMUNITY.values())),
        lambda: fo.Cover(list(WEIGHTS_BY_COMMUNITY.values())),
    ],
    ids=["dict", "iterator", "Cover"],
)
def test_weights_without_threshold_raise_error_that_suggests_threshold(read_without_threshold):
    with pytest.raises((TypeError, ValueError), match="threshold="):
        read_without_threshold()
    assert list(fo.Cover.from_communities(iter(WEIGHTS_BY_COMMUNITY.values()), threshold=0.5)) == [[7, 8], [8]]


def test_from_communities_accepts_binary_weights_without_threshold():
    assert list(fo.Cover.from_communities({"a": {7: 1, 8: 0}, "b": {8: True}})) == [[7], [8]]


def test_threshold_without_weights_raises_error_that_suggests_omitting_it():
    communities = {"a": [7, 8, 9]}
    with pytest.raises(TypeError, match=r"weights of a community must be a dict or \(node, weight\).*omit threshold"):
        fo.Cover.from_communities(communities, threshold=0.5)
    assert list(fo.Cover.from_communities(communities)) == [[7, 8, 9]]


@pytest.mark.parametrize(("weight", "message"), [(np.nan, "NaN"), ("high", "only numbers"), ([1, 2], "only numbers")])
def test_from_communities_rejects_invalid_weight(weight, message):
    with pytest.raises((TypeError, ValueError), match=f"the weights in communities must .*{message}"):
        fo.Cover.from_communities({"a": {7: 0.9, 8: weight}}, threshold=0.5)


def test_from_communities_accepts_threshold_for_empty_input():
    assert list(fo.Cover.from_communities({}, threshold=0.5)) == []


def test_weighted_pair_error_suggests_threshold_or_sets():
    pairs = [(7, 0.9), (8, 0.1)]
    with pytest.raises(ValueError, match=r"Pass threshold=.*pass a list or dict of sets"):
        fo.Cover.from_communities({"a": pairs})
    assert list(fo.Cover.from_communities({"a": pairs}, threshold=0.5)) == [[7]]
    assert sorted(fo.Cover.from_communities({"a": set(pairs)})[0]) == pairs


def test_sparse_matrix_error_suggests_from_matrix():
    matrix = pytest.importorskip("scipy.sparse").csr_array([[1, 1, 0], [0, 1, 1]])
    with pytest.raises(TypeError, match="from_matrix"):
        fo.Cover.from_communities(matrix)
    assert list(fo.Cover.from_matrix(matrix, nodes="columns")) == [[0, 1], [1, 2]]
