from enum import IntEnum
from typing import final

from ..core.incidence import IncidenceMatrix
from .best_match import BestMatchReducer

class Measure(IntEnum):
    F1 = 0
    COSINE = 1
    CONTAINMENT = 2
    MATCH_CONTAINMENT = 3

@final
class SimilarityMatchReducer(BestMatchReducer):
    def __init__(
        self,
        x: IncidenceMatrix,
        y: IncidenceMatrix,
        measure: Measure,
        initial_matches: BestMatchReducer | None = None,
        min_overlap_fraction: float = 0,
        side: str = "both",
    ) -> None: ...
    def compute_mean(self, *, is_y: bool, as_jaccard: bool, weighted: bool) -> float: ...
    def count_matches_above(self, is_y: bool, threshold: float) -> int: ...
