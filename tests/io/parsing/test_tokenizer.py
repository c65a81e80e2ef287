"""Tests of splitting rows into fields."""

import csv
import random

import pytest

import fastonmi as fo
from fastonmi._io.parsing.tokenizer import inspect_text
from tests.io.utils import assert_read_error, format_parameter_id


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ('1 2\n\n3 "4\n', {}, ":3: unterminated quoted field"),
        ("id,name,community\n1,Lee, A,3\n2,Bo,3\n", {}, ":2: expected at most 3 fields, as in the header; got 4"),
        ("0: 1 2\n3 4\n", {}, ":2: expected a name prefix"),
        ("1 2 3\n4\n", {"skip_fields": 2}, ":2: expected at least 2 fields; got 1"),
        ("a b c\n", {"format": "gmt"}, ":1: expected at least 2 fields; got 1"),
    ],
    ids=format_parameter_id,
)
def test_malformed_row_error_reports_line_number(tmp_path, text, options, pattern):
    assert_read_error(tmp_path, text, options, pattern)


@pytest.mark.parametrize("seed", range(20))
def test_skipping_unselected_fields_matches_csv_module(tmp_path, seed):
    rng = random.Random(seed)
    field_choices = ["", "7", "0.12345678901234567", "x" * 70, *rng.sample(["a,b", 'a"b', "a\nb", "a\tb", "a b"], 2)]
    node_column, community_column = rng.sample(range(40), 2)
    rows = [[f"column{k}" for k in range(40)]]
    for node in range(30):
        row = rng.choices(field_choices, [30, 30, 30, 5, 1, 1], k=40)
        row[node_column], row[community_column] = node, node % 3
        rows.append(row)
    delimiter = rng.choice(",\t")
    with open(tmp_path / "a.csv", "w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    columns = f"column{node_column}", f"column{community_column}"
    actual = fo.read_cover(tmp_path / "a.csv", columns=columns, delimiter=delimiter)
    assert list(actual) == [list(range(k, 30, 3)) for k in range(3)]


def test_skipping_unselected_fields_detects_excess_field(tmp_path):
    header = ",".join(["node", "cluster", *(f"x{k}" for k in range(40))])
    (tmp_path / "a.csv").write_text(f"{header}\n" + "1,0" + ",123" * 40 + "\n2,0" + ",123" * 41 + "," * 80 + "\n")
    with pytest.raises(ValueError, match=":3: expected at most 42 fields"):
        fo.read_cover(tmp_path / "a.csv")


@pytest.mark.parametrize("special_byte", [b"", b"\0", b"\r", b"\x80"])
@pytest.mark.parametrize("line_count", [0, 1, 224, 1000])
def test_inspect_text_counts_newlines_and_detects_special_bytes(special_byte, line_count):
    assert inspect_text(b"\n" * line_count + special_byte) == (line_count, not special_byte)
