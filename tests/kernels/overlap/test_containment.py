"""Tests has_min_coverage against the reference, with and without deduplication."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given

import fastonmi as fo
from fastonmi._kernels.overlap.containment import has_min_coverage
from tests.utils.generators import convert_to_csr, draw_cover_pair, generate_cover
from tests.utils.reference import count_covered_members
from tests.utils.tuning import override_tuning


def assert_coverages_match_reference(X, Y):
    """Query each container at and around its coverage, with one query and with several queries per container."""
    coverages = np.array([count_covered_members(x, Y) for x in X])
    x, y = (fo.Cover.from_csr(*convert_to_csr(cover))._incidence for cover in (X, Y))
    for offsets in ([0], [1], [1, -2, 0, 3]):
        container_indices = np.tile(np.arange(len(X), dtype=np.int32), len(offsets))
        min_coverages = np.maximum(coverages[container_indices] + np.repeat(offsets, len(X)), 1)
        expected = coverages[container_indices] >= min_coverages
        for cost_ratio, workers in ((0, 1), (0, 3), (1e9, 1), (1e9, 3)):
            with override_tuning(min_deduplication_cost_ratio=cost_ratio):
                actual = has_min_coverage(x, container_indices, min_coverages, y, Fraction(2, 3), workers)
            assert actual.tolist() == expected.tolist()


@given(draw_cover_pair())
def test_coverages_match_reference_on_small_covers(pair):
    X, Y = ([set(community) for community in cover if community] for cover in pair)
    assume(X and Y)
    assert_coverages_match_reference(X, Y)


@pytest.mark.parametrize("hub_count", [0, 2])
@pytest.mark.parametrize(("max_size_x", "max_size_y"), [(8, 4), (30, 6), (95, 70)])
def test_coverages_match_reference_with_hubs_and_duplicates(hub_count, max_size_x, max_size_y):
    rng = np.random.default_rng(max_size_x)
    X = [{*range(hub_count), *members} for members in generate_cover(rng, 100, 60, max_size_x)]
    Y = [{*range(hub_count), *members} for members in generate_cover(rng, 110, 80, max_size_y)]
    assert_coverages_match_reference(X + X[::3], Y + Y[::2])
