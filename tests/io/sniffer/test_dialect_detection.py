"""Tests the detection of comments, quoting, delimiters and empty rows in tables."""

import pytest

from tests.io.sniffer.helpers import read_cover_from_text
from tests.utils.assertions import convert_to_sorted_sets


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("node,cluster\n#a,1\n%b,1\n# a remark, too\n#odd\nc,2\n", [["#a", "%b"], ["c"]]),
        ('node,cluster\n"# a",1\n"% b",1\nc,2\n', [["# a", "% b"], ["c"]]),
        ("colour,node,cluster\n#ff0000,1,5\n#00ff00,2,5\n#0000ff,3,6\n", [[1, 2], [3]]),
        ("node,cluster\n1,5\n%not,this\n2,5\n", [[1, 2]]),
        ('"node" "cluster"\n"5\\"" 1\n"a \\"b\\" c" 1\n', [['5"', 'a "b" c']]),
        ('node,cluster\n"C:\\a\\","x"\n"C:\\b\\","x"\n', [["C:\\a\\", "C:\\b\\"]]),
        ("node,cluster\na,T cell\nb,B cell\nc,(not assigned)\nd,T cell\n", [["a", "d"], ["b"], ["c"]]),
        ('node,cluster\na,"[T cell, B cell]"\nb,[B cell]\n', [["a"], ["a", "b"]]),
        ('node,cluster\na,"c(1, 2)"\nb,2\n', [["a"], ["a", "b"]]),
        ('cluster,members\n1,"Ann Lee, Bo Wu"\n2,Cy Ray\n', [["Ann Lee", "Bo Wu"], ["Cy Ray"]]),
        ("cluster,members\n1,Ann Lee;Bo Wu\n2,Cy Ray;a/b c\n", [["Ann Lee", "Bo Wu"], ["Cy Ray", "a/b c"]]),
        ("cluster\n\n5\n\n5\n\n6\n\n", [[0, 1], [2]]),
        ("\ncluster\n5\n5\n6\n\n\n", [[0, 1], [2]]),
    ],
)
def test_table_dialect_is_detected_with_default_options(tmp_path, text, expected):
    assert convert_to_sorted_sets(read_cover_from_text(tmp_path, text)) == convert_to_sorted_sets(expected)


def test_explicit_options_override_dialect_detection(tmp_path):
    text = "title,node,cluster\nRe: mail,a,1\n%20,b,1\nRe: more,c,2\n"
    cover = read_cover_from_text(tmp_path, text, columns=(1, 2), delimiter=",", skip_lines=1)
    assert convert_to_sorted_sets(cover) == [{"a", "b"}, {"c"}]


@pytest.mark.parametrize(
    ("text", "line_number"),
    [("cluster\n5\n\n5\n6\n", 3), ("cluster\n\n5\n5\n", 2), ("cluster\n\n5\n\n\n\n6\n\n6\n", 4)],
)
def test_single_column_table_rejects_blank_line(tmp_path, text, line_number):
    # The row index is the node ID, so skipping a blank line would shift all subsequent IDs.
    with pytest.raises(ValueError, match=f"a.csv:{line_number}: the empty row"):
        read_cover_from_text(tmp_path, text)


def test_table_without_node_column_skips_blank_line(tmp_path):
    cover = read_cover_from_text(tmp_path, "x,cluster\n1,5\n\n2,6\n", columns=(None, "cluster"))
    assert len(cover.nodes) == 2


def test_table_without_node_column_rejects_row_of_empty_fields(tmp_path):
    with pytest.raises(ValueError, match=r"a\.csv:3: the empty row"):
        read_cover_from_text(tmp_path, "x,cluster\n1,5\n,\n2,6\n", columns=(None, "cluster"))
