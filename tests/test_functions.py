"""Tests NMI_max, NMI_LFK and VI."""

import json
import math

import numpy as np
import pytest
from hypothesis import given

import fastonmi as fo
from fastonmi._cli import main
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import convert_labels_to_cover, draw_label_vectors
from tests.utils.reference import Reference


def test_nmi_is_alias_of_nmi_lfk():
    assert fo.NMI is fo.NMI_LFK


def test_nmi_max_restricts_partition_and_cover_to_intersection():
    partition, cover = [{0, 1, 2}, {3, 4, 9}], [{0, 1}, {1, 2, 3}, {4, 8}]
    for X, Y in ((partition, cover), (cover, partition)):
        expected = Reference(X, Y, "intersection").compute_nmi("max")
        assert fo.NMI_max(X, Y, universe="intersection") == create_score_matcher(expected)


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"universe": 2}, ValueError, "at least 3, the node count.*got 2"),
        ({"universe": 10**16}, ValueError, "limit"),
        ({"universe": "all"}, ValueError, "'intersection'"),
        ({"universe": 10.0}, TypeError, "universe must be"),
        ({"universe": True}, TypeError, "universe must be"),
        ({"universe": np.ones(3, bool)}, TypeError, "not a mask"),
        ({"universe": [True, True, False]}, TypeError, "not a mask"),
        ({"universe": ["0", "1"]}, ValueError, "no nodes to score"),
        ({"universe": np.array([1, 1, 0])}, TypeError, "not a mask"),
        ({"universe": [1.0, 1.0, 1.0]}, TypeError, "not a mask"),
        ({"disjoint_pairs": "no"}, ValueError, "True or False"),
        ({"workers": 0}, ValueError, "at least 1"),
        ({"workers": 1.5}, TypeError, "an integer"),
    ],
)
def test_nmi_max_rejects_invalid_options(options, error_type, message):
    with pytest.raises(error_type, match=message):
        fo.NMI_max([[0, 1], [2]], [[0], [1, 2]], **options)


@given(draw_label_vectors(vector_count=3))
def test_vi_is_bounded_metric(vectors):
    x, y, z = vectors
    assert fo.VI(x, z) <= fo.VI(x, y) + fo.VI(y, z) + 1e-12
    assert fo.VI(x, y) <= math.log(len(x)) / math.log(2)
    assert (fo.VI(x, y) == 0) == (convert_labels_to_cover(x) == convert_labels_to_cover(y))
    assert 0 <= fo.VI(x, y, normalized=True) <= 1


@given(draw_label_vectors())
def test_vi_is_independent_of_input_representation(vectors):
    x, y = vectors
    assert fo.VI(x, y) == fo.VI(convert_labels_to_cover(x), fo.Cover.from_labels(y))


def test_vi_defaults_to_base_2():
    assert fo.VI([0, 0, 1, 1], [0, 1, 0, 1]) == 2.0
    assert fo.VI([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]) == create_score_matcher(1.2516291673878228)


def test_vi_uses_logarithm_base():
    assert fo.VI([0, 0, 1, 1], [0, 1, 0, 1], base=math.e) == create_score_matcher(math.log(4))


def test_normalized_vi_attains_both_bounds():
    assert fo.VI([0] * 7, range(7), normalized=True) == create_score_matcher(1)
    assert fo.VI([5], [6], normalized=True) == 0


def test_vi_excludes_unlabeled_nodes_from_intersection():
    assert fo.VI([0, 0, 1, None], [1, 1, 0, 0], universe="intersection") == 0


@pytest.mark.parametrize(
    ("X", "Y", "options", "message"),
    [
        ([["a", "b"], ["b"]], [["a", "b"]], {}, "node 'b' is in 2 communities of the first.*overlapping=True"),
        ([[1, 2, 3]], [[1], [2]], {}, "node 3 has no community in the second.*universe='intersection'"),
        ([0, None], [0, None], {}, "node 1 has no community"),
        ([0, 1], [0, 1], {"universe": 5}, "3 of the 5 nodes of universe"),
        ([0, 1], [0, 1], {"base": 1}, "base must be"),
        ([0, 1], [0, 1], {"base": math.nan}, "base must be"),
        ([0, 1], [0, 1], {"overlapping": True, "normalized": True}, "no normalized form"),
    ],
)
def test_vi_rejects_invalid_arguments(X, Y, options, message):
    with pytest.raises(ValueError, match=message):
        fo.VI(X, Y, **options)


def test_vi_requires_singletons_option_for_noise_labels():
    labels = np.arange(200) // 5
    partial_cover = fo.Cover.from_labels(np.where(labels < 20, labels, -1), ignore=-1)
    with pytest.raises(ValueError, match=r"singletons=True.*algorithm.*'intersection' if a cover is a subsample"):
        fo.VI(labels, partial_cover)
    assert round(fo.compare(labels, partial_cover, singletons=True).ari, 3) == 0.662
    assert fo.VI(labels, partial_cover, singletons=True) == create_score_matcher(np.log2(5) / 2)


@pytest.mark.parametrize("mode_flags", [[], ["--all-pairs"]])
def test_cli_applies_singletons_flag_to_vi(mode_flags, tmp_path, capsys):
    path_x, path_y = tmp_path / "x", tmp_path / "y"
    path_x.write_text("1 2 3\n4 5 6\n")
    path_y.write_text("1 2 3\n")
    assert main([str(path_x), str(path_y), *mode_flags, "--singletons", "--scores", "vi", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["vi"] == create_score_matcher(np.log2(3) / 2)
