"""Constructs validated covers from node IDs and labels, and derives covers from existing ones."""

from __future__ import annotations

import reprlib
import sys
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from .._kernels.core.id_types import Array, Ids
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.flatten import RaggedArray, flatten_array
from .._kernels.ingest.foreign_arrays import is_foreign_array_type
from .._kernels.ingest.validate import validate_communities, validate_labels
from .hints import ARRAY_ELEMENT_HINT
from .ids import (
    concatenate_ids,
    convert_to_list,
    get_community_names,
    get_input_indices,
    get_node_indices,
    has_type_attribute,
    take_ids,
)

_NON_NULLABLE_TYPES = {str, int, tuple}
# NetworKit's label for an unassigned node, as an integer and as the float to which NumPy may round it.
_NETWORKIT_SENTINELS = 2**64 - 1, float(2**64 - 1)
_MAX_MASK_BYTES_PER_VALUE = 8


def build_from_ragged(ragged: RaggedArray, workers: int, *, last_row_lists_nodes: bool = False) -> IncidenceMatrix:
    """Build a cover with one community per row. With last_row_lists_nodes, the last row only declares nodes."""
    if ragged.types:
        ragged = _normalize_node_ids(ragged)
    return validate_communities(ragged, workers, last_row_lists_nodes)


def build_from_csr(members: Ids, indptr: Array, workers: int, *, nodes: Ids | None = None) -> IncidenceMatrix:
    """Build a cover from CSR arrays. Each ID in nodes belongs to the cover even if it has no community."""
    if nodes is not None:
        members = concatenate_ids([members, nodes])
        indptr = np.concatenate([indptr, np.array([len(members)])])
    return build_from_ragged(flatten_array(members, indptr), workers, last_row_lists_nodes=nodes is not None)


def build_from_labels(labels: RaggedArray, ignored_labels: Collection[Any], workers: int) -> IncidenceMatrix:
    """Build a cover in which node i has the i-th label. A missing or ignored label denotes no community."""
    if labels.types:
        labels = unwrap_scalar_ids(labels, "label")
    is_nullable = bool(labels.types and labels.types - {str, tuple})
    return validate_labels(labels, partial(_find_excluded_label_indices, ignored_labels, is_nullable), workers)


def _find_excluded_label_indices(
    ignored_labels: Collection[Any], is_nullable: bool, distinct_labels: Ids | None, label_count: int
) -> list[int]:
    """Return the indices of the missing and ignored labels. If distinct_labels is None, each index is its label."""
    if distinct_labels is None:
        return [
            int(label)
            for label in ignored_labels
            if isinstance(label, (int, float, np.number)) and 0 <= label < label_count and label == int(label)
        ]
    if not (ignored_labels or is_nullable):
        return []
    labels = convert_to_list(distinct_labels)
    excluded_labels = {*ignored_labels, *_NETWORKIT_SENTINELS}
    return find_missing_indices(labels) + [i for i, label in enumerate(labels) if label in excluded_labels]


def assign_node_ids(
    label_cover: IncidenceMatrix, nodes: RaggedArray, workers: int, *, label_counts: Array | None = None
) -> IncidenceMatrix:
    """Assign the labels of label_cover, a result of build_from_labels, to the IDs in nodes.

    The i-th ID receives the next label_counts[i] labels, or one label by default. An ID may occur more than once.
    """
    nodes = _normalize_node_ids(nodes)
    has_one_label_per_node = label_counts is None or (label_counts == 1).all()
    if has_one_label_per_node and nodes.ids is not None and len(nodes.ids) == nodes.size:
        # The IDs are distinct and factorized in input order, so the node indices of label_cover remain valid.
        return label_cover.replace_metadata(ids=nodes.ids)

    node_indices = nodes.get_values()
    indptr, entry_indices = label_cover.convert_to_csr_arrays()
    node_by_entry = node_indices
    if label_counts is not None and not has_one_label_per_node:
        node_by_entry = np.repeat(node_indices, label_counts)
    is_fully_covered = len(entry_indices) == len(node_by_entry) and (label_counts is None or label_counts.all())
    cover = build_from_csr(
        node_by_entry[entry_indices], indptr, workers, nodes=None if is_fully_covered else node_indices
    )
    ids = nodes.ids if cover.ids is None else take_ids(nodes.ids, np.asarray(cover.ids))
    return cover.replace_metadata(ids=ids, community_names=get_community_names(label_cover))


def build_from_node_indices(
    members: Array, indptr: Array, nodes: Array | None, node_index_bound: int, workers: int
) -> IncidenceMatrix:
    """Build a cover from CSR arrays of node indices below node_index_bound, and preserve those indices."""
    cover = build_from_csr(members, indptr, workers, nodes=nodes)
    if cover.ids is None:
        return cover
    # build_from_csr factorized the indices because they are sparse, so restore their original values.
    return cover.remap_nodes(np.asarray(cover.ids).astype(np.int32), node_index_bound, workers)


def select_communities(
    cover: IncidenceMatrix, community_mask: Array, workers: int, *, keep_all_nodes: bool = True
) -> IncidenceMatrix:
    """Return the communities that community_mask selects. Without keep_all_nodes, only their members remain nodes."""
    if keep_all_nodes and community_mask.all():
        return cover
    sizes = cover.get_sizes()
    members = cover.convert_to_csr_arrays()[1][np.repeat(community_mask, sizes)]
    indptr = np.concatenate([[0], np.cumsum(sizes[community_mask])])
    nodes = get_node_indices(cover) if keep_all_nodes else None
    subcover = build_from_node_indices(members, indptr, nodes, cover.node_index_bound, workers)
    return subcover.replace_metadata(
        ids=cover.ids, community_names=cover.community_names, input_indices=get_input_indices(cover)[community_mask]
    )


def shift_ids(cover: IncidenceMatrix, shift: int) -> IncidenceMatrix:
    """Return cover with shift added to each integer node ID."""
    ids = np.arange(cover.node_index_bound) if cover.ids is None else cover.ids
    if isinstance(ids, np.ndarray):
        max_magnitude = max(-int(ids.min(initial=0)), int(ids.max(initial=0)))
        if max_magnitude + abs(shift) < 2**63:  # The sum cannot overflow int64.
            return cover.replace_metadata(ids=ids + shift, positions=None)
    shifted_ids = [node_id + shift if isinstance(node_id, int) else node_id for node_id in convert_to_list(ids)]
    return cover.replace_metadata(ids=shifted_ids, positions=None)


def count_distinct_integers(values: Array) -> int:
    if len(values) and values.min() >= 0:
        max_value = int(values.max())
        if max_value <= _MAX_MASK_BYTES_PER_VALUE * len(values):
            # Unlike build_from_ragged, a Boolean mask requires no copy of values.
            value_mask = np.zeros(max_value + 1, bool)
            value_mask[values] = True
            return int(np.count_nonzero(value_mask))
    return build_from_ragged(flatten_array(values), 1).covered_node_count


def find_missing_indices(values: list[Any]) -> list[int]:
    """Return the indices of None, NaN, pandas.NA and pandas.NaT in values."""
    # A comparison with pandas.NA has no truth value, so test its identity before value != value.
    pandas_na = getattr(sys.modules.get("pandas"), "NA", None)
    return [i for i, value in enumerate(values) if value is None or value is pandas_na or value != value]


def unwrap_scalar_ids(ragged: RaggedArray, id_role: str) -> RaggedArray:
    """Convert the Arrow scalars in ragged.ids to built-in values, and raise TypeError for an array or tensor.

    Neither is usable as an ID: an Arrow scalar does not equal its built-in value, and equal tensors have different
    hashes. id_role is "node ID" or "label", and appears in the error message.
    """
    for id_type in ragged.types or ():
        if hasattr(id_type, "as_py"):
            builtin_ids = [
                value.as_py() if has_type_attribute(value, "as_py") else value
                for value in convert_to_list(ragged.ids or [])
            ]
            id_indices, distinct_ids = flatten_array(builtin_ids).factorize_values()
            indptr = np.concatenate([[0], np.cumsum(ragged.get_sizes())])
            ragged = flatten_array(id_indices[ragged.get_values()], indptr)
            ragged.set_ids(convert_to_list(distinct_ids))
            return unwrap_scalar_ids(ragged, id_role)
        if is_foreign_array_type(id_type) or (hasattr(id_type, "__array__") and not issubclass(id_type, np.generic)):
            invalid_id = next(value for value in convert_to_list(ragged.ids or []) if type(value) is id_type)
            raise TypeError(
                f"a {id_role} must not be an array or tensor; got {reprlib.repr(invalid_id)}. {ARRAY_ELEMENT_HINT}"
            )
    return ragged


def _normalize_node_ids(ragged: RaggedArray) -> RaggedArray:
    """Unwrap the scalars in ragged.ids, and raise ValueError if an ID is a missing value."""
    if not ragged.types or ragged.types <= _NON_NULLABLE_TYPES:
        return ragged
    ragged = unwrap_scalar_ids(ragged, "node ID")
    node_ids = convert_to_list(ragged.ids or [])
    if missing_indices := find_missing_indices(node_ids):
        raise ValueError(
            f"a node ID must not be a missing value; got {node_ids[missing_indices[0]]!r}. Remove it, or use"
            " Cover.from_labels if the values are labels"
        )
    return ragged
