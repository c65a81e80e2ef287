"""Builds and reads the files of the sniffer tests.

A case of `assert_outcome_matches` is a file's text and a regular expression for the result of reading it. The cases
test both sides of each detection threshold.
"""

import re

import pytest

import fastonmi as fo

LABELS_FORMAT = "^labels"
LINES_FORMAT = "^lines"
MEMBERSHIPS_FORMAT = "^memberships"
TABLE_FORMAT = "^table"
ANY_ERROR = "^ValueError"


def build_lines(line_count, format_line):
    return "".join(f"{format_line(line_index)}\n" for line_index in range(line_count))


def format_members(community_index, size=None):
    """Return distinct pseudorandom node IDs that trigger no sniffer rule. `size` defaults to 3 or 4."""
    size = size or 3 + community_index**2 % 4
    return " ".join(str(1000 + 37 * (11 * community_index + offset) % 997) for offset in range(size))


def build_cover_text(community_count, template="{members}", size=None):
    """Return `template` formatted with `members` and `index`, once for each community."""
    return build_lines(community_count, lambda index: template.format(members=format_members(index, size), index=index))


def format_case_id(value):
    return str(value)[:28]


def read_cover_from_text(directory, text, file_name="a.csv", **options):
    path = directory / file_name
    path.write_text(text, encoding="utf-8")
    return fo.read_cover(path, **options)


def get_error_readings(directory, text, file_name="a.csv"):
    """Assert that reading `text` raises a ValueError that names the file, and return its `readings`."""
    with pytest.raises(ValueError, match=r"a\.\w+") as error_info:
        read_cover_from_text(directory, text, file_name)
    return error_info.value.readings


def assert_outcome_matches(directory, text, expected_pattern):
    """Assert that `expected_pattern` matches "FORMAT COMMUNITIES", or "ValueError: MESSAGE" if `text` is rejected."""
    try:
        cover = read_cover_from_text(directory, text, "a.txt")
        actual_outcome = f"{cover.format} {list(cover)}"
    except ValueError as error:
        actual_outcome = f"ValueError: {error}"
    assert re.search(expected_pattern, actual_outcome), f"{expected_pattern!r} does not match {actual_outcome!r}"
