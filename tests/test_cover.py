"""Tests the indexing, immutability and pickle formats of Cover."""

import copy
import pickle

import numpy as np
import pytest

import fastonmi as fo
from tests.utils import DATA_DIRECTORY
from tests.utils.generators import convert_to_csr

POSITION_KEYS = ["position", "default index", "index", "matrix", "file"]


@pytest.fixture
def named_cover():
    return fo.Cover.from_communities({"ribosome": ["RPL3", "RPL4"], "none": [], "other": {"RPL4"}})


@pytest.fixture
def stored_covers():
    """A dict of position key to Cover, pickled by release 0.4.0. Do not regenerate the file with a later release.

    Each cover has the labels [4, 4, 9, 9, None], and was constructed from:

    - "position": a list.
    - "default index": a Series with a RangeIndex.
    - "index": a Series with the index [3, 2, 1, 0, 4].
    - "matrix": a binary DataFrame with the columns [4, 9], converted by `Cover.from_matrix(nodes="rows")`.
    - "file": a file with one label per line, in which -1 is ignored.
    """
    return load_stored_pickle("covers-position-keys-0.4.0.pickle")


def load_stored_pickle(filename):
    return pickle.loads((DATA_DIRECTORY / filename).read_bytes())


def test_names_default_to_input_indices():
    assert fo.Cover([[1], [], [2]]).names == [0, 2]


def test_getitem_accepts_nonnegative_and_negative_indices(named_cover):
    assert named_cover[0] == ["RPL3", "RPL4"]
    assert named_cover[-1] == ["RPL4"]
    assert fo.Cover([[0, 1], [2, 3, 4]])[-2] == [0, 1]


def test_getitem_rejects_index_out_of_range(named_cover):
    with pytest.raises(IndexError, match="2 communities"):
        named_cover[2]


def test_getitem_rejects_community_name(named_cover):
    with pytest.raises(TypeError, match=r"names\.index"):
        named_cover["ribosome"]


def test_cover_does_not_modify_or_alias_input():
    communities = [[3, 1, 1, 2], [], [5, 4]]
    indptr, indices = convert_to_csr([[3, 1, 1, 2], [5, 4]])
    original_communities, original_indices = copy.deepcopy(communities), indices.tolist()
    cover = fo.Cover.from_csr(indptr, indices)
    assert fo.NMI_max(communities, cover) == 1
    assert communities == original_communities
    assert indices.tolist() == original_indices

    indptr[:], indices[:] = -(10**9), 2**40
    cover.nodes.clear()
    assert fo.NMI_max(communities, cover) == 1


def test_cover_rejects_attribute_assignment():
    cover = fo.Cover.from_csr(*convert_to_csr([[3, 1, 1, 2], [5, 4]]))
    with pytest.raises(AttributeError, match="'_incidence': Cover is immutable"):
        cover._incidence = None


@pytest.mark.parametrize(
    "source", [{"a": 0, "b": 1, "c": 0, "d": None}, [[7000] * 1000 + [3]]], ids=["unassigned node", "sparse IDs"]
)
def test_pickle_round_trip_preserves_communities_names_and_nodes(source):
    expected = fo.Cover(source)
    actual = pickle.loads(pickle.dumps(expected))
    assert list(actual) == list(expected)
    assert actual.names == expected.names
    assert set(actual.nodes) == set(expected.nodes)


def test_pickle_round_trip_preserves_node_order():
    assert pickle.loads(pickle.dumps(fo.Cover({"a": 0, "b": 1, "c": 0}))).nodes == ["a", "b", "c"]


def test_format_1_pickle_restores_members():
    cover = load_stored_pickle("cover-format-1.pickle")
    assert cover.names == ["a", "b"]
    assert list(cover) == [[1, 2], [2, 5]]
    assert cover.nodes == [1, 2, 5, 7]


def test_format_2_pickle_restores_members_and_shapes():
    image_cover, matrix_cover = load_stored_pickle("covers-format-2.pickle")
    assert image_cover.names == [4, 9]
    assert list(image_cover) == [[0, 1, 2], [4, 5]]
    assert list(matrix_cover) == [[0], [0, 1]]
    assert matrix_cover.nodes == [0, 1, 2]
    with pytest.raises(ValueError, match=r"shape; got \(2, 3\) and \(3, 2\)"):
        fo.NMI_max(image_cover, fo.Cover.from_labels(np.ones((3, 2))))
    with pytest.raises(ValueError, match="node count; got 3 and 6"):
        fo.NMI_max(matrix_cover, image_cover)


@pytest.fixture
def format_3_covers():
    """A dict of position key to Cover, pickled by release 0.5.0. Do not regenerate the file with a later release.

    Each cover has the connected components of an igraph graph with the edges (3, 0) and (1, 2), which was built by
    `Graph` ("vertex"), `Graph.TupleList` ("name") or `Graph.from_networkx` ("_nx_name").
    """
    return load_stored_pickle("covers-format-3.pickle")


@pytest.mark.parametrize("position_key", ["vertex", "name", "_nx_name"])
def test_format_3_pickle_restores_members_and_position_key(format_3_covers, position_key):
    cover = format_3_covers[position_key]
    assert list(map(set, cover)) == [{0, 3}, {1, 2}]
    assert cover.__reduce__()[1][-1] == (position_key, 4, None)


@pytest.mark.parametrize(
    ("position_key", "labels"), [("vertex", [0, 1, 1, 0]), ("name", [0, 0, 1, 1]), ("_nx_name", [0, 0, 1, 1])]
)
def test_format_3_cover_aligns_with_label_vector_by_vertex_index(format_3_covers, position_key, labels):
    assert fo.NMI_max(labels, format_3_covers[position_key]) == 1


@pytest.mark.parametrize("position_key", ["name", "_nx_name"])
def test_format_3_cover_with_integer_vertex_names_rejects_integer_ids(format_3_covers, position_key):
    with pytest.raises(ValueError, match=f"vertex 0 has {position_key}=3"):
        fo.NMI_max([{0, 3}, {1, 2}], format_3_covers[position_key])


@pytest.mark.parametrize("position_key", POSITION_KEYS)
def test_stored_pickle_restores_members_for_each_position_key(stored_covers, position_key):
    cover = stored_covers[position_key]
    assert list(cover) == ([[3, 2], [1, 0]] if position_key == "index" else [[0, 1], [2, 3]])
    assert cover.names == [4, 9]
    assert sorted(cover.nodes) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("position_key", POSITION_KEYS)
def test_reduce_emits_stored_position_key_as_builtin_tuple(stored_covers, position_key):
    _, load_args = stored_covers[position_key].__reduce__()
    positions = load_args[-1]
    assert type(positions) is tuple
    assert positions == (position_key, 5, None)


@pytest.mark.parametrize(
    ("position_key", "message"),
    [
        ("position", "length; got 5 and 4.*label$"),
        ("default index", "length; got 5 and 4.*label$"),
        ("index", r"series\.to_dict\(\)"),
        ("matrix", "node count; got 5 and 4"),
        ("file", "length; got 5 and 4.*header"),
    ],
)
def test_stored_cover_rejects_shorter_label_vector(stored_covers, position_key, message):
    with pytest.raises(ValueError, match=message):
        fo.NMI_max(stored_covers[position_key], [0, 0, 1, 1])


@pytest.mark.parametrize("position_key", ["position", "default index", "matrix", "file"])
def test_stored_cover_aligns_with_label_vector_by_position(stored_covers, position_key):
    assert fo.NMI_max(stored_covers[position_key], [0, 0, 1, 1, None]) == 1


def test_stored_series_covers_align_by_index(stored_covers):
    assert fo.NMI_max(stored_covers["index"], stored_covers["default index"]) == 1


@pytest.mark.parametrize("position_key", ["position", "matrix", "file"])
def test_stored_index_cover_rejects_positional_cover(stored_covers, position_key):
    with pytest.raises(ValueError, match=r"series\.to_dict\(\)"):
        fo.NMI_max(stored_covers["index"], stored_covers[position_key])


@pytest.mark.parametrize(
    ("level", "expected"), [(1, {"1": [7, 8], "2": [9]}), (-1, {"1:2": [7], "1:3": [8], "2": [9]})]
)
def test_from_module_paths_selects_level(level, expected):
    cover = fo.Cover.from_module_paths({7: (1, 2), 8: (1, 3), 9: (2,)}, level=level)
    assert dict(zip(cover.names, cover, strict=True)) == expected


def test_from_module_paths_rejects_invalid_level():
    with pytest.raises(ValueError, match=r"level must be .*; got 0"):
        fo.Cover.from_module_paths({7: (1, 2)}, level=0)
