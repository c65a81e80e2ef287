"""Computes the Omega index, which is the agreement on node pairs, adjusted for chance."""

from __future__ import annotations

from .._alignment.pair import CoverPair
from .._kernels.overlap.planner import count_overlaps
from .._kernels.pair_counting.omega import PairCounter, PairCounts
from .._kernels.reducers.contingency_sums import ContingencySumReducer


def _count_node_pairs(pair: CoverPair) -> PairCounts:
    x, y = pair.x, pair.y
    if x.has_overlap() or y.has_overlap():
        return PairCounter(x, y, pair.workers).count_pairs()
    # Without overlapping nodes, two nodes share at most one community. This also holds if some nodes are uncovered.
    return convert_to_pair_counts(count_overlaps(ContingencySumReducer(x, y), pair.workers))


def convert_to_pair_counts(reducer: ContingencySumReducer) -> PairCounts:
    pair_count_x, pair_count_y, shared_pair_count = reducer.get_pair_counts()
    return PairCounts([pair_count_x], [pair_count_y], pair_count_x + pair_count_y - 2 * shared_pair_count)


def compute_omega(pair: CoverPair) -> float:
    pair.check_nonempty_universe()
    return compute_adjusted_agreement(pair.n, pair.get_or_compute_result(_count_node_pairs))


def compute_adjusted_agreement(n: int, pair_counts: PairCounts) -> float:
    """Return 1 - observed disagreement / expected disagreement, using exact integers until the final division."""
    total_pair_count = n * (n - 1) // 2
    # The prepended entry counts the node pairs that share no community.
    histogram_x = [total_pair_count - sum(pair_counts.histogram_x), *pair_counts.histogram_x]
    histogram_y = [total_pair_count - sum(pair_counts.histogram_y), *pair_counts.histogram_y]
    # These three values are pair counts multiplied by total_pair_count.
    expected_agreement = sum(count_x * count_y for count_x, count_y in zip(histogram_x, histogram_y, strict=True))
    expected_disagreement = total_pair_count * total_pair_count - expected_agreement
    observed_disagreement = pair_counts.disagreement_count * total_pair_count
    return (expected_disagreement - observed_disagreement) / expected_disagreement if expected_disagreement else 1.0
