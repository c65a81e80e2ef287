"""Parses and applies the universe, which is the set of nodes on which two covers are compared."""

from __future__ import annotations

import operator
import reprlib
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .._adapters.builders import build_from_ragged, select_communities
from .._adapters.dataframes import is_column, read_native_column
from .._adapters.graph_libraries import read_igraph_vertices
from .._adapters.hints import add_hint
from .._adapters.ids import IdSubset, convert_to_list, get_first_node_id, get_node_ids, has_type_attribute
from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.ingest.errors import InputTypeError
from .._kernels.ingest.flatten import flatten_collections
from .._kernels.ingest.foreign_arrays import convert_to_numpy
from .._kernels.ingest.restrict import restrict_cover, select_labels
from .pair import COVER_X_NAME, COVER_Y_NAME, NO_NODES_MESSAGE, CoverPair, PairOptions
from .singletons import add_singletons

NAMED_UNIVERSES = ("union", "first", "intersection")
MAX_UNIVERSE_SIZE = 10**15  # Node counts up to this limit are exact as floats.
_UNIVERSE_REQUIREMENT = "universe must be None, 'union', 'first', 'intersection', a node count or a collection of nodes"


class NodeSet:
    """An explicit universe in the node index space of the covers. It caches the restriction of each cover."""

    def __init__(self, nodes: IncidenceMatrix) -> None:
        self.nodes = nodes
        self._bitmap = nodes.get_node_bitmap(covered=False)
        self._restricted_covers: dict[IncidenceMatrix, IncidenceMatrix] = {}

    def has_all_nodes(self, cover: IncidenceMatrix) -> bool:
        return self.nodes.count_shared_nodes(cover) == cover.node_count

    def restrict_cover(self, cover: IncidenceMatrix, workers: int) -> IncidenceMatrix:
        if cover not in self._restricted_covers:
            self._restricted_covers[cover] = restrict_cover(cover, self._bitmap, False, workers)
        return self._restricted_covers[cover]


# The types of the universe argument, of the result of parse_universe, and of the result of align_node_indices.
Universe = Literal["union", "first", "intersection"] | int | Iterable[Any] | None
ParsedUniverse = str | int | IncidenceMatrix | None
AlignedUniverse = str | int | NodeSet | None


def parse_universe(universe: Any, workers: int) -> ParsedUniverse:
    """Validate universe, and convert a collection of nodes to an IncidenceMatrix with those nodes."""
    if universe is None:
        return None
    if isinstance(universe, str):
        if universe not in NAMED_UNIVERSES:
            raise ValueError(f"{_UNIVERSE_REQUIREMENT}; got {universe!r}")
        return universe
    universe = convert_to_numpy(universe)
    if isinstance(universe, (int, np.integer)) and not isinstance(universe, bool):
        if universe > MAX_UNIVERSE_SIZE:
            raise ValueError(f"universe must not exceed the limit of {MAX_UNIVERSE_SIZE:,} nodes; got {universe}")
        return operator.index(universe)
    return _read_node_collection(universe, workers)


def _read_node_collection(nodes: Any, workers: int) -> IncidenceMatrix:
    if has_type_attribute(nodes, "iterNodes"):  # A NetworKit graph.
        nodes = nodes.iterNodes()
    if has_type_attribute(nodes, "vcount"):
        return read_igraph_vertices(nodes, workers)
    if isinstance(nodes, bytes) or not has_type_attribute(nodes, "__iter__") or getattr(nodes, "ndim", 1) != 1:
        raise TypeError(f"{_UNIVERSE_REQUIREMENT}; got {reprlib.repr(nodes)}")
    if has_type_attribute(nodes, "keys") and not has_type_attribute(nodes, "__array__"):
        nodes = nodes.keys()  # A mapping, such as graph.nodes of NetworkX.
    is_column_or_pandas_index = is_column(nodes) or has_type_attribute(nodes, "is_unique")
    try:
        ragged_array = (read_native_column(nodes) if is_column_or_pandas_index else None) or flatten_collections(
            [nodes]
        )
    except InputTypeError as error:
        raise add_hint(error) from None
    universe = build_from_ragged(ragged_array, workers)
    if _is_mask_or_label_vector(universe, ragged_array.size):
        raise TypeError(
            f"universe must contain node IDs, not a mask or labels; got {ragged_array.size:,} values,"
            f" {universe.node_count:,} of them distinct. Pass np.flatnonzero(mask), index[mask > 0] or series.index."
            " If the values are node IDs, pass them as a set"
        )
    return universe


def _is_mask_or_label_vector(universe: IncidenceMatrix, value_count: int) -> bool:
    """Return whether the value_count values from which universe was built are unlikely to be node IDs."""
    if 0 < universe.node_count <= 2:
        distinct_values = convert_to_list(get_node_ids(universe))
        if all(isinstance(value, (bool, np.bool_)) for value in distinct_values):
            return True
        if value_count > 2 and set(distinct_values) <= {0, 1}:
            return True
    # Edge endpoints are valid input with duplicates, but even a complete graph has fewer than node_count ** 2.
    return value_count > max(universe.node_count**2, 2)


def apply_universe(
    x: IncidenceMatrix, y: IncidenceMatrix, shared_node_count: int, universe: AlignedUniverse, options: PairOptions
) -> CoverPair:
    """Apply universe, options.min_size and options.singletons, in that order, to the aligned covers x and y."""
    input_covers = x, y
    n = x.node_count + y.node_count - shared_node_count
    if isinstance(universe, int):
        if universe < n:
            raise ValueError(f"universe must be at least {n}, the node count of both covers combined; got {universe}")
        n = universe
    elif universe is not None and universe != "union":
        x, y, n = _restrict_to_universe(x, y, universe, options.workers)
    if options.min_size > 1:
        x, y = (select_communities(cover, cover.get_sizes() >= options.min_size, options.workers) for cover in (x, y))
    if options.singletons:
        explicit_universe = universe.nodes if isinstance(universe, NodeSet) else None
        x, y = add_singletons((x, y), input_covers, explicit_universe, n, options.workers)
    return CoverPair(x, y, n, options, input_covers, universe, shared_node_count)


def _restrict_to_universe(
    x: IncidenceMatrix, y: IncidenceMatrix, universe: str | NodeSet, workers: int
) -> tuple[IncidenceMatrix, IncidenceMatrix, int]:
    """Return x and y restricted to universe, and the node count of universe."""
    if isinstance(universe, NodeSet):
        return universe.restrict_cover(x, workers), universe.restrict_cover(y, workers), universe.nodes.node_count
    restricted_x, restricted_y = _restrict_to_covered_nodes(x, y, universe == "intersection", workers)
    if x.community_count and y.community_count and not restricted_x.community_count:
        raise ValueError(
            f"{NO_NODES_MESSAGE}: universe={universe!r} is empty because no node has a community in both covers; got"
            f" IDs such as {get_first_node_id(x)!r} in {COVER_X_NAME} and {get_first_node_id(y)!r} in {COVER_Y_NAME}"
        )
    return restricted_x, restricted_y, restricted_x.covered_node_count


def _restrict_to_covered_nodes(
    x: IncidenceMatrix, y: IncidenceMatrix, is_intersection: bool, workers: int
) -> tuple[IncidenceMatrix, IncidenceMatrix]:
    """Restrict x and y to the nodes that x covers, or that both cover if is_intersection."""
    bitmap = x.get_node_bitmap(covered=True)
    if is_intersection:
        bitmap_y = y.get_node_bitmap(covered=True)
        bitmap = bitmap[: len(bitmap_y)] & bitmap_y[: len(bitmap)]
        if not (x.has_overlap() or y.has_overlap()):
            return _compact_label_vectors(x, y, bitmap, workers)
    return restrict_cover(x, bitmap, True, workers), restrict_cover(y, bitmap, False, workers)


def _compact_label_vectors(
    x: IncidenceMatrix, y: IncidenceMatrix, bitmap: Array, workers: int
) -> tuple[IncidenceMatrix, IncidenceMatrix]:
    """Restrict two partitions to the nodes in bitmap and reindex those consecutively.

    The overlap counters are fastest on label vectors that have a label for every node index.
    """
    compact_x, compact_y = select_labels(x, bitmap, workers), select_labels(y, bitmap, workers)
    ids = IdSubset(x.ids, bitmap, compact_x.node_index_bound)
    return compact_x.replace_metadata(ids=ids), compact_y.replace_metadata(ids=ids)
