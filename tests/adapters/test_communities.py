"""Tests the adapter for member lists and CSR arrays."""

import pickle
from itertools import groupby

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import convert_to_csr
from tests.utils.reference import Reference

X = [[0, 1, 2, 3], [3, 4, 5, 6], [7]]
Y = [[0, 1, 2], [3, 4, 5, 6, 8]]
EXPECTED_NMI_MAX = create_score_matcher(Reference(X, Y).compute_nmi("max"))


def iterate_with_reused_buffer(cover):
    buffer = []
    for community in cover:
        buffer[:] = community
        yield buffer


def iterate_with_groupby(cover):
    memberships = [(k, node) for k, community in enumerate(cover) for node in community]
    groups = groupby(memberships, lambda membership: membership[0])
    return ((node for _, node in group) for _, group in groups)


def convert_to_mixed_dtype_arrays(cover):
    return [np.array(community, dtype) for community, dtype in zip(cover, ["u8", "i1", "f8"], strict=False)]


def add_duplicate_members_and_empty_communities(cover):
    return [[], *(community[::-1] + community for community in cover), ()]


CONTAINER_FACTORIES = {
    "tuples": lambda cover: tuple(map(tuple, cover)),
    "sets": lambda cover: list(map(set, cover)),
    "set of frozensets": lambda cover: set(map(frozenset, cover)),
    "generators": lambda cover: (iter(community) for community in cover),
    "groupby": iterate_with_groupby,
    "reused buffer": iterate_with_reused_buffer,
    "dict values": lambda cover: dict(enumerate(cover)).values(),
    "arrays": lambda cover: list(map(np.array, cover)),
    "arrays of mixed dtypes": convert_to_mixed_dtype_arrays,
    "object array": lambda cover: np.array(cover, object),
    "NumPy scalars": lambda cover: [list(np.array(community, np.uint16)) for community in cover],
    "floats": lambda cover: [list(map(float, community)) for community in cover],
    "duplicate members and empty communities": add_duplicate_members_and_empty_communities,
    "Cover": fo.Cover,
    "unpickled Cover": lambda cover: pickle.loads(pickle.dumps(fo.Cover(cover))),
    "CSR lists": lambda cover: fo.Cover.from_csr(*(array.tolist() for array in convert_to_csr(cover))),
}


@pytest.mark.parametrize("build_container", CONTAINER_FACTORIES.values(), ids=CONTAINER_FACTORIES)
def test_nmi_max_is_independent_of_container_type(build_container):
    actual = fo.NMI_max(build_container(X), build_container(Y))
    assert actual == fo.NMI_max(build_container(X), Y) == fo.NMI_max(X, build_container(Y)) == EXPECTED_NMI_MAX


def test_from_communities_preserves_names_of_nonempty_communities():
    cover = fo.Cover.from_communities({"ribosome": ["RPL3", "RPL4"], "none": [], "other": {"RPL4"}})
    assert cover.names == ["ribosome", "other"]
    assert fo.compare(cover, [["RPL4"]]).matches("y")["match"].tolist() == ["other"]


@pytest.mark.parametrize("source", [5, "ab"])
def test_from_communities_rejects_unsupported_type(source):
    with pytest.raises(TypeError, match="communities must be a dict"):
        fo.Cover.from_communities(source)


@pytest.mark.parametrize(
    ("indptr", "indices", "error_type", "message"),
    [
        ([0, 2, 1, 3], [1, 2, 3], ValueError, "decreases from 2 to 1"),
        ([0, 4], [1, 2, 3], ValueError, "must be at most 3, the length of indices; got 4"),
        ([0, 2], [1, 2, 3], ValueError, "must end at 3"),
        ([1, 3], [1, 2, 3], ValueError, "start at 0"),
        ([], [], ValueError, "must end at 0"),
        ([0, 2], [1.0, 2.0], TypeError, "indices must have an integer dtype"),
        ([0.0, 2.0], [1, 2], TypeError, "indptr must have an integer dtype"),
        ([0, 2], [[1, 2]], ValueError, "indices must be one-dimensional"),
    ],
)
def test_from_csr_rejects_malformed_arrays(indptr, indices, error_type, message):
    with pytest.raises(error_type, match=message):
        fo.Cover.from_csr(indptr, indices)
