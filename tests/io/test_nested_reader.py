"""Tests of converting parsed JSON arrays and objects to a cover."""

import json

import pytest

import fastonmi as fo
from tests.io.utils import assert_read_error, format_parameter_id, write_and_read_cover
from tests.utils.assertions import convert_to_sorted_sets

COVER = [[1, 2, 3], [3, 4]]


def write_and_read_json(directory, document, **options):
    """Return the cover read from document, which is serialized as JSON unless it is a str."""
    text = document if isinstance(document, str) else json.dumps(document)
    return write_and_read_cover(directory, text, **options)


def build_json_object(rows):
    """Return a dict that maps the keys "k0", "k1", ... to rows."""
    return {f"k{i}": row for i, row in enumerate(rows)}


@pytest.mark.parametrize(
    ("document", "options", "expected"),
    [
        ({"communities": {"a": [1, 2, 3], "b": [3, 4]}, "sizes": [3, 2]}, {}, COVER),
        ({"communities": COVER, "sizes": [3, 2]}, {}, COVER),
        ({"found": COVER, "seed": 1}, {}, COVER),
        ({"labels": [5, 5, 2], "seed": 1}, {}, [[0, 1], [2]]),
        ({"only": [1, 2, 3]}, {}, [[1, 2, 3]]),
        ({"none": [], "some": [1, 2]}, {}, [[1, 2]]),
        ({"communities": []}, {}, []),
        ([[[0, 0], [0, 1]], [[0, 1], [1, 1], [2, 2]]], {}, [[(0, 0), (0, 1)], [(0, 1), (1, 1), (2, 2)]]),
        ([5, None, 5, 2], {}, [[0, 2], [3]]),
        ({"a": 5, "b": None, "c": 5}, {}, [["a", "c"]]),
        ({"a": 5, "b": 6}, {}, [["a"], ["b"]]),
        ([5, 6, 7], {"format": "lines"}, [[5, 6, 7]]),
        ([5, 6, 7], {"format": "labels"}, [[0], [1], [2]]),
        ([[0], [0, 1], [1]], {"format": "memberships"}, [[0, 1], [1, 2]]),
        ({"a": [0], "b": [0, 1]}, {"format": "memberships"}, [["a", "b"], ["b"]]),
        ([[0.5, 1.5], [2.5, 3.5], [4.5]], {}, [["0.5", "1.5"], ["2.5", "3.5"], ["4.5"]]),
        ({"0": [1, 2, 3], "-1": [15, 16], "1": [3, 4]}, {"ignore": -1}, COVER),
        ({"0": [1, 2, 3, 0], "1": [3, 4]}, {"ignore": 0}, COVER),
        ([["a", 1, 2, 3], ["b", 3, 4]], {"columns": (slice(1, None), None)}, COVER),
    ],
    ids=str,
)
def test_read_cover_converts_json_structures(tmp_path, document, options, expected):
    actual = write_and_read_json(tmp_path, document, **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    ("rows", "attribute_name"),
    [
        ([[7], [7], [8]], "nodes"),
        ([[7], [7]], "names"),
        ([[7], [8], [9]], "names"),
        ([[10, 20], [20, 30], [10, 30]], "names"),
        ([[10], [20, 30, 40], [10, 30, 40]], "names"),
    ],
    ids=str,
)
def test_object_keys_are_detected_as_node_ids_or_community_names(tmp_path, rows, attribute_name):
    document = build_json_object(rows)
    cover = write_and_read_json(tmp_path, document)
    assert list(getattr(cover, attribute_name)) == list(document)


@pytest.mark.parametrize("rows", [[[10, 20]] * 8, [[10], [20, 30], [10, 30]], [[1], [2, 3, 4], [1, 3, 4]]], ids=str)
def test_ambiguous_object_keys_error_suggests_two_formats(tmp_path, rows):
    with pytest.raises(ValueError, match="node IDs or community names") as error:
        write_and_read_json(tmp_path, build_json_object(rows))
    assert error.value.readings == [{"format": "memberships"}, {"format": "json"}]


@pytest.mark.parametrize(
    ("document", "options", "pattern", "expected_suggestions"),
    [
        ([5, 6, 7], {}, "all 3 values are distinct", ["labels", "lines"]),
        ([[0], [0, 1], [1], [1]] * 5, {}, "each node's communities", ["memberships", "json"]),
        ([[node, node % 2] for node in range(9)], {}, r"\(node, community\) records", [(0, 1), (1, 0), "json"]),
        ([{"id": 1, "x": 0, "group": 2}], {}, "columns is required", [("id", "group")]),
        ("[{'id': 1, 'group': 2}]", {}, "columns is required", [("id", "group")]),
        ({"nodes": [{"id": 1, "group": 2}], "links": []}, {}, "columns is required", [("id", "group")]),
        ([{"id": 1, "group": 2}, {"id": 2}], {"columns": ("id", "group")}, "record 1 has no column 'group'", []),
        ([[0.5, 1.5], [2.5, 3.5]], {}, "non-integer numbers", []),
        ({"a": [0, 0, 1, 1], "b": [5, 6, 7, 8]}, {}, "values in a list are duplicates", []),
        ([[[1, 2], [3]], [[1, 2, 3]]], {}, "hierarchy", []),
        ([[1, 2], 3], {}, "expected a list of members; got 3", []),
        ({"a": "1 2 3 4", "b": "4 5 6"}, {}, "a line of a file", []),
        ("7", {"format": "json"}, "got 7", []),
    ],
    ids=lambda value: str(value)[:24],
)
def test_read_cover_rejects_ambiguous_or_invalid_structure(tmp_path, document, options, pattern, expected_suggestions):
    with pytest.raises(ValueError, match=pattern) as error:
        write_and_read_json(tmp_path, document, **options)
    actual_suggestions = [reading.get("format") or reading["columns"] for reading in error.value.readings]
    assert actual_suggestions == expected_suggestions


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ('{"communities": [0, 0, 0, 1], "nodes": [3, 2, 1, 0]}', {}, "values in a list are duplicates"),
        ('{"al": ["x"], "bo": ["x", "y"], "cy": ["y"], "di": ["z"]}', {}, "node IDs or community names"),
        ("[[1, NaN]]", {}, "node ID or label must be .*; got nan"),
        ("[[1, null]]", {}, "node ID or label must be .*; got None"),
        ('{"nodes": {"a": 1}}', {}, "columns is required for a list of records"),
    ],
    ids=format_parameter_id,
)
def test_json_conversion_error_reports_file_name(tmp_path, text, options, pattern):
    assert_read_error(tmp_path, text, options, pattern)


def test_label_array_uses_indices_as_node_ids(tmp_path):
    assert write_and_read_json(tmp_path, [5, None, 5]).nodes == [0, 1, 2]


def test_label_vector_length_check_applies_only_to_json_arrays(tmp_path):
    label_vector = [0, 0, 1, 1]
    array_cover = write_and_read_json(tmp_path, [5, 5, 2])
    with pytest.raises(ValueError, match="must have the same length; got 3 and 4"):
        fo.NMI_max(array_cover, label_vector)
    object_cover = write_and_read_json(tmp_path, {"0": 5, "1": 5, "2": 2})
    assert fo.compare(object_cover, label_vector).nodes == 4
