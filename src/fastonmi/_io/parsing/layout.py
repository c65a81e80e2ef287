"""Defines Dialect and Layout, which the sniffer detects and row_reader applies."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

Column = str | int | slice | None

DEFAULT_DELIMITERS = " \t,;"
ALL_FIELDS, FIRST_FIELD, TRAILING_FIELDS = slice(0, None), slice(0, 1), slice(1, None)


class Dialect(NamedTuple):
    """The rules for splitting text into rows and fields."""

    collapsing_delimiters: str = DEFAULT_DELIMITERS  # A run of these characters and whitespace separates two fields.
    delimiter: str = ""  # If set, each occurrence separates two fields, so a field can be empty.
    skip_lines: int = 0
    header: bytes = b""  # Every line that equals header is skipped.
    has_names: bool = False  # The first field ends in `:` or `>`.
    has_hashtags: bool = False  # A # starts a comment only if it is not the prefix of a token.
    has_weights: bool = False  # A node can have a CNL weight suffix, as in `7:0.3`.
    has_total_row: bool = False  # The last row is skipped.
    min_field_count: int = 0
    max_field_count: int = 0  # 0 means unlimited.
    field_count: int = 0  # The column count of a table; 0 for other formats.
    has_comment_like_rows: bool = False  # A line with field_count fields is a row even if it starts with # or %.

    @property
    def has_brackets(self) -> bool:
        return "[" in self.collapsing_delimiters

    def replace_delimiter(self, delimiter: str | None) -> Dialect:
        """Return a copy that splits at delimiter. None means DEFAULT_DELIMITERS, and " " means any whitespace."""
        if delimiter is None or delimiter == " ":
            return self._replace(collapsing_delimiters=delimiter or DEFAULT_DELIMITERS, delimiter="")
        return self._replace(collapsing_delimiters="", delimiter=delimiter)


class Layout(NamedTuple):
    """The fields that contain the nodes and the communities. None selects the row index instead of a field."""

    format: str
    nodes: slice | None
    communities: slice | None
    dialect: Dialect = Dialect()
    node_delimiters: str = ""  # Each of these characters separates the IDs within one node field.
    community_delimiters: str = ""  # Each of these characters separates the labels within one community field.
    has_weighted_nodes: bool = False  # Each node is followed by a comma and its weight, as in `TP53,1.0`.

    @property
    def has_line_for_each_community(self) -> bool:
        """Return whether each row is a separate community, even if two rows have the same name."""
        return self.communities is None or self.format in ("lines", "gmt")

    def apply_dialect(self, skip_fields: int, dialect: Dialect, item_delimiters: str) -> Layout:
        """Return a copy with dialect and item_delimiters, in which the field indices are offset by skip_fields."""
        nodes = _shift_field_slice(self.nodes, skip_fields)
        communities = _shift_field_slice(self.communities, skip_fields)
        return Layout(
            self.format,
            nodes,
            communities,
            dialect._replace(min_field_count=skip_fields),
            node_delimiters="" if is_single_field(nodes) else item_delimiters,
            community_delimiters="" if is_single_field(communities) else item_delimiters,
        )


FORMAT_LAYOUTS = {
    layout.format: layout
    for layout in (
        Layout("gmt", slice(2, None), FIRST_FIELD, Dialect(min_field_count=2).replace_delimiter("\t")),
        Layout("circles", TRAILING_FIELDS, FIRST_FIELD),
        Layout("pajek", None, ALL_FIELDS),
        Layout("labels", None, ALL_FIELDS),
        Layout("memberships", FIRST_FIELD, TRAILING_FIELDS),
        Layout("lines", ALL_FIELDS, None),
        Layout("nodes", ALL_FIELDS, None),
    )
}


def _shift_field_slice(fields: slice | None, offset: int) -> slice | None:
    if fields is None:
        return None
    return slice(fields.start + offset, fields.stop and fields.stop + offset)


def convert_to_field_slice(field_index: int) -> slice:
    """Return the slice that selects only the field at field_index, which can be negative."""
    return slice(field_index, field_index + 1 or None)


def is_single_field(fields: slice | None) -> bool:
    return fields is not None and fields.start is not None and fields == convert_to_field_slice(fields.start)


def resolve_column(column: Column, header: Sequence[object] = ()) -> slice | None:
    """Return the field slice of column. A name that has no exact match in header is matched case-insensitively."""
    if isinstance(column, str):
        header_names, column_name = list(map(str, header)), column.strip()
        if column_name not in header_names:
            header_names, column_name = [name.lower() for name in header_names], column_name.lower()
        column = header_names.index(column_name)
    return convert_to_field_slice(column) if isinstance(column, int) else column


class LayoutOptions(NamedTuple):
    """The arguments of `read_cover` that constrain the layout. None means that the sniffer detects the value."""

    format: str | None = None
    columns: tuple[Column, Column] | None = None
    delimiter: str | None = None
    item_delimiter: str | None = None
    skip_lines: int | None = None
    skip_fields: int = 0
    ignore: frozenset[Hashable] = frozenset()
    level: int | str | None = None
