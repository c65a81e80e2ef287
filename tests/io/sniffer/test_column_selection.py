"""Tests the selection of a table's node column and community column."""

import pytest

from tests.io.sniffer.helpers import (
    TABLE_FORMAT,
    assert_outcome_matches,
    build_lines,
    format_case_id,
    read_cover_from_text,
)

TABLE_CASES = [
    (",leiden\n" + build_lines(3, lambda k: f"c{k},{k}"), TABLE_FORMAT),
    (",x\n" + build_lines(3, lambda k: f"c{k},{k + 1}"), TABLE_FORMAT),
    (",x\n" + build_lines(3, lambda k: f"c{k},{k + 2}"), "all distinct"),
    (",x\nc0,7\n", TABLE_FORMAT),
    (',x\n0,"[1, 2]"\n1,[3]\n', "communities or members"),
    ('id,label\n0,"[1, 2]"\n1,[1]\n', TABLE_FORMAT),
    (',members\n0,"[1, 2]"\n1,[3]\n', r"^table \[\[1, 2\], \[3\]\]"),
    ("x,node\n" + build_lines(4, lambda k: f"{k},{k % 2}"), r"^table \[\[0\], \[1\], \[0\], \[1\]\]"),
    ("x,cluster\n" + build_lines(8, lambda k: f"{k % 2},{k // 4}"), TABLE_FORMAT),
    ("x,cluster\n" + build_lines(9, lambda k: f"{k % 2},{k // 4}"), "columns are ambiguous"),
    ("id,run,x\n" + build_lines(6, lambda k: f"c{k},1,{k % 2}"), r"^table \[\['c0', 'c2', 'c4'\]"),
    ("id,flow,x\n" + build_lines(6, lambda k: f"c{k},0.{k % 3 + 1},{k % 2}"), r"^table \[\['c0', 'c2', 'c4'\]"),
    (",x,cluster\n" + build_lines(6, lambda k: f"{k},{k + 10},{k % 2}"), r"^table \[\[10, 12, 14\]"),
    (",x,y,cluster\n" + build_lines(6, lambda k: f"{k},{k + 10},{k + 20},{k % 2}"), "columns are ambiguous"),
    ("x,y,cluster\n" + build_lines(6, lambda k: f"{k + 10},{k % 3},{k % 2}"), r"^table \[\[10, 12, 14\]"),
    ("x,y,cluster\n" + build_lines(6, lambda k: f"{k % 3},{k + 10},{k % 2}"), "columns are ambiguous"),
    ("x,y,cluster\n" + build_lines(6, lambda k: f"{k + 10},c{k},{k % 2}"), r"^table \[\['c0', 'c2', 'c4'\]"),
    ("x,id,cluster\n" + build_lines(6, lambda k: f"c{k},{k + 10},{k % 2}"), r"^table \[\[10, 12, 14\]"),
    ("id,x,cluster\n1,a,0\n2,b,0\n3,c\n", TABLE_FORMAT),
    ("node,cluster\n1,0\n1,0\n2,1\n", TABLE_FORMAT),
    ("node,x,cluster\n1,a,0\n1,a,0\n2,b,1\n", TABLE_FORMAT),
    ('node,x,communities\n1,a,"0,1"\n1,b,0\n2,b,1\n', TABLE_FORMAT),
    ("# node_id module flow\n1 1 0.3\n1 1 0.2\n2 2 0.5\n", TABLE_FORMAT),
    ("node,cluster\n1,0\n,\n,,\n2,0\n", TABLE_FORMAT),
    ("node,x,cluster\n1,a,0\n,b,\n2,c,0\n", TABLE_FORMAT),
]


@pytest.mark.parametrize(("text", "expected_pattern"), TABLE_CASES, ids=format_case_id)
def test_column_selection_selects_columns_or_raises(tmp_path, text, expected_pattern):
    assert_outcome_matches(tmp_path, text, expected_pattern)


def test_column_selection_rejects_dense_weight_table(tmp_path):
    with pytest.raises(ValueError, match="table of weights"):
        read_cover_from_text(tmp_path, "node,community,weight\na,0,0.99\na,1,0.01\nb,0,0.02\nb,1,0.98\n")
