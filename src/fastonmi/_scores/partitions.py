"""Computes the scores that require two partitions of the same nodes."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .._adapters.ids import convert_to_column, convert_to_list, get_node_indices, take_ids
from .._alignment.pair import COVER_X_NAME, COVER_Y_NAME, CoverPair
from .._kernels.core.id_types import Array
from .._kernels.ingest.flatten import flatten_array
from .._kernels.reducers.assignment import solve_assignment
from .._kernels.reducers.contingency_sums import ContingencySumReducer
from .._kernels.reducers.expected_mutual_info import compute_expected_sum
from .best_match import sum_max_overlaps
from .nmi import convert_entropy, create_entropy_reducer
from .omega import compute_adjusted_agreement, convert_to_pair_counts
from .table import OverlapTable, build_contingency_table, build_overlap_table

_COVER_SCORE_ALTERNATIVES = "VI(X, Y, overlapping=True), NMI_max or Omega"


class PartitionEntropies(NamedTuple):
    """The result of `Comparison.partition_entropies`."""

    x: float
    y: float
    joint: float
    mutual: float
    x_given_y: float
    y_given_x: float


def check_partitions(pair: CoverPair) -> None:
    """Raise ValueError if the universe is empty, or if pair.x or pair.y is not a partition of it."""
    if not pair.is_partition_pair():
        pair.check_nonempty_universe()
        reason = _describe_overlapping_node(pair) or _describe_uncovered_nodes(pair)
        raise ValueError(f"partition scores require X and Y to be partitions of the same nodes, but {reason}")


def _describe_overlapping_node(pair: CoverPair) -> str | None:
    """Return a message and a hint for the first node with several communities, or None if there is no such node."""
    for cover_name, cover in ((COVER_X_NAME, pair.x), (COVER_Y_NAME, pair.y)):
        if cover.has_overlap():
            membership_counts = np.bincount(cover.convert_to_csr_arrays()[1])
            overlapping_nodes = np.flatnonzero(membership_counts > 1)
            node_id = convert_to_list(take_ids(cover.ids, overlapping_nodes[:1]))[0]
            return (
                f"node {node_id!r} is in {membership_counts[overlapping_nodes[0]]} communities of {cover_name}."
                f" Use {_COVER_SCORE_ALTERNATIVES}"
            )
    return None


def _describe_uncovered_nodes(pair: CoverPair) -> str:
    """Return a message and a hint for the nodes of the universe that have no community."""
    if pair.options.min_size > 1:
        option_hint = f"remove min_size={pair.options.min_size}"
    else:
        option_hint = "pass universe='intersection' if a cover is a subsample"
    hint = (
        f"Pass singletons=True (--singletons) if the algorithm omitted such nodes, or {option_hint}, or use"
        f" {_COVER_SCORE_ALTERNATIVES}"
    )
    for cover_name, cover, other_cover in ((COVER_X_NAME, pair.x, pair.y), (COVER_Y_NAME, pair.y, pair.x)):
        covered_nodes = np.flatnonzero(cover.get_node_mask(covered=True))
        for node_source in (cover, other_cover):
            uncovered_nodes = np.setdiff1d(get_node_indices(node_source), covered_nodes)
            if uncovered_nodes.size:
                node_id = convert_to_list(take_ids(node_source.ids, uncovered_nodes[:1]))[0]
                return f"node {node_id!r} has no community in {cover_name}. {hint}"
    return f"{pair.n - pair.x.covered_node_count} of the {pair.n} nodes of universe are in neither cover. {hint}"


def create_contingency_reducer(pair: CoverPair) -> ContingencySumReducer:
    check_partitions(pair)
    return ContingencySumReducer(pair.x, pair.y)


def _get_partition_table(pair: CoverPair) -> OverlapTable:
    check_partitions(pair)
    return pair.get_or_compute_result(build_overlap_table)


def _compute_entropy_y_given_x(pair: CoverPair) -> float:
    """Return H(Y|X) in nats, multiplied by n."""
    reducer = pair.run_reducer(create_contingency_reducer)
    return max(reducer.joint_entropy - reducer.entropy_x, 0.0)


def _compute_entropy_x_given_y(pair: CoverPair) -> float:
    """Return H(X|Y) in nats, multiplied by n."""
    reducer = pair.run_reducer(create_contingency_reducer)
    return max(reducer.joint_entropy - reducer.entropy_y, 0.0)


def compute_vi_split(pair: CoverPair, base: float = 2) -> float:
    return convert_entropy(pair, _compute_entropy_y_given_x(pair), base)


def compute_vi_merge(pair: CoverPair, base: float = 2) -> float:
    return convert_entropy(pair, _compute_entropy_x_given_y(pair), base)


def compute_partition_entropies(pair: CoverPair, base: float) -> PartitionEntropies:
    reducer = pair.run_reducer(create_contingency_reducer)
    entropy_x, entropy_y, joint_entropy = reducer.entropy_x, reducer.entropy_y, reducer.joint_entropy
    mutual_information = min(max(entropy_x + entropy_y - joint_entropy, 0.0), entropy_x, entropy_y)
    return PartitionEntropies(
        x=convert_entropy(pair, entropy_x, base),
        y=convert_entropy(pair, entropy_y, base),
        joint=convert_entropy(pair, joint_entropy, base),
        mutual=convert_entropy(pair, mutual_information, base),
        x_given_y=compute_vi_merge(pair, base),
        y_given_x=compute_vi_split(pair, base),
    )


def _compute_uncertainty_coefficient(entropy: float, conditional_entropy: float) -> float:
    return max(1 - conditional_entropy / entropy, 0.0) if entropy else 1.0


def compute_homogeneity(pair: CoverPair) -> float:
    entropy_x = pair.run_reducer(create_contingency_reducer).entropy_x
    return _compute_uncertainty_coefficient(entropy_x, _compute_entropy_x_given_y(pair))


def compute_completeness(pair: CoverPair) -> float:
    entropy_y = pair.run_reducer(create_contingency_reducer).entropy_y
    return _compute_uncertainty_coefficient(entropy_y, _compute_entropy_y_given_x(pair))


def compute_purity(pair: CoverPair) -> float:
    check_partitions(pair)
    return sum_max_overlaps(pair, is_y=True) / pair.n


def compute_pair_precision(pair: CoverPair) -> float:
    _, pair_count_y, shared_pair_count = pair.run_reducer(create_contingency_reducer).get_pair_counts()
    return shared_pair_count / pair_count_y if pair_count_y else 1.0


def compute_pair_recall(pair: CoverPair) -> float:
    pair_count_x, _, shared_pair_count = pair.run_reducer(create_contingency_reducer).get_pair_counts()
    return shared_pair_count / pair_count_x if pair_count_x else 1.0


def compute_vi(pair: CoverPair, base: float = 2, normalized: bool = False, overlapping: bool = False) -> float:
    if overlapping and normalized:
        raise ValueError(
            "normalized=True cannot be combined with overlapping=True, because the overlapping VI has no normalized"
            " form. Use NMI_max for a score from 0 to 1"
        )
    if overlapping:
        pair.check_nonempty_universe()
        reducer = pair.run_reducer(create_entropy_reducer)
        return convert_entropy(pair, reducer.x_given_y + reducer.y_given_x, base)
    if normalized:
        base = max(pair.n, 2)  # The upper bound of VI, log(n), is 1 in base n.
    scaled_vi = _compute_entropy_y_given_x(pair) + _compute_entropy_x_given_y(pair)
    return min(convert_entropy(pair, scaled_vi, base), math.log(pair.n) / math.log(base))


def compute_partition_nmi(pair: CoverPair) -> float:
    reducer = pair.run_reducer(create_contingency_reducer)
    entropy_sum = reducer.entropy_x + reducer.entropy_y
    return min(max(2 * (entropy_sum - reducer.joint_entropy) / entropy_sum, 0.0), 1.0) if entropy_sum else 1.0


def compute_ari(pair: CoverPair) -> float:
    return compute_adjusted_agreement(pair.n, convert_to_pair_counts(pair.run_reducer(create_contingency_reducer)))


def compute_ami(pair: CoverPair) -> float:
    table, n = _get_partition_table(pair), pair.n
    min_community_count, max_community_count = sorted((pair.x.community_count, pair.y.community_count))
    if len(table.overlap) == min_community_count == max_community_count:  # The partitions are equal.
        return 1.0
    if min_community_count == 1 or max_community_count == n:  # Every permutation has the same mutual information.
        return 0.0

    # An entropy can be measured from either bound: size * log(n / size) sums to its distance from 0 (one community),
    # and size * log(size) to its distance from the maximum (singletons). The nearer bound has less cancellation.
    sizes = np.arange(1, max(pair.x.max_community_size, pair.y.max_community_size) + 1)
    is_near_singletons = min_community_count**2 > n
    logarithms = np.log(sizes) if is_near_singletons else np.log1p((n - sizes) / sizes)
    terms_by_size = np.pad(sizes * logarithms, (1, 0))

    histogram_x, histogram_y = _build_size_histogram(table.sizes_x), _build_size_histogram(table.sizes_y)
    observed_sum, sum_x, sum_y = (
        math.fsum(histogram[:, 1] * terms_by_size[histogram[:, 0]])
        for histogram in (_build_size_histogram(table.overlap), histogram_x, histogram_y)
    )
    expected_sum = compute_expected_sum(histogram_x, histogram_y, n, terms_by_size)
    return min((observed_sum - expected_sum) / ((sum_x + sum_y) / 2 - expected_sum), 1.0)


def _build_size_histogram(sizes: Array) -> Array:
    """Return a (size, frequency) row for each distinct value of sizes."""
    frequencies = np.bincount(sizes)
    return np.column_stack([np.flatnonzero(frequencies), frequencies[frequencies > 0]]).astype(np.int64)


def compute_matched_accuracy(pair: CoverPair) -> float:
    check_partitions(pair)
    table = build_contingency_table(pair)
    weights = table.overlaps.astype(np.int64)
    matched_overlaps = solve_assignment(table.indptr, table.columns, weights, pair.y.community_count)
    return int(matched_overlaps.sum()) / pair.n


def compute_element_centric_similarity(pair: CoverPair) -> float:
    table = _get_partition_table(pair)
    agreements = table.overlap / np.maximum(table.sizes_x[table.x], table.sizes_y[table.y])
    return math.fsum((table.overlap * agreements).tolist()) / pair.n


def compute_node_agreement(pair: CoverPair) -> dict[str, Array]:
    check_partitions(pair)
    x, y = pair.x, pair.y
    labels_x, labels_y = x.get_node_communities(pair.workers), y.get_node_communities(pair.workers)
    cell_keys = labels_x.astype(np.int64) * y.community_count + labels_y
    cell_indices = flatten_array(cell_keys).factorize_values()[0]
    overlaps = np.bincount(cell_indices)[cell_indices]
    return {
        "node": convert_to_column(take_ids(x.ids, np.flatnonzero(x.get_node_mask(covered=True)))),
        "agreement": overlaps / np.maximum(x.get_sizes()[labels_x], y.get_sizes()[labels_y]),
    }
