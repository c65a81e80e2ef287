"""Cover(source) for the objects of graph libraries, against a manual conversion to a list of members per community."""

from collections import defaultdict

import numpy as np
import pytest

import fastonmi as fo

NODE_COUNT = 300_000
COMMUNITY_COUNT = 10_000


@pytest.fixture(scope="module")
def labels():
    return np.random.default_rng(0).integers(COMMUNITY_COUNT, size=NODE_COUNT).tolist()


@pytest.fixture
def conversion_benchmark(paired_benchmark):
    """Return a function that times Cover(source) against Cover(convert_source())."""

    def run_benchmark(title, source, convert_source):
        paired_benchmark(
            f"Cover of {title}",
            lambda: fo.Cover(source),
            "a manual conversion",
            lambda: fo.Cover(convert_source()),
            predicate=lambda actual, reference: set(map(frozenset, actual)) == set(map(frozenset, reference)),
        )

    return run_benchmark


def group_nodes(labels_by_node):
    """Return the members of each label, for an iterable of the labels of each node."""
    members_by_label = defaultdict(list)
    for node, node_labels in enumerate(labels_by_node):
        for label in node_labels:
            members_by_label[label].append(node)
    return list(members_by_label.values())


def test_measure_networkit_cover_input_vs_manual_conversion(conversion_benchmark, labels):
    cover = pytest.importorskip("networkit").Cover(NODE_COUNT)
    cover.setUpperBound(COMMUNITY_COUNT)
    for node, label in (*enumerate(labels), *enumerate(labels[::2])):
        cover.addToSubset(label, node)
    conversion_benchmark("a NetworKit Cover", cover, lambda: group_nodes(map(cover.subsetsOf, range(NODE_COUNT))))


def test_measure_networkit_partition_input_vs_manual_conversion(conversion_benchmark, labels):
    partition = pytest.importorskip("networkit").Partition(NODE_COUNT, labels)
    conversion_benchmark("a NetworKit Partition", partition, lambda: group_nodes(zip(partition.getVector())))


def test_measure_igraph_clustering_input_vs_manual_conversion(conversion_benchmark, labels):
    igraph = pytest.importorskip("igraph")
    clustering = igraph.VertexClustering(igraph.Graph(NODE_COUNT), labels)
    conversion_benchmark("an igraph VertexClustering", clustering, lambda: list(clustering))


def test_measure_named_igraph_clustering_input_vs_manual_conversion(conversion_benchmark, labels):
    igraph = pytest.importorskip("igraph")
    graph = igraph.Graph(NODE_COUNT, vertex_attrs={"name": [f"v{node}" for node in range(NODE_COUNT)]})
    clustering = igraph.VertexClustering(graph, labels)
    assert isinstance(fo.Cover(clustering).nodes[0], str)  # A revision that ignores the names is not comparable.
    conversion_benchmark(
        "an igraph VertexClustering with names", clustering, lambda: [graph.vs[c]["name"] for c in clustering]
    )


def test_measure_networkx_attribute_input_vs_manual_conversion(conversion_benchmark, labels):
    nx = pytest.importorskip("networkx")
    graph = nx.Graph()
    for community in map(set, group_nodes(zip(labels))):
        graph.add_nodes_from(community, community=community)
    community_by_node = nx.get_node_attributes(graph, "community")
    conversion_benchmark(
        "NetworkX's LFR attribute", community_by_node, lambda: set(map(frozenset, community_by_node.values()))
    )


def test_measure_cdlib_clustering_input_vs_manual_conversion(conversion_benchmark, labels):
    clustering = pytest.importorskip("cdlib").NodeClustering(group_nodes(zip(labels)), None)
    conversion_benchmark("a CDlib NodeClustering", clustering, lambda: clustering.communities)
