"""Computes the variants of overlapping NMI."""

from __future__ import annotations

import math
from collections.abc import Callable

from .._alignment.pair import CoverPair
from .._kernels.reducers.entropy_match import EntropyMatchReducer

# Each function maps H(X), H(Y) and the mutual information to the denominator of the NMI.
DENOMINATORS: dict[str, Callable[[float, float, float], float]] = {
    "max": lambda entropy_x, entropy_y, _: max(entropy_x, entropy_y),
    "min": lambda entropy_x, entropy_y, _: min(entropy_x, entropy_y),
    "geometric": lambda entropy_x, entropy_y, _: math.sqrt(entropy_x * entropy_y),
    "arithmetic": lambda entropy_x, entropy_y, _: (entropy_x + entropy_y) / 2,
    "joint": lambda entropy_x, entropy_y, mutual_information: entropy_x + entropy_y - mutual_information,
}


def create_entropy_reducer(pair: CoverPair) -> EntropyMatchReducer:
    return EntropyMatchReducer(pair.x, pair.y, pair.n, pair.options.disjoint_pairs)


def convert_entropy(pair: CoverPair, scaled_entropy: float, base: float = 2) -> float:
    """Convert scaled_entropy from the unit of the kernels, nats multiplied by n, to the logarithm base `base`."""
    return scaled_entropy / pair.n / math.log(base) if scaled_entropy else 0.0


def compute_nmi_lfk(pair: CoverPair) -> float:
    if not (pair.x.community_count and pair.y.community_count):
        return 0.0
    return 1 - pair.run_reducer(create_entropy_reducer).mean_normalized_conditional_entropy


def compute_nmi(pair: CoverPair, normalization: str) -> float:
    if not (pair.x.community_count and pair.y.community_count):
        return 0.0
    reducer = pair.run_reducer(create_entropy_reducer)
    entropy_x, entropy_y, mutual_information = reducer.entropy_x, reducer.entropy_y, reducer.mutual_information
    if not (entropy_x and entropy_y):
        return float(entropy_x == entropy_y)
    return min(mutual_information / DENOMINATORS[normalization](entropy_x, entropy_y, mutual_information), 1.0)
