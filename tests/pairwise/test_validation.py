"""Tests the argument validation and the ID checks of pairwise."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastonmi as fo
from tests.pairwise.helpers import LABEL_VECTORS, NOISY_COVERS, TRUTH


def build_partition(first_node):
    """Return five communities of ten consecutive node IDs, starting at first_node."""
    return [range(start, start + 10) for start in range(first_node, first_node + 50, 10)]


ZERO_BASED_COVER = build_partition(first_node=0)
ONE_BASED_COVER = build_partition(first_node=1)
DISJOINT_COVER = [range(100, 150)]


def test_pairwise_error_identifies_invalid_cover_by_key_or_index():
    with pytest.raises(TypeError, match=r"covers\['b'\]: .*read_cover"):
        fo.pairwise({"a": TRUTH, "b": "run.txt"})
    with pytest.raises(TypeError, match=r"others\[1\]: .*read_cover"):
        fo.pairwise([TRUTH], [TRUTH, "run.txt"])


def test_pairwise_error_identifies_both_covers_of_invalid_pair():
    with pytest.raises(ValueError, match=r"covers\[0\] against covers\[1\]: .*partitions"):
        fo.pairwise([LABEL_VECTORS[0], TRUTH], score="vi")
    with pytest.raises(ValueError, match=r"covers\[0\] against others\[1\]: .*partitions"):
        fo.pairwise(LABEL_VECTORS[:3], [LABEL_VECTORS[0], TRUTH, LABEL_VECTORS[1]], score="vi", universe="union")
    with pytest.raises(ValueError, match=r"covers\[0\] against others\[1\]: .*same length"):
        fo.pairwise(LABEL_VECTORS[:3], [LABEL_VECTORS[0], [0, 0, 1]])


def test_pairwise_rejects_unknown_score():
    with pytest.raises(ValueError, match="score must be one of"):
        fo.pairwise(NOISY_COVERS, score="nmi")


def test_pairwise_rejects_unknown_keyword():
    with pytest.raises(TypeError, match="got 'treshold'"):
        fo.pairwise(NOISY_COVERS, treshold=0.5)


def test_pairwise_rejects_invalid_container_type():
    for covers in (fo.Cover(TRUTH), 5):
        with pytest.raises(TypeError, match="a dict or a DataFrame"):
            fo.pairwise(covers)


@pytest.mark.parametrize("cover", [TRUTH, [[0, 1, 2], [3, 4]], {"a": [0, 1, 2], "b": [3, 4]}])
def test_pairwise_rejects_single_cover(cover):
    with pytest.raises(TypeError, match="list of covers"):
        fo.pairwise(cover, NOISY_COVERS)


def test_pairwise_rejects_square_array_and_suggests_valid_axes():
    hierarchy = pytest.importorskip("scipy.cluster.hierarchy")
    adjusted_rand_score = pytest.importorskip("sklearn.metrics").adjusted_rand_score
    truth = np.arange(12) // 4
    runs = hierarchy.cut_tree(hierarchy.ward(np.random.default_rng(0).normal(truth[:, None], 0.3, (12, 2))))
    with pytest.raises(ValueError, match=r"got shape \(12, 12\). Pass list\(others\) .* list\(others.T\)"):
        fo.pairwise([truth], runs)
    for label_vectors in (list(runs), list(runs.T)):
        expected = [adjusted_rand_score(truth, labels) for labels in label_vectors]
        assert fo.pairwise([truth], label_vectors, score="ari")[0] == pytest.approx(expected)
    assert fo.pairwise([truth], runs.T[1:]).shape == (1, 11)


RUN_LISTS = {
    "member lists": [[[0, 1, 2, 3], [4, 5, 6, 7]], [list(range(8))]],
    "sets": [[{0, 1, 2, 3}, {4, 5, 6, 7}], [set(range(8))]],
    "frozensets": [[frozenset(range(4)), frozenset(range(4, 8))], [frozenset(range(8))]],
    "Covers": [fo.Cover([range(4), range(4, 8)]), fo.Cover([range(8)])],
    "label lists": [[0] * 4 + [1] * 4, [0] * 8],
    "label arrays": [np.arange(8) // 4, np.zeros(8, int)],
    "label dicts": [{node: node // 4 for node in range(8)}, dict.fromkeys(range(8), 0)],
    "dict of runs": {"a": [range(4), range(4, 8)], "b": [range(8)]},
    "array": np.array([[0] * 4 + [1] * 4, [0] * 8]),
}


@pytest.mark.parametrize("function", [fo.compare, fo.NMI_max, fo.NMI_LFK, fo.VI])
@pytest.mark.parametrize("runs", RUN_LISTS.values(), ids=RUN_LISTS)
def test_list_of_runs_error_suggests_valid_pairwise_call(function, runs):
    truth = [[0, 1, 2, 3], [4, 5, 6, 7]]
    with pytest.raises((TypeError, ValueError), match=r"pairwise\(\[(X|truth)\], (Y|runs)\)"):
        function(truth, runs)
    assert fo.pairwise([truth], runs, score="vi").tolist() == [[0, 1]]


def test_list_of_runs_error_reports_argument_order():
    with pytest.raises(TypeError, match=r"pairwise\(X, \[Y\]\)"):
        fo.compare(RUN_LISTS["sets"], TRUTH)


def test_id_mismatch_error_omits_pairwise_hint():
    with pytest.raises(ValueError, match="off by one") as exc_info:
        fo.compare(list(map(list, ZERO_BASED_COVER)), ONE_BASED_COVER)
    assert "pairwise" not in str(exc_info.value)


def test_pairwise_accepts_unambiguous_list_of_covers():
    # Only a list of label vectors without duplicate labels is ambiguous with a single cover.
    for covers in ([[0, 0, 1], [5, 6, 6]], [[[0], [1]], [[1], [2]]], [fo.Cover([0, 1]), fo.Cover([5, 6])]):
        assert fo.pairwise(covers).shape == (2, 2)


# f1 is symmetric, so each pair is scored in one order. recall is scored in both orders.
@pytest.mark.parametrize("score_name", ["f1", "recall"])
def test_id_offset_error_requires_mismatch_in_one_third_of_pairs(score_name):
    covers = [ZERO_BASED_COVER, ONE_BASED_COVER, DISJOINT_COVER, DISJOINT_COVER]
    with pytest.raises(ValueError, match=r"covers\[[01]\] against covers\[[01]\]: node IDs appear to be off by one"):
        fo.pairwise(covers, score=score_name)
    assert fo.pairwise([*covers, DISJOINT_COVER], score=score_name).shape == (5, 5)


def test_id_offset_threshold_applies_to_rows_and_columns_separately():
    row_covers = [DISJOINT_COVER] * 5 + [ZERO_BASED_COVER]
    column_covers = [DISJOINT_COVER] * 3 + [ONE_BASED_COVER]
    with ThreadPoolExecutor(2) as thread_pool:
        for executor in (None, thread_pool):
            assert fo.pairwise(row_covers, column_covers, executor=executor).shape == (6, 4)
            with pytest.raises(ValueError, match=r"covers\[5\] against others\[2\]"):
                fo.pairwise(row_covers, column_covers[1:], executor=executor)
            with pytest.raises(ValueError, match=r"covers\[2\] against others\[3\]"):
                fo.pairwise(row_covers[3:], column_covers, executor=executor)
