"""Tests that errors have hints, and that following a hint yields the expected cover or score."""

import re

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import convert_to_sorted_sets, create_score_matcher
from tests.utils.reference import Reference

UNHASHABLE_ID_CALLS = {
    "Cover": lambda: fo.Cover([[1, [2]]]),
    "Cover of an iterator": lambda: fo.Cover(iter([[1, [2]]])),
    "NMI_max": lambda: fo.NMI_max([[1, [2]]], [[1]]),
    "from_communities": lambda: fo.Cover.from_communities([[1, [2]]]),
    "from_labels": lambda: fo.Cover.from_labels([1, [2]]),
    "from_memberships": lambda: fo.Cover.from_memberships([([2], 0)]),
    "from_matrix": lambda: fo.Cover.from_matrix(np.eye(2), nodes="rows", ids=[1, [2]]),
    "universe": lambda: fo.compare([[1]], [[1]], universe=[1, [2]]),
}


@pytest.mark.parametrize("call", UNHASHABLE_ID_CALLS.values(), ids=UNHASHABLE_ID_CALLS)
def test_unhashable_id_raises_builtin_type_error_with_hint(call):
    with pytest.raises(TypeError, match=r"must be hashable; got \[2\].*Cover.from_memberships") as error_info:
        call()
    assert error_info.type is TypeError


LABELS = [0, 0, 1, 1]
PARTITION = [[0, 1], [2, 3]]
MODULE_PATHS = {0: (1, 1), 1: (1, 1), 2: (1, 2), 3: (2, 1), 4: (2, 1), 5: (2, 2)}
RANKED_MODULE_PATHS = {0: "1:1:1", 1: "1:1:2", 2: "1:2:1", 3: "2:1:1", 4: "2:1:2", 5: "2:2:1"}


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def assert_error_hint(hint, function, *args, **kwargs):
    with pytest.raises((TypeError, ValueError), match=re.escape(hint)):
        function(*args, **kwargs)


@pytest.mark.parametrize(
    ("source", "hint", "apply_hint", "expected"),
    [
        ({0, 1}, "wrap the set in a list", lambda members: fo.Cover([members]), [[0, 1]]),
        ([1, 1, (2, 3), (2, 3)], "Cover.from_labels", fo.Cover.from_labels, PARTITION),
        ([(2, 3), (2, 3), 1, 1], "Cover.from_labels", fo.Cover.from_labels, PARTITION),
        ([(1,), (1,), (None,), (None,)], "Cover.from_labels", fo.Cover.from_labels, PARTITION),
        (["1 2 3", "1 2 3", "4 5 6", "4 5 6"], "Cover.from_labels", fo.Cover.from_labels, PARTITION),
        (
            [[[0], [0]], [[1], [1]]],
            "from_labels(np.array(image))",
            lambda x: fo.Cover.from_labels(np.array(x)),
            PARTITION,
        ),
        (
            [[0] * 6, [1] * 5 + [2]],
            "from_labels(np.array(rows))",
            lambda x: fo.Cover.from_labels(np.array(x)),
            [range(6), range(6, 11), [11]],
        ),
        (np.array(PARTITION), "rows as sets", lambda rows: fo.Cover(list(map(set, rows))), PARTITION),
        (dict(enumerate(LABELS)).items(), "dict(pairs)", lambda pairs: fo.Cover(dict(pairs)), PARTITION),
        ({0: "a", 1: ["a", "b"]}.items(), "from_memberships(pairs)", fo.Cover.from_memberships, [[0, 1], [1]]),
        ({0: ["a"], 1: ["a", "b"]}, "from_memberships(d)", fo.Cover.from_memberships, [[0, 1], [1]]),
        ({0: [0, 1], 2: [2, 3]}, "list(d.values())", lambda d: fo.Cover(list(d.values())), PARTITION),
        (RANKED_MODULE_PATHS, "Cover.from_labels", fo.Cover.from_labels, [[node] for node in range(6)]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_cover_error_suggests_valid_conversion(source, hint, apply_hint, expected):
    assert_error_hint(hint, fo.Cover, source)
    assert convert_to_sorted_sets(apply_hint(source)) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize("paths", [MODULE_PATHS, RANKED_MODULE_PATHS], ids=["tuples", "strings"])
def test_module_path_error_suggests_valid_from_module_paths(paths, pd):
    for source in (paths, pd.Series(paths)):
        assert_error_hint("Cover.from_module_paths(paths, level=1)", fo.Cover, source)
        assert list(fo.Cover.from_module_paths(source, level=1)) == [[0, 1, 2], [3, 4, 5]]


def test_module_path_pair_error_suggests_valid_from_module_paths():
    pairs = list(MODULE_PATHS.items())
    assert_error_hint("Cover.from_module_paths(dict(pairs), level=1)", fo.Cover, pairs)
    assert list(fo.Cover.from_module_paths(dict(pairs), level=1)) == [[0, 1, 2], [3, 4, 5]]


def test_cover_reads_repeated_module_paths_as_finest_modules():
    assert list(fo.Cover({0: "1:1", 1: "1:1", 2: "1:2", 3: "2:1", 4: "2:2"})) == [[0, 1], [2], [3], [4]]


def test_duplicate_index_error_suggests_valid_conversions(pd):
    series = pd.Series(["a", "b", "b"], index=[5, 5, 7])
    for hint, cover, expected in (
        ("series[~series.index.duplicated()]", fo.Cover(series[~series.index.duplicated()]), [[5], [7]]),
        ("Cover.from_memberships(series)", fo.Cover.from_memberships(series), [[5], [5, 7]]),
        ("series.to_numpy()", fo.Cover(series.to_numpy()), [[0], [1, 2]]),
    ):
        assert_error_hint(hint, fo.Cover, series)
        assert list(cover) == expected


def test_frame_error_suggests_valid_conversions(pd):
    frame = pd.DataFrame({"node": range(4), "label": LABELS})
    assert_error_hint("Cover.from_memberships(frame[[nodes, communities]])", fo.Cover, frame)
    assert list(fo.Cover.from_memberships(frame[["node", "label"]])) == PARTITION
    assert_error_hint("pairwise([truth], runs)", fo.VI, LABELS, frame)
    assert fo.pairwise([LABELS], frame, score="vi").tolist() == [[1, 0]]


def test_xarray_error_suggests_valid_conversions():
    image = pytest.importorskip("xarray").DataArray([[0, 0], [1, 1]], coords={"row": [5, 6], "column": [7, 8]})
    assert_error_hint(".to_series() to align by coordinates, or .to_numpy()", fo.Cover.from_labels, image)
    assert list(fo.Cover.from_labels(image.to_series())) == [[(5, 7), (5, 8)], [(6, 7), (6, 8)]]
    assert list(fo.Cover.from_labels(image.to_numpy())) == PARTITION


def test_non_integer_csr_error_suggests_valid_constructor():
    assert_error_hint("Cover(communities)", fo.Cover.from_csr, [0, 2], ["a", "b"])
    assert list(fo.Cover([["a", "b"]])) == [["a", "b"]]


def test_id_type_error_suggests_valid_mapping():
    names, truth = ["ann", "bo", "cy", "di"], [["ann", "bo"], ["cy", "di"]]
    assert_error_hint("[[names[v] for v in c] for c in cover]", fo.NMI_max, truth, PARTITION)
    assert fo.NMI_max(truth, [[names[v] for v in c] for c in PARTITION]) == 1


def test_label_length_error_suggests_valid_dicts():
    assert_error_hint("dicts of node to label", fo.NMI_max, LABELS, LABELS[1:])
    expected = create_score_matcher(Reference(PARTITION, [[1], [2, 3]]).compute_nmi("max"))
    assert fo.NMI_max(dict(enumerate(LABELS)), dict(enumerate(LABELS[1:], 1))) == expected


def test_universe_mask_error_suggests_valid_set():
    endpoints = [0, 1, 1, 0]
    assert_error_hint("pass them as a set", fo.compare, LABELS, LABELS, universe=endpoints)
    assert fo.compare(LABELS, LABELS, universe=set(endpoints)).nodes == 2


def test_uncovered_node_error_suggests_valid_options():
    partial_cover = [[0, 1], [2]]
    for hint in ("singletons=True", "universe='intersection'", "VI(X, Y, overlapping=True), NMI_max"):
        assert_error_hint(hint, fo.VI, PARTITION, partial_cover)
    assert fo.VI(PARTITION, partial_cover, singletons=True) == create_score_matcher(0.5)
    assert fo.VI(PARTITION, partial_cover, universe="intersection") == 0
    assert fo.NMI_max(PARTITION, partial_cover) == create_score_matcher(
        Reference(PARTITION, partial_cover).compute_nmi("max")
    )


def test_single_cover_error_suggests_valid_pairwise_arguments():
    rows = [[0, 1], [2, 3]]
    assert_error_hint("Wrap it in a list, or call Cover.from_labels on each", fo.pairwise, rows)
    assert fo.pairwise([rows]).tolist() == [[1]]
    assert fo.pairwise(map(fo.Cover.from_labels, rows), score="vi").tolist() == [[0, 0], [0, 0]]
