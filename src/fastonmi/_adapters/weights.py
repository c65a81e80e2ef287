"""Applies a threshold to weights that are listed for each node or for each community."""

from __future__ import annotations

import reprlib
from typing import Any, NamedTuple

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.ingest.errors import UnhashableIdError
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .builders import find_missing_indices
from .communities import MATRIX_HINT
from .dataframes import convert_to_builtin_list, convert_to_numeric_array, find_nested_float_dtype, is_column
from .ids import has_type_attribute
from .labels import is_collection
from .threshold import (
    POSITIVE_WEIGHTS_HINT,
    compute_member_mask,
    convert_to_real_array,
    convert_to_weight_array,
    normalize_threshold,
    round_threshold,
)


class WeightLayout(NamedTuple):
    """The terms for error messages about an input whose rows consist of (key, weight) pairs."""

    parameter_name: str
    row_name: str
    key_name: str


WEIGHTS_BY_NODE = WeightLayout("memberships", "node", "community")
WEIGHTS_BY_COMMUNITY = WeightLayout("communities", "community", "node")


def apply_threshold(rows: list[Any], threshold: Any, layout: WeightLayout) -> tuple[list[list[Any]], list[Any]]:
    """Return the keys of each row whose weight reaches threshold, and the concatenation of all keys.

    If threshold is None, the weights must be binary.
    """
    threshold = normalize_threshold(threshold)
    _check_no_weight_tuples(rows, layout)
    pairs_by_row = [_convert_to_weighted_pairs(row, layout) for row in rows]
    keys = [key for pairs in pairs_by_row for key, _ in pairs]
    weights = convert_to_weight_array([weight for pairs in pairs_by_row for _, weight in pairs])
    input_name = f"the weights in {layout.parameter_name}"
    member_mask = compute_member_mask(weights, threshold, input_name)
    if threshold is not None and threshold <= 0 and keys and member_mask.all():
        _check_nonpositive_threshold(threshold, convert_to_real_array(weights, input_name), keys, len(rows))
    mask_iterator = iter(member_mask.tolist())
    return [[key for key, _ in pairs if next(mask_iterator)] for pairs in pairs_by_row], keys


def round_column_threshold(threshold: Any, source: Any) -> Any:
    """Round threshold to the precision of the weights in source if that is a nested polars or Arrow column.

    Such a column yields Python floats, which do not record their original precision.
    """
    if threshold is None or not is_column(source):
        return threshold
    return round_threshold(normalize_threshold(threshold), find_nested_float_dtype(source))


def is_fraction(value: Any) -> bool:
    """Return whether value is a float other than an integer or NaN."""
    return isinstance(value, (float, np.floating)) and float(value) % 1 > 0


def is_weighted_pair(value: Any) -> bool:
    """Return whether value is a 2-tuple in which only the second item is a float other than NaN."""
    if type(value) is not tuple or len(value) != 2:
        return False
    is_first_weight, is_second_weight = (isinstance(item, (float, np.floating)) and item == item for item in value)
    return is_second_weight and not is_first_weight


def _check_nonpositive_threshold(threshold: float, weights: Array, keys: list[Any], row_count: int) -> None:
    """Raise ValueError if threshold, which selects all weights, selects a zero or every cell of a complete matrix."""
    try:
        distinct_key_count = len(set(keys))
    except TypeError:
        raise UnhashableIdError(keys) from None
    if len(keys) == row_count * distinct_key_count:
        effect_description = "assigns every node to every community"
    elif not weights.all():
        effect_description = "selects the zero weights as memberships"
    else:
        return
    raise ValueError(
        f"threshold={threshold} {effect_description}, because the test is weight >= threshold: pass a higher threshold."
        f" {POSITIVE_WEIGHTS_HINT}"
    )


def _check_no_weight_tuples(rows: list[Any], layout: WeightLayout) -> None:
    """Raise ValueError if the 2-tuples in rows are rows of a matrix, in which the first item is also a weight."""
    pairs = [row for row in rows if type(row) is tuple and len(row) == 2]
    if not pairs or not all(isinstance(item, (int, float, np.number)) for pair in pairs for item in pair):
        return
    is_one_hot = len(pairs) > 1 and set(pairs) == {(0, 1), (1, 0)}
    if weight_tuple := pairs[0] if is_one_hot else next((pair for pair in pairs if is_fraction(pair[0])), None):
        raise ValueError(
            f"ambiguous {layout.parameter_name}: {weight_tuple} could be two weights or a ({layout.key_name}, weight)"
            f" pair: {MATRIX_HINT}; for pairs, pass a dict {{{layout.key_name}: weight}} for each {layout.row_name}"
        )


def _convert_to_weighted_pairs(row: Any, layout: WeightLayout) -> list[Any]:
    """Convert a mapping, a collection of pairs, one pair or a missing value to a list of (key, weight) pairs."""
    if type(row) is dict:
        return list(row.items())
    if has_type_attribute(row, "iloc") and is_column(row):  # Series.items would convert float32 to Python floats.
        return list(zip(convert_to_builtin_list(row.index), convert_to_numeric_array(row), strict=True))
    if has_type_attribute(row, "items"):
        return list(row.items())
    row = convert_to_numpy(row)
    if is_collection(row):
        items = list(row)
    elif find_missing_indices([row]):
        return []
    else:
        items = [row]
    if all(isinstance(item, (tuple, list)) and len(item) == 2 for item in items):
        return items
    if type(row) is tuple and len(row) == 2:
        return [row]
    raise TypeError(
        f"the weights of a {layout.row_name} must be a dict or ({layout.key_name}, weight) pairs; got"
        f" {reprlib.repr(row)}; {MATRIX_HINT}; if there are no weights, omit threshold"
    )
