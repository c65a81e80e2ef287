"""Maps the indices that the kernels use to the node IDs and community names of the input.

An ID sequence of None denotes the identity mapping: each index is its own ID.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._kernels.core.id_types import Array, Ids
from .._kernels.ingest.foreign_arrays import convert_to_numpy

if TYPE_CHECKING:
    from .._kernels.core.incidence import IncidenceMatrix


class IdSubset:
    """A lazy sequence of the IDs whose indices are set in bitmap. It implements the LazyIds protocol."""

    def __init__(self, ids: Ids | None, bitmap: Array, id_count: int) -> None:
        self.ids = ids
        self.bitmap = bitmap
        self.id_count = id_count

    def __len__(self) -> int:
        return self.id_count

    def take(self, indices: Array) -> Array | list[Any]:
        selected_indices = np.flatnonzero(np.unpackbits(self.bitmap.view(np.uint8), bitorder="little"))
        return take_ids(self.ids, selected_indices[indices])

    def tolist(self) -> list[Any]:
        return convert_to_list(self.take(np.arange(self.id_count)))


class SingletonNames:
    """A lazy sequence of community names, extended by singleton names. It implements the LazyIds protocol.

    Index first_singleton_index + i holds the name of the singleton community of node singleton_nodes[i].
    """

    def __init__(
        self, community_names: Ids | None, first_singleton_index: int, node_ids: Ids | None, singleton_nodes: Array
    ) -> None:
        self.community_names = community_names
        self.first_singleton_index = first_singleton_index
        self.node_ids = node_ids
        self.singleton_nodes = singleton_nodes

    def __len__(self) -> int:
        return self.first_singleton_index + len(self.singleton_nodes)

    def take(self, indices: Array) -> list[Any]:
        """Return the names at indices, which must be in ascending order."""
        singleton_mask = indices >= self.first_singleton_index
        node_indices = self.singleton_nodes[indices[singleton_mask] - self.first_singleton_index]
        singleton_names = [f"singleton {node_id}" for node_id in convert_to_list(take_ids(self.node_ids, node_indices))]
        return convert_to_list(take_ids(self.community_names, indices[~singleton_mask])) + singleton_names

    def tolist(self) -> list[Any]:
        return self.take(np.arange(len(self)))


def take_ids(ids: Ids | None, indices: Array) -> Array | list[Any]:
    if ids is None:
        return indices
    return list(map(ids.__getitem__, indices.tolist())) if isinstance(ids, list) else ids.take(indices)


def convert_to_list(ids: Ids) -> list[Any]:
    return list(ids) if isinstance(ids, list) else ids.tolist()


def convert_to_column(ids: Ids) -> Array:
    """Convert ids to an int64 array if they are an array, and otherwise to an object array."""
    return ids.astype(np.int64) if isinstance(ids, np.ndarray) else np.fromiter(convert_to_list(ids), object, len(ids))


def concatenate_ids(id_sequences: Sequence[Ids]) -> Ids:
    """Concatenate id_sequences to an array if all are signed integer arrays, and otherwise to a list."""
    integer_arrays = [ids for ids in id_sequences if isinstance(ids, np.ndarray) and ids.dtype.kind == "i"]
    if len(integer_arrays) == len(id_sequences):
        return np.concatenate(integer_arrays)
    concatenated_ids: list[Any] = []
    for ids in id_sequences:
        concatenated_ids += ids if isinstance(ids, list) else ids.tolist()
    return concatenated_ids


def get_input_indices(cover: IncidenceMatrix) -> Array:
    """Return the index that each community of cover had in the input, before any community was dropped."""
    return np.arange(cover.community_count) if cover.input_indices is None else cover.input_indices


def get_community_names(cover: IncidenceMatrix) -> Ids:
    return take_ids(cover.community_names, get_input_indices(cover))


def get_longest_ids(covers: Sequence[IncidenceMatrix]) -> Ids | None:
    """Return the longest ID sequence of covers with aligned node indices. Each other sequence is a prefix of it."""
    return max((cover.ids for cover in covers), key=lambda ids: -1 if ids is None else len(ids))


def get_overlapping_node_mask(cover: IncidenceMatrix) -> Array:
    """Return a Boolean mask of the nodes that belong to two or more communities."""
    if not cover.has_overlap():
        return np.zeros(cover.node_index_bound, bool)
    _, members = cover.convert_to_csr_arrays()
    return np.bincount(members) > 1


def get_node_indices(cover: IncidenceMatrix) -> Array:
    """Return the indices of all nodes of cover in ascending order, including nodes with no community."""
    return np.flatnonzero(cover.get_node_mask(covered=False))


def get_node_ids(cover: IncidenceMatrix) -> Ids:
    if cover.ids is not None and len(cover.ids) == cover.node_count:
        return cover.ids
    return take_ids(cover.ids, get_node_indices(cover))


def get_first_node_id(cover: IncidenceMatrix) -> Any:
    return convert_to_list(take_ids(cover.ids, get_node_indices(cover)[:1]))[0]


def has_type_attribute(value: Any, attribute_name: str) -> bool:
    """Return whether type(value) has the attribute.

    hasattr(value, attribute_name) would also match an index label of a Series or a column name of a DataFrame.
    """
    return hasattr(type(value), attribute_name)


def convert_to_builtin(value: Any) -> Any:
    """Convert an array, tensor or NumPy scalar to built-in values, because equal tensors have different hashes."""
    value = convert_to_numpy(value)
    return value.tolist() if has_type_attribute(value, "tolist") else value
