"""Rejects a headerless file that has punctuation among its IDs, and suggests options that exclude the punctuation."""

from __future__ import annotations

import re
from itertools import chain, takewhile
from typing import Any

from ..parsing.layout import convert_to_field_slice
from ..parsing.row_reader import FieldSelection, read_fields
from ..parsing.source import ReadOptions
from .sample import (
    MAX_TOKEN_LENGTH,
    MIN_LINE_COUNT,
    ColumnPair,
    Sample,
    get_token_types,
    has_only_integers,
    is_majority,
)

MAX_PUNCTUATION_SCAN_LENGTH = 99
MAX_TABLE_FIELD_COUNT = 30  # The number of columns of a headerless table that are candidates for `readings`.
MAX_COLUMN_PAIR_COUNT = 3

# The alternatives are an unclosed bracket, an unopened bracket, a list, a "key:" or "key=", and an arrow or a rule.
_PUNCTUATION_TOKEN_PATTERN = re.compile(r"[\[{(][^\]})]*|[^\[{(]*[\]})]|[\[{].*|.*[:=]|[-=>|`*_]+")


def _is_punctuation_token(token: Any) -> bool:
    return isinstance(token, str) and bool(_PUNCTUATION_TOKEN_PATTERN.fullmatch(token[:MAX_PUNCTUATION_SCAN_LENGTH]))


def check_no_punctuation_tokens(sample: Sample) -> None:
    """Raise FileError for log output such as `Modularity: 0.42`, or for a placeholder such as USEARCH's `*`."""
    line_numbers = (line.number for line in sample.lines)
    for line_number, row in [*zip(line_numbers, sample.head_rows, strict=False), sample.last_row]:
        for token in row:
            if _is_punctuation_token(token) and token not in sample.options.ignore:
                message = (
                    f"{token[:MAX_TOKEN_LENGTH]!r} is not a plausible ID. Exclude it with columns, skip_lines or"
                    " ignore, or start its line with # if that is a comment"
                )
                readings = _suggest_exclusions(sample, token, row)
                raise sample.source.create_error(line_number, message, *readings).reject_token(token)


def _suggest_exclusions(sample: Sample, token: str, token_row: list[Any]) -> list[ReadOptions]:
    """Return options that exclude `token`, which may be a separator, a placeholder, or part of a title or summary."""
    rows = sample.head_rows
    is_symbol = not any(map(str.isalnum, token))
    if is_symbol and len(rows) > 1 and all(row[1:2] == [token] for row in rows):
        return _suggest_keyed_lists(sample)

    title_rows = list(takewhile(lambda row: not has_only_integers(row), rows))
    if token_row in title_rows and not is_majority(len(title_rows), len(rows)):
        return [{"skip_lines": sample.lines[len(title_rows) - 1].number}]
    if is_symbol:
        return [*_suggest_column_pairs(sample), {"ignore": token}]

    # `ignore` applies to every line, so it can exclude a summary only if that has no token type of the members.
    member_types = get_token_types(chain.from_iterable(row for row in rows if row != token_row))
    is_summary = token.endswith((":", "=")) and member_types.isdisjoint(get_token_types(token_row))
    return [{"ignore": token_row}] if is_summary else []


def _suggest_keyed_lists(sample: Sample) -> list[ReadOptions]:
    """Return both column orders for rows such as `0 -> 1 2`, the more likely first."""
    key_column = sample.options.skip_fields
    list_columns = slice(key_column + 2, None)
    column_pairs = [(list_columns, key_column), (key_column, list_columns)]
    selections = [FieldSelection(convert_to_field_slice(key_column)), FieldSelection(list_columns)]
    if ColumnPair(*read_fields(sample.source, sample.dialect, selections)).has_node_keys:
        column_pairs.reverse()
    return [{"columns": column_pair, "skip_fields": 0} for column_pair in column_pairs]


def _suggest_column_pairs(sample: Sample) -> list[ReadOptions]:
    """Return the plausible `columns` if the file is a headerless table, as the .uc files of USEARCH are."""
    rows = sample.parse_rows(sample.dialect, len(sample.lines), MAX_TABLE_FIELD_COUNT)
    if len(rows) < MIN_LINE_COUNT or len(set(map(len, rows))) > 1:
        return []
    columns = {
        k: column for k, column in enumerate(zip(*rows, strict=True)) if not any(map(_is_punctuation_token, column))
    }
    distinct_counts = {k: len(set(column)) for k, column in columns.items()}
    node_column = max(columns, key=lambda k: (distinct_counts[k], not has_only_integers(columns[k])), default=None)
    if node_column is None:
        return []

    def rank_label_column(k: int) -> tuple[int, bool]:
        """Return a sort key that prefers the fewest labels per node, and then integer labels."""
        membership_count = len(set(zip(columns[node_column], columns[k], strict=True)))
        return membership_count, not has_only_integers(columns[k])

    label_columns = [k for k in columns if 1 < distinct_counts[k] < distinct_counts[node_column]]
    label_columns.sort(key=rank_label_column)
    return [{"columns": (node_column, k), "skip_fields": 0} for k in label_columns[:MAX_COLUMN_PAIR_COUNT]]
