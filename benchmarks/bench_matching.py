"""One-to-one matching and protein complex scores, on typical and on worst-case inputs."""

from functools import partial

import numpy as np
import pytest
from families import generate_clique_pair
from harness import format_scaled_title, mark_long_case, parametrize_scale
from inputs import get_csr_pair
from scipy.spatial import cKDTree
from scoring import compare_csr, compute_baseline_from_csr, is_similar_score
from workloads import generate_label_pair

import fastonmi as fo


def create_from_member_rows(members):
    """Convert a 2-D array of node IDs to a Cover with one community per row."""
    return fo.Cover.from_csr(np.arange(0, members.size + 1, members.shape[1]), members.ravel())


def generate_interval_partition_pair(rng, node_count):
    """Return two partitions into intervals of 10 nodes, offset by 5."""
    return np.arange(node_count) // 10, (np.arange(node_count) + 5) // 10


def generate_nearest_neighbor_pair(rng, node_count):
    """Return the sets of 15 nearest neighbors of random points, and of a jittered copy of the points."""
    original_points = rng.random((node_count, 2))
    jittered_points = original_points + rng.normal(size=original_points.shape) / (2 * node_count**0.5)
    return [
        create_from_member_rows(cKDTree(points).query(points, 15)[1]) for points in (original_points, jittered_points)
    ]


def generate_single_hub_pair(rng, community_count):
    """Return two independent covers in which every community has node 0 and 9 random members."""
    member_arrays = [rng.integers(1, 3 * community_count, size=(community_count, 9)) for _ in range(2)]
    return [create_from_member_rows(np.pad(members, ((0, 0), (1, 0)))) for members in member_arrays]


def generate_noisy_duplicate_pair(rng, community_count):
    """Return two covers of copies of 20 communities of size 100, with 10% of the members resampled."""
    members = np.arange(community_count)[:, None] % 20 * 100 + np.arange(100)
    return [
        create_from_member_rows(
            np.where(rng.random(members.shape) < 0.1, rng.integers(2000, size=members.shape), members)
        )
        for _ in range(2)
    ]


def generate_clique_covers(rng, node_count):
    pytest.importorskip("igraph")
    return [fo.Cover.from_csr(*cover) for cover in generate_clique_pair(node_count)]


SHAPE_GENERATORS = {
    "cliques": generate_clique_covers,
    "segments": generate_interval_partition_pair,
    "neighborhoods": generate_nearest_neighbor_pair,
    "one hub": generate_single_hub_pair,
}


def compute_score(score_name, pair):
    return getattr(fo.compare(*pair, universe="union"), score_name)


@parametrize_scale()
def test_measure_complex_scores_vs_baseline(paired_benchmark, scale):
    x, y = get_csr_pair("sparse", scale)
    paired_benchmark(
        format_scaled_title("complexes, sparse", scale),
        lambda: compare_csr(x, y).complexes().mmr,
        "baseline on sparse",
        lambda: compute_baseline_from_csr(x, y),
        predicate=lambda mmr, _: mmr == pytest.approx(0.8**2, abs=0.02),
    )


@parametrize_scale()
def test_measure_matched_accuracy_vs_baseline(paired_benchmark, scale):
    x, y = get_csr_pair("sparse", scale)
    label_pair = generate_label_pair(int(30_000 * scale), int(1_000_000 * scale))
    paired_benchmark(
        format_scaled_title("matched accuracy, a million nodes", scale),
        lambda: fo.compare(*label_pair).matched_accuracy,
        "baseline on sparse",
        lambda: compute_baseline_from_csr(x, y),
        predicate=lambda accuracy, _: accuracy == pytest.approx(0.8, abs=0.02),
    )


@pytest.mark.parametrize(
    ("score_name", "shape_name", "base_size"),
    [
        ("matched_accuracy", "segments", 100_000),
        ("complex_mmr", "neighborhoods", 10_000),
        ("complex_mmr", "cliques", 2_000),
        mark_long_case("complex_mmr", "cliques", 20_000),
        ("complex_f", "one hub", 10_000),
    ],
)
def test_measure_matching_scaling_at_10x_input_size(paired_benchmark, score_name, shape_name, base_size):
    generate_shape = SHAPE_GENERATORS[shape_name]
    small_pair, large_pair = (generate_shape(np.random.default_rng(0), size) for size in (base_size, 10 * base_size))
    paired_benchmark(
        f"{score_name}, {shape_name}, {10 * base_size:,}",
        partial(compute_score, score_name, large_pair),
        "scale=0.1",
        partial(compute_score, score_name, small_pair),
        predicate=is_similar_score,
    )


@pytest.mark.parametrize("community_size", [3, 10])
def test_measure_matched_accuracy_on_independent_partitions_vs_vi(paired_benchmark, community_size):
    pair = np.arange(10**6) // community_size, np.random.default_rng(0).permutation(10**6) // community_size
    paired_benchmark(
        f"matched_accuracy, unrelated groups of {community_size}",
        partial(compute_score, "matched_accuracy", pair),
        "VI",
        partial(compute_score, "vi", pair),
        predicate=lambda accuracy, _: 1 / community_size <= accuracy < 1.01 / community_size,
    )


@pytest.mark.parametrize("score_name", ["complex_f", mark_long_case("complex_mmr")])
def test_measure_complex_score_on_noisy_copies_vs_f1(paired_benchmark, score_name):
    pair = generate_noisy_duplicate_pair(np.random.default_rng(0), 20_000)
    paired_benchmark(
        f"{score_name}, 20,000 noisy copies",
        partial(compute_score, score_name, pair),
        "f1",
        partial(compute_score, "f1", pair),
        predicate=lambda score, f1: f1**3 < score <= 1,
    )
