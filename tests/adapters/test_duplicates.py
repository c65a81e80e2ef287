"""Tests Cover.drop_duplicates and the duplicate count of Cover.describe."""

import pickle

import numpy as np
import pytest

import fastonmi as fo


@pytest.mark.parametrize("id_step", [1, 10**12])
@pytest.mark.parametrize("seed", range(10))
def test_drop_duplicates_matches_reference(seed, id_step):
    rng = np.random.default_rng(seed)
    communities = {f"c{i}": (rng.integers(6, size=rng.integers(4)) * id_step).tolist() for i in range(40)}
    expected = {}
    for name, members in communities.items():
        if members:
            expected.setdefault(frozenset(members), name)
    cover = fo.Cover.from_communities(communities)
    actual = cover.drop_duplicates()
    assert list(zip(map(frozenset, actual), actual.names, strict=True)) == list(expected.items())
    assert cover.describe()["duplicate_communities"] == len(cover) - len(expected) > 0
    assert actual.describe()["duplicate_communities"] == 0


@pytest.mark.parametrize("source", [[], [0, 0, 1], [{1, 2}, {2, 3}]])
def test_drop_duplicates_preserves_cover_without_duplicates(source):
    cover = fo.Cover(source)
    assert list(cover.drop_duplicates()) == list(cover)
    assert list(cover.describe().items())[-1] == ("duplicate_communities", 0)


def test_drop_duplicates_preserves_nodes_without_community():
    cover = fo.Cover.from_matrix([[1, 1, 0], [0, 0, 0], [1, 1, 1]], nodes="rows", ids=["a", "b", "c"])
    actual = pickle.loads(pickle.dumps(cover.drop_duplicates()))
    assert (list(actual), actual.names, actual.nodes) == ([["a", "c"], ["c"]], [0, 2], ["a", "b", "c"])


def test_drop_duplicates_preserves_node_count_check():
    cover = fo.Cover.from_matrix([[1, 1], [1, 1], [0, 0]], nodes="rows").drop_duplicates()
    with pytest.raises(ValueError, match="same node count"):
        fo.compare(cover, [0, 0, 1, 1])


def test_drop_duplicates_preserves_file_format(tmp_path):
    path = tmp_path / "communities.txt"
    path.write_text("1 2 3\n3 4 5 6\n3 2 1\n")
    assert fo.read_cover(path, format="lines").drop_duplicates().format == "lines"


def test_drop_duplicates_removes_duplicates_of_amazon_sample(data_directory):
    truth = fo.read_cover(data_directory / "wild/com-amazon.sampled.cmty.txt.gz")
    distinct_communities = list({frozenset(members) for members in truth})
    assert truth.describe()["duplicate_communities"] == len(truth) - len(distinct_communities) == 39
    assert fo.NMI_max(truth, distinct_communities) < 0.9
    assert fo.NMI_max(truth.drop_duplicates(), distinct_communities) == 1
