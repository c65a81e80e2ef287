"""Converts foreign arrays, which implement DLPack or the array API outside of NumPy, without importing any library."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

# DLPack producers and NumPy raise any of these for an unsupported device, dtype or keyword.
_CONVERSION_ERRORS = (AttributeError, BufferError, RuntimeError, TypeError, ValueError)


@lru_cache(maxsize=256)
def is_foreign_array_type(value_type: type) -> bool:
    # Arrow arrays, which have null_count, and sparse matrices, which have tocsr, have separate adapters.
    if issubclass(value_type, (np.ndarray, np.generic)) or any(
        hasattr(value_type, name) for name in ("null_count", "tocsr")
    ):
        return False
    return hasattr(value_type, "__dlpack__") or hasattr(value_type, "__array_namespace__")


def is_foreign_array(value: object) -> bool:
    value_type: type = type(value)
    return is_foreign_array_type(value_type)


def is_torch_tensor(value: object) -> bool:
    return is_foreign_array(value) and hasattr(value, "is_sparse_csr")


def is_cupy_array(value: object) -> bool:
    return hasattr(type(value), "__cuda_array_interface__") and hasattr(type(value), "get")


@lru_cache(maxsize=256, typed=True)
def get_array_dtype_name(dtype: Any) -> str:
    """Return the name of a dtype of any array library without its module, such as "float32"."""
    return str(getattr(dtype, "name", dtype)).rpartition(".")[2]


def convert_to_numpy(value: Any) -> Any:
    """Convert a foreign array on any device to a NumPy array, and return any other value unchanged.

    The result may share memory with value. A zero-dimensional array becomes a NumPy scalar. The floating-point dtypes
    that NumPy lacks, such as bfloat16, become float32, which represents their values exactly.
    """
    if not is_foreign_array(value):
        return value
    try:
        array = _copy_to_host(value)
    except _CONVERSION_ERRORS as error:
        raise TypeError(
            f"an array must be convertible to a NumPy array; got a {type(value).__name__} whose conversion failed:"
            f" {error}. Convert it with its own library"
        ) from error
    if _requires_float32(array.dtype):
        array = array.astype(np.float32)
    return array if array.ndim else array[()]


def _requires_float32(dtype: Any) -> bool:
    return get_array_dtype_name(dtype).startswith(("bfloat", "float8"))


def _copy_to_host(array: Any) -> Any:
    """Return a NumPy array with the values of a foreign array. Host memory is not copied."""
    if is_torch_tensor(array):  # PyTorch exports neither gradients nor sparse layouts through DLPack.
        tensor = array.detach().cpu().to_dense()
        return (tensor.float() if _requires_float32(tensor.dtype) else tensor).numpy(force=True)
    if is_cupy_array(array):
        return array.get()
    with suppress(*_CONVERSION_ERRORS):  # The device keyword requires NumPy 2.1 and DLPack 1.0.
        return np.from_dlpack(array, device="cpu")
    try:
        return np.from_dlpack(array)
    except _CONVERSION_ERRORS:
        if not hasattr(array, "__array__"):
            raise
    return np.asarray(array)  # JAX converts bfloat16 and sharded arrays only through __array__.


def unwrap_arrow_array(value: Any) -> Any:
    """Return the Arrow array of a pandas object that has an ArrowDtype, and return any other value unchanged.

    pandas cannot convert some Arrow types to NumPy, such as string_view.
    """
    if hasattr(type(value), "factorize") and hasattr(getattr(value, "dtype", None), "pyarrow_dtype"):
        return getattr(value, "array", value).__arrow_array__()
    return value
