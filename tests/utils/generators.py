"""Generates and converts covers."""

import numpy as np
import pytest
from hypothesis import strategies as st

EXAMPLE_X = [[0, 1, 2, 3], [3, 4, 5, 6], [6, 7, 8, 9]]
EXAMPLE_Y = [[0, 1, 2], [2, 3, 4, 5, 6, 7], [7, 8], [8, 9]]
COMMUNITY_TYPES = [
    "small",
    "noisy_duplicate",
    "one_or_two_nodes",
    "high_degree",
    "duplicate",
    "uniform_size",
    "half",
    "large",
    "full",
    "empty",
    "complement",
]


def convert_labels_to_cover(labels):
    """Return one community for each distinct label, in order of first occurrence."""
    return [[node for node, node_label in enumerate(labels) if node_label == label] for label in dict.fromkeys(labels)]


def convert_to_csr(cover):
    """Return the `indptr` and `indices` arrays of `cover`."""
    indptr = np.cumsum([0, *map(len, cover)])
    indices = np.array([node for community in cover for node in community], np.int64)
    return indptr, indices


def convert_to_networkit_cover(cover, node_count):
    """Return `cover` as a networkit.Cover. Skip the calling test if NetworKit is not installed."""
    networkit_cover = pytest.importorskip("networkit").Cover(node_count)
    networkit_cover.setUpperBound(len(cover))
    for community_index, community in enumerate(cover):
        for node in community:
            networkit_cover.addToSubset(community_index, node)
    return networkit_cover


def generate_cover(rng, node_count, community_count, max_size):
    """Return `community_count` random communities with sizes from 1 to `max_size`."""
    return [
        rng.choice(node_count, rng.integers(1, max_size + 1), replace=False).tolist() for _ in range(community_count)
    ]


def add_noise(rng, cover, node_count, probability=0.25):
    """Return a copy of `cover` in which each member is replaced by a random node with `probability`."""
    return [
        [int(rng.integers(node_count)) if rng.random() < probability else node for node in community]
        for community in cover
    ]


@st.composite
def draw_cover_pair(draw):
    """Draw two covers of up to 12 communities each, with types from COMMUNITY_TYPES."""
    n = draw(st.sampled_from([1, 2, 4, 8, 16, 30, 54, 70, 130]))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    high_degree_nodes = list(range(draw(st.integers(0, min(n, 3)))))
    previous_communities = [[]]

    def generate_community(community_type):
        source_community = previous_communities[rng.integers(len(previous_communities))]
        size_by_type = {
            "one_or_two_nodes": rng.integers(1, 3),
            "small": rng.integers(n // 8 + 1),
            "uniform_size": rng.integers(n + 1),
            "half": n // 2 + rng.integers(-1, 2),
            "large": n - rng.integers(n // 2 + 1),
            "full": n,
            "empty": 0,
        }
        if community_type in size_by_type:
            community = rng.permutation(n)[: max(size_by_type[community_type], 0)].tolist()
        elif community_type == "high_degree":
            community = high_degree_nodes + rng.integers(n, size=rng.integers(4)).tolist()
        elif community_type == "complement":
            community = sorted(set(range(n)) - set(source_community))
        else:
            [community] = add_noise(rng, [source_community], n, 0.3 if community_type == "noisy_duplicate" else 0)
        previous_communities.append(community)
        return community

    type_lists = st.lists(st.sampled_from(COMMUNITY_TYPES), max_size=12)
    return [[generate_community(community_type) for community_type in draw(type_lists)] for _ in range(2)]


@st.composite
def draw_label_vectors(draw, vector_count=2):
    """Draw `vector_count` label vectors of equal length."""
    n = draw(st.integers(1, 40))
    vectors = []
    for _ in range(vector_count):
        max_label = draw(st.integers(0, n))
        vectors.append(draw(st.lists(st.integers(0, max_label), min_size=n, max_size=n)))
    return vectors


def draw_pair_for_score(score_case):
    """Return a Hypothesis strategy for two partitions if the score requires them, and for two covers otherwise."""
    if score_case.registry_entry.needs_partitions:
        return draw_label_vectors().map(lambda vectors: [convert_labels_to_cover(labels) for labels in vectors])
    return draw_cover_pair()
