"""Detects a column of IDs among the weight columns of a membership matrix, from the values and dtypes of a sample.

A column of IDs contains integers outside of [-1, 1], which are usually distinct. A column of counts can have these
properties by chance, so a column is reported only if the other columns do not have them, and if there are enough rows.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.ingest.foreign_arrays import convert_to_numpy, get_array_dtype_name
from .device_arrays import get_namespace

SAMPLE_ROW_COUNT = 128
PREFILTER_ROW_COUNT = 4
MAX_ID_COLUMN_COUNT = 3

# The minimum row counts if the weights are fractional or binary. Sorted or large IDs are less probable by chance.
MIN_DISTINCT_ROW_COUNT = 8
MIN_SORTED_ROW_COUNT = 5
MIN_LARGE_ID_ROW_COUNT = 4
MIN_LARGE_ID = 100

# The minimum row counts if the weights are counts.
MIN_CONSECUTIVE_ROW_COUNT = 8
MIN_COUNT_MATRIX_ROW_COUNT = 64


def get_sample_slice(row_count: int) -> slice:
    """Return a slice that selects evenly spaced rows: at least SAMPLE_ROW_COUNT, and fewer than twice as many."""
    return slice(0, row_count, max(row_count // SAMPLE_ROW_COUNT, 1))


def find_array_id_column(matrix: Any) -> int | None:
    """Return the index of a column of IDs in a real NumPy or device matrix, or None."""
    row_count, column_count = matrix.shape
    dtype_name = get_array_dtype_name(matrix.dtype)
    if row_count < 2 or column_count < 2 or dtype_name == "bool":
        return None
    # These two tests exclude most valid matrices in constant time per column, and transfer no weights from a device.
    xp, first_rows = get_namespace(matrix), matrix[: min(PREFILTER_ROW_COUNT, row_count), :]
    large_value_mask = abs(first_rows) > 1
    if not xp.any(large_value_mask):
        return None
    if "float" in dtype_name:
        is_integer_column = xp.all(xp.floor(first_rows) == first_rows, axis=0)
        if not xp.any(is_integer_column & xp.any(large_value_mask, axis=0)):
            return None
    return find_id_column(convert_to_numpy(matrix[get_sample_slice(row_count), :]), np.zeros(column_count, bool))


def find_id_column(sample: Array, has_id_dtype: Array) -> int | None:
    """Return the index of a column of IDs in sample, which consists of rows of a matrix, or None.

    has_id_dtype is true for each integer or string column of a DataFrame that also has columns of another dtype.
    """
    sample = sample.astype(np.float64)
    row_count = len(sample)
    if row_count < 2 or not np.isfinite(sample).all():
        return None
    sorted_sample = np.sort(sample, axis=0)
    distinct_counts = 1 + np.count_nonzero(sorted_sample[1:] != sorted_sample[:-1], axis=0)
    magnitudes = np.abs(sample).max(axis=0)
    is_integer = (np.floor(sample) == sample).all(axis=0)
    is_large_integer = is_integer & (magnitudes > 1)

    # If all weights are probabilities, an integer dtype identifies even the duplicate IDs of a long table.
    is_probability = (magnitudes <= 1) & ~has_id_dtype
    if (is_probability | has_id_dtype).all() and not is_integer.all() and is_large_integer.any():
        return int(np.argmax(is_large_integer))

    is_candidate = is_large_integer & (distinct_counts == row_count)
    if not 0 < np.count_nonzero(is_candidate) <= MAX_ID_COLUMN_COUNT or is_candidate.all():
        return None
    steps = np.diff(sample, axis=0)
    is_sorted = (steps > 0).all(axis=0)
    has_unit_weights = magnitudes[~is_candidate].max() <= 1
    if has_unit_weights or not is_integer.all():
        # A dominant column of counts can be large and distinct, but the other columns are then mostly zero.
        has_weight_in_most_rows = np.count_nonzero(sample[:, ~is_candidate].any(axis=1)) >= 0.75 * row_count
        has_large_ids = (np.abs(sample).min(axis=0) >= MIN_LARGE_ID) & has_unit_weights & has_weight_in_most_rows
        is_id_column = (
            (row_count >= MIN_DISTINCT_ROW_COUNT)
            | (is_sorted & (row_count >= MIN_SORTED_ROW_COUNT))
            | (has_large_ids & (row_count >= MIN_LARGE_ID_ROW_COUNT))
            | has_id_dtype
        )
    else:
        is_consecutive = is_sorted & (steps == steps[0]).all(axis=0) & (row_count >= MIN_CONSECUTIVE_ROW_COUNT)
        has_low_cardinality_weights = 2 * distinct_counts[~is_candidate].max() <= row_count
        is_id_column = is_consecutive | (has_low_cardinality_weights and row_count >= MIN_COUNT_MATRIX_ROW_COUNT)
    id_column_indices = np.flatnonzero(is_candidate & is_id_column)
    return int(id_column_indices[0]) if len(id_column_indices) else None
