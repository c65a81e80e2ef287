"""Detects and parses JSON, JSON Lines and printed Python literals."""

from __future__ import annotations

import re
from itertools import filterfalse
from typing import Any

from .parsing.id_parser import parse_id
from .parsing.layout import Dialect, LayoutOptions
from .parsing.source import FileError, ReadOptions, Source
from .parsing.tokenizer import Tokenizer
from .sniffer.dialect_detection import NAME_PREFIX_PATTERN

_MAX_LINE_PREFIX_BYTES = 200  # is_nested_format inspects only this prefix of the first row.
_CONTAINER_START_PATTERN = re.compile(r"\s*(frozenset|set|array|tensor)?[\[{(]")
_JSON_OBJECT_START_PATTERN = re.compile(r'\s*\{\s*"[^"]*"\s*:')
# Python 2 prints the suffix L after a long integer, and the prefix u before a string.
_INTEGER_CONTAINER_PATTERN = re.compile(r"[\[{(][0-9,\s]*(?:(?<=\d)L[0-9,\s]*)*[\]})]")
_CONSTRUCTOR_CALL_PATTERN = re.compile(r"(?:frozenset|set|array|tensor|np\.u?int\d+|np\.str_)\(([^()]*)\)")
# Group 1 is a string literal. Group 2 matches if only whitespace separates it from the next string literal.
_STRING_LITERAL_PATTERN = re.compile(r"""('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)(\s*(?=u?['"]))?""")
_KEY_AND_LIST_PATTERN = re.compile(r"""\s*([^\s\[{(,;:]+)[\s,;]+("?)(\[.*\])\2\s*""")
# A list of string literals requires this parser, because Tokenizer would split the strings at spaces and commas.
_KEY_AND_STRING_LIST_PATTERN = re.compile(r"""\s*[^\s\[{(,;:]+[\s,;]+"?\[(u?['"]|\d+L\b)""")
_KEY_AND_EMPTY_LIST_PATTERN = re.compile(r"""\s*[^\s\[{(,;:]+[\s,;]+"?\[\]"?\s*""")
_RECORD_LIST_START_PATTERN = re.compile(r"""\s*(\[\s*([\[{(]|$)|\{\s*(["']|$))""")
_SINGLE_RECORD_PATTERN = re.compile(r"\s*[\[(][^\[\]()]*[\])],?\s*")
_BRACKETED_TITLE_PATTERN = re.compile(r"\s*[\[({][A-Za-z]{2}")
_FIRST_NUMERIC_ROW_PATTERN = re.compile(rb"^[ \t]*\d", re.MULTILINE)
_MCL_ROWS_PATTERN = re.compile(rb"^begin\s*?\n(?=(?:[ \t]*\d[\d \t]*\$[ \t]*\n)+\)\s*(?:#.*\s*)*\Z)", re.MULTILINE)


class JsonObject(list[tuple[Any, Any]]):
    """A JSON object as a list of (key, value) pairs, which unlike a dict preserves duplicate keys."""


def is_nested_format(source: Source, options: LayoutOptions) -> bool:
    """Return whether source must be parsed with parse_document instead of being tokenized into fields."""
    allows_nesting = options.columns or options.format in (None, "lines", "memberships", "labels")
    if not allows_nesting or options.skip_fields or options.item_delimiter:
        return options.format == "json"
    if source.suffix == ".json":
        return True
    tokenizer = Tokenizer(source.text, Dialect(skip_lines=options.skip_lines or 0))
    line_prefixes = (
        source.text[start : min(end, start + _MAX_LINE_PREFIX_BYTES)].decode(errors="ignore")
        for start, end in iter(tokenizer.read_next_line, None)
    )
    # A key with an empty list does not reveal the syntax of the items.
    first_line = next(filterfalse(_KEY_AND_EMPTY_LIST_PATTERN.fullmatch, line_prefixes), "")
    if options.columns:
        if options.delimiter:
            return False
        return bool(_RECORD_LIST_START_PATTERN.match(first_line) or _SINGLE_RECORD_PATTERN.fullmatch(first_line))
    _, literal = _split_name_prefix(first_line)
    return bool(_CONTAINER_START_PATTERN.match(literal) or _KEY_AND_STRING_LIST_PATTERN.match(first_line))


def _split_name_prefix(line: str) -> tuple[str | None, str]:
    """Return (name, remainder) if line starts with a prefix such as `name:`, and otherwise (None, line)."""
    match = NAME_PREFIX_PATTERN.match(line)
    return (match[2], line[match.end() :]) if match else (None, line)


def _split_key_prefix(line: str) -> tuple[str | None, str]:
    """Return (key, literal) if line has the form `key [...]` or `key: ...`, and otherwise (None, line)."""
    match = _KEY_AND_LIST_PATTERN.fullmatch(line)
    return (match[1], match[3]) if match else _split_name_prefix(line)


def _parse_json(text: str | bytes) -> Any:
    import json

    return json.loads(text, object_pairs_hook=JsonObject, parse_float=parse_id)


def parse_document(source: Source, skip_lines: int) -> Any:
    """Parse source as JSON or else as Python literals. If both fail, raise FileError with the JSON syntax error."""
    try:
        return _parse_json(source.text.split(b"\n", skip_lines)[-1])
    except ValueError as error:
        line_number = getattr(error, "lineno", 1) + skip_lines
        json_error = source.create_error(line_number, f"invalid JSON: {getattr(error, 'msg', error)}")
    line_bounds = iter(Tokenizer(source.text, Dialect(skip_lines=skip_lines)).read_next_line, None)
    lines = [source.text[start:end].decode() for start, end in line_bounds]
    # Try one literal per line, and then a single literal that spans all lines.
    for keyed_literals in (list(map(_split_key_prefix, lines)), [_split_name_prefix("".join(lines))]):
        keys = [key for key, _ in keyed_literals if key]
        try:
            values = [_parse_literal(literal) for _, literal in keyed_literals]
        except (ValueError, SyntaxError, TypeError, MemoryError):
            continue
        if len(keys) == len(values):
            return JsonObject(zip(keys, values, strict=True))
        return values[0] if len(values) == 1 and not isinstance(values[0], set) else values
    if lines and source.suffix != ".json" and _BRACKETED_TITLE_PATTERN.match(lines[0]):
        raise _create_bracketed_title_error(source, lines[0], json_error)
    raise json_error


def _create_bracketed_title_error(source: Source, first_line: str, json_error: FileError) -> FileError:
    """Return the error for a file that starts with a bracket and a word, as log output and MCL's matrices do."""
    if not first_line.lstrip().startswith("(mclheader"):
        row_match = _FIRST_NUMERIC_ROW_PATTERN.search(source.text)
        readings = [{"skip_lines": source.text.count(b"\n", 0, row_match.start())}] if row_match else []
        return FileError(str(json_error), readings)
    message = (
        "the first line starts with '(mclheader'. In MCL's native format, a header precedes the communities, and each"
        " has an index and the terminator '$'"
    )
    if rows_match := _MCL_ROWS_PATTERN.search(source.text):
        skip_lines = source.text.count(b"\n", 0, rows_match.end())
        options: ReadOptions = {"format": "lines", "skip_lines": skip_lines, "skip_fields": 1, "ignore": ["$", ")"]}
        return source.create_error(None, message, options)
    return source.create_error(None, f"{message}, and may span several lines. Convert the file with mcxdump -icl")


def _append_missing_comma(string_match: re.Match[str]) -> str:
    return string_match[1] if string_match[2] is None else f"{string_match[1]},"


def _parse_literal(literal: str) -> Any:
    """Parse a JSON object or a printed Python container."""
    import ast

    if _JSON_OBJECT_START_PATTERN.match(literal):
        return _parse_json(literal)
    literal = _CONSTRUCTOR_CALL_PATTERN.sub(r"\1", literal.strip())
    if _INTEGER_CONTAINER_PATTERN.fullmatch(literal):  # This fast path avoids ast.literal_eval for most lines.
        integers = list(map(int, literal[1:-1].replace(",", " ").replace("L", " ").split()))
        return set(integers) if literal[0] == "{" else integers
    # NumPy prints arrays without commas, and ast.literal_eval would concatenate adjacent string literals.
    value = ast.literal_eval(_STRING_LITERAL_PATTERN.sub(_append_missing_comma, literal))
    return JsonObject(value.items()) if isinstance(value, dict) else value
