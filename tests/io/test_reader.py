"""Tests of reading a file end to end: layout detection, explicit options and error locations."""

import gzip

import pytest

import fastonmi as fo
from tests.io.samples import SAMPLES
from tests.io.utils import assert_read_error, format_membership_rows, format_parameter_id, write_and_read_cover
from tests.utils import DATA_DIRECTORY
from tests.utils.assertions import convert_to_sorted_sets

TEXT_ENCODERS = {
    "LF": str.encode,
    "CRLF with BOM": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CRCRLF (csv.writer on Windows)": lambda text: text.replace("\n", "\r\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n", 1) + " \n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("file_name", SAMPLES)
def test_read_cover_detects_layout_for_all_text_encoders(tmp_path, file_name):
    text, expected = SAMPLES[file_name]
    for encoder_name, encode_text in TEXT_ENCODERS.items():
        # In a single-column table, a blank line can denote a missing label.
        if (file_name, encoder_name) == ("label-column.csv", "blank lines"):
            continue
        actual = write_and_read_cover(tmp_path, encode_text(text), file_name)
        assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected), encoder_name


@pytest.mark.parametrize(
    ("text", "file_name", "options", "expected"),
    [
        ("a\t\tb\n", "a.gmt", {"format": "lines"}, [["a", "b"]]),
        ("a\tb\tc\n", "a.gmt", {"columns": (0, 1)}, [["a"]]),
        ("a\tb\tc\td\n", "a.gmt", {"skip_fields": 1}, [["b", "c", "d"]]),
        ("T cell,NK\nNK,B cell\n", "a.csv", {"format": "labels"}, [[0], [0, 1], [1]]),
        ("1,,0\n2,7,0\n", "a.csv", {"columns": (0, 2)}, [[1, 2]]),
        ("1,,5,6\n2,7,8\n", "a.csv", {"skip_fields": 2, "format": "lines"}, [[5, 6], [8]]),
        ("1 7,0\n2 8,0\n", "a.csv", {"columns": (0, 2)}, [[1, 2]]),
        ("# node module\n1 0\n2 0\n", "a.txt", {"columns": ("node", "module")}, [[1, 2]]),
        ("x,0,1\na,5,7\nb,5,8\n", "a.csv", {"columns": ("x", "0")}, [["a", "b"]]),
        ("0,1\n1,5\n2,5\n", "a.csv", {"columns": ("0", "1")}, [[1, 2]]),
        ("r1\tx\t1\nr2\tx\t2\nr3\ty\t3\n", "a.txt", {"skip_fields": 1}, [[1, 2], [3]]),
        ("node,communities\n1,c1 c2\n2,c1\n", "a.csv", {"delimiter": ","}, [[1], [2]]),
        ("node,cluster\nA1;A2,0\nB1;B2,1\n", "a.csv", {"delimiter": ","}, [["A1;A2"], ["B1;B2"]]),
        (f"1 0\n2 {2**64 - 1}\n3 0\n", "a.txt", {"format": "memberships"}, [[1, 3]]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_explicit_options_override_layout_detection(tmp_path, text, file_name, options, expected):
    actual = write_and_read_cover(tmp_path, text, file_name, **options)
    assert convert_to_sorted_sets(actual) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("T cell\nNK\n", {"format": "labels"}, ":1: .*a space may be part of a label"),
        ("*Vertices 3\n1\n2\n", {}, ":1: the header declares 3 vertices"),
        ("1\n2\n", {"format": "pajek"}, "Vertices"),
        ("id,community\n1,2\nTotal\n", {}, "'Total' is text among integers"),
        ("1,2\n", {"format": "table"}, ":1: no header"),
        ("1 1 0.5\n2 1 0.25\n3 2 2e-05\n", {}, ":1: most lines contain a fraction"),
        ('"1, a title\n3 2 4\n1 1\n2 1\n2 2\n3 2\n', {"skip_fields": 1}, ":1: unterminated quoted field"),
        ("1 0 1\n2 0 1\n3 0 1\n4 2 1\n5 2 1\n6 2 1\n", {}, ":1: .*format='lines'"),
        (",0,1,2\n0,1,2,3\n1,4,5,6\n", {}, ":1: .*--columns '1:,#'"),
        ("0,1,2\n1,2,3.0\n4,5,\n", {}, ":1: .*pandas"),
        ("0,1\na,0\nb,0\nc,1\nd,1\n", {}, ":1: .*pandas"),
        ("Louvain communities\n1 2 3\n4 5 6\n", {}, ":1: .*start it with #"),
        ("club\na\na\nb\nb\n", {}, ":1: .*header"),
        ("id,size,members\n1,3,a,b,c\n2,2,d,e\n", {"skip_fields": 2}, ":1: .*header"),
        ("1 2 3\n4 5 6\nModularity: 0.42\n", {}, ":3: 'Modularity:' is not a plausible ID"),
        ("0 -> 1 2\n5 -> 3 4\n", {}, ":1: '->' is not a plausible ID"),
        ("Cluster,Size\n1,30\n2,12\n", {}, ":1: the column 'Size'"),
        ("Id,Label\n1,Ann\n2,Bo\n", {}, ":1: the values in column 'Label' are all distinct"),
        ('5 6\n7 "1,234"\n', {}, ":2: the field '1,234'"),
        ("id,cluster\na,1\nTotal,1\n", {}, ":3: the last row"),
        ("1 0 1\n0 1 0\n", {}, "matrix"),
        ("0 0\n1 0\n2 0\n3 1\n4 1\n5 1\n6 2\n7 2\n0 0\n1 0\n2 1\n", {}, ":9: .*Louvain"),
        ("11 12 1\n12 13 1\n11 13 1\n13 14 2\n14 15 2\n13 15 2\n", {}, ":1: the last field"),
        ("%%MatrixMarket\n3 2 4\n1 1\n2 1\n2 2\n3 2\n", {}, ":2: the header is '%%MatrixMarket', and either axis"),
        ("1\n2\n3\n4\n\n4\n5\n6\n\n7\n8\n", {}, ":1: blank lines separate 3 blocks of IDs in the first 9 rows"),
        ("4\n1 2 3 4\n3\n4 5 6\n2\n7 8\n", {}, ":1: every other line"),
        (
            "node,community\n-,-\n" + format_membership_rows("{node},{community}"),
            {},
            ":1: the node '-' is text among integers",
        ),
        ("cluster,members\n1,Ann Lee\n2,Bob Ray\n", {}, "a single ID or a list.*item_delimiter=''"),
        (
            "Cluster1,Cluster2,Cluster3\nTP53,MDM2,ATM\nRB1,BRCA1,EGFR\n",
            {},
            ":1: the node and community columns are ambiguous",
        ),
        ("T cell\nT cell\nB cell\nB cell\nNK\nNK\n", {}, ":1: "),
    ],
    ids=format_parameter_id,
)
def test_layout_detection_error_reports_location(tmp_path, text, options, pattern):
    assert_read_error(tmp_path, text, options, pattern)


def test_shift_applies_only_to_integer_ids(tmp_path):
    integer_cover = write_and_read_cover(tmp_path, "1 2\n3 4 5\n", shift=-1)
    assert list(integer_cover) == [[0, 1], [2, 3, 4]]
    mixed_id_cover = write_and_read_cover(tmp_path, f"a 2\n{2**63 - 1} b c\n", shift=1)
    assert list(mixed_id_cover) == [["a", 3], [2**63, "b", "c"]]


def test_shift_converts_pajek_vertices_to_zero_based_ids(tmp_path):
    cover = write_and_read_cover(tmp_path, "*Vertices 3\n1\n1\n2\n", shift=-1)
    assert fo.VI(cover, [7, 7, 8]) == 0


def test_shift_rejects_cover_without_integer_ids(tmp_path):
    assert_read_error(tmp_path, "a b\nc d e\n", {"shift": 1}, "no node ID is an integer")


def test_table_format_overrides_cnl_suffix(tmp_path):
    assert list(write_and_read_cover(tmp_path, "node,cluster\n1,0\n2,0\n", "a.cnl", format="table")) == [[1, 2]]
    with pytest.raises(ValueError, match="no header"):
        write_and_read_cover(tmp_path, "1 2\n", "a.cnl", format="table")


@pytest.mark.parametrize(
    ("file_name", "options", "expected"),
    [
        (
            "hash_header.tsv",
            {"columns": ("protein name", "Cluster Number")},
            [[f"GEN{k}" for k in numbers] for numbers in ((1, 4, 7, 10, 13), (2, 5, 8, 11), (3, 6, 9), (12, 14))],
        ),
        ("python2_lists_integer_keys.txt", {}, [[11, 14, 17, 20, 23], [12, 15, 18, 23], [13, 16, 19], [21, 22]]),
    ],
)
def test_read_cover_parses_exported_file(file_name, options, expected):
    assert list(fo.read_cover(DATA_DIRECTORY / file_name, **options)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\t[1L, 2L, 3L]\nb\t[4L]\n", [[1, 2, 3], [4]]),
        ("a\t[]\nb\t[u'x', u'y']\n", [["x", "y"]]),
        ("[u'a' u'b']\n[u'c']\n", [["a", "b"], ["c"]]),
        ("cluster;members\n0;[u'a', u'u']\n1;[u'c']\n", [["a", "u"], ["c"]]),
    ],
)
def test_read_cover_parses_python_2_literals(tmp_path, text, expected):
    assert list(write_and_read_cover(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1:3", "c(1, 3)", "integer(0)", "7"], [[1, 2, 3], [1, 3], [7]]),
        (["3:1", "integer(0)", "-1:0"], [[1, 2, 3], [-1, 0]]),
        (["c(1:2, 9)", "numeric(0)"], [[1, 2, 9]]),
        (['c(""a"", ""1:3"")', "character(0)", "1:2"], [["a", "1:3"], ["1:2"]]),
        (["1:3", "4:6"], [["1:3"], ["4:6"]]),
    ],
)
@pytest.mark.parametrize("options", [{}, {"columns": ("members", "cluster"), "item_delimiter": ","}])
def test_r_ranges_are_expanded_only_in_column_with_numeric_vector(tmp_path, cells, expected, options):
    text = "cluster,members\n" + "".join(f'{k},"{cell}"\n' for k, cell in enumerate(cells))
    assert convert_to_sorted_sets(write_and_read_cover(tmp_path, text, **options)) == convert_to_sorted_sets(expected)


def test_r_ranges_are_expanded_in_headerless_memberships(tmp_path):
    cover = write_and_read_cover(tmp_path, "a\t1:2\nb\tc(1, 3)\nc\tinteger(0)\n", format="memberships")
    assert (list(cover), cover.nodes) == ([["a", "b"], ["a"], ["b"]], ["a", "b", "c"])
