"""The BCubed F score."""

import numpy as np
import pytest
from families import generate_giant_community_pair
from harness import mark_long_case
from scoring import compare_csr, is_similar_score
from workloads import Shape, convert_to_lists, generate_pair

import fastonmi as fo


def build_membership_sets(cover, node_count):
    """Return a dict from each node to the set of its community indices."""
    memberships = {node: set() for node in range(node_count)}
    for community_index, members in enumerate(cover):
        for node in members:
            memberships[node].add(community_index)
    return memberships


@pytest.mark.parametrize("node_count", [1000, mark_long_case(10_000)])
def test_measure_bcubed_vs_bcubed_package(paired_benchmark, node_count):
    bcubed = pytest.importorskip("bcubed")
    rng = np.random.default_rng(0)

    def generate_partition():
        return [members.tolist() for members in np.array_split(rng.permutation(node_count), node_count // 50)]

    # The added partition puts every node in at least one community.
    shape = Shape(node_count, node_count // 2, 20, 100)
    X, Y = (convert_to_lists(cover) + generate_partition() for cover in generate_pair(shape))

    def compute_reference():
        memberships = build_membership_sets(Y, node_count), build_membership_sets(X, node_count)
        return bcubed.fscore(bcubed.precision(*memberships), bcubed.recall(*memberships))

    title = f"bcubed_f, {node_count:,} nodes"
    paired_benchmark(title, lambda: fo.compare(X, Y).bcubed_f, "the bcubed package", compute_reference)


def test_measure_bcubed_vs_omega(paired_benchmark, data_directory):
    pair_directory = data_directory / "pairs/dblp-full-copra"
    X, Y = (fo.read_cover(pair_directory / filename) for filename in ("truth.json.gz", "copra.json.gz"))
    paired_benchmark(
        "bcubed_f, dblp-full",
        lambda: fo.compare(X, Y).bcubed_f,
        "Omega",
        lambda: fo.compare(X, Y).omega,
        predicate=lambda bcubed_f, _: 0 < bcubed_f < 1,
    )


@pytest.mark.parametrize("node_count", [100_000, mark_long_case(1_000_000)])
def test_measure_bcubed_time_on_giant_communities_at_10x_input_size(paired_benchmark, node_count):
    small_pair, large_pair = generate_giant_community_pair(node_count // 10), generate_giant_community_pair(node_count)
    paired_benchmark(
        f"bcubed_f, giants, {node_count:,} nodes",
        lambda: compare_csr(*large_pair).bcubed_f,
        "scale=0.1",
        lambda: compare_csr(*small_pair).bcubed_f,
        predicate=is_similar_score,
    )
