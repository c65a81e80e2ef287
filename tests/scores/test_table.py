"""Tests OverlapTable."""

import pickle

import pytest
from hypothesis import given

import fastonmi as fo
from tests.utils.generators import draw_cover_pair


@given(draw_cover_pair())
def test_overlap_table_lists_nonzero_overlaps_and_sizes(pair):
    X, Y = ([set(community) for community in cover if community] for cover in pair)
    table = fo.compare(X, Y, universe="union").overlap_table()
    expected_cells = [(i, j, len(x & y)) for i, x in enumerate(X) for j, y in enumerate(Y) if x & y]
    assert list(zip(table.x, table.y, table.overlap, strict=True)) == expected_cells
    assert list(table.sizes_x) == list(map(len, X))
    assert list(table.sizes_y) == list(map(len, Y))


@pytest.fixture
def label_series():
    pd = pytest.importorskip("pandas")
    return pd.Series(list("BATBBT")), pd.Series([5, 7, 7, 7, 9, 5])


def test_to_frame_matches_pandas_crosstab_after_pickling(label_series):
    pd = pytest.importorskip("pandas")
    table = pickle.loads(pickle.dumps(fo.compare(*label_series).overlap_table()))
    assert table.to_frame().sort_index().to_dict() == pd.crosstab(*label_series).to_dict()


def test_to_frame_omits_communities_outside_universe(label_series):
    table = fo.compare(*label_series, universe=[1, 2]).overlap_table()
    assert table.to_frame().to_dict() == {7: {"A": 1, "T": 1}}


def test_to_frame_rejects_table_above_cell_limit():
    with pytest.raises(ValueError, match="limit of 50,000,000 cells"):
        fo.compare(range(8000), range(8000)).overlap_table().to_frame()
