"""Tests that malformed input produces either a correct score or a descriptive error.

ci/sanitizers.sh also runs these tests under AddressSanitizer, which detects out-of-bounds reads.
"""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastonmi as fo
from fastonmi._io.suggestions import DELIMITER_NAMES
from tests.utils.assertions import create_score_matcher
from tests.utils.reference import Reference

VALID_COVER = [{0, 1, 2}, {2, 3}]
BOUNDARY_INTEGERS = st.sampled_from([-1, 2**31 - 1, 2**31, 2**32, 2**32 + 1, 2**63 - 1, -(2**63)])
INTEGER_DTYPES = st.sampled_from(["i1", "u2", "i4", "u4", "i8", "u8"])
FILE_TOKENS = [
    *'0123456789 \t,;"\n\r#%:>.e+-[]{}a|é',
    "\n",
    "node",
    "community",
    "*Vertices ",
    "NA",
    "1" * 19,
    "circle0",
    "path,flow,name\n",
    '1:1 0.5 "a" ',
    "c(1, 3)",
    "integer(0)",
]
TOKEN_SEQUENCES = st.lists(st.sampled_from(FILE_TOKENS), max_size=40).map(lambda tokens: "".join(tokens).encode())


def get_cover_or_error_message(build_cover):
    """Return build_cover(), or the error message if it raises ValueError."""
    try:
        return build_cover()
    except ValueError as error:
        return str(error)


@given(st.data(), st.lists(st.integers(0, 9) | BOUNDARY_INTEGERS, max_size=12), INTEGER_DTYPES)
def test_from_csr_builds_correct_cover_or_rejects_indptr(data, indices, dtype):
    inner_offsets = data.draw(st.lists(st.integers(0, len(indices)), max_size=5))
    indptr = [0, *sorted(inner_offsets), len(indices)]
    for corrupted_index in data.draw(st.lists(st.integers(0, len(indptr) - 1), max_size=1)):
        indptr[corrupted_index] = data.draw(st.integers(0, 13) | BOUNDARY_INTEGERS)
    csr_arrays = [np.array(values, np.int64).astype(dtype) for values in (indptr, indices)]
    # The cast to dtype can overflow, so the expected result must use the cast values.
    indptr, indices = (array.tolist() for array in csr_arrays)

    is_valid_indptr = indptr[0] == 0 and indptr[-1] == len(indices) and indptr == sorted(indptr)
    if is_valid_indptr:
        communities = [indices[start:end] for start, end in pairwise(indptr)]
        expected = Reference(communities, VALID_COVER).compute_nmi("max")
        actual = fo.NMI_max(fo.Cover.from_csr(*csr_arrays), VALID_COVER, universe="union")
        assert actual == create_score_matcher(expected)
    else:
        with pytest.raises(ValueError, match="indptr"):
            fo.Cover.from_csr(*csr_arrays)


@given(st.integers(0, 30), st.booleans())
def test_nmi_max_propagates_exception_from_input_iterator(item_count, is_inner_iterator):
    def yield_items_then_raise(build_item):
        yield from map(build_item, range(item_count))
        raise KeyError("iterator error")

    cover = [[1], yield_items_then_raise(int)] if is_inner_iterator else yield_items_then_raise(lambda i: [i, i + 1])
    with pytest.raises(KeyError, match="iterator error"):
        fo.NMI_max(cover, VALID_COVER)


@given(
    st.sampled_from(["__hash__", "__eq__", "__iter__", "__len__"]), st.sampled_from(["clear", "extend"]), st.booleans()
)
def test_cover_tolerates_or_rejects_mutation_during_iteration(method_name, mutation, is_outer_list):
    def mutate_input(self, *arguments):
        target_list = communities if is_outer_list else communities[0] if communities else []
        if mutation == "clear":
            target_list.clear()
        elif len(target_list) < 500:
            target_list.extend([[5]] * 100 if is_outer_list else range(100))
        return getattr(tuple, method_name)(self, *arguments)

    MutatingTuple = type("MutatingTuple", (tuple,), {"__hash__": tuple.__hash__, method_name: mutate_input})
    communities = [[1, 2, MutatingTuple((7,)), MutatingTuple((7,)), 3], MutatingTuple((4, 5)), [6] * 50]
    result = get_cover_or_error_message(lambda: fo.Cover(communities))
    if isinstance(result, str):
        assert "changed size" in result
    else:
        assert {4, 5} in map(set, result)
        assert fo.NMI_max(result, result) == 1


def test_cover_ignores_incorrect_len_of_list_subclass():
    class IncorrectLengthList(list):
        def __len__(self):
            return 1000

    communities = IncorrectLengthList([IncorrectLengthList([1, 2]), IncorrectLengthList([3])])
    assert list(fo.Cover(communities)) == [[1, 2], [3]]
    labels = IncorrectLengthList([5, 5, 6])
    assert list(fo.Cover(labels)) == [[0, 1], [2]]


@given(
    st.binary(max_size=40) | TOKEN_SEQUENCES,
    st.none() | st.sampled_from(fo.FORMATS),
    st.none() | st.sampled_from(list(DELIMITER_NAMES)),
    st.sampled_from(["", ".cnl", ".gmt", ".json", ".circles"]),
    st.integers(0, 1),
)
def test_read_cover_parses_or_rejects_arbitrary_bytes(tmp_path, content, file_format, delimiter, suffix, skip_fields):
    path = tmp_path / f"file{suffix}"
    path.write_bytes(content)
    options = {"format": file_format, "delimiter": delimiter, "skip_fields": 0 if file_format else skip_fields}
    result = get_cover_or_error_message(lambda: fo.read_cover(path, **options))
    if isinstance(result, str):
        assert result.startswith(str(path))
    else:
        node_count = len(set(result.nodes).union(*VALID_COVER))
        expected = Reference(result, VALID_COVER, node_count).compute_nmi("max")
        assert fo.NMI_max(result, VALID_COVER, universe="union") == create_score_matcher(expected)
