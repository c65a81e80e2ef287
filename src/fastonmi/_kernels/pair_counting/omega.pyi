from typing import NamedTuple, final

from ..core.incidence import IncidenceMatrix
from ..core.parallel import Job

class PairCounts(NamedTuple):
    histogram_x: list[int]
    histogram_y: list[int]
    disagreement_count: int

@final
class PairCounter(Job):
    has_split: bool
    has_masks: bool
    def __init__(self, x: IncidenceMatrix, y: IncidenceMatrix, workers: int) -> None: ...
    def count_pairs(self) -> PairCounts: ...
