"""Detects membership weights in a table with a header, which `read_cover` must not drop or read as labels."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from ..parsing.layout import Layout, convert_to_field_slice
from ..parsing.row_reader import MISSING_TOKENS, FieldSelection, read_fields, read_layout_fields
from .column_names import (
    COMMUNITY_COLUMN_PATTERNS,
    FLOW_COLUMN_PATTERN,
    GENERIC_COLUMN_PATTERN,
    MEMBER_LIST_COLUMN_PATTERN,
    WEIGHT_COLUMN_PATTERN,
)
from .header_detection import Table
from .sample import has_single_template, is_majority

# Spreadsheets may write a decimal comma or a percentage.
_NONNEGATIVE_FRACTION_PATTERN = re.compile(r"(\d*[.,]\d+([eE][-+]?\d+)?|\d[eE]-\d+) ?%?|\d+ ?%")
_NEGATIVE_NUMBER_PATTERN = re.compile(r"-[\d.]")
_MISSING_VALUES = {"", *MISSING_TOKENS}


def is_fractional_column(values: list[Any]) -> bool:
    """Return whether most nonmissing `values` are numbers, and at least one is a nonnegative fraction."""
    strings = [value for value in values if isinstance(value, str)]
    fraction_count = sum(bool(_NONNEGATIVE_FRACTION_PATTERN.fullmatch(value)) for value in strings)
    text_count = sum(value not in _MISSING_VALUES for value in strings) - fraction_count
    number_count = len(values) - len(strings) + fraction_count
    has_negative_value = any(_NEGATIVE_NUMBER_PATTERN.match(value) for value in strings)
    return fraction_count > 0 and number_count > text_count and not has_negative_value


def format_matrix_hint(table: Table) -> str:
    """Return a sentence that names `Cover.from_matrix` if `table` may be a membership matrix, and otherwise ""."""
    fractional_columns = {k for k, values in enumerate(table.sampled_columns) if is_fractional_column(values)}
    binary_columns = {k for k, values in enumerate(table.sampled_columns) if set(values) - _MISSING_VALUES <= {0, 1}}
    id_columns = sorted(set(range(table.column_count)) - fractional_columns - binary_columns)
    if len(id_columns) > 1:
        has_label_column = table.match_columns((*COMMUNITY_COLUMN_PATTERNS, MEMBER_LIST_COLUMN_PATTERN), id_columns)
        if has_label_column or not is_majority(len(fractional_columns), table.column_count):
            return ""
        return ". For a membership matrix, load the table with pandas, and pass its weight columns to Cover.from_matrix"
    if table.column_count - len(id_columns) < 2:
        return ""
    arguments = "path"
    if table.dialect.delimiter != ",":
        arguments += f", sep={table.dialect.delimiter!r}" if table.dialect.delimiter else r", sep=r'\s+'"
    if table.line_number > 1:
        arguments += f", skiprows={table.line_number - 1}"
    if any("," in str(value) for k in fractional_columns for value in table.sampled_columns[k]):
        arguments += ", decimal=','"
    if id_columns:
        arguments += f", index_col={id_columns[0]}"
    threshold_argument = ", threshold=0.5" if fractional_columns else ""
    return (
        f". For a membership matrix, use Cover.from_matrix(pandas.read_csv({arguments}), nodes='rows'"
        f"{threshold_argument})"
    )


def detect_weight_matrix(table: Table, layout: Layout) -> str | None:
    """Detect the weights of NMF or LDA, in which a column that has only 0 and 1 resembles labels."""
    if layout.communities is None or table.column_count <= 2:
        return None
    community_column = layout.communities.start
    if not set(table.sampled_columns[community_column]) <= {0, 1} or not format_matrix_hint(table):
        return None
    column_name = table.column_names[community_column]
    weight_names = [
        table.column_names[k] for k, values in enumerate(table.sampled_columns) if is_fractional_column(values)
    ]
    has_label_name = table.match_columns((*COMMUNITY_COLUMN_PATTERNS, GENERIC_COLUMN_PATTERN), [community_column])
    has_numbered_names = any(has_single_template([column_name, weight_name]) for weight_name in weight_names)
    if has_numbered_names or (len(weight_names) > 1 and not has_label_name):
        return f"the column {column_name!r} may contain weights, as the column {weight_names[0]!r} does"
    return None


def detect_weight_column(table: Table, layout: Layout) -> str | None:
    """Detect a node with several rows of unequal weights, as in the top communities of a fuzzy clustering."""
    if not (layout.nodes and layout.communities) or layout.node_delimiters or table.column_count <= 2:
        return None
    nodes = read_layout_fields(table.sample.source, layout)[0]
    if nodes.distinct_count == len(nodes.values):
        return None
    node_column, community_column = layout.nodes.start, layout.communities.start
    named_columns = table.match_columns([WEIGHT_COLUMN_PATTERN])
    # The flow in Infomap's output is the visit rate of a state node, and not the strength of a membership.
    excluded_columns = {node_column, community_column, *table.match_columns([FLOW_COLUMN_PATTERN])}
    for k, values in enumerate(table.sampled_columns):
        is_named_weight = k in named_columns and any(isinstance(value, int) for value in values)
        if k in excluded_columns or not (is_named_weight or is_fractional_column(values)):
            continue
        if _has_functional_dependency(table, layout, k, node_column):
            continue
        # A column with one value per community, such as its density, is an attribute of that community.
        if k in named_columns or not _has_functional_dependency(table, layout, k, community_column):
            node_name, community_name, weight_name = (table.column_names[j] for j in (node_column, community_column, k))
            return (
                f"a node has several rows with unequal weights in column {weight_name!r}. To apply a threshold, load"
                f" the table with pandas and use Cover.from_memberships(frame.loc[frame[{weight_name!r}] >= 0.5,"
                f" {[node_name, community_name]}]). With columns, every row is a membership regardless of its weight"
            )
    return None


def _has_functional_dependency(table: Table, layout: Layout, value_column: int, key_column: int) -> bool:
    """Return whether all rows with equal fields in `key_column` have equal fields in `value_column`."""
    selections = [FieldSelection(convert_to_field_slice(k)) for k in (key_column, value_column)]
    keys, values = read_fields(table.sample.source, layout.dialect, selections)
    complete_rows = np.flatnonzero((keys.sizes == 1) & (values.sizes == 1))
    key_array, value_array = (column.values[column.indptr[complete_rows]] for column in (keys, values))
    key_order = np.argsort(key_array)
    return not ((np.diff(key_array[key_order]) == 0) & (np.diff(value_array[key_order]) != 0)).any()
