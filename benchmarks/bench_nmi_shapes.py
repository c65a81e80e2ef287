"""NMI_max on cover shapes that the standard workloads do not include."""

from functools import partial

import numpy as np
import pytest
from families import add_hubs
from harness import format_scaled_title, parametrize_scale
from scoring import build_baseline_predicate, compute_baseline_from_csr, compute_nmi_from_csr
from workloads import SHAPES, Shape, build_compact_csr, generate_pair, scale_shape

import fastonmi as fo

FULL_NODE_COUNT = 1_000_000


def from_labels(labels, node_count):
    """Convert one or more concatenated label vectors of length node_count to a CSR cover."""
    return build_compact_csr(labels, np.arange(len(labels)) % node_count, node_count)


def generate_scaled_pair(shape, node_count, seed, **options):
    return generate_pair(scale_shape(shape, node_count / FULL_NODE_COUNT), seed=seed, **options)


def generate_independent_pair(shape, rng, node_count):
    return [generate_scaled_pair(shape, node_count, seed)[0] for seed in (11, 12)]


def generate_singleton_pair(rng, node_count):
    return [from_labels(rng.permutation(node_count), node_count) for _ in range(2)]


def generate_unbalanced_pair(community_count_x, rng, node_count):
    return [
        from_labels(rng.integers(community_count, size=node_count), node_count)
        for community_count in (community_count_x, node_count // 10)
    ]


def generate_unsorted_pair(rng, node_count):
    def shuffle_members(indptr, indices):
        row_indices = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
        return indptr, indices[np.argsort(row_indices + rng.random(len(row_indices)))]

    return [shuffle_members(*cover) for cover in generate_scaled_pair(SHAPES["sparse"], node_count, 13)]


def generate_nested_pair(rng, node_count):
    permutation = rng.permutation(node_count)
    covers = []
    for offset in (0, 3):
        labels_by_level = [(permutation + offset) // 8**level + level * 2 * node_count for level in range(1, 7)]
        covers.append(from_labels(np.concatenate(labels_by_level), node_count))
    return covers


def generate_giant_community_pair(rng, node_count):
    labels = np.where(rng.random(node_count) < 0.9, -1, rng.integers(node_count // 100, size=node_count))
    return generate_scaled_pair(SHAPES["sparse"], node_count, 14)[0], from_labels(labels, node_count)


def generate_small_community_pair(rng, node_count):
    return generate_scaled_pair(Shape(FULL_NODE_COUNT, 1_500_000, 2, 4), node_count, 15)


def generate_large_community_pair(rng, node_count):
    return generate_scaled_pair(Shape(50_000, 2_000_000, 1_500, 3_000), node_count, 16, noise=0.4)


# Each generator is called with (rng, node_count).
SHAPE_GENERATORS = {
    "unrelated covers": partial(generate_independent_pair, SHAPES["sparse"]),
    "unrelated, with hubs": partial(generate_independent_pair, Shape(50_000, 600_000, 5, 500, has_hubs=True)),
    "all singletons": generate_singleton_pair,
    "one giant community": generate_giant_community_pair,
    "nested hierarchies": generate_nested_pair,
    "10 against 100,000": partial(generate_unbalanced_pair, 10),
    "4 against 100,000": partial(generate_unbalanced_pair, 4),
    "unsorted members": generate_unsorted_pair,
    "pairs and triples": generate_small_community_pair,
    "1,000 of 2,000 nodes": generate_large_community_pair,
}


@parametrize_scale()
@pytest.mark.parametrize("shape_name", SHAPE_GENERATORS)
def test_measure_nmi_on_shape_vs_baseline(paired_benchmark, shape_name, scale):
    x, y = SHAPE_GENERATORS[shape_name](np.random.default_rng(1), int(FULL_NODE_COUNT * scale))
    paired_benchmark(
        format_scaled_title(shape_name, scale),
        lambda: compute_nmi_from_csr(x, y),
        "baseline",
        lambda: compute_baseline_from_csr(x, y),
        predicate=build_baseline_predicate(fo.Cover.from_csr(*x), fo.Cover.from_csr(*y)),
    )


@pytest.mark.parametrize(("min_size", "max_size", "membership_count"), [(3, 8, 840_000), (5, 100, 3_060_000)])
def test_measure_nmi_with_universal_hub_vs_no_hub(paired_benchmark, min_size, max_size, membership_count):
    x, y = generate_pair(Shape(membership_count, membership_count, min_size, max_size))
    pair_with_hub = [add_hubs(cover, hub_count=1) for cover in (x, y)]
    community_count = len(x[0]) - 1
    paired_benchmark(
        f"one node in all {community_count:,} communities of {min_size} to {max_size}",
        lambda: compute_nmi_from_csr(*pair_with_hub),
        "no hub",
        lambda: compute_nmi_from_csr(x, y),
        predicate=lambda actual, reference: reference < actual < reference + 0.1,
    )
