"""Tests the parsing and application of the universe parameter."""

import pickle

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import convert_to_sorted_sets, create_score_matcher
from tests.utils.generators import convert_labels_to_cover
from tests.utils.reference import Reference


@pytest.fixture
def label_series():
    return pytest.importorskip("pandas").Series(np.arange(50) // 10)


def capture_vi_error_message(X, Y, **options):
    with pytest.raises((TypeError, ValueError)) as exc_info:
        fo.VI(X, Y, **options)
    return str(exc_info.value)


@pytest.mark.parametrize(
    "cover",
    [
        fo.Cover([0, 0, None, 1, 1, float("nan")]),
        fo.Cover(np.array([0, 0, np.nan, 1, 1, -np.nan])),
        fo.Cover(np.ma.masked_equal([0, 0, 9, 1, 1, 9], 9)),
        fo.Cover({0: "a", 1: "a", 2: None, 3: "b", 4: "b", 5: None}),
        fo.Cover.from_labels([0, 0, -1, 1, 1, -1], ignore=-1),
        fo.Cover.from_labels(["0", "0", "-1", "1", "1", "-1"], ignore=-1),
        fo.Cover.from_labels([5, 5, 0, 1, 1, 2], ignore=[0, 2]),
        fo.Cover.from_labels([5, 5, -1, 1, 1, -2], ignore=(-1, -2)),
        fo.Cover.from_labels([5, 5, -1, 1, 1, -2], ignore=np.arange(-2, 0)),
        fo.Cover.from_labels([(1,), (1,), (0, 0), (2,), (2,), (0, 0)], ignore=(0, 0)),
        fo.Cover.from_labels(["a", "a", "noise", "b", "b", None], ignore="noise"),
        fo.Cover.from_memberships({0: ["a"], 1: "a", 2: [], 3: {"b"}, 4: ("b", "b"), 5: None}),
        fo.Cover.from_memberships(enumerate([[7], [7], [], [8], [8], []])),
        fo.Cover.from_matrix([[1, 1, 0, 0, 0, 0], [0] * 6, [0, 0, 0, 1, 1, 0]], nodes="columns"),
    ],
)
def test_default_universe_includes_unassigned_nodes(cover):
    Y = [[0, 1], [3]]
    for X in (cover, pickle.loads(pickle.dumps(cover))):
        assert convert_to_sorted_sets(X) == [{0, 1}, {3, 4}]
        assert sorted(X.nodes) == [0, 1, 2, 3, 4, 5]
        assert fo.NMI_max(X, Y) == create_score_matcher(Reference([[0, 1], [3, 4]], Y, 6).compute_nmi("max"))
        assert fo.compare(X, Y, universe="first").nodes == 4


def test_intersection_universe_excludes_dbscan_noise_at_every_radius():
    datasets = pytest.importorskip("sklearn.datasets")
    from sklearn.cluster import DBSCAN
    from sklearn.metrics import adjusted_rand_score

    points, true_labels = datasets.make_blobs(60, centers=3, random_state=0)
    clustered_node_counts = set()
    for radius in np.geomspace(0.01, 20, 40):
        labels = DBSCAN(radius).fit_predict(points)
        comparison = fo.compare(true_labels, fo.Cover.from_labels(labels, ignore=-1), universe="intersection")
        is_clustered = labels >= 0
        clustered_node_counts.add(int(is_clustered.sum()))
        if is_clustered.any():
            assert comparison.ari == create_score_matcher(
                adjusted_rand_score(true_labels[is_clustered], labels[is_clustered])
            )
            continue

        # The universe is empty, so to_dict omits the undefined scores and their attributes raise ValueError.
        scores = comparison.to_dict()
        assert {"ari", "vi", "omega"}.isdisjoint(scores)
        assert {value for name, value in scores.items() if "overlapping_node" not in name} == {0}
        for score_name in fo.SCORES.keys() - scores.keys():
            with pytest.raises(ValueError, match="no nodes to score"):
                getattr(comparison, score_name)
    assert {0, 60} < clustered_node_counts


def test_explicit_universe_matches_reference_at_every_threshold():
    rng = np.random.default_rng(0)
    membership_mask = rng.random((80, 4)) < 0.3
    weights = 0.3 * membership_mask + 0.7 * rng.random(membership_mask.shape)
    validation_nodes = range(0, 80, 4)
    X = [np.flatnonzero(column).tolist() for column in membership_mask.T]
    for threshold in np.linspace(0.01, 1, 200):
        Y = fo.Cover.from_matrix(weights, nodes="rows", threshold=threshold)
        expected = create_score_matcher(Reference(X, Y, validation_nodes).compute_nmi("max"))
        assert fo.NMI_max(X, Y, universe=validation_nodes) == expected


def test_universe_accepts_igraph_graph():
    igraph = pytest.importorskip("igraph")
    assert fo.compare([[0, 1]], [[1, 2]], universe=igraph.Graph(5)).nodes == 5


def test_universe_rejects_binary_mask_and_suggests_flatnonzero(label_series):
    mask = (label_series < 3).to_numpy().astype(int)
    masked_series = label_series.where(label_series < 3, 0)
    assert "np.flatnonzero(mask)" in capture_vi_error_message(label_series, masked_series, universe=mask)
    assert fo.VI(label_series, masked_series, universe=np.flatnonzero(mask)) == 0


def test_universe_rejects_label_vector_and_suggests_series_index():
    labels = pytest.importorskip("pandas").Series(np.arange(100) // 25)
    constant_labels, subsample = labels * 0, labels[::2]
    byte_mask = np.arange(100) % 2 * 255
    for universe in (subsample, byte_mask):
        assert "series.index" in capture_vi_error_message(labels, constant_labels, universe=universe)
    expected = create_score_matcher(Reference(convert_labels_to_cover(subsample), [range(50)]).compute_vi())
    assert fo.VI(labels, constant_labels, universe=subsample.index) == expected


def test_universe_accepts_edge_endpoints_with_duplicates():
    labels = pytest.importorskip("pandas").Series(np.arange(100) // 25)
    edge_endpoints = [node for i in range(10) for j in range(i) for node in (i, j)]
    assert fo.compare(labels, labels, universe=edge_endpoints).nodes == 10


def test_pairwise_scores_cover_outside_universe_as_zero(label_series):
    score_matrix = fo.pairwise([label_series, label_series[:10]], universe=range(25, 50))
    assert score_matrix.tolist() == [[1, 0], [0, 0]]


def test_vi_rejects_universe_disjoint_from_both_covers(label_series):
    message = capture_vi_error_message(label_series[:10], [], universe=range(25, 50))
    assert "must contain a member of either cover, such as 0; got IDs such as 25" in message


def test_vi_rejects_empty_intersection(label_series):
    message = capture_vi_error_message(label_series[:10], label_series[20:], universe="intersection")
    assert "no node has a community in both" in message
