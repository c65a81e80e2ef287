"""Tests that the result classes load from a pickle written by release 0.4.0.

Do not regenerate the pickle. It was written with NumPy 1.23, which cannot load arrays pickled by NumPy 2.
"""

import pickle

import numpy as np
import pytest

import fastonmi as fo
from tests.utils import DATA_DIRECTORY

# The fields of each class are listed in their stored order.
EXPECTED_FIELDS = {
    "chance": {
        "observed": 0.7149206349206348,
        "mean": 0.5921051787718454,
        "std": 0.05473775698844979,
        "p_value": 0.03,
        "adjusted": 0.30109589471863635,
    },
    "complexes": {
        "precision": 0.8,
        "recall": 1.0,
        "f": 0.888888888888889,
        "mmr": 0.6388888888888857,
        "sensitivity": 0.75,
        "ppv": 0.6666666666666666,
        "accuracy": 0.7071067811865476,
    },
    "partition_entropies": {
        "x": 1.4854752972273346,
        "y": 1.2954618442383221,
        "joint": 2.170950594454669,
        "mutual": 0.6099865470109872,
        "x_given_y": 0.875488750216347,
        "y_given_x": 0.6854752972273346,
    },
    "overlap_table": {
        "x": [0, 0, 0, 1, 1, 2, 2, 2, 2],
        "y": [0, 1, 4, 1, 4, 1, 2, 3, 4],
        "overlap": [3, 2, 1, 4, 1, 2, 2, 2, 1],
        "sizes_x": [4, 4, 4],
        "sizes_y": [3, 6, 2, 2, 3],
    },
}


@pytest.fixture
def stored_results():
    """A dictionary from the name of a Comparison method to its unpickled return value."""
    return pickle.loads((DATA_DIRECTORY / "results-0.4.0.pickle").read_bytes())


@pytest.mark.parametrize("method_name", EXPECTED_FIELDS)
def test_unpickled_result_has_current_class_and_stored_fields(stored_results, method_name):
    actual, expected = stored_results[method_name], EXPECTED_FIELDS[method_name]
    current_result = getattr(fo.compare([0, 0, 1], [0, 1, 1]), method_name)()
    assert type(actual) is type(current_result)
    assert actual._fields == tuple(expected)
    assert {field: np.asarray(getattr(actual, field)).tolist() for field in expected} == expected


def test_unpickled_overlap_table_has_stored_names_and_dtypes(stored_results):
    table = stored_results["overlap_table"]
    assert (table.names_x, table.names_y) == (list("abc"), list("pqrst"))
    assert [column.dtype for column in table] == [np.dtype("<i8")] * 5
