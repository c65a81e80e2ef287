"""Tests the copying and validation of integer arrays of any dtype and memory layout."""

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import convert_to_csr
from tests.utils.reference import Reference

X = [[0, 1, 2, 3], [3, 4, 5, 6], [7]]
Y = [[0, 1, 2], [3, 4, 5, 6, 8]]
INTEGER_DTYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", ">u8"]


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_from_csr_accepts_strided_read_only_arrays(dtype):
    indptr, indices = (np.repeat(array, 2).astype(dtype)[::2] for array in convert_to_csr(X))
    indptr.flags.writeable = indices.flags.writeable = False
    assert fo.NMI_max(fo.Cover.from_csr(indptr, indices), Y) == create_score_matcher(Reference(X, Y).compute_nmi("max"))


def test_from_csr_accepts_unaligned_array():
    indptr, indices = convert_to_csr(X)
    unaligned_indices = np.frombuffer(b"\0" + indices.tobytes(), np.int64, offset=1)
    assert list(fo.Cover.from_csr(indptr, unaligned_indices)) == X


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_from_labels_accepts_max_value_of_dtype(dtype):
    max_label = min(np.iinfo(dtype).max, 2**64 - 2)  # 2**64 - 1 is NetworKit's sentinel for an unassigned node.
    cover = fo.Cover.from_labels(np.array([0, 0, max_label, max_label, max_label], dtype))
    assert cover.names == [0, max_label]
    assert list(cover) == [[0, 1], [2, 3, 4]]
