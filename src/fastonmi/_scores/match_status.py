"""Lists the best match of each community and classifies it as found, split, shrunk, merged, grown or missed."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from .._adapters.builders import select_communities
from .._adapters.ids import convert_to_column, get_community_names, get_input_indices
from .._alignment.pair import CoverPair
from .._kernels.core.id_types import Array
from .._kernels.core.incidence import IncidenceMatrix
from .._kernels.overlap.containment import has_min_coverage
from .best_match import create_f1_reducer
from .nmi import create_entropy_reducer

# A community is contained in another if at least this fraction of its nodes belongs to the other.
CONTAINMENT_THRESHOLD = Fraction(2, 3)
# "split" requires contained communities to cover at least this fraction of the community.
MIN_SPLIT_COVERAGE = Fraction(1, 2)
# "split" and "merged" require contained communities to cover at least this multiple of the best match's overlap.
MIN_COVERAGE_GAIN = Fraction(3, 2)
# "shrunk" and "grown" require the overlap to be at least this fraction of the larger community.
MIN_RESIZED_OVERLAP = Fraction(1, 3)


def build_match_columns(pair: CoverPair, is_y: bool) -> dict[str, Array]:
    """Return the columns of `Comparison.matches`, with a row for each community of X (or of Y if is_y)."""
    source_cover, target_cover = (pair.y, pair.x) if is_y else (pair.x, pair.y)
    # The entropy reducer runs first, because the F1 reducer uses its matches as initial candidates.
    entropy_reducer = pair.run_reducer(create_entropy_reducer)
    matches = pair.run_reducer(create_f1_reducer).get_matches(is_y)
    sizes, overlaps = source_cover.get_sizes(), matches.overlap
    # A match index of -1 denotes no match and selects the appended sentinel.
    match_sizes = np.append(target_cover.get_sizes(), 0)[matches.indices]
    target_names = np.append(convert_to_column(get_community_names(target_cover)).astype(object), np.array([None]))
    match_positions = np.append(_get_input_positions(pair, not is_y), -1)[matches.indices]
    statuses = _classify_matches(
        source_cover, target_cover, matches.indices, sizes, match_sizes, overlaps, pair.workers
    )
    return {
        "community": convert_to_column(get_community_names(source_cover)),
        "size": sizes,
        "match": target_names[matches.indices],
        "match_size": match_sizes,
        "overlap": overlaps,
        "jaccard": overlaps / (sizes + match_sizes - overlaps),
        "unexplained": entropy_reducer.get_normalized_conditional_entropies(is_y),
        "explained_by": target_names[entropy_reducer.get_matches(is_y).indices],
        "status": statuses,
        "position": _convert_to_nullable_positions(_get_input_positions(pair, is_y)),
        "match_position": _convert_to_nullable_positions(match_positions),
        "f1": 2 * overlaps / (sizes + match_sizes),
    }


def _has_min_ratio(numerators: Array, denominators: Array, min_ratio: Fraction) -> Array:
    """Return numerators / denominators >= min_ratio elementwise, in exact integer arithmetic."""
    return min_ratio.denominator * numerators >= min_ratio.numerator * denominators


def _multiply_and_round_up(counts: Array, factor: Fraction) -> Array:
    return -(-factor.numerator * counts.astype(np.int64) // factor.denominator)


def _classify_matches(
    source_cover: IncidenceMatrix,
    target_cover: IncidenceMatrix,
    match_indices: Array,
    sizes: Array,
    match_sizes: Array,
    overlaps: Array,
    workers: int,
) -> Array:
    """Return the status of each community of source_cover."""
    is_contained_in_match = _has_min_ratio(overlaps, sizes, CONTAINMENT_THRESHOLD)
    is_match_contained = _has_min_ratio(overlaps, match_sizes, CONTAINMENT_THRESHOLD) & (overlaps > 0)
    is_larger = is_match_contained & ~is_contained_in_match
    is_smaller = is_contained_in_match & ~is_match_contained

    min_merge_coverages = _multiply_and_round_up(overlaps, MIN_COVERAGE_GAIN)
    min_split_coverages = np.maximum(min_merge_coverages, _multiply_and_round_up(sizes, MIN_SPLIT_COVERAGE))

    is_split = _has_min_coverage(
        is_larger, source_cover, np.arange(len(sizes)), min_split_coverages, target_cover, workers
    )
    is_merged = _has_min_coverage(is_smaller, target_cover, match_indices, min_merge_coverages, source_cover, workers)

    # The first true condition determines the status.
    conditions = {
        "found": is_contained_in_match & is_match_contained,
        "split": is_split,
        "shrunk": is_larger & _has_min_ratio(overlaps, sizes, MIN_RESIZED_OVERLAP),
        "merged": is_merged,
        "grown": is_smaller & _has_min_ratio(overlaps, match_sizes, MIN_RESIZED_OVERLAP),
    }
    status_indices = np.select(list(conditions.values()), range(len(conditions)), default=len(conditions))
    statuses: Array = np.array([*conditions, "missed"])[status_indices]
    return statuses


def _has_min_coverage(
    is_selected: Array,
    container_cover: IncidenceMatrix,
    container_indices: Array,
    min_coverages: Array,
    candidate_cover: IncidenceMatrix,
    workers: int,
) -> Array:
    """Return has_min_coverage where is_selected is true, and False elsewhere."""
    results = np.zeros(len(is_selected), bool)
    selected_indices = container_indices[is_selected].astype(np.int32)
    if len(selected_indices):
        results[is_selected] = has_min_coverage(
            container_cover,
            selected_indices,
            min_coverages[is_selected],
            candidate_cover,
            CONTAINMENT_THRESHOLD,
            workers,
        )
    return results


def _get_input_positions(pair: CoverPair, is_y: bool) -> Array:
    """Return the index of each community in its unrestricted input cover, or -1 for an added singleton."""
    cover, input_cover = (pair.y, pair.input_covers[1]) if is_y else (pair.x, pair.input_covers[0])
    positions = np.searchsorted(get_input_indices(input_cover), get_input_indices(cover))
    return np.where(positions < input_cover.community_count, positions, -1)


def _convert_to_nullable_positions(positions: Array) -> Array:
    """Return positions as an object array with None for each -1."""
    nullable_positions = positions.astype(object)
    nullable_positions[positions < 0] = None
    return nullable_positions


def select_matched_communities(pair: CoverPair) -> IncidenceMatrix:
    """Return the unrestricted communities of Y that are the best match of a community of X."""
    match_indices = pair.run_reducer(create_f1_reducer).get_matches(False).indices
    positions = np.append(_get_input_positions(pair, is_y=True), -1)[match_indices]
    input_y = pair.input_covers[1]
    is_match = np.zeros(input_y.community_count, bool)
    is_match[positions[positions >= 0]] = True
    return select_communities(input_y, is_match, pair.workers, keep_all_nodes=False)
