"""Assigns each node ID the same node index in all covers."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

import numpy as np

from .._adapters.ids import concatenate_ids, get_node_ids, get_node_indices
from .._kernels.core.id_types import Array, Ids
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.flatten import flatten_array
from .._kernels.ingest.string_table import StringArray, merge_string_arrays
from .universe import AlignedUniverse, NodeSet, ParsedUniverse


def align_node_indices(
    covers: Sequence[IncidenceMatrix], universe: ParsedUniverse, workers: int, max_node_count: float = inf
) -> tuple[list[IncidenceMatrix], AlignedUniverse]:
    """Return covers and universe in one node index space.

    Return an empty list instead if the covers must be remapped and have more than max_node_count distinct IDs.
    """
    matrices = [*covers, universe] if isinstance(universe, IncidenceMatrix) else list(covers)
    if not all(_is_same_id_table(matrices[0].ids, matrix.ids) for matrix in matrices[1:]):
        node_maps, merged_ids = _build_node_maps(matrices)
        if len(merged_ids) > max_node_count:
            return [], None
        matrices = [
            _apply_node_map(matrix, node_map, merged_ids, workers)
            for matrix, node_map in zip(matrices, node_maps, strict=True)
        ]
    if isinstance(universe, IncidenceMatrix):
        return matrices[:-1], NodeSet(matrices[-1])
    return matrices, universe


def _is_same_id_table(ids_x: Ids | None, ids_y: Ids | None) -> bool:
    if ids_x is ids_y:
        return True
    if isinstance(ids_x, StringArray) and isinstance(ids_y, StringArray):
        return ids_x.has_equal_strings(ids_y)
    return isinstance(ids_x, np.ndarray) and isinstance(ids_y, np.ndarray) and np.array_equal(ids_x, ids_y)


def _build_node_maps(covers: list[IncidenceMatrix]) -> tuple[list[Array], Ids]:
    """Return, for each cover, an array from its node indices to the shared ones, and the ID of each shared index."""
    string_arrays = [cover.ids for cover in covers if isinstance(cover.ids, StringArray)]
    if len(string_arrays) == len(covers):
        return merge_string_arrays(string_arrays)
    concatenated_ids = concatenate_ids([get_node_ids(cover) for cover in covers])
    shared_indices, merged_ids = flatten_array(concatenated_ids).factorize_values()
    node_maps = []
    offset = 0
    for cover in covers:
        node_map = np.full(cover.node_index_bound, -1, np.int32)
        node_map[get_node_indices(cover)] = shared_indices[offset : offset + cover.node_count]
        node_maps.append(node_map)
        offset += cover.node_count
    return node_maps, merged_ids


def _apply_node_map(cover: IncidenceMatrix, node_map: Array, merged_ids: Ids, workers: int) -> IncidenceMatrix:
    # Indices are assigned in order of first occurrence, so node_map is usually the identity for the first cover.
    # Returning that cover unchanged preserves its cached inverted index.
    if np.array_equal(node_map, np.arange(len(node_map), dtype=np.int32)):
        return cover
    remapped_cover = cover.remap_nodes(node_map, len(merged_ids), workers)
    return remapped_cover.replace_metadata(ids=merged_ids, positions=cover.positions)
