"""Tests that Omega is exact for every algorithm, instruction set and thread count."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fastonmi as fo
from fastonmi._kernels.core.cpu_dispatch import INSTRUCTION_SETS
from fastonmi._kernels.pair_counting.omega import PairCounter
from tests.utils.generators import add_noise, draw_cover_pair, generate_cover
from tests.utils.reference import Reference
from tests.utils.tuning import override_tuning

OMEGA_CONFIGURATIONS = {
    "split": {"omega_split_cost_factor": 0},
    "mixed": {"omega_split_cost_factor": 0.01},
    "lists": {"omega_split_cost_factor": 1e9, "omega_mask_cost_factor": 1e9},
    "wide": {"omega_split_cost_factor": 0.01, "omega_min_wide_degree": 0},
    **{
        name: {"omega_split_cost_factor": 1e9, "omega_mask_cost_factor": 1e-9, "instructions": k}
        for k, name in enumerate(INSTRUCTION_SETS)
    },
}


def assert_omega_matches_reference(X, Y):
    expected = float(Reference(X, Y).compute_omega())
    for name, overrides in OMEGA_CONFIGURATIONS.items():
        for workers in (1, 3):
            with override_tuning(**overrides):
                assert fo.compare(X, Y, universe="union", workers=workers).omega == expected, (name, workers)


@given(draw_cover_pair(), st.booleans())
def test_omega_matches_reference_on_small_covers(pair, has_shared_node):
    X, Y = (list(map(set, cover)) for cover in pair)
    if has_shared_node:
        for community in X[:1] + Y[:1]:
            community.add(0)
    assume(any(X + Y))
    assert_omega_matches_reference(X, Y)


@pytest.mark.parametrize(
    ("node_count", "community_count", "max_size"), [(300, 8, 250), (200, 60, 12), (5, 200, 4), (1500, 6, 90)]
)
def test_omega_uses_configured_algorithm_and_matches_reference(node_count, community_count, max_size):
    rng = np.random.default_rng(node_count)
    X = generate_cover(rng, node_count, community_count, max_size)
    Y = add_noise(rng, X, node_count)
    assert_omega_matches_reference(X, Y)
    for name, overrides in OMEGA_CONFIGURATIONS.items():
        with override_tuning(**overrides):
            counter = PairCounter(fo.Cover(X)._incidence, fo.Cover(Y)._incidence, 1)
        assert counter.has_masks == (name in INSTRUCTION_SETS) or name == "mixed"
        assert counter.has_split == (name == "split") or name in ("mixed", "wide")


def test_omega_supports_node_degrees_above_16_bits():
    X = [{0, 1, 2 + k % 3} for k in range(70_000)] + [{1, 2}, {0, 3}]
    Y = [{0, 1, 2 + k % 2} for k in range(70_000)] + [{1, 4}, {0, 2}]
    assert fo.compare(X, Y).omega == float(Reference(X, Y).compute_omega())


def test_pair_counts_do_not_overflow():
    x, y = np.tile([0, 0, 1, 1], 100_000), np.tile([0, 1, 0, 1], 100_000)
    result = fo.compare(x, y)
    assert result.omega == result.ari == -1 / 399998
