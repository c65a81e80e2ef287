"""Tests of building a cover from rows under a known layout."""

import csv
import io

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.io.samples import SAMPLES
from tests.io.utils import assert_read_error, format_parameter_id, write_and_read_cover
from tests.utils.assertions import convert_to_sorted_sets

INTEGER_ITEMS = ("0", "1", "2", "3")
STRING_ITEMS = ("a", "b b", 'c"', "d,e", "07")
FIELDS = st.lists(st.sampled_from(INTEGER_ITEMS + STRING_ITEMS), max_size=3).map(";".join)
TABLES = st.lists(st.lists(FIELDS, min_size=3, max_size=6).filter(any), min_size=1)
COLUMN_SELECTORS = st.none() | st.integers(0, 2) | st.builds(slice, st.integers(-3, 3), st.none() | st.integers(-3, 4))


def extract_ids(row_index, row, selector):
    """Return the IDs in row[selector], where selector is an index or a slice, or [row_index] if it is None."""
    if selector is None:
        return [row_index]
    fields = row[selector] if isinstance(selector, slice) else [row[selector]]
    items = [item for field in fields for item in field.split(";") if item]
    return [int(item) if item in INTEGER_ITEMS else item for item in items]


def build_reference_cover(table, node_selector, community_selector):
    """Return the nonempty communities of table, computed in pure Python."""
    members_by_label = {}
    for row_index, row in enumerate(table):
        for label in extract_ids(row_index, row, community_selector):
            members_by_label.setdefault(label, set()).update(extract_ids(row_index, row, node_selector))
    return [members for members in members_by_label.values() if members]


@given(TABLES, COLUMN_SELECTORS, COLUMN_SELECTORS, st.sampled_from(",\t|"))
def test_row_reader_matches_reference_implementation(tmp_path, table, node_selector, community_selector, delimiter):
    columns = (node_selector, community_selector)
    expected = build_reference_cover(table, *columns)
    assume(expected and columns != (None, None))
    csv_buffer = io.StringIO()
    csv.writer(csv_buffer, delimiter=delimiter).writerows([["a title"], *table])
    options = {"columns": columns, "delimiter": delimiter, "item_delimiter": ";", "skip_lines": 1}
    actual = write_and_read_cover(tmp_path, csv_buffer.getvalue(), **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("a\nb\n", {"skip_fields": 1}, ":1: no row contains a node ID with format='lines'"),
        ("node,community\n1,2\n,3\n", {}, r":3: the row has the community labels \[3\], but its node field is empty"),
    ],
    ids=format_parameter_id,
)
def test_missing_node_error_reports_line_number(tmp_path, text, options, pattern):
    assert_read_error(tmp_path, text, options, pattern)


@pytest.mark.parametrize(
    "text", ["1\nNA\n1\n", "1\nnan\n1\n", "id,cluster\n0,a\n1,\n2,a\n", "id,cluster\n0,1\n1\n2,1\n"]
)
def test_node_with_missing_label_is_listed_without_membership(tmp_path, text):
    cover = write_and_read_cover(tmp_path, text)
    assert list(cover) == [[0, 2]]
    assert sorted(cover.nodes) == [0, 1, 2]


def test_read_cover_preserves_community_names(tmp_path):
    gmt_text, _ = SAMPLES["sets.gmt"]
    assert write_and_read_cover(tmp_path, gmt_text, "a.gmt").names == ["set 1", "set 2"]
    assert write_and_read_cover(tmp_path, "5: 1 2\n9: 3 4 5\n").names == [5, 9]
    assert write_and_read_cover(tmp_path, 'id,cluster\n1,"NA"\n2,EU\n').names == ["NA", "EU"]
