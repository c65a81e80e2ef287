"""Extracts memberships from arrays outside of host memory, such as on a GPU, with the library of each array."""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.core.memory import check_limit
from .._kernels.ingest.foreign_arrays import (
    convert_to_numpy,
    get_array_dtype_name,
    is_cupy_array,
    is_foreign_array,
    is_torch_tensor,
)

# This limits temporary device memory, and keeps the flat indices of a block in the int32 range, which JAX requires.
MAX_BLOCK_ENTRY_COUNT = 2**28

# Every supported library can compare these dtypes. An array of any other dtype is copied to the host.
_DEVICE_DTYPE_NAMES = {"bool", "uint8", "int8", "int16", "int32", "int64", "bfloat16", "float16", "float32", "float64"}


def get_namespace(array: Any) -> Any:
    """Return the module whose functions operate on array, or None if array implements only DLPack."""
    if not is_foreign_array(array):
        return np
    if is_torch_tensor(array):
        return sys.modules["torch"]
    if is_cupy_array(array):
        return sys.modules.get("cupy")
    return array.__array_namespace__() if hasattr(array, "__array_namespace__") else None


def is_device_array(value: Any) -> bool:
    """Return whether value is outside of host memory, and the functions of this module can process it there."""
    # The array API has no test for host memory, but every library names that device after the CPU.
    if not is_foreign_array(value) or "cpu" in str(getattr(value, "device", "cpu")).lower():
        return False
    xp = get_namespace(value)
    has_required_functions = hasattr(xp, "nonzero") and hasattr(xp, "searchsorted")
    return has_required_functions and get_array_dtype_name(value.dtype) in _DEVICE_DTYPE_NAMES


def select_device(matrix: Any) -> AbstractContextManager[Any]:
    """Return a context in which the device of a dense or sparse CuPy matrix is current, as CuPy's functions require."""
    array = getattr(matrix, "data", None) if hasattr(type(matrix), "tocsr") else matrix
    context: AbstractContextManager[Any] = array.device if array is not None and is_cupy_array(array) else nullcontext()
    return context


def transfer_dense_memberships(member_mask: Any) -> tuple[Array, list[Array]]:
    """Return indptr and the blocks of indices, on the host, of a nonempty device mask with one row per community."""
    xp = get_namespace(member_mask)
    community_count, node_count = member_mask.shape
    rows_per_block = max(MAX_BLOCK_ENTRY_COUNT // node_count, 1)
    indptr_blocks, member_blocks, membership_count = [np.zeros(1, np.int64)], [], 0
    for start_row in range(0, community_count, rows_per_block):
        block = member_mask[start_row : min(start_row + rows_per_block, community_count), :]
        flat_indices = _find_padded_true_indices(xp.reshape(block, (-1,)))
        # Unlike arange, this needs no device argument, which differs between the libraries.
        row_indices = _find_true_indices(xp.ones_like(block[:, 0]))
        row_ends = convert_to_numpy(xp.searchsorted(flat_indices, (row_indices + 1) * node_count)).astype(np.int64)
        indptr_blocks.append(row_ends + membership_count)
        membership_count += int(row_ends[-1])
        check_limit(membership_count, "memberships")
        member_blocks.append(_transfer_node_indices(flat_indices % node_count)[: row_ends[-1]])
    return np.concatenate(indptr_blocks), member_blocks


def transfer_sparse_memberships(indptr: Any, members: Any, member_mask: Any) -> tuple[Array, Array]:
    """Return indptr and indices, on the host, of the entries of a CSR matrix that member_mask selects.

    The three arrays are on one device, which may be the host.
    """
    xp = get_namespace(member_mask)
    if not xp.all(member_mask):
        selected_offsets = _find_true_indices(member_mask)
        indptr, members = xp.searchsorted(selected_offsets, indptr), members[selected_offsets]
    return convert_to_numpy(indptr), _transfer_node_indices(members)


def _find_true_indices(mask: Any) -> Any:
    """Return the indices of the true entries of a one-dimensional mask, on its device."""
    return mask.nonzero()[:, 0] if is_torch_tensor(mask) else get_namespace(mask).nonzero(mask)[0]


def _find_padded_true_indices(mask: Any) -> Any:
    """Return the result of _find_true_indices, which may be padded at the end with the length of mask."""
    xp = get_namespace(mask)
    if xp.__name__ != "jax.numpy":
        return _find_true_indices(mask)
    # JAX compiles each operation again for each new shape, so the length is rounded up to a power of two.
    padded_length = 1 << int(xp.count_nonzero(mask)).bit_length()
    return xp.nonzero(mask, size=padded_length, fill_value=mask.shape[0])[0]


def _transfer_node_indices(node_indices: Any) -> Array:
    """Return node_indices on the host. A device array is converted to int32 first, which halves the transfer."""
    if is_torch_tensor(node_indices):
        node_indices = node_indices.int()
    elif is_cupy_array(node_indices):
        node_indices = node_indices.astype(np.int32, copy=False)
    elif is_foreign_array(node_indices):
        xp = get_namespace(node_indices)
        node_indices = xp.astype(node_indices, xp.int32)
    host_indices: Array = convert_to_numpy(node_indices)
    return host_indices
