"""Tests the parallel thresholding of dense membership matrices."""

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.tuning import override_tuning


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "i4", "i8", "f2", "f4", "f8", ">f4", "O"])
@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (70, 3), (333, 100), (2, 5000)])
def test_from_matrix_is_independent_of_dtype_and_memory_layout(dtype, shape):
    membership_mask = np.random.default_rng(0).random(shape) < 0.2
    membership_mask[:, 1:2] = False
    expected = [np.flatnonzero(column).tolist() for column in membership_mask.T if column.any()]
    matrix = membership_mask.astype(dtype)
    strided_matrix = np.repeat(matrix, 2, 0)[::2]
    layouts = [(matrix, "rows"), (matrix.T, "columns"), (matrix.T.copy(), "columns"), (strided_matrix, "rows")]
    with override_tuning():
        for threshold in (None, 0.5):
            for array, node_axis in layouts:
                cover = fo.Cover.from_matrix(array, nodes=node_axis, threshold=threshold, workers=3)
                assert list(cover) == expected
                assert len(cover.nodes) == shape[0]


@pytest.mark.parametrize("flat_index", [0, 1500, -1])
@pytest.mark.parametrize(
    ("dtype", "invalid_value", "threshold"),
    [
        ("f4", np.nan, 0.5),
        ("f8", np.nan, None),
        ("f4", 0.5, None),
        ("i8", 2**40, None),
        ("i4", -1, None),
        ("u1", 2, None),
    ],
)
def test_from_matrix_rejects_invalid_value_at_any_index(dtype, invalid_value, threshold, flat_index):
    matrix = np.zeros((1000, 3), dtype)
    matrix.flat[flat_index] = invalid_value
    with override_tuning(), pytest.raises(ValueError, match="F must"):
        fo.Cover.from_matrix(matrix, nodes="rows", threshold=threshold, workers=3)
