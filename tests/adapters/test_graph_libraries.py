"""Tests the objects of igraph, NetworkX and NetworKit, and the selection between vertex names and indices."""

import pickle
import re

import numpy as np
import pytest

import fastonmi as fo
from tests.utils.assertions import convert_to_sorted_sets, create_score_matcher
from tests.utils.generators import convert_to_networkit_cover, generate_cover
from tests.utils.reference import Reference

TRUTH = [list(range(start, start + 10)) for start in (0, 10, 20)]
STRING_TRUTH = [[f"v{node}" for node in community] for community in TRUTH]
# Each community is a connected component, and the order of the edges permutes the vertex indices.
EDGES = np.random.default_rng(0).permutation([(c[0], node) for c in TRUTH for node in c[1:]]).tolist()


@pytest.fixture
def igraph():
    return pytest.importorskip("igraph")


@pytest.fixture
def nx():
    return pytest.importorskip("networkx")


@pytest.fixture(params=["TupleList", "from_networkx", "Read_Ncol"])
def integer_named_graph(request, igraph, nx, tmp_path):
    if request.param == "Read_Ncol":
        np.savetxt(tmp_path / "edges", EDGES, "%d")
        return igraph.Graph.Read_Ncol(str(tmp_path / "edges"), directed=False)
    return (
        igraph.Graph.TupleList(EDGES) if request.param == "TupleList" else igraph.Graph.from_networkx(nx.Graph(EDGES))
    )


@pytest.fixture
def string_named_graph(igraph):
    return igraph.Graph.TupleList([(f"v{u}", f"v{v}") for u, v in EDGES])


@pytest.fixture
def lfr_graph(nx):
    return nx.LFR_benchmark_graph(250, 3, 1.5, 0.1, average_degree=5, min_community=20, seed=10)


def evaluate_hints(error, graph):
    """Return the (cover, universe) tuples that the message of error suggests for names and for indices."""
    namespace = {"graph": graph, "clustering": graph.connected_components()}
    hints = re.findall(r"pass (.*?) as the cover and (.*?) as universe", str(error))
    return [(eval(cover, namespace), eval(universe, namespace)) for cover, universe in hints]


@pytest.mark.parametrize("is_overlapping", [False, True])
def test_integer_vertex_names_error_suggests_valid_conversions(integer_named_graph, is_overlapping):
    clustering = integer_named_graph.connected_components()
    source = clustering.as_cover() if is_overlapping else clustering
    for Y in (source, pickle.loads(pickle.dumps(fo.Cover(source)))):
        with pytest.raises(ValueError, match="vertex names or vertex indices") as exc_info:
            fo.NMI_max(TRUTH, Y)
    (cover_by_name, names), (cover_by_index, indices) = evaluate_hints(exc_info.value, integer_named_graph)
    assert fo.NMI_max(TRUTH, cover_by_name, universe=names) == 1
    assert fo.NMI_max(list(clustering), cover_by_index, universe=indices) == 1


def test_integer_vertex_names_are_matched_to_label_vector_by_position(integer_named_graph):
    clustering = integer_named_graph.connected_components()
    matrix_cover = fo.Cover.from_matrix(np.eye(3)[clustering.membership], nodes="rows")
    for Y in (clustering.membership, matrix_cover, clustering.as_cover()):
        assert fo.VI(clustering, Y) == fo.VI(Y, clustering, universe=integer_named_graph) == 0
    with pytest.raises(ValueError, match="same length; got 30 and 29"):
        fo.VI(clustering, clustering.membership[1:])


def test_results_of_two_named_graphs_are_matched_by_name(igraph):
    x, y = (igraph.Graph.TupleList(edges).connected_components() for edges in (EDGES, EDGES[::-1]))
    assert x.membership != y.membership
    assert fo.VI(x, y) == 0


def test_integer_vertex_names_are_ambiguous_against_unnamed_graph(igraph):
    with pytest.raises(ValueError, match="vertex names or vertex indices"):
        fo.VI(igraph.Graph.TupleList(EDGES).connected_components(), igraph.Graph(EDGES).connected_components())


def test_string_vertex_names_are_matched_by_name(string_named_graph):
    clustering = string_named_graph.connected_components()
    series = pytest.importorskip("pandas").Series({f"v{node}": node // 10 for node in range(30)})
    assert fo.VI(STRING_TRUTH, clustering) == fo.VI(clustering.as_cover(), series) == 0
    assert convert_to_sorted_sets(fo.Cover(clustering)) == convert_to_sorted_sets(STRING_TRUTH)


def test_string_vertex_names_are_matched_to_integer_ids_by_index(string_named_graph):
    clustering = string_named_graph.connected_components()
    assert fo.VI(list(clustering), clustering, universe=string_named_graph) == 0
    assert fo.VI(clustering, clustering.membership) == 0


def test_tuple_vertex_names_are_matched_by_name(igraph, nx):
    graph = nx.grid_2d_graph(3, 3)
    graph.remove_nodes_from([(1, 0), (1, 1), (1, 2)])
    assert fo.VI(nx.connected_components(graph), igraph.Graph.from_networkx(graph).connected_components()) == 0


@pytest.mark.parametrize("names", [[0, 1, 2, 3], list("0123"), [1, 1, 2, 2], [3, 2, 1, None], [[3], [2], [1], [0]]])
def test_vertex_names_are_ignored_if_equal_to_indices_or_invalid(igraph, names):
    graph = igraph.Graph([(0, 1), (2, 3)], vertex_attrs={"name": names})
    assert fo.VI([[0, 1], [2, 3]], graph.connected_components(), universe=graph) == 0


def test_universe_rejects_integer_vertex_names_and_suggests_valid_conversion(igraph):
    graph = igraph.Graph.TupleList([(u + 15, v + 15) for u, v in EDGES])
    X, Y = [range(15, 25), range(25, 35), range(35, 45)], [range(15, 25), range(25, 45)]
    with pytest.raises(ValueError, match="vertex names or vertex indices") as exc_info:
        fo.NMI_max(X, Y, universe=graph)
    (_, names), _ = evaluate_hints(exc_info.value, graph)
    assert fo.NMI_max(X, Y, universe=names) == create_score_matcher(Reference(X, Y).compute_nmi("max"))


def test_universe_uses_string_vertex_names(string_named_graph):
    X, Y = STRING_TRUTH[:2], STRING_TRUTH[:1]
    assert fo.NMI_max(X, Y, universe=string_named_graph) == create_score_matcher(Reference(X, Y, 30).compute_nmi("max"))


def test_subgraph_universe_with_label_vector_suggests_valid_conversion(string_named_graph):
    clustering, subgraph = string_named_graph.connected_components(), string_named_graph.subgraph(range(10, 30))
    with pytest.raises(ValueError, match=re.escape("dict(zip(graph.vs['name'], labels))")):
        fo.compare(clustering.membership, clustering, universe=subgraph)
    labels = dict(zip(string_named_graph.vs["name"], clustering.membership, strict=True))
    comparison = fo.compare(labels, clustering, universe=subgraph)
    assert (comparison.nodes, comparison.vi) == (20, 0)


def test_pairwise_selects_names_or_indices_for_each_pair(string_named_graph):
    clustering = string_named_graph.connected_components()
    others = [STRING_TRUTH, clustering.membership, list(clustering), clustering]
    assert fo.pairwise([clustering], others, universe=string_named_graph).tolist() == [[1, 1, 1, 1]]


def test_pairwise_rejects_integer_vertex_names(integer_named_graph):
    with pytest.raises(ValueError, match=r"covers\[0\] against others\[0\]: .*vertex names or vertex indices"):
        fo.pairwise([TRUTH], [integer_named_graph.connected_components()])


def test_comparison_pickle_preserves_vertex_alignment(string_named_graph):
    clustering = string_named_graph.connected_components()
    for X in (STRING_TRUTH, clustering.membership):
        assert pickle.loads(pickle.dumps(fo.compare(X, clustering, universe=string_named_graph))).vi == 0


def test_dendrogram_error_suggests_valid_as_clustering(igraph):
    dendrogram = igraph.Graph(EDGES).community_fastgreedy()
    with pytest.raises(TypeError, match=r"dendrogram\.as_clustering\(\)"):
        fo.NMI_max(TRUTH, dendrogram)
    assert fo.NMI_max(TRUTH, dendrogram.as_clustering()) == fo.NMI_max(TRUTH, dendrogram.as_clustering(3)) == 1


def test_lfr_community_attribute_is_read_as_partition(nx, lfr_graph):
    community_by_node = nx.get_node_attributes(lfr_graph, "community")
    expected = convert_to_sorted_sets(set(map(frozenset, community_by_node.values())))
    list_by_node = {node: sorted(community) for node, community in community_by_node.items()}
    series = pytest.importorskip("pandas").Series(community_by_node)
    for source in (community_by_node, list_by_node, series, lfr_graph.nodes(data="community")):
        assert convert_to_sorted_sets(fo.Cover(source)) == expected


def test_lfr_community_attribute_of_subgraph_is_restricted_to_subgraph_nodes(nx, lfr_graph):
    community_by_node = nx.get_node_attributes(lfr_graph.subgraph(range(100)), "community")
    expected = {frozenset(community & set(range(100))) for community in community_by_node.values()}
    assert convert_to_sorted_sets(fo.Cover(community_by_node)) == convert_to_sorted_sets(expected)


@pytest.mark.parametrize(
    "source", [{0: {0, 1}, 2: {2, 3}}, {0: {0, 1}, 1: {0, 1, 2}, 2: {1, 2}}, {0: {1}, 1: {0}}, {0: [[0]]}], ids=repr
)
def test_cover_rejects_dict_of_collections_that_is_not_a_partition(source):
    with pytest.raises(TypeError, match="could be a node with its communities"):
        fo.Cover(source)


def test_networkx_universe_rejects_one_based_truth(nx, lfr_graph):
    partition = set(map(frozenset, nx.get_node_attributes(lfr_graph, "community").values()))
    one_based_truth = [{node + 1 for node in community} for community in partition]
    with pytest.raises(ValueError, match=r"off by one; got 1\.\.250 in the first .* 0\.\.249 in universe"):
        fo.NMI_max(one_based_truth, partition, universe=lfr_graph)


def test_networkit_cover_preserves_members_and_unassigned_nodes():
    communities = [[], *generate_cover(np.random.default_rng(0), 90, 12, 20)]
    cover = fo.Cover(convert_to_networkit_cover(communities, 100))
    assert dict(zip(cover.names, cover, strict=True)) == dict(enumerate(map(sorted, communities[1:]), 1))
    assert cover.nodes == list(range(100))


@pytest.mark.parametrize("node_count", [0, 3])
def test_cover_accepts_empty_networkit_cover(node_count):
    cover = fo.Cover(convert_to_networkit_cover([], node_count))
    assert (len(cover), len(cover.nodes)) == (0, node_count)
