"""Computes F1 and related scores, which average the similarity of each community to its best match."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .._alignment.pair import CoverPair
from .._kernels.reducers.similarity_match import Measure, SimilarityMatchReducer
from .nmi import create_entropy_reducer

MEASURES = ("f1", "jaccard", "cosine", "precision", "recall")
SIDES = ("x", "y", "both", "harmonic")


def create_f1_reducer(pair: CoverPair) -> SimilarityMatchReducer:
    """Return a reducer of the best matches by F1 score, which also maximize the Jaccard index."""
    return SimilarityMatchReducer(pair.x, pair.y, Measure.F1, pair.cache.get(create_entropy_reducer))


def create_cosine_reducer(pair: CoverPair, min_overlap_fraction: float = 0) -> SimilarityMatchReducer:
    return SimilarityMatchReducer(pair.x, pair.y, Measure.COSINE, None, min_overlap_fraction)


@dataclass(frozen=True)
class _OneSidedReducerFactory:
    """Factories are cache keys, so they compare by value, which survives pickling for a process executor."""

    measure: Measure
    side: str

    def __call__(self, pair: CoverPair) -> SimilarityMatchReducer:
        return SimilarityMatchReducer(pair.x, pair.y, self.measure, side=self.side)


CONTAINMENT_FACTORIES = {side: _OneSidedReducerFactory(Measure.CONTAINMENT, side) for side in "xy"}
MATCH_CONTAINMENT_FACTORIES = {side: _OneSidedReducerFactory(Measure.MATCH_CONTAINMENT, side) for side in "xy"}


def _run_one_sided_reducer(
    pair: CoverPair, factories: Mapping[str, Callable[[CoverPair], SimilarityMatchReducer]], side: str
) -> SimilarityMatchReducer:
    """Return a reducer with complete matches for side. Most counters complete both sides, so try the cache first."""
    for factory in factories.values():
        reducer: SimilarityMatchReducer | None = pair.cache.get(factory)
        if reducer is not None and reducer.is_side_complete(side):
            return reducer
    return pair.run_reducer(factories[side])


def _compute_side_mean(pair: CoverPair, measure: str, side: str, weighted: bool) -> float:
    if measure in ("precision", "recall"):
        is_containment = (measure, side) in (("precision", "y"), ("recall", "x"))
        factories = CONTAINMENT_FACTORIES if is_containment else MATCH_CONTAINMENT_FACTORIES
        reducer = _run_one_sided_reducer(pair, factories, side)
    else:
        reducer = pair.run_reducer(create_cosine_reducer if measure == "cosine" else create_f1_reducer)
    return reducer.compute_mean(is_y=side == "y", as_jaccard=measure == "jaccard", weighted=weighted)


def compute_harmonic_mean(x: float, y: float) -> float:
    return 2 * (x * y) / (x + y) if x + y else 0.0


def compute_mean_similarity(pair: CoverPair, measure: str, side: str = "both", weighted: bool = False) -> float:
    if side in ("x", "y"):
        return _compute_side_mean(pair, measure, side, weighted)
    mean_x = _compute_side_mean(pair, measure, "x", weighted)
    mean_y = _compute_side_mean(pair, measure, "y", weighted)
    return (mean_x + mean_y) / 2 if side == "both" else compute_harmonic_mean(mean_x, mean_y)


def sum_max_overlaps(pair: CoverPair, *, is_y: bool) -> int:
    """Return the sum, over the communities of X (or of Y if is_y), of the maximum overlap with the other cover."""
    reducer = _run_one_sided_reducer(pair, CONTAINMENT_FACTORIES, "y" if is_y else "x")
    return int(reducer.get_matches(is_y).overlap.sum())
