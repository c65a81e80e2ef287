"""Defines NMI_max, NMI_LFK and VI, which each compute one score."""

from __future__ import annotations

from typing import Any

from ._alignment.universe import Universe
from ._prepare import create_pair_options, prepare_pair
from ._scores import nmi, partitions
from ._utils.param_validation import BOOLEAN_CONSTRAINT, PAIR_CONSTRAINTS, SCORE_CONSTRAINTS, validate_params


@validate_params(**PAIR_CONSTRAINTS)
def NMI_LFK(
    X: Any, Y: Any, *, universe: Universe = None, disjoint_pairs: bool = True, workers: int | None = None
) -> float:
    """Return the overlapping NMI of Lancichinetti, Fortunato and Kertész (2009).

    It overestimates the similarity of covers with very few or very many communities, so prefer `NMI_max`.

    Args:
        X, Y: The two covers. Each is a `Cover`, an iterable of communities, a vector with one label per node, or the
            result of a graph library.
        universe: The nodes to compare. The default is the nodes of either cover, after a check for mismatched IDs.
            Other values are "union" (the same nodes, without that check), "first" (the nodes with a community in X),
            "intersection" (the nodes with a community in both), a node count, or a collection of nodes.
        disjoint_pairs: Whether a community can be matched to one with which it shares no node. False excludes such
            pairs from the overlapping entropies, as `onmi` and NetworKit do.
        workers: The maximum number of threads. By default, large inputs use all cores, up to OMP_NUM_THREADS and the
            cgroup CPU quota.

    Returns:
        The score, from 0 to 1.

    References:
        Lancichinetti, Fortunato and Kertész (2009), Detecting the overlapping and hierarchical community structure in
        complex networks. New Journal of Physics 11, 033015.

    See Also:
        `NMI_max`; `compare`, which computes several scores for one pair.

    Example:
        >>> fo.NMI_LFK([[0, 1], [2, 3]], [[0, 1]])
        0.75
    """
    return nmi.compute_nmi_lfk(prepare_pair(X, Y, universe, create_pair_options(disjoint_pairs, workers)))


NMI = NMI_LFK


@validate_params(**PAIR_CONSTRAINTS)
def NMI_max(
    X: Any, Y: Any, *, universe: Universe = None, disjoint_pairs: bool = True, workers: int | None = None
) -> float:
    """Return the overlapping NMI of McDaid, Greene and Hurley (2011).

    Args:
        X, Y: The two covers. Each is a `Cover`, an iterable of communities, a vector with one label per node, or the
            result of a graph library.
        universe: The nodes to compare. The default is the nodes of either cover, after a check for mismatched IDs.
            Other values are "union" (the same nodes, without that check), "first" (the nodes with a community in X),
            "intersection" (the nodes with a community in both), a node count, or a collection of nodes.
        disjoint_pairs: Whether a community can be matched to one with which it shares no node. False excludes such
            pairs from the overlapping entropies, as `onmi` and NetworKit do.
        workers: The maximum number of threads. By default, large inputs use all cores, up to OMP_NUM_THREADS and the
            cgroup CPU quota.

    Returns:
        The score, from 0 to 1.

    References:
        McDaid, Greene and Hurley (2011), Normalized mutual information to evaluate overlapping community finding
        algorithms. arXiv:1110.2515.

    See Also:
        `NMI_LFK`; `Comparison.nmi`, for other normalizations; `Comparison.partition_nmi`, the NMI of scikit-learn.

    Example:
        >>> fo.NMI_max([[0, 1], [2, 3]], [[0, 1]])
        0.5
    """
    return nmi.compute_nmi(prepare_pair(X, Y, universe, create_pair_options(disjoint_pairs, workers)), "max")


@validate_params(**PAIR_CONSTRAINTS, **SCORE_CONSTRAINTS, singletons=BOOLEAN_CONSTRAINT)
def VI(
    X: Any,
    Y: Any,
    *,
    base: float = 2,
    normalized: bool = False,
    overlapping: bool = False,
    universe: Universe = None,
    singletons: bool = False,
    disjoint_pairs: bool = True,
    workers: int | None = None,
) -> float:
    """Return Meilă's variation of information, a distance that is 0 only for equal partitions.

    Args:
        X, Y: The two partitions. Each is a `Cover`, an iterable of communities, a vector with one label per node, or
            the result of a graph library.
        base: The logarithm base: 2 for bits, or `math.e` for nats.
        normalized: Whether to divide by log n, the maximum value.
        overlapping: Whether to compute H(X|Y) + H(Y|X) from the best match of each community instead. This variant
            accepts any two covers, but it is not a metric and differs from Meilă's VI on partitions.
        universe: The nodes to compare. The default is the nodes of either cover, after a check for mismatched IDs.
            Other values are "union" (the same nodes, without that check), "first" (the nodes with a community in X),
            "intersection" (the nodes with a community in both), a node count, or a collection of nodes.
        singletons: Whether to add a singleton community for each node that has no community, such as a noise point.
        disjoint_pairs: Whether a community can be matched to one with which it shares no node. False excludes such
            pairs from the overlapping entropies, as `onmi` and NetworKit do.
        workers: The maximum number of threads. By default, large inputs use all cores, up to OMP_NUM_THREADS and the
            cgroup CPU quota.

    Returns:
        The distance, from 0 to log n.

    References:
        Meilă (2007), Comparing clusterings: an information based distance. Journal of Multivariate Analysis 98.

    See Also:
        `Comparison.vi_split` and `vi_merge`, its two terms; `Comparison.partition_entropies`.

    Example:
        >>> fo.VI([0, 0, 1, 1], [0, 1, 0, 1])
        2.0
    """
    pair = prepare_pair(X, Y, universe, create_pair_options(disjoint_pairs, workers, 1, singletons))
    return partitions.compute_vi(pair, base, normalized, overlapping)
