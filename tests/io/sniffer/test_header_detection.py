"""Tests the detection of a table's header row."""

import pytest

from tests.io.sniffer.helpers import (
    ANY_ERROR,
    LABELS_FORMAT,
    LINES_FORMAT,
    MEMBERSHIPS_FORMAT,
    TABLE_FORMAT,
    assert_outcome_matches,
    build_cover_text,
    build_lines,
    format_case_id,
    read_cover_from_text,
)

HEADER_CASES = [
    (build_lines(11, lambda k: "A title") + "node,cluster\n1,0\n2,0\n", TABLE_FORMAT),
    (build_lines(12, lambda k: "A title") + "node,cluster\n1,0\n2,0\n", ANY_ERROR),
    ("My results\nnode cluster\n1 0\n2 0\n", TABLE_FORMAT),
    ("My results\nnode,cluster\nann,x\nbo,x\n", TABLE_FORMAT),
    ("cluster,x\nann,bo\ncy,di\n", LINES_FORMAT),
    ("gene,x\nann,bo\ncy,di\n", LINES_FORMAT),
    ("gene,group\nann,bo\ncy,di\n", "all distinct"),
    ("who,team\n1,0\n2,0\n3,1\n4,1\n", TABLE_FORMAT),
    ("who,team\n" + build_lines(6, lambda k: f"{'abcdef'[k]},{'xy'[k % 2]}"), "may be a header.*--skip-lines 1"),
    (build_lines(6, lambda k: f"{'abcdef'[k]},{'xy'[k % 2]}"), MEMBERSHIPS_FORMAT),
    ("a,w\nb,x\nc,y\nd,y\n", MEMBERSHIPS_FORMAT),
    ("# node cluster\n1 0\n2 0\n3 1\n", TABLE_FORMAT),
    ("# node,cluster\nAnn Lee,0\nBo,0\n", r"\[\['Ann Lee', 'Bo'\]\]"),
    ("# node cluster\n" + build_cover_text(4), LINES_FORMAT),
    ("# large cluster\n10 20\n30 40\n50 60\n", LINES_FORMAT),
    ("# cluster\n10\n30\n50\n", LINES_FORMAT),
    ("cluster\n1 2\n2\n2\n", ANY_ERROR),
    ("cluster\ncluster\nnoise\nnoise\n", LABELS_FORMAT),
    ("id,cluster,score\n1,0,0.5\n2\n", "expected at least 2 fields"),
]


@pytest.mark.parametrize(("text", "expected_pattern"), HEADER_CASES, ids=format_case_id)
def test_header_detection_selects_format_or_raises(tmp_path, text, expected_pattern):
    assert_outcome_matches(tmp_path, text, expected_pattern)


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}])
def test_comment_before_first_row_is_skipped(tmp_path, options):
    text = "% made by x, v2\nTP53,1\nEGFR,1\nMYC,2\n"
    cover = read_cover_from_text(tmp_path, text, columns=(0, 1), **options)
    assert list(cover) == [["TP53", "EGFR"], ["MYC"]]
