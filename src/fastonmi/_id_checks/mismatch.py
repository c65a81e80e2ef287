"""Detects covers whose node IDs do not correspond, which would produce a plausible but incorrect score.

A check must reject a pair only if the mismatch changes the score, because one false positive aborts a parameter sweep.
"""

from __future__ import annotations

from numbers import Number, Real
from typing import Any

import numpy as np

from .._adapters.builders import build_from_csr
from .._adapters.ids import (
    convert_to_list,
    get_community_names,
    get_first_node_id,
    get_node_ids,
    get_node_indices,
    take_ids,
)
from .._alignment.encoding import align_node_indices
from .._alignment.pair import COVER_X_NAME, COVER_Y_NAME, NO_NODES_MESSAGE, PairOptions
from .._alignment.universe import AlignedUniverse, NodeSet, apply_universe
from .._kernels.core.incidence import IncidenceMatrix
from .._scores.nmi import compute_nmi
from .aliases import UNION_HINT, IdAliasChecker
from .positions import check_positions

# Below these four counts, a valid pair can show an offset, disjoint IDs or a transposition by chance.
MIN_OFFSET_NODE_COUNT = 20
MIN_UNMATCHED_NODE_COUNT = 5
MIN_DISJOINT_COMMUNITY_COUNT = 10
MIN_MATCHED_NAME_COUNT = 4
MIN_NMI_GAIN = 0.01  # An offset must increase nmi_max by more than this.
MIN_TRANSPOSED_NMI = 0.1  # The transpose of a valid cover can reach a lower nmi_max by chance.
MAX_ID_RANGE_PER_NODE = 8  # Sparser integer IDs are not a numbering from 0 or 1.
ID_SAMPLE_SIZE = 1000

_COVER_NAMES = COVER_X_NAME, COVER_Y_NAME
_EDGE_COMMUNITY_HINT = (
    "If one cover has communities of edges, convert them with [{v for edge in c for v in edge} for c in communities],"
    " where communities is result.communities for cdlib"
)
_ID_MAPPING_HINT = "Use the same IDs in both, for example with [[names[v] for v in c] for c in cover]"


def find_mismatch(
    x: IncidenceMatrix,
    y: IncidenceMatrix,
    shared_node_count: int,
    universe: AlignedUniverse,
    workers: int,
    alias_checker: IdAliasChecker | None = None,
) -> Exception | None:
    """Return an error if the node IDs of the aligned covers x and y probably do not correspond.

    Raise the error instead for incompatible positions and ID aliases, which cannot occur by chance.
    """
    if x.positions and y.positions:
        check_positions(x.positions, y.positions, universe == "union")
    if universe == "union":
        return None
    is_transposition_candidate = x.community_count > x.node_count or y.community_count > y.node_count
    if is_transposition_candidate and (error := _find_transposition_error(x, y, shared_node_count, workers)):
        return error
    if isinstance(universe, NodeSet):
        error = _find_universe_mismatch(x, y, shared_node_count, universe, workers)
        if error is None:
            _check_universe_aliases(x, y, universe, alias_checker or IdAliasChecker())
        return error
    if x.node_count == y.node_count == shared_node_count:
        return None
    return _find_node_set_mismatch(x, y, shared_node_count, universe, workers, alias_checker)


def _find_node_set_mismatch(
    x: IncidenceMatrix,
    y: IncidenceMatrix,
    shared_node_count: int,
    universe: str | int | None,
    workers: int,
    alias_checker: IdAliasChecker | None,
) -> Exception | None:
    """Return an error if disjoint IDs, an offset or a header explains why x and y have different nodes."""
    only_x_count, only_y_count = x.node_count - shared_node_count, y.node_count - shared_node_count
    if only_x_count and only_y_count and (x.ids is not None or y.ids is not None):
        (alias_checker or IdAliasChecker()).check_covers(x, y, _COVER_NAMES)
    if isinstance(universe, int):
        return None  # An explicit node count that includes both covers declares all their nodes valid.
    if only_x_count and only_y_count:
        if not shared_node_count and (error := _find_disjoint_id_error(x, y)):
            return error
        return _find_offset_error(x, y, shared_node_count, universe, workers)
    if only_x_count + only_y_count == 1:
        return _find_header_error(x, y, workers) if only_x_count else _find_header_error(y, x, workers)
    return None


def _find_universe_mismatch(
    x: IncidenceMatrix, y: IncidenceMatrix, shared_node_count: int, universe: NodeSet, workers: int
) -> Exception | None:
    """Return an error for disjoint IDs that universe does not confirm, an ID offset, or no member in universe."""
    is_disjoint = x.node_count and y.node_count and not shared_node_count
    if is_disjoint and not (universe.has_all_nodes(x) and universe.has_all_nodes(y)):
        if error := _find_disjoint_id_error(x, y):
            return error
    if error := _find_universe_offset_error(x, y, universe, workers):
        return error
    if not x.community_count or any(universe.restrict_cover(cover, workers).community_count for cover in (x, y)):
        return None
    nodes = universe.nodes
    universe_description = f"IDs such as {get_first_node_id(nodes)!r}" if nodes.node_count else "an empty collection"
    return ValueError(
        f"{NO_NODES_MESSAGE}: universe must contain a member of either cover, such as {get_first_node_id(x)!r}; got"
        f" {universe_description}"
    )


def _find_universe_offset_error(
    x: IncidenceMatrix, y: IncidenceMatrix, universe: NodeSet, workers: int
) -> Exception | None:
    """Return an error if x or y has nodes outside universe, and an offset of 1 makes it a subset of universe."""
    if universe.nodes.node_count < MIN_OFFSET_NODE_COUNT:
        return None
    for cover, other_cover, cover_name in ((x, y, COVER_X_NAME), (y, x, COVER_Y_NAME)):
        if cover.node_count > universe.nodes.node_count or universe.has_all_nodes(cover):
            continue
        nodes, reindexed_cover = _reindex_by_id(universe.nodes, workers), _reindex_by_id(cover, workers)
        if nodes is None or reindexed_cover is None:
            continue
        for offset in (-1, 1):
            if nodes.count_shared_nodes(reindexed_cover, offset) < cover.node_count:
                continue
            # A partial cover can become a subset by chance, so the offset must also improve its score.
            if cover.node_count < nodes.node_count:
                reindexed_other = _reindex_by_id(other_cover, workers)
                if reindexed_other is None:
                    continue
                if not _has_nmi_gain(reindexed_other, reindexed_cover, offset, NodeSet(nodes), workers):
                    continue
            shift_flag = f"--shift={offset},0" if cover_name == COVER_X_NAME else f"--shift=0,{offset}"
            return ValueError(
                f"node IDs appear to be off by one; got {_format_node_range(reindexed_cover)} in {cover_name} and"
                f" {_format_node_range(nodes)} in universe. Add {offset} to the IDs of {cover_name}"
                f" (read_cover(path, shift={offset}), or {shift_flag}). If the IDs are correct, remove the nodes"
                " outside universe from that cover"
            )
    return None


def _find_transposition_error(
    x: IncidenceMatrix, y: IncidenceMatrix, shared_node_count: int, workers: int
) -> Exception | None:
    """Return an error if the nodes and the communities of x or y appear to be swapped."""
    for cover, other_cover, cover_name in ((x, y, COVER_X_NAME), (y, x, COVER_Y_NAME)):
        if _has_swapped_axes(cover, other_cover, shared_node_count, workers):
            return ValueError(
                f"the nodes and communities of {cover_name} appear to be swapped: its community names, such as"
                f" {convert_to_list(get_community_names(cover))[0]!r}, match the nodes of the other cover better than"
                f" its nodes, such as {get_first_node_id(cover)!r}. If the keys are communities, use"
                " Cover.from_communities(weights, threshold=...), without threshold for member lists. If the keys are"
                " nodes, use Cover.from_memberships. For a matrix, check nodes='rows' or 'columns'. If the cover is"
                f" correct, {UNION_HINT}"
            )
    return None


def _has_swapped_axes(
    cover: IncidenceMatrix, other_cover: IncidenceMatrix, shared_node_count: int, workers: int
) -> bool:
    """Return whether the community names of cover match the nodes of other_cover far better than its nodes do."""
    min_matched_count = max(MIN_MATCHED_NAME_COUNT, 2 * shared_node_count)
    max_matched_count = min(cover.community_count, other_cover.node_count)
    if cover.community_names is None or cover.community_count <= cover.node_count:
        return False
    if max_matched_count < min_matched_count:
        return False
    names = get_community_names(cover)
    matched_count = len(set(convert_to_list(names)).intersection(convert_to_list(get_node_ids(other_cover))))
    if matched_count < max(min_matched_count, max_matched_count / 2):
        return False
    if not shared_node_count and 2 * matched_count > max(cover.community_count, other_cover.node_count):
        return True

    # Integer names can equal node IDs by chance, so the transposition must also double the score.
    indptr = np.concatenate([[0], np.cumsum(np.bincount(cover.convert_to_csr_arrays()[1]))])
    transposed_cover = build_from_csr(take_ids(names, cover.get_node_communities(workers)), indptr, workers)
    (transposed_cover, realigned_cover), _ = align_node_indices([transposed_cover, other_cover], None, workers)
    transposed_nmi = _compute_nmi_max(transposed_cover, realigned_cover, None, workers)
    return transposed_nmi > 2 * _compute_nmi_max(cover, other_cover, None, workers) + MIN_TRANSPOSED_NMI


def _check_universe_aliases(
    x: IncidenceMatrix, y: IncidenceMatrix, universe: NodeSet, alias_checker: IdAliasChecker
) -> None:
    """Raise an error if universe omits nodes of x or y and two of the three use different aliases of one ID."""
    truncated_covers = [
        (cover, name) for cover, name in zip((x, y), _COVER_NAMES, strict=True) if not universe.has_all_nodes(cover)
    ]
    if truncated_covers:
        alias_checker.check_covers(x, y, _COVER_NAMES)
    for cover, name in truncated_covers:
        alias_checker.check_covers(universe.nodes, cover, ("universe", name))


def _find_header_error(larger_cover: IncidenceMatrix, smaller_cover: IncidenceMatrix, workers: int) -> Exception | None:
    """Return an error if larger_cover, which has one additional node, is a label file with a header read as a label."""
    if not larger_cover.positions or larger_cover.positions.key != "file":
        return None
    reindexed_cover = _reindex_by_id(smaller_cover, workers)
    if reindexed_cover is None:
        return None
    is_zero_based_range = reindexed_cover.node_count == reindexed_cover.node_index_bound > 0
    if not (is_zero_based_range and _has_nmi_gain(larger_cover, reindexed_cover, 1, None, workers)):
        return None
    return ValueError(
        f"the label file must have one label per node of the other cover; got {larger_cover.node_index_bound:,} labels"
        f" for nodes 0..{reindexed_cover.node_index_bound - 1}. If the first line is a header, start it with #, or"
        f" {UNION_HINT}"
    )


def _find_offset_error(
    x: IncidenceMatrix, y: IncidenceMatrix, shared_node_count: int, universe: str | None, workers: int
) -> Exception | None:
    """Return an error if the IDs of x and y differ by an offset of 1. Each cover must have an exclusive node."""
    if max(x.node_count, y.node_count) < MIN_OFFSET_NODE_COUNT:
        return None
    reindexed_x = x if x.ids is None else _reindex_by_id(x, workers)
    if reindexed_x is None:
        return None
    reindexed_y = y if y.ids is None else _reindex_by_id(y, workers)
    if reindexed_y is None:
        return None
    offset = _detect_id_offset(reindexed_x, reindexed_y, shared_node_count)
    if offset is None:
        return None
    is_conclusive = universe is None and _has_contiguous_nodes(reindexed_x) and _has_contiguous_nodes(reindexed_y)
    if not (is_conclusive or _has_nmi_gain(reindexed_x, reindexed_y, offset, universe, workers)):
        return None

    if universe is None:
        hint = "pass universe='union' or 'intersection' (--universe)"
    else:
        hint = "pass the shared nodes as universe (--universe FILE); scores of covers also accept universe='union'"
    return ValueError(
        f"node IDs appear to be off by one; got {_format_node_range(reindexed_x)} in {COVER_X_NAME} and"
        f" {_format_node_range(reindexed_y)} in {COVER_Y_NAME}. Add {offset} to the IDs of Y"
        f" (read_cover(path, shift={offset}), or --shift={offset}). If the IDs are correct, {hint}"
    )


def _has_contiguous_nodes(cover: IncidenceMatrix) -> bool:
    return cover.node_count == cover.node_index_bound - cover.get_min_node_index()


def _format_node_range(cover: IncidenceMatrix) -> str:
    return f"{cover.get_min_node_index()}..{cover.node_index_bound - 1}"


def _detect_id_offset(x: IncidenceMatrix, y: IncidenceMatrix, shared_node_count: int) -> int | None:
    """Return the offset (1 or -1) for the nodes of y that makes the smaller node set a subset of the larger one.

    The larger node set must start at 0 or 1.
    """
    larger_cover, smaller_cover = (x, y) if x.node_count >= y.node_count else (y, x)
    min_node_index = larger_cover.get_min_node_index()
    smaller_cover_offset = 1 if min_node_index == 1 else -1
    if min_node_index > 1:
        return None
    if larger_cover.count_shared_nodes(smaller_cover, smaller_cover_offset) < smaller_cover.node_count:
        return None
    # A small cover with few nodes that larger_cover lacks can become a subset by chance, so require more evidence.
    is_out_of_range = (
        smaller_cover.get_min_node_index() < min_node_index
        or smaller_cover.node_index_bound > larger_cover.node_index_bound
    )
    if not is_out_of_range and smaller_cover.node_count - shared_node_count < MIN_UNMATCHED_NODE_COUNT:
        return None
    return smaller_cover_offset if smaller_cover is y else -smaller_cover_offset


def _has_nmi_gain(x: IncidenceMatrix, y: IncidenceMatrix, offset: int, universe: AlignedUniverse, workers: int) -> bool:
    """Return whether adding offset (1 or -1) to the nodes of y increases nmi_max by more than MIN_NMI_GAIN."""
    if y.get_min_node_index() + offset >= 0:
        shifted_nmi = _compute_nmi_max(x, _shift_node_indices(y, offset, workers), universe, workers)
    else:  # Node indices cannot be negative, so shift x instead.
        shifted_nmi = _compute_nmi_max(_shift_node_indices(x, -offset, workers), y, universe, workers)
    return shifted_nmi > _compute_nmi_max(x, y, universe, workers) + MIN_NMI_GAIN


def _shift_node_indices(cover: IncidenceMatrix, offset: int, workers: int) -> IncidenceMatrix:
    node_index_bound = cover.node_index_bound + offset
    return cover.remap_nodes(np.arange(offset, node_index_bound, dtype=np.int32), node_index_bound, workers)


def _compute_nmi_max(x: IncidenceMatrix, y: IncidenceMatrix, universe: AlignedUniverse, workers: int) -> float:
    try:
        return compute_nmi(apply_universe(x, y, x.count_shared_nodes(y), universe, PairOptions(workers=workers)), "max")
    except ValueError:  # The universe is empty.
        return 0.0


def _reindex_by_id(cover: IncidenceMatrix, workers: int) -> IncidenceMatrix | None:
    """Return cover with each node ID as its node index, or None unless all IDs are small nonnegative integers."""
    if cover.ids is None:
        return cover
    if not cover.node_count or not isinstance(get_first_node_id(cover), Real):
        return None
    node_ids = get_node_ids(cover)
    if not isinstance(node_ids, np.ndarray):
        node_ids = np.array([_convert_to_numeric_id(node_id) for node_id in convert_to_list(node_ids)])
    if node_ids.min() < 0 or node_ids.max() >= MAX_ID_RANGE_PER_NODE * len(node_ids) + 256 or (node_ids % 1).any():
        return None
    node_map = np.full(cover.node_index_bound, -1, np.int32)
    node_map[cover.get_node_mask(covered=False)] = node_ids
    return cover.remap_nodes(node_map, int(node_ids.max()) + 1, workers)


def _convert_to_numeric_id(node_id: Any) -> float:
    """Return node_id as a float, or -1 unless it is a number in the range [0, 2**53)."""
    is_number = isinstance(node_id, (int, float, np.integer, np.floating))
    return float(node_id) if is_number and 0 <= node_id < 2**53 else -1


def _find_disjoint_id_error(x: IncidenceMatrix, y: IncidenceMatrix) -> Exception | None:
    """Return an error if x and y, which share no node, have different ID types or many communities of string IDs.

    Disjoint integer IDs are accepted, because they occur in sparse covers and in snapshots of a network.
    """
    ids_x, ids_y = _sample_node_ids(x), _sample_node_ids(y)
    id_types_x = set(map(_get_base_type, ids_x))
    if id_types_x.isdisjoint(map(_get_base_type, ids_y)):
        has_edges = any(isinstance(item, (tuple, frozenset)) and len(item) == 2 for item in (ids_x[0], ids_y[0]))
        hint = _EDGE_COMMUNITY_HINT if has_edges else _ID_MAPPING_HINT
        return TypeError(
            f"the covers have no node in common, and their IDs have different types; got {ids_x[0]!r} in {COVER_X_NAME}"
            f" and {ids_y[0]!r} in {COVER_Y_NAME}. {hint}, or {UNION_HINT}"
        )
    if id_types_x <= {str, bytes} and min(x.community_count, y.community_count) >= MIN_DISJOINT_COMMUNITY_COUNT:
        return ValueError(
            f"the covers have no node in common; got IDs such as {ids_x[0]!r} in {COVER_X_NAME} and {ids_y[0]!r} in"
            f" {COVER_Y_NAME}. Use the same IDs in both, or {UNION_HINT}"
        )
    return None


def _sample_node_ids(cover: IncidenceMatrix) -> list[Any]:
    return convert_to_list(take_ids(cover.ids, get_node_indices(cover)[:ID_SAMPLE_SIZE]))


def _get_base_type(node_id: Any) -> type:
    for base_type in (Number, str, bytes, tuple, frozenset):
        if isinstance(node_id, base_type):
            return base_type
    return type(node_id)
