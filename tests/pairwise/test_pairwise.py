"""Tests the values and the accepted inputs of pairwise."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastonmi as fo
from tests.pairwise.helpers import LABEL_VECTORS, NOISY_COVERS, TRUTH, compute_expected_matrix
from tests.utils.scores import SCORE_CASES
from tests.utils.tuning import override_tuning


@pytest.mark.parametrize("score_name", sorted(SCORE_CASES.keys() - {"overlapping_vi"}))
def test_pairwise_equals_single_calls(score_name):
    covers = LABEL_VECTORS if SCORE_CASES[score_name].registry_entry.needs_partitions else NOISY_COVERS[:5]
    assert fo.pairwise(covers, score=score_name).tolist() == compute_expected_matrix(score_name, covers, covers)
    with override_tuning():
        actual = fo.pairwise(covers[:2], iter(covers), score=score_name, workers=3)
        assert actual.tolist() == compute_expected_matrix(score_name, covers[:2], covers)


def test_pairwise_computes_multiple_scores_for_dict_of_covers():
    covers_by_name = dict(zip("abcdefghi", NOISY_COVERS, strict=False))
    score_names = ["recall", "omega", "complex_mmr", "nmi_max", "nodes"]
    with ThreadPoolExecutor(2) as thread_pool:
        for executor in (None, thread_pool):
            matrices = fo.pairwise(covers_by_name, score=score_names, threshold=0.5, executor=executor)
            assert list(matrices) == score_names
            for i, j in np.ndindex(9, 9):
                comparison = fo.compare(NOISY_COVERS[i], NOISY_COVERS[j])
                expected = comparison.to_dict(score_names[:-1], threshold=0.5) | {"nodes": comparison.nodes}
                assert {score_name: matrix[i, j] for score_name, matrix in matrices.items()} == expected


@pytest.mark.parametrize("universe", [None, "first", "intersection", 500, range(20, 300)])
@pytest.mark.parametrize("to_node_id", [int, float, lambda node: node * 10**12], ids=["int", "float", "large_int"])
def test_pairwise_supports_each_universe_and_id_type(universe, to_node_id):
    covers = [[list(map(to_node_id, community)) for community in cover] for cover in NOISY_COVERS[:9]]
    if isinstance(universe, range):
        universe = list(map(to_node_id, universe))
    expected = compute_expected_matrix("nmi_lfk", covers, covers, universe=universe, disjoint_pairs=False)
    with ThreadPoolExecutor(2) as thread_pool:
        for executor in (None, thread_pool):
            actual = fo.pairwise(covers, score="nmi_lfk", universe=universe, disjoint_pairs=False, executor=executor)
            assert actual.tolist() == expected


@pytest.mark.parametrize("universe", [None, [f"{k} {suffix}" for k in range(30) for suffix in "abc"]])
def test_pairwise_supports_disjoint_node_sets(universe):
    covers = [[[f"{k} a", f"{k} b"], [f"{k} c", f"{k} d"]] for k in range(30)]
    expected = compute_expected_matrix("nmi_max", covers, covers, universe=universe)
    assert fo.pairwise(covers, universe=universe).tolist() == expected


@pytest.mark.parametrize("library_name", ["pandas", "polars"])
def test_pairwise_reads_dataframe_columns_as_label_vectors(library_name):
    dataframe = pytest.importorskip(library_name).DataFrame(dict(zip("abcde", LABEL_VECTORS, strict=True)))
    expected = compute_expected_matrix("ari", LABEL_VECTORS, LABEL_VECTORS[1:3])
    assert fo.pairwise(dataframe, dataframe[["b", "c"]], score="ari").tolist() == expected


def test_pairwise_returns_one_for_identical_singleton_partitions():
    assert fo.pairwise([fo.Cover(range(5))] * 2).tolist() == [[1, 1], [1, 1]]


def test_pairwise_returns_empty_matrix_for_empty_list():
    assert fo.pairwise([]).shape == (0, 0)
    assert fo.pairwise([TRUTH], []).shape == (1, 0)


def test_pairwise_returns_zero_for_empty_cover():
    assert fo.pairwise([[], TRUTH]).tolist() == [[0, 0], [0, 1]]


def test_pairwise_returns_zero_for_cover_outside_universe():
    assert fo.pairwise([TRUTH], [[[900, 901]]], universe=range(200)).tolist() == [[0]]


def test_disjoint_pairs_are_included_by_default():
    X, Y = [range(22)], [[22], range(23, 29)]
    assert fo.pairwise([X], [Y]).item() == fo.NMI_max(X, Y) > 0
    assert fo.VI(X, Y, overlapping=True) < fo.VI(X, Y, overlapping=True, disjoint_pairs=False)


def test_pairwise_shows_progress_on_terminal_by_default(monkeypatch, capsys):
    monkeypatch.setattr("fastonmi._utils.progress.DELAY_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    fo.pairwise(NOISY_COVERS[:2], progress=False)
    assert capsys.readouterr().err == ""
    fo.pairwise(NOISY_COVERS[:2])
    assert "0/3" in capsys.readouterr().err
