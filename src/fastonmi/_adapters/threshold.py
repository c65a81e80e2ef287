"""Validates membership weights and compares them with a threshold, by one rule for every input type and device.

The rule is weight >= threshold, after threshold is rounded to the dtype of the weight. A weight that was written as
0.7 thus reaches a threshold of 0.7 in every precision.
"""

from __future__ import annotations

import math
import sys
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.ingest.foreign_arrays import convert_to_numpy, get_array_dtype_name, is_foreign_array_type
from .device_arrays import get_namespace, is_device_array

THRESHOLD_HINT = "Pass threshold= to set the minimum weight of a membership"
POSITIVE_WEIGHTS_HINT = "To select all positive weights, pass threshold=1e-300"


class _FloatFormat(NamedTuple):
    significand_bit_count: int
    min_normal: float
    max_value: float


_FLOAT_FORMATS = {
    "float32": _FloatFormat(24, 2.0**-126, (2 - 2.0**-23) * 2.0**127),
    "bfloat16": _FloatFormat(8, 2.0**-126, (2 - 2.0**-7) * 2.0**127),
    "float16": _FloatFormat(11, 2.0**-14, 65504),
    "float8_e5m2": _FloatFormat(3, 2.0**-14, 57344),
    "float8_e4m3fn": _FloatFormat(4, 2.0**-6, 448),
}
_DOUBLE_PRECISION_TYPES = {bool, int, float, np.float64}


def normalize_threshold(threshold: Any) -> float | None:
    """Return threshold as None, an int or a float. Raise TypeError if it is NaN or not real."""
    if threshold is None or (type(threshold) is float and threshold == threshold):
        return threshold
    threshold = convert_to_numpy(threshold)
    if isinstance(threshold, np.ndarray) and not threshold.ndim:
        threshold = threshold[()]
    if not isinstance(threshold, Real) or threshold != threshold:
        raise TypeError(f"threshold must be a real number other than NaN; got {threshold!r}")
    value: Any = threshold
    if isinstance(value, np.floating):
        # float32(0.3) exceeds 0.3. Both its exact and its decimal value must reach it in a float64 weight.
        return min(float(value), float(str(value)))
    if isinstance(value, (int, np.integer)) and abs(int(value)) <= 2**64:
        return int(value)  # A float could not represent every 64-bit weight.
    return float(min(max(value, -sys.float_info.max), sys.float_info.max))


@lru_cache(maxsize=256, typed=True)
def round_threshold(threshold: float | None, dtype: Any) -> float | None:
    """Round threshold to the nearest value of a dtype of lower precision than float64, and otherwise return it.

    A positive threshold is never rounded to 0, which would select the zero weights.
    """
    float_format = _FLOAT_FORMATS.get(get_array_dtype_name(dtype))
    if not threshold or float_format is None:
        return threshold
    if abs(threshold) <= 2 * float_format.max_value:
        _, exponent = math.frexp(max(abs(threshold), float_format.min_normal))
        spacing = math.ldexp(1, exponent - float_format.significand_bit_count)
        rounded_threshold = round(threshold / spacing) * spacing
        if abs(rounded_threshold) <= float_format.max_value:
            return max(rounded_threshold, spacing) if threshold > 0 else rounded_threshold
    return math.copysign(math.inf, threshold)


def has_mixed_precision(weight_types: set[type]) -> bool:
    """Return whether np.array could change the precision of some scalars of weight_types."""
    if any(map(is_foreign_array_type, weight_types)):
        return True
    return len(weight_types) > 1 and not weight_types <= _DOUBLE_PRECISION_TYPES


def has_rounded_threshold(weights: Array, threshold: float | None) -> bool:
    """Return whether any of weights is below threshold only because it may have been stored in a lower precision."""
    if threshold is None:
        return False
    rounded_thresholds = {round_threshold(threshold, dtype_name) or threshold for dtype_name in _FLOAT_FORMATS}
    return any((weights == np.float64(value)).any() for value in rounded_thresholds if value < threshold)


def convert_to_weight_array(weights: list[Any]) -> Array:
    """Convert scalars to a one-dimensional array. It has the object dtype if that is needed to preserve precisions."""
    weight_types = set(map(type, weights))
    if not has_mixed_precision(weight_types) and all(
        issubclass(item, (int, float, np.number)) for item in weight_types
    ):
        return np.array(weights)
    return np.fromiter(weights, object, len(weights))


def convert_to_real_array(weights: Array, input_name: str, hint: str = "") -> Array:
    """Return weights with a Boolean, integer or floating-point dtype. Raise TypeError if they are not real numbers."""
    if weights.dtype.kind in "biuf":
        return weights
    message = f"{input_name} must contain only numbers; got dtype {weights.dtype}"
    if weights.dtype.kind in "cmM":  # NumPy would convert complex numbers and times without an error.
        raise TypeError(f"{message}{hint}")
    if weights.dtype == object and any(map(is_foreign_array_type, set(map(type, weights.flat)))):
        weights = np.fromiter(map(convert_to_numpy, weights.flat), object, weights.size).reshape(weights.shape)
    try:
        return weights.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{message}: {error}{hint}") from None


def compute_member_mask(weights: Any, threshold: float | None, input_name: str) -> Any:
    """Return weights >= threshold, or weights == 1 if threshold is None, in which case weights must be binary.

    The mask of a device array stays on its device, and any other mask is a NumPy array. threshold is a result of
    normalize_threshold, and input_name identifies weights in error messages.
    """
    min_weight: Any = round_threshold(threshold, weights.dtype)
    if not is_device_array(weights):
        weights = convert_to_numpy(weights)
        if weights.dtype == object and threshold is not None:
            min_weight = _round_threshold_per_element(threshold, weights)
        weights = convert_to_real_array(weights, input_name)
    xp, dtype_name = get_namespace(weights), get_array_dtype_name(weights.dtype)
    if dtype_name == "bool":
        return weights if min_weight is None else (weights & (min_weight <= 1)) | (min_weight <= 0)
    is_integer = dtype_name.startswith(("int", "uint"))
    if not is_integer and xp.any(xp.isnan(weights)):
        raise ValueError(
            f"{input_name} must not contain NaN; got {weights[xp.isnan(weights)].shape[0]:,} NaN entries. Replace NaN"
            " with 0 to denote no membership"
        )
    if threshold is None:
        return _compute_binary_mask(weights, input_name)
    if is_integer:
        return _compare_integers(weights, threshold, np.iinfo(dtype_name))
    member_mask = weights >= min_weight
    if 0 < threshold < _FLOAT_FORMATS["float32"].min_normal:  # Some devices flush subnormal numbers to zero.
        member_mask = member_mask & (weights > 0)
    return member_mask


def _round_threshold_per_element(threshold: float, weights: Array) -> Any:
    """Return threshold rounded to the dtype of each scalar in an object array."""
    if set(map(type, weights.flat)) <= _DOUBLE_PRECISION_TYPES:
        return threshold
    thresholds = (round_threshold(threshold, _get_weight_dtype(weight)) for weight in weights.flat)
    return np.fromiter(thresholds, np.float64, weights.size).reshape(weights.shape)


def _get_weight_dtype(weight: Any) -> Any:
    """Return the original dtype of a scalar, or None for a built-in type. A DLPack array may lack the attribute."""
    return getattr(weight if hasattr(weight, "dtype") else convert_to_numpy(weight), "dtype", None)


def _compute_binary_mask(weights: Any, input_name: str) -> Any:
    member_mask = weights == 1
    nonbinary_mask = member_mask != (weights != 0)
    if get_namespace(weights).any(nonbinary_mask):
        nonbinary_weight = convert_to_numpy(weights[nonbinary_mask][0])
        raise ValueError(
            f"{input_name} must contain only 0 and 1 if threshold is None; got {nonbinary_weight!s}. {THRESHOLD_HINT}"
        )
    return member_mask


def _compare_integers(weights: Any, threshold: float, limits: np.iinfo[Any]) -> Any:
    """Return weights >= threshold with an operand in the range of the dtype, since libraries differ on any other."""
    if threshold > limits.max:
        return weights > limits.max
    return weights >= math.ceil(max(threshold, limits.min))
