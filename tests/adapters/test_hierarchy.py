"""Tests of Cover.from_module_paths and its adapter."""

import pickle
import random
from collections import defaultdict

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._adapters.hierarchy import read_module_paths
from fastonmi._cover import wrap_incidence

PATHS = {7: (1, 2), 8: (1, 3), 9: (2,), 10: (3, 2, 1), 11: (3, 2, 2)}
FINEST_MODULES = {"1:2": {7}, "1:3": {8}, "2": {9}, "3:2:1": {10}, "3:2:2": {11}}
MODULES_BY_LEVEL = {
    1: {"1": {7, 8}, "2": {9}, "3": {10, 11}},
    2: {"1:2": {7}, "1:3": {8}, "2": {9}, "3:2": {10, 11}},
    3: FINEST_MODULES,
    2**70: FINEST_MODULES,
    -1: FINEST_MODULES,
    "all": {"1": {7, 8}, "3": {10, 11}, "3:2": {10, 11}} | FINEST_MODULES,
}


def read_paths(paths, level=None):
    return wrap_incidence(read_module_paths(paths, level, 0))


def convert_to_named_sets(cover):
    assert len(set(cover.names)) == len(cover)
    return dict(zip(cover.names, map(set, cover), strict=True))


def compute_reference_modules(rows, level):
    """Return the members of each module at level, by slicing the path of each (node, path) row."""
    members_by_name = defaultdict(set)
    for node, path in rows:
        depths = range(1, len(path) + 1) if level == "all" else [None if level == -1 else level]
        for depth in depths:
            members_by_name[":".join(map(str, path[:depth]))].add(node)
    return members_by_name


@pytest.mark.parametrize("level", MODULES_BY_LEVEL)
@pytest.mark.parametrize(
    "convert_path",
    [tuple, list, np.array, lambda path: ":".join(map(str, path)), lambda path: (*map(float, path), np.nan, None)],
    ids=["tuple", "list", "array", "string", "padded floats"],
)
def test_read_module_paths_selects_level(level, convert_path):
    paths = {node: convert_path(path) for node, path in PATHS.items()}
    assert convert_to_named_sets(read_paths(paths, level)) == MODULES_BY_LEVEL[level]


@pytest.mark.parametrize("level", [1, 2, 4, -1, "all"])
def test_read_module_paths_matches_reference_for_duplicate_index(level):
    pd = pytest.importorskip("pandas")
    rng = random.Random(0)
    rows = [(f"n{rng.randrange(150)}", tuple(rng.choices([0, 5, 10**12], k=rng.randint(1, 5)))) for _ in range(300)]
    nodes, paths = zip(*rows, strict=True)
    actual = read_paths(pd.Series(paths, index=nodes), level)
    assert convert_to_named_sets(actual) == compute_reference_modules(rows, level)


def test_read_module_paths_uses_positions_of_polars_series():
    pl = pytest.importorskip("polars")
    assert list(read_paths(pl.Series(["1:1", "2:1", "1:2"]), 1)) == [[0, 2], [1]]


def test_read_module_paths_merges_equal_components_of_different_types():
    assert convert_to_named_sets(read_paths({"a": 1, "b": "1", "c": (1.0,), "d": "x"})) == {
        "1": {"a", "b", "c"},
        "x": {"d"},
    }


def test_read_module_paths_keeps_node_with_missing_path():
    cover = read_paths({1: (1,), 2: None, 3: (), 4: ""})
    assert (list(cover), cover.nodes) == ([[1]], [1, 2, 3, 4])


def test_read_module_paths_accepts_empty_mapping():
    assert list(read_paths({})) == []


def test_missing_level_error_lists_community_count_of_each_level():
    with pytest.raises(ValueError, match="level is required") as error:
        read_paths(PATHS)
    assert pickle.loads(pickle.dumps(error.value)).readings == [{"level": level} for level in (1, 2, 3, "all")]
    for options in error.value.readings:
        assert f"level={options['level']!r} has {len(MODULES_BY_LEVEL[options['level']])} comm" in str(error.value)


@pytest.mark.parametrize(
    ("paths", "error_type", "pattern"),
    [
        ([(1, 2)], TypeError, r"dict\(enumerate\(paths\)\)"),
        ({1: {1, 2}}, TypeError, "must be ordered"),
        ({1: 1.5}, TypeError, "got 1.5"),
        ({1: ["1:2", "2:1"]}, TypeError, "Series that repeats the node"),
        ({1: [[1, 2]]}, TypeError, "integer or a string"),
        ({1: (1, 2), 2: (1, None, 2)}, ValueError, r"got \(1, None, 2\)"),
    ],
)
def test_read_module_paths_rejects_invalid_paths(paths, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        read_paths(paths, 1)


@pytest.mark.parametrize("level", MODULES_BY_LEVEL)
def test_from_module_paths_selects_level(level):
    assert convert_to_named_sets(fo.Cover.from_module_paths(PATHS, level=level)) == MODULES_BY_LEVEL[level]


def test_from_module_paths_accepts_enumerated_list():
    assert list(fo.Cover.from_module_paths(dict(enumerate(["1:1", "2:1", "1:2"])), level=1)) == [[0, 2], [1]]


@pytest.mark.parametrize("level", [0, -2, 1.0, True, "finest"])
def test_from_module_paths_rejects_invalid_level(level):
    with pytest.raises(ValueError, match="level must be"):
        fo.Cover.from_module_paths(PATHS, level=level)
