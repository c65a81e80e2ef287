"""Tests the conversion of objects from third-party libraries to covers."""

import pytest

import fastonmi as fo
from tests.utils.assertions import convert_to_sorted_sets
from tests.utils.generators import convert_labels_to_cover, convert_to_networkit_cover

LABELS = [0, 0, 1, 1, 1, 2]
OVERLAPPING_COVER = [[0, 1, 2], [2, 3]]


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def membership_tensor(torch):
    return torch.tensor([[0.9, 0.0], [0.7, 0.1], [0.8, 0.7], [0.0, 1.0]], requires_grad=True)


@pytest.fixture(params=[("polars", "Series"), ("pyarrow", "array")], ids=["polars", "pyarrow"])
def column_factory(request):
    module_name, constructor_name = request.param
    return getattr(pytest.importorskip(module_name), constructor_name)


def test_cover_accepts_networkit_cover():
    cover = fo.Cover(convert_to_networkit_cover(OVERLAPPING_COVER, 5))
    assert (list(cover), cover.nodes) == (OVERLAPPING_COVER, [0, 1, 2, 3, 4])


def test_cover_accepts_networkit_partition():
    partition = pytest.importorskip("networkit").Partition(7)
    partition.setUpperBound(3)
    for node, label in enumerate(LABELS):
        partition.addToSubset(label, node)
    cover = fo.Cover(partition)
    assert (list(cover), len(cover.nodes)) == (convert_labels_to_cover(LABELS), 7)


def test_universe_accepts_networkit_graph_with_removed_node():
    graph = pytest.importorskip("networkit").Graph(5)
    graph.removeNode(4)
    cover = fo.Cover(convert_to_networkit_cover(OVERLAPPING_COVER, 5))
    assert fo.compare(cover, cover, universe=graph.iterNodes()).nodes == 4
    assert fo.compare(cover, cover, universe=graph).nodes == 4


def test_cover_accepts_igraph_clustering_and_cover():
    igraph = pytest.importorskip("igraph")
    graph = igraph.Graph(6)
    assert list(fo.Cover(igraph.VertexClustering(graph, LABELS))) == convert_labels_to_cover(LABELS)
    cover = fo.Cover(igraph.VertexCover(graph, OVERLAPPING_COVER))
    assert (list(cover), len(cover.nodes)) == (OVERLAPPING_COVER, 6)


def test_cover_rejects_igraph_vertex_sequences_and_suggests_indices():
    graph = pytest.importorskip("igraph").Graph(6)
    vertex_sequences = [graph.vs[:3], graph.vs[3:]]
    with pytest.raises(TypeError, match=r"vertices\.indices"):
        fo.Cover(vertex_sequences)
    assert list(fo.Cover([vertices.indices for vertices in vertex_sequences])) == [[0, 1, 2], [3, 4, 5]]


def test_nmi_max_accepts_networkx_node_attributes_and_community_generator():
    nx = pytest.importorskip("networkx")
    graph = nx.karate_club_graph()
    communities = list(nx.community.k_clique_communities(graph, 3))
    club_by_node = nx.get_node_attributes(graph, "club")
    expected = fo.NMI_max(convert_labels_to_cover(list(club_by_node.values())), list(map(sorted, communities)))
    assert fo.NMI_max(club_by_node, nx.community.k_clique_communities(graph, 3)) == expected


def test_universe_accepts_networkx_graph_and_node_view():
    nx = pytest.importorskip("networkx")
    graph = nx.karate_club_graph()
    X = list(nx.community.k_clique_communities(graph, 3))
    assert fo.NMI_max(X, X[1:], universe=graph.nodes) == fo.NMI_max(X, X[1:], universe=34)
    assert fo.compare(X, X, universe=graph).nodes == 34


def test_nmi_max_rejects_networkx_graph_as_cover():
    nx = pytest.importorskip("networkx")
    graph = nx.karate_club_graph()
    with pytest.raises(TypeError, match="graph"):
        fo.NMI_max(graph, nx.get_node_attributes(graph, "club"))


def test_arrow_label_column_preserves_large_integers_and_nulls(column_factory):
    cover = fo.Cover(column_factory([2**53, 2**53 + 1, None]))
    assert (list(cover), cover.names, cover.nodes) == ([[0], [1]], [2**53, 2**53 + 1], [0, 1, 2])


def test_vi_accepts_arrow_integer_and_string_columns(column_factory):
    assert fo.VI(column_factory(LABELS), column_factory(list(map(str, LABELS)))) == 0


def test_arrow_list_column_requires_explicit_constructor(column_factory):
    with pytest.raises(TypeError, match=r"from_memberships.*from_communities"):
        fo.Cover(column_factory(OVERLAPPING_COVER))
    assert list(fo.Cover.from_communities(column_factory(OVERLAPPING_COVER))) == OVERLAPPING_COVER
    assert list(fo.Cover.from_memberships(column_factory([[5], [5], [5, 7], [7]]))) == OVERLAPPING_COVER


@pytest.mark.filterwarnings("ignore:Sparse")
def test_from_matrix_accepts_torch_dtypes_and_layouts(membership_tensor):
    for tensor in (
        membership_tensor,
        membership_tensor.bfloat16(),
        membership_tensor.half(),
        membership_tensor.to_sparse(),
        membership_tensor.bfloat16().to_sparse(),
        membership_tensor.detach().to_sparse_csr(),
        membership_tensor.detach().half().to_sparse_csr(),
        membership_tensor.detach().to_sparse(1),
    ):
        assert list(fo.Cover.from_matrix(tensor, nodes="rows", threshold=0.7)) == OVERLAPPING_COVER
    assert list(fo.Cover.from_matrix(membership_tensor.T > 0.5, nodes="columns")) == OVERLAPPING_COVER


def test_from_matrix_excludes_zeros_if_threshold_underflows_torch_float16(membership_tensor):
    assert len(fo.Cover.from_matrix(membership_tensor.half(), nodes="rows", threshold=1e-9)[0]) == 3


def test_from_labels_accepts_torch_scalar_as_ignore(torch):
    image = torch.tensor([[0, 0, 1], [2, 2, 1]])
    assert fo.Cover.from_labels(image, ignore=image[0, 0]).names == [1, 2]


def test_vi_accepts_torch_label_vectors(membership_tensor):
    assert fo.VI(membership_tensor.argmax(1), [0, 0, 0, 1]) == 0
    assert fo.VI(membership_tensor[:, 0].round().bfloat16(), [0, 0, 0, 1]) == 0


def test_cover_rejects_list_of_torch_scalars(membership_tensor):
    with pytest.raises(TypeError, match=r"\.item\(\)"):
        fo.Cover(list(membership_tensor.argmax(1)))


@pytest.mark.parametrize("dtype", [int, "Int64", "category", "string", object, float])
def test_cover_accepts_pandas_series_dtype(pd, dtype):
    cover = fo.Cover(pd.Series(LABELS).astype(dtype))
    assert convert_to_sorted_sets(cover) == convert_to_sorted_sets(convert_labels_to_cover(LABELS))


def test_cover_treats_pandas_missing_labels_as_unassigned_nodes(pd):
    for labels in (pd.Series([1, None, 1], dtype="Int64"), pd.Categorical(["a", None, "a"], ["z", "a"])):
        cover = fo.Cover(labels)
        assert (list(cover), cover.nodes) == ([[0, 2]], [0, 1, 2])


def test_vi_aligns_pandas_series_by_index(pd):
    series = pd.Series(LABELS, index=list("abcdef"))
    assert fo.VI(series, series[::-1]) == fo.VI(series, [["a", "b"], ["c", "d", "e"], ["f"]]) == 0
    assert fo.VI(pd.Series(LABELS), LABELS) == fo.VI(pd.Series(LABELS), pd.Series(LABELS)[::-1]) == 0


def test_pandas_memberships_preserve_node_ids_and_community_names(pd):
    frame = pd.DataFrame({"red": [1, 0, 0], "blue": [True, True, False]}, index=["ann", "bo", "cy"])
    cover = fo.Cover.from_matrix(frame, nodes="rows")
    assert (cover.names, list(cover), len(cover.nodes)) == (["red", "blue"], [["ann"], ["ann", "bo"]], 3)
    memberships = pd.Series({"ann": ["red", "blue"], "bo": ["blue"]})
    assert list(fo.Cover.from_memberships(memberships)) == list(cover)
    assert list(fo.Cover.from_memberships(memberships.explode())) == list(cover)
    assert pd.DataFrame(fo.compare(cover, cover).matches())["match"].tolist() == ["red", "blue"]


def test_nmi_max_rejects_ambiguous_pandas_inputs(pd):
    for source, error_type, message in [
        (pd.Series(LABELS)[::-1], ValueError, "align by index.*align by position"),
        (pd.Series(LABELS[:5]), ValueError, "5 and 6"),
        (pd.Series([1, 2], index=[5, 5]), ValueError, "duplicate ID 5"),
        (pd.Series([[1], [2]]), TypeError, "from_memberships"),
        (pd.DataFrame({"node": [0], "label": [1]}), TypeError, "from_matrix"),
    ]:
        with pytest.raises(error_type, match=message):
            fo.NMI_max(source, LABELS)
