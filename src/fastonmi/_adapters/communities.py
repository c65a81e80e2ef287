"""Reads member lists and CSR arrays, and detects nested lists whose rows are not communities."""

from __future__ import annotations

import reprlib
from collections.abc import Set
from numbers import Number, Real
from typing import Any, NamedTuple

import numpy as np

from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.core.memory import get_checked_length
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import RaggedArray, flatten_array, flatten_collections, flatten_pair
from .._kernels.ingest.foreign_arrays import convert_to_numpy, is_foreign_array
from .builders import build_from_ragged, count_distinct_integers
from .hints import add_hint
from .ids import convert_to_list, get_node_ids, take_ids

MATRIX_HINT = (
    "for a membership matrix, use Cover.from_matrix(F, nodes='rows' or 'columns'), with threshold= if it contains"
    " weights"
)

# Below these sizes, valid communities can match a non-community layout by chance.
MIN_LABEL_COLUMN_LENGTH = 4
MIN_LABEL_VECTOR_LENGTH = 6
MIN_MATRIX_DIMENSION = 5
MIN_RECORD_COUNT = 8
MIN_NODE_ROW_COUNT = 20

MAX_RECORD_FIELD_COUNT = 4
MIN_NODES_PER_LABEL = 8  # The ratio of two column cardinalities at which the lower one indicates labels.
TYPE_SAMPLE_SIZE = 100

_BUILTIN_COMMUNITY_TYPES = (list, set, frozenset, tuple)


class NonCommunityLayout(NamedTuple):
    """A layout that rows match, with a hint that names the call for reading it."""

    description: str
    hint: str
    is_by_node: bool = False  # Whether row i lists the communities of node i.


def is_builtin_community_list(source: Any) -> bool:
    return type(source) is list and len(source) > 0 and type(source[0]) in _BUILTIN_COMMUNITY_TYPES


def read_builtin_pair(X: list[Any], Y: list[Any], workers: int) -> tuple[IncidenceMatrix, IncidenceMatrix]:
    """Read two lists of communities with one factorization of their IDs, so that they require no alignment."""
    first_row_x, first_row_y = X[0], Y[0]
    try:
        ragged_x, ragged_y = flatten_pair(X, Y)
    except InputTypeError as error:
        raise add_hint(error) from None
    return read_communities(ragged_x, first_row_x, workers, X), read_communities(ragged_y, first_row_y, workers, Y)


def read_communities(
    ragged: RaggedArray, first_row: Any, workers: int, source_rows: list[Any] | None = None
) -> IncidenceMatrix:
    """Read rows that are inferred to be communities, and raise ValueError if they match another layout.

    The check is skipped if first_row is a set or a range, which is unambiguous. Pass source_rows if ragged shares its
    IDs with another cover: the rows are then flattened again, so that the check is independent of that cover.
    """
    cover = build_from_ragged(ragged, workers)
    requires_layout_check = ragged.has_equal_row_lengths() or 2 * cover.covered_node_count <= ragged.row_count
    if not requires_layout_check or isinstance(first_row, (Set, range)):
        return cover
    if source_rows is not None and ragged.ids is not None:
        read_communities(flatten_collections(source_rows), first_row, workers)
    elif layout := detect_non_community_layout(ragged, cover):
        raise ValueError(
            f"ambiguous input: the rows of the cover (row count {ragged.row_count:,}), such as"
            f" {reprlib.repr(first_row)}, match the layout of {layout.description}: {layout.hint};"
            " if the rows are communities, pass sets"
        )
    return cover


def detect_non_community_layout(ragged: RaggedArray, cover: IncidenceMatrix) -> NonCommunityLayout | None:
    """Return the layout that the rows of ragged match, or None if they are plausible as the communities of cover.

    Communities usually differ in size, and their node IDs usually have one type.
    """
    row_count, distinct_count = ragged.row_count, cover.covered_node_count
    if not ragged.size:
        return None
    if ragged.has_equal_row_lengths() and (layout := _detect_rectangular_layout(ragged, cover)):
        return layout
    has_low_cardinality = row_count >= max(MIN_NODE_ROW_COUNT, 2 * distinct_count)
    has_short_rows = ragged.size < 2 * row_count
    if has_low_cardinality and has_short_rows:
        _, value_frequencies = np.unique(ragged.get_values(), return_counts=True)
        if np.median(value_frequencies) > 2:
            hint = "use Cover.from_memberships(enumerate(rows))"
            return NonCommunityLayout("lists of each node's communities", hint, is_by_node=True)
    return None


def _detect_rectangular_layout(ragged: RaggedArray, cover: IncidenceMatrix) -> NonCommunityLayout | None:
    """Return the layout that rows of equal length match, or None."""
    column_count, distinct_count = ragged.size // ragged.row_count, cover.covered_node_count
    if column_count == 1:
        if distinct_count < ragged.row_count and ragged.row_count >= MIN_LABEL_COLUMN_LENGTH:
            return NonCommunityLayout("a column of labels", "use Cover.from_labels(np.ravel(rows))")
        return None
    if _is_record_table(ragged, cover):
        return NonCommunityLayout(
            "records such as (node, label) pairs",
            "use Cover.from_memberships(map(tuple, pairs)) for (node, label) pairs,"
            " Cover.from_communities(dict(pairs)) for (name, members) pairs, or"
            " Cover.from_module_paths(dict(pairs), level=1) for (node, module path) pairs",
        )
    is_matrix_candidate = distinct_count <= 2 or (ragged.types is not None and str not in ragged.types)
    if is_matrix_candidate and is_membership_matrix(ragged, convert_to_list(get_node_ids(cover))):
        return NonCommunityLayout("a matrix", MATRIX_HINT)
    has_low_cardinality_row = column_count >= MIN_LABEL_VECTOR_LENGTH and column_count > 2 * cover.get_sizes().min()
    has_contiguous_values = cover.node_index_bound <= distinct_count + 1
    if has_low_cardinality_row and (ragged.row_count > 1 or has_contiguous_values):
        return NonCommunityLayout(
            "label vectors",
            "pass a single vector, or use Cover.from_memberships(zip(nodes, labels)), or"
            " Cover.from_labels(np.array(rows)) for an image",
        )
    return None


def is_membership_matrix(ragged: RaggedArray, distinct_values: list[Any]) -> bool:
    """Return whether rows of equal length contain only values in [0, 1], or any non-integer real value."""
    if ragged.size < MIN_MATRIX_DIMENSION or not all(isinstance(value, (Real, np.bool_)) for value in distinct_values):
        return False
    if all(0 <= value <= 1 for value in distinct_values):
        return True
    return ragged.row_count > 1 and any(value % 1 for value in distinct_values)


def _is_record_table(ragged: RaggedArray, cover: IncidenceMatrix) -> bool:
    """Return whether short rows of equal length have columns that differ in type or in cardinality."""
    row_count, field_count = ragged.row_count, ragged.size // ragged.row_count
    has_mixed_types = len(ragged.types or ()) > 1
    if field_count > MAX_RECORD_FIELD_COUNT or (row_count < MIN_RECORD_COUNT and not has_mixed_types):
        return False
    columns = ragged.get_values().reshape(row_count, field_count).T

    if has_mixed_types:
        types_by_column = [
            set(map(_get_field_type, convert_to_list(take_ids(ragged.ids, column[:TYPE_SAMPLE_SIZE]))))
            for column in columns
        ]
        has_homogeneous_columns = all(len(field_types) == 1 for field_types in types_by_column)
        has_multiple_column_types = has_homogeneous_columns and len(set().union(*types_by_column)) > 1
        if has_multiple_column_types and (row_count > 2 or {tuple} in types_by_column):
            return True

    if row_count < MIN_RECORD_COUNT or cover.covered_node_count <= 2:
        return False
    cardinalities = list(map(count_distinct_integers, columns))
    max_cardinality = max(cardinalities)
    if field_count == 2 and 2 <= min(cardinalities) <= max_cardinality / 2 and row_count <= 2 * max_cardinality:
        return True
    # If members are sorted, the first column of valid communities can consist of a few hub nodes.
    candidate_cardinalities = cardinalities if field_count == 2 else cardinalities[1:]
    return any(2 <= cardinality <= max_cardinality / MIN_NODES_PER_LABEL for cardinality in candidate_cardinalities)


def _get_field_type(value: Any) -> type:
    """Return the type of value, with tuple for every hashable collection and Number for every numeric type."""
    if isinstance(value, (tuple, frozenset)):
        return tuple
    return Number if isinstance(value, Number) else type(value)


def check_no_csr_tuple(source: Any) -> None:
    """Raise ValueError if source is a tuple of two arrays that are consistent with (indptr, indices)."""
    is_pair = type(source) is tuple and len(source) == 2
    if is_pair and all(type(array) is np.ndarray or is_foreign_array(array) for array in source):
        indptr, indices = map(convert_to_numpy, source)
        if indptr.ndim == 1 and len(indptr) > 2 and indptr[0] == 0 and indptr[-1] == indices.size:
            raise ValueError(
                f"ambiguous input: the cover is two arrays of sizes {indptr.size:,} and {indices.size:,}, which"
                " match the CSR layout: use Cover.from_csr(indptr, indices);"
                " if the arrays are communities, pass sets"
            )


def read_csr(indptr: Any, indices: Any, workers: int) -> IncidenceMatrix:
    ragged = flatten_array(_convert_to_integer_vector(indices, "indices"), _convert_to_integer_vector(indptr, "indptr"))
    return build_from_ragged(ragged, workers)


def _convert_to_integer_vector(values: Any, parameter_name: str) -> Array:
    if type(values) is not np.ndarray:
        if isinstance(values, range):
            get_checked_length(values, f"values in {parameter_name}")
        if isinstance(values, np.ndarray) and np.ma.is_masked(values):
            masked_count = np.count_nonzero(np.ma.getmaskarray(values))
            raise ValueError(f"{parameter_name} must not contain masked values; got {masked_count:,} masked entries")
        values = np.asarray(convert_to_numpy(values))
    vector: Array = values
    if vector.ndim != 1:
        raise ValueError(f"{parameter_name} must be one-dimensional; got shape {vector.shape}")
    if vector.dtype.kind not in "iu" and vector.size:
        raise TypeError(
            f"{parameter_name} must have an integer dtype; got {vector.dtype}. For non-integer IDs, use"
            " Cover(communities)"
        )
    return vector
