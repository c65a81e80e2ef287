"""Follows each hint that an error of read_cover states in prose. test_suggestions.py covers the `readings`."""

import json
import re
from typing import NamedTuple

import numpy as np
import pytest

import fastonmi as fo
from tests.io.sniffer.helpers import build_cover_text
from tests.io.utils import COVER, PARTITION, format_membership_rows, write_and_read_cover
from tests.utils.assertions import convert_to_sorted_sets

LINES = "1 2 3 4\n4 5 6\n7 8\n"
MEMBERSHIP_ROWS = format_membership_rows("{node},{community}")
LABEL_ROWS = "0,0\n1,0\n2,0\n3,1\n4,1\n"
LONG_TEXT = build_cover_text(150)
LONG_COVER = [list(map(int, line.split())) for line in LONG_TEXT.splitlines()]


class EditCase(NamedTuple):
    """A rejected file, and the regular expression substitution that follows its hint."""

    text: str
    pattern: str
    replacement: str
    expected: list


EDIT_CASES_BY_HINT = {
    "start its line with #": EditCase(LINES + "Nodes: 8\n", "Nodes", "# Nodes", COVER),
    "a title or a comment, start it with #": EditCase("Louvain found\n" + LINES, "Louvain", "# Louvain", COVER),
    "If the line is a comment, start it with #": EditCase(
        LONG_TEXT + "run 2\n5 6\n", "run", "# run", [*LONG_COVER, [5, 6]]
    ),
    "Start those lines with #": EditCase("4\n1 2 3 4\n3\n4 5 6\n2\n7 8\n", r"(?m)^(\d)$", r"# \1", COVER),
    "Write each community on one line": EditCase("1\n2\n3\n4\n\n4\n5\n6\n\n7\n8\n", r"\n(?=\d)(?<!\n\n)", " ", COVER),
    "Keep only one level": EditCase(LABEL_ROWS + "0,0\n1,0\n", r"0,0\n1,0\n$", "", PARTITION),
    "keep only one level": EditCase("[[[1, 2, 3, 4], [4, 5, 6], [7, 8]], [[1, 9]]]", r"^\[|, \[\[1, 9.*", "", COVER),
    "Correct or remove its row": EditCase(f"node,community\n{MEMBERSHIP_ROWS}note,0\n", "note,0\n", "", COVER),
    "Remove it if it is a total": EditCase("id,cluster\na,1\nb,1\nTotal,2\n", "Total,2\n", "", [["a", "b"]]),
    "move it before another row": EditCase("id,cluster\na,1\nTotal,1\n", "(a,1\n)(.*\n)", r"\2\1", [["a", "Total"]]),
    "write NA if it denotes a node": EditCase("cluster\n0\n0\n\n1\n1\n", "\n\n", "\nNA\n", [[0, 1], [3, 4]]),
    "or else remove it": EditCase("cluster\n0\n0\n\n1\n1\n", "\n\n", "\n", [[0, 1], [2, 3]]),
    "Remove the rows with low weights": EditCase(
        "node,community,weight\na,0,0.9\na,1,0.1\nb,0,0.1\nb,1,0.9\n", r".*0\.1\n", "", [["a"], ["b"]]
    ),
    "Keep the rows of one layer": EditCase(
        "node,layer,community\n1,x,0\n2,x,0\n3,x,1\n1,y,0\n2,y,1\n3,y,1\n", ".*,y,.*\n", "", [[1, 2], [3]]
    ),
    "Save that list in a separate file": EditCase(
        '{"a": [0, 0, 0, 1, 1], "b": [0, 0, 1, 1, 1]}', r'^\{"a": |, "b.*', "", PARTITION
    ),
}
# Each value is the content of a rejected file, the options that raise the error, those of the hint, and the cover.
OPTION_CASES_BY_HINT = {
    "pass encoding=": (LINES.encode("utf-16"), {}, {"encoding": "utf-16"}, COVER),
    "pass zero-based indices in columns": (MEMBERSHIP_ROWS, {"format": "table"}, {"columns": (0, 1)}, COVER),
    "Omit level": (LINES, {"level": 1}, {}, COVER),
    "pass columns if it is a node ID": ("id,cluster\n1,0\nx,0\n", {}, {"columns": ("id", "cluster")}, [[1, "x"]]),
    "pass format='lines'": (LONG_TEXT + "x 2\n5 6\n", {}, {"format": "lines"}, [*LONG_COVER, ["x", 2], [5, 6]]),
    "pass item_delimiter=''": (
        "a\tb\tc,d,e\nf\tg\th,i\n",
        {},
        {"item_delimiter": ""},
        [["a", "b", "c,d,e"], ["f", "g", "h,i"]],
    ),
    "require level instead of columns": (
        "path,flow,name,node_id\n1:1,0.5,a,5\n1:2,0.25,b,6\n2:1,0.25,c,7\n",
        {"columns": ("node_id", "path")},
        {"level": 1},
        [[5, 6], [7]],
    ),
}


@pytest.mark.parametrize("hint", EDIT_CASES_BY_HINT)
def test_read_cover_returns_expected_cover_after_hinted_file_edit(tmp_path, hint):
    case = EDIT_CASES_BY_HINT[hint]
    with pytest.raises(ValueError, match=re.escape(hint)):
        write_and_read_cover(tmp_path, case.text)
    actual = write_and_read_cover(tmp_path, re.sub(case.pattern, case.replacement, case.text))
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(case.expected)


@pytest.mark.parametrize("hint", OPTION_CASES_BY_HINT)
def test_read_cover_returns_expected_cover_with_hinted_options(tmp_path, hint):
    content, rejected_options, hinted_options, expected = OPTION_CASES_BY_HINT[hint]
    with pytest.raises(ValueError, match=re.escape(hint)):
        write_and_read_cover(tmp_path, content, **rejected_options)
    assert list(map(set, write_and_read_cover(tmp_path, content, **hinted_options))) == list(map(set, expected))


@pytest.mark.parametrize(
    ("text", "load_matrix", "threshold"),
    [
        ("1 0 0\n1 0 0\n1 0 0\n0 0 1\n0 0 1\n", np.loadtxt, None),
        ("0.9 0.1\n0.8 0.2\n0.7 0.3\n0.4 0.6\n0.1 0.9\n", np.loadtxt, 0.5),
        (
            "[[0.9, 0.1], [0.8, 0.2], [0.7, 0.3], [0.4, 0.6], [0.1, 0.9]]",
            lambda path: json.loads(path.read_text()),
            0.5,
        ),
    ],
    ids=["binary", "weights", "json"],
)
def test_from_matrix_hint_returns_expected_cover(tmp_path, text, load_matrix, threshold):
    with pytest.raises(ValueError, match=r"Cover\.from_matrix"):
        write_and_read_cover(tmp_path, text)
    matrix = load_matrix(tmp_path / "cover.txt")
    assert list(fo.Cover.from_matrix(matrix, nodes="rows", threshold=threshold)) == PARTITION
