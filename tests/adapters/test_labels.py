"""Tests the adapter for label vectors."""

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import convert_labels_to_cover


@pytest.mark.parametrize(
    "labels",
    [
        [4, 4, 9, 9, 9],
        (-1, -1, 0, 0, 0),
        ["a", "a", "b", "b", "b"],
        pytest.param(iter([0, 0, 1, 1, 1]), id="iterator"),
        np.array(["a", "a", "b", "b", "b"], object),
        np.array(["a", "a", "b", "b", "b"]),
        np.array([0.0, -0.0, 0.5, 0.5, 0.5], np.float32),
        np.array([True, True, False, False, False]),
        {4: "b", 0: "a", 1: "a", 2: "b", 3: "b"},
    ],
    ids=repr,
)
def test_label_vector_is_equivalent_to_member_lists(labels):
    assert fo.NMI_max(labels, [[0, 1], [2, 3, 4]]) == 1.0


def test_cover_accepts_labels_across_int64_boundary():
    assert len(fo.Cover(range(2**63 - 2, 2**63 + 3))) == 5


def test_constant_label_vectors_score_as_identical():
    x, y = [3, 3, 3], [8, 8, 8]
    assert (fo.NMI_max(x, y), fo.NMI(x, y), fo.VI(x, y)) == (1, 1, 0)


def test_distinct_labels_are_equivalent_to_singleton_communities():
    node_count = 200_000
    labels = np.random.default_rng(0).permutation(node_count)
    comparison = fo.compare(labels, [[node] for node in range(node_count)])
    assert (comparison.nmi_max, comparison.vi, comparison.omega) == (1, 0, 1)


def test_pairwise_accepts_vectors_of_distinct_labels():
    label_vectors = {"k=n": [0, 1, 2, 3, 4], "eps=0": [4, 3, 2, 1, 0]}
    assert fo.pairwise(label_vectors, score="vi").tolist() == [[0, 0], [0, 0]]


def test_vi_accepts_categorical_of_distinct_labels():
    pd = pytest.importorskip("pandas")
    assert fo.VI([0, 1, 2, 3, 4], pd.Categorical(list("abcde"))) == 0


def test_cover_accepts_distinct_string_labels_keyed_by_node():
    pd = pytest.importorskip("pandas")
    labels = {node: f"c {node}" for node in range(9)}
    assert list(fo.Cover(labels)) == list(fo.Cover(pd.Series(labels))) == [[node] for node in range(9)]


@pytest.mark.parametrize("build_vector", [list, np.array, lambda labels: np.array(labels, float)])
def test_cover_treats_networkit_sentinel_as_missing_label(build_vector):
    sentinel = 2**64 - 1
    assert list(fo.Cover(build_vector([0, sentinel, 0, sentinel, 1]))) == [[0, 2], [4]]


def test_cover_uses_boolean_labels_as_names():
    assert fo.Cover(np.array([True, True, False])).names == [False, True]


def test_from_labels_compares_ignored_labels_by_value():
    assert list(fo.Cover.from_labels([0, 1, 2, 2], ignore=[1.5, "x", 3, -1, 2.0])) == [[0], [1]]


def test_from_labels_accepts_column_vector():
    assert list(fo.Cover.from_labels(np.array([[7], [7]]))) == [[0, 1]]


@pytest.mark.parametrize("source", [{1, 2}, 5, "ab"])
def test_from_labels_rejects_unsupported_type(source):
    with pytest.raises(TypeError, match="labels must be a list"):
        fo.Cover.from_labels(source)


def test_ari_matches_sklearn_for_every_cluster_count_and_label_format(tmp_path):
    pd = pytest.importorskip("pandas")
    datasets = pytest.importorskip("sklearn.datasets")
    from scipy.cluster.hierarchy import cut_tree, ward
    from sklearn.metrics import adjusted_rand_score

    points, true_labels = datasets.make_blobs(60, centers=3, random_state=0)
    node_ids = [f"cell{k}" for k in range(60)]
    true_series = pd.Series(true_labels, node_ids)
    integer_id_path, string_id_path = tmp_path / "integer_ids", tmp_path / "string_ids"
    for labels in cut_tree(ward(points)).T:
        pd.Series(labels).to_csv(integer_id_path, sep=" ", header=False)
        pd.Series(labels, node_ids, name="cluster").to_csv(string_id_path)
        input_pairs = [
            (true_labels, labels),
            (true_labels, labels.tolist()),
            (true_labels, convert_labels_to_cover(labels)),
            (true_labels, fo.read_cover(integer_id_path)),
            (true_series, fo.read_cover(string_id_path)),
            (true_series, pd.Series([f"c{label}" for label in labels], node_ids)),
        ]
        expected = create_score_matcher(adjusted_rand_score(true_labels, labels))
        assert [fo.compare(x, y).ari for x, y in input_pairs] == [expected] * len(input_pairs)
