"""Computes the node-level scores: extended BCubed, and the precision and recall of overlapping nodes."""

from __future__ import annotations

import math

import numpy as np

from .._adapters.ids import get_overlapping_node_mask
from .._alignment.pair import CoverPair
from .._kernels.pair_counting.bcubed import BCubedJob
from .best_match import compute_harmonic_mean
from .table import build_overlap_table


def _compute_bcubed_sums(pair: CoverPair) -> tuple[float, float]:
    """Return the sum of the per-node recalls and the sum of the per-node precisions."""
    x, y = pair.x, pair.y
    if not (x.community_count and y.community_count):
        return 0.0, 0.0
    if x.has_overlap() or y.has_overlap():
        return BCubedJob(x, y, pair.workers).compute_sums()
    # Without overlapping nodes, all nodes in one cell of the table have the same recall and precision.
    table = pair.get_or_compute_result(build_overlap_table)
    recall_terms = table.overlap * (table.overlap / table.sizes_x[table.x])
    precision_terms = table.overlap * (table.overlap / table.sizes_y[table.y])
    return math.fsum(recall_terms.tolist()), math.fsum(precision_terms.tolist())


def compute_bcubed_precision(pair: CoverPair) -> float:
    _, precision_sum = pair.get_or_compute_result(_compute_bcubed_sums)
    return precision_sum / max(pair.y.covered_node_count, 1)


def compute_bcubed_recall(pair: CoverPair) -> float:
    recall_sum, _ = pair.get_or_compute_result(_compute_bcubed_sums)
    return recall_sum / max(pair.x.covered_node_count, 1)


def compute_bcubed_f_score(pair: CoverPair) -> float:
    return compute_harmonic_mean(compute_bcubed_precision(pair), compute_bcubed_recall(pair))


def _count_overlapping_nodes(pair: CoverPair) -> tuple[int, int, int]:
    """Return the numbers of nodes that have several communities in X, in Y, and in both."""
    mask_x, mask_y = get_overlapping_node_mask(pair.x), get_overlapping_node_mask(pair.y)
    shared_mask = mask_x[: len(mask_y)] & mask_y[: len(mask_x)]
    return int(np.count_nonzero(mask_x)), int(np.count_nonzero(mask_y)), int(np.count_nonzero(shared_mask))


def _compute_overlapping_node_score(pair: CoverPair, recall_weight: int, precision_weight: int) -> float:
    """Return the weighted harmonic mean of the recall and the precision of the overlapping nodes."""
    count_x, count_y, shared_count = pair.get_or_compute_result(_count_overlapping_nodes)
    if not (count_x and count_y):
        return float(count_x == count_y)
    return (recall_weight + precision_weight) * shared_count / (recall_weight * count_x + precision_weight * count_y)


def compute_overlapping_node_precision(pair: CoverPair) -> float:
    return _compute_overlapping_node_score(pair, recall_weight=0, precision_weight=1)


def compute_overlapping_node_recall(pair: CoverPair) -> float:
    return _compute_overlapping_node_score(pair, recall_weight=1, precision_weight=0)


def compute_overlapping_node_f_score(pair: CoverPair) -> float:
    return _compute_overlapping_node_score(pair, recall_weight=1, precision_weight=1)
