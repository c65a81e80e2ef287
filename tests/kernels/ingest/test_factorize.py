"""Tests the encoding of node IDs as indices."""

import pickle

import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.reference import Reference

X = [[0, 1, 2, 3], [3, 4, 5, 6], [7]]
Y = [[0, 1, 2], [3, 4, 5, 6, 8]]
ID_CONVERTERS = {
    "negative integers": lambda node: -node,
    "integers across the int64 boundary": lambda node: node + 2**63 - 4,
    "big integers": lambda node: node * 10**30,
    "sparse integers": lambda node: node * 10**8,
    "non-ASCII strings": lambda node: f"é{node}",
    "tuples with a hash collision": lambda node: (-node, "same hash for -1 and -2"),
    "mixed integers and strings": lambda node: node if node % 2 else str(node),
    "floats": lambda node: node + 0.5,
}


@pytest.mark.parametrize("to_node_id", ID_CONVERTERS.values(), ids=ID_CONVERTERS)
def test_factorization_preserves_hashable_ids_and_score(to_node_id):
    x, y = ([list(map(to_node_id, community)) for community in cover] for cover in (X, Y))
    assert list(fo.Cover(x)) == list(pickle.loads(pickle.dumps(fo.Cover(x)))) == x
    expected = create_score_matcher(Reference(X, Y).compute_nmi("max"))
    assert fo.NMI_max(x, y) == fo.NMI_max(fo.Cover(x), fo.Cover(y)) == expected
