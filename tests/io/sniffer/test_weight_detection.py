"""Tests that weights in a file are neither dropped nor read as labels, and that each hint gives the correct cover."""

import random
import re

import numpy as np
import pytest

import fastonmi as fo
from tests.io.sniffer.helpers import build_lines, read_cover_from_text
from tests.utils.assertions import convert_to_sorted_sets

WEIGHTS = np.array([[0.9, 0.1, 0], [0.6, 0.7, 0], [0.2, 0.8, 0], [0.1, 0.3, 1], [0.25, 0.125, 1]])
WEIGHT_COVER = [[0, 1], [1, 2], [3, 4]]
PARTITION = [list(range(k, 12, 4)) for k in range(4)]


def format_top_two_rows(header, high_weight="0.9", low_weight="0.1", delimiter=","):
    """Return two rows per node: its community in PARTITION with high_weight, and the next one with low_weight."""
    rows = [header.split(",")]
    for node in range(12):
        rows += [[node, node % 4, high_weight], [node, (node + 1) % 4, low_weight]]
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def evaluate_hint(path, method_name, **variables):
    """Evaluate the call of Cover.<method_name> in the error that read_cover raises for path."""
    with pytest.raises(ValueError, match=method_name) as error:
        fo.read_cover(path)
    call = re.search(rf"Cover\.{method_name}\(.*?\)(?=[.;] |$)", str(error.value))[0]
    return eval(call, {"Cover": fo.Cover, "numpy": np, "path": path, **variables})


@pytest.mark.parametrize(
    "text",
    [
        format_top_two_rows("node,community,weight"),
        format_top_two_rows("node,community,p", "9e-01", "1e-05"),
        format_top_two_rows("node,community,score", "9", "1"),
        format_top_two_rows("node,community,x", "0,9", "0,1", ";"),
        format_top_two_rows("node,community,x", "90%", "10%", " "),
        format_top_two_rows("#node,community,weight"),
        format_top_two_rows("node,community,p").replace("0.9", "NA", 2).replace("0.1", "#DIV/0!", 1),
    ],
    ids=["weight", "exponent", "integer", "decimal comma", "percentage", "comment header", "missing values"],
)
def test_unequal_weights_require_columns(tmp_path, text):
    with pytest.raises(ValueError, match="unequal weights") as error:
        read_cover_from_text(tmp_path, text)
    assert error.value.readings[0] == {"columns": ("node", "community")}
    expected = [PARTITION[k] + PARTITION[k - 1] for k in range(4)]
    assert convert_to_sorted_sets(
        read_cover_from_text(tmp_path, text, **error.value.readings[0])
    ) == convert_to_sorted_sets(expected)


def test_weight_column_hint_applies_threshold(tmp_path):
    pd = pytest.importorskip("pandas")
    path = tmp_path / "a.csv"
    path.write_text(format_top_two_rows("node,community,weight"))
    assert list(evaluate_hint(path, "from_memberships", frame=pd.read_csv(path))) == PARTITION


def test_unequal_weights_are_detected_in_last_row(tmp_path):
    text = "node,cluster,weight\n" + build_lines(30_000, lambda k: f"{k},{k % 7},1") + "0,3,0\n"
    with pytest.raises(ValueError, match="unequal weights"):
        read_cover_from_text(tmp_path, text)


def test_read_cover_accepts_one_weighted_row_per_node(tmp_path):
    text = "node,cluster,probability\n" + build_lines(12, lambda k: f"{k},{k % 4},0.{k + 1}")
    assert list(read_cover_from_text(tmp_path, text)) == PARTITION


@pytest.mark.parametrize("seed", range(30))
def test_read_cover_accepts_equal_weights_and_attribute_columns(tmp_path, seed):
    rng = random.Random(seed)
    cover = [rng.sample(range(40), rng.randint(2, 20)) for _ in range(rng.randint(2, 8))]
    pagerank_by_node = [rng.random() for _ in range(40)]
    text = "node,community,weight,pagerank,density\n"
    for k, members in enumerate(cover):
        density = rng.random()
        text += "".join(f"{node},{k},0.5,{pagerank_by_node[node]},{density}\n" for node in members)
    assert convert_to_sorted_sets(read_cover_from_text(tmp_path, text)) == convert_to_sorted_sets(cover)


@pytest.mark.parametrize(
    ("column_names", "is_binary", "csv_options"),
    [
        (None, False, {}),
        (["a", "b", "c"], False, {"sep": "\t"}),
        (["a", "b", "c"], False, {"sep": ";", "decimal": ","}),
        (["topic1", "topic2", "topic3"], False, {"index": False}),
        (["cluster1", "cluster2", "cluster3"], False, {"index_label": "node"}),
        (["cluster1", "cluster2", "cluster3"], True, {"index_label": "node"}),
    ],
)
def test_wide_table_error_suggests_valid_from_matrix_call(tmp_path, column_names, is_binary, csv_options):
    pd = pytest.importorskip("pandas")
    path = tmp_path / "a.csv"
    pd.DataFrame((WEIGHTS >= 0.5) * 1 if is_binary else WEIGHTS, columns=column_names).to_csv(path, **csv_options)
    assert list(evaluate_hint(path, "from_matrix", pandas=pd)) == WEIGHT_COVER


def test_matrix_with_extra_column_suggests_no_weight_column(tmp_path):
    text = "node,a,b,c,remark\n" + build_lines(9, lambda k: f"n{k},0.{k}1,0.{k}2,0.{k}3,checked")
    with pytest.raises(ValueError, match=r"weight columns to Cover\.from_matrix") as error:
        read_cover_from_text(tmp_path, text)
    assert error.value.readings == [{"columns": ("node", "remark")}]


def test_headerless_matrix_error_suggests_no_read_options(tmp_path):
    np.savetxt(tmp_path / "a.txt", WEIGHTS)
    with pytest.raises(ValueError, match=r"Cover\.from_matrix") as error:
        fo.read_cover(tmp_path / "a.txt")
    assert error.value.readings == []


@pytest.mark.parametrize(
    ("array", "method_name", "expected"),
    [(WEIGHTS, "from_matrix", WEIGHT_COVER), (np.arange(12) % 4, "from_labels", PARTITION)],
)
def test_npy_error_suggests_valid_from_matrix_call(tmp_path, array, method_name, expected):
    np.save(tmp_path / "a.npy", array)
    assert list(evaluate_hint(tmp_path / "a.npy", method_name)) == expected


def test_npz_error_names_from_matrix(tmp_path):
    np.savez_compressed(tmp_path / "a.npz", weights=WEIGHTS)
    with pytest.raises(ValueError, match=r"\.npz archive.*Cover\.from_matrix"):
        fo.read_cover(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("members", "options", "expected"),
    [
        ("TP53,1.0\tARG5,6,0.25\t7,1.0\t", {}, ["TP53", "ARG5,6", 7]),
        ("TP53,1\tMYC,1", {}, ["TP53", "MYC"]),
        ("TP53,1.0\tMYC,1.0", {"item_delimiter": ""}, ["TP53,1.0", "MYC,1.0"]),
        ("ARG5,6\tADE5,7", {}, ["ARG5,6", "ADE5,7"]),
        ("TP53\tMYC,1.0", {}, ["TP53", "MYC,1.0"]),
    ],
)
def test_gmt_weights_are_dropped_if_every_member_has_one(tmp_path, members, options, expected):
    cover = read_cover_from_text(tmp_path, f"set,1.0\t\t{members}\n", "a.gmt", **options)
    assert (cover.names, list(cover)) == (["set,1.0"], [expected])
