"""Tests that interned string IDs have the equality and insertion order of dict keys."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastonmi as fo

STRING_IDS = st.text("ab\0é", max_size=4) | st.text("ab", min_size=7, max_size=13) | st.text(max_size=30)


@given(st.lists(STRING_IDS, min_size=1), st.lists(STRING_IDS, min_size=1))
def test_string_id_equality_matches_python(ids_x, ids_y):
    x, y = (fo.Cover.from_communities([ids, ids[:1]]) for ids in (ids_x, ids_y))
    assert x.nodes == pickle.loads(pickle.dumps(x)).nodes == list(dict.fromkeys(ids_x))
    assert fo.compare(x, y, universe="union").shared_nodes == len(set(ids_x) & set(ids_y))


@pytest.mark.parametrize("template", ["{}x", "{:09}", "a long prefix {} and suffix"])
def test_large_string_table_preserves_labels_and_insertion_order(template):
    integer_labels = np.random.default_rng(0).integers(150_000, size=300_000)
    cover = fo.Cover.from_labels(list(map(template.format, integer_labels)))
    assert fo.VI(cover, integer_labels) == 0
    assert cover.names == list(map(template.format, dict.fromkeys(integer_labels.tolist())))


def test_unpaired_surrogate_is_valid_node_id():
    assert fo.compare(fo.Cover([{"a", "\ud800"}]), fo.Cover([{"a", "b"}])).shared_nodes == 1
