"""Tests of FileError.readings, the options that an error suggests for an ambiguous file."""

import pickle
import shlex

import pytest

import fastonmi as fo
from fastonmi._cli import main
from tests.io.samples import EXPORTED_TABLES
from tests.io.sniffer.helpers import build_cover_text
from tests.io.utils import (
    COVER,
    PARTITION,
    format_membership_rows,
    format_parameter_id,
    format_table,
    write_and_read_cover,
)
from tests.utils import DATA_DIRECTORY
from tests.utils.assertions import convert_to_sorted_sets


def get_suggestions(directory, text):
    """Assert that reading text raises ValueError, and return the suggestions in the error message."""
    with pytest.raises(ValueError, match="Read it with") as error:
        write_and_read_cover(directory, text)
    return str(error.value).partition("Read it with ")[2].split("; or ")


@pytest.mark.parametrize(
    ("text", "pattern", "options", "expected"),
    [
        ("a 1 2 3 4\nb 4 5 6\nc 7 8\n", "different ID pattern", {"skip_fields": 1}, COVER),
        (format_membership_rows("{community} {node}"), "two fields", {"columns": (1, 0), "skip_fields": 0}, COVER),
        (
            "id,cluster,module\n" + format_membership_rows("{node},0,{community}"),
            "columns are ambiguous",
            {"columns": ("id", "module")},
            COVER,
        ),
        (
            "source,target\n" + format_membership_rows("{node},{community}"),
            "edge list",
            {"columns": ("source", "target")},
            COVER,
        ),
        ("7,7,7,8,8\n", "duplicate fields", {"format": "labels"}, PARTITION),
        ("Mr. Hi\n" * 3 + "Officer\n" * 2, "may be labels", {"format": "labels", "delimiter": ","}, PARTITION),
        ("0,1\n0,5\n1,5\n2,5\n3,6\n4,6\n", "pandas", {"skip_lines": 1}, PARTITION),
        ("0,a,0\n1,b,0\n2,c,0\n3,d,1\n", "skip_fields", {"skip_fields": 1}, [["a", "b", "c"], ["d"]]),
        ("a b c\nd,e\n", "either may be part of an ID", {"delimiter": ","}, [["a b c"], ["d", "e"]]),
        ("node,cluster\n0,c1\n1,c1;c2\n", "a single ID or a list", {"item_delimiter": ";"}, [[0, 1], [1]]),
        (
            '{"0": [1, 2], "1": [2, 3], "2": [1, 3]}',
            "node IDs or community names",
            {"format": "json"},
            [[1, 2], [2, 3], [1, 3]],
        ),
    ],
)
def test_ambiguous_layout_error_suggests_valid_options(tmp_path, text, pattern, options, expected):
    with pytest.raises(ValueError, match=rf"cover\.txt(:\d+)?: .*{pattern}") as error:
        write_and_read_cover(tmp_path, text)
    assert options in error.value.readings
    assert pickle.loads(pickle.dumps(error.value)).readings == error.value.readings
    actual = write_and_read_cover(tmp_path, text, **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize("table_name", EXPORTED_TABLES)
def test_exported_table_layout_is_detected_or_suggested(tmp_path, table_name):
    text, expected = EXPORTED_TABLES[table_name]
    try:
        candidate_covers = [write_and_read_cover(tmp_path, text)]
    except ValueError as error:
        candidate_covers = [write_and_read_cover(tmp_path, text, **options) for options in error.readings]
    assert convert_to_sorted_sets(expected) in map(convert_to_sorted_sets, candidate_covers)


def test_suggestion_contains_flags_counts_and_keywords(tmp_path):
    assert get_suggestions(tmp_path, "1 2 3 4 5 a\n4 5 6 b\n7 8 c\n") == [
        "--columns '0:-1,#': 3 communities of 8 nodes, starting with 1 2 3 4 ... (columns=(slice(0, -1, None), None))",
        "--format lines: 3 communities of 11 nodes, starting with 1 2 3 4 ... (format='lines')",
    ]


def test_suggestion_names_delimiter_and_quotes_string_ids(tmp_path):
    suggestions = get_suggestions(tmp_path, "a b c d\nd,e\n")
    assert suggestions[0] == "--delimiter comma: 2 communities of 3 nodes, starting with 'a b c d' (delimiter=',')"


def test_suggestion_does_not_truncate_four_members(tmp_path):
    suggestions = get_suggestions(tmp_path, "a 1 2 3 4\nb 4 5 6\nc 7 8\n")
    assert "starting with 1 2 3 4 (" in suggestions[0]


def test_suggestion_formats_open_ended_column_slice(tmp_path):
    suggestions = get_suggestions(tmp_path, "Group\tcat\tdog\nA\tG1, G2\tG3, G4\nB\tG5, G6\tG7, G8\n")
    assert suggestions[0].startswith("--columns '1:,#'")


def test_suggestion_count_is_limited_to_three(tmp_path):
    text = format_table(
        "cell,cluster_1,cluster_2,cluster_3,cluster_4", lambda i: f"c{i},{i % 2},{i % 3},{i % 4},{i % 5}"
    )
    flags = [suggestion.partition(":")[0] for suggestion in get_suggestions(tmp_path, text)]
    assert flags == [f"--columns cell,cluster_{i}" for i in (1, 2, 3)]


def test_suggestions_are_verified_on_prefix_of_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr("fastonmi._io.suggestions.MAX_TRIAL_BYTES", 20)
    suggestions = get_suggestions(tmp_path, "a 1 2 3 4\nb 4 5 6\nc 7 8\n")
    assert "2 communities of 6 nodes in its first 2 lines" in suggestions[0]


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [
        ("hash_header.tsv", "GEN1 GEN4 GEN7 GEN10 GEN13\nGEN2 GEN5 GEN8 GEN11\nGEN3 GEN6 GEN9\nGEN12 GEN14"),
        ("placeholder_cells.uc", "seq1 seq4 seq7 seq10 seq13\nseq2 seq5 seq8 seq11\nseq3 seq6 seq9\nseq12 seq14"),
        ("name_size_comma_list.txt", "KAP1 KAP2 LOM3 ZED9\nLOM3 RIX1 RIX2\nTUV4 TUV5\nKAP1 WEX7 WEX8 WEX9 ZED9"),
        ("mcl_native.cls", "0 3 6 9 12\n1 4 7 10\n2 5 8\n11 13"),
    ],
    ids=format_parameter_id,
)
def test_first_suggestion_reads_exported_file(file_name, expected):
    path = DATA_DIRECTORY / file_name
    with pytest.raises(ValueError, match="Read it with") as error:
        fo.read_cover(path)
    actual = [set(map(str, members)) for members in fo.read_cover(path, **error.value.readings[0])]
    assert actual == [set(line.split()) for line in expected.splitlines()]
    flags = str(error.value).partition("Read it with ")[2].partition(": ")[0]
    assert main([str(path), str(path), *shlex.split(flags)]) == 0


@pytest.mark.parametrize(
    ("text", "rejected_token"),
    [
        ("0 -> 1 2 3 4\n1 -> 4 5 6\n2 -> 7 8\n", "->"),
        ("1 2 3 4\n4 5 6 *\n7 8 * *\n", "*"),
        ("Found communities:\n1 2 3 4\n4 5 6\n7 8\n", "communities:"),
        ("[INFO] started\n1 2 3 4\n4 5 6\n7 8\n", "[INFO]"),
        ("1 2 3 4\n4 5 6\n7 8\nModularity: 0.42\n", "Modularity:"),
        ("node,community\nunit,unit\n" + format_membership_rows("{node},{community}"), "unit"),
        (format_membership_rows("{node} {community} 0.5"), "0.5"),
    ],
    ids=format_parameter_id,
)
def test_suggestions_exclude_rejected_token(tmp_path, text, rejected_token):
    with pytest.raises(ValueError, match="Read it with") as error:
        write_and_read_cover(tmp_path, text)
    covers = [write_and_read_cover(tmp_path, text, **options) for options in error.value.readings]
    assert list(covers[0]) == COVER
    assert all(rejected_token not in cover.nodes + cover.names for cover in covers)


def test_text_row_suggestion_ignores_row_tokens(tmp_path):
    text = build_cover_text(150) + "second run\n" + build_cover_text(2)
    with pytest.raises(ValueError, match="'second' is text among integers") as error:
        write_and_read_cover(tmp_path, text)
    [options] = error.value.readings
    expected = [set(map(int, line.split())) for line in text.splitlines() if line[0].isdigit()]
    assert list(map(set, write_and_read_cover(tmp_path, text, **options))) == expected


def test_suggestions_exclude_options_that_yield_no_community(tmp_path):
    with pytest.raises(ValueError, match="Read it with") as error:
        write_and_read_cover(tmp_path, "node,cluster_a,cluster_b\n1,NA,0\n2,NA,1\n3,NA,1\n")
    assert error.value.readings == [{"columns": ("node", "cluster_b")}]


def test_wrapped_mcl_matrix_error_suggests_no_read_options(tmp_path):
    with pytest.raises(ValueError, match="mcxdump") as error:
        write_and_read_cover(tmp_path, "(mclheader\n)\n(mclmatrix\nbegin\n0 0 1 2\n  3 4 $\n1 5 $\n)\n")
    assert error.value.readings == []
