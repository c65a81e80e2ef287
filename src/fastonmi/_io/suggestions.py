"""Verifies the options that a FileError suggests, and formats them for the error message."""

from __future__ import annotations

import reprlib
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

from .._adapters.ids import convert_to_list, get_community_names, get_node_ids, take_ids
from .._kernels.core.incidence import IncidenceMatrix
from .parsing.layout import Column
from .parsing.source import FileError, ReadOptions, Source

MAX_SUGGESTION_COUNT = 3
MAX_TRIAL_BYTES = 1 << 22  # Suggestions for a larger file are verified on a prefix of this size.
DELIMITER_NAMES = {" ": "space", "\t": "tab", ",": "comma", ";": "semicolon", "|": "pipe"}
_MAX_PREVIEW_MEMBER_COUNT = 4


class _Suggestion(NamedTuple):
    """Verified options, and the cover that they produce."""

    options: ReadOptions
    cover: IncidenceMatrix


def verify_suggestions(
    error: FileError,
    source: Source,
    explicit_options: ReadOptions,
    read_cover: Callable[[Source, ReadOptions], IncidenceMatrix],
) -> FileError:
    """Return a copy of error that lists only the `readings` for which read_cover returns a usable cover.

    Each returned reading is merged with explicit_options.
    """
    if error.has_verified_readings:
        return FileError(str(error), [explicit_options | options for options in error.readings])
    truncation_note = ""
    if len(source.text) > MAX_TRIAL_BYTES:
        source = Source(source.name, source.text[:MAX_TRIAL_BYTES].rpartition(b"\n")[0])
        truncation_note = f" in its first {source.line_count:,} lines"
    suggestions: list[_Suggestion] = []
    for options in error.readings:
        if any(_is_redundant_suggestion(options, suggestion.options) for suggestion in suggestions):
            continue
        try:
            cover = read_cover(source, explicit_options | options)
        except FileError:
            continue
        if cover.community_count and not _has_token(cover, error.rejected_token):
            suggestions.append(_Suggestion(options, cover))
    if suggestions and "format" in suggestions[-1].options:
        # The fallback format="lines" is suggested last, and must remain after truncation.
        del suggestions[MAX_SUGGESTION_COUNT - 1 : -1]
    else:
        del suggestions[MAX_SUGGESTION_COUNT:]
    descriptions = "; or ".join(_format_suggestion(suggestion, truncation_note) for suggestion in suggestions)
    message = f"{error}. Read it with {descriptions}" if suggestions else str(error)
    return FileError(message, [explicit_options | suggestion.options for suggestion in suggestions])


def _has_token(cover: IncidenceMatrix, token: str | None) -> bool:
    """Return whether token is a node ID or a community name of cover."""
    return token is not None and token in [
        *convert_to_list(get_node_ids(cover)),
        *convert_to_list(get_community_names(cover)),
    ]


def _is_redundant_suggestion(options: ReadOptions, verified_options: ReadOptions) -> bool:
    """Return whether options equals verified_options, or both set only skip_fields."""
    return options == verified_options or options.keys() == verified_options.keys() == {"skip_fields"}


def _format_suggestion(suggestion: _Suggestion, truncation_note: str) -> str:
    """Return the command-line flags, a summary of the cover and the keyword arguments of suggestion."""
    options = {name: value for name, value in suggestion.options.items() if (name, value) != ("skip_fields", 0)}
    flags = " ".join(_format_flags(name, value) for name, value in options.items())
    keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
    cover = suggestion.cover
    summary = f"{cover.community_count:,} communities of {cover.node_count:,} nodes{truncation_note}"
    return f"{flags}: {summary}, starting with {_format_first_members(cover)} ({keywords})"


def _format_first_members(cover: IncidenceMatrix) -> str:
    """Return up to _MAX_PREVIEW_MEMBER_COUNT members of community 0, followed by "..." if it has more."""
    node_indices = cover.get_community(0)
    node_ids = convert_to_list(take_ids(cover.ids, node_indices[:_MAX_PREVIEW_MEMBER_COUNT]))
    ellipsis = " ..." if len(node_indices) > _MAX_PREVIEW_MEMBER_COUNT else ""
    return " ".join(map(reprlib.repr, node_ids)) + ellipsis


def _format_flags(option_name: str, value: Any) -> str:
    """Return the command-line flag for an option, repeated for each item if value is a list."""
    if isinstance(value, list):
        return " ".join(_format_flags(option_name, item) for item in value)
    if option_name == "columns":
        text = ",".join(map(_format_column, value))
    elif option_name.endswith("delimiter"):
        text = DELIMITER_NAMES.get(value, value or "none")
    else:
        text = str(value)
    # argparse parses a separate argument that starts with "-" as a flag, unless it is a number.
    separator = "=" if text.startswith("-") and not isinstance(value, int) else " "
    return f"--{option_name.replace('_', '-')}{separator}{shlex.quote(text)}"


def _format_column(column: Column) -> str:
    if isinstance(column, slice):
        return f"{column.start}:{column.stop or ''}"
    return "#" if column is None else str(column)
