"""Tests the flattening of nested sequences."""

import pickle

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._kernels.ingest.errors import InvalidCommunityError, UnhashableIdError
from fastonmi._kernels.ingest.flatten import flatten_collections

RANGES = [range(4), range(9, 2, -3), range(0), range(2**63 - 2, 2**63 + 2), range(-(2**62), 2**63 - 1, 2**62)]


def test_cover_expands_ascending_and_descending_ranges():
    assert list(fo.Cover(RANGES[:2])) == [[0, 1, 2, 3], [9, 6, 3]]


@pytest.mark.parametrize("range_count", range(1, 6))
def test_cover_expands_ranges_near_int64_limits(range_count):
    communities = RANGES[-range_count:]
    expected = [list(community) for community in communities if community]
    assert list(fo.Cover(communities)) == expected


def test_datetime_ids_are_equal_across_units():
    dates = np.arange("2020-01-01", "2020-01-05", dtype="M8[D]")
    X, Y = (np.split(dates.astype(f"M8[{unit}]"), 2) for unit in ("ns", "s"))
    assert fo.NMI_max(X, Y) == fo.NMI_max(X, [community.tolist() for community in Y]) == 1


@pytest.mark.parametrize(
    ("communities", "error_type", "invalid_value", "expected_suffix"),
    [
        ([[1, 2], 3], InvalidCommunityError, 3, "1-D array of nodes; got 3"),
        ([[1, [2]]], UnhashableIdError, [2], "must be hashable; got [2]"),
    ],
)
def test_flatten_nested_error_stores_value_and_has_no_hint(communities, error_type, invalid_value, expected_suffix):
    with pytest.raises(error_type) as error_info:
        flatten_collections(communities)
    for error in (error_info.value, pickle.loads(pickle.dumps(error_info.value))):
        assert isinstance(error, TypeError)
        assert error.value == invalid_value
        assert str(error).endswith(expected_suffix)
