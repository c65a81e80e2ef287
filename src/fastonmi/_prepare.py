"""Builds a CoverPair from the arguments of a public function."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn

from ._adapters.communities import is_builtin_community_list, read_builtin_pair
from ._alignment.encoding import align_node_indices
from ._alignment.pair import COVER_X_NAME, COVER_Y_NAME, CoverPair, PairOptions
from ._alignment.universe import AlignedUniverse, ParsedUniverse, Universe, apply_universe, parse_universe
from ._cover import Cover, convert_to_incidence
from ._id_checks.aliases import IdAliasChecker
from ._id_checks.mismatch import find_mismatch
from ._id_checks.noise import check_no_noise_label
from ._id_checks.positions import resolve_vertex_ids
from ._kernels.core.incidence import IncidenceMatrix
from ._utils.param_validation import normalize_workers


@lru_cache(maxsize=64)  # Constructing PairOptions would take 5% of a call on small covers.
def create_pair_options(
    disjoint_pairs: bool, workers: int | None, min_size: int = 1, singletons: bool = False
) -> PairOptions:
    return PairOptions(disjoint_pairs, normalize_workers(workers), min_size, singletons)


def read_universe(universe: Universe, workers: int) -> ParsedUniverse:
    return convert_to_incidence(universe, workers) if isinstance(universe, Cover) else parse_universe(universe, workers)


def prepare_pair(X: Any, Y: Any, universe: Universe, options: PairOptions) -> CoverPair:
    """Convert and align X, Y and universe, check their node IDs, and return the pair."""
    workers = options.workers
    parsed_universe = None if universe is None else read_universe(universe, workers)
    try:
        if is_builtin_community_list(X) and is_builtin_community_list(Y):
            x, y = read_builtin_pair(X, Y, workers)
        else:
            x = convert_to_incidence(X, workers)
            y = x if Y is X else convert_to_incidence(Y, workers)  # An iterator can be consumed only once.

        aligned_universe: AlignedUniverse
        if x.ids is y.ids and not isinstance(parsed_universe, IncidenceMatrix):
            aligned_universe = parsed_universe
        else:
            x, y, aligned_universe = align_pair(x, y, parsed_universe, workers)
        return build_pair(x, y, aligned_universe, options, _raise_error)
    except (TypeError, ValueError) as error:
        is_list_x, is_list_y = _is_cover_list(X, workers), _is_cover_list(Y, workers)
        if type(error) in (TypeError, ValueError) and (is_list_x or is_list_y):
            arguments = f"{'X' if is_list_x else '[X]'}, {'Y' if is_list_y else '[Y]'}"
            error.args = (f"{error}. To score several runs, use pairwise({arguments})",)
        raise


def _is_cover_list(source: Any, workers: int) -> bool:
    """Return whether source is a list, tuple or dict whose first item is a cover rather than a community."""
    if not isinstance(source, (list, tuple, dict)) or not source:
        return False
    first_item = next(iter(source.values() if isinstance(source, dict) else source))
    try:
        cover = convert_to_incidence(first_item, workers)
    except (TypeError, ValueError):
        return False
    # A member list is read as a label vector without duplicate labels.
    return cover.max_community_size > 1


def align_pair(
    x: IncidenceMatrix, y: IncidenceMatrix, universe: ParsedUniverse, workers: int
) -> tuple[IncidenceMatrix, IncidenceMatrix, AlignedUniverse]:
    """Select between vertex names and indices, and return x, y and universe in one node index space."""
    if x.positions or y.positions or universe is not None:
        x, y, universe = resolve_vertex_ids(x, y, universe)
    (x, y), aligned_universe = align_node_indices([x, y], universe, workers)
    return x, y, aligned_universe


def _raise_error(error: Exception) -> NoReturn:
    raise error


def build_pair(
    x: IncidenceMatrix,
    y: IncidenceMatrix,
    universe: AlignedUniverse,
    options: PairOptions,
    mismatch_handler: Callable[[Exception], object] | None,
    alias_checker: IdAliasChecker | None = None,
) -> CoverPair:
    """Check the node IDs of the aligned covers x and y, and apply universe and options to them.

    mismatch_handler receives the error that find_mismatch returns, if any. Pass None to skip all checks.
    """
    shared_node_count = x.count_shared_nodes(y)
    if mismatch_handler is not None:
        if options.singletons:
            check_no_noise_label(x, COVER_X_NAME)
            check_no_noise_label(y, COVER_Y_NAME)
        if error := find_mismatch(x, y, shared_node_count, universe, options.workers, alias_checker):
            mismatch_handler(error)
    return apply_universe(x, y, shared_node_count, universe, options)
