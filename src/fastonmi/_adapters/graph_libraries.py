"""Reads the result objects of graph libraries. Classes are matched by name, so that no library is imported."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from .._kernels.core.id_types import NodePositions
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.errors import UnhashableIdError
from .._kernels.ingest.flatten import flatten_array, flatten_collections
from .builders import assign_node_ids, build_from_labels, build_from_ragged, find_missing_indices
from .labels import read_labels

# The igraph attributes that contain vertex names, in order of precedence. Graph.from_networkx sets _nx_name.
VERTEX_NAME_ATTRIBUTES: tuple[Literal["_nx_name", "name"], ...] = ("_nx_name", "name")


def read_library_object(source: Any, workers: int) -> IncidenceMatrix | None:
    """Read an object of CDlib, igraph, NetworKit or NetworkX, or return None for any other type.

    Raise TypeError for a graph or a dendrogram.
    """
    for base_class in type(source).__mro__:
        package_name = base_class.__module__.partition(".")[0]
        match package_name, base_class.__name__:
            case "cdlib", "Clustering":
                return build_from_ragged(flatten_collections(source.communities), workers)
            case "networkx" | "igraph" | "networkit", "Graph":
                raise TypeError(
                    f"a cover must not be a graph; got {package_name}.{base_class.__name__}. Pass the communities that"
                    " were detected in the graph"
                )
            case "networkx", "NodeDataView":
                return read_labels(dict(source), (), workers, is_inferred=True)
            case "igraph", "VertexDendrogram":
                raise TypeError(
                    "a cover must not be a dendrogram; got igraph.VertexDendrogram. Pass dendrogram.as_clustering(), or"
                    " dendrogram.as_clustering(n) for n communities"
                )
            case "igraph", "Clustering" | "Cover":
                return _read_igraph_result(source, base_class.__name__ == "Cover", workers)
            case "networkit", "Partition":
                # networkit.none is the maximum uint64, which is -1 as an int64.
                return _read_vertex_labels(np.array(source.getVector(), np.uint64).view(np.int64), (-1,), workers)
            case "networkit", "Cover":
                return _read_networkit_cover(source, workers)
    return None


def read_igraph_vertices(graph: Any, workers: int) -> IncidenceMatrix:
    """Return a cover whose nodes are the vertices of graph."""
    return _attach_vertex_names(build_from_ragged(flatten_collections([range(graph.vcount())]), workers), graph)


def _read_vertex_labels(labels: Any, ignored_labels: tuple[int, ...], workers: int) -> IncidenceMatrix:
    cover = read_labels(labels, ignored_labels, workers)
    return cover.replace_metadata(positions=NodePositions("vertex", cover.node_count))


def _read_igraph_result(source: Any, is_overlapping: bool, workers: int) -> IncidenceMatrix:
    """Read a Clustering or Cover of igraph. Only its subclasses VertexClustering and VertexCover have a graph."""
    graph = getattr(source, "graph", None)
    if is_overlapping:
        cover = build_from_ragged(flatten_collections([*source, range(source.n)]), workers, last_row_lists_nodes=True)
    elif graph is None:
        cover = read_labels(source.membership, (), workers)
    else:
        cover = _read_vertex_labels(source.membership, (), workers)
    return cover if graph is None else _attach_vertex_names(cover, graph)


def _attach_vertex_names(cover: IncidenceMatrix, graph: Any) -> IncidenceMatrix:
    """Return cover with the vertex names of graph as its IDs, if they are valid IDs and differ from the indices.

    The node indices remain the vertex indices, so that resolve_vertex_ids can select either for each pair.
    """
    vertex_count = cover.node_count
    if graph.vcount() != vertex_count:  # The graph was modified after the communities were detected.
        return cover
    for attribute_name in VERTEX_NAME_ATTRIBUTES:
        if attribute_name not in graph.vertex_attributes():
            continue
        try:
            _, names = flatten_array(graph.vs[attribute_name]).factorize_values()
        except UnhashableIdError:
            continue
        if len(names) < vertex_count or (isinstance(names, list) and find_missing_indices(names)):
            continue
        if not (isinstance(names, np.ndarray) and np.array_equal(names, np.arange(vertex_count))):
            return cover.replace_metadata(ids=names, positions=NodePositions(attribute_name, vertex_count))
    return cover


def _read_networkit_cover(source: Any, workers: int) -> IncidenceMatrix:
    node_count = source.numberOfElements()
    labels: list[int] = []
    label_counts = []
    # Retaining the sets, instead of releasing each after its iteration, would trigger many garbage collections.
    for node_labels in map(source.subsetsOf, range(node_count)):
        labels.extend(node_labels)
        label_counts.append(len(node_labels))
    label_cover = build_from_labels(flatten_array(labels), (), workers)
    nodes = flatten_array(np.arange(node_count))
    return assign_node_ids(label_cover, nodes, workers, label_counts=np.fromiter(label_counts, np.int64, node_count))
