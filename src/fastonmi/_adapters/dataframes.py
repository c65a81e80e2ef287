"""Reads the columns and indexes of pandas, polars and Arrow without importing these libraries."""

from __future__ import annotations

import re
import sys
import weakref
from typing import Any

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.ingest.flatten import RaggedArray, flatten_array
from .._kernels.ingest.foreign_arrays import unwrap_arrow_array
from .._kernels.ingest.string_table import StringArray, factorize_arrow_strings
from .ids import has_type_attribute

# The keys are the type names of Arrow and the lowercase dtype names of polars.
_FLOAT_DTYPES = {"halffloat": "f2", "float16": "f2", "float": "f4", "float32": "f4", "double": "f8", "float64": "f8"}
_FLOAT_FIELD_PATTERN = re.compile(rf"[:,] ({'|'.join(_FLOAT_DTYPES)})\b(?!:)")

# The key is the id() of an Arrow array, which is immutable. The columns of one frame thus share the StringArray of
# their index, and require no alignment.
_string_index_cache: dict[int, StringArray] = {}


def is_column(value: Any) -> bool:
    """Return whether value is a pandas Series, a polars Series or an Arrow array."""
    if has_type_attribute(value, "iloc"):
        return bool(value.ndim == 1)
    return has_type_attribute(value, "null_count") and not has_type_attribute(value, "columns")


def get_columns(frame: Any) -> list[tuple[Any, Any]]:
    """Return the (name, column) pairs of a DataFrame or an Arrow table."""
    if has_type_attribute(frame, "items"):
        return list(frame.items())
    return [(name, frame[name]) for name in get_column_names(frame)]


def get_column_names(frame: Any) -> Any:
    """Return the sequence of column names of a DataFrame or an Arrow table."""
    if has_type_attribute(frame, "collect"):
        raise TypeError(f"a DataFrame must not be lazy; got a {type(frame).__name__}. Pass frame.collect()")
    return frame.column_names if has_type_attribute(frame, "column_names") else frame.columns


def convert_to_builtin_list(column: Any) -> list[Any]:
    values: list[Any] = column.to_pylist() if has_type_attribute(column, "to_pylist") else column.to_list()
    return values


def get_dtype_name(column: Any) -> str:
    """Return the lowercase name of the data type of a pandas, polars or Arrow column."""
    return str(column.dtype if has_type_attribute(column, "dtype") else column.type).lower()


def convert_to_numeric_array(column: Any) -> Array:
    """Convert column to an array of the same precision, or to float64 for nulls and int128, which NumPy lacks."""
    if has_arrow_view_dtype(column):
        return np.fromiter(convert_to_builtin_list(column), object, len(column))
    column = unwrap_arrow_array(column)
    dtype: Any = getattr(column, "dtype", None)
    if get_dtype_name(column).endswith("int128"):
        return np.array(convert_to_builtin_list(column), np.float64)
    if hasattr(dtype, "numpy_dtype"):  # The nullable dtypes of pandas, such as Float32, have this attribute.
        values: Array = (
            column.to_numpy(np.float64, na_value=np.nan) if column.hasnans else column.to_numpy(dtype.numpy_dtype)
        )
        return values
    # The attribute lookups of np.asarray would cause pandas to build a hash table of the index.
    return np.asarray(column.array if has_type_attribute(column, "iloc") else column)


def has_arrow_view_dtype(column: Any) -> bool:
    """Return whether a pandas object has an Arrow type such as string_view, which pandas cannot convert to NumPy."""
    return "_view" in str(getattr(getattr(column, "dtype", None), "pyarrow_dtype", ""))


def has_nested_arrow_dtype(values: Any) -> bool:
    """Return whether a pandas object contains Arrow lists, structs or maps, which pandas cannot factorize."""
    return getattr(getattr(values.dtype, "pyarrow_dtype", None), "num_fields", 0) > 0


def find_nested_float_dtype(column: Any) -> np.dtype[Any] | None:
    """Return the dtype of the floating-point fields in a column of structs or maps, or None unless there is one."""
    dtypes = {_FLOAT_DTYPES[name] for name in _FLOAT_FIELD_PATTERN.findall(get_dtype_name(column))}
    return np.dtype(dtypes.pop()) if len(dtypes) == 1 else None


def has_nulls(column: Any) -> bool:
    # null_count is a method in polars and an attribute in Arrow.
    return bool(column.null_count() if callable(column.null_count) else column.null_count)


def read_native_column(column: Any) -> RaggedArray | None:
    """Read a column or index from its buffers, without creating a Python object per element.

    Return None unless it contains only integers or only strings, and no null.
    """
    if has_type_attribute(column, "null_count"):
        if has_nulls(column):
            return None
        dtype_name = get_dtype_name(column)
        if re.fullmatch(r"u?int(8|16|32|64)", dtype_name):
            return flatten_array(np.asarray(column))
        if dtype_name == "string" and has_type_attribute(column, "to_arrow") and "pyarrow" in sys.modules:
            column = column.to_arrow()
    elif isinstance(column.dtype, np.dtype):
        return flatten_array(column.to_numpy()) if column.dtype.kind in "iu" else None
    elif getattr(column.dtype, "storage", None) == "pyarrow":
        column = column.array.__arrow_array__()
    factorization = _factorize_string_array(column) if has_type_attribute(column, "type") else None
    return None if factorization is None else create_from_factorization(*factorization)


def create_from_factorization(value_indices: Array, distinct_values: list[Any] | StringArray) -> RaggedArray:
    """Return the RaggedArray whose i-th value is distinct_values[value_indices[i]]."""
    ragged = flatten_array(value_indices)
    ragged.set_ids(distinct_values)
    return ragged


def flatten_column(column: Any) -> RaggedArray:
    return read_native_column(column) or flatten_array(convert_to_builtin_list(column))


def is_default_index(index: Any) -> bool:
    """Return whether a pandas index equals range(len(index))."""
    if has_type_attribute(index, "step"):  # A RangeIndex can be compared in constant time.
        return range(index.start, index.stop, index.step) == range(len(index))
    if hasattr(index.dtype, "pyarrow_dtype") and not get_dtype_name(index).startswith(("int", "uint")):
        return False  # The attribute kind raises NotImplementedError for some Arrow types.
    return index.dtype.kind in "iu" and np.array_equal(index.to_numpy(), np.arange(len(index)))


def read_string_index(index: Any) -> StringArray | None:
    """Return the IDs of a pandas index in order, or None unless they are distinct Arrow-backed strings."""
    if getattr(index.dtype, "storage", None) != "pyarrow":
        return None
    array = index.array.__arrow_array__()
    cache_key = id(array)
    if cache_key not in _string_index_cache:
        factorization = _factorize_string_array(array)
        if factorization is None:
            return None
        _, distinct_ids = factorization
        if len(distinct_ids) < len(array):
            return None
        _string_index_cache[cache_key] = distinct_ids
        weakref.finalize(array, _string_index_cache.pop, cache_key, None)
    return _string_index_cache[cache_key]


def _factorize_string_array(array: Any) -> tuple[Array, StringArray] | None:
    """Return the value indices and the distinct strings of an Arrow array.

    Return None if array has another type, contains a null, or contains no characters.
    """
    if str(array.type) not in ("string", "large_string", "string_view") or array.null_count or not len(array):
        return None
    if str(array.type) == "string_view":  # Its characters are not contiguous.
        array = array.cast("large_string")
    if has_type_attribute(array, "chunks"):
        array = array.chunk(0) if array.num_chunks == 1 else array.cast("large_string").combine_chunks()
    _, offset_buffer, data_buffer = array.buffers()
    offset_dtype = np.int32 if str(array.type) == "string" else np.int64
    offsets = np.frombuffer(offset_buffer, offset_dtype, array.offset + len(array) + 1)[array.offset :]
    if offsets[-1] == offsets[0]:
        return None
    return factorize_arrow_strings(np.frombuffer(data_buffer, np.uint8), offsets.astype(np.int64, copy=False))
