"""Tests overlapping NMI and its entropies."""

import numpy as np
import pytest
from hypothesis import given

import fastonmi as fo
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import add_noise, convert_to_networkit_cover, draw_cover_pair, generate_cover
from tests.utils.reference import Reference

NETWORKIT_NORMALIZATIONS = {
    "max": "MAX",
    "min": "MIN",
    "geometric": "GEOMETRIC_MEAN",
    "arithmetic": "ARITHMETIC_MEAN",
    "joint": "JOINT_ENTROPY",
}
NODE_COUNT = 101


def generate_noisy_pair(seed):
    rng = np.random.default_rng(seed)
    X = [*generate_cover(rng, NODE_COUNT, 9, 25), list(range(70))]
    Y = [sorted(set(community)) for community in add_noise(rng, X[1:], NODE_COUNT)]
    return X, Y


@given(draw_cover_pair())
def test_cover_entropies_match_reference(pair):
    X, Y = ([set(community) for community in cover if community] for cover in pair)
    result = fo.compare(X, Y, universe="union")
    names = "entropy_x", "entropy_y", "entropy_x_given_y", "entropy_y_given_x", "mutual_information"
    expected = Reference(X, Y).compute_cover_entropies()
    assert [getattr(result, name) for name in names] == list(map(create_score_matcher, expected))


@pytest.mark.parametrize("seed", range(5))
def test_nmi_matches_networkit(seed):
    nk = pytest.importorskip("networkit")
    X, Y = generate_noisy_pair(seed)
    result = fo.compare(X, Y, universe=NODE_COUNT, disjoint_pairs=False)
    for normalization, networkit_name in NETWORKIT_NORMALIZATIONS.items():
        measure = nk.community.OverlappingNMIDistance(getattr(nk.community.Normalization, networkit_name))
        distance = measure.getDissimilarity(
            nk.Graph(NODE_COUNT), convert_to_networkit_cover(X, NODE_COUNT), convert_to_networkit_cover(Y, NODE_COUNT)
        )
        assert result.nmi(normalization) == create_score_matcher(1 - distance)


@pytest.mark.parametrize("seed", range(5))
def test_nmi_matches_cdlib(seed):
    cdlib, evaluation = pytest.importorskip("cdlib"), pytest.importorskip("cdlib.evaluation")
    X, Y = (cdlib.NodeClustering(cover, None) for cover in generate_noisy_pair(seed))
    assert fo.NMI_LFK(X, Y) == create_score_matcher(
        evaluation.overlapping_normalized_mutual_information_LFK(X, Y).score
    )
    assert fo.NMI_max(X, Y) == create_score_matcher(
        evaluation.overlapping_normalized_mutual_information_MGH(X, Y).score
    )
