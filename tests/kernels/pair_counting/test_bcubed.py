"""Tests the BCubed kernel against the bcubed package and the reference, for every algorithm and thread count."""

import numpy as np
import pytest
from hypothesis import given

import fastonmi as fo
from fastonmi._kernels.core.cpu_dispatch import INSTRUCTION_SETS
from fastonmi._kernels.pair_counting.bcubed import BCubedJob
from tests.kernels.pair_counting.test_omega import OMEGA_CONFIGURATIONS
from tests.utils.assertions import create_score_matcher
from tests.utils.generators import add_noise, draw_cover_pair, generate_cover
from tests.utils.reference import Reference
from tests.utils.tuning import override_tuning

NODE_COUNT = 200


def convert_to_memberships(cover):
    return {node: {k for k, community in enumerate(cover) if node in community} for node in range(NODE_COUNT)}


def test_bcubed_matches_bcubed_package_in_serial_and_parallel():
    bcubed = pytest.importorskip("bcubed")
    rng = np.random.default_rng(0)
    X = [*generate_cover(rng, NODE_COUNT, 40, 30), *np.array_split(np.arange(NODE_COUNT), 3)]
    Y = [*add_noise(rng, X, NODE_COUNT), range(NODE_COUNT)]
    memberships_x, memberships_y = convert_to_memberships(X), convert_to_memberships(Y)
    serial_result = fo.compare(X, Y, workers=1)
    assert serial_result.bcubed_precision == create_score_matcher(bcubed.precision(memberships_y, memberships_x))
    assert serial_result.bcubed_recall == create_score_matcher(bcubed.recall(memberships_y, memberships_x))
    with override_tuning():
        assert fo.compare(X, Y, workers=3).bcubed_f == serial_result.bcubed_f


def assert_bcubed_matches_reference(X, Y):
    """Assert that all configurations and thread counts return one result, which is within 1e-14 of the reference."""
    actual_results = set()
    for overrides in [{}, *OMEGA_CONFIGURATIONS.values()]:
        for workers in (1, 3):
            with override_tuning(**overrides):
                result = fo.compare(X, Y, universe="union", workers=workers)
                actual_results.add((result.bcubed_recall, result.bcubed_precision))
    expected = tuple(float(Reference(X, Y).compute_bcubed(side)) for side in "xy")
    assert list(actual_results) == [pytest.approx(expected, abs=1e-14)]


@given(draw_cover_pair())
def test_bcubed_matches_reference_on_small_covers(pair):
    assert_bcubed_matches_reference(*(list(map(set, cover)) for cover in pair))


@pytest.mark.parametrize(("node_count", "community_count", "max_size"), [(150, 8, 120), (200, 60, 12), (5, 200, 4)])
def test_bcubed_uses_configured_algorithm_and_matches_reference(node_count, community_count, max_size):
    rng = np.random.default_rng(node_count)
    X = generate_cover(rng, node_count, community_count, max_size)
    Y = add_noise(rng, X, node_count)
    assert_bcubed_matches_reference(X, Y)
    for name in ("split", "lists", *INSTRUCTION_SETS):
        with override_tuning(**OMEGA_CONFIGURATIONS[name]):
            job = BCubedJob(fo.Cover(X)._incidence, fo.Cover(Y)._incidence, 1)
        assert (job.has_split, job.has_masks) == (name == "split", name in INSTRUCTION_SETS)


@pytest.mark.parametrize("split_cost_factor", [0.003, 0.03, 0.1, 0.3])
def test_bcubed_matches_reference_with_hubs_and_large_communities(split_cost_factor):
    rng = np.random.default_rng(0)
    X = [*generate_cover(rng, 150, 5, 120), *([0, 1, *members] for members in generate_cover(rng, 150, 80, 3))]
    Y = add_noise(rng, X, 150)
    with override_tuning(omega_split_cost_factor=split_cost_factor):
        actual = fo.compare(X, Y, universe="union", workers=3).bcubed_recall
    assert actual == pytest.approx(float(Reference(X, Y).compute_bcubed("x")), abs=1e-14)


def test_bcubed_supports_node_degrees_above_16_bits():
    X = [{0, 1, 2 + k % 3} for k in range(70_000)] + [{1, 2}, {0, 3}]
    Y = [{0, 1, 2 + k % 2} for k in range(70_000)] + [{1, 4}, {0, 2}]
    assert fo.compare(X, Y).bcubed_recall == create_score_matcher(Reference(X, Y).compute_bcubed("x"))
