"""Tests that every input type compares weights with a threshold by the same rule."""

import math
from fractions import Fraction

import numpy as np
import pytest

import fastonmi as fo
from fastonmi._adapters.threshold import round_threshold
from tests.utils.devices import get_converter

EXPECTED = [[0, 2], [1, 2]]


def from_matrix(matrix, threshold):
    return fo.Cover.from_matrix(matrix, nodes="rows", threshold=threshold)


def replace_last_weight(rows):
    """Return rows as lists of NumPy scalars, except for one Python float."""
    rows = list(map(list, rows))
    rows[-1][-1] = 1.0
    return rows


def convert_to_weight_dicts(rows):
    return {i: dict(enumerate(row)) for i, row in enumerate(rows)}


def to_frame(matrix, module_name="pandas"):
    module = pytest.importorskip(module_name)
    return (module.table if module_name == "pyarrow" else module.DataFrame)({"a": matrix[:, 0], "b": matrix[:, 1]})


# Each function receives a weight matrix with one row per node, and a threshold.
READERS = {
    "array": from_matrix,
    "big-endian array": lambda F, threshold: from_matrix(F.astype(F.dtype.newbyteorder()), threshold),
    "list of arrays": lambda F, threshold: from_matrix([F[0], F[1], np.ones(2)], threshold),
    "mixed lists": lambda F, threshold: from_matrix(replace_last_weight(F), threshold),
    "object array": lambda F, threshold: from_matrix(np.array(replace_last_weight(F), object), threshold),
    "scipy": lambda F, threshold: from_matrix(pytest.importorskip("scipy.sparse").csr_array(F), threshold),
    "pandas": lambda F, threshold: from_matrix(to_frame(F), threshold),
    "polars": lambda F, threshold: from_matrix(to_frame(F, "polars"), threshold),
    "pyarrow": lambda F, threshold: from_matrix(to_frame(F, "pyarrow"), threshold),
    "torch": lambda F, threshold: from_matrix(get_converter("torch-cpu")(F), threshold),
    "device": lambda F, threshold: from_matrix(get_converter("strict-device1")(F), threshold),
    "memberships": lambda F, threshold: fo.Cover.from_memberships(convert_to_weight_dicts(F), threshold=threshold),
    "mixed memberships": lambda F, threshold: fo.Cover.from_memberships(
        convert_to_weight_dicts(replace_last_weight(F)), threshold=threshold
    ),
    "Series rows": lambda F, threshold: fo.Cover.from_memberships(to_frame(F).iterrows(), threshold=threshold),
    "polars structs": lambda F, threshold: fo.Cover.from_memberships(
        to_frame(F, "polars").to_struct(), threshold=threshold
    ),
    "pyarrow structs": lambda F, threshold: fo.Cover.from_memberships(
        to_frame(F, "pyarrow").to_struct_array(), threshold=threshold
    ),
    "communities": lambda F, threshold: fo.Cover.from_communities(
        convert_to_weight_dicts(replace_last_weight(F.T)), threshold=threshold
    ),
    "Series communities": lambda F, threshold: fo.Cover.from_communities(dict(to_frame(F)), threshold=threshold),
}


@pytest.mark.parametrize("read_weights", READERS.values(), ids=READERS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_weight_equal_to_threshold_is_member_in_every_precision(read_weights, dtype):
    for weight in (0.7, 0.3):  # float32 rounds 0.7 down and 0.3 up.
        matrix = np.array([[weight, weight - 1e-6], [0, weight], [1, 1]], dtype)
        for threshold in (weight, np.float64(weight), np.float32(weight), np.array(weight), Fraction(str(weight))):
            assert list(read_weights(matrix, threshold)) == EXPECTED


@pytest.mark.parametrize("read_weights", READERS.values(), ids=READERS)
def test_zero_threshold_error_suggests_threshold_for_positive_weights(read_weights):
    matrix = np.array([[1e-30, 0], [0, 0.2], [1, 1]], np.float32)
    with pytest.raises(ValueError, match="threshold=1e-300"):
        read_weights(matrix, 0)
    assert list(read_weights(matrix, 1e-300)) == EXPECTED


@pytest.mark.parametrize("reader_name", [name for name in READERS if name != "scipy"])
def test_zero_threshold_is_accepted_for_logits(reader_name):
    assert list(READERS[reader_name](np.array([[0, -2.5], [-0.1, 3], [1, 1]]), 0)) == EXPECTED


def test_float64_weight_is_not_rounded_in_mixed_precision_input():
    memberships = {7: {"a": np.float32(0.7), "b": math.nextafter(0.7, 0)}}
    assert fo.Cover.from_memberships(memberships, threshold=0.7).names == ["a"]


def test_integer_weights_are_compared_exactly():
    matrix = np.array([[2**60 + 1, 2**60], [2**60, 2**60 + 1], [2**60 + 1, 2**60 + 1]])
    assert list(from_matrix(matrix, 2**60 + 1)) == EXPECTED


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("threshold", [1e40, 10**400, math.inf])
def test_threshold_above_range_of_dtype_selects_no_weight(dtype, threshold):
    assert list(from_matrix(np.eye(2, dtype=dtype), threshold)) == []


@pytest.mark.parametrize("dtype_name", ["float32", "float16", "bfloat16", "float8_e5m2", "float8_e4m3fn"])
def test_round_threshold_matches_conversion_to_dtype(dtype_name):
    xp = np if hasattr(np, dtype_name) else pytest.importorskip("torch")
    dtype, rng = xp.empty(0, dtype=getattr(xp, dtype_name)).dtype, np.random.default_rng(0)
    limits = xp.finfo(dtype)
    exponents = rng.uniform(math.log2(float(limits.tiny) * float(limits.eps)), math.log2(limits.max), 2000)
    thresholds = (2**exponents * rng.choice([-1, 1], 2000)).tolist()
    expected = xp.asarray(thresholds, dtype=dtype).tolist()
    assert [round_threshold(threshold, dtype) for threshold in thresholds] == expected
