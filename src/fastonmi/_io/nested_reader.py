"""Converts the lists and objects that literal_parser returns to a cover."""

from __future__ import annotations

import reprlib
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._adapters.builders import assign_node_ids, build_from_labels, build_from_ragged
from .._adapters.communities import detect_non_community_layout
from .._adapters.ids import convert_to_list
from .._adapters.labels import read_labels
from .._kernels.core.id_types import NodePositions
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.flatten import RaggedArray, flatten_array, flatten_collections
from .._kernels.ingest.string_table import StringArray
from .literal_parser import JsonObject, parse_document
from .parsing.id_parser import parse_id, parse_ids
from .parsing.layout import Column, LayoutOptions
from .parsing.row_reader import FieldIds, assign_community_names, build_from_membership_rows, get_ignored_names
from .parsing.source import FileError, ReadOptions, Source
from .sniffer.column_names import COMMUNITY_COLUMN_PATTERNS, GENERIC_COLUMN_PATTERN, NODE_COLUMN_PATTERNS, is_name_match
from .sniffer.sample import MIN_LINE_COUNT, ColumnPair, get_token_types
from .suggestions import MAX_SUGGESTION_COUNT

_CONTAINER_TYPES = {list, set, tuple}
_COVER_KEYS = ("communities", "labels", "membership", "partition")


def read_nested_cover(source: Source, options: LayoutOptions, workers: int) -> IncidenceMatrix:
    """Return the cover that source encodes as JSON or as Python literals."""
    try:
        document = _extract_cover_value(parse_document(source, options.skip_lines or 0))
        if not isinstance(document, (list, set, tuple)):
            raise TypeError(
                f"expected a list of communities or an object that maps names to members; got {reprlib.repr(document)}"
            )
        if options.columns:
            return _build_from_records(options, list(document), workers)
        if isinstance(document, JsonObject):
            keys = _parse_column([key for key, _ in document])
            rows = [row for _, row in document]
        else:
            keys, rows = None, list(document)
        row_types = set(map(type, rows))
        if {JsonObject, dict} & row_types:
            message = (
                f"columns is required for a list of records; got columns=None for {reprlib.repr(rows)}."
                " Pass the node key and the community key"
            )
            raise source.create_error(None, message, *_suggest_record_columns(rows[0]))
        if not rows or _CONTAINER_TYPES & row_types:
            return _build_from_nested_lists(source, options, keys, rows, workers)
        return _build_from_scalars(source, options, keys, rows, workers)
    except RecursionError:
        message = f"the nesting depth of the lists and objects exceeds the recursion limit of {sys.getrecursionlimit()}"
        raise source.create_error(None, message) from None
    except FileError:
        raise
    except (TypeError, ValueError) as error:
        raise source.create_error(None, str(error)) from None


def _extract_cover_value(document: Any) -> Any:
    """Return the value that encodes the cover if document is an object with metadata keys, and otherwise document."""
    if not isinstance(document, JsonObject):
        return document
    values_by_key = dict(document)
    if _is_nested_value(values_by_key.get("communities")):
        return values_by_key["communities"]
    list_entries = [(key, value) for key, value in document if type(value) is list]
    if len(list_entries) == 1:
        [(key, value)] = list_entries
        if key in _COVER_KEYS or _is_nested_value(value):
            return value
    has_edges = "links" in values_by_key or "edges" in values_by_key
    is_networkx_graph = has_edges and _is_nested_value(values_by_key.get("nodes"))
    return values_by_key["nodes"] if is_networkx_graph else document


def _is_nested_value(value: Any) -> bool:
    """Return whether value is an object, or a list whose first item is a container."""
    if type(value) is JsonObject:
        return True
    return type(value) is list and bool(value) and isinstance(value[0], tuple(_CONTAINER_TYPES))


def _convert_to_id(value: Any) -> Any:
    if type(value) is int:
        return value
    if type(value) is str or (type(value) is float and value == value):
        return parse_id(str(value))
    if type(value) in (list, tuple):  # The nodes of a grid graph are tuples.
        return tuple(map(_convert_to_id, value))
    raise TypeError(f"a node ID or label must be a number, a string or a tuple; got {reprlib.repr(value)}")


def _parse_rows(rows: list[Any]) -> FieldIds:
    """Convert rows of values to IDs. If all are int or all are str, _convert_to_id is not called for each value."""
    try:
        ragged_array = flatten_collections(rows)
    except TypeError:  # A value is a list, which is unhashable.
        ragged_array = None
    if ragged_array is None or (ragged_array.types and ragged_array.types != {str}):
        ragged_array = flatten_collections([list(map(_convert_to_id, row)) for row in rows])
    indptr = np.concatenate([[0], np.cumsum(ragged_array.get_sizes())])
    if isinstance(ragged_array.ids, StringArray):
        parsed_values, ids = parse_ids(ragged_array.ids)
        return FieldIds(parsed_values[ragged_array.get_values()], ids, indptr)
    return FieldIds(
        ragged_array.get_values(), None if ragged_array.ids is None else convert_to_list(ragged_array.ids), indptr
    )


def _parse_column(values: list[Any]) -> FieldIds:
    """Convert values to IDs, with one ID per row."""
    field_ids = _parse_rows([values])
    return FieldIds(field_ids.values, field_ids.ids, np.arange(len(field_ids.values) + 1))


def _filter_matching_keys(keys: list[Any], patterns: Iterable[str]) -> list[Any]:
    combined_pattern = "|".join(patterns)
    return [key for key in keys if is_name_match(combined_pattern, key)][:MAX_SUGGESTION_COUNT]


def _suggest_record_columns(record: Any) -> list[ReadOptions]:
    """Return a `columns` option for each pair of a node key and a community key of record."""
    keys = list(dict(record)) if isinstance(record, (JsonObject, dict)) else []
    node_keys = _filter_matching_keys(keys, NODE_COLUMN_PATTERNS)
    community_keys = _filter_matching_keys(keys, (*COMMUNITY_COLUMN_PATTERNS, GENERIC_COLUMN_PATTERN))
    return [{"columns": (node_key, community_key)} for node_key in node_keys for community_key in community_keys]


def _get_record_values(record: Any, record_index: int, column: Column) -> list[Any]:
    """Return record[column] as a list of values, or [record_index] if column is None."""
    if column is None:
        return [record_index]
    try:
        value = (record if type(record) in (list, tuple) else dict(record))[column]
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"record {record_index} has no column {column!r}; got {reprlib.repr(record)}") from None
    if type(value) in _CONTAINER_TYPES:
        return list(value)
    return [] if value is None or value != value else [value]  # pandas writes a missing value as NaN.


def _build_from_records(options: LayoutOptions, records: list[Any], workers: int) -> IncidenceMatrix:
    nodes, labels = (
        _parse_rows([_get_record_values(record, record_index, column) for record_index, record in enumerate(records)])
        for column in options.columns or ()
    )
    return build_from_membership_rows(nodes, labels, options.ignore, workers)


def _build_from_scalars(
    source: Source, options: LayoutOptions, keys: FieldIds | None, scalars: list[Any], workers: int
) -> IncidenceMatrix:
    """Return the cover in which scalars are the node labels or, if options.format is "lines", one community."""
    has_label = np.array([value is not None for value in scalars])
    labels = _parse_rows([scalars if has_label.all() else [value for value in scalars if value is not None]])
    if keys is None and options.format == "lines":
        return build_from_ragged(labels.drop_ids(options.ignore).convert_to_ragged(), workers)
    partition = build_from_labels(labels.convert_to_ragged(), options.ignore, workers)
    if options.format is None and keys is None and partition.community_count == len(scalars):
        message = f"all {len(scalars):,} values are distinct, so the list is either a label vector or one community"
        raise source.create_error(None, message, {"format": "labels"}, {"format": "lines"})
    if options.format is None and keys is not None and labels.ids is not None:
        # The result is discarded: the call raises ValueError if the strings are not plausible labels.
        read_labels(labels.decode_ids(labels.values), (), workers, is_inferred=True)
    nodes = flatten_array(np.arange(len(scalars))) if keys is None else keys.convert_to_ragged()
    cover = assign_node_ids(partition, nodes, workers, label_counts=has_label.astype(np.int64))
    return cover.replace_metadata(positions=NodePositions("file", cover.node_index_bound)) if keys is None else cover


def _build_from_nested_lists(
    source: Source, options: LayoutOptions, keys: FieldIds | None, rows: list[Any], workers: int
) -> IncidenceMatrix:
    """Return the cover in which each row lists either the members of a community or the labels of a node."""
    for row in rows:
        if type(row) not in _CONTAINER_TYPES:
            raise TypeError(f"expected a list of members; got {reprlib.repr(row)}")
    members = _parse_rows(rows)
    has_row_per_node = options.format in ("memberships", "labels")
    if options.format is None and keys is not None:
        key_role = ColumnPair(keys, members).role_of_keys
        if key_role == "unclear":
            message = (
                "cannot detect whether the keys are node IDs or community names; got an object with the keys"
                f" {reprlib.repr(keys.sample_ids())}"
            )
            raise source.create_error(None, message, {"format": "memberships"}, {"format": "json"})
        has_row_per_node = key_role == "nodes"
    if has_row_per_node:
        nodes = FieldIds(np.arange(len(rows)), None, np.arange(len(rows) + 1)) if keys is None else keys
        return build_from_membership_rows(nodes, members, options.ignore, workers)
    retained_members = members.drop_ids(options.ignore)
    ragged_array = retained_members.convert_to_ragged(keep_rows=True)
    cover = build_from_ragged(ragged_array, workers)
    if tuple in (ragged_array.types or ()):
        _check_uniform_tuple_length(members)
    if options.format is None and rows and not isinstance(rows[0], set):
        _check_rows_are_communities(source, members, ragged_array, cover, has_keys=keys is not None)
    if keys is None:
        return cover
    return assign_community_names(cover, keys, get_ignored_names(members, retained_members, options.ignore), workers)


def _check_uniform_tuple_length(members: FieldIds) -> None:
    """Raise TypeError unless all IDs in members are tuples of one length."""
    tuple_lengths = {len(node) if type(node) is tuple else None for node in convert_to_list(members.ids or [])}
    if len(tuple_lengths) > 1:
        list_lengths = sorted(length for length in tuple_lengths if length is not None)
        scalar_note = " and scalar members" if None in tuple_lengths else ""
        raise TypeError(
            f"list-valued members must have equal lengths; got the lengths {reprlib.repr(list_lengths)}{scalar_note}."
            " If the file is a hierarchy, keep only one level"
        )


def _check_rows_are_communities(
    source: Source, members: FieldIds, ragged_array: RaggedArray, cover: IncidenceMatrix, has_keys: bool
) -> None:
    """Raise FileError if the rows of members are probably a matrix, label vectors, records or per-node labels."""
    if (
        members.ids is not None
        and ragged_array.has_equal_row_lengths()
        and "fraction" in get_token_types(members.sample_ids())
    ):
        message = (
            f"the lists contain non-integer numbers; got the members {reprlib.repr(members.sample_ids())}."
            " Load a matrix with NumPy, and pass it to Cover.from_matrix"
        )
        raise source.create_error(None, message)
    if (
        has_keys
        and (2 * cover.get_sizes() <= members.sizes[members.sizes > 0]).any()
        and ragged_array.has_equal_row_lengths()
    ):
        message = (
            "at least half of the values in a list are duplicates, as in a label vector; got a list of"
            f" {members.sizes.max():,} values, {cover.get_sizes().min():,} of them distinct."
            " Save that list in a separate file, or save the data as CSV"
        )
        raise source.create_error(None, message)
    if not has_keys and members.row_count >= MIN_LINE_COUNT and (members.sizes == 2).all():
        pairs = ColumnPair(*(_parse_column(members.decode_ids(members.values[k::2])) for k in range(2)))
        if not pairs.is_partition_into_pairs(cover.covered_node_count):
            column_orders = [(1, 0), (0, 1)] if pairs.value_count > pairs.key_count else [(0, 1), (1, 0)]
            column_suggestions = [{"columns": columns} for columns in column_orders]
            message = (
                f"each of the {members.row_count:,} lists has 2 items, so the lists are either (node, community)"
                " records or communities"
            )
            raise source.create_error(None, message, *column_suggestions, {"format": "json"})
    if detected_layout := detect_non_community_layout(ragged_array, cover):
        suggestions: list[ReadOptions] = [{"format": "memberships"}] if has_keys or detected_layout.is_by_node else []
        message = (
            f"the {members.row_count:,} lists appear to be {detected_layout.description}; in Python,"
            f" {detected_layout.hint}"
        )
        raise source.create_error(None, message, *suggestions, {"format": "json"})
