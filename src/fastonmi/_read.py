"""Defines the public `read_cover` and `FORMATS`."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from operator import index
from typing import Any

from ._adapters.hierarchy import LEVEL_CONSTRAINT
from ._adapters.ids import convert_to_builtin
from ._cover import Cover, wrap_incidence
from ._io.parsing.layout import Column
from ._io.parsing.source import FileError, load_source
from ._utils.param_validation import (
    BOOLEAN_CONSTRAINT,
    COUNT_CONSTRAINT,
    INTEGER_CONSTRAINT,
    WORKERS_CONSTRAINT,
    Constraint,
    create_choice_constraint,
    normalize_workers,
    validate_params,
)

FORMATS = ("gmt", "circles", "json", "pajek", "table", "labels", "memberships", "lines", "nodes", "tree")
_SKIP_FIELDS_FORMATS = ("lines", "memberships", "labels", "circles")


def _is_delimiter(value: Any) -> bool:
    is_ascii_character = isinstance(value, str) and len(value) == 1 and value.isascii()
    return is_ascii_character and not value.isalnum() and value not in '"\r\n\0'


def _is_column(value: Any) -> bool:
    if not isinstance(value, slice):
        return value is None or isinstance(value, str) or INTEGER_CONSTRAINT.is_satisfied(value)
    has_integer_bounds = all(bound is None or isinstance(bound, int) for bound in (value.start, value.stop, value.step))
    return has_integer_bounds and (value.step is None or value.step > 0)


def _is_column_pair(value: Any) -> bool:
    is_pair = isinstance(value, Collection) and not isinstance(value, str) and len(value) == 2
    return is_pair and all(map(_is_column, value)) and any(column is not None for column in value)


DELIMITER_CONSTRAINT = Constraint("a space, a tab or one punctuation character", _is_delimiter).allow_none()
ITEM_DELIMITER_CONSTRAINT = Constraint(
    f'"", {DELIMITER_CONSTRAINT.description}', lambda value: DELIMITER_CONSTRAINT.is_satisfied(value) or value == ""
)
COLUMNS_CONSTRAINT = Constraint(
    "a (nodes, communities) pair, each a column name, an index or a slice with a positive step", _is_column_pair
).allow_none()


@validate_params(
    format=create_choice_constraint(FORMATS).allow_none(),
    level=LEVEL_CONSTRAINT,
    columns=COLUMNS_CONSTRAINT,
    delimiter=DELIMITER_CONSTRAINT,
    item_delimiter=ITEM_DELIMITER_CONSTRAINT,
    skip_lines=COUNT_CONSTRAINT.allow_none(),
    skip_fields=COUNT_CONSTRAINT,
    check_skipped=BOOLEAN_CONSTRAINT,
    shift=INTEGER_CONSTRAINT,
    workers=WORKERS_CONSTRAINT,
)
def read_cover(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    level: int | str | None = None,
    columns: Sequence[Column] | None = None,
    delimiter: str | None = None,
    item_delimiter: str | None = None,
    skip_lines: int | None = None,
    skip_fields: int = 0,
    check_skipped: bool = False,
    ignore: Any = None,
    shift: int = 0,
    encoding: str = "utf-8",
    workers: int | None = None,
) -> Cover:
    """Read a cover from a file. Explicit options are applied, and the remaining ones are detected from the file.

    Args:
        path: The path of the file, which may be gzip-compressed. "-" denotes standard input.
        format: One of "lines", "memberships", "table", "labels", "pajek", "circles", "gmt", "json", "nodes" and
            "tree", which denotes the .tree, .ftree and .csv files of Infomap.
        level: The level of a tree: a depth of at least 1, counted from the top; -1 for the finest module of each
            node; or "all" for every module of every depth. It is required if the tree has several levels.
        columns: The node column and the community column. Each is a header name, a zero-based index, a slice of
            indices, or None for the row index.
        delimiter: The character that separates fields.
        item_delimiter: The character that separates the IDs within a list-valued field. "" means that each field
            is a single ID.
        skip_lines: The number of lines to skip at the start of the file.
        skip_fields: The number of fields to skip at the start of each line.
        check_skipped: Whether to raise ValueError if `skip_fields` would drop fields that are detected as members.
            Use this if one value of `skip_fields` is applied to multiple files.
        ignore: A label, or a list of labels, that denotes no community. If each line is a community, the member IDs
            to drop or, if no member matches, the names of the communities to drop.
        shift: The offset to add to each integer node ID.
        encoding: The text encoding of the file.
        workers: The maximum number of threads. The default is the number of CPU cores.

    Returns:
        The cover. Its `format` attribute is the format that was used to read the file.

    Raises:
        ValueError: If the file is malformed or ambiguous. The `readings` attribute of the error is a possibly empty
            list of keyword arguments with which the file can be read, the most likely first.

    Example:
        >>> fo.read_cover("examples/truth.txt")
        <Cover of 5 communities and 35 nodes>
    """
    # This import is lazy, so that a program that reads no file does not load the sniffer.
    from ._io.reader import check_skipped_fields, read_file

    if columns is not None and format not in (None, "table"):
        raise FileError(f"columns requires format='table' or None; got format={format!r}")
    if level is not None and format not in (None, "tree"):
        raise FileError(f"level requires format='tree' or None; got level={level!r}, format={format!r}")
    if skip_fields and (columns is not None or format not in (None, *_SKIP_FIELDS_FORMATS)):
        raise FileError(
            f"skip_fields requires columns=None, and format=None or one of {_SKIP_FIELDS_FORMATS};"
            f" got skip_fields={skip_fields}, columns={columns!r}, format={format!r}"
        )
    options = {
        "format": format,
        "level": convert_to_builtin(level),
        "columns": None if columns is None else tuple(map(convert_to_builtin, columns)),
        "delimiter": delimiter,
        "item_delimiter": item_delimiter,
        "skip_lines": convert_to_builtin(skip_lines),
        "skip_fields": index(skip_fields) or None,
        "ignore": convert_to_builtin(ignore),
        "shift": index(shift) or None,
        "encoding": None if encoding == "utf-8" else encoding,
    }
    explicit_options = {name: value for name, value in options.items() if value is not None}
    thread_count = normalize_workers(workers)
    source = load_source(path, encoding)
    if check_skipped:
        check_skipped_fields(source, explicit_options, thread_count)
    return wrap_incidence(*read_file(source, explicit_options, thread_count))
