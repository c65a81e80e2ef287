"""Tests that node IDs that are normalized in a file are not silently compared with their unnormalized aliases."""

import unicodedata

import pytest

import fastonmi as fo
from tests.io.sniffer.helpers import read_cover_from_text

ID_MAPPINGS = {
    "leading zeros": lambda index: f"{9700 + index:05}",
    "digits with 10% prefixed": lambda index: str(index) if index % 10 else f"X{index}",
    "NFD": lambda index: f"n{index}" if index % 3 else unicodedata.normalize("NFD", f"é{index}"),
    "no-break spaces": lambda index: f"n{index}" if index % 3 else f"n\xa0{index}",
    "leading spaces": lambda index: f"n{index}" if index % 3 else f" n{index}",
}


@pytest.mark.parametrize("universe", [None, "first", "intersection", 2000])
@pytest.mark.parametrize("id_type", ID_MAPPINGS)
def test_id_aliases_between_file_and_dict_require_union_universe(tmp_path, id_type, universe):
    label_by_node = {ID_MAPPINGS[id_type](index): index % 6 for index in range(600)}
    text = "node,cluster\n" + "".join(f"{node},{label}\n" for node, label in label_by_node.items())
    file_cover = read_cover_from_text(tmp_path, text, columns=(0, 1))
    with pytest.raises((TypeError, ValueError), match="different types or spellings"):
        fo.NMI_max(file_cover, label_by_node, universe=universe)
    with pytest.raises((TypeError, ValueError), match="different types or spellings"):
        fo.pairwise([file_cover] * 9 + [label_by_node], universe=universe)
    with pytest.raises((TypeError, ValueError), match=r"got .* in universe and"):
        fo.NMI_max(file_cover, file_cover, universe=list(label_by_node))
    assert fo.NMI_max(file_cover, label_by_node, universe="union") < 0.9


def test_id_aliases_within_one_cover_are_distinct_nodes():
    assert fo.compare([["01", "1", "02"]], [["01", "1", "2"]]).nodes == 4


def test_compare_rejects_string_and_integer_id_aliases():
    with pytest.raises(TypeError, match=r"'12' in the first cover \(X\) and 12 in the second"):
        fo.compare([["01", "1", "12"]], [["01", "1", 12]])
