"""Reads a file as McDaid's onmi does: each line is a community, and each whitespace-separated token is a node ID."""

from __future__ import annotations

import re

import numpy as np

from .._adapters.builders import build_from_ragged, shift_ids
from .._cover import Cover, wrap_incidence
from .._io.parsing.source import Source, load_source
from .._kernels.core.id_types import Array
from .._kernels.ingest.flatten import RaggedArray, flatten_array
from .._kernels.ingest.string_table import factorize_arrow_strings
from .._utils.param_validation import normalize_workers

_WHITESPACE = b" \t\n\v\f"  # load_source converts carriage returns to newlines.
_CONTENT_BYTE_TABLE = bytes(byte not in _WHITESPACE for byte in range(256))
_MAX_INTEGER_DIGITS = 18  # Any integer with this many digits fits in int64.
# Each integer has exactly one spelling that matches, so distinct tokens such as 2, 02 and 2.0 remain distinct IDs.
_CANONICAL_INTEGER_PATTERN = re.compile(f"0|-?[1-9][0-9]{{0,{_MAX_INTEGER_DIGITS - 1}}}")


def read_onmi_cover(
    path: str | Source, *, encoding: str = "utf-8", shift: int = 0, workers: int | None = None
) -> Cover:
    """Read the cover at `path`, without comments, headers, quoting or missing values.

    A token in canonical integer form becomes an int, so that `shift` and the off-by-one check apply to it.
    """
    incidence = build_from_ragged(_tokenize_lines(load_source(path, encoding).text), normalize_workers(workers))
    return wrap_incidence(shift_ids(incidence, shift) if shift else incidence, "lines")


def _tokenize_lines(text: bytes) -> RaggedArray:
    """Return the node IDs of `text`, with one row per line."""
    text_bytes = np.frombuffer(text, np.uint8)
    is_content = np.frombuffer(text.translate(_CONTENT_BYTE_TABLE), bool)
    token_boundaries = np.flatnonzero(np.diff(is_content, prepend=False, append=False))
    token_starts = token_boundaries[::2]
    token_lengths = token_boundaries[1::2] - token_starts
    line_ends = np.flatnonzero(text_bytes == ord("\n"))
    indptr = np.concatenate([[0], np.searchsorted(token_starts, line_ends), [len(token_starts)]])

    has_only_digits = not text.translate(None, b"0123456789" + _WHITESPACE)
    if has_only_digits and _has_canonical_digits(text_bytes[token_starts], token_lengths):
        return flatten_array(np.fromstring(text, np.int64, len(token_starts), sep=" "), indptr)

    token_offsets = np.concatenate([[0], np.cumsum(token_lengths, dtype=np.int64)])
    token_indices, distinct_tokens = factorize_arrow_strings(text_bytes[is_content], token_offsets)
    node_ids = [
        int(token) if _CANONICAL_INTEGER_PATTERN.fullmatch(token) else token for token in distinct_tokens.tolist()
    ]
    ragged = flatten_array(token_indices, indptr)
    # Two StringArray objects are aligned faster than two lists.
    ragged.set_ids(node_ids if int in map(type, node_ids) else distinct_tokens)
    return ragged


def _has_canonical_digits(first_digits: Array, digit_counts: Array) -> bool:
    """Return whether no token has a leading zero or more than _MAX_INTEGER_DIGITS digits."""
    has_leading_zero = (digit_counts[first_digits == ord("0")] > 1).any()
    return not has_leading_zero and digit_counts.max(initial=0) <= _MAX_INTEGER_DIGITS
