"""Detects which line of a file, if any, is the header of a table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..parsing.layout import Column, Dialect, Layout, convert_to_field_slice, is_single_field, resolve_column
from ..parsing.row_reader import MISSING_LABEL_TOKENS
from ..parsing.source import FileError
from .column_names import (
    COMMUNITY_COLUMN_PATTERNS,
    EDGE_COLUMN_NAME_PAIRS,
    EXACT_COMMUNITY_COLUMN_PATTERN,
    GENERIC_COLUMN_PATTERN,
    MEMBER_LIST_COLUMN_PATTERN,
    NODE_COLUMN_PATTERNS,
    is_name_match,
    normalize_column_name,
)
from .sample import (
    MIN_LINE_COUNT,
    NUMERIC_TYPES,
    WORD_TYPES,
    Line,
    Sample,
    get_token_type,
    get_token_types,
    has_duplicates,
    has_only_integers,
    is_template_type,
    is_word,
)

MAX_TITLE_LINE_COUNT = 11  # The number of lines that may precede a header.
MAX_COLUMN_COUNT = 100_000
FIELD_SAMPLE_SIZE = 5000  # The approximate number of fields in `Table.head_rows`.
MIN_DOMINANT_TYPE_FRACTION = 0.9  # A column is homogeneous if this fraction of its fields has one token type.

_NUMERIC_LINE_PATTERN = re.compile(r"[\d .|-][\d\s.,;|e+-]*")
_HEADER_UNDERLINE_PATTERN = re.compile(r"[\s|:+]*[-=]{2}[-=\s|:+]*")
# This pattern matches three or more delimited names directly after a #. In free text, a space follows each comma.
_DELIMITED_COMMENT_PATTERN = re.compile(r'"?#\w(?:[^\t]*(?:\t[^\t]+){2,}|[^,;]*(?:[,;][^\s,;][^,;]*){2,})')
_COMMENT_HEADER_NAME_PATTERN = "|".join((*NODE_COLUMN_PATTERNS, EXACT_COMMUNITY_COLUMN_PATTERN, "flow|layerid"))


class Table:
    """A candidate header and the first rows after it."""

    def __init__(self, sample: Sample, header_fields: list[Any], dialect: Dialect, line_number: int) -> None:
        self.sample = sample
        self.line_number = line_number
        self.column_names = header_fields[: _get_unpadded_length(header_fields)]
        self.dialect = sample.build_table_dialect(dialect, len(self.column_names))

        row_count = max(MIN_LINE_COUNT + 1, min(len(sample.lines), FIELD_SAMPLE_SIZE // (len(header_fields) + 1)))
        # If the header is the only line that is not a comment, the rows can only be lines that start with # or %.
        row_dialect = dialect if len(sample.lines) > 1 else self.dialect
        # One extra field is for an index without a header field, and a second reveals rows that are longer still.
        self.head_rows = sample.parse_rows(row_dialect, row_count, len(header_fields) + 2)

        self.has_index_column = self.column_names[:1] == [""] and all(row[0] != "" for row in self.head_rows[:1])
        self.normalized_names = list(map(normalize_column_name, self.column_names))
        if self._is_index_name_omitted(len(header_fields)):
            self.column_names.insert(0, "")
            self.normalized_names.insert(0, "")

    @property
    def column_count(self) -> int:
        return len(self.column_names)

    @cached_property
    def sampled_columns(self) -> list[list[Any]]:
        """The fields of each column in evenly spaced rows, because the file may be sorted."""
        row_count = max(MIN_LINE_COUNT + 1, 2 * FIELD_SAMPLE_SIZE // self.column_count)
        row_stride = self.sample.source.line_count // row_count + 1
        rows = self.sample.parse_rows(self.dialect, row_count, self.column_count, row_stride)
        return [[row[k] for row in rows if k < len(row)] for k in range(self.column_count)]

    def _is_index_name_omitted(self, header_field_count: int) -> bool:
        """Return whether the rows start with an index that has no header field, as in R and in a printed DataFrame.

        A title can also have one field fewer than the rows, so the field count alone is not sufficient.
        """
        if set(map(_get_unpadded_length, self.head_rows)) != {self.column_count + 1}:
            return False
        if self.dialect.delimiter:
            # A spreadsheet pads a title to the field count of the rows.
            return header_field_count < len(self.head_rows[0])
        if self.dialect.header.startswith((b'"', b" ")):
            return True
        first_column = [row[0] for row in self.head_rows]
        if not has_only_integers(first_column) or has_duplicates(first_column):
            return False
        has_requested_name = any(column in self.column_names for column in self.sample.options.columns or ())
        has_r_row_names = first_column[:2] == [1, 2]
        return has_requested_name or has_r_row_names or self.has_node_and_community_names()

    def match_columns(self, patterns: Iterable[str], candidate_indices: Sequence[int] | None = None) -> list[int]:
        """Return the indices of the columns whose names match the first of `patterns` that has a match.

        `candidate_indices` restricts and orders the search, and defaults to all columns.
        """
        if candidate_indices is None:
            candidate_indices = range(self.column_count)
        for pattern in patterns:
            if column_indices := [k for k in candidate_indices if re.fullmatch(pattern, self.normalized_names[k])]:
                return column_indices
        return []

    def has_node_and_community_names(self) -> bool:
        return bool(self.match_columns(COMMUNITY_COLUMN_PATTERNS) and self.match_columns(NODE_COLUMN_PATTERNS))

    def has_column_names(self, requested_names: Sequence[str]) -> bool:
        """Return whether the header contains all `requested_names`, ignoring case."""
        header_names = {str(name).lower() for name in self.column_names}
        return all(name.strip().lower() in header_names for name in requested_names)

    def is_edge_list(self) -> bool:
        return any(name_pair.issubset(self.normalized_names) for name_pair in EDGE_COLUMN_NAME_PAIRS)

    def has_valid_header(self) -> bool:
        """Return whether the candidate line is a header.

        It must have the field count of the rows, and must not be a plausible row. In addition, its names must either
        match a column name pattern or differ in token type from their columns.
        """
        column_count, rows = self.column_count, self.head_rows
        if self.has_index_column:
            return column_count > 1
        consistent_row_count = sum(_get_unpadded_length(row) <= column_count <= len(row) for row in rows)
        if column_count == 0 or consistent_row_count < len(rows) / 2:
            return False
        missing_tokens = ("", *MISSING_LABEL_TOKENS)
        columns = [
            [row[k] for row in rows if k < len(row) and row[k] not in missing_tokens] for k in range(column_count)
        ]
        if any(map(_is_plausible_value, self.column_names, columns)) or self._is_single_name_duplicated():
            return False

        has_only_community_names = len(self.match_columns(COMMUNITY_COLUMN_PATTERNS)) == column_count > 1
        if self.has_node_and_community_names() or has_only_community_names or self.is_edge_list():
            return True
        has_type_mismatch = any(map(_has_type_mismatch, self.column_names, columns))
        if not self.match_columns((*COMMUNITY_COLUMN_PATTERNS, GENERIC_COLUMN_PATTERN, MEMBER_LIST_COLUMN_PATTERN)):
            return has_type_mismatch and len(rows) > MIN_LINE_COUNT
        if has_type_mismatch or any(map(has_duplicates, columns)):
            return True
        return bool(self.dialect.delimiter and self.match_columns(NODE_COLUMN_PATTERNS))

    def _is_single_name_duplicated(self) -> bool:
        """Return whether the header has one name that also occurs after the first line, which makes it a label."""
        if self.column_count != 1:
            return False
        text = self.sample.source.text
        header_line = b"\n" + self.dialect.header
        start_offset = self.sample.lines[0].end_offset - 1
        return text.find(header_line + b"\n", start_offset) >= 0 or text.endswith(header_line, start_offset)

    def is_title_line(self, line: Line) -> bool:
        """Return whether `line`, a nonnumeric line before the header, cannot be a row of this table."""
        has_integer_field = any(isinstance(token, int) for row in self.head_rows[:1] for token in row)
        delimiter = self.dialect.delimiter
        return has_integer_field or bool(delimiter and delimiter not in line.text.rstrip(delimiter))

    def build_layout(self, node_column: Column, community_column: Column) -> Layout:
        """Return the layout that reads the two columns. A column of None denotes the row index."""
        node_fields = resolve_column(node_column, self.column_names)
        community_fields = resolve_column(community_column, self.column_names)
        field_slices = [fields for fields in (node_fields, community_fields) if fields is not None]
        min_field_count = max(fields.start + 1 if is_single_field(fields) else 0 for fields in field_slices)
        if not self.dialect.delimiter:
            # With collapsing delimiters, a missing field shifts all subsequent fields.
            min_field_count = self.column_count
        if community_fields == convert_to_field_slice(self.column_count - 1):
            # A row may omit its community if that is the last field.
            min_field_count -= 1
        dialect = self.dialect._replace(
            min_field_count=min_field_count,
            max_field_count=self.column_count if all(map(is_single_field, field_slices)) else 0,
            has_total_row=self._has_total_row(),
        )
        return Layout("table", node_fields, community_fields, dialect)

    def _has_total_row(self) -> bool:
        """Return whether the last row is a spreadsheet's total. Raise FileError if it may also be a node."""
        line_number, row = replace(self.sample, dialect=self.dialect).last_row
        if len(row) < 2 or not is_name_match("(grand)?total", row[0]):
            return False
        if not isinstance(self.head_rows[0][0], int):
            message = (
                f"the last row starts with {row[0]!r}, so it may be a total or a node."
                " Remove it if it is a total, or else move it before another row"
            )
            raise self.sample.source.create_error(line_number, message)
        return True


def _get_unpadded_length(row: list[Any]) -> int:
    """Return the length of `row` without its trailing empty fields."""
    return next((k + 1 for k in reversed(range(len(row))) if row[k] != ""), 0)


def _is_plausible_value(name: Any, column: list[Any]) -> bool:
    """Return whether `name` is a number, occurs in `column`, or has the template of a value in `column`."""
    name_type = get_token_type(name)
    if name_type in NUMERIC_TYPES or name in column:
        return True
    return is_template_type(name_type) and name_type in get_token_types(column)


def _has_type_mismatch(name: Any, column: list[Any]) -> bool:
    """Return whether `column` is numeric, or has a single template while `name` is a word."""
    if not column:
        return False
    [(dominant_type, token_count)] = Counter(map(get_token_type, column)).most_common(1)
    if dominant_type in WORD_TYPES or token_count < MIN_DOMINANT_TYPE_FRACTION * len(column):
        return False
    return dominant_type in NUMERIC_TYPES or is_word(name)


def select_line_delimiter(line: str) -> str:
    """Return the most frequent unquoted tab, semicolon, comma or pipe in `line`, or a space if there is none."""
    unquoted_text = re.sub(r'"[^"]*"', "_", line).rstrip()
    delimiter = max("\t;,|", key=unquoted_text.count)
    return delimiter if delimiter in unquoted_text else " "


def find_table(sample: Sample) -> Table | None:
    """Return the table of the first header that is preceded only by titles, or else of a header in a comment."""
    requested_names = [column for column in sample.options.columns or () if isinstance(column, str)]
    lines = sample.lines[: MAX_TITLE_LINE_COUNT + 1]
    for line_index, line in enumerate(lines):
        if not requested_names and _NUMERIC_LINE_PATTERN.fullmatch(line.text):
            break
        table = _parse_table(sample, line_index)
        if table is None:
            continue
        if requested_names:
            if table.has_column_names(requested_names):
                return table
        elif table.has_valid_header() and all(map(table.is_title_line, lines[:line_index])):
            return _skip_group_header(sample, table, line_index)
    return _find_table_in_preamble(sample, requested_names)


def _skip_group_header(sample: Sample, table: Table, line_index: int) -> Table:
    """Return the table of the next line if the header of `table` names groups of columns, as in spreadsheets."""
    if table.has_node_and_community_names() or line_index + 1 == len(sample.lines):
        return table
    next_table = _parse_table(sample, line_index + 1)
    return next_table if next_table and next_table.has_node_and_community_names() else table


def _select_table_delimiter(header_line: Line, next_line: Line | None) -> str:
    delimiter = select_line_delimiter(header_line.text)
    has_single_name = delimiter == " " and len(header_line.text.split()) == 1
    if has_single_name and next_line is not None:
        if select_line_delimiter(next_line.text) == " " and next_line.text.lstrip()[:1].isalpha():
            # The rows are string labels, which may contain spaces. A comma delimiter does not split them.
            return ","
    return delimiter


def _parse_table(sample: Sample, line_index: int) -> Table | None:
    """Return the table whose header is `sample.lines[line_index]`, or None if its quoting is invalid."""
    header_line = sample.lines[line_index]
    next_line = sample.lines[line_index + 1] if line_index + 1 < len(sample.lines) else None
    delimiter = sample.options.delimiter or _select_table_delimiter(header_line, next_line)
    dialect = sample.dialect.replace_delimiter(delimiter)
    skip_lines = header_line.number
    if next_line is not None and _HEADER_UNDERLINE_PATTERN.fullmatch(next_line.text):
        skip_lines = next_line.number
    header_bytes = sample.source.text[header_line.start_offset : header_line.end_offset].rstrip(b"\n")
    row_dialect = dialect._replace(skip_lines=skip_lines, header=header_bytes)
    try:
        [header_fields] = sample.parse_rows(dialect._replace(skip_lines=header_line.number - 1), 1, MAX_COLUMN_COUNT)
        return Table(sample, header_fields, row_dialect, header_line.number)
    except FileError:
        return None


def _find_table_in_preamble(sample: Sample, requested_names: Sequence[str]) -> Table | None:
    """Return the table whose header is a comment, as in the output of Infomap and STRING."""
    for comment in reversed(sample.preamble.splitlines()[-MAX_TITLE_LINE_COUNT:]):
        text = comment.lstrip(' \t"#%,;')
        names = [name.strip(' "') for name in text.split(select_line_delimiter(text)) if name]
        # Free text may also mention nodes and communities, so every name must match.
        has_known_names = len(names) > 1 and all(is_name_match(_COMMENT_HEADER_NAME_PATTERN, name) for name in names)
        if requested_names:
            is_header = {name.strip().lower() for name in requested_names} <= {name.lower() for name in names}
        else:
            is_header = has_known_names or bool(_DELIMITED_COMMENT_PATTERN.fullmatch(comment.rstrip("\t,;")))
        if not is_header:
            continue
        first_line = sample.lines[0]
        dialect = sample.dialect.replace_delimiter(sample.options.delimiter or select_line_delimiter(first_line.text))
        table = Table(sample, names, dialect._replace(skip_lines=first_line.number - 1), first_line.number)
        if dialect.delimiter and (requested_names or not has_known_names):
            has_equal_row_lengths = all(_get_unpadded_length(row) <= len(names) <= len(row) for row in table.head_rows)
        else:
            has_equal_row_lengths = bool((sample.column_pair.values.sizes == len(names) - 1).all())
        if has_equal_row_lengths and (requested_names or table.match_columns(COMMUNITY_COLUMN_PATTERNS)):
            return table
    return None
