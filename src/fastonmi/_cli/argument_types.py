"""Parses the values of command-line flags. These functions are the `type` arguments of `add_argument`."""

from __future__ import annotations

import codecs
import csv
import math
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Collection
from typing import Any

from .._alignment.universe import NAMED_UNIVERSES
from .._io.suggestions import DELIMITER_NAMES
from .._read import FORMATS
from .._scores import SCORES
from .._utils.param_validation import Constraint

ValueParser = Callable[[str], Any]

_DELIMITERS_BY_NAME = {name: delimiter for delimiter, name in DELIMITER_NAMES.items()} | {"\\t": "\t"}
_COLUMN_INDEX_PATTERN = r"-?\d+"
_COLUMN_SLICE_PATTERN = r"(-?\d+)?:(-?\d+)?"
_ROW_INDEX_SYMBOL = "#"
_UNNAMED_COLUMN_PATTERN = f"{_COLUMN_INDEX_PATTERN}|{_COLUMN_SLICE_PATTERN}|{_ROW_INDEX_SYMBOL}"


def create_per_side_parser(parse_value: ValueParser) -> Callable[[str], list[Any]]:
    """Return a parser of one value, or of two values as TRUTH,FOUND. It maps an empty value and "auto" to None."""

    def parse_side_values(text: str) -> list[Any]:
        # A lone comma is one value, as in `--delimiter ,`.
        fields = [text] if text in ("", ",") else next(csv.reader([" ".join(text.splitlines())]), [""])
        # A space after the comma indicates one unquoted value that contains a comma, such as `T, naive`.
        has_space_after_comma = any(field.startswith(" ") and field.strip() for field in fields[1:])
        if len(fields) > 2 or has_space_after_comma:
            raise ArgumentTypeError(
                f"must be one value, or two values as TRUTH,FOUND; got {text!r}."
                " Enclose a value that contains a comma in double quotes"
            )
        return [None if field in ("", "auto") else parse_value(field) for field in fields]

    return parse_side_values


def create_number_parser(convert_text: ValueParser, constraint: Constraint) -> ValueParser:
    """Return a parser of numbers that satisfy `constraint`, the constraint of the equivalent Python parameter."""

    def parse_number(text: str) -> Any:
        try:
            value = convert_text(text)
            if constraint.is_satisfied(value):
                return value
        except ValueError:
            pass
        raise ArgumentTypeError(f"must be {constraint.description}; got {text!r}")

    return parse_number


def parse_logarithm_base(text: str) -> float:
    return math.e if text == "e" else float(text)


def _parse_choice(text: str, choices: Collection[str]) -> str:
    if text not in choices:
        raise ArgumentTypeError(f"must be one of {', '.join(choices)}; got {text!r}")
    return text


def parse_format(text: str) -> str:
    return _parse_choice(text, FORMATS)


def parse_delimiter(text: str) -> str:
    return text if len(text) == 1 else _DELIMITERS_BY_NAME[_parse_choice(text, _DELIMITERS_BY_NAME)]


def _parse_item_delimiter(text: str) -> str:
    return "" if text == "none" else parse_delimiter(text)


def parse_item_delimiters(text: str) -> list[Any]:
    """Return the `item_delimiter` of each side. An empty `text` and the value "none" mean `item_delimiter=""`.

    The value "none" is required in TRUTH,FOUND, where an empty value selects detection.
    """
    return create_per_side_parser(_parse_item_delimiter)(text or "none")


def parse_encoding(text: str) -> str:
    try:
        return codecs.lookup(text).name
    except LookupError:
        raise ArgumentTypeError(f"must be the name of a text encoding; got {text!r}") from None


def parse_level(text: str) -> int | str:
    if text == "all":
        return text
    if not re.fullmatch(r"-1|[1-9]\d*", text):
        raise ArgumentTypeError(f"must be a positive integer, -1 or all; got {text!r}")
    return int(text)


def parse_columns(text: str) -> list[Any] | None:
    """Parse NODE,COMMUNITY. An integer is a column index, unless the other column is specified by name."""
    if not text:
        return None
    fields = text.split(",")
    if len(fields) != 2:
        raise ArgumentTypeError(f"must be two columns as NODE,COMMUNITY; got {text!r}")
    has_column_name = not all(re.fullmatch(_UNNAMED_COLUMN_PATTERN, field) for field in fields)
    return [_parse_column(field, has_column_name) for field in fields]


def _parse_column(text: str, has_column_name: bool) -> str | int | slice | None:
    if re.fullmatch(_COLUMN_SLICE_PATTERN, text):
        return slice(*(int(bound) if bound else None for bound in text.split(":")))
    if text == _ROW_INDEX_SYMBOL:
        return None
    return text if has_column_name else int(text)


def parse_universe(text: str) -> str:
    if text in NAMED_UNIVERSES or text.isdecimal() or os.path.exists(text):
        return text
    raise ArgumentTypeError(
        f"must be {', '.join(NAMED_UNIVERSES)}, a node count or the path of an existing file of node IDs; got {text!r}"
    )


def parse_score_names(text: str) -> list[str]:
    if text == "all":
        return list(SCORES)
    return [_parse_choice(score_name.strip().lower(), SCORES) for score_name in text.split(",")]
