"""Tests the detection of lists and item delimiters within fields."""

import json

import pytest

from fastonmi._cli import main
from tests.io.sniffer.helpers import (
    LINES_FORMAT,
    assert_outcome_matches,
    build_lines,
    format_case_id,
    get_error_readings,
    read_cover_from_text,
)

LIST_CASES = [
    ("node,communities\n1,red;blue\n2,red\n", r"^table \[\[1, 2\], \[1\]\]"),
    ("node,communities\n1,c1 c2\n2,c1\n", r"^table \[\[1, 2\], \[1\]\]"),
    ('node,community\n1,"1,2"\n2,1\n', r"^table \[\[1, 2\], \[1\]\]"),
    ('node,community\n1,"1,1"\n2,1\n', "a single ID or a list"),
    ('node,leiden\n1,"1,2"\n2,1\n', "a single ID or a list"),
    ("node,cluster\nAnn Lee,0\nBo Wu,1\n", r"^table \[\['Ann Lee'\]"),
    ("node,cluster\nA1;A2,0\nB1,1\n", "a single ID or a list"),
    ("node,cluster\nA1;A2,0\nB1,1\nC1,2\n", r"^table \[\['A1;A2'\]"),
    ('node,cluster\n"(0, 1)",0\n"(0, 2)",0\n', r"^table \[\['\(0, 1\)'"),
    ("node,cluster\na[1],0\nb[1],0\n", r"^table \[\['a\[1\]'"),
    ("cluster,members\n0,MYC JUN\n1,FOS ATM\n", r"^table \[\['MYC', 'JUN'\]"),
    ("cluster,members\n0," + ";".join(f"G{k}" for k in range(200)) + "\n", r"^table \[\['G0', 'G1'"),
    ("x\ty\nA\tG1 G2\nB\tG3 G4\nC\tG5 G6\nD\tG7 G8\n", "--item-delimiter space"),
    (build_lines(6, lambda k: f"n{k}\tc{k % 2},c2"), "a node ID or a community name"),
    ("1|2|3\n4|5\n", r"^lines \[\[1, 2, 3\]"),
    ("a|b|c\nd|e\n", "may be a delimiter"),
    ("a|b c d\ne f\n", LINES_FORMAT),
    ('"1,234"\n"5,678"\n', r"^lines \[\[1, 234\]"),
    ("0> 1:0.5 2 3\n1> 4 5\n", r"^lines \[\[1, 2, 3\]"),
]


@pytest.mark.parametrize(("text", "expected_pattern"), LIST_CASES, ids=format_case_id)
def test_list_detection_selects_item_delimiter_or_raises(tmp_path, text, expected_pattern):
    assert_outcome_matches(tmp_path, text, expected_pattern)


@pytest.mark.parametrize("item_template", ["gene (v{})", "GO: term {}", "x[{}]"])
def test_list_detection_is_independent_of_list_length(tmp_path, item_template):
    for list_length in range(2, 60):
        expected = [[item_template.format(offset + k) for k in range(list_length)] for offset in (0, 100)]
        text = "community,members\n" + "".join(f'{index},"{members}"\n' for index, members in enumerate(expected))
        assert list(read_cover_from_text(tmp_path, text)) == expected


def test_list_column_with_one_scalar_suggests_item_delimiter(tmp_path):
    text = "node,community\n1,\"['a', 'b']\"\n2,['a']\n3,-1\n"
    assert get_error_readings(tmp_path, text)[0] == {"item_delimiter": ","}


@pytest.mark.parametrize("labels", [("(0, 1)", "(1, 0)"), ("[0, 10]", "[10, 20]"), ("{ids: [3]}", "{ids: [4]}")])
def test_list_like_labels_suggest_empty_item_delimiter(tmp_path, labels):
    text = "node,cluster\n" + "".join(f'n{k},"{labels[k % 2]}"\n' for k in range(6))
    assert get_error_readings(tmp_path, text)[-1] == {"item_delimiter": ""}
    assert read_cover_from_text(tmp_path, text, item_delimiter="").names == list(labels)


@pytest.mark.parametrize("flag_value", ["", "none", "none,none"])
def test_item_delimiter_flag_disables_list_detection(tmp_path, capsys, flag_value):
    path = tmp_path / "a.csv"
    path.write_text('node,cluster\na,"(0, 1)"\nb,"(1, 0)"\nc,"(1, 1)"\n')
    assert main([str(path), str(path), "--item-delimiter", flag_value, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["truth_communities"] == 3
