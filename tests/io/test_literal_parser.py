"""Tests of parsing JSON text, JSON Lines and printed Python literals."""

import pytest

from tests.io.utils import assert_read_error, format_parameter_id, write_and_read_cover
from tests.utils.assertions import convert_to_sorted_sets

COVER = [[1, 2, 3], [3, 4]]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("{1, 2, 3}", {}, [[1, 2, 3]]),
        ("{0, 1}\n" * 9, {}, [[0, 1]] * 9),
        ("{'a': [1, 2, 3],\n 'b': [3, 4]}", {}, COVER),
        ("[1 [2\n", {"format": "lines", "item_delimiter": ";", "delimiter": "["}, [[1, 2]]),
        ("['a' 'b c']\n[np.str_('d')]\n", {}, [["a", "b c"], ["d"]]),
        ("0 ['Ann Lee', 'Bo']\n1 ['Cy']\n", {}, [["Ann Lee", "Bo"], ["Cy"]]),
        ("a,\"['T cell', 'NK']\"\nb,['NK']\nc,[]\n", {"format": "memberships"}, [["a"], ["a", "b"]]),
        ("Group 0: [9]\nCommunity 0 (3 nodes): [1, 2, 3]\nCommunity 1 (2 nodes): [3, 4]\n", {"skip_lines": 1}, COVER),
        ("('Ann Lee', 0)\n('Bo', 0)\n('Cy', 1)\n", {"columns": (0, 1)}, [["Ann Lee", "Bo"], ["Cy"]]),
        ("(0, 1)\ta\n(1, 1)\ta\n", {"columns": (0, 1)}, [["(0, 1)", "(1, 1)"]]),
        ("[0],a\n[1],a\n", {"columns": (0, 1), "delimiter": ","}, [[0, 1]]),
        ('[["a", 1], ["b", NaN]]', {"columns": (0, 1)}, [["a"]]),
        ('{"n": 1, "c": [7, 8]}\n{"n": 2, "c": null}\n{"n": 3, "c": 7}\n', {"columns": ("n", "c")}, [[1, 3], [1]]),
    ],
    ids=str,
)
def test_read_cover_parses_bracketed_literals(tmp_path, text, options, expected):
    actual = write_and_read_cover(tmp_path, text, **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("[[1, 2],\n[3", ":2: invalid JSON"),
        ("[" * 100_000, "nesting depth of the lists and objects exceeds|invalid JSON"),
    ],
    ids=format_parameter_id,
)
def test_read_cover_rejects_unclosed_brackets(tmp_path, text, pattern):
    assert_read_error(tmp_path, text, {}, pattern)


def test_syntax_error_line_number_includes_skipped_lines(tmp_path):
    with pytest.raises(ValueError, match=":3: invalid JSON") as error:
        write_and_read_cover(tmp_path, "title\n[[1, 2],\n[3", skip_lines=1)
    assert error.value.readings == []
