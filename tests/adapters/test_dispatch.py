"""Tests that adapter selection rejects ambiguous input, and that the hint in each error yields the expected cover."""

import re
from pathlib import Path

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import convert_to_sorted_sets
from tests.utils.generators import convert_labels_to_cover, convert_to_csr

LABELS = [0, 0, 1, 1, 2, 2, 2, 0, 1, 1]
PARTITION = convert_labels_to_cover(LABELS)
ONE_HOT_ROWS = np.eye(3, dtype=int)[LABELS].tolist()
COVER = [[0, 1, 2, 3, 4, 5], [5, 6, 7, 8, 9]]
MEMBERSHIP_PAIRS = [(node, k) for k, members in enumerate(COVER) for node in members]
PROBABILITIES = np.random.default_rng(0).random(10)
SPARSE_NODE_IDS = [3, 17, 40, 52, 99]
CSR_INDICES = np.array([5, 6, 7])


def is_input_rejected(source):
    try:
        fo.Cover(source)
    except (TypeError, ValueError):
        return True
    return False


def generate_node_label_rows(row_count, label_count, node_count=None):
    node_count = node_count or row_count
    return [[100 + k % node_count, k % label_count] for k in range(row_count)]


@pytest.mark.parametrize(
    ("source", "error_type", "message"),
    [
        ({"a": [1, 2]}, TypeError, r"'a': \[1, 2\].*from_memberships.*values"),
        ({0: 1, 1: (1, 2)}, TypeError, "from_memberships"),
        ({0: [1]}.items(), TypeError, "from_memberships"),
        (zip([0], [1], strict=True), TypeError, "zip.*from_memberships"),
        (np.eye(3), TypeError, r"\(3, 3\).*from_matrix"),
        ([[1, 0, 1], [0, 1, 0]], ValueError, "from_matrix"),
        (list(np.eye(3, dtype=bool)), ValueError, "from_matrix"),
        ([[0.9, 0.1], [0.2, 0.8], [0.5, 0.5]], ValueError, "threshold"),
        ("truth.txt", TypeError, "read_cover"),
        (Path("truth.txt"), TypeError, "read_cover"),
        ([[1, None]], ValueError, "must not be a missing value; got None"),
        ([np.array([1, np.nan])], ValueError, "must not be a missing value; got nan"),
        ([[1, 2], 3], TypeError, "community 1 must be a list.*; got 3.*Cover.from_labels"),
        ([[1, 2], "34"], TypeError, "community 1 must be a list.*; got '34'.*Cover.from_labels"),
        ([[1, 2], {3: 0.5}], TypeError, "community 1"),
        ([1, (2, 3)], TypeError, r"labels or communities; got the collection \(2, 3\)"),
        ([[1, [2]]], TypeError, r"must be hashable; got \[2\].*Cover.from_memberships"),
        ([(node, node // 4) for node in range(8)], ValueError, r"\(node, label\) pairs"),
        ([np.array([1], "M8[ns]")], ValueError, "microsecond"),
        ({1, 2, 3}, TypeError, "must be ordered"),
        (None, TypeError, "got None"),
    ],
    ids=lambda value: repr(value)[:30] if isinstance(value, (list, dict)) else "",
)
def test_nmi_max_rejects_invalid_or_ambiguous_input(source, error_type, message):
    with pytest.raises(error_type, match=message):
        fo.NMI_max(source, [[0, 1, 2, 3], [3, 4, 5, 6], [7]])


def test_small_binary_lists_are_parsed_as_communities():
    assert fo.NMI_max([[0, 1], [0, 1]], [{0, 1}] * 3) == 1


@pytest.mark.parametrize(
    ("source", "hint", "apply_hint", "expected"),
    [
        (
            PROBABILITIES,
            "scores >= 0.5",
            lambda scores: fo.Cover(scores >= 0.5),
            convert_labels_to_cover(PROBABILITIES >= 0.5),
        ),
        (PROBABILITIES.tolist(), "Cover.from_labels", fo.Cover.from_labels, convert_labels_to_cover(PROBABILITIES)),
        (list("abcde"), "wrap a single community in a list", lambda members: fo.Cover([members]), [list("abcde")]),
        (SPARSE_NODE_IDS, "wrap the community in a list", lambda members: fo.Cover([members]), [SPARSE_NODE_IDS]),
        (
            [[label] for label in LABELS],
            "Cover.from_labels(np.ravel(rows))",
            lambda rows: fo.Cover.from_labels(np.ravel(rows)),
            PARTITION,
        ),
        (
            list(map(list, MEMBERSHIP_PAIRS)),
            "from_memberships(map(tuple, pairs))",
            lambda pairs: fo.Cover.from_memberships(map(tuple, pairs)),
            COVER,
        ),
        (MEMBERSHIP_PAIRS, "from_memberships", fo.Cover.from_memberships, COVER),
        (MEMBERSHIP_PAIRS, "pass sets", lambda pairs: fo.Cover(list(map(set, pairs))), MEMBERSHIP_PAIRS),
        (
            [(node, (node + k) % 4) for node in range(40) for k in range(3)],
            "from_memberships",
            fo.Cover.from_memberships,
            [[node for node in range(40) if node % 4 != k] for k in range(4)],
        ),
        (
            [(node, node % 2, 1.0) for node in range(20)],
            "records",
            lambda records: fo.Cover.from_memberships(record[:2] for record in records),
            convert_labels_to_cover([0, 1] * 10),
        ),
        (
            [("a", (0, 1)), ("b", (1,))],
            "from_communities(dict(pairs))",
            lambda pairs: fo.Cover.from_communities(dict(pairs)),
            [[0, 1], [1]],
        ),
        ([("a", 0), ("b", 0), ("c", 1)], "from_memberships", fo.Cover.from_memberships, [["a", "b"], ["c"]]),
        (
            [[0], [0, 1], [1], [1]] * 5,
            "from_memberships(enumerate(rows))",
            lambda rows: fo.Cover.from_memberships(enumerate(rows)),
            [[node for node in range(20) if node % 4 < 2], [node for node in range(20) if node % 4]],
        ),
        (
            [list(range(10)), LABELS],
            "from_memberships(zip(nodes, labels))",
            lambda columns: fo.Cover.from_memberships(zip(*columns, strict=True)),
            PARTITION,
        ),
        (ONE_HOT_ROWS, "from_matrix", lambda matrix: fo.Cover.from_matrix(matrix, nodes="rows"), PARTITION),
        (
            [[2.5, -1.0], [-3.1, 0.2], [4.2, 1.5]],
            "threshold=",
            lambda matrix: fo.Cover.from_matrix(matrix, nodes="rows", threshold=0),
            [[0, 2], [1, 2]],
        ),
        (np.reshape(LABELS, (2, 5)), "Cover.from_labels(image)", fo.Cover.from_labels, PARTITION),
        (convert_to_csr(COVER), "Cover.from_csr(indptr, indices)", lambda arrays: fo.Cover.from_csr(*arrays), COVER),
        ({"a": [0, 1], "b": [2]}, "Cover.from_communities(d)", fo.Cover.from_communities, [[0, 1], [2]]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ambiguous_input_error_suggests_valid_conversion(source, hint, apply_hint, expected):
    with pytest.raises((TypeError, ValueError)) as exc_info:
        fo.NMI_max(source, source)
    assert hint in str(exc_info.value)
    assert convert_to_sorted_sets(apply_hint(source)) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize("keepends", [True, False])
def test_cover_rejects_file_lines_and_suggests_read_cover(tmp_path, keepends):
    path = tmp_path / "cover"
    path.write_text("0 1 2 3 4 5\n5 6 7 8 9\n")
    with pytest.raises(TypeError, match=r"read_cover\(path\)"):
        fo.Cover(path.read_text().splitlines(keepends))
    assert list(fo.read_cover(path)) == COVER


class TensorScalar:
    """A mock of a zero-dimensional PyTorch tensor, which hashes by identity."""

    ndim = 0

    def __init__(self, value):
        self.value = value

    def __array__(self):
        return np.array(self.value)

    def __iter__(self):
        raise TypeError

    def item(self):
        return self.value


def test_tensor_scalar_error_suggests_item_method():
    x, y = list(map(TensorScalar, [0, 0, 1, 1])), list(map(TensorScalar, [0, 1, 0, 1]))
    for function, args in ((fo.VI, (x, y)), (fo.Cover.from_labels, (x,)), (fo.Cover, ([[0, *x]],))):
        with pytest.raises(TypeError, match=r"\.item\(\)"):
            function(*args)
    assert fo.VI([scalar.item() for scalar in x], [scalar.item() for scalar in y]) == 2


@pytest.mark.parametrize("valid_cover", [[[0, 1, 2], [2, 3, 4]], [["a", 0.5], [2]], [[10**15, 1], [2]]])
@pytest.mark.parametrize(
    "ambiguous_rows", [[[1.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]], ONE_HOT_ROWS, [LABELS], MEMBERSHIP_PAIRS]
)
def test_ambiguous_input_error_is_independent_of_other_argument(ambiguous_rows, valid_cover):
    with pytest.raises(ValueError, match="match the layout of") as exc_info:
        fo.Cover(ambiguous_rows)
    for X, Y in ((ambiguous_rows, valid_cover), (valid_cover, ambiguous_rows)):
        with pytest.raises(ValueError, match=re.escape(str(exc_info.value))):
            fo.NMI_max(X, Y, universe="union")


@pytest.mark.parametrize(
    ("rejected_input", "accepted_input"),
    [
        ([[0], [0], [1], [2]], [[0], [0], [1]]),
        ([[0], [0], [1], [2]], [[0], [3], [1], [2]]),
        ([[k % 10] for k in range(29)] + [[1, 2]], [[k % 13] for k in range(29)] + [[1, 2]]),
        ([[k % 3] for k in range(19)] + [[1, 2]], [[k % 3] for k in range(18)] + [[1, 2]]),
        ([[0]] * 11 + [[0, 1, 2]] * 10, [[0]] * 10 + [[0, 1, 2]] * 10),
        ([[0, 0, 0, 2, 2, 2]], [[0, 0, 0, 2, 2]]),
        ([[0, 0, 0, 2, 2, 2]], [[0, 0, 0, 3, 3, 3]]),
        ([[5, 5, 5, 7, 7, 7], [1, 2, 3, 4, 5, 6]], [[5, 5, 6, 6, 7, 7], [1, 2, 3, 4, 5, 6]]),
        ([[2.5, 3, 4], [3, 4, 5]], [[2.5, 3, 4, 5, 6, 7]]),
        (generate_node_label_rows(8, 4), generate_node_label_rows(7, 2)),
        (generate_node_label_rows(8, 4), generate_node_label_rows(8, 5)),
        (generate_node_label_rows(8, 2), generate_node_label_rows(8, 1)),
        (generate_node_label_rows(18, 4, 9), generate_node_label_rows(19, 4, 9)),
        (
            [[k, 50 + k, 90 + k, 200 + k % 2] for k in range(16)],
            [[k, 50 + k, 90 + k, 150 + k, k % 2] for k in range(16)],
        ),
        ([[k, 50 + k, 90 + k % 2] for k in range(16)], [[90 + k % 2, k, 50 + k] for k in range(16)]),
        ([[k, 50 + k, 90 + k % 2] for k in range(16)], [[k, 50 + k, 90 + k % 2] for k in range(15)]),
        ([["a", 0], ["b", 1], ["c", 2]], [["a", 0], ["b", 1]]),
        ([["a", 0], ["b", 1], ["c", 2]], [["a", 0], [1, "b"], ["c", 2]]),
        ([["a", 0], ["b", 1], ["c", 2]], [[3.0, 0], [4.0, 1], [5.0, 2]]),
        ((np.array([0, 1, 3]), CSR_INDICES), (np.array([1, 2, 3]), CSR_INDICES)),
        ((np.array([0, 1, 3]), CSR_INDICES), (np.array([0, 1, 4]), CSR_INDICES)),
        ((np.array([0, 1, 3]), CSR_INDICES), (np.array([0, 3]), CSR_INDICES)),
        ([0.5, 1.5, 2.5, 2.5, 2.5], [0.5, 1.5, 2.5, 2.5, 2.5, 2.5]),
        (np.repeat(np.arange(101) + 0.5, 3), np.repeat(np.arange(100) + 0.5, 3)),
        (np.arange(9) + 0.5, np.arange(9.0)),
        (list("abcde"), list("abcd")),
        (list("abcdefghii"), list("abcdefghhh")),
        (["a.txt", "b.txt"], ["a", "b"]),
        ([object(), object()], [object()] * 9),
        ([10, 11, 12, 13, 21], [10, 11, 12, 13, 20]),
        (SPARSE_NODE_IDS, SPARSE_NODE_IDS[:4]),
        (SPARSE_NODE_IDS, np.array(SPARSE_NODE_IDS)),
        (SPARSE_NODE_IDS, [*SPARSE_NODE_IDS * 2, *range(100, 190)]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_ambiguity_checks_apply_documented_thresholds(rejected_input, accepted_input):
    assert is_input_rejected(rejected_input)
    assert not is_input_rejected(accepted_input)
