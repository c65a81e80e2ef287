"""Tests the detection of label vectors and key columns in headerless files."""

import json

import pytest

from tests.io.sniffer.helpers import (
    LINES_FORMAT,
    MEMBERSHIPS_FORMAT,
    assert_outcome_matches,
    build_cover_text,
    build_lines,
    format_case_id,
    get_error_readings,
    read_cover_from_text,
)

KEY_CASES = [
    ("T cell\nNK\n" * 2, "may be labels"),
    ("T cell\nNK\nNK\nB cell\nx y\n", "^(?!.*may be labels)"),
    ("1\n2\n" * 5 + "1 2\n", "labels of one node"),
    ("1\n2\n" * 4 + "1\n1 2\n", LINES_FORMAT),
    (build_lines(10, lambda k: k) + "1 2 3\n", LINES_FORMAT),
    ("1\n2\n" * 5 + build_cover_text(8), LINES_FORMAT),
    ("0 0\n1 0\n2 1\n0 0\n1 0\n", "Louvain"),
    ("0 0\n1 0\n0 1\n1 1\n", "either may be the node ID"),
    ("1\t[1]\n2\t[2]\n3\t[2]\n", MEMBERSHIPS_FORMAT),
    ("5\t1 2\n6\t2 3\n7\t3\n", "a node ID or a community name"),
    ("1\t0 1\n2\t1 2\n3\t2\n", "a node ID or a community name"),
    ("a [1, 2, 3]\nb [4, 5]\n", "^circles"),
    ("0: 1 2\n1: 2 3\n2: 1 3\n", LINES_FORMAT),
    ("0: 1\n1: 2 3\n2: 1 3\n", "a node ID or a community name"),
    ("0: 7\n1: 8\n2: 9\n", LINES_FORMAT),
    ("0: 1\n1: 2 3 4 5 6 7 8 9 1\n", LINES_FORMAT),
    (build_lines(12, lambda k: f"{k}: 1 2"), MEMBERSHIPS_FORMAT),
    ("10 0\n11 0\n12 1\n13 1\n14\n", MEMBERSHIPS_FORMAT),
    ("a 5\nb 5\nc 9\nd 9\ne\n", MEMBERSHIPS_FORMAT),
    ("10 5\n11 5\n12 9\n13 9\n14\n", "remaining fields its communities"),
    ("a\tb\na\tc\nd\te\n", r"^table \[\['b', 'c'\], \['e'\]\]"),
    ("x 1\nx 2\ny 3\n", r"^table \[\[1, 2\], \[3\]\]"),
    ("a b\na c\nd e\n", r"either may be the node ID.*with --columns 1,0"),
    ("a b\nb c\nc a\n", r"either may be the node ID.*with --format memberships"),
    ("a 5\nb 7\nc 9\n", "either may be the node ID"),
    (build_lines(24, lambda k: f"n{k} {5 + 2 * (k % 2)}") + "n24 5 7\n", MEMBERSHIPS_FORMAT),
    (build_lines(24, lambda k: f"{k + 50} {5 + 2 * (k % 2)}") + "80 5 7\n", "remaining fields its communities"),
    (build_lines(24, lambda k: f"{k + 50} {k % 2} 2"), "remaining fields its communities"),
    (build_lines(20, lambda k: f"{k + 50} {k % 10} {(k + 1) % 10} {(k + 3) % 10}"), "remaining fields its communities"),
    (build_lines(19, lambda k: f"{k + 50} {k % 10} {(k + 1) % 10} {(k + 3) % 10}"), LINES_FORMAT),
    (build_lines(20, lambda k: f"{(7 * k + 5) % 20} {k % 10} {(k + 1) % 10} {(k + 3) % 10}"), LINES_FORMAT),
]


@pytest.mark.parametrize(("text", "expected_pattern"), KEY_CASES, ids=format_case_id)
def test_key_detection_selects_format_or_raises(tmp_path, text, expected_pattern):
    assert_outcome_matches(tmp_path, text, expected_pattern)


def test_json_node_label_pairs_suggest_columns(tmp_path):
    memberships = [[node, node % 7] for node in range(10, 20)]
    assert get_error_readings(tmp_path, json.dumps(memberships), "a.json")[0] == {"columns": (0, 1)}


def test_json_disjoint_pairs_are_read_as_communities(tmp_path):
    assert len(read_cover_from_text(tmp_path, "[[0, 1], [2, 3], [4, 5]]", "a.json")) == 3
