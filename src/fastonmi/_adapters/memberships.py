"""Reads node-to-community maps, with or without membership weights."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Set
from numbers import Real
from typing import Any

import numpy as np

from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import RaggedArray, flatten_array, flatten_collections
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .builders import assign_node_ids, build_from_labels
from .communities import MATRIX_HINT, is_membership_matrix
from .dataframes import convert_to_builtin_list, flatten_column, get_columns, is_column, read_native_column
from .hints import add_hint
from .ids import convert_to_list, get_community_names, has_type_attribute
from .labels import is_collection
from .threshold import THRESHOLD_HINT
from .weights import WEIGHTS_BY_NODE, apply_threshold, is_fraction, is_weighted_pair, round_column_threshold

COLUMN_SAMPLE_SIZE = 100


def read_memberships(memberships: Any, threshold: Any, workers: int) -> IncidenceMatrix:
    """Read a mapping, a column, a two-column DataFrame or an iterable of (node, communities) tuples."""
    try:
        if isinstance(memberships, Mapping):
            return _read_node_rows(flatten_array(list(memberships)), list(memberships.values()), threshold, workers)
        if is_column(memberships):
            is_pandas = has_type_attribute(memberships, "iloc")
            nodes = flatten_column(memberships.index) if is_pandas else flatten_array(np.arange(len(memberships)))
            return _read_community_column(nodes, memberships, threshold, workers)
        if has_type_attribute(memberships, "columns"):
            return _read_frame(memberships, threshold, workers)
        node_ids, rows = _unzip_pairs(memberships)
        return _read_node_rows(flatten_array(node_ids), rows, threshold, workers)
    except InputTypeError as error:
        raise add_hint(error) from None


def _read_frame(frame: Any, threshold: Any, workers: int) -> IncidenceMatrix:
    columns = [column for _, column in get_columns(frame)]
    if len(columns) != 2:
        rejection_reason = f"a column count of {len(columns):,}"
    elif _is_weight_column(columns[0]):
        rejection_reason = "a first column with values in [0, 1] instead of node IDs"
    else:
        return _read_community_column(flatten_column(columns[0]), columns[1], threshold, workers)
    raise TypeError(
        f"memberships must have two columns, the nodes and then the communities; got {rejection_reason}. Pass"
        f" frame[[nodes, communities]]; {MATRIX_HINT}"
    )


def _is_weight_column(column: Any) -> bool:
    """Return whether column probably belongs to a membership matrix, because its values are in [0, 1]."""
    indexer = column.iloc if has_type_attribute(column, "iloc") else column
    value_sample = convert_to_builtin_list(indexer[:COLUMN_SAMPLE_SIZE])
    if len(value_sample) <= 2 or not all(isinstance(value, (int, float)) and 0 <= value <= 1 for value in value_sample):
        return False
    return bool(np.asarray(column).max() <= 1)


def _read_community_column(nodes: RaggedArray, column: Any, threshold: Any, workers: int) -> IncidenceMatrix:
    if threshold is None and (labels := read_native_column(column)):
        return assign_node_ids(build_from_labels(labels, (), workers), nodes, workers)
    return _read_node_rows(nodes, convert_to_builtin_list(column), round_column_threshold(threshold, column), workers)


def _read_node_rows(nodes: RaggedArray, rows: list[Any], threshold: Any, workers: int) -> IncidenceMatrix:
    """Build the cover in which rows[i] lists the communities of the i-th ID in nodes."""
    row_types = set(map(type, rows))
    has_weights = threshold is not None or any(issubclass(row_type, Mapping) for row_type in row_types)
    if has_weights:
        rows, _ = apply_threshold(rows, threshold, WEIGHTS_BY_NODE)
    elif not row_types <= {list, set, frozenset, tuple}:
        rows = [row if is_collection(row) else (row,) for row in rows]
    labels = flatten_collections(rows)
    label_cover = build_from_labels(labels, (), workers)
    if not has_weights:
        _check_no_weights(rows, labels, label_cover)
    return assign_node_ids(label_cover, nodes, workers, label_counts=labels.get_sizes())


def _check_no_weights(rows: list[Any], labels: RaggedArray, label_cover: IncidenceMatrix) -> None:
    """Raise ValueError if rows, which are flattened in labels, contain weights instead of only community names."""
    # A (community, weight) pair can be an entire row or an element of a row.
    pair_candidates = rows[:1]
    if tuple in (labels.types or ()):
        pair_candidates += convert_to_list(labels.ids or [])
    if weighted_pair := next(filter(is_weighted_pair, pair_candidates), None):
        raise ValueError(
            "memberships with weights require threshold; got the (community, weight) pair"
            f" {reprlib.repr(weighted_pair)}. {THRESHOLD_HINT}"
        )
    if rows and not isinstance(rows[0], Set) and _has_weight_rows(labels, label_cover):
        raise ValueError(
            f"ambiguous memberships: its rows (row count {labels.row_count:,}), such as {reprlib.repr(rows[0])}, match"
            f" the layout of a matrix: {MATRIX_HINT}; if the values are labels, pass sets"
        )


def _has_weight_rows(labels: RaggedArray, label_cover: IncidenceMatrix) -> bool:
    """Return whether the rows of labels are more plausible as weights than as community names."""
    has_multiple_columns = labels.size > labels.row_count
    is_matrix_candidate = has_multiple_columns and labels.has_equal_row_lengths()
    has_floats = any(issubclass(label_type, (float, np.floating)) for label_type in labels.types or ())
    if not (is_matrix_candidate or has_floats):
        return False
    values = convert_to_list(get_community_names(label_cover))
    if is_matrix_candidate and is_membership_matrix(labels, values):
        return True
    # Unlike integers, floats are improbable as community names even in a small or ragged input.
    if not has_floats or not all(isinstance(value, Real) for value in values):
        return False
    has_fractions = any(map(is_fraction, values))
    if not all(0 <= value <= 1 for value in values):
        return is_matrix_candidate and has_fractions and labels.row_count > 1
    has_high_cardinality = len(values) > max(labels.row_count / 2, 2)
    return is_matrix_candidate or (has_fractions and (has_multiple_columns or has_high_cardinality))


def _unzip_pairs(pairs: Any) -> tuple[list[Any], list[Any]]:
    """Split (node, communities) tuples into a list of node IDs and a list of rows."""
    node_ids, rows, pairs = [], [], convert_to_numpy(pairs)
    for pair in pairs if is_collection(pairs) else [pairs]:
        # A list is rejected as a pair, because [[0, 1], [1, 2]] could also be the communities of nodes 0 and 1.
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(
                "memberships must be a dict that maps nodes to communities, or (node, communities) tuples; got"
                f" {reprlib.repr(pair)}. For a list in node order, pass enumerate(rows)"
            )
        node_ids.append(pair[0])
        rows.append(pair[1])
    return node_ids, rows
