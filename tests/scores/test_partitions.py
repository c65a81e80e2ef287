"""Tests the scores that require two partitions."""

import numpy as np
import pytest
from hypothesis import given

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import convert_labels_to_cover, draw_label_vectors
from tests.utils.reference import Reference


def test_partition_scores_match_precomputed_values():
    result = fo.compare(list("0000011122"), list("0001111112"))
    assert result.to_dict(["ami", "element_centric", "matched_accuracy"]) == {
        "ami": create_score_matcher(0.23341700253453027),
        "element_centric": create_score_matcher(139 / 300),
        "matched_accuracy": 0.7,
    }
    assert fo.compare(list("0011"), list("0101")).ami == create_score_matcher(-0.5)


@given(draw_label_vectors())
def test_node_agreement_matches_reference(vectors):
    X, Y = ([{f"n{node}" for node in community} for community in convert_labels_to_cover(labels)] for labels in vectors)
    columns = fo.compare(X, Y).node_agreement()
    expected = {node: create_score_matcher(value) for node, value in Reference(X, Y).compute_node_agreement().items()}
    assert dict(zip(columns["node"], columns["agreement"], strict=True)) == expected


def test_partition_scores_reject_overlapping_covers_with_same_error_as_vi():
    X = [[0, 1], [1, 2]]
    with pytest.raises(ValueError, match="node 1 is in 2") as expected_error:
        fo.VI(X, X)
    for name in ("vi_split", "vi_merge", *(name for name, score in fo.SCORES.items() if score.needs_partitions)):
        with pytest.raises(ValueError, match="partitions") as actual_error:
            getattr(fo.compare(X, X), name)
        assert str(actual_error.value) == str(expected_error.value)
    with pytest.raises(ValueError, match="node 1 is in 2"):
        fo.compare(X, X).node_agreement()


@pytest.mark.parametrize(("label_count_x", "label_count_y"), [(1, 1), (1, 5), (4, 7), (300, 3), (300, 400)])
def test_partition_scores_match_sklearn_skimage_and_igraph(label_count_x, label_count_y):
    sklearn, skimage = pytest.importorskip("sklearn.metrics"), pytest.importorskip("skimage.metrics")
    igraph = pytest.importorskip("igraph")
    rng = np.random.default_rng(label_count_x)
    x = rng.integers(label_count_x, size=1000)
    y = np.where(rng.random(1000) < 0.5, x % label_count_y, rng.integers(label_count_y, size=1000))
    result = fo.compare(x, y)
    assert result.ari == result.omega == create_score_matcher(sklearn.adjusted_rand_score(x, y))
    assert result.partition_nmi == create_score_matcher(sklearn.normalized_mutual_info_score(x, y))
    assert result.ami == pytest.approx(sklearn.adjusted_mutual_info_score(x, y), abs=1e-10)
    assert [result.vi_split, result.vi_merge] == list(map(create_score_matcher, skimage.variation_of_information(x, y)))
    assert fo.VI(x, y, base=np.e) == create_score_matcher(igraph.compare_communities(x.tolist(), y.tolist(), "vi"))


def test_element_centric_similarity_matches_clusim():
    clustering, similarity = pytest.importorskip("clusim.clustering"), pytest.importorskip("clusim.sim")
    x, y = np.random.default_rng(0).integers(6, size=(2, 80)).tolist()
    clusterings = [clustering.Clustering().from_membership_list(labels) for labels in (x, y)]
    result = fo.compare(x, y)
    assert result.element_centric == create_score_matcher(similarity.element_sim(*clusterings))
    assert result.node_agreement()["agreement"] == pytest.approx(similarity.element_sim_elscore(*clusterings)[0])


@given(draw_label_vectors())
def test_contingency_scores_match_sklearn(vectors):
    metrics = pytest.importorskip("sklearn.metrics")
    x, y = vectors
    result = fo.compare(x, y)
    homogeneity, completeness, _ = metrics.homogeneity_completeness_v_measure(x, y)
    assert (result.homogeneity, result.completeness) == (
        create_score_matcher(homogeneity),
        create_score_matcher(completeness),
    )
    assert result.purity == metrics.cluster.contingency_matrix(x, y).max(axis=0).sum() / len(x)

    confusion_matrix = metrics.pair_confusion_matrix(x, y)
    shared_pair_count = confusion_matrix[1, 1]
    pair_count_x, pair_count_y = confusion_matrix[1].sum(), confusion_matrix[:, 1].sum()
    assert result.pair_precision == (shared_pair_count / pair_count_y if pair_count_y else 1)
    assert result.pair_recall == (shared_pair_count / pair_count_x if pair_count_x else 1)


@given(draw_label_vectors())
def test_partition_entropies_match_sklearn(vectors):
    metrics = pytest.importorskip("sklearn.metrics")
    x, y = vectors
    entropy_x, entropy_y = metrics.mutual_info_score(x, x), metrics.mutual_info_score(y, y)
    mutual_information = metrics.mutual_info_score(x, y)
    joint_entropy = entropy_x + entropy_y - mutual_information
    x_given_y, y_given_x = entropy_x - mutual_information, entropy_y - mutual_information
    expected = entropy_x, entropy_y, joint_entropy, mutual_information, x_given_y, y_given_x

    result = fo.compare(x, y)
    assert result.partition_entropies(base=np.e) == tuple(map(create_score_matcher, expected))
    assert result.to_dict(["vi_merge", "vi_split"], base=np.e) == {
        "vi_merge": create_score_matcher(x_given_y),
        "vi_split": create_score_matcher(y_given_x),
    }
