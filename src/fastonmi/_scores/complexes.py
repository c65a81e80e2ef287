"""Computes the standard scores of protein complex prediction.

The overlap score of two communities is overlap ** 2 / (size_x * size_y), the square of their cosine similarity.
Every score function accepts threshold, so that all seven take the same options. Three of them ignore it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .._alignment.pair import CoverPair
from .._kernels.overlap.planner import count_overlaps
from .._kernels.reducers.assignment import solve_assignment
from .._kernels.reducers.similarity_match import SimilarityMatchReducer
from .best_match import compute_harmonic_mean, create_cosine_reducer, sum_max_overlaps
from .table import build_contingency_table

# Both defaults are those of ClusterONE's evaluation script.
MATCH_THRESHOLD = 0.25
MMR_THRESHOLD = 0.2
WEIGHT_SCALE = 2**45  # Overlap scores are scaled to integer weights, so that solve_assignment is exact.


class Complexes(NamedTuple):
    """The result of `Comparison.complexes`."""

    precision: float
    recall: float
    f: float
    mmr: float
    sensitivity: float
    ppv: float
    accuracy: float


def _compute_cosine_matches(pair: CoverPair, threshold: float) -> SimilarityMatchReducer:
    # An overlap score above threshold implies that overlap / size is above threshold for both communities.
    return count_overlaps(create_cosine_reducer(pair, min_overlap_fraction=threshold), pair.workers)


def _compute_matched_fraction(pair: CoverPair, is_y: bool, threshold: float) -> float:
    community_count = (pair.y if is_y else pair.x).community_count
    match_count = pair.get_or_compute_result(_compute_cosine_matches, threshold).count_matches_above(is_y, threshold)
    return match_count / max(community_count, 1)


def compute_precision(pair: CoverPair, threshold: float = MATCH_THRESHOLD) -> float:
    return _compute_matched_fraction(pair, is_y=True, threshold=threshold)


def compute_recall(pair: CoverPair, threshold: float = MATCH_THRESHOLD) -> float:
    return _compute_matched_fraction(pair, is_y=False, threshold=threshold)


def compute_f_score(pair: CoverPair, threshold: float = MATCH_THRESHOLD) -> float:
    return compute_harmonic_mean(compute_precision(pair, threshold), compute_recall(pair, threshold))


def _compute_max_matching_weight(pair: CoverPair, threshold: float) -> int:
    # The smaller cover provides the rows, because solve_assignment searches longest for a row that stays unmatched.
    if pair.x.community_count > pair.y.community_count:
        pair = CoverPair(pair.y, pair.x, pair.n, pair.options)
    table = build_contingency_table(pair, threshold)
    weights = table.compute_scaled_scores(WEIGHT_SCALE)
    # The sum can overflow int64, so it uses Python integers.
    return sum(solve_assignment(table.indptr, table.columns, weights, pair.y.community_count).tolist())


def compute_mmr(pair: CoverPair, threshold: float = MMR_THRESHOLD) -> float:
    matching_weight = pair.get_or_compute_result(_compute_max_matching_weight, threshold)
    return matching_weight / (WEIGHT_SCALE * max(pair.x.community_count, 1))


def _sum_all_overlaps(pair: CoverPair) -> int:
    membership_counts_x = np.bincount(pair.x.convert_to_csr_arrays()[1], minlength=pair.y.node_index_bound)
    members_y = pair.y.convert_to_csr_arrays()[1]
    return int(membership_counts_x[members_y].sum())


def compute_sensitivity(pair: CoverPair, threshold: float = MATCH_THRESHOLD) -> float:
    return sum_max_overlaps(pair, is_y=False) / max(pair.x.membership_count, 1)


def compute_ppv(pair: CoverPair, threshold: float = MATCH_THRESHOLD) -> float:
    return sum_max_overlaps(pair, is_y=True) / max(pair.get_or_compute_result(_sum_all_overlaps), 1)


def compute_accuracy(pair: CoverPair, threshold: float = MATCH_THRESHOLD) -> float:
    return math.sqrt(compute_sensitivity(pair) * compute_ppv(pair))
