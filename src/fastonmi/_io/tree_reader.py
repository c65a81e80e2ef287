"""Detects and reads the .tree, .ftree and .csv files of Infomap.

Each row has a path, a flow, a name and IDs. The last component of the path is the rank of the node in its module.
"""

from __future__ import annotations

import re
import reprlib
from typing import NamedTuple

import numpy as np

from .._adapters.hierarchy import PATH_SEPARATOR, MissingLevelError, ModulePaths, build_from_module_paths
from .._adapters.ids import convert_to_list
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.flatten import flatten_array
from .parsing.layout import Dialect, LayoutOptions, convert_to_field_slice
from .parsing.row_reader import FieldIds, FieldSelection, drop_named_communities, get_line_number, read_fields
from .parsing.source import Source
from .sniffer.column_names import EXACT_COMMUNITY_COLUMN_PATTERN, is_name_match
from .sniffer.header_detection import MAX_TITLE_LINE_COUNT, select_line_delimiter
from .sniffer.sample import Line, Sample

# The physical node takes precedence, so that a node is a member of the modules of all of its states and layers.
_NODE_COLUMN_PATTERNS = ("node(id)?|physicalid", "stateid", "name")
# The first fields of this list apply to a file without a header.
_DEFAULT_COLUMN_NAMES = ["path", "flow", "name", "state_id", "node_id", "layer_id"]
_NAME_COLUMN = 2

_PATH_PATTERN = re.compile(r"\d:\d")
_HEADERLESS_ROW_PATTERN = re.compile(r'\s*\d+(:\d+)+\s+[\d.e+-]+\s+".*"(\s+\d+){0,3}\s*')
_LINKS_SECTION_PATTERN = re.compile(rb"\n[ \t]*\*Links", re.IGNORECASE)
# Infomap does not escape the quotes within a name, so a name extends to the last quote of its line.
_QUOTED_NAME_PATTERN = re.compile(rb'".*"')


class TreeLayout(NamedTuple):
    dialect: Dialect
    path_column: int
    node_column: int


def detect_tree_layout(source: Source, options: LayoutOptions) -> TreeLayout | None:
    """Return the layout of source if it is an Infomap tree, and None otherwise.

    The suffix is not evidence, because Blondel's Louvain also writes .tree files.
    """
    if options.format not in (None, "tree") or options.columns or options.skip_fields:
        return None
    sample = Sample.create_from_source(source, options)
    lines = sample.lines[: MAX_TITLE_LINE_COUNT + 2]
    first_row = next((line for line in lines if _PATH_PATTERN.search(line.text)), None)
    layout = first_row and _detect_columns(sample, first_row)
    if options.format and not layout:
        message = (
            "format='tree' requires the rows of Infomap's .tree, .ftree or .csv, such as '1:2:1 0.05 \"a\" 7';"
            f" got the first line {sample.first_line_excerpt}"
        )
        raise source.create_error(None, message)
    return layout


def _detect_columns(sample: Sample, first_row: Line) -> TreeLayout | None:
    """Return the layout according to the header line, the header comment, or the field count of first_row."""
    options = sample.options
    for line in sample.lines[: MAX_TITLE_LINE_COUNT + 1]:
        delimiter = options.delimiter or select_line_delimiter(line.text)
        dialect = sample.dialect.replace_delimiter(delimiter)._replace(
            skip_lines=line.number, header=line.text.encode()
        )
        if layout := _build_layout(options, dialect, line.text.split(dialect.delimiter or None)):
            return layout
    if first_row != sample.lines[0]:
        return None
    row_text = _QUOTED_NAME_PATTERN.sub(b"_", first_row.text.encode()).decode()
    dialect = sample.dialect.replace_delimiter(options.delimiter or select_line_delimiter(row_text))
    for comment in sample.preamble.splitlines():
        if layout := _build_layout(options, dialect, re.findall(r"\w+", comment)):
            return layout
    if not (options.format or _HEADERLESS_ROW_PATTERN.fullmatch(first_row.text)):
        return None
    return _build_layout(options, dialect, _DEFAULT_COLUMN_NAMES[: len(row_text.split(dialect.delimiter or None))])


def _build_layout(options: LayoutOptions, dialect: Dialect, column_names: list[str]) -> TreeLayout | None:
    """Return the layout for column_names, or None unless they include a path, a flow and a node."""

    def find_column(*patterns: str) -> int | None:
        return next(
            (k for pattern in patterns for k, name in enumerate(column_names) if is_name_match(pattern, name)), None
        )

    path_column = find_column("path")
    if path_column is None or find_column("flow") is None:
        return None
    node_column = find_column(*_NODE_COLUMN_PATTERNS)
    # A table that also has a module column is read by that column, unless a tree is requested.
    is_requested = options.format or options.level is not None
    if node_column is None or not (is_requested or find_column(EXACT_COMMUNITY_COLUMN_PATTERN) is None):
        return None
    dialect = dialect._replace(min_field_count=node_column + 1, max_field_count=len(column_names))
    return TreeLayout(dialect, path_column, node_column)


def read_tree(source: Source, layout: TreeLayout, options: LayoutOptions, workers: int) -> IncidenceMatrix:
    """Return the modules at options.level. Raise FileError if that is None and the tree has several levels."""
    text = source.text
    if links_match := _LINKS_SECTION_PATTERN.search(text):
        text = text[: links_match.start()]
    if not layout.dialect.delimiter and layout.node_column != _NAME_COLUMN:
        text = _QUOTED_NAME_PATTERN.sub(b"_", text)
    source = Source(source.name, text)
    selections = [
        FieldSelection(convert_to_field_slice(layout.node_column)),
        FieldSelection(convert_to_field_slice(layout.path_column), PATH_SEPARATOR),
    ]
    nodes, paths = read_fields(source, layout.dialect, selections)
    if (row_index := _find_invalid_row(nodes, paths)) is not None:
        node_ids, components = (reprlib.repr(fields.decode_ids(fields.get_row(row_index))) for fields in (nodes, paths))
        message = (
            "expected a node ID and a path of at least two integers, such as 1:2;"
            f" got the node IDs {node_ids} and the path components {components}"
        )
        raise source.create_error(get_line_number(source, layout.dialect, row_index), message)
    try:
        cover = build_from_module_paths(nodes.convert_to_ragged(), _drop_ranks(paths), options.level, workers)
    except MissingLevelError as error:
        level_error = source.create_error(None, f"{error}. The flag is --level", *error.readings)
        level_error.has_verified_readings = True
        raise level_error from None
    return drop_named_communities(cover, set(map(str, options.ignore)), workers)


def _find_invalid_row(nodes: FieldIds, paths: FieldIds) -> int | None:
    """Return the index of the first row that lacks a node ID or an integer path with a module and a rank."""
    is_invalid_row = (nodes.sizes != 1) | (paths.sizes < 2)
    if paths.ids is not None:
        text_components = [component for component in convert_to_list(paths.ids) if not isinstance(component, int)]
        is_invalid_row |= paths.drop_ids(set(text_components)).sizes < paths.sizes
    return int(is_invalid_row.argmax()) if is_invalid_row.any() else None


def _drop_ranks(paths: FieldIds) -> ModulePaths:
    """Return paths without the last component of each row."""
    components, distinct_values = flatten_array(np.delete(paths.values, paths.indptr[1:] - 1)).factorize_values()
    component_names = list(map(str, paths.decode_ids(np.asarray(distinct_values))))
    return ModulePaths(components, paths.indptr - np.arange(len(paths.indptr)), component_names)
