"""Selects the node column and the community column of a table from their values and their names."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..parsing.layout import FIRST_FIELD, TRAILING_FIELDS, Layout
from ..parsing.row_reader import FieldSelection, get_line_number, read_fields, read_layout_fields
from ..parsing.source import FileError, ReadOptions
from .column_names import (
    ATTRIBUTE_COLUMN_PATTERN,
    COMMUNITY_COLUMN_PATTERNS,
    COUNT_COLUMN_PATTERN,
    GENERIC_COLUMN_PATTERN,
    MEMBER_LIST_COLUMN_PATTERN,
    NODE_COLUMN_PATTERNS,
)
from .header_detection import Table, find_table
from .list_detection import apply_item_delimiters, split_list_fields
from .sample import (
    FRACTION_TYPE,
    MAX_FIELD_LENGTH,
    MAX_TOKEN_LENGTH,
    TYPE_SAMPLE_SIZE,
    WORD_TYPE,
    ColumnPair,
    Sample,
    find_text_outlier,
    get_token_type,
    get_token_types,
    has_duplicates,
    has_only_integers,
    is_majority,
)
from .weight_detection import detect_weight_column, detect_weight_matrix, format_matrix_hint, is_fractional_column

MAX_SELECTION_COUNT = 9  # The number of column selections that are candidates for an error's `readings`.
MAX_REPORTED_NAME_COUNT = 20  # The number of column names in an error message.
MAX_LIST_COLUMN_COUNT = 99  # The number of columns that are searched for member lists.
MIN_DEFAULT_NAME_COUNT = 3  # Fewer columns named 0, 1, ... may be a node column and a community column.
MIN_DISTINCT_NODE_FRACTION = 0.25  # A column with a lower fraction of distinct values may contain labels.


class ColumnSelection(NamedTuple):
    """Two column indices. None denotes the row index."""

    node_column: int | None
    community_column: int | None


def detect_table_layout(sample: Sample) -> Layout | None:
    """Detect a table with a header, as pandas, R, Gephi and Seurat export."""
    options = sample.options
    is_headerless = options.format != "table" and (options.format or options.skip_fields or sample.dialect.has_weights)
    has_column_indices = options.columns and not any(isinstance(column, str) for column in options.columns)
    if (is_headerless and not options.columns) or (has_column_indices and options.skip_lines is not None):
        return None
    table = find_table(sample)
    if table and options.columns:
        return apply_item_delimiters(sample, table.build_layout(*options.columns), table.column_names)
    if table:
        return _select_table_layout(table)
    if (options.format or options.columns) and not has_column_indices:
        description = f"the columns {list(options.columns)}" if options.columns else "a node and a community column"
        message = (
            f"no header contains {description}; got the first line {sample.first_line_excerpt}."
            " For a headerless file, pass zero-based indices in columns"
        )
        raise sample.source.create_error(1, message)
    return None


def _select_table_layout(table: Table) -> Layout:
    """Return the layout of the only plausible column selection. Raise FileError if there is no such selection."""
    selections = _list_narrow_table_selections(table) if table.column_count <= 2 else _list_wide_table_selections(table)
    if len(selections) != 1:
        message = f"the node and community columns are ambiguous among {table.column_names[:MAX_REPORTED_NAME_COUNT]}"
        raise _create_selection_error(table, message, selections)
    layout = apply_item_delimiters(table.sample, table.build_layout(*selections[0]), table.column_names)
    for detect_rejection_reason in TABLE_REJECTION_RULES:
        if rejection_reason := detect_rejection_reason(table, layout):
            raise _create_selection_error(table, rejection_reason, selections)
    _check_no_text_node(table, layout, selections[0])
    return layout


def _create_selection_error(table: Table, message: str, selections: list[ColumnSelection]) -> FileError:
    """Return a FileError whose `readings` are the member list columns, `selections`, and fallback selections."""
    fallback_selections = []
    community_columns = table.match_columns(COMMUNITY_COLUMN_PATTERNS)
    if community_columns and not table.match_columns(NODE_COLUMN_PATTERNS):
        fallback_selections.append(ColumnSelection(None, community_columns[0]))
    if not selections:
        fallback_selections += [ColumnSelection(0, k) for k in reversed(range(1, table.column_count))]
    suggested_selections = [*selections, *fallback_selections]
    matrix_hint = format_matrix_hint(table)
    if matrix_hint:
        weight_columns = {k for k, values in enumerate(table.sampled_columns) if is_fractional_column(values)}
        suggested_selections = list(filter(weight_columns.isdisjoint, suggested_selections))
    readings = [_convert_to_read_options(table, selection) for selection in suggested_selections[:MAX_SELECTION_COUNT]]
    if not matrix_hint and (member_list_options := _detect_member_list_options(table)):
        # If a community label repeats, a row is probably not an entire community.
        has_repeated_labels = any(has_duplicates(table.sampled_columns[k]) for k in community_columns)
        readings.insert(len(readings) if has_repeated_labels else 0, member_list_options)
    return table.sample.source.create_error(table.line_number, message + matrix_hint, *readings)


def _detect_member_list_options(table: Table) -> ReadOptions | None:
    """Return the options that read each row as a community, if columns contain member lists, as OrthoFinder's do."""
    if _has_default_column_names(table):
        return {"columns": (TRAILING_FIELDS, None)}
    delimiter_by_column = {}
    for k in range(min(table.column_count, MAX_LIST_COLUMN_COUNT)):
        fields = [str(row[k])[:MAX_FIELD_LENGTH] for row in table.head_rows if k < len(row)]
        delimiter, item_lists = split_list_fields(fields)
        is_free_text = delimiter == " " and any(
            get_token_type(item) == WORD_TYPE for items in item_lists for item in items
        )
        if is_majority(len(item_lists), len(table.head_rows)) and not is_free_text:
            delimiter_by_column[k] = delimiter
    if not delimiter_by_column:
        return None
    first_column, last_column = min(delimiter_by_column), max(delimiter_by_column)
    if first_column == last_column:
        column_options = _convert_to_read_options(table, ColumnSelection(first_column, None))
    else:
        column_options = {"columns": (slice(first_column, None), None)}
    return column_options | {"item_delimiter": delimiter_by_column[last_column]}


def _convert_to_read_options(table: Table, selection: ColumnSelection) -> ReadOptions:
    """Return the `columns` option for `selection`, with names instead of indices where the names are unique."""
    names = [str(name) for name in table.column_names]
    return {"columns": tuple(k if k is None or names.count(names[k]) > 1 else names[k] for k in selection)}


def _list_narrow_table_selections(table: Table) -> list[ColumnSelection]:
    """Return the plausible selections for a table with one or two columns."""
    node_columns = table.match_columns(NODE_COLUMN_PATTERNS)
    community_columns = table.match_columns((*COMMUNITY_COLUMN_PATTERNS, GENERIC_COLUMN_PATTERN))
    if table.column_count == 1:
        return [] if node_columns else [ColumnSelection(None, 0)]
    if table.column_names[0] == "" and not table.match_columns([MEMBER_LIST_COLUMN_PATTERN]):
        return [] if node_columns else [ColumnSelection(0, 1)]
    if len(node_columns) == 1 and node_columns != community_columns:
        return [ColumnSelection(node_columns[0], 1 - node_columns[0])]
    if len(community_columns) == 1:
        selection = ColumnSelection(1 - community_columns[0], community_columns[0])
        nodes = read_layout_fields(table.sample.source, table.build_layout(*selection))[0]
        if node_columns or nodes.distinct_count >= MIN_DISTINCT_NODE_FRACTION * nodes.row_count:
            return [selection]
        # A column with many duplicates may contain the labels of a second clustering instead of nodes.
        return [selection, ColumnSelection(None, community_columns[0])]

    column_pair = ColumnPair(*read_layout_fields(table.sample.source, table.build_layout(0, 1)))
    if column_pair.has_node_keys == column_pair.has_node_values:
        return [ColumnSelection(0, 1), ColumnSelection(1, 0)]
    return [ColumnSelection(0, 1) if column_pair.has_node_keys else ColumnSelection(1, 0)]


def _list_wide_table_selections(table: Table) -> list[ColumnSelection]:
    """Return the plausible selections for a table with three or more columns.

    A column that is constant or contains fractions is not a candidate. A constant column with the name of a community
    column is an exception, because an algorithm can return a single community.
    """
    column_values = table.sampled_columns
    all_columns = range(table.column_count)
    constant_columns = {k for k in all_columns if len(set(column_values[k])) <= 1}
    integer_columns = {k for k in all_columns if has_only_integers(column_values[k][:TYPE_SAMPLE_SIZE])}
    candidate_columns = [
        k
        for k in all_columns
        if k not in constant_columns and FRACTION_TYPE not in get_token_types(column_values[k][:TYPE_SAMPLE_SIZE])
    ]
    categorical_columns = [k for k in candidate_columns if has_duplicates(column_values[k])]

    community_columns = table.match_columns(COMMUNITY_COLUMN_PATTERNS, [*candidate_columns, *sorted(constant_columns)])
    if not community_columns:
        generic_candidates = sorted({*categorical_columns, *integer_columns})
        community_columns = table.match_columns([GENERIC_COLUMN_PATTERN], generic_candidates)
    remaining_columns = set(all_columns).difference(community_columns)

    member_list_columns = table.match_columns([MEMBER_LIST_COLUMN_PATTERN], sorted(remaining_columns - integer_columns))
    has_one_row_per_community = set(community_columns).isdisjoint(categorical_columns)
    if member_list_columns and has_one_row_per_community:
        return [ColumnSelection(k, community_columns[0] if community_columns else None) for k in member_list_columns]

    node_candidates = sorted(remaining_columns.intersection(candidate_columns))
    node_columns = _select_node_columns(table, column_values, sorted(remaining_columns), node_candidates)
    community_candidates = community_columns or categorical_columns or candidate_columns
    return [
        ColumnSelection(node_column, community_column)
        for node_column in node_columns[:MAX_SELECTION_COUNT]
        for community_column in community_candidates[: MAX_SELECTION_COUNT + 1]
        if community_column != node_column
    ]


def _select_node_columns(
    table: Table, column_values: list[list[Any]], remaining_columns: list[int], candidate_columns: list[int]
) -> list[int]:
    """Return the indices of the plausible node columns.

    Search `remaining_columns` by name. If no name matches, search `candidate_columns` for a majority of distinct
    values, and prefer strings, because numbers may be measurements.
    """
    high_cardinality_columns = [
        k for k in candidate_columns if is_majority(len(set(column_values[k])), len(column_values[k]))
    ]
    string_id_columns = [k for k in high_cardinality_columns if isinstance(column_values[k][0], str)]
    if named_columns := table.match_columns(NODE_COLUMN_PATTERNS, remaining_columns):
        # If column 0 contains distinct strings, an `id` with duplicates may identify a sample, and `name` an alias.
        has_low_cardinality = set(named_columns).isdisjoint(high_cardinality_columns)
        is_weak_match = has_low_cardinality or table.match_columns(["name"], named_columns)
        if is_weak_match and 0 in string_id_columns and 0 not in named_columns:
            return [0, *named_columns]
        return named_columns
    has_multi_index = table.column_names[:2] == ["", ""]
    if has_multi_index:
        return []
    if string_id_columns:
        return string_id_columns
    has_range_index = table.column_names[0] == "" and [row[0] for row in table.head_rows[:2]] in ([0, 1], [1, 2])
    if has_range_index:
        return [1] if high_cardinality_columns == candidate_columns == [0, 1] else candidate_columns
    has_ids_in_first_column = 0 in high_cardinality_columns or (table.has_index_column and 0 in candidate_columns)
    return [0] if has_ids_in_first_column else []


def _has_default_column_names(table: Table) -> bool:
    """Return whether the header is the default of pandas: an unnamed index, followed by 0, 1, 2, ..."""
    name_count = table.column_count - 1
    return name_count >= MIN_DEFAULT_NAME_COUNT and table.column_names == ["", *range(name_count)]


def detect_non_membership_table(table: Table, layout: Layout) -> str | None:
    """Detect the edge lists of NetworkX, the node attributes of Gephi, and a DataFrame with a row per community."""
    if table.is_edge_list():
        return f"the column names {table.column_names[:MAX_REPORTED_NAME_COUNT]} indicate an edge list"
    for fields, pattern in ((layout.nodes, COUNT_COLUMN_PATTERN), (layout.communities, ATTRIBUTE_COLUMN_PATTERN)):
        if fields is not None and table.match_columns([pattern], [fields.start]):
            column_name = table.column_names[fields.start]
            return f"the column {column_name!r} may contain an attribute instead of nodes or communities"
    if _has_default_column_names(table):
        return "the column names are the indices 0, 1, 2, ..., so each row may be a community"
    return None


def detect_multilayer_or_dense_table(table: Table, layout: Layout) -> str | None:
    """Detect a row per node and layer, as GenLouvain writes, or a row for every pair of a node and a community."""
    has_single_id_fields = (
        layout.nodes and layout.communities and not (layout.node_delimiters or layout.community_delimiters)
    )
    # A header in a comment indicates Infomap, whose state nodes form valid overlapping communities.
    has_comment_header = not table.dialect.header
    has_extra_columns = sum(map(bool, table.column_names)) > 2
    if not has_single_id_fields or has_comment_header or not has_extra_columns:
        return None
    source = table.sample.source
    column_pair = ColumnPair(*read_layout_fields(source, layout))
    duplicate_membership_count = len(column_pair.values.values) - column_pair.membership_count
    if duplicate_membership_count == 0:
        node_count, community_count = column_pair.key_count, column_pair.value_count
        if node_count > 1 and community_count > 1 and column_pair.membership_count == node_count * community_count:
            return (
                f"all {node_count:,} nodes are in all {community_count:,} communities, as in a table of weights."
                " Remove the rows with low weights"
            )
        return None
    [lines] = read_fields(source, table.dialect.replace_delimiter("\n"), [FieldSelection(FIRST_FIELD)])
    duplicate_line_count = lines.row_count - lines.distinct_count
    if duplicate_membership_count > duplicate_line_count:
        return (
            "rows with the same node and community differ in other columns, as in a multilayer network."
            " Keep the rows of one layer"
        )
    return None


def detect_non_label_column(table: Table, layout: Layout) -> str | None:
    """Detect node names, as in Gephi's `Id,Label`, or a pandas Series of weights or lists, in the community column."""
    if layout.communities is None or layout.node_delimiters:
        return None
    if table.match_columns(COMMUNITY_COLUMN_PATTERNS, [layout.communities.start]):
        return None
    column_name = table.column_names[layout.communities.start]
    labels = read_layout_fields(table.sample.source, layout)[-1]
    if layout.community_delimiters:
        has_unnamed_index = table.column_names[0] == ""
        return f"the lists in column {column_name!r} may contain communities or members" if has_unnamed_index else None
    if FRACTION_TYPE in get_token_types(labels.sample_ids()):
        return f"the column {column_name!r} contains fractions, which may be weights instead of labels"
    has_index_labels = labels.ids is None and labels.values.max(initial=0) <= labels.row_count
    if labels.distinct_count == labels.row_count > 1 and not has_index_labels:
        return f"the values in column {column_name!r} are all distinct, so they may not be community labels"
    return None


def _check_no_text_node(table: Table, layout: Layout, selection: ColumnSelection) -> None:
    """Raise FileError for a string among integer node IDs, which indicates a spreadsheet row of units or comments."""
    source = table.sample.source
    outlier = layout.nodes and find_text_outlier(read_layout_fields(source, layout)[0])
    if not outlier:
        return
    message = (
        f"the node {outlier[:MAX_TOKEN_LENGTH]!r} is text among integers. Correct or remove its row, or pass columns"
        " if it is a node ID"
    )
    # This reading is suggested only if the outlier is in the first row, because it otherwise retains the outlier.
    options = {"columns": tuple(selection), "skip_lines": get_line_number(source, layout.dialect, 0)}
    raise source.create_error(table.line_number, message, options).reject_token(outlier)


# Each rule returns the reason to reject a detected table layout, or None.
TABLE_REJECTION_RULES = [
    detect_non_membership_table,
    detect_multilayer_or_dense_table,
    detect_weight_matrix,
    detect_weight_column,
    detect_non_label_column,
]
