"""Tests the detection of titles, counts and other metadata among the members of a headerless file."""

import pytest

from tests.io.sniffer.helpers import (
    LABELS_FORMAT,
    LINES_FORMAT,
    assert_outcome_matches,
    build_cover_text,
    build_lines,
    format_case_id,
    format_members,
    get_error_readings,
)

METADATA_CASES = [
    ("One\nTwo\n" + build_cover_text(3), "a title.*--skip-lines 2"),
    ("noise\n1\nnoise\n2\n1\n", LABELS_FORMAT),
    ("Title\n1\n2\n1\n", "a title"),
    ("ann g1\ng2 7 x.1 Y\ng3 g4\ng5 g6 g7\n", LINES_FORMAT),
    ("0,1\n0,5\n1,5\n", "pandas"),
    ("0,1\n21,5\n22,5\n", "pandas"),
    ("0,1,2\n0,5,6\n3,7,8\n", LINES_FORMAT),
    ("0,1\n0,5\n0,6\n", "either may be the node ID"),
    (build_lines(3, lambda k: f"Node {k + 5} in {k % 2}"), "same word.*--columns 1,3"),
    (build_lines(3, lambda k: f"hub a{k} b{k}"), "same word"),
    ("2\n" + build_cover_text(2, size=10), "membership count"),
    ("2\n" + build_cover_text(2, size=9), LINES_FORMAT),
    ("20\n" + build_cover_text(2, size=10), "membership count"),
    ("20 2 20\n" + build_cover_text(2, size=10), "membership count"),
    ("20 2 20 2\n" + build_cover_text(2, size=10), LINES_FORMAT),
    ("3\n" + build_cover_text(2, size=10) + "7\n", "membership count"),
    ("21\n" + build_cover_text(2, size=10) + "7\n", LINES_FORMAT),
    ("23\n" + build_cover_text(2, size=10), LINES_FORMAT),
    (build_cover_text(2, "Community {index}\n{members}"), "every other line"),
    ("Group\na b c\nGroup\nd e f\n", "every other line"),
    ("Group x\na b c\nGroup y\nd e f\n", "every other line"),
    ("1\n2\n3\n4\n\n4\n5\n6\n", "blocks"),
    ("1\n2\n1\n4\n\n4\n5\n6\n", LABELS_FORMAT),
    ("C1 1 2\nC2 3\n", "different ID pattern"),
    ("1 a B2\n2 C d4e\n", "different ID pattern"),
    (build_lines(6, lambda k: f"M{k} {'abcdef'[k]} G{k}x"), "different ID pattern"),
    (build_lines(6, lambda k: f"{4 + k % 3} {format_members(k, 3 + k % 3)}"), "may be the community size"),
    (build_lines(6, lambda k: f"{1 + k % 3} {format_members(k, 3 + k % 3)}"), "may be the community size"),
    (build_cover_text(10, "7 {members}"), "constant value 7"),
    (build_cover_text(9, "7 {members}"), LINES_FORMAT),
    ("9\n" + build_cover_text(3, "{members} -1"), "--ignore -1 --skip-lines 1"),
    (build_cover_text(3, "{members} -1"), "--ignore -1:"),
    (build_lines(4, lambda k: " ".join(map(str, range(k + 1, 25, 4)))), LINES_FORMAT),
    (build_lines(4, lambda k: " ".join(map(str, [k + 1, *range(k + 30, 55, 4)]))), "may be the row index"),
    (build_lines(6, lambda k: f"{20 - k} {19 - k} {(6, 4, 2)[k // 2]}"), "label of an edge"),
    (build_lines(6, lambda k: f"{20 - k} {19 - k} {(7, 4, 2)[k // 2]}"), LINES_FORMAT),
    (build_lines(6, lambda k: f"{20 - k} {19 - k} {(6, 4, 2, 1, 2, 4)[k]}"), LINES_FORMAT),
    (build_lines(5, lambda k: f"{20 - k} {19 - k} {(4, 2)[k // 3]}"), LINES_FORMAT),
    ("0 1 1 0 1\n", "may be padding or labels"),
    ("0 1 1 0\n", LINES_FORMAT),
    ("5 7 7 5 7\n9 9 5 7 5\n", "may be padding or labels"),
    ("e-mail x.y\nfile.txt re-do e-book\na.b c.d\n", LINES_FORMAT),
]


@pytest.mark.parametrize(("text", "expected_pattern"), METADATA_CASES, ids=format_case_id)
def test_metadata_detection_selects_format_or_raises(tmp_path, text, expected_pattern):
    assert_outcome_matches(tmp_path, text, expected_pattern)


def test_summary_line_error_suggests_no_options(tmp_path):
    # ignore cannot exclude the summary line, because 5 is also a node ID.
    assert get_error_readings(tmp_path, "1 2 3\n4 5\nNodes: 5\n", "a.txt") == []
