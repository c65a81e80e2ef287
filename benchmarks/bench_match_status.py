"""Comparison.matches on covers in which many communities are contained in many others."""

from functools import lru_cache

import numpy as np
import pytest
from families import generate_clique_pair, generate_ego_network_pair
from scoring import compare_csr


def convert_to_csr(members):
    """Convert a 2-D array of node IDs to a cover with one community per row."""
    return np.arange(0, members.size + 1, members.shape[1]), members.ravel()


def generate_duplicate_and_half_covers(community_count):
    """Return duplicates of 25 communities of size 200, and both halves of each."""
    members = np.arange(community_count)[:, None] % 25 * 200 + np.arange(200)
    return convert_to_csr(members), convert_to_csr(members.reshape(-1, 100))


def generate_shared_hub_pair(community_count):
    """Return communities of six nodes that share two hubs, and the hubs with one more member of each."""
    private_members = 2 + np.arange(4 * community_count).reshape(-1, 4)
    members = np.column_stack([np.tile([0, 1], (community_count, 1)), private_members])
    return convert_to_csr(members), convert_to_csr(members[:, :3])


def generate_ego_and_clique_covers(node_count):
    """Return the ego networks and the maximal cliques of one scale-free graph."""
    pytest.importorskip("igraph")
    return generate_ego_network_pair(node_count)[0], generate_clique_pair(node_count)[0]


# Each value is a generator and its larger argument.
SHAPES = {
    "duplicates and halves": (generate_duplicate_and_half_covers, 20_000),
    "shared hubs": (generate_shared_hub_pair, 80_000),
    "egos and cliques": (generate_ego_and_clique_covers, 100_000),
}


@lru_cache(maxsize=2)
def get_shape_pair(shape_name, scale):
    generate_pair, size = SHAPES[shape_name]
    return generate_pair(int(size * scale))


def compute_mean_match_f1(pair):
    return compare_csr(*pair, universe="union").matches()["f1"].mean()


@pytest.mark.parametrize("shape_name", SHAPES)
def test_measure_matches_scaling_at_10x_input_size(paired_benchmark, shape_name):
    small_pair, large_pair = get_shape_pair(shape_name, 0.1), get_shape_pair(shape_name, 1)
    paired_benchmark(
        f"matches, {shape_name}",
        lambda: compute_mean_match_f1(large_pair),
        "scale=0.1",
        lambda: compute_mean_match_f1(small_pair),
        predicate=lambda large_f1, small_f1: small_f1 / 2 < large_f1 < 2 * small_f1,
    )


@pytest.mark.parametrize("shape_name", SHAPES)
def test_measure_match_statuses_vs_f1_score(paired_benchmark, shape_name):
    pair = get_shape_pair(shape_name, 1)
    paired_benchmark(
        f"matches, {shape_name}",
        lambda: compute_mean_match_f1(pair),
        "f1",
        lambda: compare_csr(*pair, universe="union").f1_x,
    )
