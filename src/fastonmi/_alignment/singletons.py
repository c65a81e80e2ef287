"""Adds a singleton community for each node of the universe that has no community."""

from __future__ import annotations

import numpy as np

from .._adapters.builders import build_from_node_indices
from .._adapters.ids import SingletonNames, convert_to_list, get_input_indices, get_longest_ids, get_node_indices
from .._kernels.core.id_types import Array, Ids
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.core.memory import check_limit


def add_singletons(
    covers: tuple[IncidenceMatrix, IncidenceMatrix],
    input_covers: tuple[IncidenceMatrix, IncidenceMatrix],
    explicit_universe: IncidenceMatrix | None,
    n: int,
    workers: int,
) -> list[IncidenceMatrix]:
    """Return both covers with a singleton community for each uncovered node.

    The universe consists of the nodes of covers and explicit_universe, padded to n nodes with unnamed ones.
    """
    check_limit(n, "nodes with singletons")
    node_sources = [*covers] if explicit_universe is None else [*covers, explicit_universe]
    ids = get_longest_ids(node_sources)
    is_named = np.zeros(max(n, *(source.node_index_bound for source in node_sources)), bool)
    for source in node_sources:
        is_named[get_node_indices(source)] = True
    universe_nodes = np.flatnonzero(is_named)
    unnamed_count = n - np.count_nonzero(is_named)
    if unnamed_count and ids is None:
        universe_nodes = np.append(universe_nodes, np.flatnonzero(~is_named)[:unnamed_count])
    elif unnamed_count and ids is not None:
        universe_nodes = np.append(universe_nodes, len(ids) + np.arange(unnamed_count))
        ids = [*convert_to_list(ids), *(("unnamed node", k) for k in range(unnamed_count))]
    return [
        _append_singletons(cover, input_cover, universe_nodes, ids, workers)
        for cover, input_cover in zip(covers, input_covers, strict=True)
    ]


def _append_singletons(
    cover: IncidenceMatrix, input_cover: IncidenceMatrix, universe_nodes: Array, ids: Ids | None, workers: int
) -> IncidenceMatrix:
    """Return cover with singletons, whose input indices follow those of all communities of input_cover."""
    # The appended entry represents every node index of node_index_bound or above.
    is_covered = np.append(cover.get_node_mask(covered=True), False)
    uncovered_nodes = universe_nodes[~is_covered[np.minimum(universe_nodes, cover.node_index_bound)]]
    singleton_count = len(uncovered_nodes)
    if not singleton_count:
        return cover.replace_metadata(ids=ids)

    indptr, members = cover.convert_to_csr_arrays()
    indptr = np.append(indptr, len(members) + 1 + np.arange(singleton_count))
    node_index_bound = int(universe_nodes.max()) + 1
    result = build_from_node_indices(np.append(members, uncovered_nodes), indptr, None, node_index_bound, workers)

    first_singleton_index = int(get_input_indices(input_cover).max(initial=-1)) + 1
    return result.replace_metadata(
        ids=ids,
        community_names=SingletonNames(cover.community_names, first_singleton_index, ids, uncovered_nodes),
        input_indices=np.append(get_input_indices(cover), first_singleton_index + np.arange(singleton_count)),
    )
