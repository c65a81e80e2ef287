"""Reads a file: detects its layout with the sniffer, and then builds the cover under that layout."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any

from .._adapters.builders import shift_ids
from .._adapters.ids import convert_to_list
from .._kernels.core.incidence import IncidenceMatrix
from .literal_parser import is_nested_format
from .nested_reader import read_nested_cover
from .parsing.id_parser import parse_id
from .parsing.layout import LayoutOptions
from .parsing.row_reader import read_rows
from .parsing.source import FileError, ReadOptions, Source
from .sniffer import detect_layout
from .suggestions import verify_suggestions
from .tree_reader import detect_tree_layout, read_tree

_MAX_SKIP_FIELDS_TRIAL_COUNT = 10


def read_file(source: Source, explicit_options: ReadOptions, workers: int) -> tuple[IncidenceMatrix, str]:
    """Return the cover in source and its format, or raise FileError with verified suggestions.

    explicit_options contains the arguments of `read_cover` that differ from their defaults.
    """

    def read_trial_cover(trial_source: Source, trial_options: ReadOptions) -> IncidenceMatrix:
        return _parse_source(trial_source, trial_options, workers)[0]

    try:
        return _parse_source(source, explicit_options, workers)
    except FileError as error:
        raise verify_suggestions(error, source, explicit_options, read_trial_cover) from None


def is_tree(source: Source, explicit_options: ReadOptions) -> bool:
    """Return whether read_file reads source as an Infomap tree under explicit_options."""
    return detect_tree_layout(source, _create_layout_options(explicit_options)) is not None


def _create_layout_options(explicit_options: ReadOptions) -> LayoutOptions:
    return LayoutOptions(
        format=explicit_options.get("format"),
        columns=explicit_options.get("columns"),
        delimiter=explicit_options.get("delimiter"),
        item_delimiter=explicit_options.get("item_delimiter"),
        skip_lines=explicit_options.get("skip_lines"),
        skip_fields=explicit_options.get("skip_fields", 0),
        ignore=_parse_ignored_ids(explicit_options.get("ignore")),
        level=explicit_options.get("level"),
    )


def _parse_source(source: Source, explicit_options: ReadOptions, workers: int) -> tuple[IncidenceMatrix, str]:
    """Return the cover in source and its format. The `readings` of a FileError are not verified."""
    options = _create_layout_options(explicit_options)
    if tree_layout := detect_tree_layout(source, options):
        cover, file_format = read_tree(source, tree_layout, options, workers), "tree"
    elif options.level is not None:
        raise source.create_error(
            None,
            f"level={options.level!r} requires an Infomap tree, and neither columns nor skip_fields. Omit level, or"
            " pass a column of module paths to Cover.from_module_paths",
        )
    elif is_nested_format(source, options):
        cover, file_format = read_nested_cover(source, options, workers), options.format or "json"
    else:
        layout = detect_layout(source, options)
        cover, file_format = read_rows(source, layout, options.ignore, workers), layout.format
    if shift := explicit_options.get("shift"):
        has_integer_ids = cover.ids is None or any(isinstance(node, int) for node in convert_to_list(cover.ids))
        if cover.node_count and not has_integer_ids:
            node_ids = reprlib.repr(convert_to_list(cover.ids or []))
            message = f"shift={shift} has no effect, because no node ID is an integer; got the IDs {node_ids}"
            raise source.create_error(None, message)
        cover = shift_ids(cover, shift)
    return cover, file_format


def _parse_ignored_ids(ignore: Any) -> frozenset[Any]:
    """Parse the `ignore` argument with parse_id, so that -1, -1.0 and "-1" denote the same ID, as in a file."""
    if ignore is None:
        return frozenset()
    is_scalar = isinstance(ignore, str) or not isinstance(ignore, Iterable)
    return frozenset(parse_id(str(value)) for value in ([ignore] if is_scalar else ignore))


def check_skipped_fields(source: Source, explicit_options: ReadOptions, workers: int) -> None:
    """Raise FileError if source is readable with a smaller skip_fields, in which case skip_fields drops IDs."""
    skip_fields = explicit_options.get("skip_fields", 0)
    for trial_skip_fields in range(min(skip_fields, _MAX_SKIP_FIELDS_TRIAL_COUNT)):
        trial_options = explicit_options | {"skip_fields": trial_skip_fields, "format": None}
        try:
            cover, file_format = _parse_source(source, trial_options, workers)
        except FileError:
            continue
        raise source.create_error(
            None,
            f"skip_fields={skip_fields} would drop IDs: with skip_fields={trial_skip_fields}, the file has"
            f" {cover.community_count:,} communities of {cover.node_count:,} nodes in format {file_format!r}."
            " Specify one value per file with --skip-fields TRUTH,FOUND",
        )
