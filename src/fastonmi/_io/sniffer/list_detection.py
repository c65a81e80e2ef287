"""Detects whether the fields of a column are lists, and which delimiter separates their items."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

from ..._adapters.ids import convert_to_list
from ..parsing.layout import Layout, is_single_field
from ..parsing.row_reader import FieldIds, get_line_number, read_layout_fields
from ..parsing.source import FileError
from .column_names import (
    COMMUNITY_LIST_COLUMN_PATTERN,
    EXACT_COMMUNITY_COLUMN_PATTERN,
    MEMBER_LIST_COLUMN_PATTERN,
    PATH_COLUMN_PATTERN,
    is_name_match,
)
from .sample import (
    MAX_FIELD_LENGTH,
    MAX_TOKEN_LENGTH,
    MIN_LINE_COUNT,
    Sample,
    has_duplicates,
    has_single_template,
    is_majority,
)

DEFAULT_ITEM_DELIMITERS = ",;| "
CANDIDATE_ITEM_DELIMITERS = ",;|/ "
MAX_CANDIDATE_COUNT = 200  # The number of fields that are examined per column.
# A long candidate field is truncated to a prefix, and a suffix that contains its closing quote and bracket.
CANDIDATE_PREFIX_LENGTH = 300
CANDIDATE_SUFFIX_LENGTH = 2
MAX_ITEM_COUNT = 8  # The number of items that are examined per list.
MAX_SUGGESTED_DELIMITER_COUNT = 2

INTEGER_LIST_PATTERN = re.compile(r"-?\d+(?:[\s,;|]+-?\d+)+")
THOUSANDS_SEPARATOR_PATTERN = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
R_VECTOR_PATTERN = re.compile(r"c\(.*\)|(?:integer|numeric|character)\(0\)", re.DOTALL)
_MODULE_PATH_PATTERN = re.compile(r"\d{1,18}(?::\d{1,18})+")
_INTEGER_SEQUENCE_PATTERN = re.compile(r"[\[(]\d+(?:[, ]+\d+)*,?[\])]")
# The brackets must be of one type, which excludes the half-open intervals of pandas, such as (0, 5].
_BRACKETED_LIST_PATTERN = re.compile(r"(?:frozenset|set|array|c)?\(.*\)|\[.*\]|\{.*\}", re.DOTALL)
_CLOSED_INTERVAL_PATTERN = re.compile(r"\[[-+.\deinf]+, ?[-+.\deinf]+\]", re.IGNORECASE)
_INTEGERS_AND_BRACKETS_PATTERN = re.compile(r"[-\d\s,;|\[\]{}()]+")
# This pattern matches the start of fields such as {ids: [3]} and [(2, 0.9)].
_NESTED_LIST_PATTERN = re.compile(r"(?:\w+\()?[\[{(].*?(?:[\[{]|: |\B\()")
_QUOTED_STRING_PATTERN = re.compile(r"""'[^']*'|"[^"]*\"""")


class _AmbiguousListError(Exception):
    """Each of `fields` may be a single ID or a list of IDs."""

    def __init__(self, fields: list[str]) -> None:
        super().__init__()
        self.fields = fields


def check_no_list_column(sample: Sample) -> None:
    """Raise FileError if one column contains lists, as in the rows `name size a,b,c` of gene set collections."""
    if not sample.dialect.delimiter or sample.item_delimiters or sample.options.item_delimiter is not None:
        return
    # Titles and rows with an empty field are shorter than the rows of the table.
    rows = [row for row in sample.head_rows if len(row) == sample.field_count]
    # detect_list_fields handles two columns.
    if sample.field_count == 2 or not is_majority(len(rows), len(sample.head_rows)):
        return
    delimiter_by_column = {}
    for column_index, column in enumerate(zip(*rows, strict=True), sample.options.skip_fields):
        fields = [str(field) for field in column]
        delimiter, item_lists = split_list_fields([field[:MAX_FIELD_LENGTH].replace(" ", "") for field in fields])
        # Names such as "Lee, Ann" have a constant number of at most two items.
        has_list_lengths = any(len(items) > 2 for items in item_lists) or len(item_lists) < len(rows)
        if delimiter in ",;|" and len(item_lists) > 1 and 2 * len(item_lists) >= len(rows) and has_list_lengths:
            delimiter_by_column[column_index] = delimiter
    if len(delimiter_by_column) != 1:
        return
    [(list_column, delimiter)] = delimiter_by_column.items()
    column_pairs = [(list_column, 0), (0, list_column)] if list_column else [(0, None)]
    readings = [{"columns": columns, "item_delimiter": delimiter, "skip_fields": 0} for columns in column_pairs]
    list_field = next(str(field) for field in chain(*rows) if delimiter in str(field))
    message = (
        f"fields such as {list_field[:MAX_TOKEN_LENGTH]!r} may be lists of IDs (otherwise, pass item_delimiter='')"
    )
    raise sample.create_error(0, message, *readings).reject_token(list_field)


def apply_item_delimiters(sample: Sample, layout: Layout, column_names: Sequence[Any] = ()) -> Layout:
    """Return `layout` with the explicit or detected item delimiters. Raise FileError if they are ambiguous."""
    if sample.options.item_delimiter is not None:
        return layout._replace(node_delimiters=sample.item_delimiters, community_delimiters=sample.item_delimiters)
    columns = read_layout_fields(sample.source, layout)
    labels = columns[-1] if layout.communities else None
    try:
        if layout.nodes and columns[0].ids is not None:
            node_column_name = _get_column_name(column_names, layout.nodes)
            if delimiters := _select_node_delimiters(sample, node_column_name, columns[0], labels):
                return layout._replace(node_delimiters=delimiters)
        if labels is None:
            return layout
        community_column_name = _get_column_name(column_names, layout.communities)
        _check_no_module_paths(sample, layout, community_column_name, labels)
        return layout._replace(community_delimiters=_select_label_delimiters(sample, community_column_name, labels))
    except _AmbiguousListError as error:
        raise _create_ambiguity_error(sample, layout, error.fields) from None


def _check_no_module_paths(sample: Sample, layout: Layout, column_name: Any, labels: FieldIds) -> None:
    """Raise FileError for module paths that would be split into their components, or that end in a node's rank.

    Any other path, such as 1:2, is a valid label: it is the name of the node's finest module.
    """
    if labels.ids is None:
        return
    first_label = str(labels.decode_ids(labels.values[:1])[0])[:CANDIDATE_PREFIX_LENGTH]
    is_distinct = labels.distinct_count == len(labels.values) >= MIN_LINE_COUNT
    is_sequence = is_name_match(PATH_COLUMN_PATTERN, column_name) and _INTEGER_SEQUENCE_PATTERN.fullmatch(first_label)
    if not (is_sequence or (is_distinct and _MODULE_PATH_PATTERN.fullmatch(first_label) and _has_ranks(labels))):
        return
    message = (
        f"fields such as {first_label[:MAX_TOKEN_LENGTH]!r} are module paths. Pass a dict from nodes to paths to"
        " Cover.from_module_paths"
    )
    line_number = get_line_number(sample.source, layout.dialect, 0)
    if not is_distinct:
        raise sample.source.create_error(line_number, message, {"item_delimiter": ""})
    message += (
        ", without the last component if that is the rank of the node, as in Infomap. Infomap's own files require"
        " level instead of columns"
    )
    raise sample.source.create_error(line_number, message)


def _has_ranks(paths: FieldIds) -> bool:
    """Return whether the last components of distinct `paths` number the nodes of each module from 1."""
    ranks_by_module = defaultdict(set)
    for path in convert_to_list(paths.ids or []):
        module, _, rank = str(path).rpartition(":")
        ranks_by_module[module].add(rank)
    return all(ranks == set(map(str, range(1, len(ranks) + 1))) for ranks in ranks_by_module.values())


def _get_column_name(column_names: Sequence[Any], field_slice: slice | None) -> Any:
    """Return the name of the single column that `field_slice` selects, or "" if there is none."""
    if field_slice is None or not is_single_field(field_slice):
        return ""
    return next(iter(column_names[field_slice]), "")


def _create_ambiguity_error(sample: Sample, layout: Layout, fields: list[str]) -> FileError:
    message = f"fields such as {fields[0][:MAX_TOKEN_LENGTH]!r} may be a single ID or a list of IDs"
    if _INTEGER_SEQUENCE_PATTERN.fullmatch(fields[0]):
        message += ". If they are module paths, use Cover.from_module_paths"
    delimiters = [] if _NESTED_LIST_PATTERN.match(fields[0]) else list(_count_delimiters(fields))
    readings = [{"item_delimiter": delimiter} for delimiter in (*delimiters[:MAX_SUGGESTED_DELIMITER_COUNT], "")]
    return sample.source.create_error(get_line_number(sample.source, layout.dialect, 0), message, *readings)


def _sample_candidate_fields(column: FieldIds) -> list[str]:
    """Return the first distinct fields of `column` that contain an item delimiter or an opening bracket."""
    fields = column.find_ids_containing(CANDIDATE_ITEM_DELIMITERS + "[{(", MAX_CANDIDATE_COUNT)
    return [
        field[:CANDIDATE_PREFIX_LENGTH] + field[CANDIDATE_PREFIX_LENGTH:][-CANDIDATE_SUFFIX_LENGTH:] for field in fields
    ]


def _count_delimiters(fields: Sequence[str]) -> dict[str, int]:
    """Return the number of `fields` that contain each delimiter, in descending order of that number."""
    # If a space follows another delimiter, as in "a, b", the remaining spaces are parts of IDs.
    has_padded_delimiter = any(re.search("[,;|] ", field) for field in fields)
    delimiters = CANDIDATE_ITEM_DELIMITERS.strip() if has_padded_delimiter else CANDIDATE_ITEM_DELIMITERS
    field_counts = Counter(delimiter for delimiter in delimiters for field in fields if delimiter in field)
    return dict(field_counts.most_common())


def split_list_fields(fields: Sequence[str]) -> tuple[str, list[list[str]]]:
    """Return the delimiter that the most `fields` contain, and the first items of each field that contains it.

    Only the most frequent delimiter is used, so that one ID such as "ARG5,6" does not affect the result.
    """
    delimiter = next(iter(_count_delimiters(fields)), ",")
    item_lists = [
        [item.strip() for item in field.split(delimiter)[:MAX_ITEM_COUNT]] for field in fields if delimiter in field
    ]
    return delimiter, item_lists


def _select_unique_delimiter(list_fields: list[str]) -> str:
    """Return the item delimiter of `list_fields`. Raise _AmbiguousListError for two delimiters or nested lists."""
    masked_fields = [_QUOTED_STRING_PATTERN.sub("_", field) for field in list_fields]
    if is_majority(_count_delimiters(masked_fields).get(";", 0), len(masked_fields)):
        # In a semicolon-delimited list, spaces and slashes are parts of IDs.
        masked_fields = [re.sub("(?<!:) |/", "_", field) for field in masked_fields]
    field_counts = _count_delimiters(masked_fields).values()
    frequent_delimiter_count = sum(is_majority(field_count, len(list_fields)) for field_count in field_counts)
    if frequent_delimiter_count > 1 or any(map(_NESTED_LIST_PATTERN.match, masked_fields)):
        raise _AmbiguousListError(list_fields)
    delimiter, _ = split_list_fields(masked_fields)
    return delimiter


def _select_bracketed_delimiters(column: FieldIds, candidate_fields: list[str], has_plural_name: bool) -> str:
    """Return the item delimiters if the fields of `column` are bracketed lists, or else "".

    Every field must be a list, except in R's notation, which writes both `c(1, 2)` and `3`.
    """
    list_fields = list(filter(_BRACKETED_LIST_PATTERN.fullmatch, candidate_fields))
    if any(map(R_VECTOR_PATTERN.fullmatch, candidate_fields)):
        return ","
    has_only_lists = len(list_fields) == len(candidate_fields) > 0 and all(
        _BRACKETED_LIST_PATTERN.fullmatch(str(token)) for token in column.sample_ids()
    )
    # Tuples and intervals are also valid labels.
    has_label_syntax = all(field.startswith("(") or _CLOSED_INTERVAL_PATTERN.fullmatch(field) for field in list_fields)
    if has_only_lists and (has_plural_name or not has_label_syntax):
        return _select_unique_delimiter(list_fields)
    if has_plural_name and candidate_fields and all(map(_INTEGERS_AND_BRACKETS_PATTERN.fullmatch, candidate_fields)):
        return DEFAULT_ITEM_DELIMITERS
    has_integer_list = any(INTEGER_LIST_PATTERN.fullmatch(field[1:-1]) for field in list_fields)
    has_string_list = any(field[1] in "'\"" for field in list_fields)
    if has_only_lists or has_integer_list or (has_string_list and not has_plural_name):
        raise _AmbiguousListError(list_fields)
    return ""


def _select_node_delimiters(sample: Sample, column_name: Any, nodes: FieldIds, labels: FieldIds | None) -> str:
    """Return the item delimiters of the node column, or "" if each field is a single ID."""
    candidate_fields = _sample_candidate_fields(nodes)
    has_plural_name = is_name_match(MEMBER_LIST_COLUMN_PATTERN, column_name)
    if labels is not None and labels.distinct_count < len(labels.values):
        # With duplicate labels, a row is not an entire community, and a tuple may be a single node ID.
        if any(field.startswith("(") for field in candidate_fields):
            return ""
        return _select_bracketed_delimiters(nodes, candidate_fields, has_plural_name)
    if _has_only_integer_lists(candidate_fields):
        return DEFAULT_ITEM_DELIMITERS
    if delimiters := _select_bracketed_delimiters(nodes, candidate_fields, has_plural_name):
        return delimiters

    delimiter, item_lists = split_list_fields(candidate_fields)
    # "Ann Lee" may be a single ID, whereas "MYC JUN" and "g1 g2" are lists.
    has_multiword_ids = delimiter == " " and any(
        item.isalpha() and not item.isupper() for items in item_lists for item in items
    )
    if has_plural_name and item_lists and (delimiter != " " or not sample.options.delimiter):
        if has_multiword_ids and not sample.options.columns:
            raise _AmbiguousListError(candidate_fields)
        return _select_unique_delimiter(candidate_fields)
    sample_size = min(nodes.distinct_count, MAX_CANDIDATE_COUNT)
    has_frequent_delimiter = sample_size > 1 and len(item_lists) >= sample_size / 2
    if has_frequent_delimiter and not has_multiword_ids and not sample.options.delimiter:
        raise _AmbiguousListError(candidate_fields)
    return ""


def _select_label_delimiters(sample: Sample, column_name: Any, labels: FieldIds) -> str:
    """Return the item delimiters of the community column, or "" if each field is a single label."""
    candidate_fields = _sample_candidate_fields(labels)
    has_plural_name = is_name_match(COMMUNITY_LIST_COLUMN_PATTERN, column_name)
    if delimiters := _select_bracketed_delimiters(labels, candidate_fields, has_plural_name):
        return delimiters

    delimiter, item_lists = split_list_fields(candidate_fields)
    has_numbered_items = not sample.options.delimiter and has_single_template(
        item for items in item_lists for item in items
    )
    if has_plural_name and item_lists and (delimiter in ",;|" or has_numbered_items):
        return _select_unique_delimiter(candidate_fields)
    if not has_numbered_items:
        return ""
    # scanpy labels the subclusters of cluster 1 "1,0" and "1,1". A list of communities has no duplicate items.
    has_exact_name = is_name_match(EXACT_COMMUNITY_COLUMN_PATTERN, column_name)
    if not has_exact_name or any(map(has_duplicates, item_lists)) or not _has_only_integer_lists(candidate_fields):
        raise _AmbiguousListError(candidate_fields)
    return DEFAULT_ITEM_DELIMITERS


def _has_only_integer_lists(fields: list[str]) -> bool:
    """Return whether all `fields` are lists of integers, and at least one is not a number such as "1,234"."""
    return all(map(INTEGER_LIST_PATTERN.fullmatch, fields)) and not all(
        map(THOUSANDS_SEPARATOR_PATTERN.fullmatch, fields)
    )
