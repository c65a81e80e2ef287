"""Builds a cover from the rows of a file under a known Layout, without any detection."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..._adapters.builders import (
    assign_node_ids,
    build_from_labels,
    build_from_ragged,
    count_distinct_integers,
    select_communities,
    shift_ids,
)
from ..._adapters.ids import convert_to_list, get_community_names, take_ids
from ..._kernels.core.id_types import Array, NodePositions
from ..._kernels.core.incidence import IncidenceMatrix
from ..._kernels.core.memory import check_limit
from ..._kernels.ingest.flatten import RaggedArray, flatten_array, flatten_collections
from ..._kernels.ingest.string_table import StringArray
from .id_parser import IdCollector, parse_id
from .layout import ALL_FIELDS, Dialect, Layout, is_single_field
from .source import Source
from .tokenizer import MalformedRowError, Tokenizer

# As in pandas, these tokens denote a missing value unless quoted: padding in a row of nodes, or a missing label.
MISSING_TOKENS = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>", "None", "NULL", "null")
MISSING_LABEL_TOKENS = (*MISSING_TOKENS, str(2**64 - 1))  # NetworKit writes 2**64 - 1 for a node without a label.
_KEY_SAMPLE_SIZE = 10_000
_PAIR_SAMPLE_SIZE = 200_000
_PAIR_HASH_MULTIPLIER = 0x5851F42D4C957F2D
_ESTIMATED_BYTES_PER_ID = 8
_TRAILING_PADDING_CHARACTERS = b"\n \t,;"
_CNL_WEIGHT_PATTERN = re.compile(rb':(?:0|1|0?\.\d+|1\.0+|\d(?:\.\d+)?[eE]-\d+)(?=[\s,;"]|$)')
_R_RANGE_PATTERN = re.compile(r"(-?\d{1,10}):(-?\d{1,10})")


class FieldSelection(NamedTuple):
    """The fields to read from each row, and the IdCollector options to parse them with."""

    fields: slice
    item_delimiters: str = ""
    missing_tokens: tuple[str, ...] = ()
    keep_empty: bool = False


@dataclass(frozen=True)
class FieldIds:
    """The IDs in a FieldSelection, in CSR form: row k has `values[indptr[k]:indptr[k + 1]]`.

    If `ids` is None, `values` contains the integer IDs. Otherwise, it contains indices into `ids`.
    """

    values: Array
    ids: StringArray | list[Any] | None
    indptr: Array

    @property
    def row_count(self) -> int:
        return len(self.indptr) - 1

    @cached_property
    def sizes(self) -> Array:
        """Return the number of IDs in each row."""
        return np.diff(self.indptr)

    @cached_property
    def distinct_count(self) -> int:
        return count_distinct_integers(self.values) if self.ids is None else len(self.ids)

    def sample_ids(self, max_count: int = 200) -> list[Any]:
        """Return at most max_count IDs, evenly spaced over the file."""
        if self.ids is None:
            return convert_to_list(self.values[:: len(self.values) // max_count + 1])
        return self.decode_ids(np.arange(0, len(self.ids), len(self.ids) // max_count + 1))

    def find_ids_containing(self, characters: str, max_count: int) -> list[str]:
        """Return the first max_count string IDs that contain any of characters."""
        if isinstance(self.ids, StringArray):
            id_indices = {
                index for byte in characters.encode() for index in self.ids.find_strings_containing(byte, max_count)
            }
            return [self.ids[index] for index in sorted(id_indices)[:max_count]]
        pattern = re.compile(f"[{re.escape(characters)}]")
        return [token for token in self.ids or () if isinstance(token, str) and pattern.search(token)][:max_count]

    def decode_ids(self, values: Array) -> list[Any]:
        """Return the IDs that values, a selection from `self.values`, encodes."""
        return convert_to_list(take_ids(self.ids, values))

    def get_row(self, row_index: int) -> Array:
        return self.values[self.indptr[row_index] : self.indptr[row_index + 1]]

    def convert_to_ragged(self, *, keep_rows: bool = False) -> RaggedArray:
        """Return the IDs as a RaggedArray, which has a single row unless keep_rows is true."""
        ragged_array = flatten_array(self.values, self.indptr if keep_rows else None)
        if self.ids is not None:
            ragged_array.set_ids(self.ids)
        return ragged_array

    def drop_ids(self, ignored_ids: Collection[Any]) -> FieldIds:
        """Return the same rows without the occurrences of ignored_ids."""
        if not ignored_ids:
            return self
        if self.ids is None:
            ignored_values = [value for value in ignored_ids if isinstance(value, int) and abs(value) < 2**63]
        else:
            ignored_values = [index for index, value in enumerate(convert_to_list(self.ids)) if value in ignored_ids]
        retained_indices = np.flatnonzero(~np.isin(self.values, ignored_values))
        return FieldIds(self.values[retained_indices], self.ids, np.searchsorted(retained_indices, self.indptr))

    def expand_ids(self, expand_id: Callable[[Any], Sequence[Any]]) -> FieldIds:
        """Return the same rows, with each ID replaced by the IDs that expand_id returns. `ids` must not be None."""
        expansions = flatten_collections(list(map(expand_id, convert_to_list(self.ids or []))))
        expansion_sizes = expansions.get_sizes()
        expansion_offsets = np.cumsum(expansion_sizes) - expansion_sizes
        sizes = expansion_sizes[self.values]
        values = expansions.get_values()[_concatenate_ranges(expansion_offsets[self.values], sizes)]
        indptr = np.concatenate([[0], np.cumsum(sizes)])[self.indptr]
        return FieldIds(values, None if expansions.ids is None else convert_to_list(expansions.ids), indptr)


def _expand_r_range(token: Any) -> Sequence[Any]:
    """Return the integers of token if it is a range of R such as 1:3, which includes its end, or else [token]."""
    if not (isinstance(token, str) and (range_match := _R_RANGE_PATTERN.fullmatch(token))):
        return [token]
    start, end = map(int, range_match.groups())
    return range(min(start, end), max(start, end) + 1)


def _drop_weight(token: str) -> list[Any]:
    return [parse_id(token.rpartition(",")[0].strip())]


def count_memberships(keys: FieldIds, values: FieldIds) -> int:
    """Return the number of distinct (key, value) pairs that share a row.

    The result is estimated from a sample if there are more than _PAIR_SAMPLE_SIZE pairs. If there are more pairs than
    combinations of distinct keys and values, the number of combinations is returned as an upper bound.
    """
    pair_count = len(values.values)
    max_distinct_count = min(pair_count, keys.distinct_count * values.distinct_count)
    has_duplicate_keys = keys.distinct_count < keys.row_count == len(keys.values)
    if not (has_duplicate_keys and values.distinct_count < max_distinct_count == pair_count):
        return max_distinct_count
    # Sampling all rows of the smallest keys detects a duplicate pair regardless of the distance between its rows.
    sampled_keys = np.sort(keys.values[:: keys.row_count // _KEY_SAMPLE_SIZE + 1])
    if pair_count > _PAIR_SAMPLE_SIZE:
        max_key = sampled_keys[len(sampled_keys) * _PAIR_SAMPLE_SIZE // pair_count]
    else:
        max_key = keys.values.max()
    row_indices = np.flatnonzero(keys.values <= max_key)
    row_sizes = values.sizes[row_indices]
    pair_keys = np.repeat(keys.values[row_indices].astype(np.int64), row_sizes)
    pair_values = values.values[_concatenate_ranges(values.indptr[row_indices], row_sizes)]
    distinct_count = count_distinct_integers(
        pair_keys * _PAIR_HASH_MULTIPLIER + pair_values
    )  # The hash wraps on overflow.
    return pair_count * distinct_count // len(pair_values) if len(pair_values) else pair_count


def _concatenate_ranges(start_indices: Array, lengths: Array) -> Array:
    """Return the concatenation of range(start_indices[k], start_indices[k] + lengths[k]) over all k."""
    end_offsets = np.cumsum(lengths, dtype=np.int64)
    total_length = int(end_offsets.max(initial=0))
    check_limit(total_length, "memberships")
    indices: Array = np.arange(total_length) + np.repeat(start_indices + lengths - end_offsets, lengths)
    return indices


def read_fields(
    source: Source,
    dialect: Dialect,
    selections: Sequence[FieldSelection],
    max_row_count: int | None = None,
    row_step: int = 1,
) -> list[FieldIds]:
    """Return the IDs of one or two selections, from every row_step-th row and at most max_row_count rows."""
    cache_key = dialect, list(selections), max_row_count, row_step
    if source.scan_cache[0] == cache_key:
        return list(source.scan_cache[1])
    text = _CNL_WEIGHT_PATTERN.sub(b"", source.text) if dialect.has_weights else source.text
    if dialect.has_total_row:
        text = text.rstrip(_TRAILING_PADDING_CHARACTERS).rpartition(b"\n")[0]
    row_limit = source.line_count if max_row_count is None else max_row_count
    byte_count = len(text) if max_row_count is None else 0
    collectors = [_create_collector(selection, min(row_limit, byte_count // 2), byte_count) for selection in selections]
    field_slices = [selection.fields for selection in selections]
    try:
        indptrs = Tokenizer(text, dialect).scan_rows(
            list(zip(field_slices, collectors, strict=True)), row_limit, row_step
        )
    except MalformedRowError as error:
        raise source.create_error(*error.args) from None
    field_ids = list(map(_finalize_fields, collectors, indptrs))
    if max_row_count is None:
        source.scan_cache = cache_key, field_ids
    return field_ids


def _finalize_fields(collector: IdCollector, indptr: Array) -> FieldIds:
    field_ids = FieldIds(*collector.finalize_ids(), indptr)
    # A token such as 1:3 is a range only if another field of the selection is a numeric vector of R.
    has_ranges = collector.has_r_numeric_vector and field_ids.ids is not None
    return field_ids.expand_ids(_expand_r_range) if has_ranges else field_ids


def _create_collector(selection: FieldSelection, row_count: int, byte_count: int) -> IdCollector:
    has_one_id_per_row = is_single_field(selection.fields) and not selection.item_delimiters
    estimated_id_count = row_count if has_one_id_per_row else max(row_count, byte_count // _ESTIMATED_BYTES_PER_ID)
    missing_tokens = tuple(token.encode() for token in selection.missing_tokens)
    item_delimiters = selection.item_delimiters.encode()
    return IdCollector(estimated_id_count, byte_count, item_delimiters, missing_tokens, selection.keep_empty)


def get_line_number(source: Source, dialect: Dialect, row_index: int) -> int:
    """Return the 1-based number of the line on which the row at row_index starts."""
    tokenizer = Tokenizer(source.text, dialect)
    try:
        tokenizer.scan_rows([(slice(0), _create_collector(FieldSelection(ALL_FIELDS), 0, 0))], row_index + 1, 1)
    except MalformedRowError as error:
        raise source.create_error(*error.args) from None
    return tokenizer.line_number


def read_layout_fields(source: Source, layout: Layout) -> list[FieldIds]:
    """Return the IDs in layout.nodes and in layout.communities, in this order, omitting one that is None."""
    selections = []
    if layout.nodes is not None:
        allows_padding = layout.node_delimiters or not is_single_field(layout.nodes)
        missing_tokens = MISSING_TOKENS if allows_padding else ()
        selections.append(FieldSelection(layout.nodes, layout.node_delimiters, missing_tokens))
    if layout.communities is not None and layout.has_line_for_each_community:
        selections.append(FieldSelection(layout.communities, keep_empty=True))
    elif layout.communities is not None:
        selections.append(FieldSelection(layout.communities, layout.community_delimiters, MISSING_LABEL_TOKENS))
    return read_fields(source, layout.dialect, selections)


def read_rows(source: Source, layout: Layout, ignored_ids: Collection[Any], workers: int) -> IncidenceMatrix:
    """Return the cover that source encodes under layout."""
    field_ids = read_layout_fields(source, layout)
    if layout.nodes is None:
        _check_no_empty_rows(source, layout.dialect)
        cover = _build_from_label_rows(field_ids[0], layout, ignored_ids, workers)
    elif layout.has_line_for_each_community:
        all_members = field_ids[0].expand_ids(_drop_weight) if layout.has_weighted_nodes else field_ids[0]
        members = all_members.drop_ids(ignored_ids)
        cover = build_from_ragged(members.convert_to_ragged(keep_rows=layout.format != "nodes"), workers)
        if layout.communities is not None:
            ignored_names = get_ignored_names(all_members, members, ignored_ids)
            cover = assign_community_names(cover, field_ids[1], ignored_names, workers)
    elif layout.format == "circles":
        members = field_ids[0].drop_ids(ignored_ids)
        ignored_names = get_ignored_names(field_ids[0], members, ignored_ids)
        cover = build_from_membership_rows(members, field_ids[1], ignored_names, workers)
    else:
        nodes, labels = field_ids
        _check_labeled_rows_have_node(source, layout, nodes, labels)
        cover = build_from_membership_rows(nodes, labels, ignored_ids, workers)
    if field_ids[0].row_count and not cover.node_count:
        line_number = get_line_number(source, layout.dialect, 0)
        message = f"no row contains a node ID with format={layout.format!r} and the specified options"
        raise source.create_error(line_number, message)
    return cover


def get_ignored_names(
    all_members: FieldIds, retained_members: FieldIds, ignored_ids: Collection[Any]
) -> Collection[Any]:
    """Return the community names to drop if each row is a community.

    ignored_ids applies to the members. It applies to the names only if it matches no member.
    """
    return ignored_ids if len(retained_members.values) == len(all_members.values) else ()


def assign_community_names(
    cover: IncidenceMatrix, names: FieldIds, ignored_names: Collection[Any], workers: int
) -> IncidenceMatrix:
    """Return cover with names as its community names, and without the communities in ignored_names."""
    cover = cover.replace_metadata(community_names=names.decode_ids(names.values))
    return drop_named_communities(cover, ignored_names, workers)


def drop_named_communities(cover: IncidenceMatrix, ignored_names: Collection[Any], workers: int) -> IncidenceMatrix:
    if not ignored_names:
        return cover
    community_mask = np.array([name not in ignored_names for name in convert_to_list(get_community_names(cover))], bool)
    return select_communities(cover, community_mask, workers)


def _build_from_label_rows(
    labels: FieldIds, layout: Layout, ignored_labels: Collection[Any], workers: int
) -> IncidenceMatrix:
    """Return the cover in which row k lists the labels of node k, or in which a single row is the label vector."""
    cover = build_from_labels(labels.convert_to_ragged(), ignored_labels, workers)
    is_row_vector = labels.row_count == 1 and layout.format in ("labels", "pajek")
    if not is_row_vector and (labels.sizes != 1).any():
        cover = assign_node_ids(cover, flatten_array(np.arange(labels.row_count)), workers, label_counts=labels.sizes)
    if layout.format == "pajek":  # Pajek vertex IDs are 1-based.
        return shift_ids(cover, 1)
    return cover.replace_metadata(positions=NodePositions("file", cover.node_index_bound))


def _check_no_empty_rows(source: Source, dialect: Dialect) -> None:
    """Raise FileError for an empty row in a table whose node IDs are the row indices.

    Such a row is ambiguous: polars and pyarrow write it for a null label, but it can also be accidental. Empty rows
    that follow every line uniformly, as in a file with CRCRLF line endings, are accepted.
    """
    if not dialect.field_count:
        return
    text = source.text
    delimiter_pattern = re.escape(dialect.delimiter or " ").encode()
    empty_run_pattern = re.compile(rb"\n(?: *(?:%b *){%d,}\n)+" % (delimiter_pattern, dialect.field_count - 1))
    skipped_lines_match = re.match(rb"(?:.*\n){0,%d}" % dialect.skip_lines, text)
    start_offset = max(skipped_lines_match.end() - 1, 0) if skipped_lines_match else 0
    end_offset = len(text.rstrip(_TRAILING_PADDING_CHARACTERS))
    newline_counts_by_offset = {
        match.start(): match[0].count(b"\n") for match in empty_run_pattern.finditer(text, start_offset, end_offset)
    }
    newline_counts = newline_counts_by_offset.values()
    is_double_spaced = sum(newline_counts) == text.count(b"\n", start_offset, end_offset)
    expected_newline_count = min(newline_counts) if newline_counts and is_double_spaced else 1
    for offset, newline_count in newline_counts_by_offset.items():
        if newline_count > expected_newline_count:
            message = "the empty row is ambiguous: write NA if it denotes a node without a label, or else remove it"
            raise source.create_error(text.count(b"\n", 0, offset) + 2, message)


def _check_labeled_rows_have_node(source: Source, layout: Layout, nodes: FieldIds, labels: FieldIds) -> None:
    if is_single_field(layout.nodes) and not layout.node_delimiters and len(nodes.values) < nodes.row_count:
        is_node_missing = (nodes.sizes == 0) & (labels.sizes > 0)
        if is_node_missing.any():
            row_index = int(is_node_missing.argmax())
            line_number = get_line_number(source, layout.dialect, row_index)
            row_labels = labels.decode_ids(labels.get_row(row_index))
            message = f"the row has the community labels {reprlib.repr(row_labels)}, but its node field is empty"
            raise source.create_error(line_number, message)


def build_from_membership_rows(
    nodes: FieldIds, labels: FieldIds, ignored_labels: Collection[Any], workers: int
) -> IncidenceMatrix:
    """Return the cover in which each node of a row is a member of each community label of that row."""
    label_counts, node_counts = labels.sizes, nodes.sizes
    if (node_counts != 1).any():
        # Repeat the labels of each row once per node of that row.
        label_counts = np.repeat(label_counts, node_counts)
        label_offsets = np.repeat(labels.indptr[:-1], node_counts)
        labels = replace(labels, values=labels.values[_concatenate_ranges(label_offsets, label_counts)])
    cover = build_from_labels(labels.convert_to_ragged(), ignored_labels, workers)
    return assign_node_ids(cover, nodes.convert_to_ragged(), workers, label_counts=label_counts)
